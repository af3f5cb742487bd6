//! The host pass. It needs targets only where nvcc checks what clang lets pass because the host never runs
//! it, and where both passes must agree: on overloads, overriders and the lambdas that kernels are handed.

use std::collections::BTreeSet;

use super::attributes::{DEVICE, HOST_DEVICE};
use super::{Edits, Options, Plan, lambdas, overloads};
use crate::cuda::{EntityId, Origin, Program, Reach, ReachOptions, Side, Sides, Target};
use crate::outline::{Body, Templated};

const UNCHECKED: &str = "_Pragma(\"nv_exec_check_disable\")";

pub fn lower_host_pass(program: &Program, options: &Options) -> Plan {
    let sides = Sides::new(program);
    let mut plan = Plan::default();
    add_written(program, &sides, &mut plan.edits);
    let mut unchecked = sides.shared_virtuals.clone();
    let resolved = options.needs_steering(program).then(|| program.resolved(Side::Host)).flatten();
    let names = resolved.iter().flat_map(|resolved| &resolved.steering.unchecked);
    unchecked.extend(names.filter_map(|&at| program.entity_id(program.function_at(at)?)));
    let mut relatives = sides.shared_virtuals.clone();
    if !sides.call_device.is_empty() {
        // Any forced function that the device reaches may be the one that calls them, say through an operator.
        let options =
            ReachOptions { wide: true, spare_implementation: options.spare_implementation, ..ReachOptions::default() };
        let reach = Reach::new(program, &sides, &options, None);
        unchecked.extend(reach.functions.iter().filter(|&&id| program.entities[id].origin == Origin::Forced));
        relatives.extend(reach.relatives);
    }
    for &id in unchecked.union(&relatives) {
        stop_checks(program, id, &sides, &relatives, &mut plan.edits);
    }
    if let Some(resolved) = resolved {
        overloads::steer(program, &resolved.steering, &mut plan.edits);
        lambdas::lower(program, &resolved.lambdas, options, &mut plan);
    }
    Plan { wants_audit: false, ..plan }
}

/// Makes the function host-device, with no check of its calls.
fn stop_checks(program: &Program, id: EntityId, sides: &Sides, relatives: &BTreeSet<EntityId>, edits: &mut Edits) {
    let entity = &program.entities[id];
    for (decl, function) in program.declarations(entity) {
        let start = function.typed.specifiers.tokens.start;
        if sides.device_templates.contains(&id) {
            edits.insert_before(start, DEVICE);
            edits.explain(decl.name.at, "this template calls device-only functions, so it becomes `__device__`");
            continue;
        }
        // nvcc takes no such pragma on an explicit specialization.
        if matches!(function.body, Body::Defined { .. }) && decl.template != Templated::Specialization {
            edits.insert_before(decl.tokens.start, UNCHECKED);
        }
        let is_inferred = function.body == Body::Defaulted && !relatives.contains(&id);
        if entity.written.is_empty() && !function.shares_specifiers && !is_inferred {
            edits.insert_before(start, HOST_DEVICE);
        }
    }
}

/// In both passes, a pushed `__device__` is written out, and a forced `__device__` function that the host calls
/// gains `__host__`.
pub(super) fn add_written(program: &Program, sides: &Sides, edits: &mut Edits) {
    let entities = program
        .entities
        .iter()
        .filter(|entity| entity.written == Target::DEVICE && !program.unit.forcing.pushed.is_empty());
    for (decl, function) in entities.flat_map(|entity| program.declarations(entity)) {
        if Target::written(&function.typed, program.unit).is_empty()
            && !program.written_on(decl, &function.typed).is_empty()
        {
            super::attributes::add(edits, function, DEVICE);
            edits.explain(decl.name.at, "this function becomes `__device__`: `#pragma clang attribute` pushes that");
        }
    }
    for (decl, function) in sides.called_from_host.iter().flat_map(|&id| program.declarations(&program.entities[id])) {
        let is_written = Target::written(&function.typed, program.unit).runs_on_device();
        let text = if is_written { "__attribute__((host))" } else { HOST_DEVICE };
        edits.insert_after(function.typed.specifiers.tokens.end - 1, text);
        edits.explain(decl.name.at, "this function gains `__host__`: it stands in a region, and the host calls it");
    }
}
