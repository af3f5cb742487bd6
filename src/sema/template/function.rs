//! Specializations of function templates ([temp.fct.spec], [temp.deduct]).

use super::argument::Binder;
use super::deduce::{Deduction, Slack};
use super::is_lasting;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// The scope of a function template's declaration, with its parameters bound.
    pub(in crate::sema) fn function_env(&self, template: &'a Function<'a>, arguments: Args<'a>) -> Env<'a> {
        let env = self
            .scope(template.env, ScopeKind::Template(template.site.map_or(&[], |site| site.parameters()), arguments));
        self.guide_env(template, env, arguments).unwrap_or(env)
    }

    fn binder(&self, template: &'a Function<'a>) -> Answer<Binder<'a>> {
        let site = template.site.or_undecided(template.at, "this template has no declaration")?;
        // A later declaration may add defaults, but only at namespace scope.
        let lacks_default = site.parameters().iter().any(|parameter| parameter.default.is_none());
        let sites = if lacks_default && template.class().is_none() {
            self.declarations(template)?
        } else {
            self.slice(&[site])
        };
        Ok(Binder { parameters: site.parameters(), sites, guide: self.guided_class(template).map(|_| template) })
    }

    /// The specialization. If an argument is dependent, it serves only as a pattern.
    pub(in crate::sema) fn substitute(
        &self,
        template: &'a Function<'a>,
        arguments: Args<'a>,
        at: At,
    ) -> Answer<&'a Function<'a>> {
        if let Some(known) = self.tables.substitutions.get(&(template, arguments)) {
            return known;
        }
        let env = self.function_env(template, arguments);
        let function = self.new_function(
            template.key,
            template.at,
            template.home,
            FunctionOrigin::Specialization(template, arguments),
            template.site,
            env,
        );
        let answer = self.nested(at, || {
            let is_pattern = Arg::Pack(arguments).is_dependent();
            let unsatisfied = || ill_formed(at, "its constraints are not satisfied");
            if !is_pattern && !self.head_is_satisfied(template.site.and_then(|site| site.head), arguments, env)? {
                return unsatisfied();
            }
            let early = if is_pattern { Some(true) } else { self.clause_is_satisfied_early(function)? };
            if early == Some(false) {
                return unsatisfied();
            }
            function
                .prototype
                .set(self.tentatively(Caller::Function(template), env, || self.prototype_in(function, env))?);
            if early.is_none() && !self.is_satisfied(function)? {
                return unsatisfied();
            }
            if is_pattern { Ok(function) } else { self.is_explicit(function).map(|_| function) }
        });
        if is_lasting(&answer) { self.tables.substitutions.get_or((template, arguments), || answer) } else { answer }
    }

    /// Deduces what `explicit` leaves open by `deduce`, which is given the pattern, and substitutes.
    fn specialize(
        &self,
        template: &'a Function<'a>,
        explicit: Explicit<'a>,
        at: At,
        deduce: impl FnOnce(&mut Deduction<'_, 'a>, &'a Signature<'a>) -> Answer<bool>,
    ) -> Answer<&'a Function<'a>> {
        let parameters = template.site.map_or(&[][..], |site| site.parameters());
        let as_template = |work: &dyn Fn(&Binder<'a>) -> Answer<Args<'a>>| {
            self.tentatively(Caller::Function(template), template.env, || work(&self.binder(template)?))
        };
        let given = match explicit {
            Some(written @ [_, ..]) => as_template(&|binder| {
                Ok(self.slice(&self.bind_prefix(binder, written, at)?.map_or(dependent(at), Ok)?))
            })?,
            _ => &[],
        };
        if Arg::Pack(given).is_dependent() {
            return dependent(at);
        }
        let pattern = if given.is_empty() {
            template
        } else {
            let open = |(index, &placeholder): (usize, &Arg<'a>)| match given.get(index) {
                Some(Arg::Pack(elements)) => Arg::Pack(self.slice(&[elements, &[self.open_pack(index)][..]].concat())),
                argument => argument.copied().unwrap_or(placeholder),
            };
            self.substitute(
                template,
                self.slice(&self.placeholders(parameters).iter().enumerate().map(open).collect::<List<_>>()),
                at,
            )?
        };
        let mut deduction = Deduction::new(self, parameters);
        deduction.first_forwarding =
            self.guided_class(template).map_or(0, |class| class.sites[0].parameters().len() as u32);
        if !deduce(&mut deduction, &self.prototype(pattern)?.signature)? {
            return ill_formed(at, "its parameters do not match the arguments");
        }
        let mut deduced = deduction.finish();
        for (slot, &argument) in deduced.iter_mut().zip(given) {
            *slot = Some(match (argument, *slot) {
                (Arg::Pack(first), Some(Arg::Pack(rest))) => Arg::Pack(self.slice(&[first, rest].concat())),
                _ => argument,
            });
        }
        let key: List<Arg> = deduced.iter().map(|slot| slot.unwrap_or(Arg::Type(self.untyped()))).collect();
        if let Some(known) = self.tables.substitutions.find(template, &key) {
            return known;
        }
        let function = self
            .nested(at, || as_template(&|binder| self.complete(binder, &deduced, at)))
            .and_then(|arguments| self.substitute(template, arguments, at));
        if is_lasting(&function) {
            self.tables.substitutions.get_or((template, self.slice(&key)), || function)
        } else {
            function
        }
    }

    /// `converts` tests an argument whose parameter is not dependent, before any substitution can go wrong.
    pub(in crate::sema) fn deduce_call(
        &self,
        template: &'a Function<'a>,
        explicit: Explicit<'a>,
        arguments: &[&'a Expr<'a>],
        at: At,
        converts: &mut dyn FnMut(usize, Ty<'a>) -> Answer<bool>,
    ) -> Answer<&'a Function<'a>> {
        self.specialize(template, explicit, at, |deduction, pattern| {
            if !deduction.call(pattern.parameters, arguments)? {
                return Ok(false);
            }
            let fixed = pattern
                .parameters
                .iter()
                .take(arguments.len())
                .take_while(|ty| ty.pattern().is_none())
                .enumerate()
                .filter(|(_, ty)| !ty.is_dependent());
            fixed.into_iter().try_fold(true, |all, (index, &ty)| Ok(all && converts(index, ty)?))
        })
    }

    /// The specialization that has the type `wanted`, or with none the one that `explicit` alone names.
    pub(in crate::sema) fn deduce_from_type(
        &self,
        template: &'a Function<'a>,
        explicit: Explicit<'a>,
        wanted: Option<Signature<'a>>,
        at: At,
    ) -> Answer<&'a Function<'a>> {
        let function = self.specialize(template, explicit, at, |deduction, pattern| {
            let Some(wanted) = wanted else { return Ok(true) };
            let is_deduced = pattern.result.is_untyped() || wanted.result.is_untyped();
            Ok((is_deduced || deduction.ty(pattern.result, wanted.result, Slack::empty())?)
                && deduction.signature(pattern, &wanted, Slack::NOEXCEPT)?)
        })?;
        let own = self.prototype(function)?.signature;
        let fits = wanted.is_none_or(|wanted| {
            wanted.parameters == own.parameters && (own.result.is_untyped() || own.result == wanted.result)
        });
        fits.then_some(function).or_ill_formed(at, "its type is another")
    }

    /// [temp.deduct.conv]
    pub(in crate::sema) fn deduce_conversion(
        &self,
        template: &'a Function<'a>,
        target: Ty<'a>,
        at: At,
    ) -> Answer<&'a Function<'a>> {
        self.specialize(template, None, at, |deduction, pattern| {
            let (result, wanted) = (pattern.result, target.non_reference());
            match (result.referent(), target.is_reference()) {
                (Some(referent), true) => deduction
                    .ty(referent, wanted, Slack::CV)
                    .and_then(|fits| Ok(fits || deduction.ty(referent, wanted.unqualified(), Slack::CV)?)),
                _ if let (Some(pointee), Some(other)) = (result.pointee(), wanted.pointee()) => {
                    Ok(deduction.ty(pointee, other, Slack::NOEXCEPT)?
                        || deduction.ty(pointee.unqualified(), other.unqualified(), Slack::NOEXCEPT)?)
                }
                _ => deduction.ty(self.decayed(result), wanted.unqualified(), Slack::empty()),
            }
        })
    }
}
