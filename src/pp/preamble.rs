//! The main file's directives as places to stop, and its leading run of `#include`s.
//!
//! The state after that run holds no token of the main file, only the places of the directives. Moving
//! those makes it the state of any other file that starts with the same includes.

use super::{MarkKind, Preprocessor, Span};
use crate::lex::{Flags, Kind, Lexer};
use crate::source::{Id, Sources, sym};

pub struct LeadingInclude {
    /// With its quotes or angle brackets.
    pub name: Vec<u8>,
    /// From the `#` to the start of the next line.
    pub span: Span,
}

impl Preprocessor<'_> {
    fn main_lexer(&self) -> Lexer {
        Lexer::new(self.unit.sources.files[Sources::MAIN_FILE].text().clone(), Sources::MAIN, self.unit.dialect)
    }

    /// The `#include <…>` and `#include "…"` lines that only comments precede.
    pub fn leading_includes(&mut self) -> Vec<LeadingInclude> {
        let mut lexer = self.main_lexer();
        let names = &mut self.unit.sources.names;
        let next = || {
            let hash = lexer.next(names, |_| false);
            lexer.in_directive = true;
            let is_include = hash.sym == sym::HASH && lexer.next(names, |_| false).sym == sym::INCLUDE;
            let name = is_include.then(|| lexer.header_name()).flatten()?.to_vec();
            let is_whole = lexer.next(names, |_| false).kind == Kind::End && lexer.error.is_none();
            lexer.leave_directive();
            is_whole.then(|| LeadingInclude { name, span: Span { start: hash.loc.pos, end: lexer.pos() } })
        };
        std::iter::from_fn(next).collect()
    }

    /// After restoring the state that another file had after the same `leading` includes, makes it this file's.
    pub fn adopt_leading_includes(&mut self, leading: &[LeadingInclude]) {
        let unit = &mut self.unit;
        let records = unit.includes.iter_mut().filter(|include| include.span.start >= Sources::MAIN);
        let moves: Vec<(Span, Span)> =
            records.zip(leading).map(|(old, new)| (std::mem::replace(&mut old.span, new.span), new.span)).collect();
        for id in (1..unit.sources.inclusions.len()).map(Id::from_index) {
            let at = &mut unit.sources.inclusions[id].included_at;
            *at = moves.iter().find(|(old, _)| Some(old.start) == *at).map(|(_, new)| new.start).or(*at);
        }
        for mark in unit.marks.iter_mut().filter(|mark| mark.kind == MarkKind::Resume && mark.loc.pos >= Sources::MAIN)
        {
            mark.loc.pos =
                moves.iter().find(|(old, _)| old.end == mark.loc.pos).map_or(mark.loc.pos, |(_, new)| new.end);
        }
        if let Some(last) = leading.last() {
            self.seek(last.span.end.index() - Sources::MAIN.index(), Flags::LINE_START);
        }
    }

    /// Each directive of the main file, those in skipped groups too.
    pub fn main_directives(&self) -> Vec<Span> {
        self.main_lexer().directives().map(|(start, end)| Span { start, end }).collect()
    }
}
