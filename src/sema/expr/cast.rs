//! Explicit conversions ([expr.static.cast] and its neighbours).

use ast::Cast;

use crate::sema::init::Source;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// `T(…)` or `T{…}`
    pub(super) fn functional_cast(&self, ty: Ty<'a>, source: Source<'a>, at: At) -> Answer<&'a Expr<'a>> {
        match (&source, source.arguments()) {
            _ if ty.is_dependent() => dependent(at),
            (Source::Parens(_), &[operand]) if operand.list().is_none() => self.cast(Cast::Explicit, ty, operand, at),
            (_, []) if ty.is_void() => Ok(self.converted(self.truth(false, at), ty)),
            _ => Ok(self.of_type(ty, self.initialize(ty, &source, at)?, at)),
        }
    }

    /// The result of a cast to `ty`, from what initializes a `ty`.
    fn of_type(&self, ty: Ty<'a>, value: &'a Expr<'a>, at: At) -> &'a Expr<'a> {
        let is_literal = matches!(value.kind, ExprKind::ZeroLiteral);
        if ty.is_array() || value.ty == ty && value.is_prvalue() && !is_literal {
            value
        } else {
            self.result(ExprKind::Adjust(value), ty, at)
        }
    }

    pub(super) fn cast(&self, kind: Cast, ty: Ty<'a>, operand: &'a Expr<'a>, at: At) -> Answer<&'a Expr<'a>> {
        if ty.is_dependent() {
            return dependent(at);
        }
        let impossible = || ill_formed(at, "this cast is not possible");
        match kind {
            Cast::Static => self.static_cast(ty, operand, false, at),
            Cast::Const => self.const_cast(ty, operand, at)?.map_or_else(impossible, Ok),
            Cast::Reinterpret => self.reinterpret_cast(ty, operand, at)?.map_or_else(impossible, Ok),
            Cast::Dynamic => {
                let operand = if ty.is_reference() { operand } else { self.rvalue(operand)? };
                let [from, to] = [operand.ty, ty].map(|ty| ty.referent().or(ty.pointee()).unwrap_or(ty));
                match from.class() {
                    Some(_) if self.is_or_derives(from, to)? => self.static_cast(ty, operand, false, at),
                    Some(class) if self.is_polymorphic(class)? => {
                        Ok(self.result(ExprKind::Runtime(self.slice(&[operand])), ty, at))
                    }
                    _ => impossible(),
                }
            }
            Cast::Explicit => {
                if !operand.ty.is_untyped()
                    && let Some(value) = self.const_cast(ty, operand, at)?
                {
                    return Ok(value);
                }
                self.static_cast(ty, operand, true, at).or_else(|fail| match fail.kind {
                    FailKind::IllFormed => self.reinterpret_cast(ty, operand, at).if_valid()?.flatten().ok_or(fail),
                    _ => Err(fail),
                })
            }
        }
    }

    fn const_cast(&self, ty: Ty<'a>, operand: &'a Expr<'a>, at: At) -> Answer<Option<&'a Expr<'a>>> {
        let value = match ty.referent() {
            Some(_)
                if operand.is_lvalue()
                    || ty.is_rvalue_reference() && (!operand.is_prvalue() || operand.ty.is_class()) =>
            {
                self.glvalue(operand)
            }
            None if ty.is_pointer() || ty.is_member_pointer() => self.rvalue(operand)?,
            _ => return Ok(None),
        };
        Ok(self.are_similar(value.ty, ty.non_reference()).then(|| self.result(ExprKind::Adjust(value), ty, at)))
    }

    /// With `is_lenient` it ignores access and qualifiers between classes, as a C cast does.
    fn static_cast(&self, ty: Ty<'a>, operand: &'a Expr<'a>, is_lenient: bool, at: At) -> Answer<&'a Expr<'a>> {
        if ty.is_void() {
            return Ok(self.prvalue(ExprKind::Convert(self.discarded(operand)?), ty, at));
        }
        let related = match (ty.referent(), ty.pointee()) {
            (Some(to), _) if operand.is_lvalue() || ty.is_rvalue_reference() && !operand.ty.is_untyped() => {
                Some((self.glvalue(operand), operand.ty, to))
            }
            (_, Some(to)) if let Some(from) = self.adjusted(operand.ty).pointee() => {
                Some((self.rvalue(operand)?, from, to))
            }
            _ => None,
        };
        if let Some((value, from, to)) = related.filter(|(_, from, to)| is_lenient || to.cv.contains(from.cv)) {
            let adjusted = |value| Ok(self.result(ExprKind::Adjust(value), ty, at));
            match (from.class(), to.class()) {
                _ if from.is_like(to) => return adjusted(value),
                (Some(derived), Some(base)) if self.derives(derived, base)? => {
                    return adjusted(self.to_base(value, base, !is_lenient)?);
                }
                (Some(base), Some(derived)) if self.derives(derived, base)? => {
                    return adjusted(self.to_derived(value, base, derived, !is_lenient)?);
                }
                _ if from.is_void() && to.is_object() => return Ok(self.converted(value, ty)),
                _ => {}
            }
        }
        let fail = match self.initialize(ty, &Source::Parens(smallvec![operand]), at) {
            Err(fail) if fail.kind == FailKind::IllFormed && !operand.ty.is_untyped() => fail,
            value => return Ok(self.of_type(ty, value?, at)),
        };
        let is_number = |ty: Ty| ty.is_arithmetic() || ty.enumeration().is_some();
        match (*operand.ty.kind(), *ty.kind()) {
            _ if is_number(operand.ty) && is_number(ty) => Ok(self.converted(self.rvalue(operand)?, ty)),
            (Type::MemberPointer(derived, a), Type::MemberPointer(base, b))
                if a.is_like(b) && self.is_or_derives(derived, base)? =>
            {
                Ok(self.converted(self.rvalue(operand)?, ty))
            }
            _ => Err(fail),
        }
    }

    fn to_derived(
        &self,
        value: &'a Expr<'a>,
        base: &'a Class<'a>,
        derived: &'a Class<'a>,
        checks_access: bool,
    ) -> Answer<&'a Expr<'a>> {
        let (path, is_virtual) = self.base_path(derived, base, checks_access, value.at)?;
        if is_virtual {
            return ill_formed(value.at, "a virtual base cannot be cast to a derived class");
        }
        let mut classes: List<_> = smallvec![derived];
        for (step, &index) in path[..path.len() - 1].iter().enumerate() {
            classes.push(self.definition(classes[step])?.bases[index].class);
        }
        Ok(classes.into_iter().rfold(value, |value, class| {
            let ty = if value.ty.is_pointer() { self.pointer(self.class_type(class)) } else { self.class_type(class) };
            self.alloc(Expr { kind: ExprKind::Derived(value), ty, ..*value })
        }))
    }

    fn reinterpret_cast(&self, ty: Ty<'a>, operand: &'a Expr<'a>, at: At) -> Answer<Option<&'a Expr<'a>>> {
        let value = if ty.is_reference() { self.settled(operand)? } else { self.rvalue(operand)? };
        let (from, is_address) = (value.ty, |ty: Ty| ty.is_pointer() || ty.is(Fundamental::NullPointer));
        let is_possible = match () {
            _ if ty.is_reference() => !value.is_prvalue(),
            _ if ty.is_pointer() => from.is_pointer() || from.is_integral_or_enum(),
            _ if ty.is_vector() || from.is_vector() => !ty.is_class() && !from.is_class(),
            _ => {
                ty.is_integral() && is_address(from)
                    || ty.is_member_pointer() && from.is_member_pointer()
                    || ty.is_like(from) && ty.is_scalar()
            }
        };
        Ok(is_possible.then(|| self.result(ExprKind::Runtime(self.slice(&[value])), ty, at)))
    }
}
