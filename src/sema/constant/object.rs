//! Initializing and destroying objects ([dcl.init], [basic.life]), and finding their subobjects.
//!
//! Invariant: a prvalue of class or array type is evaluated into its result object, so `this` in a constructor
//! is the address that the object keeps.

use std::mem;
use std::rc::Rc;

use super::Machine;
use super::expression::{class_of, is_object_prvalue};
use super::memory::{Object, Place, Value, checked_length};
use crate::sema::prelude::*;

impl<'a> Machine<'_, 'a> {
    /// Initializes the object at `place` from a prvalue, or the reference there from a glvalue.
    pub(super) fn initialize(&mut self, place: &Place<'a>, expr: &'a Expr<'a>) -> Answer<()> {
        let (ty, at) = (expr.ty, expr.at);
        self.step(at)?;
        if ty.is_dependent() {
            return dependent(at);
        }
        crate::with_stack(|| match expr.kind {
            ExprKind::Aggregate { elements, filler } => self.initialize_aggregate(place, ty, elements, filler, at),
            ExprKind::Union(field, value) => {
                let class = class_of(ty, at)?;
                self.initialize_member(place, class, &self.field(place, class, field, at)?, value)
            }
            ExprKind::InitializerList(array) => {
                let length = array.ty.length().or_undecided(at, "this list has no length")?;
                let first = self.place(array)?.element(0, length);
                self.store(place, Value::aggregate(vec![first.into(), Value::Integer(length.into())]), at)
            }
            ExprKind::Construct { constructor, arguments, zeroes } => {
                if zeroes {
                    self.store(place, self.zero(ty, at)?, at)?;
                }
                self.each_element(place, ty, at, &mut |machine, place| {
                    machine.construct(place, constructor, arguments, at)
                })
            }
            _ if !is_object_prvalue(expr) => self.initialize_by_value(place, expr),
            ExprKind::Call { .. } | ExprKind::IndirectCall { .. } => self.call(expr, Some(place)).map(drop),
            ExprKind::Adjust(inner) | ExprKind::DefaultArgument(inner) | ExprKind::DefaultMember(inner) => {
                self.initialize(place, inner)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.initialize(place, chosen)
            }
            ExprKind::Binary(Operator::Comma, left, right) => {
                self.discard(left).and_then(|_| self.initialize(place, right))
            }
            _ => self.initialize_by_value(place, expr),
        })
    }

    fn initialize_by_value(&mut self, place: &Place<'a>, expr: &'a Expr<'a>) -> Answer<()> {
        let value = self.value(expr)?;
        self.store(place, value, expr.at)
    }

    pub(super) fn initialize_aggregate(
        &mut self,
        place: &Place<'a>,
        ty: Ty<'a>,
        elements: Exprs<'a>,
        filler: Option<&'a Expr<'a>>,
        at: At,
    ) -> Answer<()> {
        let length = match *ty.kind() {
            Type::Class(class) => {
                let mut elements = elements.iter().enumerate();
                return elements.try_for_each(|(index, element)| {
                    self.initialize_member(place, class, &self.part(place, class, index)?, element)
                });
            }
            Type::Array(_, Bound::Known(length)) | Type::Vector(_, length) => length,
            _ => elements.len() as u64,
        };
        let mut initializers = elements.iter().copied().chain(filler.into_iter().cycle()).zip(0..length);
        if let Some(&Expr { kind: ExprKind::Zero, .. }) = filler {
            self.store(place, self.zero(ty, at)?, at)?;
            return initializers
                .take(elements.len())
                .try_for_each(|(element, index)| self.initialize(&place.element(index, length), element));
        }
        initializers.try_for_each(|(element, index)| self.initialize(&place.element(index, length), element))
    }

    /// Initializes `member` of an aggregate, which is `*this` in a default member initializer.
    fn initialize_member(
        &mut self,
        owner: &Place<'a>,
        class: &'a Class<'a>,
        member: &Place<'a>,
        expr: &'a Expr<'a>,
    ) -> Answer<()> {
        if !matches!(expr.kind, ExprKind::DefaultMember(_)) {
            return self.initialize(member, expr);
        }
        let (mut this, mut class) = (owner.clone(), class);
        while let Some(holder) = self.sema.anonymous_field(class)? {
            this.path.pop();
            class = holder.class;
        }
        let outer = self.frame.this.replace(Rc::new(this));
        let done = self.initialize(member, expr);
        self.frame.this = outer;
        done
    }

    /// Visits the object at `place`, or the innermost elements if it is an array.
    fn each_element(
        &mut self,
        place: &Place<'a>,
        ty: Ty<'a>,
        at: At,
        visit: &mut dyn FnMut(&mut Self, &Place<'a>) -> Answer<()>,
    ) -> Answer<()> {
        self.step(at)?;
        let Some((element, length)) = ty.element().zip(ty.length()) else { return visit(self, place) };
        (0..length).try_for_each(|index| self.each_element(&place.element(index, length), element, at, visit))
    }

    /// Zero-initialization.
    pub(super) fn zero(&self, ty: Ty<'a>, at: At) -> Answer<Value<'a>> {
        let zero = |ty| self.sema.nested(at, || self.zero(ty, at));
        Ok(match *ty.kind() {
            Type::Array(element, Bound::Known(length)) | Type::Vector(element, length) => {
                Value::aggregate(vec![zero(element)?; checked_length(length, at)?])
            }
            Type::Complex(part) => Value::aggregate(vec![zero(part)?; 2]),
            Type::Class(class) => {
                let part =
                    |(index, ty)| if class.is_union() && index > 0 { Ok(Value::Indeterminate) } else { zero(ty) };
                Value::aggregate(self.sema.part_types(class)?.into_iter().enumerate().map(part).collect::<Answer<_>>()?)
            }
            _ if ty.is_floating() => Value::Float(0.0),
            _ if ty.is_integral_or_enum() => Value::Integer(0),
            _ if ty.is_scalar() => Value::Null,
            _ => Value::Indeterminate,
        })
    }

    /// A direct base of an object of `class`, or past those a field.
    pub(super) fn part(&self, object: &Place<'a>, class: &'a Class<'a>, index: usize) -> Answer<Place<'a>> {
        let step = self.sema.class_step(class, index)?;
        Ok(object.then(step.index, step.count, step.kind))
    }

    /// `field` may be in an anonymous union, and through a pointer to member in a base or a derived class.
    pub(super) fn field(
        &self,
        object: &Place<'a>,
        class: &'a Class<'a>,
        field: &'a Field<'a>,
        at: At,
    ) -> Answer<Place<'a>> {
        let index = self.sema.definition(field.class)?.bases.len() + field.index;
        if field.class == class {
            return self.part(object, class, index);
        }
        let owner = match self.sema.anonymous_field(field.class)? {
            Some(holder) => self.field(object, class, holder, at)?,
            None => self.viewed_as(object, class, field.class, at)?,
        };
        self.part(&owner, field.class, index)
    }

    /// The base of an object of `class`, or the object derived from it, whose class is `wanted`.
    pub(super) fn viewed_as(
        &self,
        object: &Place<'a>,
        class: &'a Class<'a>,
        wanted: &'a Class<'a>,
        at: At,
    ) -> Answer<Place<'a>> {
        let (mut place, mut class) = (object.clone(), class);
        while class != wanted && !self.sema.derives(class, wanted)? {
            (place, class) = place.derived().or_ill_formed(at, "this object has no such member")?;
        }
        for index in self.sema.base_path(class, wanted, false, at)?.0 {
            place = self.part(&place, class, index)?;
            class = self.sema.definition(class)?.bases[index].class;
        }
        Ok(place)
    }

    /// [conv.rval]
    pub(super) fn materialize(&mut self, expr: &'a Expr<'a>) -> Answer<Place<'a>> {
        let object = Object::new(expr.ty);
        let place = object.place();
        self.initialize(&place, expr)?;
        if self.extends { &mut self.scoped } else { &mut self.temporaries }.push(object);
        Ok(place)
    }

    /// Does `work`, and then destroys the temporaries that it has made.
    pub(super) fn full_expression<T>(&mut self, at: At, work: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        let mark = self.temporaries.len();
        let result = work(self)?;
        while self.temporaries.len() > mark
            && let Some(temporary) = self.temporaries.pop()
        {
            self.end(&temporary, at)?;
        }
        Ok(result)
    }

    /// Does `work` with temporaries extended or not.
    pub(super) fn extending<T>(&mut self, extends: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.extends, extends);
        let result = work(self);
        self.extends = outer;
        result
    }

    pub(super) fn end(&mut self, object: &Rc<Object<'a>>, at: At) -> Answer<()> {
        if object.ty.innermost().is_class() {
            self.destroy(&object.place(), object.ty, at)?;
        }
        object.end();
        Ok(())
    }

    /// Runs the destructors of the object at `place` and of its subobjects ([class.dtor]).
    pub(super) fn destroy(&mut self, place: &Place<'a>, ty: Ty<'a>, at: At) -> Answer<()> {
        let sema = self.sema;
        let Some(class) = ty.innermost().class() else { return Ok(()) };
        let destructor = sema.destructor(class)?;
        if sema.is_trivial(destructor)? {
            return Ok(());
        }
        self.step(at)?;
        if let Some((element, length)) = ty.element().zip(ty.length()) {
            return (0..length).rev().try_for_each(|index| self.destroy(&place.element(index, length), element, at));
        }
        self.run_special(place, destructor, &[], at)?;
        let parts = if class.is_union() { List::new() } else { sema.part_types(class)? };
        let mut parts =
            parts.into_iter().enumerate().rev().filter(|(_, ty)| !ty.class().is_some_and(Class::is_anonymous));
        sema.nested(at, || parts.try_for_each(|(index, ty)| self.destroy(&self.part(place, class, index)?, ty, at)))
    }
}
