//! Evaluating expressions ([expr]).
//!
//! Invariant: the value of a glvalue is its address, as is that of a reference, so `*` and `&` do nothing.

use std::rc::Rc;

use super::Machine;
use super::memory::{Object, Place, Root, Value};
use crate::sema::prelude::*;

impl<'a> Machine<'_, 'a> {
    pub(super) fn value(&mut self, expr: &'a Expr<'a>) -> Answer<Value<'a>> {
        if expr.ty.is_dependent() {
            return dependent(expr.at);
        }
        match expr.kind {
            ExprKind::Constant(Constant::Integer(value)) if expr.is_prvalue() => Ok(Value::Integer(value)),
            // The staple of template metaprograms needs no address.
            ExprKind::Read(&Expr { kind: ExprKind::Variable(variable), ty, .. })
                if variable.storage == Storage::Static && ty.is_integral() && variable.ty.known() == Some(ty) =>
            {
                self.sema.constant_variable(variable, expr.at)
            }
            _ => crate::with_stack(|| self.compute(expr)),
        }
    }

    pub(super) fn place(&mut self, expr: &'a Expr<'a>) -> Answer<Rc<Place<'a>>> {
        self.value(expr)?.place(expr.at)
    }

    pub(super) fn integer(&mut self, expr: &'a Expr<'a>) -> Answer<i128> {
        self.value(expr)?.integer(expr.at)
    }

    pub(super) fn truth(&mut self, expr: &'a Expr<'a>) -> Answer<bool> {
        self.value(expr)?.truth(expr.at)
    }

    /// A discarded-value expression ([expr.context]).
    pub(super) fn discard(&mut self, expr: &'a Expr<'a>) -> Answer<Value<'a>> {
        if is_object_prvalue(expr) { self.materialize(expr).map(drop) } else { self.value(expr).map(drop) }?;
        Ok(Value::Indeterminate)
    }

    fn compute(&mut self, expr: &'a Expr<'a>) -> Answer<Value<'a>> {
        let (sema, ty, at) = (self.sema, expr.ty, expr.at);
        match expr.kind {
            // A template parameter object.
            ExprKind::Constant(constant @ Constant::Aggregate(_)) if !expr.is_prvalue() => {
                Ok(Object::constant(ty, sema.import_value(constant, at)?).place().into())
            }
            ExprKind::Constant(constant) => sema.import_value(constant, at),
            ExprKind::ZeroLiteral | ExprKind::Zero => self.zero(ty, at),
            ExprKind::Uninitialized => Ok(Value::Indeterminate),
            ExprKind::String(units) => self.string(units, expr),
            ExprKind::Variable(variable) => self.variable(variable, at),
            ExprKind::This => self.this(at),
            ExprKind::Function(function) => Ok(Value::Function(function)),
            ExprKind::Field(object, field) => {
                let place = self.place(object)?;
                self.member(&place, object.ty, field, at)
            }
            ExprKind::Base(operand, index) => match self.value(operand)? {
                Value::Null if ty.is_pointer() => Ok(Value::Null),
                value => Ok(self.part(&*value.place(at)?, class_of(operand.ty, at)?, index)?.into()),
            },
            ExprKind::Derived(operand) => match self.value(operand)? {
                Value::Null if ty.is_pointer() => Ok(Value::Null),
                value => match value.place(at)?.derived() {
                    Some((place, class)) if class == class_of(ty, at)? => Ok(place.into()),
                    _ => ill_formed(at, "this object is not known to be of the derived class"),
                },
            },
            ExprKind::Read(operand) => {
                let place = self.place(operand)?;
                self.read(&place, operand.ty, at)
            }
            ExprKind::Decay(function) if function.ty.is_function() => self.value(function),
            ExprKind::Decay(array) => Ok(self.place(array)?.element(0, array.ty.length().unwrap_or(u64::MAX)).into()),
            ExprKind::Materialize(operand) => Ok(self.materialize(operand)?.into()),
            ExprKind::Convert(operand) if ty.is_void() => self.discard(operand),
            ExprKind::Convert(operand) => {
                let value = self.value(operand)?;
                self.convert(value, operand.ty, ty, at)
            }
            ExprKind::Adjust(operand)
            | ExprKind::Unaligned(operand, _)
            | ExprKind::Unary(Operator::Star | Operator::Amp, operand)
            | ExprKind::DefaultArgument(operand)
            | ExprKind::DefaultMember(operand) => self.value(operand),
            ExprKind::Unary(operator, operand) => {
                let value = self.value(operand)?;
                self.unary(operator, value, operand.ty, at)
            }
            ExprKind::Binary(operator, left, right) => self.operation(operator, left, right, at),
            ExprKind::Assign { operator, target, value } => self.assign(operator, target, value, expr),
            ExprKind::Conditional(condition, then, otherwise) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.value(chosen)
            }
            ExprKind::Call { .. } | ExprKind::IndirectCall { .. } if !is_object_prvalue(expr) => self.call(expr, None),
            ExprKind::Call { .. }
            | ExprKind::IndirectCall { .. }
            | ExprKind::Construct { .. }
            | ExprKind::Aggregate { .. }
            | ExprKind::Union(..)
            | ExprKind::InitializerList(_) => {
                let object = Object::new(ty);
                self.initialize(&object.place(), expr)?;
                Ok(object.end())
            }
            ExprKind::Builtin(name, arguments) => self.builtin(sema.text(name), arguments, expr),
            ExprKind::New(new) => self.new_expression(new, expr),
            ExprKind::Delete { operand, deallocation, .. } => self.delete_expression(operand, deallocation, at),
            ExprKind::Statements(statements, result) => self.statement_expression(statements, result, at),
            ExprKind::Throw(_) => ill_formed(at, "a constant expression cannot throw"),
            ExprKind::Runtime(_) | ExprKind::Launch(..) => ill_formed(at, "this is no constant expression"),
            ExprKind::List(_) | ExprKind::Designated(..) | ExprKind::Overloads(_) => {
                undecided(at, "this expression has no type yet")
            }
        }
    }

    fn string(&self, units: &'a [u32], expr: &Expr<'a>) -> Answer<Value<'a>> {
        let character = self.representation(expr.ty.innermost(), expr.at)?;
        if !expr.is_prvalue() {
            return Ok(Place::new(Root::String(units, character)).into());
        }
        let length = super::memory::checked_length(expr.ty.length().unwrap_or(units.len() as u64), expr.at)?;
        let padded = units.iter().chain(std::iter::repeat(&0)).take(length);
        Ok(Value::aggregate(padded.map(|&unit| Value::Integer(character.wrap(unit.into()))).collect()))
    }

    fn variable(&mut self, variable: &'a Variable<'a>, at: At) -> Answer<Value<'a>> {
        if let Some((_, address)) = self.frame.locals.iter().rfind(|(local, _)| *local == variable) {
            return Ok(address.clone());
        }
        if let Some(address) = self.captured(Some(variable), at)? {
            return Ok(address);
        }
        if variable.storage == Storage::Binding {
            return self
                .value(self.sema.initializer(variable).hard()?.or_undecided(at, "this name is bound to nothing")?);
        }
        if !self.sema.variable_type(variable)?.is_reference() {
            return Ok(Place::new(Root::Variable(variable)).into());
        }
        let referent = self.sema.constant_variable(variable, at).if_valid()?;
        Ok(referent.unwrap_or_else(|| Place::new(Root::Unknown).into()))
    }

    fn this(&self, at: At) -> Answer<Value<'a>> {
        match &self.frame.this {
            Some(this) => Ok(Value::Address(this.clone())),
            None => Ok(self.captured(None, at)?.unwrap_or_else(|| Place::new(Root::Unknown).into())),
        }
    }

    /// The address of a variable, or of `*this`, as the running lambda has captured it.
    fn captured(&self, variable: Option<&'a Variable<'a>>, at: At) -> Answer<Option<Value<'a>>> {
        let Some((object, class)) = &self.frame.closure else { return Ok(None) };
        let captures = class.closure().map_or(&[][..], |closure| closure.captures);
        let Some(index) = captures.iter().position(|capture| capture.variable == variable) else { return Ok(None) };
        let (place, ty) = (self.part(object, class, index)?, captures[index].ty);
        let is_indirect = ty.is_reference() || variable.is_none() && ty.is_pointer();
        Ok(Some(if is_indirect { self.read(&place, ty, at)? } else { place.into() }))
    }

    /// The address of `field` in an object of type `ty`, or of its referent.
    fn member(&self, object: &Place<'a>, ty: Ty<'a>, field: &'a Field<'a>, at: At) -> Answer<Value<'a>> {
        let (place, ty) = (self.field(object, class_of(ty, at)?, field, at)?, self.sema.field_type(field)?);
        if ty.is_reference() { self.read(&place, ty, at) } else { Ok(place.into()) }
    }

    fn operation(&mut self, operator: Operator, left: &'a Expr<'a>, right: &'a Expr<'a>, at: At) -> Answer<Value<'a>> {
        match operator {
            Operator::And => Ok((self.truth(left)? && self.truth(right)?).into()),
            Operator::Or => Ok((self.truth(left)? || self.truth(right)?).into()),
            Operator::Comma => self.discard(left).and_then(|_| self.value(right)),
            Operator::DotStar => match (self.place(left)?, self.value(right)?) {
                (object, Value::Field(field)) => self.member(&object, left.ty, field, at),
                (_, Value::Null) => ill_formed(at, "a null pointer to member is used"),
                _ => undecided(at, "this member is not modelled"),
            },
            _ => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                self.binary(operator, a, b, left.ty, at)
            }
        }
    }

    fn assign(
        &mut self,
        operator: Option<Operator>,
        target: &'a Expr<'a>,
        source: &'a Expr<'a>,
        expr: &Expr<'a>,
    ) -> Answer<Value<'a>> {
        let at = expr.at;
        let (value, place) = (self.value(source)?, self.place(target)?);
        let Some(operator) = operator else {
            self.store(&place, value, at)?;
            return Ok(Value::Address(place));
        };
        let old = self.read(&place, target.ty, at)?;
        let ty = match operator {
            _ if target.ty.is_pointer() => target.ty,
            Operator::Shl | Operator::Shr if self.representation(target.ty, at)?.size() < 4 => self.sema.int(),
            Operator::Shl | Operator::Shr => target.ty,
            _ => source.ty,
        };
        let new = self.binary(operator, self.convert(old.clone(), target.ty, ty, at)?, value, ty, at)?;
        self.store(&place, self.convert(new, ty, target.ty, at)?, at)?;
        Ok(if expr.is_prvalue() { old } else { Value::Address(place) })
    }
}

/// Whether it has a result object, which it initializes in place ([basic.lval]).
pub fn is_object_prvalue(expr: &Expr) -> bool {
    expr.is_prvalue() && (expr.ty.is_class() || expr.ty.is_array())
}

/// The class that `ty` is or points to.
pub fn class_of<'a>(ty: Ty<'a>, at: At) -> Answer<&'a Class<'a>> {
    ty.non_pointer().class().or_undecided(at, "this constant is of no class")
}
