//! Kernel loops. The body of one is the body of a lambda that captures by reference, so each name keeps its type.

use super::{Statement, Variable};
use crate::source::Symbol;
use crate::syntax::ast::{self, At, Combiner, Operator, Span};

pub struct KernelLoop<'a> {
    pub syntax: &'a ast::KernelLoop<'a>,
    /// The loops that are collapsed, outermost first.
    pub levels: &'a [Level],
    /// What stands in the body for the counter of each level that has one.
    pub counters: &'a [&'a Variable<'a>],
    /// The same for each reduction variable.
    pub reductions: &'a [(&'a Variable<'a>, Combiner)],
    /// The same for OpenMP's private variables, each with whether it starts as a copy.
    pub privates: &'a [(&'a Variable<'a>, bool)],
    /// The ranges of the other levels.
    pub ranges: &'a [&'a super::Expr<'a>],
    /// What the device runs besides the body: it declares the elements of ranges, and combines partial results.
    pub(in crate::sema) prologue: &'a [Statement<'a>],
}

impl<'a> KernelLoop<'a> {
    /// The variables that hide, in the body, those of their names.
    pub fn own_variables(&self) -> impl Iterator<Item = &'a Variable<'a>> + use<'a> {
        let reduced = self.reductions.iter().map(|own| own.0);
        self.counters.iter().copied().chain(reduced).chain(self.privates.iter().map(|own| own.0))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Level {
    /// From `for` to the closing parenthesis.
    pub header: Span,
    pub body: Span,
    pub form: Form,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Counted {
        counter: Symbol,
        condition: Span,
        /// With the counter on its left.
        relation: Operator,
        bound: Span,
        step: Span,
        /// None for `++` and `--`.
        amount: Option<Span>,
        subtracts: bool,
        /// The header assigns a counter that is declared outside.
        is_outer: bool,
    },
    Range {
        declaration: Span,
        range: Span,
        /// It is a `std::initializer_list`, whose elements are local.
        is_list: bool,
    },
}

#[derive(Clone, Debug)]
pub struct LoopFault {
    pub rule: LoopRule,
    pub at: At,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopRule {
    Clause,
    Depth,
    Nest,
    Counted,
    Rectangular,
    Jump,
    Reduction,
    Write,
    Container,
    Io,
    /// It is sound, but has no lowering.
    Unsupported,
    /// The resolver has failed on a clause or a header.
    Unchecked,
}
