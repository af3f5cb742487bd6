//! Override families: nvcc wants a virtual function and all its overriders to have one target.
//!
//! Classes are joined through the names of their bases. The family of a function is every member of its
//! name in the joined classes, provided that one of them is virtual. A class whose base cannot be told by
//! name, such as a template parameter, is joined to every class with a virtual function of that name.

use hashbrown::{HashMap, HashSet};

use super::Index;
use crate::outline::{BaseType, Decl, DeclId, DeclKind, NameKind, ScopeId, Specifier};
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

pub fn says_virtual(decl: &Decl) -> bool {
    decl.function().is_some_and(|function| function.typed.has(Specifier::VIRTUAL | Specifier::OVERRIDE))
}

impl Families {
    pub fn new(index: &Index) -> Self {
        let mut families = Self::default();
        for decl in index.tree.decls.iter() {
            if says_virtual(decl) {
                families.virtuals.entry(slot(decl)).or_default().push(decl.scope);
            }
            let DeclKind::Class(class) = &decl.kind else { continue };
            let Some((scope, _)) = class.body else { continue };
            for base in &class.bases {
                let bases = resolve(index, base.sym);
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

    /// The declarations of the functions that `decl` may override or be overridden by, and theirs in turn.
    pub fn of(&self, index: &Index, decl: &Decl) -> Vec<DeclId> {
        let Some(declaring) = self.virtuals.get(&slot(decl)) else { return Vec::new() };
        let members = |class: ScopeId| {
            let members = index.members(class).iter().filter(|&&id| slot(&index.tree.decls[id]) == slot(decl));
            members.copied().filter(|&id| index.tree.decls[id].function().is_some())
        };
        let says_virtual = |class: &ScopeId| members(*class).any(|id| says_virtual(&index.tree.decls[id]));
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
fn resolve(index: &Index, name: Symbol) -> Vec<ScopeId> {
    let aliased = |&id| match &index.tree.decls[id].kind {
        DeclKind::Alias(typed) if let BaseType::Named(target) = &typed.specifiers.base => Some(target.sym),
        _ => None,
    };
    // A name such as `type`, which has many meanings, tells nothing.
    let alias = if let [only] = index.named(name) { aliased(only) } else { None };
    index.classes_named(alias.unwrap_or(name)).map(|(_, scope)| scope).collect()
}
