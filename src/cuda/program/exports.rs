//! `-rdc=true`: the functions that the device gives to other units, those that it withholds, and those that it gets.

use super::reach::Blocker;
use super::uses::Edge;
use super::{Builder, Standing};
use crate::cuda::Analysis;
use crate::cuda::site::{Gain, Kind, Reach, Site};
use crate::sema::model::Function;
use crate::sema::roots::Defined;
use crate::sema::uses::{How, Use, Used};
use crate::source::Owner;
use crate::syntax::ast::{At, Span};

impl<'a> Builder<'_, 'a> {
    pub(super) fn is_export(&self, function: &'a Function<'a>) -> bool {
        self.analysis.rules.language.is_relocatable
            && self.analysis.is_exported(function)
            && !function.env.is_templated()
            && !function.is_lambda()
            && self.definition(function).is_some()
    }

    /// Whether the device may get the function from another unit, or give it to one.
    fn may_be_linked(&self, function: &'a Function<'a>) -> bool {
        let is_inferred = self.analysis.rules.regions.owner(function.at) == Owner::User
            && self.analysis.is_inferred(Defined::Function(function));
        self.analysis.rules.language.is_relocatable
            && match self.standing(function) {
                Standing::Lowered(gain) => gain == Gain::Forced || is_inferred,
                Standing::Host | Standing::Written => false,
            }
    }

    pub(super) fn is_import(&self, function: &'a Function<'a>) -> bool {
        self.may_be_linked(function)
            && !function.is_pure()
            && !function.is_defaulted()
            && self.definition(function).is_none()
    }

    /// Whether it leads to a launch or to CUDA's runtime. With `-rdc=true` nvcc would compile those for the device too.
    pub(super) fn drives_device(&self, node: usize) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        let drives = |used: &Use<'a>| match used.what {
            Used::Function(callee, how) => {
                how == How::Launch
                    || rules.regions.is_in_toolkit(callee.at) && sema.spelling(callee.at).starts_with(b"cuda")
            }
            Used::Lambda(body) => body.kernel_loop().is_some(),
            _ => false,
        };
        self.graph.closure(vec![node], |_| true).iter().any(|own| own.uses.iter().any(drives))
    }

    /// A forced or inferred function that other units can name is compiled for their kernels, unless it needs the host.
    pub(super) fn add_exports(&mut self) {
        for node in self.graph.kept.clone() {
            let Some(function) = self.function_of(node) else { continue };
            if !self.may_be_linked(function) || !self.analysis.is_exported(function) {
                continue;
            }
            let Ok(Some(definition)) = self.analysis.sema.function_definition(function) else { continue };
            if self.reach_of(node) == Reach::None
                && self.standing(function) == Standing::Lowered(Gain::Inferred)
                && self.drives_device(node)
            {
                continue;
            }
            match self.blocker(node).filter(|_| self.reach_of(node) == Reach::None) {
                None => {
                    self.program.exports.push(definition.declaration.span);
                    self.raise(Defined::Function(function), Reach::Indirect, None);
                }
                Some(Blocker::Site(site)) => {
                    self.program.withheld.push((self.analysis.sema.function_name(function), *site))
                }
                Some(Blocker::Undecided(_)) => {}
            }
        }
    }

    /// A function with no body here has to come from another unit.
    pub(super) fn add_import(&mut self, edge: &Edge<'a>, way: &[At]) {
        if !edge.is_slot && self.is_import(edge.to) {
            let callee = self.callee(edge.to);
            let name = callee.name.clone();
            let site = self.site(Kind::Import(callee), edge.at, Span::token(edge.at));
            self.program.withheld.push((name, Site { callers: way.into(), ..site }));
        }
    }
}
