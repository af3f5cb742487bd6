//! Tokens as text with line markers, laid out as gcc does it.
//!
//! The layout matters: nvcc takes lines and columns for debug information from it, and keeps quiet in
//! whatever a marker flags as a system header. A token stands on the line of its outermost macro call,
//! and a marker is written where the line jumps or a token differs from the last one in being spelled in
//! a system header.

use std::io::{self, Write};
use std::ops::Range;

use super::start::BUILT_IN;
use super::{Mark, MarkKind, Unit};
use crate::lex::{self, Flags, Kind, Token};
use crate::source::{Id, Pos, Presumed, Sources, Symbol, sym};

/// A gap of fewer lines than this is written as blank lines.
const LONGEST_GAP: u32 = 8;
const FLUSH_SIZE: usize = 1 << 16;

/// Changes to the text, made while printing.
pub trait Editor {
    /// Whether the pragmas that hdpp applies are left out.
    const LOWERS: bool;

    /// The text that stands for the token at `index`, if it is edited.
    fn edited(&mut self, index: u32) -> Option<&[u8]>;

    /// The next run of whole declarations to leave out.
    fn next_gap(&mut self) -> Option<Range<u32>> {
        None
    }
}

/// Prints the tokens as they are.
pub struct Unedited;

impl Editor for Unedited {
    const LOWERS: bool = false;

    fn edited(&mut self, _: u32) -> Option<&[u8]> {
        None
    }
}

/// Whole lines that go before the user's text, as part of `<built-in>`.
#[derive(Default)]
pub struct Preamble {
    pub first: String,
    /// These follow `cuda_runtime.h`.
    pub after_runtime: String,
}

impl Preamble {
    pub fn whole(&self) -> String {
        format!("{}{}", self.first, self.after_runtime)
    }
}

pub fn print<E: Editor>(
    unit: &Unit,
    editor: &mut E,
    markers: bool,
    preamble: &Preamble,
    sink: &mut dyn Write,
) -> io::Result<()> {
    let mut printer = Printer {
        sources: &unit.sources,
        lines: LineCache::default(),
        out: Vec::with_capacity(2 * FLUSH_SIZE),
        markers,
        file: sym::EMPTY,
        line: 0,
        line_is_open: false,
        after_system_token: false,
    };
    printer.marker(Presumed { line: 0, ..unit.sources.presumed(Sources::MAIN) }, false, "");
    printer.built_in(&preamble.first);
    let end_of_runtime = (!preamble.after_runtime.is_empty()).then(|| unit.end_of_runtime()).flatten();
    let (mut next, mut gap) = (0, editor.next_gap());
    for mark in unit.marks.iter().map(Some).chain([None]) {
        let end = mark.map_or(unit.tokens.len() as u32, |mark| mark.at);
        while next < end {
            let stop = gap.as_ref().map_or(end, |gap| gap.start.clamp(next, end));
            for index in next..stop {
                printer.token(&unit.tokens, index as usize, editor.edited(index));
                if printer.out.len() >= FLUSH_SIZE {
                    sink.write_all(&printer.out)?;
                    printer.out.clear();
                }
            }
            next = stop;
            if let Some(skipped) = gap.as_ref().filter(|_| stop < end) {
                next = skipped.end.min(end);
                printer.close_line();
                gap = if next == skipped.end { editor.next_gap() } else { gap };
            }
        }
        let is_left_out = |mark: &Mark| match mark.kind {
            MarkKind::AppliedPragma => E::LOWERS,
            MarkKind::Directive => {
                gap.as_ref().is_some_and(|gap| gap.contains(&mark.at))
                    && binds_to_next(unit.sources.names.get(mark.text))
            }
            _ => false,
        };
        mark.filter(|mark| !is_left_out(mark)).into_iter().for_each(|mark| printer.mark(mark));
        if mark.zip(end_of_runtime).is_some_and(|(mark, end)| std::ptr::eq(mark, end)) {
            printer.built_in(&preamble.after_runtime);
            end_of_runtime.into_iter().for_each(|&end| printer.mark(&Mark { kind: MarkKind::Line, ..end }));
        }
    }
    printer.close_line();
    sink.write_all(&printer.out)
}

/// Whether the pragma is about the declaration or statement that follows it.
pub fn binds_to_next(directive: &[u8]) -> bool {
    let name = directive.strip_prefix(b"#pragma ").unwrap_or_default();
    [
        "nv_exec_check_disable",
        "hd_warning_disable",
        "unroll",
        "nounroll",
        "nv_abi",
        "omp ",
        "GCC unroll",
        "GCC ivdep",
        "clang loop",
    ]
    .iter()
    .any(|start| name.starts_with(start.as_bytes()))
}

/// The physical line last asked about. Tokens come in order, so the next one is mostly on it or just below.
#[derive(Default)]
struct LineCache<'a> {
    /// The first position for which `place` holds, but for its column.
    first: usize,
    place: Option<Presumed>,
    line_start: usize,
    /// The starts of the later lines that the same line note governs, as offsets from `base`.
    later: &'a [u32],
    base: usize,
    note_end: usize,
}

impl<'a> LineCache<'a> {
    /// Whether `pos` is on the line last asked about, and that has the presumed number `line`.
    #[inline]
    fn is_on_last_line(&self, pos: Pos, line: u32) -> bool {
        let end = self.later.first().map_or(self.note_end, |&next| self.note_end.min(self.base + next as usize));
        (self.first..end).contains(&pos.index()) && self.place.is_some_and(|place| place.line == line)
    }

    #[inline]
    fn presumed(&mut self, pos: Pos, sources: &'a Sources) -> Presumed {
        let at = pos.index();
        let place = match &mut self.place {
            Some(place) if (self.first..self.note_end).contains(&at) => {
                while let [start, later @ ..] = self.later
                    && self.base + *start as usize <= at
                {
                    (self.line_start, self.later) = (self.base + *start as usize, later);
                    (self.first, place.line) = (self.line_start, place.line.wrapping_add(1));
                }
                *place
            }
            _ => self.seek(pos, sources),
        };
        Presumed { column: (at - self.line_start) as u32 + 1, ..place }
    }

    fn seek(&mut self, pos: Pos, sources: &'a Sources) -> Presumed {
        let place = sources.presumed(pos);
        let inclusion = sources.inclusion(pos);
        let (offset, starts) = (inclusion.offset(pos), sources.files[inclusion.file].line_starts());
        self.base = inclusion.start.index();
        self.later = &starts[starts.partition_point(|&start| start as usize <= offset)..];
        let next_note = inclusion.notes.get(inclusion.notes.partition_point(|note| note.offset as usize <= offset));
        self.note_end = next_note.map_or(sources.end_of(pos).index(), |note| self.base + note.offset as usize);
        self.line_start = pos.index() + 1 - place.column as usize;
        self.first = pos.index();
        *self.place.insert(place)
    }
}

struct Printer<'a> {
    sources: &'a Sources,
    lines: LineCache<'a>,
    out: Vec<u8>,
    markers: bool,
    /// The presumed place of the line being written.
    file: Symbol,
    line: u32,
    line_is_open: bool,
    after_system_token: bool,
}

impl Printer<'_> {
    #[inline]
    fn token(&mut self, tokens: &[Token], index: usize, edited: Option<&[u8]>) {
        let token = &tokens[index];
        let names = &self.sources.names;
        // Most tokens just continue their line.
        let unusual = Flags::LINE_START | Flags::SEAM | Flags::BUILTIN | Flags::DIGRAPH | Flags::EXTENDED;
        if !token.has(unusual)
            && token.has(Flags::SYSTEM) == self.after_system_token
            && (token.kind != Kind::String && edited.is_none() && self.line_is_open)
            && self.lines.is_on_last_line(self.sources.site(token.loc), self.line)
        {
            self.out.extend(token.has(Flags::SPACE).then_some(b' '));
            return match names.get(token.sym) {
                &[byte] => self.out.push(byte),
                spelling => self.out.extend_from_slice(spelling),
            };
        }
        self.place_token(tokens, index, edited);
    }

    fn place_token(&mut self, tokens: &[Token], index: usize, edited: Option<&[u8]>) {
        let (token, names) = (&tokens[index], &self.sources.names);
        let place = self.lines.presumed(self.sources.site(token.loc), self.sources);
        let builtin = token.has(Flags::BUILTIN);
        let system = if builtin { place.owner.is_system() } else { token.has(Flags::SYSTEM) };
        let mut marked = false;
        if token.has(Flags::LINE_START) || !self.line_is_open {
            self.start_line(place, place.owner.is_system());
            self.out.extend((place.column > 1).then_some(b' '));
        } else if self.markers && place.line != self.line && token.has(Flags::SPACE | Flags::SEAM) {
            marked = self.start_line(place, system);
            self.out.push(b' ');
        } else if lex::needs_space(&tokens[index - 1], token, names) {
            self.out.push(b' ');
        }
        if self.markers && system != self.after_system_token && !marked && !builtin {
            self.start_line(place, system);
            self.after_system_token = system;
        }
        // In the first column, the compiler would take it for a directive.
        if token.sym == sym::HASH && self.out.last().is_none_or(|&byte| byte == b'\n') {
            self.out.push(b' ');
        }
        match edited {
            Some(text) => {
                self.out.extend_from_slice(text);
                self.line = self.line.wrapping_add(memchr::memchr_iter(b'\n', text).count() as u32);
            }
            None if token.has(Flags::EXTENDED) => self.extended_identifier(token),
            None => {
                let spelling = token.spelling(names);
                self.out.extend_from_slice(spelling);
                if token.kind == Kind::String {
                    self.line = self.line.wrapping_add(memchr::memchr_iter(b'\n', spelling).count() as u32);
                }
            }
        }
    }

    fn extended_identifier(&mut self, token: &Token) {
        for chunk in self.sources.names.get(token.sym).utf8_chunks() {
            for character in chunk.valid().chars() {
                match u8::try_from(character).ok().filter(u8::is_ascii) {
                    Some(byte) => self.out.push(byte),
                    None => _ = write!(self.out, "\\U{:08x}", u32::from(character)),
                }
            }
            self.out.extend(chunk.invalid());
        }
    }

    fn mark(&mut self, mark: &Mark) {
        let site = self.sources.site(mark.loc);
        let place = self.lines.presumed(site, self.sources);
        let system = place.owner.is_system();
        match mark.kind {
            MarkKind::Enter => {
                let inclusion = self.sources.inclusion(site);
                if let Some(directive) = inclusion.included_at.filter(|_| inclusion.start == site) {
                    let directive = self.sources.presumed(directive);
                    self.move_to(directive, directive.owner.is_system());
                }
                self.marker(place, system, " 1");
            }
            MarkKind::Resume => self.marker(place, system, " 2"),
            MarkKind::Line => self.marker(place, system, ""),
            MarkKind::Directive | MarkKind::AppliedPragma => {
                self.move_to(place, system);
                self.out.extend_from_slice(self.sources.names.get(mark.text));
                self.line_is_open = true;
                self.close_line();
            }
        }
    }

    fn built_in(&mut self, lines: &str) {
        if !lines.is_empty() {
            self.out.extend(format!("# 1 \"{BUILT_IN}\" 3\n").bytes().filter(|_| self.markers));
            self.out.extend(lines.bytes());
            self.file = sym::EMPTY;
        }
    }

    fn close_line(&mut self) {
        if std::mem::take(&mut self.line_is_open) {
            self.out.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    /// Starts a line, up to the column before that of `place`, and says whether that took a marker.
    fn start_line(&mut self, place: Presumed, system: bool) -> bool {
        let marked = self.move_to(place, system);
        // The limit keeps a long line that is broken many times from growing with the square of its length.
        self.out.resize(self.out.len() + (place.column as usize).saturating_sub(2).min(255), b' ');
        self.line_is_open = true;
        marked
    }

    fn move_to(&mut self, place: Presumed, system: bool) -> bool {
        self.close_line();
        let gap = place.line.wrapping_sub(self.line);
        let near = place.name == self.file && gap < LONGEST_GAP;
        if near && self.markers {
            self.out.resize(self.out.len() + gap as usize, b'\n');
            self.line = place.line;
        } else {
            self.marker(place, system, "");
        }
        !near
    }

    fn marker(&mut self, place: Presumed, system: bool, transition: &str) {
        self.close_line();
        (self.file, self.line) = (place.name, place.line);
        if self.markers {
            self.out.extend(b"# ");
            self.out.extend(itoa::Buffer::new().format(place.line).as_bytes());
            self.out.extend(b" \"");
            lex::escape_into(self.sources.names.get(place.name), &mut self.out);
            self.out.push(b'"');
            self.out.extend(transition.as_bytes());
            self.out.extend(if system { &b" 3\n"[..] } else { b"\n" });
        }
    }
}
