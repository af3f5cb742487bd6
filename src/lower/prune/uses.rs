//! Who uses a name: lookup, asked backwards.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Cut;
use super::facts::Fact;
use super::items::ItemId;
use crate::lex::Token;
use crate::source::{Id, Owner, Symbol, sym};

const NONE: u32 = u32::MAX;

/// What an item does with one name.
pub struct Use {
    pub item: ItemId,
    pub facts: SmallVec<[Fact; 6]>,
}

pub struct Uses<'a> {
    cut: &'a Cut<'a>,
    /// The places of each symbol, as lists that run backwards: by symbol, and then by token.
    last: Vec<u32>,
    previous: Vec<u32>,
    known: RefCell<HashMap<Symbol, Rc<[Use]>>>,
    called: RefCell<HashMap<Symbol, bool>>,
}

impl<'a> Uses<'a> {
    pub fn new(cut: &'a Cut<'a>) -> Self {
        let unit = cut.index.unit;
        let mut last = vec![NONE; unit.sources.names.len()];
        let link = |(token, at): (&Token, u32)| std::mem::replace(&mut last[token.sym.index()], at);
        let previous = unit.tokens.iter().zip(0..).map(link).collect();
        Self { cut, last, previous, known: RefCell::default(), called: RefCell::default() }
    }

    pub fn places(&self, name: Symbol) -> impl Iterator<Item = u32> {
        let some = |at| (at != NONE).then_some(at);
        std::iter::successors(some(self.last[name.index()]), move |&at| some(self.previous[at as usize]))
    }

    /// Those outside the standard library, which comes to other code only through template arguments.
    pub fn of(&self, name: Symbol) -> Rc<[Use]> {
        let Cut { index, items, lookup } = self.cut;
        let find = || {
            let places = self.places(name).filter_map(|at| Some((at, items.at(at)?)));
            let counts =
                |&(at, id): &(u32, ItemId)| items[id].owner != Owner::Implementation && !self.cut.is_declarator(id, at);
            let read = |places: &[(u32, ItemId)]| {
                let (item, mut facts) = (places[0].1, SmallVec::<[Fact; 6]>::new());
                let context = lookup.context(items, item);
                let mut tell = |fact| facts.extend((!facts.contains(&fact)).then_some(fact));
                places.iter().for_each(|own| lookup.mention(&index.unit.tokens, own.0 as usize, &context, &mut tell));
                Use { item, facts }
            };
            places.filter(counts).collect::<Vec<_>>().chunk_by(|one, next| one.1 == next.1).map(read).collect()
        };
        self.known.borrow_mut().entry(name).or_insert_with(find).clone()
    }

    /// Whether a library's template may call a function of this name by argument-dependent lookup.
    pub fn is_called_by_library(&self, name: Symbol) -> bool {
        *self.called.borrow_mut().entry(name).or_insert_with(|| self.find_call_by_library(name))
    }

    fn find_call_by_library(&self, name: Symbol) -> bool {
        let Cut { index, items, lookup } = self.cut;
        self.places(name).filter_map(|at| Some((at, items.at(at)?))).any(|(at, id)| {
            let mut is_called = false;
            if items[id].owner != Owner::User && items[id].is_templated && !self.cut.is_declarator(id, at) {
                let mut tell = |fact| is_called |= fact == Fact::Called(name);
                lookup.mention(&index.unit.tokens, at as usize, &Default::default(), &mut tell);
            }
            is_called
        }) || matches!(name, sym::BEGIN | sym::END | sym::GET)
    }
}
