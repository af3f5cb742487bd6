//! The built-in operators and conversions on scalars ([expr.compound], [conv]).
//!
//! Invariant: an integer is in the range of its type, but that `unsigned __int128` keeps its bits in an `i128`.
//! Undefined behavior is no constant.

use std::cmp::Ordering;

use super::Machine;
use super::memory::Value;
use crate::sema::prelude::*;

const OVERFLOW: &str = "this overflows";
const UNMODELLED: &str = "this operation on constants is not modelled";

impl<'a> Machine<'_, 'a> {
    /// The fundamental type that holds the values of `ty`.
    pub(super) fn representation(&self, ty: Ty<'a>, at: At) -> Answer<Fundamental> {
        let ty = ty.enumeration().map_or(Ok(ty), |enumeration| self.sema.underlying_type(enumeration))?;
        ty.fundamental().or_undecided(at, "arithmetic on this type is not modelled")
    }

    pub(super) fn convert(&self, value: Value<'a>, from: Ty<'a>, to: Ty<'a>, at: At) -> Answer<Value<'a>> {
        if from.is_like(to) {
            return Ok(value);
        }
        if to.is(Fundamental::Bool) {
            return Ok(value.truth(at)?.into());
        }
        if to.is_pointer() || to.is_member_pointer() || to.is(Fundamental::NullPointer) {
            let is_void = |pointer: Ty| pointer.pointee().is_some_and(Ty::is_void);
            return match value {
                Value::Integer(0) | Value::Null => Ok(Value::Null),
                _ if is_void(from) && !is_void(to) && self.allocated_type().is_none() => {
                    ill_formed(at, "a cast from `void *` is no constant")
                }
                _ => Ok(value),
            };
        }
        let to = self.representation(to, at)?;
        match value {
            Value::Integer(value) if to.is_integral() => Ok(Value::Integer(to.wrap(value))),
            Value::Integer(value) if value < 0 && from.is(Fundamental::UnsignedInt128) => {
                rounded(value as u128 as f64, to, at)
            }
            Value::Integer(value) if to == Fundamental::Float => Ok(Value::Float((value as f32).into())),
            Value::Integer(value) => rounded(value as f64, to, at),
            Value::Float(value) if to.is_floating() => rounded(value, to, at),
            Value::Float(value) => {
                let bits = 8 * to.size() as i32 - i32::from(to.is_signed());
                let (limit, whole) = (2f64.powi(bits), value.trunc());
                match (if to.is_signed() { -limit } else { 0.0 }..limit).contains(&whole) {
                    true if to.is_signed() => Ok(Value::Integer(whole as i128)),
                    true => Ok(Value::Integer(whole as u128 as i128)),
                    false => ill_formed(at, OVERFLOW),
                }
            }
            _ => undecided(at, UNMODELLED),
        }
    }

    pub(super) fn unary(&self, operator: Operator, value: Value<'a>, ty: Ty<'a>, at: At) -> Answer<Value<'a>> {
        match (operator, value) {
            (Operator::Plus, value) => Ok(value),
            (Operator::Not, value) => Ok((!value.truth(at)?).into()),
            (Operator::Minus, Value::Float(value)) => Ok(Value::Float(-value)),
            (Operator::Minus, value) => self.binary(operator, Value::Integer(0), value, ty, at),
            (Operator::Tilde, Value::Integer(value)) => Ok(Value::Integer(self.representation(ty, at)?.wrap(!value))),
            _ => undecided(at, UNMODELLED),
        }
    }

    /// `ty` is that of the left operand.
    pub(super) fn binary(
        &self,
        operator: Operator,
        left: Value<'a>,
        right: Value<'a>,
        ty: Ty<'a>,
        at: At,
    ) -> Answer<Value<'a>> {
        use Value::{Address, Float, Integer, Null};
        if operator.is_equality() || operator.is_relational() || operator == Operator::Spaceship {
            return self.compare(operator, &left, &right, ty, at);
        }
        match (operator, left, right) {
            (_, Integer(a), Integer(b)) => {
                integer_operation(operator, a, b, self.representation(ty, at)?, at).map(Integer)
            }
            (_, Float(a), Float(b)) => float_operation(operator, a, b, self.representation(ty, at)?, at),
            (Operator::Plus, Address(place), Integer(offset)) | (Operator::Plus, Integer(offset), Address(place)) => {
                Ok(place.plus(offset, at)?.into())
            }
            (Operator::Minus, Address(place), Integer(offset)) => Ok(place.plus(offset.saturating_neg(), at)?.into()),
            (Operator::Minus, Address(a), Address(b)) => a.minus(&b, at).map(Integer),
            (Operator::Minus, Null, Null) => Ok(Integer(0)),
            (_, Null, Integer(0)) | (_, Integer(0), Null) => Ok(Null),
            (_, Null, _) | (_, _, Null) => ill_formed(at, "this is arithmetic on a null pointer"),
            _ => undecided(at, UNMODELLED),
        }
    }

    fn compare(
        &self,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
        ty: Ty<'a>,
        at: At,
    ) -> Answer<Value<'a>> {
        let order = match (left, right) {
            (&Value::Integer(a), &Value::Integer(b)) if ty.is(Fundamental::UnsignedInt128) => {
                Some((a as u128).cmp(&(b as u128)))
            }
            (Value::Integer(a), Value::Integer(b)) => Some(a.cmp(b)),
            (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
            (Value::Address(a), Value::Address(b)) => a.compare(b, at)?,
            (Value::Function(a), Value::Function(b)) => (a == b).then_some(Ordering::Equal),
            (Value::Field(a), Value::Field(b)) => (a == b).then_some(Ordering::Equal),
            (Value::Null, Value::Null) => Some(Ordering::Equal),
            (Value::Null, _) | (_, Value::Null) => None,
            _ => return undecided(at, UNMODELLED),
        };
        let holds = match operator {
            Operator::Equal => order == Some(Ordering::Equal),
            Operator::NotEqual => order != Some(Ordering::Equal),
            _ if order.is_none() && !ty.is_floating() => {
                return ill_formed(at, "the order of these pointers is unspecified");
            }
            Operator::Less => order.is_some_and(Ordering::is_lt),
            Operator::Greater => order.is_some_and(Ordering::is_gt),
            Operator::LessEqual => order.is_some_and(Ordering::is_le),
            Operator::GreaterEqual => order.is_some_and(Ordering::is_ge),
            _ => return Ok(Value::Integer(order.map_or(2, |order| order as i128))),
        };
        Ok(holds.into())
    }
}

fn integer_operation(operator: Operator, a: i128, b: i128, ty: Fundamental, at: At) -> Answer<i128> {
    let (x, y) = (a as u128, b as u128);
    // The exact result if the type is signed, and one that is right modulo 2^128 if it is not.
    let (exact, modular) = match operator {
        Operator::Slash | Operator::Percent if b == 0 => return ill_formed(at, "this divides by zero"),
        Operator::Shl | Operator::Shr if y >= u128::from(8 * ty.size()) => {
            return ill_formed(at, "this shift's count is out of range");
        }
        Operator::Plus => (a.checked_add(b), x.wrapping_add(y)),
        Operator::Minus => (a.checked_sub(b), x.wrapping_sub(y)),
        Operator::Star => (a.checked_mul(b), x.wrapping_mul(y)),
        Operator::Slash => (a.checked_div(b), x / y),
        Operator::Percent => (a.checked_div(b).filter(|&quotient| ty.wrap(quotient) == quotient).map(|_| a % b), x % y),
        Operator::Shl => return Ok(ty.wrap(a << b)),
        Operator::Shr => (Some(a >> b), x >> y),
        Operator::Amp => return Ok(a & b),
        Operator::Pipe => return Ok(a | b),
        Operator::Caret => return Ok(a ^ b),
        _ => return undecided(at, UNMODELLED),
    };
    if ty.is_signed() {
        exact.filter(|&value| ty.wrap(value) == value).or_ill_formed(at, OVERFLOW)
    } else {
        Ok(ty.wrap(modular as i128))
    }
}

fn float_operation<'a>(operator: Operator, a: f64, b: f64, ty: Fundamental, at: At) -> Answer<Value<'a>> {
    let result = match operator {
        Operator::Plus => a + b,
        Operator::Minus => a - b,
        Operator::Star => a * b,
        Operator::Slash if b == 0.0 => return ill_formed(at, "this divides by zero"),
        Operator::Slash => a / b,
        _ => return undecided(at, UNMODELLED),
    };
    if result.is_nan() {
        return ill_formed(at, "this is not a number");
    }
    if ty > Fundamental::Double && result.is_infinite() && a.is_finite() && b.is_finite() {
        return undecided(at, "this is past the range of `double`");
    }
    rounded(result, ty, at)
}

pub fn rounded<'a>(value: f64, ty: Fundamental, at: At) -> Answer<Value<'a>> {
    match ty {
        Fundamental::Float => Ok(Value::Float((value as f32).into())),
        Fundamental::Double | Fundamental::LongDouble | Fundamental::Float128 => Ok(Value::Float(value)),
        _ => undecided(at, "arithmetic on this type is not modelled"),
    }
}
