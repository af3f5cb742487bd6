//! hdpp inside other people's builds, with the real tools.
//!
//! A test that needs more than nvcc and g++ is ignored by default; `scripts/test --libraries` runs it.

mod caches;
mod cmake;
#[path = "../common/mod.rs"]
mod common;
mod failures;
mod link;
mod pruning;
mod tools;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use common::{Project, nvcc};

const HDPP: &str = env!("CARGO_BIN_EXE_hdpp");
const LIBRARY: &str = "inline int scale(int x) { return x * 7777; }\n";
const KERNEL: &str = "__global__ void kernel(int *p) { *p = scale(*p); }\nint main() { return scale(0); }\n";
/// Only the audit sees what is wrong with this: nvcc itself succeeds.
const DROPPED_CALL: &str = "int lookup(int x) { return x; }\n\
    __host__ __device__ int scale(int x) { return lookup(x); }\n";

fn forced(text: &str) -> String {
    format!("#pragma clang force_cuda_host_device begin\n{text}\n#pragma clang force_cuda_host_device end\n")
}

/// `main.cu` has `lib.h` in a region. `bare.cu` has it outside, and so needs `--force` or `--infer`.
fn project() -> Project {
    nvcc();
    let include = "#include \"lib.h\"\n";
    let [main, bare] = [forced(include), include.into()].map(|start| start + KERNEL);
    Project::new(&[("main.cu", &main), ("bare.cu", &bare), ("lib.h", LIBRARY)])
}

#[track_caller]
fn tool(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|_| panic!("this test needs {name} on PATH"))
}

fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap()
}

/// `program` in the project, with a cache of hdpp's that all these tests share.
fn command(project: &Project, program: impl AsRef<std::path::Path>, arguments: &str) -> Command {
    let mut command = common::command(program, project.path());
    command.env("HDPP_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/builds-cache")).args(words(arguments));
    command.env_remove("RUST_BACKTRACE").env_remove("HDPP_NVCC");
    command
}

/// Puts a copy of hdpp at `name` that works the same and has other bytes.
fn install_changed_hdpp(project: &Project, name: &str) {
    project.write_program(name, [fs::read(HDPP).unwrap(), b"changed".into()].concat());
}
