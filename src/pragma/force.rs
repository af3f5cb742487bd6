//! `#pragma clang force_cuda_host_device begin|end`: regions nest, and one may stay open for good.

use super::{Context, Outcome};
use crate::diag::Diagnostic;
use crate::lex::Token;
use crate::source::{Loc, sym};

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ForceState {
    /// Where each open region began, outermost first.
    pub open: Vec<Loc>,
}

pub(super) fn handle(pragma: &mut dyn Context) -> Outcome {
    let loc = pragma.loc();
    let operands = pragma.expanded_operands();
    match operands.first().map(|token| token.sym) {
        Some(sym::BEGIN) => pragma.state().force.open.push(loc),
        Some(sym::END) => {
            if pragma.state().force.open.pop().is_none() {
                pragma.report(Diagnostic::error(loc, "`force_cuda_host_device end` has no matching `begin`"));
            }
        }
        _ => {
            let loc = operands.first().map_or(loc, |token| token.loc);
            pragma.report(Diagnostic::warning(loc, "`force_cuda_host_device` takes `begin` or `end`; it is ignored"));
            return Outcome::Applied;
        }
    }
    if let Some(extra) = operands.get(1) {
        pragma.report(Diagnostic::warning(extra.loc, "extra tokens after `force_cuda_host_device` are ignored"));
    }
    Outcome::Applied
}

/// `#pragma clang attribute` is read back from its mark, which must spell a target that a macro stands for.
pub(super) fn attribute(pragma: &mut dyn Context) -> Outcome {
    let has_target = |tokens: &[Token]| tokens.iter().any(|token| matches!(token.sym, sym::HOST | sym::DEVICE));
    if has_target(&pragma.expanded_operands()) { Outcome::PassedExpanded } else { Outcome::Passed }
}
