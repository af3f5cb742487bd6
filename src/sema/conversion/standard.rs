//! Standard conversions ([conv]) and the usual arithmetic conversions ([expr.arith.conv]).

use super::{Standard, Step};
use crate::sema::prelude::*;

/// What a pointer, a pointer to member or an array of one of two similar types is made from ([conv.qual]).
fn unwrap_both<'a>(a: Ty<'a>, b: Ty<'a>) -> Option<(Ty<'a>, Ty<'a>)> {
    match (*a.kind(), *b.kind()) {
        (Type::Pointer(a), Type::Pointer(b)) => Some((a, b)),
        (Type::MemberPointer(x, a), Type::MemberPointer(y, b)) if x == y => Some((a, b)),
        (Type::Array(_, x), Type::Array(_, y)) if x == y || y == Bound::Unknown => a.element().zip(b.element()),
        _ => None,
    }
}

impl<'a> Sema<'a> {
    pub(in crate::sema) fn are_similar(&self, a: Ty<'a>, b: Ty<'a>) -> bool {
        a.is_like(b) || unwrap_both(a, b).or_else(|| unwrap_both(b, a)).is_some_and(|(a, b)| self.are_similar(a, b))
    }

    /// Whether a qualification or function pointer conversion, or none, leads from one to the other.
    pub(in crate::sema) fn adjusts_to(&self, mut from: Ty<'a>, mut to: Ty<'a>) -> bool {
        let (mut is_const_above, mut level) = (true, 0);
        while let Some(inner) = unwrap_both(from, to).filter(|_| !from.is_like(to)) {
            is_const_above &= level == 0 || to.is_array() || to.is_const();
            (from, to, level) = (inner.0, inner.1, level + 1);
            if !to.cv.contains(from.cv) || to.cv != from.cv && !is_const_above {
                return false;
            }
        }
        from.is_like(to)
            || level == 1
                && from
                    .signature()
                    .zip(to.signature())
                    .is_some_and(|(from, to)| Signature { noexcept: Noexcept::No, ..*from } == *to)
    }

    /// [conv.prom]. Any other type stays as it is.
    pub(in crate::sema) fn promoted(&self, ty: Ty<'a>) -> Answer<Ty<'a>> {
        Ok(match *ty.kind() {
            Type::Enum(enumeration) if !enumeration.syntax.is_scoped => match self.fixed_type(enumeration)? {
                Some(fixed) => self.promoted(fixed)?,
                None => self.enum_range(enumeration).map(|(least, most)| self.fitting_type(least, most))?,
            },
            Type::Fundamental(Fundamental::Char32) => self.ty(Fundamental::UnsignedInt),
            Type::Fundamental(small) if small < Fundamental::Int => self.int(),
            _ => ty.unqualified(),
        })
    }

    pub(in crate::sema) fn common_arithmetic(&self, a: Ty<'a>, b: Ty<'a>) -> Answer<Ty<'a>> {
        let (a, b) = (self.promoted(a)?, self.promoted(b)?);
        let (Some(x), Some(y)) = (a.fundamental(), b.fundamental()) else {
            return Ok(if a.fundamental().is_some() { b } else { a });
        };
        let (low, high) = (x.min(y), x.max(y));
        // Each signed type is followed by its unsigned one.
        let is_too_small = high.is_signed() && low.is_integral() && !low.is_signed() && low.size() == high.size();
        Ok(self.fundamentals[high as usize + usize::from(is_too_small)])
    }

    /// `to` is no reference.
    pub(in crate::sema) fn standard_conversion(
        &self,
        source: &'a Expr<'a>,
        to: Ty<'a>,
    ) -> Answer<Option<Standard<'a>>> {
        let (from, to) = (self.decayed(source.ty), to.unqualified());
        let found = |step, adjusts| Ok(Some(Standard { step, adjusts, from, to, binding: None }));
        if from == to && !from.is_untyped() {
            return if from.is_void() { Ok(None) } else { found(Step::Identity, false) };
        }
        match (*from.kind(), *to.kind()) {
            (Type::Class(_), Type::Class(_)) if self.is_or_derives(from, to)? => found(Step::DerivedToBase, false),
            _ if from.is_numeric() && to.is_arithmetic() => {
                let is_fixed =
                    from.enumeration().map(|enumeration| self.fixed_type(enumeration)).transpose()?.flatten()
                        == Some(to);
                let promotes = is_fixed
                    || from.is(Fundamental::Float) && to.is(Fundamental::Double)
                    || to.is_integral() && self.promoted(from)? == to;
                found(if promotes { Step::Promotion } else { Step::Arithmetic }, false)
            }
            (Type::Pointer(_) | Type::MemberPointer(..), Type::Fundamental(Fundamental::Bool)) => {
                found(Step::Boolean, false)
            }
            (_, Type::Pointer(_) | Type::MemberPointer(..) | Type::Fundamental(Fundamental::NullPointer))
                if source.is_null_constant() =>
            {
                found(Step::NullPointer, false)
            }
            (Type::Pointer(_), Type::Pointer(_)) | (Type::MemberPointer(..), Type::MemberPointer(..))
                if self.adjusts_to(from, to) =>
            {
                found(Step::Identity, true)
            }
            // Compilers still let a string literal lose its `const`.
            (Type::Pointer(a), Type::Pointer(b))
                if a.is_like(b) && matches!(source.kind, ExprKind::String(_)) && !self.context.get().is_tentative =>
            {
                found(Step::Arithmetic, true)
            }
            (Type::Pointer(a), Type::Pointer(b)) if b.cv.contains(a.cv) => match () {
                _ if b.is_void() && !a.is_function() => found(Step::VoidPointer, a.cv != b.cv),
                _ if self.is_or_derives(a, b)? => found(Step::DerivedToBase, a.cv != b.cv),
                _ => Ok(None),
            },
            (Type::MemberPointer(base, a), Type::MemberPointer(derived, b))
                if self.adjusts_to(self.pointer(a), self.pointer(b)) && self.is_or_derives(derived, base)? =>
            {
                found(Step::DerivedToBase, a != b)
            }
            (Type::Complex(_), Type::Complex(_)) => found(Step::Arithmetic, false),
            (_, Type::Complex(_)) if from.is_arithmetic() => found(Step::Arithmetic, false),
            (Type::Vector(..), Type::Vector(..))
                if self.size_of(from, source.at)? == self.size_of(to, source.at)? =>
            {
                found(Step::Arithmetic, false)
            }
            _ => Ok(None),
        }
    }

    /// Whether converting `source` to `to` is a narrowing conversion ([dcl.init.list]).
    pub(in crate::sema) fn narrows(&self, source: &'a Expr<'a>, to: Ty<'a>) -> Answer<bool> {
        let from = source.ty.enumeration().map_or(Ok(source.ty), |enumeration| self.underlying_type(enumeration))?;
        let Some(to) = to.fundamental() else { return Ok(false) };
        let Some(from) = from.fundamental() else { return Ok(to == Fundamental::Bool && from.is_pointer()) };
        let always_fits = match (from.is_integral(), to.is_integral()) {
            (false, true) => return Ok(from.is_floating()),
            (false, false) => to >= from || !from.is_floating(),
            (true, false) => false,
            (true, true) => {
                from == to
                    || from == Fundamental::Bool
                    || to != Fundamental::Bool
                        && (to.size() > from.size() && (to.is_signed() || !from.is_signed())
                            || (to.size(), to.is_signed()) == (from.size(), from.is_signed()))
            }
        };
        Ok(!always_fits
            && match self.evaluate(self.rvalue(source)?).if_valid()? {
                Some(Constant::Integer(value)) => to.is_integral() && to.wrap(value) != value,
                value => value.is_none(),
            })
    }

    /// The type that two pointers, pointers to members or null pointer constants both convert to ([expr.type]).
    pub(in crate::sema) fn composite_pointer(&self, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Answer<Option<Ty<'a>>> {
        let (a, b) = (self.decayed(left.ty), self.decayed(right.ty));
        if left.is_null_constant() && right.is_null_constant() {
            return Ok(Some(self.ty(Fundamental::NullPointer)));
        }
        let mut choices: List<Ty> = smallvec![a, b];
        if let (Some(x), Some(y)) = (a.pointee(), b.pointee()) {
            choices.extend([self.pointer(x.with(y.cv)), self.pointer(y.with(x.cv))]);
            choices.extend(
                x.pointee()
                    .zip(y.pointee())
                    .map(|(u, v)| self.pointer(self.pointer(u.with(v.cv)).with(x.cv | y.cv | Cv::CONST))),
            );
        }
        for choice in choices.into_iter().filter(|choice| choice.is_pointer() || choice.is_member_pointer()) {
            let converts = |operand| {
                Ok(self.standard_conversion(operand, choice)?.is_some_and(|standard| standard.step != Step::Arithmetic))
            };
            if converts(left)? && converts(right)? {
                return Ok(Some(choice));
            }
        }
        Ok(None)
    }
}
