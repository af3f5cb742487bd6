//! Preprocessing tokens from logical text ([lex.pptoken]).
//!
//! White space and comments are crossed by hand, with `memchr`; logos finds the longest token of the
//! newest dialect, and the rare token that an older dialect lacks is cut short afterwards. Inside a
//! directive the lexer stops before the newline and returns `End` until the directive is left.

pub mod literal;
mod skip;
mod token;

use std::rc::Rc;

use logos::Logos;
use memchr::{memchr, memchr_iter, memmem};
pub use token::{Flags, Kind, Token, escape_into, needs_space, quote, spell};

use crate::source::{Id, Interner, Pos, Symbol, Text};

/// The lexical features that differ between language versions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    pub cxx: bool,
    pub trigraphs: bool,
    pub raw_strings: bool,
    pub unicode_literals: bool,
    pub literal_suffixes: bool,
    pub digit_separators: bool,
    pub spaceship: bool,
}

#[derive(Logos, Clone, Copy)]
#[logos(utf8 = false)]
#[logos(subpattern ucn = r"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}")]
#[logos(subpattern wide = r"(?-u:[\xc2-\xf4][\x80-\xbf]+)|(?&ucn)")]
enum Lexeme {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*", priority = 3)]
    Identifier,
    #[regex(r"([A-Za-z_$][A-Za-z0-9_$]*)?(?&wide)([A-Za-z0-9_$]|(?&wide))*")]
    ExtendedIdentifier,
    #[regex(r"\.?[0-9]([A-Za-z0-9_$.]|[eEpP][+-]|'[A-Za-z0-9_]|(?&wide))*")]
    Number,
    #[regex(r#"(u8|[uUL])?["']"#)]
    OpeningQuote,
    #[regex(r#"(u8|[uUL])?R""#)]
    OpeningRawQuote,
    #[regex(r"[\[\](){};,?~:.#]|[-+*/%^&|!=<>]=?|<<=?|>>=?|::|\.\.\.|->|##|\+\+|--|&&|\|\|")]
    Punctuator,
    #[regex(r"\.\*|->\*|<=>")]
    CxxPunctuator,
    #[regex(r"<:|:>|<%|%>|%:|%:%:")]
    Digraph,
}

/// Text that never ends; the lexer has moved to the end of the file.
#[derive(Clone, Copy, Debug)]
pub struct Unterminated {
    pub pos: Pos,
    pub what: &'static str,
}

#[derive(Clone)]
pub struct Lexer {
    text: Rc<Text>,
    start: Pos,
    at: usize,
    dialect: Dialect,
    /// The layout of the next token, as far as it has been seen.
    layout: Flags,
    /// Flags for every token: `SYSTEM` or `BUILTIN`.
    pub origin: Flags,
    pub in_directive: bool,
    pub error: Option<Unterminated>,
}

impl Lexer {
    pub fn new(text: Rc<Text>, start: Pos, dialect: Dialect) -> Self {
        let (layout, origin) = (Flags::LINE_START, Flags::empty());
        Self { text, start, at: 0, dialect, layout, origin, in_directive: false, error: None }
    }

    /// The first byte not yet read.
    pub fn pos(&self) -> Pos {
        self.start.plus(self.at)
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn layout(&self) -> Flags {
        self.layout
    }

    /// Goes on from `offset`, with `layout` already seen.
    pub fn seek(&mut self, offset: usize, layout: Flags) {
        (self.at, self.layout) = (offset.min(self.text.logical().len()), layout);
    }

    /// The next token. `is_macro` tells whether a name that touches a literal is a macro, not its suffix.
    #[inline(always)]
    pub fn next(&mut self, names: &mut Interner, is_macro: impl Fn(Symbol) -> bool) -> Token {
        let Some(first) = self.peek() else { return Token::end(self.pos().into()) };
        let flags = std::mem::take(&mut self.layout) | self.origin;
        let mut token = Token { sym: Symbol::byte(first), loc: self.pos().into(), kind: Kind::Punctuator, flags };
        if matches!(first, b'(' | b')' | b',' | b';' | b'{' | b'}') {
            self.at += 1;
            return token;
        }
        let rest = &self.text.logical()[self.at..];
        let mut lexemes = Lexeme::lexer(rest);
        let lexeme = lexemes.next().and_then(Result::ok);
        let length = lexemes.span().end;
        match lexeme {
            Some(Lexeme::Identifier) => token.kind = Kind::Identifier,
            Some(Lexeme::Punctuator) => {}
            Some(Lexeme::Number) if self.dialect.digit_separators => token.kind = Kind::Number,
            _ => return self.rare_token(token, lexeme, length, names, &is_macro),
        }
        token.sym = names.intern(&rest[..length]);
        self.at += length;
        token
    }

    fn rare_token(
        &mut self,
        mut token: Token,
        lexeme: Option<Lexeme>,
        length: usize,
        names: &mut Interner,
        is_macro: &dyn Fn(Symbol) -> bool,
    ) -> Token {
        let text = Rc::clone(&self.text);
        let rest = &text.logical()[self.at..];
        let matched = &rest[..length];
        let mut respelled = None;
        let (kind, mut length) = match lexeme {
            Some(Lexeme::ExtendedIdentifier) => {
                token.flags |= Flags::EXTENDED;
                let utf8 = literal::code_units(matched, false).into_iter().map(|unit| unit as u8);
                respelled = Some(utf8.collect::<Vec<u8>>());
                (Kind::Identifier, length)
            }
            Some(Lexeme::Number) => (Kind::Number, memchr(b'\'', matched).unwrap_or(length)),
            Some(Lexeme::OpeningQuote) if !self.dialect.unicode_literals && matches!(rest[0], b'u' | b'U') => {
                (Kind::Identifier, length - 1)
            }
            Some(Lexeme::OpeningQuote) => match skip::quoted(&rest[length - 1..]) {
                Ok(size) => (if rest[length - 1] == b'"' { Kind::String } else { Kind::Character }, length - 1 + size),
                Err(size) => (Kind::Other, length - 1 + size),
            },
            Some(Lexeme::OpeningRawQuote) if !self.dialect.raw_strings => (Kind::Identifier, length - 1),
            Some(Lexeme::OpeningRawQuote) => {
                let Some((end, body)) = self.raw_string(self.at + length - 1) else {
                    return Token::end(self.pos().into());
                };
                respelled = Some([&matched[..length - 1], &body].concat());
                (Kind::String, end - self.at)
            }
            Some(Lexeme::CxxPunctuator) => {
                let known = if rest[0] == b'<' { self.dialect.spaceship } else { self.dialect.cxx };
                (Kind::Punctuator, length - usize::from(!known))
            }
            // `<::` is `<` and `::`, unless `:` or `>` follows.
            Some(Lexeme::Digraph)
                if self.dialect.cxx && rest.starts_with(b"<::") && !matches!(rest.get(3), Some(b':' | b'>')) =>
            {
                (Kind::Punctuator, 1)
            }
            Some(Lexeme::Digraph) => {
                token.flags |= Flags::DIGRAPH;
                let primary = token::DIGRAPHS.iter().find(|digraph| digraph.0 == matched);
                respelled = primary.map(|digraph| names.get(digraph.1).to_vec());
                (Kind::Punctuator, length)
            }
            _ => (Kind::Other, 1),
        };
        if matches!(kind, Kind::String | Kind::Character) && self.dialect.literal_suffixes {
            let suffix = literal_suffix(&rest[length..], names, is_macro);
            respelled.iter_mut().for_each(|spelling| spelling.extend_from_slice(suffix));
            length += suffix.len();
        }
        self.at += length;
        Token { kind, sym: names.intern(respelled.as_deref().unwrap_or(&rest[..length])), ..token }
    }

    /// The logical end and the spelling of the raw string whose quote is at `quote`. Splices stay in it.
    fn raw_string(&mut self, quote: usize) -> Option<(usize, Vec<u8>)> {
        let start = self.text.to_physical(quote);
        let rest = &self.text.physical()[start..];
        let length = rest.iter().take(18).position(|&byte| byte == b'(').and_then(|open| {
            let closing = [b")", &rest[1..open], b"\""].concat();
            Some(open + memmem::find(&rest[open..], &closing)? + closing.len())
        });
        let Some(length) = length else {
            self.fail("raw string");
            return None;
        };
        let body = (0..length).filter(|&at| !rest[at..].starts_with(b"\r\n"));
        let body = body.map(|at| if rest[at] == b'\r' { b'\n' } else { rest[at] }).collect();
        Some((self.text.to_logical(start + length - 1) + 1, body))
    }

    /// Moves to the next token and gives its first byte; nothing at the end of the file or directive.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let text = self.text.logical();
            match *text.get(self.at)? {
                b' ' | b'\t' | 0x0b | 0x0c | 0 => {
                    self.at += 1;
                    while text.get(self.at) == Some(&b' ') {
                        self.at += 1;
                    }
                    self.layout |= Flags::SPACE | Flags::WRITTEN_SPACE;
                }
                b'\n' if self.in_directive => return None,
                b'\n' => {
                    self.at += 1;
                    self.layout = Flags::LINE_START;
                }
                b'/' if matches!(text.get(self.at + 1), Some(b'/' | b'*')) => self.comment(),
                byte => return Some(byte),
            }
        }
    }

    fn comment(&mut self) {
        let rest = &self.text.logical()[self.at..];
        self.layout |= Flags::SPACE | Flags::WRITTEN_SPACE;
        if rest[1] == b'/' {
            self.at += memchr(b'\n', rest).unwrap_or(rest.len());
        } else if let Some(slash) = memchr_iter(b'/', rest).find(|&slash| slash > 2 && rest[slash - 1] == b'*') {
            self.at += slash + 1;
        } else {
            self.fail("comment");
        }
    }

    fn fail(&mut self, what: &'static str) {
        self.error = Some(Unterminated { pos: self.pos(), what });
        self.at = self.text.logical().len();
    }

    /// The end of the token at `start`, whose spelling may not be as long as its text.
    pub fn end_of_token(mut self, start: Pos, token: &Token, names: &Interner) -> Pos {
        self.at = start.index() - self.start.index();
        let rest = &self.text.logical()[self.at..];
        let spelling = token.spelling(names);
        match (Lexeme::lexer(rest).spanned().next(), spelling.iter().rposition(|&byte| byte == b'"')) {
            (Some((Ok(Lexeme::ExtendedIdentifier), span)), _) => start.plus(span.end),
            (Some((Ok(Lexeme::OpeningRawQuote), span)), Some(quote)) => {
                let end = self.raw_string(self.at + span.end - 1).map_or(self.at, |(end, _)| end);
                self.start.plus(end + spelling.len() - quote - 1)
            }
            _ => start.plus(spelling.len()),
        }
    }

    /// Reads `<…>` or `"…"` as a header name, delimiters included, if one comes next.
    pub fn header_name(&mut self) -> Option<&[u8]> {
        let close = match self.peek()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let rest = &self.text.logical()[self.at..];
        let length = memchr::memchr2(close, b'\n', &rest[1..]).filter(|&end| rest[end + 1] == close)? + 2;
        self.at += length;
        self.layout = Flags::empty();
        Some(&rest[..length])
    }

    /// Leaves the current directive, unread tokens and newline included.
    pub fn leave_directive(&mut self) {
        self.skip_line();
        self.in_directive = false;
        self.at = (self.at + 1).min(self.text.logical().len());
        self.layout = Flags::LINE_START;
    }
}

/// The user-defined suffix at the start of `rest`. As in gcc, `"%"PRIu64` has none.
fn literal_suffix<'a>(rest: &'a [u8], names: &Interner, is_macro: &dyn Fn(Symbol) -> bool) -> &'a [u8] {
    let mut lexemes = Lexeme::lexer(rest);
    let Some(Ok(Lexeme::Identifier | Lexeme::ExtendedIdentifier)) = lexemes.next() else { return &[] };
    let suffix = lexemes.slice();
    let user_defined = suffix.starts_with(b"_") && !suffix.starts_with(b"__");
    if !user_defined && names.find(suffix).is_some_and(is_macro) { &[] } else { suffix }
}

/// The tokens of text that stands in no file, such as a `_Pragma` operand. Positions count from zero.
pub fn tokenize(text: &[u8], dialect: Dialect, names: &mut Interner, is_macro: impl Fn(Symbol) -> bool) -> Vec<Token> {
    let mut lexer = Lexer::new(Rc::new(Text::new(text.to_vec(), false)), Pos::default(), dialect);
    lexer.layout = Flags::empty();
    std::iter::repeat_with(|| lexer.next(names, &is_macro)).take_while(|token| token.kind != Kind::End).collect()
}

/// Whether `text` is one identifier of plain ASCII.
pub fn is_identifier(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit()) && text.iter().all(|&byte| is_word_byte(byte))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}
