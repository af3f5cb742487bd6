//! Making the calls of host functions show in optimised PTX, for verification.
//!
//! nvcc would take each for a call through null, and delete all that leads to it. So the callee becomes a device
//! function with no body, which covers implicit calls and tells one instantiation of the caller from another.

use std::collections::{BTreeMap, BTreeSet};

use super::Emitter;
use super::targets::{DEVICE, HOST_DEVICE, add};
use crate::cuda::site::{Callee, Kind};
use crate::cuda::{DeviceProgram, Index};
use crate::outline::{BaseType, Body, DeclId, Qualifier, Specifier};

fn needs_body(index: &Index, id: DeclId) -> bool {
    index.function(id).is_none_or(|(_, function)| {
        let is_trailing = function.typed.signature().is_some_and(|own| own.trailing_return.is_some());
        function.typed.has(Specifier::CONSTEXPR)
            || matches!(function.typed.specifiers.base, BaseType::Deduced) && !is_trailing
    })
}

/// Whether it can lose its body without the unit losing a constant, a type or a kernel.
pub fn is_observable(callee: &Callee, index: &Index) -> bool {
    !callee.launches && !callee.declarations.is_empty() && !callee.declarations.iter().any(|&id| needs_body(index, id))
}

impl Emitter<'_> {
    pub(super) fn observe_callees(&mut self, program: &DeviceProgram) {
        let index = self.index;
        // With the number of a site, for one that nvcc wants a body of.
        let mut observed: BTreeMap<DeclId, Option<usize>> = BTreeMap::new();
        let mut has_target = BTreeSet::new();
        for (number, site) in program.sites.iter().enumerate() {
            if let Kind::Target(id, _) = site.kind {
                has_target.insert(id);
            }
            for callee in site.kind.callee().into_iter().filter(|callee| is_observable(callee, index)) {
                for &id in &callee.declarations {
                    let known = observed.entry(id).or_default();
                    *known = known.or(callee.is_internal.then_some(number));
                }
            }
        }
        let relatives: BTreeSet<_> = observed.keys().flat_map(|&id| index.family(&index.tree.decls[id])).collect();
        for &id in observed.keys().chain(relatives.iter().filter(|id| !observed.contains_key(id))) {
            let Some((decl, function)) = index.function(id).filter(|_| !has_target.contains(&id)) else { continue };
            if index.written_on(decl).runs_on_device() || self.edits.is_removed(decl.name.at) {
                continue;
            }
            add(&mut self.edits, function, if index.written_on(decl).is_empty() { HOST_DEVICE } else { DEVICE });
            let Body::Defined { whole, block } = &function.body else { continue };
            match observed.get(&id) {
                Some(Some(number)) => {
                    // A constructor keeps its initializers, without which its members might not compile.
                    let body = if whole.end == block.end { block } else { whole };
                    self.edits.replace_whole(body.clone(), &format!("{{ ::__hdpp::observe<{number}>(); }}"))
                }
                Some(None) if decl.name.qualifier == Qualifier::None => self.edits.replace_whole(whole.clone(), ";"),
                Some(None) => self.edits.erase(decl.tokens.clone()),
                None if needs_body(index, id) => {}
                None => self.edits.replace_whole(whole.clone(), "{ ::__hdpp::trap(); }"),
            }
        }
    }
}
