//! How much each rule weighs: by its definition, by `-W` flags, and by `#pragma hdpp diagnostic`.
//!
//! The pragmas are replayed from the unit's marks, which a snapshot stores anyway.
//!
//! Invariant: a pragma that ignores a rule beats every flag, and among flags the last one counts.

use std::ffi::OsStr;

use hashbrown::{HashMap, HashSet};

use super::rule_named;
use crate::cuda::check::Rule;
use crate::diag::{Diagnostic, Severity};
use crate::pp::{MarkKind, Unit};
use crate::syntax::ast::At;
use crate::toolchain::gcc::Flags;

/// What the command line says of single rules.
#[derive(Default)]
pub struct Levels {
    off: HashSet<&'static str>,
    severities: HashMap<&'static str, Severity>,
}

/// The levels at each token of one unit.
pub struct UnitLevels<'a> {
    levels: &'a Levels,
    flags: &'a Flags,
    /// From each of these tokens on, those rules are ignored.
    changes: Vec<(At, Vec<&'static str>)>,
}

impl Levels {
    /// Applies `flag` if it names a rule, and says whether it does.
    pub fn take(&mut self, flag: &OsStr) -> bool {
        let named = |prefix| Some((prefix, rule_named(flag.to_str()?.strip_prefix(prefix)?)?.name));
        let Some((prefix, name)) = ["-W", "-Wno-", "-Werror=", "-Wno-error="].into_iter().find_map(named) else {
            return false;
        };
        match prefix {
            "-W" => _ = self.off.remove(name),
            "-Wno-" => _ = self.off.insert(name),
            "-Werror=" => _ = (self.off.remove(name), self.severities.insert(name, Severity::Error)),
            _ => _ = self.severities.insert(name, Severity::Warning),
        }
        true
    }

    /// Also returns a warning for each pragma that is misused.
    pub(super) fn in_unit<'a>(&'a self, unit: &Unit, flags: &'a Flags) -> (UnitLevels<'a>, Vec<Diagnostic>) {
        let (mut changes, mut misuses, mut state) = (Vec::new(), Vec::new(), Ignored::default());
        // A snapshot from a release that lacks the pragma holds it as a plain directive.
        for mark in unit.marks.iter().filter(|mark| matches!(mark.kind, MarkKind::AppliedPragma | MarkKind::Directive))
        {
            let text = unit.sources.names.text(mark.text);
            let words: Vec<_> = text.split([' ', '"']).filter(|word| !word.is_empty()).collect();
            let ["#pragma", "hdpp", "diagnostic", operands @ ..] = &words[..] else { continue };
            match state.apply(operands) {
                Ok(()) => changes.push((mark.at, state.now.clone())),
                Err(why) => misuses.extend((!flags.no_warnings).then(|| Diagnostic::warning(mark.loc, why))),
            }
        }
        (UnitLevels { levels: self, flags, changes }, misuses)
    }
}

impl UnitLevels<'_> {
    /// None if the rule is not to be reported at this token.
    pub fn severity(&self, rule: &Rule, at: At) -> Option<Severity> {
        let earlier = &self.changes[..self.changes.partition_point(|change| change.0 <= at)];
        if self.levels.off.contains(rule.name) || earlier.last().is_some_and(|change| change.1.contains(&rule.name)) {
            return None;
        }
        let raised = rule.severity == Severity::Warning && self.flags.warnings_are_errors && !self.flags.no_warnings;
        let default = if raised { Severity::Error } else { rule.severity };
        let severity = self.levels.severities.get(rule.name).copied().unwrap_or(default);
        (severity == Severity::Error || !self.flags.no_warnings).then_some(severity)
    }
}

#[derive(Default)]
struct Ignored {
    now: Vec<&'static str>,
    pushed: Vec<Vec<&'static str>>,
}

impl Ignored {
    fn apply(&mut self, operands: &[&str]) -> Result<(), String> {
        match *operands {
            ["push"] => self.pushed.push(self.now.clone()),
            ["pop"] => self.now = self.pushed.pop().ok_or("`hdpp diagnostic pop` has no matching `push`")?,
            ["ignored", name] => {
                let rule = rule_named(name.strip_prefix("-W").unwrap_or(name))
                    .ok_or_else(|| format!("no rule is named `{name}`; `hdpp rules` lists them"))?;
                if !self.now.contains(&rule.name) {
                    self.now.push(rule.name);
                }
            }
            _ => return Err("`hdpp diagnostic` takes `push`, `pop` or `ignored \"NAME\"`".into()),
        }
        Ok(())
    }
}
