//! From a job to an analysis of its unit, for one side or for both at once.

use std::panic::resume_unwind;
use std::thread;

use crate::cuda::{Analysis, Language, Side};
use crate::diag::{self, Failure};
use crate::job::{Job, Preprocessed};
use crate::outline;

/// As much as a main thread usually has. A recursion that the input drives grows it further.
pub const STACK_SIZE: usize = 8 << 20;

/// One side of a file.
#[derive(Clone)]
pub struct Pass {
    pub job: Job,
    pub side: Side,
    pub language: Language,
}

/// What some work has found, and the preprocessor's diagnostics.
pub struct Analyzed<T> {
    /// None if there is an error among the diagnostics, unless someone is typing.
    pub found: Option<T>,
    /// Rendered, with colours.
    pub messages: String,
}

impl<T> Analyzed<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Analyzed<U> {
        Analyzed { found: self.found.map(change), messages: self.messages }
    }
}

impl Pass {
    pub fn analyze<T>(&self, work: impl FnOnce(&Analysis) -> T) -> Result<Analyzed<T>, Failure> {
        let Preprocessed { unit, cplusplus, .. } = crate::cuda::preprocess(&self.job)?;
        let run = || Analysis::run(&unit, &outline::parse(&unit.tokens), cplusplus, self.side, self.language, work);
        let found = (!diag::has_errors(&unit.diagnostics) || unit.revision.is_some()).then(run);
        Ok(Analyzed { found, messages: diag::render(&unit.diagnostics, &unit.sources) })
    }
}

/// Does the same work for each pass, side by side. The results are in the order of the passes.
pub fn analyze_all<T: Send>(
    passes: &[Pass],
    work: impl Fn(&Analysis) -> T + Sync,
) -> Result<Analyzed<Vec<T>>, Failure> {
    let results: Vec<_> = thread::scope(|scope| {
        let start = |pass| {
            let thread = thread::Builder::new().stack_size(STACK_SIZE);
            let work = &work;
            thread.spawn_scoped(scope, move || Pass::analyze(pass, work)).ok()
        };
        // A plugin need not be thread-safe.
        let threads: Vec<_> = (passes.iter().enumerate())
            .map(|(index, pass)| if index > 0 && pass.job.reading.plugins.is_empty() { start(pass) } else { None })
            .collect();
        let finish = |(pass, thread): (&Pass, Option<thread::ScopedJoinHandle<_>>)| match thread {
            Some(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            None => pass.analyze(&work),
        };
        passes.iter().zip(threads).map(finish).collect::<Result<_, _>>()
    })?;
    let (found, mut messages): (Vec<_>, Vec<_>) = results.into_iter().map(|one| (one.found, one.messages)).unzip();
    messages.dedup();
    Ok(Analyzed { found: found.into_iter().collect(), messages: messages.concat() })
}
