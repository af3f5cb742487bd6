//! One entry of the resolver's journal as plain data.
//!
//! The resolver counts a candidate's operands with the object first, if it takes one. Here the arguments count
//! from 1 and the object is 0, for every candidate alike; the operands of an operator or a conversion are all
//! arguments. Candidates count from 1 in messages, as in the table.

use super::{Candidate, Choice, Conversion, Decision, Loss, Rank, Rule};
use crate::cuda::Analysis;
use crate::report::Described;
use crate::report::calls::{CallKind, kind};
use crate::sema::model::{Caller, Function};
use crate::sema::overload::{self, Form, Resolution, Role, Sequence, Standard, Verdict};
use crate::sema::uses::How;
use crate::syntax::ast::{At, Key};

impl<'a> Analysis<'_, 'a> {
    pub(super) fn decision(&self, resolution: &Resolution<'a>) -> Decision {
        let describer = Describer { analysis: self, resolution };
        let functions = resolution.candidates.iter().filter_map(|candidate| candidate.function);
        // An inherited constructor belongs to a base, which is declared before the class that is constructed.
        let class =
            functions.filter_map(Function::class).reduce(|one, other| if one.at < other.at { other } else { one });
        Decision {
            place: self.place(resolution.at),
            name: match (resolution.key, class) {
                (Key::Constructor, Some(class)) => self.sema.show_type(self.sema.class_type(class)),
                (key, _) => self.sema.key_name(key),
            },
            kind: match resolution.role {
                Role::Constructor if resolution.key == Key::Constructor => CallKind::Constructor,
                Role::Conversion => CallKind::Conversion,
                _ => CallKind::Call,
            },
            caller: self.described_caller(resolution.caller),
            object: resolution.object.map(|object| self.sema.show_expr_type(object)),
            arguments: resolution.arguments.iter().map(|argument| self.sema.show_expr_type(argument)).collect(),
            candidates: resolution.candidates.iter().map(|candidate| describer.candidate(candidate)).collect(),
            choice: choice(resolution.verdict),
            nvcc: self.verdict_of_nvcc(resolution).map(choice),
        }
    }

    /// A use of `function` for which no candidates were ranked.
    pub(super) fn sole_decision(&self, caller: Caller<'a>, at: At, function: &'a Function<'a>, how: How) -> Decision {
        let class = function.class().filter(|_| matches!(function.key, Key::Constructor | Key::Destructor));
        Decision {
            place: self.place(at),
            name: class.map_or_else(
                || self.sema.key_name(function.key),
                |class| self.sema.show_type(self.sema.class_type(class)),
            ),
            kind: kind(function, how),
            caller: self.described_caller(caller),
            object: None,
            arguments: Vec::new(),
            candidates: vec![self.unranked_candidate(caller, function)],
            choice: Choice::Best(0),
            nvcc: None,
        }
    }

    fn unranked_candidate(&self, caller: Caller<'a>, function: &'a Function<'a>) -> Candidate {
        Candidate {
            function: self.described(function),
            preference: self.rules.preference(self.sema, caller, function).ok(),
            deleted: self.is_deleted(function),
            conversions: Vec::new(),
            loss: None,
        }
    }

    pub(super) fn is_deleted(&self, function: &'a Function<'a>) -> bool {
        self.sema.is_deleted(function).unwrap_or(false)
    }
}

fn choice(verdict: Verdict) -> Choice {
    match verdict {
        Verdict::Best(index) => Choice::Best(index),
        Verdict::NoneViable => Choice::NoneViable,
        Verdict::Ambiguous => Choice::Ambiguous,
    }
}

struct Describer<'s, 'a> {
    analysis: &'s Analysis<'s, 'a>,
    resolution: &'s Resolution<'a>,
}

impl<'a> Describer<'_, 'a> {
    fn candidate(&self, candidate: &overload::Candidate<'a>) -> Candidate {
        let mut described = match candidate.function {
            Some(function) => self.analysis.unranked_candidate(self.resolution.caller, function),
            None => self.built_in(candidate),
        };
        described.function.signature += match candidate.form {
            Form::Plain => "",
            Form::Rewritten => " (rewritten)",
            Form::Reversed => " (reversed)",
            Form::Surrogate => " (through its result)",
        };
        // A reversed candidate starts with the last operand, so that is the one it keeps if the other fails.
        let skipped = if candidate.form == Form::Reversed { 2 - candidate.conversions.len().min(2) } else { 0 };
        let conversions = candidate.conversions.iter().zip(self.argument(candidate, skipped)..);
        described.conversions =
            conversions.filter_map(|(sequence, argument)| self.conversion(sequence, argument)).collect();
        described.loss = candidate.loss.map(|loss| self.loss(candidate, loss));
        described
    }

    fn built_in(&self, candidate: &overload::Candidate<'a>) -> Candidate {
        let sema = self.analysis.sema;
        let parameters: Vec<_> = candidate.parameters.iter().map(|&ty| sema.show_type(ty)).collect();
        let signature = format!("{}({})", sema.key_name(self.resolution.key), parameters.join(", "));
        let function = Described { signature, file: None, line: None, target: None, origin: None };
        Candidate { function, preference: None, deleted: false, conversions: Vec::new(), loss: None }
    }

    /// The number of the argument that is the candidate's operand with this index.
    fn argument(&self, candidate: &overload::Candidate<'a>, operand: usize) -> usize {
        let is_member = |function: &Function| {
            function.class().is_some() && !matches!(function.key, Key::Constructor | Key::Guide(_))
        };
        let starts_with_object = !matches!(self.resolution.role, Role::Operator | Role::Conversion)
            && candidate.function.is_some_and(is_member);
        operand + usize::from(!starts_with_object)
    }

    fn conversion(&self, sequence: &Sequence<'a>, argument: usize) -> Option<Conversion> {
        let sema = self.analysis.sema;
        let (rank, last, through) = match sequence.conversion {
            overload::Conversion::Standard(standard) => (rank(&standard), Some(standard), None),
            overload::Conversion::User(function, last) => (Rank::UserDefined, Some(last), function),
            overload::Conversion::Ambiguous => (Rank::Ambiguous, None, None),
            overload::Conversion::Ellipsis => (Rank::Ellipsis, None, None),
            overload::Conversion::Neutral => return None,
        };
        let to = last.map(|Standard { to, binding, .. }| {
            let (text, reference) = (
                sema.show_type(sequence.container.unwrap_or(to)),
                binding.filter(|_| !to.is_array() && !to.is_function()),
            );
            let space = if text.ends_with('*') { "" } else { " " };
            match reference {
                Some(binding) => format!("{text}{space}{}", if binding.is_lvalue_reference { "&" } else { "&&" }),
                None => text,
            }
        });
        Some(Conversion { argument, rank, to, through: through.map(|function| sema.show_function(function)) })
    }

    fn loss(&self, candidate: &overload::Candidate<'a>, loss: overload::Loss) -> Loss {
        use overload::Loss::*;
        let (rule, message) = match loss {
            Arity => (Rule::Arity, "it takes another number of arguments".into()),
            Explicit => (Rule::Explicit, "it is explicit, and this conversion is implicit".into()),
            Deduction(fail) => (Rule::Deduction, format!("deduction fails: {}", fail.why)),
            Constraints => (Rule::Constraints, "its constraints are not satisfied".into()),
            Conversion(operand) => {
                let operand = if candidate.form == Form::Reversed { 1 - operand.min(1) } else { operand };
                (Rule::NoConversion, format!("{} does not convert", operand_name(self.argument(candidate, operand))))
            }
            Result => (Rule::UnsuitableResult, "its result does not convert to the type that is needed".into()),
            Excluded(why) => (Rule::Excluded, why.into()),
            Inadmissible => (Rule::Never, self.never(candidate)),
            Pruned(other) => (
                Rule::WrongSide,
                format!("it is wrong-side, so same-side #{} removes it before conversions count", other + 1),
            ),
            Beaten(other, rule) => self.beaten(candidate, other, rule),
        };
        Loss { rule, to: if let Pruned(other) | Beaten(other, _) = loss { Some(other) } else { None }, message }
    }

    fn never(&self, candidate: &overload::Candidate<'a>) -> String {
        let Analysis { sema, rules, .. } = self.analysis;
        let caller = rules.caller_target(sema, self.resolution.caller).ok();
        match caller.zip(candidate.function.and_then(|function| rules.target(sema, function).ok())) {
            Some((caller, callee)) => format!("{} code can never call {} code", caller.target, callee.target),
            None => "the caller can never call it".into(),
        }
    }

    fn beaten(&self, candidate: &overload::Candidate<'a>, index: usize, rule: overload::Rule) -> (Rule, String) {
        use overload::Rule::*;
        let (winner, other) = (&self.resolution.candidates[index], format!("#{}", index + 1));
        let preference = |candidate: &overload::Candidate<'a>| {
            let Analysis { sema, rules, .. } = self.analysis;
            let preference =
                candidate.function.and_then(|function| rules.preference(sema, self.resolution.caller, function).ok());
            preference.map_or("unknown".into(), |preference| preference.to_string())
        };
        match rule {
            Precedence => (
                Rule::ExcludeWrongSide,
                format!("{other} can run on this side, which -fgpu-exclude-wrong-side-overloads puts first"),
            ),
            Conversion(operand) => (
                Rule::BetterConversion,
                format!("{} converts better for {other}", operand_name(self.argument(winner, operand))),
            ),
            Result => (Rule::BetterResult, format!("the result of {other} converts better")),
            Constructor => (Rule::Constructor, format!("it is a conversion function, and {other} is a constructor")),
            NonTemplate => (Rule::NonTemplate, format!("it is a template, and {other} is not")),
            MoreSpecialized => (Rule::MoreSpecialized, format!("{other} is the more specialized template")),
            MoreConstrained => (Rule::MoreConstrained, format!("{other} is more constrained")),
            NotInherited => (Rule::NotInherited, format!("it is inherited, and {other} is not")),
            NotRewritten if candidate.form == Form::Reversed => {
                (Rule::NotRewritten, format!("it is reversed, and {other} is not"))
            }
            NotRewritten => (Rule::NotRewritten, format!("it is rewritten, and {other} is not")),
            Guide => (Rule::Guide, format!("{other} is the preferred kind of deduction guide")),
            Preference => (
                Rule::Preference,
                format!(
                    "C++ has them tied, and {other} has the higher preference: {} over {}",
                    preference(winner),
                    preference(candidate)
                ),
            ),
        }
    }
}

fn rank(standard: &Standard) -> Rank {
    match standard.rank() {
        overload::Rank::Exact => Rank::Exact,
        overload::Rank::Promotion => Rank::Promotion,
        overload::Rank::Conversion => Rank::Conversion,
    }
}

fn operand_name(argument: usize) -> String {
    if argument == 0 { "the object".into() } else { format!("argument {argument}") }
}
