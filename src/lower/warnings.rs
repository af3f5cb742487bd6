//! Hiding the warnings that edits would cause in the user's code, each in just the function that has the edit.

use std::collections::BTreeSet;

use super::Emitter;
use crate::cuda::site::{Kind, Site};
use crate::outline::Body;

/// Warnings of unused and unset variables, unreachable code and missing returns, which come of leaving code out.
const OF_OMISSIONS: &str = "111,128,174,177,549,550,940";
/// Warnings that a host function is declared again, for the device and with no `noexcept`.
pub(super) const OF_REDECLARATIONS: &str = "541,20039,20040";
/// The warning that `long double` is `double` on the device.
const OF_LONG_DOUBLE: &str = "20208";
/// That, and the warnings of host variables in the initializers of a lambda's captures.
const OF_CLOSURES: &str = "20094,20095,20096,20208";

pub(super) fn caused_by(site: &Site) -> Option<&'static str> {
    match site.kind {
        Kind::LongDouble => Some(OF_LONG_DOUBLE),
        Kind::Closure(_) => Some(OF_CLOSURES),
        Kind::Loop(ref own) if !own.runs_on_host => Some(OF_OMISSIONS),
        Kind::DeadEnd { .. }
        | Kind::LocalStatics(_)
        | Kind::DynamicCast
        | Kind::HostVariable { .. }
        | Kind::LocalStatic { .. }
        | Kind::EmptyAsm(_)
        | Kind::Accessor(_)
        | Kind::Mirrored
        | Kind::Cleanup { .. }
        | Kind::DeviceLaunch { .. }
        | Kind::HostAddress { is_member: true, .. } => Some(OF_OMISSIONS),
        _ => site.hidden().map(|_| OF_OMISSIONS),
    }
}

impl Emitter<'_> {
    /// Hides each list of warnings in the function around its token, and nowhere else.
    pub(super) fn hide_warnings(&mut self, causes: &[(u32, &'static str)]) {
        let holder =
            |at| self.index.function_at(at).or_else(|| self.index.holder(at, |decl| decl.variable().is_some()));
        let places: BTreeSet<_> = causes.iter().filter_map(|&(at, numbers)| Some((holder(at)?, numbers))).collect();
        for (id, numbers) in places {
            let tokens = &self.index.tree.decls[id].tokens;
            // nvcc crashes on a pragma right after a function-try-block.
            let end = |next| if self.follows_function_try_block(next) { ";" } else { "" };
            let (before, after) = (end(tokens.start), end(tokens.end));
            self.edits.insert_first(
                tokens.start,
                &format!("{before}_Pragma(\"nv_diagnostic push\") _Pragma(\"nv_diag_suppress {numbers}\")"),
            );
            self.edits.append(tokens.end - 1, &format!("{after}_Pragma(\"nv_diagnostic pop\")"));
        }
    }

    fn follows_function_try_block(&self, at: u32) -> bool {
        let function = at.checked_sub(1).and_then(|last| self.index.function(self.index.function_at(last)?));
        function.is_some_and(|(decl, own)| {
            decl.tokens.end == at
                && !self.index.is_member(decl)
                && matches!(&own.body, Body::Defined { whole, block } if whole.end != block.end)
        })
    }
}
