//! Declarations ([dcl], [class], [temp]). One with several declarators becomes one entry for each.

use super::{Argument, At, Attributes, Condition, Expr, Name, Packs, Prototype, Span, Statement, Type};
pub use crate::outline::Specifier;
use crate::source::Symbol;
use crate::syntax::{Lazy, NamespaceId};

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub kind: DeclarationKind<'a>,
    /// Outermost first; `template <>` is an empty head. Invented parameters join or make the last one.
    pub heads: &'a [TemplateHead<'a>],
    pub instantiation: Instantiation,
    /// As a member. Public elsewhere.
    pub access: Access,
    /// The innermost namespace that it stands in.
    pub namespace: NamespaceId,
    pub span: Span,
}

impl<'a> Declaration<'a> {
    /// One that is public and no template.
    pub fn plain(kind: DeclarationKind<'a>, namespace: NamespaceId, span: Span) -> Self {
        Self { kind, heads: &[], instantiation: Instantiation::No, access: Access::Public, namespace, span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instantiation {
    No,
    /// `extern template`
    Declaration,
    Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Public,
    Protected,
    Private,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclarationKind<'a> {
    Namespace(NamespaceId),
    NamespaceAlias(Symbol, &'a Name<'a>),
    /// A definition, or a mere `struct S;`.
    Class(&'a Class<'a>),
    Enum(&'a Enum<'a>),
    /// Also a friend.
    Function(&'a Function<'a>),
    /// Its name is the template's, and its result the deduced type.
    Guide(&'a Function<'a>),
    /// Also a data member, an unnamed bit-field, and a function declared through a typedef.
    Variable(&'a Variable<'a>),
    /// A structured binding: the unnamed variable, and the names.
    Bindings(&'a Variable<'a>, &'a [(Symbol, At)]),
    /// A typedef or an alias declaration.
    Alias {
        name: Symbol,
        at: At,
        ty: &'a Type<'a>,
        attributes: Attributes<'a>,
    },
    /// `using Base::Base` keeps its identifier.
    Using(&'a Name<'a>, Option<Packs<'a>>),
    UsingNamespace(&'a Name<'a>),
    UsingEnum(&'a Name<'a>),
    Concept {
        name: Symbol,
        at: At,
        constraint: &'a Expr<'a>,
    },
    FriendClass(&'a Type<'a>),
    StaticAssert(&'a Expr<'a>),
    /// Not understood from this token on.
    Unknown(At),
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateHead<'a> {
    pub parameters: &'a [TemplateParameter<'a>],
    pub requires: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateParameter<'a> {
    /// Empty if it has none.
    pub name: Symbol,
    pub kind: TemplateParameterKind<'a>,
    pub is_pack: bool,
    pub default: Option<&'a Argument<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum TemplateParameterKind<'a> {
    /// With the concept that constrains it, if any.
    Type(Option<&'a Name<'a>>),
    /// For `Ts... values`, also the packs that its type expands.
    Value(&'a Type<'a>, Packs<'a>),
    Template(&'a TemplateHead<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKey {
    Class,
    Struct,
    Union,
}

#[derive(Debug)]
pub struct Class<'a> {
    pub key: ClassKey,
    /// With arguments for a specialization. If unnamed, an empty identifier at the class-key.
    pub name: &'a Name<'a>,
    pub is_final: bool,
    /// Unnamed, and with no declarator: its members belong to the scope around it.
    pub is_anonymous: bool,
    pub attributes: Attributes<'a>,
    pub bases: &'a [Base<'a>],
    /// For `Syntax::members`. None for a mere declaration.
    pub members: Option<&'a Lazy<'a, &'a [Declaration<'a>]>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Base<'a> {
    pub ty: &'a Type<'a>,
    /// As written, or else the class-key's default.
    pub access: Access,
    pub is_virtual: bool,
    pub packs: Option<Packs<'a>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Enum<'a> {
    /// If unnamed, an empty identifier at `enum`.
    pub name: &'a Name<'a>,
    pub is_scoped: bool,
    pub underlying: Option<&'a Type<'a>>,
    /// None for an opaque declaration.
    pub enumerators: Option<&'a [Enumerator<'a>]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Enumerator<'a> {
    pub name: Symbol,
    pub at: At,
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub name: &'a Name<'a>,
    pub prototype: &'a Prototype<'a>,
    /// Without `CONST` and `VOLATILE`, which are in the types. `OVERRIDE` stands for `final` too.
    pub specifiers: Specifier,
    pub is_final: bool,
    pub explicit: Condition<'a>,
    /// From the specifiers and from the declarator.
    pub attributes: Attributes<'a>,
    /// The trailing requires-clause.
    pub requires: Option<&'a Expr<'a>>,
    /// The token after the declarator, its attributes and its trailing clauses.
    pub declarator_end: At,
    pub body: FunctionBody<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum FunctionBody<'a> {
    None,
    Pure,
    Defaulted,
    Deleted,
    /// For `Syntax::body`.
    Defined(&'a Lazy<'a, &'a Body<'a>>),
}

impl FunctionBody<'_> {
    /// That of a first declaration ([dcl.fct.def.default]).
    pub fn is_user_provided(self) -> bool {
        !matches!(self, Self::Defaulted | Self::Deleted)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    pub initializers: &'a [MemberInitializer<'a>],
    /// A block, or a `Try` for a function-try-block.
    pub statement: &'a Statement<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct MemberInitializer<'a> {
    /// A `Type::Named`, which may be a member's name, or a `decltype`.
    pub target: &'a Type<'a>,
    pub initializer: Initializer<'a>,
    pub packs: Option<Packs<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub name: &'a Name<'a>,
    pub ty: &'a Type<'a>,
    /// Without `CONST` and `VOLATILE`. `extern "C" int x;` counts as `EXTERN`.
    pub specifiers: Specifier,
    pub attributes: Attributes<'a>,
    pub bit_width: Option<&'a Expr<'a>>,
    pub initializer: Initializer<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Initializer<'a> {
    None,
    /// `= x` or `= {…}`
    Copy(&'a Expr<'a>),
    /// `(a, b)`
    Parens(&'a [Expr<'a>]),
    /// `{a, b}`, as an `ExprKind::List`.
    Braces(&'a Expr<'a>),
}

impl<'a> Initializer<'a> {
    pub fn expressions(self) -> &'a [Expr<'a>] {
        match self {
            Self::None => &[],
            Self::Copy(only) | Self::Braces(only) => std::slice::from_ref(only),
            Self::Parens(arguments) => arguments,
        }
    }

    /// The token after its last expression.
    pub fn end(self) -> Option<At> {
        self.expressions().last().map(|last| last.span.end)
    }
}
