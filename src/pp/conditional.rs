//! `#if` and its relatives ([cpp.cond]), and noticing include guards.
//!
//! Only conditionals with a live group are on the stack; those inside a skipped group are just counted.
//! A guard is an `#ifndef X` or `#if !defined X` that is the file's first token, has no other group, and
//! whose `#endif` is the file's last.

use super::{Preprocessor, Span};
use crate::lex::{Kind, Token};
use crate::source::{Loc, Symbol, sym};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Conditional {
    pub loc: Loc,
    /// One of its groups has been entered.
    taken: bool,
    seen_else: bool,
    /// Only a header's guard matters, and none is open when the state is stored.
    #[serde(skip)]
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    pub(super) fn is_else(&self, name: Symbol) -> bool {
        matches!(name, sym::ELSE | sym::ELIF)
            || matches!(name, sym::ELIFDEF | sym::ELIFNDEF) && self.host.profile.has("elifdef")
    }

    pub(super) fn open_conditional(&mut self, hash: Token, name: Token) {
        let offset = self.unit.sources.inclusions[self.file.inclusion].offset(hash.loc.pos);
        let guard = if offset == self.file.first_token { self.guard_name(name.sym) } else { None };
        let taken = self.test(name.sym);
        self.conditionals.push(Conditional { loc: name.loc, taken, seen_else: false, guard });
        if !taken {
            self.skip_groups();
        }
    }

    /// An `#else` or `#elif` after a live group.
    pub(super) fn continue_conditional(&mut self, name: Token) {
        if self.check_open(name) {
            self.next_group(name);
            self.skip_groups();
        }
    }

    pub(super) fn close_conditional(&mut self, name: Token) {
        if !self.check_open(name) {
            return;
        }
        if let Some(guard) = self.conditionals.pop().and_then(|conditional| conditional.guard) {
            let mut rest = self.file.lexer.clone();
            rest.leave_directive();
            if rest.peek().is_none() {
                self.headers.files[self.unit.sources.inclusions[self.file.inclusion].file].guard = Some(guard);
            }
        }
    }

    fn check_open(&mut self, name: Token) -> bool {
        let open = self.conditionals.len() > self.file.outer_conditionals;
        if !open {
            self.error(name.loc, format!("`#{}` without `#if`", self.text(name.sym)));
        }
        open
    }

    /// The macro whose absence the directive tests, if that is all it does. Reads nothing.
    fn guard_name(&mut self, directive: Symbol) -> Option<Symbol> {
        let saved = self.file.lexer.clone();
        let tokens = std::iter::repeat_with(|| self.lex()).take_while(|token| token.kind != Kind::End);
        let line: Vec<Symbol> = tokens.take(6).map(|token| token.sym).collect();
        self.file.lexer = saved;
        match (directive, &line[..]) {
            (sym::IFNDEF, &[name])
            | (
                sym::IF,
                &[sym::BANG, sym::DEFINED, name] | &[sym::BANG, sym::DEFINED, sym::L_PAREN, name, sym::R_PAREN],
            ) => Some(name),
            _ => None,
        }
    }

    fn test(&mut self, directive: Symbol) -> bool {
        match directive {
            sym::IF | sym::ELIF => {
                // Nothing keeps the tokens of a sound condition, so its expansions need no records either.
                let (records, reports) = (self.unit.sources.expansions.next_id(), self.unit.diagnostics.len());
                let truth = self.condition();
                self.discard_pending();
                if self.unit.diagnostics.len() == reports {
                    self.unit.sources.expansions.truncate(records);
                }
                truth
            }
            sym::ELSE => true,
            _ => self.macro_name().is_some_and(|name| {
                self.expect_directive_end();
                self.macros.is_defined(name.sym) == matches!(directive, sym::IFDEF | sym::ELIFDEF)
            }),
        }
    }

    /// Moves the innermost conditional to the group that `name` starts, and says whether that is live.
    fn next_group(&mut self, name: Token) -> bool {
        let index = self.conditionals.len() - 1;
        if self.conditionals[index].seen_else {
            self.error(name.loc, format!("`#{}` after `#else`", self.text(name.sym)));
        }
        let live = !self.conditionals[index].taken && self.test(name.sym);
        let conditional = &mut self.conditionals[index];
        conditional.seen_else |= name.sym == sym::ELSE;
        conditional.taken |= live;
        conditional.guard = None;
        live
    }

    fn skip_groups(&mut self) {
        let start = self.file.lexer.pos();
        self.skip_to_live_text();
        self.unit.skipped.push(Span { start, end: self.file.lexer.pos() });
    }

    /// Skips to the directive that starts a live group or ends the innermost conditional.
    fn skip_to_live_text(&mut self) {
        let mut depth = 0usize;
        while !self.halted {
            self.file.lexer.leave_directive();
            if !self.file.lexer.skip_to_directive() {
                return;
            }
            let hash = self.lex();
            self.file.lexer.in_directive = true;
            let name = if hash.sym == sym::HASH { self.lex() } else { hash };
            match name.sym {
                sym::IF | sym::IFDEF | sym::IFNDEF => depth += 1,
                sym::ENDIF if depth > 0 => depth -= 1,
                sym::ENDIF => return self.close_conditional(name),
                other if depth == 0 && self.is_else(other) && self.next_group(name) => return,
                _ => {}
            }
        }
    }
}
