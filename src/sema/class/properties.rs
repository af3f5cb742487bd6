//! The properties of classes ([class.prop]).

use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// Whether `test` holds for the types of all bases and fields.
    fn all_parts(&self, class: &'a Class<'a>, test: impl Fn(Ty<'a>) -> Answer<bool>) -> Answer<bool> {
        self.subobjects(class)?
            .into_iter()
            .try_fold(true, |holds, (_, ty)| Ok(holds && self.nested(class.at, || test(ty))?))
    }

    /// Whether its objects point to a virtual table.
    pub fn is_dynamic(&self, class: &'a Class<'a>) -> Answer<bool> {
        Ok(self.is_polymorphic(class)? || !self.virtual_bases(class)?.is_empty())
    }

    /// [dcl.init.aggr]
    pub fn is_aggregate(&self, ty: Ty<'a>) -> Answer<bool> {
        let Some(class) = ty.class() else { return Ok(ty.is_array() || ty.is_vector()) };
        let disqualifies = |site: Site| {
            site.function().is_none_or(|syntax| {
                let is_provided = syntax.body.is_user_provided();
                self.is_cxx20() || is_provided || !matches!(syntax.explicit, ast::Condition::Absent)
            })
        };
        Ok(class.closure().is_none()
            && !self.sites_in(Home::Class(class), Key::Constructor)?.into_iter().any(disqualifies)
            && self.definition(class)?.bases.iter().all(|base| base.access == Access::Public && !base.is_virtual)
            && self.fields(class)?.iter().all(|field| field.access == Access::Public)
            && !self.is_polymorphic(class)?)
    }

    pub fn is_empty_class(&self, class: &'a Class<'a>) -> Answer<bool> {
        let overlaps = |field: &Field| {
            field.syntax.is_some_and(|syntax| {
                syntax.attributes.iter().any(|attribute| {
                    matches!(self.spelling(attribute.at), b"no_unique_address" | b"__no_unique_address__")
                })
            })
        };
        Ok(!class.is_union()
            && self.fields(class)?.iter().all(|field| field.is_padding() || overlaps(field))
            && !self.is_dynamic(class)?
            && self.all_parts(class, |ty| self.is_empty_type(ty))?)
    }

    pub fn is_empty_type(&self, ty: Ty<'a>) -> Answer<bool> {
        ty.class().map_or(Ok(false), |class| self.is_empty_class(class))
    }

    /// The special members under `key` that a call could use.
    fn eligible(&self, class: &'a Class<'a>, key: Key) -> Answer<List<(&'a Function<'a>, Special)>> {
        let mut eligible = List::<(&Function, Special)>::new();
        for function in self.entities(Home::Class(class), key)?.iter().filter_map(Declared::function) {
            let Some(special) = self.special(function)? else { continue };
            if self.is_satisfied(function)? && !self.is_deleted(function)? {
                match eligible.iter_mut().find(|(_, known)| *known == special) {
                    Some((other, _)) if self.is_more_constrained(function, other)? => *other = function,
                    Some((other, _)) if self.is_more_constrained(other, function)? => {}
                    _ => eligible.push((function, special)),
                }
            }
        }
        Ok(eligible)
    }

    /// Whether the eligible special members that `counts` picks are all trivial.
    pub(in crate::sema) fn are_trivial(
        &self,
        class: &'a Class<'a>,
        key: Key,
        counts: impl Fn(Special) -> bool,
    ) -> Answer<bool> {
        self.eligible(class, key)?
            .into_iter()
            .try_fold(true, |holds, (function, special)| Ok(holds && (!counts(special) || self.is_trivial(function)?)))
    }

    pub fn is_trivially_copyable(&self, ty: Ty<'a>) -> Answer<bool> {
        let Some(class) = ty.innermost().class() else {
            return Ok(ty.innermost().is_scalar() || ty.innermost().is_vector());
        };
        Ok(self.is_trivial(self.destructor(class)?)?
            && self.are_trivial(class, Key::Constructor, |special| special != Special::DefaultConstructor)?
            && self.are_trivial(class, Key::Operator(Operator::Assign), |_| true)?)
    }

    pub(in crate::sema) fn is_trivial_type(&self, ty: Ty<'a>) -> Answer<bool> {
        let Some(class) = ty.innermost().class() else { return self.is_trivially_copyable(ty) };
        let is_default = |special| special == Special::DefaultConstructor;
        Ok(self.is_trivially_copyable(ty)?
            && self.eligible(class, Key::Constructor)?.iter().any(|&(_, special)| is_default(special))
            && self.are_trivial(class, Key::Constructor, is_default)?)
    }

    pub(in crate::sema) fn is_standard_layout(&self, ty: Ty<'a>) -> Answer<bool> {
        let Some(class) = ty.innermost().class() else { return self.is_trivially_copyable(ty) };
        let mut holders = 0;
        for base in self.hierarchy(class)? {
            holders += usize::from(!self.fields(base)?.is_empty());
        }
        Ok(holders <= 1
            && self.fields(class)?.windows(2).all(|pair| pair[0].access == pair[1].access)
            && !self.is_dynamic(class)?
            && self.all_parts(class, |ty| self.is_standard_layout(ty))?)
    }

    pub(in crate::sema) fn is_pod(&self, ty: Ty<'a>) -> Answer<bool> {
        Ok(self.is_trivial_type(ty)? && self.is_standard_layout(ty)?)
    }

    pub fn is_literal(&self, ty: Ty<'a>) -> Answer<bool> {
        let Some(class) = ty.innermost().class() else { return Ok(!ty.is_function()) };
        let mut is_constructible = self.is_aggregate(ty)? || class.closure().is_some();
        for function in self.constructors(class)?.iter().filter_map(Declared::function) {
            is_constructible |= matches!(self.special(function)?, None | Some(Special::DefaultConstructor))
                && self.is_constexpr(function)?;
        }
        let destructor = self.destructor(class)?;
        Ok(is_constructible
            && (self.is_trivial(destructor)? || destructor.has(Specifier::CONSTEXPR))
            && self.all_parts(class, |ty| self.is_literal(ty))?)
    }

    /// Whether no bit of it is padding, and equal values have equal bits.
    pub(in crate::sema) fn has_unique_representation(&self, ty: Ty<'a>, at: At) -> Answer<bool> {
        let ty = ty.innermost();
        let Some(class) = ty.class() else {
            return Ok(ty.is_scalar() && !ty.is_floating() && !ty.is(Fundamental::NullPointer));
        };
        let used = self
            .subobjects(class)?
            .into_iter()
            .map(|(_, ty)| if self.is_empty_type(ty)? { Ok(0) } else { self.size_of(ty, at) });
        let used = used.sum::<Answer<u64>>()?;
        let is_unique = |ty: Ty<'a>| Ok(self.is_empty_type(ty)? || self.has_unique_representation(ty, at)?);
        Ok(self.is_trivially_copyable(ty)? && used == self.size_of(ty, at)? && self.all_parts(class, is_unique)?)
    }
}
