//! Running nvcc and reading its answers.
//!
//! nvcc preprocesses by running the host compiler. The launcher names a folder of links to hdpp as `-ccbin`;
//! started through one of them, hdpp is a *shim* that answers with lowered tokens. nvcc's other steps and
//! flags then work unchanged.

mod audit;
mod build;
pub mod cached;
pub mod crash;
mod handover;
pub mod interrupt;
mod locate;
mod messages;
mod pruning;
pub mod ptx;
mod shim;
mod stand_in;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

pub use audit::{Audit, Verdict};
pub use build::build;
use handover::{Folder, Handover, Mode, Pass};
pub use locate::{find_nvcc, names_nvcc};
pub use messages::WRONG_SIDE;
use serde::{Deserialize, Serialize};
pub use shim::Shim;
pub use stand_in::StandIn;

use crate::cuda::Compilation;
use crate::diag::{self, Diagnostic, Failure, Severity};
use crate::job::{Job, Reading};
use crate::lower::{self, Lessons, OnThrow, Plan};
use crate::outline;
use crate::pp::Unit;
use crate::toolchain::nvcc::{self, Mixed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum AuditMode {
    /// When a forced or inferred function is reached, or nvcc warns of a call to the wrong side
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
    /// Keep from nvcc the declarations that nothing uses; it is faster, and does not check them
    #[arg(long, global = true)]
    pub prune: bool,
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

/// As a shell reports it.
fn exit_status(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}

/// nvcc with `ccbin` as its host compiler, whatever the environment says.
fn nvcc_command(nvcc: &Path, ccbin: &Path) -> Command {
    let mut command = Command::new(nvcc);
    command.arg("-ccbin").arg(ccbin).env(locate::MARK, "1");
    for variable in nvcc::FLAG_VARIABLES {
        command.env_remove(variable);
    }
    command
}

pub fn compilation(job: &Job, cplusplus: u32) -> Compilation {
    Compilation { cplusplus, is_relocatable: job.flags.definition("__CUDACC_RDC__").is_some() }
}

pub fn lowering_options(job: &Job, settings: &Settings, thorough: bool, lessons: Lessons) -> lower::Options {
    let relaxed_constexpr = job.flags.definition("__CUDACC_RELAXED_CONSTEXPR__").is_some();
    let host_pass = job.host_pass();
    lower::Options {
        host_variables: LazyCell::new(Box::new(move || host_pass.and_then(|job| variables(&job)).unwrap_or_default())),
        thorough,
        extended_lambda: job.flags.definition("__CUDACC_EXTENDED_LAMBDA__").is_some(),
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
    let tree = outline::parse(&unit.tokens);
    let variables = tree.decls.iter().filter(|decl| decl.variable().is_some());
    Ok(variables.map(|decl| tree.qualified_name(decl, &unit.sources.names)).collect())
}

pub fn show_edits(unit: &Unit, plan: &Plan) -> String {
    let mut log = plan.edits.log.clone();
    log.sort();
    let note = |(at, reason): (u32, String)| Diagnostic::new(Severity::Note, unit.tokens[at as usize].loc, reason);
    diag::render(&log.into_iter().map(note).collect::<Vec<_>>(), &unit.sources)
}

/// The passes that nvcc starts when it is given `arguments`. None of them reads its input.
fn recorded_passes(nvcc: &Path, ccbin: Option<&Path>, arguments: Vec<OsString>) -> Result<Vec<Pass>, Failure> {
    let folder = Folder::new(&Handover { mode: Mode::Record, ..Handover::new(ccbin, &Settings::default())? })?;
    // `-M` runs every preprocessing pass and nothing else.
    let output = folder.command(nvcc).arg("-M").args(arguments).stdin(Stdio::null()).output();
    let (output, passes) = (output.map_err(Failure::io("run", nvcc))?, folder.passes());
    if passes.is_empty() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Failure::Other(format!("nvcc failed: {}", said.lines().last().unwrap_or("it gave no reason"))));
    }
    Ok(passes)
}

/// The device pass of a build with these arguments, exactly as its shim will see it.
pub fn device_job(nvcc: &Path, arguments: Vec<OsString>, settings: &Settings) -> Result<Job, Failure> {
    let call = nvcc::Call::parse(arguments)?;
    let mut passes = recorded_passes(nvcc, call.host_compiler.as_deref(), call.arguments)?;
    passes.retain(|pass| pass.is_device);
    let pass = passes.pop().filter(|_| passes.is_empty());
    let pass = pass.ok_or(Failure::Usage("this needs one file and one architecture".into()))?;
    let compiler = Handover::new(call.host_compiler.as_deref(), settings)?.compiler().into();
    Job::new(compiler, pass.arguments, settings.reading.clone())
}

/// The flags that nvcc adds to the user's: for its host pass, then for each device pass.
pub fn pass_flags(nvcc: &Path, mixed: &Mixed) -> Result<Vec<Vec<OsString>>, Failure> {
    let arguments = mixed.modes.iter().flatten().cloned().chain(["-x", "cu", "/dev/null"].map(OsString::from));
    let mut passes = recorded_passes(nvcc, mixed.host_compiler.as_deref(), arguments.collect())?;
    passes.sort_by_key(|pass| pass.is_device);
    Ok(passes.into_iter().map(|pass| pass.arguments.into_iter().filter(|word| word != "/dev/null").collect()).collect())
}
