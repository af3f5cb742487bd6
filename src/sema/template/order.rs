//! Partial ordering of function templates ([temp.func.order], [temp.deduct.partial]).

use std::cmp::Ordering;

use super::deduce::{Deduction, Slack, has_part};
use crate::sema::declare::has_same_head;
use crate::sema::prelude::*;

/// A function template, and what of it is compared.
#[derive(Clone, Copy)]
struct Side<'a> {
    template: &'a Function<'a>,
    /// The arguments of the call, less any that is its object. None outside a call.
    arguments: Option<usize>,
    /// It is a member, and the other one takes the object as a parameter.
    object: Option<Ty<'a>>,
    is_reversed: bool,
}

fn stripped(ty: Ty<'_>) -> Ty<'_> {
    ty.non_reference().unqualified()
}

impl<'a> Sema<'a> {
    /// `Greater` if the first is more specialized. Each comes with whether its operands are reversed, and
    /// `operands` counts an object too.
    pub(in crate::sema) fn partial_order(
        &self,
        pair: [(&'a Function<'a>, bool); 2],
        operands: Option<usize>,
    ) -> Answer<Ordering> {
        let [(first, _), (second, _)] = pair;
        let side = |(template, is_reversed): (&'a Function<'a>, bool), other: &'a Function<'a>| {
            let is_operator = matches!(template.key, Key::Operator(_));
            let signature = self.prototype(template)?.signature;
            let class = template.class().filter(|_| {
                is_operator && template.takes_object() && (other.class().is_none() || pair[0].1 != pair[1].1)
            });
            let object = class.map(|class| self.class_type(class).with(signature.cv));
            let object = object.map(|ty| {
                if signature.ref_qualifier == RefQualifier::Rvalue {
                    self.rvalue_reference(ty)
                } else {
                    self.lvalue_reference(ty)
                }
            });
            let has_object = template.class().is_some() && !matches!(template.key, Key::Constructor | Key::Guide(_));
            Ok(Side {
                template,
                arguments: operands.map(|count| count.saturating_sub(has_object.into())),
                object,
                is_reversed,
            })
        };
        let sides = [side(pair[0], second)?, side(pair[1], first)?];
        let types = [
            self.compared_types(sides[0], self.prototype(first)?)?,
            self.compared_types(sides[1], self.prototype(second)?)?,
        ];
        let mut at_least =
            [self.accepts(sides[1], &types[1], &types[0])?, self.accepts(sides[0], &types[0], &types[1])?];
        if at_least != [true; 2] {
            return Ok(at_least[0].cmp(&at_least[1]));
        }
        for (&a, &b) in types[0].iter().zip(&types[1]) {
            let [a, b] = [a, b].map(|ty| ty.pattern().unwrap_or(ty));
            let (Some(x), Some(y)) = (a.referent(), b.referent()) else { continue };
            let order = a
                .is_lvalue_reference()
                .cmp(&b.is_lvalue_reference())
                .then(x.cv.contains(y.cv).cmp(&y.cv.contains(x.cv)));
            at_least[0] &= order != Ordering::Less;
            at_least[1] &= order != Ordering::Greater;
        }
        if at_least != [true; 2] {
            return Ok(at_least[0].cmp(&at_least[1]));
        }
        let [a, b] = [self.parameter_types(first)?, self.parameter_types(second)?];
        let has_extra_pack = |own: &[Ty], other: &[Ty]| {
            own.last().is_some_and(|last| last.pattern().is_some())
                && (own.len() > other.len() || other.last().is_none_or(|last| last.pattern().is_none()))
        };
        match has_extra_pack(b, a).cmp(&has_extra_pack(a, b)) {
            Ordering::Equal
                if types[0] == types[1] && (pair[0].1 != pair[1].1 || a == b) && has_same_head(first, second) =>
            {
                Ok(self.is_more_constrained(first, second)?.cmp(&self.is_more_constrained(second, first)?))
            }
            order => Ok(order),
        }
    }

    fn compared_types(&self, side: Side<'a>, prototype: &'a Prototype<'a>) -> Answer<List<Ty<'a>>> {
        let Signature { result, parameters, .. } = prototype.signature;
        let mut types: List<_> = match side.arguments {
            _ if side.template.key == Key::Conversion => smallvec![result],
            Some(count) => side.object.into_iter().chain(parameters.iter().copied().take(count)).collect(),
            None => [result].into_iter().chain(parameters.iter().copied()).collect(),
        };
        if side.is_reversed {
            types.reverse();
        }
        Ok(types)
    }

    /// Whether the template can be deduced from `types`, which are then at least as specialized as its `patterns`.
    fn accepts(&self, side: Side<'a>, patterns: &[Ty<'a>], types: &[Ty<'a>]) -> Answer<bool> {
        let parameters = side.template.site.map_or(&[][..], |site| site.parameters());
        let mut deduction = Deduction::new(self, parameters);
        for (index, &pattern) in patterns.iter().enumerate() {
            let rest = types.get(index..).unwrap_or_default();
            let fits = match (pattern.pattern(), rest.first()) {
                (Some(pattern), _) => deduction.pack(
                    pattern,
                    rest.len(),
                    &|element| rest[element].pattern().is_some(),
                    &mut |deduction, element| {
                        deduction.ty(
                            stripped(pattern),
                            stripped(rest[element].pattern().unwrap_or(rest[element])),
                            Slack::empty(),
                        )
                    },
                )?,
                (None, Some(ty)) => {
                    ty.pattern().is_none() && deduction.ty(stripped(pattern), stripped(*ty), Slack::empty())?
                }
                (None, None) => true,
            };
            if !fits {
                return Ok(false);
            }
        }
        let is_mixed = |&pattern: &Ty<'a>| {
            has_part(pattern, |part| matches!(part, Type::Opaque(_)))
                && has_part(pattern, |part| matches!(part, Type::Parameter(_)))
        };
        if !patterns.iter().any(is_mixed) {
            return Ok(true);
        }
        // As in clang, a non-deduced context has to agree only if its parameter has deduced something.
        let fill = |(index, deduced): (usize, Option<Arg<'a>>)| deduced.unwrap_or(self.placeholders(parameters)[index]);
        let arguments: List<_> = deduction.finish().into_iter().enumerate().map(fill).collect();
        let env = self.function_env(side.template, self.slice(&arguments));
        let Some(again) = self
            .tentatively(Caller::Function(side.template), env, || self.prototype_in(side.template, env))
            .if_valid()?
        else {
            return Ok(false);
        };
        let again = self.compared_types(side, again)?;
        Ok(patterns
            .iter()
            .zip(again.iter().zip(types))
            .all(|(pattern, (&again, &ty))| !is_mixed(pattern) || stripped(again) == stripped(ty)))
    }
}
