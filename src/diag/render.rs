//! Diagnostics as text: include chain, `FILE:LINE:COL: severity: message`, excerpt and macro backtrace.
//!
//! The text always carries colours; the stream that prints it strips them where they do not belong.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{Diagnostic, Severity};
use crate::source::{Id, Loc, Pos, Sources};

const BOLD: Style = Style::new().bold();
const CARET: Style = AnsiColor::Green.on_default().bold();
/// How many of the innermost and of the outermost macros a backtrace shows.
const BACKTRACE_ENDS: usize = 3;
/// How many bytes of a long line are shown on each side of the caret.
const EXCERPT_REACH: usize = 120;

pub fn render(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let mut renderer = Renderer { sources, out: String::new(), chain_shown: None };
    for diagnostic in diagnostics {
        renderer.diagnostic(diagnostic);
    }
    renderer.out
}

/// The first line of a diagnostic. `place` is `FILE:LINE:COL`.
pub fn headline(place: Option<String>, severity: Severity, message: &str) -> String {
    let colour = match severity {
        Severity::Note => AnsiColor::Cyan,
        Severity::Warning => AnsiColor::Magenta,
        Severity::Error => AnsiColor::Red,
    };
    let (origin, style) = (place.as_deref().unwrap_or("hdpp"), colour.on_default().bold());
    format!("{BOLD}{origin}:{BOLD:#} {style}{}:{style:#} {message}\n", severity.label())
}

/// A line under a diagnostic and its notes, aligned with the gutter of their excerpts.
pub fn footer(label: &str, text: &str) -> String {
    format!("      = {BOLD}{label}:{BOLD:#} {text}\n")
}

struct Renderer<'a> {
    sources: &'a Sources,
    out: String,
    chain_shown: Option<Pos>,
}

impl Renderer<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let places = diagnostic.loc.map(|loc| self.places(loc)).unwrap_or_default();
        let primary = places.first().map(|place| place.0);
        if let Some(pos) = primary.filter(|_| diagnostic.severity != Severity::Note) {
            self.include_chain(pos);
        }
        self.message(primary, diagnostic.severity, &diagnostic.message);
        let hidden = BACKTRACE_ENDS + 1..places.len().saturating_sub(BACKTRACE_ENDS);
        for (index, (pos, name)) in places.iter().enumerate().skip(1) {
            if !hidden.contains(&index) {
                self.message(Some(*pos), Severity::Note, &format!("expanded from macro `{name}`"));
            } else if index == hidden.start {
                self.message(None, Severity::Note, &format!("{} more macro expansions are not shown", hidden.len()));
            }
        }
        for note in &diagnostic.notes {
            self.diagnostic(note);
        }
    }

    /// The place in the file, then the place in each macro on the way to the token, outermost first.
    fn places(&self, loc: Loc) -> Vec<(Pos, String)> {
        let site = self.sources.site(loc);
        let mut places = Vec::new();
        let mut pos = loc.pos;
        for expansion in self.sources.backtrace(loc) {
            let written_in_arguments = pos >= site && self.sources.inclusion_id(pos) == self.sources.inclusion_id(site);
            if written_in_arguments {
                break;
            }
            places.push((pos, self.sources.names.text(expansion.name).into_owned()));
            pos = expansion.call.pos;
        }
        places.push((pos, String::new()));
        places.reverse();
        places
    }

    fn include_chain(&mut self, pos: Pos) {
        let parent = |pos: Pos| self.sources.inclusion(pos).included_at;
        if std::mem::replace(&mut self.chain_shown, parent(pos)) == parent(pos) {
            return;
        }
        let chain: Vec<Pos> = std::iter::successors(parent(pos), |&pos| parent(pos)).collect();
        let mut lines: Vec<_> = chain.iter().rev().map(|&pos| self.sources.presumed(pos)).collect();
        lines.dedup();
        for place in lines {
            let line = if place.line == 0 { String::new() } else { format!(":{}", place.line) };
            _ = writeln!(self.out, "In file included from {}{line}:", self.sources.names.text(place.name));
        }
    }

    fn message(&mut self, pos: Option<Pos>, severity: Severity, message: &str) {
        let place = pos.map(|pos| self.sources.presumed(pos));
        let origin =
            place.map(|place| format!("{}:{}:{}", self.sources.names.text(place.name), place.line, place.column));
        self.out += &headline(origin, severity, message);
        if let Some((pos, place)) = pos.zip(place) {
            self.excerpt(pos, place.line);
        }
    }

    fn excerpt(&mut self, pos: Pos, line: u32) {
        let inclusion = self.sources.inclusion(pos);
        let text = self.sources.text(inclusion);
        let offset = text.to_physical(pos.index() - inclusion.start.index());
        let Some((before, after)) = text.physical().split_at_checked(offset) else { return };
        let in_line = |byte: &&u8| !matches!(byte, b'\n' | b'\r');
        let before = &before[offset - before.iter().rev().take(EXCERPT_REACH).take_while(in_line).count()..];
        let after = &after[..after.iter().take(EXCERPT_REACH).take_while(in_line).count()];
        let [before, after] = [before, after].map(|bytes| {
            String::from_utf8_lossy(bytes).replace('\u{feff}', "").replace('\t', "    ").replace(char::is_control, " ")
        });
        let word = after.chars().take_while(|&c| c.is_alphanumeric() || c == '_').count();
        let (indent, underline) = (before.chars().count(), "~".repeat(word.saturating_sub(1)));
        let gutter = line.to_string().len().max(5);
        _ = writeln!(self.out, "{line:>gutter$} | {before}{after}");
        _ = writeln!(self.out, "{:gutter$} | {:indent$}{CARET}^{underline}{CARET:#}", "", "");
    }
}
