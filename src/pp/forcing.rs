//! What gives functions a target besides regions: `--force`, `--infer` and `#pragma clang attribute`.
//!
//! All of it is read off the finished unit, so a snapshot holds none of it and serves any of these options.

use std::path::{Path, PathBuf};

use glob::Pattern;
use hashbrown::HashSet;

use super::{MarkKind, Unit};
use crate::diag::Diagnostic;
use crate::lex;
use crate::source::{Symbol, sym};

/// The targets that `#pragma clang attribute push` gives to functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pushed {
    pub host: bool,
    pub device: bool,
}

#[derive(Default)]
pub struct Forcing {
    /// Any function with a visible body may run on the device.
    pub infers: bool,
    /// Host code may read and assign device variables.
    pub transfers: bool,
    /// Kernels may use the host's memory.
    pub is_managed: bool,
    /// The presumed names of the files that stand in a region as a whole.
    pub files: HashSet<Symbol>,
    /// What holds from each token on.
    pub pushed: Vec<(u32, Pushed)>,
}

impl Forcing {
    /// Whether device code may use the program's variables, the standard library's compiled parts and the C library.
    pub fn supplies(&self) -> bool {
        self.infers || !self.files.is_empty()
    }
}

/// One `push` that is not popped yet.
struct Group {
    namespace: Option<Symbol>,
    pushed: Pushed,
    /// The indices of its marks.
    marks: Vec<usize>,
}

/// Whether `pattern` matches the path, or the path from one of its folders on.
pub fn ends_in_match(path: &Path, pattern: &Pattern) -> bool {
    let parts: Vec<_> = path.components().collect();
    (0..parts.len()).any(|start| pattern.matches_path(&PathBuf::from_iter(&parts[start..])))
}

impl Unit {
    pub fn force_files(&mut self, patterns: &[Pattern]) {
        let names = self.sources.inclusions.iter().flat_map(|inclusion| &inclusion.notes).map(|note| note.name);
        let is_forced = |&name: &Symbol| {
            let path = self.sources.names.path(name);
            patterns.iter().any(|pattern| {
                ends_in_match(path, pattern) || path.canonicalize().is_ok_and(|real| ends_in_match(&real, pattern))
            })
        };
        self.forcing.files = names.filter(is_forced).collect();
    }

    /// Takes over the groups of `#pragma clang attribute` that push a target. Others stay the compiler's.
    pub fn apply_attribute_pragmas(&mut self) {
        let mut groups: Vec<Group> = Vec::new();
        let mut applied = Vec::new();
        for (index, mark) in self.marks.iter().enumerate() {
            let names = &mut self.sources.names;
            let Some(text) = names.get(mark.text).strip_prefix(b"#pragma clang attribute").map(<[u8]>::to_vec) else {
                continue;
            };
            let words: Vec<Symbol> =
                lex::tokenize(&text, self.dialect, names, |_| false).iter().map(|token| token.sym).collect();
            let (namespace, words) = match &words[..] {
                [name, sym::DOT, rest @ ..] => (Some(*name), rest),
                all => (None, all),
            };
            match words.first().map(|&word| names.get(word)) {
                Some(b"push") => groups.push(Group { namespace, pushed: Pushed::default(), marks: Vec::new() }),
                Some(b"pop") => {
                    let group =
                        groups.iter().rposition(|group| group.namespace == namespace).map(|at| groups.remove(at));
                    let ours = group.filter(|group| group.pushed != Pushed::default());
                    applied.extend(ours.into_iter().flat_map(|group| group.marks.into_iter().chain([index])));
                }
                _ => {}
            }
            let (attributes, subjects) =
                words.split_at(words.iter().position(|&word| names.get(word) == b"apply_to").unwrap_or(words.len()));
            let has = |plain, cuda| attributes.contains(&plain) || attributes.contains(&cuda);
            let (host, device) = (has(sym::HOST, sym::CUDA_HOST), has(sym::DEVICE, sym::CUDA_DEVICE));
            let is_for_functions =
                subjects.windows(2).any(|pair| names.get(pair[0]) == b"function" && pair[1] != sym::L_PAREN);
            if (host || device) && !is_for_functions {
                let message = "a target is pushed only with `apply_to = function`; this one is ignored";
                self.diagnostics.push(Diagnostic::warning(mark.loc, message));
            }
            if let Some(group) =
                groups.last_mut().filter(|_| words.first().is_some_and(|&word| names.get(word) != b"pop"))
            {
                group.pushed.host |= host && is_for_functions;
                group.pushed.device |= device && is_for_functions;
                group.marks.push(index);
            }
            let (host, device) =
                (groups.iter().any(|group| group.pushed.host), groups.iter().any(|group| group.pushed.device));
            if (Pushed { host, device }) != self.pushed_at(u32::MAX) {
                self.forcing.pushed.push((mark.at, Pushed { host, device }));
            }
        }
        applied
            .extend(groups.into_iter().filter(|group| group.pushed != Pushed::default()).flat_map(|group| group.marks));
        applied.into_iter().for_each(|index| self.marks[index].kind = MarkKind::AppliedPragma);
    }

    pub fn pushed_at(&self, index: u32) -> Pushed {
        let pushed = &self.forcing.pushed;
        pushed[..pushed.partition_point(|change| change.0 <= index)].last().map(|change| change.1).unwrap_or_default()
    }

    pub fn is_in_forced_file(&self, index: u32) -> bool {
        let token = self.tokens.get(index as usize).filter(|_| !self.forcing.files.is_empty());
        token.is_some_and(|token| self.forcing.files.contains(&self.sources.note(token.loc).name))
    }
}
