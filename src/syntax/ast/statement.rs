//! Statements ([stmt]).

use super::{At, Declaration, Expr, Operator, Parameter, Span};

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    Declarations(&'a [Declaration<'a>]),
    Block(&'a [Statement<'a>]),
    /// `if consteval` has no condition; its branches are swapped for `if !consteval`.
    If {
        is_constexpr: bool,
        init: Option<&'a Statement<'a>>,
        condition: Option<Test<'a>>,
        then: &'a Statement<'a>,
        otherwise: Option<&'a Statement<'a>>,
    },
    Switch {
        init: Option<&'a Statement<'a>>,
        condition: Test<'a>,
        body: &'a Statement<'a>,
    },
    /// A label is a statement of its own, before the one that it marks. GNU's `case a ... b` has a last value.
    Case(&'a Expr<'a>, Option<&'a Expr<'a>>),
    Default,
    Label,
    /// Also a `while`.
    For {
        init: Option<&'a Statement<'a>>,
        condition: Option<Test<'a>>,
        step: Option<&'a Expr<'a>>,
        body: &'a Statement<'a>,
    },
    Do(&'a Statement<'a>, &'a Expr<'a>),
    /// `variable` is a variable or structured binding with no initializer.
    RangeFor {
        init: Option<&'a Statement<'a>>,
        variable: &'a Declaration<'a>,
        colon: At,
        range: &'a Expr<'a>,
        body: &'a Statement<'a>,
    },
    KernelLoop(&'a KernelLoop<'a>),
    Break,
    Continue,
    Goto,
    Return(Option<&'a Expr<'a>>),
    CoReturn(Option<&'a Expr<'a>>),
    Try(&'a Statement<'a>, &'a [Handler<'a>]),
    /// Outputs, then inputs, each with the token of its constraint.
    Asm(&'a [(At, Option<&'a Expr<'a>>)]),
    /// Not understood from this token on. It ends at the next `;` or closing brace.
    Unknown(At),
}

/// The condition of an `if`, a `switch` or a loop.
#[derive(Clone, Copy, Debug)]
pub enum Test<'a> {
    Expr(&'a Expr<'a>),
    Variable(&'a Declaration<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Handler<'a> {
    /// None for `catch (...)`.
    pub parameter: Option<&'a Parameter<'a>>,
    pub body: &'a Statement<'a>,
}

/// A `for` statement under `#pragma hdpp kernel for`.
#[derive(Clone, Copy, Debug)]
pub struct KernelLoop<'a> {
    pub pragma: Span,
    pub is_openmp: bool,
    /// None if they are not understood.
    pub clauses: Option<&'a [Clause<'a>]>,
    pub nest: &'a Statement<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Clause<'a> {
    pub kind: ClauseKind,
    /// One expression, or names of variables.
    pub operands: &'a [Expr<'a>],
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Collapse,
    Reduction(Combiner),
    Grid,
    Block,
    Stream,
    /// OpenMP's `if`.
    When,
    Private,
    FirstPrivate,
}

/// The operator of a reduction. `runtime_loops.h` has a class of each name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combiner {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
    All,
    Any,
}

impl Combiner {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
            _ => self.operators().1.spelling(),
        }
    }

    pub fn from_spelling(text: &[u8]) -> Option<Self> {
        use Combiner::*;
        [Sum, Product, Min, Max, And, Or, Xor, All, Any].into_iter().find(|own| own.spelling().as_bytes() == text)
    }

    /// The compound assignment that combines two values, if there is one, and the plain operator.
    pub fn operators(self) -> (Option<Operator>, Operator) {
        match self {
            Self::Sum => (Some(Operator::PlusAssign), Operator::Plus),
            Self::Product => (Some(Operator::StarAssign), Operator::Star),
            Self::Min | Self::Max => (None, Operator::Less),
            Self::And => (Some(Operator::AmpAssign), Operator::Amp),
            Self::Or => (Some(Operator::PipeAssign), Operator::Pipe),
            Self::Xor => (Some(Operator::CaretAssign), Operator::Caret),
            Self::All => (None, Operator::And),
            Self::Any => (None, Operator::Or),
        }
    }
}
