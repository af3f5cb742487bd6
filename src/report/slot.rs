//! Where, in the text of a file, a declaration takes an attribute.
//!
//! The slot is before the declaration's specifiers, or before the macro call that they start with. If they start in the
//! middle of an expansion, it is in the macro's definition, and so serves each use of the macro.
//!
//! Invariant: text that is put into a slot lands between two tokens of that declaration, and never in a macro's argument
//! that is also used for something else.

use super::point::{Point, Points};
use crate::cuda::Target;
use crate::outline::Function;
use crate::pp::Unit;
use crate::source::{ExpansionId, Loc, Owner, Pos};
use crate::syntax::ast::At;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub point: Point,
    /// Among the file's bytes as they are saved.
    pub offset: usize,
    /// It is at the end of a token, and not at the start of one.
    pub follows: bool,
    /// It is in a macro's definition or argument, where no directive can stand.
    pub is_in_macro: bool,
    /// Whose text it is. In a macro's definition, that may be another than the declaration's.
    pub owner: Owner,
}

impl Slot {
    /// `words`, with the space that sets them apart.
    pub fn text(&self, words: &str) -> String {
        if self.follows { format!(" {words}") } else { format!("{words} ") }
    }
}

/// The attributes that stand for `target`.
pub fn spelling(target: Target) -> &'static str {
    match (target.contains(Target::HOST), target.contains(Target::DEVICE)) {
        (true, true) => "__host__ __device__",
        (true, false) => "__host__",
        (false, _) => "__device__",
    }
}

pub struct Slots<'a> {
    unit: &'a Unit,
    pub points: Points<'a>,
}

impl<'a> Slots<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self { unit, points: Points::new(&unit.sources) }
    }

    pub fn point(&mut self, at: At) -> Point {
        self.points.of(self.loc(at))
    }

    pub fn of_function(&mut self, function: &Function) -> Option<Slot> {
        match function.shares_specifiers {
            true => self.after(function.typed.declarator.end - 1),
            false => self.before(function.typed.specifiers.tokens.start),
        }
    }

    pub fn before(&mut self, at: At) -> Option<Slot> {
        let sources = &self.unit.sources;
        let outer =
            |id: &ExpansionId| Some(sources.expansions[*id].call.expansion).filter(|_| *id != ExpansionId::NONE);
        let first = at.checked_sub(1).map_or(ExpansionId::NONE, |previous| self.loc(previous).expansion);
        let begun: Vec<_> = std::iter::successors(Some(first), outer).collect();
        let mut loc = self.loc(at);
        let mut name = self.unit.tokens[at as usize].spelling(&sources.names);
        while !begun.contains(&loc.expansion) {
            let expansion = &sources.expansions[loc.expansion];
            (loc, name) = (expansion.call, sources.names.get(expansion.name));
        }
        let own = self.slot(loc, name, false);
        if self.is_argument(loc) { self.after(at - 1).or(own.filter(|_| self.is_used_once(at))) } else { own }
    }

    pub fn after(&mut self, at: At) -> Option<Slot> {
        let (loc, spelling) = (self.loc(at), self.unit.tokens[at as usize].spelling(&self.unit.sources.names));
        self.slot(loc, spelling, true).filter(|_| !self.is_argument(loc) || self.is_used_once(at))
    }

    fn loc(&self, at: At) -> Loc {
        self.unit.tokens.get(at as usize).map(|token| token.loc).unwrap_or_default()
    }

    fn is_argument(&self, loc: Loc) -> bool {
        loc.expansion != ExpansionId::NONE && self.unit.sources.written(loc) == loc.pos
    }

    /// Whether the outermost macro call gives this token of its arguments only once.
    fn is_used_once(&self, at: At) -> bool {
        let (sources, own) = (&self.unit.sources, self.loc(at));
        let (before, after) = (&self.unit.tokens[..at as usize], &self.unit.tokens[at as usize + 1..]);
        let is_of_call = |token: &&crate::lex::Token| sources.site(token.loc) == sources.site(own);
        let mut others = before.iter().rev().take_while(is_of_call).chain(after.iter().take_while(is_of_call));
        others.all(|other| sources.written(other.loc) != sources.written(own))
    }

    /// None if the text there is not the token's, as for one that `##` has made.
    fn slot(&mut self, loc: Loc, spelling: &[u8], follows: bool) -> Option<Slot> {
        let inclusion = self.unit.sources.inclusion(loc.pos);
        let (text, start) = (self.unit.sources.text(inclusion), inclusion.offset(loc.pos));
        text.logical().get(start..)?.starts_with(spelling).then(|| {
            let (pos, offset): (Pos, _) = match follows {
                true => (loc.pos.plus(spelling.len()), text.to_physical(start + spelling.len() - 1) + 1),
                false => (loc.pos, text.to_physical(start)),
            };
            Slot {
                point: self.points.at(pos),
                offset,
                follows,
                is_in_macro: loc.expansion != ExpansionId::NONE,
                owner: inclusion.note(start).owner,
            }
        })
    }
}
