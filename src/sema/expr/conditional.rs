//! The conditional operator ([expr.cond]).

use crate::sema::conversion::Users;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(super) fn conditional(
        &self,
        test: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: &'a Expr<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let (mut a, mut b) = (self.settled(then)?, self.settled(otherwise)?);
        let build =
            |a, b, like: &Expr<'a>| Ok(self.node(ExprKind::Conditional(test, a, b), like.ty, like.category, at));
        match (a.kind, b.kind) {
            (ExprKind::Throw(_), _) => return build(a, b, b),
            (_, ExprKind::Throw(_)) => return build(a, b, a),
            _ if a.ty.is_void() && b.ty.is_void() => return build(a, b, a),
            _ => {}
        }
        let differ_in_cv = !a.is_prvalue() && a.category == b.category && self.are_similar(a.ty, b.ty);
        if a.ty != b.ty && (a.ty.is_class() || b.ty.is_class() || differ_in_cv) {
            match (self.target_for(a, b)?, self.target_for(b, a)?) {
                (Some(_), Some(_)) => return ill_formed(at, "each operand converts to the other"),
                (Some(target), None) => a = self.as_type(target, a)?,
                (None, Some(target)) => b = self.as_type(target, b)?,
                (None, None) => {}
            }
        }
        if a.ty == b.ty && a.category == b.category && !a.is_prvalue() {
            return build(a, b, a);
        }
        if !a.ty.is_like(b.ty) {
            let scalar = |operand: &'a Expr<'a>| {
                if operand.ty.is_class() { self.contextual(operand, |ty| ty.is_scalar()) } else { Ok(operand) }
            };
            (a, b) = (scalar(a)?, scalar(b)?);
        }
        let (x, y) = (self.decayed(a.ty), self.decayed(b.ty));
        let common = match () {
            _ if x == y && x.is_class() => a.ty.with(b.ty.cv),
            _ if x == y => x,
            _ if x.is_numeric() && y.is_numeric() => self.common_arithmetic(x, y)?,
            _ => self.composite_pointer(a, b)?.or_ill_formed(at, "the operands have no common type")?,
        };
        let (a, b) = (self.copy_initialize(common, a)?, self.copy_initialize(common, b)?);
        Ok(self.prvalue(ExprKind::Conditional(test, a, b), common, at))
    }

    fn as_type(&self, target: Ty<'a>, operand: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        let converted = self.copy_initialize(target, operand)?;
        Ok(self.result(ExprKind::Adjust(converted), target, operand.at))
    }

    /// The type to which `operand` converts in order to match `other`.
    fn target_for(&self, operand: &'a Expr<'a>, other: &'a Expr<'a>) -> Answer<Option<Ty<'a>>> {
        if !other.is_prvalue() {
            let reference =
                if other.is_lvalue() { self.lvalue_reference(other.ty) } else { self.rvalue_reference(other.ty) };
            let binds = if operand.ty.is_class() && !self.is_reference_related(other.ty, operand.ty)? {
                self.binding_conversion(operand, reference, false)?.is_some()
            } else {
                operand.is_lvalue() == other.is_lvalue()
                    && self.direct_binding(reference, operand.ty, operand.category)?.is_some()
            };
            if binds {
                return Ok(Some(reference));
            }
        }
        if self.is_or_derives(operand.ty, other.ty)? || self.is_or_derives(other.ty, operand.ty)? {
            return Ok(
                (self.is_or_derives(operand.ty, other.ty)? && other.ty.cv.contains(operand.ty.cv)).then_some(other.ty)
            );
        }
        let target = if other.ty.is_class() { other.ty } else { self.decayed(other.ty) };
        let involves_class = operand.ty.is_class() || other.ty.is_class();
        Ok((involves_class && self.conversion(operand, target, Users::Implicit)?.is_some()).then_some(target))
    }
}
