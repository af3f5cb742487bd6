//! Functions with their redeclarations, and indexes from names to declarations.
//!
//! Without types, two declarations are taken for one function if scope, name and the shapes of the
//! parameters agree. A declaration that then lacks a body joins the definitions that differ only in the
//! shapes, since typedefs may hide that they are equal. Joining too much only annotates too much.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::sides::is_main;
use super::target::{Target, attribute_name};
use super::{Regions, Resolved, Side};
use crate::outline::{
    BaseType, Body, Cursor, Decl, DeclId, DeclKind, Function, Meaning, NameKind, Qualifier, ScopeId, ScopeKind,
    Specifier, Templated, Tree, Typed,
};
use crate::pp::Unit;
use crate::source::{Id, Owner, Symbol, Table, define_id, sym};

define_id!(EntityId);

/// Why a function may run on both sides though that is not written. Later is stronger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    None,
    /// `--infer` is given.
    Inferred,
    Constexpr,
    Forced,
}

/// One function.
#[derive(Debug, Default)]
pub struct Entity {
    pub decls: SmallVec<[DeclId; 2]>,
    pub written: Target,
    pub origin: Origin,
    /// Whose code its first declaration is.
    pub owner: Owner,
    /// It has a body, or is defaulted outside its class.
    pub is_defined: bool,
    pub is_constexpr: bool,
    pub is_virtual: bool,
    pub is_noreturn: bool,
}

type List<T> = SmallVec<[T; 2]>;

pub struct Program<'a> {
    pub unit: &'a Unit,
    pub tree: &'a Tree,
    pub entities: Table<EntityId, Entity>,
    entity_of: HashMap<DeclId, EntityId>,
    /// Whatever an identifier can name: functions, classes, aliases, variables and enumerators.
    named: HashMap<Symbol, List<DeclId>>,
    /// By the scope of a class: its members and the friends that it declares.
    members: HashMap<ScopeId, Vec<DeclId>>,
    pub regions: Regions<'a>,
    pub compilation: Compilation,
    /// By side.
    resolved: [OnceCell<Option<Resolved>>; 2],
    pub(super) contested: OnceCell<BTreeSet<u32>>,
}

/// What the compiler's flags say of the language.
#[derive(Clone, Copy, Debug)]
pub struct Compilation {
    /// The value of `__cplusplus`.
    pub cplusplus: u32,
    /// Device code is linked, so it may call functions of other units.
    pub is_relocatable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct OverloadKey {
    scope: ScopeId,
    kind: NameKind,
    name: Symbol,
    parameters: usize,
}

impl<'a> Program<'a> {
    pub fn new(unit: &'a Unit, tree: &'a Tree, compilation: Compilation) -> Self {
        let (entity_of, named, members) = (HashMap::new(), HashMap::new(), HashMap::new());
        let mut program = Self {
            unit,
            tree,
            entities: Table::default(),
            entity_of,
            named,
            members,
            regions: Regions::new(unit),
            compilation,
            resolved: Default::default(),
            contested: OnceCell::new(),
        };
        let mut overloads: HashMap<OverloadKey, List<EntityId>> = HashMap::new();
        let mut exact: HashMap<(OverloadKey, u64), EntityId> = HashMap::new();
        for (id, decl) in tree.decls.enumerate() {
            if decl.name.kind == NameKind::Identifier && !matches!(decl.kind, DeclKind::Namespace | DeclKind::Using) {
                program.named.entry(decl.name.sym).or_default().push(id);
            }
            if tree.scopes[decl.scope].kind == ScopeKind::Class {
                program.members.entry(decl.scope).or_default().push(id);
            }
            let Some(function) = decl.function().filter(|_| decl.template != Templated::Instantiation) else {
                continue;
            };
            let key = program.overload_key(decl, function);
            let shape = program.shape(decl, function);
            let mut fresh = || {
                let entity = program.entities.push(Entity::default());
                overloads.entry(key).or_default().push(entity);
                entity
            };
            // A member defined in its class, perhaps in one of several specializations, is declared only there.
            let stands_alone =
                function.body != Body::None && decl.name.qualifier == Qualifier::None && is_member(tree, decl);
            let entity = if stands_alone { fresh() } else { *exact.entry((key, shape)).or_insert_with(fresh) };
            program.add(entity, id);
        }
        for set in overloads.values().filter(|set| set.len() > 1) {
            program.join_loose_declarations(set);
        }
        program.follow_templates();
        program.split_twins();
        if unit.forcing.infers {
            program.infer();
        }
        program
    }

    fn add(&mut self, id: EntityId, decl_id: DeclId) {
        let (unit, decl) = (self.unit, &self.tree.decls[decl_id]);
        let Some(Function { typed, body, .. }) = decl.function() else { return };
        let owner = self.owner(decl);
        let origin = if decl.template != Templated::Specialization
            && self.regions.force(Target::written(typed, unit), typed.declarator.end, owner)
        {
            Origin::Forced
        } else if typed.has(Specifier::CONSTEXPR) {
            Origin::Constexpr
        } else {
            Origin::None
        };
        let written = self.written_on(decl, typed);
        let entity = &mut self.entities[id];
        if entity.decls.is_empty() {
            entity.owner = owner;
        }
        entity.decls.push(decl_id);
        entity.written |= written;
        entity.origin = entity.origin.max(origin);
        entity.is_defined |=
            matches!(body, Body::Defined { .. }) || *body == Body::Defaulted && decl.name.qualifier != Qualifier::None;
        entity.is_constexpr |= typed.has(Specifier::CONSTEXPR | Specifier::CONSTEVAL);
        entity.is_virtual |= typed.has(Specifier::VIRTUAL | Specifier::OVERRIDE);
        entity.is_noreturn |=
            typed.has(Specifier::NORETURN) || typed.attributes().any(|at| attribute_name(unit, at) == b"noreturn");
        self.entity_of.insert(decl_id, id);
    }

    /// What is written or, failing that, pushed for one side.
    pub fn written_on(&self, decl: &Decl, typed: &Typed) -> Target {
        let written = Target::written(typed, self.unit);
        if self.unit.forcing.pushed.is_empty() {
            written
        } else {
            self.regions.single(written, decl.name.at, self.owner(decl))
        }
    }

    pub fn resolved(&self, side: Side) -> Option<&Resolved> {
        self.resolved[side as usize].get_or_init(|| Resolved::new(self, side)).as_ref()
    }

    pub fn owner(&self, decl: &Decl) -> Owner {
        self.unit.sources.owner(self.unit.tokens[decl.tokens.start as usize].loc)
    }

    fn overload_key(&self, decl: &Decl, function: &Function) -> OverloadKey {
        let scope = if is_member(self.tree, decl) { decl.scope } else { self.tree.scopes.namespace(decl.scope) };
        let parameters = function.typed.signature().map_or(0, |signature| signature.parameters.len());
        OverloadKey { scope, kind: decl.name.kind, name: decl.name.sym, parameters }
    }

    /// A hash of the parameters' types as they are written, less their qualifiers and template arguments.
    fn shape(&self, decl: &Decl, function: &Function) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        let Some(signature) = function.typed.signature() else { return 0 };
        let is_template = !is_member(self.tree, decl) && decl.template == Templated::Template;
        (signature.is_const, is_template, decl.template == Templated::Specialization).hash(&mut hasher);
        for parameter in signature.parameters.iter().map(|parameter| &parameter.typed) {
            parameter.declarator.chunks.len().hash(&mut hasher);
            if let BaseType::Named(name) = &parameter.specifiers.base {
                let meaning = self.tree.scopes.meaning(decl.context, name.qualifier, name.sym);
                (!meaning.contains(Meaning::PARAMETER)).then_some(name.sym).hash(&mut hasher);
            } else {
                let words = parameter.specifiers.tokens.clone().map(|at| self.unit.tokens[at as usize].sym);
                words.filter(|word| word.is_fundamental_type()).for_each(|word| word.hash(&mut hasher));
            }
        }
        hasher.finish()
    }

    /// Joins those of `set` that are only declared with those that are defined but declared nowhere else.
    fn join_loose_declarations(&mut self, set: &[EntityId]) {
        let is_loose = |entity: &Entity| match entity.decls[..] {
            [only] if entity.is_defined => {
                let decl = &self.tree.decls[only];
                decl.template != Templated::Specialization
                    && (decl.name.qualifier != Qualifier::None || !is_member(self.tree, decl))
            }
            _ => !entity.is_defined && self.declarations(entity).all(|(_, function)| function.body == Body::None),
        };
        let loose = set.iter().map(|&id| (id, &self.entities[id])).filter(|(_, entity)| is_loose(entity));
        // Overloads by target, and the implementation's functions, are distinct on purpose.
        let loose = loose.filter(|(_, entity)| {
            entity.written.is_empty() && (entity.owner != Owner::Implementation || entity.is_constexpr)
        });
        let (defined, declared): (Vec<_>, Vec<_>) =
            loose.map(|(id, _)| id).partition(|&id| self.entities[id].is_defined);
        let Some(&first) = declared.first().filter(|_| !defined.is_empty()) else { return };
        for &other in declared[1..].iter().chain(&defined) {
            for decl in std::mem::take(&mut self.entities[other]).decls {
                self.add(first, decl);
            }
        }
    }

    /// A definition for the host and one for the device are two functions.
    fn split_twins(&mut self) {
        for id in (0..self.entities.len()).map(EntityId::from_index) {
            let entity = &self.entities[id];
            let is_device = |&decl: &DeclId| {
                let decl = &self.tree.decls[decl];
                decl.function().is_some_and(|function| self.written_on(decl, &function.typed) == Target::DEVICE)
            };
            if entity.decls.len() < 2 || !entity.decls.iter().any(is_device) {
                continue;
            }
            let (device, host): (Vec<_>, Vec<_>) = entity.decls.iter().partition(|decl| is_device(decl));
            let is_primary = |&decl: &DeclId| {
                let decl = &self.tree.decls[decl];
                let is_defined = decl.function().is_some_and(|function| function.body != Body::None);
                if is_member(self.tree, decl) { decl.name.qualifier == Qualifier::None } else { is_defined }
            };
            if device.iter().any(is_primary) && host.iter().any(is_primary) {
                self.entities[id] = Entity::default();
                let twin = self.entities.push(Entity::default());
                host.into_iter().for_each(|decl| self.add(id, decl));
                device.into_iter().for_each(|decl| self.add(twin, decl));
            }
        }
    }

    fn infer(&mut self) {
        for id in (0..self.entities.len()).map(EntityId::from_index) {
            let entity = &self.entities[id];
            let is_open =
                entity.origin == Origin::None && entity.written.is_empty() && (entity.is_defined || entity.is_virtual);
            if is_open
                && !is_main(self, entity)
                && !self.regions.is_in_toolkit(self.tree.decls[entity.decls[0]].name.at)
            {
                self.entities[id].origin = Origin::Inferred;
            }
        }
    }

    /// An explicit specialization is forced if its template is, wherever it stands itself.
    fn follow_templates(&mut self) {
        let specializations =
            self.tree.decls.enumerate().filter(|(_, decl)| decl.template == Templated::Specialization);
        let mut is_forced: HashMap<(NameKind, Symbol, ScopeId), bool> = HashMap::new();
        for (id, decl) in specializations {
            let Some(entity) = self.entity_id(id) else { continue };
            let peers = if decl.name.kind == NameKind::Identifier {
                self.named(decl.name.sym)
            } else {
                self.members(decl.scope)
            };
            let is_forced_template = |&peer: &DeclId| {
                self.tree.decls[peer].name.sym == decl.name.sym
                    && self.entity(peer).is_some_and(|peer| peer.origin == Origin::Forced)
            };
            let is_free_operator = decl.name.kind == NameKind::Operator && peers.is_empty();
            let follows = *is_forced
                .entry((decl.name.kind, decl.name.sym, decl.scope))
                .or_insert_with(|| peers.iter().any(is_forced_template));
            if follows || is_free_operator && self.regions.cover(decl.name.at, self.owner(decl)) {
                self.entities[entity].origin = Origin::Forced;
            }
        }
    }

    pub fn entity_id(&self, decl: DeclId) -> Option<EntityId> {
        self.entity_of.get(&decl).copied()
    }

    pub fn entity(&self, decl: DeclId) -> Option<&Entity> {
        Some(&self.entities[self.entity_id(decl)?])
    }

    pub fn declarations(&self, entity: &Entity) -> impl Iterator<Item = (&'a Decl, &'a Function)> + use<'a> {
        let decls = &self.tree.decls;
        entity.decls.clone().into_iter().filter_map(move |id| Some((&decls[id], decls[id].function()?)))
    }

    pub fn named(&self, name: Symbol) -> &[DeclId] {
        self.named.get(&name).map_or(&[], |decls| decls)
    }

    pub fn members(&self, class: ScopeId) -> &[DeclId] {
        self.members.get(&class).map_or(&[], |decls| decls)
    }

    /// The functions that a call of `name` may mean: members after `.` or `->`, and otherwise any.
    pub fn functions_named(&self, name: Symbol) -> impl Iterator<Item = &Entity> + Clone {
        self.named(name).iter().filter_map(|&decl| self.entity(decl))
    }

    /// The definitions of the classes called `name`, with the scope of their members.
    pub fn classes_named(&self, name: Symbol) -> impl Iterator<Item = (&'a Decl, ScopeId)> {
        self.named(name).iter().filter_map(|&id| match &self.tree.decls[id].kind {
            DeclKind::Class(class) => Some((&self.tree.decls[id], class.body.as_ref()?.0)),
            _ => None,
        })
    }

    /// Whether `name` is a class's, directly or through a few aliases.
    pub fn may_name_class(&self, name: Symbol) -> bool {
        let aliased = |&name: &Symbol| match &self.tree.decls[*self.named(name).first()?].kind {
            DeclKind::Alias(typed) if let BaseType::Named(target) = &typed.specifiers.base => Some(target.sym),
            _ => None,
        };
        std::iter::successors(Some(name), aliased).take(8).any(|name| self.classes_named(name).next().is_some())
    }

    /// Whether the name at `at` is being declared as a member of a class, such as a local one.
    pub fn is_member_declaration(&self, at: u32) -> bool {
        self.named(self.unit.tokens[at as usize].sym).iter().any(|&id| self.tree.decls[id].name.at == at)
    }

    pub fn cursor(&self, context: ScopeId, at: u32) -> Cursor<'a> {
        Cursor::new(&self.unit.tokens, self.tree, context, at)
    }

    /// A cursor that looks names up from the function around `at`.
    pub fn cursor_in_function(&self, at: u32) -> Cursor<'a> {
        self.cursor(self.function_at(at).map(|id| self.tree.decls[id].context).unwrap_or_default(), at)
    }

    /// Whether the token at `at` follows `.` or `->`.
    pub fn is_member_access(&self, at: u32) -> bool {
        let before = |distance| at.checked_sub(distance).map_or(sym::EMPTY, |at| self.unit.tokens[at as usize].sym);
        matches!(before(1 + u32::from(before(1) == sym::TEMPLATE)), sym::DOT | sym::ARROW)
    }

    /// Where the qualifier of the name at `at` starts, if that has no template arguments.
    pub fn qualified_start(&self, mut at: u32) -> u32 {
        let cursor = self.cursor(ScopeId::default(), at);
        while cursor.sym_at(at - 1) == sym::SCOPE {
            at -= 1 + u32::from(cursor.is_identifier(at - 2));
        }
        at
    }

    /// The innermost declaration of a function that holds the token at `at`.
    pub fn function_at(&self, at: u32) -> Option<DeclId> {
        let first = self.tree.decls.partition_point(|decl| decl.tokens.end <= at);
        let mut later = (first..self.tree.decls.len()).map(DeclId::from_index);
        later.find(|&id| self.tree.decls[id].tokens.contains(&at) && self.entity_of.contains_key(&id))
    }
}

pub(super) fn is_member(tree: &Tree, decl: &Decl) -> bool {
    let is_friend = decl.function().is_some_and(|function| function.typed.has(Specifier::FRIEND));
    tree.scopes[decl.scope].kind == ScopeKind::Class && (!is_friend || decl.name.qualifier != Qualifier::None)
}
