//! An explanation in 100 columns.
//!
//! Each call gets a block: the question, a table of candidates, and the answer. Sides that agree in every detail
//! share a block. Unless all is asked for, long names are shortened, and crowds of candidates that are not viable
//! and of unremarkable instantiations are counted rather than shown.

use std::fmt::{self, Formatter};

use super::{
    Candidate, Choice, Conversion, Decision, Explanation, Pair, Rank, Rule, SideExplanation, Unresolved, pairs,
};
use crate::cuda::{Preference, Side};
use crate::report::Described;
use crate::report::calls::CallKind;
use crate::report::layout::{WIDTH, count, shorten, width, wrap};

/// More candidates that are not viable than this are folded.
const SHOWN_UNVIABLE: usize = 4;
/// How many of those are shown all the same if nothing wins.
const SHOWN_NEAR_MISSES: usize = 8;
/// How many unremarkable instantiations of one call are shown.
const SHOWN_INSTANTIATIONS: usize = 4;
/// A name may take two lines.
const NAME_WIDTH: usize = 170;
const CONVERSION_WIDTH: usize = 60;

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut page = Page { shows_all: f.alternate(), has_both_sides: self.sides.len() > 1, is_empty: true, f };
        for call in pairs(&self.sides).chunk_by(|one, other| one.first().place == other.first().place) {
            page.call(call)?;
        }
        for (side, unresolved) in shared(&self.sides, |side| &side.unresolved) {
            page.unresolved(self, side, unresolved)?;
        }
        for (side, note) in shared(&self.sides, |side| side.note.as_slice()) {
            page.start_block()?;
            let side = side.map_or(String::new(), |side| format!("on the {side} side, "));
            wrap(page.f, "", &format!("{}:{}: {side}{note}", self.file, self.line))?;
        }
        Ok(())
    }
}

/// Each item once, with its side unless both have it.
fn shared<T: PartialEq>(sides: &[SideExplanation], items: fn(&SideExplanation) -> &[T]) -> Vec<(Option<Side>, &T)> {
    let mut all = Vec::new();
    for (index, side) in sides.iter().enumerate() {
        for item in
            items(side).iter().filter(|item| !sides[..index].iter().any(|earlier| items(earlier).contains(item)))
        {
            let is_shared = sides[index + 1..].iter().any(|later| items(later).contains(item));
            all.push(((!is_shared).then_some(side.side), item));
        }
    }
    all
}

fn sides_name(side: Option<Side>) -> String {
    side.map_or("on both sides".into(), |side| format!("on the {side} side"))
}

struct Page<'p, 'f> {
    f: &'p mut Formatter<'f>,
    shows_all: bool,
    has_both_sides: bool,
    is_empty: bool,
}

impl Page<'_, '_> {
    fn start_block(&mut self) -> fmt::Result {
        if std::mem::take(&mut self.is_empty) { Ok(()) } else { writeln!(self.f) }
    }

    fn field(&mut self, label: &str, text: &str) -> fmt::Result {
        wrap(self.f, &format!("  {label:12}"), text)
    }

    fn name(&self, name: &str, limit: usize) -> String {
        if self.shows_all { name.into() } else { shorten(name, limit) }
    }

    /// All instantiations of one call.
    fn call(&mut self, pairs: &[Pair]) -> fmt::Result {
        let mut unremarkable = 0;
        for &pair in pairs {
            let is_remarkable = match pair {
                Pair::One(_, only) => is_remarkable(only),
                Pair::Both { host, device } => pair.differs() || is_remarkable(host) || is_remarkable(device),
            };
            if !is_remarkable && !self.shows_all {
                unremarkable += 1;
            }
            if is_remarkable || unremarkable <= SHOWN_INSTANTIATIONS {
                self.pair(pair)?;
            }
        }
        if unremarkable > SHOWN_INSTANTIATIONS {
            self.start_block()?;
            let (place, more) =
                (&pairs[0].first().place, count(unremarkable - SHOWN_INSTANTIATIONS, "more resolution"));
            wrap(self.f, "", &format!("{place}: {more} with no error or difference; --all shows them"))?;
        }
        Ok(())
    }

    fn pair(&mut self, pair: Pair) -> fmt::Result {
        match pair {
            Pair::One(side, only) if self.has_both_sides => self.decision(only, &format!("on the {side} side only")),
            Pair::One(side, only) => self.decision(only, &sides_name(Some(side))),
            Pair::Both { host, device } if host == device => self.decision(host, &sides_name(None)),
            Pair::Both { host, device } => {
                self.decision(host, &sides_name(Some(Side::Host)))?;
                self.decision(device, &sides_name(Some(Side::Device)))?;
                self.start_block()?;
                if !pair.differs() {
                    return writeln!(self.f, "host and device agree on the result");
                }
                writeln!(self.f, "host and device differ")?;
                self.field("host", &self.choice(host, host.choice, false))?;
                self.field("device", &self.choice(device, device.choice, false))
            }
        }
    }

    fn decision(&mut self, decision: &Decision, sides: &str) -> fmt::Result {
        self.start_block()?;
        let name = self.name(&decision.name, CONVERSION_WIDTH);
        let what = match decision.kind {
            CallKind::Constructor => format!("construction of `{name}`"),
            CallKind::Destructor => format!("destruction of `{name}`"),
            CallKind::Conversion => "user-defined conversion".into(),
            CallKind::Address => format!("address of `{name}`"),
            CallKind::Call | CallKind::Virtual | CallKind::Launch => format!("call of `{name}`"),
        };
        let (place, rest) = (decision.place.to_string(), format!("{what}, {sides}"));
        // The place stays in one piece, for an editor to find.
        if width(&place) + width(&rest) + 2 <= WIDTH {
            writeln!(self.f, "{place}: {rest}")?;
        } else {
            writeln!(self.f, "{place}:")?;
            wrap(self.f, "  ", &rest)?;
        }
        self.caller(&decision.caller)?;
        if let Some(object) = &decision.object {
            self.field("object", &self.name(object, NAME_WIDTH))?;
        }
        for (index, argument) in decision.arguments.iter().enumerate() {
            self.field(&format!("argument {}", index + 1), &self.name(argument, NAME_WIDTH))?;
        }
        writeln!(self.f)?;
        self.table(decision)?;
        self.answer(decision)
    }

    fn caller(&mut self, caller: &Described) -> fmt::Result {
        self.field("caller", &format!("{}: {}", self.name(&caller.signature, NAME_WIDTH), caller.target_text()))
    }

    fn table(&mut self, decision: &Decision) -> fmt::Result {
        let (shown, folded) = self.fold(decision);
        let cells = |index: usize| {
            let Candidate { function, preference, deleted, .. } = &decision.candidates[index];
            let signature = self.name(&function.signature, NAME_WIDTH) + if *deleted { " = delete" } else { "" };
            [
                signature,
                function.place_text(),
                function.target_text(),
                preference.map_or("-".into(), |one| one.to_string()),
            ]
        };
        let header = ["candidate", "place", "target", "preference"].map(String::from);
        let rows: Vec<_> = shown.iter().map(|&index| cells(index)).collect();
        let widest = |column: usize| rows.iter().chain([&header]).map(move |row| width(&row[column]));
        let digits = decision.candidates.len().to_string().len();
        let [place, target, preference] = [1, 2, 3].map(|column| widest(column).max().unwrap_or_default());
        let indent = " ".repeat(digits + 7);
        // A signature that does not fit beside the other columns stands above them.
        let room = WIDTH.saturating_sub(indent.len() + place + target + preference + 6);
        let signature = widest(0).filter(|&width| width <= room).max().unwrap_or_default();
        let write_row = |f: &mut Formatter, lead: &str, [a, b, c, d]: &[String; 4]| {
            if width(a) <= signature {
                return writeln!(f, "{lead}{a:signature$}  {b:place$}  {c:target$}  {d}");
            }
            wrap(f, lead, a)?;
            writeln!(f, "{indent}{:signature$}  {b:place$}  {c:target$}  {d}", "")
        };
        if !rows.is_empty() {
            write_row(self.f, &indent, &header)?;
        }
        for (&index, row) in shown.iter().zip(&rows) {
            let mark = if decision.choice == Choice::Best(index) { '>' } else { ' ' };
            write_row(self.f, &format!("  {mark} #{:<digits$}  ", index + 1), row)?;
            self.details(decision, &decision.candidates[index], &format!("{indent}  "))?;
        }
        if !folded.is_empty() {
            wrap(
                self.f,
                &indent,
                &format!("and {} more not viable ({}); --all shows them", folded.len(), tally(&folded)),
            )?;
        }
        if decision.candidates.is_empty() { Ok(()) } else { writeln!(self.f) }
    }

    /// The indices of the candidates to show, and the rules that removed the others.
    fn fold(&self, decision: &Decision) -> (Vec<usize>, Vec<Rule>) {
        let rule = |index: usize| {
            let loss = decision.candidates[index].loss.as_ref();
            loss.filter(|loss| loss.to.is_none() && loss.rule != Rule::Never).map(|loss| loss.rule)
        };
        let (mut unviable, mut shown): (Vec<_>, Vec<_>) =
            (0..decision.candidates.len()).partition(|&index| rule(index).is_some());
        let kept = match decision.winner() {
            _ if self.shows_all || unviable.len() <= SHOWN_UNVIABLE => unviable.len(),
            Some(_) => 0,
            None => unviable.len().min(SHOWN_NEAR_MISSES),
        };
        unviable.sort_by_key(|&index| rule(index) == Some(Rule::Arity));
        shown.extend(unviable.drain(..kept));
        shown.sort_unstable();
        (shown, unviable.into_iter().filter_map(rule).collect())
    }

    fn details(&mut self, decision: &Decision, candidate: &Candidate, indent: &str) -> fmt::Result {
        let conversions: Vec<_> = candidate.conversions.iter().map(|one| self.conversion(one)).collect();
        let joined = conversions.join("; ");
        if width(indent) + width(&joined) > WIDTH {
            conversions.iter().try_for_each(|conversion| wrap(self.f, indent, conversion))?;
        } else if !joined.is_empty() {
            wrap(self.f, indent, &joined)?;
        }
        match &candidate.loss {
            Some(loss) if loss.to.is_some() => wrap(self.f, &format!("{indent}loses: "), &loss.message),
            Some(loss) => wrap(self.f, &format!("{indent}not viable: "), &loss.message),
            None if decision.choice == Choice::Ambiguous => wrap(self.f, indent, "ties"),
            None => Ok(()),
        }
    }

    fn conversion(&self, Conversion { argument, rank, to, through }: &Conversion) -> String {
        let operand = if *argument == 0 { "object".into() } else { format!("argument {argument}") };
        let [to, through] = [to, through].map(|name| name.as_deref().map(|name| self.name(name, CONVERSION_WIDTH)));
        let to = to.unwrap_or_default();
        match (rank, through) {
            (_, Some(function)) => format!("{operand}: user-defined, by {function}"),
            (Rank::Exact, _) => format!("{operand}: exact"),
            (Rank::Promotion, _) => format!("{operand}: promotion to {to}"),
            (Rank::Conversion, _) => format!("{operand}: conversion to {to}"),
            (Rank::UserDefined, _) => format!("{operand}: user-defined, to {to}"),
            (Rank::Ambiguous, _) => format!("{operand}: user-defined, but ambiguous"),
            (Rank::Ellipsis, _) => format!("{operand}: to `...`"),
        }
    }

    fn answer(&mut self, decision: &Decision) -> fmt::Result {
        let label = if decision.winner().is_some() { "winner" } else { "error" };
        self.field(label, &self.choice(decision, decision.choice, true))?;
        if let Some(winner) = decision.winner() {
            let problem = match winner.preference {
                _ if winner.deleted => Some(("error", "the winner is deleted")),
                Some(Preference::WrongSide) => Some((
                    "wrong side",
                    "the winner cannot run on this side: an error if the caller is compiled for it",
                )),
                Some(Preference::Never) => {
                    Some(("never", "the caller can never call the winner: an error wherever the caller is compiled"))
                }
                _ => None,
            };
            problem.map_or(Ok(()), |(label, text)| self.field(label, text))?;
        }
        match decision.nvcc {
            Some(choice @ Choice::Best(_)) => self.field(
                "plain nvcc",
                &format!("ignores targets, and would choose {}", self.choice(decision, choice, true)),
            ),
            Some(choice) => {
                self.field("plain nvcc", &format!("ignores targets, so for it {}", self.choice(decision, choice, true)))
            }
            None => Ok(()),
        }
    }

    fn choice(&self, decision: &Decision, choice: Choice, is_by_table: bool) -> String {
        match choice {
            Choice::Best(index) => {
                let function = &decision.candidates[index].function;
                let signature = self.name(&function.signature, NAME_WIDTH);
                match function.target {
                    _ if is_by_table => format!("#{} {signature}", index + 1),
                    Some(target) => format!("{signature} at {} ({target})", function.place_text()),
                    None => signature,
                }
            }
            Choice::NoneViable => "no candidate is viable".into(),
            Choice::Ambiguous => "the call is ambiguous".into(),
        }
    }

    fn unresolved(&mut self, explanation: &Explanation, side: Option<Side>, unresolved: &Unresolved) -> fmt::Result {
        self.start_block()?;
        let Unresolved { caller, verdict, reason } = unresolved;
        writeln!(self.f, "{}:{}: {verdict}, {}", explanation.file, explanation.line, sides_name(side))?;
        caller.iter().try_for_each(|caller| self.caller(caller))?;
        self.field("reason", &reason.message)?;
        writeln!(self.f, "  {:12}{}", "place", reason.place)
    }
}

fn is_remarkable(decision: &Decision) -> bool {
    let is_sound = |winner: &Candidate| {
        !winner.deleted && !matches!(winner.preference, Some(Preference::Never | Preference::WrongSide))
    };
    decision.nvcc.is_some() || !decision.winner().is_some_and(is_sound)
}

/// As in "3 by the number of arguments, 1 by deduction".
fn tally(rules: &[Rule]) -> String {
    let names = [
        (Rule::Arity, "the number of arguments"),
        (Rule::NoConversion, "an argument's type"),
        (Rule::Deduction, "deduction"),
        (Rule::Constraints, "constraints"),
        (Rule::Explicit, "`explicit`"),
        (Rule::UnsuitableResult, "the result's type"),
        (Rule::Excluded, "a special rule"),
    ];
    let counts = names.map(|(rule, name)| (rules.iter().filter(|&&other| other == rule).count(), name));
    let parts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} by {name}")).collect();
    parts.join(", ")
}
