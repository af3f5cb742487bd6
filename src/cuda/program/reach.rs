//! The walk from the kernels, by resolved uses.
//!
//! Each node gets the surest [`Reach`] of any way to it, and that way. The surest nodes are taken first, each level in
//! the order found, so the way is also a shortest one. A node's level only rises, so the walk ends.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::{HashMap, HashSet};

use super::uses::{Edge, Examined};
use super::{Builder, Standing};
use crate::cuda::site::{Gain, Kind, Reach, Site};
use crate::cuda::{Action, FunctionTarget};
use crate::sema::model::Function;
use crate::sema::roots::Defined;
use crate::source::Owner;
use crate::syntax::ast::{At, Key, Span};

/// How many calls of the way from a kernel a site keeps.
const MAX_CALLERS: usize = 256;

#[derive(Default)]
pub struct State<'a> {
    /// By node: its level, and the node and token of the use that gives it that.
    ways: HashMap<usize, (Reach, Option<(usize, At)>)>,
    open: BTreeMap<Reach, VecDeque<usize>>,
    /// The names of the functions that a kernel may call virtually.
    called: HashSet<Key>,
    /// The functions in the virtual tables of the objects that a kernel may make, until their name is called.
    slots: HashMap<Key, Vec<(usize, Edge<'a>)>>,
    /// By node: a site that it cannot do without, and that the device cannot run.
    blockers: HashMap<usize, Option<Blocker>>,
    /// The nodes that a kernel gets to by resolved uses alone, and whether the walk still follows only those.
    resolved: HashSet<usize>,
    is_conjectural: bool,
}

#[derive(Clone)]
pub enum Blocker {
    Site(Box<Site>),
    Undecided(At),
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn reach_of(&self, node: usize) -> Reach {
        self.reach.ways.get(&node).map_or(Reach::None, |way| way.0)
    }

    pub(super) fn raise(&mut self, defined: Defined<'a>, reach: Reach, way: Option<(usize, At)>) {
        let node = self.graph.include(self.analysis, defined);
        if self.reach_of(node) < reach {
            self.reach.ways.insert(node, (reach, way));
            self.reach.resolved.extend((reach >= Reach::Exported && !self.reach.is_conjectural).then_some(node));
            self.reach.open.entry(reach).or_default().push_back(node);
        }
    }

    pub(super) fn find_reach(&mut self) {
        let rules = self.analysis.rules;
        for node in 0..self.graph.nodes.len() {
            let defined = self.graph.nodes[node].defined;
            let reach = match defined {
                Defined::Variable(variable) if rules.regions.is_in_toolkit(variable.at) => continue,
                Defined::Variable(variable) if rules.is_device_variable(variable) => Reach::Indirect,
                Defined::Variable(_) => continue,
                Defined::Function(function) => match self.analysis.target(function) {
                    Some(FunctionTarget::Kernel) => Reach::Direct,
                    _ if self.is_export(function) && self.standing(function) == Standing::Written => Reach::Exported,
                    _ if self.is_written_device_only(function) => Reach::Compiled,
                    _ => continue,
                },
            };
            self.raise(defined, reach, None);
        }
        self.walk();
        self.add_undecided_launches();
        self.walk();
        self.reach.is_conjectural = false;
        self.add_exports();
        self.walk();
        if self.is_bound() {
            self.add_offers();
        }
    }

    /// By the name of each function that is reached: the token of the use that reaches its first instantiation.
    pub(super) fn first_calls(mut self) -> HashMap<At, At> {
        self.find_reach();
        let first =
            |node: usize| Some((self.graph.nodes.get(node)?.defined.function()?.at, self.reach.ways.get(&node)?.1?.1));
        (0..self.graph.nodes.len()).rev().filter_map(first).collect()
    }

    pub(super) fn walk(&mut self) {
        loop {
            let next = self.reach.open.iter_mut().rev().find_map(|(&reach, open)| Some((reach, open.pop_front()?)));
            match next {
                Some((reach, node)) if reach == self.reach_of(node) => self.visit(node, reach),
                Some(_) => {}
                None => {
                    self.reach.is_conjectural = true;
                    if !self.follow_a_name() {
                        return;
                    }
                }
            }
        }
    }

    fn visit(&mut self, node: usize, reach: Reach) {
        if let Some(function) = self.function_of(node) {
            self.compile(function);
        }
        let examined = self.examine(node);
        let cuts = self.cuts(&examined);
        let is_cut = |at: At| cuts.iter().any(|cut| cut.contains(at));
        for edge in examined.edges.iter().filter(|edge| !is_cut(edge.at)) {
            let key = edge.to.key;
            let reach = if edge.is_slot && !self.reach.called.contains(&key) && reach > Reach::Compiled {
                self.reach.slots.entry(key).or_default().push((node, *edge));
                Reach::Compiled
            } else {
                reach.min(edge.reach)
            };
            self.raise(Defined::Function(edge.to), reach, Some((node, edge.at)));
        }
        if reach > Reach::Compiled {
            examined.virtual_calls.iter().for_each(|&key| self.call_virtually(key));
        }
        for &(span, is_undecided) in examined.named.iter().filter(|(span, _)| !is_cut(span.start)) {
            self.program.is_undecided |= is_undecided && reach > Reach::Compiled;
            self.reach_by_names(span, is_undecided, reach, Some(node));
        }
    }

    pub(super) fn call_virtually(&mut self, key: Key) {
        if self.reach.called.insert(key) {
            for (node, edge) in self.reach.slots.remove(&key).unwrap_or_default() {
                self.raise(Defined::Function(edge.to), self.reach_of(node).min(edge.reach), Some((node, edge.at)));
            }
        }
    }

    /// Whether device code can get to the function in no other way than from the kernel of a loop.
    pub(super) fn is_only_in_loops(&self, function: &'a Function<'a>) -> bool {
        let is_root = |&node: &usize| match self.graph.nodes[node].defined {
            Defined::Function(own) => {
                let is_open = self.is_export(own) && self.standing(own) != Standing::Lowered(Gain::Inferred);
                own.kernel_loop().is_none()
                    && (self.analysis.target(own) == Some(FunctionTarget::Kernel)
                        || is_open && self.standing(own) != Standing::Host)
            }
            Defined::Variable(own) => self.analysis.rules.is_device_variable(own),
        };
        let find = || self.with_targets((0..self.graph.nodes.len()).filter(is_root).collect()).into_iter().collect();
        !self.analysis.unit.kernel_loops.is_empty()
            && self.node_of(function).is_some_and(|own| !self.outside_loops.get_or_init(find).contains(&own))
    }

    /// The dead ends that need the host. A trap goes in front of each, so that the device runs none of it.
    fn cuts(&mut self, examined: &Examined<'a>) -> Vec<Span> {
        let spans = examined.dead_ends.iter().map(|site| site.span);
        spans.filter(|span| self.blocker_in(examined, &|at| span.contains(at)).is_some()).collect()
    }

    /// One that is in a cycle of calls is not counted twice.
    pub(super) fn blocker(&mut self, node: usize) -> Option<Blocker> {
        if let Some(known) = self.reach.blockers.get(&node) {
            return known.clone();
        }
        self.reach.blockers.insert(node, None);
        let examined = self.examine(node);
        let is_needed = |at| !examined.dead_ends.iter().any(|site| site.span.contains(at));
        let blocker = crate::with_stack(|| self.blocker_in(&examined, &is_needed));
        self.reach.blockers.insert(node, blocker.clone());
        blocker
    }

    fn blocker_in(&mut self, examined: &Examined<'a>, counts: &dyn Fn(At) -> bool) -> Option<Blocker> {
        // Then a virtual call needs only the function that it turns out to mean.
        let is_managed = self.is_bound();
        let is_refused = |site: &&Site| {
            if is_managed && matches!(site.kind, Kind::HostVirtualCall(_)) {
                return false;
            }
            // With `-rdc=true`, whether the runtime can answer these is known only later.
            let is_open = self.analysis.rules.language.is_relocatable
                && !is_managed
                && site.owner == Owner::User
                && matches!(site.kind, Kind::TypeInformation { .. } | Kind::CheckedCast);
            is_open || matches!(site.action(&self.options), Action::RefuseIfLive | Action::Refuse)
        };
        let mut run = examined.sites.iter().filter(|site| site.reach > Reach::Compiled && counts(position(site)));
        if let Some(site) = run.find(is_refused) {
            return Some(Blocker::Site(Box::new(site.clone())));
        }
        let is_needed =
            |edge: &&Edge| edge.reach > Reach::Compiled && !edge.is_slot && !(is_managed && edge.is_virtual);
        for edge in examined.edges.iter().filter(is_needed).filter(|edge| counts(edge.at)) {
            let callee = self.graph.include(self.analysis, Defined::Function(edge.to));
            if let Some(mut blocker) = self.blocker(callee) {
                if let Blocker::Site(site) = &mut blocker {
                    site.callers.extend((site.callers.len() < MAX_CALLERS).then_some(edge.at));
                }
                return Some(blocker);
            }
        }
        let undecided = examined.named.iter().find(|&&(span, is_undecided)| is_undecided && counts(span.start));
        undecided.map(|own| Blocker::Undecided(own.0.start))
    }

    /// Whether nvcc compiles the node's code for the device, or checks it as if it did.
    pub(super) fn is_compiled(&self, node: usize) -> bool {
        let Some(function) = self.function_of(node) else {
            return self.reach_of(node) > Reach::None;
        };
        self.reach_of(node) > Reach::None || self.has_compiled_text(function)
    }

    pub(super) fn has_compiled_text(&self, function: &'a Function<'a>) -> bool {
        let Some(text) = self.definition(function).map(|syntax| syntax.name.at) else { return false };
        let closure = function.class().filter(|_| function.is_lambda());
        let is_inherited =
            || closure.and_then(|class| class.env.function()).is_some_and(|parent| self.has_compiled_text(parent));
        self.lowered.contains(&text)
            || closure.is_some_and(|class| self.launched.contains(class))
            || is_inherited()
            || !self.analysis.rules.regions.is_in_toolkit(text) && self.is_written_for_device(function)
    }

    pub(super) fn instantiates_kernel(&self, roots: Vec<usize>) -> bool {
        let mut functions = self.graph.closure(roots, |_| true).into_iter().filter_map(|node| node.defined.function());
        functions.any(|function| {
            (function.env.is_templated() || function.kernel_loop().is_some())
                && self.analysis.target(function) == Some(FunctionTarget::Kernel)
        })
    }

    /// Whether the node leads to a trap, other than on a dead path.
    fn may_trap(&mut self, examined: &Examined<'a>, within: Option<Span>, seen: &mut HashSet<usize>) -> bool {
        let counts = |at: At, reach: Reach| reach > Reach::Compiled && within.is_none_or(|span| span.contains(at));
        let traps = |site: &Site| matches!(site.kind, Kind::Allocation) || site.action(&self.options) == Action::Trap;
        examined.sites.iter().any(|site| counts(position(site), site.reach) && traps(site))
            || examined.edges.iter().filter(|edge| counts(edge.at, edge.reach)).any(|edge| {
                let callee = self.graph.include(self.analysis, Defined::Function(edge.to));
                seen.insert(callee) && {
                    let examined = self.examine(callee);
                    crate::with_stack(|| self.may_trap(&examined, None, seen))
                }
            })
    }

    /// Adds the sites of all that is compiled for the device, each as sure as the way to it.
    pub(super) fn add_device_sites(&mut self) {
        self.add_exception_classes();
        self.add_host_overrides();
        self.add_extern_templates();
        let nodes: Vec<usize> = (0..self.graph.nodes.len()).filter(|&node| self.is_compiled(node)).collect();
        let all: Vec<_> = nodes.iter().map(|&node| (node, self.examine(node))).collect();
        let kept_callees: HashSet<At> = all.iter().flat_map(|(_, examined)| &examined.kept_callees).copied().collect();
        for (node, examined) in &all {
            let (reach, way) = (self.reach_of(*node), self.way(*node));
            let cuts = if reach == Reach::None { Vec::new() } else { self.cuts(examined) };
            let dead_ends = examined.dead_ends.iter().filter(|site| cuts.contains(&site.span));
            dead_ends.for_each(|site| self.add(site.clone()));
            if reach > Reach::Compiled {
                examined.edges.iter().for_each(|edge| self.add_import(edge, &way));
            }
            for site in &examined.sites {
                let is_cut = cuts.iter().any(|cut| cut.contains(position(site)));
                let reach = if is_cut { Reach::None } else { reach.min(site.reach) };
                let mut site = Site { reach, is_conjectural: !self.reach.resolved.contains(node), ..site.clone() };
                if self.is_harmless(&site, examined) {
                    continue;
                }
                match &mut site.kind {
                    // In another instantiation the name means a function that has to be called. Verification finds this one.
                    Kind::Supplied { .. } | Kind::Exit(_) | Kind::NoReturn { .. }
                        if kept_callees.contains(&site.at) =>
                    {
                        self.program.is_undecided = true;
                        continue;
                    }
                    Kind::Try { handlers, may_catch_trap }
                        if site.owner == Owner::User && site.reach > Reach::Compiled =>
                    {
                        let block = Span { start: site.span.start, end: handlers.start };
                        *may_catch_trap = self.may_trap(examined, Some(block), &mut HashSet::new());
                    }
                    _ => {}
                }
                let may_be_refused = matches!(site.kind, Kind::TypeInformation { .. } | Kind::CheckedCast);
                if may_be_refused || !matches!(site.action(&self.options), Action::Keep | Action::Edit) {
                    site.callers.extend(&way);
                }
                self.add(site);
            }
        }
        self.add_constants(&all);
        self.add_mirrors(&all);
        if self.is_opted_in && all.iter().any(|(node, own)| own.has_vectors && self.reach_of(*node) > Reach::None) {
            self.add_vector_aliases();
        }
        self.add_limits();
    }

    /// Whether nvcc takes the site of this instantiation as it is written.
    fn is_harmless(&self, site: &Site, examined: &Examined<'a>) -> bool {
        let is_unused = site.reach == Reach::None;
        match &site.kind {
            Kind::HostCall { .. }
            | Kind::HostAddress { is_member: false, .. }
            | Kind::HostBuiltin
            | Kind::ShortLivedTemporary
            | Kind::ForeignLayout(_)
            | Kind::Allocation
            | Kind::NothrowAllocation
            | Kind::Limit { .. } => is_unused,
            Kind::HostVariable { .. } => is_unused && !self.is_opted_in && !examined.is_lowered,
            Kind::HostVirtualCall(callee) => {
                is_unused || callee.declarations.iter().any(|id| self.families.contains(id))
            }
            _ => false,
        }
    }

    fn way(&self, node: usize) -> Vec<At> {
        let step = |node: usize| self.reach.ways.get(&node)?.1;
        std::iter::successors(step(node), |&(caller, _)| step(caller)).map(|(_, at)| at).take(MAX_CALLERS).collect()
    }
}

/// Where a site counts in its function: for one in a default argument, at the call.
fn position(site: &Site) -> At {
    site.callers.first().copied().unwrap_or(site.at)
}
