//! `#include`, `#include_next` and `__has_include` ([cpp.include]), and the stack of open files.

use std::io;
use std::rc::Rc;

use super::headers::Found;
use super::{Include, MarkKind, OpenFile, Preprocessor, Span};
use crate::diag::{Diagnostic, describe};
use crate::lex::{self, Flags, Kind, Lexer, Token};
use crate::source::{InclusionId, Loc, Pos, Sources, Symbol, sym};

const MAX_INCLUDE_DEPTH: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct HeaderName {
    pub name: Symbol,
    pub angled: bool,
    pub loc: Loc,
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, hash: Token, directive: Token) {
        let Some(header) = self.header_name() else { return };
        self.end_directive();
        let Some(found) = self.find_or_fail(header, directive.sym == sym::INCLUDE_NEXT) else { return };
        let span = Span { start: hash.loc.pos, end: self.file.lexer.pos() };
        self.unit.includes.push(Include { span, file: found.file });
        self.enter_header(found, hash.loc.pos);
        if directive.sym == sym::IMPORT {
            self.headers.mark_once(found.file, &self.unit.sources);
        }
    }

    pub(super) fn has_include(&mut self, operator: Token, next: bool) -> bool {
        let header = self.nested(operator, |this| {
            this.expect_after(operator, sym::L_PAREN)?;
            let header = this.header_name()?;
            this.expect_after(operator, sym::R_PAREN).map(|()| header)
        });
        // A file that exists but cannot be read counts, so that the `#include` says what is wrong.
        let found = header.map(|header| self.find(header, next));
        self.is_volatile |= matches!(found, Some(Err(_)));
        matches!(found, Some(Ok(Some(_)) | Err(_)))
    }

    fn header_name(&mut self) -> Option<HeaderName> {
        if self.expander.pending.is_empty() && self.file.lexer.peek().is_some() {
            let loc = self.file.lexer.pos().into();
            if let Some([open, name @ .., _]) = self.file.lexer.header_name() {
                return Some(HeaderName { name: self.unit.sources.names.intern(name), angled: *open == b'<', loc });
            }
        }
        let first = self.next_expanded();
        let mut last = first;
        let mut name = None;
        if let [b'"', quoted @ .., b'"'] = self.unit.sources.names.get(first.sym) {
            name = Some(quoted.to_vec());
        } else if first.sym == sym::LESS {
            let mut tokens = Vec::new();
            while !matches!(last.sym, sym::GREATER | sym::EMPTY) {
                last = self.next_expanded();
                let spacing = if last.has(Flags::WRITTEN_SPACE) { Flags::SEAM } else { Flags::LAYOUT };
                tokens.push(Token { flags: last.flags - spacing, ..last });
            }
            name =
                (last.sym == sym::GREATER).then(|| lex::spell(&tokens[..tokens.len() - 1], &self.unit.sources.names));
        }
        if last.kind == Kind::End {
            self.unread_end(last);
        }
        if name.is_none() {
            self.error(first.loc, "expected \"FILE\" or <FILE>");
        }
        Some(HeaderName { name: self.intern(&name?), angled: first.sym == sym::LESS, loc: first.loc })
    }

    fn find(&mut self, header: HeaderName, next: bool) -> io::Result<Option<Found>> {
        let system = self.current_note().owner.is_system();
        let sources = &mut self.unit.sources;
        let name = sources.names.path(header.name);
        if name.is_absolute() {
            return self.headers.look_at(name.into(), false, sources);
        }
        let start = match self.file.next_dir {
            Some(dir) if next => dir,
            _ if header.angled => self.headers.angled,
            _ => {
                let includer = sources.files[sources.inclusions[self.file.inclusion].file].path;
                if let Some(found) = self.headers.look_beside(includer, system, header.name, sources)? {
                    return Ok(Some(found));
                }
                0
            }
        };
        self.headers.search(header.name, start, sources)
    }

    pub(super) fn find_or_fail(&mut self, header: HeaderName, next: bool) -> Option<Found> {
        let message = match self.find(header, next) {
            Ok(Some(found)) => return Some(found),
            Ok(None) => format!("cannot find `{}`", self.text(header.name)),
            Err(error) => format!("cannot read `{}`: {}", self.text(header.name), describe(&error)),
        };
        self.report(Diagnostic::error(Some(header.loc).filter(|&loc| loc != Loc::default()), message));
        self.halted |= self.drafts().typing.is_none();
        None
    }

    /// Makes a header the current file, unless its guard or `#pragma once` says that nothing would come of it.
    pub(super) fn enter_header(&mut self, found: Found, included_at: Pos) {
        if self.headers.files[found.file].guard.is_some_and(|guard| self.macros.is_defined(guard))
            || self.headers.is_once(found.file, &self.unit.sources)
        {
            return;
        }
        self.unit.unwind_if_stale();
        if self.includers.len() + 1 == MAX_INCLUDE_DEPTH {
            return self.fatal(Loc::from(included_at), format!("`#include` nests more than {MAX_INCLUDE_DEPTH} deep"));
        }
        let owner = found.owner.max(self.current_note().owner);
        if let Some(file) = self.open(Found { owner, ..found }, Some(included_at)) {
            self.mark(MarkKind::Enter, self.unit.sources.inclusions[file.inclusion].start, sym::EMPTY);
            self.includers.push(std::mem::replace(&mut self.file, file));
        }
    }

    pub(super) fn open(&mut self, found: Found, included_at: Option<Pos>) -> Option<OpenFile> {
        let sources = &mut self.unit.sources;
        let Some(inclusion) = sources.include(found.file, included_at, found.owner) else {
            let message = format!("the translation unit reads more than {} MiB", Sources::MAX_SIZE >> 20);
            self.fatal(included_at.map(Loc::from), message);
            return None;
        };
        Some(self.open_file(inclusion, found.next_dir))
    }

    pub(super) fn open_file(&self, id: InclusionId, next_dir: Option<usize>) -> OpenFile {
        let inclusion = &self.unit.sources.inclusions[id];
        let text = Rc::clone(self.unit.sources.files[inclusion.file].text());
        let mut lexer = Lexer::new(text, inclusion.start, self.unit.dialect);
        lexer.origin.set(Flags::SYSTEM, inclusion.notes[0].owner.is_system());
        lexer.peek();
        OpenFile {
            first_token: lexer.offset(),
            lexer,
            inclusion: id,
            next_dir,
            outer_conditionals: self.conditionals.len(),
        }
    }

    /// At the end of a file, goes back to its includer. False if there is none.
    pub(super) fn leave_file(&mut self) -> bool {
        if let Some(error) = self.file.lexer.error.take() {
            self.error(error.pos.into(), format!("unterminated {}", error.what));
        }
        for conditional in self.conditionals.split_off(self.file.outer_conditionals) {
            self.error(conditional.loc, "this conditional has no `#endif`");
        }
        let Some(includer) = self.includers.pop() else { return false };
        self.file = includer;
        self.mark(MarkKind::Resume, self.file.lexer.pos(), sym::EMPTY);
        true
    }
}
