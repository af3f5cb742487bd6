//! `#define` and `#undef` ([cpp.replace]).
//!
//! A replacement list is stored ready for substitution: parameters are indices, `#` and `##` are flags
//! on their operands, and `__VA_OPT__(…)` is one token that counts the tokens of its operand.

use super::Preprocessor;
use super::macros::{Macro, Traits};
use crate::diag::Diagnostic;
use crate::lex::{Flags, Kind, Token};
use crate::source::{Id, Loc, Symbol, sym};

const MAX_PARAMETERS: usize = 1 << 12;

type Malformed = (Loc, &'static str);

impl Preprocessor<'_> {
    /// The name after `#define`, `#undef`, `#ifdef` or `#ifndef`.
    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let name = self.lex();
        if name.kind == Kind::Identifier && !(self.unit.dialect.cxx && name.primary() != name.sym) {
            return Some(name);
        }
        self.error(name.loc, "expected a macro's name");
        None
    }

    pub(super) fn undefine(&mut self) {
        if let Some(name) = self.macro_name() {
            self.macros.undefine(name.sym);
            self.expect_directive_end();
        }
    }

    pub(super) fn define(&mut self) {
        let Some(name) = self.macro_name() else { return };
        self.check_poison(name);
        let start = self.macros.tokens.len() as u32;
        let mut definition = Macro { loc: name.loc, start, body: start, ..Macro::default() };
        if let Err((loc, message)) = self.read_definition(name, &mut definition) {
            self.macros.tokens.truncate(start as usize);
            return self.error(loc, message);
        }
        if let Some(&old) = self.macros.get(name.sym).filter(|old| !self.macros.are_identical(old, &definition)) {
            let warning = Diagnostic::warning(name.loc, format!("`{}` is redefined", self.text(name.sym)));
            // Redefining `__DATE__` is how builds are made reproducible, with gcc's warning switched off.
            if old.builtin().is_none() {
                self.warn(warning.with_note(old.loc, "the previous definition is here"));
            }
        }
        self.macros.define(name.sym, definition);
    }

    fn read_definition(&mut self, name: Token, definition: &mut Macro) -> Result<(), Malformed> {
        if name.sym == sym::DEFINED {
            return Err((name.loc, "`defined` cannot be a macro's name"));
        }
        let mut token = self.lex();
        if token.sym == sym::L_PAREN && !token.has(Flags::SPACE) {
            definition.traits |= Traits::FUNCTION_LIKE;
            self.read_parameters(definition)?;
            definition.body = self.macros.tokens.len() as u32;
            token = self.lex();
        }
        token.flags.remove(Flags::SPACE | Flags::WRITTEN_SPACE);
        self.read_replacement_list(token, definition)?;
        definition.end = self.macros.tokens.len() as u32;
        Ok(())
    }

    fn read_parameters(&mut self, definition: &mut Macro) -> Result<(), Malformed> {
        loop {
            let mut parameter = Token { flags: Flags::empty(), ..self.lex() };
            let known = &self.macros.tokens[definition.start as usize..];
            let mut after = match parameter.sym {
                sym::R_PAREN if known.is_empty() => return Ok(()),
                sym::ELLIPSIS => std::mem::replace(&mut parameter.sym, sym::VA_ARGS),
                _ if parameter.kind != Kind::Identifier => return Err((parameter.loc, "expected a parameter's name")),
                name if known.iter().any(|other| other.sym == name) => {
                    return Err((parameter.loc, "duplicate macro parameter"));
                }
                _ if known.len() == MAX_PARAMETERS => return Err((parameter.loc, "too many macro parameters")),
                _ => self.lex().sym,
            };
            self.macros.tokens.push(parameter);
            if after == sym::ELLIPSIS {
                definition.traits |= Traits::VARIADIC;
                after = self.lex().sym;
            }
            match after {
                sym::R_PAREN => return Ok(()),
                sym::COMMA if !definition.traits.contains(Traits::VARIADIC) => {}
                _ => return Err((parameter.loc, "expected `)` to end the macro's parameters")),
            }
        }
    }

    fn read_replacement_list(&mut self, mut token: Token, definition: &mut Macro) -> Result<(), Malformed> {
        const PASTE_AT_END: &str = "`##` cannot stand at either end of a replacement list";
        let function_like = definition.traits.contains(Traits::FUNCTION_LIKE);
        // The open `__VA_OPT__`, and how many parentheses are open inside it.
        let mut optional: Option<(usize, usize)> = None;
        // The token that a `##` would take as its left operand.
        let mut operand: Option<usize> = None;
        let pastes = |tokens: &[Token], operand: Option<usize>| operand.is_some_and(|at| tokens[at].has(Flags::PASTE));
        while token.kind != Kind::End {
            let loc = token.loc;
            if token.sym == sym::HASH && function_like {
                let space = token.flags & Flags::SPACE;
                token = self.lex();
                token.flags = (token.flags - Flags::SPACE) | space | Flags::STRINGIZE;
            }
            if token.kind == Kind::Identifier && function_like {
                let parameters = &self.macros.tokens[definition.parameters()];
                if let Some(index) = parameters.iter().position(|parameter| parameter.sym == token.sym) {
                    (token.kind, token.sym) = (Kind::Parameter, Symbol::from_index(index));
                } else if token.sym == sym::VA_OPT && definition.traits.contains(Traits::VARIADIC) {
                    if optional.is_some() || self.lex().sym != sym::L_PAREN {
                        return Err((loc, "`__VA_OPT__` needs parentheses and does not nest"));
                    }
                    token.kind = Kind::VaOpt;
                }
            }
            let tokens = &mut self.macros.tokens;
            let substituted = matches!(token.kind, Kind::Parameter | Kind::VaOpt);
            if token.has(Flags::STRINGIZE) && !substituted {
                return Err((loc, "`#` must be followed by a macro parameter"));
            }
            if substituted || token.sym == sym::HASH_HASH {
                definition.traits |= Traits::SUBSTITUTES;
            }
            match (token.kind, token.sym, &mut optional) {
                (Kind::Punctuator, sym::HASH_HASH, _) => {
                    tokens[operand.ok_or((loc, PASTE_AT_END))?].flags |= Flags::PASTE;
                }
                (Kind::VaOpt, ..) => {
                    (optional, operand) = (Some((tokens.len(), 0)), None);
                    tokens.push(token);
                }
                (Kind::Punctuator, sym::R_PAREN, &mut Some((start, 0))) => {
                    if pastes(tokens, operand) {
                        return Err((loc, PASTE_AT_END));
                    }
                    tokens[start].sym = Symbol::from_index(tokens.len() - start - 1);
                    (optional, operand) = (None, Some(start));
                }
                (kind, symbol, optional) => {
                    if let (Kind::Punctuator, Some((_, depth))) = (kind, optional) {
                        *depth = *depth + usize::from(symbol == sym::L_PAREN) - usize::from(symbol == sym::R_PAREN);
                    }
                    operand = Some(tokens.len());
                    tokens.push(token);
                }
            }
            token = self.lex();
        }
        match optional {
            Some((start, _)) => Err((self.macros.tokens[start].loc, "unterminated `__VA_OPT__`")),
            None if pastes(&self.macros.tokens, operand) => Err((token.loc, PASTE_AT_END)),
            None => Ok(()),
        }
    }

    /// A `#define` line for each macro, sorted by name, as `-dM` asks.
    pub fn macro_definitions(&self) -> Vec<u8> {
        let names = &self.unit.sources.names;
        let mut lines = Vec::new();
        for (name, id) in self.macros.iter() {
            let definition = &self.macros.definitions[id];
            if definition.builtin().is_some() {
                continue;
            }
            let mut line = [b"#define ", names.get(name)].concat();
            let parameters = &self.macros.tokens[definition.parameters()];
            if definition.traits.contains(Traits::FUNCTION_LIKE) {
                let named = parameters.iter().map(|p| if p.sym == sym::VA_ARGS { &[] } else { names.get(p.sym) });
                let close = if definition.traits.contains(Traits::VARIADIC) { "...)" } else { ")" };
                line.extend([b"(", &*named.collect::<Vec<_>>().join(&b','), close.as_bytes()].concat());
            }
            line.push(b' ');
            self.spell_replacement(&self.macros.tokens[definition.body()], parameters, &mut line);
            line.push(b'\n');
            lines.push(line);
        }
        lines.sort();
        lines.concat()
    }

    fn spell_replacement(&self, mut body: &[Token], parameters: &[Token], out: &mut Vec<u8>) {
        let names = &self.unit.sources.names;
        while let [token, rest @ ..] = body {
            body = rest;
            out.extend((token.has(Flags::SPACE) || out.ends_with(b" ##")).then_some(b' '));
            out.extend(token.has(Flags::STRINGIZE).then_some(b'#'));
            match token.kind {
                Kind::Parameter => out.extend(names.get(parameters[token.sym.index()].sym)),
                Kind::VaOpt => {
                    let operand;
                    (operand, body) = rest.split_at(token.sym.index());
                    out.extend(b"__VA_OPT__(");
                    self.spell_replacement(operand, parameters, out);
                    out.push(b')');
                }
                _ => out.extend(token.spelling(names)),
            }
            if token.has(Flags::PASTE) {
                out.extend(b" ##");
            }
        }
    }
}
