//! Finding the real nvcc.
//!
//! A program named `nvcc` may be a link to hdpp, or to a compiler cache, which would hide passes from the audit.
//! The search steps over both. A script that leads back to hdpp cannot be seen, so hdpp marks nvcc's environment
//! and refuses to build under that mark. Either way it never calls itself without end.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::cached::TOOLS;
use crate::diag::Failure;

/// Set for each nvcc that hdpp runs.
pub(super) const MARK: &str = "HDPP_UNDER_NVCC";
const VARIABLE: &str = "HDPP_NVCC";

/// `program` is a path or a name. `HDPP_NVCC` goes before `PATH`, and a path to a real nvcc before both.
pub fn find_nvcc(program: &Path) -> Result<PathBuf, Failure> {
    if env::var_os(MARK).is_some() {
        return Err(Failure::Other(format!(
            "the nvcc that hdpp runs leads back to hdpp; set {VARIABLE} to the real one"
        )));
    }
    let missing = |program: &Path| Failure::Other(format!("cannot find `{}`", program.display()));
    let real = |program: &Path| which::which_all(program).ok()?.find(|path| !is_stand_in(path));
    let plain = Path::new("nvcc");
    if program != plain {
        which::which(program).map_err(|_| missing(program))?;
        if let Some(path) = real(program) {
            return Ok(path);
        }
    }
    let program = env::var_os(VARIABLE).filter(|value| !value.is_empty()).map_or(plain.into(), PathBuf::from);
    real(&program).ok_or_else(|| match which::which(&program) {
        Ok(link) => Failure::Other(format!("`{}` is not the real nvcc; set {VARIABLE} to that", link.display())),
        Err(_) => missing(&program),
    })
}

/// Whether a program of this name is meant to be nvcc.
pub fn names_nvcc(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().contains("nvcc"))
}

fn is_stand_in(path: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let target = fs::canonicalize(path).unwrap_or_default();
    TOOLS.iter().chain(&["hdpp"]).any(|name| target.ends_with(name))
        || env::current_exe().is_ok_and(|hdpp| identity(&hdpp) == identity(path))
}
