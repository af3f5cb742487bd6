//! Scopes ([basic.scope]), as a chain from the innermost outwards.
//!
//! Invariant: a scope never changes; a local declaration adds a link. Instantiating a template is reading
//! its syntax in a chain that binds its parameters.

use std::iter::successors;

use bumpalo::Bump;

use super::{Args, Class, Declared, Enum, Function, Ty, Variable};
use crate::source::{Symbol, sym};
use crate::syntax::NamespaceId;
use crate::syntax::ast::{Key, TemplateParameter};
use crate::syntax::shortcut::Shortcut;

pub type Env<'a> = &'a Scope<'a>;

pub struct Scope<'a> {
    pub parent: Option<Env<'a>>,
    pub kind: ScopeKind<'a>,
    /// The innermost scope around it that is no local declaration.
    frame: Option<Env<'a>>,
    /// For a local declaration: how many of those stand in a row, up to and with this one.
    depth: u32,
    shortcut: Option<&'a Shortcut<'a, Option<Env<'a>>>>,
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
    pub fn new(parent: Option<Env<'a>>, kind: ScopeKind<'a>, arena: &'a Bump) -> Env<'a> {
        let frame = parent.and_then(|parent| if parent.depth == 0 { Some(parent) } else { parent.frame });
        let mut scope = Self { parent, kind, frame, depth: 0, shortcut: None };
        if let ScopeKind::Local(..) = kind {
            scope.depth = parent.map_or(0, |parent| parent.depth) + 1;
            let links = successors(Some(&scope), |link| link.parent).map_while(|link| match link.kind {
                ScopeKind::Local(key, _) => Some((identifier(key), link.parent)),
                _ => None,
            });
            scope.shortcut = Shortcut::new(scope.depth, links, arena);
        }
        arena.alloc(scope)
    }

    pub fn chain(&'a self) -> impl Iterator<Item = Env<'a>> {
        successors(Some(self), |scope| scope.parent)
    }

    /// The chain, less some local declarations of other names than `key`.
    pub fn chain_for(&'a self, key: Key) -> impl Iterator<Item = Env<'a>> {
        let name = identifier(key);
        successors(Some(self), move |scope| scope.shortcut.and_then(|way| way.past(name)).unwrap_or(scope.parent))
    }

    /// The chain, less the local declarations around this scope.
    pub fn frames(&'a self) -> impl Iterator<Item = Env<'a>> {
        successors(Some(self), |scope| scope.frame)
    }

    /// The innermost function whose body this is in.
    pub fn function(&'a self) -> Option<&'a Function<'a>> {
        self.frames()
            .find_map(|scope| if let ScopeKind::Function(function) = scope.kind { Some(function) } else { None })
    }

    pub fn namespace(&'a self) -> NamespaceId {
        self.frames()
            .find_map(|scope| if let ScopeKind::Namespace(id) = scope.kind { Some(id) } else { None })
            .unwrap_or_default()
    }

    /// The arguments of each template around it, innermost first.
    pub fn template_arguments(&'a self) -> impl Iterator<Item = Args<'a>> {
        self.frames()
            .filter_map(|scope| if let ScopeKind::Template(_, arguments) = scope.kind { Some(arguments) } else { None })
    }

    /// Whether what is declared here is templated ([temp.pre]).
    pub fn is_templated(&'a self) -> bool {
        self.frames().any(|scope| matches!(scope.kind, ScopeKind::Template(parameters, _) if !parameters.is_empty()))
    }
}

fn identifier(key: Key) -> Symbol {
    if let Key::Identifier(name) = key { name } else { sym::EMPTY }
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
