//! What preprocessing leaves: tokens, and marks for whatever stands between them.

use std::rc::Rc;

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use super::drafts::Revision;
use super::forcing::Forcing;
use crate::diag::Diagnostic;
use crate::lex::{self, Dialect, Token};
use crate::pragma::Plugin;
use crate::source::{FileId, Loc, Pos, Sources, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u32)]
pub enum MarkKind {
    /// A header starts.
    Enter,
    /// A header has ended, and its includer goes on.
    Resume,
    /// The presumed file or line changes.
    Line,
    /// A directive for the compiler, such as `#pragma unroll`.
    Directive,
    /// A pragma that hdpp applies itself.
    AppliedPragma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Mark {
    /// The index of the token that follows.
    pub at: u32,
    pub kind: MarkKind,
    pub loc: Loc,
    /// A directive's whole line.
    pub text: Symbol,
}

/// From token `at` on, `depth` regions of `force_cuda_host_device` are open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct ForceChange {
    pub at: u32,
    pub depth: u32,
}

/// A stretch of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub start: Pos,
    pub end: Pos,
}

/// An `#include` that was carried out, whether or not a guard then kept the file shut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Include {
    /// From the `#` to the start of the next line.
    pub span: Span,
    pub file: FileId,
}

#[derive(Default)]
pub struct Unit {
    pub sources: Sources,
    pub dialect: Dialect,
    pub tokens: Vec<Token>,
    /// Ascending in `at`.
    pub marks: Vec<Mark>,
    pub force_changes: Vec<ForceChange>,
    pub forcing: Forcing,
    /// The tokens of each `#pragma hdpp kernel for`, ascending.
    pub kernel_loops: Vec<std::ops::Range<u32>>,
    pub openmp: super::openmp::OpenMp,
    /// The outermost macro calls, in the order read.
    pub macro_calls: Vec<Span>,
    pub includes: Vec<Include>,
    /// The groups that conditionals have skipped, except in the text that a snapshot stands for.
    pub skipped: Vec<Span>,
    /// The positions below this were read before the main file.
    pub prelude_end: Pos,
    /// Where a plugin first emitted tokens or changed a macro.
    pub plugin_edit: Option<Loc>,
    /// A fatal error, such as a missing header, has ended the reading.
    pub is_cut_short: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// In the state in which preprocessing has left them.
    pub plugins: Vec<Rc<Plugin>>,
    /// That of the drafts, while someone is typing.
    pub revision: Option<Revision>,
}

impl Unit {
    /// Long work on the unit calls this often.
    #[inline]
    pub fn unwind_if_stale(&self) {
        self.revision.iter().for_each(Revision::unwind_if_stale);
    }

    /// Whether `loc` was read before the main file: in nvcc's prelude, or another forced include.
    pub fn is_in_prelude(&self, loc: Loc) -> bool {
        self.sources.site(loc) < self.prelude_end
    }

    /// The mark that ends the toolkit's `cuda_runtime.h`, which nvcc includes first.
    pub fn end_of_runtime(&self) -> Option<&Mark> {
        let path = |mark: &Mark| self.sources.names.path(self.sources.presumed(self.sources.site(mark.loc)).name);
        let is_other = |mark: &&Mark| mark.kind != MarkKind::Enter || !path(mark).ends_with("cuda_runtime.h");
        let mut depth = 0;
        self.marks.iter().skip_while(is_other).find(|mark| {
            depth += i32::from(mark.kind == MarkKind::Enter) - i32::from(mark.kind == MarkKind::Resume);
            depth == 0
        })
    }

    /// Whether a pragma or `--force` gives any function a target.
    pub fn has_regions(&self) -> bool {
        !self.force_changes.is_empty() || !self.forcing.files.is_empty() || !self.forcing.pushed.is_empty()
    }

    pub fn spell(&self, tokens: std::ops::Range<u32>) -> String {
        let text = lex::spell(&self.tokens[tokens.start as usize..tokens.end as usize], &self.sources.names);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Whether a region was open when the token at `index` had been read.
    pub fn is_forced(&self, index: u32) -> bool {
        let known = self.force_changes.partition_point(|change| change.at <= index);
        self.force_changes[..known].last().is_some_and(|change| change.depth > 0)
    }
}
