//! Code that does not resolve.
//!
//! hdpp is no full compiler, so it reports only what the targets have caused and a few faults that are
//! certain. Anything else that looks ill-formed counts as undecided, and is left to nvcc.

use hashbrown::{HashMap, HashSet};

use super::references::DEVICE_IO;
use super::{Checker, Rule, RuleSet, Within};
use crate::cuda::{FunctionTarget, Side};
use crate::sema::model::{Caller, Fail, FailKind, fault};
use crate::sema::overload::{Loss, Resolution, Verdict};
use crate::sema::uses::{Construct, How, Use, Used};
use crate::source::sym;
use crate::syntax::ast::Span;

pub const NO_VIABLE_TARGET: Rule = Rule::error(
    "no-viable-target",
    "A call matches no function, or several, once the caller's target is taken into account.",
    "mark the function `__host__ __device__`, or add an overload for the caller's target",
);
pub const ILL_FORMED: Rule = Rule::error(
    "ill-formed",
    "A call is ambiguous or of a deleted function, a call or conversion plainly fails, or a static assertion does.",
    "`hdpp explain` shows the candidates of a call, and what each side makes of them",
);
pub const SYNTAX: Rule =
    Rule::error("syntax", "A bracket has no partner, or the file ends inside a declaration.", "add what is missing");
pub const LIMIT: Rule = Rule::error(
    "limit",
    "Templates nest, or a constant takes steps, past the limits that compilers have by default.",
    "look for a recursion that has no end",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_use_failure(&mut self, used: &Use<'a>, is_templated: bool) {
        if let Used::Failed(fail, span) = used.what {
            self.check_failure(fail, span, is_templated);
        }
    }

    pub(super) fn check_failure(&mut self, fail: Fail, span: Span, is_templated: bool) {
        let is_own = span.contains(fail.at) && self.is_own(fail.at);
        let is_certain = fault::ALL.contains(&fail.why) && is_own && (!is_templated || fail.why == fault::ASSERTION);
        match fail.kind {
            FailKind::Dependent => {}
            FailKind::Runaway => {
                self.report(&LIMIT, span.start, fail.why.into(), vec![(fail.at, "it is passed here".into())])
            }
            _ if is_certain && self.set == RuleSet::Clang => {
                self.report(&ILL_FORMED, fail.at, fail.why.into(), Vec::new())
            }
            kind => {
                self.doubts.extend((kind == FailKind::IllFormed && is_own).then_some((fail, span)));
                self.checked.undecided.push((span.start, fail))
            }
        }
    }

    /// A pure function stays pure if a function with another target only hides it.
    pub(super) fn check_abstract(&mut self, within: Within<'a>, used: &Use<'a>) {
        let sema = self.analysis.sema;
        if let Used::Construct(Construct::Object(ty)) = used.what
            && let Some(class) = ty.innermost().class().filter(|class| class.specializes().is_none())
            && self.set == RuleSet::Clang
            && !within.function.env.is_templated()
            && self.is_own(class.at)
            && sema.is_abstract(class) == Ok(true)
        {
            self.report(&ILL_FORMED, used.at, "this object is of an abstract class".into(), Vec::new());
        }
    }

    /// Statements that fail after the targets have picked another function than C++ alone would.
    fn check_doubts(&mut self, resolutions: &[Resolution<'a>]) {
        let mut swayed: Vec<_> = resolutions
            .iter()
            .filter_map(|resolution| match resolution.verdict {
                Verdict::Best(best) => Some((resolution.at, resolution.candidates[best].function?)),
                _ => None,
            })
            .collect();
        swayed.sort_by_key(|&(at, _)| at);
        let mut reported = HashSet::new();
        for (fail, span) in std::mem::take(&mut self.doubts) {
            let first = swayed.get(swayed.partition_point(|&(at, _)| at < span.start));
            if let Some(&(at, callee)) = first.filter(|&&(at, _)| span.contains(at)) {
                let note = format!("the targets choose `{}` here", self.name(callee));
                self.report(&ILL_FORMED, fail.at, fail.why.into(), vec![(at, note)]);
                reported.insert(fail);
            }
        }
        self.checked.undecided.retain(|(_, fail)| !reported.contains(fail));
    }

    /// The calls that C++ alone would resolve.
    pub(super) fn check_resolutions(&mut self) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let resolutions = if self.set == RuleSet::Clang { sema.take_resolutions() } else { return };
        let (mut explained, mut deleted) = (HashSet::new(), HashMap::new());
        for resolution in &resolutions {
            let candidates = &resolution.candidates;
            let plain = match (resolution.verdict, resolution.plain) {
                (Verdict::NoneViable | Verdict::Ambiguous, Some(Verdict::Best(plain))) => Some(&candidates[plain]),
                (Verdict::NoneViable, Some(_)) => candidates.iter().find(|one| one.loss == Some(Loss::Inadmissible)),
                _ => None,
            };
            let Some(callee) = plain.and_then(|candidate| candidate.function) else { continue };
            let (Ok(caller), Ok(judged)) = (rules.caller_target(sema, resolution.caller), rules.target(sema, callee))
            else {
                continue;
            };
            // The toolkit is written for nvcc's rules, which allow more in unevaluated operands, and it
            // declares the device runtime only in the device pass.
            if rules.regions.is_in_toolkit(resolution.at)
                || self.side == Side::Host
                    && caller.target != FunctionTarget::Host
                    && rules.regions.is_in_toolkit(callee.at)
            {
                continue;
            }
            explained.insert(resolution.at);
            let name = self.name(callee);
            let message = format!(
                "`{name}` is {}, and cannot be called from code that is {}",
                judged.target.spelling(),
                caller.target.spelling()
            );
            let rule = if self.analysis.does_io(callee) { &DEVICE_IO } else { &NO_VIABLE_TARGET };
            let finding = (rule, message, vec![(callee.at, format!("`{name}` is declared here"))]);
            match resolution.caller {
                Caller::Function(caller) if caller.is_defaulted() => _ = deleted.insert(caller, finding),
                _ => self.report(finding.0, resolution.at, finding.1, finding.2),
            }
        }
        // A defaulted function that cannot be written is deleted, which is no fault until it is used.
        for used in self.graph.nodes.iter().filter(|_| !deleted.is_empty()).flat_map(|node| node.uses.iter()) {
            if let Used::Function(function, How::Call) = used.what
                && let Some((rule, why, notes)) = deleted.get(function).cloned()
            {
                self.report(rule, used.at, format!("`{}` is deleted: {why}", self.name(function)), notes);
            }
        }
        self.checked.findings.retain(|found| found.rule.name != ILL_FORMED.name || !explained.contains(&found.at));
        self.doubts.retain(|(fail, _)| !explained.contains(&fail.at));
        self.checked.undecided.retain(|(_, fail)| !explained.contains(&fail.at));
        self.check_doubts(&resolutions);
    }

    pub(super) fn check_brackets(&mut self) {
        let tokens = &self.analysis.unit.tokens;
        let end = tokens.len() as u32;
        if let Some(at) = self.analysis.tree.first_stray(tokens) {
            self.report(&SYNTAX, at, "this bracket has no partner".into(), Vec::new());
        } else if tokens.last().is_some_and(|last| !matches!(last.sym, sym::SEMI | sym::R_BRACE)) {
            self.report(&SYNTAX, end - 1, "the file ends inside a declaration".into(), Vec::new());
        }
    }
}
