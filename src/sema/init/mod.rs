//! Initialization ([dcl.init]): carrying out the conversions that overload resolution only ranks.
//!
//! Invariant: the result is a prvalue of the type, or for a reference the glvalue that it binds to.

mod list;

use super::conversion::{Goal, Step, takes_rvalue};
use super::overload::{Candidates, Conversions, Role, Verdict};
use super::prelude::*;

/// A checked initializer.
pub(super) enum Source<'a> {
    None,
    /// It may be a list.
    Copy(&'a Expr<'a>),
    Parens(List<&'a Expr<'a>>),
    Braces(&'a Expr<'a>),
}

impl<'a> Source<'a> {
    pub fn list(&self) -> Option<&'a Expr<'a>> {
        if let Self::Copy(list) | Self::Braces(list) = *self { list.list().map(|_| list) } else { None }
    }

    pub fn arguments(&self) -> &[&'a Expr<'a>] {
        match self {
            Self::None => &[],
            Self::Copy(value) | Self::Braces(value) => value.list().unwrap_or(std::slice::from_ref(value)),
            Self::Parens(arguments) => arguments,
        }
    }
}

impl<'a> Sema<'a> {
    pub(super) fn source(&self, initializer: ast::Initializer<'a>, env: Env<'a>) -> Answer<Source<'a>> {
        Ok(match initializer {
            ast::Initializer::None => Source::None,
            ast::Initializer::Copy(value) => Source::Copy(self.expr(value, env)?),
            ast::Initializer::Parens(arguments) => Source::Parens(self.exprs(arguments, env)?),
            ast::Initializer::Braces(list) => Source::Braces(self.expr(list, env)?),
        })
    }

    pub(super) fn copy_initialize(&self, ty: Ty<'a>, value: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        self.initialize(ty, &Source::Copy(value), value.start)
    }

    pub(super) fn initialize(&self, ty: Ty<'a>, source: &Source<'a>, at: At) -> Answer<&'a Expr<'a>> {
        if ty.is_dependent() {
            return dependent(at);
        }
        if let Some(class) = ty.class()
            && self.context.get().is_tentative
            && self.is_abstract(class).or_else(|fail| self.definition(class).and(Err(fail)))?
        {
            return ill_formed(at, "this class is abstract");
        }
        let is_direct = !matches!(source, Source::Copy(_));
        match (source, source.arguments(), ty.class()) {
            (Source::None, ..) => self.default_initialize(ty, false, at),
            _ if let Some(list) = source.list() => self.nested(at, || self.list_initialize(ty, list, is_direct, at)),
            (_, [], _) => self.default_initialize(ty, true, at),
            (_, &[value], Some(_)) if value.is_prvalue() && value.ty.is_like(ty) => Ok(value),
            (_, &[value], Some(_)) if !is_direct && !self.is_or_derives(value.ty, ty)? => {
                self.nested(at, || self.convert_by_user(value, ty, false))
            }
            (_, arguments, Some(class)) => {
                let mut candidates =
                    self.constructor_candidates(class, arguments, is_direct, Conversions::ExplicitForCopy, at)?;
                self.add_elidable_conversions(&mut candidates, ty)?;
                match candidates.rank()? {
                    Verdict::NoneViable if is_direct && self.is_cxx20() && self.is_aggregate(ty)? => {
                        self.parenthesized_aggregate(ty, arguments, at)
                    }
                    verdict => self.construct_chosen(class, candidates, verdict, arguments, at),
                }
            }
            (_, &[value], None) if ty.is_array() && self.initializes_characters(ty, value) => {
                Ok(self.characters(ty, value))
            }
            (_, arguments, None) if ty.is_array() && is_direct && self.is_cxx20() => {
                self.parenthesized_aggregate(ty, arguments, at)
            }
            (_, &[value], None) if value.list().is_none() => {
                let value = if value.overloads().is_some() {
                    self.address_for(value, ty)?.or_ill_formed(value.at, fault::NO_ADDRESS)?
                } else {
                    value
                };
                if ty.is_reference() {
                    self.bind_reference(ty, value, is_direct)
                } else {
                    self.convert_scalar(value, ty, is_direct)
                }
            }
            _ => ill_formed(at, "this type takes one initializer"),
        }
    }

    /// Default-initialization, or with `zeroes` value-initialization.
    fn default_initialize(&self, ty: Ty<'a>, zeroes: bool, at: At) -> Answer<&'a Expr<'a>> {
        match (ty.class(), ty.element()) {
            (Some(class), _) => {
                let constructor = self.constructor_of(class, self.choose_constructor(class, &[], at)?)?;
                let arguments = self.arguments_for(constructor, &[], at)?;
                Ok(self.prvalue(
                    ExprKind::Construct { constructor, arguments, zeroes: zeroes && constructor.is_defaulted() },
                    ty,
                    at,
                ))
            }
            (_, Some(element)) if ty.innermost().is_class() => Ok(self.prvalue(
                ExprKind::Aggregate { elements: &[], filler: Some(self.default_initialize(element, zeroes, at)?) },
                ty,
                at,
            )),
            _ if ty.is_reference() || ty.is_function() => ill_formed(at, "this type needs an initializer"),
            _ => Ok(self.prvalue(if zeroes { ExprKind::Zero } else { ExprKind::Uninitialized }, ty, at)),
        }
    }

    fn constructor_candidates<'s>(
        &'s self,
        class: &'a Class<'a>,
        arguments: &[&'a Expr<'a>],
        allows_explicit: bool,
        conversions: Conversions,
        at: At,
    ) -> Answer<Candidates<'s, 'a>> {
        let mut candidates = Candidates::new(self, Role::Constructor, Key::Constructor, None, arguments, at);
        candidates.allows_explicit = allows_explicit;
        candidates.add_constructors(class, conversions)?;
        Ok(candidates)
    }

    /// A conversion function that gives the class itself competes with its constructors.
    fn add_elidable_conversions(&self, candidates: &mut Candidates<'_, 'a>, ty: Ty<'a>) -> Answer<()> {
        let &[value] = candidates.arguments() else { return Ok(()) };
        let Some(from) = value.ty.class() else { return Ok(()) };
        for &member in if self.is_or_derives(value.ty, ty)? { &[] } else { self.conversion_functions(from)? } {
            let result = member
                .function()
                .map(|function| self.prototype(function))
                .transpose()?
                .map(|prototype| prototype.signature.result);
            if result.is_some_and(|result| result.is_like(ty) || matches!(result.kind(), Type::Parameter(_))) {
                candidates.add_conversion_function(member, Goal::Object(ty))?;
            }
        }
        Ok(())
    }

    pub(super) fn choose_constructor(
        &self,
        class: &'a Class<'a>,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<&'a Function<'a>> {
        self.constructor_candidates(class, arguments, true, Conversions::All, at)?
            .choose()?
            .function
            .or_undecided(at, "no constructor was chosen")
    }

    fn construct_chosen(
        &self,
        class: &'a Class<'a>,
        candidates: Candidates<'_, 'a>,
        verdict: Verdict,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let function = candidates.conclude(verdict)?.function.or_undecided(at, "no constructor was chosen")?;
        match (arguments, self.parameter_types(function)?.first()) {
            (&[value], _) if function.key == Key::Conversion => self.call(function, Some(value), &[], false, at),
            (&[value], Some(&own))
                if own.referent().and_then(Ty::class) == Some(class)
                    && value.ty.is_class()
                    && !self.is_or_derives(value.ty, own.non_reference())? =>
            {
                self.construct(class, function, &[self.nested(at, || self.bind_reference(own, value, true))?], at)
            }
            _ => self.construct(class, function, arguments, at),
        }
    }

    pub(super) fn construct(
        &self,
        class: &'a Class<'a>,
        constructor: &'a Function<'a>,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let arguments = self.nested(at, || self.arguments_for(constructor, arguments, at))?;
        Ok(self.prvalue(
            ExprKind::Construct { constructor: self.constructor_of(class, constructor)?, arguments, zeroes: false },
            self.class_type(class),
            at,
        ))
    }

    /// The call of the constructor or conversion function that leads to `goal`. None if there is no such.
    fn user_step(
        &self,
        value: &'a Expr<'a>,
        goal: Goal<'a>,
        is_direct: bool,
        must_exist: bool,
    ) -> Answer<Option<&'a Expr<'a>>> {
        let mut candidates = self.conversion_candidates(value, goal, is_direct)?;
        let verdict = candidates.rank()?;
        if verdict == Verdict::NoneViable && !must_exist {
            return Ok(None);
        }
        let function = candidates.conclude(verdict)?.function.or_undecided(value.at, "no conversion was chosen")?;
        match goal.ty().non_reference().class().filter(|_| function.key == Key::Constructor) {
            Some(class) => self.construct(class, function, &[value], value.start).map(Some),
            None => self.call(function, Some(value), &[], false, value.start).map(Some),
        }
    }

    fn convert_by_user(&self, value: &'a Expr<'a>, to: Ty<'a>, is_direct: bool) -> Answer<&'a Expr<'a>> {
        let converted = self
            .user_step(value, Goal::Object(to), is_direct, true)?
            .or_ill_formed(value.at, "this does not convert")?;
        self.initialize(to, &Source::Parens(smallvec![converted]), value.start)
    }

    fn convert_scalar(&self, value: &'a Expr<'a>, to: Ty<'a>, is_direct: bool) -> Answer<&'a Expr<'a>> {
        if value.ty.is_class() {
            return self.convert_by_user(value, to, is_direct);
        }
        let step = match self.standard_conversion(value, to)? {
            Some(standard) => standard.step,
            None if is_direct && value.ty.is(Fundamental::NullPointer) && to.is(Fundamental::Bool) => Step::Boolean,
            None => return ill_formed(value.at, "this does not convert to the type that is needed"),
        };
        let value = self.rvalue(value)?;
        Ok(match (step, to.pointee().and_then(Ty::class)) {
            (Step::Identity, _) => self.retyped(value, to.unqualified()),
            (Step::DerivedToBase, Some(base)) => self.retyped(self.to_base(value, base, true)?, to.unqualified()),
            _ if to.is_pointer() && value.ty.pointee().zip(to.pointee()).is_some_and(|(a, b)| a.is_like(b)) => {
                self.retyped(value, to.unqualified())
            }
            _ => self.converted(value, to),
        })
    }

    pub(super) fn converted(&self, value: &'a Expr<'a>, to: Ty<'a>) -> &'a Expr<'a> {
        if value.ty.is_like(to) && value.is_prvalue() {
            value
        } else {
            self.alloc(Expr {
                kind: ExprKind::Convert(value),
                ty: to.unqualified(),
                category: Category::Prvalue,
                syntax: None,
                ..*value
            })
        }
    }

    pub(super) fn retyped(&self, value: &'a Expr<'a>, ty: Ty<'a>) -> &'a Expr<'a> {
        if value.ty == ty { value } else { self.alloc(Expr { kind: ExprKind::Adjust(value), ty, ..*value }) }
    }

    pub(super) fn as_xvalue(&self, value: &'a Expr<'a>) -> &'a Expr<'a> {
        let kind = if value.is_prvalue() { ExprKind::Materialize(value) } else { ExprKind::Adjust(value) };
        self.alloc(Expr { kind, category: Category::Xvalue, ..*value })
    }

    pub(super) fn glvalue(&self, value: &'a Expr<'a>) -> &'a Expr<'a> {
        if value.is_prvalue() { self.as_xvalue(value) } else { value }
    }

    /// Lvalue-to-rvalue conversion or decay. A class is left as it is.
    pub(super) fn rvalue(&self, value: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        let value = self.settled(value)?;
        let kind = match value.ty.kind() {
            Type::Array(..) | Type::Function(_) => ExprKind::Decay(self.glvalue(value)),
            _ if value.is_prvalue() || value.ty.is_class() => return Ok(value),
            _ => ExprKind::Read(value),
        };
        Ok(self.alloc(Expr { kind, ty: self.decayed(value.ty), category: Category::Prvalue, ..*value }))
    }

    /// [dcl.init.ref]
    fn bind_reference(&self, reference: Ty<'a>, value: &'a Expr<'a>, is_direct: bool) -> Answer<&'a Expr<'a>> {
        let referent = reference.non_reference();
        let is_bit_field = matches!(value.kind, ExprKind::Field(_, field) if field.is_bit_field());
        if !is_bit_field && self.direct_binding(reference, value.ty, value.category)?.is_some() {
            let object = self.glvalue(value);
            return Ok(
                self.retyped(referent.class().map_or(Ok(object), |base| self.to_base(object, base, true))?, referent)
            );
        }
        let is_related = self.is_reference_related(referent, value.ty)?;
        if value.ty.is_class() && !is_related {
            for goal in Goal::for_reference(reference, Goal::Temporary) {
                if let Some(converted) = self.user_step(value, goal, is_direct, matches!(goal, Goal::Temporary(_)))? {
                    return self.nested(value.at, || self.bind_reference(reference, converted, false));
                }
            }
        }
        let is_lost =
            is_related && (!referent.cv.contains(value.ty.cv) || reference.is_rvalue_reference() && value.is_lvalue());
        if !takes_rvalue(reference) || is_lost || referent.is_function() {
            return ill_formed(value.at, "the reference cannot bind to this");
        }
        Ok(self.retyped(self.as_xvalue(self.copy_initialize(referent.unqualified(), value)?), referent))
    }

    /// Contextual conversion to `bool`.
    pub(super) fn condition(&self, value: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        self.initialize(self.bool(), &Source::Parens(smallvec![value]), value.start)
    }

    /// Contextual conversion to the one type that `suits` ([conv.general]).
    pub(super) fn contextual(&self, value: &'a Expr<'a>, suits: fn(Ty) -> bool) -> Answer<&'a Expr<'a>> {
        let mut value = value;
        if let Some(class) = value.ty.class() {
            let mut types = List::new();
            for function in self
                .conversion_functions(class)?
                .iter()
                .filter_map(Declared::function)
                .filter(|function| !function.is_template())
            {
                let ty = self.decayed(self.result_type(function)?);
                types.extend((suits(ty) && !types.contains(&ty) && !self.is_explicit(function)?).then_some(ty));
            }
            value = if let [only] = types[..] { self.copy_initialize(only, value)? } else { value };
        }
        Some(self.rvalue(value)?)
            .filter(|value| suits(value.ty))
            .or_ill_formed(value.at, "this operand is not of a type that is allowed here")
    }

    pub(super) fn integral_operand(&self, value: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        self.contextual(value, |ty| ty.is_integral_or_enum())
    }

    pub(super) fn constant_integer(&self, syntax: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<i128> {
        self.evaluate_integer(self.integral_operand(self.expr(syntax, env)?)?)
    }

    pub(super) fn constant_condition(&self, syntax: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<bool> {
        Ok(self.evaluate_integer(self.condition(self.expr(syntax, env)?)?)? != 0)
    }
}
