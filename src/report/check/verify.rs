//! `--verify`: compares the messages of a file with those that its comments expect.
//!
//! Each expectation in turn takes as many matching messages as its count allows, as in clang.
//!
//! Invariant: a message meets at most one expectation, and a comment counts once, however often it is read.

use hashbrown::HashSet;

use super::expectations::{Directive, Expectation, Meaning, directives};
use super::message::{Message, Remark, tagged};
use crate::diag::{Failure, Severity};
use crate::report::pass::Pass;

pub struct Verifier {
    /// The words that start a directive, such as `expected`.
    pub prefixes: Vec<String>,
    /// The labels of the severities that need not be expected.
    pub ignored: Vec<String>,
}

/// A message, or one of its notes.
struct Seen<'a> {
    severity: Severity,
    remark: &'a Remark,
    text: String,
}

impl Verifier {
    /// An error for each difference. With two passes, `messages` are those of both, merged.
    pub(super) fn mismatches(&self, passes: &[Pass], messages: &[Message]) -> Result<Vec<Message>, Failure> {
        let (mut all, mut read) = (Vec::new(), HashSet::new());
        for pass in passes {
            all.extend(directives(pass, &self.prefixes)?.into_iter().filter(|one| read.insert(one.site.identity())));
        }
        let mut seen: Vec<_> = messages.iter().flat_map(flatten).collect();
        let mut errors = Vec::new();
        if let ([], [pass, ..], [prefix, ..]) = (&all[..], passes, &self.prefixes[..]) {
            let input = pass.job.input.display();
            let advice = format!("`{input}` expects nothing; say `// {prefix}-no-diagnostics` if that is meant");
            errors.push(Message::error(None, advice));
        }
        let expects_some = all.iter().any(|directive| matches!(directive.meaning, Meaning::Expects(_)));
        for Directive { site, meaning } in all {
            let complaint = match meaning {
                Meaning::Expects(expectation) => expectation.take_from(&mut seen),
                Meaning::NoDiagnostics => expects_some.then(|| "other comments do expect diagnostics".into()),
                Meaning::Malformed(why) => Some(why.into()),
            };
            errors.extend(complaint.map(|complaint| Message::error(Some(site), complaint)));
        }
        seen.retain(|seen| !self.ignored.iter().any(|label| label == seen.severity.label()));
        errors.extend(seen.into_iter().map(|Seen { severity, remark, text }| {
            Message::error(remark.site.clone(), format!("{} seen but not expected: {text}", severity.label()))
        }));
        Ok(errors)
    }
}

fn flatten(message: &Message) -> impl Iterator<Item = Seen<'_>> {
    let text = tagged(&message.remark.message, message.rule);
    let notes =
        message.notes.iter().map(|note| Seen { severity: Severity::Note, remark: note, text: note.message.clone() });
    [Seen { severity: message.severity, remark: &message.remark, text }].into_iter().chain(notes)
}

impl Expectation {
    /// Removes the messages that it accounts for, and complains if they are too few.
    fn take_from(&self, seen: &mut Vec<Seen>) -> Option<String> {
        let taken = seen.extract_if(.., |seen| self.matches(seen)).take(*self.count.end()).count();
        let (label, least, text) = (self.severity.label(), self.count.start(), &self.text);
        (taken < *least).then(|| match taken {
            0 => format!("{label} expected but not seen: {text}"),
            _ => format!("{label} expected {least} times but seen {taken}: {text}"),
        })
    }

    fn matches(&self, seen: &Seen) -> bool {
        let site = seen.remark.site.as_ref();
        seen.severity == self.severity
            && self.file.as_ref().is_none_or(|file| site.is_some_and(|site| site.path == *file))
            && self.line.is_none_or(|line| site.is_some_and(|site| site.place.line == line))
            && seen.text.contains(&self.text)
    }
}
