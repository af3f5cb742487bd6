//! Preprocessing tokens: sixteen bytes, `Copy`, and free of pointers.

use bitflags::bitflags;
use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use crate::source::{Interner, Loc, Symbol, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u16)]
pub enum Kind {
    /// The end of a file, a directive or a macro argument.
    End,
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    /// A stray byte, or an unterminated literal with the rest of its line.
    Other,
    /// In a replacement list; the symbol holds the parameter's index.
    Parameter,
    /// In a replacement list; the symbol holds the number of operand tokens that follow.
    VaOpt,
    /// Stands for an empty argument during substitution ([cpp.concat]).
    Placemarker,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flags(u16);

bitflags! {
    impl Flags: u16 {
        const LINE_START = 1;
        const SPACE = 1 << 1;
        /// The previous token was not written next to this one, so printing them together could join them.
        const SEAM = 1 << 2;
        /// A macro's name that was read inside its own replacement ([cpp.rescan]).
        const NO_EXPAND = 1 << 3;
        /// Spelled in a system header.
        const SYSTEM = 1 << 4;
        /// Made by the compiler: predefined, or the value of a macro such as `__LINE__`.
        const BUILTIN = 1 << 5;
        const DIGRAPH = 1 << 6;
        /// An identifier with characters beyond ASCII.
        const EXTENDED = 1 << 7;
        /// In a replacement list: the operand of `#`.
        const STRINGIZE = 1 << 8;
        /// In a replacement list: the left operand of `##`.
        const PASTE = 1 << 9;

        /// White space stood before it where it was written, whatever substitution has made of `SPACE`.
        const WRITTEN_SPACE = 1 << 10;
        /// A replacement or an argument ended just before it. At the start of an argument that was an empty
        /// one, and gcc then keeps this token's space.
        const AFTER_END = 1 << 11;

        /// What a token hands to whatever replaces it.
        const LAYOUT = Self::LINE_START.bits() | Self::SPACE.bits() | Self::SEAM.bits() | Self::AFTER_END.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Token {
    /// The spelling; for a digraph, that of its primary token.
    pub sym: Symbol,
    pub loc: Loc,
    pub kind: Kind,
    pub flags: Flags,
}

pub(super) const DIGRAPHS: [(&[u8], Symbol); 6] = [
    (b"<:", sym::L_BRACKET),
    (b":>", sym::R_BRACKET),
    (b"<%", sym::L_BRACE),
    (b"%>", sym::R_BRACE),
    (b"%:", sym::HASH),
    (b"%:%:", sym::HASH_HASH),
];

impl Token {
    pub fn end(loc: Loc) -> Self {
        Self { sym: sym::EMPTY, loc, kind: Kind::End, flags: Flags::empty() }
    }

    #[inline]
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    #[inline]
    pub fn spelling<'a>(&self, names: &'a Interner) -> &'a [u8] {
        if self.has(Flags::DIGRAPH)
            && let Some((spelling, _)) = DIGRAPHS.iter().find(|digraph| digraph.1 == self.sym)
        {
            return spelling;
        }
        names.get(self.sym)
    }

    /// The symbol, with C++'s alternative tokens such as `and` made primary ([lex.digraph]).
    #[inline]
    pub fn primary(&self) -> Symbol {
        match self.sym {
            sym::AND => sym::AMP_AMP,
            sym::AND_EQ => sym::AMP_EQUAL,
            sym::BITAND => sym::AMP,
            sym::BITOR => sym::PIPE,
            sym::COMPL => sym::TILDE,
            sym::NOT => sym::BANG,
            sym::NOT_EQ => sym::NOT_EQUAL,
            sym::OR => sym::PIPE_PIPE,
            sym::OR_EQ => sym::PIPE_EQUAL,
            sym::XOR => sym::CARET,
            sym::XOR_EQ => sym::CARET_EQUAL,
            other => other,
        }
    }
}

/// The tokens' spellings, with a space wherever the source had one or needs one.
pub fn spell(tokens: &[Token], names: &Interner) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && needs_space(&tokens[index - 1], token, names) {
            text.push(b' ');
        }
        text.extend_from_slice(token.spelling(names));
    }
    text
}

#[inline]
pub fn needs_space(left: &Token, right: &Token, names: &Interner) -> bool {
    right.has(Flags::SPACE | Flags::LINE_START) || right.has(Flags::SEAM) && would_join(left, right, names)
}

/// Whether two tokens could lex differently with nothing between them. It may err towards yes.
fn would_join(left: &Token, right: &Token, names: &Interner) -> bool {
    let next = right.spelling(names).first().copied().unwrap_or(b' ');
    let word = matches!(right.kind, Kind::Identifier | Kind::Character | Kind::String);
    match left.kind {
        Kind::Identifier => word || right.kind == Kind::Number && next != b'.',
        Kind::Number => word || right.kind == Kind::Number || matches!(next, b'.' | b'+' | b'-'),
        Kind::Character | Kind::String => next.is_ascii_alphabetic() || next == b'_' || !next.is_ascii(),
        Kind::Other => right.kind == Kind::Identifier,
        _ => {
            let followers: &[u8] = match left.spelling(names) {
                b">" => b"=>",
                b"<" => b"=<%:",
                b"+" => b"=+",
                b"-" => b"=->",
                b"/" => b"=/*",
                b"%" => b"=:>",
                b"&" => b"=&",
                b"|" => b"=|",
                b"=" | b"!" | b"*" | b"^" | b"<<" | b">>" => b"=",
                b":" => b":>",
                b"->" => b"*",
                b"<=" => b">",
                b"." => b".*0123456789",
                b"#" | b"%:" => b"#%",
                _ => b"",
            };
            followers.contains(&next)
        }
    }
}

/// `bytes` as a string literal.
pub fn quote(bytes: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    escape_into(bytes, &mut literal);
    literal.push(b'"');
    literal
}

pub fn escape_into(bytes: &[u8], out: &mut Vec<u8>) {
    if memchr::memchr3(b'"', b'\\', b'\n', bytes).is_none() {
        return out.extend_from_slice(bytes);
    }
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            _ => out.push(byte),
        }
    }
}
