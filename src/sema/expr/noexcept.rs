//! Whether an expression is potentially throwing ([except.spec]).

use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(in crate::sema) fn may_throw(&self, expr: &'a Expr<'a>) -> Answer<bool> {
        let destructor = |ty: Ty<'a>| {
            ty.innermost()
                .class()
                .map_or(Ok(false), |class| Ok(self.is_complete(class)? && !self.is_noexcept(self.destructor(class)?)?))
        };
        let mut throws = match expr.kind {
            ExprKind::Call { function, .. }
            | ExprKind::Construct { constructor: function, .. }
            | ExprKind::New(&New { allocation: function, .. }) => self.is_noexcept(function).map(|is| !is),
            ExprKind::IndirectCall { callee, .. } => {
                let function = if let Type::MemberPointer(_, member) = *callee.ty.kind() {
                    Some(member)
                } else {
                    callee.ty.pointee()
                };
                Ok(function.and_then(Ty::signature).is_none_or(|signature| signature.noexcept != Noexcept::Yes))
            }
            ExprKind::Materialize(value) => destructor(value.ty),
            ExprKind::Delete { operand, .. } => operand.ty.pointee().map_or(Ok(false), destructor),
            ExprKind::Throw(_) => Ok(true),
            _ => Ok(false),
        };
        expr.each_operand(&mut |operand| {
            throws = throws.and_then(|throws| Ok(throws || crate::with_stack(|| self.may_throw(operand))?))
        });
        throws
    }
}
