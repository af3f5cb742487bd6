//! `hdpp ccache nvcc …` and `hdpp sccache nvcc …`.
//!
//! Invariant: a cache never answers for a build that hdpp would refuse. The cache is given a [`StandIn`] as its
//! nvcc, and sits in one of two places.
//!
//! - *Around the build*, if it stores whole compiles: the stand-in is the launcher, verification included.
//!   A refusal is a failed compile, which no cache stores.
//! - *Inside the build*, if it runs nvcc's steps itself: the shims and verification run every time, and the cache
//!   stores only what the later steps make of lowered text.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use super::build::build_through;
use super::handover::Handover;
use super::stand_in::{KEY_FLAG, Role, StandIn};
use super::{Outcome, Settings, exit_status, find_nvcc};
use crate::cache::Key;
use crate::diag::Failure;
use crate::files::{Stamp, temporary_folder};
use crate::toolchain::nvcc::{self, Call};

pub const TOOLS: [&str; 2] = ["ccache", "sccache"];
/// The first sccache that splits a compile into nvcc's steps.
const SPLITS_SINCE: [u32; 2] = [0, 9];

pub fn names_cache(program: &Path) -> bool {
    TOOLS.iter().any(|name| program.ends_with(name))
}

pub fn build(
    tool: &Path,
    nvcc: &Path,
    arguments: Vec<OsString>,
    settings: &Settings,
    colour: bool,
) -> Result<Outcome, Failure> {
    let tool = which::which(tool).map_err(|_| Failure::Other(format!("cannot find `{}`", tool.display())))?;
    // sccache does not read options files.
    let call = Call::parse_expanded(arguments.clone())?;
    let splits = splits_compiles(&tool)?;
    // sccache 0.11 fails on `-dlto`. Snapshots and plugins bring in text that a whole compile's key would lack.
    let reading = &settings.reading;
    let is_unfit = if splits {
        call.link_time_optimized || reading.managed
    } else {
        reading.include_pch.is_some() || !reading.plugins.is_empty()
    };
    if is_unfit || !call.makes_object() {
        return super::build(nvcc, arguments, settings, Vec::new(), colour);
    } else if splits {
        return build_through(Some(tool), nvcc, call, settings, Vec::new(), colour);
    }
    let (nvcc, folder) = (find_nvcc(nvcc)?, temporary_folder()?);
    let handover = Handover::new(call.host_compiler.as_deref(), settings)?;
    let key = key(&nvcc, &handover);
    let role = Role::Launcher { settings: settings.clone(), ccbin: call.host_compiler };
    let mut command = Command::new(&tool);
    command
        .arg(StandIn::create(folder.path(), nvcc, role)?)
        .arg(key)
        .args(call.arguments.into_iter().flat_map(spelled_out));
    // ccache would name the compiler after the link's target, and can be set to compile what `-E` has printed.
    command.env("CCACHE_COMPILERTYPE", "nvcc").env("CCACHE_CPP2", "1").env_remove("CCACHE_NOCPP2");
    for variable in nvcc::FLAG_VARIABLES {
        command.env_remove(variable);
    }
    let output =
        command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).output().map_err(Failure::io("run", &tool))?;
    Ok(Outcome { messages: output.stderr, status: exit_status(output.status) })
}

/// A flag for the cache to hash: what decides the output and is not in the arguments. The cache hashes hdpp itself.
fn key(nvcc: &Path, handover: &Handover) -> String {
    let programs = [nvcc, handover.compiler()].map(|path| Stamp::of_path(path).map(|file| (file.size, file.modified)));
    let settings = serde_json::to_string(&handover.settings).expect("settings are plain data");
    format!("{KEY_FLAG}{}", Key::of("build", (programs, settings)).name())
}

/// ccache 4.7 hashes `-dc` as if it were `-c`.
fn spelled_out(word: OsString) -> Vec<OsString> {
    if word == "-dc" || word == "--device-c" { vec!["-rdc=true".into(), "-c".into()] } else { vec![word] }
}

fn splits_compiles(tool: &Path) -> Result<bool, Failure> {
    if !tool.ends_with("sccache") {
        return Ok(false);
    }
    let output = Command::new(tool).arg("--version").output().map_err(Failure::io("run", tool))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version: Vec<u32> = text.split([' ', '.']).skip(1).map_while(|number| number.parse().ok()).collect();
    Ok(version[..] >= SPLITS_SINCE[..])
}
