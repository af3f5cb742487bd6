//! Between the evaluator's values and the [`Constant`]s that template arguments hold.
//!
//! Invariant: template-argument-equivalent values ([temp.type]) become equal constants. A class is spelled out
//! in full, however little of it was written.

use super::memory::{Place, Root, Step, StepKind, Value, checked_length};
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(super) fn export_value(&self, value: &Value<'a>, ty: Ty<'a>, at: At) -> Answer<Constant<'a>> {
        let part = |index: usize, ty| self.nested(at, || self.export_value(value.part(index as u64), ty, at));
        let parts: Answer<Vec<_>> = match *ty.kind() {
            Type::Class(class) => {
                let export = |(index, ty)| match (self.class_step(class, index)?.kind, value.part(index as u64)) {
                    (StepKind::Field(field), _) if field.is_padding() => Ok(Constant::Indeterminate),
                    (_, Value::Indeterminate) if class.is_union() => Ok(Constant::Indeterminate),
                    _ => part(index, ty),
                };
                self.part_types(class)?.into_iter().enumerate().map(export).collect()
            }
            Type::Array(element, Bound::Known(length)) | Type::Vector(element, length) => {
                (0..checked_length(length, at)?).map(|index| part(index, element)).collect()
            }
            _ if ty.is_void() => return Ok(Constant::Indeterminate),
            _ => return self.export_scalar(value, at),
        };
        Ok(Constant::Aggregate(self.slice(&parts?)))
    }

    pub(super) fn export_scalar(&self, value: &Value<'a>, at: At) -> Answer<Constant<'a>> {
        match *value {
            Value::Integer(value) => Ok(Constant::Integer(value)),
            Value::Float(value) => Ok(Constant::Float(value.to_bits())),
            Value::Null => Ok(Constant::Null),
            Value::Function(function) => Ok(Constant::Function(function)),
            Value::Field(field) => Ok(Constant::Field(field)),
            Value::Address(_) if value.dangles() => ill_formed(at, "this points to a temporary"),
            Value::Address(ref place) => self.export_address(place, at),
            Value::Indeterminate => ill_formed(at, "a part of this constant is not initialized"),
            Value::Aggregate(_) => undecided(at, "a constant of this type is not modelled"),
        }
    }

    fn export_address(&self, place: &Place<'a>, at: At) -> Answer<Constant<'a>> {
        match place.root {
            Root::Variable(variable) if variable.storage == Storage::Static && !place.is_past => {
                let path: Option<List<u32>> = place.path.iter().map(|step| step.index.try_into().ok()).collect();
                Ok(Constant::Address(variable, self.slice(&path.or_undecided(at, "this index is past the limit")?)))
            }
            Root::Variable(Variable { storage: Storage::Automatic | Storage::Parameter, .. }) | Root::Unknown => {
                ill_formed(at, "this address is no constant")
            }
            _ => undecided(at, "this address is not that of a part of a variable"),
        }
    }

    pub(super) fn import_value(&self, constant: Constant<'a>, at: At) -> Answer<Value<'a>> {
        Ok(match constant {
            Constant::Integer(value) => Value::Integer(value),
            Constant::Float(bits) => Value::Float(f64::from_bits(bits)),
            Constant::Null => Value::Null,
            Constant::Function(function) => Value::Function(function),
            Constant::Field(field) => Value::Field(field),
            Constant::Address(variable, path) => self.import_address(variable, path, at)?.into(),
            Constant::Aggregate(parts) => {
                let parts = parts.iter().map(|&part| crate::with_stack(|| self.import_value(part, at)));
                Value::aggregate(parts.collect::<Answer<_>>()?)
            }
            Constant::Indeterminate => Value::Indeterminate,
        })
    }

    fn import_address(&self, variable: &'a Variable<'a>, path: &[u32], at: At) -> Answer<Place<'a>> {
        let (mut place, mut ty) = (Place::new(Root::Variable(variable)), self.variable_type(variable)?);
        for &index in path {
            let (step, inner) = match ty.class() {
                Some(class) => {
                    (self.class_step(class, index as usize)?, self.part_types(class)?.get(index as usize).copied())
                }
                None => (
                    Step { index: index.into(), count: ty.length().unwrap_or(u64::MAX), kind: StepKind::Element },
                    ty.element(),
                ),
            };
            place.path.push(step);
            ty = inner.or_undecided(at, "this address leads to no subobject")?;
        }
        Ok(place)
    }
}
