//! The graph without implicit members and without the insides of system headers.
//!
//! A function of a system header stays where the user's code calls it. What is folded hands on what it leads to.
//!
//! Invariant: each function of the user's that a kernel reaches is still reached, and each fault still shows.

use hashbrown::{HashMap, HashSet};

use super::{Edge, Graph, Node};
use crate::cuda::Action;

impl Graph {
    pub fn folded(&self) -> Self {
        let mut order = self.kernels.clone();
        let mut numbers: HashMap<usize, usize> = order.iter().copied().zip(0..).collect();
        let mut nodes = Vec::new();
        while let Some(&next) = order.get(nodes.len()) {
            let mut node = self.fold(next);
            for edge in &mut node.edges {
                edge.to = *numbers.entry(edge.to).or_insert_with(|| {
                    order.push(edge.to);
                    order.len() - 1
                });
            }
            nodes.push(node);
        }
        Self { kernels: self.kernels.clone(), nodes, complete: self.complete }
    }

    /// The node, with the edges and faults of all that is folded into it.
    fn fold(&self, own: usize) -> Node {
        let mut node = Node { edges: Vec::new(), ..self.nodes[own].clone() };
        let (mut shown, mut hidden) = (HashSet::new(), HashSet::<usize>::from([own]));
        let mut open: Vec<_> = self.nodes[own].edges.iter().rev().map(|edge| (own, edge)).collect();
        while let Some((from, edge)) = open.pop() {
            let callee = &self.nodes[edge.to];
            if !self.hides(from, edge) {
                node.edges.extend(shown.insert(edge.to).then(|| edge.clone()));
            } else if hidden.insert(edge.to) {
                open.extend(callee.edges.iter().rev().map(|inner| (edge.to, inner)));
                let is_new = |fault: &&_| !node.faults.contains(fault);
                let refused: Vec<_> =
                    callee.faults.iter().filter(|own| own.action != Action::Trap).filter(is_new).cloned().collect();
                node.faults.extend(refused);
            }
        }
        Node { folded: hidden.len() - 1, ..node }
    }

    fn hides(&self, from: usize, edge: &Edge) -> bool {
        let (caller, callee) = (&self.nodes[from], &self.nodes[edge.to]);
        !edge.is_fault() && (callee.is_implicit || callee.is_system && (caller.is_system || caller.is_implicit))
    }
}
