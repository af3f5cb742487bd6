//! User-defined conversions ([over.match.copy], [over.match.conv], [over.match.ref]).

use super::{Conversion, Sequence, Standard, Users, takes_rvalue};
use crate::sema::overload::{Candidates, Conversions, Role, Verdict};
use crate::sema::prelude::*;

/// What a user-defined conversion is to give.
#[derive(Clone, Copy)]
pub(in crate::sema) enum Goal<'a> {
    Object(Ty<'a>),
    /// An lvalue to initialize this reference.
    Lvalue(Ty<'a>),
    /// Anything that a conversion function gives to initialize this reference.
    Referent(Ty<'a>),
    /// The same, or a temporary that a constructor makes.
    Temporary(Ty<'a>),
}

impl<'a> Goal<'a> {
    /// In the order in which [dcl.init.ref] tries them.
    pub fn for_reference(reference: Ty<'a>, second: fn(Ty<'a>) -> Self) -> impl Iterator<Item = Self> {
        [
            reference.is_lvalue_reference().then_some(Self::Lvalue(reference)),
            takes_rvalue(reference).then_some(second(reference)),
        ]
        .into_iter()
        .flatten()
    }

    pub fn ty(self) -> Ty<'a> {
        let (Self::Object(ty) | Self::Lvalue(ty) | Self::Referent(ty) | Self::Temporary(ty)) = self;
        ty
    }
}

impl<'a> Sema<'a> {
    pub(in crate::sema) fn user_conversion(
        &self,
        from: &'a Expr<'a>,
        goal: Goal<'a>,
        is_direct: bool,
    ) -> Answer<Option<Sequence<'a>>> {
        let mut candidates = self.nested(from.at, || self.conversion_candidates(from, goal, is_direct))?;
        Ok(match candidates.rank()? {
            Verdict::Best(index) => {
                let best = &candidates.all[index];
                Some(Conversion::User(best.function, best.after.unwrap_or(Standard::identity(goal.ty()))).into())
            }
            Verdict::Ambiguous => Some(Conversion::Ambiguous.into()),
            Verdict::NoneViable => None,
        })
    }

    /// The conversion whose result `reference` binds to directly, if the best one is such.
    pub(in crate::sema) fn binding_conversion(
        &self,
        from: &'a Expr<'a>,
        reference: Ty<'a>,
        is_direct: bool,
    ) -> Answer<Option<Sequence<'a>>> {
        for goal in Goal::for_reference(reference, Goal::Referent) {
            match self.user_conversion(from, goal, is_direct)? {
                Some(Sequence { conversion: Conversion::User(_, after), .. })
                    if !self.is_reference_related(reference.non_reference(), after.from)? => {}
                Some(found) => return Ok(Some(found)),
                None => {}
            }
        }
        Ok(None)
    }

    /// The converting constructors and conversion functions that lead from `from` to `goal`.
    pub(in crate::sema) fn conversion_candidates<'s>(
        &'s self,
        from: &'a Expr<'a>,
        goal: Goal<'a>,
        is_direct: bool,
    ) -> Answer<Candidates<'s, 'a>> {
        let mut candidates = Candidates::new(self, Role::Conversion, Key::Conversion, None, &[from], from.start);
        candidates.allows_explicit = false;
        if let Goal::Object(to) | Goal::Temporary(to) = goal
            && let Some(class) = to.non_reference().class()
            && self.is_complete(class)?
        {
            candidates.add_constructors(class, Conversions::NoUserForFirst)?;
        }
        candidates.allows_explicit = is_direct;
        for &member in from.ty.class().map_or(Ok(&[][..]), |class| self.conversion_functions(class))? {
            candidates.add_conversion_function(member, goal)?;
        }
        if let (Some(class), Goal::Object(to)) = (from.ty.class(), goal)
            && let Some(function) = self.generic_lambda_conversion(class, to)?
        {
            candidates.add_conversion_function(Entity::Function(function).into(), goal)?;
        }
        Ok(candidates)
    }

    /// The second standard conversion, from the result of a conversion function.
    pub(in crate::sema) fn after_conversion(
        &self,
        function: &'a Function<'a>,
        goal: Goal<'a>,
        at: At,
    ) -> Answer<Option<Standard<'a>>> {
        let result = self.stand_in(self.result_type(function)?, at);
        let after = match goal {
            Goal::Object(to) => self.standard_conversion(result, to)?,
            Goal::Lvalue(_) if !result.is_lvalue() => None,
            // clang leaves a derived class to the conversion that makes a temporary.
            Goal::Referent(reference)
                if function.specializes().is_none()
                    && result.ty.is_class()
                    && !result.ty.is_like(reference.non_reference()) =>
            {
                None
            }
            _ => match self.conversion(result, goal.ty(), Users::None)? {
                Some(Sequence { conversion: Conversion::Standard(after), .. }) => Some(after),
                _ => None,
            },
        };
        let must_be_exact = function.specializes().is_some() || self.is_explicit(function)?;
        Ok(after.filter(|after| !must_be_exact || after.rank() == super::Rank::Exact))
    }
}
