//! The parser's scope, and telling types from values ([basic.lookup], [temp.res]).
//!
//! Template parameters, function parameters and locals are searched first, then the classes and namespaces
//! around. A name that none of them has is guessed from what its spelling means anywhere in the unit.
//!
//! Invariant: scopes are persistent lists in the arena, so keeping one for later is a copy of a pointer.

use std::iter::successors;

use super::Parser;
use super::name::{Resolved, Usage};
use crate::outline::{Meaning, Qualifier, ScopeId, ScopeKind, flag};
use crate::source::{Symbol, sym};
use crate::syntax::NamespaceId;
use crate::syntax::ast::Access;
use crate::syntax::builtin::Builtin;
use crate::syntax::oracle::Found;
use crate::syntax::shortcut::Shortcut;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(super) bindings: Bindings<'a>,
    /// The enclosing classes, the qualifiers of a declarator, and what local using-directives nominate.
    entered: List<'a, ScopeId>,
    pub(super) namespace: NamespaceId,
    /// The outline's scope for `namespace`.
    scope: ScopeId,
    /// Set among the members of a class: its name, and the access in force.
    pub(super) class: Option<(Symbol, Access)>,
    /// Inside a function, where nothing is left for later.
    pub(super) is_local: bool,
}

impl Context<'_> {
    pub fn new(namespace: NamespaceId, scope: ScopeId) -> Self {
        Self { bindings: None, entered: None, namespace, scope, class: None, is_local: false }
    }
}

type List<'a, T> = Option<&'a Link<'a, T>>;

struct Link<'a, T>(T, List<'a, T>);

fn items<T>(list: List<'_, T>) -> impl Iterator<Item = &T> {
    successors(list, |link| link.1).map(|link| &link.0)
}

pub(super) type Bindings<'a> = Option<&'a Binding<'a>>;

pub(super) struct Binding<'a> {
    name: Symbol,
    found: Found,
    is_pack: bool,
    outer: Bindings<'a>,
    depth: u32,
    shortcut: Option<&'a Shortcut<'a, Bindings<'a>>>,
}

/// How a name's meaning was learnt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    Binding,
    Scope,
    /// It is a member of an unknown specialization, and has no meaning yet.
    Dependent,
    /// From its spelling alone.
    Guess,
}

#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub meaning: Meaning,
    pub qualifier: Qualifier,
    pub basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Type,
    Value,
    /// A value, except where `typename` is implied.
    Dependent,
    Unsure,
}

impl Answer {
    pub const DEPENDENT: Self =
        Self { meaning: Meaning::empty(), qualifier: Qualifier::Dependent, basis: Basis::Dependent };

    fn new(Found { meaning, qualifier }: Found, basis: Basis) -> Self {
        Self { meaning, qualifier, basis }
    }

    pub fn guess(meaning: Meaning) -> Self {
        Self { meaning, qualifier: Qualifier::Unknown, basis: Basis::Guess }
    }

    pub fn sort(self) -> Sort {
        match (self.meaning.contains(Meaning::TYPE), self.meaning.intersects(Meaning::VALUE | Meaning::CONCEPT)) {
            _ if self.basis == Basis::Dependent => Sort::Dependent,
            (true, false) => Sort::Type,
            (false, true) => Sort::Value,
            _ => Sort::Unsure,
        }
    }

    pub fn is_concept(self) -> bool {
        self.meaning.contains(Meaning::CONCEPT) && !self.meaning.contains(Meaning::TYPE)
    }
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn bind(&mut self, name: Symbol, meaning: Meaning, is_pack: bool) {
        let qualifier = if meaning.contains(Meaning::PARAMETER) { Qualifier::Dependent } else { Qualifier::Unknown };
        self.add_binding(name, Found { meaning, qualifier }, is_pack);
    }

    /// Declares a name if it is local; the outline has the others.
    pub(super) fn declare(&mut self, name: Symbol, meaning: Meaning, qualifier: Qualifier) {
        if self.context.is_local {
            self.add_binding(name, Found { meaning, qualifier }, false);
        }
    }

    fn add_binding(&mut self, name: Symbol, found: Found, is_pack: bool) {
        if name != sym::EMPTY {
            let outer = self.context.bindings;
            let depth = outer.map_or(0, |outer| outer.depth) + 1;
            let earlier = successors(outer, |link| link.outer).map(|link| (link.name, link.outer));
            let shortcut = Shortcut::new(depth, [(name, outer)].into_iter().chain(earlier), self.syntax.arena);
            self.context.bindings = Some(self.alloc(Binding { name, found, is_pack, outer, depth, shortcut }));
        }
    }

    /// Makes the members of a class or namespace visible.
    pub(super) fn enter(&mut self, scope: Qualifier) {
        if let Qualifier::Scope(scope) = scope {
            self.context.entered = Some(self.alloc(Link(scope, self.context.entered)));
        }
    }

    /// Innermost first.
    fn bindings(&self, name: Symbol) -> impl Iterator<Item = &'a Binding<'a>> + use<'a> {
        let next = move |link: &&'a Binding<'a>| link.shortcut.and_then(|way| way.past(name)).unwrap_or(link.outer);
        successors(self.context.bindings, next).filter(move |binding| binding.name == name)
    }

    /// Notes a use of the unqualified `name`, for the sake of the pattern or the template arguments around it.
    pub(super) fn mention(&mut self, name: Symbol) {
        if let Some(&Binding { found, is_pack, .. }) = self.bindings(name).next() {
            self.unexpanded.extend(is_pack.then_some(name));
            self.dependencies += usize::from(found.qualifier == Qualifier::Dependent);
        }
    }

    pub(super) fn lookup(&self, qualifier: Qualifier, name: Symbol) -> Answer {
        let (oracle, scopes) = (&self.syntax.oracle, &self.syntax.tree.scopes);
        let found = match qualifier {
            Qualifier::None => {
                let qualifies = self.peek() == sym::SCOPE && self.cursor.sym_at(self.at().wrapping_sub(1)) == name;
                let admits = |found: &Found| !qualifies || found.may_qualify();
                if let Some(binding) = self.bindings(name).find(|binding| admits(&binding.found)) {
                    return Answer::new(binding.found, Basis::Binding);
                }
                // A body sees all of its class. A default argument does too, so what comes later is the last resort.
                let is_visible = |&scope: &ScopeId| {
                    self.context.is_local && scopes[scope].kind == ScopeKind::Class
                        || !scopes.declares_later(scope, name, self.at())
                };
                let around = || items(self.context.entered).copied().chain(scopes.chain(self.context.scope));
                let mut found =
                    around().filter(is_visible).chain(around()).filter_map(|scope| oracle.find(scope, name, false));
                found.find(admits)
            }
            Qualifier::Scope(scope) => oracle.find(scope, name, true),
            Qualifier::Dependent => return Answer::DEPENDENT,
            Qualifier::Unknown => None,
        };
        found.map(|found| Answer::new(found, Basis::Scope)).unwrap_or_else(|| {
            Answer::guess(match self.syntax.builtins.get(&name) {
                Some(Builtin::Type) => Meaning::TYPE,
                Some(Builtin::Template) => Meaning::TYPE | Meaning::TEMPLATE,
                Some(Builtin::Function) => Meaning::VALUE,
                _ => scopes.anywhere(name),
            })
        })
    }

    /// Whether a builtin of this kind is applied here, and not a function of the unit that has its name.
    pub(super) fn at_builtin(&self, builtin: Builtin) -> bool {
        self.ahead(1) == sym::L_PAREN && self.syntax.builtins.get(&self.peek()) == Some(&builtin) && {
            let answer = self.lookup(Qualifier::None, self.peek());
            answer.basis == Basis::Guess || answer.sort() != Sort::Value
        }
    }

    /// Whether what comes next starts like a type-id or a declaration, or like an expression.
    pub(super) fn leading(&mut self) -> Sort {
        if self.at_type_keyword() || flag(self.peek()).is_some() && self.peek() != sym::EXTENSION || self.at_attribute()
        {
            return Sort::Type;
        }
        if !self.cursor.starts_name() {
            return Sort::Value;
        }
        self.look_ahead(|this| match this.name(Usage::Expression) {
            Ok(_) if this.continues_type() => Sort::Type,
            Ok(Resolved { answer, .. }) => answer.sort(),
            Err(_) => Sort::Value,
        })
    }

    /// Whether the next tokens could follow a type's name, but not a value's.
    fn continues_type(&self) -> bool {
        match self.peek() {
            sym::STAR | sym::AMP | sym::AMP_AMP => {
                matches!(self.ahead(1), sym::R_PAREN | sym::COMMA | sym::GREATER | sym::SHR | sym::CONST)
            }
            sym::SCOPE | sym::AUTO | sym::DECLTYPE => true,
            symbol => self.at_identifier() || flag(symbol).is_some(),
        }
    }
}
