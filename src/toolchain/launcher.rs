//! The options that a build gives hdpp, as far as its compilation database shows them.
//!
//! Most tools write the launcher into each command. CMake does not, but its cache names the project's launcher, and
//! `hdpp_enable` leaves a target's options in a file that is named after one of the target's definitions.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub const CMAKE_CACHE: &str = "CMakeCache.txt";

/// What CMake has left in a build's folder.
#[derive(Default)]
pub struct CmakeBuild {
    folder: PathBuf,
    launcher: Vec<OsString>,
}

impl CmakeBuild {
    pub fn read(folder: &Path) -> Self {
        // A build that is not CMake's has no cache.
        let cache = crate::files::read_text(&folder.join(CMAKE_CACHE)).unwrap_or_default();
        let value = cache.lines().find_map(|line| line.strip_prefix("CMAKE_CUDA_COMPILER_LAUNCHER:")?.split_once('='));
        let mut words: Vec<_> = value.iter().flat_map(|(_, list)| list.split(';')).map(OsString::from).collect();
        Self { folder: folder.into(), launcher: take_own(&mut words).unwrap_or_default() }
    }
}

/// hdpp's options for a command, from which those that it holds are removed.
pub fn take_options(words: &mut Vec<OsString>, cmake: &CmakeBuild) -> Vec<OsString> {
    let value = words.iter().find_map(|word| word.to_str()?.strip_prefix("HDPP_FLAGS="));
    let from_variable = value.and_then(shlex::split).unwrap_or_default().into_iter().map(OsString::from);
    let of_target = |words: &[OsString]| {
        let stamp = words.iter().find_map(|word| word.to_str()?.strip_prefix("-DHDPP_STAMP_"))?;
        let file = cmake.folder.join(format!("CMakeFiles/hdpp-{stamp}.options"));
        file.exists().then(|| vec![["@".as_ref(), file.as_os_str()].into_iter().collect()])
    };
    let given = take_own(words).or_else(|| of_target(words)).unwrap_or_else(|| cmake.launcher.clone());
    from_variable.chain(given).collect()
}

/// The words between hdpp and the program that it runs. None if hdpp is not among them.
fn take_own(words: &mut Vec<OsString>) -> Option<Vec<OsString>> {
    let start =
        words.iter().take_while(|word| !names_program(word, "nvcc")).position(|word| names_program(word, "hdpp"))? + 1;
    let is_program = |word: &OsString| ["nvcc", "ccache", "sccache"].iter().any(|name| names_program(word, name));
    let end = words[start..].iter().position(is_program).map_or(words.len(), |length| start + length);
    Some(words.drain(start..end).collect())
}

pub fn names_program(word: &OsString, name: &str) -> bool {
    !word.as_bytes().starts_with(b"-") && Path::new(word).file_name() == Some(name.as_ref())
}
