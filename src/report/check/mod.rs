//! `hdpp check`: every side of every file, as one list of messages.
//!
//! Each pass turns its findings into plain data while its sources are alive. The sides of a file are then
//! merged, and the files are joined in the order given.
//!
//! Invariant: the report does not depend on which thread finishes first, and holds each message once.

mod expectations;
mod levels;
mod manual;
mod message;
mod sarif;
mod verify;

use std::fmt;

use hashbrown::{HashMap, HashSet};
pub use levels::Levels;
pub use manual::{Manual, rule_named};
use message::Writer;
pub use message::{Message, Remark};
use serde::Serialize;
pub use verify::Verifier;

use super::layout::count;
use super::pass::Pass;
use crate::cuda::check::{Checked, Finding, RuleSet};
use crate::cuda::{Analysis, Interface, Mismatch, OnThrow, Options};
use crate::diag::{self, Diagnostic, Failure, Severity};
use crate::job::Preprocessed;
use crate::outline;
use crate::pp::Unit;
use crate::sema::model::Fail;
use crate::source::Loc;
use crate::syntax::ast::At;

pub struct Checker {
    pub rules: RuleSet,
    pub levels: Levels,
    /// Undecided places are listed, and not only counted.
    pub shows_undecided: bool,
    pub verifier: Option<Verifier>,
}

/// What has been found in a side, in a file, or in many files.
#[derive(Default)]
pub struct Found {
    pub messages: Vec<Message>,
    pub undecided: Vec<Message>,
}

#[derive(Serialize)]
pub struct Report {
    diagnostics: Vec<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undecided: Option<Vec<Message>>,
    pub summary: Summary,
    /// A message that only one side gives says so.
    #[serde(skip)]
    names_sides: bool,
}

#[derive(Serialize)]
pub struct Summary {
    pub errors: usize,
    pub warnings: usize,
    pub undecided: usize,
}

impl Checker {
    /// Checks one side of a file, or the host's and then the device's, on the threads of the current pool. It then asks
    /// `also` of each side that has been read to its end.
    pub fn file<T: Send>(
        &self,
        passes: &[Pass],
        on_throw: OnThrow,
        also: impl Fn(&Analysis) -> T + Sync,
    ) -> Result<(Found, Vec<T>), Failure> {
        let Some((last, others)) = passes.split_last() else { return Ok(Default::default()) };
        let mut host = Ok((Found::default(), Interface::default(), None));
        // A unit cannot leave its thread. The device's stays on this one, for the findings that need both sides.
        let own = rayon::in_place_scope(|scope| {
            if let [pass] = others {
                scope.spawn(|_| {
                    host = self.analyze(pass, on_throw, &also).map(|(unit, mut checked, answer)| {
                        let interface = std::mem::take(&mut checked.interface);
                        (self.describe(pass, &unit, checked), interface, answer)
                    })
                });
            }
            self.analyze(last, on_throw, &also)
        });
        let ((mut found, host_interface, host_answer), (unit, mut checked, answer)) = (host?, own?);
        for Mismatch { rule, place, is_in_device_pass, message } in checked.interface.mismatches(&host_interface) {
            if is_in_device_pass {
                checked.findings.push(Finding { rule, at: place.at, message, notes: Vec::new() });
            } else {
                found.messages.push(Message::error(None, format!("{}: {message}", place.position)));
            }
        }
        let own = self.describe(last, &unit, checked);
        merge(&mut found.messages, own.messages);
        merge(&mut found.undecided, own.undecided);
        if let Some(verifier) = &self.verifier {
            found.messages = verifier.mismatches(passes, &found.messages)?;
        }
        Ok((found, host_answer.into_iter().chain(answer).collect()))
    }

    /// As in clang, only a fatal error of the preprocessor's keeps the rules from being applied.
    fn analyze<T>(
        &self,
        pass: &Pass,
        on_throw: OnThrow,
        also: impl Fn(&Analysis) -> T,
    ) -> Result<(Unit, Checked, Option<T>), Failure> {
        let Preprocessed { mut unit, cplusplus, .. } = crate::cuda::preprocess(&pass.job)?;
        let options = Options::of_flags(&pass.job.flags, on_throw);
        let check = |analysis: &Analysis| (analysis.check(self.rules, options), Some(also(analysis)));
        let run = || Analysis::run(&unit, &outline::parse(&unit.tokens), cplusplus, pass.side, pass.language, check);
        let (checked, answer) = if unit.is_cut_short { Default::default() } else { run() };
        // A plugin's instance ends before the next pass starts its own.
        unit.plugins.clear();
        Ok((unit, checked, answer))
    }

    fn describe(&self, pass: &Pass, unit: &Unit, checked: Checked) -> Found {
        let mut writer = Writer::new(&unit.sources, pass.side);
        let (levels, misuses) = self.levels.in_unit(unit, &pass.job.flags);
        let mut messages: Vec<_> =
            unit.diagnostics.iter().chain(&misuses).map(|said| writer.message(said, None)).collect();
        for Finding { rule, at, message, notes } in checked.findings {
            let Some(severity) = levels.severity(rule, at) else { continue };
            let bare = Diagnostic::new(severity, loc(unit, at), message);
            let noted = notes.into_iter().fold(bare, |all, (at, note)| all.with_note(loc(unit, at), note));
            messages.push(writer.message(&noted, Some(rule)));
        }
        let undecided = checked.undecided.iter().map(|&(at, fail)| {
            let note = undecided_note(unit, at, fail);
            if self.shows_undecided { writer.message(&note, None) } else { writer.unrendered(&note) }
        });
        Found { messages, undecided: undecided.collect() }
    }

    /// Joins what has been found in each file. `sides` is how many sides were checked.
    pub fn report(&self, files: Vec<Found>, sides: usize) -> Report {
        let (messages, undecided): (Vec<_>, Vec<_>) = files.into_iter().map(|f| (f.messages, f.undecided)).unzip();
        let [diagnostics, undecided] = [messages, undecided].map(|lists| {
            let mut seen = HashSet::new();
            lists.into_iter().flatten().filter(|message| seen.insert(message.identity())).collect::<Vec<_>>()
        });
        let total = |severity| diagnostics.iter().filter(|message| message.severity == severity).count();
        let summary =
            Summary { errors: total(Severity::Error), warnings: total(Severity::Warning), undecided: undecided.len() };
        Report { diagnostics, undecided: self.shows_undecided.then_some(undecided), summary, names_sides: sides > 1 }
    }
}

impl From<Failure> for Found {
    fn from(failure: Failure) -> Self {
        Self { messages: vec![Message::error(None, failure.to_string())], undecided: Vec::new() }
    }
}

fn loc(unit: &Unit, at: At) -> Option<Loc> {
    unit.tokens.get(at as usize).or(unit.tokens.last()).map(|token| token.loc)
}

fn undecided_note(unit: &Unit, at: At, fail: Fail) -> Diagnostic {
    let note = Diagnostic::new(Severity::Note, loc(unit, at), format!("undecided: {}", fail.why));
    if fail.at == at { note } else { note.with_note(loc(unit, fail.at), "the cause is here") }
}

/// Adds another side's messages. Each pairs up with at most one equal message, so repetitions keep their count.
fn merge(merged: &mut Vec<Message>, side: Vec<Message>) {
    let mut unpaired: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, message) in merged.iter().enumerate().rev() {
        unpaired.entry(message.identity()).or_default().push(index);
    }
    for message in side {
        match unpaired.get_mut(&message.identity()).and_then(Vec::pop) {
            Some(index) => merged[index].sides.extend(message.sides),
            None => merged.push(message),
        }
    }
}

impl Report {
    fn messages(&self) -> impl Iterator<Item = &Message> {
        self.diagnostics.iter().chain(self.undecided.iter().flatten())
    }
}

/// With colours. It is empty if there is nothing to say.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for message in self.messages() {
            f.write_str(&message.text)?;
            if let ([side], true) = (&message.sides[..], self.names_sides) {
                f.write_str(&diag::footer("note", &format!("found on the {side} side only")))?;
            }
            if let Some(help) = message.help {
                f.write_str(&diag::footer("help", help))?;
            }
        }
        let Summary { errors, warnings, undecided } = self.summary;
        if errors + warnings + undecided == 0 {
            return Ok(());
        }
        let counts = [count(errors, "error"), count(warnings, "warning"), count(undecided, "undecided place")];
        let hint = if undecided > 0 && self.undecided.is_none() { " (see --show-undecided)" } else { "" };
        writeln!(f, "hdpp: {}{hint}", counts.join(", "))
    }
}
