//! Checks as little of a unit as will resolve the calls on one line.
//!
//! Outside templates, that is the declaration which holds the line. A line in a template has a meaning for each
//! instantiation, and only a walk over the whole call graph finds those.

use hashbrown::HashSet;

use super::line::{Line, Spot};
use super::{SideExplanation, Unresolved};
use crate::cuda::{Analysis, CallGraph};
use crate::lex::Kind;
use crate::outline::{Decl, Templated};
use crate::report::calls::verdict;
use crate::sema::model::{Caller, Fail, Function};
use crate::sema::overload::{Resolution, Verdict};
use crate::sema::roots::Defined;
use crate::sema::uses::{How, Use, Used, Uses};
use crate::source::sym;
use crate::syntax::ast::{At, Span};

pub struct Found {
    pub includes_file: bool,
    pub explanation: SideExplanation,
}

/// The code that has been checked for the line's sake.
#[derive(Default)]
struct Checked<'a> {
    /// The functions and variables that hold a part of the line, with their uses.
    holders: Vec<(Defined<'a>, Vec<Use<'a>>)>,
    /// The declarations on the line that could not be read.
    failures: Vec<Fail>,
    resolutions: Vec<Resolution<'a>>,
    /// Whether code elsewhere is not resolved, and so might instantiate more.
    has_gaps: bool,
}

struct Search<'s, 'a> {
    analysis: &'s Analysis<'s, 'a>,
    line: Line,
}

impl Analysis<'_, '_> {
    pub(super) fn explain(&self, spot: &Spot) -> Found {
        let search = Search { analysis: self, line: Line::find(self.unit, spot) };
        let mut explanation =
            SideExplanation { side: self.rules.side, decisions: Vec::new(), unresolved: Vec::new(), note: None };
        if search.line.tokens.is_empty() {
            explanation.note = Some("this line gives no code: it is empty, a directive, or skipped by an `#if`".into());
        } else {
            search.fill(&mut explanation, spot.column);
        }
        Found { includes_file: search.line.is_included, explanation }
    }
}

impl<'a> Search<'_, 'a> {
    fn fill(&self, explanation: &mut SideExplanation, column: Option<u32>) {
        let (analysis, checked) = (self.analysis, self.check());
        let mut decisions: Vec<_> = checked.resolutions.iter().map(|one| (one.at, analysis.decision(one))).collect();
        for (caller, at, function, how) in self.unranked(&checked) {
            decisions.push((at, analysis.sole_decision(caller, at, function, how)));
        }
        decisions.sort_by_key(|&(at, _)| at);
        let mut columns: Vec<u32> = decisions.iter().filter_map(|&(at, _)| self.line.column(at)).collect();
        columns.sort_unstable();
        columns.dedup();
        if let Some(pointed) = column.map(|column| self.line.at_column(column)) {
            decisions.retain(|(at, _)| pointed.contains(at));
        }
        explanation.decisions = distinct(decisions.into_iter().map(|(_, decision)| decision));
        explanation.unresolved = distinct(self.unresolved(&checked));
        if explanation.decisions.is_empty() && explanation.unresolved.is_empty() {
            explanation.note = Some(match column {
                Some(column) if !columns.is_empty() => {
                    let others: Vec<_> = columns.iter().map(u32::to_string).collect();
                    format!("there is no call at column {column}; try column {}", others.join(" or "))
                }
                _ => self.why_nothing(&checked).into(),
            });
        }
    }

    fn check(&self) -> Checked<'a> {
        let sema = self.analysis.sema;
        sema.watch(self.line.tokens.clone());
        let mut checked = Checked::default();
        if !self.is_in_template() && !self.starts_lambda() {
            checked = self.check_declarations();
            checked.resolutions = self.take_resolutions();
            let is_instance = |(holder, _): &(Defined, _)| matches!(holder, Defined::Function(function) if function.env.is_templated());
            let has_answer = !checked.resolutions.is_empty()
                || self.unranked(&checked).next().is_some()
                || self.unresolved(&checked).next().is_some();
            if has_answer && !checked.holders.iter().any(is_instance) {
                return checked;
            }
        }
        let graph = CallGraph::new(self.analysis, |decl| self.holds(decl) || self.analysis.is_in_main_file(decl));
        checked.has_gaps = graph.has_gaps();
        let nodes = graph.nodes.into_iter().filter(|node| self.is_holder(node.defined, &node.uses));
        checked.holders = nodes.map(|node| (node.defined, node.uses.to_vec())).collect();
        checked.failures =
            graph.failures.iter().filter(|(_, span)| self.overlaps(*span)).map(|&(fail, _)| fail).collect();
        checked.resolutions.extend(self.take_resolutions());
        checked
    }

    /// Checks the declarations that hold the line, and the lambdas and local classes that they use.
    fn check_declarations(&self) -> Checked<'a> {
        let sema = self.analysis.sema;
        let (mut checked, mut open) = (Checked::default(), Vec::new());
        let declarations = sema.syntax.select(|decl| self.holds(decl));
        for declaration in &declarations {
            match sema.declared_by(declaration, false) {
                Ok(all) => open.extend(all.into_iter().filter(|&defined| self.may_hold(defined))),
                Err(fail) => checked.failures.push(fail),
            }
        }
        let mut seen: HashSet<_> = open.iter().copied().collect();
        while let Some(defined) = open.pop() {
            let uses = match defined {
                Defined::Function(function) => {
                    [Uses::of_attributes(sema, function), Uses::of_function(sema, function)].concat()
                }
                Defined::Variable(variable) => Uses::of_variable(sema, variable),
            };
            let is_inner = |used: &Defined<'a>| matches!(used, Defined::Function(function) if declarations.iter().any(|outer| outer.span.contains(function.at)));
            open.extend(uses.iter().filter_map(Use::checked).filter(|used| is_inner(used) && seen.insert(*used)));
            if self.is_holder(defined, &uses) {
                checked.holders.push((defined, uses));
            }
        }
        checked
    }

    fn take_resolutions(&self) -> Vec<Resolution<'a>> {
        self.analysis.sema.take_resolutions().into_iter().filter(|one| self.line.contains(one.at)).collect()
    }

    fn holds(&self, decl: &Decl) -> bool {
        self.line.overlaps(decl.tokens.clone())
    }

    fn overlaps(&self, span: Span) -> bool {
        self.line.overlaps(span.start..span.end.max(span.start + 1))
    }

    fn may_hold(&self, defined: Defined<'a>) -> bool {
        matches!(defined, Defined::Variable(_)) || self.is_defined_here(defined)
    }

    fn is_defined_here(&self, defined: Defined<'a>) -> bool {
        match defined {
            Defined::Function(function) => {
                let definition = self.analysis.sema.function_definition(function).ok().flatten();
                definition.or(function.site).is_some_and(|site| self.overlaps(site.declaration.span))
            }
            Defined::Variable(variable) => self.line.contains(variable.at),
        }
    }

    /// A default member initializer puts uses on a line outside the definition.
    fn is_holder(&self, defined: Defined<'a>, uses: &[Use<'a>]) -> bool {
        let is_here = |used: &Use| {
            matches!(used.what, Used::Failed(_, span) if self.overlaps(span)) || self.line.contains(used.at)
        };
        uses.iter().any(is_here) || self.is_defined_here(defined)
    }

    fn is_in_template(&self) -> bool {
        self.analysis.tree.decls.iter().any(|decl| decl.template == Templated::Template && self.holds(decl))
    }

    /// A lambda's body is checked when something calls it, and that may be far away.
    fn starts_lambda(&self) -> bool {
        let tokens = &self.analysis.unit.tokens;
        self.line.tokens.iter().filter_map(|&at| tokens.get((at as usize).checked_sub(1)?..=at as usize)).any(|pair| {
            let ends_operand = matches!(pair[0].sym, sym::R_PAREN | sym::R_BRACKET)
                || pair[0].kind == Kind::Identifier && pair[0].sym != sym::RETURN;
            pair[1].sym == sym::L_BRACKET && !ends_operand
        })
    }

    /// The functions that the line uses with no ranking of candidates: destructors, addresses and the like.
    fn unranked(&self, checked: &Checked<'a>) -> impl Iterator<Item = (Caller<'a>, At, &'a Function<'a>, How)> {
        let winner = |one: &Resolution<'a>| {
            if let Verdict::Best(index) = one.verdict { one.candidates[index].function } else { None }
        };
        let ranked: HashSet<_> = checked.resolutions.iter().filter_map(winner).collect();
        let uses = checked.holders.iter().flat_map(|(holder, uses)| uses.iter().map(|used| (holder.as_caller(), used)));
        uses.filter_map(move |(caller, used)| match used.what {
            Used::Function(function, how)
                if how != How::Vtable && self.line.contains(used.at) && !ranked.contains(function) =>
            {
                Some((caller, used.at, function, how))
            }
            _ => None,
        })
    }

    /// The failures that no table of candidates explains already.
    fn unresolved(&self, checked: &Checked<'a>) -> impl Iterator<Item = Unresolved> {
        let analysis = self.analysis;
        let in_holders = checked.holders.iter().flat_map(move |&(holder, ref uses)| {
            let fails_whole = matches!(holder, Defined::Function(function) if analysis.sema.body(function).is_err());
            uses.iter().filter_map(move |used| match used.what {
                Used::Failed(fail, span) if fails_whole || self.overlaps(span) => {
                    Some((Some(holder.as_caller()), fail))
                }
                _ => None,
            })
        });
        let is_explained = |&(caller, fail): &(Option<Caller<'a>>, Fail)| {
            let is_error = |one: &Resolution<'a>| match one.verdict {
                Verdict::Best(index) => {
                    one.candidates[index].function.is_some_and(|function| analysis.is_deleted(function))
                }
                _ => true,
            };
            checked.resolutions.iter().any(|one| (Some(one.caller), one.at) == (caller, fail.at) && is_error(one))
        };
        let all = checked.failures.iter().map(|&fail| (None, fail)).chain(in_holders);
        all.filter(move |failure| !is_explained(failure)).map(|(caller, fail)| Unresolved {
            caller: caller.map(|caller| analysis.described_caller(caller)),
            verdict: verdict(fail),
            reason: analysis.reason(fail),
        })
    }

    fn why_nothing(&self, checked: &Checked<'a>) -> &'static str {
        if checked.holders.is_empty() && self.is_in_template() && checked.has_gaps {
            "this line is in a template that no resolved code instantiates; `hdpp calls` lists what is not resolved"
        } else if checked.holders.is_empty() && self.is_in_template() {
            "this line is in a template that nothing instantiates; for a header, name a file that does with `--in`"
        } else if checked.holders.is_empty() {
            "this line is in no function or initializer, and no code that is checked resolves a call on it"
        } else {
            "there is no call on this line, other than in code that is discarded or never used"
        }
    }
}

/// The resolver may check an expression more than once.
fn distinct<T: Eq + std::hash::Hash + Clone>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|one| seen.insert(one.clone())).collect()
}
