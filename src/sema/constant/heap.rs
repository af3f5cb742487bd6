//! Storage that a constant expression allocates, by `new` or through `std::allocator` ([expr.const]).
//!
//! Invariant: all of it is freed before the evaluation ends, or that is no constant.

use std::rc::Rc;

use super::Machine;
use super::memory::{Object, Place, Root, Value};
use crate::sema::prelude::*;

impl<'a> Machine<'_, 'a> {
    pub(super) fn new_expression(&mut self, new: &'a New<'a>, expr: &Expr<'a>) -> Answer<Value<'a>> {
        let at = expr.at;
        let ty = expr.ty.pointee().or_undecided(at, "this `new` gives no pointer")?;
        if new.allocation.class().is_some() {
            return ill_formed(at, "a class's own `operator new` is no constant");
        }
        let place = match (new.placement, new.length) {
            ([], None) => self.allocate(ty),
            ([], Some(length)) => return self.new_array(ty, length, new.initializer, at),
            (&[address], None) if address.ty.is_pointer() && self.is_in_library() => {
                Rc::unwrap_or_clone(self.place(address)?)
            }
            (&[address], _) if address.ty.is_pointer() && !self.is_in_library() => {
                return ill_formed(at, "a placement `new` is no constant");
            }
            _ => return undecided(at, "this form of `new` is not modelled in constants"),
        };
        self.extending(false, |machine| machine.initialize(&place, new.initializer))?;
        Ok(place.into())
    }

    fn new_array(
        &mut self,
        element: Ty<'a>,
        length: &'a Expr<'a>,
        initializer: &'a Expr<'a>,
        at: At,
    ) -> Answer<Value<'a>> {
        let length = u64::try_from(self.integer(length)?).ok().or_ill_formed(at, "this array's length is negative")?;
        let ty = self.sema.array(element, Bound::Known(length));
        let place = self.allocate(ty);
        match initializer.kind {
            ExprKind::Aggregate { elements, .. } if elements.len() as u64 > length => {
                return ill_formed(at, "this array is too short");
            }
            ExprKind::Aggregate { elements, filler: None } if (elements.len() as u64) < length => {
                return undecided(at, "an array that is longer than its list is not modelled in constants");
            }
            ExprKind::Aggregate { elements, filler } => self.initialize_aggregate(&place, ty, elements, filler, at)?,
            _ => self.initialize(&place, self.sema.alloc(Expr { ty, ..*initializer }))?,
        }
        Ok(place.element(0, length).into())
    }

    pub(super) fn delete_expression(
        &mut self,
        operand: &'a Expr<'a>,
        deallocation: &'a Function<'a>,
        at: At,
    ) -> Answer<Value<'a>> {
        if deallocation.class().is_some() {
            return ill_formed(at, "a class's own `operator delete` is no constant");
        }
        if let Value::Address(place) = self.value(operand)? {
            let object = self.release(&place, at)?;
            if object.ty.is_array() != (deallocation.key == Key::Operator(Operator::DeleteArray)) {
                return ill_formed(at, "this `delete` does not match its `new`");
            }
            self.end(&object, at)?;
        }
        Ok(Value::Indeterminate)
    }

    /// A call of the global `operator new` or `operator delete`, which only `std::allocator` may make.
    pub(super) fn allocator_call(&mut self, operator: Operator, argument: &'a Expr<'a>, at: At) -> Answer<Value<'a>> {
        let element = self.allocated_type().or_ill_formed(at, "this function is not `constexpr`")?;
        if operator == Operator::Delete {
            let place = self.place(argument)?;
            self.release(&place, at)?.end();
            return Ok(Value::Indeterminate);
        }
        let length = self.integer(argument)? as u64 / self.sema.size_of(element, at)?.max(1);
        Ok(self.allocate(self.sema.array(element, Bound::Known(length))).element(0, length).into())
    }

    /// `T`, if a member of `std::allocator<T>` is running.
    pub(super) fn allocated_type(&self) -> Option<Ty<'a>> {
        let (template, arguments) = self.frame.function?.class()?.specializes()?;
        arguments.first()?.ty().filter(|_| self.sema.text(template.name) == b"allocator" && self.is_in_library())
    }

    /// Whether the running function is declared within a namespace named `std`.
    fn is_in_library(&self) -> bool {
        let syntax = &self.sema.syntax;
        let innermost = self.frame.function.map(|function| function.env.namespace());
        innermost.into_iter().flat_map(|id| syntax.enclosing(id)).any(|id| syntax.namespace(id).name == sym::STD)
    }

    fn allocate(&mut self, ty: Ty<'a>) -> Place<'a> {
        let object = Object::new(ty);
        self.allocations.push(object.clone());
        object.place()
    }

    fn release(&mut self, place: &Place<'a>, at: At) -> Answer<Rc<Object<'a>>> {
        let is_target = |object: &Rc<Object<'a>>| matches!(&place.root, Root::Object(root) if Rc::ptr_eq(root, object));
        let index = self.allocations.iter().rposition(is_target).filter(|_| place.position().1 == 0);
        Ok(self.allocations.remove(index.or_ill_formed(at, "this frees what was not allocated")?))
    }

    pub(super) fn check_leaks(&self, at: At) -> Answer<()> {
        if self.allocations.is_empty() {
            Ok(())
        } else {
            ill_formed(at, "a constant expression must free what it allocates")
        }
    }
}
