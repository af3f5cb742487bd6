//! hdpp stands in front of nvcc and gives it clang's `#pragma clang force_cuda_host_device`.
//!
//! The library has two entries. [`run`] is the command line. A [`Request`] resolves and explains the calls of a
//! file, and answers with the plain data of [`reports`]. `docs/architecture.md` describes what lies behind them.

mod annotate;
mod cache;
mod cli;
mod cuda;
mod diag;
mod files;
mod job;
mod launch;
mod lex;
mod lower;
mod lsp;
mod outline;
mod pp;
mod pragma;
mod report;
mod request;
mod sema;
mod snapshot;
mod source;
mod syntax;
mod toolchain;
mod validate;

use std::ffi::OsString;
use std::process::ExitCode;

pub use cuda::Side;
pub use request::{Error, Request};

/// What a [`Request`] answers with. Each type serializes to the JSON that the commands print.
///
/// A later release may add fields and variants where a type is `non_exhaustive`, and may reword messages and text.
pub mod reports {
    pub use crate::cuda::{FunctionTarget, Preference};
    pub use crate::report::calls::{Alternative, Call, CallKind, Named, Reason, Verdict};
    pub use crate::report::explain::{
        Candidate, Choice, Conversion, Decision, Explanation, Loss, Rank, Rule, SideExplanation, Unresolved,
    };
    pub use crate::report::{Described, Origin, Place};
}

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
