//! Expressions ([expr]).

use super::{Argument, At, Function, Initializer, Name, Packs, Parameter, Span, Statement, TemplateHead, Type};
use crate::source::Symbol;

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    /// Its operator, keyword or opening bracket; for a name or a member access, the last identifier.
    pub at: At,
    pub span: Span,
}

impl Expr<'_> {
    pub fn without_parentheses(mut self: &Self) -> &Self {
        while let ExprKind::Paren(inner) = self.kind {
            self = inner;
        }
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// The token at `at`, perhaps with a user-defined suffix. So is a character.
    Number,
    Character,
    /// All the tokens of `span`.
    String,
    Bool(bool),
    Nullptr,
    This,
    /// Also `__func__`, `__null` and builtin functions. As a callee it may turn out to be a type.
    Name(&'a Name<'a>),
    Paren(&'a Expr<'a>),
    /// A braced list, as an argument, an initializer or an operand.
    List(&'a [Expr<'a>]),
    /// `.name = value` or `.name{…}` in a list.
    Designated(Symbol, &'a Expr<'a>),
    /// `pattern...` among arguments or in a list.
    Expansion(&'a Expr<'a>, Packs<'a>),
    /// `(left op ... op right)`; `pack_is_left` tells which operand holds the packs.
    Fold {
        operator: Operator,
        left: Option<&'a Expr<'a>>,
        right: Option<&'a Expr<'a>>,
        pack_is_left: bool,
        packs: Packs<'a>,
    },
    Prefix(Operator, &'a Expr<'a>),
    Postfix(Operator, &'a Expr<'a>),
    /// Also assignments, the comma, `.*`, `->*` and subscripts.
    Binary(Operator, &'a Expr<'a>, &'a Expr<'a>),
    /// The middle operand is missing in GNU's `a ?: b`.
    Conditional(&'a Expr<'a>, Option<&'a Expr<'a>>, &'a Expr<'a>),
    /// Also `T(x)` where `T` is a bare name.
    Call(&'a Expr<'a>, &'a [Expr<'a>]),
    /// `callee<<<configuration>>>(arguments)`
    Launch {
        callee: &'a Expr<'a>,
        configuration: &'a [Expr<'a>],
        arguments: &'a [Expr<'a>],
    },
    Member {
        object: &'a Expr<'a>,
        arrow: bool,
        name: &'a Name<'a>,
    },
    /// `T{…}`, `int(…)`, `typename T::x(…)` or a compound literal.
    Construct(&'a Type<'a>, Initializer<'a>),
    Cast(Cast, &'a Type<'a>, &'a Expr<'a>),
    Sizeof(&'a Argument<'a>),
    Alignof(&'a Argument<'a>),
    Typeid(&'a Argument<'a>),
    SizeofPack(Symbol),
    Noexcept(&'a Expr<'a>),
    New(&'a New<'a>),
    Delete {
        global: bool,
        array: bool,
        operand: &'a Expr<'a>,
    },
    Throw(Option<&'a Expr<'a>>),
    Lambda(&'a Lambda<'a>),
    Requires(&'a [Parameter<'a>], &'a [Requirement<'a>]),
    /// A builtin that takes types, by the token at `at`: `__is_same(A, B)`, `__builtin_va_arg(list, T)`,
    /// `__builtin_bit_cast(T, x)`, `__builtin_offsetof(T, a.b)`. See `syntax::takes_types`.
    Builtin(&'a [Argument<'a>]),
    /// GNU's `({ … })`.
    Statements(&'a [Statement<'a>]),
    /// GNU's `__real__ x` and `__imag__ x`.
    ComplexPart(&'a Expr<'a>),
    /// GNU's `&&label`.
    LabelAddress,
    /// `co_await` or `co_yield`.
    Suspend(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// `(T) x`
    Explicit,
    Static,
    Const,
    Reinterpret,
    Dynamic,
}

#[derive(Clone, Copy, Debug)]
pub struct New<'a> {
    pub global: bool,
    pub placement: &'a [Expr<'a>],
    /// For `new T[n]`, an array whose bound need not be constant.
    pub ty: &'a Type<'a>,
    pub initializer: Initializer<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Lambda<'a> {
    /// `=` or `&`, if there is a default.
    pub default: Option<CaptureBy>,
    pub captures: &'a [Capture<'a>],
    /// Written and invented parameters, if it is generic.
    pub head: Option<&'a TemplateHead<'a>>,
    /// Named `operator()` at the `[`, and `const` unless it is `mutable`.
    pub function: &'a Function<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureBy {
    Copy,
    Reference,
}

#[derive(Clone, Copy, Debug)]
pub struct Capture<'a> {
    /// `this` is by reference and `*this` by copy.
    pub by: CaptureBy,
    pub name: Symbol,
    pub at: At,
    pub initializer: Initializer<'a>,
    /// Set for `xs...` and `...xs = init`.
    pub packs: Option<Packs<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Requirement<'a> {
    /// A simple or compound requirement; `concept` follows the `->`.
    Expr {
        expr: &'a Expr<'a>,
        noexcept: bool,
        concept: Option<&'a Name<'a>>,
    },
    Type(&'a Type<'a>),
    Nested(&'a Expr<'a>),
}

macro_rules! operators {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Operator { $($name),* }

        impl Operator {
            pub fn spelling(self) -> &'static str {
                match self { $(Self::$name => $text),* }
            }

            pub fn from_spelling(text: &[u8]) -> Option<Self> {
                match str::from_utf8(text).ok()? { $($text => Some(Self::$name),)* _ => None }
            }
        }
    };
}

operators! {
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Caret "^" Amp "&" Pipe "|" Shl "<<" Shr ">>"
    Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
    CaretAssign "^=" AmpAssign "&=" PipeAssign "|=" ShlAssign "<<=" ShrAssign ">>="
    Equal "==" NotEqual "!=" Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" Spaceship "<=>"
    And "&&" Or "||" Not "!" Tilde "~" Increment "++" Decrement "--" Comma "," Arrow "->" ArrowStar "->*" DotStar ".*"
    Call "()" Subscript "[]" New "new" NewArray "new[]" Delete "delete" DeleteArray "delete[]" CoAwait "co_await"
}

impl Operator {
    /// The operator that a compound assignment applies.
    pub fn compounded(self) -> Option<Self> {
        Some(match self {
            Self::PlusAssign => Self::Plus,
            Self::MinusAssign => Self::Minus,
            Self::StarAssign => Self::Star,
            Self::SlashAssign => Self::Slash,
            Self::PercentAssign => Self::Percent,
            Self::CaretAssign => Self::Caret,
            Self::AmpAssign => Self::Amp,
            Self::PipeAssign => Self::Pipe,
            Self::ShlAssign => Self::Shl,
            Self::ShrAssign => Self::Shr,
            _ => return None,
        })
    }

    pub fn is_relational(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}
