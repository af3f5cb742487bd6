//! The graph in Graphviz's DOT language. Nodes go by number, so the user's text occurs only in quoted strings.

use std::fmt::{self, Write};

use super::Graph;
use crate::cuda::FunctionTarget;
use crate::report::layout::{short_place, shorten};

const LABEL_WIDTH: usize = 60;

pub struct Dot<'g>(pub &'g Graph);

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "digraph kernels {{\n  rankdir=LR;\n  node [shape=box, style=filled, fontname=monospace];")?;
        for (index, node) in self.0.nodes.iter().enumerate() {
            let (function, shape) = (&node.described, if node.variable { ", shape=ellipse" } else { "" });
            let label = format!(
                "{}\n{}\n{}",
                shorten(&function.signature, LABEL_WIDTH),
                node.target_text(),
                function.place_text()
            );
            let (label, tooltip, colour) = (Quoted(&label), Quoted(&function.signature), colour(function.target));
            writeln!(f, "  n{index} [label={label}, tooltip={tooltip}, fillcolor={colour}{shape}];")?;
            for edge in &node.edges {
                let colour = if edge.is_fault() { ", color=red" } else { "" };
                let attributes = edge.remark().map(|remark| format!(" [label={}{colour}]", Quoted(remark)));
                writeln!(f, "  n{index} -> n{}{};", edge.to, attributes.unwrap_or_default())?;
            }
            for (number, (what, place, why)) in node.leaves().into_iter().enumerate() {
                let label = format!("{what} at {}\n{why}", short_place(&place.file, place.line));
                writeln!(f, "  n{index}_{number} [label={}, style=dashed, color=red];", Quoted(&label))?;
                writeln!(f, "  n{index} -> n{index}_{number} [style=dashed];")?;
            }
        }
        writeln!(f, "}}")
    }
}

fn colour(target: Option<FunctionTarget>) -> &'static str {
    match target {
        Some(FunctionTarget::Host) => "khaki",
        Some(FunctionTarget::Device) => "palegreen",
        Some(FunctionTarget::HostDevice) => "lightblue",
        Some(FunctionTarget::Kernel) => "plum",
        Some(FunctionTarget::Invalid) => "salmon",
        None => "white",
    }
}

/// A string in which Graphviz finds neither escapes of its own nor HTML entities.
struct Quoted<'t>(&'t str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|c| match c {
            '"' | '\\' => write!(f, "\\{c}"),
            '\n' => f.write_str("\\n"),
            '&' => f.write_str("&amp;"),
            _ if c.is_control() => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(c),
        })?;
        f.write_char('"')
    }
}
