//! The controlling expression of `#if` ([cpp.cond]), by precedence climbing in `intmax_t` and `uintmax_t`.

use super::Preprocessor;
use crate::lex::{Kind, Token, literal};
use crate::source::{Expansion, ExpansionId, Loc, Symbol, sym};

const MAX_DEPTH: usize = 1024;

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), unsigned: false }
    }
}

type Evaluated = Result<Value, (Loc, String)>;

struct Evaluator<'p, 'a> {
    pp: &'p mut Preprocessor<'a>,
    token: Token,
    depth: usize,
}

impl Preprocessor<'_> {
    /// Evaluates the rest of the directive. A malformed condition is an error and counts as false.
    pub(super) fn condition(&mut self) -> bool {
        let mut evaluator = Evaluator { token: Token::end(Loc::default()), pp: self, depth: 0 };
        evaluator.advance();
        let result = evaluator.binary(0, true).and_then(|value| match evaluator.token.kind {
            Kind::End => Ok(value),
            _ => evaluator.unexpected("an operator"),
        });
        result.map_err(|(loc, message)| self.error(loc, message)).is_ok_and(|value| value.bits != 0)
    }
}

fn precedence(operator: Symbol) -> Option<u8> {
    Some(match operator {
        sym::COMMA => 0,
        sym::QUESTION => 1,
        sym::PIPE_PIPE => 2,
        sym::AMP_AMP => 3,
        sym::PIPE => 4,
        sym::CARET => 5,
        sym::AMP => 6,
        sym::EQUAL_EQUAL | sym::NOT_EQUAL => 7,
        sym::LESS | sym::GREATER | sym::LESS_EQUAL | sym::GREATER_EQUAL => 8,
        sym::SHL | sym::SHR => 9,
        sym::PLUS | sym::MINUS => 10,
        sym::STAR | sym::SLASH | sym::PERCENT => 11,
        _ => return None,
    })
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        let mut next = self.pp.next_expanded();
        if self.pp.unit.dialect.cxx {
            next.sym = next.primary();
        }
        std::mem::replace(&mut self.token, next)
    }

    fn unexpected(&self, wanted: &str) -> Evaluated {
        let found = match self.token.kind {
            Kind::End => "the end of the line".into(),
            _ => format!("`{}`", self.pp.text(self.token.sym)),
        };
        Err((self.token.loc, format!("expected {wanted} in the condition, not {found}")))
    }

    fn expect(&mut self, symbol: Symbol, value: Value) -> Evaluated {
        if self.token.sym != symbol {
            return self.unexpected(&format!("`{}`", self.pp.text(symbol)));
        }
        self.advance();
        Ok(value)
    }

    fn nested(&mut self, evaluate: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        if self.depth == MAX_DEPTH {
            return Err((self.token.loc, format!("the condition nests more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let value = crate::with_stack(|| evaluate(self));
        self.depth -= 1;
        value
    }

    /// Operators of precedence `lowest` or more. An operand that is not `live` may divide by zero.
    fn binary(&mut self, lowest: u8, live: bool) -> Evaluated {
        let mut left = self.unary(live)?;
        while let Some(level) = precedence(self.token.sym).filter(|&level| level >= lowest) {
            let operator = self.advance();
            let truth = left.bits != 0;
            left = match operator.sym {
                sym::QUESTION => self.nested(|this| {
                    let then = this.binary(0, live && truth)?;
                    this.expect(sym::COLON, then)?;
                    let otherwise = this.binary(level, live && !truth)?;
                    let bits = if truth { then.bits } else { otherwise.bits };
                    Ok(Value { bits, unsigned: then.unsigned || otherwise.unsigned })
                })?,
                sym::AMP_AMP => (self.binary(level + 1, live && truth)?.bits != 0 && truth).into(),
                sym::PIPE_PIPE => (self.binary(level + 1, live && !truth)?.bits != 0 || truth).into(),
                _ => match apply(operator.sym, left, self.binary(level + 1, live)?) {
                    Some(value) => value,
                    None if live => return Err((operator.loc, "division by zero in the condition".into())),
                    None => left,
                },
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Evaluated {
        let token = self.token;
        let spelling = self.pp.unit.sources.names.get(token.sym);
        let value = match (token.kind, token.sym) {
            (_, sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG) => {
                self.advance();
                let value = self.nested(|this| this.unary(live))?;
                return Ok(match token.sym {
                    sym::MINUS => Value { bits: value.bits.wrapping_neg(), ..value },
                    sym::TILDE => Value { bits: !value.bits, ..value },
                    sym::BANG => (value.bits == 0).into(),
                    _ => value,
                });
            }
            (_, sym::L_PAREN) => {
                self.advance();
                let value = self.nested(|this| this.binary(0, live))?;
                return self.expect(sym::R_PAREN, value);
            }
            (_, sym::DEFINED) => self.defined()?,
            (Kind::Identifier, name) => (name == sym::TRUE && self.pp.unit.dialect.cxx).into(),
            (Kind::Number, _) => {
                let (value, unsigned) = literal::integer(spelling).map_err(|message| (token.loc, message))?;
                Value { bits: value as u64, unsigned: unsigned || value as u64 > i64::MAX as u64 }
            }
            (Kind::Character, _) => self.character(spelling).ok_or((token.loc, "empty character literal".into()))?,
            _ => return self.unexpected("a value"),
        };
        self.advance();
        Ok(value)
    }

    fn defined(&mut self) -> Evaluated {
        let mut name = self.pp.next_unexpanded();
        let parenthesized = name.sym == sym::L_PAREN;
        if parenthesized {
            name = self.pp.next_unexpanded();
        }
        if name.kind != Kind::Identifier || parenthesized && self.pp.next_unexpanded().sym != sym::R_PAREN {
            return Err((self.token.loc, "`defined` takes one macro name".into()));
        }
        // A name that pasting may have made stands in no file, so a snapshot learns only here that it was asked about.
        if name.loc.expansion != ExpansionId::NONE {
            let sources = &mut self.pp.unit.sources;
            sources.expansions.push(Expansion { name: name.sym, call: name.loc, site: sources.site(name.loc) });
        }
        Ok(self.pp.macros.is_defined(name.sym).into())
    }

    fn character(&self, spelling: &[u8]) -> Option<Value> {
        let (prefix, text) = literal::split_quoted(spelling);
        let units = literal::code_units(text, matches!(prefix, b"L" | b"u" | b"U"));
        let last = *units.last()?;
        let profile = &self.pp.host.profile;
        let (value, unsigned) = match prefix {
            b"L" if profile.value("__WCHAR_UNSIGNED__").is_none() => (i64::from(last as i32), false),
            b"L" | b"u" | b"U" => (last.into(), true),
            _ if units.len() > 1 => {
                (units.iter().fold(0i32, |all, unit| all << 8 | (unit & 0xff) as i32).into(), false)
            }
            _ if profile.value("__CHAR_UNSIGNED__").is_some() => ((last as u8).into(), true),
            _ => ((last as i8).into(), false),
        };
        Some(Value { bits: value as u64, unsigned })
    }
}

/// Nothing on division by zero. Overflow wraps, and a negative shift goes the other way, as in gcc.
fn apply(operator: Symbol, left: Value, right: Value) -> Option<Value> {
    let unsigned = left.unsigned || right.unsigned;
    let widen =
        |value: Value, unsigned: bool| if unsigned { i128::from(value.bits) } else { (value.bits as i64).into() };
    let (a, b) = (widen(left, unsigned), widen(right, unsigned));
    let result = match operator {
        sym::COMMA => return Some(right),
        sym::SHL | sym::SHR => {
            let (value, count) = (widen(left, left.unsigned), widen(right, right.unsigned));
            let distance = count.unsigned_abs().min(64) as u32;
            let bits = if (operator == sym::SHL) == (count >= 0) { value << distance } else { value >> distance };
            return Some(Value { bits: bits as u64, ..left });
        }
        sym::LESS => return Some((a < b).into()),
        sym::GREATER => return Some((a > b).into()),
        sym::LESS_EQUAL => return Some((a <= b).into()),
        sym::GREATER_EQUAL => return Some((a >= b).into()),
        sym::EQUAL_EQUAL => return Some((a == b).into()),
        sym::NOT_EQUAL => return Some((a != b).into()),
        sym::PLUS => a + b,
        sym::MINUS => a - b,
        sym::STAR => a.wrapping_mul(b),
        sym::SLASH => a.checked_div(b)?,
        sym::PERCENT => a.checked_rem(b)?,
        sym::AMP => a & b,
        sym::CARET => a ^ b,
        _ => a | b,
    };
    Some(Value { bits: result as u64, unsigned })
}
