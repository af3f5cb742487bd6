//! Calls ([expr.call]), of constructors and destructors too.
//!
//! Invariant: arguments are evaluated in the caller's frame, and parameters end with the caller's
//! full-expression, as in the Itanium ABI. The caller's frame is back when a call ends, even if it has failed.

use std::mem;
use std::rc::Rc;

use super::expression::class_of;
use super::memory::{Place, Root, Value};
use super::statement::Flow;
use super::{MAX_CALL_DEPTH, Machine};
use crate::sema::prelude::*;

#[derive(Default)]
pub struct Frame<'a> {
    pub function: Option<&'a Function<'a>>,
    pub this: Option<Rc<Place<'a>>>,
    /// For a lambda, its closure object and type.
    pub closure: Option<(Rc<Place<'a>>, &'a Class<'a>)>,
    /// The address of each variable in scope, or of its referent.
    pub locals: Vec<(&'a Variable<'a>, Value<'a>)>,
    /// The result object, if the function returns a class.
    pub result: Option<Place<'a>>,
}

impl<'a> Machine<'_, 'a> {
    /// Evaluates a `Call` or `IndirectCall`, into `result` if it is a prvalue of class type.
    pub(super) fn call(&mut self, expr: &'a Expr<'a>, result: Option<&Place<'a>>) -> Answer<Value<'a>> {
        self.extending(false, |machine| machine.dispatch(expr, result))
    }

    fn dispatch(&mut self, expr: &'a Expr<'a>, result: Option<&Place<'a>>) -> Answer<Value<'a>> {
        let (sema, at) = (self.sema, expr.at);
        let (mut function, object, arguments, is_virtual) = match expr.kind {
            ExprKind::Call { function, object, arguments, is_virtual } => (function, object, arguments, is_virtual),
            ExprKind::IndirectCall { callee, object, arguments } => match self.value(callee)? {
                Value::Function(function) => (function, object, arguments, sema.is_virtual(function)?),
                _ => return ill_formed(at, "this function is not known"),
            },
            _ => return undecided(at, "this is no call"),
        };
        let mut this = None;
        if let Some(object) = object {
            let (mut place, mut class) = (self.place(object)?, class_of(object.ty, at)?);
            if is_virtual {
                (place, class) = self.most_derived(place, class, at)?;
                function = self.overrider(class, function, at)?;
            }
            if let Some(wanted) = function.class().filter(|&wanted| wanted != class) {
                place = Rc::new(self.viewed_as(&place, class, wanted, at)?);
            }
            this = Some((place, sema.class_type(function.class().unwrap_or(class))));
        }
        match (function.key, this, arguments) {
            (Key::Destructor, Some((place, ty)), _) => self.destroy(&place, ty, at).map(|()| Value::Indeterminate),
            (Key::Operator(Operator::Assign), Some((place, ty)), &[source])
                if function.is_defaulted() && sema.is_trivial(function)? =>
            {
                self.copy_trivially(&place, source, ty, at)?;
                Ok(Value::Address(place))
            }
            (Key::Operator(operator @ (Operator::New | Operator::Delete)), None, &[first, ..])
                if function.class().is_none() =>
            {
                self.allocator_call(operator, first, at)
            }
            (_, this, _) => {
                let mut frame = Frame { result: result.cloned(), ..Frame::default() };
                match this.map(|(place, _)| place) {
                    place if function.is_lambda() => frame.closure = place.zip(function.class()),
                    place => frame.this = place,
                }
                self.invoke(function, frame, arguments, at)
            }
        }
    }

    /// The object that decides a virtual call, and its class ([class.cdtor]).
    fn most_derived(
        &self,
        mut place: Rc<Place<'a>>,
        mut class: &'a Class<'a>,
        at: At,
    ) -> Answer<(Rc<Place<'a>>, &'a Class<'a>)> {
        if matches!(place.root, Root::Unknown) {
            return ill_formed(at, "the dynamic type of this object is not known");
        }
        while !self.unfinished.iter().any(|other| other.is(&place))
            && let Some((outer, derived)) = place.derived()
        {
            (place, class) = (Rc::new(outer), derived);
        }
        Ok((place, class))
    }

    fn overrider(&self, class: &'a Class<'a>, function: &'a Function<'a>, at: At) -> Answer<&'a Function<'a>> {
        if function.key == Key::Destructor {
            return self.sema.destructor(class);
        }
        let overrider = self.sema.final_overrider(class, function)?;
        if self.sema.result_type(overrider)? != self.sema.result_type(function)? {
            return undecided(at, "a covariant result is not modelled in constants");
        }
        Ok(overrider)
    }

    fn copy_trivially(&mut self, target: &Place<'a>, source: &'a Expr<'a>, ty: Ty<'a>, at: At) -> Answer<()> {
        let source = self.place(source)?;
        if self.sema.is_empty_class(class_of(ty, at)?)? {
            Ok(())
        } else {
            self.store(target, self.read(&source, ty, at)?, at)
        }
    }

    pub(super) fn construct(
        &mut self,
        place: &Place<'a>,
        constructor: &'a Function<'a>,
        arguments: Exprs<'a>,
        at: At,
    ) -> Answer<()> {
        let sema = self.sema;
        let class = constructor.class().or_undecided(at, "this constructor has no class")?;
        if constructor.is_defaulted() && sema.is_trivial(constructor)? {
            let Some(source) = arguments.first() else { return Ok(()) };
            return self.extending(false, |machine| machine.copy_trivially(place, source, sema.class_type(class), at));
        }
        if sema.definition(class)?.bases.iter().any(|base| base.is_virtual) {
            return ill_formed(at, "a class with a virtual base is no literal type");
        }
        self.run_special(place, constructor, arguments, at)
    }

    /// Runs a constructor, or the body of a destructor.
    pub(super) fn run_special(
        &mut self,
        place: &Place<'a>,
        function: &'a Function<'a>,
        arguments: Exprs<'a>,
        at: At,
    ) -> Answer<()> {
        let frame = Frame { this: Some(Rc::new(place.clone())), ..Frame::default() };
        self.unfinished.push(place.clone());
        let done = self.extending(false, |machine| machine.invoke(function, frame, arguments, at));
        self.unfinished.pop();
        done.map(drop)
    }

    fn invoke(
        &mut self,
        function: &'a Function<'a>,
        mut frame: Frame<'a>,
        arguments: Exprs<'a>,
        at: At,
    ) -> Answer<Value<'a>> {
        let sema = self.sema;
        if !sema.is_constexpr(function)? {
            return ill_formed(at, "this function is not `constexpr`");
        }
        if self.depth == MAX_CALL_DEPTH {
            return runaway(at, "calls in a constant expression nest past the limit");
        }
        self.turn(at)?;
        // The arguments come first: most calls that are no constants are found out without the body.
        let mut addresses = List::new();
        for argument in arguments {
            addresses.push(if argument.is_prvalue() {
                self.materialize(argument)?.into()
            } else {
                self.value(argument)?
            });
        }
        let body = sema.body(function).hard()?.or_ill_formed(at, "this function is not defined")?;
        frame.function = Some(function);
        frame.locals.extend(body.parameters.iter().copied().zip(addresses));
        let caller = mem::replace(&mut self.frame, frame);
        self.depth += 1;
        let flow = sema.nested(at, || self.run_body(function, body, at));
        self.depth -= 1;
        self.frame = caller;
        match flow? {
            Flow::Return(value) => Ok(value),
            _ if matches!(function.key, Key::Constructor | Key::Destructor)
                || sema.result_type(function)?.is_void() =>
            {
                Ok(Value::Indeterminate)
            }
            _ => ill_formed(at, "this function ends without a `return`"),
        }
    }

    fn run_body(&mut self, function: &'a Function<'a>, body: &'a Body<'a>, at: At) -> Answer<Flow<'a>> {
        for &(subobject, initializer) in body.initializers {
            let initializer = initializer.map_err(|(fail, _)| fail).hard()?;
            let (this, class) =
                self.frame.this.as_deref().zip(function.class()).or_undecided(at, "this constructor has no object")?;
            let place = match subobject {
                Subobject::Whole => this.clone(),
                Subobject::Base(index) => self.part(this, class, index)?,
                Subobject::Field(field) => self.field(this, class, field, at)?,
                Subobject::VirtualBase(_) => return ill_formed(at, "a class with a virtual base is no literal type"),
            };
            self.full_expression(at, |machine| machine.initialize(&place, initializer))?;
        }
        self.block(std::slice::from_ref(&body.statement), at)
    }
}
