//! What the tokens after a name tell of a call, with no knowledge of which names are templates.

use std::ops::RangeInclusive;

use crate::lex::Token;
use crate::source::sym;

/// How many tokens are read before the worst is assumed. It bounds the count of arguments too.
const HORIZON: usize = u8::MAX as usize;

pub struct Call {
    pub deduction: Deduction,
    /// How many arguments it may have. None if it expands a pack.
    pub arity: Option<RangeInclusive<u8>>,
}

/// Which template parameters are left to be deduced from expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deduction {
    Full,
    FirstGiven,
    ManyGiven,
    /// An argument is a braced list.
    None,
}

impl Call {
    /// None if they are no call, or too long to tell.
    pub fn after(tokens: &[Token]) -> Option<Self> {
        let mut symbols = tokens.iter().take(HORIZON).map(|token| token.sym).peekable();
        let mut deduction = if symbols.peek() == Some(&sym::LESS) { Deduction::FirstGiven } else { Deduction::Full };
        let (mut angles, mut depth) = (0, 0);
        while deduction != Deduction::Full {
            match symbols.next()? {
                sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => depth += 1,
                sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE if depth > 0 => depth -= 1,
                _ if depth > 0 => {}
                sym::LESS => angles += 1,
                sym::GREATER => angles -= 1,
                sym::SHR => angles -= 2,
                sym::COMMA | sym::ELLIPSIS => deduction = Deduction::ManyGiven,
                sym::SEMI | sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => return None,
                _ => {}
            }
            if angles <= 0 {
                break;
            }
        }
        symbols.next().filter(|&open| open == sym::L_PAREN && angles == 0)?;
        let first = u8::from(symbols.peek() != Some(&sym::R_PAREN));
        let (mut least, mut most, mut previous, mut has_pack) = (first, first, sym::COMMA, false);
        loop {
            let symbol = symbols.next()?;
            match symbol {
                sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => {
                    if (depth, previous, symbol) == (0, sym::COMMA, sym::L_BRACE) {
                        deduction = Deduction::None;
                    }
                    depth += 1;
                }
                sym::R_PAREN if depth == 0 => {
                    return Some(Self { deduction, arity: (!has_pack).then_some(least..=most) });
                }
                sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => depth -= 1,
                _ if depth != 0 => {}
                sym::LESS => angles = 1,
                sym::ELLIPSIS => has_pack = true,
                // After a `<`, it may part template arguments.
                sym::COMMA => (least, most) = (least + u8::from(angles == 0), most + 1),
                _ => {}
            }
            previous = symbol;
        }
    }
}
