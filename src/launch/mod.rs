//! Running nvcc and reading its answers.
//!
//! nvcc preprocesses by running the host compiler. The launcher names a folder of links to hdpp as `-ccbin`;
//! started through one of them, hdpp is a *shim* that answers with lowered tokens. nvcc's other steps and
//! flags then work unchanged.

mod audit;
mod build;
mod handover;
mod messages;
mod ptx;
mod shim;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use audit::{Audit, Verdict};
pub use build::build;
use handover::{Folder, Handover, Mode};
pub use messages::WRONG_SIDE;
use serde::{Deserialize, Serialize};
pub use shim::Shim;

use crate::diag::{self, Diagnostic, Failure, Severity};
use crate::job::{Job, Reading};
use crate::lower::{self, Lessons, OnThrow, Plan};
use crate::parse;
use crate::pp::Unit;
use crate::toolchain::nvcc::{self, Mixed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum AuditMode {
    /// When a forced function is reached, or nvcc warns of a call to the wrong side
    #[default]
    Auto,
    /// In every build
    On,
    /// Never; nvcc's warnings are shown instead
    Off,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
pub struct Settings {
    /// What a `throw` does that a kernel reaches; in a system header it always traps
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHAT")]
    pub on_throw: OnThrow,
    /// When to look for calls that nvcc has dropped
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    pub audit: AuditMode,
    /// Print each edit with its place and reason
    #[arg(long, global = true)]
    pub show_edits: bool,
    #[command(flatten)]
    pub reading: Reading,
}

/// What a command has to say on the standard error, and its exit status.
#[derive(Debug, Default)]
pub struct Outcome {
    pub messages: Vec<u8>,
    pub status: u8,
}

pub fn find_nvcc(program: &Path) -> Result<PathBuf, Failure> {
    which::which(program).map_err(|_| Failure::Other(format!("cannot find `{}`", program.display())))
}

/// nvcc with `ccbin` as its host compiler, whatever the environment says.
fn nvcc_command(nvcc: &Path, ccbin: &Path) -> Command {
    let mut command = Command::new(nvcc);
    command.arg("-ccbin").arg(ccbin);
    for variable in nvcc::FLAG_VARIABLES {
        command.env_remove(variable);
    }
    command
}

pub fn lowering_options(job: &Job, settings: &Settings, cplusplus: u32, lessons: Lessons) -> lower::Options {
    let relaxed_constexpr = job.flags.definition("__CUDACC_RELAXED_CONSTEXPR__").is_some();
    let host_pass = job.host_pass();
    lower::Options {
        host_variables: LazyCell::new(Box::new(move || host_pass.and_then(|job| variables(&job)).unwrap_or_default())),
        cplusplus,
        on_throw: settings.on_throw,
        relaxed_constexpr,
        spare_implementation: false,
        unaudited: settings.audit == AuditMode::Off,
        lessons,
    }
}

/// The qualified names of a unit's variables. If it fails here, its own pass reports why.
fn variables(job: &Job) -> Result<HashSet<String>, Failure> {
    let unit = job.preprocess()?.unit;
    let tree = parse::parse(&unit.tokens);
    let variables = tree.decls.iter().filter(|decl| decl.variable().is_some());
    Ok(variables.map(|decl| tree.qualified_name(decl, &unit.sources.names)).collect())
}

pub fn show_edits(unit: &Unit, plan: &Plan) -> String {
    let mut log = plan.edits.log.clone();
    log.sort();
    let note = |(at, reason): (u32, String)| Diagnostic::new(Severity::Note, unit.tokens[at as usize].loc, reason);
    diag::render(&log.into_iter().map(note).collect::<Vec<_>>(), &unit.sources)
}

/// The flags that nvcc adds to the user's: for its host pass, then for each device pass.
pub fn pass_flags(nvcc: &Path, mixed: &Mixed) -> Result<Vec<Vec<OsString>>, Failure> {
    let handover =
        Handover { mode: Mode::Record, ..Handover::new(mixed.host_compiler.as_deref(), &Settings::default())? };
    let folder = Folder::new(&handover)?;
    let mut command = folder.command(nvcc);
    // `-M` runs every preprocessing pass and nothing else.
    command.args(mixed.modes.iter().flatten()).args(["-M", "-x", "cu", "/dev/null"]).stdin(Stdio::null());
    let output = command.output().map_err(Failure::io("run", nvcc))?;
    let mut passes = folder.passes();
    if passes.is_empty() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Failure::Other(format!("nvcc failed: {}", said.lines().last().unwrap_or("it gave no reason"))));
    }
    passes.sort_by_key(|pass| pass.is_device);
    Ok(passes.into_iter().map(|pass| pass.arguments.into_iter().filter(|word| word != "/dev/null").collect()).collect())
}
