//! hdpp as the nvcc that a compiler cache calls: a link in a temporary folder, with its orders in a file beside it.
//!
//! The orders are not in the environment, since a cache's server keeps that of the build that has started it.

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::handover::{self, Folder, Handover, Mode};
use super::{Outcome, Settings, build, crash, exit_status, interrupt, recorded_passes};
use crate::diag::Failure;
use crate::files::{read_json, write_json, write_output};
use crate::toolchain::nvcc::Call;

/// Starts an argument that is there only for the cache to hash.
pub(super) const KEY_FLAG: &str = "--hdpp-key=";
const ORDERS: &str = "stand-in.json";
/// Left in the folder when the cache asks for more than a key.
const HAS_RUN: &str = "has-run";

#[derive(Serialize, Deserialize)]
pub(super) enum Role {
    /// The whole build.
    Launcher { settings: Settings, ccbin: Option<PathBuf> },
    /// nvcc with the shims of the same folder.
    Nvcc,
}

#[derive(Serialize, Deserialize)]
pub struct StandIn {
    nvcc: OsString,
    role: Role,
    #[serde(skip)]
    folder: PathBuf,
}

impl StandIn {
    /// Returns the link.
    pub(super) fn create(folder: &Path, nvcc: PathBuf, role: Role) -> Result<PathBuf, Failure> {
        let link = folder.join("nvcc");
        handover::link_to_hdpp(&link)?;
        write_json(&folder.join(ORDERS), &Self { nvcc: nvcc.into(), role, folder: PathBuf::new() })?;
        Ok(link)
    }

    pub fn started_as(program: &Path) -> Option<Self> {
        let folder = program.parent().filter(|_| program.is_absolute() && program.ends_with("nvcc"))?;
        Some(Self { folder: folder.into(), ..read_json(&folder.join(ORDERS)).ok()? })
    }

    /// Whether the cache has had the passes run, and has not answered for the whole compile.
    pub(super) fn has_run(folder: &Path) -> bool {
        folder.join(HAS_RUN).exists()
    }

    pub fn run(&self, mut arguments: Vec<OsString>) -> Result<Outcome, Failure> {
        arguments.retain(|word| !word.as_encoded_bytes().starts_with(KEY_FLAG.as_bytes()));
        let has = |flags: &[&str]| arguments.iter().any(|word| flags.iter().any(|flag| word == flag));
        let (nvcc, lists_steps, preprocesses) = (Path::new(&self.nvcc), has(&["--dryrun", "-dryrun"]), has(&["-E"]));
        match &self.role {
            Role::Launcher { .. } if lists_steps => {
                Err(Failure::Other("this cache runs nvcc's steps itself, which its version does not show".into()))
            }
            Role::Launcher { settings, ccbin } => interrupt::deferred(|| {
                if preprocesses && print_passes(nvcc, ccbin.as_deref(), &arguments)? {
                    return Ok(Outcome::default());
                }
                let ccbin = ccbin.iter().flat_map(|path| ["-ccbin".into(), path.into()]);
                build(nvcc, ccbin.chain(arguments).collect(), settings, Vec::new(), false)
            }),
            // These passes are not the build's, so they are neither lowered nor verified.
            Role::Nvcc if preprocesses || has(&["-M", "-MM", "--version"]) => {
                let folder = Folder::new(&Handover { mode: Mode::Plain, ..Handover::read(&self.folder)? })?;
                let status = folder.command(nvcc).args(arguments).status().map_err(Failure::io("run", nvcc))?;
                crash::pass_on(folder.path(), &self.folder);
                Ok(Outcome { messages: Vec::new(), status: exit_status(status) })
            }
            Role::Nvcc => {
                fs::write(self.folder.join(HAS_RUN), "").map_err(Failure::io("write in", &self.folder))?;
                let mut command = handover::nvcc_with_shims(nvcc, &self.folder);
                command.args(arguments);
                if !lists_steps {
                    return Err(Failure::io("run", nvcc)(command.exec()));
                }
                let output = command.stdout(Stdio::inherit()).output().map_err(Failure::io("run", nvcc))?;
                let messages = Handover::read(&self.folder)?.name_real_programs(&self.folder, &output.stderr, None);
                Ok(Outcome { messages, status: exit_status(output.status) })
            }
        }
    }
}

/// Answers the cache's `-E` with the text of every pass, pragmas included. nvcc would print only the first device
/// pass, and the cache would miss a change to any other. False if the input is not CUDA.
fn print_passes(nvcc: &Path, ccbin: Option<&Path>, arguments: &[OsString]) -> Result<bool, Failure> {
    let call = Call::parse(arguments.iter().filter(|&word| word != "-E").cloned().collect())?;
    let Ok(passes) = recorded_passes(nvcc, ccbin, call.arguments) else { return Ok(false) };
    let (handover, mut text) = (Handover::new(ccbin, &Settings::default())?, Vec::new());
    for pass in passes {
        // `--force` goes by the names of files, so the line markers stay.
        let arguments = pass.arguments.iter().filter(|&word| word != "-P");
        let output = Command::new(handover.compiler()).args(arguments).stderr(Stdio::inherit()).output();
        let output = output.map_err(Failure::io("run", handover.compiler()))?;
        if !output.status.success() {
            return Err(Failure::Other(format!("the host compiler `{}` failed", handover.compiler().display())));
        }
        text.extend(output.stdout);
    }
    write_output(call.output.as_deref(), |out| out.write_all(&text)).map(|()| true)
}
