//! The outline's declarations by name, by class and by token. It knows what is written, and nothing of what it means.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::family::Families;
use super::{Regions, Target};
use crate::outline::{
    Cursor, Decl, DeclId, DeclKind, Function, NameKind, Qualifier, ScopeId, ScopeKind, Specifier, Templated, Tree,
};
use crate::pp::Unit;
use crate::source::{Id, Owner, Symbol, sym};

pub struct Index<'a> {
    pub unit: &'a Unit,
    pub tree: &'a Tree,
    pub regions: Regions<'a>,
    /// The declarations of the functions that are neither the implementation's nor the toolkit's.
    pub(super) own: Vec<DeclId>,
    /// Whatever an identifier can name: functions, classes, aliases, variables and enumerators.
    named: HashMap<Symbol, SmallVec<[DeclId; 2]>>,
    /// By the scope of a class: its members and the friends that it declares.
    members: OnceCell<HashMap<ScopeId, Vec<DeclId>>>,
    families: OnceCell<Families>,
    identities: OnceCell<HashMap<u32, u64>>,
    pub(super) overloaded: OnceCell<BTreeSet<u32>>,
}

impl<'a> Index<'a> {
    pub fn new(unit: &'a Unit, tree: &'a Tree) -> Self {
        let (regions, mut own) = (Regions::new(unit), Vec::new());
        let mut named: HashMap<_, SmallVec<_>> = HashMap::with_capacity(tree.decls.len() / 2);
        for (id, decl) in tree.decls.enumerate() {
            if decl.name.kind == NameKind::Identifier && !matches!(decl.kind, DeclKind::Namespace | DeclKind::Using) {
                named.entry(decl.name.sym).or_default().push(id);
            }
            let is_function = decl.function().is_some() && decl.template != Templated::Instantiation;
            own.extend((is_function && regions.is_in_program(decl.name.at)).then_some(id));
        }
        let (members, families, identities, overloaded) = Default::default();
        Self { unit, tree, regions, own, named, members, families, identities, overloaded }
    }

    /// Of the lambda or the class that starts at this token. It is the same in both passes.
    pub fn identity(&self, start: u32) -> u64 {
        self.identities.get_or_init(|| super::identity::identities(self.unit))[&start]
    }

    pub fn owner(&self, decl: &Decl) -> Owner {
        self.unit.sources.owner(self.unit.tokens[decl.tokens.start as usize].loc)
    }

    pub fn function(&self, id: DeclId) -> Option<(&'a Decl, &'a Function)> {
        let decl = &self.tree.decls[id];
        Some((decl, decl.function().filter(|_| decl.template != Templated::Instantiation)?))
    }

    /// The target of a function that is written or, failing that, pushed for one side.
    pub fn written_on(&self, decl: &Decl) -> Target {
        let written = decl.function().map_or(Target::empty(), |function| Target::written(&function.typed, self.unit));
        if self.unit.forcing.pushed.is_empty() {
            written
        } else {
            self.regions.single(written, decl.name.at, self.owner(decl))
        }
    }

    pub fn is_forced(&self, decl: &Decl) -> bool {
        let is_covered = |Function { typed, .. }: &Function| {
            self.regions.force(Target::written(typed, self.unit), typed.declarator.end, self.owner(decl))
        };
        self.unit.has_regions() && decl.function().is_some_and(is_covered) && !is_main(decl)
    }

    pub fn is_member(&self, decl: &Decl) -> bool {
        let is_friend = decl.function().is_some_and(|function| function.typed.has(Specifier::FRIEND));
        self.tree.scopes[decl.scope].kind == ScopeKind::Class && (!is_friend || decl.name.qualifier != Qualifier::None)
    }

    /// Whether it is a template or stands in one.
    pub fn is_templated(&self, decl: &Decl) -> bool {
        let scopes = &self.tree.scopes;
        scopes.chain(decl.context).any(|scope| scopes[scope].kind == ScopeKind::TemplateParameters)
    }

    pub fn named(&self, name: Symbol) -> &[DeclId] {
        self.named.get(&name).map_or(&[], |decls| decls)
    }

    pub fn declarations_named(&self, name: Symbol) -> impl Iterator<Item = &'a Decl> + Clone {
        self.named(name).iter().map(|&id| &self.tree.decls[id])
    }

    /// The definitions of the classes called `name`, with the scope of their members.
    pub fn classes_named(&self, name: Symbol) -> impl Iterator<Item = (&'a Decl, ScopeId)> {
        self.declarations_named(name).filter_map(|decl| match &decl.kind {
            DeclKind::Class(class) => Some((decl, class.body.as_ref()?.0)),
            _ => None,
        })
    }

    pub fn members(&self, class: ScopeId) -> &[DeclId] {
        let all = self.members.get_or_init(|| {
            let mut all: HashMap<_, Vec<_>> = HashMap::new();
            let members =
                self.tree.decls.enumerate().filter(|(_, decl)| self.tree.scopes[decl.scope].kind == ScopeKind::Class);
            members.for_each(|(id, decl)| all.entry(decl.scope).or_default().push(id));
            all
        });
        all.get(&class).map_or(&[], |decls| decls)
    }

    /// The declarations that nvcc wants to have the target of this one, since one may override the other.
    pub fn family(&self, decl: &Decl) -> Vec<DeclId> {
        if self.is_member(decl) { self.families.get_or_init(|| Families::new(self)).of(self, decl) } else { Vec::new() }
    }

    /// The innermost declaration that holds the token and is of the `wanted` kind.
    pub fn holder(&self, at: u32, wanted: impl Fn(&Decl) -> bool) -> Option<DeclId> {
        let decls = &self.tree.decls;
        let later = (decls.partition_point(|decl| decl.tokens.end <= at)..decls.len()).map(DeclId::from_index);
        // A declaration follows those within it, so none that holds the token comes after an outermost one that starts later.
        let may_enclose = |&id: &DeclId| {
            let in_namespace =
                self.tree.scopes[self.tree.scopes.enclosing(decls[id].context)].kind == ScopeKind::Namespace;
            !(in_namespace && decls[id].tokens.start > at && decls[id].function().is_some())
        };
        later.take_while(may_enclose).find(|&id| decls[id].tokens.contains(&at) && wanted(&decls[id]))
    }

    /// The innermost declaration of a function that holds the token.
    pub fn function_at(&self, at: u32) -> Option<DeclId> {
        self.holder(at, |decl| decl.function().is_some() && decl.template != Templated::Instantiation)
    }

    pub fn name(&self, decl: &Decl) -> String {
        self.tree.qualified_name(decl, &self.unit.sources.names)
    }

    pub fn cursor(&self, context: ScopeId, at: u32) -> Cursor<'a> {
        Cursor::new(&self.unit.tokens, self.tree, context, at)
    }

    /// A cursor that looks names up from the function around `at`.
    pub fn cursor_in_function(&self, at: u32) -> Cursor<'a> {
        self.cursor(self.function_at(at).map(|id| self.tree.decls[id].context).unwrap_or_default(), at)
    }

    /// Where the qualifier of the name at `at` starts, if that has no template arguments.
    pub fn qualified_start(&self, mut at: u32) -> u32 {
        let cursor = self.cursor(ScopeId::default(), at);
        while cursor.sym_at(at - 1) == sym::SCOPE {
            at -= 1 + u32::from(cursor.is_identifier(at - 2));
        }
        at
    }
}

pub(super) fn is_main(decl: &Decl) -> bool {
    (decl.name.kind, decl.name.sym, decl.scope) == (NameKind::Identifier, sym::MAIN, ScopeId::default())
}
