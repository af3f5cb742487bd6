//! The best viable function ([over.match.best]).

use std::cmp::Ordering::{self, Equal, Greater};

use super::{Candidate, Candidates, Form, Loss, Role, Verdict};
use crate::sema::prelude::*;

/// What makes one candidate better than another, in the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The policy's order before conversions.
    Precedence,
    /// The operand with this index converts better, and none worse.
    Conversion(usize),
    /// The conversion function's result converts better.
    Result,
    /// In initialization by a constructor, that beats a conversion function.
    Constructor,
    NonTemplate,
    MoreSpecialized,
    MoreConstrained,
    NotInherited,
    NotRewritten,
    Guide,
    /// The policy's preference.
    Preference,
}

impl<'a> Candidates<'_, 'a> {
    pub fn rank(&mut self) -> Answer<Verdict> {
        let (sema, policy) = (self.sema, self.sema.policy);
        let viable: List<usize> = (0..self.all.len()).filter(|&index| self.all[index].loss.is_none()).collect();
        for &index in &viable {
            let candidate = &mut self.all[index];
            let function = candidate
                .function
                .filter(|function| candidate.form != Form::Surrogate && !matches!(function.key, Key::Guide(_)));
            candidate.standing = function.map(|function| policy.standing(sema, sema.caller(), function)).transpose()?;
        }
        let has_say = self.role != Role::Direct
            && viable.iter().any(|&index| self.all[index].standing.is_some_and(|standing| !standing.is_neutral));
        let mut remaining = viable.clone();
        if has_say {
            sema.journal.consult();
            self.apply_policy(&mut remaining);
        }
        let (verdict, losses) = self.best_of(&remaining, has_say)?;
        let is_swayed = remaining.len() < viable.len()
            || losses.iter().any(|(_, loss)| matches!(loss, Loss::Beaten(_, Rule::Precedence | Rule::Preference)));
        if is_swayed {
            self.plain = self.best_of(&viable, false).ok().map(|(plain, _)| plain).filter(|&plain| plain != verdict);
        }
        for (index, loss) in losses {
            self.all[index].loss = Some(loss);
        }
        Ok(verdict)
    }

    fn apply_policy(&mut self, viable: &mut List<usize>) {
        for &index in viable.iter() {
            let Candidate { standing: Some(own), function: Some(function), .. } = self.all[index] else { continue };
            let prunes = |&other: &usize| {
                self.all[other].standing.is_some_and(|survivor| self.sema.policy.prunes(survivor, own))
            };
            self.all[index].loss = if !own.is_admissible && function.key != Key::Conversion {
                Some(Loss::Inadmissible)
            } else {
                viable.iter().copied().find(prunes).map(Loss::Pruned)
            };
        }
        viable.retain(|index| self.all[*index].loss.is_none());
    }

    fn best_of(&self, viable: &[usize], uses_policy: bool) -> Answer<(Verdict, List<(usize, Loss)>)> {
        let Some(&(mut best)) = viable.first() else { return Ok((Verdict::NoneViable, List::new())) };
        let beats = |a: usize, b: usize| self.better(&self.all[a], &self.all[b], uses_policy);
        for &other in &viable[1..] {
            best = if beats(other, best)?.is_some() { other } else { best };
        }
        let (mut losses, mut tied) = (List::new(), List::new());
        for &other in viable.iter().filter(|&&other| other != best) {
            match beats(best, other)? {
                Some(rule) => losses.push((other, Loss::Beaten(best, rule))),
                None if self.are_one(&self.all[best], &self.all[other])? => {
                    losses.push((other, Loss::Excluded("it declares the winner again")))
                }
                None => tied.push(other),
            }
        }
        // Compilers accept a call that only a reversed candidate makes ambiguous.
        let forward: List<usize> =
            viable.iter().copied().filter(|&index| self.all[index].form != Form::Reversed).collect();
        if !tied.is_empty()
            && forward.len() < viable.len()
            && let (Verdict::Best(best), mut losses) = self.best_of(&forward, uses_policy)?
        {
            losses.extend(
                viable
                    .iter()
                    .filter(|index| !forward.contains(index))
                    .map(|&index| (index, Loss::Beaten(best, Rule::NotRewritten))),
            );
            return Ok((Verdict::Best(best), losses));
        }
        Ok((if tied.is_empty() { Verdict::Best(best) } else { Verdict::Ambiguous }, losses))
    }

    /// Friend declarations and those with C linkage declare one function from several scopes. A declaration that
    /// wrongly repeats another of its scope adds no function either.
    fn are_one(&self, a: &Candidate<'a>, b: &Candidate<'a>) -> Answer<bool> {
        let Some((f, g)) =
            a.function.map(Function::pattern).zip(b.function.map(Function::pattern)).filter(|_| a.form == b.form)
        else {
            return Ok(false);
        };
        if f.home == g.home && [f, g].iter().all(|one| !one.is_template() && !one.env.is_templated()) {
            return self.sema.is_redeclaration(f, g);
        }
        let has_c_linkage = [f, g].iter().any(|one| self.sema.syntax.has_c_linkage(one.at));
        let may_be_one = f.has(Specifier::FRIEND) || g.has(Specifier::FRIEND) || !f.is_template() && has_c_linkage;
        if !may_be_one || f.class().or(g.class()).is_some() {
            return Ok(false);
        }
        let are_defined = self.sema.function_definition(f)?.is_some() && self.sema.function_definition(g)?.is_some();
        Ok(!are_defined && self.sema.is_redeclaration(f, g)?)
    }

    /// The rule by which `a` is better than `b`, if it is.
    fn better(&self, a: &Candidate<'a>, b: &Candidate<'a>, uses_policy: bool) -> Answer<Option<Rule>> {
        let sema = self.sema;
        let standings = a.standing.zip(b.standing).filter(|_| uses_policy);
        let decided = |order: Ordering, rule| (order != Equal).then_some((order == Greater).then_some(rule));
        if let Some(verdict) = standings.and_then(|(a, b)| decided(sema.policy.precedes(a, b), Rule::Precedence)) {
            return Ok(verdict);
        }
        let mut better = None;
        for (index, (x, y)) in a.conversions.iter().zip(&b.conversions).enumerate() {
            match sema.compare(x, y)? {
                Ordering::Less => return Ok(None),
                Greater => better = better.or(Some(Rule::Conversion(index))),
                Equal => {}
            }
        }
        if better.is_some() {
            return Ok(better);
        }
        for rule in [
            Rule::Result,
            Rule::Constructor,
            Rule::NonTemplate,
            Rule::MoreSpecialized,
            Rule::MoreConstrained,
            Rule::NotInherited,
            Rule::NotRewritten,
            Rule::Guide,
        ] {
            if let Some(verdict) = decided(self.order_by(rule, a, b)?, rule) {
                return Ok(verdict);
            }
        }
        Ok(standings.filter(|(a, b)| a.preference > b.preference).map(|_| Rule::Preference))
    }

    fn order_by(&self, rule: Rule, a: &Candidate<'a>, b: &Candidate<'a>) -> Answer<Ordering> {
        let sema = self.sema;
        let pattern = |candidate: &Candidate<'a>| Some(candidate.function?.specializes()?.0);
        Ok(match (rule, a.function.zip(b.function)) {
            (Rule::Result, _) if let Some((x, y)) = a.after.zip(b.after) => sema.compare_standard(&x, &y)?,
            (Rule::Constructor, Some((f, g))) if self.role == Role::Constructor => {
                (f.key == Key::Constructor).cmp(&(g.key == Key::Constructor))
            }
            (Rule::NonTemplate, _) => pattern(a).is_none().cmp(&pattern(b).is_none()),
            (Rule::MoreSpecialized, _)
                if let Some((f, g)) = pattern(a).zip(pattern(b))
                    && (f.key == Key::Conversion) == (g.key == Key::Conversion) =>
            {
                sema.partial_order(
                    [(f, a.form == Form::Reversed), (g, b.form == Form::Reversed)],
                    Some(a.conversions.len()),
                )?
            }
            (Rule::MoreConstrained, Some((f, g)))
                if pattern(a).is_none() && sema.parameter_types(f)? == sema.parameter_types(g)? =>
            {
                sema.is_more_constrained(f, g)?.cmp(&sema.is_more_constrained(g, f)?)
            }
            (Rule::NotInherited, Some((f, g)))
                if f.key == Key::Constructor
                    && let Some((x, y)) = f.class().zip(g.class()) =>
            {
                sema.derives(x, y)?.cmp(&sema.derives(y, x)?)
            }
            (Rule::NotRewritten, _) => (b.form as u8).cmp(&(a.form as u8)),
            (Rule::Guide, Some((f, g))) if matches!(f.key, Key::Guide(_)) => {
                sema.guide_rank(f).cmp(&sema.guide_rank(g))
            }
            _ => Equal,
        })
    }
}
