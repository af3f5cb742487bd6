//! nvcc's command line, as a table. A flag that is not listed is passed on, never refused.

use std::collections::{BTreeSet, VecDeque};
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::response::{self, BLANKS, split_as_nvcc as split};
use crate::diag::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    HostCompiler,
    OptionsFile,
    Output,
    /// Picks the phase, whose output has this extension by default.
    Compiles(&'static str),
    /// nvcc compiles nothing.
    Stops,
    /// Another spelling of this gcc flag; its value is a list.
    Gcc(&'static str),
    /// Its value holds gcc flags.
    ToHostCompiler,
    /// It shows in the macros that nvcc defines.
    Mode,
    /// The same, but it is about the code that is made and not about the language.
    Target,
    /// It is about the files, the steps or the messages of this one run.
    Run,
    /// It concerns only steps after preprocessing.
    Other,
    /// gcc has it too.
    Shared,
}

/// Short name, long name, whether a value follows, and what it means to us.
const TABLE: &[(&str, &str, bool, Role)] = &[
    ("-ccbin", "--compiler-bindir", true, Role::HostCompiler),
    ("-optf", "--options-file", true, Role::OptionsFile),
    ("-o", "--output-file", true, Role::Output),
    ("-c", "--compile", false, Role::Compiles("o")),
    ("-dc", "--device-c", false, Role::Compiles("o")),
    ("-dw", "--device-w", false, Role::Compiles("o")),
    ("-ptx", "--ptx", false, Role::Compiles("ptx")),
    ("-cubin", "--cubin", false, Role::Compiles("cubin")),
    ("-fatbin", "--fatbin", false, Role::Compiles("fatbin")),
    ("-ltoir", "--ltoir", false, Role::Compiles("ltoir")),
    ("-optix-ir", "--optix-ir", false, Role::Compiles("optixir")),
    ("-cuda", "--cuda", false, Role::Compiles("cu.cpp.ii")),
    ("-E", "--preprocess", false, Role::Stops),
    ("-M", "--generate-dependencies", false, Role::Stops),
    ("-MM", "--generate-nonsystem-dependencies", false, Role::Stops),
    ("-dryrun", "--dryrun", false, Role::Stops),
    ("", "--include-path", true, Role::Gcc("-I")),
    ("-isystem", "--system-include", true, Role::Gcc("-isystem")),
    ("", "--define-macro", true, Role::Gcc("-D")),
    ("", "--undefine-macro", true, Role::Gcc("-U")),
    ("-include", "--pre-include", true, Role::Gcc("-include")),
    ("-std", "--std", true, Role::Gcc("-std=")),
    ("-Xcompiler", "--compiler-options", true, Role::ToHostCompiler),
    ("-arch", "--gpu-architecture", true, Role::Target),
    ("-code", "--gpu-code", true, Role::Target),
    ("-gencode", "--generate-code", true, Role::Target),
    ("-rdc", "--relocatable-device-code", true, Role::Target),
    ("-default-stream", "--default-stream", true, Role::Mode),
    ("-fmad", "--fmad", true, Role::Mode),
    ("-G", "--device-debug", false, Role::Target),
    ("-lineinfo", "--generate-line-info", false, Role::Target),
    ("-use_fast_math", "--use_fast_math", false, Role::Mode),
    ("-extended-lambda", "--extended-lambda", false, Role::Mode),
    ("-expt-extended-lambda", "--expt-extended-lambda", false, Role::Mode),
    ("-expt-relaxed-constexpr", "--expt-relaxed-constexpr", false, Role::Mode),
    ("-allow-unsupported-compiler", "--allow-unsupported-compiler", false, Role::Mode),
    ("-Xlinker", "--linker-options", true, Role::Run),
    ("-Xptxas", "--ptxas-options", true, Role::Run),
    ("-Xnvlink", "--nvlink-options", true, Role::Run),
    ("-Xarchive", "--archive-options", true, Role::Run),
    ("-maxrregcount", "--maxrregcount", true, Role::Other),
    ("-diag-suppress", "--diag-suppress", true, Role::Other),
    ("-t", "--threads", true, Role::Run),
    ("-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", false, Role::Other),
    ("-Xcicc", "", true, Role::Other),
    ("-Xcudafe", "", true, Role::Other),
    ("-Xfatbin", "", true, Role::Other),
    ("-MF", "--dependency-output", true, Role::Shared),
    ("-MT", "--dependency-target-name", true, Role::Shared),
    ("-MD", "--generate-dependencies-with-compile", false, Role::Shared),
    ("-MMD", "--generate-nonsystem-dependencies-with-compile", false, Role::Shared),
    ("-MP", "--generate-dependency-targets", false, Role::Shared),
    ("-x", "--x", true, Role::Shared),
    ("-odir", "--output-directory", true, Role::Run),
    ("-keep", "--keep", false, Role::Run),
    ("-keep-dir", "--keep-dir", true, Role::Run),
    ("-save-temps", "--save-temps", false, Role::Run),
    ("-objtemp", "--objdir-as-tempdir", false, Role::Run),
    ("-clean", "--clean-targets", false, Role::Run),
    ("-link", "--link", false, Role::Run),
    ("-lib", "--lib", false, Role::Run),
    ("-dlink", "--device-link", false, Role::Run),
    ("-run", "--run", false, Role::Run),
    ("-run-args", "--run-args", true, Role::Run),
    ("-dlto", "--dlink-time-opt", false, Role::Run),
    ("-lto", "--lto", false, Role::Run),
    ("-gen-opt-lto", "--gen-opt-lto", false, Role::Run),
    ("-dopt", "--dopt", true, Role::Run),
    ("-Ofc", "--Ofast-compile", true, Role::Run),
    ("-split-compile", "--split-compile", true, Role::Run),
    ("-split-compile-extended", "--split-compile-extended", true, Role::Run),
    ("-time", "--time", true, Role::Run),
    ("-fdevice-time-trace", "--fdevice-time-trace", true, Role::Run),
    ("-fdevice-syntax-only", "--fdevice-syntax-only", false, Role::Run),
    ("-src-in-ptx", "--source-in-ptx", false, Role::Run),
    ("-Werror", "--Werror", true, Role::Run),
    ("-diag-error", "--diag-error", true, Role::Run),
];

/// One flag with its value, or one other word.
pub(super) struct Argument {
    pub words: Vec<OsString>,
    pub role: Option<Role>,
    pub value: OsString,
}

pub(super) fn next_argument(words: &mut VecDeque<OsString>) -> Option<Argument> {
    let word = words.pop_front()?;
    let mut parts = word.as_bytes().splitn(2, |&byte| byte == b'=');
    let (name, joined) =
        (parts.next().unwrap_or_default(), parts.next().map(|value| OsStr::from_bytes(value).to_owned()));
    let row = TABLE.iter().find(|row| !name.is_empty() && (row.0.as_bytes() == name || row.1.as_bytes() == name));
    // gcc's `-Werror` takes no value.
    let is_kind = |word: &OsString| !word.as_bytes().starts_with(b"-") && !word.as_bytes().contains(&b'.');
    let row = row.filter(|_| name != b"-Werror" || joined.is_none() && words.front().is_some_and(is_kind));
    let next = row.filter(|row| row.2 && joined.is_none()).and_then(|_| words.pop_front());
    let value = joined.or(next.clone()).unwrap_or_default();
    Some(Argument { words: [word].into_iter().chain(next).collect(), role: row.map(|row| row.3), value })
}

pub const FLAG_VARIABLES: [&str; 2] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

/// What the launcher needs to know of a call of nvcc.
#[derive(Debug, Default)]
pub struct Call {
    /// The arguments, with those of `FLAG_VARIABLES` written in and every `-ccbin` taken out.
    pub arguments: Vec<OsString>,
    pub host_compiler: Option<PathBuf>,
    pub compiles: bool,
    /// Device code is optimised at link time, so `ptxas` sees it only then.
    pub link_time_optimized: bool,
    pub output: Option<PathBuf>,
    /// The flags that decide what the source means, and so none that names an input, a phase or an architecture.
    pub language_flags: Vec<OsString>,
    extension: Option<&'static str>,
    files: response::Reader,
    expands_files: bool,
}

impl Call {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self, Failure> {
        Self::new(arguments, false)
    }

    /// With the words of every options file written in.
    pub fn parse_expanded(arguments: Vec<OsString>) -> Result<Self, Failure> {
        Self::new(arguments, true)
    }

    fn new(arguments: Vec<OsString>, expands_files: bool) -> Result<Self, Failure> {
        let [before, after] =
            FLAG_VARIABLES.map(|name| split(env::var_os(name).unwrap_or_default().as_bytes(), BLANKS));
        let host_compiler = env::var_os("NVCC_CCBIN").filter(|value| !value.is_empty()).map(PathBuf::from);
        let mut call = Self { host_compiler, compiles: true, expands_files, ..Self::default() };
        call.arguments = call.read([before, arguments, after].concat())?.0;
        Ok(call)
    }

    /// Returns the words to pass on, and whether a `-ccbin` was taken out of them.
    fn read(&mut self, words: Vec<OsString>) -> Result<(Vec<OsString>, bool), Failure> {
        let (mut words, mut kept, mut changed) = (VecDeque::from(words), Vec::new(), false);
        while let Some(Argument { words, role, value }) = next_argument(&mut words) {
            let is_lto = |word: &OsString| {
                word == "-dlto"
                    || word == "--dlink-time-opt"
                    || role == Some(Role::Target) && word.to_string_lossy().contains("lto_")
            };
            self.link_time_optimized |= words.iter().any(is_lto);
            match role {
                Some(Role::HostCompiler) => {
                    (self.host_compiler, changed) = (Some(value.into()), true);
                    continue;
                }
                Some(Role::OptionsFile) => {
                    let inner = self.files.nvcc_words(&value)?;
                    // A file stays a file unless it names the host compiler.
                    let (inner, names_compiler) = self.read(inner)?;
                    if names_compiler || self.expands_files {
                        kept.extend(inner);
                        changed = true;
                        continue;
                    }
                }
                Some(Role::Output) => self.output = Some(value.into()),
                Some(Role::Compiles(extension)) => self.extension = Some(extension),
                Some(Role::Stops) => self.compiles = false,
                Some(Role::Target | Role::Run | Role::Shared) => {}
                None if words[0] == "-" || !words[0].as_bytes().starts_with(b"-") && is_input(&words[0]) => {}
                _ => self.language_flags.extend(words.iter().cloned()),
            }
            kept.extend(words);
        }
        Ok((kept, changed))
    }

    pub fn makes_object(&self) -> bool {
        self.compiles && self.extension == Some("o")
    }

    pub fn makes_only_device_code(&self) -> bool {
        self.extension.is_some_and(|extension| !matches!(extension, "o" | "cu.cpp.ii"))
    }
}

/// Any other word with no dash is the value of a flag that is not in the table.
fn is_input(word: &OsStr) -> bool {
    Path::new(word).metadata().is_ok_and(|file| !file.is_dir())
}

/// The programs that compile and link for nvcc, given its `-ccbin`: a file, a folder or a name.
pub fn host_programs(ccbin: Option<&Path>) -> [PathBuf; 2] {
    ["gcc", "g++"].map(|default| match ccbin {
        Some(folder) if folder.is_dir() => folder.join(default),
        Some(program) => program.into(),
        None => default.into(),
    })
}

/// A command line in nvcc's and gcc's spellings, sorted by whose flags they are.
#[derive(Clone, Debug, Default)]
pub struct Mixed {
    pub gcc: Vec<OsString>,
    /// Flags that only nvcc knows, each with its value.
    pub modes: Vec<Vec<OsString>>,
    pub host_compiler: Option<PathBuf>,
}

impl Mixed {
    pub fn parse(arguments: Vec<OsString>) -> Self {
        let (mut words, mut mixed) = (VecDeque::from(arguments), Self::default());
        while let Some(Argument { words, role, value }) = next_argument(&mut words) {
            match role {
                Some(Role::Compiles(_)) if words[0] == "-dc" || words[0] == "--device-c" => {
                    mixed.modes.push(vec!["-rdc=true".into()])
                }
                Some(Role::Compiles(_) | Role::Other | Role::Run) => {}
                _ if words.len() == 1 && value.is_empty() && !matches!(role, Some(Role::Mode | Role::Target)) => {
                    mixed.gcc.extend(words)
                }
                Some(Role::HostCompiler) => mixed.host_compiler = Some(value.into()),
                Some(Role::Mode | Role::Target) => mixed.modes.push(words),
                Some(Role::Output) => mixed.gcc.extend(["-o".into(), value]),
                Some(Role::ToHostCompiler) => mixed.gcc.extend(split(value.as_bytes(), b", ")),
                Some(Role::Gcc(flag)) => {
                    // Only the spellings that gcc lacks take lists.
                    let values = if words[0].as_bytes().starts_with(b"--") {
                        split(value.as_bytes(), b",")
                    } else {
                        vec![value]
                    };
                    for value in values {
                        let joined = || vec![OsString::from_vec([flag.as_bytes(), value.as_bytes()].concat())];
                        mixed.gcc.extend(if flag.ends_with('=') { joined() } else { vec![flag.into(), value.clone()] });
                    }
                }
                _ => mixed.gcc.extend(words),
            }
        }
        mixed
    }

    /// The numbers of the architectures that are named, such as 90 for `-arch=sm_90a`, ascending.
    pub fn architectures(&self) -> Vec<u32> {
        let numbers: BTreeSet<u32> = self.modes.iter().filter_map(|mode| architecture(mode)).collect();
        numbers.into_iter().collect()
    }

    /// The builds that these flags stand for: the one for all their architectures, and one for each alone.
    /// nvcc itself takes only one `-arch`, so several of those make no build together.
    pub fn builds(&self) -> Vec<Self> {
        let (targets, others): (Vec<_>, Vec<_>) =
            self.modes.iter().cloned().partition(|mode| is_flag(mode, &["arch", "gpu-arch", "gen"]));
        let together = targets.iter().filter(|mode| is_flag(mode, &["arch", "gpu-arch"])).count() < 2;
        let alone = targets.iter().filter(|_| targets.len() > 1);
        let alone =
            alone.map(|target| Self { modes: [&others[..], std::slice::from_ref(target)].concat(), ..self.clone() });
        together.then(|| self.clone()).into_iter().chain(alone).collect()
    }
}

fn is_flag(mode: &[OsString], starts: &[&str]) -> bool {
    starts.iter().any(|start| mode[0].to_string_lossy().trim_start_matches('-').starts_with(start))
}

fn architecture(mode: &[OsString]) -> Option<u32> {
    let word = mode.last()?.to_str()?;
    let (_, rest) = word.split_once("compute_").or(word.split_once("sm_"))?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
