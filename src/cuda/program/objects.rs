//! What the objects that a function declares, allocates and destroys show: those that nvcc refuses, and those that it gets wrong.

use super::statics::Fate;
use super::uses::Examiner;
use crate::cuda::site::Kind;
use crate::sema::Sema;
use crate::sema::model::{Bound, Class, Expr, ExprKind, Function, New, Storage, Subobject, Ty, Type, Variable};
use crate::sema::uses::Use;
use crate::source::sym;
use crate::syntax::ast::{self, At, Operator, Span, Specifier};

impl<'a> Examiner<'_, '_, 'a> {
    pub(super) fn add_local(&mut self, used: &Use<'a>, variable: &'a Variable<'a>) {
        let sema = self.analysis.sema;
        self.variables.insert(variable.at);
        let (Some(syntax), Ok(ty)) = (variable.syntax, sema.variable_type(variable)) else { return };
        let is_static = variable.storage == Storage::Static && !variable.has(Specifier::EXTERN);
        let is_constant =
            variable.has(Specifier::CONSTEXPR) || is_static && !self.analysis.rules.is_device_variable(variable);
        let fate = if is_static && self.found.is_lowered { self.builder.fate_of(variable) } else { Fate::Kept };
        if let Fate::Lowered(home) = fate {
            self.add_local_static(used, variable, home);
        } else if is_constant && !self.is_unfolded(variable) {
            let is_thread_local = variable.has(Specifier::THREAD_LOCAL);
            let is_kept = !is_thread_local && fate == Fate::Kept && self.add_local_constant(used, variable);
            if let Some(&statement) =
                self.text.declarations.get(&variable.at).filter(|_| is_static && !is_kept && self.found.is_lowered)
            {
                let is_storage = |&at: &At| {
                    matches!(
                        self.analysis.unit.tokens[at as usize].sym,
                        sym::STATIC | sym::THREAD_LOCAL | sym::GNU_THREAD
                    )
                };
                let keywords = (statement.start..variable.at).filter(is_storage).collect();
                self.add(used, Kind::LocalStatic { keywords, is_thread_local }, statement);
            }
        }
        if let (ast::Type::Array(_, Some(bound)), Type::Array(_, Bound::Unknown)) = (syntax.ty, ty.kind())
            && let Some(&statement) = self.text.declarations.get(&variable.at).filter(|_| self.found.is_lowered)
        {
            self.add(used, Kind::VariableLength { bound: bound.span }, statement);
        }
        if let Ok(Some(initializer)) = sema.initializer(variable)
            && ty.is_reference()
            && let Some((temporary, syntax)) =
                temporary_around_member(sema, initializer).zip(syntax.initializer.expressions().first())
            && !ty.non_reference().innermost().is_class()
            && self.analysis.has_empty_destructor(temporary) == Ok(false)
        {
            self.add(used, Kind::ShortLivedTemporary, without_braces(syntax).span);
        }
    }

    /// nvcc 13 drops the calls of an implicit destructor if only an array's elements need it.
    pub(super) fn add_array_destruction(&mut self, used: &Use<'a>, array: Ty<'a>) {
        let sema = self.analysis.sema;
        let Some(class) =
            array.innermost().class().filter(|class| sema.destructor(class).is_ok_and(Function::is_defaulted))
        else {
            return;
        };
        let syntax = sema.definition(class).ok().and_then(|definition| definition.syntax);
        match syntax.and_then(|syntax| Some((syntax.name.at, syntax.members?.span.start))) {
            Some((name, brace)) if class.name != sym::EMPTY && class.env.function().is_none() => {
                self.found.sites.push(self.builder.site(Kind::ElementClass, name, Span::token(brace)))
            }
            _ if let Some(&statement) = self.text.declarations.get(&used.written) => {
                self.add(used, Kind::LocalArray, statement)
            }
            _ => {}
        }
    }

    /// After a `new[]` with no placement, nvcc 13 stores the length in front of the elements even if it has left no room.
    pub(super) fn add_new(&mut self, used: &Use<'a>, new: &'a New<'a>) {
        let sema = self.analysis.sema;
        let (Some(class), Some(expr)) =
            (new.initializer.ty.innermost().class(), used.expr.and_then(|expr| expr.syntax))
        else {
            return;
        };
        let ast::ExprKind::New(syntax) = expr.kind else { return };
        let is_sized = |function: &'a Function<'a>| {
            function.class().is_some() && sema.prototype(function).is_ok_and(|own| own.parameters.len() > 1)
        };
        let keeps_length = sema.destructor(class).and_then(|destructor| sema.is_trivial(destructor)) != Ok(true)
            || new.deallocation.is_some_and(is_sized);
        if new.length.is_none() || !syntax.placement.is_empty() || keeps_length {
            return;
        }
        let is_parenthesized = self.analysis.unit.tokens[expr.at as usize + 1].sym == sym::L_PAREN;
        let element = match *syntax.ty {
            _ if syntax.global => None,
            ast::Type::Array(_, Some(length)) => {
                Some((expr.at + 1 + u32::from(is_parenthesized)..length.span.start - 1).into())
            }
            _ => Some(Span::token(expr.at + 1 + u32::from(is_parenthesized)))
                .filter(|_| new.allocation.class().is_some()),
        };
        let is_constexpr = sema.standard > 201703
            && self.function.is_some_and(|function| function.has(Specifier::CONSTEXPR) || function.is_lambda());
        self.add(used, Kind::UncountedArray { element, is_constexpr }, expr.span);
    }

    pub(super) fn add_unaligned_members(&mut self, class: &'a Class<'a>) {
        if !self.builder.laid_out.insert(class) {
            return;
        }
        let sema = self.analysis.sema;
        let (Ok(definition), Ok(subobjects)) = (sema.definition(class), sema.subobjects(class)) else { return };
        for (subobject, ty) in subobjects {
            if let Subobject::Field(field) = subobject
                && let Some(syntax) =
                    field.syntax.filter(|_| !ty.is_reference() && self.analysis.rules.regions.is_in_program(field.at))
                && let Ok(Some(alignment)) = sema.lowered_alignment(syntax.ty, definition.env, ty, field.at)
            {
                let site = self.builder.site(Kind::UnalignedMember { alignment }, field.at, Span::token(field.at));
                self.builder.add(site);
            }
            ty.innermost()
                .class()
                .into_iter()
                .for_each(|inner| crate::with_stack(|| self.add_unaligned_members(inner)));
        }
    }
}

fn without_braces<'a>(syntax: &'a ast::Expr<'a>) -> &'a ast::Expr<'a> {
    if let ast::ExprKind::List([only]) = syntax.kind { only } else { syntax }
}

/// The class of the temporary, if `reference` is bound to a member of one.
fn temporary_around_member<'a>(sema: &Sema<'a>, mut reference: &'a Expr<'a>) -> Option<Ty<'a>> {
    let mut is_member = false;
    loop {
        reference = match reference.kind {
            ExprKind::Field(_, field) if sema.field_type(field).is_ok_and(Ty::is_reference) => return None,
            ExprKind::Field(whole, _) => {
                is_member = true;
                whole
            }
            ExprKind::Base(inner, _) | ExprKind::Adjust(inner) | ExprKind::Binary(Operator::Comma, _, inner) => inner,
            ExprKind::Materialize(value) => return is_member.then_some(value.ty),
            _ => return None,
        };
    }
}
