//! Edits to the token stream. Tokens keep their places, so line markers stay true.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use crate::outline::Tokens;
use crate::pp::Unit;
use crate::pp::print::Editor;
use crate::syntax::ast::Span;

/// What happens at one token.
#[derive(Clone, Debug, Default)]
pub struct TokenEdit {
    pub before: String,
    /// How many bytes at the end of `before` stay next to the token, whatever else is inserted.
    last: usize,
    pub removed: bool,
    pub after: String,
}

/// What pruning leaves out.
#[derive(Clone, Debug, Default)]
pub struct Omissions {
    /// In order.
    pub gaps: Vec<Tokens>,
    /// Tokens that follow a gap, each with the text that has its place.
    pub stand_ins: Vec<(u32, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Edits {
    pub by_token: BTreeMap<u32, TokenEdit>,
    /// What is left out, in order. Edits there count for nothing.
    pruned: Vec<Tokens>,
    /// The token and the reason of each edit, for `--show-edits`.
    pub log: Vec<(u32, String)>,
    /// The jobs of the support headers that act though no edit names them, such as one that replaces `operator new`.
    pub needs: BTreeSet<&'static str>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.by_token.is_empty() && self.needs.is_empty()
    }

    pub fn is_removed(&self, at: u32) -> bool {
        self.by_token.get(&at).is_some_and(|edit| edit.removed)
    }

    /// It comes after all other edits.
    pub fn omit(&mut self, omissions: &Omissions) {
        self.pruned = omissions.gaps.clone();
        for (at, text) in &omissions.stand_ins {
            if !self.is_removed(*at) {
                self.replace(Span::token(*at), text);
            }
        }
    }

    pub fn is_pruned(&self, at: u32) -> bool {
        self.pruned.get(self.pruned.partition_point(|gap| gap.end <= at)).is_some_and(|gap| gap.contains(&at))
    }

    /// Of two insertions at one token, the earlier is the outer.
    pub fn insert_before(&mut self, at: u32, text: &str) {
        let edit = self.by_token.entry(at).or_default();
        edit.before.insert_str(edit.before.len() - edit.last, &format!("{text} "));
    }

    /// Goes after all that is inserted at the token, now or later.
    pub fn insert_last(&mut self, at: u32, text: &str) {
        let edit = self.by_token.entry(at).or_default();
        edit.before.push_str(text);
        edit.last += text.len();
    }

    /// Goes before all that is inserted at the token so far.
    pub fn insert_first(&mut self, at: u32, text: &str) {
        self.by_token.entry(at).or_default().before.insert_str(0, &format!("{text} "));
    }

    pub fn insert_after(&mut self, at: u32, text: &str) {
        self.by_token.entry(at).or_default().after.insert_str(0, &format!(" {text}"));
    }

    /// Goes after all that is inserted after the token so far.
    pub fn append(&mut self, at: u32, text: &str) {
        self.by_token.entry(at).or_default().after += &format!(" {text}");
    }

    pub fn wrap(&mut self, tokens: impl Into<Span>, before: &str, after: &str) {
        let span = tokens.into();
        self.insert_before(span.start, before);
        self.insert_after(span.end - 1, after);
    }

    pub fn remove(&mut self, tokens: impl Into<Span>) {
        for at in tokens.into().tokens() {
            let edit = self.by_token.entry(at).or_default();
            edit.before.truncate(edit.before.len() - std::mem::take(&mut edit.last));
            edit.removed = true;
        }
    }

    pub fn replace(&mut self, tokens: impl Into<Span>, text: &str) {
        let span = tokens.into();
        self.insert_before(span.start, text);
        self.remove(span);
    }

    /// As `replace`, but the edits between the tokens go too.
    pub fn replace_whole(&mut self, tokens: impl Into<Span>, text: &str) {
        let span = tokens.into();
        for (&at, edit) in self.by_token.range_mut(span.tokens()) {
            let before = if at == span.start { std::mem::take(&mut edit.before) } else { String::new() };
            let after = if at + 1 == span.end { std::mem::take(&mut edit.after) } else { String::new() };
            *edit = TokenEdit { before, after, ..TokenEdit::default() };
        }
        self.replace(span, text);
    }

    /// Takes away what is inserted before the tokens and after them.
    pub fn take_around(&mut self, span: Span) -> (String, String) {
        let first = self.by_token.entry(span.start).or_default();
        first.last = 0;
        (std::mem::take(&mut first.before), std::mem::take(&mut self.by_token.entry(span.end - 1).or_default().after))
    }

    /// Removes the tokens with all their edits.
    pub fn erase(&mut self, tokens: Tokens) {
        self.by_token.extend(tokens.map(|at| (at, TokenEdit { removed: true, ..TokenEdit::default() })));
    }

    /// The tokens on one line, with their edits.
    pub fn spell(&self, unit: &Unit, tokens: Tokens) -> String {
        let word = |at: u32| {
            let TokenEdit { before, removed, after, .. } = self.by_token.get(&at).cloned().unwrap_or_default();
            format!("{before}{}{after}", if removed { String::new() } else { unit.spell(at..at + 1) })
        };
        tokens.map(word).collect::<Vec<_>>().join(" ")
    }

    /// The same edits for another pass of the unit. Those of tokens that it lacks are left out.
    pub fn transposed(&self, from: &Unit, to: &Unit) -> Self {
        let edited = |(at, place)| Some((place, self.by_token.get(&at)?));
        let by_place: HashMap<_, _> = places(from).filter_map(edited).collect();
        let by_token = places(to).filter_map(|(at, place)| Some((at, (*by_place.get(&place)?).clone())));
        Self { by_token: by_token.collect(), needs: self.needs.clone(), ..Self::default() }
    }

    pub fn explain(&mut self, at: u32, reason: impl Into<String>) {
        self.log.push((at, reason.into()));
    }

    pub fn editor<'a>(&'a self, unit: &'a Unit) -> impl Editor {
        Applier { unit, pruned: &self.pruned, edits: self.by_token.iter().peekable(), text: Vec::new() }
    }
}

/// What tells a token in any pass: its file, its offset and its spelling, and how many like it come before.
type Place<'u> = ((&'u [u8], usize, &'u [u8]), u32);

fn places(unit: &Unit) -> impl Iterator<Item = (u32, Place<'_>)> {
    let (sources, mut repeats) = (&unit.sources, HashMap::<_, u32>::new());
    (0..).zip(unit.tokens.iter()).map(move |(at, token)| {
        let site = sources.site(token.loc);
        let inclusion = sources.inclusion(site);
        let path = sources.names.get(sources.files[inclusion.file].path);
        let place = (path, inclusion.offset(site), token.spelling(&sources.names));
        (at, (place, *repeats.entry(place).and_modify(|count| *count += 1).or_default()))
    })
}

struct Applier<'a, I: Iterator> {
    unit: &'a Unit,
    pruned: &'a [Tokens],
    edits: std::iter::Peekable<I>,
    text: Vec<u8>,
}

impl<'a, I: Iterator<Item = (&'a u32, &'a TokenEdit)>> Editor for Applier<'a, I> {
    const LOWERS: bool = true;

    fn next_gap(&mut self) -> Option<Tokens> {
        self.pruned.split_off_first().cloned()
    }

    #[inline]
    fn edited(&mut self, index: u32) -> Option<&[u8]> {
        while self.edits.next_if(|(at, _)| **at < index).is_some() {}
        let (_, edit) = self.edits.next_if(|(at, _)| **at == index)?;
        let spelling =
            if edit.removed { &[] } else { self.unit.tokens[index as usize].spelling(&self.unit.sources.names) };
        self.text = [b" ", edit.before.as_bytes(), spelling, edit.after.as_bytes(), b" "].concat();
        Some(&self.text)
    }
}
