//! The preprocessor ([cpp]): files in, a [`Unit`] of tokens out, equal to gcc's token for token.
//!
//! Tokens come from the expander's pending stack or, when that is empty, from the innermost open file;
//! reading a file carries out its directives on the way. After a fatal error every read gives `End`, so
//! all loops stop without a `Result` on the hot path. Knows neither C++'s grammar nor CUDA.

mod builtin;
mod condition;
mod conditional;
mod consistency;
mod define;
pub mod dependencies;
mod directive;
pub mod drafts;
mod expand;
pub mod forcing;
mod headers;
mod image;
mod include;
pub mod loops;
mod macros;
pub mod openmp;
mod pragma;
mod preamble;
pub mod print;
mod start;
mod substitute;
mod unit;

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashSet;
pub use headers::{StoredPath, read as read_file};
pub use image::{Configuration, Image, Summary};
pub use preamble::LeadingInclude;
pub use unit::{ForceChange, Include, Mark, MarkKind, Span, Unit};

use crate::diag::{Diagnostic, Severity};
use crate::lex::{Flags, Kind, Lexer, Token};
use crate::pragma::{Modes, Plugin, Registry, State};
use crate::source::{InclusionId, Loc, Owner, Pos, Sources, Symbol, sym};
use crate::toolchain::{HostCompiler, gcc};

const MAX_TOKENS: usize = 1 << 26;
const MAX_ERRORS: usize = 50;

pub struct Preprocessor<'a> {
    flags: &'a gcc::Flags,
    host: &'a mut HostCompiler,
    unit: Unit,
    modes: Modes,
    /// The compiler follows the ISO standard, not its GNU dialect.
    strict: bool,
    macros: macros::Macros,
    headers: headers::Headers,
    expander: expand::Expander,
    registry: Registry,
    pragmas: State,
    poisoned: HashSet<Symbol>,
    counter: u32,
    plugins: Vec<Rc<Plugin>>,
    /// What the host compiler has been asked.
    answers: BTreeMap<String, String>,
    /// The time, the main file's name or an unreadable file has played a part.
    is_volatile: bool,
    /// Reading pauses at the first line of the main file that starts here or later.
    stop: Pos,
    /// How many macro calls are collecting their arguments.
    open_calls: usize,
    file: OpenFile,
    /// The files that wait for `file` to end, outermost first.
    includers: Vec<OpenFile>,
    conditionals: Vec<conditional::Conditional>,
    /// The owners of the files that line markers have entered, and of the current one.
    marked_includers: Vec<Owner>,
    marked_owner: Owner,
    /// How many operators such as `__has_include` are reading their operands.
    operator_depth: usize,
    /// The input is the host compiler's `-E` output: only line markers and pragmas mean anything.
    preprocessed: bool,
    errors: usize,
    halted: bool,
}

struct OpenFile {
    lexer: Lexer,
    inclusion: InclusionId,
    /// Where `#include_next` starts, if the file was found on the search path.
    next_dir: Option<usize>,
    /// How many conditionals were open when it was entered.
    outer_conditionals: usize,
    /// The offset of its first token.
    first_token: usize,
}

impl Preprocessor<'_> {
    /// Reads the current file, and all that it includes, into the unit.
    fn drain(&mut self) {
        loop {
            self.copy_plain_tokens();
            let token = self.next_expanded();
            if token.kind != Kind::End {
                self.unit.tokens.push(token);
                if self.unit.tokens.len() > MAX_TOKENS {
                    self.fatal(token.loc, format!("the translation unit has more than {MAX_TOKENS} tokens"));
                }
            } else if self.is_paused() {
                self.expander.carry = token.flags;
                return;
            } else if !self.leave_file() {
                return;
            }
        }
    }

    /// The hot path: moves tokens from the file straight to the unit, up to one that needs any thought.
    #[inline(never)]
    fn copy_plain_tokens(&mut self) {
        if !self.expander.is_idle()
            || self.halted
            || !self.poisoned.is_empty()
            || self.file.lexer.pos() >= Sources::MAIN
        {
            return;
        }
        let Self { file: OpenFile { lexer, .. }, unit, macros, .. } = self;
        while unit.tokens.len() < MAX_TOKENS && lexer.peek().is_some_and(|byte| byte != b'#' && byte != b'%') {
            let token = lexer.next(&mut unit.sources.names, |name| macros.is_defined(name));
            if token.kind == Kind::End || macros.is_defined(token.sym) {
                return self.expander.pending.push(token);
            }
            unit.tokens.push(token);
        }
    }

    /// The next token of the current file, after carrying out the directives before it.
    #[inline]
    fn next_from_file(&mut self) -> Token {
        loop {
            if self.halted {
                return Token::end(self.file.lexer.pos().into());
            }
            let token = self.lex();
            if token.loc.pos >= self.stop && token.has(Flags::LINE_START) && self.open_calls + self.operator_depth == 0
            {
                let offset = self.unit.sources.inclusions[self.file.inclusion].offset(token.loc.pos);
                self.seek(offset, token.flags & (Flags::LAYOUT | Flags::WRITTEN_SPACE));
                return Token::end(token.loc);
            }
            if token.sym != sym::HASH || !token.has(Flags::LINE_START) {
                if !self.poisoned.is_empty() {
                    self.check_poison(token);
                }
                return token;
            }
            self.directive(token);
            if let Some(emitted) = self.expander.pending.pop() {
                return emitted;
            }
        }
    }

    fn is_paused(&self) -> bool {
        self.file.lexer.pos() >= self.stop
    }

    fn seek(&mut self, offset: usize, layout: Flags) {
        self.file.lexer.seek(offset, layout);
        let system = self.current_note().owner.is_system();
        self.file.lexer.origin.set(Flags::SYSTEM, system);
    }

    #[inline]
    fn lex(&mut self) -> Token {
        let macros = &self.macros;
        self.file.lexer.next(&mut self.unit.sources.names, |name| macros.is_defined(name))
    }

    fn check_poison(&mut self, token: Token) {
        if token.kind == Kind::Identifier && self.poisoned.contains(&token.sym) {
            self.error(token.loc, format!("`{}` is poisoned", self.text(token.sym)));
        }
    }

    fn mark(&mut self, kind: MarkKind, loc: impl Into<Loc>, text: Symbol) {
        self.unit.marks.push(Mark { at: self.unit.tokens.len() as u32, kind, loc: loc.into(), text });
    }

    fn text(&self, symbol: Symbol) -> String {
        self.unit.sources.names.text(symbol).into_owned()
    }

    fn intern(&mut self, text: &[u8]) -> Symbol {
        self.unit.sources.names.intern(text)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.halted || diagnostic.severity == Severity::Warning && self.flags.no_warnings {
            return;
        }
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        self.unit.diagnostics.push(diagnostic);
        if self.errors == MAX_ERRORS {
            self.unit.diagnostics.push(Diagnostic::error(None, "too many errors"));
            self.halted = true;
        }
    }

    /// Reports one of gcc's own warnings: silent in system headers, and an error under `-Werror`.
    fn warn(&mut self, mut diagnostic: Diagnostic) {
        if self.flags.no_warnings || self.file.lexer.origin.intersects(Flags::SYSTEM | Flags::BUILTIN) {
            return;
        }
        if self.flags.warnings_are_errors {
            diagnostic.severity = Severity::Error;
        }
        self.report(diagnostic);
    }

    fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::error(loc, message));
    }

    fn fatal(&mut self, loc: impl Into<Option<Loc>>, message: impl Into<String>) {
        self.report(Diagnostic::error(loc, message));
        self.halted = true;
    }
}
