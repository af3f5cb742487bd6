//! `#pragma hdpp kernel for` as tokens, since its clauses hold expressions that the parser has to see.
//!
//! The preprocessor leaves only a mark, so `hdpp pp` and snapshots know nothing of this. Afterwards each mark becomes
//! the attribute `[[__hdpp_kernel_for(CLAUSES)]]`, which all that does not know it can skip.
//!
//! Invariant: the tokens of each such attribute are balanced, and all have the place of its pragma.

use std::ops::Range;

use super::openmp::Offloading;
use super::{Mark, MarkKind, Unit};
use crate::lex::{self, Flags, Token};
use crate::source::sym;

const PRAGMA: &[u8] = b"#pragma hdpp kernel for";
/// How many tokens come before the clauses, and how many after.
pub const AROUND_CLAUSES: (u32, u32) = (4, 3);

fn is_balanced(tokens: &[Token]) -> bool {
    let mut open = Vec::new();
    let nests = tokens.iter().all(|token| {
        match token.sym {
            sym::L_PAREN => open.push(sym::R_PAREN),
            sym::L_BRACKET => open.push(sym::R_BRACKET),
            sym::L_BRACE => open.push(sym::R_BRACE),
            sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => return open.pop() == Some(token.sym),
            symbol => return symbol != sym::HASH,
        }
        true
    });
    nests && open.is_empty()
}

impl Unit {
    /// None unless the mark is that of a kernel loop.
    fn clauses_of_loop(&mut self, mark: Mark, offloading: Offloading) -> Option<Vec<u8>> {
        let is_whole = |rest: &&[u8]| rest.first().is_none_or(|&byte| !lex::is_identifier(&[b'_', byte]));
        let after =
            |start: &[u8]| self.sources.names.get(mark.text).strip_prefix(start).filter(is_whole).map(<[u8]>::to_vec);
        match after(b"#pragma omp") {
            Some(text) => self.read_openmp(mark, &text, offloading).map(String::into_bytes),
            None => after(PRAGMA),
        }
    }

    /// What a kernel loop calls needs no annotation, so a unit that has one infers.
    pub fn splice_kernel_loops(&mut self, offloading: Offloading) {
        let (mut attributes, mut shift) = (Vec::new(), 0);
        for index in 0..self.marks.len() {
            let at = self.marks[index].at;
            self.marks[index].at += shift;
            let Some(clauses) = self.clauses_of_loop(self.marks[index], offloading) else { continue };
            let (mark, names) = (&mut self.marks[index], &mut self.sources.names);
            let mut tokenize = |text: &[u8]| lex::tokenize(text, self.dialect, names, |_| false);
            // No clause starts like this, so the parser refuses it.
            let clauses = Some(tokenize(&clauses)).filter(|own| is_balanced(own)).unwrap_or_else(|| tokenize(b"?"));
            let mut tokens = [tokenize(b"[[__hdpp_kernel_for("), clauses, tokenize(b")]]")].concat();
            for token in &mut tokens {
                (token.loc, token.flags) = (mark.loc, (token.flags - Flags::LINE_START) | Flags::SEAM);
                token.flags.set(Flags::SYSTEM, self.sources.owner(mark.loc).is_system());
            }
            mark.kind = MarkKind::AppliedPragma;
            shift += tokens.len() as u32;
            self.kernel_loops.push(mark.at..at + shift);
            attributes.push((at as usize, tokens));
        }
        if attributes.is_empty() {
            return;
        }
        for change in &mut self.force_changes {
            let before = attributes.partition_point(|&(at, _)| at < change.at as usize).checked_sub(1);
            change.at += before.map_or(0, |last| self.kernel_loops[last].end - attributes[last].0 as u32);
        }
        let (old, mut done) = (std::mem::take(&mut self.tokens), 0);
        self.tokens.reserve(old.len() + shift as usize);
        for (at, tokens) in attributes {
            self.tokens.extend(old[done..at].iter().chain(&tokens));
            done = at;
        }
        self.tokens.extend(&old[done..]);
        self.forcing.infers = true;
    }

    /// The tokens of the kernel loop's pragma that this token is one of.
    pub fn kernel_pragma(&self, at: u32) -> Option<Range<u32>> {
        let next = self.kernel_loops.get(self.kernel_loops.partition_point(|tokens| tokens.end <= at));
        next.filter(|tokens| tokens.contains(&at)).cloned()
    }
}
