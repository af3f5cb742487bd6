//! Conversions from a braced list ([over.ics.list]).

use std::cmp::Ordering;

use super::{Conversion, Sequence, Standard, Users, takes_rvalue};
use crate::sema::overload::Verdict;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(super) fn list_conversion(
        &self,
        list: &'a Expr<'a>,
        elements: Exprs<'a>,
        to: Ty<'a>,
        users: Users,
    ) -> Answer<Option<Sequence<'a>>> {
        let is_designated = elements.iter().any(|element| matches!(element.kind, ExprKind::Designated(..)));
        let only = if let ([only], false) = (elements, is_designated) {
            Some(*only).filter(|only| only.list().is_none())
        } else {
            None
        };
        let identity = Sequence::from(Conversion::Standard(Standard::identity(to.unqualified())));
        if let Some(referent) = to.referent() {
            if let Some(only) = only
                && self.is_reference_related(referent, only.ty)?
            {
                return self.conversion(only, to, users);
            }
            let temporary =
                if takes_rvalue(to) { self.list_conversion(list, elements, referent, users)? } else { None };
            return Ok(temporary.map(|sequence| sequence.bound(to)));
        }
        if only.is_some_and(|only| self.initializes_characters(to, only)) {
            return Ok(Some(identity));
        }
        if let Some(element) = self.list_element(to).or(to.element()) {
            let length = to.length().map_or(elements.len(), |length| length as usize);
            let empty = self.prvalue(ExprKind::List(&[]), self.untyped(), list.at);
            let mut worst = None;
            for next in elements.iter().copied().chain((elements.len() < length).then_some(empty)) {
                let Some(sequence) = self.conversion(next, element, users)?.filter(|_| elements.len() <= length) else {
                    return Ok(None);
                };
                if worst.map_or(Ok(true), |worst| self.compare(&sequence, &worst).map(Ordering::is_lt))? {
                    worst = Some(sequence);
                }
            }
            return Ok(Some(Sequence { container: Some(to), ..worst.unwrap_or(identity) }));
        }
        let by_user = |function| Some(Conversion::User(function, Standard::identity(to.unqualified())).into());
        match to.class() {
            Some(class) if !self.is_complete(class)? => Ok(None),
            _ if self.is_aggregate(to)? => match only {
                Some(only) if self.is_or_derives(only.ty, to)? => self.conversion(only, to, users),
                _ => Ok(self
                    .unrecorded(|| self.aggregate(to, elements, list.at))
                    .if_valid()?
                    .filter(|_| users != Users::None)
                    .and_then(|_| by_user(None))),
            },
            Some(class) if users != Users::None && !is_designated => {
                // Unlike the standard, clang leaves explicit constructors out here.
                let (candidates, verdict) = self.list_constructors(class, list, elements, false)?;
                Ok(match verdict {
                    Verdict::Best(index) => match (only, candidates.all[index].function) {
                        (Some(only), Some(chosen))
                            if self.is_or_derives(only.ty, to)? && !self.takes_initializer_list(chosen)? =>
                        {
                            self.conversion(only, to, Users::None)?
                        }
                        (_, chosen) => by_user(chosen),
                    },
                    Verdict::Ambiguous => Some(Conversion::Ambiguous.into()),
                    Verdict::NoneViable => None,
                })
            }
            Some(_) => Ok(None),
            None if elements.is_empty() => Ok(Some(identity).filter(|_| to.is_scalar())),
            None => only.map_or(Ok(None), |only| self.conversion(only, to, users)),
        }
    }
}
