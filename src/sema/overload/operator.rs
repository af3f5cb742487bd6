//! Operators in expressions ([over.match.oper]).

use super::{Candidate, Candidates, Conversions, Form, Role, Verdict};
use crate::sema::lookup::{Found, Only};
use crate::sema::prelude::*;

fn may_be_overloaded(operand: &Expr) -> bool {
    operand.ty.is_class() || operand.ty.enumeration().is_some()
}

impl<'a> Sema<'a> {
    pub(in crate::sema) fn unary(
        &self,
        operator: Operator,
        operand: &'a Expr<'a>,
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        self.operation(operator, &[operand], env, at, &|operands| self.builtin_unary(operator, operands[0], at))
    }

    pub(in crate::sema) fn postfix(
        &self,
        operator: Operator,
        operand: &'a Expr<'a>,
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        self.operation(operator, &[operand, self.integer(0, self.int(), at)], env, at, &|operands| {
            let assignment = self.builtin_unary(operator, operands[0], at)?;
            Ok(self.prvalue(assignment.kind, assignment.ty, at))
        })
    }

    pub(in crate::sema) fn binary(
        &self,
        operator: Operator,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        if operator == Operator::DotStar || operator == Operator::Assign && !left.ty.is_class() {
            return self.builtin_binary(operator, left, right, at);
        }
        self.operation(operator, &[left, right], env, at, &|operands| {
            self.builtin_binary(operator, operands[0], operands[1], at)
        })
    }

    fn operation(
        &self,
        operator: Operator,
        operands: &[&'a Expr<'a>],
        env: Env<'a>,
        at: At,
        builtin: &dyn Fn(&[&'a Expr<'a>]) -> Answer<&'a Expr<'a>>,
    ) -> Answer<&'a Expr<'a>> {
        if !operands.iter().any(|operand| may_be_overloaded(operand)) {
            return builtin(operands);
        }
        let mut candidates = Candidates::new(self, Role::Operator, Key::Operator(operator), None, operands, at);
        candidates.naming = operands[0].ty.class();
        candidates.add_operators(operator, Form::Plain, env)?;
        let rewritten = if operator.is_equality() {
            Some(Operator::Equal)
        } else {
            (operator.is_relational() || operator == Operator::Spaceship).then_some(Operator::Spaceship)
        };
        if let Some(rewritten) = rewritten.filter(|_| self.is_cxx20()) {
            if rewritten != operator {
                candidates.add_operators(rewritten, Form::Rewritten, env)?;
            }
            candidates.add_operators(rewritten, Form::Reversed, env)?;
        }
        let has_user = candidates.all.iter().any(|candidate| candidate.loss.is_none());
        let takes_anything = matches!(operator, Operator::Comma | Operator::And | Operator::Or | Operator::Not)
            || operator == Operator::Amp && operands.len() == 1;
        if !has_user && (takes_anything || operands.iter().all(|operand| !operand.ty.is_class())) {
            return builtin(operands);
        }
        candidates.add_builtins(operator)?;
        let verdict = candidates.rank()?;
        if verdict == Verdict::NoneViable && takes_anything {
            return builtin(operands).inspect_err(|_| candidates.record(verdict));
        }
        let best = candidates.conclude(verdict)?;
        match best.function {
            Some(function) => self.call_operator(operator, function, &best, operands, env, at),
            None => {
                let convert = |(&operand, &ty): (&&'a Expr<'a>, &Ty<'a>)| {
                    if operand.ty.is_class() { self.copy_initialize(ty, operand) } else { Ok(operand) }
                };
                builtin(&operands.iter().zip(best.parameters).map(convert).collect::<Answer<List<_>>>()?)
            }
        }
    }

    fn call_operator(
        &self,
        operator: Operator,
        function: &'a Function<'a>,
        best: &Candidate<'a>,
        operands: &[&'a Expr<'a>],
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let mut operands: List<_> = operands.into();
        if best.form == Form::Reversed {
            operands.reverse();
        }
        let object = function.class().map(|_| operands.remove(0));
        let call = self.call(function, object, &operands, false, at)?;
        let zero = self.prvalue(ExprKind::ZeroLiteral, self.int(), at);
        match (best.form, operator) {
            (Form::Plain, _) | (_, Operator::Equal) => Ok(call),
            (_, Operator::NotEqual) => self.builtin_unary(Operator::Not, call, at),
            (Form::Reversed, _) => self.nested(at, || self.binary(operator, zero, call, env, at)),
            _ => self.nested(at, || self.binary(operator, call, zero, env, at)),
        }
    }

    /// The `operator=` of `target`'s class for `value`.
    pub(in crate::sema) fn choose_assignment(
        &self,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    ) -> Answer<&'a Function<'a>> {
        let mut candidates =
            Candidates::new(self, Role::Operator, Key::Operator(Operator::Assign), None, &[target, value], target.at);
        candidates.add_operators(Operator::Assign, Form::Plain, self.context.get().scope)?;
        candidates.choose()?.function.or_undecided(target.at, "no function was chosen")
    }

    /// Follows `operator->` until there is a pointer.
    pub(in crate::sema) fn arrow(&self, object: &'a Expr<'a>, env: Env<'a>, at: At) -> Answer<&'a Expr<'a>> {
        if !object.ty.is_class() {
            return self.builtin_unary(Operator::Star, object, at);
        }
        self.nested(at, || {
            self.arrow(
                self.operation(Operator::Arrow, &[object], env, at, &|_| ill_formed(at, "this is no pointer"))?,
                env,
                at,
            )
        })
    }
}

impl<'a> Candidates<'_, 'a> {
    fn add_operators(&mut self, operator: Operator, form: Form, env: Env<'a>) -> Answer<()> {
        let sema = self.sema;
        let mut found = self.operators(operator, form, env)?;
        // An `operator==` that has an `operator!=` to match is not rewritten ([over.match.oper]).
        if operator == Operator::Equal && form != Form::Plain {
            let unequal = self.operators(Operator::NotEqual, form, env)?;
            let is_matched = |equal: &'a Function<'a>| {
                unequal.iter().filter_map(Declared::function).any(|other| {
                    other.home == equal.home
                        && !other.has(Specifier::FRIEND)
                        && sema.has_same_parameters(equal, other) == Ok(true)
                })
            };
            found.retain(|declared| !declared.function().is_some_and(is_matched));
        }
        found.into_iter().try_for_each(|declared| self.add_as(declared, None, Conversions::All, form))
    }

    /// The member and non-member candidates.
    fn operators(&self, operator: Operator, form: Form, env: Env<'a>) -> Answer<Found<'a>> {
        let (sema, key) = (self.sema, Key::Operator(operator));
        let mut found = Found::new();
        if let Some(class) = self.arguments[usize::from(form == Form::Reversed)].ty.class()
            && sema.is_complete(class)?
        {
            found.extend(sema.member(class, key)?.iter().copied());
        }
        if !matches!(operator, Operator::Assign | Operator::Subscript | Operator::Arrow) {
            found.extend(sema.unqualified(key, self.at, env, Only::NonMembers)?);
            sema.add_argument_dependent(
                key,
                &self.arguments,
                if env.is_templated() { At::MAX } else { self.at },
                &mut found,
            )?;
        }
        Ok(found)
    }
}
