//! A number for each lambda, class and local static that is the same in both passes, though those have different tokens.
//!
//! It comes from the place of the first token and of the macro calls around that. A macro that repeats its argument, or a
//! file that is included twice, gives several tokens one place, so each also counts those before it.
//!
//! Invariant: no two tokens of a pass have one identity.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::pp::Unit;
use crate::source::sym;
use crate::syntax::ast::At;

/// By the `[`, the class key or `static`.
pub(super) fn identities(unit: &Unit) -> HashMap<At, u64> {
    let (sources, mut repeats) = (&unit.sources, HashMap::<u64, u32>::new());
    let tokens = (0..).zip(unit.tokens.iter());
    let starts = tokens
        .filter(|(_, token)| matches!(token.sym, sym::L_BRACKET | sym::STRUCT | sym::CLASS | sym::UNION | sym::STATIC));
    let identities = starts.map(|(at, token)| {
        let positions = [token.loc.pos].into_iter().chain(sources.backtrace(token.loc).map(|own| own.call.pos));
        let place = positions.map(|pos| sources.presumed(pos)).fold(0, |inner, place| {
            FixedState::default().hash_one((inner, sources.names.get(place.name), place.line, place.column))
        });
        (
            at,
            FixedState::default().hash_one((place, *repeats.entry(place).and_modify(|count| *count += 1).or_insert(0))),
        )
    });
    identities.collect()
}
