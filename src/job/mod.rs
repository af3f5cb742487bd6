//! One translation unit to preprocess, with everything that decides its tokens.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use glob::Pattern;
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::diag::Failure;
use crate::files::is_same_file;
use crate::pp::drafts::Drafts;
use crate::pp::openmp::Offloading;
use crate::pp::{Preprocessor, StoredPath, Unit};
use crate::snapshot;
use crate::toolchain::HostCompiler;
use crate::toolchain::gcc::Flags;
use crate::toolchain::nvcc::OLDEST_ARCHITECTURE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum PreprocessorKind {
    /// hdpp's own
    #[default]
    Hdpp,
    /// The host compiler's; hdpp lowers its output
    Host,
}

/// hdpp's own options that decide the tokens, and which functions among them may run on the device.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct Reading {
    /// Who preprocesses
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHO")]
    pub preprocessor: PreprocessorKind,
    /// Start from a snapshot, as if its header were given to -include; also spelled -include-pch
    #[arg(long, global = true, value_name = "FILE")]
    pub include_pch: Option<OsString>,
    /// Load a pragma plugin
    #[arg(long = "plugin", global = true, value_name = "LIB[=ARG]")]
    pub plugins: Vec<String>,
    /// Treat the matching files as if they stood in a region
    #[arg(long, global = true, value_name = "GLOB", value_parser = checked_glob)]
    pub force: Vec<String>,
    /// Let a kernel call any function whose body is visible
    #[arg(long, global = true)]
    pub infer: bool,
    /// Let host code read and assign `__device__` and `__constant__` variables
    #[arg(long, global = true)]
    pub transfer: bool,
    /// Let kernels use the host's heap, stacks and variables, and the objects there; it implies --infer
    #[arg(long, global = true)]
    pub managed: bool,
    /// With --managed: make a kernel of each `omp parallel for` that can run on the device
    #[arg(long, global = true, requires = "managed")]
    pub offload_openmp: bool,
    #[arg(skip)]
    #[serde(skip)]
    pub drafts: Drafts,
}

fn checked_glob(text: &str) -> Result<String, glob::PatternError> {
    Pattern::new(text).map(|_| text.into())
}

#[derive(Clone)]
pub struct Job {
    pub compiler: PathBuf,
    /// In gcc's spelling.
    pub arguments: Vec<OsString>,
    pub flags: Flags,
    pub input: PathBuf,
    pub reading: Reading,
}

pub struct Preprocessed {
    pub unit: Unit,
    /// The value of `__cplusplus`.
    pub cplusplus: u32,
    /// The host compiler does.
    pub optimizes: bool,
    /// What `-dM` prints, if that was asked for.
    pub macro_definitions: Vec<u8>,
}

impl Job {
    pub fn new(compiler: PathBuf, mut arguments: Vec<OsString>, reading: Reading) -> Result<Self, Failure> {
        // It has OpenMP's clauses macro-expanded, and defines no macro.
        if reading.offload_openmp && !arguments.iter().any(|own| own == "-fopenmp" || own == "-fopenmp-simd") {
            arguments.push("-fopenmp-simd".into());
        }
        let flags = Flags::parse(arguments.iter().cloned())?;
        let input = match &flags.inputs[..] {
            [input] => input.clone(),
            [] => return Err(Failure::Usage("no input file".into())),
            [_, second, ..] => return Err(Failure::Usage(format!("`{}` is a second input file", second.display()))),
        };
        Ok(Self { compiler, arguments, flags, input, reading })
    }

    /// The host pass that goes with this device pass.
    pub fn host_pass(&self) -> Result<Self, Failure> {
        let only_on_device = [
            "__CUDA_ARCH__",
            "__CUDA_ARCH_FEAT_",
            "__CUDA_ARCH_SPECIFIC__",
            "__CUDA_ARCH_FAMILY_",
            "CUDA_DOUBLE_MATH_FUNCTIONS",
        ];
        let is_shared = |word: &&OsString| {
            !word
                .to_str()
                .and_then(|word| word.strip_prefix("-D"))
                .is_some_and(|name| only_on_device.iter().any(|start| name.starts_with(start)))
        };
        Self::new(
            self.compiler.clone(),
            self.arguments.iter().filter(is_shared).cloned().collect(),
            self.reading.clone(),
        )
    }

    /// The same for every pass of a unit.
    pub fn lowest_device_pass(&self) -> Result<Self, Failure> {
        let listed = self.flags.definition("__CUDA_ARCH_LIST__").and_then(|all| all.split(',').next());
        let lowest = listed.map_or(format!("{OLDEST_ARCHITECTURE}0"), Into::into);
        let added = [format!("-D__CUDA_ARCH__={lowest}"), "-DCUDA_DOUBLE_MATH_FUNCTIONS".into()].map(OsString::from);
        Self::new(self.compiler.clone(), [&self.host_pass()?.arguments, &added[..]].concat(), self.reading.clone())
    }

    /// Whether the host compiler preprocesses: by request, or for a flag that hdpp does not implement.
    pub fn uses_host_preprocessor(&self) -> bool {
        (self.reading.preprocessor == PreprocessorKind::Host || self.flags.unsupported.is_some())
            && self.reading.drafts.typing.is_none()
    }

    pub fn host_compiler(&self) -> Result<HostCompiler, Failure> {
        let language = self.flags.language_of(&self.input, &self.compiler);
        HostCompiler::new(&self.compiler, language, &self.flags.profile, Cache::from_environment().as_ref())
    }

    /// A preprocessor that has read nothing yet.
    pub fn preprocessor<'a>(&'a self, host: &'a mut HostCompiler) -> Result<Preprocessor<'a>, Failure> {
        Preprocessor::new(&self.flags, host, &self.reading.plugins, &self.reading.drafts)
    }

    /// Reads what precedes the main file. Returns the headers that a named snapshot stood for.
    pub fn read_prelude(&self, preprocessor: &mut Preprocessor) -> Result<Vec<StoredPath>, Failure> {
        snapshot::read_prelude(preprocessor, self.named_snapshot())
    }

    fn named_snapshot(&self) -> Option<&Path> {
        self.reading.include_pch.as_deref().map(Path::new)
    }

    /// A preprocessor at the start of the main file, with no help from the automatic cache.
    pub fn started<'a>(&'a self, host: &'a mut HostCompiler) -> Result<Preprocessor<'a>, Failure> {
        let mut preprocessor = self.preprocessor(host)?;
        if !self.uses_host_preprocessor() {
            preprocessor.load_main(&self.input)?;
            self.read_prelude(&mut preprocessor)?;
        } else if self.reading.include_pch.is_none() {
            preprocessor.load_preprocessed(&self.input, self.host_output()?);
        } else {
            return Err(Failure::Usage("`-include-pch` needs hdpp's own preprocessor".into()));
        }
        preprocessor.enter_main();
        Ok(preprocessor)
    }

    /// The unit as the later stages see it: with what hdpp's options and pragmas say of it.
    pub fn preprocess(&self, offloading: Offloading) -> Result<Preprocessed, Failure> {
        let mut preprocessed = self.read()?;
        let unit = &mut preprocessed.unit;
        let Reading { infer, transfer, managed, .. } = self.reading;
        (unit.forcing.infers, unit.forcing.transfers, unit.forcing.is_managed) = (infer || managed, transfer, managed);
        if !self.reading.force.is_empty() {
            unit.force_files(&self.reading.force.iter().flat_map(|text| Pattern::new(text)).collect::<Vec<_>>());
        }
        if self.flags.is_cuda_pass() {
            if managed && preprocessed.cplusplus < 201703 {
                return Err(Failure::Usage("`--managed` needs `-std=c++17` or later".into()));
            }
            unit.splice_kernel_loops(offloading);
            unit.apply_attribute_pragmas();
        }
        Ok(preprocessed)
    }

    /// The unit as the host compiler would preprocess it.
    pub fn read(&self) -> Result<Preprocessed, Failure> {
        let mut host = self.host_compiler()?;
        let cplusplus = host.profile.version("__cplusplus");
        let optimizes = host.profile.value("__OPTIMIZE__").is_some();
        let cache = Cache::from_environment().filter(|_| !self.uses_host_preprocessor());
        let mut preprocessor = match cache {
            Some(cache) => {
                let mut preprocessor = self.preprocessor(&mut host)?;
                preprocessor.load_main(&self.input)?;
                snapshot::read_start(&mut preprocessor, &self.input, self.named_snapshot(), &cache)?;
                preprocessor
            }
            None => self.started(&mut host)?,
        };
        preprocessor.read_rest();
        let macro_definitions = if self.flags.dump_macros { preprocessor.macro_definitions() } else { Vec::new() };
        Ok(Preprocessed { unit: preprocessor.finish(), cplusplus, optimizes, macro_definitions })
    }

    /// The arguments, less the name of the output.
    pub fn arguments_without_output(&self) -> Vec<OsString> {
        let output = self.flags.output.as_deref().map(Path::as_os_str);
        let is_output =
            |at: usize| self.arguments[at] == "-o" && self.arguments.get(at + 1).map(OsString::as_os_str) == output;
        let kept = (0..self.arguments.len()).filter(|&at| !(is_output(at) || at > 0 && is_output(at - 1)));
        kept.map(|at| self.arguments[at].clone()).collect()
    }

    fn host_output(&self) -> Result<Vec<u8>, Failure> {
        let mut command = Command::new(&self.compiler);
        command.arg("-E").args(self.arguments_without_output()).stdin(Stdio::inherit()).stderr(Stdio::inherit());
        let output = command.output().map_err(Failure::io("run", &self.compiler))?;
        let failed = || Failure::Other(format!("the host compiler `{}` failed", self.compiler.display()));
        output.status.success().then_some(output.stdout).ok_or_else(failed)
    }

    /// With `unit`, its headers count too.
    pub fn refuse_to_replace_input(&self, unit: Option<&Unit>) -> Result<(), Failure> {
        let old = self.flags.output.as_ref().and_then(|path| path.metadata().ok()).filter(|old| old.is_file());
        let headers =
            unit.iter().flat_map(|unit| unit.sources.files.iter().map(|file| unit.sources.names.path(file.path)));
        match old.and_then(|old| [&*self.input].into_iter().chain(headers).find(|path| is_same_file(path, &old))) {
            Some(input) => Err(Failure::Usage(format!("the output would replace the input `{}`", input.display()))),
            None => Ok(()),
        }
    }

    /// Writes to the output file, or else to the standard output.
    pub fn write_output(&self, fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<(), Failure> {
        crate::files::write_output(self.flags.output.as_deref(), fill)
    }

    /// Writes the rule that `-M` or `-MD` asks for, if any. The host's preprocessor writes its own.
    pub fn write_dependencies(&self, unit: &Unit) -> Result<(), Failure> {
        let flags = &self.flags.dependencies;
        if !flags.wanted || self.uses_host_preprocessor() {
            return Ok(());
        }
        let beside_output = || {
            self.flags
                .output
                .as_deref()
                .unwrap_or(Path::new(self.input.file_name().unwrap_or_default()))
                .with_extension("d")
        };
        let path =
            flags.file.clone().or_else(|| if flags.only { self.flags.output.clone() } else { Some(beside_output()) });
        crate::files::write_output(path.as_deref(), |out| {
            out.write_all(&crate::pp::dependencies::rule(unit, &self.input, flags))
        })
    }
}
