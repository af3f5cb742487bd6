//! Macro expansion ([cpp.rescan]): one stack of pending tokens, stored in reverse.
//!
//! A replacement is pushed on the stack and read back by popping. Its frame records the height below it.
//! Invariant: a macro is active exactly while its frame exists. A name read while its macro is active
//! gets `NO_EXPAND` for good, so rescanning ends. Arguments live on a second stack, above those of the
//! calls that are still being substituted, so nothing is allocated per call.

use std::ops::Range;

use smallvec::SmallVec;

use super::macros::{Macro, Traits};
use super::{Preprocessor, Span};
use crate::diag::Diagnostic;
use crate::lex::{Flags, Kind, Token};
use crate::source::{Expansion, ExpansionId, Loc, Pos, Symbol, sym};

/// How deep macro calls may nest in each other's arguments.
const MAX_ARGUMENT_DEPTH: usize = 4096;
/// How many tokens one macro call may hold at a time.
pub(super) const MAX_LIVE_TOKENS: usize = 1 << 24;
/// How many replacements one macro call, and a whole unit, may cause.
const MAX_EXPANSIONS_PER_CALL: usize = 1 << 24;
const MAX_EXPANSIONS: usize = 1 << 27;

#[derive(Default)]
pub(super) struct Expander {
    pub pending: Vec<Token>,
    frames: Vec<Frame>,
    pub arguments: Vec<Token>,
    /// Where a replacement is put together.
    pub scratch: Vec<Token>,
    /// Layout that replaced tokens have left to the next token.
    pub carry: Flags,
    pub outermost: OutermostCall,
}

impl Expander {
    /// Whether the next token comes from the file as it is.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.frames.is_empty() && self.pending.is_empty() && self.carry.is_empty()
    }

    /// How many tokens the two stacks hold.
    #[inline]
    pub fn live_tokens(&self) -> usize {
        self.pending.len() + self.arguments.len()
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct OutermostCall {
    site: Pos,
    expansions_before: usize,
    /// How many arguments are being expanded, one inside the other.
    pub argument_depth: usize,
}

struct Frame {
    name: Symbol,
    base: u32,
    /// The layout of empty arguments at the replacement's end.
    trailing: Flags,
}

/// One argument of a call, as ranges of `Expander::arguments`.
#[derive(Clone, Default)]
pub(super) struct Argument {
    pub written: Range<u32>,
    pub expanded: Option<Range<u32>>,
}

pub(super) struct Call {
    pub definition: Macro,
    pub expansion: ExpansionId,
    pub arguments: SmallVec<[Argument; 6]>,
    /// The variable arguments are left out, comma and all.
    pub omits_variadic: bool,
}

pub(super) fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Preprocessor<'_> {
    /// The next token, with macros replaced.
    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            if token.kind != Kind::Identifier || !self.macros.is_defined(token.sym) || token.has(Flags::NO_EXPAND) {
                return token;
            }
            if let Some(token) = self.replace(token) {
                return token;
            }
        }
    }

    #[inline(always)]
    pub(super) fn next_unexpanded(&mut self) -> Token {
        self.close_frames();
        let mut token = match self.expander.pending.pop() {
            Some(mut token) => {
                if token.kind == Kind::Identifier && self.macros.binding(token.sym).active {
                    token.flags |= Flags::NO_EXPAND;
                }
                token
            }
            None => self.next_from_file(),
        };
        token.flags |= std::mem::take(&mut self.expander.carry);
        token
    }

    /// Ends the replacements that have been read to their end.
    #[inline]
    fn close_frames(&mut self) {
        let Expander { frames, pending, carry, .. } = &mut self.expander;
        while let Some(frame) = frames.pop_if(|frame| frame.base as usize >= pending.len()) {
            self.macros.set_active(frame.name, false);
            *carry |= frame.trailing | Flags::SEAM | Flags::AFTER_END;
        }
    }

    /// Whether the next token is `(`. As in gcc, a directive in between means no.
    pub(super) fn next_is_open_paren(&mut self) -> bool {
        match self.expander.pending.last() {
            Some(token) => token.sym == sym::L_PAREN,
            None => self.file.lexer.peek() == Some(b'('),
        }
    }

    /// Starts the replacement of the macro `name`, or returns the one token that takes its place.
    fn replace(&mut self, name: Token) -> Option<Token> {
        let definition = *self.macros.get(name.sym)?;
        let function_like = definition.traits.contains(Traits::FUNCTION_LIKE);
        if self.halted || function_like && !self.next_is_open_paren() {
            return Some(name);
        }
        let expansion = self.begin_expansion(name)?;
        if let Some(builtin) = definition.builtin() {
            let result = self.expand_builtin(builtin, name, expansion);
            self.extend_outermost_call(expansion);
            return result;
        }
        let floor = self.expander.arguments.len();
        let mut call = Call { definition, expansion, arguments: SmallVec::new(), omits_variadic: false };
        self.open_calls += 1;
        let is_complete = !function_like || self.collect_arguments(name, &mut call);
        self.open_calls -= 1;
        if !is_complete {
            self.expander.arguments.truncate(floor);
            return Some(name);
        }
        self.extend_outermost_call(expansion);
        let base = self.expander.pending.len() as u32;
        let mut trailing = Flags::empty();
        if definition.traits.contains(Traits::SUBSTITUTES) {
            trailing = self.substitute(&mut call);
        } else {
            let body = self.macros.tokens[definition.body()].iter().rev();
            self.expander.pending.extend(body.map(|&token| Token { loc: Loc { expansion, ..token.loc }, ..token }));
        }
        self.expander.arguments.truncate(floor);
        self.expander.frames.push(Frame { name: name.sym, base, trailing });
        self.macros.set_active(name.sym, true);
        self.expander.carry = (name.flags & Flags::LAYOUT) | Flags::SEAM;
        None
    }

    fn begin_expansion(&mut self, name: Token) -> Option<ExpansionId> {
        let live_tokens = self.expander.live_tokens();
        let (expansions, outermost) = (&mut self.unit.sources.expansions, &mut self.expander.outermost);
        if name.loc.expansion == ExpansionId::NONE && outermost.argument_depth == 0 {
            (outermost.site, outermost.expansions_before) = (name.loc.pos, expansions.len());
        }
        if expansions.len() - outermost.expansions_before > MAX_EXPANSIONS_PER_CALL
            || expansions.len() > MAX_EXPANSIONS
            || live_tokens > MAX_LIVE_TOKENS
        {
            self.expansion_too_large();
            return None;
        }
        Some(expansions.push(Expansion { name: name.sym, call: name.loc, site: outermost.site }))
    }

    pub(super) fn expansion_too_large(&mut self) {
        self.fatal(Loc::from(self.expander.outermost.site), "this macro's expansion is too large");
    }

    /// Notes that the outermost call reaches as far as the file has been read.
    #[inline]
    fn extend_outermost_call(&mut self, expansion: ExpansionId) {
        if self.expander.pending.is_empty() && !self.file.lexer.in_directive {
            let span = Span { start: self.unit.sources.expansions[expansion].site, end: self.file.lexer.pos() };
            let record = &self.unit.sources.expansions[expansion];
            match self.unit.macro_calls.last_mut() {
                Some(last) if last.start == span.start => last.end = span.end,
                _ if record.call.expansion == ExpansionId::NONE => self.unit.macro_calls.push(span),
                _ => {}
            }
        }
    }

    /// Reads `( … )` into `call`. False after an error.
    fn collect_arguments(&mut self, name: Token, call: &mut Call) -> bool {
        let wanted = call.definition.parameters().len();
        let variadic = call.definition.traits.contains(Traits::VARIADIC);
        self.next_unexpanded();
        let mut start = self.expander.arguments.len() as u32;
        let mut depth = 0usize;
        loop {
            let mut token = self.next_unexpanded();
            match token.sym {
                sym::L_PAREN => depth += 1,
                sym::R_PAREN if depth > 0 => depth -= 1,
                sym::COMMA if depth > 0 || variadic && call.arguments.len() + 1 == wanted => {}
                sym::COMMA | sym::R_PAREN => {
                    let end = self.expander.arguments.len() as u32;
                    call.arguments.push(Argument { written: start..end, expanded: None });
                    start = end;
                    if token.sym == sym::R_PAREN {
                        break;
                    }
                    continue;
                }
                sym::EMPTY => {
                    self.unread_end(token);
                    self.error(name.loc, format!("unterminated call of the macro `{}`", self.text(name.sym)));
                    return false;
                }
                _ => {}
            }
            if token.has(Flags::LINE_START) {
                token.flags = (token.flags - Flags::LINE_START) | Flags::SPACE | Flags::WRITTEN_SPACE;
            }
            if self.expander.arguments.len() == start as usize {
                token.flags.remove(Flags::SPACE | Flags::AFTER_END);
            }
            self.expander.arguments.push(token);
        }
        let only_an_empty_one = call.arguments.len() == 1 && call.arguments[0].written.is_empty();
        if variadic && call.arguments.len() + 1 == wanted {
            call.arguments.push(Argument::default());
            call.omits_variadic = true;
        } else if only_an_empty_one && wanted <= 1 {
            call.omits_variadic = variadic && !self.strict;
        } else if call.arguments.len() != wanted {
            let (name_text, given) = (self.text(name.sym), call.arguments.len());
            let message = format!("the macro `{name_text}` takes {wanted} arguments, but is given {given}");
            self.report(Diagnostic::error(name.loc, message).with_note(call.definition.loc, "it is defined here"));
            return false;
        }
        true
    }

    /// Puts back an `End` that a nested reader met. A file or directive repeats its own.
    pub(super) fn unread_end(&mut self, end: Token) {
        if self.expander.outermost.argument_depth > 0 {
            self.expander.pending.push(end);
        }
    }

    /// Expands a range of the argument stack in isolation ([cpp.subst]); the result goes on top of that stack.
    pub(super) fn expand_argument(&mut self, written: &Range<u32>) -> Range<u32> {
        let Expander { arguments, pending, outermost, .. } = &mut self.expander;
        let tokens = &arguments[widen(written)];
        let is_macro = |token: &Token| token.kind == Kind::Identifier && self.macros.is_defined(token.sym);
        let Some(first_macro) = tokens.iter().position(is_macro) else { return written.clone() };
        if outermost.argument_depth == MAX_ARGUMENT_DEPTH {
            let site = Loc::from(outermost.site);
            self.fatal(site, format!("macro calls nest more than {MAX_ARGUMENT_DEPTH} deep"));
            return written.clone();
        }
        pending.push(Token::end(tokens[0].loc));
        pending.extend(tokens[first_macro..].iter().rev());
        let start = arguments.len() as u32;
        arguments.extend_from_within(written.start as usize..written.start as usize + first_macro);
        outermost.argument_depth += 1;
        crate::with_stack(|| {
            loop {
                match self.next_expanded() {
                    // The space before a macro that left nothing outlives the argument.
                    end @ Token { kind: Kind::End, .. } => {
                        let spaced = end.has(Flags::SPACE) && self.expander.arguments.len() as u32 > start;
                        break self
                            .expander
                            .arguments
                            .extend(spaced.then_some(Token { kind: Kind::Placemarker, ..end }));
                    }
                    token => self.expander.arguments.push(token),
                }
            }
        });
        self.expander.outermost.argument_depth -= 1;
        start..self.expander.arguments.len() as u32
    }

    /// Expands tokens that are not read from the file, such as a pragma's operands.
    pub(super) fn expand_list(&mut self, tokens: &[Token], site: Loc) -> Vec<Token> {
        let (carry, outermost) = (std::mem::take(&mut self.expander.carry), self.expander.outermost);
        self.expander.outermost.site = self.unit.sources.site(site);
        self.expander.outermost.expansions_before = self.unit.sources.expansions.len();
        let floor = self.expander.arguments.len();
        self.expander.arguments.extend(tokens);
        let expanded = self.expand_argument(&(floor as u32..self.expander.arguments.len() as u32));
        let expanded = self.expander.arguments[widen(&expanded)].iter().copied();
        let expanded = expanded.filter(|token| token.kind != Kind::Placemarker).collect();
        self.expander.arguments.truncate(floor);
        (self.expander.carry, self.expander.outermost) = (carry, outermost);
        expanded
    }

    /// Drops what is left of the replacements in a directive.
    pub(super) fn discard_pending(&mut self) {
        self.expander.pending.clear();
        self.close_frames();
    }
}
