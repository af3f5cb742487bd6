//! The lowered unit as verification compiles it: one token to a line, so that any line number in nvcc's
//! messages or in the PTX is a token's index.

use std::io::Write;

use super::Edits;
use crate::lex::Flags;
use crate::pp::print::{Editor, Preamble, binds_to_next};
use crate::pp::{MarkKind, Unit};
use crate::source::sym;

/// The file name in its line markers.
pub const FILE: &str = "hdpp-probe";

pub fn token_of_line(line: u32) -> Option<u32> {
    line.checked_sub(1)
}

pub fn text(unit: &Unit, edits: &Edits, support: &Preamble) -> Vec<u8> {
    let names = &unit.sources.names;
    let mut out = format!("# 1 \"<built-in>\" 3\n{}", support.first).into_bytes();
    let end_of_runtime = unit.end_of_runtime().map(|mark| mark.at).filter(|_| !support.after_runtime.is_empty());
    let mut editor = edits.editor(unit);
    let mut directives = unit.marks.iter().filter(|mark| mark.kind == MarkKind::Directive).peekable();
    // Whether the next line is marked as a system header's, if its number is right.
    let mut in_step = None;
    let mut is_in_pragma = false;
    // Where the last token's line ends, unless that is a directive's.
    let mut end_of_token = 0;
    for (token, at) in unit.tokens.iter().zip(0..) {
        if end_of_runtime == Some(at) {
            out.extend(format!("# 1 \"<built-in>\" 3\n{}", support.after_runtime).bytes());
            in_step = None;
        }
        let is_pruned = edits.is_pruned(at);
        while let Some(directive) = directives.next_if(|mark| mark.at <= at).map(|mark| names.get(mark.text)) {
            if !(is_pruned && binds_to_next(directive)) {
                out.extend([directive, b"\n"].concat());
                in_step = None;
            }
        }
        if is_pruned {
            in_step = None;
            continue;
        }
        let previous = at.checked_sub(1).map(|at| unit.tokens[at as usize].sym);
        let system = token.has(Flags::SYSTEM);
        is_in_pragma &= !token.has(Flags::LINE_START);
        // At the start of a line, nvcc tries to read these as a directive of C++20, and may crash.
        let is_module_word = matches!(token.spelling(names), b"module" | b"import") && out.len() == end_of_token;
        // A pragma that a macro has left among the tokens goes on to the end of its line.
        if is_in_pragma || is_module_word {
            out.pop();
            out.push(b' ');
            in_step = None;
        } else if matches!((previous, token.sym), (Some(sym::SHL), sym::LESS) | (Some(sym::SHR), sym::GREATER)) {
            // The brackets of a kernel launch stay whole.
            out.pop();
            in_step = None;
        } else if in_step != Some(system) {
            _ = writeln!(out, "# {} \"{FILE}\"{}", at + 1, if system { " 3" } else { "" });
            in_step = Some(system);
        }
        is_in_pragma |= token.sym == sym::HASH;
        let spelling = editor.edited(at).unwrap_or(token.spelling(names));
        if spelling.contains(&b'\n') {
            in_step = None;
        }
        out.extend_from_slice(spelling);
        out.push(b'\n');
        end_of_token = if is_in_pragma { 0 } else { out.len() };
    }
    out
}
