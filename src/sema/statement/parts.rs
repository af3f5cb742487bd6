//! The parts of an undecided statement that can be checked by themselves.
//!
//! They follow its `Failed` statement, so nothing evaluates them. They only show what else the statement uses.

use super::Block;
use crate::sema::prelude::*;
use crate::syntax::walk::{Node, Walk};

impl<'a> Sema<'a> {
    /// Records that the tokens, which evaluate `values`, have failed to check.
    pub(super) fn fail(&self, fail: Fail, span: ast::Span, values: &'a [ast::Expr<'a>], block: &mut Block<'a>) {
        block.statements.push(Statement::Failed(fail, span));
        let mut done = ast::Span::default();
        for value in values.iter().filter(|_| fail.kind == FailKind::Undecided) {
            Walk::new(&self.syntax).expr(value, &mut |node, walk| {
                let Node::Expr(part) = node else { return };
                if done.contains(part.at) || !walk.is_evaluated() {
                    return;
                }
                // What fails here has been reported with the whole.
                let checked = self.expr(part, block.env).ok().filter(|checked| stands_alone(checked));
                let has_own_scope = matches!(
                    part.kind,
                    ast::ExprKind::Lambda(_)
                        | ast::ExprKind::Statements(_)
                        | ast::ExprKind::Expansion(..)
                        | ast::ExprKind::Fold { .. }
                );
                if checked.is_some() || has_own_scope {
                    done = part.span;
                }
                block.statements.extend(checked.and_then(|value| self.discarded(value).ok()).map(Statement::Expr));
            });
        }
    }
}

/// Whether the operator around it cannot change what it uses, as it can for a function's name or for a constant.
fn stands_alone(value: &Expr) -> bool {
    let is_constant = value.ty.is_const() && !matches!(value.kind, ExprKind::Call { .. });
    !value.ty.is_untyped() && !value.ty.is_function() && !is_constant
}
