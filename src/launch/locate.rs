//! Finding the real nvcc.
//!
//! A program named `nvcc` may be a link to hdpp, or to a compiler cache, which would hide passes from the audit.
//! The search steps over both. A script that leads back to hdpp cannot be seen, so hdpp marks nvcc's environment
//! and refuses to build under that mark. Either way it never calls itself without end.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::cached::TOOLS;
use crate::diag::Failure;

/// Set for each nvcc that hdpp runs.
pub(super) const MARK: &str = "HDPP_UNDER_NVCC";
const VARIABLE: &str = "HDPP_NVCC";
/// Where NVIDIA's wheels put nvcc, in Python's folder of packages.
const IN_WHEELS: &str = "nvidia/cu13/bin/nvcc";

/// `program` is a path or a name. The order is: a path to a real nvcc, `HDPP_NVCC`, `PATH`, the wheels beside hdpp.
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
    let (program, found) = match env::var_os(VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from) {
        Some(named) => (named.clone(), real(&named)),
        None => (plain.into(), real(plain).or_else(installed_beside_hdpp)),
    };
    found.ok_or_else(|| match which::which(&program) {
        Ok(link) => Failure::Other(format!("`{}` is not the real nvcc; set {VARIABLE} to that", link.display())),
        Err(_) => missing(&program),
    })
}

/// The nvcc of the Python environment whose `bin` holds hdpp.
fn installed_beside_hdpp() -> Option<PathBuf> {
    let hdpp = env::current_exe().ok()?;
    let prefix = glob::Pattern::escape(hdpp.parent()?.parent()?.to_str()?);
    glob::glob(&format!("{prefix}/lib*/python3*/*-packages/{IN_WHEELS}")).ok()?.flatten().next()
}

/// The variable that an nvcc from the wheels needs to link. Its profile adds `lib64` to this, but they have `lib`.
pub(super) fn wheel_libraries(nvcc: &Path) -> Option<(&'static str, OsString)> {
    const NAME: &str = "LIBRARIES";
    let nvcc = fs::canonicalize(nvcc).ok().filter(|path| path.ends_with(IN_WHEELS))?;
    let folder = nvcc.parent()?.with_file_name("lib");
    let parts = ["\"-L".into(), folder.into(), "\" ".into(), env::var_os(NAME).unwrap_or_default()];
    Some((NAME, parts.into_iter().collect()))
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
