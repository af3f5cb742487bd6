//! As much name lookup as the grammar needs: is this name a type, and is it a template?
//!
//! Specializations share their template's scope, and bases and using-directives are not followed. Where
//! the enclosing scopes do not know a name, it is taken for whatever it has been declared as anywhere.

use bitflags::bitflags;
use hashbrown::HashMap;

use super::tree::Qualifier;
use crate::source::{Id, Symbol, Table, define_id, sym};

define_id!(
    /// The default value is the global namespace.
    ScopeId
);

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Meaning: u8 {
        const TYPE = 1;
        const VALUE = 1 << 1;
        const TEMPLATE = 1 << 2;
        const CONCEPT = 1 << 3;
        const PARAMETER = 1 << 4;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Namespace,
    Class,
    /// A function's body, or the braces of a scoped enumeration.
    Block,
    TemplateParameters,
}

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub name: Symbol,
    pub parent: Option<ScopeId>,
    /// An inline or unnamed namespace, whose members are visible in its parent.
    pub transparent: bool,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    meaning: Meaning,
    scope: Option<ScopeId>,
    /// The token of its first declaration as a type or a value.
    since: u32,
}

impl Entry {
    /// Whether lookup before a `::` sees it ([basic.lookup.qual]).
    fn may_qualify(&self) -> bool {
        self.scope.is_some() || self.meaning.contains(Meaning::TYPE)
    }
}

pub struct Scopes {
    scopes: Table<ScopeId, Scope>,
    entries: HashMap<(ScopeId, Symbol), Entry>,
    /// By symbol; template parameters are left out.
    anywhere: Vec<Meaning>,
}

impl Default for Scopes {
    fn default() -> Self {
        let global = Scope { kind: ScopeKind::Namespace, name: sym::EMPTY, parent: None, transparent: false };
        Self { scopes: vec![global].into(), entries: HashMap::new(), anywhere: Vec::new() }
    }
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id]
    }
}

impl Scopes {
    /// `scope` and those around it, innermost first.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The innermost namespace or class.
    pub fn enclosing(&self, scope: ScopeId) -> ScopeId {
        self.chain(scope).find(|&scope| self[scope].kind != ScopeKind::TemplateParameters).unwrap_or_default()
    }

    /// The innermost namespace that is neither inline nor unnamed.
    pub fn namespace(&self, scope: ScopeId) -> ScopeId {
        self.chain(scope)
            .find(|&scope| self[scope].kind == ScopeKind::Namespace && !self[scope].transparent)
            .unwrap_or_default()
    }

    /// A scope with no name to find it by.
    pub(super) fn add(&mut self, parent: ScopeId, kind: ScopeKind, name: Symbol) -> ScopeId {
        self.scopes.push(Scope { kind, name, parent: Some(parent), transparent: false })
    }

    /// The namespace or class `name` in `home`, made if need be. Lookup from it continues in `context`.
    pub(super) fn open(
        &mut self,
        home: ScopeId,
        context: ScopeId,
        kind: ScopeKind,
        name: Symbol,
        inline: bool,
    ) -> ScopeId {
        let known = self.entries.get(&(home, name)).and_then(|entry| entry.scope);
        let scope = known.filter(|&scope| self[scope].kind == kind).unwrap_or_else(|| self.add(context, kind, name));
        // A specialization brings template parameters of its own.
        if kind == ScopeKind::Class && !self.chain(context).any(|outer| outer == scope) {
            self.scopes[scope].parent = Some(context);
        }
        self.scopes[scope].transparent |= inline;
        self.update(home, name, |entry| entry.scope = Some(scope));
        scope
    }

    pub(super) fn alias(&mut self, home: ScopeId, name: Symbol, target: ScopeId) {
        self.update(home, name, |entry| entry.scope = Some(target));
    }

    /// For a name that says nothing of its spelling elsewhere.
    pub(super) fn declare_only_in(&mut self, home: ScopeId, name: Symbol, meaning: Meaning, at: u32) {
        self.update(home, name, |entry| {
            entry.since = if entry.meaning.is_empty() && entry.scope.is_none() { at } else { entry.since };
            entry.meaning |= meaning;
        });
    }

    pub(super) fn declare(&mut self, home: ScopeId, name: Symbol, meaning: Meaning, at: u32) {
        self.declare_only_in(home, name, meaning, at);
        if !meaning.contains(Meaning::PARAMETER) {
            self.anywhere.resize(self.anywhere.len().max(name.index() + 1), Meaning::empty());
            self.anywhere[name.index()] |= meaning;
        }
    }

    fn update(&mut self, mut home: ScopeId, name: Symbol, change: impl Fn(&mut Entry)) {
        loop {
            change(self.entries.entry((home, name)).or_default());
            match self.scopes[home] {
                Scope { transparent: true, parent: Some(parent), .. } if name != sym::EMPTY => home = parent,
                _ => return,
            }
        }
    }

    fn find(&self, context: ScopeId, qualifier: Qualifier, name: Symbol, admits: fn(&Entry) -> bool) -> Option<Entry> {
        match qualifier {
            Qualifier::None => {
                self.chain(context).filter_map(|scope| self.entries.get(&(scope, name))).copied().find(admits)
            }
            Qualifier::Scope(scope) => self.entries.get(&(scope, name)).copied(),
            Qualifier::Dependent | Qualifier::Unknown => None,
        }
    }

    /// What `scope` itself declares `name` as, and the namespace or class that it then names.
    pub fn member(&self, scope: ScopeId, name: Symbol) -> Option<(Meaning, Option<ScopeId>)> {
        self.entries.get(&(scope, name)).map(|entry| (entry.meaning, entry.scope))
    }

    /// Whether `scope` itself declares `name`, but only after the token `at`.
    pub fn declares_later(&self, scope: ScopeId, name: Symbol, at: u32) -> bool {
        self.entries.get(&(scope, name)).is_some_and(|entry| entry.since > at)
    }

    /// All that `name` has been declared as, in any scope.
    pub fn anywhere(&self, name: Symbol) -> Meaning {
        self.anywhere.get(name.index()).copied().unwrap_or_default()
    }

    /// What `name` means in `context`. A dependent name means nothing yet.
    pub fn meaning(&self, context: ScopeId, qualifier: Qualifier, name: Symbol) -> Meaning {
        match self.find(context, qualifier, name, |_| true) {
            Some(entry) => entry.meaning,
            None if qualifier == Qualifier::Dependent => Meaning::empty(),
            None => self.anywhere(name),
        }
    }

    /// `qualifier` extended by `name::`.
    pub fn qualify(&self, context: ScopeId, qualifier: Qualifier, name: Symbol) -> Qualifier {
        match self.find(context, qualifier, name, Entry::may_qualify) {
            Some(Entry { scope: Some(scope), .. }) => Qualifier::Scope(scope),
            Some(entry) if entry.meaning.contains(Meaning::PARAMETER) => Qualifier::Dependent,
            None if qualifier == Qualifier::Dependent => Qualifier::Dependent,
            _ => Qualifier::Unknown,
        }
    }
}
