//! The syntax tree. It lives in one arena, and no node owns anything.
//!
//! Invariant: names are as written. The same tree serves every instantiation of a template, so nothing in
//! it depends on what a name denotes, beyond the choices that the grammar forces.

mod declaration;
mod expression;
mod statement;

pub use declaration::*;
pub use expression::*;
pub use statement::*;

use crate::source::{Id, Symbol};

/// The index of a token of the unit.
pub type At = u32;

/// Tokens from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: At,
    pub end: At,
}

impl Span {
    pub fn contains(self, at: At) -> bool {
        self.tokens().contains(&at)
    }

    pub fn tokens(self) -> std::ops::Range<At> {
        self.start..self.end
    }

    pub fn token(at: At) -> Self {
        Self { start: at, end: at + 1 }
    }
}

impl From<std::ops::Range<At>> for Span {
    fn from(tokens: std::ops::Range<At>) -> Self {
        Self { start: tokens.start, end: tokens.end }
    }
}

const INVENTED: usize = 1 << 31;

/// The name of the template parameter that the `auto` at `at` invents ([dcl.fct]). It has no spelling.
pub fn invented(at: At) -> Symbol {
    Symbol::from_index(INVENTED | at as usize)
}

pub fn is_invented(name: Symbol) -> bool {
    name.index() & INVENTED != 0
}

/// A possibly qualified name, such as `::a::b<int>::c<2>`.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub root: Root<'a>,
    pub qualifiers: &'a [Segment<'a>],
    pub id: Unqualified<'a>,
    /// The first token of `id`.
    pub at: At,
    pub arguments: Option<&'a [Argument<'a>]>,
    /// Whether `typename` precedes it.
    pub says_typename: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Root<'a> {
    None,
    Global,
    Decltype(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    pub name: Symbol,
    pub at: At,
    pub arguments: Option<&'a [Argument<'a>]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Unqualified<'a> {
    /// Empty for something unnamed.
    Identifier(Symbol),
    Operator(Operator),
    Conversion(&'a Type<'a>),
    /// `operator""_x`, by its suffix.
    Literal(Symbol),
    /// Only in a declarator.
    Constructor,
    /// The type after the `~`.
    Destructor(&'a Type<'a>),
}

/// What declarations are filed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Identifier(Symbol),
    Operator(Operator),
    Conversion,
    Literal(Symbol),
    Constructor,
    Destructor,
    /// The deduction guides of a class template.
    Guide(Symbol),
}

impl Name<'_> {
    pub fn is_qualified(&self) -> bool {
        !self.qualifiers.is_empty() || !matches!(self.root, Root::None)
    }

    pub fn identifier(&self) -> Option<Symbol> {
        if let Unqualified::Identifier(name) = self.id { Some(name) } else { None }
    }

    pub fn key(&self) -> Key {
        self.id.key()
    }
}

impl Unqualified<'_> {
    pub fn key(self) -> Key {
        match self {
            Unqualified::Identifier(name) => Key::Identifier(name),
            Unqualified::Operator(operator) => Key::Operator(operator),
            Unqualified::Conversion(_) => Key::Conversion,
            Unqualified::Literal(suffix) => Key::Literal(suffix),
            Unqualified::Constructor => Key::Constructor,
            Unqualified::Destructor(_) => Key::Destructor,
        }
    }
}

/// The packs that a `...` expands: template parameters, function parameters and init-captures, each once.
pub type Packs<'a> = &'a [Symbol];

/// A template argument, or an operand that may be a type or an expression.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub kind: ArgumentKind<'a>,
    /// Set if `...` follows.
    pub packs: Option<Packs<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ArgumentKind<'a> {
    /// A name and nothing else, whatever it is taken to mean: lookup tells a type, a template or a value.
    Name(&'a Name<'a>),
    Type(&'a Type<'a>),
    Expr(&'a Expr<'a>),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Cv: u8 {
        const CONST = 1;
        const VOLATILE = 1 << 1;
    }
}

/// Ordered so that the integer types come first, by rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fundamental {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Char8,
    Short,
    UnsignedShort,
    Char16,
    WideChar,
    Char32,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
    Float16,
    Float,
    Double,
    LongDouble,
    Float128,
    Void,
    NullPointer,
}

/// A type, with its declarator turned inside out: `int *f()` is a function that returns a pointer.
#[derive(Clone, Copy, Debug)]
pub enum Type<'a> {
    /// The result of a constructor or destructor.
    None,
    /// `__attribute__((mode(…)))` has been applied.
    Fundamental(Fundamental),
    /// Also a template's name that stands for a deduced class type, and names such as `__builtin_va_list`.
    Named(&'a Name<'a>),
    /// `struct S` or `enum E`, with no body.
    Elaborated(&'a Name<'a>),
    /// Defined here. Where declarations are listed, the definition also precedes this one as its own entry.
    Class(&'a Class<'a>),
    Enum(&'a Enum<'a>),
    Decltype(&'a Expr<'a>),
    Typeof(&'a Argument<'a>),
    /// `auto`, perhaps after a concept's name. Never in a parameter, where it invents a template parameter.
    Auto,
    DecltypeAuto,
    /// `__underlying_type(T)`, `__remove_cv(T)` and their like, by the token of the name.
    Transform(At, &'a Type<'a>),
    Qualified(Cv, &'a Type<'a>),
    Pointer(&'a Type<'a>),
    LvalueReference(&'a Type<'a>),
    RvalueReference(&'a Type<'a>),
    /// The class, then the member's type.
    MemberPointer(&'a Type<'a>, &'a Type<'a>),
    Array(&'a Type<'a>, Option<&'a Expr<'a>>),
    Function(&'a Prototype<'a>),
    /// `__attribute__((vector_size(bytes)))`
    Vector(&'a Type<'a>, &'a Expr<'a>),
    Complex(&'a Type<'a>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RefQualifier {
    #[default]
    None,
    Lvalue,
    Rvalue,
}

#[derive(Clone, Copy, Debug)]
pub struct Prototype<'a> {
    /// The trailing return type if there is one; a conversion function's type; `auto` for a bare lambda.
    pub result: &'a Type<'a>,
    pub is_trailing: bool,
    /// Empty for `(void)`.
    pub parameters: &'a [Parameter<'a>],
    /// Ends in C's `...`.
    pub variadic: bool,
    pub cv: Cv,
    pub ref_qualifier: RefQualifier,
    pub noexcept: Condition<'a>,
}

/// A specifier that may have an operand: `noexcept` (also `throw()`) or `explicit`.
#[derive(Clone, Copy, Debug)]
pub enum Condition<'a> {
    Absent,
    Present,
    If(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// Empty if it has none.
    pub name: Symbol,
    /// Its name, or where that would stand.
    pub at: At,
    pub ty: &'a Type<'a>,
    /// Set for a function parameter pack.
    pub packs: Option<Packs<'a>>,
    pub default: Option<&'a Expr<'a>>,
    pub attributes: Attributes<'a>,
}

/// From `[[…]]`, `__attribute__`, `alignas`, and the unexpanded spellings `__host__`, `__device__` and so on.
pub type Attributes<'a> = &'a [Attribute<'a>];

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    /// The token of its name.
    pub at: At,
    /// Parsed only for `alignas` and `aligned`.
    pub arguments: &'a [Argument<'a>],
}
