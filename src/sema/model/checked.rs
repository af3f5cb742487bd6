//! Checked code: every name is resolved, and every conversion and implicit call is a node.
//!
//! Invariant: an expression's type is never a reference. What initializes a reference is a glvalue, and
//! what initializes an object is a prvalue of its type. `List`, `Designated` and `Overloads` wait for a
//! target type, and do not occur in a finished tree.

use super::{Constant, Declared, Fail, Field, Function, Ty, Variable};
use crate::source::Symbol;
use crate::syntax::ast::{self, At, Key, Operator, Span};

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Ty<'a>,
    pub category: Category,
    /// For a call, its name or operator.
    pub at: At,
    /// Where it starts, which is the place of a conversion of it.
    pub start: At,
    /// The innermost expression that it was made from. What the language adds has that of its operand, or none.
    pub syntax: Option<&'a ast::Expr<'a>>,
}

pub type Exprs<'a> = &'a [&'a Expr<'a>];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    Lvalue,
    Xvalue,
    Prvalue,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    /// A prvalue; or an lvalue, for a template parameter of reference or class type.
    Constant(Constant<'a>),
    /// The literal `0`, which is a null pointer constant as well; or `__null`.
    ZeroLiteral,
    /// Its code units, with the final null. An lvalue; or a prvalue that initializes an array, padded with zeros.
    String(&'a [u32]),
    /// The object, or what the reference is bound to. In a lambda it may be a captured one.
    Variable(&'a Variable<'a>),
    /// A pointer. In a lambda it is the captured one.
    This,
    Function(&'a Function<'a>),
    /// Of a glvalue. For a field of reference type, its referent.
    Field(&'a Expr<'a>, &'a Field<'a>),
    /// The direct base with this index, of a glvalue or of what a pointer, perhaps null, points to.
    Base(&'a Expr<'a>, usize),
    /// The inverse of one `Base`.
    Derived(&'a Expr<'a>),
    /// Lvalue-to-rvalue conversion. Of a class or array, it is a trivial copy.
    Read(&'a Expr<'a>),
    /// An array or function as a pointer.
    Decay(&'a Expr<'a>),
    /// A temporary, initialized from the prvalue.
    Materialize(&'a Expr<'a>),
    /// Between scalar prvalues: arithmetic types, enumerations, anything to `bool`, a null constant to a
    /// pointer, pointers to and from `void *`, pointers to members. To `void`, it discards any expression.
    Convert(&'a Expr<'a>),
    /// The same value or object, with other qualifiers or as an xvalue.
    Adjust(&'a Expr<'a>),
    /// The same object, which these tokens designate and which may be misaligned.
    Unaligned(&'a Expr<'a>, Span),
    /// `+ - ! ~` on a promoted prvalue, `*` on a pointer, `&` on an lvalue.
    Unary(Operator, &'a Expr<'a>),
    /// On prvalues after the usual conversions, but that a pointer is added to any integer, on either side.
    /// Also `&&`, `||`, the comma, and `.*` on a glvalue. A built-in `<=>` gives an `int`: -1, 0, 1, or 2 if unordered.
    Binary(Operator, &'a Expr<'a>, &'a Expr<'a>),
    /// With an operator, a compound assignment: it computes in the type of `value`, or for a shift or a pointer in
    /// that of `target`. `++` and `--` are such assignments; only a postfix one is a prvalue, the old value.
    Assign {
        operator: Option<Operator>,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    Conditional(&'a Expr<'a>, &'a Expr<'a>, &'a Expr<'a>),
    /// `object` is a glvalue of the function's class. Arguments past the parameters go to its `...`.
    Call {
        function: &'a Function<'a>,
        object: Option<&'a Expr<'a>>,
        arguments: Exprs<'a>,
        is_virtual: bool,
    },
    /// Through a pointer to a function, or with an object through a pointer to a member.
    IndirectCall {
        callee: &'a Expr<'a>,
        object: Option<&'a Expr<'a>>,
        arguments: Exprs<'a>,
    },
    /// With `zeroes`, the object is zero-initialized first.
    Construct {
        constructor: &'a Function<'a>,
        arguments: Exprs<'a>,
        zeroes: bool,
    },
    /// A kernel's call and its configuration.
    Launch(&'a Expr<'a>, Exprs<'a>),
    /// A builtin function, by its name.
    Builtin(Symbol, Exprs<'a>),
    /// A class's direct bases and then all its fields, or the first elements of an array or vector, whose
    /// others `filler` initializes. A closure object is one too.
    Aggregate {
        elements: Exprs<'a>,
        filler: Option<&'a Expr<'a>>,
    },
    /// A union with this member active.
    Union(&'a Field<'a>, &'a Expr<'a>),
    /// A `std::initializer_list` for the array, which is a glvalue. Its fields are a pointer and a length.
    InitializerList(&'a Expr<'a>),
    /// Zero-initialization, of any type.
    Zero,
    /// Default-initialization that does nothing.
    Uninitialized,
    /// A default argument, used by the call at `at`.
    DefaultArgument(&'a Expr<'a>),
    /// A default member initializer. `This` in it is the object being initialized.
    DefaultMember(&'a Expr<'a>),
    New(&'a New<'a>),
    Delete {
        operand: &'a Expr<'a>,
        deallocation: &'a Function<'a>,
        is_array: bool,
    },
    Throw(Option<&'a Expr<'a>>),
    /// GNU's `({ … })`, and its value.
    Statements(&'a [Statement<'a>], Option<&'a Expr<'a>>),
    /// What is no constant and calls nothing itself, such as a `reinterpret_cast`, with its evaluated operands.
    Runtime(Exprs<'a>),
    List(Exprs<'a>),
    Designated(Symbol, &'a Expr<'a>),
    Overloads(&'a Overloads<'a>),
}

#[derive(Clone, Copy)]
pub struct New<'a> {
    pub allocation: &'a Function<'a>,
    /// The placement arguments, without the size.
    pub placement: Exprs<'a>,
    /// For an array; `initializer` then has a known bound only if it is a list.
    pub length: Option<&'a Expr<'a>>,
    pub initializer: &'a Expr<'a>,
    /// What frees the storage if the initializer throws.
    pub deallocation: Option<&'a Function<'a>>,
}

/// A name of functions, before it is called or converted.
#[derive(Clone, Copy)]
pub struct Overloads<'a> {
    pub key: Key,
    pub functions: &'a [Declared<'a>],
    /// Explicit template arguments.
    pub arguments: Option<&'a [Written<'a>]>,
    pub object: Option<&'a Expr<'a>>,
    pub is_qualified: bool,
    /// A call also looks in the namespaces of its arguments, at what is declared before this token.
    pub adl: Option<At>,
    /// `&` has been applied.
    pub is_address: bool,
}

/// A template argument before it has met its parameter.
#[derive(Clone, Copy)]
pub enum Written<'a> {
    Ready(super::Arg<'a>),
    Expr(&'a Expr<'a>),
    /// An injected-class-name, which is a type or a template as the parameter requires.
    Injected(Ty<'a>, &'a super::Template<'a>),
}

pub struct Body<'a> {
    /// Those of the definition, which `statement` refers to.
    pub parameters: &'a [&'a Variable<'a>],
    /// For a constructor, in the order in which they run.
    pub initializers: &'a [(Subobject<'a>, Answered<'a>)],
    pub statement: Statement<'a>,
}

/// An initializer, or why the tokens could not be checked.
pub type Answered<'a> = Result<&'a Expr<'a>, (Fail, Span)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subobject<'a> {
    /// A delegating constructor's.
    Whole,
    /// A direct base, by its index.
    Base(usize),
    /// A virtual base that is not a direct one.
    VirtualBase(&'a super::Class<'a>),
    /// It may belong to an anonymous union in the class.
    Field(&'a Field<'a>),
}

#[derive(Clone, Copy)]
pub enum Statement<'a> {
    Expr(&'a Expr<'a>),
    /// Its scope is the rest of the block.
    Declare(&'a Variable<'a>),
    Block(&'a [Statement<'a>]),
    /// Only the chosen branch of an `if constexpr` is kept, with no `If` around it.
    If(&'a Expr<'a>, &'a Statement<'a>, Option<&'a Statement<'a>>),
    /// `if consteval`
    IfConstant(&'a Statement<'a>, Option<&'a Statement<'a>>),
    /// `body`, then `step`, for ever. The condition is an `If` with a `Break`, in the one or the other.
    Loop {
        body: &'a Statement<'a>,
        step: Option<&'a Statement<'a>>,
    },
    Switch(&'a Expr<'a>, &'a Statement<'a>),
    /// The first and last value.
    Case(i128, i128),
    Default,
    Label,
    Break,
    Continue,
    /// The initializer of the result.
    Return(Option<&'a Expr<'a>>),
    /// The keyword, the block and the handlers.
    Try(At, &'a Statement<'a>, &'a [Statement<'a>]),
    Goto,
    /// Its first token, and the operands, each with the token of its constraint. A clobber has only its token.
    Asm(At, &'a [(At, Option<&'a Expr<'a>>)]),
    /// The tokens could not be checked.
    Failed(Fail, Span),
}

impl<'a> Expr<'a> {
    pub fn is_lvalue(&self) -> bool {
        self.category == Category::Lvalue
    }

    pub fn is_prvalue(&self) -> bool {
        self.category == Category::Prvalue
    }

    pub fn list(&self) -> Option<Exprs<'a>> {
        if let ExprKind::List(elements) = self.kind { Some(elements) } else { None }
    }

    pub fn overloads(&self) -> Option<&'a Overloads<'a>> {
        if let ExprKind::Overloads(overloads) = self.kind { Some(overloads) } else { None }
    }

    pub fn is_null_constant(&self) -> bool {
        matches!(self.kind, ExprKind::ZeroLiteral) || self.ty.is(super::Fundamental::NullPointer)
    }
}

/// The explicit arguments of a function template's name, as far as they are known.
pub type Explicit<'a> = Option<&'a [Written<'a>]>;
