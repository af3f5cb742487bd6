//! Ending half-typed code where its author's indentation says that it ends, so that it takes nothing else with it.
//!
//! A bracket that is never closed ends before the first later line that is indented no further than its own. So does a
//! statement or a declaration that is not understood. A bracket that closes nothing is blanked, and so is a conditional
//! with no `#endif`. Only text in which the front end has stumbled is mended, since macros may balance what looks unbalanced.
//!
//! Invariant: every token keeps its line and its column.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::lex::{Dialect, Flags, Kind, Lexer};
use crate::source::{Id, Interner, Pos, Symbol, Text, sym};

/// A line and a column.
type Place = (u32, u32);

/// One file's text, as it is typed.
pub struct Typed<'t> {
    text: &'t [u8],
    words: Vec<Word>,
    /// If an `#endif` is missing: the directives that open conditionals.
    conditionals: Vec<Word>,
}

/// What had no partner, and words for that.
pub type Stray = (Place, &'static str);

/// A token outside directives, or a whole directive.
struct Word {
    sym: Symbol,
    kind: Kind,
    /// Among the file's bytes.
    range: std::ops::Range<usize>,
    place: Place,
    /// The column of the first token of its line.
    indent: u32,
}

#[derive(Default)]
struct Changes {
    /// By the index of a word.
    blanked: Vec<usize>,
    /// Each after the word with this index, which is the last of its line.
    appended: Vec<(usize, &'static str)>,
    strays: Vec<usize>,
}

impl<'t> Typed<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let (words, conditionals) = words(text);
        Self { text, words, conditionals }
    }

    /// The lines of the brackets and the conditionals that may have no partner.
    pub fn doubtful_lines(&self) -> Vec<u32> {
        let brackets = unpaired(&self.words).into_iter().map(|at| &self.words[at]);
        brackets.chain(&self.conditionals).map(|word| word.place.0).collect()
    }

    /// The text in which all have one. `errors` are the lines of the preprocessor's errors.
    pub fn balanced(&self, errors: &BTreeSet<u32>) -> (Vec<u8>, Vec<Stray>) {
        let (changes, open) =
            (balance(&self.words), self.conditionals.iter().rfind(|own| errors.contains(&own.place.0)));
        let brackets = changes.strays.iter().map(|&at| (self.words[at].place, "this bracket has no partner"));
        let strays = brackets.chain(open.map(|own| (own.place, "this conditional has no `#endif`"))).collect();
        (self.with(changes, open), strays)
    }

    /// The text in which the statements and declarations at `starts` do not run into the next ones. None if none does.
    pub fn ended(&self, starts: &BTreeSet<Place>) -> Option<Vec<u8>> {
        let starts = (0..self.words.len()).filter(|&at| starts.contains(&self.words[at].place));
        let appended: Vec<_> = starts.filter_map(|start| Some((unfinished_end(&self.words, start)?, ";"))).collect();
        (!appended.is_empty()).then(|| self.with(Changes { appended, ..Changes::default() }, None))
    }

    fn with(&self, mut changes: Changes, blanked: Option<&Word>) -> Vec<u8> {
        let (words, mut text) = (&self.words, self.text.to_vec());
        // A string that is not closed would take in what is appended.
        changes.blanked.extend(changes.appended.iter().map(|own| own.0).filter(|&at| words[at].kind == Kind::Other));
        for word in changes.blanked.iter().map(|&at| &words[at]).chain(blanked) {
            text[word.range.clone()]
                .iter_mut()
                .filter(|byte| !byte.is_ascii_whitespace())
                .for_each(|byte| *byte = b' ');
        }
        changes.appended.sort_by_key(|own| own.0);
        for &(at, added) in changes.appended.iter().rev() {
            text.splice(words[at].range.end..words[at].range.end, added.bytes());
        }
        text
    }
}

/// Of each conditional, only the first group counts: the others often open the same brackets again.
fn words(text: &[u8]) -> (Vec<Word>, Vec<Word>) {
    let text = Rc::new(Text::new(text.into(), false));
    let dialect =
        Dialect { cxx: true, raw_strings: true, unicode_literals: true, digit_separators: true, ..Dialect::default() };
    let (mut lexer, mut names) = (Lexer::new(Rc::clone(&text), Pos::default(), dialect), Interner::default());
    let (starts, mut skipping, mut indent) = (text.line_starts(), Vec::new(), 0);
    let (mut words, mut conditionals) = (Vec::new(), Vec::new());
    loop {
        let token = lexer.next(&mut names, |_| false);
        let start = token.loc.pos.index();
        let line = starts.partition_point(|&own| own as usize <= start) - 1;
        let place = (line as u32, start as u32 - starts[line]);
        indent = if token.has(Flags::LINE_START) { place.1 } else { indent };
        let word = |end: usize| {
            let range = text.to_physical(start)..text.to_physical(end - 1) + 1;
            Word { sym: token.sym, kind: token.kind, range, place, indent }
        };
        if token.kind == Kind::End {
            return (words, if skipping.is_empty() { Vec::new() } else { conditionals });
        } else if token.sym == sym::HASH && token.has(Flags::LINE_START) {
            lexer.in_directive = true;
            let name = lexer.next(&mut names, |_| false).sym;
            lexer.leave_directive();
            match name {
                sym::IF | sym::IFDEF | sym::IFNDEF => {
                    skipping.push(false);
                    conditionals.push(word(lexer.offset()));
                }
                sym::ELSE | sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF => {
                    skipping.last_mut().into_iter().for_each(|own| *own = true)
                }
                sym::ENDIF => skipping.truncate(skipping.len().saturating_sub(1)),
                _ => {}
            }
        } else if !skipping.contains(&true) {
            words.push(word(lexer.offset()));
        }
    }
}

fn closer(opener: Symbol) -> Option<Symbol> {
    match opener {
        sym::L_PAREN => Some(sym::R_PAREN),
        sym::L_BRACKET => Some(sym::R_BRACKET),
        sym::L_BRACE => Some(sym::R_BRACE),
        _ => None,
    }
}

fn is_closer(symbol: Symbol) -> bool {
    matches!(symbol, sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE)
}

fn starts_line(words: &[Word], at: usize) -> bool {
    at == 0 || words[at - 1].place.0 != words[at].place.0
}

/// The brackets that have no partner if a brace closes all that is open within it, in no order.
fn unpaired(words: &[Word]) -> Vec<usize> {
    let (mut open, mut braces, mut strays) = (Vec::<usize>::new(), 0, Vec::new());
    for (at, word) in words.iter().enumerate() {
        if word.sym == sym::R_BRACE && braces > 0 {
            strays.extend(std::iter::from_fn(|| open.pop_if(|own| words[*own].sym != sym::L_BRACE)));
            braces -= 1;
        }
        braces += usize::from(word.sym == sym::L_BRACE);
        if closer(word.sym).is_some() {
            open.push(at);
        } else if is_closer(word.sym) && open.pop_if(|own| closer(words[*own].sym) == Some(word.sym)).is_none() {
            strays.push(at);
        }
    }
    [strays, open].concat()
}

/// Counting shows how many brackets are amiss, and indentation which ones those are.
fn balance(words: &[Word]) -> Changes {
    let (unpaired, mut changes) = (unpaired(words), Changes::default());
    let (braces, others): (Vec<_>, Vec<_>) =
        unpaired.iter().partition(|&&at| matches!(words[at].sym, sym::L_BRACE | sym::R_BRACE));
    for at in others {
        changes.blanked.push(at);
        changes.strays.push(at);
        changes
            .appended
            .extend(closer(words[at].sym).and_then(|_| last_of_statement(words, at)).map(|last| (last, ";")));
    }
    let first_unclosed = braces.iter().copied().filter(|&at| words[at].sym == sym::L_BRACE).min();
    let mut missing = braces.iter().filter(|&&at| words[at].sym == sym::L_BRACE).count();
    let (mut surplus, mut open) = (braces.len() - missing, Vec::<Block>::new());
    for (at, word) in words.iter().enumerate() {
        while missing > 0
            && let Some(block) =
                open.pop_if(|block| Some(block.brace) >= first_unclosed && block.ends_before(words, at))
        {
            changes.appended.push((at - 1, "};"));
            changes.strays.push(block.brace);
            missing -= 1;
        }
        let is_early = |block: &Block| surplus > 0 && starts_line(words, at) && word.indent > block.indent;
        match word.sym {
            sym::L_BRACE => open.push(Block::new(words, at)),
            sym::R_BRACE if open.last().is_none_or(is_early) => {
                changes.blanked.push(at);
                changes.strays.push(at);
                surplus = surplus.saturating_sub(1);
            }
            sym::R_BRACE => open.truncate(open.len() - 1),
            _ => {}
        }
    }
    changes.appended.extend(open.iter().map(|_| (words.len() - 1, "};")));
    changes.strays.extend(open.iter().map(|block| block.brace));
    changes
}

struct Block {
    brace: usize,
    /// That of the statement or declaration that it belongs to.
    indent: u32,
    /// It is a namespace or a linkage specification, whose members are often not indented.
    is_flat: bool,
}

impl Block {
    fn new(words: &[Word], brace: usize) -> Self {
        let is_end = |word: &Word| matches!(word.sym, sym::SEMI | sym::L_BRACE | sym::R_BRACE);
        let head = &words[words[..brace].iter().rposition(is_end).map_or(0, |end| end + 1)..=brace];
        let is_linkage = head.len() == 3 && head[0].sym == sym::EXTERN;
        // A label before the statement may stand further left.
        let start = head
            .iter()
            .rposition(|word| matches!(word.sym, sym::PUBLIC | sym::PROTECTED | sym::PRIVATE))
            .map_or(0, |label| label + 2);
        let indent = head[start.min(head.len() - 1)..].iter().map(|word| word.indent).min().unwrap_or_default();
        Self { brace, indent, is_flat: is_linkage || head.iter().any(|word| word.sym == sym::NAMESPACE) }
    }

    fn ends_before(&self, words: &[Word], at: usize) -> bool {
        let Word { sym: first, indent, .. } = words[at];
        let is_label = matches!(first, sym::CASE) || words.get(at + 1).is_some_and(|next| next.sym == sym::COLON);
        starts_line(words, at)
            && !is_label
            && (indent < self.indent || indent == self.indent && first != sym::R_BRACE && !self.is_flat)
    }
}

/// The last word before the first later line that is indented no further than the line of the word `at`.
fn last_of_statement(words: &[Word], at: usize) -> Option<usize> {
    let ends =
        |&next: &usize| next == words.len() || starts_line(words, next) && words[next].indent <= words[at].indent;
    (at + 1..=words.len()).find(ends).map(|next| next - 1)
}

/// Where the statement or declaration that begins with the word `start` lacks its end, if it runs into the next one.
fn unfinished_end(words: &[Word], start: usize) -> Option<usize> {
    let (last, mut depth) = (last_of_statement(words, start)?, 0);
    for word in &words[start..=last] {
        depth += i32::from(closer(word.sym).is_some()) - i32::from(is_closer(word.sym));
        if depth < 0 || depth == 0 && matches!(word.sym, sym::SEMI | sym::R_BRACE) {
            return None;
        }
    }
    let goes_on = words.get(last + 1).is_some_and(|next| next.sym == sym::L_BRACE);
    // A template's head has a line of its own.
    let is_head = words[start].sym == sym::TEMPLATE && matches!(words[last].sym, sym::GREATER | sym::SHR);
    if is_head {
        unfinished_end(words, Some(last + 1).filter(|&next| next < words.len() && words[next].sym != sym::TEMPLATE)?)
    } else {
        (depth == 0 && !goes_on).then_some(last)
    }
}
