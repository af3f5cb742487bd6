//! `hdpp doctor`: a line for each part of the toolchain, and a small build. Only what a build needs can fail it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::cache::Cache;
use crate::diag::Failure;
use crate::files::{temporary_folder, write_output};
use crate::launch::{self, Outcome, Settings};
use crate::toolchain::HostCompiler;
use crate::toolchain::nvcc::{Call, host_programs};
use crate::validate::child;

/// Plain nvcc refuses this, so it builds only if it is lowered.
const SAMPLE: &str = "\
#pragma clang force_cuda_host_device begin
inline int twice(int x) { return 2 * x; }
#pragma clang force_cuda_host_device end
__global__ void kernel(int *p) { *p = twice(*p); }
int main() { return twice(0); }
";

pub fn doctor(flags: Vec<OsString>, settings: &Settings, colour: bool) -> Result<Outcome, Failure> {
    let [compiler, _] = host_programs(Call::parse(flags.clone())?.host_compiler.as_deref());
    row("hdpp", Ok(env!("CARGO_PKG_VERSION").into()))?;
    row("nvcc", launch::find_nvcc(Path::new("nvcc")).and_then(|nvcc| describe(&nvcc, "release")))?;
    row("host compiler", HostCompiler::find(&compiler).and_then(|compiler| describe(&compiler, "")))?;
    row("cache", Ok(Cache::from_environment().map_or("off".into(), |cache| describe_cache(&cache))))?;
    for tool in launch::cached::TOOLS {
        row(tool, which::which(tool).map_or(Ok("not on PATH".into()), |tool| describe(&tool, "")))?;
    }
    let run = child::run(None, Duration::ZERO);
    let memory = run.as_ref().map(|run| run.device.memory.clone()).ok();
    row("GPU", run.map(|run| run.device.to_string()))?;
    memory.into_iter().try_for_each(|memory| row("shared memory", Ok(memory)))?;
    let outcome = build_sample(flags, settings, colour);
    let works = outcome.as_ref().is_ok_and(|outcome| outcome.status == 0);
    row("small build", Ok(if works { "works" } else { "fails" }.into()))?;
    outcome.map(|outcome| Outcome { status: u8::from(!works), ..outcome })
}

fn row(name: &str, found: Result<String, Failure>) -> Result<(), Failure> {
    launch::interrupt::check()?;
    write_output(None, |out| writeln!(out, "{name:15}{}", found.unwrap_or_else(|failure| failure.to_string())))
}

/// The path, and the first line of `--version` that holds `word`.
fn describe(program: &Path, word: &str) -> Result<String, Failure> {
    let output = Command::new(program).arg("--version").output().map_err(Failure::io("run", program))?;
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(format!("{}: {}", program.display(), text.lines().find(|line| line.contains(word)).unwrap_or("no version")))
}

fn describe_cache(cache: &Cache) -> String {
    let used: u64 = cache.entries().iter().map(|entry| entry.size).sum();
    let writable = fs::create_dir_all(&cache.folder).and_then(|()| tempfile::tempfile_in(&cache.folder)).is_ok();
    let remark = if writable { "" } else { ", not writable" };
    format!("{}: {} of {} MiB{remark}", cache.folder.display(), used >> 20, cache.limit >> 20)
}

fn build_sample(mut flags: Vec<OsString>, settings: &Settings, colour: bool) -> Result<Outcome, Failure> {
    let folder = temporary_folder()?;
    let [source, program] = ["sample.cu", "sample"].map(|name| folder.path().join(name));
    fs::write(&source, SAMPLE).map_err(Failure::io("write", &source))?;
    flags.extend([source.into(), "-o".into(), program.into()]);
    launch::build(Path::new("nvcc"), flags, settings, Vec::new(), colour)
}
