//! Crossing skipped groups without making tokens ([cpp.cond]).
//!
//! Only newlines, comments and literals decide where the next directive starts, so only those are watched.

use super::{Flags, Lexer, is_word_byte};
use crate::source::Pos;

const WATCHED: [bool; 256] = {
    let mut watched = [false; 256];
    watched[b'\n' as usize] = true;
    watched[b'/' as usize] = true;
    watched[b'"' as usize] = true;
    watched[b'\'' as usize] = true;
    watched
};

impl Lexer {
    /// From the start of a line, moves to the `#` of the next directive. False at the end of the file.
    pub fn skip_to_directive(&mut self) -> bool {
        while let Some(first) = self.peek() {
            if first == b'#' || first == b'%' && self.text.logical().get(self.at + 1) == Some(&b':') {
                return true;
            }
            self.skip_line();
        }
        false
    }

    /// The start of each directive, those in skipped groups too, and the start of the line after it.
    pub fn directives(mut self) -> impl Iterator<Item = (Pos, Pos)> {
        std::iter::from_fn(move || {
            let start = self.skip_to_directive().then(|| self.pos())?;
            self.leave_directive();
            Some((start, self.pos()))
        })
    }

    /// Moves to the newline that ends the logical line.
    pub(super) fn skip_line(&mut self) {
        loop {
            let text = self.text.logical();
            let rest = &text[self.at..];
            self.at += rest.iter().position(|&byte| WATCHED[usize::from(byte)]).unwrap_or(rest.len());
            let word = || {
                let before = &text[..self.at];
                &before[before.iter().rposition(|&byte| !is_word_byte(byte)).map_or(0, |gap| gap + 1)..]
            };
            match text[self.at..] {
                [] | [b'\n', ..] => break,
                [b'/', b'/' | b'*', ..] => self.comment(),
                [b'/', ..] => self.at += 1,
                [b'"', ..] if self.dialect.raw_strings && matches!(word(), b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => {
                    self.at = self.raw_string(self.at).map_or(self.at, |(end, _)| end);
                }
                [b'\'', next, ..]
                    if self.dialect.digit_separators
                        && is_word_byte(next)
                        && word().first().is_some_and(u8::is_ascii_digit) =>
                {
                    let number = text[self.at..].iter().take_while(|&&byte| is_word_byte(byte) || byte == b'\'');
                    self.at += number.count();
                }
                _ => {
                    let (Ok(length) | Err(length)) = quoted(&text[self.at..]);
                    self.at += length;
                }
            }
        }
        self.layout = Flags::empty();
    }
}

/// The length of the literal whose quote starts `text`; if it is not closed, that of the rest of the line.
pub(super) fn quoted(text: &[u8]) -> Result<usize, usize> {
    let mut at = 1;
    loop {
        match text[at..] {
            [] | [b'\n', ..] => return Err(at),
            [byte, ..] if byte == text[0] => return Ok(at + 1),
            [b'\\', escaped, ..] if escaped != b'\n' => at += 2,
            _ => at += 1,
        }
    }
}
