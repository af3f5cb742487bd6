//! What a kernel loop shares with the code around it, and the atomic statements in its body.

use super::{TemplateArgument, This};
use crate::sema::model::Level;
use crate::source::Symbol;
use crate::syntax::ast::{At, ClauseKind, Combiner, Operator, Span};

/// A kernel loop. The fields that a closure has too mean the same.
#[derive(Clone, Debug)]
pub struct Loop {
    pub pragma: Span,
    pub clauses: Vec<(ClauseKind, Span)>,
    pub levels: Vec<Level>,
    pub arguments: Vec<TemplateArgument>,
    pub variables: Vec<Shared>,
    pub pointers: Vec<Pointer>,
    pub constants: Vec<Symbol>,
    pub this: Option<This>,
    pub declared_types: Vec<(Span, Symbol)>,
    /// Each `__func__` in the body, and its value.
    pub function_names: Vec<At>,
    pub function: String,
    /// It stands in another loop, or in a lambda that is moved.
    pub is_nested: bool,
    pub is_openmp: bool,
    /// OpenMP's private variables, each with whether it starts as a copy.
    pub privates: Vec<(Symbol, bool)>,
    /// The host can compile the body.
    pub runs_on_host: bool,
    pub is_emitted: bool,
    /// The declarations of the internal functions that the body calls, which would then seem unused.
    pub callees: Vec<At>,
}

/// A variable from outside a kernel loop. With no name, it is `*this`.
#[derive(Clone, Copy, Debug)]
pub struct Shared {
    pub name: Option<Symbol>,
    pub is_pack: bool,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Copied,
    /// The same, but hdpp cannot tell that nothing writes the copy, so the kernel checks that.
    Guarded,
    /// It is copied to device memory, and back.
    Staged,
    /// The device uses the host's, under `--managed`.
    Referenced,
    Reduced(Combiner),
}

/// One that the body of a kernel loop follows, in a variable or a counter.
#[derive(Clone, Debug)]
pub struct Pointer {
    pub variable: Option<Symbol>,
    /// That of the variable in the instantiations that have the pointer. None if the variable is one.
    pub size: Option<u64>,
    pub offset: u64,
    pub path: String,
    pub is_function: bool,
}

/// The statement after OpenMP's `atomic`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Atomic {
    pub place: Span,
    /// None if it only reads. With no operand, that is 1.
    pub operator: Option<Operator>,
    pub operand: Option<Span>,
    /// The operand stands on the left.
    pub is_reversed: bool,
    /// What gets the value, and whether that is the one after the update.
    pub capture: Option<(Span, bool)>,
    pub is_ordered: bool,
}
