//! Every call of a unit, once for each instantiation of the function that it is in.

mod divergent;
mod text;

use divergent::OtherSide;
pub use divergent::divergent;
use hashbrown::HashMap;
use serde::Serialize;
pub use text::Listing;

use super::Place;
use crate::cuda::{Analysis, CallGraph, FunctionTarget, Node, Side};
use crate::sema::model::{Caller, Fail, FailKind, Function};
use crate::sema::overload::Verdict as Ranked;
use crate::sema::roots::Defined;
use crate::sema::uses::{How, Used, Uses};
use crate::syntax::ast::{At, Key, Span};

/// One call, in one instantiation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// That of the called name or operator.
    #[serde(flatten)]
    pub place: Place,
    /// None unless the call is resolved.
    pub callee: Option<Named>,
    /// None if the declaration that holds the call is not understood.
    pub caller: Option<Named>,
    /// The kind of call.
    pub kind: CallKind,
    /// Whether the callee is known.
    pub verdict: Verdict,
    /// The side that makes the call.
    pub side: Side,
    /// Whether the caller is compiled for this side.
    pub emitted: bool,
    /// Why it is not resolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// What plain nvcc, which ranks without regard to targets, does if that is something else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nvcc: Option<Alternative>,
    /// What the other side does instead. Only `hdpp calls --divergent` looks for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) other_side: Option<OtherSide>,
}

/// A function, or a variable whose initializer makes a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// Qualified, with template arguments.
    pub name: String,
    /// Where its definition names it. None for a builtin.
    pub file: Option<String>,
    /// The line in `file`.
    pub line: Option<u32>,
    /// None if hdpp cannot tell.
    pub target: Option<FunctionTarget>,
    /// Where it is first declared, unless the toolkit does that, which has other declarations for each side.
    #[serde(skip)]
    declared: Option<Place>,
}

impl Named {
    /// Whether the other side's function is this one, though its definition may stand elsewhere.
    fn is_same(&self, other: &Self) -> bool {
        self == other || self.name == other.name && self.declared == other.declared
    }
}

/// How a function is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CallKind {
    Call,
    /// It may run an overrider of the callee.
    Virtual,
    Launch,
    Constructor,
    Destructor,
    Conversion,
    /// The function is named but not called.
    Address,
}

/// The three answers of the resolver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Resolved,
    IllFormed,
    /// hdpp cannot tell.
    Undecided,
}

/// Why code is ill-formed or undecided, and where the trouble lies.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Reason {
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
}

/// What plain nvcc makes of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Alternative {
    /// None if it takes a built-in operator or finds the call ambiguous.
    pub callee: Option<Named>,
    pub ambiguous: bool,
}

impl<'a> Analysis<'_, 'a> {
    pub(crate) fn named(&self, defined: Defined<'a>) -> Named {
        let (name, place) = match defined {
            Defined::Function(function) => (self.sema.function_name(function), self.function_place(function)),
            Defined::Variable(variable) => (self.sema.variable_name(variable), Some(self.place(variable.at))),
        };
        let target = self.rules.caller_target(self.sema, defined.as_caller()).ok().map(|judged| judged.target);
        let at = match defined {
            Defined::Function(function) => function.at,
            Defined::Variable(variable) => variable.at,
        };
        let declared = (!self.rules.regions.is_in_toolkit(at)).then(|| self.place(at));
        Named {
            name,
            line: place.as_ref().map(|place| place.line),
            file: place.map(|place| place.file),
            target,
            declared,
        }
    }

    pub(crate) fn reason(&self, fail: Fail) -> Reason {
        Reason { message: fail.why.into(), place: self.place(fail.at) }
    }

    pub(crate) fn calls(&self, graph: &CallGraph<'a>) -> Vec<Call> {
        let of_attributes = |node: &Node<'a>| Some(Uses::of_attributes(self.sema, node.defined.function()?));
        let in_attributes: Vec<_> = graph.nodes.iter().map(|node| of_attributes(node).unwrap_or_default()).collect();
        let mut alternatives = HashMap::new();
        for resolution in self.sema.take_resolutions() {
            let Some(plain) = self.verdict_of_nvcc(&resolution) else { continue };
            let callee = if let Ranked::Best(index) = plain { resolution.candidates[index].function } else { None };
            let chosen =
                if let Ranked::Best(index) = resolution.verdict { resolution.candidates[index].function } else { None };
            let alternative = Alternative {
                callee: callee.map(|function| self.named(Defined::Function(function))),
                ambiguous: plain == Ranked::Ambiguous,
            };
            alternatives.insert((resolution.caller, resolution.at, chosen), alternative);
        }
        let mut names = HashMap::new();
        let mut named = |defined| names.entry(defined).or_insert_with(|| self.named(defined)).clone();
        let mut calls = Vec::new();
        for &(fail, span) in &graph.failures {
            calls.extend(self.unresolved(fail, span));
        }
        for (node, in_attributes) in graph.nodes.iter().zip(&in_attributes) {
            let (caller, first): (Caller, _) = (node.defined.as_caller(), calls.len());
            for used in in_attributes.iter().chain(node.uses.iter()) {
                let nvcc = |at, chosen| alternatives.get(&(caller, at, chosen)).cloned();
                match used.what {
                    Used::Function(_, How::Vtable) | Used::Variable(_) | Used::Lambda(_) | Used::Construct(_) => {}
                    Used::Function(function, how) => {
                        let call = self.call_at(used.at, Verdict::Resolved);
                        calls.push(Call {
                            callee: Some(named(Defined::Function(function))),
                            kind: kind(function, how),
                            nvcc: nvcc(used.at, Some(function)),
                            ..call
                        });
                    }
                    Used::Failed(fail, span) => {
                        let is_ill_formed = |call: &Call| call.verdict == Verdict::IllFormed;
                        calls.extend(
                            self.unresolved(fail, span).map(|call| Call {
                                nvcc: nvcc(fail.at, None).filter(|_| is_ill_formed(&call)),
                                ..call
                            }),
                        );
                    }
                }
            }
            for call in &mut calls[first..] {
                (call.caller, call.emitted) = (Some(named(node.defined)), node.is_emitted);
            }
        }
        calls
    }

    fn call_at(&self, at: At, verdict: Verdict) -> Call {
        Call {
            place: self.place(at),
            callee: None,
            caller: None,
            kind: CallKind::Call,
            verdict,
            side: self.rules.side,
            emitted: false,
            reason: None,
            nvcc: None,
            other_side: None,
        }
    }

    /// An entry for each line of `span`, since any of them may hold a call.
    fn unresolved(&self, fail: Fail, span: Span) -> impl Iterator<Item = Call> {
        let mut tokens: Vec<_> = (span.start..span.end.max(span.start + 1)).map(|at| (self.place(at), at)).collect();
        tokens.dedup_by(|(next, at), (kept, first)| {
            let is_same_line = (&next.file, next.line) == (&kept.file, kept.line);
            if is_same_line && *at == fail.at {
                *first = *at;
            }
            is_same_line
        });
        let is_at_fault = move |at| fail.kind == FailKind::IllFormed && (at == fail.at || !span.contains(fail.at));
        tokens.into_iter().map(move |(_, at)| Call {
            reason: Some(self.reason(fail)),
            ..self.call_at(at, if is_at_fault(at) { Verdict::IllFormed } else { Verdict::Undecided })
        })
    }
}

pub(super) fn verdict(fail: Fail) -> Verdict {
    if fail.kind == FailKind::IllFormed { Verdict::IllFormed } else { Verdict::Undecided }
}

pub(super) fn kind(function: &Function, how: How) -> CallKind {
    match (how, function.key) {
        (How::Address | How::Vtable, _) => CallKind::Address,
        (How::Launch, _) => CallKind::Launch,
        (_, Key::Constructor) => CallKind::Constructor,
        (_, Key::Destructor) => CallKind::Destructor,
        (_, Key::Conversion) => CallKind::Conversion,
        (How::VirtualCall(_), _) => CallKind::Virtual,
        (How::Call, _) => CallKind::Call,
    }
}
