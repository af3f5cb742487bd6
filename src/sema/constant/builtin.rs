//! The builtin functions that gcc and clang evaluate in constant expressions.
//!
//! Invariant: the arguments have their parameters' types already. A builtin that is not listed is undecided,
//! since gcc folds many more, unless it plainly acts at run time.

use super::Machine;
use super::arithmetic::rounded;
use super::memory::Value;
use crate::sema::prelude::*;

const UNMODELLED: &str = "this builtin is not modelled in constants";

impl<'a> Machine<'_, 'a> {
    pub(super) fn builtin(&mut self, name: &[u8], arguments: Exprs<'a>, expr: &Expr<'a>) -> Answer<Value<'a>> {
        let (name, at) = (str::from_utf8(name).unwrap_or_default(), expr.at);
        if ["__atomic_", "__sync_", "__nv_atomic_", "__builtin_va_"].iter().any(|prefix| name.starts_with(prefix))
            && !name.ends_with("lock_free")
        {
            return ill_formed(at, "this builtin is no constant");
        }
        match (name.strip_prefix("__builtin_").unwrap_or(name), arguments) {
            ("is_constant_evaluated", _) => Ok(true.into()),
            ("constant_p", &[operand]) => self.is_constant(operand).map(Value::from),
            ("expect" | "expect_with_probability" | "addressof" | "launder" | "assume_aligned", &[operand, ..]) => {
                self.value(operand)
            }
            ("assume" | "prefetch", _) => Ok(Value::Indeterminate),
            ("unreachable" | "trap" | "abort" | "printf" | "malloc" | "free" | "alloca" | "memset", _) => {
                ill_formed(at, "this builtin is no constant")
            }
            ("operator_new", &[size, ..]) => self.allocator_call(Operator::New, size, at),
            ("operator_delete", &[address, ..]) => self.allocator_call(Operator::Delete, address, at),
            ("bit_cast", &[operand]) => self.bit_cast(operand, expr.ty, at),
            ("__atomic_always_lock_free" | "__atomic_is_lock_free", &[size, _]) => {
                Ok(matches!(self.integer(size)?, 1 | 2 | 4 | 8).into())
            }
            (name, &[left, right, result]) if name.contains("_overflow") => {
                self.overflow(name, left, right, result, at)
            }
            (name, &[first, ..]) if first.ty.is_pointer() && !name.starts_with("nan") => {
                self.string_function(name, arguments, at)
            }
            (name, &[first, ref rest @ ..]) if first.ty.is_integral() && name != "fpclassify" => {
                self.integer_function(name, first, rest, at)
            }
            (name, _) => self.float_function(name, arguments, expr.ty, at),
        }
    }

    fn is_constant(&mut self, operand: &'a Expr<'a>) -> Answer<bool> {
        let marks = (self.scoped.len(), self.temporaries.len());
        let value = self.value(operand).if_valid()?;
        self.scoped.truncate(marks.0);
        self.temporaries.truncate(marks.1);
        Ok(matches!(value, Some(Value::Integer(_) | Value::Float(_) | Value::Null)))
    }

    fn bit_cast(&mut self, operand: &'a Expr<'a>, to: Ty<'a>, at: At) -> Answer<Value<'a>> {
        let (from, to) = (self.representation(operand.ty, at)?, self.representation(to, at)?);
        let place = self.place(operand)?;
        let bits = match (self.read(&place, operand.ty, at)?, from) {
            (Value::Integer(value), _) => value,
            (Value::Float(value), Fundamental::Float) => (value as f32).to_bits().into(),
            (Value::Float(value), Fundamental::Double) => value.to_bits().into(),
            _ => return undecided(at, UNMODELLED),
        };
        match to {
            Fundamental::Float => Ok(Value::Float(f32::from_bits(bits as u32).into())),
            Fundamental::Double => Ok(Value::Float(f64::from_bits(bits as u64))),
            _ if to.is_integral() => Ok(Value::Integer(to.wrap(bits))),
            _ => undecided(at, UNMODELLED),
        }
    }

    /// `__builtin_add_overflow`, `__builtin_umull_overflow`, `__builtin_sub_overflow_p` and their like.
    fn overflow(
        &mut self,
        name: &str,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        result: &'a Expr<'a>,
        at: At,
    ) -> Answer<Value<'a>> {
        let (a, b) = (self.integer(left)?, self.integer(right)?);
        let ty = self.representation(result.ty.non_pointer(), at)?;
        if [(a, left), (b, right)].iter().any(|(value, expr)| *value < 0 && expr.ty.is(Fundamental::UnsignedInt128)) {
            return undecided(at, UNMODELLED);
        }
        let (value, has_wrapped) = match name {
            _ if name.contains("add") => a.overflowing_add(b),
            _ if name.contains("sub") => a.overflowing_sub(b),
            _ => a.overflowing_mul(b),
        };
        if has_wrapped && ty == Fundamental::UnsignedInt128 {
            return undecided(at, UNMODELLED);
        }
        if result.ty.is_pointer() {
            let place = self.place(result)?;
            self.store(&place, Value::Integer(ty.wrap(value)), at)?;
        }
        Ok((has_wrapped || ty.wrap(value) != value || value < 0 && !ty.is_signed()).into())
    }

    fn integer_function(&mut self, name: &str, operand: &'a Expr<'a>, rest: Exprs<'a>, at: At) -> Answer<Value<'a>> {
        let (value, ty) = (self.integer(operand)?, self.representation(operand.ty, at)?);
        let spare = 128 - 8 * ty.size() as u32;
        // The operand's bits, at the top and at the bottom.
        let (high, low) = ((value as u128) << spare, (value as u128) << spare >> spare);
        let count = match name.trim_end_matches(|letter: char| matches!(letter, 'l' | 'g' | '0'..='9')) {
            "clz" | "ctz" if value == 0 => {
                return self.value(rest.first().or_ill_formed(at, "zero has no bit to count up to")?);
            }
            "clz" => high.leading_zeros(),
            "ctz" => low.trailing_zeros(),
            "clrsb" => (if value < 0 { !value } else { value }).leading_zeros() - spare - 1,
            "ffs" if value == 0 => 0,
            "ffs" => low.trailing_zeros() + 1,
            "popcount" => low.count_ones(),
            "parity" => low.count_ones() % 2,
            "bswap" => return Ok(Value::Integer(high.swap_bytes() as i128)),
            "bitreverse" => return Ok(Value::Integer(high.reverse_bits() as i128)),
            "abs" | "labs" | "llabs" if value < 0 => {
                return self.unary(Operator::Minus, Value::Integer(value), operand.ty, at);
            }
            "abs" | "labs" | "llabs" => return Ok(Value::Integer(value)),
            _ => return undecided(at, UNMODELLED),
        };
        Ok(Value::Integer(count.into()))
    }

    fn float_function(&mut self, name: &str, arguments: Exprs<'a>, ty: Ty<'a>, at: At) -> Answer<Value<'a>> {
        let is = |family: &str| {
            name.strip_prefix(family)
                .is_some_and(|suffix| matches!(suffix, "" | "f" | "l" | "q" | "f32" | "f64" | "f128"))
        };
        if is("nan") || is("nans") {
            return Ok(Value::Float(f64::NAN));
        }
        if let ("fpclassify", [classes @ .., operand]) = (name, arguments) {
            let value = self.value(operand)?.float(at)?;
            let tests = [value.is_nan(), value.is_infinite(), is_normal(value, operand.ty), value != 0.0, true];
            let (class, _) = classes.iter().zip(tests).find(|&(_, holds)| holds).or_undecided(at, UNMODELLED)?;
            return self.value(class);
        }
        let operands = arguments.iter().map(|argument| self.value(argument)?.float(at)).collect::<Answer<List<_>>>()?;
        let value = match (name, &operands[..]) {
            (_, []) if is("inf") || is("huge_val") => f64::INFINITY,
            (_, [x]) if is("fabs") => x.abs(),
            (_, &[x, y]) if is("copysign") => x.copysign(y),
            (_, &[x, y]) if is("fmax") => x.max(y),
            (_, &[x, y]) if is("fmin") => x.min(y),
            (_, [x]) if is("isnan") => return Ok(x.is_nan().into()),
            (_, [x]) if is("isinf") => return Ok(x.is_infinite().into()),
            (_, [x]) if is("signbit") => return Ok(x.is_sign_negative().into()),
            ("isinf_sign", [x]) => return Ok(Value::Integer(if x.is_infinite() { x.signum() as i128 } else { 0 })),
            ("isfinite", [x]) => return Ok(x.is_finite().into()),
            ("isnormal", &[x]) => return Ok(is_normal(x, arguments[0].ty).into()),
            ("isgreater", [x, y]) => return Ok((x > y).into()),
            ("isgreaterequal", [x, y]) => return Ok((x >= y).into()),
            ("isless", [x, y]) => return Ok((x < y).into()),
            ("islessequal", [x, y]) => return Ok((x <= y).into()),
            ("islessgreater", [x, y]) => return Ok(x.partial_cmp(y).is_some_and(|order| order.is_ne()).into()),
            ("isunordered", [x, y]) => return Ok(x.partial_cmp(y).is_none().into()),
            _ => return undecided(at, UNMODELLED),
        };
        rounded(value, self.representation(ty, at)?, at)
    }

    /// The functions of `<cstring>` and `<cwchar>`, element by element.
    fn string_function(&mut self, name: &str, arguments: Exprs<'a>, at: At) -> Answer<Value<'a>> {
        let is_wide = name.starts_with('w');
        let values = arguments.iter().map(|argument| self.value(argument)).collect::<Answer<List<_>>>()?;
        let element = original_pointee(arguments[0]).or_undecided(at, UNMODELLED)?;
        let size = if is_wide { 1 } else { i128::from(self.sema.size_of(element, at).hard()?.max(1)) };
        let count = values.get(2).map_or(Ok(i128::MAX), |bytes| bytes.integer(at))?;
        let nth = |pointer: &Value<'a>, index| pointer.clone().place(at)?.plus(index, at);
        let unit = |machine: &mut Self, pointer: &Value<'a>, index| {
            machine.step(at)?;
            let unit = machine.read(&nth(pointer, index)?, element, at)?.integer(at)?;
            Ok(if is_wide { unit } else { unit & 0xff })
        };
        let ends_at_null = !name.contains("mem");
        match (name, &values[..]) {
            ("memcpy" | "memmove" | "wmemcpy" | "wmemmove", [target, source, _]) => {
                if count % size != 0 || !original_pointee(arguments[1]).is_some_and(|other| other.is_like(element)) {
                    return ill_formed(at, "a constant expression copies only whole objects of one type");
                }
                let copies =
                    (0..count / size).map(|index| self.step(at).and_then(|()| self.load(&nth(source, index)?, at)));
                for (copy, index) in copies.collect::<Answer<Vec<_>>>()?.into_iter().zip(0..) {
                    self.store(&nth(target, index)?, copy, at)?;
                }
                Ok(target.clone())
            }
            _ if size != 1 => undecided(at, UNMODELLED),
            ("strlen" | "wcslen", [text]) => {
                let mut length = 0;
                while unit(self, text, length)? != 0 {
                    length += 1;
                }
                Ok(Value::Integer(length))
            }
            ("strcmp" | "strncmp" | "memcmp" | "bcmp" | "wcscmp" | "wcsncmp" | "wmemcmp", [left, right, ..]) => {
                for index in 0..count {
                    let (a, b): (i128, i128) = (unit(self, left, index)?, unit(self, right, index)?);
                    if a != b || a == 0 && ends_at_null && name != "bcmp" {
                        return Ok(Value::Integer((a - b).signum()));
                    }
                }
                Ok(Value::Integer(0))
            }
            ("strchr" | "memchr" | "char_memchr" | "wcschr" | "wmemchr", [text, wanted, ..]) => {
                let wanted = wanted.integer(at)? & if is_wide { -1 } else { 0xff };
                for index in 0..count {
                    match unit(self, text, index)? {
                        found if found == wanted => return Ok(nth(text, index)?.into()),
                        0 if ends_at_null => break,
                        _ => {}
                    }
                }
                Ok(Value::Null)
            }
            _ => undecided(at, UNMODELLED),
        }
    }
}

fn is_normal(value: f64, ty: Ty) -> bool {
    if ty.is(Fundamental::Float) { (value as f32).is_normal() } else { value.is_normal() }
}

/// What a pointer pointed to before it was converted to `void *`.
fn original_pointee<'a>(pointer: &Expr<'a>) -> Option<Ty<'a>> {
    match (pointer.ty.pointee()?, pointer.kind) {
        (pointee, ExprKind::Convert(inner) | ExprKind::Adjust(inner)) if pointee.is_void() => original_pointee(inner),
        (pointee, _) => Some(pointee),
    }
}
