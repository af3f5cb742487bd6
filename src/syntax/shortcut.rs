//! Shortcuts through a chain of local declarations, so that a lookup in a long function takes logarithmic time.
//!
//! As in a Fenwick tree, the link at depth `d` knows the names of the last `2^k` links, where that is the greatest
//! power of two in `d`. Short stretches get none, so ordinary functions pay nothing.

use bumpalo::Bump;

use crate::source::Symbol;

const SHORTEST: u32 = 64;

pub struct Shortcut<'a, Link> {
    /// Sorted.
    names: &'a [Symbol],
    beyond: Link,
}

impl<'a, Link: Copy> Shortcut<'a, Link> {
    /// That of the link at `depth`, which counts from 1. From there outwards, `chain` gives each name and the next link.
    pub fn new(depth: u32, chain: impl Iterator<Item = (Symbol, Link)>, arena: &'a Bump) -> Option<&'a Self> {
        let length = Some(1 << depth.trailing_zeros()).filter(|&length| length >= SHORTEST)?;
        let (mut names, links): (Vec<_>, Vec<_>) = chain.take(length as usize).unzip();
        assert_eq!(names.len(), length as usize, "a chain is as long as its depth");
        names.sort_unstable();
        Some(arena.alloc(Self { names: arena.alloc_slice_copy(&names), beyond: *links.last()? }))
    }

    /// Where a search goes on, if none of these links has the name.
    pub fn past(&self, name: Symbol) -> Option<Link> {
        self.names.binary_search(&name).is_err().then_some(self.beyond)
    }
}
