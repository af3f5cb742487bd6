//! What a function, or the body of a kernel loop, does with one variable: whether it writes it, and which of the pointers
//! in it it follows.
//!
//! Each expression gets the *origins* that it may designate or point to. References and local pointers pass them on, and
//! a callee is walked once for each set of origins in its arguments. Where an address goes anywhere else, it *escapes*.
//!
//! Invariant: if nothing is written and nothing escapes, the variable is as it was. Followed pointers may be missed.

use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Builder;
use super::uses::is_devirtualized;
use crate::sema::Sema;
use crate::sema::model::{Class, Expr, ExprKind, Function, Statement, Storage, Ty, Variable};
use crate::syntax::ast::{At, Key, Operator};

/// Offsets are in bytes from the start of the variable, if they are known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Variable(Option<u64>),
    /// A copy of that part, which the body has made.
    Copy(Option<u64>),
    /// What the pointer at this offset points to.
    Target(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    place: Place,
    /// The expression designates a local pointer to the place.
    is_held: bool,
}

type Origins = SmallVec<[Origin; 2]>;

/// What happens at a token of the body, and where, if that is in a callee.
#[derive(Clone, Copy)]
pub struct Event {
    pub at: At,
    pub within: Option<At>,
    pub kind: EventKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// With the operator of a compound assignment.
    Write(Option<Operator>),
    /// A container whose elements are in the host's memory gives one away.
    Element,
}

#[derive(Default)]
pub struct Usage {
    pub events: Vec<Event>,
    pub escapes: bool,
    /// A reference, a pointer or a lambda gives it another name.
    pub has_alias: bool,
    /// The result may designate it, or point into it.
    pub is_returned: bool,
    /// The offsets of the pointers that are followed.
    pub followed: BTreeSet<u64>,
}

/// One walk over a function.
#[derive(Default)]
struct Frame<'a> {
    this: Origins,
    variables: HashMap<&'a Variable<'a>, Origins>,
    events: Vec<Event>,
    result: Origins,
}

pub struct Flow<'f, 'b, 'a> {
    builder: &'f Builder<'b, 'a>,
    sema: &'f Sema<'a>,
    /// What the variable means, if it is a structured binding.
    binding: Option<&'a Expr<'a>>,
    variable: Option<&'a Variable<'a>>,
    frame: Frame<'a>,
    /// By the origins of the object and of each argument.
    calls: HashMap<(&'a Function<'a>, Vec<Origins>), Rc<Frame<'a>>>,
    usage: Usage,
}

fn origin(place: Place) -> Origin {
    Origin { place, is_held: false }
}

impl Origin {
    fn moved(self, by: Option<u64>) -> Self {
        let sum = |offset: Option<u64>| Some(offset? + by?);
        match self.place {
            _ if self.is_held => self,
            Place::Variable(offset) => origin(Place::Variable(sum(offset))),
            Place::Copy(offset) => origin(Place::Copy(sum(offset))),
            Place::Target(_) => self,
        }
    }

    /// What the pointer or reference that it designates leads to.
    fn loaded(self) -> Option<Self> {
        match self.place {
            place if self.is_held => Some(origin(place)),
            Place::Variable(offset) | Place::Copy(offset) => offset.map(Place::Target).map(origin),
            Place::Target(_) => None,
        }
    }

    fn is_in_variable(self) -> bool {
        matches!(self.place, Place::Variable(_))
    }
}

fn each_moved(origins: Origins, by: Option<u64>) -> Origins {
    origins.into_iter().map(|own| own.moved(by)).collect()
}

/// What a copy of the objects is.
fn copies(origins: &Origins) -> Origins {
    let copy = |own: &Origin| match own.place {
        Place::Variable(offset) | Place::Copy(offset) if !own.is_held => Some(origin(Place::Copy(offset))),
        _ => None,
    };
    origins.iter().filter_map(copy).collect()
}

impl<'f, 'b, 'a> Flow<'f, 'b, 'a> {
    /// With no variable, it is about `*this`.
    pub fn of(builder: &'f Builder<'b, 'a>, body: &'a Function<'a>, variable: Option<&'a Variable<'a>>) -> Usage {
        let (sema, whole) = (builder.analysis.sema, Origins::from_iter([origin(Place::Variable(Some(0)))]));
        let binding =
            variable.filter(|own| own.storage == Storage::Binding).and_then(|own| sema.initializer(own).ok()?);
        let frame = match variable {
            Some(variable) => Frame { variables: [(variable, whole)].into(), ..Frame::default() },
            None => Frame { this: whole, ..Frame::default() },
        };
        let mut flow = Self { builder, sema, binding, variable, frame, calls: HashMap::new(), usage: Usage::default() };
        flow.body(body);
        let is_returned = flow.frame.result.iter().any(|own| own.is_in_variable());
        Usage { events: flow.frame.events, is_returned, ..flow.usage }
    }

    fn body(&mut self, function: &'a Function<'a>) {
        let Ok(Some(body)) = self.sema.body(function) else { return self.usage.escapes = true };
        for (_, initializer) in body.initializers {
            match *initializer {
                Ok(value) => self.stored(value),
                Err(_) => self.usage.escapes = true,
            }
        }
        self.statement(&body.statement);
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match *statement {
            Statement::Expr(value) | Statement::If(value, ..) | Statement::Switch(value, _) => _ = self.expr(value),
            Statement::Return(Some(value)) => {
                let origins = self.expr(value);
                self.frame.result.extend(origins);
            }
            Statement::Declare(variable)
                if (variable.storage == Storage::Static || self.variable == Some(variable))
                    && self.frame.variables.contains_key(variable) => {}
            Statement::Declare(variable) => match self.sema.initializer(variable) {
                Ok(Some(value)) => {
                    let origins = self.expr(value);
                    self.bind(variable, origins);
                }
                Ok(None) => {}
                Err(_) => self.usage.escapes = true,
            },
            Statement::Asm(_, operands) => operands.iter().filter_map(|own| own.1).for_each(|own| self.stored(own)),
            Statement::Failed(..) => self.usage.escapes = true,
            _ => {}
        }
        crate::with_stack(|| statement.each_inner(&mut |inner| self.statement(inner)));
    }

    fn bind(&mut self, variable: &'a Variable<'a>, origins: Origins) {
        self.usage.has_alias |= origins.iter().any(|own| own.is_in_variable());
        let is_pointer = self.sema.variable_type(variable).is_ok_and(Ty::is_pointer);
        let origins = if is_pointer { self.held(origins) } else { origins };
        self.frame.variables.insert(variable, origins);
    }

    /// Those of an object that holds a pointer with these origins.
    fn held(&mut self, origins: Origins) -> Origins {
        self.usage.escapes |= origins.iter().any(|own| own.is_held && own.is_in_variable());
        origins.into_iter().filter(|own| !own.is_held).map(|own| Origin { is_held: true, ..own }).collect()
    }

    /// The value goes where it is not followed.
    fn stored(&mut self, value: &'a Expr<'a>) {
        let origins = self.expr(value);
        self.usage.escapes |= origins.iter().any(|own| own.is_in_variable());
    }

    fn access(&mut self, origins: &Origins) {
        for own in origins.iter().filter(|own| !own.is_held) {
            self.usage.followed.extend(if let Place::Target(offset) = own.place { Some(offset) } else { None });
        }
    }

    fn note(&mut self, origins: &Origins, at: At, kind: EventKind) {
        self.access(origins);
        let counts = |own: &Origin| match own.place {
            Place::Variable(_) => !own.is_held,
            Place::Copy(_) => kind == EventKind::Element,
            Place::Target(_) => false,
        };
        self.frame.events.extend(origins.iter().any(counts).then_some(Event { at, within: None, kind }));
    }

    fn expr(&mut self, expr: &'a Expr<'a>) -> Origins {
        crate::with_stack(|| self.origins(expr))
    }

    fn origins(&mut self, expr: &'a Expr<'a>) -> Origins {
        let is_address = expr.ty.is_pointer() || !expr.is_prvalue();
        match expr.kind {
            ExprKind::Adjust(bound) if self.binding.is_some_and(|own| std::ptr::eq(own, bound)) => {
                Origins::from_iter([origin(Place::Variable(Some(0)))])
            }
            ExprKind::Variable(variable) => self.frame.variables.get(variable).cloned().unwrap_or_default(),
            ExprKind::This => self.frame.this.clone(),
            ExprKind::Field(whole, field) => {
                let bases = self.sema.definition(field.class).map_or(0, |definition| definition.bases.len());
                let origins = each_moved(self.expr(whole), self.offset(field.class, bases + field.index));
                if !self.sema.field_type(field).is_ok_and(Ty::is_reference) {
                    return origins;
                }
                self.access(&origins);
                origins.into_iter().filter_map(Origin::loaded).collect()
            }
            ExprKind::Base(derived, index) => {
                let class = derived.ty.non_pointer().class();
                each_moved(self.expr(derived), class.and_then(|class| self.offset(class, index)))
            }
            ExprKind::Read(place) => {
                let origins = self.expr(place);
                self.access(&origins);
                match expr.ty {
                    ty if ty.is_pointer() => origins.into_iter().filter_map(Origin::loaded).collect(),
                    ty if ty.is_scalar() => Origins::new(),
                    _ => copies(&origins),
                }
            }
            ExprKind::Materialize(value) if value.ty.is_pointer() => {
                let origins = self.expr(value);
                self.held(origins)
            }
            ExprKind::Adjust(inner)
            | ExprKind::Decay(inner)
            | ExprKind::Materialize(inner)
            | ExprKind::Unaligned(inner, _)
            | ExprKind::DefaultArgument(inner)
            | ExprKind::Unary(Operator::Star | Operator::Amp | Operator::Plus, inner) => self.expr(inner),
            ExprKind::Convert(inner) if is_address => self.expr(inner),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.expr(condition);
                [self.expr(then), self.expr(otherwise)].into_iter().flatten().collect()
            }
            ExprKind::Binary(Operator::Comma, first, last) => {
                self.expr(first);
                self.expr(last)
            }
            ExprKind::Assign { operator, target, value } => {
                let origins = self.expr(target);
                self.note(&origins, expr.at, EventKind::Write(operator));
                self.stored(value);
                match expr.is_prvalue() {
                    true => origins.into_iter().filter(|_| is_address).filter_map(Origin::loaded).collect(),
                    false => origins,
                }
            }
            ExprKind::Derived(_) | ExprKind::Binary(..) | ExprKind::Runtime(_) if is_address => {
                let mut all = Origins::new();
                expr.each_operand(&mut |operand| all.extend(self.expr(operand)));
                each_moved(all, None)
            }
            ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
                expr.each_operand(&mut |operand| _ = self.expr(operand));
                Origins::new()
            }
            ExprKind::Call { function, object, arguments, is_virtual } => self.call(
                expr,
                Some(function).filter(|_| !is_virtual || is_devirtualized(self.sema, Some(expr))),
                object,
                arguments,
            ),
            ExprKind::Construct { constructor, arguments, .. } => self.call(expr, Some(constructor), None, arguments),
            ExprKind::Builtin(_, arguments) => self.opaque_call(expr, arguments),
            ExprKind::IndirectCall { callee, object, arguments } => {
                let origins = self.expr(callee);
                self.access(&origins);
                self.call(expr, None, object, arguments)
            }
            ExprKind::Aggregate { .. } if let Some(class) = expr.ty.class().filter(|own| own.closure().is_some()) => {
                self.lambda(class);
                Origins::new()
            }
            ExprKind::Statements(statements, value) => {
                statements.iter().for_each(|statement| self.statement(statement));
                value.map(|value| self.expr(value)).unwrap_or_default()
            }
            _ => {
                expr.each_operand(&mut |operand| self.stored(operand));
                Origins::new()
            }
        }
    }

    /// Of the base or field with this index among both.
    fn offset(&self, class: &'a Class<'a>, index: usize) -> Option<u64> {
        Some(self.sema.layout(class).ok()?.offsets.get(index)? / 8)
    }

    /// Its body names the variables around it, so it is walked where it is made.
    fn lambda(&mut self, class: &'a Class<'a>) {
        let (variables, this) = (self.frame.variables.clone(), self.frame.this.clone());
        for capture in class.closure().into_iter().flat_map(|closure| closure.captures) {
            let origins = self.expr(capture.initializer);
            self.usage.has_alias |= class.kernel_loop().is_none() && origins.iter().any(|own| own.is_in_variable());
            match capture.variable {
                Some(variable) if capture.ty.is_pointer() => {
                    let held = self.held(origins);
                    self.frame.variables.insert(variable, held);
                }
                Some(variable) => _ = self.frame.variables.insert(variable, origins),
                None => self.frame.this = origins,
            }
        }
        let result = std::mem::take(&mut self.frame.result);
        self.builder.call_operators(class).into_iter().for_each(|call| self.body(call));
        self.usage.escapes |= self.frame.result.iter().any(|own| own.is_in_variable());
        (self.frame.variables, self.frame.this, self.frame.result) = (variables, this, result);
    }

    /// The callee is None unless it is known.
    fn call(
        &mut self,
        call: &'a Expr<'a>,
        callee: Option<&'a Function<'a>>,
        object: Option<&'a Expr<'a>>,
        arguments: &'a [&'a Expr<'a>],
    ) -> Origins {
        let operands: Vec<_> = object.into_iter().chain(arguments.iter().copied()).collect();
        let Some(callee) = callee else {
            operands.into_iter().for_each(|operand| self.stored(operand));
            return Origins::new();
        };
        let this = object.map(|object| self.expr(object)).unwrap_or_default();
        let given: Vec<_> = [this].into_iter().chain(arguments.iter().map(|argument| self.expr(argument))).collect();
        if given.iter().all(Origins::is_empty) {
            return Origins::new();
        }
        let copied = arguments.first().filter(|first| callee.key == Key::Constructor && first.ty.is_like(call.ty));
        if callee.class().is_some_and(|class| self.builder.gives_host_elements(class, callee)) {
            self.note(&given[usize::from(copied.is_some())], call.at, EventKind::Element);
            // An element counts as a part of its container.
            let is_element = call.ty.is_pointer() || !call.is_prvalue();
            return each_moved(given[0].iter().copied().filter(|_| is_element).collect(), None);
        }
        if callee.key == Key::Operator(Operator::Assign) && callee.is_defaulted() {
            self.note(&given[0], call.at, EventKind::Write(None));
            self.access(&given[1]);
            return given[0].clone();
        }
        let Some(frame) = self.walk_callee(callee, given.clone()) else {
            return self.unseen(call, operands.into_iter().zip(given.into_iter().skip(usize::from(object.is_none()))));
        };
        for kind in [EventKind::Element, EventKind::Write(None)] {
            let first =
                frame.events.iter().find(|event| (event.kind == EventKind::Element) == (kind == EventKind::Element));
            self.frame.events.extend(first.map(|own| Event { at: call.at, within: own.within.or(Some(own.at)), kind }));
        }
        if copied.is_some() { copies(&given[1]) } else { frame.result.clone() }
    }

    /// None if it has no body. A recursive call adds nothing to the walk that is under way, but its result is lost.
    fn walk_callee(&mut self, callee: &'a Function<'a>, given: Vec<Origins>) -> Option<Rc<Frame<'a>>> {
        let key = (callee, given);
        if let Some(known) = self.calls.get(&key) {
            self.usage.escapes |= Rc::strong_count(known) > 1 && key.1.iter().flatten().any(|own| own.is_in_variable());
            return Some(known.clone());
        }
        let body = self.sema.body(callee).ok()??;
        let under_way = Rc::<Frame>::default();
        self.calls.insert(key.clone(), under_way.clone());
        let this = key.1[0].clone();
        let caller = std::mem::take(&mut self.frame);
        match callee.class().and_then(Class::closure).filter(|_| callee.is_lambda()) {
            // Its captures are its members.
            Some(closure) => {
                let held = closure.captures.iter().filter(|capture| !capture.ty.is_reference());
                let parts = held.filter_map(|capture| Some((capture.variable?, each_moved(this.clone(), None))));
                self.frame.variables.extend(parts);
                let has_object = closure.captures.iter().any(|own| own.variable.is_none() && own.ty.is_class());
                self.frame.this = if has_object { each_moved(this, None) } else { Origins::new() };
            }
            None => self.frame.this = this,
        }
        body.parameters.iter().zip(&key.1[1..]).for_each(|(own, origins)| self.bind(own, origins.clone()));
        self.usage.escapes |= key.1[1..].iter().skip(body.parameters.len()).flatten().any(|own| own.is_in_variable());
        self.body(callee);
        let mut frame = std::mem::replace(&mut self.frame, caller);
        frame.result = frame.result.iter().fold(Origins::new(), |mut all, own| {
            all.extend((!all.contains(own)).then_some(*own));
            all
        });
        let frame = Rc::new(Frame { variables: HashMap::new(), ..frame });
        self.calls.insert(key, frame.clone());
        Some(frame)
    }

    fn opaque_call(&mut self, call: &'a Expr<'a>, arguments: &'a [&'a Expr<'a>]) -> Origins {
        let given: Vec<_> = arguments.iter().map(|&argument| (argument, self.expr(argument))).collect();
        let name = self.sema.spelling(call.at);
        let is_identity = [&b"addressof"[..], b"launder", b"assume_aligned"].iter().any(|end| name.ends_with(end));
        match given.first().filter(|_| is_identity) {
            Some((_, origins)) => origins.clone(),
            None if name.ends_with(b"constant_p") || name.ends_with(b"object_size") => Origins::new(),
            None => self.unseen(call, given.into_iter()),
        }
    }

    /// A function with no body follows each pointer, and writes through it unless that points to `const`.
    fn unseen(&mut self, call: &'a Expr<'a>, given: impl Iterator<Item = (&'a Expr<'a>, Origins)>) -> Origins {
        let is_variadic = matches!(call.kind, ExprKind::Call { function, .. }
            if function.syntax().is_some_and(|own| own.prototype.variadic));
        let mut result = Origins::new();
        for (operand, origins) in given {
            let object = operand.ty.pointee().filter(|_| operand.is_prvalue()).unwrap_or(operand.ty);
            if is_variadic {
                // `printf` follows a pointer only to a string.
                self.access(&origins.iter().copied().filter(|_| self.sema.size_of(object, call.at) == Ok(1)).collect());
                self.usage.escapes |= origins.iter().any(|own| own.is_in_variable());
            } else if object.is_const() {
                self.access(&origins);
            } else {
                self.note(&origins, call.at, EventKind::Write(None));
            }
            result.extend(origins.into_iter().filter(|_| call.ty.is_pointer() || !call.is_prvalue()));
        }
        each_moved(result, None)
    }
}
