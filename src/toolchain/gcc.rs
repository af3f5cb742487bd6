//! The host compiler's command line, as a table. A flag that is not listed goes into the compiler's profile.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::response;
use crate::diag::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Cuda,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// `NAME` or `NAME=VALUE`.
    Define(OsString),
    Undefine(OsString),
}

/// What `-M` and its relatives ask for.
#[derive(Clone, Debug, Default)]
pub struct DependencyFlags {
    pub wanted: bool,
    /// The rule replaces the preprocessed text.
    pub only: bool,
    pub without_system: bool,
    pub phony: bool,
    pub file: Option<PathBuf>,
    /// Each target, and whether it still needs quoting for make.
    pub targets: Vec<(OsString, bool)>,
}

#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub language: Option<Language>,
    pub preprocess_only: bool,
    pub quote_dirs: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub system_dirs: Vec<PathBuf>,
    pub after_dirs: Vec<PathBuf>,
    pub macros: Vec<MacroFlag>,
    pub macro_files: Vec<PathBuf>,
    pub forced_includes: Vec<PathBuf>,
    /// Old and new prefixes of `__FILE__`.
    pub file_prefixes: Vec<(OsString, OsString)>,
    pub no_line_markers: bool,
    pub dump_macros: bool,
    pub no_warnings: bool,
    pub warnings_are_errors: bool,
    /// `-Wno-cpp`, and `-Wno-error=cpp`: they concern `#warning`.
    pub no_warning_directives: bool,
    pub lenient_warning_directives: bool,
    /// Debug information, or a flag such as `-fkeep-inline-functions`, puts unused declarations into the object.
    pub keeps_unused: bool,
    pub dependencies: DependencyFlags,
    /// Flags that may change what the compiler predefines.
    pub profile: Vec<OsString>,
    /// A flag that only the host compiler's own preprocessor implements.
    pub unsupported: Option<OsString>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Alone,
    /// The value is the rest of the word.
    Joined,
    /// The value is the rest of the word, or else the next word.
    JoinedOrNext,
    /// The value is the next word.
    Next,
}

#[derive(Clone, Copy)]
enum Action {
    Set(fn(&mut Flags, OsString)),
    Profile,
    Ignore,
    Unsupported,
    /// The value holds more flags.
    Forward,
}

use Action::{Forward, Ignore, Profile, Set, Unsupported};
use Form::{Alone, Joined, JoinedOrNext, Next};

/// The first matching row counts.
const TABLE: &[(&str, Form, Action)] = &[
    ("-E", Alone, Set(|flags, _| flags.preprocess_only = true)),
    ("-P", Alone, Set(|flags, _| flags.no_line_markers = true)),
    ("-dM", Alone, Set(|flags, _| flags.dump_macros = true)),
    ("-o", JoinedOrNext, Set(|flags, path| flags.output = Some(path.into()))),
    ("-x", JoinedOrNext, Set(set_language)),
    ("-D", JoinedOrNext, Set(|flags, text| flags.macros.push(MacroFlag::Define(text)))),
    ("-U", JoinedOrNext, Set(|flags, name| flags.macros.push(MacroFlag::Undefine(name)))),
    ("-I-", Alone, Unsupported),
    ("-I", JoinedOrNext, Set(|flags, dir| flags.include_dirs.push(dir.into()))),
    ("-iquote", JoinedOrNext, Set(|flags, dir| flags.quote_dirs.push(dir.into()))),
    ("-isystem", JoinedOrNext, Set(|flags, dir| flags.system_dirs.push(dir.into()))),
    ("-idirafter", JoinedOrNext, Set(|flags, dir| flags.after_dirs.push(dir.into()))),
    ("-include-pch", JoinedOrNext, Unsupported),
    ("-include", JoinedOrNext, Set(|flags, path| flags.forced_includes.push(path.into()))),
    ("-imacros", JoinedOrNext, Set(|flags, path| flags.macro_files.push(path.into()))),
    ("-fmacro-prefix-map=", Joined, Set(add_file_prefix)),
    ("-ffile-prefix-map=", Joined, Set(add_file_prefix)),
    ("-M", Alone, Set(|flags, _| flags.dependencies.ask(true, false))),
    ("-MM", Alone, Set(|flags, _| flags.dependencies.ask(true, true))),
    ("-MD", Alone, Set(|flags, _| flags.dependencies.ask(false, false))),
    ("-MMD", Alone, Set(|flags, _| flags.dependencies.ask(false, true))),
    ("-MP", Alone, Set(|flags, _| flags.dependencies.phony = true)),
    ("-MF", JoinedOrNext, Set(|flags, path| flags.dependencies.file = Some(path.into()))),
    ("-MT", JoinedOrNext, Set(|flags, target| flags.dependencies.targets.push((target, false)))),
    ("-MQ", JoinedOrNext, Set(|flags, target| flags.dependencies.targets.push((target, true)))),
    ("-w", Alone, Set(|flags, _| flags.no_warnings = true)),
    ("-Werror", Alone, Set(|flags, _| flags.warnings_are_errors = true)),
    ("-Wno-error", Alone, Set(|flags, _| flags.warnings_are_errors = false)),
    ("-Wno-cpp", Alone, Set(|flags, _| flags.no_warning_directives = true)),
    ("-Wno-#warnings", Alone, Set(|flags, _| flags.no_warning_directives = true)),
    ("-Wno-error=cpp", Alone, Set(|flags, _| flags.lenient_warning_directives = true)),
    ("-Wp,", Joined, Forward),
    ("-Xpreprocessor", JoinedOrNext, Forward),
    ("-W", Joined, Ignore),
    ("-pedantic", Joined, Ignore),
    ("-c", Alone, Ignore),
    ("-gcc-toolchain", JoinedOrNext, Profile),
    ("-g0", Alone, Ignore),
    ("-g", Joined, Set(|flags, _| flags.keeps_unused = true)),
    ("-fkeep-", Joined, Set(|flags, _| flags.keeps_unused = true)),
    ("-femit-all-decls", Alone, Set(|flags, _| flags.keeps_unused = true)),
    ("-L", JoinedOrNext, Ignore),
    ("-l", JoinedOrNext, Ignore),
    ("-Xlinker", JoinedOrNext, Ignore),
    ("-Xassembler", JoinedOrNext, Ignore),
    ("-z", Next, Ignore),
    ("-u", Next, Ignore),
    ("-e", Next, Ignore),
    ("-T", Next, Ignore),
    ("-aux-info", Next, Ignore),
    ("-dumpbase", Next, Ignore),
    ("-dumpbase-ext", Next, Ignore),
    ("-dumpdir", Next, Ignore),
    ("--entry", Next, Ignore),
    ("--force-link", Next, Ignore),
    ("--for-linker", Next, Ignore),
    ("--for-assembler", Next, Ignore),
    ("--library-directory", Next, Ignore),
    ("--dumpbase", Next, Ignore),
    ("--dumpdir", Next, Ignore),
    ("-wrapper", Next, Profile),
    ("-specs", Next, Profile),
    ("--specs", Next, Profile),
    ("--machine", Next, Profile),
    ("--prefix", Next, Profile),
    ("-iprefix", Next, Unsupported),
    ("-iwithprefix", Next, Unsupported),
    ("-iwithprefixbefore", Next, Unsupported),
    ("-imultilib", Next, Unsupported),
    ("-imultiarch", Next, Unsupported),
    ("--include-prefix", Next, Unsupported),
    ("--include-with-prefix", Next, Unsupported),
    ("--include-with-prefix-before", Next, Unsupported),
    ("--include-with-prefix-after", Next, Unsupported),
    ("--assert", Next, Unsupported),
    ("-B", JoinedOrNext, Profile),
    ("-isysroot", JoinedOrNext, Profile),
    ("--sysroot", JoinedOrNext, Profile),
    ("--param", JoinedOrNext, Profile),
    ("-target", JoinedOrNext, Profile),
    ("-mllvm", JoinedOrNext, Profile),
    ("-Xclang", JoinedOrNext, Unsupported),
    ("-A", JoinedOrNext, Unsupported),
    ("-i", JoinedOrNext, Unsupported),
    ("-C", Joined, Unsupported),
    ("-H", Alone, Unsupported),
    ("-MG", Alone, Unsupported),
    ("-d", Joined, Unsupported),
    ("-traditional", Joined, Unsupported),
    ("-fdirectives-only", Alone, Unsupported),
    ("-fpreprocessed", Alone, Unsupported),
    ("-finput-charset=UTF-8", Alone, Ignore),
    ("-finput-charset=", Joined, Unsupported),
    ("-fms-extensions", Alone, Unsupported),
    ("-fno-operator-names", Alone, Unsupported),
    ("-fno-dollars-in-identifiers", Alone, Unsupported),
    ("-fno-canonical-system-headers", Alone, Unsupported),
    ("-fmodules", Joined, Unsupported),
];

/// Other spellings, whose value follows `=` or is the next word.
const ALIASES: [(&str, &str); 9] = [
    ("--std", "-std="),
    ("--define-macro", "-D"),
    ("--undefine-macro", "-U"),
    ("--include-directory", "-I"),
    ("--include-directory-after", "-idirafter"),
    ("--include", "-include"),
    ("--imacros", "-imacros"),
    ("--language", "-x"),
    ("--output", "-o"),
];

impl Flags {
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Self, Failure> {
        let mut flags = Self::default();
        let mut words: VecDeque<OsString> = arguments.into_iter().collect();
        let mut files = response::Reader::default();
        while let Some(word) = words.pop_front() {
            let more = match files.gcc_words(&word)? {
                Some(inner) => inner,
                None if matches!(word.as_bytes(), [b'-', _, ..]) => flags.apply(word, &mut words)?,
                None => {
                    flags.inputs.push(word.into());
                    continue;
                }
            };
            more.into_iter().rev().for_each(|word| words.push_front(word));
        }
        Ok(flags)
    }

    /// Applies one flag and returns those that it forwards.
    fn apply(&mut self, word: OsString, rest: &mut VecDeque<OsString>) -> Result<Vec<OsString>, Failure> {
        let bytes = word.as_bytes();
        let mut parts = bytes.splitn(2, |&byte| byte == b'=');
        let name = parts.next().unwrap_or_default();
        if let Some((long, short)) = ALIASES.iter().find(|(long, _)| long.as_bytes() == name) {
            let value = parts.next().map(|value| OsStr::from_bytes(value).into()).or_else(|| rest.pop_front());
            let value = value.ok_or_else(|| Failure::Usage(format!("`{long}` needs a value")))?;
            return Ok(vec![[OsStr::new(short), &value].join(OsStr::new(""))]);
        }
        let row = TABLE.iter().find(|(name, form, _)| match form {
            Alone | Next => bytes == name.as_bytes(),
            _ => bytes.starts_with(name.as_bytes()),
        });
        let &(name, form, action) = row.unwrap_or(&("", Joined, Profile));
        let mut next = None;
        if matches!(form, JoinedOrNext | Next) && bytes.len() == name.len() {
            next = Some(rest.pop_front().ok_or_else(|| Failure::Usage(format!("`{name}` needs a value")))?);
        }
        let value = next.clone().unwrap_or_else(|| OsStr::from_bytes(&bytes[name.len()..]).into());
        match action {
            Set(set) => set(self, value),
            Profile => self.profile.extend([word].into_iter().chain(next)),
            Ignore => {}
            Unsupported => self.unsupported = Some(word),
            Forward if next.is_some() => return Ok(vec![value]),
            Forward => {
                let parts = value.as_bytes().split(|&byte| byte == b',');
                let mut parts: Vec<OsString> = parts.map(|part| OsStr::from_bytes(part).into()).collect();
                // The preprocessor's own `-MD` takes the file's name.
                if parts.len() > 1 && (parts[0] == "-MD" || parts[0] == "-MMD") {
                    parts.insert(1, "-MF".into());
                }
                return Ok(parts);
            }
        }
        Ok(Vec::new())
    }

    /// Whether hdpp's own `cuda_runtime.h` stands in for the toolkit's.
    pub fn lacks_toolkit(&self) -> bool {
        self.after_dirs.iter().any(|dir| dir == Path::new(super::EMBEDDED_FOLDER))
    }

    /// The value that the command line gives a macro, if it defines it.
    pub fn definition(&self, name: &str) -> Option<&str> {
        self.macros.iter().rev().find_map(|flag| match flag {
            MacroFlag::Define(text) => {
                let (defined, value) = text.to_str()?.split_once('=').unwrap_or((text.to_str()?, "1"));
                (defined == name).then_some(Some(value))
            }
            MacroFlag::Undefine(undefined) => (undefined == name).then_some(None),
        })?
    }

    /// Whether this is one of nvcc's preprocessing passes.
    pub fn is_cuda_pass(&self) -> bool {
        self.definition("__CUDACC__").is_some()
    }

    /// The value of `__CUDA_ARCH__`, in a device pass.
    pub fn device_architecture(&self) -> Option<&str> {
        self.definition("__CUDA_ARCH__")
    }

    /// `-fopenmp-simd` has OpenMP's pragmas macro-expanded, though no predefined macro shows it.
    pub fn expands_simd_pragmas(&self) -> bool {
        self.profile.iter().any(|flag| flag == "-fopenmp-simd")
    }

    pub fn has_relative_paths(&self) -> bool {
        let lists = [&self.quote_dirs, &self.include_dirs, &self.system_dirs, &self.macro_files];
        lists.into_iter().flatten().any(|path| path.is_relative())
    }

    /// The value of the last `-std=`.
    pub fn standard(&self) -> Option<&str> {
        self.profile.iter().rev().find_map(|flag| flag.to_str()?.strip_prefix("-std="))
    }

    /// The language of `input`. Like g++, this takes a `.c` file for C++ unless told otherwise.
    pub fn language_of(&self, input: &Path, compiler: &Path) -> Language {
        let is_cxx = |name: &OsStr| name.to_string_lossy().contains("++");
        let wants_c = !is_cxx(compiler.as_os_str()) || self.standard().is_some_and(|name| !is_cxx(name.as_ref()));
        self.language.unwrap_or(match input.extension().and_then(OsStr::to_str) {
            Some("cu" | "cuh") => Language::Cuda,
            Some("c" | "h") if wants_c => Language::C,
            _ => Language::Cxx,
        })
    }
}

impl DependencyFlags {
    fn ask(&mut self, only: bool, without_system: bool) {
        (self.wanted, self.only, self.without_system) = (true, only, without_system);
    }
}

fn set_language(flags: &mut Flags, name: OsString) {
    flags.language = match name.as_bytes() {
        b"c" | b"c-header" => Some(Language::C),
        b"c++" | b"c++-header" => Some(Language::Cxx),
        b"cu" | b"cuda" => Some(Language::Cuda),
        b"none" => None,
        _ => {
            flags.unsupported = Some(format!("-x {}", name.display()).into());
            None
        }
    };
}

fn add_file_prefix(flags: &mut Flags, map: OsString) {
    let mut parts = map.as_bytes().splitn(2, |&byte| byte == b'=').map(|part| OsStr::from_bytes(part).to_owned());
    flags.file_prefixes.extend(parts.next().zip(parts.next()));
}
