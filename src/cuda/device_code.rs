//! What device code uses, by resolved calls: the part of the call graph that starts at functions written for the device.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::check::RuleSet;
use super::resolved::ask;
use super::{Analysis, CallGraph, Cause, FunctionTarget, Node, Program, Side, attribute_name};
use crate::outline::Tokens;
use crate::sema::model::{Function, Ty, Variable};
use crate::sema::overload::{Resolution, Verdict};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, How, Use, Used};
use crate::source::{Owner, sym};
use crate::syntax::ast::{At, Specifier};

/// Each function and variable is given by the token of its name.
#[derive(Debug, Default)]
pub struct DeviceCode {
    pub functions: HashSet<At>,
    pub variables: HashSet<At>,
    /// Those of the functions that are here only because another unit's kernels might call them.
    pub exported: HashSet<At>,
    /// Device code whose calls are not all resolved.
    pub unresolved: Vec<Tokens>,
    /// What plain nvcc calls where it would differ.
    pub alternatives: HashSet<At>,
    /// Some of the user's host code is not resolved, and may instantiate more device code.
    pub may_be_more: bool,
    /// The operators of assignments to GNU's complex numbers.
    pub complex_assignments: HashSet<At>,
    /// The start and end of each expression for an object that may be misaligned.
    pub unaligned: BTreeSet<(At, At)>,
    /// The variables that no code has to fill.
    pub constants: HashSet<At>,
    /// Local variables with a `cleanup` function, each with that attribute.
    pub cleanups: BTreeMap<At, At>,
    /// Classes whose implicit destructor runs for an array's elements: the name, by the brace of the definition.
    pub element_classes: BTreeMap<At, At>,
    /// The keyword of each `new[]` and `delete[]` for a class, and the name of what it calls, if anything, for an element.
    pub heap_arrays: BTreeSet<(At, Option<At>)>,
    /// Each `new[]` with the plain global allocator, for a class with a trivial destructor.
    pub uncounted_arrays: BTreeSet<At>,
    /// By the token of the call.
    pub host_calls: BTreeMap<At, HostCall>,
    /// Virtual calls of host functions: the first token of the call, and the callee's name in its declaration.
    pub virtual_host_calls: BTreeSet<(At, At)>,
    /// The names of host functions whose address a function takes, also by a default argument or member initializer.
    pub host_addresses: BTreeSet<At>,
}

/// A call, in device code, of a function that stays on the host.
#[derive(Debug)]
pub struct HostCall {
    pub callee: String,
    pub declared_at: At,
    pub is_defined: bool,
    pub never_returns: bool,
    /// The calls that lead there, innermost first.
    pub callers: Vec<At>,
}

impl<'a> Analysis<'_, 'a> {
    /// The function that is used, if that cannot run on the device.
    pub(super) fn host_callee(&self, used: &Use<'a>) -> Option<&'a Function<'a>> {
        let function = used.defined()?.function().filter(|function| !function.is_defaulted())?;
        (self.rules.target(self.sema, function).ok()?.target == FunctionTarget::Host).then_some(function)
    }

    pub(super) fn never_returns(&self, function: &Function) -> bool {
        let attributes = function.syntax().into_iter().flat_map(|syntax| syntax.attributes);
        function.has(Specifier::NORETURN)
            || attributes.into_iter().any(|attribute| attribute_name(self.unit, attribute.at) == b"noreturn")
    }

    pub(super) fn is_written_for_device(&self, node: &Node<'a>) -> bool {
        match node.defined {
            Defined::Function(function) => {
                function.syntax().is_some_and(|syntax| self.rules.written_on(syntax).runs_on_device())
            }
            Defined::Variable(variable) => self.rules.is_device_variable(variable),
        }
    }

    fn is_constant(&self, variable: &'a Variable<'a>) -> bool {
        self.sema.variable_type(variable).is_ok_and(|ty| ty.is_const())
            && matches!(self.sema.initializer(variable), Ok(Some(value)) if self.sema.evaluate(value).is_ok())
    }

    fn is_trivially_destroyed(&self, array: Ty<'a>) -> bool {
        let is_trivial = |class| self.sema.is_trivial(self.sema.destructor(class)?);
        array.innermost().class().is_some_and(|class| is_trivial(class) == Ok(true))
    }

    /// The forced functions that other units can name, less those that surely need the host. One that calls
    /// the C library stays in, since lowering may supply that.
    fn exports(&self, graph: &CallGraph<'a>) -> Vec<usize> {
        let is_candidate = |&index: &usize| {
            let function = graph.nodes[index].defined.function().filter(|function| self.is_exported(function));
            function
                .is_some_and(|function| self.rules.target(self.sema, function).is_ok_and(|judged| judged.is_forced()))
        };
        let needs_host = |used: &Use<'a>| {
            self.host_callee(used).is_some_and(|callee| {
                !used.is_dead && (callee.class().is_some() || self.rules.owner(callee.at) != Owner::Implementation)
            })
        };
        let is_sound = |&root: &usize| {
            let live = graph.closure(vec![root], |used| !used.is_dead && self.host_callee(used).is_none());
            !live.iter().flat_map(|node| &node.uses).any(needs_host)
        };
        graph.kept.iter().copied().filter(is_candidate).filter(is_sound).collect()
    }

    /// The tokens that name the function in its first declaration and in its definition.
    fn names_of(&self, node: &Node<'a>) -> impl Iterator<Item = At> + use<> {
        let function = node.defined.function().filter(|function| function.site.is_some() && !function.is_lambda());
        let definition = function.and_then(|function| self.sema.function_definition(function).ok()??.name());
        function.map(|function| function.at).into_iter().chain(definition.map(|name| name.at))
    }
}

impl DeviceCode {
    pub(super) fn find<'a>(analysis: &Analysis<'_, 'a>, graph: &CallGraph<'a>, resolutions: &[Resolution<'a>]) -> Self {
        let mut code = Self::default();
        let follows = |used: &Use<'a>| analysis.host_callee(used).is_none();
        let roots: Vec<usize> =
            (0..graph.nodes.len()).filter(|&index| analysis.is_written_for_device(&graph.nodes[index])).collect();
        let exports = if analysis.rules.language.is_relocatable { analysis.exports(graph) } else { Vec::new() };
        let own: HashSet<At> =
            graph.closure(roots.clone(), follows).into_iter().flat_map(|node| analysis.names_of(node)).collect();
        for node in graph.closure([roots, exports].concat(), follows) {
            code.functions.extend(analysis.names_of(node));
            if let Defined::Variable(variable) = node.defined {
                code.variables.insert(variable.at);
                code.constants.extend(analysis.is_constant(variable).then_some(variable.at));
            }
            node.uses.iter().for_each(|used| code.add_construct(analysis, used));
            code.unresolved.extend(node.uses.iter().filter_map(failed_tokens));
        }
        code.exported = &code.functions - &own;
        for used in graph.nodes.iter().flat_map(|node| &node.uses) {
            if let Used::Construct(Construct::ArrayAllocation { is_plain: false, .. }) = used.what {
                code.uncounted_arrays.remove(&used.written);
            }
        }
        let failures = graph.nodes.iter().flat_map(|node| &node.uses).filter_map(failed_tokens);
        let mut failures = failures.chain(graph.failures.iter().map(|(_, span)| span.start..span.end));
        code.may_be_more = failures
            .any(|tokens| analysis.rules.owner(tokens.start) == Owner::User && !code.unresolved.contains(&tokens));
        for resolution in resolutions {
            let Some(Verdict::Best(index)) = resolution.plain else { continue };
            let plain = resolution.candidates[index].function.filter(|function| function.site.is_some());
            // An inferred function that loses is hidden, and needs no lowering.
            code.alternatives.extend(
                plain.filter(|function| !analysis.is_inferred(Defined::Function(function))).map(|function| function.at),
            );
        }
        code.add_host_calls(analysis, graph);
        code
    }

    /// Notes what lowering has to work round.
    fn add_construct<'a>(&mut self, analysis: &Analysis<'_, 'a>, used: &Use<'a>) {
        match used.what {
            Used::Construct(Construct::ComplexAssignment) => _ = self.complex_assignments.insert(used.at),
            Used::Construct(Construct::Unaligned(span)) => _ = self.unaligned.insert((span.start, span.end)),
            Used::Construct(Construct::Local(&Variable { syntax: Some(syntax), at, .. })) => {
                let mut names = syntax.attributes.iter().map(|attribute| attribute.at);
                let cleanup = names.find(|&name| attribute_name(analysis.unit, name) == b"cleanup");
                self.cleanups.extend(cleanup.map(|attribute| (at, attribute)));
            }
            Used::Construct(Construct::HeapArray(each)) => {
                // nvcc may copy what a `constexpr` constructor makes instead of calling it.
                let may_be_idle = each.is_none_or(|function| analysis.sema.is_constexpr(function) == Ok(true));
                self.heap_arrays.extend(may_be_idle.then_some((used.written, None)));
                self.heap_arrays.extend(each.map(|function| (used.written, Some(function.at))));
            }
            Used::Construct(Construct::ArrayAllocation { array, .. }) if analysis.is_trivially_destroyed(array) => {
                _ = self.uncounted_arrays.insert(used.written)
            }
            Used::Construct(Construct::Elements(class))
                if class.name != sym::EMPTY && class.env.function().is_none() =>
            {
                let syntax = analysis.sema.definition(class).ok().and_then(|definition| definition.syntax);
                self.element_classes
                    .extend(syntax.and_then(|syntax| Some((syntax.members?.span.start, syntax.name.at))));
            }
            _ => {}
        }
    }

    fn add_host_calls<'a>(&mut self, analysis: &Analysis<'_, 'a>, graph: &CallGraph<'a>) {
        let ways = graph.ways(graph.kernels(analysis), |used| analysis.host_callee(used).is_none());
        for (&index, &way) in &ways {
            for used in
                graph.nodes[index].uses.iter().filter(|used| !matches!(used.what, Used::Function(_, How::Vtable)))
            {
                let Some(callee) = analysis.host_callee(used) else { continue };
                let is_named = analysis.sema.spelling(used.written) == analysis.sema.spelling(callee.at);
                let in_function = graph.nodes[index].defined.function().is_some();
                match used.what {
                    Used::Function(_, How::Address) if is_named && in_function => {
                        _ = self.host_addresses.insert(used.written)
                    }
                    Used::Function(_, How::VirtualCall(start)) => {
                        _ = self.virtual_host_calls.insert((start, callee.at))
                    }
                    _ => {}
                }
                self.host_calls.entry(used.at).or_insert_with(|| HostCall {
                    callee: analysis.sema.function_name(callee),
                    declared_at: callee.at,
                    never_returns: analysis.never_returns(callee),
                    is_defined: matches!(analysis.sema.function_definition(callee), Ok(Some(_))),
                    callers: std::iter::successors(way, |(caller, _)| ways[caller]).map(|(_, at)| at).collect(),
                });
            }
        }
    }

    /// Whether a kernel is known to get to a function that stays on the host.
    pub fn calls_host(program: &Program) -> bool {
        ask(program, Side::Device, |analysis| analysis.check(RuleSet::Build).has_wrong_side_call()) == Some(true)
    }

    /// Whether it is certain that plain nvcc drops no call that a kernel can make.
    pub fn is_sound_as_written(program: &Program, relaxed_constexpr: bool) -> bool {
        ask(program, Side::Device, |analysis| Self::is_sound(program, analysis, relaxed_constexpr)) == Some(true)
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
