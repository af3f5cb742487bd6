//! Why the calls on one line resolve as they do.
//!
//! `line` finds the tokens, `search` checks as little code as will resolve them, `describe` turns the resolver's
//! journal into the data below, and `text` lays that out. Invariant: the data is complete, and only the text folds.

mod describe;
mod line;
mod search;
mod text;

use std::path::Path;

pub use line::Spot;
use serde::Serialize;

use super::calls::{CallKind, Reason, Verdict};
use super::pass::{Analyzed, Pass, analyze_all};
use super::{Described, Place};
use crate::cuda::{Preference, Side};
use crate::diag::Failure;

/// The calls on one line. Its `Display` form is what `hdpp explain` prints, and with `{:#}` what `--all` prints.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The file, as it was named.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// Whether a call that both sides make has another result on each.
    pub sides_differ: bool,
    /// The host side, then the device side, as far as they were asked for.
    pub sides: Vec<SideExplanation>,
}

/// What one side makes of the line.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct SideExplanation {
    /// The side.
    pub side: Side,
    /// One for each call and instantiation, from left to right.
    pub decisions: Vec<Decision>,
    /// The statements on the line whose calls are not known.
    pub unresolved: Vec<Unresolved>,
    /// Why there is nothing to show, if there is not.
    pub note: Option<String>,
}

/// One run of overload resolution.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// That of the called name or operator.
    #[serde(flatten)]
    pub place: Place,
    /// What is called, without a qualifier.
    pub name: String,
    /// The kind of call.
    pub kind: CallKind,
    /// On whose behalf the call is resolved.
    pub caller: Described,
    /// The type of the object, for a call of a member.
    pub object: Option<String>,
    /// The type of each argument, with `lvalue` or `xvalue` after it unless it is a prvalue.
    pub arguments: Vec<String>,
    /// In the order in which lookup found them.
    pub candidates: Vec<Candidate>,
    /// What clang's rules give.
    pub choice: Choice,
    /// What plain nvcc, which ranks without regard to targets, gives if that is something else.
    pub nvcc: Option<Choice>,
}

/// The result of overload resolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "result", content = "candidate", rename_all = "kebab-case")]
pub enum Choice {
    /// The candidate with this index wins.
    Best(usize),
    /// No candidate is viable.
    NoneViable,
    /// No viable candidate is better than all others.
    Ambiguous,
}

/// A function that a call might mean.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The function, or the built-in operator.
    #[serde(flatten)]
    pub function: Described,
    /// How much the caller wants its target. None for a built-in operator.
    pub preference: Option<Preference>,
    /// Whether it is deleted, which makes the call an error if it wins.
    pub deleted: bool,
    /// Those of the object and the arguments, up to one that fails.
    pub conversions: Vec<Conversion>,
    /// None for the winner, and for candidates that tie.
    pub loss: Option<Loss>,
}

/// How an argument becomes a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Conversion {
    /// From 1. The object is 0.
    pub argument: usize,
    /// How good it is.
    pub rank: Rank,
    /// The parameter's type, if there is one.
    pub to: Option<String>,
    /// The constructor or conversion function of a user-defined conversion.
    pub through: Option<String>,
}

/// The ranks of conversions, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rank {
    /// At most qualifiers change, or an array or function decays.
    Exact,
    /// An integral or floating-point promotion.
    Promotion,
    /// Any other standard conversion.
    Conversion,
    /// By a constructor, a conversion function or aggregate initialization.
    UserDefined,
    /// By one of several user-defined conversions, none of which is best.
    Ambiguous,
    /// To C's `...`.
    Ellipsis,
}

/// The one rule that removed a candidate.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Loss {
    /// The rule.
    pub rule: Rule,
    /// The index of the candidate that it lost to. None if it is not viable.
    pub to: Option<usize>,
    /// The rule as it applies here, in words.
    pub message: String,
}

/// The rules that remove a candidate, in the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// It takes another number of arguments.
    Arity,
    /// It is `explicit`, and the context is not.
    Explicit,
    /// Deduction or substitution fails.
    Deduction,
    /// Its constraints are not satisfied.
    Constraints,
    /// An argument does not convert.
    NoConversion,
    /// A conversion function's result does not suit.
    UnsuitableResult,
    /// The language leaves it out, as it does a deleted move constructor.
    Excluded,
    /// The caller can never call its target.
    Never,
    /// It is wrong-side, and a same-side candidate is viable.
    WrongSide,
    /// It is wrong-side, under `-fgpu-exclude-wrong-side-overloads`.
    ExcludeWrongSide,
    /// An argument converts better for the other, and none worse.
    BetterConversion,
    /// The other conversion function's result converts better.
    BetterResult,
    /// It is a conversion function, and the other is a constructor.
    Constructor,
    /// It is a template, and the other is not.
    NonTemplate,
    /// The other is the more specialized template.
    MoreSpecialized,
    /// The other is more constrained.
    MoreConstrained,
    /// It is an inherited constructor, and the other is not.
    NotInherited,
    /// It is a rewritten or reversed comparison, and the other is less so.
    NotRewritten,
    /// The other is the preferred kind of deduction guide.
    Guide,
    /// Nothing else separates the two, and the other has the higher preference.
    Preference,
}

/// A statement that is ill-formed or undecided.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Unresolved {
    /// What holds the statement. None if the declaration itself is not understood.
    pub caller: Option<Described>,
    /// Never `Resolved`.
    pub verdict: Verdict,
    /// Why, and where the trouble lies.
    pub reason: Reason,
}

impl Explanation {
    pub(crate) fn of(passes: &[Pass], spot: &Spot) -> Result<Analyzed<Self>, Failure> {
        if !spot.is_physical {
            spot.check()?;
        }
        let Analyzed { found, messages } = analyze_all(passes, |analysis| analysis.explain(spot))?;
        let Some(found) = found else { return Ok(Analyzed { found: None, messages }) };
        if found.iter().all(|found| !found.includes_file) {
            let main = passes.first().map_or(Path::new(""), |pass| &pass.job.input).display();
            return Err(Failure::Other(format!("`{main}` does not include `{}`", spot.file.display())));
        }
        let sides: Vec<_> = found.into_iter().map(|found| found.explanation).collect();
        let sides_differ = pairs(&sides).into_iter().any(Pair::differs);
        let file = spot.file.display().to_string();
        Ok(Analyzed { found: Some(Self { file, line: spot.line, sides_differ, sides }), messages })
    }
}

impl Decision {
    /// The candidate that is chosen, if one is.
    pub fn winner(&self) -> Option<&Candidate> {
        if let Choice::Best(index) = self.choice { self.candidates.get(index) } else { None }
    }

    /// What identifies the call on either side.
    fn site(&self) -> (&Place, &str, &str) {
        (&self.place, &self.caller.signature, &self.name)
    }
}

/// One call in one instantiation, as each side has it.
#[derive(Clone, Copy)]
enum Pair<'e> {
    One(Side, &'e Decision),
    Both { host: &'e Decision, device: &'e Decision },
}

impl<'e> Pair<'e> {
    fn first(self) -> &'e Decision {
        let (Self::One(_, first) | Self::Both { host: first, .. }) = self;
        first
    }

    fn differs(self) -> bool {
        let Self::Both { host, device } = self else { return false };
        match (host.winner(), device.winner()) {
            // `--infer` gives one function another target on the device side.
            (Some(Candidate { function: one, .. }), Some(Candidate { function: other, .. })) => match other.origin {
                Some(super::Origin::Visible { .. }) => {
                    (&one.signature, &one.file, one.line) != (&other.signature, &other.file, other.line)
                }
                _ => one != other,
            },
            _ => host.choice != device.choice,
        }
    }
}

/// Matches the decisions of the two sides, from left to right.
fn pairs(sides: &[SideExplanation]) -> Vec<Pair<'_>> {
    let mut pairs = Vec::new();
    let mut unmatched = hashbrown::HashMap::<_, std::collections::VecDeque<usize>>::new();
    for SideExplanation { side, decisions, .. } in sides {
        for decision in decisions {
            let waiting = unmatched.entry(decision.site()).or_default();
            if *side == Side::Host {
                waiting.push_back(pairs.len());
            } else if let Some(index) = waiting.pop_front() {
                pairs[index] = Pair::Both { host: Pair::first(pairs[index]), device: decision };
                continue;
            }
            pairs.push(Pair::One(*side, decision));
        }
    }
    pairs.sort_by_key(|pair| &pair.first().place);
    pairs
}
