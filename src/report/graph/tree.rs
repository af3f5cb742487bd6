//! The graph as one tree for each kernel, with the terminal's colours.
//!
//! Invariant: a node's children are printed once, so the text has at most one line for each edge.

use std::fmt::{self, Formatter};

use anstyle::AnsiColor;

use super::{Edge, Graph};
use crate::report::layout::{WIDTH, short_place, shorten, style, width};

/// Levels past this are indented no further, and say how deep they are.
const MAX_INDENT: usize = 24;
/// The least that a name gets, however deep it is.
const NAME_WIDTH: usize = 56;

pub struct Tree<'g>(pub &'g Graph);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    Printed,
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Graph { kernels, nodes, complete } = self.0;
        if kernels.is_empty() {
            writeln!(f, "no kernel is found")?;
        }
        let mut states = vec![State::Unseen; nodes.len()];
        let children = |node: usize| nodes[node].edges.len() + nodes[node].unresolved.len() + nodes[node].faults.len();
        for &kernel in kernels {
            // Each open node, and how many of its children have been printed.
            let mut path = Vec::new();
            let mut next = Some((kernel, None));
            loop {
                let branches = branches(path.iter().map(|&(node, printed)| printed == children(node)));
                if let Some((node, edge)) = next.take() {
                    self.line(
                        f,
                        &branches,
                        node,
                        edge,
                        if children(node) == 0 { State::Unseen } else { states[node] },
                    )?;
                    if states[node] == State::Unseen {
                        states[node] = State::Open;
                        path.push((node, 0));
                    }
                } else if let Some(&(node, printed)) = path.last() {
                    let (what, place, why) = &nodes[node].leaves()[printed - 1 - nodes[node].edges.len()];
                    let (red, place) = (AnsiColor::Red.on_default(), short_place(&place.file, place.line));
                    writeln!(f, "{branches}{red}{what}{red:#} at {place}: {why}")?;
                }
                while let Some((node, _)) = path.pop_if(|(node, printed)| *printed == children(*node)) {
                    states[node] = State::Printed;
                }
                let Some((node, printed)) = path.last_mut() else { break };
                next = nodes[*node].edges.get(*printed).map(|edge| (edge.to, Some(edge)));
                *printed += 1;
            }
        }
        if !complete {
            writeln!(f, "there may be more: some code is not resolved, and `hdpp calls` lists it")?;
        }
        Ok(())
    }
}

impl Tree<'_> {
    fn line(&self, f: &mut Formatter, branches: &str, node: usize, edge: Option<&Edge>, state: State) -> fmt::Result {
        let node = &self.0.nodes[node];
        let call = edge.map(|edge| match edge.remark() {
            Some(remark) => format!("  ({remark}, at {})", short_place(&edge.place.file, edge.place.line)),
            None => String::new(),
        });
        let fold = match state {
            State::Unseen if node.is_system && node.folded > 0 => &format!("  (+{} folded)", node.folded),
            State::Unseen => "",
            State::Open => "  (cycle)",
            State::Printed => "  (see above)",
        };
        let (target, rest) =
            (node.target_text(), format!("{}{}{fold}", node.described.place_text(), call.unwrap_or_default()));
        let room = WIDTH.saturating_sub(width(branches) + width(&target) + width(&rest) + 4).max(NAME_WIDTH);
        let style = style(node.described.target);
        writeln!(f, "{branches}{style}{}{style:#}  {target}  {rest}", shorten(&node.described.signature, room))
    }
}

/// The start of a line, from whether it descends from the last child at each level.
fn branches(levels: impl ExactSizeIterator<Item = bool>) -> String {
    let depth = levels.len();
    let pieces = levels.take(MAX_INDENT).enumerate().map(|(level, is_last)| match (level + 1 == depth, is_last) {
        (true, true) => "└ ",
        (true, false) => "├ ",
        (false, true) => "  ",
        (false, false) => "│ ",
    });
    let text: String = pieces.collect();
    if depth > MAX_INDENT { format!("{text}[{depth}] ") } else { text }
}
