//! Ending on SIGHUP, SIGINT or SIGTERM with no child left running and no temporary file left behind.
//!
//! The signal only sets a flag. A thread then hands it to every process below this one, again and again, so each
//! wait fails and the command unwinds as it does from any failure. Only then does hdpp die of the signal.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, process, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::diag::Failure;

const POLL: Duration = Duration::from_millis(50);

static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Runs a command that starts processes. It does not return if a signal has come.
pub fn deferred<T>(command: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    // Verification outlives the shim that starts it, and has to stay below this process to be found.
    // SAFETY: this request takes no pointers.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize)
            .map_err(|error| Failure::Other(format!("cannot handle signals: {error}")))?;
    }
    thread::spawn(|| {
        loop {
            thread::sleep(POLL);
            if let Some(signal) = received() {
                signal_descendants(process::id() as i32, signal);
            }
        }
    });
    let result = command();
    if let Some(signal) = received() {
        // It fails only for a signal that it does not know, and it knows these three.
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    result
}

pub fn check() -> Result<(), Failure> {
    received().map_or(Ok(()), |_| Err(Failure::Other("interrupted".into())))
}

fn received() -> Option<i32> {
    Some(SIGNAL.load(Ordering::Relaxed) as i32).filter(|&signal| signal != 0)
}

/// The youngest go first, since an orphan could no longer be found.
fn signal_descendants(parent: i32, signal: i32) {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    for children in threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()) {
        for child in children.split_whitespace().filter_map(|word| word.parse().ok()) {
            signal_descendants(child, signal);
            // SAFETY: `kill` takes no pointers.
            unsafe { libc::kill(child, signal) };
        }
    }
}
