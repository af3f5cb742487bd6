//! Calls as text: a line for each, in the order of their places, that an editor can jump to.

use std::fmt;

use hashbrown::HashSet;

use super::{Call, Named, Verdict};
use crate::cuda::Side;
use crate::report::layout::{short_place, shorten};

const NAME_WIDTH: usize = 80;

pub struct Listing<'c>(pub &'c [Call]);

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut seen = HashSet::new();
        let mut calls: Vec<_> = self.0.iter().filter(|&call| seen.insert(call)).collect();
        calls.sort_by_key(|call| &call.place);
        calls.into_iter().try_for_each(|call| write_call(f, call))
    }
}

fn write_call(f: &mut fmt::Formatter, call: &Call) -> fmt::Result {
    let caller = call.caller.as_ref().map(|caller| shorten(&caller.name, NAME_WIDTH) + " -> ");
    write!(f, "{}: {}", call.place, caller.unwrap_or_default())?;
    match (&call.callee, &call.reason) {
        (Some(callee), _) => writeln!(f, "{}", callee_text(callee))?,
        (None, Some(reason)) => writeln!(
            f,
            "{}: {} ({})",
            call.verdict,
            reason.message,
            short_place(&reason.place.file, reason.place.line)
        )?,
        (None, None) => writeln!(f, "{}", call.verdict)?,
    }
    if let Some(other) = &call.other_side {
        let side = if call.side == Side::Host { Side::Device } else { Side::Host };
        writeln!(f, "  {side} side: {}", other.callee.as_ref().map_or("ill-formed".into(), callee_text))?;
    }
    if let Some(nvcc) = &call.nvcc {
        let otherwise = if nvcc.ambiguous { "ambiguous" } else { "a built-in operator" };
        writeln!(f, "  plain nvcc: {}", nvcc.callee.as_ref().map_or(otherwise.into(), callee_text))?;
    }
    Ok(())
}

fn callee_text(Named { name, file, line, target, .. }: &Named) -> String {
    let place = file.as_ref().zip(*line).map_or("built in".into(), |(file, line)| short_place(file, line));
    let target = target.map(|target| format!("{target}, ")).unwrap_or_default();
    format!("{} ({target}{place})", shorten(name, NAME_WIDTH))
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Resolved => "resolved",
            Self::IllFormed => "ill-formed",
            Self::Undecided => "undecided",
        })
    }
}
