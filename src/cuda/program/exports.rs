//! `-rdc=true`: the functions that the device gives to other units, those that it withholds, and those that it gets.

use std::collections::BTreeSet;

use super::reach::Blocker;
use super::uses::Edge;
use super::{Builder, Missing, Standing};
use crate::cuda::Analysis;
use crate::cuda::site::{Gain, Kind, Reach, Site, WITHHELD, Withheld};
use crate::outline::{BaseType, Body};
use crate::sema::model::{Function, Fundamental, Ty};
use crate::sema::roots::Defined;
use crate::sema::uses::{How, Use, Used};
use crate::source::Owner;
use crate::syntax::ast::{At, Key, Span};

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
        let is_pure = function.syntax().is_some_and(|own| matches!(own.body, crate::syntax::ast::FunctionBody::Pure));
        self.may_be_linked(function) && !is_pure && !function.is_defaulted() && self.definition(function).is_none()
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
            let Some(function) = self.graph.nodes[node].defined.function() else { continue };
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
                    let name = self.analysis.sema.function_name(function);
                    let symbol = self.withhold(node, function, &site).unwrap_or(name.clone());
                    self.program.withheld.push(Missing { symbol, name, site: *site })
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
            self.program.withheld.push(Missing {
                symbol: name.clone(),
                name,
                site: Site { callers: way.into(), ..site },
            });
        }
    }

    /// Gives the device a function that names the cause to any link, even one that hdpp does not run. That takes a plain
    /// function whose signature nvcc accepts, and whose body the device pass can do without. Gives the symbol that is missed.
    fn withhold(&mut self, node: usize, function: &'a Function<'a>, cause: &Site) -> Option<String> {
        let sema = self.analysis.sema;
        let name = self.definition(function)?.name.at;
        let (_, outline) = self.index.function(self.index.function_at(name)?)?;
        let (Body::Defined { whole, .. }, Ok(prototype)) = (&outline.body, sema.prototype(function)) else {
            return None;
        };
        let is_odd = |ty: Ty| ty.innermost().is_vector() || ty.innermost().is(Fundamental::LongDouble);
        let holds_odd = |&ty: &Ty<'a>| {
            let mut parts =
                self.classes_in(ty).into_iter().flat_map(|class| sema.subobjects(class).unwrap_or_default());
            is_odd(ty) || parts.any(|own| is_odd(own.1))
        };
        let signature = prototype.signature;
        let faults = [
            matches!(function.key, Key::Constructor | Key::Destructor) || sema.is_virtual(function) != Ok(false),
            matches!(outline.typed.specifiers.base, BaseType::Deduced) || signature.variadic,
            signature.parameters.iter().chain([&signature.result]).any(holds_odd),
            self.instantiates_kernel(vec![node]),
        ];
        if faults.contains(&true) {
            return None;
        }
        let finding = cause.finding(self.index, &cause.callers);
        let sources = &self.analysis.unit.sources;
        let place = sources.presumed(sources.site(self.analysis.unit.tokens[finding.at as usize].loc));
        let file = sources.names.path(place.name).file_name().unwrap_or_default().display();
        let cause = format!(
            "{file} line {}: `{}` cannot run on the device: {}",
            place.line,
            sema.function_name(function),
            finding.message
        );
        let words: Vec<_> =
            cause.split(|own: char| !own.is_ascii_alphanumeric()).filter(|own| !own.is_empty()).collect();
        let symbol = format!("{WITHHELD}{}", words.join("_"));
        let internals = self.internals(self.graph.nodes[node].uses.iter());
        self.declarations(function).into_iter().for_each(|id| self.gain(id, Gain::Inferred));
        self.add(Site {
            reach: Reach::Compiled,
            ..self.site(Kind::Withheld(Withheld { symbol: symbol.clone(), internals }), name, whole.clone())
        });
        Some(symbol)
    }

    /// The first token of the declaration of each function and variable of the user's that is used, and that no other unit
    /// can name.
    pub(super) fn internals<'u>(&self, uses: impl Iterator<Item = &'u Use<'a>>) -> Vec<At>
    where
        'a: 'u,
    {
        let declaration = |defined| match defined {
            Defined::Function(own) if !own.env.is_templated() && self.is_internal(own) => {
                self.declarations(own).first().copied()
            }
            Defined::Variable(own) if !own.env.get().is_templated() => {
                self.index.holder(own.at, |decl| decl.variable().is_some())
            }
            _ => None,
        };
        let starts =
            uses.filter_map(Use::defined).filter_map(declaration).map(|id| self.index.tree.decls[id].tokens.start);
        starts
            .filter(|&at| self.analysis.rules.regions.owner(at) == Owner::User)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}
