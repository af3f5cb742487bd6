//! Hands `#pragma` and `_Pragma` ([cpp.pragma], [cpp.pragma.op]) to the pragma engine.

use super::{ForceChange, MarkKind, Preprocessor};
use crate::diag::Diagnostic;
use crate::lex::{self, Flags, Kind, Token, literal};
use crate::pragma::{Context, Outcome, State};
use crate::source::{ExpansionId, Interner, Loc, Owner, Symbol};

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, name: Token, expansion: ExpansionId) {
        let Some(operand) = self.operand(name, true) else { return };
        let [string @ Token { kind: Kind::String, .. }] = *operand else {
            return self.error(name.loc, "`_Pragma` takes one string literal");
        };
        let names = &mut self.unit.sources.names;
        let text = destringize(names.get(string.sym));
        let loc = Loc { expansion, ..name.loc };
        let mut tokens = lex::tokenize(&text, self.unit.dialect, names, |_| false);
        tokens.iter_mut().for_each(|token| token.loc = loc);
        let emitted = self.pragma(name.loc, &tokens);
        self.push_emitted(emitted, loc);
        self.expander.carry |= Flags::LINE_START;
    }

    /// Has the tokens that a pragma at `loc` emitted read next.
    pub(super) fn push_emitted(&mut self, tokens: Vec<Token>, loc: Loc) {
        let origin = self.file.lexer.origin;
        self.expander.pending.extend(tokens.iter().rev().map(|&token| Token {
            loc,
            flags: token.flags | origin,
            ..token
        }));
    }

    /// Carries out the pragma whose tokens follow the word `pragma`, and returns the tokens that it emits.
    pub(super) fn pragma(&mut self, loc: Loc, tokens: &[Token]) -> Vec<Token> {
        let mut emitted = Vec::new();
        let depth = self.pragmas.force.open.len();
        let (outcome, length) = match self.registry.find(tokens) {
            Some((handler, length)) => (
                handler.handle(&mut Pragma { pp: self, loc, operands: &tokens[length..], emitted: &mut emitted }),
                length,
            ),
            None => (Outcome::Passed, 0),
        };
        if self.pragmas.force.open.len() != depth {
            let change = ForceChange { at: self.unit.tokens.len() as u32, depth: self.pragmas.force.open.len() as u32 };
            self.unit.force_changes.push(change);
        }
        let (kind, tokens) = match outcome {
            Outcome::Consumed => return emitted,
            Outcome::Applied => (MarkKind::AppliedPragma, tokens.to_vec()),
            Outcome::Passed => (MarkKind::Directive, tokens.to_vec()),
            Outcome::PassedExpanded => {
                (MarkKind::Directive, [&tokens[..length], &self.expand_list(&tokens[length..], loc)].concat())
            }
        };
        let text = [b"#pragma ", &*lex::spell(&tokens, &self.unit.sources.names)].concat();
        let text = self.intern(&text);
        self.mark(kind, loc, text);
        emitted
    }
}

/// Undoes `\"` and `\\`, and nothing else.
fn destringize(spelling: &[u8]) -> Vec<u8> {
    let (prefix, mut rest) = literal::split_quoted(spelling);
    if prefix.ends_with(b"R") {
        return literal::string(spelling);
    }
    let mut text = Vec::new();
    while let [b'\\', byte @ (b'"' | b'\\'), tail @ ..] | [byte, tail @ ..] = rest {
        text.push(*byte);
        rest = tail;
    }
    text
}

struct Pragma<'p, 'a> {
    pp: &'p mut Preprocessor<'a>,
    loc: Loc,
    operands: &'p [Token],
    emitted: &'p mut Vec<Token>,
}

impl Context for Pragma<'_, '_> {
    fn loc(&self) -> Loc {
        self.loc
    }

    fn operands(&self) -> &[Token] {
        self.operands
    }

    fn expanded_operands(&mut self) -> Vec<Token> {
        self.pp.expand_list(self.operands, self.loc)
    }

    fn names(&mut self) -> &mut Interner {
        &mut self.pp.unit.sources.names
    }

    fn state(&mut self) -> &mut State {
        &mut self.pp.pragmas
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.pp.report(diagnostic);
    }

    fn is_valid(&self, loc: Loc) -> bool {
        self.pp.unit.sources.contains(loc)
    }

    fn emit(&mut self, text: &[u8]) {
        self.pp.unit.plugin_edit.get_or_insert(self.loc);
        let tokens = lex::tokenize(text, self.pp.unit.dialect, &mut self.pp.unit.sources.names, |_| false);
        self.emitted.extend(tokens.into_iter().map(|token| Token { flags: token.flags | Flags::SEAM, ..token }));
    }

    fn define(&mut self, definition: &[u8]) -> bool {
        self.pp.unit.plugin_edit.get_or_insert(self.loc);
        self.pp.define_from_text(definition, self.loc)
    }

    fn undefine(&mut self, name: Symbol) {
        self.pp.unit.plugin_edit.get_or_insert(self.loc);
        self.pp.macros.undefine(name);
    }

    fn push_macro(&mut self, name: Symbol) {
        self.pp.macros.push(name);
    }

    fn pop_macro(&mut self, name: Symbol) {
        self.pp.macros.pop(name);
    }

    fn poison(&mut self, name: Symbol) {
        self.pp.macros.undefine(name);
        self.pp.poisoned.insert(name);
    }

    fn include_once(&mut self) {
        let sources = &self.pp.unit.sources;
        self.pp.headers.mark_once(sources.inclusions[self.pp.file.inclusion].file, sources);
    }

    fn enter_system_header(&mut self) {
        if self.pp.includers.is_empty() {
            return self.pp.warn(Diagnostic::warning(self.loc, "`system_header` is ignored outside a header"));
        }
        let mut note = self.pp.current_note();
        note.owner = note.owner.max(Owner::System);
        self.pp.renumber(MarkKind::Line, note, None);
    }
}
