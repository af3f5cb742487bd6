//! Dispatch on a directive's name ([cpp.pre]), and the small directives: `#line`, `#error`, `#ident`.

use super::{MarkKind, Preprocessor};
use crate::diag::{Diagnostic, Severity};
use crate::lex::{self, Flags, Kind, Token, literal};
use crate::source::{LineNote, Owner, Symbol, sym};
use crate::toolchain::is_implementation_header;

impl Preprocessor<'_> {
    /// Carries out the directive that `hash` starts. It may stand among a macro's arguments.
    pub(super) fn directive(&mut self, hash: Token) {
        let outer = (std::mem::take(&mut self.expander.carry), std::mem::take(&mut self.expander.outermost));
        self.file.lexer.in_directive = true;
        let name = self.lex();
        let mut emitted = Vec::new();
        match name.sym {
            sym::EMPTY => {}
            sym::PRAGMA => {
                let tokens = self.rest_of_line();
                emitted = self.pragma(name.loc, &tokens);
            }
            sym::IDENT | sym::SCCS => {
                let operand = self.next_expanded();
                let text = [b"#ident ", operand.spelling(&self.unit.sources.names)].concat();
                let text = self.intern(&text);
                self.mark(MarkKind::Directive, name.loc, text);
            }
            _ if name.kind == Kind::Number => self.line_control(name, true),
            _ if self.preprocessed => {}
            sym::DEFINE => self.define(),
            sym::UNDEF => self.undefine(),
            sym::IF | sym::IFDEF | sym::IFNDEF => self.open_conditional(hash, name),
            sym::ENDIF => self.close_conditional(name),
            sym::INCLUDE | sym::INCLUDE_NEXT | sym::IMPORT => self.include(hash, name),
            sym::LINE => {
                let number = self.next_expanded();
                self.line_control(number, false);
            }
            sym::ERROR | sym::WARNING => self.user_diagnostic(name),
            sym::ASSERT | sym::UNASSERT => {
                self.error(name.loc, "gcc's assertions are not supported; use `--preprocessor=host`");
            }
            other if self.is_else(other) => self.continue_conditional(name),
            other => self.error(name.loc, format!("unknown directive `#{}`", self.text(other))),
        }
        self.end_directive();
        self.push_emitted(emitted, name.loc);
        (self.expander.carry, self.expander.outermost) = outer;
    }

    /// Leaves the directive, if that has not happened yet.
    pub(super) fn end_directive(&mut self) {
        if self.file.lexer.in_directive {
            self.discard_pending();
            self.file.lexer.leave_directive();
        }
    }

    pub(super) fn expect_directive_end(&mut self) {
        if self.file.lexer.peek().is_some() {
            self.warn(Diagnostic::warning(
                crate::source::Loc::from(self.file.lexer.pos()),
                "extra tokens after the directive",
            ));
        }
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.lex()).take_while(|token| token.kind != Kind::End).collect()
    }

    fn user_diagnostic(&mut self, name: Token) {
        let text = lex::spell(&self.rest_of_line(), &self.unit.sources.names);
        let message = format!("#{} {}", self.text(name.sym), String::from_utf8_lossy(&text));
        let flags = self.flags;
        let severity = match name.sym {
            sym::ERROR => Severity::Error,
            _ if flags.no_warnings || flags.no_warning_directives => return,
            _ if flags.warnings_are_errors && !flags.lenient_warning_directives => Severity::Error,
            _ => Severity::Warning,
        };
        self.report(Diagnostic::new(severity, name.loc, message.trim_end()));
    }

    /// `#line 7 "file"`, or with `is_marker` gcc's `# 7 "file" 1 3`.
    fn line_control(&mut self, number: Token, is_marker: bool) {
        let digits = self.text(number.sym).replace('\'', "");
        let Some(line) = digits.parse::<u64>().ok().filter(|_| number.kind == Kind::Number) else {
            return self.error(number.loc, "expected a line number");
        };
        let mut note = self.current_note();
        let mut kind = MarkKind::Line;
        let file = self.next_expanded();
        if file.kind == Kind::String {
            let name = literal::string(self.unit.sources.names.get(file.sym));
            note.name = self.intern(&name);
            if is_marker {
                let flags: Vec<Symbol> = self.rest_of_line().iter().map(|token| token.sym).collect();
                (kind, note.owner) = self.interpret_marker(note, &flags);
            }
        } else if file.kind != Kind::End {
            return self.error(file.loc, "expected a file name in quotes");
        }
        self.renumber(kind, note, Some(line as u32));
    }

    /// What a line marker's flags mean: 1 enters a file, 2 resumes one, and 3 marks a system header.
    fn interpret_marker(&mut self, note: LineNote, flags: &[Symbol]) -> (MarkKind, Owner) {
        let has = |digit| flags.contains(&Symbol::byte(digit));
        let (kind, inherited) = if has(b'1') {
            self.marked_includers.push(self.marked_owner);
            (MarkKind::Enter, self.marked_owner)
        } else if let Some(owner) = has(b'2').then(|| self.marked_includers.pop()).flatten() {
            (MarkKind::Resume, owner)
        } else {
            (MarkKind::Line, self.marked_owner)
        };
        let path = self.unit.sources.names.path(note.name);
        let enters_implementation = has(b'1') && is_implementation_header(path, &self.host.profile.search_path);
        self.marked_owner = if enters_implementation { Owner::Implementation } else { inherited };
        (kind, if has(b'3') { self.marked_owner.max(Owner::System) } else { Owner::User })
    }

    pub(super) fn current_note(&self) -> LineNote {
        *self.unit.sources.inclusions[self.file.inclusion].note(self.file.lexer.offset())
    }

    /// Ends the directive and presents what follows by `note`, numbered from `line` if that is given.
    pub(super) fn renumber(&mut self, kind: MarkKind, mut note: LineNote, line: Option<u32>) {
        self.end_directive();
        let pos = self.file.lexer.pos();
        note.offset = self.file.lexer.offset() as u32;
        if let Some(line) = line {
            let physical = self.unit.sources.presumed(pos).line.wrapping_sub(note.shift);
            note.shift = line.wrapping_sub(physical);
        }
        self.unit.sources.inclusions[self.file.inclusion].notes.push(note);
        self.file.lexer.origin.set(Flags::SYSTEM, note.owner.is_system());
        self.mark(kind, pos, sym::EMPTY);
    }
}
