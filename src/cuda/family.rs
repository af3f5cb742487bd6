//! Override families: nvcc wants a virtual function and all its overriders to have one target.
//!
//! Classes are joined through the names of their bases. The family of a function is every member of its
//! name in the joined classes, provided that one of them is virtual. A class whose base cannot be told by
//! name, such as a template parameter, is joined to every class with a virtual function of that name.

use hashbrown::{HashMap, HashSet};

use super::{EntityId, Program};
use crate::outline::{BaseType, Decl, DeclKind, NameKind, ScopeId};
use crate::source::{Symbol, sym};

/// A member's name; all destructors have the same one.
type Slot = (NameKind, Symbol);

#[derive(Default)]
pub struct Families {
    bases: HashMap<ScopeId, Vec<ScopeId>>,
    derived: HashMap<ScopeId, Vec<ScopeId>>,
    unknown_base: HashSet<ScopeId>,
    /// The classes that declare a virtual function of each name.
    virtuals: HashMap<Slot, Vec<ScopeId>>,
}

fn slot(decl: &Decl) -> Slot {
    (decl.name.kind, if decl.name.kind == NameKind::Destructor { sym::EMPTY } else { decl.name.sym })
}

impl Families {
    pub fn new(program: &Program) -> Self {
        let mut families = Self::default();
        for (id, decl) in program.tree.decls.enumerate() {
            if program.entity(id).is_some_and(|entity| entity.is_virtual) {
                families.virtuals.entry(slot(decl)).or_default().push(decl.scope);
            }
            let DeclKind::Class(class) = &decl.kind else { continue };
            let Some((scope, _)) = class.body else { continue };
            for base in &class.bases {
                let bases = resolve(program, base.sym);
                if bases.is_empty() {
                    families.unknown_base.insert(scope);
                }
                for base in bases {
                    families.bases.entry(scope).or_default().push(base);
                    families.derived.entry(base).or_default().push(scope);
                }
            }
        }
        families
    }

    /// The functions that `decl` may override or be overridden by, and theirs in turn.
    pub fn of(&self, program: &Program, decl: &Decl) -> Vec<EntityId> {
        let Some(declaring) = self.virtuals.get(&slot(decl)) else { return Vec::new() };
        let members = |class: ScopeId| {
            let members = program.members(class).iter().filter(|&&id| slot(&program.tree.decls[id]) == slot(decl));
            members.filter_map(|&id| program.entity_id(id))
        };
        let says_virtual = |class: &ScopeId| members(*class).any(|id| program.entities[id].is_virtual);
        // Up to the classes that make it virtual, then down to all that inherit it, until nothing is added.
        let mut family = HashSet::new();
        let mut work = vec![decl.scope];
        while let Some(class) = work.pop() {
            let mut roots: Vec<ScopeId> = closure(&self.bases, class).into_iter().filter(says_virtual).collect();
            if self.unknown_base.contains(&class) && says_virtual(&class) && decl.name.kind != NameKind::Destructor {
                roots.extend(declaring);
            }
            for root in roots {
                if !family.contains(&root) {
                    work.extend(closure(&self.derived, root).into_iter().filter(|&class| family.insert(class)));
                }
            }
        }
        family.into_iter().flat_map(members).collect()
    }
}

/// `start` and all that `edges` lead to from it.
fn closure(edges: &HashMap<ScopeId, Vec<ScopeId>>, start: ScopeId) -> HashSet<ScopeId> {
    let (mut seen, mut work) = (HashSet::from([start]), vec![start]);
    while let Some(class) = work.pop() {
        work.extend(edges.get(&class).into_iter().flatten().filter(|&&next| seen.insert(next)));
    }
    seen
}

/// The classes that a base's name may mean, directly or through one alias.
fn resolve(program: &Program, name: Symbol) -> Vec<ScopeId> {
    let aliased = |&id| match &program.tree.decls[id].kind {
        DeclKind::Alias(typed) if let BaseType::Named(target) = &typed.specifiers.base => Some(target.sym),
        _ => None,
    };
    // A name such as `type`, which has many meanings, tells nothing.
    let alias = if let [only] = program.named(name) { aliased(only) } else { None };
    program.classes_named(alias.unwrap_or(name)).map(|(_, scope)| scope).collect()
}
