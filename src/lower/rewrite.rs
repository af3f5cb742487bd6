//! Lowering as source text: the user's own file with the edits written into it.
//!
//! An edit that only one pass makes is conditional on `__CUDA_ARCH__`. A header is inlined
//! only if it, or one that it includes, is edited; a macro call is expanded only if an edit falls inside it.
//! Line directives keep nvcc's messages on the user's files and lines.

use std::collections::BTreeMap;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use memchr::{memchr_iter, memmem};

use super::Edits;
use super::edits::TokenEdit;
use super::targets::{DEVICE, HOST, HOST_DEVICE};
use crate::cuda::Side;
use crate::diag::Diagnostic;
use crate::lex::{self, Flags, Lexer};
use crate::pp::{Mark, MarkKind, Span, Unit};
use crate::source::{ExpansionId, FileId, InclusionId, Pos, Sources, sym};

/// By side: the macro and the directive under which only that side reads some text.
const ONLY: [(&str, &str); 2] =
    [("HDPP_HOST", "\n#ifndef __CUDA_ARCH__\n"), ("HDPP_DEVICE", "\n#ifdef __CUDA_ARCH__\n")];

/// A longer one that both sides make gets lines of its own.
const LONGEST_INSERTION: usize = 120;

/// Text that takes the place of a stretch of a file.
struct Patch {
    span: Span,
    /// Of two insertions at one place, what follows a token comes before what precedes the next.
    precedes: bool,
    text: Vec<u8>,
}

/// What stands in a file for a run of tokens: one token, or one macro call.
struct Item {
    span: Span,
    tokens: Range<u32>,
}

struct Rewriter<'a> {
    unit: &'a Unit,
    /// By side.
    edits: [&'a Edits; 2],
    /// The real path of the output's folder.
    folder: Option<PathBuf>,
    calls: HashMap<Pos, Pos>,
    /// The outermost macro call of each use of `__COUNTER__`, ascending.
    counters: Vec<Pos>,
    patches: BTreeMap<InclusionId, Vec<Patch>>,
}

/// The text of the main file, lowered, for a file in `folder`.
pub fn rewrite(
    unit: &Unit,
    edits: &Edits,
    host_edits: &Edits,
    [host_support, support]: [&str; 2],
    folder: &Path,
) -> Result<Vec<u8>, Diagnostic> {
    let calls = unit.macro_calls.iter().map(|call| (call.start, call.end)).collect();
    let counter = unit.sources.names.find(b"__COUNTER__");
    let counters = unit.sources.expansions.iter().filter(|expansion| Some(expansion.name) == counter);
    let mut counters: Vec<Pos> = counters.map(|expansion| expansion.site).collect();
    counters.sort();
    let mut rewriter = Rewriter {
        counters,
        unit,
        edits: [host_edits, edits],
        folder: folder.canonicalize().ok(),
        calls,
        patches: BTreeMap::new(),
    };
    let expanded = rewriter.expand_macro_calls();
    [Side::Host, Side::Device].into_iter().for_each(|side| rewriter.patch_tokens(side, &expanded));
    let inlined = rewriter.inlined_headers()?;
    let mut out = Vec::new();
    if !edits.is_empty() || !host_edits.is_empty() {
        let sides = |device, host| format!("#define HDPP_DEVICE(...){device}\n#define HDPP_HOST(...){host}\n");
        let (device, host) = (sides(" __VA_ARGS__", ""), sides("", " __VA_ARGS__"));
        out.extend(format!("// Lowered by hdpp. Compile with `nvcc --expt-relaxed-constexpr`.\n#ifdef __CUDA_ARCH__\n{device}{}#else\n{host}{}#endif\n", readable(support), readable(host_support)).bytes());
    }
    rewriter.write_file(Sources::MAIN_INCLUSION, &inlined, &mut out);
    Ok(out)
}

fn readable(text: &str) -> String {
    text.replace(HOST_DEVICE, "__host__ __device__").replace(DEVICE, "__device__").replace(HOST, "__host__")
}

/// Each statement on a line of its own.
fn statement_lines(text: &str, indent: &str) -> String {
    let mut is_in_literal = false;
    let lines = text.split_inclusive("; ").map(|part| {
        let start = if is_in_literal { String::new() } else { format!("\n{indent}") };
        is_in_literal ^= part.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
        start + if is_in_literal { part } else { part.trim_end() }
    });
    lines.collect()
}

/// The macro that stands for the `#pragma once` of an inlined header.
fn once_guard(path: &Path) -> String {
    format!("HDPP_ONCE_{:016X}", xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_bytes()))
}

fn is_balanced(text: &str) -> bool {
    let depth = text.bytes().try_fold(0usize, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

/// The files to inline, and the real paths of those among them that say `#pragma once`.
struct Inlined {
    inclusions: HashSet<InclusionId>,
    once: HashSet<PathBuf>,
}

impl Rewriter<'_> {
    fn patch(&mut self, Span { start, end }: Span, precedes: bool, text: impl Into<Vec<u8>>) {
        self.patches.entry(self.unit.sources.inclusion_id(start)).or_default().push(Patch {
            span: Span { start, end },
            precedes,
            text: text.into(),
        });
    }

    fn source(&self, span: Span) -> &[u8] {
        let inclusion = self.unit.sources.inclusion(span.start);
        let text = self.unit.sources.text(inclusion);
        let [start, end] = [span.start, span.end].map(|pos| text.to_physical(inclusion.offset(pos)));
        &text.physical()[start..end]
    }

    /// A directive that numbers the next line as the one that `pos` is on.
    fn line_directive(&self, pos: Pos, changes_owner: bool) -> Vec<u8> {
        let place = self.unit.sources.presumed(pos);
        let name = lex::quote(self.unit.sources.names.get(place.name));
        let flag = if place.owner.is_system() && changes_owner { " 3" } else { "" };
        [
            format!("#{} {} ", if changes_owner { "" } else { "line" }, place.line).as_bytes(),
            &name,
            flag.as_bytes(),
            b"\n",
        ]
        .concat()
    }

    /// Directives that advance `__COUNTER__` as the text would, which a side no longer expands.
    fn counting(&self, span: Span) -> Vec<u8> {
        let [first, end] = [span.start, span.end].map(|pos| self.counters.partition_point(|&site| site < pos));
        b"\n#if __COUNTER__\n#endif".repeat(end - first)
    }

    /// The tokens that stand for a kernel loop's pragma, unless that comes from a macro.
    fn written_pragma(&self, at: u32) -> Option<Range<u32>> {
        self.unit.kernel_pragma(at).filter(|_| self.unit.tokens[at as usize].loc.expansion == ExpansionId::NONE)
    }

    fn item(&self, at: u32) -> Item {
        let (sources, tokens) = (&self.unit.sources, &self.unit.tokens);
        let token = tokens[at as usize];
        let start = sources.site(token.loc);
        if let Some(pragma) = self.written_pragma(at) {
            let lines = self.directives(sources.inclusion_id(start)).into_iter().map(|directive| directive.span);
            let call = self.calls.get(&start).map(|&end| Span { start, end });
            let span = call.or_else(|| { lines }.find(|line| (line.start..line.end).contains(&start)));
            return Item { span: span.unwrap_or(Span { start, end: start }), tokens: pragma };
        } else if token.loc.expansion == ExpansionId::NONE {
            let inclusion = sources.inclusion(start);
            let lexer = Lexer::new(Rc::clone(sources.files[inclusion.file].text()), inclusion.start, self.unit.dialect);
            let end = lexer.end_of_token(start, &token, &sources.names);
            return Item { span: Span { start, end }, tokens: at..at + 1 };
        }
        let same_call = |at: &u32| sources.site(tokens[*at as usize].loc) == start;
        let first = (0..at).rev().take_while(same_call).last().unwrap_or(at);
        let last = (at..tokens.len() as u32).take_while(same_call).last().unwrap_or(at);
        Item { span: Span { start, end: self.calls.get(&start).copied().unwrap_or(start) }, tokens: first..last + 1 }
    }

    /// Expands the macro calls that either side edits within, and returns their first tokens.
    fn expand_macro_calls(&mut self) -> HashSet<u32> {
        let mut expanded = HashSet::new();
        for edits in self.edits {
            let mut next = 0;
            while let Some((&at, _)) = edits.by_token.range(next..).next() {
                let item = self.item(at);
                next = item.tokens.end;
                if self.needs_expansion(&item, edits) && expanded.insert(item.tokens.start) {
                    self.expand(item);
                }
            }
        }
        expanded
    }

    fn needs_expansion(&self, item: &Item, edits: &Edits) -> bool {
        let (first, last) = (item.tokens.start, item.tokens.end - 1);
        let all_removed = item.tokens.clone().all(|at| edits.is_removed(at));
        let at_the_edges = edits.by_token.range(item.tokens.clone()).all(|(&at, edit)| {
            (edit.before.is_empty() || at == first)
                && (edit.after.is_empty() || at == last)
                && edit.removed == all_removed
        });
        !at_the_edges || self.written_pragma(first).is_some() || self.pragmas(item).next().is_some()
    }

    /// Those that the item's macro call makes.
    fn pragmas(&self, item: &Item) -> impl Iterator<Item = &Mark> {
        let marks = self.unit.marks[self.unit.marks.partition_point(|mark| mark.at < item.tokens.start)..].iter();
        let marks = marks.take_while(|mark| mark.at <= item.tokens.end);
        marks.filter(|mark| mark.kind == MarkKind::Directive && self.unit.sources.site(mark.loc) == item.span.start)
    }

    fn patch_tokens(&mut self, side: Side, expanded: &HashSet<u32>) {
        let (edits, others) = (self.edits[side as usize], self.edits[1 - side as usize]);
        let mut next = 0;
        // Neighbouring items that this side leaves out.
        let mut removed: Option<Item> = None;
        while let Some((&at, _)) = edits.by_token.range(next..).next() {
            let item = self.item(at);
            next = item.tokens.end;
            let (first, last) = (item.tokens.start, item.tokens.end - 1);
            let (all_removed, is_expanded) = (edits.is_removed(first), expanded.contains(&first));
            let edge = |edits: &Edits, at| edits.by_token.get(&at).cloned().unwrap_or_default();
            let (TokenEdit { before, .. }, TokenEdit { after, .. }) = (edge(edits, first), edge(edits, last));
            let continues = |run: &Item| {
                let same_file =
                    self.unit.sources.inclusion_id(run.span.end) == self.unit.sources.inclusion_id(item.span.start);
                let gap = Span { start: run.span.end, end: item.span.start };
                let is_untouched = others
                    .by_token
                    .range(first - 1..=first)
                    .all(|(_, edit)| edit.removed && edit.before.is_empty() && edit.after.is_empty());
                run.tokens.end == first && same_file && is_untouched && !self.source(gap).contains(&b'#')
            };
            if let Some(run) =
                removed.take_if(|run| !(all_removed && !is_expanded && before.is_empty() && continues(run)))
            {
                self.leave_out(side, run);
            }
            if is_expanded {
                continue;
            }
            self.insert(side, item.span.start, true, &before, &edge(others, first).before);
            let end = item.span.end;
            if all_removed {
                let (start, first) = removed.map_or((item.span.start, first), |run| (run.span.start, run.tokens.start));
                removed = Some(Item { span: Span { start, end }, tokens: first..last + 1 });
            }
            if let Some(run) = removed.take_if(|_| !after.is_empty()) {
                self.leave_out(side, run);
            }
            self.insert(side, end, false, &after, &edge(others, last).after);
        }
        removed.into_iter().for_each(|run| self.leave_out(side, run));
    }

    /// `twin` is what the other side inserts there.
    fn insert(&mut self, side: Side, pos: Pos, precedes: bool, text: &str, twin: &str) {
        let (is_common, text) = (text == twin, readable(text.trim()));
        let before = self.source(Span { start: self.unit.sources.inclusion(pos).start, end: pos });
        let space = if before.last().is_none_or(u8::is_ascii_whitespace) { "" } else { " " };
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let indent = " ".repeat(line.len() - line.trim_ascii_start().len() + 2);
        let resumed = |lines: String| [lines.as_bytes(), &self.line_directive(pos, false)].concat();
        let text = match is_common {
            _ if text.is_empty() || is_common && side == Side::Device => return,
            true if text.len() > LONGEST_INSERTION => {
                [resumed(statement_lines(&text, &indent) + "\n"), indent.into()].concat()
            }
            true => format!("{space}{text} ").into(),
            false if is_balanced(&text) => format!("{space}{}({text}) ", ONLY[side as usize].0).into(),
            false => resumed(format!("{}{text}\n#endif\n", ONLY[side as usize].1)),
        };
        self.patch(Span { start: pos, end: pos }, precedes, text);
    }

    fn leave_out(&mut self, side: Side, run: Item) {
        let tokens = &self.unit.tokens[run.tokens.start as usize..run.tokens.end as usize];
        let parentheses: String = tokens
            .iter()
            .filter_map(|token| match token.sym {
                sym::L_PAREN => Some('('),
                sym::R_PAREN => Some(')'),
                _ => None,
            })
            .collect();
        let source = self.source(run.span);
        let (wrapper, conditional) = ONLY[1 - side as usize];
        let (counting, is_unread) =
            (self.counting(run.span), run.tokens.clone().all(|at| self.edits[1 - side as usize].is_removed(at)));
        let [start, end] = [run.span.start, run.span.end].map(|pos| self.line_directive(pos, false));
        let text = match &counting[..] {
            [] if is_unread => source.iter().copied().filter(|&byte| byte == b'\n').collect(),
            _ if is_unread => [&*counting, b"\n", &end].concat(),
            [] if is_balanced(&parentheses) => [wrapper.as_bytes(), b"(", source, b")"].concat(),
            [] => [conditional.as_bytes(), &*start, source, b"\n#endif\n", &end].concat(),
            _ => [conditional.as_bytes(), &*start, source, b"\n#else", &counting, b"\n#endif\n", &end].concat(),
        };
        self.patch(run.span, false, text);
    }

    /// Writes a macro call's edited expansion for a side that edits it, and keeps the call for one that does not.
    fn expand(&mut self, item: Item) {
        let [start, end] = [item.span.start, item.span.end].map(|pos| self.line_directive(pos, false));
        let [host, device] = self.edits.map(|edits| match edits.by_token.range(item.tokens.clone()).next() {
            Some(_) => [self.expansion(&item, edits, &start), self.counting(item.span)].concat(),
            None => [&start, self.source(item.span)].concat(),
        });
        let text = match host == device {
            true => [b"\n", &*host, b"\n", &end].concat(),
            false => [b"\n#ifdef __CUDA_ARCH__\n", &*device, b"\n#else\n", &host, b"\n#endif\n", &end].concat(),
        };
        self.patch(item.span, false, text);
    }

    /// `start` is the directive that numbers the call's line.
    fn expansion(&self, item: &Item, edits: &Edits, start: &[u8]) -> Vec<u8> {
        let (unit, names) = (self.unit, &self.unit.sources.names);
        let tokens = &unit.tokens[item.tokens.start as usize..item.tokens.end as usize];
        // A macro's name that stayed unexpanded in its own replacement must stay so now.
        let mut painted: Vec<_> =
            tokens.iter().filter(|token| token.has(Flags::NO_EXPAND)).map(|token| names.text(token.sym)).collect();
        painted.sort();
        painted.dedup();
        let mut text = Vec::new();
        text.extend(
            painted.iter().flat_map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n").into_bytes()),
        );
        text.extend(start);
        let mut pragmas = self.pragmas(item).peekable();
        for at in item.tokens.start..=item.tokens.end {
            while let Some(pragma) = pragmas.next_if(|mark| mark.at == at) {
                text.extend([b"\n", names.get(pragma.text), b"\n", start].concat());
            }
            let Some(token) = unit.tokens.get(at as usize).filter(|_| at < item.tokens.end) else { break };
            let edit = edits.by_token.get(&at).cloned().unwrap_or_default();
            if at > item.tokens.start
                && (!edit.before.is_empty() || lex::needs_space(&unit.tokens[at as usize - 1], token, names))
            {
                text.push(b' ');
            }
            text.extend(readable(&edit.before).bytes());
            text.extend(if edit.removed { &b" "[..usize::from(!text.ends_with(b" "))] } else { token.spelling(names) });
            text.extend(readable(&edit.after).bytes().chain((!edit.after.is_empty()).then_some(b' ')));
        }
        text.extend(painted.iter().flat_map(|name| format!("\n#pragma pop_macro(\"{name}\")").into_bytes()));
        text
    }

    fn real_path(&self, file: FileId) -> PathBuf {
        let path = self.unit.sources.names.path(self.unit.sources.files[file].path);
        path.canonicalize().unwrap_or_else(|_| path.into())
    }

    /// The edited files and their includers. Where one says `#pragma once`, also whoever includes it again,
    /// since nvcc would not know that it has been read.
    fn inlined_headers(&self) -> Result<Inlined, Diagnostic> {
        let sources = &self.unit.sources;
        let main = Sources::MAIN_INCLUSION;
        let mut inlined = Inlined { inclusions: HashSet::from([main]), once: HashSet::new() };
        let mut work: Vec<Pos> = self.patches.values().map(|patches| patches[0].span.start).collect();
        let mut real_paths = HashMap::new();
        while let Some(pos) = work.pop() {
            let id = sources.inclusion_id(pos);
            if self.unit.is_in_prelude(pos.into()) {
                let error = Diagnostic::error(
                    crate::source::Loc::from(pos),
                    "this header needs an edit, but nvcc includes it by itself",
                );
                return Err(error.with_note(None, "build with `hdpp nvcc`, which can edit any header"));
            }
            if !inlined.inclusions.insert(id) {
                continue;
            }
            work.extend(sources.inclusions[id].included_at);
            let path = self.real_path(sources.inclusions[id].file);
            if self.directives(id).iter().any(|directive| directive.words.starts_with(b"pragma once")) {
                let again = self.unit.includes.iter().filter(|include| {
                    *real_paths.entry(include.file).or_insert_with(|| self.real_path(include.file)) == path
                });
                work.extend(again.map(|include| include.span.start));
                inlined.once.insert(path);
            }
        }
        Ok(inlined)
    }

    /// All directives of a file, those in skipped groups too: the host pass may take them.
    fn directives(&self, id: InclusionId) -> Vec<Directive> {
        let inclusion = &self.unit.sources.inclusions[id];
        let text = self.unit.sources.files[inclusion.file].text();
        let directive = |(start, end)| {
            let line = &text.logical()[inclusion.offset(start)..inclusion.offset(end)];
            let line = line.strip_prefix(b"#").unwrap_or_else(|| &line[2..]);
            let words: Vec<&[u8]> = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
            let quoted = line.split(|&byte| byte == b'"').nth(1).map(<[u8]>::to_vec);
            Directive { span: Span { start, end }, words: words.join(&b' '), quoted }
        };
        Lexer::new(Rc::clone(text), inclusion.start, self.unit.dialect).directives().map(directive).collect()
    }

    fn write_file(&mut self, id: InclusionId, inlined: &Inlined, out: &mut Vec<u8>) {
        let sources = &self.unit.sources;
        let inclusion = &sources.inclusions[id];
        let mut patches = self.patches.remove(&id).unwrap_or_default();
        for directive in self.directives(id) {
            if let Some(text) = self.rewrite_directive(id, &directive, inlined) {
                patches.push(Patch { span: directive.span, precedes: false, text });
            }
        }
        patches.sort_by_key(|patch| (patch.span.start, patch.span.end, patch.precedes));
        out.extend(self.line_directive(inclusion.start, inclusion.notes[0].owner.is_system()));
        let mut done = inclusion.start;
        for patch in patches {
            if patch.span.start >= done {
                out.extend(self.source(Span { start: done, end: patch.span.start }));
                out.extend(patch.text);
                done = patch.span.end;
            }
        }
        out.extend(
            self.source(Span { start: done, end: inclusion.start.plus(sources.text(inclusion).logical().len()) }),
        );
        if !out.ends_with(b"\n") || out.trim_ascii_end().ends_with(b"\\") {
            out.push(b'\n');
        }
    }

    /// The real path of the folder that the file is in.
    fn home(&self, id: InclusionId) -> Option<PathBuf> {
        let sources = &self.unit.sources;
        let folder = sources.names.path(sources.files[sources.inclusions[id].file].path).parent()?;
        Path::new(".").join(folder).canonicalize().ok()
    }

    /// The directive, if a `__has_include("…")` in it would look beside another file now.
    fn with_moved_tests(&self, id: InclusionId, directive: &Directive) -> Option<Vec<u8>> {
        const TEST: &[u8] = b"__has_include";
        memmem::find(&directive.words, TEST)
            .filter(|_| memchr_iter(b'"', &directive.words).count().is_multiple_of(2))?;
        let (home, folder) = (self.home(id)?, self.folder.as_ref()?);
        let (mut text, mut parts) = (Vec::new(), self.source(directive.span).split(|&byte| byte == b'"'));
        while let Some(before) = parts.next() {
            text.extend(before);
            let Some(name) = parts.next() else { break };
            let is_tested =
                before.trim_ascii_end().strip_suffix(b"(").is_some_and(|rest| rest.trim_ascii_end().ends_with(TEST));
            let [old, new] = [&home, folder].map(|folder| folder.join(std::ffi::OsStr::from_bytes(name)));
            text.extend(match (is_tested && old != new, old.is_file(), new.is_file()) {
                (true, true, _) => [b"\"", old.as_os_str().as_bytes(), b"\""].concat(),
                (true, false, true) => [b"<", name, b">"].concat(),
                _ => [b"\"", name, b"\""].concat(),
            });
        }
        Some(text)
    }

    /// What a directive becomes now that its file has moved, if it cannot stay.
    fn rewrite_directive(&mut self, id: InclusionId, directive: &Directive, inlined: &Inlined) -> Option<Vec<u8>> {
        let (unit, sources) = (self.unit, &self.unit.sources);
        let Span { start, end } = directive.span;
        let in_header = sources.inclusions[id].included_at.is_some();
        if directive.words.starts_with(b"pragma GCC system_header") && in_header {
            return Some(self.line_directive(end, true));
        } else if directive.words.starts_with(b"pragma once") && in_header {
            let guard = once_guard(&self.real_path(sources.inclusions[id].file));
            return Some([format!("#define {guard}\n").as_bytes(), &self.line_directive(end, false)].concat());
        } else if !directive.words.starts_with(b"include") {
            return self.with_moved_tests(id, directive);
        }
        let entered = inlined.inclusions.iter().find(|&&child| sources.inclusions[child].included_at == Some(start));
        if let Some(&child) = entered {
            let mut text = Vec::new();
            self.write_file(child, inlined, &mut text);
            let changes_owner = sources.inclusions[child].notes.iter().any(|note| note.owner.is_system());
            return Some([text, self.line_directive(end, changes_owner)].concat());
        }
        let included = unit
            .includes
            .iter()
            .find(|include| include.span.start == start)
            .map(|include| self.real_path(include.file));
        let home = self.home(id)?;
        let beside = directive
            .quoted
            .as_ref()
            .map(|name| home.join(std::ffi::OsStr::from_bytes(name)))
            .filter(|path| path.is_file());
        let path = match (included, beside) {
            // The host may have skipped the group in which the header is inlined.
            (Some(path), _) if inlined.once.contains(&path) => {
                let test = format!("#ifndef {}\n#include \"", once_guard(&path));
                let parts =
                    [test.as_bytes(), path.as_os_str().as_bytes(), b"\"\n#endif\n", &self.line_directive(end, false)];
                return Some(parts.concat());
            }
            (Some(path), _) if directive.words.starts_with(b"include_next") => path,
            _ if self.folder.as_ref() == Some(&home) => return None,
            (_, Some(path)) => path,
            (Some(path), None) if !directive.words.contains(&b'<') && directive.quoted.is_none() => path,
            _ => return None,
        };
        Some([b"#include \"", path.as_os_str().as_bytes(), b"\"\n", &self.line_directive(end, false)].concat())
    }
}

struct Directive {
    /// From the `#` to the start of the next line.
    span: Span,
    /// What follows the `#`, with single spaces.
    words: Vec<u8>,
    /// What stands in its first pair of quotes.
    quoted: Option<Vec<u8>>,
}
