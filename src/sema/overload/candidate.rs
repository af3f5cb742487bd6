//! Adding candidates, and telling whether they are viable ([over.match.viable]).

use super::{Candidate, Candidates, Conversion, Conversions, Form, Loss, Role, Sequence, Standard};
use crate::sema::conversion::{Goal, Users};
use crate::sema::prelude::*;

impl<'a> Candidate<'a> {
    fn new(function: Option<&'a Function<'a>>, form: Form, member: Option<Declared<'a>>) -> Self {
        Self {
            function,
            parameters: &[],
            form,
            conversions: SmallVec::new(),
            loss: None,
            standing: None,
            after: None,
            member,
        }
    }
}

impl<'a> Candidates<'_, 'a> {
    pub fn add(&mut self, declared: Declared<'a>, explicit: Explicit<'a>, conversions: Conversions) -> Answer<()> {
        self.add_as(declared, explicit, conversions, Form::Plain)
    }

    pub(super) fn add_as(
        &mut self,
        declared: Declared<'a>,
        explicit: Explicit<'a>,
        conversions: Conversions,
        form: Form,
    ) -> Answer<()> {
        let Some(function) = declared.function().filter(|function| explicit.is_none() || function.is_template()) else {
            return Ok(());
        };
        let function = self.sema.first_declared(function)?;
        if self.seen.insert((function, form)) {
            let mut candidate = Candidate::new(Some(function), form, Some(declared));
            candidate.loss = self.examine(&mut candidate, function, explicit, conversions)?;
            if form == Form::Reversed {
                candidate.conversions.reverse();
            }
            self.all.push(candidate);
        }
        Ok(())
    }

    fn examine(
        &self,
        candidate: &mut Candidate<'a>,
        mut function: &'a Function<'a>,
        explicit: Explicit<'a>,
        conversions: Conversions,
    ) -> Answer<Option<Loss>> {
        let sema = self.sema;
        let mut operands = self.arguments.clone();
        if candidate.form == Form::Reversed {
            operands.reverse();
        }
        let class = function.class().filter(|_| !matches!(function.key, Key::Constructor | Key::Guide(_)));
        let object = if class.is_some() && matches!(self.role, Role::Operator | Role::Conversion) {
            Some(operands.remove(0))
        } else {
            self.object
        };
        if !self.takes_count(function, operands.len(), explicit.is_some())? {
            return Ok(Some(Loss::Arity));
        }
        if !self.allows_explicit && sema.is_explicit(function)? {
            return Ok(Some(Loss::Explicit));
        }
        if let Some(class) = class {
            let sequence = match object.filter(|_| function.takes_object()) {
                Some(object) => sema.object_conversion(
                    object,
                    function,
                    candidate.member.and_then(|member| member.class).unwrap_or(class),
                )?,
                None => Some(Conversion::Neutral.into()),
            };
            let Some(sequence) = sequence else { return Ok(Some(Loss::Conversion(0))) };
            candidate.conversions.push(sequence);
        }
        let (first, own) = (candidate.conversions.len(), function.class());
        let convert = |index: usize, ty: Ty<'a>| {
            let is_copy = own.is_some() && ty.non_reference().class() == own;
            let users = match conversions {
                _ if index > 0 => Users::Implicit,
                Conversions::NoUserForFirst => Users::None,
                Conversions::NoUserForCopy if is_copy => Users::None,
                Conversions::ExplicitForCopy if is_copy && operands.len() == 1 => Users::Explicit,
                _ => Users::Implicit,
            };
            sema.conversion(operands[index], ty, users)
        };
        let mut known: List<Option<Sequence>> = smallvec![None; operands.len()];
        if function.is_template() {
            let mut failed = None;
            let deduced = sema.deduce_call(function, explicit, &operands, self.at, &mut |index, ty| {
                known[index] = convert(index, ty)?;
                failed = known[index].is_none().then_some(index);
                Ok(failed.is_none())
            });
            function = match deduced {
                Err(fail) if fail.kind == FailKind::IllFormed => {
                    return Ok(Some(failed.map_or(Loss::Deduction(fail), |index| Loss::Conversion(first + index))));
                }
                deduced => deduced?,
            };
            candidate.function = Some(function);
            if !self.takes_count(function, operands.len(), false)? {
                return Ok(Some(Loss::Arity));
            }
            if !self.allows_explicit && sema.is_explicit(function)? {
                return Ok(Some(Loss::Explicit));
            }
        } else if !sema.is_satisfied(function)? {
            return Ok(Some(Loss::Constraints));
        }
        let parameters = sema.parameter_types(function)?;
        if let Some(why) = self.exclusion(function, parameters, &operands)? {
            return Ok(Some(Loss::Excluded(why)));
        }
        for (index, known) in known.into_iter().enumerate() {
            let sequence = match parameters.get(index) {
                Some(&ty) if known.is_none() => convert(index, ty)?,
                Some(_) => known,
                None => Some(Conversion::Ellipsis.into()),
            };
            let Some(sequence) = sequence else { return Ok(Some(Loss::Conversion(first + index))) };
            candidate.conversions.push(sequence);
        }
        let is_move = function.is_defaulted()
            && matches!(sema.special(function)?, Some(Special::MoveConstructor | Special::MoveAssignment));
        Ok((is_move && sema.is_deleted(function)?)
            .then_some(Loss::Excluded("a defaulted move that is deleted is ignored")))
    }

    /// For a template, it may err towards yes.
    fn takes_count(&self, function: &'a Function<'a>, count: usize, is_partly_given: bool) -> Answer<bool> {
        // Most candidates can be told from their syntax, with no type read.
        if let Some(ast::Prototype { parameters, variadic, .. }) = function.syntax().map(|syntax| syntax.prototype) {
            let has_pack = parameters.iter().any(|parameter| parameter.packs.is_some());
            if !has_pack && count >= parameters.len() {
                return Ok(count == parameters.len() || *variadic);
            }
            if has_pack && is_partly_given {
                return Ok(true);
            }
            if function.is_template() {
                return Ok(parameters
                    .iter()
                    .filter(|parameter| parameter.packs.is_none() && parameter.default.is_none())
                    .count()
                    <= count);
            }
        }
        let signature = self.sema.prototype(function)?.signature;
        Ok(if count > signature.parameters.len() {
            signature.variadic
        } else {
            self.sema.has_defaults_from(function, count)?
        })
    }

    fn exclusion(
        &self,
        function: &'a Function<'a>,
        parameters: &[Ty<'a>],
        operands: &[&'a Expr<'a>],
    ) -> Answer<Option<&'static str>> {
        if self.role == Role::Operator && self.arguments.iter().all(|operand| !operand.ty.is_class()) {
            let takes_enum = parameters
                .iter()
                .zip(operands)
                .any(|(ty, operand)| operand.ty.enumeration().is_some() && ty.non_reference().is_like(operand.ty));
            return Ok((!takes_enum).then_some("an operator on enumerations must take one of them"));
        }
        let (Key::Constructor, [_], Some(&first), Some(own)) =
            (function.key, operands, parameters.first(), function.class())
        else {
            return Ok(None);
        };
        if first.class() == Some(own) {
            return Ok(Some("a constructor cannot take its own class by value"));
        }
        let Some(derived) = self.naming.filter(|&class| class != own).map(|class| self.sema.class_type(class)) else {
            return Ok(None);
        };
        let referent = first.referent().unwrap_or(self.sema.void());
        let is_copy = self.sema.is_or_derives(referent, self.sema.class_type(own))?
            && self.sema.is_or_derives(derived, referent)?;
        Ok(is_copy.then_some("a base's copy or move constructor is not inherited"))
    }

    pub fn add_constructors(&mut self, class: &'a Class<'a>, conversions: Conversions) -> Answer<()> {
        self.naming = Some(class);
        let added = self.sema.constructors(class)?.iter().try_for_each(|&member| self.add(member, None, conversions));
        self.naming = None;
        added
    }

    pub fn add_conversion_function(&mut self, member: Declared<'a>, goal: Goal<'a>) -> Answer<()> {
        let (sema, object) = (self.sema, self.arguments[0]);
        let (Some(function), Some(class)) = (member.function(), object.ty.class()) else { return Ok(()) };
        let mut candidate = Candidate::new(Some(function), Form::Plain, Some(member));
        let mut examine = || {
            let Some(sequence) = sema.object_conversion(object, function, class)? else {
                return Ok(Some(Loss::Conversion(0)));
            };
            candidate.conversions.push(sequence);
            let function = match function.is_template().then(|| sema.deduce_conversion(function, goal.ty(), self.at)) {
                Some(Err(fail)) if fail.kind == FailKind::IllFormed => return Ok(Some(Loss::Deduction(fail))),
                Some(deduced) => deduced?,
                None if sema.is_satisfied(function)? => function,
                None => return Ok(Some(Loss::Constraints)),
            };
            candidate.function = Some(function);
            if !self.allows_explicit && sema.is_explicit(function)? {
                return Ok(Some(Loss::Explicit));
            }
            candidate.after = sema.after_conversion(function, goal, self.at)?;
            Ok(candidate.after.is_none().then_some(Loss::Result))
        };
        candidate.loss = examine()?;
        self.all.push(candidate);
        Ok(())
    }

    /// Converts the arguments to `parameters`, after any conversions that the candidate has already.
    fn finish(&mut self, mut candidate: Candidate<'a>, parameters: &[Ty<'a>]) -> Answer<()> {
        for (index, argument) in self.arguments.iter().enumerate() {
            match parameters.get(index).map_or(Ok(Some(Conversion::Ellipsis.into())), |&ty| {
                self.sema.conversion(argument, ty, Users::Implicit)
            })? {
                Some(sequence) => candidate.conversions.push(sequence),
                None => return Ok(()),
            }
        }
        self.all.push(candidate);
        Ok(())
    }

    /// [over.built]. One that is not viable is not kept.
    pub(super) fn add_builtin(&mut self, parameters: &[Ty<'a>]) -> Answer<()> {
        let is_taken = |other: &Candidate<'a>| match other.function {
            Some(function) => {
                other.form == Form::Plain
                    && function.specializes().is_none()
                    && function.prototype.known().is_some_and(|own| own.signature.parameters == parameters)
            }
            None => other.parameters == parameters,
        };
        if self.all.iter().any(is_taken) {
            return Ok(());
        }
        self.finish(
            Candidate { parameters: self.sema.slice(parameters), ..Candidate::new(None, Form::Plain, None) },
            parameters,
        )
    }

    /// [over.call.object]
    pub fn add_surrogates(&mut self, object: &'a Expr<'a>, class: &'a Class<'a>) -> Answer<()> {
        let sema = self.sema;
        for &member in sema.conversion_functions(class)? {
            let Some(function) = member.function().filter(|function| !function.is_template()) else { continue };
            let ty = sema.prototype(function)?.signature.result.non_reference();
            let Some(signature) = ty.non_pointer().signature() else { continue };
            let takes_count = signature.parameters.len() == self.arguments.len()
                || signature.variadic && signature.parameters.len() < self.arguments.len();
            if takes_count && !sema.is_explicit(function)? && sema.object_conversion(object, function, class)?.is_some()
            {
                let mut candidate = Candidate::new(Some(function), Form::Surrogate, Some(member));
                candidate.conversions.push(Conversion::User(Some(function), Standard::identity(ty)).into());
                self.finish(candidate, signature.parameters)?;
            }
        }
        Ok(())
    }
}
