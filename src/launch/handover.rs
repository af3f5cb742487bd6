//! What the launcher and its shims share: a temporary folder that nvcc takes for the host compiler's.
//!
//! It holds `gcc` and `g++` as links to hdpp, the handover's settings, and a record of each pass.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::Settings;
use super::binding::{DEVICE_COMPILER, Profile};
use super::gate::Proof;
use super::pruning::Pruning;
use super::stand_in::{Role, StandIn};
use crate::cache::Key;
use crate::cuda::Interface;
use crate::cuda::runtime::{HostCode, Runtime};
use crate::diag::Failure;
use crate::files::{read_json, read_json_files, temporary_folder, write_json};
use crate::job::Job;
use crate::toolchain::{HostCompiler, nvcc};

const VARIABLE: &str = "HDPP_HANDOVER";
pub const REPLAY_COMMAND: &str = "debug-pass";
const SETTINGS_FILE: &str = "handover.json";
const PROGRAMS: [&str; 2] = ["gcc", "g++"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Lower,
    /// Preprocess, but make no edits.
    Plain,
    /// Only record how each pass is called.
    Record,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Handover {
    /// The real programs behind `gcc` and `g++`.
    pub programs: [OsString; 2],
    /// Under `--managed`, the one behind `cicc`.
    pub device_compiler: OsString,
    pub settings: Settings,
    pub mode: Mode,
    pub pruning: Pruning,
    /// None if nvcc compiles nothing.
    pub verification: Option<Verification>,
    pub colour: bool,
    /// The braces of the blocks that record, on the device, that they have run.
    pub traced: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verification {
    pub nvcc: OsString,
    pub flags: Vec<OsString>,
    /// No later step comes to a shim before nvcc writes its output.
    pub gates_passes: bool,
    pub host: HostCode,
    /// Those of a pruned build that has failed.
    pub proofs: Vec<Proof>,
}

/// One of nvcc's preprocessing passes, as its shim found it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pass {
    /// Without the output's name, which differs from run to run.
    pub arguments: Vec<OsString>,
    pub is_device: bool,
    pub is_clang: bool,
    pub is_pruned: bool,
    pub input: OsString,
    pub interface: Interface,
    pub runtime: Runtime,
    /// If it is not verified: the number of each marker that rejects, with its rendered error.
    pub markers: Vec<(usize, String)>,
}

impl Pass {
    pub fn of(job: &Job) -> Self {
        let is_device = job.flags.device_architecture().is_some();
        Self {
            arguments: job.arguments_without_output(),
            is_device,
            input: job.input.clone().into(),
            ..Self::default()
        }
    }

    pub fn key(&self) -> String {
        Key::of("pass", &self.arguments).name().into()
    }

    pub fn save(&self, folder: &Path) -> Result<(), Failure> {
        write_json(&folder.join(self.key()), self)
    }
}

impl Handover {
    pub fn new(ccbin: Option<&Path>, settings: &Settings) -> Result<Self, Failure> {
        let [compiler, linker] = nvcc::host_programs(ccbin);
        let programs = [HostCompiler::find(&compiler)?, which::which(&linker).unwrap_or(linker)];
        Ok(Self { programs: programs.map(PathBuf::into_os_string), settings: settings.clone(), ..Self::default() })
    }

    pub fn compiler(&self) -> &Path {
        self.programs[0].as_ref()
    }

    /// If hdpp was started as `program` by an nvcc of ours: the handover, its folder and the real program.
    pub fn join(program: &Path) -> Option<(Self, PathBuf, PathBuf)> {
        let index =
            PROGRAMS.iter().chain([&DEVICE_COMPILER]).position(|&name| program.file_name() == Some(name.as_ref()))?;
        let folder = PathBuf::from(env::var_os(VARIABLE)?);
        let handover = Self::read(&folder).ok()?;
        let real = handover.programs.get(index).unwrap_or(&handover.device_compiler).into();
        Some((handover, folder, real))
    }

    pub fn read(folder: &Path) -> Result<Self, Failure> {
        read_json(&folder.join(SETTINGS_FILE))
    }

    /// The start of a command line that runs one pass as its shim would.
    pub fn replay_command(&self) -> Result<Vec<u8>, Failure> {
        let hdpp = env::current_exe().map_err(Failure::io("find", "hdpp"))?;
        let json = serde_json::to_vec(self).expect("a handover is plain data");
        let words = [hdpp.as_os_str().as_encoded_bytes(), REPLAY_COMMAND.as_bytes(), &json];
        Ok(shlex::bytes::try_join(words).expect("paths and JSON hold no null byte"))
    }

    /// Puts the real programs into the steps that `--dryrun` or `-v` lists, wherever a shim would only hand on.
    /// CMake takes its linker from that list, and sccache the compiler that it sends to other machines.
    /// `replay` stands for the shim in a pass, if the folder will be gone when that runs.
    pub fn name_real_programs(&self, folder: &Path, messages: &[u8], replay: Option<&[u8]>) -> Vec<u8> {
        let rename = |line: &[u8]| {
            let (name, real) = PROGRAMS.iter().zip(&self.programs).find_map(|(name, real)| {
                let name = format!("#$ \"{}\"/{name} ", folder.display());
                line.starts_with(name.as_bytes()).then_some((name, real))
            })?;
            let has = |text: &[u8]| memchr::memmem::find(line, text).is_some();
            let needs_shim = has(b" -D__CUDACC__ ") || has(b".cudafe1.cpp") && super::stub::is_wanted(folder);
            let real =
                if needs_shim { replay?.into() } else { shlex::bytes::try_quote(real.as_encoded_bytes()).ok()? };
            Some([b"#$ ", &*real, b" ", &line[name.len()..]].concat())
        };
        messages.split_inclusive(|&byte| byte == b'\n').flat_map(|line| rename(line).unwrap_or(line.into())).collect()
    }
}

/// nvcc, set to call the shims of `folder`.
pub fn nvcc_with_shims(nvcc: &Path, folder: &Path) -> Command {
    let mut command = super::nvcc_command(nvcc, folder);
    command.env(VARIABLE, folder);
    command
}

pub fn link_to_hdpp(link: &Path) -> Result<(), Failure> {
    let hdpp = env::current_exe().map_err(Failure::io("find", "hdpp"))?;
    std::os::unix::fs::symlink(hdpp, link).map_err(Failure::io("make", link))
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new(handover: &Handover) -> Result<Self, Failure> {
        let folder = temporary_folder()?;
        PROGRAMS.iter().try_for_each(|name| link_to_hdpp(&folder.path().join(name)))?;
        write_json(&folder.path().join(SETTINGS_FILE), handover)?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// nvcc, set to call the shims. Its temporary files go with the folder, however it ends.
    pub fn command(&self, nvcc: &Path) -> Command {
        let mut command = nvcc_with_shims(nvcc, self.path());
        command.env("TMPDIR", self.path());
        command
    }

    /// Has nvcc call a shim for `cicc` too. That gets a folder of its own, since it is looked for on the path.
    pub fn add_device_compiler(&self, nvcc: &mut Command, profile: &Profile) -> Result<(), Failure> {
        let folder = self.path().join("device");
        fs::create_dir(&folder).map_err(Failure::io("make", &folder))?;
        link_to_hdpp(&folder.join(DEVICE_COMPILER))?;
        profile.apply(nvcc, &folder);
        Ok(())
    }

    /// The same behind a cache that runs nvcc's steps itself.
    pub fn command_through(&self, cache: &Path, nvcc: &Path) -> Result<Command, Failure> {
        let mut command = Command::new(cache);
        command.arg(StandIn::create(self.path(), nvcc.into(), Role::Nvcc)?).env(VARIABLE, self.path());
        for variable in nvcc::FLAG_VARIABLES {
            command.env_remove(variable);
        }
        Ok(command)
    }
}

/// The passes that have left their records in the folder so far.
pub fn passes(folder: &Path) -> Result<Vec<Pass>, Failure> {
    let mut passes: Vec<Pass> = read_json_files(folder, "pass")?;
    passes.sort_by(|a, b| a.arguments.cmp(&b.arguments));
    Ok(passes)
}
