//! Scopes ([basic.scope]), as a chain from the innermost outwards.
//!
//! Invariant: a scope never changes; a local declaration adds a link. Instantiating a template is reading
//! its syntax in a chain that binds its parameters.

use super::{Args, Class, Declared, Enum, Function, Ty, Variable};
use crate::source::Symbol;
use crate::syntax::NamespaceId;
use crate::syntax::ast::{Key, TemplateParameter};

pub type Env<'a> = &'a Scope<'a>;

pub struct Scope<'a> {
    pub parent: Option<Env<'a>>,
    pub kind: ScopeKind<'a>,
}

#[derive(Clone, Copy)]
pub enum ScopeKind<'a> {
    Namespace(NamespaceId),
    Class(&'a Class<'a>),
    /// Between an enumeration's braces.
    Enum(&'a Enum<'a>),
    /// There may be fewer arguments than parameters, while a default is read.
    Template(&'a [TemplateParameter<'a>], Args<'a>),
    /// A function's body.
    Function(&'a Function<'a>),
    /// A complete-class context that is no body, such as a default argument ([class.mem]).
    Complete,
    /// The type of `*this`.
    This(Ty<'a>),
    Local(Key, Declared<'a>),
    Directive(NamespaceId),
    /// Within a pack expansion, these packs stand for their elements with this index.
    Element(&'a [Symbol], usize),
    /// What `auto`, or the name of a class template, stands for in the type being read.
    Placeholder(Ty<'a>),
}

impl<'a> Scope<'a> {
    pub fn chain(&'a self) -> impl Iterator<Item = Env<'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    /// The innermost function whose body this is in.
    pub fn function(&'a self) -> Option<&'a Function<'a>> {
        self.chain()
            .find_map(|scope| if let ScopeKind::Function(function) = scope.kind { Some(function) } else { None })
    }

    pub fn namespace(&'a self) -> NamespaceId {
        self.chain()
            .find_map(|scope| if let ScopeKind::Namespace(id) = scope.kind { Some(id) } else { None })
            .unwrap_or_default()
    }

    /// Whether what is declared here is templated ([temp.pre]).
    pub fn is_templated(&'a self) -> bool {
        self.chain().any(|scope| matches!(scope.kind, ScopeKind::Template(parameters, _) if !parameters.is_empty()))
    }
}

/// On whose behalf overloads are resolved.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Caller<'a> {
    /// Namespace scope, a class's body, an enumerator and the like.
    None,
    /// A body, or the signature of a function template while arguments are substituted into it.
    Function(&'a Function<'a>),
    /// The initializer of a variable that is neither local nor initialized in its class.
    Initializer(&'a Variable<'a>),
}
