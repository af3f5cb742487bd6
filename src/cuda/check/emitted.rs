//! The functions that this side compiles, each with the shortest chain of calls that leads to it.
//!
//! The walk starts at the definitions that the linker must keep, and on the device side at every kernel. It
//! stops at functions of the other side, and follows neither vtables nor the initializers of variables.

use std::collections::VecDeque;

use super::RuleSet;
use crate::cuda::{Analysis, CallGraph, Side};
use crate::sema::roots::Defined;
use crate::sema::uses::{How, Used};
use crate::syntax::ast::At;

/// How many links of a chain are shown.
const MAX_CHAIN: usize = 32;

#[derive(Clone, Copy)]
enum Reached {
    Not,
    Root,
    /// By the use at this token in this node.
    From(usize, At),
}

pub struct Emitted(Vec<Reached>);

impl Emitted {
    pub fn new<'a>(analysis: &Analysis<'_, 'a>, graph: &CallGraph<'a>, set: RuleSet) -> Self {
        let side = analysis.rules.side;
        let runs_here = |index: usize| match graph.nodes[index].defined {
            Defined::Function(function) => {
                analysis.rules.target(analysis.sema, function).is_ok_and(|judged| judged.target.runs_on(side))
            }
            Defined::Variable(_) => false,
        };
        // nvcc drops a device function that no kernel reaches, unless other units may call it.
        let keeps_exported = set == RuleSet::Clang || side == Side::Host || analysis.rules.language.is_relocatable;
        let is_root = |&index: &usize| {
            keeps_exported
                && runs_here(index)
                && matches!(graph.nodes[index].defined, Defined::Function(function) if analysis.is_exported(function))
                && !analysis.is_inferred(graph.nodes[index].defined)
        };
        let kernels = if side == Side::Device { graph.kernels(analysis) } else { Vec::new() };
        let mut open: VecDeque<usize> = kernels.into_iter().chain(graph.kept.iter().copied().filter(is_root)).collect();
        let mut reached = vec![Reached::Not; graph.nodes.len()];
        open.iter().for_each(|&root| reached[root] = Reached::Root);
        while let Some(caller) = open.pop_front() {
            for used in graph.nodes[caller].uses.iter().filter(|used| set == RuleSet::Clang || !used.is_dead) {
                let Used::Function(function, how) = used.what else { continue };
                let callee = graph.position(Defined::Function(function)).filter(|&callee| {
                    how != How::Vtable && matches!(reached[callee], Reached::Not) && runs_here(callee)
                });
                if let Some(callee) = callee {
                    reached[callee] = Reached::From(caller, used.at);
                    open.push_back(callee);
                }
            }
        }
        Self(reached)
    }

    pub fn has(&self, node: usize) -> bool {
        !matches!(self.0[node], Reached::Not)
    }

    /// Each caller's node and its call, innermost first.
    pub fn callers(&self, node: usize) -> impl Iterator<Item = (usize, At)> {
        let caller = |node: usize| if let Reached::From(caller, at) = self.0[node] { Some((caller, at)) } else { None };
        std::iter::successors(caller(node), move |&(node, _)| caller(node)).take(MAX_CHAIN)
    }
}
