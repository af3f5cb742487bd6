//! From a command's arguments to jobs. A CUDA file gets the flags that nvcc would add, or our own prelude.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cuda::{self, Side};
use crate::diag::Failure;
use crate::job::{Job, Reading};
use crate::launch;
use crate::report::pass::Pass;
use crate::toolchain::EMBEDDED_FOLDER;
use crate::toolchain::gcc::Language;
use crate::toolchain::nvcc::{self, Mixed};

const PRELUDE: &str = "cuda_runtime.h";

/// hdpp's own options, as far as they shape a job.
pub struct Options {
    pub reading: Reading,
    pub prelude: Prelude,
}

/// What a CUDA file reads first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prelude {
    /// That of the nvcc on `PATH`, or else our own.
    Toolkit,
    Own,
    None,
}

pub struct Setup {
    pub job: Job,
    /// The nvcc whose flags and prelude the job has.
    pub nvcc: Option<PathBuf>,
    /// Nothing says that the input is meant to be read this way.
    pub is_a_guess: bool,
}

fn plain_job(mixed: &Mixed, options: &Options) -> Result<Job, Failure> {
    let [_, compiler] = nvcc::host_programs(mixed.host_compiler.as_deref());
    Job::new(compiler, mixed.gcc.clone(), options.reading.clone())
}

/// Whether the job is CUDA and still lacks nvcc's flags.
fn needs_cuda_flags(job: &Job, assume_cuda: bool) -> bool {
    !job.flags.is_cuda_pass() && (assume_cuda || job.flags.language_of(&job.input, &job.compiler) == Language::Cuda)
}

/// One pass over the input. With `always_cuda`, that is CUDA whatever its name.
pub fn setup(mixed: Mixed, side: Option<Side>, always_cuda: bool, options: &Options) -> Result<Setup, Failure> {
    let job = plain_job(&mixed, options)?;
    if !needs_cuda_flags(&job, always_cuda) {
        return Ok(Setup { job, nvcc: None, is_a_guess: false });
    }
    let device = side.map_or(!mixed.architectures().is_empty(), |side| side == Side::Device);
    let mut passes = cuda_passes(&job, &mixed, options)?.into_iter();
    passes
        .find(|pass| pass.job.flags.device_architecture().is_some() == device)
        .ok_or(Failure::Other("nvcc runs no such pass".into()))
}

/// A pass for each of `sides`, in their order. The input is CUDA whatever its name.
pub fn sides(mixed: &Mixed, sides: &[Side], options: &Options, language: cuda::Language) -> Result<Vec<Pass>, Failure> {
    let mut all = every_pass(mixed, options, language)?;
    let pass = |&side: &Side| {
        let found = all.iter().position(|pass| pass.side == side);
        Ok(all.remove(found.ok_or_else(|| Failure::Other(format!("these flags give no {side} pass")))?))
    };
    sides.iter().map(pass).collect()
}

/// The host pass, then a device pass for each architecture. The input is CUDA whatever its name.
pub fn every_pass(mixed: &Mixed, options: &Options, language: cuda::Language) -> Result<Vec<Pass>, Failure> {
    let job = plain_job(mixed, options)?;
    let jobs = if needs_cuda_flags(&job, true) {
        cuda_passes(&job, mixed, options)?.into_iter().map(|pass| pass.job).collect()
    } else {
        vec![job.host_pass()?, job]
    };
    let pass = |job: Job| {
        let is_relocatable = language.is_relocatable || job.flags.definition("__CUDACC_RDC__").is_some();
        Pass { side: side_of(&job), job, language: cuda::Language { is_relocatable, ..language } }
    };
    Ok(jobs.into_iter().map(pass).collect())
}

pub fn side_of(job: &Job) -> Side {
    if job.flags.device_architecture().is_some() { Side::Device } else { Side::Host }
}

/// Every pass over the input. A header may be included by a build for any one of the architectures, and,
/// unless its name or a flag says which, by CUDA or by plain code.
pub fn all_passes(mixed: Mixed, is_header: bool, options: &Options) -> Result<Vec<Setup>, Failure> {
    let job = plain_job(&mixed, options)?;
    if job.uses_host_preprocessor() {
        return Err(Failure::Usage("snapshots need hdpp's own preprocessor".into()));
    }
    let is_open =
        is_header && job.flags.language.is_none() && job.flags.language_of(&job.input, &job.compiler) == Language::Cxx;
    if !needs_cuda_flags(&job, is_open) {
        return Ok(vec![Setup { job, nvcc: None, is_a_guess: false }]);
    }
    let mut passes = Vec::new();
    for build in mixed.builds() {
        passes.extend(cuda_passes(&job, &build, options)?);
    }
    passes.extend((is_open && mixed.modes.is_empty()).then_some(Setup { job, nvcc: None, is_a_guess: true }));
    Ok(passes)
}

fn cuda_passes(job: &Job, mixed: &Mixed, options: &Options) -> Result<Vec<Setup>, Failure> {
    let nvcc = launch::find_nvcc(mixed.nvcc.as_deref().unwrap_or(Path::new("nvcc")))
        .ok()
        .filter(|_| options.prelude == Prelude::Toolkit);
    let passes = match &nvcc {
        Some(nvcc) => launch::pass_flags(nvcc, mixed)?,
        None => own_flags(mixed),
    };
    let pass = |mut added: Vec<OsString>| {
        // As under nvcc, the prelude is read first, but the user's folders are searched first.
        added.retain(|word| word != "-include" && word != PRELUDE && word != "-x" && word != "c++");
        for word in &mut added {
            let name = ["-D__CUDA_ARCH__=", "-D__CUDA_ARCH_LIST__="]
                .into_iter()
                .find(|name| word.to_string_lossy().starts_with(name));
            name.zip(mixed.retired_architecture)
                .into_iter()
                .for_each(|(name, number)| *word = format!("{name}{number}0").into());
        }
        let prelude = if options.prelude == Prelude::None { &[][..] } else { &["-include", PRELUDE] };
        let names_language = |at: usize| at > 0 && job.arguments[at - 1] == "-x";
        let user = job
            .arguments
            .iter()
            .enumerate()
            .map(|(at, word)| if names_language(at) { "c++".into() } else { word.clone() });
        let arguments = ["-x", "c++"].iter().chain(prelude).map(OsString::from).chain(user).chain(added).collect();
        Ok(Setup {
            job: Job::new(job.compiler.clone(), arguments, job.reading.clone())?,
            nvcc: nvcc.clone(),
            is_a_guess: false,
        })
    };
    passes.into_iter().map(pass).collect()
}

/// What stands in for nvcc's flags where there is no toolkit: those of the host pass, then of each device pass.
fn own_flags(mixed: &Mixed) -> Vec<Vec<OsString>> {
    let mut architectures = mixed.architectures();
    architectures.extend(architectures.is_empty().then_some(nvcc::OLDEST_ARCHITECTURE));
    let list: Vec<String> = architectures.iter().map(|number| format!("{number}0")).collect();
    let mut flags =
        vec!["-D__CUDACC__".into(), "-D__NVCC__".into(), format!("-D__CUDA_ARCH_LIST__={}", list.join(","))];
    flags.extend(
        ["-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0", "-idirafter", EMBEDDED_FOLDER].map(String::from),
    );
    let modes = [
        ("relaxed-constexpr", "RELAXED_CONSTEXPR"),
        ("extended-lambda", "EXTENDED_LAMBDA"),
        ("rdc=true", "RDC"),
        ("-G", "DEBUG"),
    ];
    let given = modes
        .into_iter()
        .filter(|(flag, _)| mixed.modes.iter().flatten().any(|word| word.to_string_lossy().ends_with(flag)));
    flags.extend(given.map(|(_, name)| format!("-D__CUDACC_{name}__")));
    let sides = [None].into_iter().chain(list.iter().map(|number| Some(format!("-D__CUDA_ARCH__={number}"))));
    sides.map(|side| flags.iter().cloned().chain(side).map(OsString::from).collect()).collect()
}
