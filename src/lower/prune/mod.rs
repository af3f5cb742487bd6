//! `--prune`: leaving out of a pass the declarations that nothing names, so that nvcc need not read them.
//!
//! The unit is cut into *items*. One that cannot be left out is live from the start, a live item makes the names
//! in it live, and any other item waits for its names. Names alone decide, so an overload set or a template's
//! specializations stay or go together, and no call can come to mean something else.

mod items;

use std::collections::BTreeMap;

use hashbrown::HashMap;
use items::{Condition, Item};

use super::Edits;
use crate::cuda::Index;
use crate::lex::Kind;
use crate::outline::Tokens;
use crate::source::{Id, Symbol};

/// What the language and nvcc use without its being named.
const IMPLIED: &str = "begin end get type value tuple_size tuple_element initializer_list type_info align_val_t nothrow_t \
    strong_ordering weak_ordering partial_ordering source_location size_t exit malloc free memcpy memset printf vprintf \
    cudaConfigureCall __cudaPushCallConfiguration cudaLaunchDevice cudaLaunchDeviceV2 cudaGetParameterBuffer \
    cudaGetParameterBufferV2 __cudaCDP2LaunchDeviceV2 __cudaCDP2GetParameterBufferV2 __assertfail __nv_lambda_preheader_injection";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Life {
    Dead,
    /// Named only after `.` or `->`.
    AsMember,
    Live,
}

struct Walk<'a> {
    outline: &'a Index<'a>,
    items: Vec<Item>,
    is_live: Vec<bool>,
    names: Vec<Life>,
    waiting: HashMap<Symbol, Vec<usize>>,
    /// Literal operators, with their suffixes.
    literals: Vec<(&'a [u8], usize)>,
    work: Vec<usize>,
}

/// Leaves out what neither the unit, the edits nor the code in `others` needs.
pub fn prune(outline: &Index, edits: &mut Edits, others: &[&str]) {
    let names = &outline.unit.sources.names;
    let suspends = ["co_await", "co_yield", "co_return"].map(|word| names.find(word.as_bytes()));
    if suspends.iter().flatten().any(|&word| outline.unit.tokens.iter().any(|token| token.sym == word)) {
        // A coroutine calls much that it does not name.
        return;
    }
    let (items, outermost) = items::cut(outline);
    let mut walk = Walk {
        outline,
        is_live: vec![false; items.len()],
        items,
        names: vec![Life::Dead; names.len()],
        waiting: HashMap::new(),
        literals: Vec::new(),
        work: Vec::new(),
    };
    outermost.iter().for_each(|&index| walk.offer(index));
    others.iter().chain([&IMPLIED]).for_each(|text| walk.mention_all(text));
    while let Some(index) = walk.work.pop() {
        walk.read(index, edits);
    }
    let dead = walk.items.iter().zip(&walk.is_live).filter(|(_, is_live)| !**is_live);
    let dead: BTreeMap<u32, u32> = dead.map(|(item, _)| (item.tokens.start, item.tokens.end)).collect();
    for (start, end) in dead {
        match edits.pruned.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => edits.pruned.push(start..end),
        }
    }
}

impl Walk<'_> {
    /// Its class or namespace is live, so the item is once its condition holds.
    fn offer(&mut self, index: usize) {
        match &self.items[index].condition {
            Condition::Always => {}
            &Condition::Literal(suffix) => self.literals.push((self.outline.unit.sources.names.get(suffix), index)),
            &Condition::Member(name) => self.waiting.entry(name).or_default().push(index),
            Condition::Names { any, all } => {
                any.iter().chain(all).for_each(|&name| self.waiting.entry(name).or_default().push(index))
            }
        }
        self.reconsider(index);
    }

    fn reconsider(&mut self, index: usize) {
        let is_named = |name: &Symbol| self.names[name.index()] > Life::Dead;
        let holds = match &self.items[index].condition {
            Condition::Always => true,
            Condition::Literal(_) => false,
            Condition::Member(name) => is_named(name),
            Condition::Names { any, all } => {
                any.iter().any(|name| self.names[name.index()] == Life::Live) && all.iter().all(is_named)
            }
        };
        if holds {
            self.revive(index);
        }
    }

    fn revive(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_live[index], true) {
            self.work.push(index);
        }
    }

    fn mention(&mut self, name: Symbol, life: Life) {
        if self.names[name.index()] < life {
            self.names[name.index()] = life;
            self.waiting.get(&name).cloned().into_iter().flatten().for_each(|index| self.reconsider(index));
        }
    }

    fn mention_all(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let names = &self.outline.unit.sources.names;
        words.filter_map(|word| names.find(word.as_bytes())).for_each(|name| self.mention(name, Life::Live));
    }

    /// Reads a live item but for its members, which have conditions of their own.
    fn read(&mut self, index: usize, edits: &Edits) {
        let Item { tokens, members, operator, .. } = &mut self.items[index];
        let (mut tokens, members, operator) = (tokens.clone(), std::mem::take(members), *operator);
        operator.into_iter().for_each(|name| self.mention(name, Life::Live));
        for member in members {
            let inner = self.items[member].tokens.clone();
            self.read_tokens(tokens.start..inner.start, edits);
            tokens.start = inner.end;
            self.offer(member);
        }
        self.read_tokens(tokens, edits);
    }

    fn read_tokens(&mut self, tokens: Tokens, edits: &Edits) {
        let outline = self.outline;
        for edit in edits.by_token.range(tokens.clone()).map(|(_, edit)| edit) {
            self.mention_all(&edit.before);
            self.mention_all(&edit.after);
        }
        for at in tokens {
            let token = outline.unit.tokens[at as usize];
            match token.kind {
                _ if self.names[token.sym.index()] == Life::Live => {}
                Kind::Identifier => {
                    // `->` may also start a trailing return type, and a base's name may qualify a member.
                    let is_member = outline.is_member_access(at)
                        && !outline.named(token.sym).iter().any(|&id| {
                            outline.tree.decls[id].function().is_none() && outline.tree.decls[id].variable().is_none()
                        });
                    self.mention(token.sym, if is_member { Life::AsMember } else { Life::Live })
                }
                Kind::Number | Kind::String | Kind::Character => {
                    self.names[token.sym.index()] = Life::Live;
                    let text = outline.unit.sources.names.get(token.sym);
                    let used: Vec<_> = self
                        .literals
                        .iter()
                        .filter(|(suffix, _)| text.ends_with(suffix))
                        .map(|&(_, index)| index)
                        .collect();
                    used.into_iter().for_each(|index| self.revive(index));
                }
                _ => {}
            }
        }
    }
}
