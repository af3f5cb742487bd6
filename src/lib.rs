//! hdpp stands in front of nvcc and gives it clang's `#pragma clang force_cuda_host_device`.
//!
//! The library's whole interface is [`run`]; `docs/architecture.md` describes what lies behind it.

mod cache;
mod cli;
mod cuda;
mod diag;
mod files;
mod job;
mod launch;
mod lex;
mod lower;
mod parse;
mod pp;
mod pragma;
mod report;
mod sema;
mod snapshot;
mod source;
mod syntax;
mod toolchain;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the `hdpp` command line. The first argument is the program's name.
///
/// Call it from `main` with the process's own arguments: `hdpp nvcc` has nvcc start the current executable
/// again, and a command may replace the process with the host compiler.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    cli::run(arguments.into_iter().collect())
}

/// Runs one level of a recursion whose depth the input decides.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, work)
}
