//! When a build and its passes are pruned, and what nvcc adds to a pass after preprocessing.
//!
//! Invariant: a build is pruned only if it can be done again whole, since that is what decides if it fails.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::{Lowered, Settings, hooks};
use crate::cache::{Cache, Key};
use crate::cuda::Side;
use crate::files::Stamp;
use crate::job::Job;
use crate::lower::{self, Edits, Omissions};
use crate::pp::Unit;
use crate::toolchain::nvcc::Call;

/// Whose unused declarations are kept from nvcc.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pruning {
    #[default]
    None,
    Libraries,
    All,
}

impl Pruning {
    pub fn of(settings: &Settings, call: &Call) -> Self {
        match () {
            _ if settings.no_prune || !call.is_repeatable() || call.keeps_device_functions => Self::None,
            _ if settings.prune => Self::All,
            _ => Self::Libraries,
        }
    }
}

/// Why the last pruned build of a command has failed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Setback {
    /// The whole text has failed too. It is built whole until it compiles.
    Source,
    /// The whole text has not. It is built whole from now on.
    Pruning,
}

/// A command's entry in the cache.
pub struct Record(Option<Cache>, Key);

impl Record {
    pub fn of(call: &Call, settings: &Settings) -> Self {
        // Without a working folder, nvcc fails anyway.
        let command = (std::env::current_dir().ok(), &call.arguments, serde_json::to_string(settings).ok());
        Self(Cache::from_environment(), Key::of("setback", command))
    }

    pub fn read(&self) -> Option<Setback> {
        // A damaged entry only costs a build.
        serde_json::from_slice(&self.0.as_ref()?.read(&self.1)?).ok()?
    }

    pub fn write(&self, setback: Option<Setback>) {
        let bytes = serde_json::to_vec(&setback).expect("a setback is plain data");
        self.0.iter().for_each(|cache| cache.write(&self.1, &bytes));
    }
}

/// What the pass with these edits and this support text does without. None if it stays whole.
pub fn omissions(
    pruning: Pruning,
    job: &Job,
    optimizes: bool,
    lowered: &Lowered,
    edits: &Edits,
    support: &str,
) -> Option<Omissions> {
    let (side, defined) = (lowered.program.side, |name| job.flags.definition(name).is_some());
    // Debug information describes even what is unused.
    let describes = if side == Side::Host { job.flags.keeps_unused } else { defined("__CUDACC_DEBUG__") };
    if pruning == Pruning::None || describes {
        return None;
    }
    let stub = if side == Side::Host { stub_text(job, lowered.index.unit)? } else { String::new() };
    let is_relocatable = defined("__CUDACC_RDC__") || defined("__CUDACC_EWP__");
    let version =
        ["__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__"].map(|name| job.flags.definition(name)?.parse::<u32>().ok());
    let request = lower::Request {
        side,
        optimizes,
        emits_local_statics: side == Side::Device && (is_relocatable || version < [12, 6].map(Some)),
        has_own_code: pruning == Pruning::All,
        // Relocatable code may launch kernels from the device, and is emitted for other units.
        splits_sides: !is_relocatable && !job.reading.managed,
        support,
        stub: &stub,
    };
    Some(lower::prune(lowered.index, &lowered.program, edits, &request))
}

/// What nvcc's stubs include: the toolkit's header as written, for its macros, and as the host compiler reads it, and our
/// own headers for the host. None if the toolkit's cannot be read: the pass then stays whole.
fn stub_text(job: &Job, unit: &Unit) -> Option<String> {
    let names = &unit.sources.names;
    let prelude =
        unit.sources.files.iter().map(|file| names.path(file.path)).find(|path| path.ends_with("cuda_runtime.h"))?;
    let header = prelude.with_file_name("crt/host_runtime.h");
    let (cache, key) = (Cache::from_environment(), Key::of("stub", (&header, Stamp::of_path(&header), &job.compiler)));
    let bytes = cache.as_ref().and_then(|cache| cache.read(&key)).or_else(|| {
        let bytes = [fs::read(&header).ok()?, preprocessed(&job.compiler, &header, prelude.parent()?)?].concat();
        cache.inspect(|cache| cache.write(&key, &bytes));
        Some(bytes)
    })?;
    Some(String::from_utf8_lossy(&bytes).into_owned() + &hooks::HEADERS.map(lower::prepared_header).concat())
}

fn preprocessed(compiler: &Path, header: &Path, folder: &Path) -> Option<Vec<u8>> {
    let mut command = Command::new(compiler);
    command.args(["-E", "-P", "-x", "c++", "-D__CUDA_ARCH__=900", "-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__"]);
    // nvcc's output includes it twice, and only the second time brings the mathematical functions.
    command.arg("-D__CUDA_INTERNAL_COMPILATION__").arg("-I").arg(folder).arg(header);
    let output = command.stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}
