//! The functions that cannot have `__host__`, since nvcc checks the calls of a host-device function in the host pass too.
//!
//! Invariant: a function that the host's own code leads to keeps `__host__`.

use std::collections::BTreeSet;

use crate::cuda::{Analysis, CallGraph, FunctionTarget, Index};
use crate::outline::DeclId;
use crate::sema::model::{Function, Site};
use crate::sema::uses::{How, Use, Used};
use crate::syntax::ast::At;

#[derive(Default)]
pub struct DeviceOnly {
    /// The declarations of the marked functions that need the device, and that the host never runs.
    pub declarations: Vec<DeclId>,
    /// The calls of device-only functions by those that have to stay the host's too.
    pub calls: Vec<At>,
}

/// `analysis` is of the host side. `is_marked` picks the declarations that are to gain both targets.
pub fn device_only<'a>(
    analysis: &Analysis<'_, 'a>,
    index: &Index,
    mut is_marked: impl FnMut(DeclId) -> bool,
) -> DeviceOnly {
    let (sema, graph) = (analysis.sema, CallGraph::of_own_code(analysis));
    let declarations = |function: &'a Function<'a>| {
        let sites = sema.declarations(function).unwrap_or_default().iter().filter(|_| !function.is_lambda());
        sites.filter_map(Site::name).filter_map(|name| index.function_at(name.at)).collect::<Vec<_>>()
    };
    let functions = || graph.nodes.iter().enumerate().filter_map(|(node, own)| Some((node, own.defined.function()?)));
    let marked: BTreeSet<At> =
        functions().filter(|own| declarations(own.1).into_iter().any(&mut is_marked)).map(|own| own.1.at).collect();
    let written = |function: &'a Function<'a>| {
        let is_written = |id: &DeclId| index.written_on(&index.tree.decls[*id]).runs_on_device();
        let target = analysis.rules.target(sema, function).ok().map(|judged| judged.target);
        target.filter(|&own| own != FunctionTarget::HostDevice || declarations(function).iter().any(is_written))
    };
    let is_device = |function| written(function) == Some(FunctionTarget::Device);
    let callee = |used: &Use<'a>| {
        if let Used::Function(own, How::Call | How::VirtualCall(_)) = used.what { Some(own) } else { None }
    };
    let roots = functions().filter(|own| written(own.1) == Some(FunctionTarget::Host) && !marked.contains(&own.1.at));
    let stays = |used: &Use<'a>| !matches!(used.what, Used::Function(own, how) if how == How::Launch || is_device(own));
    let run = graph.closure(roots.map(|own| own.0).collect(), stays);
    let run_by_host: BTreeSet<At> = run.iter().filter_map(|node| Some(node.defined.function()?.at)).collect();
    let may_narrow = |own: &'a Function<'a>| {
        marked.contains(&own.at) && !run_by_host.contains(&own.at) && sema.is_virtual(own) != Ok(true)
    };
    // Another instantiation may call a member of another class here, and be the host's.
    let may_depend = |caller: &'a Function<'a>, callee: &'a Function<'a>| {
        caller.env.is_templated()
            && callee
                .class()
                .is_some_and(|class| Some(class) != caller.class() && index.regions.is_in_program(class.at))
    };
    let mut narrowed = BTreeSet::new();
    loop {
        let mut calls = Vec::new();
        // A lambda has the target of the function around it.
        for (node, caller) in functions().filter_map(|(node, own)| Some((node, own.nest().last()?))) {
            let needs_device = |own| (is_device(own) || narrowed.contains(&own.at)) && !may_depend(caller, own);
            let uses = graph.nodes[node].uses.iter().filter(|used| callee(used).is_some_and(needs_device));
            calls.extend(uses.map(|used| (caller, used.at)).filter(|_| !narrowed.contains(&caller.at)));
        }
        let known = narrowed.len();
        narrowed.extend(calls.iter().filter(|call| may_narrow(call.0)).map(|call| call.0.at));
        if narrowed.len() == known {
            let is_both =
                |own: &'a Function<'a>| marked.contains(&own.at) || written(own) == Some(FunctionTarget::HostDevice);
            calls.retain(|call| is_both(call.0) && index.regions.is_in_program(call.0.at));
            let functions = functions().filter(|own| narrowed.contains(&own.1.at));
            let declarations = functions.flat_map(|own| declarations(own.1)).collect();
            return DeviceOnly { declarations, calls: calls.into_iter().map(|call| call.1).collect() };
        }
    }
}
