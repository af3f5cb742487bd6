//! The built-in operators ([expr.compound]).

use Operator::*;

use crate::sema::prelude::*;

fn is_integer(ty: Ty) -> bool {
    ty.is_integral() || ty.is_unscoped_enum()
}

/// GNU's vectors and complex numbers, whose arithmetic is not evaluated.
fn is_compound_number(ty: Ty) -> bool {
    matches!(ty.kind(), Type::Vector(..) | Type::Complex(_))
}

fn unsuitable<T>(at: At) -> Answer<T> {
    ill_formed(at, "the operands do not suit this operator")
}

impl<'a> Sema<'a> {
    /// An rvalue after the integral promotions. A narrow bit-field becomes an `int`.
    fn promote(&self, operand: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        let value = self.rvalue(operand)?;
        if let ExprKind::Field(_, field) = operand.kind
            && let Some(width) = field.syntax.and_then(|syntax| syntax.bit_width)
            && value.ty.is_integral()
            && self.constant_integer(width, self.definition(field.class)?.env)? < 32
        {
            return Ok(self.converted(value, self.int()));
        }
        Ok(if value.ty.is_class() { value } else { self.converted(value, self.promoted(value.ty)?) })
    }

    fn points_to_object(&self, ty: Ty<'a>) -> Answer<bool> {
        let is_tentative = self.context.get().is_tentative;
        ty.pointee().map_or(Ok(false), |pointee| {
            Ok(!is_tentative
                || pointee.is_object() && pointee.class().map_or(Ok(true), |class| self.is_complete(class))?)
        })
    }

    pub(in crate::sema) fn builtin_unary(
        &self,
        operator: Operator,
        operand: &'a Expr<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let operand = self.settled(operand)?;
        let apply = |value: &'a Expr<'a>| Ok(self.prvalue(ExprKind::Unary(operator, value), value.ty, at));
        match operator {
            Amp if operand.is_lvalue() => Ok(self.prvalue(ExprKind::Unary(Amp, operand), self.pointer(operand.ty), at)),
            Not => apply(self.condition(operand)?),
            Star => {
                let pointer = self.rvalue(operand)?;
                pointer
                    .ty
                    .pointee()
                    .filter(|pointee| !pointee.is_void())
                    .map_or(unsuitable(at), |pointee| Ok(self.lvalue(ExprKind::Unary(Star, pointer), pointee, at)))
            }
            Increment | Decrement if !operand.ty.is(Fundamental::Bool) => self.builtin_binary(
                if operator == Increment { PlusAssign } else { MinusAssign },
                operand,
                self.integer(1, self.int(), at),
                at,
            ),
            Plus | Minus | Tilde => match self.promote(operand)? {
                value if is_compound_number(value.ty) => {
                    Ok(self.prvalue(ExprKind::Runtime(self.slice(&[value])), value.ty, at))
                }
                value if operator == Plus && value.ty.is_pointer() => Ok(value),
                value if value.ty.is_integral() || operator != Tilde && value.ty.is_floating() => apply(value),
                _ => unsuitable(at),
            },
            _ => unsuitable(at),
        }
    }

    pub(in crate::sema) fn builtin_binary(
        &self,
        operator: Operator,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        match operator {
            Comma => self.settled(right).and_then(|right| {
                Ok(self.node(ExprKind::Binary(Comma, self.discarded(left)?, right), right.ty, right.category, at))
            }),
            And | Or => Ok(self.prvalue(
                ExprKind::Binary(operator, self.condition(left)?, self.condition(right)?),
                self.bool(),
                at,
            )),
            Subscript if let Type::Vector(element, _) = *left.ty.kind() => {
                Ok(self.lvalue(ExprKind::Runtime(self.slice(&[left, right])), element.with(left.ty.cv), at))
            }
            Subscript => {
                let element = self.builtin_unary(Star, self.arithmetic(Plus, left, right, at)?, at)?;
                Ok(if left.ty.is_array() && !left.is_lvalue() { self.as_xvalue(element) } else { element })
            }
            DotStar | ArrowStar => {
                let member = self.rvalue(right)?;
                let Type::MemberPointer(class, ty) = *member.ty.kind() else { return unsuitable(at) };
                let object = self.member_pointer_object(operator, left, class, at)?;
                if ty.is_function() {
                    unsuitable(at)
                } else {
                    Ok(self.node(ExprKind::Binary(DotStar, object, member), ty.with(object.ty.cv), object.category, at))
                }
            }
            _ if operator == Assign || operator.compounded().is_some() => {
                self.assignment(operator.compounded(), left, right, at)
            }
            _ => self.arithmetic(operator, left, right, at),
        }
    }

    fn assignment(
        &self,
        operator: Option<Operator>,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        if !target.is_lvalue() || target.ty.is_const() || !(target.ty.is_scalar() || target.ty.is_vector()) {
            return ill_formed(at, "this cannot be assigned to");
        }
        let value = match operator.map(|operator| self.arithmetic(operator, target, value, at)).transpose()? {
            None => self.copy_initialize(target.ty.unqualified(), value)?,
            Some(result) if target.ty.enumeration().is_some() || result.ty.is_pointer() != target.ty.is_pointer() => {
                return unsuitable(at);
            }
            Some(&Expr { kind: ExprKind::Binary(_, _, converted), .. }) => converted,
            Some(other) => other,
        };
        Ok(self.lvalue(ExprKind::Assign { operator, target, value }, target.ty, at))
    }

    /// The operators that take two values and give one.
    fn arithmetic(&self, operator: Operator, left: &'a Expr<'a>, right: &'a Expr<'a>, at: At) -> Answer<&'a Expr<'a>> {
        let (x, y) = (self.promote(left)?, self.promote(right)?);
        let (a, b) = (x.ty, y.ty);
        let is_comparison = operator.is_relational() || operator.is_equality() || operator == Spaceship;
        let apply = |x: &'a Expr<'a>, y: &'a Expr<'a>, ty| match operator {
            Spaceship => {
                self.ordering(self.prvalue(ExprKind::Binary(Spaceship, x, y), self.int(), at), x.ty.is_floating())
            }
            _ => Ok(self.prvalue(ExprKind::Binary(operator, x, y), if is_comparison { self.bool() } else { ty }, at)),
        };
        let needs_integers = matches!(operator, Percent | Amp | Pipe | Caret | Shl | Shr);
        match operator {
            _ if is_compound_number(a) || is_compound_number(b) => {
                let ty = if is_compound_number(a) { a } else { b };
                Ok(self.prvalue(
                    ExprKind::Runtime(self.slice(&[x, y])),
                    if is_comparison && !ty.is_vector() { self.bool() } else { ty },
                    at,
                ))
            }
            _ if needs_integers && !(is_integer(a) && is_integer(b)) => unsuitable(at),
            Shl | Shr => apply(x, y, a),
            _ if a.is_arithmetic() && b.is_arithmetic() => {
                let common = self.common_arithmetic(a, b)?;
                apply(self.converted(x, common), self.converted(y, common), common)
            }
            Plus | Minus if is_integer(b) && self.points_to_object(a)? => apply(x, y, a),
            Plus if is_integer(a) && self.points_to_object(b)? => apply(x, y, b),
            Minus if self.points_to_object(a)? && a.pointee().zip(b.pointee()).is_some_and(|(a, b)| a.is_like(b)) => {
                apply(x, y, self.ptrdiff_t())
            }
            _ if is_comparison && a.enumeration().is_some() && a == b => apply(x, y, a),
            _ if is_comparison
                && let Some(common) = self.composite_pointer(self.rvalue(left)?, self.rvalue(right)?)?
                && (operator.is_equality() || a.is_pointer() && b.is_pointer()) =>
            {
                apply(self.copy_initialize(common, left)?, self.copy_initialize(common, right)?, common)
            }
            _ => unsuitable(at),
        }
    }

    /// The result of a built-in `<=>` as a comparison category, which holds just that number.
    fn ordering(&self, number: &'a Expr<'a>, is_partial: bool) -> Answer<&'a Expr<'a>> {
        let ty = self.standard_type(if is_partial { "partial_ordering" } else { "strong_ordering" }, number.at)?;
        let field = ty
            .class()
            .map_or(Ok(&[][..]), |class| self.fields(class))?
            .first()
            .or_undecided(number.at, "the comparison category has no value")?;
        Ok(self.prvalue(
            ExprKind::Aggregate {
                elements: self.slice(&[self.converted(number, self.field_type(field)?)]),
                filler: None,
            },
            ty,
            number.at,
        ))
    }
}
