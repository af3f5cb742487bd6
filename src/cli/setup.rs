//! From a command's arguments to a job. A CUDA file gets the flags that nvcc would add, or our own prelude.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Options;
use crate::diag::Failure;
use crate::job::Job;
use crate::launch;
use crate::toolchain::EMBEDDED_FOLDER;
use crate::toolchain::gcc::Language;
use crate::toolchain::nvcc::{self, Mixed};

const PRELUDE: &str = "cuda_runtime.h";
/// nvcc 13's default.
const DEFAULT_ARCHITECTURE: u32 = 75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Side {
    Host,
    Device,
}

pub struct Setup {
    pub job: Job,
    /// The nvcc whose flags and prelude the job has.
    pub nvcc: Option<PathBuf>,
}

/// With `always_cuda`, the input is CUDA whatever its name.
pub fn setup(mut mixed: Mixed, side: Option<Side>, always_cuda: bool, options: &Options) -> Result<Setup, Failure> {
    let [_, compiler] = nvcc::host_programs(mixed.host_compiler.as_deref());
    let job = Job::new(compiler.clone(), std::mem::take(&mut mixed.gcc), options.settings.preprocessor)?;
    if job.flags.is_cuda_pass() || !always_cuda && job.flags.language_of(&job.input, &compiler) != Language::Cuda {
        return Ok(Setup { job, nvcc: None });
    }
    let device = side.map_or(mixed.architecture().is_some(), |side| side == Side::Device);
    let nvcc = launch::find_nvcc(Path::new("nvcc")).ok().filter(|_| !options.nocudainc);
    let mut added = match &nvcc {
        Some(nvcc) => launch::pass_flags(nvcc, &mixed, device)?,
        None => own_flags(&mixed, device),
    };
    // As under nvcc, the prelude is read first, but the user's folders are searched first.
    added.retain(|word| word != "-include" && word != PRELUDE && word != "-x" && word != "c++");
    let prelude = if options.nocudainc { &[][..] } else { &["-include", PRELUDE] };
    let user = job.arguments.into_iter().map(|word| if word == "cu" || word == "cuda" { "c++".into() } else { word });
    let arguments = ["-x", "c++"].iter().chain(prelude).map(OsString::from).chain(user).chain(added).collect();
    Ok(Setup { job: Job::new(compiler, arguments, options.settings.preprocessor)?, nvcc })
}

/// What stands in for nvcc's flags where there is no toolkit.
fn own_flags(mixed: &Mixed, device: bool) -> Vec<OsString> {
    let architecture = mixed.architecture().unwrap_or(DEFAULT_ARCHITECTURE) * 10;
    let mut flags = vec!["-D__CUDACC__".into(), "-D__NVCC__".into(), format!("-D__CUDA_ARCH_LIST__={architecture}")];
    flags.extend(
        ["-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0", "-idirafter", EMBEDDED_FOLDER].map(String::from),
    );
    flags.extend(device.then(|| format!("-D__CUDA_ARCH__={architecture}")));
    let modes = [
        ("relaxed-constexpr", "RELAXED_CONSTEXPR"),
        ("extended-lambda", "EXTENDED_LAMBDA"),
        ("rdc=true", "RDC"),
        ("-G", "DEBUG"),
    ];
    let given =
        modes.into_iter().filter(|(flag, _)| mixed.modes.iter().any(|word| word.to_string_lossy().ends_with(flag)));
    flags.into_iter().chain(given.map(|(_, name)| format!("-D__CUDACC_{name}__"))).map(OsString::from).collect()
}
