//! Forced functions that touch the other side: those that call device-only functions, and those that are
//! written `__device__` but called from the host. clang allows both; nvcc checks them in both passes.
//!
//! Calls are matched by name, and a name is device-only if every function that has it is.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::entity::is_member;
use super::family::Families;
use super::{Entity, EntityId, Origin, Program, Target};
use crate::outline::{Body, NameKind, ScopeKind};
use crate::source::{Owner, Symbol, sym};

#[derive(Debug, Default)]
pub struct Sides {
    /// Written `__device__`, forced, and called by a function that the host may run.
    pub called_from_host: BTreeSet<EntityId>,
    /// Forced functions that call a device-only one.
    pub call_device: BTreeSet<EntityId>,
    /// Templates among them, and their callers, that no host code names. nvcc refuses them any target but
    /// `__device__`, even in the host pass.
    pub device_templates: BTreeSet<EntityId>,
    /// Virtual functions with no written target, in a family with one that is written host-device.
    pub shared_virtuals: BTreeSet<EntityId>,
}

impl Sides {
    pub fn new(program: &Program) -> Self {
        let mut sides = Self { shared_virtuals: shared_virtuals(program), ..Self::default() };
        if !program.unit.has_regions() {
            return sides;
        }
        let own = program
            .entities
            .enumerate()
            .filter(|(_, entity)| entity.is_defined && entity.owner != Owner::Implementation);
        let (forced, unforced): (Vec<_>, Vec<_>) =
            own.partition(|(_, entity)| entity.origin == Origin::Forced && !is_main(program, entity));
        let may_run_on_host = |entity: &Entity| entity.written.contains(Target::HOST) || entity.written.is_empty();
        let host_calls: HashSet<Symbol> = unforced
            .iter()
            .filter(|(_, entity)| may_run_on_host(entity))
            .flat_map(|(_, entity)| calls(program, entity))
            .collect();

        // The host's calls, followed through forced functions.
        let mut from_host = BTreeSet::new();
        let (mut work, mut seen): (Vec<Symbol>, _) = (host_calls.iter().copied().collect(), host_calls);
        while let Some(name) = work.pop() {
            for id in program.named(name).iter().filter_map(|&decl| program.entity_id(decl)) {
                let entity = &program.entities[id];
                if entity.origin == Origin::Forced && !entity.written.contains(Target::GLOBAL) && from_host.insert(id) {
                    work.extend(calls(program, entity).filter(|&name| seen.insert(name)));
                }
            }
        }
        let has_host_twin = |entity: &Entity| program.functions_named(name(program, entity)).any(may_run_on_host);
        let is_promoted = |id: &&EntityId| {
            program.entities[**id].written == Target::DEVICE && !has_host_twin(&program.entities[**id])
        };
        sides.called_from_host = from_host.iter().filter(is_promoted).copied().collect();

        let candidates =
            forced.iter().filter(|(id, entity)| may_run_on_host(entity) || sides.called_from_host.contains(id));
        let candidates: Vec<(EntityId, HashSet<Symbol>)> =
            candidates.map(|(id, entity)| (*id, calls(program, entity).collect())).collect();
        loop {
            let is_device_only = |name: Symbol| {
                let mut functions = program.named(name).iter().map(|&decl| program.entity_id(decl)).peekable();
                let on_device = |id| {
                    program.entities[id].written == Target::DEVICE && !sides.called_from_host.contains(&id)
                        || sides.device_templates.contains(&id)
                };
                functions.peek().is_some() && functions.all(|id| id.is_some_and(on_device))
            };
            let fresh = candidates
                .iter()
                .filter(|(id, calls)| !sides.call_device.contains(id) && calls.iter().copied().any(is_device_only));
            let fresh: Vec<EntityId> = fresh.map(|(id, _)| *id).collect();
            let known = sides.device_templates.len();
            let is_device_template = |id: &&EntityId| {
                let entity = &program.entities[**id];
                !from_host.contains(*id)
                    && entity.written.is_empty()
                    && !entity.is_virtual
                    && is_templated(program, entity)
            };
            sides.device_templates.extend(fresh.iter().filter(is_device_template));
            sides.call_device.extend(fresh);
            if sides.device_templates.len() == known {
                return sides;
            }
        }
    }
}

fn shared_virtuals(program: &Program) -> BTreeSet<EntityId> {
    if !program.unit.has_regions() && !program.unit.forcing.infers {
        return BTreeSet::new();
    }
    let written = program.entities.iter().filter(|entity| entity.written == Target::HOST | Target::DEVICE);
    let seeds = written
        .map(|entity| &program.tree.decls[entity.decls[0]])
        .filter(|decl| is_member(program.tree, decl) && !program.regions.is_in_toolkit(decl.name.at));
    let families = LazyCell::new(|| Families::new(program));
    let is_implicit =
        |&id: &EntityId| program.entities[id].written.is_empty() && program.entities[id].origin != Origin::None;
    seeds.flat_map(|decl| families.of(program, decl)).filter(is_implicit).collect()
}

fn name(program: &Program, entity: &Entity) -> Symbol {
    program.tree.decls[entity.decls[0]].name.sym
}

pub(super) fn is_main(program: &Program, entity: &Entity) -> bool {
    let decl = &program.tree.decls[entity.decls[0]];
    (decl.name.kind, decl.name.sym, decl.scope) == (NameKind::Identifier, sym::MAIN, Default::default())
}

fn is_templated(program: &Program, entity: &Entity) -> bool {
    let scopes = &program.tree.scopes;
    scopes
        .chain(program.tree.decls[entity.decls[0]].context)
        .any(|scope| scopes[scope].kind == ScopeKind::TemplateParameters)
}

/// The names in a function's body that `(` or `<` follows.
fn calls<'a>(program: &Program<'a>, entity: &Entity) -> impl Iterator<Item = Symbol> + use<'a> {
    let tokens = &program.unit.tokens;
    let bodies = program.declarations(entity).filter_map(|(_, function)| match &function.body {
        Body::Defined { whole, .. } => Some(&tokens[whole.start as usize..whole.end as usize]),
        _ => None,
    });
    bodies
        .flat_map(|body| body.windows(2))
        .filter(|pair| matches!(pair[1].sym, sym::L_PAREN | sym::LESS))
        .map(|pair| pair[0].sym)
}
