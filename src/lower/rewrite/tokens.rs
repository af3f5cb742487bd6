//! Edits to tokens, as patches to the text that the tokens come from.
//!
//! An edit that only one pass makes is conditional on `__CUDA_ARCH__`. A macro call is expanded only if an edit falls
//! inside it.
//!
//! Invariant: after each patch, the line numbers and `__COUNTER__` are what they would be without it.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashSet;

use super::{Rewriter, readable};
use crate::cuda::Side;
use crate::lex::{self, Flags, Lexer};
use crate::lower::Edits;
use crate::lower::edits::TokenEdit;
use crate::pp::{Mark, MarkKind, Span};
use crate::source::{ExpansionId, Pos, sym};

/// By side: the macro and the directive under which only that side reads some text.
const ONLY: [(&str, &str); 2] =
    [("HDPP_HOST", "\n#ifndef __CUDA_ARCH__\n"), ("HDPP_DEVICE", "\n#ifdef __CUDA_ARCH__\n")];

/// A longer one that both sides make gets lines of its own.
const LONGEST_INSERTION: usize = 120;

/// What stands in a file for a run of tokens: one token, or one macro call.
struct Item {
    span: Span,
    tokens: Range<u32>,
}

impl Rewriter<'_> {
    /// Expands the macro calls that either side edits within, and returns their first tokens.
    pub(super) fn expand_macro_calls(&mut self) -> HashSet<u32> {
        let mut expanded = HashSet::new();
        for edits in self.edits {
            let mut next = 0;
            while let Some((&at, _)) = edits.by_token.range(next..).next() {
                let item = self.item(at);
                next = item.tokens.end;
                if self.needs_expansion(&item, edits) && expanded.insert(item.tokens.start) {
                    self.expand(item);
                }
            }
        }
        expanded
    }

    pub(super) fn patch_tokens(&mut self, side: Side, expanded: &HashSet<u32>) {
        let (edits, others) = (self.edits[side as usize], self.edits[1 - side as usize]);
        let mut next = 0;
        // Neighbouring items that this side leaves out.
        let mut removed: Option<Item> = None;
        while let Some((&at, _)) = edits.by_token.range(next..).next() {
            let item = self.item(at);
            next = item.tokens.end;
            let (first, last) = (item.tokens.start, item.tokens.end - 1);
            let (all_removed, is_expanded) = (edits.is_removed(first), expanded.contains(&first));
            let edge = |edits: &Edits, at| edits.by_token.get(&at).cloned().unwrap_or_default();
            let (TokenEdit { before, .. }, TokenEdit { after, .. }) = (edge(edits, first), edge(edits, last));
            let continues = |run: &Item| {
                let same_file =
                    self.unit.sources.inclusion_id(run.span.end) == self.unit.sources.inclusion_id(item.span.start);
                let gap = Span { start: run.span.end, end: item.span.start };
                let is_untouched = others
                    .by_token
                    .range(first - 1..=first)
                    .all(|(_, edit)| edit.removed && edit.before.is_empty() && edit.after.is_empty());
                run.tokens.end == first && same_file && is_untouched && !self.source(gap).contains(&b'#')
            };
            if let Some(run) =
                removed.take_if(|run| !(all_removed && !is_expanded && before.is_empty() && continues(run)))
            {
                self.leave_out(side, run);
            }
            if is_expanded {
                continue;
            }
            self.insert(side, item.span.start, true, &before, &edge(others, first).before);
            let end = item.span.end;
            if all_removed {
                let (start, first) = removed.map_or((item.span.start, first), |run| (run.span.start, run.tokens.start));
                removed = Some(Item { span: Span { start, end }, tokens: first..last + 1 });
            }
            if let Some(run) = removed.take_if(|_| !after.is_empty()) {
                self.leave_out(side, run);
            }
            self.insert(side, end, false, &after, &edge(others, last).after);
        }
        removed.into_iter().for_each(|run| self.leave_out(side, run));
    }

    fn item(&self, at: u32) -> Item {
        let (sources, tokens) = (&self.unit.sources, &self.unit.tokens);
        let token = tokens[at as usize];
        let start = sources.site(token.loc);
        if let Some(pragma) = self.written_pragma(at) {
            let lines = self.directives(sources.inclusion_id(start)).into_iter().map(|directive| directive.span);
            let call = self.calls.get(&start).map(|&end| Span { start, end });
            let span = call.or_else(|| { lines }.find(|line| (line.start..line.end).contains(&start)));
            return Item { span: span.unwrap_or(Span { start, end: start }), tokens: pragma };
        } else if token.loc.expansion == ExpansionId::NONE {
            let inclusion = sources.inclusion(start);
            let lexer = Lexer::new(Rc::clone(sources.files[inclusion.file].text()), inclusion.start, self.unit.dialect);
            let end = lexer.end_of_token(start, &token, &sources.names);
            return Item { span: Span { start, end }, tokens: at..at + 1 };
        }
        let same_call = |at: &u32| sources.site(tokens[*at as usize].loc) == start;
        let first = (0..at).rev().take_while(same_call).last().unwrap_or(at);
        let last = (at..tokens.len() as u32).take_while(same_call).last().unwrap_or(at);
        Item { span: Span { start, end: self.calls.get(&start).copied().unwrap_or(start) }, tokens: first..last + 1 }
    }

    /// The tokens that stand for a kernel loop's pragma, unless that comes from a macro.
    fn written_pragma(&self, at: u32) -> Option<Range<u32>> {
        self.unit.kernel_pragma(at).filter(|_| self.unit.tokens[at as usize].loc.expansion == ExpansionId::NONE)
    }

    fn needs_expansion(&self, item: &Item, edits: &Edits) -> bool {
        let (first, last) = (item.tokens.start, item.tokens.end - 1);
        let all_removed = item.tokens.clone().all(|at| edits.is_removed(at));
        let at_the_edges = edits.by_token.range(item.tokens.clone()).all(|(&at, edit)| {
            (edit.before.is_empty() || at == first)
                && (edit.after.is_empty() || at == last)
                && edit.removed == all_removed
        });
        !at_the_edges || self.written_pragma(first).is_some() || self.pragmas(item).next().is_some()
    }

    /// Those that the item's macro call makes.
    fn pragmas(&self, item: &Item) -> impl Iterator<Item = &Mark> {
        let marks = self.unit.marks[self.unit.marks.partition_point(|mark| mark.at < item.tokens.start)..].iter();
        let marks = marks.take_while(|mark| mark.at <= item.tokens.end);
        marks.filter(|mark| mark.kind == MarkKind::Directive && self.unit.sources.site(mark.loc) == item.span.start)
    }

    /// `twin` is what the other side inserts there.
    fn insert(&mut self, side: Side, pos: Pos, precedes: bool, text: &str, twin: &str) {
        let (is_common, text) = (text == twin, readable(text.trim()));
        let before = self.source(Span { start: self.unit.sources.inclusion(pos).start, end: pos });
        let space = if before.last().is_none_or(u8::is_ascii_whitespace) { "" } else { " " };
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let indent = " ".repeat(line.len() - line.trim_ascii_start().len() + 2);
        let resumed = |lines: String| [lines.as_bytes(), &self.line_directive(pos, false)].concat();
        let text = match is_common {
            _ if text.is_empty() || is_common && side == Side::Device => return,
            true if text.len() > LONGEST_INSERTION => {
                [resumed(statement_lines(&text, &indent) + "\n"), indent.into()].concat()
            }
            true => format!("{space}{text} ").into(),
            false if is_balanced(&text) => format!("{space}{}({text}) ", ONLY[side as usize].0).into(),
            false => resumed(format!("{}{text}\n#endif\n", ONLY[side as usize].1)),
        };
        self.patch(Span { start: pos, end: pos }, precedes, text);
    }

    fn leave_out(&mut self, side: Side, run: Item) {
        let tokens = &self.unit.tokens[run.tokens.start as usize..run.tokens.end as usize];
        let parentheses: String = tokens
            .iter()
            .filter_map(|token| match token.sym {
                sym::L_PAREN => Some('('),
                sym::R_PAREN => Some(')'),
                _ => None,
            })
            .collect();
        let source = self.source(run.span);
        let (wrapper, conditional) = ONLY[1 - side as usize];
        let (counting, is_unread) =
            (self.counting(run.span), run.tokens.clone().all(|at| self.edits[1 - side as usize].is_removed(at)));
        let [start, end] = [run.span.start, run.span.end].map(|pos| self.line_directive(pos, false));
        let text = match &counting[..] {
            [] if is_unread => source.iter().copied().filter(|&byte| byte == b'\n').collect(),
            _ if is_unread => [&*counting, b"\n", &end].concat(),
            [] if is_balanced(&parentheses) => [wrapper.as_bytes(), b"(", source, b")"].concat(),
            [] => [conditional.as_bytes(), &*start, source, b"\n#endif\n", &end].concat(),
            _ => [conditional.as_bytes(), &*start, source, b"\n#else", &counting, b"\n#endif\n", &end].concat(),
        };
        self.patch(run.span, false, text);
    }

    /// Writes a macro call's edited expansion for a side that edits it, and keeps the call for one that does not.
    fn expand(&mut self, item: Item) {
        let [start, end] = [item.span.start, item.span.end].map(|pos| self.line_directive(pos, false));
        let [host, device] = self.edits.map(|edits| match edits.by_token.range(item.tokens.clone()).next() {
            Some(_) => [self.expansion(&item, edits, &start), self.counting(item.span)].concat(),
            None => [&start, self.source(item.span)].concat(),
        });
        let text = match host == device {
            true => [b"\n", &*host, b"\n", &end].concat(),
            false => [b"\n#ifdef __CUDA_ARCH__\n", &*device, b"\n#else\n", &host, b"\n#endif\n", &end].concat(),
        };
        self.patch(item.span, false, text);
    }

    /// `start` is the directive that numbers the call's line.
    fn expansion(&self, item: &Item, edits: &Edits, start: &[u8]) -> Vec<u8> {
        let (unit, names) = (self.unit, &self.unit.sources.names);
        let tokens = &unit.tokens[item.tokens.start as usize..item.tokens.end as usize];
        // A macro's name that stayed unexpanded in its own replacement must stay so now.
        let mut painted: Vec<_> =
            tokens.iter().filter(|token| token.has(Flags::NO_EXPAND)).map(|token| names.text(token.sym)).collect();
        painted.sort();
        painted.dedup();
        let mut text = Vec::new();
        text.extend(
            painted.iter().flat_map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n").into_bytes()),
        );
        text.extend(start);
        let mut pragmas = self.pragmas(item).peekable();
        for at in item.tokens.start..=item.tokens.end {
            while let Some(pragma) = pragmas.next_if(|mark| mark.at == at) {
                text.extend([b"\n", names.get(pragma.text), b"\n", start].concat());
            }
            let Some(token) = unit.tokens.get(at as usize).filter(|_| at < item.tokens.end) else { break };
            let edit = edits.by_token.get(&at).cloned().unwrap_or_default();
            if at > item.tokens.start
                && (!edit.before.is_empty() || lex::needs_space(&unit.tokens[at as usize - 1], token, names))
            {
                text.push(b' ');
            }
            text.extend(readable(&edit.before).bytes());
            text.extend(if edit.removed { &b" "[..usize::from(!text.ends_with(b" "))] } else { token.spelling(names) });
            text.extend(readable(&edit.after).bytes().chain((!edit.after.is_empty()).then_some(b' ')));
        }
        text.extend(painted.iter().flat_map(|name| format!("\n#pragma pop_macro(\"{name}\")").into_bytes()));
        text
    }

    /// Directives that advance `__COUNTER__` as the text would, which a side no longer expands.
    fn counting(&self, span: Span) -> Vec<u8> {
        let [first, end] = [span.start, span.end].map(|pos| self.counters.partition_point(|&site| site < pos));
        b"\n#if __COUNTER__\n#endif".repeat(end - first)
    }
}

/// Each statement on a line of its own.
fn statement_lines(text: &str, indent: &str) -> String {
    let mut is_in_literal = false;
    let lines = text.split_inclusive("; ").map(|part| {
        let start = if is_in_literal { String::new() } else { format!("\n{indent}") };
        is_in_literal ^= part.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
        start + if is_in_literal { part } else { part.trim_end() }
    });
    lines.collect()
}

fn is_balanced(text: &str) -> bool {
    let depth = text.bytes().try_fold(0usize, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}
