//! Keeps large functions that allocate out of line.
//!
//! nvcc inlines all that does not recurse, so the code of containers within containers multiplies, and a parser takes
//! hours to compile. A function's size is that of its text plus those of its inlined callees, once for each call. In a
//! kernel past `KERNEL_SIZE`, a function past `FUNCTION_SIZE` stays a call, provided that it uses the heap: next to an
//! allocation a call costs nothing, and arithmetic is left to the optimiser.

use hashbrown::HashMap;

use super::{Builder, Standing};
use crate::cuda::attribute_name;
use crate::cuda::site::{Kind, Reach};
use crate::outline::DeclId;

/// In tokens.
const KERNEL_SIZE: u64 = 100_000;
const FUNCTION_SIZE: u64 = 400;

#[derive(Clone, Copy, Default)]
struct Weight {
    /// With all callees inlined, and with the chosen ones as calls.
    whole: u64,
    inlined: u64,
    allocates: bool,
    stays_a_call: Option<DeclId>,
}

impl Builder<'_, '_> {
    pub(super) fn bound_inlining(&mut self, kernels: Vec<usize>) {
        let mut weights = HashMap::new();
        let large =
            kernels.into_iter().filter(|&kernel| self.weigh(kernel, &mut weights).whole > KERNEL_SIZE).collect();
        for id in self.reached_from(large).into_iter().filter_map(|node| weights.get(&node)?.stays_a_call) {
            let name = self.index.tree.decls[id].name.at;
            self.add_at(Kind::OutOfLine(id), name);
        }
    }

    fn weigh(&self, node: usize, weights: &mut HashMap<usize, Weight>) -> Weight {
        if let Some(&known) = weights.get(&node) {
            return known;
        }
        weights.insert(node, Weight::default());
        let function = self.function_of(node);
        let Some((function, examined)) = function.zip(self.examined.get(&node)) else { return Weight::default() };
        let text = self.definition(function).filter(|_| !function.is_lambda());
        let outline = text.and_then(|text| self.index.function_at(text.name.at));
        let own = outline.map_or(0, |id| self.index.tree.decls[id].tokens.len() as u64);
        let allocates = examined.sites.iter().any(|site| super::needs::allocates(&site.kind));
        let mut weight = Weight { whole: own, inlined: own, allocates, stays_a_call: None };
        for edge in examined.edges.iter().filter(|edge| edge.reach == Reach::Direct && !edge.is_slot) {
            let Some(callee) = self.node_of(edge.to) else { continue };
            let callee = crate::with_stack(|| self.weigh(callee, weights));
            weight.whole = weight.whole.saturating_add(callee.whole);
            weight.inlined = weight.inlined.saturating_add(callee.inlined);
            weight.allocates |= callee.allocates;
        }
        let is_large = weight.allocates && weight.inlined > FUNCTION_SIZE;
        if let Some(id) = outline.filter(|&id| is_large && self.may_stay_a_call(id))
            && matches!(self.standing(function), Standing::Lowered(_))
        {
            (weight.stays_a_call, weight.inlined) = (Some(id), 0);
        }
        weights.insert(node, weight);
        weight
    }

    fn may_stay_a_call(&self, id: DeclId) -> bool {
        let is_forced = |at| attribute_name(self.analysis.unit, at) == b"always_inline";
        self.index.function(id).is_some_and(|(_, function)| !function.typed.attributes().any(is_forced))
    }
}
