//! What the kernels reach: the part of the device side's call graph that starts at them.
//!
//! The walk goes on through host functions, so that one sees all that would have to run on the device.
//! It says what a build does at each site, from the same device program.
//!
//! Invariant: nodes are numbered breadth first from the kernels, so the first way to a node is a shortest one.

mod dot;
mod fold;
mod tree;

pub use dot::Dot;
use hashbrown::{HashMap, HashSet};
use serde::Serialize;
pub use tree::Tree;

use super::calls::{CallKind, Reason, Verdict, kind, verdict};
use super::layout::elide;
use super::targets::Space;
use super::{Described, Place};
use crate::cuda::site::{Reach, Site};
use crate::cuda::{self, Action, Analysis, CallGraph, DeviceProgram, Index, Options, Preference};
use crate::sema::roots::Defined;
use crate::sema::uses::{How, Used};
use crate::syntax::ast::At;

#[derive(Serialize)]
pub struct Graph {
    /// Indices into `nodes`.
    kernels: Vec<usize>,
    nodes: Vec<Node>,
    /// Whether all of the unit's code is resolved. Host code that is not may instantiate more kernels.
    complete: bool,
}

#[derive(Clone, Serialize)]
struct Node {
    /// Qualified, with template arguments but no parameters.
    name: String,
    #[serde(flatten)]
    described: Described,
    /// Whether it is a variable, whose initializer may name functions.
    variable: bool,
    space: Option<Space>,
    /// One for each node that it uses, at the first use.
    edges: Vec<Edge>,
    unresolved: Vec<Gap>,
    faults: Vec<Fault>,
    /// The compiler writes it: it is not declared, or is defaulted.
    #[serde(skip)]
    is_implicit: bool,
    #[serde(skip)]
    is_system: bool,
    /// How many functions are folded into it.
    #[serde(skip)]
    folded: usize,
}

/// A construct other than a use of a node, which stops the kernel or which a build refuses.
#[derive(Clone, PartialEq, Serialize)]
struct Fault {
    #[serde(flatten)]
    place: Place,
    action: Action,
    message: String,
}

#[derive(Clone, Serialize)]
struct Edge {
    to: usize,
    #[serde(flatten)]
    place: Place,
    /// None for the use of a variable.
    kind: Option<CallKind>,
    preference: Option<Preference>,
    /// What a build does with this use.
    action: Action,
}

/// A statement whose calls are not known.
#[derive(Clone, PartialEq, Serialize)]
struct Gap {
    #[serde(flatten)]
    place: Place,
    verdict: Verdict,
    reason: Reason,
}

impl<'a> Analysis<'_, 'a> {
    pub(crate) fn graph(&self) -> Graph {
        let index = Index::new(self.unit, self.tree);
        let program =
            DeviceProgram::of_graph(self, &index, CallGraph::of_own_code(self), Options::default(), &|_| true);
        let reached = program.sites.iter().filter(|site| site.reach >= Reach::Exported);
        let sites: HashMap<At, &Site> = reached.map(|site| (site.at, site)).collect();
        let whole = CallGraph::of_unit(self);
        let mut order = whole.kernels(self);
        order.sort_by_key(|&kernel| at_of(whole.nodes[kernel].defined));
        let mut numbers: HashMap<usize, usize> = order.iter().copied().zip(0..).collect();
        let mut graph = Graph { kernels: (0..order.len()).collect(), nodes: Vec::new(), complete: !whole.has_gaps() };
        while let Some(&next) = order.get(graph.nodes.len()) {
            let mut number = |defined| {
                let position = whole.position(defined).filter(|&position| self.is_shown(&whole.nodes[position]))?;
                Some(*numbers.entry(position).or_insert_with(|| {
                    order.push(position);
                    order.len() - 1
                }))
            };
            graph.nodes.push(self.node(&whole.nodes[next], &index, &sites, &mut number));
        }
        graph
    }

    /// A variable with no memory space that leads to no function is most often a trait's constant.
    fn is_shown(&self, node: &cuda::Node<'a>) -> bool {
        let Defined::Variable(variable) = node.defined else { return true };
        self.rules.is_device_variable(variable)
            || node.uses.iter().any(|used| matches!(used.what, Used::Function(_, How::Address)))
    }

    fn node(
        &self,
        node: &cuda::Node<'a>,
        index: &Index,
        sites: &HashMap<At, &Site>,
        number: &mut dyn FnMut(Defined<'a>) -> Option<usize>,
    ) -> Node {
        let caller = node.defined.as_caller();
        let (name, described, variable) = match node.defined {
            Defined::Function(function) => (self.sema.function_name(function), self.described(function), None),
            Defined::Variable(variable) => {
                let name = self.sema.variable_name(variable);
                (
                    name.clone(),
                    Described { signature: name, origin: None, ..self.described_caller(caller) },
                    Some(variable),
                )
            }
        };
        let (mut edges, mut unresolved, mut faults, mut seen) = (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
        for used in node.uses.iter() {
            let (kind, preference) = match used.what {
                Used::Failed(fail, span) => {
                    unresolved.push(Gap {
                        place: self.place(span.start),
                        verdict: verdict(fail),
                        reason: self.reason(fail),
                    });
                    continue;
                }
                // Any vtable and any initializer may name any function.
                Used::Function(function, how) if how == How::Vtable || variable.is_some() => {
                    (Some(kind(function, how)), None)
                }
                Used::Function(function, how) => {
                    (Some(kind(function, how)), self.rules.preference(self.sema, caller, function).ok())
                }
                _ => (None, None),
            };
            let to = used.defined().and_then(&mut *number).filter(|&to| seen.insert(to));
            let site = sites.get(&used.written);
            let action = site.map_or(Action::Keep, |site| site.action(&Options::default()));
            edges.extend(to.map(|to| Edge { to, place: self.place(used.at), kind, preference, action }));
            if let Some(site) = site.filter(|site| site.kind.callee().is_none() && kind.is_none())
                && !matches!(action, Action::Keep | Action::Edit)
            {
                let message = if action == Action::Trap {
                    "it stops the kernel".into()
                } else {
                    site.finding(index, &[]).message
                };
                faults.push(Fault { place: self.place(site.at), action, message });
            }
        }
        faults.dedup();
        unresolved.dedup();
        let space = variable.and_then(|variable| self.space(variable.syntax?));
        let is_implicit = node.defined.function().is_some_and(|own| own.is_defaulted());
        let is_system = index.regions.owner(at_of(node.defined)).is_system() || described.file.is_none();
        let (variable, folded) = (variable.is_some(), 0);
        Node { name, described, variable, space, edges, unresolved, faults, is_implicit, is_system, folded }
    }
}

fn at_of(defined: Defined) -> At {
    match defined {
        Defined::Function(function) => function.at,
        Defined::Variable(variable) => variable.at,
    }
}

impl Graph {
    /// The shortest chain from a kernel to a function with this name, if a kernel reaches one.
    pub fn why(&self, name: &str) -> Option<Self> {
        let mut first_ways = HashMap::new();
        for (from, node) in self.nodes.iter().enumerate() {
            for edge in node.edges.iter().filter(|edge| edge.to >= self.kernels.len()) {
                first_ways.entry(edge.to).or_insert((from, edge));
            }
        }
        let last = self.nodes.iter().position(|node| node.is_called(name))?;
        let backwards = std::iter::successors(Some((last, None)), |(to, _)| {
            first_ways.get(to).map(|&(from, edge)| (from, Some(edge)))
        });
        let links = backwards.collect::<Vec<_>>().into_iter().rev().zip(1..);
        let nodes = links.map(|((index, edge), to)| {
            let edges = edge.map(|edge| Edge { to, ..edge.clone() }).into_iter().collect();
            Node { edges, unresolved: Vec::new(), faults: Vec::new(), ..self.nodes[index].clone() }
        });
        // What is not resolved takes nothing from a chain that is found.
        Some(Self { kernels: vec![0], nodes: nodes.collect(), complete: true })
    }

    pub fn is_complete(&self) -> bool {
        self.complete
    }
}

impl Node {
    /// Its gaps and its faults: what each is, where, and why.
    fn leaves(&self) -> Vec<(String, &Place, &str)> {
        let gaps = self.unresolved.iter().map(|gap| (gap.verdict.to_string(), &gap.place, &*gap.reason.message));
        let what = |fault: &Fault| if fault.action == Action::Trap { "trap" } else { "refused" }.to_owned();
        gaps.chain(self.faults.iter().map(|fault| (what(fault), &fault.place, &*fault.message))).collect()
    }

    /// Qualifiers, template arguments and parameters may be left out.
    fn is_called(&self, name: &str) -> bool {
        let squeeze = |text: &str| text.replace(' ', "");
        let (wanted, bare) = (squeeze(name.trim_start_matches("::")), elide(&self.name, 0).replace("<...>", ""));
        [&self.described.signature, &self.name, &bare].into_iter().any(|form| {
            squeeze(form).strip_suffix(&wanted).is_some_and(|qualifier| {
                qualifier.is_empty()
                    || qualifier.ends_with("::") && qualifier.matches('(').count() == qualifier.matches(')').count()
            })
        })
    }

    fn target_text(&self) -> String {
        match self.space {
            Some(space) => format!("{space} variable"),
            None if self.variable => "variable".into(),
            None => self.described.target_text(),
        }
    }
}

impl Edge {
    fn is_fault(&self) -> bool {
        self.is_across() && !matches!(self.action, Action::Edit | Action::Trap)
    }

    fn is_across(&self) -> bool {
        matches!(self.preference, Some(Preference::Never | Preference::WrongSide))
    }

    /// What sets it apart from a plain call.
    fn remark(&self) -> Option<&'static str> {
        match self.kind? {
            _ if self.is_fault() => Some("wrong side"),
            _ if self.is_across() => Some(if self.action == Action::Trap { "trap" } else { "supplied" }),
            CallKind::Virtual => Some("virtual"),
            CallKind::Launch => Some("launch"),
            CallKind::Address => Some("address"),
            _ => None,
        }
    }
}
