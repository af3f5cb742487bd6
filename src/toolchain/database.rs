//! `compile_commands.json`: the CUDA files of a build, each with the flags that decide its tokens.
//!
//! A command is nvcc's or clang's, and holds much that the host compiler would refuse. So it is parsed, and a
//! new command line is written from the parts that matter.
//!
//! Invariant: the paths in that command line hold from any working directory.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::gcc::{Flags, Language, MacroFlag};
use super::launcher::{self, CmakeBuild, names_program};
use super::nvcc::{self, Mixed};
use super::response;
use crate::diag::Failure;
use crate::files::real_path;

pub const FILE_NAME: &str = "compile_commands.json";
/// The flags of clang's that are options of hdpp's too.
const SHARED: [&str; 3] = ["-fgpu-exclude-wrong-side-overloads", "-fno-cuda-host-device-constexpr", "-nocudainc"];

/// The starts of the flags for the host compiler's profile that headers may test. The others may be clang's alone.
const PROFILE: &[&str] = &[
    "-std=",
    "-O",
    "-m",
    "-pthread",
    "--sysroot=",
    "-fPI",
    "-fpi",
    "-ffast-math",
    "-ffinite-math-only",
    "-fno-math-errno",
    "-fno-exceptions",
    "-fno-rtti",
    "-fsigned-char",
    "-funsigned-char",
    "-fshort-wchar",
    "-fsanitize=address",
    "-fsanitize=thread",
];

#[derive(Deserialize)]
pub struct Entry {
    directory: PathBuf,
    pub file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
    #[serde(skip)]
    cmake: Arc<CmakeBuild>,
}

pub struct Compilation {
    /// With the input.
    pub mixed: Mixed,
    /// hdpp's own options, and those of clang's that are also hdpp's.
    pub launcher: Vec<OsString>,
    /// Where the paths in those start.
    pub directory: PathBuf,
}

/// The entries of the database at `path`, or in that folder, with absolute paths.
pub fn read(path: &Path) -> Result<Vec<Entry>, Failure> {
    let path = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
    let bytes = fs::read(&path).map_err(Failure::io("read", &path))?;
    let mut entries: Vec<Entry> = serde_json::from_slice(&bytes)
        .map_err(|error| Failure::Other(format!("`{}` is no compilation database: {error}", path.display())))?;
    let folder = std::path::absolute(&path).map_err(Failure::io("find", &path))?.with_file_name("");
    // A project often has a link to the database of its build.
    let cmake = Arc::new(CmakeBuild::read(&real_path(&path).with_file_name("")));
    for entry in &mut entries {
        entry.cmake = Arc::clone(&cmake);
        entry.directory = folder.join(&entry.directory).components().collect();
        entry.file = entry.resolve(&entry.file);
    }
    Ok(entries)
}

impl Entry {
    /// One whose command cannot be read counts, so that its `compilation` says why.
    pub fn is_cuda(&self) -> bool {
        self.words().map_or(true, |words| self.compiles_cuda(&words))
    }

    /// How `input` is read with this entry's command.
    pub fn compilation(&self, input: &Path) -> Result<Compilation, Failure> {
        let mut words = self.words()?;
        let fault = |failure: Failure| self.fault(&failure.to_string());
        let mut launcher = launcher::take_options(&mut words, &self.cmake);
        let nvcc = words.iter().find(|word| names_program(word, "nvcc")).map(PathBuf::from);
        let is_nvcc = nvcc.is_some();
        let words = self.expand(words).map_err(fault)?;
        let mut mixed = if is_nvcc { Mixed::parse_as_nvcc(words) } else { Mixed::parse(words) };
        let flags = Flags::parse(mixed.gcc).map_err(fault)?;
        mixed.gcc = self.preprocessor_flags(&flags);
        let (profile, others): (Vec<_>, Vec<_>) = flags.profile.into_iter().partition(|flag| {
            let starts_with = |start: &&str| flag.as_bytes().starts_with(start.as_bytes());
            flag == "-fopenmp"
                || PROFILE.iter().any(starts_with) && flag != "-mllvm"
                || is_nvcc && starts_with(&"-f") && !starts_with(&"-fplugin")
        });
        mixed.gcc.extend(profile.into_iter().chain([input.into()]));
        if let Some(name) = others.iter().find_map(|flag| clang_architecture(flag)) {
            mixed.retired_architecture =
                name["sm_".len()..].parse().ok().filter(|&own| own < nvcc::OLDEST_ARCHITECTURE);
            mixed.modes.extend(mixed.retired_architecture.is_none().then(|| vec![format!("-arch={name}").into()]));
        }
        mixed.modes.extend(others.iter().any(|flag| flag == "-fgpu-rdc").then(|| vec!["-rdc=true".into()]));
        mixed.host_compiler = mixed.host_compiler.map(|program| self.resolve_if_present(&program));
        let of_clang = || {
            others
                .iter()
                .find_map(|flag| Some(Path::new(flag.to_str()?.strip_prefix("--cuda-path=")?).join("bin/nvcc")))
        };
        mixed.nvcc = nvcc.or_else(of_clang).map(|program| self.resolve(&program)).filter(|program| program.is_file());
        launcher.extend(others.into_iter().filter(|flag| SHARED.iter().any(|shared| flag == shared)));
        Ok(Compilation { mixed, launcher, directory: self.directory.clone() })
    }

    fn words(&self) -> Result<Vec<OsString>, Failure> {
        let words = self.arguments.clone().or_else(|| shlex::split(self.command.as_ref()?));
        let words = words.ok_or_else(|| self.fault("it is missing, or has an unclosed quote"))?;
        Ok(words.into_iter().map(OsString::from).collect())
    }

    fn compiles_cuda(&self, words: &[OsString]) -> bool {
        let is_named = |pair: &[OsString]| pair[0] == "-x" && (pair[1] == "cu" || pair[1] == "cuda");
        Flags::default().language_of(&self.file, Path::new("g++")) == Language::Cuda
            || words.iter().any(|word| names_program(word, "nvcc_wrapper"))
                && Flags::default().language_of(&self.file, Path::new("gcc")) == Language::Cxx
            || words.windows(2).any(is_named)
            || words.iter().any(|word| matches!(word.to_str(), Some("-xcuda" | "-x=cu" | "--x=cu")))
    }

    /// Replaces nvcc's options files and clang's response files with their words.
    fn expand(&self, words: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
        let (mut words, mut expanded) = (VecDeque::from(words), Vec::new());
        let mut files = response::Reader::in_folder(&self.directory);
        while let Some(nvcc::Argument { words: own, role, value }) = nvcc::next_argument(&mut words) {
            let inner = match role {
                Some(nvcc::Role::OptionsFile) => Some(files.nvcc_words(&value)?),
                _ => files.gcc_words(&own[0])?,
            };
            match inner {
                Some(inner) => inner.into_iter().rev().for_each(|word| words.push_front(word)),
                None => expanded.extend(own),
            }
        }
        Ok(expanded)
    }

    fn preprocessor_flags(&self, flags: &Flags) -> Vec<OsString> {
        let folders = [
            ("-iquote", &flags.quote_dirs),
            ("-I", &flags.include_dirs),
            ("-isystem", &flags.system_dirs),
            ("-idirafter", &flags.after_dirs),
        ];
        let mut words: Vec<OsString> = Vec::new();
        for (flag, paths) in folders {
            words.extend(paths.iter().flat_map(|path| [flag.into(), self.resolve(path).into()]));
        }
        for (flag, paths) in [("-imacros", &flags.macro_files), ("-include", &flags.forced_includes)] {
            words.extend(paths.iter().flat_map(|path| [flag.into(), self.resolve_if_present(path).into()]));
        }
        words.extend(flags.macros.iter().flat_map(|flag| match flag {
            MacroFlag::Define(text) => ["-D".into(), text.clone()],
            MacroFlag::Undefine(name) => ["-U".into(), name.clone()],
        }));
        words
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.directory.join(path).components().collect()
    }

    /// For a name that is otherwise searched for.
    fn resolve_if_present(&self, name: &Path) -> PathBuf {
        Some(self.resolve(name)).filter(|path| path.exists()).unwrap_or_else(|| name.into())
    }

    fn fault(&self, why: &str) -> Failure {
        Failure::Other(format!("cannot use the command for `{}`: {why}", self.file.display()))
    }
}

/// The first architecture that this flag of clang's names.
fn clang_architecture(flag: &OsStr) -> Option<&str> {
    let (name, list) = flag.to_str()?.split_once('=')?;
    list.split(',')
        .next()
        .filter(|first| first.starts_with("sm_") && matches!(name, "--cuda-gpu-arch" | "--offload-arch"))
}
