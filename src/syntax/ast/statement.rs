//! Statements ([stmt]).

use super::{At, Declaration, Expr, Parameter, Span};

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
