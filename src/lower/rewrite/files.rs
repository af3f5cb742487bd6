//! The patched files as one text.
//!
//! A header is inlined only if it, or one that it includes, is edited. Its text has then moved, so each directive that
//! depends on its place is written anew.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use memchr::{memchr_iter, memmem};

use super::{Patch, Rewriter};
use crate::diag::Diagnostic;
use crate::lex::Lexer;
use crate::pp::Span;
use crate::source::{FileId, InclusionId, Pos, Sources};

/// The files to inline, and the real paths of those among them that say `#pragma once`.
pub(super) struct Inlined {
    inclusions: HashSet<InclusionId>,
    once: HashSet<PathBuf>,
}

pub(super) struct Directive {
    /// From the `#` to the start of the next line.
    pub span: Span,
    /// What follows the `#`, with single spaces.
    words: Vec<u8>,
    /// What stands in its first pair of quotes.
    quoted: Option<Vec<u8>>,
}

impl Rewriter<'_> {
    /// The edited files and their includers. Where one says `#pragma once`, also whoever includes it again,
    /// since nvcc would not know that it has been read.
    pub(super) fn inlined_headers(&self) -> Result<Inlined, Diagnostic> {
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

    pub(super) fn write_file(&mut self, id: InclusionId, inlined: &Inlined, out: &mut Vec<u8>) {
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

    /// All directives of a file, those in skipped groups too: the host pass may take them.
    pub(super) fn directives(&self, id: InclusionId) -> Vec<Directive> {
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

    fn real_path(&self, file: FileId) -> PathBuf {
        let path = self.unit.sources.names.path(self.unit.sources.files[file].path);
        path.canonicalize().unwrap_or_else(|_| path.into())
    }

    /// The real path of the folder that the file is in.
    fn home(&self, id: InclusionId) -> Option<PathBuf> {
        let sources = &self.unit.sources;
        let folder = sources.names.path(sources.files[sources.inclusions[id].file].path).parent()?;
        Path::new(".").join(folder).canonicalize().ok()
    }
}

/// The macro that stands for the `#pragma once` of an inlined header.
fn once_guard(path: &Path) -> String {
    format!("HDPP_ONCE_{:016X}", xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_bytes()))
}
