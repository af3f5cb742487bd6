//! Overload resolution ([over.match]): gather candidates, drop those that are not viable, find the best.
//!
//! Invariant: every candidate that does not win keeps the one rule that removed it, so that any call can
//! be explained. A [`Policy`] may reject, prune and break ties; no other rule here is foreign to C++.

mod address;
mod best;
mod builtin;
mod candidate;
mod journal;
mod operator;

use std::cmp::Ordering;

pub use best::Rule;
pub(super) use journal::Journal;
pub use journal::Resolution;

pub use super::conversion::{Conversion, Rank, Sequence, Standard};
use super::prelude::*;

/// What a dialect of C++ adds to the choice between functions.
pub trait Policy {
    /// Whether two declarations with one signature declare two functions.
    fn are_distinct<'a>(&self, sema: &Sema<'a>, one: &Site<'a>, other: &Site<'a>) -> bool;

    /// Whether an explicit specialization or instantiation may be one of this template, if their types agree.
    fn may_specialize(&self, template: &ast::Function, specialization: &ast::Function) -> bool;

    /// Whether a member with the signature of a base's virtual function only hides that.
    fn hides(&self, own: &ast::Function, base: &ast::Function) -> bool;

    fn standing<'a>(&self, sema: &Sema<'a>, caller: Caller<'a>, callee: &'a Function<'a>) -> Answer<Standing>;

    /// Whether a viable candidate removes another, however well that one matches.
    fn prunes(&self, survivor: Standing, other: Standing) -> bool;

    /// The value of a trait that the dialect adds, if `name` is one.
    fn type_trait(&self, name: &[u8], ty: Ty) -> Option<bool>;

    /// An order that counts before conversions. `Greater` is better.
    fn precedes(&self, one: Standing, other: Standing) -> Ordering;
}

/// A callee as one caller sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    pub is_admissible: bool,
    /// The greater wins if nothing else separates two candidates.
    pub preference: u8,
    /// Every caller sees the callee in this way.
    pub is_neutral: bool,
    /// For the policy's own use.
    pub mark: bool,
}

/// What kind of call is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Call,
    /// The name denotes one function, so there is nothing to resolve and no say for the policy.
    Direct,
    /// The first argument is the object of member candidates.
    Operator,
    Constructor,
    /// The one argument is the object of conversion functions.
    Conversion,
}

/// Which arguments may undergo a user-defined conversion ([over.best.ics]).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Conversions {
    All,
    NoUserForFirst,
    /// Not for a first parameter of the constructor's own class.
    NoUserForCopy,
    /// For such a parameter, even an explicit one.
    ExplicitForCopy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    /// `operator==` or `operator<=>` for another comparison.
    Rewritten,
    Reversed,
    /// A call through the pointer that this conversion function gives.
    Surrogate,
}

#[derive(Clone)]
pub struct Candidate<'a> {
    /// The function or, once deduction has succeeded, the specialization. None for a built-in operator.
    pub function: Option<&'a Function<'a>>,
    /// Those of a built-in operator.
    pub parameters: &'a [Ty<'a>],
    pub form: Form,
    /// In the order of the operands, the object first. They stop where one fails.
    pub conversions: SmallVec<[Sequence<'a>; 2]>,
    /// None for the winner, and for those that tie.
    pub loss: Option<Loss>,
    /// Known once it is viable.
    pub standing: Option<Standing>,
    /// From a conversion function's result to the target.
    pub(super) after: Option<Standard<'a>>,
    member: Option<Declared<'a>>,
}

/// Why a candidate did not win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Arity,
    Explicit,
    Deduction(Fail),
    Constraints,
    /// The operand with this index does not convert.
    Conversion(usize),
    /// A conversion function's result does not suit.
    Result,
    /// The language leaves it out, as it does a deleted move constructor.
    Excluded(&'static str),
    Inadmissible,
    /// By the candidate with this index.
    Pruned(usize),
    Beaten(usize, Rule),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Best(usize),
    NoneViable,
    Ambiguous,
}

pub(super) struct Candidates<'s, 'a> {
    sema: &'s Sema<'a>,
    role: Role,
    key: Key,
    object: Option<&'a Expr<'a>>,
    arguments: List<&'a Expr<'a>>,
    at: At,
    pub allows_explicit: bool,
    /// The class in which members were looked up.
    pub naming: Option<&'a Class<'a>>,
    pub all: Vec<Candidate<'a>>,
    /// The functions and templates that have been added in each form.
    seen: hashbrown::HashSet<(&'a Function<'a>, Form)>,
    /// What C++ alone says, if the policy has had a say.
    plain: Option<Verdict>,
    /// The journal's count of refusals before any candidate was added.
    refusals: u64,
}

impl<'s, 'a> Candidates<'s, 'a> {
    pub fn new(
        sema: &'s Sema<'a>,
        role: Role,
        key: Key,
        object: Option<&'a Expr<'a>>,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Self {
        let (all, seen, arguments) = (Vec::new(), Default::default(), arguments.into());
        Self {
            sema,
            role,
            key,
            object,
            arguments,
            at,
            allows_explicit: true,
            naming: None,
            all,
            seen,
            plain: None,
            refusals: sema.journal.refusals.get(),
        }
    }

    pub fn arguments(&self) -> &[&'a Expr<'a>] {
        &self.arguments
    }

    /// The same call, reported at another token.
    pub fn placed(self, at: At) -> Self {
        Self { at, ..self }
    }

    /// The best candidate, if it may be used.
    pub fn choose(mut self) -> Answer<Candidate<'a>> {
        let verdict = self.rank()?;
        self.conclude(verdict)
    }

    /// Whether ordinary functions fail on arguments that no template has had a part in.
    fn is_plain_mismatch(&self) -> bool {
        let is_plain = |candidate: &Candidate| {
            candidate.loss != Some(Loss::Inadmissible)
                && candidate.function.is_some_and(|function| !function.is_template() && !function.env.is_templated())
        };
        let is_simple = |argument: &&Expr| {
            argument.ty.fundamental().is_some()
                || argument.ty.class().is_some_and(|class| class.specializes().is_none())
        };
        self.all.iter().all(is_plain) && self.arguments.iter().all(is_simple)
    }

    fn why_none_is_viable(&self) -> &'static str {
        match self.role {
            Role::Call | Role::Direct if !self.all.is_empty() && self.is_plain_mismatch() => fault::NO_MATCH,
            Role::Conversion if self.is_plain_mismatch() => fault::NO_CONVERSION,
            _ if self.sema.journal.refusals.get() > self.refusals => fault::SUBSTITUTION,
            _ => "no function matches this call",
        }
    }

    pub fn conclude(mut self, verdict: Verdict) -> Answer<Candidate<'a>> {
        let (sema, at) = (self.sema, self.at);
        self.record(verdict);
        let best = match verdict {
            Verdict::Best(index) => self.all.swap_remove(index),
            Verdict::NoneViable => return ill_formed(at, self.why_none_is_viable()),
            Verdict::Ambiguous => return ill_formed(at, fault::AMBIGUOUS),
        };
        if let Some(function) = best.function
            && sema.is_deleted(function)?
        {
            return ill_formed(at, fault::DELETED);
        }
        if let Some(member) = &best.member
            && let Some(naming) = self.naming.or(member.class)
        {
            sema.check_access(member, naming, at)?;
        }
        Ok(best)
    }
}
