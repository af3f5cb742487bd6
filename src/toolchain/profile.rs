//! What the host compiler knows and hdpp must ask: its macros, search path and `__has_builtin` answers.
//!
//! One run of `-E -dD -v` answers all of it, including the questions that common headers put
//! (`questions.txt`). Any other question costs a run of its own. Answers are cached per compiler and flags,
//! unless the compiler is behind a wrapper, which may consult anything.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{Read, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::gcc::Language;
use crate::cache::{Cache, Key};
use crate::diag::Failure;
use crate::files::Stamp;

/// Operators that only the compiler can evaluate, if it has them.
const OPERATORS: &str = "__has_builtin __has_attribute __has_cpp_attribute __has_c_attribute __has_feature \
    __has_extension __has_warning __has_declspec_attribute __has_constexpr_builtin __is_identifier __building_module \
    __is_target_arch __is_target_vendor __is_target_os __is_target_environment";

/// Text that comes out as `hdpp_yes NAME` when the compiler has the feature.
const FEATURE_TESTS: &str = r#"
#if 0
??=else
hdpp_yes trigraphs
#endif
#if 0
#elifdef __FILE__
hdpp_yes elifdef
#endif
#define R hdpp_no
hdpp_raw R"()"
#undef R
#define u hdpp_no
hdpp_unicode u""
#undef u
"#;

/// A folder that stands for the user's, and does not exist.
const USERS_FOLDERS: &str = "/nonexistent/hdpp";

/// Variables that change the compiler's answers.
const ENVIRONMENT: [&str; 5] = ["C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH", "SDKROOT"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    /// The `#define` lines of the compiler itself.
    pub predefined: String,
    /// The lines that its driver adds to the command line.
    pub driver_defined: String,
    /// Headers that it includes unasked, such as `stdc-predef.h`.
    pub preincludes: Vec<PathBuf>,
    pub search_path: Vec<PathBuf>,
    /// The `-I` folders that a wrapper puts before the user's, and those that it puts after them.
    pub wrapper_dirs: [Vec<PathBuf>; 2],
    /// Folders that would be on the search path if they existed.
    missing_dirs: Vec<PathBuf>,
    /// The operators that it has, and `trigraphs`, `elifdef`, `raw` and `unicode` if it has those.
    features: Vec<String>,
    answers: BTreeMap<String, String>,
    /// Of the search path and the missing folders.
    stamps: Vec<Option<Stamp>>,
}

impl Profile {
    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|name| name == feature)
    }

    /// The features that change how text is split into tokens and directives.
    pub fn lexical_features(&self) -> String {
        ["trigraphs", "elifdef", "raw", "unicode"]
            .into_iter()
            .filter(|name| self.has(name))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn operators(&self) -> impl Iterator<Item = &'static str> {
        OPERATORS.split(' ').filter(|name| self.has(name))
    }

    /// The replacement of a predefined object-like macro.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.predefined.lines().find_map(|line| line.strip_prefix("#define ")?.strip_prefix(name)?.strip_prefix(' '))
    }

    /// The value of a macro such as `__cplusplus`, or 0.
    pub fn version(&self, name: &str) -> u32 {
        self.value(name).and_then(|value| value.trim_end_matches('L').parse().ok()).unwrap_or(0)
    }

    fn current_stamps(&self) -> Vec<Option<Stamp>> {
        self.search_path.iter().chain(&self.missing_dirs).map(|dir| Stamp::of_path(dir)).collect()
    }

    fn read_log(&mut self, log: &str) {
        let is_front_end =
            |line: &&str| line.contains(USERS_FOLDERS) && (line.contains("/cc1") || line.contains(" -cc1 "));
        let words = log.lines().find(is_front_end).and_then(shlex::split).unwrap_or_default();
        let mut added = words.windows(2).filter(|pair| pair[0] == "-I").map(|pair| PathBuf::from(&pair[1]));
        self.wrapper_dirs =
            [added.by_ref().take_while(|dir| dir != Path::new(USERS_FOLDERS)).collect(), added.collect()];
        let dirs = log.lines().skip_while(|line| !line.starts_with("#include <...>")).skip(1);
        let dirs = dirs.map_while(|line| line.strip_prefix(' ')).map(PathBuf::from);
        self.search_path = dirs.filter(|dir| !self.wrapper_dirs.iter().flatten().any(|own| own == dir)).collect();
        let missing =
            log.lines().filter_map(|line| line.strip_prefix("ignoring nonexistent directory \"")?.strip_suffix('"'));
        self.missing_dirs = missing.map(PathBuf::from).collect();
        self.stamps = self.current_stamps();
    }

    fn read_output(&mut self, output: &str) {
        let mut file = "";
        for line in output.lines().map(str::trim) {
            if let Some((name, flags)) =
                line.strip_prefix("# ").and_then(|rest| rest.split_once('"')?.1.rsplit_once('"'))
            {
                if file.starts_with("<command") && !name.starts_with('<') && flags.starts_with(" 1") {
                    self.preincludes.push(name.into());
                }
                file = name;
            } else if file == "<built-in>" && line.starts_with('#') {
                _ = writeln!(self.predefined, "{line}");
            } else if file.starts_with("<command") && line.starts_with('#') {
                _ = writeln!(self.driver_defined, "{line}");
            } else if let Some(name) = line.strip_prefix("hdpp_yes ") {
                self.features.push(name.trim_matches('"').into());
            } else if let Some((question, answer)) =
                line.strip_prefix("hdpp_answer \"").and_then(|rest| rest.rsplit_once('"'))
            {
                self.answers.insert(question.into(), answer.trim().into());
            } else if let Some(name) = line.strip_prefix("hdpp_").filter(|_| !line.contains("hdpp_no")) {
                self.features.extend(name.split(' ').next().map(str::to_owned));
            }
        }
    }
}

/// Whether the program is gcc or clang itself, and neither a script nor a link to something like ccache.
fn is_driver(program: &Path) -> bool {
    let (real, mut magic) = (program.canonicalize().unwrap_or_default(), [0; 4]);
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    name.split('-').any(|part| ["gcc", "g++", "cc", "c++", "clang", "clang++"].contains(&part))
        && File::open(&real).and_then(|mut file| file.read_exact(&mut magic)).is_ok_and(|()| magic == *b"\x7fELF")
}

pub struct HostCompiler {
    program: PathBuf,
    language: Language,
    arguments: Vec<OsString>,
    cache: Option<(Cache, Key)>,
    pub profile: Profile,
}

impl HostCompiler {
    pub fn find(program: &Path) -> Result<PathBuf, Failure> {
        which::which(program)
            .map_err(|_| Failure::Other(format!("cannot find the host compiler `{}`", program.display())))
    }

    pub fn new(program: &Path, language: Language, flags: &[OsString], cache: Option<&Cache>) -> Result<Self, Failure> {
        let program = Self::find(program)?;
        let name = if language == Language::C { "c" } else { "c++" };
        let arguments: Vec<OsString> = flags.iter().cloned().chain(["-w", "-E", "-x", name].map(Into::into)).collect();
        // `-march=native` means something else on each machine that shares the cache.
        let portable = !flags.iter().any(|flag| flag.as_encoded_bytes().ends_with(b"=native"));
        let key = Key::of("profile", (&program, Stamp::of_path(&program), &arguments, ENVIRONMENT.map(env::var_os)));
        let cache = cache.filter(|_| portable && is_driver(&program)).map(|cache| (cache.clone(), key));
        let stored = cache.as_ref().and_then(|(cache, key)| serde_json::from_slice::<Profile>(&cache.read(key)?).ok());
        let mut compiler = Self { program, language, arguments, cache, profile: Profile::default() };
        match stored.filter(|profile| profile.stamps == profile.current_stamps()) {
            Some(profile) => compiler.profile = profile,
            None => compiler.learn()?,
        }
        Ok(compiler)
    }

    fn learn(&mut self) -> Result<(), Failure> {
        let mut source = FEATURE_TESTS.to_owned();
        for operator in OPERATORS.split(' ') {
            _ = writeln!(source, "#ifdef {operator}\nhdpp_yes \"{operator}\"");
            let sections = include_str!("questions.txt").split("\n\n").filter_map(|section| section.split_once(":\n"));
            for (_, names) in sections.filter(|section| section.0 == operator) {
                // Strict C has no `::`.
                for name in names.split_whitespace().filter(|name| self.language != Language::C || !name.contains("::"))
                {
                    _ = writeln!(source, "hdpp_answer \"{operator}({name})\" {operator}({name})");
                }
            }
            source += "#endif\n";
        }
        let (output, log) = self.run(&source, &["-dD", "-v", "-I", USERS_FOLDERS])?;
        self.profile.read_output(&output);
        self.profile.read_log(&log);
        self.store();
        Ok(())
    }

    /// The value of a question such as `__has_builtin(__builtin_expect)`.
    pub fn ask(&mut self, question: &str) -> Result<&str, Failure> {
        if !self.profile.answers.contains_key(question) {
            let (output, _) = self.run(question, &["-P"])?;
            self.profile.answers.insert(question.into(), output.trim().into());
            self.store();
        }
        Ok(&self.profile.answers[question])
    }

    fn store(&self) {
        if let Some(((cache, key), json)) = self.cache.as_ref().zip(serde_json::to_vec(&self.profile).ok()) {
            cache.write(key, &json);
        }
    }

    /// Preprocesses `source` and returns the compiler's two outputs.
    fn run(&self, source: &str, extra: &[&str]) -> Result<(String, String), Failure> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).args(extra).arg("-").env("LC_ALL", "C");
        // `CPATH` holds user folders, which the log would not tell from system ones.
        command.env_remove("CPATH").env_remove("DEPENDENCIES_OUTPUT").env_remove("SUNPRO_DEPENDENCIES");
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(Failure::io("run", &self.program))?;
        // A compiler reads all of its input before it writes much, and one that quits early says why below.
        _ = child.stdin.take().map(|mut input| input.write_all(source.as_bytes()));
        let output = child.wait_with_output().map_err(Failure::io("run", &self.program))?;
        let [text, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if output.status.success() {
            return Ok((text, log));
        }
        let reason = log.lines().find_map(|line| line.split_once("error: ")).map_or("it gave no reason", |line| line.1);
        Err(Failure::Other(format!("the host compiler `{}` failed: {reason}", self.program.display())))
    }
}
