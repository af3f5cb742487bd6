//! What a member of a namespace or class is, as far as the grammar cares: a type, a value or a template.
//!
//! The outline's scopes answer, followed through bases, using-directives and typedefs of named classes.
//! Invariant: nothing is instantiated. Specializations share their template's scope, so an answer may be
//! the union of several meanings, and every search has a fixed budget, so cycles end.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::ast::At;
use super::index::using_keyword;
use crate::lex::Token;
use crate::outline::{
    BaseType, Cursor, Decl, DeclKind, Meaning, Name, NameUse, Qualifier, ScopeId, ScopeKind, Scopes, Templated, Tree,
};
use crate::source::{Symbol, sym};

/// How many scopes one search may visit.
const MAX_SCOPES: usize = 64;
/// How many typedefs in a row are followed.
const MAX_ALIASES: usize = 8;

#[derive(Clone, Copy)]
pub struct Found {
    pub meaning: Meaning,
    /// What it is before a `::`.
    pub qualifier: Qualifier,
}

impl Found {
    /// Whether lookup before a `::` sees it ([basic.lookup.qual]).
    pub fn may_qualify(&self) -> bool {
        self.meaning.contains(Meaning::TYPE) || matches!(self.qualifier, Qualifier::Scope(_))
    }
}

/// A base class, or a namespace that a using-directive nominates.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Edge {
    target: ScopeId,
    /// Unqualified lookup does not go this way ([temp.dep]).
    may_be_dependent: bool,
}

pub struct Oracle<'a> {
    scopes: &'a Scopes,
    /// By the opening brace.
    classes: HashMap<At, ScopeId>,
    /// What each typedef of a plain name stands for, and where that name is looked up.
    aliases: HashMap<(ScopeId, Symbol), (ScopeId, &'a Name)>,
    edges: HashMap<ScopeId, SmallVec<[Edge; 2]>>,
    member_templates: HashSet<Symbol>,
}

impl<'a> Oracle<'a> {
    pub fn new(tokens: &[Token], tree: &'a Tree) -> Self {
        let mut oracle = Self {
            scopes: &tree.scopes,
            classes: HashMap::new(),
            aliases: HashMap::new(),
            edges: HashMap::new(),
            member_templates: HashSet::new(),
        };
        for decl in tree.decls.iter() {
            oracle.add(decl, Cursor::new(tokens, tree, decl.context, decl.tokens.start));
        }
        oracle
    }

    fn add(&mut self, decl: &'a Decl, mut cursor: Cursor) {
        if decl.template == Templated::Template && self.scopes[decl.scope].kind == ScopeKind::Class {
            self.member_templates.insert(decl.name.sym);
        }
        match &decl.kind {
            DeclKind::Alias(typed) => {
                if let BaseType::Named(target) = &typed.specifiers.base {
                    self.aliases.insert((decl.scope, decl.name.sym), (decl.context, target));
                }
            }
            DeclKind::Class(class) => {
                let Some((scope, braces)) = &class.body else { return };
                self.classes.insert(braces.start, *scope);
                let is_templated =
                    self.scopes.chain(decl.context).any(|it| self.scopes[it].kind == ScopeKind::TemplateParameters);
                for base in &class.bases {
                    let is_plain = cursor.sym_at(base.at + 1) != sym::LESS && cursor.sym_at(base.at - 1) != sym::SCOPE;
                    self.add_edge(*scope, decl.context, base, is_templated && !is_plain);
                }
            }
            DeclKind::Using if using_keyword(decl, cursor) == sym::NAMESPACE => {
                while cursor.at() < decl.tokens.end && !cursor.eat(sym::NAMESPACE) {
                    cursor.bump();
                }
                if let Ok(name) = cursor.name(NameUse::Declaration) {
                    self.add_edge(decl.scope, decl.context, &name, false);
                    self.add_edge(self.scopes.namespace(decl.scope), decl.context, &name, false);
                }
            }
            _ => {}
        }
    }

    fn add_edge(&mut self, from: ScopeId, context: ScopeId, name: &Name, may_be_dependent: bool) {
        if let Qualifier::Scope(target) = self.resolve(context, name) {
            let (edges, edge) = (self.edges.entry(from).or_default(), Edge { target, may_be_dependent });
            if edges.len() < MAX_SCOPES && !edges.contains(&edge) {
                edges.push(edge);
            }
        }
    }

    /// The scope that `name` stands for in `context`, through typedefs.
    fn resolve<'n>(&'n self, mut context: ScopeId, mut name: &'n Name) -> Qualifier {
        for _ in 0..MAX_ALIASES {
            let declares = |&scope: &ScopeId| self.scopes.member(scope, name.sym).is_some();
            let home = match (self.scopes.qualify(context, name.qualifier, name.sym), name.qualifier) {
                (Qualifier::Unknown, Qualifier::None) => self.scopes.chain(context).find(declares),
                (Qualifier::Unknown, Qualifier::Scope(scope)) => Some(scope),
                (known, _) => return known,
            };
            let Some(&next) = home.and_then(|home| self.aliases.get(&(home, name.sym))) else { break };
            (context, name) = next;
        }
        Qualifier::Unknown
    }

    /// The scope of the class whose body opens at `brace`.
    pub fn class(&self, brace: At) -> Option<ScopeId> {
        self.classes.get(&brace).copied()
    }

    /// Whether any class has a member template of this name.
    pub fn is_member_template(&self, name: Symbol) -> bool {
        self.member_templates.contains(&name)
    }

    /// Searches `scope`, then breadth first what it inherits or nominates.
    pub fn find(&self, scope: ScopeId, name: Symbol, is_qualified: bool) -> Option<Found> {
        let mut queue: SmallVec<[ScopeId; 16]> = SmallVec::from_slice(&[scope]);
        for next in 0..MAX_SCOPES {
            let scope = *queue.get(next)?;
            if let Some((meaning, named)) = self.scopes.member(scope, name) {
                let aliased = || self.aliases.get(&(scope, name)).map(|&(context, name)| self.resolve(context, name));
                let qualifier = named.map(Qualifier::Scope).or_else(aliased).unwrap_or(Qualifier::Unknown);
                return Some(Found { meaning, qualifier });
            }
            for edge in self.edges.get(&scope).into_iter().flatten() {
                if (is_qualified || !edge.may_be_dependent) && !queue.contains(&edge.target) {
                    queue.push(edge.target);
                }
            }
        }
        None
    }
}
