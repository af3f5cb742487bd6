//! Executing statements ([stmt]).
//!
//! A `switch` jumps by running its body with `seeking` set: nothing is evaluated until the label is met.
//!
//! Invariant: however a block is left, its variables are destroyed, last first.

use super::Machine;
use super::expression::is_object_prvalue;
use super::memory::{Object, Value};
use crate::sema::prelude::*;

/// How a statement ends.
pub enum Flow<'a> {
    Next,
    Break,
    Continue,
    Return(Value<'a>),
}

#[derive(Clone, Copy)]
pub enum Label {
    Case(i128),
    Default,
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn block(&mut self, statements: &'a [Statement<'a>], at: At) -> Answer<Flow<'a>> {
        self.in_scope(at, |machine| machine.sequence(statements, at))
    }

    /// GNU's `({ … })`.
    pub(super) fn statement_expression(
        &mut self,
        statements: &'a [Statement<'a>],
        result: Option<&'a Expr<'a>>,
        at: At,
    ) -> Answer<Value<'a>> {
        self.in_scope(at, |machine| match machine.sequence(statements, at)? {
            Flow::Next => result.map_or(Ok(Value::Indeterminate), |result| machine.value(result)),
            _ => undecided(at, "a jump out of an expression is not modelled in constants"),
        })
    }

    fn in_scope<T>(&mut self, at: At, work: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        let (objects, names) = (self.scoped.len(), self.frame.locals.len());
        let result = work(self)?;
        let seeking = self.seeking.take();
        while self.scoped.len() > objects
            && let Some(object) = self.scoped.pop()
        {
            self.end(&object, at)?;
        }
        self.seeking = seeking;
        self.frame.locals.truncate(names);
        Ok(result)
    }

    fn sequence(&mut self, statements: &'a [Statement<'a>], at: At) -> Answer<Flow<'a>> {
        for statement in statements {
            match self.execute(statement, at)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    /// `at` is the call that led here.
    fn execute(&mut self, statement: &'a Statement<'a>, at: At) -> Answer<Flow<'a>> {
        self.step(at)?;
        crate::with_stack(|| match (*statement, self.seeking) {
            (Statement::Failed(fail, _), _) => Err(fail).hard(),
            (Statement::Block(statements), _) => self.block(statements, at),
            (Statement::Loop { body, step }, _) => self.repeat(body, step, at),
            (Statement::Declare(variable), _) => self.declare(variable).map(|()| Flow::Next),
            (_, Some(label)) => self.seek(statement, label, at),
            (Statement::Expr(expr), _) => {
                self.full_expression(expr.at, |machine| machine.discard(expr)).map(|_| Flow::Next)
            }
            (Statement::If(condition, then, otherwise), _) => {
                let holds = self.full_expression(condition.at, |machine| machine.truth(condition))?;
                (if holds { Some(then) } else { otherwise }).map_or(Ok(Flow::Next), |chosen| self.execute(chosen, at))
            }
            (Statement::IfConstant(inner, _) | Statement::Try(_, inner, _), _) => self.execute(inner, at),
            (Statement::Switch(condition, body), _) => self.switch(condition, body, at),
            (Statement::Case(..) | Statement::Default | Statement::Label, _) => Ok(Flow::Next),
            (Statement::Break, _) => Ok(Flow::Break),
            (Statement::Continue, _) => Ok(Flow::Continue),
            (Statement::Return(None), _) => Ok(Flow::Return(Value::Indeterminate)),
            (Statement::Return(Some(expr)), _) => {
                self.full_expression(expr.at, |machine| machine.give(expr)).map(Flow::Return)
            }
            (Statement::Goto | Statement::Asm(..), _) => {
                ill_formed(at, "a constant expression cannot run `goto` or `asm`")
            }
        })
    }

    fn give(&mut self, expr: &'a Expr<'a>) -> Answer<Value<'a>> {
        match self.frame.result.clone() {
            Some(place) if is_object_prvalue(expr) => self.initialize(&place, expr).map(|()| Value::Indeterminate),
            _ => self.value(expr),
        }
    }

    fn declare(&mut self, variable: &'a Variable<'a>) -> Answer<()> {
        if matches!(variable.storage, Storage::Static | Storage::Binding) {
            return Ok(());
        }
        let ty = self.sema.variable_type(variable).hard()?;
        let initializer = self.sema.initializer(variable).hard()?.filter(|_| self.seeking.is_none());
        self.full_expression(variable.at, |machine| {
            machine.extending(!ty.is_scalar(), |machine| {
                if let Some(referent) = initializer.filter(|_| ty.is_reference()) {
                    let address = machine.value(referent)?;
                    machine.frame.locals.push((variable, address));
                    return Ok(());
                }
                let object = Object::new(ty);
                machine.frame.locals.push((variable, object.place().into()));
                initializer.map_or(Ok(()), |initializer| machine.initialize(&object.place(), initializer))?;
                machine.scoped.push(object);
                Ok(())
            })
        })
    }

    fn repeat(&mut self, body: &'a Statement<'a>, step: Option<&'a Statement<'a>>, at: At) -> Answer<Flow<'a>> {
        loop {
            self.turn(at)?;
            let flow = self.in_scope(at, |machine| match (machine.execute(body, at)?, step) {
                _ if machine.seeking.is_some() => Ok(Flow::Break),
                (Flow::Next | Flow::Continue, Some(step)) => machine.execute(step, at),
                (flow, _) => Ok(flow),
            })?;
            match flow {
                Flow::Next | Flow::Continue => {}
                Flow::Break => return Ok(Flow::Next),
                Flow::Return(_) => return Ok(flow),
            }
        }
    }

    fn switch(&mut self, condition: &'a Expr<'a>, body: &'a Statement<'a>, at: At) -> Answer<Flow<'a>> {
        let value = self.full_expression(condition.at, |machine| machine.integer(condition))?;
        for label in [Label::Case(value), Label::Default] {
            self.seeking = Some(label);
            let flow = self.execute(body, at);
            let was_found = self.seeking.take().is_none();
            match flow? {
                Flow::Break => break,
                flow if was_found => return Ok(flow),
                _ => {}
            }
        }
        Ok(Flow::Next)
    }

    /// Looks for `label` in a statement that is being jumped over, and goes on from there if it has it.
    fn seek(&mut self, statement: &'a Statement<'a>, label: Label, at: At) -> Answer<Flow<'a>> {
        match (*statement, label) {
            (Statement::Case(first, last), Label::Case(value)) if (first..=last).contains(&value) => {
                self.seeking = None
            }
            (Statement::Default, Label::Default) => self.seeking = None,
            (Statement::If(_, then, otherwise), _) => {
                let flow = self.execute(then, at)?;
                return otherwise.filter(|_| self.seeking.is_some()).map_or(Ok(flow), |other| self.execute(other, at));
            }
            _ => {}
        }
        Ok(Flow::Next)
    }
}
