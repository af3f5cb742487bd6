//! Ranking implicit conversion sequences ([over.ics.rank]). `Greater` is better.

use std::cmp::Ordering::{self, Equal};

use super::{Conversion, Sequence, Standard, Step};
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(in crate::sema) fn compare(&self, a: &Sequence<'a>, b: &Sequence<'a>) -> Answer<Ordering> {
        let form = |sequence: &Sequence| match sequence.conversion {
            Conversion::Standard(_) => Some(2),
            Conversion::User(..) | Conversion::Ambiguous => Some(1),
            Conversion::Ellipsis => Some(0),
            Conversion::Neutral => None,
        };
        let Some((x, y)) = form(a).zip(form(b)) else { return Ok(Equal) };
        let is_list = |sequence: &Sequence| sequence.container.is_some_and(|container| container.is_class());
        let by_container = match (a.container, b.container) {
            (Some(p), Some(q))
                if p.element()
                    .is_some_and(|element| Some(element.unqualified()) == q.element().map(Ty::unqualified)) =>
            {
                q.length().unwrap_or(u64::MAX).cmp(&p.length().unwrap_or(u64::MAX))
            }
            _ => is_list(a).cmp(&is_list(b)),
        };
        match (x.cmp(&y).then(by_container), &a.conversion, &b.conversion) {
            (Equal, Conversion::Standard(a), Conversion::Standard(b)) => self.compare_standard(a, b),
            (Equal, Conversion::User(f, a), Conversion::User(g, b)) if f == g && (f.is_some() || a.from == b.from) => {
                self.compare_standard(a, b)
            }
            (order, ..) => Ok(order),
        }
    }

    pub(in crate::sema) fn compare_standard(&self, a: &Standard<'a>, b: &Standard<'a>) -> Answer<Ordering> {
        let is_identity = |own: &Standard| own.step == Step::Identity && !own.adjusts;
        let is_prefix = |own: &Standard<'a>, other: &Standard<'a>| {
            own.step == other.step && !own.adjusts && other.adjusts && self.are_similar(own.to, other.to)
        };
        let is_fixed_promotion = |own: &Standard<'a>| {
            own.step == Step::Promotion
                && own
                    .from
                    .enumeration()
                    .is_some_and(|enumeration| self.fixed_type(enumeration) == Ok(Some(own.to.unqualified())))
        };
        let order = is_identity(a)
            .cmp(&is_identity(b))
            .then(is_prefix(a, b).cmp(&is_prefix(b, a)))
            .then(b.rank().cmp(&a.rank()))
            .then((b.step == Step::Boolean).cmp(&(a.step == Step::Boolean)))
            .then_with(|| is_fixed_promotion(a).cmp(&is_fixed_promotion(b)));
        if order != Equal {
            return Ok(order);
        }
        let by_kind = || {
            let Some((x, y)) =
                a.binding.zip(b.binding).filter(|(x, y)| !x.is_unqualified_object && !y.is_unqualified_object)
            else {
                return Equal;
            };
            if a.to.is_function() {
                x.is_lvalue_reference.cmp(&y.is_lvalue_reference)
            } else {
                (!x.is_lvalue_reference && x.to_rvalue && y.is_lvalue_reference)
                    .cmp(&(!y.is_lvalue_reference && y.to_rvalue && x.is_lvalue_reference))
            }
        };
        let by_qualification = || {
            if a.adjusts && b.adjusts && a.step == b.step {
                self.adjusts_to(a.to, b.to).cmp(&self.adjusts_to(b.to, a.to))
            } else {
                Equal
            }
        };
        let by_referent = || {
            if a.binding.and(b.binding).is_some() && a.to.is_like(b.to) {
                b.to.cv.contains(a.to.cv).cmp(&a.to.cv.contains(b.to.cv))
            } else {
                Equal
            }
        };
        Ok(self.compare_hierarchy(a, b)?.then_with(by_kind).then_with(by_qualification).then_with(by_referent))
    }

    /// The shorter way through a class hierarchy is better.
    fn compare_hierarchy(&self, a: &Standard<'a>, b: &Standard<'a>) -> Answer<Ordering> {
        let class = |ty: Ty<'a>| {
            if let Type::MemberPointer(class, _) = *ty.kind() { class.class() } else { ty.non_pointer().class() }
        };
        let more_derived = |x: Ty<'a>, y: Ty<'a>| match class(x).zip(class(y)) {
            Some((p, q)) => Ok(self.derives(p, q)?.cmp(&self.derives(q, p)?))
                .map(|order: Ordering| if x.is_member_pointer() { order.reverse() } else { order }),
            None => Ok(Equal),
        };
        match (a.step, b.step) {
            (Step::DerivedToBase, Step::DerivedToBase) => {
                Ok(more_derived(a.to, b.to)?.then(more_derived(b.from, a.from)?))
            }
            (Step::VoidPointer, Step::VoidPointer) => more_derived(b.from, a.from),
            (Step::DerivedToBase, Step::VoidPointer) => Ok(Ordering::Greater),
            (Step::VoidPointer, Step::DerivedToBase) => Ok(Ordering::Less),
            _ => Ok(Equal),
        }
    }
}
