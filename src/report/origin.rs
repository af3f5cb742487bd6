//! Why a function has its target, in terms that a user can look up.

use std::fmt;

use serde::Serialize;

use super::Place;
use super::layout::short_place;
use crate::cuda::{Analysis, Cause, FunctionTarget, Judged};
use crate::pp::MarkKind;
use crate::syntax::ast::At;

/// Why a function has its target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// Nothing is written, so it is a host function.
    Default,
    /// Its attributes say so.
    Written,
    /// It stands in the `force_cuda_host_device` region that begins at this place.
    Pragma(Place),
    /// `--force` names its file.
    Force,
    /// `#pragma clang attribute` pushes the target.
    Pushed,
    /// `--infer` is given, and its body is visible.
    #[non_exhaustive]
    Visible {
        /// The call by which device code gets to it. With none, it stays on the host.
        call: Option<Place>,
    },
    /// It is `constexpr` or `consteval`.
    Constexpr,
    /// It is a lambda with no written target.
    Lambda,
    /// It is the body of a loop under `#pragma hdpp kernel for`.
    KernelLoop,
    /// It is deleted.
    Deleted,
    /// It is a defaulted comparison, a deduction guide or a function of the compiler's own.
    Implicit,
    /// It is a defaulted special member, which runs wherever those of its bases and fields do.
    #[non_exhaustive]
    Inferred {
        /// The base or field that narrows the target, if one does.
        from: Option<String>,
    },
    /// The caller is no function, but an initializer or a declaration.
    Context,
}

impl Origin {
    /// The wording for a function that is declared in `file`, whose name need not be repeated.
    pub(crate) fn seen_from(&self, file: Option<&str>) -> String {
        match self {
            Self::Pragma(place) if Some(place.file.as_str()) == file => format!("pragma at line {}", place.line),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Pragma(place) => return write!(f, "pragma at {}", short_place(&place.file, place.line)),
            Self::Inferred { from: Some(name) } => return write!(f, "inferred from `{name}`"),
            Self::Visible { call: Some(place) } => {
                return write!(f, "--infer, called at {}", short_place(&place.file, place.line));
            }
            Self::Visible { call: None } => "--infer, not reached",
            Self::Force => "--force",
            Self::Pushed => "pushed attribute",
            Self::Inferred { from: None } => "inferred",
            Self::Default => "default",
            Self::Written => "written",
            Self::Constexpr => "constexpr",
            Self::Lambda => "lambda",
            Self::KernelLoop => "kernel loop",
            Self::Deleted => "deleted",
            Self::Implicit => "implicit",
            Self::Context => "context",
        })
    }
}

impl Analysis<'_, '_> {
    /// What `--infer` could give a target stays on the host unless device code gets to it.
    pub(super) fn target_and_origin(&self, judged: Judged) -> (FunctionTarget, Origin) {
        let origin = self.origin(judged);
        (if origin == (Origin::Visible { call: None }) { FunctionTarget::Host } else { judged.target }, origin)
    }

    fn origin(&self, judged: Judged) -> Origin {
        match judged.cause {
            Cause::Default => Origin::Default,
            Cause::Written => Origin::Written,
            Cause::Pragma(at) => Origin::Pragma(self.region_start(at).unwrap_or_else(|| self.place(at))),
            Cause::Option => Origin::Force,
            Cause::Pushed => Origin::Pushed,
            Cause::Visible(name) => Origin::Visible { call: self.first_call(name).map(|at| self.place(at)) },
            Cause::Constexpr => Origin::Constexpr,
            Cause::Lambda => Origin::Lambda,
            Cause::KernelLoop => Origin::KernelLoop,
            Cause::Deleted => Origin::Deleted,
            Cause::Implicit => Origin::Implicit,
            Cause::Inferred(at) => {
                Origin::Inferred { from: at.map(|at| String::from_utf8_lossy(self.sema.spelling(at)).into_owned()) }
            }
            Cause::Context => Origin::Context,
        }
    }

    /// The `begin` of the innermost region that is open at the token.
    fn region_start(&self, at: At) -> Option<Place> {
        let (all, names) = (&self.unit.force_changes, &self.unit.sources.names);
        let changes = &all[..all.partition_point(|change| change.at <= at)];
        let depth = changes.last()?.depth;
        let begin = changes.iter().rposition(|change| change.depth < depth).map_or(0, |outside| outside + 1);
        // Several pragmas may stand before one token, each with its mark.
        let token = changes[begin].at;
        let earlier = changes[..begin].iter().rev().take_while(|change| change.at == token).count();
        let marks = &self.unit.marks[self.unit.marks.partition_point(|mark| mark.at < token)..];
        let mut pragmas = marks.iter().take_while(|mark| mark.at == token).filter(|mark| {
            mark.kind == MarkKind::AppliedPragma && names.text(mark.text).contains("force_cuda_host_device")
        });
        Some(self.place_of(pragmas.nth(earlier)?.loc))
    }
}
