//! What device code uses, by resolved calls: the part of the call graph that starts at functions written for the device.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hashbrown::HashSet;

use super::check::RuleSet;
use super::{Analysis, CallGraph, Cause, FunctionTarget, Language, Node, Program, Side};
use crate::parse::Tokens;
use crate::sema::model::Function;
use crate::sema::overload::Verdict;
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, Use, Used};
use crate::source::Owner;

/// Each function and variable is given by the token of its name.
#[derive(Debug, Default)]
pub struct DeviceCode {
    pub functions: HashSet<u32>,
    pub variables: HashSet<u32>,
    /// Device code whose calls are not all resolved.
    pub unresolved: Vec<Tokens>,
    /// What plain nvcc calls where it would differ.
    pub alternatives: HashSet<u32>,
    /// Some of the user's host code is not resolved, and may instantiate more device code.
    pub may_be_more: bool,
}

/// A fault in the resolver must not stop a build that works without it, so a panic counts as no answer.
fn ask<T>(program: &Program, cplusplus: u32, question: impl FnOnce(&Analysis) -> T) -> Option<T> {
    let run = || Analysis::run(program.unit, program.tree, cplusplus, Side::Device, Language::default(), question);
    catch_unwind(AssertUnwindSafe(run)).ok()
}

impl DeviceCode {
    pub fn new(program: &Program, cplusplus: u32) -> Option<Self> {
        ask(program, cplusplus, |analysis| Self::find(program, analysis))
    }

    fn find<'a>(program: &Program, analysis: &Analysis<'_, 'a>) -> Self {
        let (graph, mut code) = (CallGraph::of_own_code(analysis), Self::default());
        let is_root = |node: &Node| match node.defined {
            Defined::Function(function) => {
                function.syntax().is_some_and(|syntax| analysis.rules.written(syntax.attributes).runs_on_device())
            }
            Defined::Variable(variable) => analysis.rules.is_device_variable(variable),
        };
        let stays_on_host = |used: &Use<'a>| matches!(used.what, Used::Function(function, _) if !function.is_defaulted() && analysis.rules.target(analysis.sema, function).is_ok_and(|judged| judged.target == FunctionTarget::Host));
        let roots = (0..graph.nodes.len()).filter(|&index| is_root(&graph.nodes[index])).collect();
        for node in graph.closure(roots, |used| !stays_on_host(used)) {
            match node.defined {
                Defined::Function(function) if function.site.is_some() && !function.is_lambda() => {
                    let definition =
                        analysis.sema.function_definition(function).ok().flatten().and_then(|site| site.name());
                    code.functions.extend([function.at].into_iter().chain(definition.map(|name| name.at)));
                }
                Defined::Function(_) => {}
                Defined::Variable(variable) => _ = code.variables.insert(variable.at),
            }
            code.unresolved.extend(node.uses.iter().filter_map(failed_tokens));
        }
        let failures = graph
            .nodes
            .iter()
            .flat_map(|node| &node.uses)
            .filter_map(failed_tokens)
            .chain(graph.failures.iter().map(|(_, span)| span.start..span.end));
        let is_own = |tokens: &Tokens| {
            program
                .unit
                .tokens
                .get(tokens.start as usize)
                .is_some_and(|token| program.unit.sources.owner(token.loc) == Owner::User)
        };
        code.may_be_more = failures.filter(is_own).any(|tokens| !code.unresolved.contains(&tokens));
        for resolution in analysis.sema.take_resolutions() {
            let Some(Verdict::Best(index)) = resolution.plain else { continue };
            code.alternatives.extend(
                resolution.candidates[index]
                    .function
                    .filter(|function| function.site.is_some())
                    .map(|function| function.at),
            );
        }
        code
    }

    /// Whether a kernel is known to get to a function that stays on the host.
    pub fn calls_host(program: &Program, cplusplus: u32) -> bool {
        ask(program, cplusplus, |analysis| analysis.check(RuleSet::Build).has_wrong_side_call()) == Some(true)
    }

    /// Whether it is certain that plain nvcc drops no call that a kernel can make.
    pub fn is_sound_as_written(program: &Program, cplusplus: u32, relaxed_constexpr: bool) -> bool {
        ask(program, cplusplus, |analysis| Self::is_sound(program, analysis, relaxed_constexpr)) == Some(true)
    }

    fn is_sound<'a>(program: &Program, analysis: &Analysis<'_, 'a>, relaxed_constexpr: bool) -> bool {
        let graph = CallGraph::of_own_code(analysis);
        let is_compiled = |function: &Function<'_>, cause| {
            function.is_defaulted()
                || matches!(cause, Cause::Written | Cause::Lambda)
                || relaxed_constexpr && cause == Cause::Constexpr
        };
        let is_sound = |used: &Use<'a>| match used.what {
            Used::Function(function, _) => analysis
                .rules
                .target(analysis.sema, function)
                .is_ok_and(|judged| judged.target.runs_on(Side::Device) && is_compiled(function, judged.cause)),
            Used::Variable(_) | Used::Lambda(_) => true,
            Used::Construct(Construct::Builtin) => program.regions.is_in_toolkit(used.at),
            Used::Construct(_) => true,
            Used::Failed(..) => false,
        };
        let is_whole = graph.failures.is_empty()
            && graph.nodes.iter().flat_map(|node| &node.uses).all(|used| failed_tokens(used).is_none());
        let device_variables = (0..graph.nodes.len()).filter(|&index| matches!(graph.nodes[index].defined, Defined::Variable(variable) if analysis.rules.is_device_variable(variable)));
        let live =
            graph.closure(graph.kernels(analysis).into_iter().chain(device_variables).collect(), |used| !used.is_dead);
        is_whole
            && live.iter().flat_map(|node| &node.uses).all(|used| used.is_dead || is_sound(used))
            && analysis.sema.take_resolutions().is_empty()
    }
}

fn failed_tokens(used: &Use) -> Option<Tokens> {
    if let Used::Failed(_, span) = used.what { Some(span.start..span.end) } else { None }
}
