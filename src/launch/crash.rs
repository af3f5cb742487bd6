//! What becomes of a panic: an error with a reproducer.
//!
//! The panic hook only takes a note. A shim leaves its note in the handover's folder and the launcher adopts it,
//! so a build reports once however many passes fail.
//!
//! Invariant: a shim that panics fails its pass, and its output appears only by a final rename, so nvcc never
//! compiles half-lowered text. The launcher then starts no further build.

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::diag::{self, Diagnostic, Failure};
use crate::files::{read_json, write_json};
use crate::job::Job;

/// Rust's own status for a panic.
const STATUS: u8 = 101;
const FATAL: &str = "fatal.json";
const ADVICE: &str =
    "to go on, try `--preprocessor=host`, or `--audit=off`, or plain nvcc for a file that needs no lowering";

#[derive(Default, Serialize, Deserialize)]
struct Note {
    /// The place and message of the latest panic.
    panic: Option<String>,
    /// The host compiler and its arguments, for the pass that is being read.
    pass: Vec<OsString>,
}

static NOTE: Mutex<Note> = Mutex::new(Note { panic: None, pass: Vec::new() });

fn note() -> MutexGuard<'static, Note> {
    NOTE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Replaces the raw message of a panic with a note, unless a backtrace is asked for.
pub fn install_hook() {
    let raw = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        note().panic = Some(info.to_string().replace('\n', " "));
        if env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            raw(info);
        }
    }));
}

/// Names the pass that a reproducer is to hold.
pub(super) fn working_on(job: &Job) {
    note().pass = [job.compiler.clone().into()].into_iter().chain(job.arguments_without_output()).collect();
}

/// Runs a command, and reports its panics.
pub fn contain(command: impl FnOnce() -> Result<Outcome, Failure>) -> Result<Outcome, Failure> {
    let result = panic::catch_unwind(AssertUnwindSafe(command));
    let Note { panic, pass } = std::mem::take(&mut *note());
    let render = |diagnostic| diag::render(&[diagnostic], &Default::default()).into_bytes();
    match (result, panic) {
        (Ok(result), _) => result,
        (Err(_), panic) => {
            let panic = panic.unwrap_or_default();
            let mut error = Diagnostic::error(None, message(&panic));
            if !pass.is_empty() {
                let saved = match save_reproducer(&panic, &pass) {
                    Ok(folder) => format!("a reproducer, which holds your source, is in `{}`", folder.display()),
                    Err(error) => format!("cannot save a reproducer: {}", diag::describe(&error)),
                };
                error = error.with_note(None, saved).with_note(None, ADVICE);
            }
            Ok(Outcome { messages: render(error), status: STATUS })
        }
    }
}

/// What to say of the latest panic, which the caller has caught.
pub fn take_message() -> String {
    message(&note().panic.take().unwrap_or_default())
}

fn message(panic: &str) -> String {
    format!("hdpp itself has failed, which is a bug ({panic})")
}

/// Runs a shim, and leaves its panics in `folder`.
pub(super) fn hand_over(folder: &Path, shim: impl FnOnce() -> Result<Outcome, Failure>) -> Result<Outcome, Failure> {
    let result = panic::catch_unwind(AssertUnwindSafe(shim));
    if result.is_err() {
        write_json(&folder.join(FATAL), &*note())?;
    }
    result.unwrap_or(Ok(Outcome { messages: Vec::new(), status: STATUS }))
}

/// Takes over the panics that shims have left in `folder`, as if they had happened here.
pub(super) fn adopt(folder: &Path) {
    if let Ok(fatal) = read_json(&folder.join(FATAL)) {
        *note() = fatal;
        panic::resume_unwind(Box::new(()));
    }
}

/// Copies a shim's fatal panic to the folder that the launcher reads.
pub(super) fn pass_on(from: &Path, to: &Path) {
    _ = fs::copy(from.join(FATAL), to.join(FATAL));
}

/// The host compiler preprocesses, since it keeps the pragmas and hdpp's preprocessor may be what has failed.
fn save_reproducer(panic: &str, pass: &[OsString]) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("hdpp-crash-").tempdir()?;
    let input = fs::File::create(folder.path().join("input.ii"))?;
    Command::new(&pass[0]).args(&pass[1..]).stdin(Stdio::null()).stdout(input).stderr(Stdio::null()).status()?;
    let quoted = |words: &[OsString]| {
        let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default()
    };
    let text = format!(
        "hdpp {} ({})\n{panic}\nfolder: {}\nHDPP_FLAGS: {}\ncommand: {}\npass: {}\n",
        env!("CARGO_PKG_VERSION"),
        env!("HDPP_BUILD"),
        env::current_dir()?.display(),
        env::var("HDPP_FLAGS").unwrap_or_default(),
        quoted(&env::args_os().collect::<Vec<_>>()),
        quoted(pass),
    );
    fs::write(folder.path().join("command.txt"), text)?;
    Ok(folder.keep())
}

/// For the tests of a debug build: panics if `HDPP_FAULT` is `place`.
pub fn fault(place: &str) {
    assert!(
        !cfg!(debug_assertions) || env::var_os("HDPP_FAULT").is_none_or(|wanted| wanted != place),
        "HDPP_FAULT asks for it"
    );
}
