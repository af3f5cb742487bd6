//! Argument substitution, `#` and `##` ([cpp.subst], [cpp.stringize], [cpp.concat]).
//!
//! Arguments are expanded first, each at most once, so building the replacement never re-enters the
//! expander. Every operand yields at least one token, a placemarker if need be, which makes `##` a join
//! of two neighbours. Placemarkers hand their spacing on when they are removed at the end.

use std::ops::Range;

use super::Preprocessor;
use super::expand::{Call, MAX_LIVE_TOKENS, widen};
use super::macros::Traits;
use crate::lex::{self, Flags, Kind, Token, literal};
use crate::source::{ExpansionId, Id, Loc, sym};

/// The most text that pasting and stringizing may bring a unit's spellings to.
const MAX_SPELLINGS: usize = 1 << 29;

impl Preprocessor<'_> {
    /// Pushes the replacement of `call` on the pending stack, and returns the layout left for the next token.
    pub(super) fn substitute(&mut self, call: &mut Call) -> Flags {
        self.expand_arguments(call);
        let mut out = std::mem::take(&mut self.expander.scratch);
        self.substitute_range(call.definition.body(), call, &mut out);
        // After a fatal error, the calls around this one must not each copy and rescan what has grown too large.
        if self.halted {
            out.clear();
        }
        let trailing = remove_placemarkers(&mut out, 0);
        self.expander.pending.extend(out.drain(..).rev());
        self.expander.scratch = out;
        trailing
    }

    /// Expands the arguments that the replacement list needs so, in gcc's order, which `__COUNTER__` can tell.
    fn expand_arguments(&mut self, call: &mut Call) {
        let (mut after_paste, mut has_optional) = (false, false);
        for at in call.definition.body() {
            let token = self.macros.tokens[at];
            if token.kind == Kind::Parameter && !after_paste && !token.has(Flags::PASTE | Flags::STRINGIZE) {
                self.expand_once(token.sym.index(), call);
            }
            has_optional |= token.kind == Kind::VaOpt;
            after_paste = token.has(Flags::PASTE) && token.kind != Kind::VaOpt;
        }
        if has_optional {
            self.expand_once(call.arguments.len() - 1, call);
        }
    }

    fn expand_once(&mut self, index: usize, call: &mut Call) {
        let argument = &mut call.arguments[index];
        if argument.expanded.is_none() {
            argument.expanded = Some(self.expand_argument(&argument.written));
        }
    }

    fn substitute_range(&mut self, body: Range<usize>, call: &Call, out: &mut Vec<Token>) {
        let mut at = body.start;
        let mut after_paste = false;
        let mut seam = Flags::empty();
        while at < body.end {
            let mut token = self.macros.tokens[at];
            token.loc.expansion = call.expansion;
            at += 1;
            let start = out.len();
            let pastes = token.has(Flags::PASTE);
            match token.kind {
                Kind::Parameter => {
                    let argument = &call.arguments[token.sym.index()];
                    let as_written = after_paste || token.has(Flags::PASTE | Flags::STRINGIZE);
                    let range = argument.expanded.as_ref().filter(|_| !as_written).unwrap_or(&argument.written);
                    if self.expander.live_tokens() + start + range.len() > MAX_LIVE_TOKENS {
                        return self.expansion_too_large();
                    }
                    out.extend(self.expander.arguments[widen(range)].iter().map(|&token| match token.loc.expansion {
                        ExpansionId::NONE => Token { loc: Loc { expansion: call.expansion, ..token.loc }, ..token },
                        _ => token,
                    }));
                    // GNU: `, ## __VA_ARGS__` pastes nothing.
                    if after_paste && is_variadic(token, call) && out[start - 1].sym == sym::COMMA {
                        if start == out.len() {
                            out.push(placemarker(token.loc));
                        }
                        let spaced = out[start].has(Flags::WRITTEN_SPACE);
                        out[start].flags.set(Flags::SPACE, spaced);
                        (after_paste, seam) = (pastes, Flags::SEAM);
                        continue;
                    }
                }
                Kind::VaOpt => {
                    if has_variable_arguments(call) {
                        self.substitute_range(at..at + token.sym.index(), call, out);
                    }
                    at += token.sym.index();
                }
                // GNU: the comma of `, ## __VA_ARGS__` goes if the arguments are left out, before anything is pasted to it.
                _ if token.sym == sym::COMMA
                    && pastes
                    && call.omits_variadic
                    && self.macros.tokens[at].kind == Kind::Parameter
                    && is_variadic(self.macros.tokens[at], call) =>
                {
                    out.push(placemarker(token.loc))
                }
                _ => out.push(Token { flags: (token.flags - Flags::PASTE) | seam, ..token }),
            }
            seam = Flags::empty();
            if matches!(token.kind, Kind::Parameter | Kind::VaOpt) {
                if token.has(Flags::STRINGIZE) {
                    remove_placemarkers(out, start);
                    let string = self.stringize(&out[start..], token.loc);
                    out.truncate(start);
                    out.push(string);
                } else if start == out.len() {
                    out.push(placemarker(token.loc));
                }
                if !out[start].has(Flags::AFTER_END) {
                    out[start].flags.remove(Flags::LAYOUT);
                }
                out[start].flags |= (token.flags & Flags::SPACE) | Flags::SEAM;
                seam = Flags::SEAM;
            }
            if after_paste && let Some(joined) = self.paste(out[start - 1], out[start], token.loc) {
                out[start - 1] = joined;
                out.remove(start);
                seam = Flags::SEAM;
            }
            after_paste = pastes;
        }
    }

    fn stringize(&mut self, tokens: &[Token], loc: Loc) -> Token {
        let names = &self.unit.sources.names;
        let mut text = vec![b'"'];
        for (index, token) in tokens.iter().enumerate() {
            if index > 0 && token.has(Flags::SPACE) {
                text.push(b' ');
            }
            match token.kind {
                Kind::String | Kind::Character => lex::escape_into(token.spelling(names), &mut text),
                _ if token.has(Flags::EXTENDED) => text.extend_from_slice(self.as_written(token)),
                _ => text.extend_from_slice(token.spelling(names)),
            }
            if names.size() + text.len() > MAX_SPELLINGS {
                self.expansion_too_large();
                return placemarker(loc);
            }
        }
        // A stray backslash would escape the closing quote.
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        text.push(b'"');
        Token { sym: self.intern(&text), loc, kind: Kind::String, flags: self.file.lexer.origin }
    }

    /// An identifier with its universal character names as they were written, unless it was pasted together.
    fn as_written(&self, token: &Token) -> &[u8] {
        let sources = &self.unit.sources;
        let (inclusion, spelling) = (sources.inclusion(token.loc.pos), token.spelling(&sources.names));
        let rest = sources.text(inclusion).logical().get(inclusion.offset(token.loc.pos)..).unwrap_or_default();
        let length = rest
            .iter()
            .take_while(|&&byte| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_$\\".contains(&byte))
            .count();
        let is_whole =
            literal::code_units(&rest[..length], false).into_iter().eq(spelling.iter().map(|&byte| u32::from(byte)));
        if is_whole { &rest[..length] } else { spelling }
    }

    fn paste(&mut self, left: Token, right: Token, loc: Loc) -> Option<Token> {
        let layout = left.flags & Flags::LAYOUT;
        match (left.kind, right.kind) {
            (_, Kind::Placemarker) => return Some(left),
            (Kind::Placemarker, _) => return Some(Token { flags: (right.flags - Flags::LAYOUT) | layout, ..right }),
            _ => {}
        }
        let names = &mut self.unit.sources.names;
        let mut text = smallvec::SmallVec::<[u8; 128]>::from_slice(left.spelling(names));
        text.extend_from_slice(right.spelling(names));
        if names.size() + text.len() > MAX_SPELLINGS {
            self.expansion_too_large();
            return Some(left);
        }
        let flags = layout | Flags::SEAM | (left.flags & (Flags::SYSTEM | Flags::BUILTIN | Flags::WRITTEN_SPACE));
        if lex::is_identifier(&text) {
            return Some(Token { sym: names.intern(&text), loc: left.loc, kind: Kind::Identifier, flags });
        }
        if let [token] = *lex::tokenize(&text, self.unit.dialect, names, |name| self.macros.is_defined(name)) {
            let whole = token.has(Flags::EXTENDED) || token.spelling(names).len() == text.len();
            if whole && token.kind != Kind::Other {
                return Some(Token { loc: left.loc, flags: token.flags | flags, ..token });
            }
        }
        let (left_text, right_text) = (self.text(left.sym), self.text(right.sym));
        self.error(loc, format!("pasting `{left_text}` and `{right_text}` does not give one token"));
        None
    }
}

fn has_variable_arguments(call: &Call) -> bool {
    call.arguments.last().and_then(|argument| argument.expanded.as_ref()).is_some_and(|range| !range.is_empty())
}

fn is_variadic(parameter: Token, call: &Call) -> bool {
    call.definition.traits.contains(Traits::VARIADIC)
        && parameter.sym.index() + 1 == call.arguments.len()
        && !parameter.has(Flags::STRINGIZE)
}

fn placemarker(loc: Loc) -> Token {
    Token { kind: Kind::Placemarker, ..Token::end(loc) }
}

fn remove_placemarkers(tokens: &mut Vec<Token>, from: usize) -> Flags {
    let Some(first) = tokens[from..].iter().position(|token| token.kind == Kind::Placemarker) else {
        return Flags::empty();
    };
    let mut kept = from + first;
    let mut layout = Flags::empty();
    for at in from + first..tokens.len() {
        let token = tokens[at];
        if token.kind == Kind::Placemarker {
            layout |= token.flags | Flags::SEAM | Flags::AFTER_END;
        } else {
            tokens[kept] = Token { flags: token.flags | std::mem::take(&mut layout), ..token };
            kept += 1;
        }
    }
    tokens.truncate(kept);
    layout
}
