//! Constant expressions ([expr.const]): an interpreter of checked code.
//!
//! Each evaluation has its own [`Machine`]. A variable that is usable in constant expressions is evaluated by
//! another machine when it is first read, and its value is kept.
//!
//! Invariant: what the standard calls no constant is ill-formed, since substitution can see that. What is not
//! modelled here, or passes a limit, is undecided.

mod arithmetic;
mod builtin;
mod call;
mod exchange;
mod expression;
mod heap;
mod memory;
mod object;
mod statement;

use std::cell::RefCell;
use std::rc::Rc;

use call::Frame;
use hashbrown::HashMap;
use memory::{Object, Place, Root, Value};
use statement::Label;

use crate::sema::prelude::*;
use crate::sema::roots::Defined;

/// How many statements and initializers one evaluation may run.
const MAX_STEPS: u32 = 1 << 20;
/// A checker goes on for long enough to tell an endless loop from a long one.
const MAX_CHECKED_STEPS: u32 = 1 << 25;
/// clang takes at least one of its steps for each, and allows as many.
const MAX_TURNS: u32 = 1 << 20;
const MAX_CALL_DEPTH: u32 = 512;

/// The values of variables. That of a reference is its referent's address.
#[derive(Default)]
pub struct Store<'a> {
    variables: RefCell<HashMap<&'a Variable<'a>, Answer<Value<'a>>>>,
}

impl<'a> Sema<'a> {
    /// The value of a prvalue, or the address of a glvalue.
    pub fn evaluate(&self, expr: &'a Expr<'a>) -> Answer<Constant<'a>> {
        if expr.ty.is_dependent() {
            return dependent(expr.at);
        }
        if let ExprKind::Constant(constant) = expr.kind {
            return Ok(constant);
        }
        let value = Machine::new(self).run(expr)?;
        if expr.is_prvalue() {
            self.export_value(&value, expr.ty, expr.at)
        } else {
            self.export_scalar(&value, expr.at)
        }
    }

    /// The variables and functions whose addresses are in the variable's first value. It is ill-formed unless that
    /// is a constant ([basic.start.static]).
    pub fn pointees(&self, variable: &'a Variable<'a>) -> Answer<Vec<Defined<'a>>> {
        let (ty, at) = (self.variable_type(variable)?, variable.at);
        let initializer = self.initializer(variable)?.or_ill_formed(at, "this variable has no known value")?;
        let mut open = vec![self.nested(at, || Machine::new(self).run_initializer(variable, ty, initializer))?];
        let mut found = Vec::new();
        while let Some(value) = open.pop() {
            match value {
                Value::Function(function) => found.push(Defined::Function(function)),
                Value::Address(place) => match place.root {
                    Root::Variable(other) if other != variable => found.push(Defined::Variable(other)),
                    _ => {}
                },
                Value::Aggregate(parts) => open.extend(parts.iter().rev().cloned()),
                _ => {}
            }
        }
        Ok(found)
    }

    /// The value of a prvalue of integral or enumeration type.
    pub(in crate::sema) fn evaluate_integer(&self, expr: &'a Expr<'a>) -> Answer<i128> {
        match expr.kind {
            ExprKind::Constant(Constant::Integer(value)) => Ok(value),
            _ => Machine::new(self).run(expr)?.integer(expr.at),
        }
    }

    /// The value of a variable whose lifetime began outside the evaluation that reads it at `at`.
    fn constant_variable(&self, variable: &'a Variable<'a>, at: At) -> Answer<Value<'a>> {
        let variables = &self.constants.variables;
        if let Some(known) = variables.borrow().get(variable) {
            return known.clone();
        }
        let ty = self.variable_type(variable)?;
        if ty.is_dependent() {
            return dependent(at);
        }
        let is_constexpr = variable.has(Specifier::CONSTEXPR);
        let is_const_integer = ty.cv == Cv::CONST && ty.is_integral_or_enum();
        if variable.storage == Storage::Parameter || !(is_constexpr || is_const_integer || ty.is_reference()) {
            return ill_formed(at, "this variable is not usable in constant expressions");
        }
        let initializer = self.initializer(variable).hard()?.or_ill_formed(at, "this variable has no known value")?;
        variables.borrow_mut().insert(variable, ill_formed(at, "this variable is read before it is initialized"));
        let value = self.nested(at, || Machine::new(self).run_initializer(variable, ty, initializer));
        let value = if is_constexpr { value.hard() } else { value };
        match value {
            Err(Fail { kind: FailKind::Circular, .. }) => variables.borrow_mut().remove(variable),
            _ => variables.borrow_mut().insert(variable, value.clone()),
        };
        value
    }
}

struct Machine<'s, 'a> {
    sema: &'s Sema<'a>,
    /// Outside all calls it is empty.
    frame: Frame<'a>,
    depth: u32,
    steps: u32,
    turns: u32,
    /// The variable whose initializer this is, and its storage.
    subject: Option<(&'a Variable<'a>, Rc<Object<'a>>)>,
    /// What ends with a block that is open, and what with a full-expression.
    scoped: Vec<Rc<Object<'a>>>,
    temporaries: Vec<Rc<Object<'a>>>,
    /// Whether a temporary made now lives as long as the variable being initialized ([class.temporary]).
    extends: bool,
    /// The objects whose constructors or destructors are running, which decides their dynamic type.
    unfinished: Vec<Place<'a>>,
    allocations: Vec<Rc<Object<'a>>>,
    /// The label that a `switch` is jumping to.
    seeking: Option<Label>,
}

impl<'s, 'a> Machine<'s, 'a> {
    fn new(sema: &'s Sema<'a>) -> Self {
        Self {
            sema,
            frame: Frame::default(),
            depth: 0,
            steps: 0,
            turns: 0,
            subject: None,
            scoped: Vec::new(),
            temporaries: Vec::new(),
            extends: false,
            unfinished: Vec::new(),
            allocations: Vec::new(),
            seeking: None,
        }
    }

    fn run(&mut self, expr: &'a Expr<'a>) -> Answer<Value<'a>> {
        let value = self.full_expression(expr.at, |machine| machine.value(expr))?;
        self.check_leaks(expr.at)?;
        Ok(value)
    }

    fn run_initializer(&mut self, variable: &'a Variable<'a>, ty: Ty<'a>, expr: &'a Expr<'a>) -> Answer<Value<'a>> {
        if ty.is_scalar() {
            let value = self.run(expr)?;
            return if value.dangles() { ill_formed(expr.at, "this points to a temporary") } else { Ok(value) };
        }
        let object = Object::new(ty);
        self.subject = Some((variable, object.clone()));
        self.extends = true;
        self.full_expression(expr.at, |machine| machine.initialize(&Place::new(Root::Variable(variable)), expr))?;
        self.check_leaks(expr.at)?;
        self.scoped.iter().for_each(|extended| extended.freeze());
        Ok(object.end())
    }

    fn step(&mut self, at: At) -> Answer<()> {
        self.steps += 1;
        let most = if self.sema.checks_assertions.get() { MAX_CHECKED_STEPS } else { MAX_STEPS };
        if self.steps > most { undecided(at, "a constant expression has passed the limit of steps") } else { Ok(()) }
    }

    /// Counts a call, or one round of a loop.
    fn turn(&mut self, at: At) -> Answer<()> {
        self.turns += 1;
        if self.turns > MAX_TURNS { runaway(at, "a constant expression runs past the limit") } else { Ok(()) }
    }
}
