//! `--managed`: the code that kernels get to only through the host's objects.
//!
//! A virtual call may mean any overrider in the unit, and a call through a pointer any function of that type whose address
//! is taken. Each such *target* that can run on the device is *offered*: it is compiled and kept, though no device code
//! names it. When the program runs, a table leads from its address on the host to that code.
//!
//! Invariant: the passes find the same *crossing* closure types, whose names are part of a target's, since those go by the
//! call graph alone. Each is given a name that both compilers spell alike.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::classes::{Classes, classes_around};
use super::uses::is_devirtualized;
use super::{Builder, Standing};
use crate::cuda::site::{Kind, Reach};
use crate::cuda::{Analysis, FunctionTarget, Side};
use crate::sema::model::{Class, Function};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, How, Use, Used};
use crate::source::{Owner, sym};
use crate::syntax::ast::{At, Key};

#[derive(Default)]
pub struct State<'a> {
    /// The nodes of the virtual functions by their names, and of the functions whose address is taken.
    virtuals: HashMap<Key, Vec<usize>>,
    addressed: BTreeSet<usize>,
    fitness: HashMap<usize, bool>,
    possible_device_code: OnceCell<BTreeSet<usize>>,
    pub crossing: Classes<'a>,
    /// The closure types whose conversion to a pointer is offered.
    pub converted: Classes<'a>,
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn find_targets(&mut self) {
        for (index, node) in self.graph.nodes.iter().enumerate() {
            if let Some(own) = node.defined.function().filter(|own| self.analysis.sema.is_virtual(own) == Ok(true)) {
                self.offers.virtuals.entry(own.key).or_default().push(index);
            }
            for used in node.uses.iter().filter(|used| !used.is_dead) {
                if let Used::Function(own, How::Address) = used.what
                    && self.analysis.target(own) != Some(FunctionTarget::Kernel)
                {
                    self.offers.addressed.extend(self.node_of(own));
                }
            }
        }
        let is_target = |own: &&'a Function<'a>| {
            let is_addressed = self.node_of(own).is_some_and(|own| self.offers.addressed.contains(&own));
            is_addressed || self.analysis.sema.is_virtual(own) == Ok(true)
        };
        let mut classes = Classes::new();
        for target in self.possible_device_code().filter_map(|node| self.function_of(node)).filter(is_target) {
            self.add_naming_classes(target, &mut classes);
        }
        classes.retain(|class| self.is_of_host_code(class) && class.kernel_loop().is_none());
        self.offers.crossing = classes;
    }

    /// Those that are part of its name, or of the names of the functions around those.
    fn add_naming_classes(&self, function: &'a Function<'a>, classes: &mut Classes<'a>) {
        let mut open = Vec::from_iter(self.classes_naming(function));
        while let Some(class) = open.pop() {
            if classes.insert(class) {
                open.extend(classes_around(class.env));
            }
        }
    }

    /// The callee too, if it is virtual.
    fn overriders(&self, callee: &'a Function<'a>) -> Vec<usize> {
        let sema = self.analysis.sema;
        let overrides = |own: &'a Function<'a>| {
            let derives = |(own, base)| own == base || sema.derives(own, base) == Ok(true);
            own.class().zip(callee.class()).is_some_and(derives)
                && sema.parameter_types(own) == sema.parameter_types(callee)
        };
        let named = self.offers.virtuals.get(&callee.key).into_iter().flatten().copied();
        named.filter(|&node| self.function_of(node).is_some_and(overrides)).collect()
    }

    /// The nodes that the use may call, if it is a virtual call or one through a pointer.
    pub(super) fn targets_of(&self, used: &Use<'a>) -> Option<Vec<usize>> {
        let sema = self.analysis.sema;
        match used.what {
            Used::Function(callee, How::VirtualCall(_)) if !is_devirtualized(sema, used.expr) => {
                Some(self.overriders(callee))
            }
            Used::Construct(Construct::IndirectCall(called, has_object)) => {
                let fits = |own: &'a Function<'a>| {
                    let signature = sema.function_type(own).ok().and_then(|ty| ty.signature());
                    (own.takes_object() && !own.is_lambda()) == has_object
                        && signature
                            .is_some_and(|own| own.parameters == called.parameters && own.result == called.result)
                };
                let fitting = self
                    .offers
                    .addressed
                    .iter()
                    .filter_map(|&node| Some((node, self.function_of(node).filter(|own| fits(own))?)));
                Some(fitting.flat_map(|(node, own)| self.overriders(own).into_iter().chain([node])).collect())
            }
            _ => None,
        }
    }

    /// With `-rdc=true`, the kernels of other units may call any target that has to do with the user's code.
    fn targets_for_other_units(&self) -> Vec<usize> {
        let Analysis { rules, .. } = self.analysis;
        if !rules.language.is_relocatable || !self.is_bound() {
            return Vec::new();
        }
        let is_users = |&node: &usize| {
            self.function_of(node).is_some_and(|own| {
                let mut classes = Classes::new();
                self.add_naming_classes(own, &mut classes);
                classes.iter().map(|class| class.at).chain([own.at]).any(|at| rules.regions.owner(at) == Owner::User)
            })
        };
        let all: BTreeSet<_> = self.offers.virtuals.values().flatten().chain(&self.offers.addressed).copied().collect();
        all.into_iter().filter(is_users).collect()
    }

    /// The nodes that `roots` lead to, also through the host's objects.
    pub(super) fn with_targets(&self, mut open: Vec<usize>) -> BTreeSet<usize> {
        let mut all = BTreeSet::new();
        while let Some(node) = open.pop() {
            for used in all.insert(node).then(|| self.graph.nodes[node].uses.iter()).into_iter().flatten() {
                open.extend(used.checked().and_then(|defined| self.graph.position(defined)));
                open.extend(self.targets_of(used).unwrap_or_default());
            }
        }
        all
    }

    /// All that the device may get to, as far as either pass can tell.
    pub(super) fn possible_device_code(&self) -> impl Iterator<Item = usize> {
        self.offers.possible_device_code.get_or_init(|| self.find_possible_device_code()).iter().copied()
    }

    fn find_possible_device_code(&self) -> BTreeSet<usize> {
        let is_root = |&node: &usize| {
            self.function_of(node).is_some_and(|own| {
                self.standing(own) == Standing::Written && self.is_written_for_device(own)
                    || self.is_export(own) && !self.is_main(own)
            })
        };
        let roots = (0..self.graph.nodes.len()).filter(is_root).chain(self.graph.kernels(self.analysis));
        self.with_targets(roots.chain(self.targets_for_other_units()).collect())
    }

    /// Offers the targets of all the calls that are reached, and then those of the calls in them.
    pub(super) fn add_offers(&mut self) {
        let (mut seen, mut wanted) = (HashSet::new(), Vec::new());
        let exported = self
            .graph
            .kept
            .iter()
            .copied()
            .filter(|&node| self.function_of(node).is_some_and(|own| self.is_export(own)));
        wanted.extend(exported.chain(self.targets_for_other_units()).map(|node| (node, None)));
        loop {
            for node in
                (0..self.graph.nodes.len()).filter(|&node| self.reach_of(node) > Reach::Compiled && seen.insert(node))
            {
                for call in self.examined.get(&node).into_iter().flat_map(|own| &own.indirect_calls) {
                    wanted.extend(
                        self.targets_of(call).into_iter().flatten().map(|target| (target, Some((node, call.at)))),
                    );
                }
            }
            if wanted.is_empty() {
                return;
            }
            wanted.drain(..).for_each(|(target, call)| self.offer(target, call));
            self.walk();
        }
    }

    /// Whether the unit has code for it that the device can run.
    pub(super) fn can_offer(&mut self, node: usize) -> bool {
        if let Some(&known) = self.offers.fitness.get(&node) {
            return known;
        }
        let is_fit = self.function_of(node).is_some_and(|own| {
            (self.definition(own).is_some() || own.is_defaulted())
                && self.standing(own) != Standing::Host
                && self.analysis.target(own) != Some(FunctionTarget::Kernel)
                && !self.analysis.rules.regions.is_in_toolkit(own.at)
        }) && !self.drives_device(node)
            && self.blocker(node).is_none();
        self.offers.fitness.insert(node, is_fit);
        is_fit
    }

    /// `call` is the one that may mean it, if this unit has one.
    fn offer(&mut self, node: usize, call: Option<(usize, At)>) {
        let Some(function) = self.function_of(node) else { return };
        if !self.can_offer(node) {
            return;
        }
        self.raise(Defined::Function(function), Reach::Indirect, call);
        let names = match (function.key, function.class()) {
            (Key::Destructor, Some(class)) => {
                let Some((name, brace)) = self.name_and_brace(class) else { return };
                let is_instantiated = class.env.is_templated() || class.specializes().is_some();
                let name = name.filter(|_| is_instantiated && class.env.function().is_none());
                self.add_at(Kind::KeptDestructor(name), brace);
                vec!["__hdpp_D0".into(), "__hdpp_D1".into()]
            }
            (_, Some(class)) if function.is_lambda() => {
                self.offers.converted.insert(class);
                Vec::new()
            }
            _ => {
                self.keep(function);
                vec![self.analysis.sema.function_name(function)]
            }
        };
        names.into_iter().for_each(|name| *self.program.runtime.offers.entry(name).or_default() |= call.is_some());
    }

    /// Has the compiler emit it, used or not.
    pub(super) fn keep(&mut self, function: &'a Function<'a>) {
        let Some(name) = self.definition(function).map(|syntax| syntax.name.at) else { return };
        if let Some(id) = self.index.function_at(name) {
            self.add_at(Kind::Kept(id), name);
        }
    }

    /// In the host pass. Its compiler never sees the body of a kernel, so it has to be told to emit what that calls, and the
    /// virtual tables of the objects that it makes.
    pub(super) fn keep_what_kernels_make(&mut self) {
        let Analysis { sema, rules, .. } = self.analysis;
        let is_unseen = |own: &'a Function<'a>| self.is_written_device_only(own) && !own.is_lambda();
        let bodies = self.graph.nodes.iter().filter(|node| node.defined.function().is_some_and(is_unseen));
        let callees = bodies.flat_map(|node| node.uses.iter()).filter_map(|used| used.defined()?.function());
        let sets_table = |own: &&'a Function<'a>| {
            own.key == Key::Constructor && own.class().is_some_and(|class| sema.is_dynamic(class) == Ok(true))
        };
        let constructors = self.possible_device_code().filter_map(|node| self.function_of(node)).filter(sets_table);
        let is_plain = |own: &&'a Function<'a>| {
            let runs_on_host = self.analysis.target(own).is_some_and(|target| target.runs_on(Side::Host));
            runs_on_host
                && !is_unseen(own)
                && !own.is_lambda()
                && !own.env.is_templated()
                && rules.regions.owner(own.at) == Owner::User
        };
        let (implicit, written): (Vec<_>, Vec<_>) =
            callees.chain(constructors).filter(is_plain).partition(|own| own.is_defaulted());
        let takes_nothing = |own: &&'a Function<'a>| sema.parameter_types(own).is_ok_and(<[_]>::is_empty);
        let classes = implicit.into_iter().filter(sets_table).filter(takes_nothing).filter_map(Function::class);
        let ends: Vec<_> = classes
            .filter(|class| sema.is_abstract(class) == Ok(false))
            .filter_map(|class| self.name_and_brace(class))
            .collect();
        written.into_iter().for_each(|own| self.keep(own));
        for (name, brace) in ends.into_iter().filter_map(|(name, brace)| Some((name?, brace))) {
            self.add_at(Kind::KeptConstructor(name), brace);
        }
    }

    /// The tokens of its name, if it has one, and of its closing brace.
    fn name_and_brace(&self, class: &'a Class<'a>) -> Option<(Option<At>, At)> {
        let syntax = self.analysis.sema.definition(class).ok()?.syntax?;
        Some(((class.name != sym::EMPTY).then_some(syntax.name.at), syntax.members?.span.end - 1))
    }
}
