//! What the device's program as a whole needs: limits, frames for its threads, and a heap that knows its blocks.

use hashbrown::{HashMap, HashSet};

use super::{Builder, Standing};
use crate::cuda::site::{Kind, Reach};
use crate::cuda::{FunctionTarget, library};
use crate::outline::Body;

/// The header of the function that stands for the site's, or that it calls.
fn job(kind: &Kind) -> Option<&'static str> {
    match *kind {
        Kind::Supplied { replacement, .. } => library::job(&replacement.function),
        Kind::SuppliedObject(text) => library::job(text),
        _ => None,
    }
}

pub(super) fn allocates(kind: &Kind) -> bool {
    matches!(kind, Kind::Allocation | Kind::NothrowAllocation | Kind::HeapFunction(_))
        || matches!(job(kind), Some("heap" | "reallocation"))
}

impl<'a> Builder<'_, 'a> {
    /// Whether a kernel may get back to a function that it is in.
    fn recurses(&mut self, node: usize, is_open: &mut HashMap<usize, bool>) -> bool {
        if let Some(&known) = is_open.get(&node) {
            return known;
        }
        is_open.insert(node, true);
        let callees: Vec<_> = self.callees(node).collect();
        let recurses = callees.into_iter().any(|callee| crate::with_stack(|| self.recurses(callee, is_open)));
        is_open.insert(node, false);
        recurses
    }

    /// The nodes that a kernel may get to from this one.
    fn callees(&self, node: usize) -> impl Iterator<Item = usize> {
        let edges = self.examined.get(&node).into_iter().flat_map(|examined| &examined.edges);
        let live = edges.filter(|edge| edge.reach > Reach::Compiled);
        let calls = self.examined.get(&node).into_iter().flat_map(|examined| &examined.indirect_calls);
        live.filter_map(|edge| self.node_of(edge.to))
            .chain(calls.flat_map(|call| self.targets_of(call).unwrap_or_default()))
            .filter(|&callee| self.reach_of(callee) > Reach::Compiled)
    }

    pub(super) fn reached_from(&self, mut open: Vec<usize>) -> HashSet<usize> {
        let mut all: HashSet<_> = open.iter().copied().collect();
        while let Some(node) = open.pop() {
            open.extend(self.callees(node).filter(|&callee| all.insert(callee)));
        }
        all
    }

    pub(super) fn find_needs(&mut self) {
        let (supplies, is_relocatable) =
            (self.analysis.unit.forcing.supplies(), self.analysis.rules.language.is_relocatable);
        let used: Vec<_> = self.sites.values().filter(|site| site.reach > Reach::None).map(|site| &site.kind).collect();
        let supplied = |name: &str| {
            used.iter()
                .any(|kind| matches!(kind, Kind::Supplied { replacement, .. } if replacement.function.ends_with(name)))
        };
        let is_bound = self.is_bound();
        let runtime = &mut self.program.runtime;
        runtime.is_managed = is_bound;
        runtime.is_relocatable = is_relocatable;
        runtime.shares = runtime.is_managed && (is_relocatable || !self.graph.kernels(self.analysis).is_empty());
        runtime.draws = used.iter().any(|kind| job(kind) == Some("random"));
        runtime.has_errno = supplied("__errno_location");
        runtime.tracks_blocks =
            supplies && is_relocatable || ["realloc", "aligned_alloc", "memalign"].into_iter().any(supplied);
        let locals =
            used.iter().filter_map(|kind| if let Kind::LocalStatics(all) = kind { Some(&all.variables) } else { None });
        runtime.destroys_thread_locals =
            locals.flatten().map(|own| &own.filling).chain(self.fillings.values()).any(|own| own.destroys);
        let tracks_blocks = runtime.tracks_blocks;
        self.sites.retain(|_, site| tracks_blocks || !matches!(site.kind, Kind::HeapFunction(_)));

        let (mut is_open, mut lowered) = (HashMap::new(), Vec::new());
        for kernel in self.graph.kernels(self.analysis) {
            let all = self.reached_from(vec![kernel]);
            let functions = || all.iter().filter_map(|&node| self.function_of(node));
            let is_lowered = functions().any(|own| matches!(self.standing(own), Standing::Lowered(_)));
            let calls_any = |node| self.examined.get(node).is_some_and(|own| !own.indirect_calls.is_empty());
            let imports =
                supplies && is_relocatable && (functions().any(|own| self.is_import(own)) || all.iter().any(calls_any));
            let examined: Vec<_> = all.iter().filter_map(|node| self.examined.get(node).cloned()).collect();
            let kinds = || {
                examined.iter().flat_map(|own| &own.sites).filter(|own| own.reach > Reach::None).map(|own| &own.kind)
            };
            let sets_errno = |own| {
                self.program.runtime.has_errno
                    && matches!(own, "numbers" | "reals" | "scanning" | "reallocation" | "heap")
            };
            let has_frame = imports
                || examined.iter().any(|own| own.has_thread_locals)
                || kinds().any(|kind| matches!(kind, Kind::HeapFunction(_)) && sets_errno("heap"))
                || kinds().filter_map(job).any(|own| matches!(own, "threads" | "streams") || sets_errno(own));
            let allocates = kinds().any(allocates);
            if has_frame {
                self.add_frame(kernel);
            }
            if self.is_opted_in && (is_lowered || imports) {
                let calls_indirectly =
                    examined.iter().flat_map(|own| &own.edges).any(|edge| edge.reach == Reach::Indirect)
                        || examined.iter().any(|own| !own.virtual_calls.is_empty() || !own.indirect_calls.is_empty());
                let recurses = self.recurses(kernel, &mut is_open);
                let runtime = &mut self.program.runtime;
                runtime.recurses |= recurses;
                runtime.calls_indirectly |= calls_indirectly;
                runtime.allocates |= allocates || examined.iter().any(|own| own.has_thread_locals);
                runtime.imports |= imports;
                lowered.push(kernel);
            }
        }
        self.bound_inlining(lowered);
    }

    fn add_frame(&mut self, kernel: usize) {
        let Some(function) = self.function_of(kernel) else { return };
        debug_assert_eq!(self.analysis.target(function), Some(FunctionTarget::Kernel));
        self.program.runtime.loops_have_frames |= function.kernel_loop().is_some();
        let outline = self
            .definition(function)
            .filter(|_| !function.is_lambda())
            .and_then(|own| self.index.function_at(own.name.at));
        if let Some(Body::Defined { block, .. }) = outline.and_then(|id| self.index.function(id)).map(|own| &own.1.body)
        {
            self.add_at(Kind::Frame, block.start);
        }
    }
}
