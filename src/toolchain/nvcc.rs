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
    /// nvcc only lists its steps.
    DryRun,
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
    /// gcc has it too, and the next two.
    Shared,
    Dependencies,
    DependencyOutput,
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
    ("-dryrun", "--dryrun", false, Role::DryRun),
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
    ("-MF", "--dependency-output", true, Role::DependencyOutput),
    ("-MT", "--dependency-target-name", true, Role::Shared),
    ("-MD", "--generate-dependencies-with-compile", false, Role::Dependencies),
    ("-MMD", "--generate-nonsystem-dependencies-with-compile", false, Role::Dependencies),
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
    ("-Wdefault-stream-launch", "--Wdefault-stream-launch", false, Role::Other),
    ("-Wext-lambda-captures-this", "--Wext-lambda-captures-this", false, Role::Other),
    ("-Wmissing-launch-bounds", "--Wmissing-launch-bounds", false, Role::Other),
    ("-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", false, Role::Other),
    ("-brief-diag", "--brief-diagnostics", true, Role::Other),
    ("-diag-warn", "--diag-warn", true, Role::Other),
    ("-err-no", "--display-error-number", false, Role::Other),
    ("-no-err-no", "--no-display-error-number", false, Role::Other),
    ("-ftz", "--ftz", true, Role::Other),
    ("-prec-div", "--prec-div", true, Role::Other),
    ("-prec-sqrt", "--prec-sqrt", true, Role::Other),
    ("-restrict", "--restrict", false, Role::Other),
    ("-extra-device-vectorization", "--extra-device-vectorization", false, Role::Other),
    ("-keep-device-functions", "--keep-device-functions", false, Role::Other),
    ("-device-stack-protector", "--device-stack-protector", true, Role::Other),
    ("-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", true, Role::Other),
    ("-static-global-template-stub", "--static-global-template-stub", true, Role::Other),
    ("-fdevice-sanitize", "--fdevice-sanitize", true, Role::Other),
    ("-frandom-seed", "--frandom-seed", true, Role::Other),
    ("-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", true, Role::Other),
    ("-ftemplate-depth", "--ftemplate-depth", true, Role::Other),
    ("-jtd", "--jump-table-density", true, Role::Other),
    ("-nohdinitlist", "--no-host-device-initializer-list", false, Role::Other),
    ("-nohdmoveforward", "--no-host-device-move-forward", false, Role::Other),
    ("-noeh", "--no-exceptions", false, Role::Other),
    ("-forward-unknown-opts", "--forward-unknown-opts", false, Role::Other),
    ("-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", false, Role::Other),
    ("-ldir", "--libdevice-directory", true, Role::Other),
    ("-noprof", "--dont-use-profile", false, Role::Other),
    ("-target-dir", "--target-directory", true, Role::Other),
    ("-no-align-double", "--no-align-double", false, Role::Other),
    ("-Wno-deprecated-declarations", "--Wno-deprecated-declarations", false, Role::Other),
    ("-Wreorder", "--Wreorder", false, Role::Other),
    ("-skip-ptx-semantics-check", "--skip-ptx-semantics-check", false, Role::Other),
    ("-ewp", "--extensible-whole-program", false, Role::Other),
    ("-astoolspatch", "--compile-as-tools-patch", false, Role::Other),
    ("-arbin", "--archiver-binary", true, Role::Run),
    ("-aug-hls", "--augment-host-linker-script", false, Role::Run),
    ("-hls", "--host-linker-script", true, Role::Run),
    ("-compress-mode", "--compress-mode", true, Role::Run),
    ("-no-compress", "--no-compress", false, Role::Run),
    ("-cudart", "--cudart", true, Role::Run),
    ("-cudadevrt", "--cudadevrt", true, Role::Run),
    ("-dQ", "--version-ident", true, Role::Run),
    ("-e", "--entries", true, Role::Run),
    ("-nodlink", "--no-device-link", false, Role::Run),
    ("-opt-info", "--optimization-info", true, Role::Run),
    ("-res-usage", "--resource-usage", false, Role::Run),
    ("-reloc-ptx", "--relocatable-ptx", false, Role::Run),
    ("-r", "--relocatable-link", false, Role::Run),
    ("-jobserver", "--jobserver", false, Role::Run),
    ("-v", "--verbose", false, Role::Run),
    ("-shared", "--shared", false, Role::Run),
    ("", "--optimize", true, Role::Gcc("-O")),
    ("", "--library", true, Role::Run),
    ("", "--library-path", true, Role::Run),
    ("", "--machine", true, Role::Other),
    ("", "--m64", false, Role::Other),
    ("", "--debug", false, Role::Other),
    ("", "--profile", false, Role::Other),
    ("", "--disable-warnings", false, Role::Other),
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

/// Of nvcc 13, whose default it is too.
pub const OLDEST_ARCHITECTURE: u32 = 75;

pub const FLAG_VARIABLES: [&str; 2] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

/// The one that nvcc takes without `-ccbin`, if that is not the one on `PATH`.
fn default_host_compiler() -> Option<PathBuf> {
    env::var_os("NVCC_CCBIN").filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// What the launcher needs to know of a call of nvcc.
#[derive(Debug, Default)]
pub struct Call {
    /// The arguments, with those of `FLAG_VARIABLES` written in and every `-ccbin` taken out.
    pub arguments: Vec<OsString>,
    pub host_compiler: Option<PathBuf>,
    pub compiles: bool,
    pub is_dry_run: bool,
    /// Device code is optimised at link time, so `ptxas` sees it only then.
    pub link_time_optimized: bool,
    pub keeps_device_functions: bool,
    pub output: Option<PathBuf>,
    /// The flags that decide what the source means, and so none that names an input, a phase or an architecture.
    pub language_flags: Vec<OsString>,
    extension: Option<&'static str>,
    /// An input can be read only once.
    reads_stream: bool,
    writes_dependencies: bool,
    dependency_output: Option<PathBuf>,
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
        let mut call =
            Self { host_compiler: default_host_compiler(), compiles: true, expands_files, ..Self::default() };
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
            self.keeps_device_functions |= words[0].as_bytes().ends_with(b"-keep-device-functions");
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
                Some(Role::DryRun) => self.is_dry_run = true,
                Some(Role::DependencyOutput) => self.dependency_output = Some(value.into()),
                Some(Role::Dependencies) => self.writes_dependencies = true,
                Some(Role::Target | Role::Run | Role::Shared) => {}
                None if words[0] == "-" || !words[0].as_bytes().starts_with(b"-") && is_input(&words[0]) => {
                    self.reads_stream |= words[0] == "-" || !Path::new(&words[0]).is_file()
                }
                _ => self.language_flags.extend(words.iter().cloned()),
            }
            kept.extend(words);
        }
        Ok((kept, changed))
    }

    /// The file that `-MD` writes, if it or the output is named.
    pub fn dependency_file(&self) -> Option<PathBuf> {
        let path = self.dependency_output.clone().or_else(|| Some(self.output.as_ref()?.with_extension("d")));
        path.filter(|_| self.writes_dependencies && self.compiles && !self.is_dry_run)
    }

    pub fn makes_object(&self) -> bool {
        self.compiles && !self.is_dry_run && self.extension == Some("o")
    }

    /// Whether this run compiles all that its passes give, and a second run would read the same.
    pub fn is_repeatable(&self) -> bool {
        self.compiles && !self.is_dry_run && !self.reads_stream && self.extension != Some("cu.cpp.ii")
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
    /// The nvcc that a build names, in place of the one on `PATH`.
    pub nvcc: Option<PathBuf>,
    /// The number of an architecture that clang builds for, and that nvcc may no longer know.
    pub retired_architecture: Option<u32>,
}

impl Mixed {
    pub fn parse(arguments: Vec<OsString>) -> Self {
        let mut words = VecDeque::from(arguments);
        let mut mixed = Self { host_compiler: default_host_compiler(), ..Self::default() };
        while let Some(Argument { words, role, value }) = next_argument(&mut words) {
            match role {
                Some(Role::Compiles(_)) if words[0] == "-dc" || words[0] == "--device-c" => {
                    mixed.modes.push(vec!["-rdc=true".into()])
                }
                Some(Role::Compiles(_) | Role::Other | Role::Run | Role::DryRun) => {}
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
                        mixed.gcc.extend(if flag.ends_with(['=', 'O']) {
                            joined()
                        } else {
                            vec![flag.into(), value.clone()]
                        });
                    }
                }
                _ => mixed.gcc.extend(words),
            }
        }
        mixed
    }

    /// For a command of nvcc's own, in which the flags that gcc has too take lists, as in `-DA,B` and `-I=a`.
    pub fn parse_as_nvcc(arguments: Vec<OsString>) -> Self {
        const LONG: [(&str, &str); 5] = [
            ("-D", "--define-macro"),
            ("-U", "--undefine-macro"),
            ("-I", "--include-path"),
            ("-isystem", "--system-include"),
            ("-include", "--pre-include"),
        ];
        let (mut words, mut spelled) = (VecDeque::from(arguments), Vec::new());
        while let Some(Argument { words: own, .. }) = next_argument(&mut words) {
            let long =
                LONG.iter().find_map(|(short, long)| Some((long, own[0].as_bytes().strip_prefix(short.as_bytes())?)));
            match long {
                Some((long, [])) => spelled.push(long.into()),
                Some((long, [b'=', value @ ..] | value)) => {
                    spelled.extend([long.into(), OsStr::from_bytes(value).into()])
                }
                None => spelled.push(own[0].clone()),
            }
            spelled.extend(own.into_iter().skip(1));
        }
        Self::parse(spelled)
    }

    /// The numbers of the architectures that are named, such as 90 for `-arch=sm_90a`, ascending.
    pub fn architectures(&self) -> Vec<u32> {
        let numbers: BTreeSet<u32> = self.modes.iter().filter_map(|mode| architecture(mode)).collect();
        numbers.into_iter().collect()
    }

    pub fn names_architecture(&self) -> bool {
        self.modes.iter().any(|mode| is_flag(mode, &["arch", "gpu-arch", "gen"]))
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
