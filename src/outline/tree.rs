//! Declarations as parsed. Expressions, template arguments and bodies are token ranges.

use std::ops::Range;

use bitflags::bitflags;
use smallvec::SmallVec;

use super::scope::{ScopeId, Scopes};
use crate::source::{Interner, Symbol, Table, define_id, sym};

define_id!(DeclId);

/// Indices into the unit's tokens.
pub type Tokens = Range<u32>;

#[derive(Default)]
pub struct Tree {
    /// In the order in which they end, so a class follows its members.
    pub decls: Table<DeclId, Decl>,
    pub scopes: Scopes,
    /// Each opening of a namespace, with its tokens up to the name.
    pub namespaces: Vec<(ScopeId, Tokens)>,
    /// By the name of an enumeration: the enumerators of all that have it.
    pub enumerators: hashbrown::HashMap<Symbol, Vec<Symbol>>,
    /// The names in elaborated type specifiers such as `struct tm *`, which declare a class if none is visible.
    pub tags: Vec<u32>,
    /// From each token on, the string of the innermost linkage specification.
    pub(super) linkages: Vec<(u32, Option<Symbol>)>,
    /// For each bracket, the index of its partner; for one that has none, the number of tokens.
    pub(super) partners: Vec<u32>,
}

impl Tree {
    pub(super) fn linkage(&self, at: u32) -> Option<Symbol> {
        self.linkages[..self.linkages.partition_point(|&(from, _)| from <= at)].last()?.1
    }

    /// The first bracket that has no partner.
    pub fn first_stray(&self, tokens: &[crate::lex::Token]) -> Option<u32> {
        super::cursor::first_stray(tokens, &self.partners)
    }

    pub fn has_c_linkage(&self, at: u32, names: &Interner) -> bool {
        self.linkage(at).is_some_and(|string| names.get(string) == b"\"C\"")
    }
}

#[derive(Debug)]
pub struct Decl {
    pub kind: DeclKind,
    pub name: Name,
    /// The namespace or class that it is a member of, as far as that can be told.
    pub scope: ScopeId,
    /// Where the names in it are looked up first: its template parameters, or the scope that it stands in.
    pub context: ScopeId,
    /// The whole declaration, template head included. Declarators of one declaration share the start.
    pub tokens: Tokens,
    pub template: Templated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Templated {
    #[default]
    No,
    Template,
    /// `template <>`
    Specialization,
    /// `template` or `extern template`, with no parameters.
    Instantiation,
}

#[derive(Debug)]
pub enum DeclKind {
    Namespace,
    NamespaceAlias,
    Class(Class),
    Enum,
    Enumerator,
    Function(Box<Function>),
    DeductionGuide,
    Variable(Box<Variable>),
    /// A typedef or an alias declaration.
    Alias(Box<Typed>),
    /// A using-declaration or using-directive.
    Using,
    Concept,
    /// `static_assert`, `asm` or a friend class: well-formed, but it declares no name here.
    Other,
    /// Not understood. Its tokens reach nvcc unchanged.
    Opaque,
}

#[derive(Debug, Default)]
pub struct Class {
    pub bases: Vec<Name>,
    /// The scope of its members, and their tokens with the braces. None for a mere declaration.
    pub body: Option<(ScopeId, Tokens)>,
}

/// A type as it is written: specifiers and a declarator.
#[derive(Clone, Debug, Default)]
pub struct Typed {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Debug)]
pub struct Function {
    pub typed: Typed,
    pub body: Body,
    /// Its declaration has other declarators.
    pub shares_specifiers: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    None,
    Pure,
    Defaulted,
    Deleted,
    /// `whole` adds member initializers and a function-try-block's `try` and handlers to `block`.
    Defined {
        whole: Tokens,
        block: Tokens,
    },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub typed: Typed,
    /// With its `=` or brackets.
    pub initializer: Option<Tokens>,
}

#[derive(Clone, Debug, Default)]
pub struct Specifiers {
    pub flags: Specifier,
    pub base: BaseType,
    /// Starts after any leading `[[…]]`, so another specifier may be put in front.
    pub tokens: Tokens,
    /// The token of each attribute's name.
    pub attributes: Attributes,
}

pub type Attributes = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, Default)]
pub enum BaseType {
    /// As for a constructor.
    #[default]
    None,
    Void,
    /// Any other fundamental type.
    Arithmetic,
    /// `auto`, `decltype(…)` and their like.
    Deduced,
    Enum,
    /// A class, or a name whose meaning the parser does not follow.
    Named(Name),
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Specifier: u16 {
        const CONST = 1;
        const VOLATILE = 1 << 1;
        const STATIC = 1 << 2;
        const EXTERN = 1 << 3;
        const THREAD_LOCAL = 1 << 4;
        const MUTABLE = 1 << 5;
        const INLINE = 1 << 6;
        const VIRTUAL = 1 << 7;
        const EXPLICIT = 1 << 8;
        const FRIEND = 1 << 9;
        const TYPEDEF = 1 << 10;
        const CONSTEXPR = 1 << 11;
        const CONSTEVAL = 1 << 12;
        const CONSTINIT = 1 << 13;
        const NORETURN = 1 << 14;
        /// `override` or `final`, after a declarator.
        const OVERRIDE = 1 << 15;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Declarator {
    /// The names of a structured binding, with the commas between them.
    pub bindings: Tokens,
    pub name: Name,
    /// From the name outwards: `*f()` is a function, then a pointer.
    pub chunks: Vec<Chunk>,
    pub attributes: Attributes,
    /// The index of the token after it, its attributes and its trailing clauses.
    pub end: u32,
}

#[derive(Clone, Debug)]
pub enum Chunk {
    /// Also a pointer to member.
    Pointer {
        is_const: bool,
    },
    Reference,
    Array,
    Function(Signature),
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub parameters: Vec<Variable>,
    /// Ends in C's `...`.
    pub variadic: bool,
    pub is_const: bool,
    pub trailing_return: Option<Box<Typed>>,
}

/// A possibly qualified name.
#[derive(Clone, Debug)]
pub struct Name {
    pub kind: NameKind,
    /// The last identifier; an operator's first token; `operator` for a conversion or literal operator.
    pub sym: Symbol,
    /// The index of the token that `sym` stands for.
    pub at: u32,
    pub qualifier: Qualifier,
}

impl Default for Name {
    fn default() -> Self {
        Self { kind: NameKind::Anonymous, sym: sym::EMPTY, at: 0, qualifier: Qualifier::None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    Anonymous,
    Identifier,
    Constructor,
    Destructor,
    Operator,
    Conversion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    None,
    Scope(ScopeId),
    /// It starts with a template parameter or `decltype`.
    Dependent,
    /// It goes through a name that the parser does not follow, such as a typedef.
    Unknown,
}

impl Typed {
    pub fn attributes(&self) -> impl Iterator<Item = u32> {
        self.specifiers.attributes.iter().chain(&self.declarator.attributes).copied()
    }

    pub fn has(&self, any: Specifier) -> bool {
        self.specifiers.flags.intersects(any)
    }

    pub fn signature(&self) -> Option<&Signature> {
        match self.declarator.chunks.first() {
            Some(Chunk::Function(signature)) => Some(signature),
            _ => None,
        }
    }

    /// Whether an object of this type, or each element of it, is const.
    pub fn is_const(&self) -> bool {
        self.has(Specifier::CONSTEXPR)
            || match self.declarator.chunks.iter().find(|chunk| !matches!(chunk, Chunk::Array)) {
                Some(Chunk::Pointer { is_const }) => *is_const,
                Some(_) => false,
                None => self.has(Specifier::CONST),
            }
    }
}

impl Decl {
    pub fn function(&self) -> Option<&Function> {
        if let DeclKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let DeclKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }
}
