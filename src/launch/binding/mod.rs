//! `--managed`: binding a unit's device code to the host's addresses.
//!
//! Pointers to functions and virtual tables are the host's on both sides. No edit of the source could make them so, since
//! it is the compiler that loads and stores most of them. So a shim stands for `cicc`, and edits the PTX that it makes
//! (`module`). The host compiler's shim then adds the host's address of each symbol, and the runtime (`object`).
//!
//! Invariant: a symbol has a twin on the host only if its name says that they are one (`names`), and its device code is
//! called only if verification has found nothing missing in it.

mod module;
pub mod names;
pub mod object;
mod thunks;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::handover::passes;
use super::verify::names::unqualified;
use super::{Outcome, exit_status, nvcc_command};
use crate::diag::Failure;
use crate::files::{read_json_files, read_text, write_json};

pub const DEVICE_COMPILER: &str = "cicc";
const SYMBOLS: &str = "symbols";

/// Something that the device needs the host's address of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// As the device has it. That of type information is the host's.
    pub name: String,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    Function,
    Constant,
    Type,
}

/// What one run of `cicc` has left for the host's step, each symbol by its key.
#[derive(Serialize, Deserialize)]
struct Bound {
    input: OsString,
    symbols: BTreeMap<u64, Symbol>,
}

/// What nvcc's profile sets. nvcc finds another `cicc` only if it is given these, and reads no profile.
pub struct Profile(BTreeMap<String, String>);

impl Profile {
    pub fn ask(nvcc: &Path, compiler: &Path, arguments: &[OsString]) -> Result<Option<Self>, Failure> {
        let output = nvcc_command(nvcc, compiler).arg("--dryrun").args(arguments).stdin(Stdio::null()).output();
        let output = output.map_err(Failure::io("run", nvcc))?;
        let is_variable = |name: &str| {
            name.starts_with(char::is_uppercase) && name.bytes().all(|own| own.is_ascii_uppercase() || own == b'_')
        };
        let listed = String::from_utf8_lossy(&output.stderr);
        let settings = listed
            .lines()
            .filter_map(|line| line.strip_prefix("#$ ")?.split_once('='))
            .filter(|own| is_variable(own.0));
        // If nvcc refuses its arguments, it will say so again.
        Ok(output.status.success().then(|| Self(settings.map(|(name, value)| (name.into(), value.into())).collect())))
    }

    fn value(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn device_compiler(&self) -> Result<PathBuf, Failure> {
        let folders = [self.value("CICC_PATH"), self.value("PATH")].join(":");
        which::which_in(DEVICE_COMPILER, Some(folders), ".")
            .map_err(|_| Failure::Other("cannot find nvcc's `cicc`".into()))
    }

    /// `folder` holds the shim.
    pub fn apply(&self, nvcc: &mut Command, folder: &Path) {
        let mut path = OsString::from(folder);
        path.extend([":".as_ref(), self.value("PATH").as_ref()] as [&std::ffi::OsStr; 2]);
        nvcc.envs(&self.0).env("CICC_PATH", folder).env("PATH", path);
        nvcc.args(["--dont-use-profile", "--libdevice-directory", self.value("NVVMIR_LIBRARY_DIR")]);
    }
}

/// The value after this flag.
fn operand<'a>(arguments: &'a [OsString], flag: &str) -> Result<&'a OsString, Failure> {
    let value = arguments.iter().skip_while(|own| *own != flag).nth(1);
    value.ok_or_else(|| Failure::Other(format!("nvcc has run one of its steps with no `{flag}`")))
}

/// Runs `cicc`, and edits its output.
pub fn compile_for_device(real: &Path, folder: &Path, arguments: &[OsString]) -> Result<Outcome, Failure> {
    let status = Command::new(real).args(arguments).status().map_err(Failure::io("run", real))?;
    let input = operand(arguments, "--orig_src_file_name")?;
    let mut passes = passes(folder)?;
    passes.retain(|pass| pass.input == *input && pass.runtime.shares);
    if !status.success() || passes.is_empty() {
        return Ok(Outcome { messages: Vec::new(), status: exit_status(status) });
    }
    let mut offers = BTreeMap::<&str, bool>::new();
    for (name, is_called) in passes.iter().flat_map(|pass| &pass.runtime.offers) {
        *offers.entry(unqualified(name)).or_default() |= is_called;
    }
    let [ptx, listing] = [operand(arguments, "-o")?, operand(arguments, "--gen_device_file_name")?].map(Path::new);
    let (text, symbols) = module::bind(&read_text(ptx)?, &read_text(listing)?, &offers).map_err(Failure::Other)?;
    fs::write(ptx, text).map_err(Failure::io("write", ptx))?;
    write_json(
        &folder.join(std::process::id().to_string()).with_extension(SYMBOLS),
        &Bound { input: input.clone(), symbols },
    )?;
    Ok(Outcome::default())
}

/// Those of all architectures.
pub fn symbols(folder: &Path, input: &OsString) -> Result<BTreeMap<u64, Symbol>, Failure> {
    let all: Vec<Bound> = read_json_files(folder, SYMBOLS)?;
    Ok(all.into_iter().filter(|own| own.input == *input).flat_map(|own| own.symbols).collect())
}
