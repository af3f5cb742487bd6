//! The code that may instantiate a given template, found by following names backwards from it.
//!
//! Invariant: a class is taken as one with its members, its specializations, and the functions that its objects find by
//! argument-dependent lookup. Code that may instantiate a template has therefore named a way to it.

use std::cell::RefCell;

use hashbrown::{HashMap, HashSet};

use super::Cut;
use super::facts::Fact;
use super::gates::Gates;
use super::items::{ItemId, is_lost, is_type};
use super::uses::{Use, Uses};
use crate::outline::{DeclKind, NameKind, ScopeId};
use crate::source::{Owner, Symbol};

/// How code may come to a declaration in a namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Way {
    Naming(ScopeId, Symbol),
    /// The same for a function that all types of the namespace lead to as well.
    Calling(ScopeId, Symbol),
    /// By a call whose arguments may convert to a class that the caller does not name.
    Converting(ScopeId, Symbol),
    /// With no name, as for an operator.
    Seeing(ScopeId),
}

/// The unqualified calls of a function.
#[derive(Clone, Copy)]
struct Calls {
    /// Only the arguments lead some to its namespace.
    from_outside: bool,
    by_library: bool,
}

/// Each set is of outermost items.
#[derive(Default)]
pub struct Leads {
    pub all: HashSet<ItemId>,
    /// Those that a template may get to through its arguments.
    pub relaying: HashSet<ItemId>,
}

pub struct Ways<'a> {
    cut: &'a Cut<'a>,
    gates: &'a Gates<'a>,
    uses: &'a Uses<'a>,
    calls: RefCell<HashMap<(ScopeId, Symbol), Calls>>,
}

impl<'a> Ways<'a> {
    pub fn new(cut: &'a Cut<'a>, gates: &'a Gates<'a>, uses: &'a Uses<'a>) -> Self {
        Self { cut, gates, uses, calls: RefCell::default() }
    }

    /// What may instantiate one of `sources`. Without `through_bodies`, only a body that a declaration may need counts.
    pub fn leading_to(&self, sources: &[ItemId], through_bodies: bool) -> Leads {
        let (items, mut leads) = (&self.cut.items, Leads::default());
        let (mut followed, mut asked, mut work) = (HashSet::new(), HashSet::new(), sources.to_vec());
        while let Some(id) = work.pop() {
            leads.all.insert(id);
            if !followed.insert(id) {
                continue;
            }
            let (ways, is_relayed) = self.ways_to(id, &asked);
            leads.relaying.extend(is_relayed.then_some(id));
            for user in ways.into_iter().filter(|&way| asked.insert(way)).flat_map(|way| self.takers(way)) {
                let (item, root) = (&items[user], items.root(user));
                let is_sealed = item.is_body && item.function().is_some_and(|own| !self.cut.exposes_body(own.1));
                if is_sealed && !through_bodies {
                    continue;
                }
                leads.all.insert(root);
                if !leads.relaying.contains(&root) && self.cut.has_callable_types(user) {
                    leads.relaying.insert(root);
                }
                // What calls a plain function instantiates nothing by that.
                work.extend((!is_sealed || item.is_templated).then_some(root));
            }
        }
        leads
    }

    /// The items that take this way.
    fn takers(&self, way: Way) -> Vec<ItemId> {
        let Cut { items, lookup, .. } = self.cut;
        let (scope, name) = match way {
            Way::Naming(scope, name) | Way::Calling(scope, name) | Way::Converting(scope, name) => (scope, name),
            Way::Seeing(scope) => {
                let others = items.outermost().filter(|&id| items[id].owner != Owner::Implementation);
                return others.filter(|&id| lookup.context(items, id).namespaces.contains(&scope)).collect();
            }
        };
        let converts = |own: &Use| {
            [Fact::Undeduced, Fact::FirstGiven, Fact::ManyGiven].iter().any(|how| own.facts.contains(&how(name)))
        };
        let takes = |own: &&Use| {
            own.facts.contains(&Fact::In(scope, name)) && (!matches!(way, Way::Converting(..)) || converts(own))
        };
        self.uses.of(name).iter().filter(takes).map(|own| own.item).collect()
    }

    /// How code comes to the item, and whether a template may come to it with no name of its own for it. If it needs
    /// several classes, one will do, and best one that is `known` already.
    fn ways_to(&self, id: ItemId, known: &HashSet<Way>) -> (Vec<Way>, bool) {
        let Cut { index, items, lookup } = self.cut;
        let (mut ways, mut is_relayed) = (Vec::new(), false);
        let rank = |ways: &Vec<Way>| (ways.iter().all(|way| known.contains(way)), self.start(ways));
        let gates: Vec<_> = self.gates.by_classes(id).iter().map(|clause| classes_of(clause)).collect();
        // A class of another namespace is mostly a common one, such as a tag or a stream.
        let gate = |home| {
            let is_at_home = |way: &Way| known.contains(way) || matches!(*way, Way::Naming(scope, _) if scope == home);
            gates.iter().filter(|ways| ways.iter().all(is_at_home)).max_by_key(|ways| rank(ways)).cloned()
        };
        for decl in items[id].decls {
            let (home, name) = (lookup.merged(decl.scope), decl.name.sym);
            is_relayed |= !matches!(decl.kind, DeclKind::Function(_) | DeclKind::Alias(_) | DeclKind::Using);
            match &decl.kind {
                DeclKind::Other => {}
                _ if is_lost(decl) || matches!(decl.kind, DeclKind::Opaque) => {
                    is_relayed = true;
                    ways.push(Way::Seeing(home));
                }
                _ if !self.cut.is_namespace(home) => {
                    is_relayed = true;
                    let class = lookup.around(home).take_while(|&scope| !self.cut.is_namespace(scope)).last();
                    let namespace = lookup.around(home).find(|&scope| self.cut.is_namespace(scope));
                    ways.push(Way::Naming(
                        namespace.unwrap_or_default(),
                        index.tree.scopes[class.unwrap_or(home)].name,
                    ));
                }
                DeclKind::Function(_) | DeclKind::Using if decl.name.kind != NameKind::Identifier => {
                    is_relayed = true;
                    ways.extend(gate(home).unwrap_or(vec![Way::Seeing(home)]));
                }
                DeclKind::Function(_) | DeclKind::Using => {
                    let calls = self.calls(home, name);
                    is_relayed |= calls.by_library || calls.from_outside;
                    match gate(home).filter(|own| calls.from_outside || rank(own).0) {
                        Some(gate) => ways.extend(gate.into_iter().chain([Way::Converting(home, name)])),
                        None if calls.from_outside && !known.contains(&Way::Calling(home, name)) => {
                            ways.extend(self.types_of(home).chain([Way::Calling(home, name)]))
                        }
                        None => ways.push(Way::Naming(home, name)),
                    }
                }
                _ => ways.extend(
                    gates.iter().cloned().chain([vec![Way::Naming(home, name)]]).max_by_key(rank).into_iter().flatten(),
                ),
            }
        }
        (ways, is_relayed)
    }

    fn types_of(&self, namespace: ScopeId) -> impl Iterator<Item = Way> {
        let Cut { items, lookup, .. } = self.cut;
        let decls = items.outermost().flat_map(|id| items[id].decls);
        let types = decls.filter(move |decl| is_type(decl) && lookup.merged(decl.scope) == namespace);
        types.map(move |decl| Way::Naming(namespace, decl.name.sym))
    }

    fn calls(&self, namespace: ScopeId, name: Symbol) -> Calls {
        let is_outside =
            |own: &Use| own.facts.contains(&Fact::Called(name)) && !own.facts.contains(&Fact::In(namespace, name));
        let find = || Calls {
            from_outside: self.uses.of(name).iter().any(is_outside),
            by_library: self.uses.is_called_by_library(name),
        };
        *self.calls.borrow_mut().entry((namespace, name)).or_insert_with(find)
    }

    /// Where the first of these names is declared. The later one of two is the rarer.
    fn start(&self, ways: &[Way]) -> u32 {
        let first = |way: &Way| {
            let &Way::Naming(scope, name) = way else { return None };
            let mut decls = self.cut.index.declarations_named(name);
            decls.find(|decl| self.cut.lookup.merged(decl.scope) == scope).map(|decl| decl.tokens.start)
        };
        ways.iter().filter_map(first).min().unwrap_or(0)
    }
}

/// The facts at the start of a gate's clause.
fn classes_of(clause: &[Fact]) -> Vec<Way> {
    clause
        .iter()
        .map_while(|fact| if let &Fact::In(scope, name) = fact { Some(Way::Naming(scope, name)) } else { None })
        .collect()
}
