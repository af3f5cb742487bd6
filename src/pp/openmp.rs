//! OpenMP's pragmas, read back from their marks: the loops that may become kernel loops, and what device code meets.

use std::collections::HashMap;

use super::{Mark, Unit};
use crate::lex::{self, Token};
use crate::source::{Interner, Loc, Symbol, sym};

/// The clauses that mean nothing on the device.
const IDLE_CLAUSES: &str = "shared schedule num_threads proc_bind order safelen simdlen aligned nontemporal";

/// What names a loop in every pass: its place, and how many loops before it have the same.
pub type LoopKey = (String, usize);

/// Which of the loops become kernel loops.
#[derive(Clone, Copy)]
pub enum Offloading<'o> {
    None,
    All,
    /// Those that are there with no reason against them.
    Judged(&'o HashMap<LoopKey, Option<String>>),
}

#[derive(Clone, Debug)]
pub enum Directive {
    Atomic {
        is_read: bool,
        is_ordered: bool,
    },
    Critical(String),
    /// The device does not have the one with this name.
    Other(String),
}

#[derive(Default)]
pub struct OpenMp {
    /// The kernel loops, each by the first token of its pragma.
    pub loops: Vec<(u32, LoopKey)>,
    /// The `parallel for` loops that stay on the host, each with why.
    pub host_loops: Vec<(Loc, String)>,
    /// Each by the token after it, ascending.
    pub directives: Vec<(u32, Directive)>,
    pub thread_private: Vec<Symbol>,
    seen: HashMap<String, usize>,
}

impl OpenMp {
    pub fn has_loop(&self, pragma: u32) -> bool {
        self.loops.binary_search_by_key(&pragma, |own| own.0).is_ok()
    }

    /// Those that stand before one of these tokens.
    pub fn directives_in(&self, tokens: std::ops::Range<u32>) -> &[(u32, Directive)] {
        let [start, end] = [tokens.start, tokens.end].map(|at| self.directives.partition_point(|own| own.0 < at));
        &self.directives[start..end]
    }
}

/// Each name, with the tokens in the parentheses after it.
fn words(mut tokens: &[Token]) -> Vec<(Token, &[Token])> {
    let mut all = Vec::new();
    while let Some(&name) = tokens.split_off_first() {
        let mut depth = 0;
        let is_inside = |token: &&Token| {
            depth += i32::from(token.sym == sym::L_PAREN) - i32::from(token.sym == sym::R_PAREN);
            depth > 0
        };
        let length = tokens.iter().take_while(is_inside).count();
        all.extend((name.sym != sym::COMMA).then(|| (name, tokens.get(1..length).unwrap_or_default())));
        tokens = tokens.get(length + usize::from(length > 0)..).unwrap_or_default();
    }
    all
}

/// The clauses of a kernel loop that mean the same, or why there are none.
fn kernel_clauses(clauses: &[(Token, &[Token])], names: &Interner) -> Result<String, String> {
    let translate = |&(name, operands): &(Token, &[Token])| {
        let (name, operands) =
            (names.text(name.sym), String::from_utf8_lossy(&lex::spell(operands, names)).into_owned());
        let after = |modifier: &str| operands.trim().strip_prefix(modifier)?.trim_start().strip_prefix(':');
        match &*name {
            "reduction" if let Some(variables) = after("-") => Ok(format!("reduction(+: {variables})")),
            "collapse" | "reduction" | "private" | "firstprivate" => Ok(format!("{name}({operands})")),
            "if" if after("simd").is_some() => Ok(String::new()),
            "if" => Ok(format!("when(({}))", after("parallel").unwrap_or(&operands))),
            "default" if matches!(operands.trim(), "shared" | "none") => Ok(String::new()),
            name if IDLE_CLAUSES.split(' ').any(|own| own == name) => Ok(String::new()),
            name => Err(format!("the device does not have its clause `{name}`")),
        }
    };
    Ok(clauses.iter().map(translate).collect::<Result<Vec<_>, _>>()?.join(" "))
}

impl Unit {
    /// Notes the pragma with this text after `omp`. If it is a loop that is offloaded, gives its clauses.
    pub(super) fn read_openmp(&mut self, mark: Mark, text: &[u8], offloading: Offloading) -> Option<String> {
        let tokens = lex::tokenize(text, self.dialect, &mut self.sources.names, |_| false);
        let (words, names) = (words(&tokens), &self.sources.names);
        let spellings: Vec<_> = words.iter().map(|own| names.get(own.0.sym)).collect();
        let has = |wanted: &[&str]| spellings.iter().any(|own| wanted.iter().any(|word| word.as_bytes() == *own));
        let directive = match spellings[..] {
            [b"parallel", b"for", ..]
                if !matches!(offloading, Offloading::None) && !self.sources.owner(mark.loc).is_system() =>
            {
                let place = self.sources.presumed(self.sources.site(mark.loc));
                let place = format!("{}:{}:{}", names.text(place.name), place.line, place.column);
                let key = (place.clone(), *self.openmp.seen.entry(place).and_modify(|count| *count += 1).or_default());
                let first = if spellings.get(2) == Some(&&b"simd"[..]) { 3 } else { 2 };
                let judged = |clauses| match offloading {
                    Offloading::Judged(all) => match all.get(&key) {
                        Some(reason) => reason.clone().map_or(Ok(clauses), Err),
                        None => Err("the device pass does not have it".into()),
                    },
                    Offloading::None | Offloading::All => Ok(clauses),
                };
                match kernel_clauses(&words[first..], names).and_then(judged) {
                    Ok(clauses) => {
                        self.openmp.loops.push((mark.at, key));
                        return Some(clauses);
                    }
                    Err(reason) => self.openmp.host_loops.push((mark.loc, reason)),
                }
                Directive::Other("parallel for".into())
            }
            [b"atomic", ..] if !has(&["compare"]) => Directive::Atomic {
                is_read: has(&["read"]),
                is_ordered: has(&["seq_cst", "acq_rel", "acquire", "release"]),
            },
            [b"critical", ..] => {
                Directive::Critical(String::from_utf8_lossy(&lex::spell(words[0].1, names)).trim().into())
            }
            [b"threadprivate", ..] => {
                self.openmp.thread_private.extend(words[0].1.iter().map(|token| token.sym));
                return None;
            }
            [b"simd", ..] if !has(&["private", "lastprivate", "linear"]) => return None,
            [] | [b"declare" | b"unroll" | b"nothing", ..] => return None,
            [name, ..] => Directive::Other(String::from_utf8_lossy(name).into()),
        };
        self.openmp.directives.push((mark.at, directive));
        None
    }
}
