//! The host pass. It needs edits only where forced code calls device-only functions, or the host calls a
//! forced `__device__` one: there nvcc checks calls that clang lets pass because the host never makes them.

use super::attributes::{DEVICE, HOST_DEVICE};
use super::{Edits, Options, Plan};
use crate::cuda::{Origin, Program, Reach, ReachOptions, Sides, Target};
use crate::parse::{Body, Templated};

const UNCHECKED: &str = "_Pragma(\"nv_exec_check_disable\")";

pub fn lower_host_pass(program: &Program, options: &Options) -> Plan {
    let sides = Sides::new(program);
    let mut edits = Edits::default();
    add_host(program, &sides, &mut edits);
    if sides.call_device.is_empty() {
        return Plan { edits, ..Plan::default() };
    }
    // Any forced function that the device reaches may be the one that calls them, say through an operator.
    let reach = Reach::new(
        program,
        &sides,
        &ReachOptions { wide: true, spare_implementation: options.spare_implementation, ..ReachOptions::default() },
        None,
    );
    let forced = reach.functions.iter().filter(|&&id| program.entities[id].origin == Origin::Forced);
    for &id in forced.chain(&reach.relatives).collect::<std::collections::BTreeSet<_>>() {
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
            let is_inferred = function.body == Body::Defaulted && !reach.relatives.contains(&id);
            if entity.written.is_empty() && !function.shares_specifiers && !is_inferred {
                edits.insert_before(start, HOST_DEVICE);
            }
        }
    }
    Plan { edits, ..Plan::default() }
}

/// In both passes, a forced `__device__` function that the host calls gains `__host__`.
pub(super) fn add_host(program: &Program, sides: &Sides, edits: &mut Edits) {
    for (decl, function) in sides.called_from_host.iter().flat_map(|&id| program.declarations(&program.entities[id])) {
        let is_written = Target::written(&function.typed, program.unit).runs_on_device();
        let text = if is_written { "__attribute__((host))" } else { HOST_DEVICE };
        edits.insert_after(function.typed.specifiers.tokens.end - 1, text);
        edits.explain(decl.name.at, "this function gains `__host__`: it stands in a region, and the host calls it");
    }
}
