//! Running nvcc and reading its answers.
//!
//! nvcc preprocesses by running the host compiler. The launcher names a folder of links to hdpp as `-ccbin`;
//! started through one of them, hdpp is a *shim* that answers with lowered tokens. nvcc's other steps and
//! flags then work unchanged.

mod binding;
mod build;
pub mod cached;
pub mod crash;
mod dependencies;
mod gate;
mod handover;
mod hooks;
pub mod interrupt;
mod locate;
mod lowered;
mod messages;
mod pruning;
pub mod ptx;
mod respelling;
mod shim;
mod stand_in;
mod stub;
mod verify;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

pub use build::build;
pub use handover::REPLAY_COMMAND;
use handover::{Folder, Handover, Mode, Pass};
pub use locate::{find_nvcc, names_nvcc};
pub use lowered::Lowered;
pub use messages::suppressing_pragma;
use serde::{Deserialize, Serialize};
pub use shim::Shim;
pub use stand_in::StandIn;
pub use verify::names::demangled;

use crate::cuda::OnThrow;
use crate::diag::Failure;
use crate::job::{Job, Reading};
use crate::toolchain::nvcc::{self, Mixed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum AuditMode {
    /// Unless the unit is unedited, and the resolver shows it to be sound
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
    /// When to verify, beside the build, that nvcc drops no call
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    pub audit: AuditMode,
    /// Keep your own unused declarations from nvcc, as those of libraries are; it then does not check them
    #[arg(long, global = true, overrides_with = "no_prune")]
    pub prune: bool,
    /// Give nvcc every declaration, the unused ones of libraries too
    #[arg(long, global = true, overrides_with = "prune")]
    pub no_prune: bool,
    /// The stack of each thread, such as 16K, in place of the size that hdpp chooses
    #[arg(long, global = true, value_name = "SIZE", value_parser = size_in_bytes)]
    pub device_stack: Option<u64>,
    /// The device's heap, such as 2G, in place of the size that hdpp chooses
    #[arg(long, global = true, value_name = "SIZE", value_parser = size_in_bytes)]
    pub device_heap: Option<u64>,
    /// Print each edit with its place and reason
    #[arg(long, global = true)]
    pub show_edits: bool,
    #[command(flatten)]
    pub reading: Reading,
}

fn size_in_bytes(text: &str) -> Result<u64, &'static str> {
    crate::files::parse_size(text, 0).filter(|&bytes| bytes > 0).ok_or("expected a size such as 4096, 16K or 2G")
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
    command.arg("-ccbin").arg(ccbin).env(locate::MARK, "1").envs(locate::wheel_libraries(nvcc));
    for variable in nvcc::FLAG_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// The passes that nvcc starts when it is given `arguments`. None of them reads its input.
fn recorded_passes(nvcc: &Path, ccbin: Option<&Path>, arguments: Vec<OsString>) -> Result<Vec<Pass>, Failure> {
    let folder = Folder::new(&Handover { mode: Mode::Record, ..Handover::new(ccbin, &Settings::default())? })?;
    // `-M` runs every preprocessing pass and nothing else.
    let output = folder.command(nvcc).arg("-M").args(arguments).stdin(Stdio::null()).output();
    let (output, passes) = (output.map_err(Failure::io("run", nvcc))?, handover::passes(folder.path())?);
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
