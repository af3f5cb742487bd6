//! List-initialization ([dcl.init.list]) and aggregates ([dcl.init.aggr]).

use super::Source;
use crate::sema::conversion::{Users, takes_rvalue};
use crate::sema::overload::{Candidates, Conversions, Role, Verdict};
use crate::sema::prelude::*;

/// The initializers that are still to be used.
struct Clauses<'c, 'a> {
    rest: &'c [&'a Expr<'a>],
    /// They stand in parentheses, where no braces are elided and narrowing is allowed.
    is_parenthesized: bool,
    at: At,
}

fn designator(element: &Expr) -> Option<Symbol> {
    if let ExprKind::Designated(name, _) = element.kind { Some(name) } else { None }
}

impl<'a> Sema<'a> {
    pub(super) fn list_initialize(
        &self,
        ty: Ty<'a>,
        list: &'a Expr<'a>,
        is_direct: bool,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let elements = list.list().unwrap_or_default();
        let only = if let [only] = *elements { Some(only).filter(|only| designator(only).is_none()) } else { None };
        let from = |value: &'a Expr<'a>| {
            self.initialize(ty, &if is_direct { Source::Parens(smallvec![value]) } else { Source::Copy(value) }, at)
        };
        if let Some(referent) = ty.referent() {
            return match only {
                Some(only) if self.is_reference_related(referent, only.ty)? => from(only),
                _ if takes_rvalue(ty) => Ok(self.as_xvalue(self.list_initialize(referent, list, is_direct, at)?)),
                _ => ill_formed(at, "the reference cannot bind to a list"),
            };
        }
        if let Some(element) = self.list_element(ty)
            && !only.is_some_and(|only| only.ty.is_like(ty))
        {
            let array =
                self.aggregate(self.array(element.with(Cv::CONST), Bound::Known(elements.len() as u64)), elements, at)?;
            return Ok(self.prvalue(ExprKind::InitializerList(self.as_xvalue(array)), ty, at));
        }
        if self.is_aggregate(ty)? {
            return match only {
                Some(only)
                    if self.is_or_derives(only.ty, ty)?
                        || self.initializes_characters(ty, only)
                        || ty.is_vector() && only.ty.is_like(ty) =>
                {
                    from(only)
                }
                _ => Ok(self.alloc(Expr { syntax: list.syntax, ..*self.aggregate(ty, elements, at)? })),
            };
        }
        match (ty.class(), only) {
            (Some(class), _) => {
                let (candidates, verdict) = self.list_constructors(class, list, elements, true)?;
                let chosen = if let Verdict::Best(index) = verdict { candidates.all[index].function } else { None };
                let takes_list = chosen.map_or(Ok(false), |chosen| self.takes_initializer_list(chosen))?
                    && candidates.arguments().first().is_some_and(|first| std::ptr::eq(*first, list));
                if let Some(chosen) = chosen {
                    if !is_direct && self.is_explicit(chosen)? {
                        return ill_formed(at, "copy-list-initialization chooses an explicit constructor");
                    }
                    if let Some(only) = only.filter(|only| !takes_list && only.is_prvalue() && only.ty.is_like(ty)) {
                        return Ok(only);
                    }
                    for (element, parameter) in
                        elements.iter().zip(self.parameter_types(chosen)?).filter(|_| !takes_list)
                    {
                        self.refuse_narrowing(element, parameter.non_reference())?;
                    }
                }
                let arguments = if takes_list { self.slice(&[list]) } else { elements };
                let mut built = *self.construct_chosen(class, candidates.placed(at), verdict, arguments, at)?;
                if let ExprKind::Construct { constructor, zeroes, .. } = &mut built.kind {
                    *zeroes = elements.is_empty() && constructor.is_defaulted();
                }
                Ok(self.alloc(built))
            }
            (None, Some(only))
                if is_direct
                    && let Some(enumeration) = ty.enumeration()
                    && !only.ty.is_like(ty)
                    && let Some(fixed) = self.fixed_type(enumeration)? =>
            {
                Ok(self.converted(self.list_initialize(fixed, list, false, at)?, ty))
            }
            (None, Some(only)) if only.list().is_some() => self.copy_initialize(ty, only),
            (None, Some(only)) => self.refuse_narrowing(only, ty).and_then(|()| from(only)),
            (None, None) if elements.is_empty() => self.default_initialize(ty, true, at),
            (None, None) if matches!(ty.kind(), Type::Complex(_)) => {
                Ok(self.prvalue(ExprKind::Runtime(elements), ty, at))
            }
            (None, None) => ill_formed(at, "this type takes one initializer"),
        }
    }

    /// Outside a substitution compilers only warn of most narrowing.
    fn refuse_narrowing(&self, value: &'a Expr<'a>, to: Ty<'a>) -> Answer<()> {
        if self.context.get().is_tentative && self.narrows(value, to)? {
            ill_formed(value.at, "this conversion narrows")
        } else {
            Ok(())
        }
    }

    pub(in crate::sema) fn takes_initializer_list(&self, constructor: &'a Function<'a>) -> Answer<bool> {
        let first = self.parameter_types(constructor)?.first();
        Ok(first.is_some_and(|first| self.list_element(first.non_reference()).is_some())
            && self.has_defaults_from(constructor, 1)?)
    }

    /// The two phases of [over.match.list]: the candidates of the one that decides.
    pub(in crate::sema) fn list_constructors<'s>(
        &'s self,
        class: &'a Class<'a>,
        list: &'a Expr<'a>,
        elements: Exprs<'a>,
        allows_explicit: bool,
    ) -> Answer<(Candidates<'s, 'a>, Verdict)> {
        let is_nested = matches!(elements, [only] if only.list().is_some());
        let by_elements = || {
            let conversions = if allows_explicit { Conversions::ExplicitForCopy } else { Conversions::All };
            let mut candidates = self.constructor_candidates(
                class,
                elements,
                allows_explicit,
                if is_nested { Conversions::NoUserForCopy } else { conversions },
                list.at,
            )?;
            if allows_explicit {
                self.add_elidable_conversions(&mut candidates, self.class_type(class))?;
            }
            candidates.rank().map(|verdict| (candidates, verdict))
        };
        if elements.is_empty()
            && let found @ (_, Verdict::Best(_) | Verdict::Ambiguous) = by_elements()?
        {
            return Ok(found);
        }
        let mut candidates = Candidates::new(self, Role::Constructor, Key::Constructor, None, &[list], list.at);
        candidates.allows_explicit = allows_explicit;
        for &member in self.constructors(class)? {
            if member.function().map_or(Ok(false), |function| self.takes_initializer_list(function))? {
                candidates.add(member, None, Conversions::All)?;
            }
        }
        match candidates.rank()? {
            Verdict::NoneViable => by_elements(),
            verdict => Ok((candidates, verdict)),
        }
    }

    /// Whether `value` is a string literal that can initialize the array `ty` ([dcl.init.string]).
    pub(in crate::sema) fn initializes_characters(&self, ty: Ty<'a>, value: &'a Expr<'a>) -> bool {
        let width = |array: Ty<'a>| {
            array
                .element()?
                .fundamental()
                .filter(|unit| unit.is_integral() && *unit != Fundamental::Bool)
                .map(Fundamental::size)
        };
        matches!(value.kind, ExprKind::String(_)) && width(ty).is_some() && width(ty) == width(value.ty)
    }

    pub(super) fn characters(&self, ty: Ty<'a>, literal: &'a Expr<'a>) -> &'a Expr<'a> {
        let length = ty.length().or(literal.ty.length()).unwrap_or(0);
        self.prvalue(literal.kind, self.array(ty.element().unwrap_or(ty), Bound::Known(length)), literal.at)
    }

    pub(in crate::sema) fn aggregate(&self, ty: Ty<'a>, elements: &[&'a Expr<'a>], at: At) -> Answer<&'a Expr<'a>> {
        self.whole_aggregate(ty, Clauses { rest: elements, is_parenthesized: false, at })
    }

    pub(super) fn parenthesized_aggregate(
        &self,
        ty: Ty<'a>,
        elements: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        self.whole_aggregate(ty, Clauses { rest: elements, is_parenthesized: true, at })
    }

    fn whole_aggregate(&self, ty: Ty<'a>, mut clauses: Clauses<'_, 'a>) -> Answer<&'a Expr<'a>> {
        let value = self.fill(ty, &mut clauses)?;
        clauses.rest.first().map_or(Ok(value), |extra| ill_formed(extra.at, "there are too many initializers"))
    }

    /// Initializes the aggregate from as many clauses as it takes.
    fn fill(&self, ty: Ty<'a>, clauses: &mut Clauses<'_, 'a>) -> Answer<&'a Expr<'a>> {
        let at = clauses.at;
        let mut elements = Vec::new();
        let Some(class) = ty.class() else {
            let (element, length) = if let Type::Vector(element, length) = *ty.kind() {
                (element, Some(length))
            } else {
                (ty.element().unwrap_or(ty), ty.length())
            };
            while !clauses.rest.is_empty() && length.is_none_or(|length| (elements.len() as u64) < length) {
                let before = clauses.rest.len();
                elements.push(self.next_element(element, clauses)?);
                if clauses.rest.len() == before {
                    return ill_formed(at, "an empty aggregate needs its own braces");
                }
            }
            let filler = length
                .is_some_and(|length| length > elements.len() as u64)
                .then(|| self.omitted(element, clauses))
                .transpose()?;
            let ty = if length.is_none() { self.array(element, Bound::Known(elements.len() as u64)) } else { ty };
            return Ok(self.prvalue(ExprKind::Aggregate { elements: self.slice(&elements), filler }, ty, at));
        };
        let fields = self.fields(class)?;
        let is_named = |field: &'a Field<'a>, name| {
            Ok(field.name == name
                || field.syntax.is_none()
                    && self
                        .field_type(field)?
                        .class()
                        .map_or(Ok(false), |inner| Ok(!self.member(inner, Key::Identifier(name))?.is_empty()))?)
        };
        let is_next = |field: &'a Field<'a>, clauses: &Clauses<'_, 'a>| match clauses.rest.first() {
            Some(next) => designator(next).map_or(Ok(!field.is_padding()), |name| is_named(field, name)),
            None => Ok(false),
        };
        if class.is_union() {
            for &field in fields {
                if is_next(field, clauses)? {
                    return Ok(self.prvalue(ExprKind::Union(field, self.next_member(field, clauses)?), ty, at));
                }
            }
            let Some(&field) = fields.iter().find(|field| field.has_initializer()).or(fields.first()) else {
                return Ok(self.prvalue(ExprKind::Zero, ty, at));
            };
            let value =
                self.default_member(field, at)?.map_or_else(|| self.omitted(self.field_type(field)?, clauses), Ok)?;
            return Ok(self.prvalue(ExprKind::Union(field, value), ty, at));
        }
        for base in self.definition(class)?.bases {
            let (ty, is_given) =
                (self.class_type(base.class), clauses.rest.first().is_some_and(|next| designator(next).is_none()));
            elements.push(if is_given { self.next_element(ty, clauses)? } else { self.omitted(ty, clauses)? });
        }
        for &field in fields {
            elements.push(match is_next(field, clauses)? {
                true => self.next_member(field, clauses)?,
                false => self
                    .default_member(field, at)?
                    .map_or_else(|| self.omitted(self.field_type(field)?, clauses), Ok)?,
            });
        }
        Ok(self.prvalue(ExprKind::Aggregate { elements: self.slice(&elements), filler: None }, ty, at))
    }

    fn next_member(&self, field: &'a Field<'a>, clauses: &mut Clauses<'_, 'a>) -> Answer<&'a Expr<'a>> {
        let ty = self.field_type(field)?;
        match clauses.rest[0].kind {
            ExprKind::Designated(name, value) if name == field.name => {
                clauses.rest = &clauses.rest[1..];
                self.copy_initialize(ty, value)
            }
            ExprKind::Designated(..) => self.fill(ty, clauses),
            _ => self.next_element(ty, clauses),
        }
    }

    fn next_element(&self, ty: Ty<'a>, clauses: &mut Clauses<'_, 'a>) -> Answer<&'a Expr<'a>> {
        let next = clauses.rest[0];
        let may_be_elided = !clauses.is_parenthesized
            && next.list().is_none()
            && !self.initializes_characters(ty, next)
            && self.is_aggregate(ty)?;
        if may_be_elided && (ty.is_array() || self.conversion(next, ty, Users::Implicit)?.is_none()) {
            return self.nested(next.at, || self.fill(ty, clauses));
        }
        clauses.rest = &clauses.rest[1..];
        if !clauses.is_parenthesized {
            self.refuse_narrowing(next, ty)?;
        }
        self.copy_initialize(ty, next)
    }

    fn omitted(&self, ty: Ty<'a>, clauses: &Clauses<'_, 'a>) -> Answer<&'a Expr<'a>> {
        if clauses.is_parenthesized || !ty.innermost().is_class() {
            return self.default_initialize(ty, true, clauses.at);
        }
        self.copy_initialize(ty, self.prvalue(ExprKind::List(&[]), self.untyped(), clauses.at))
    }
}
