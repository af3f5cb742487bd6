//! Statements from which every path leads to a trap, such as those that format an exception's message.
//!
//! They often need the host. If the audit finds that, the trap moves in front of them. It never moves past a jump,
//! a label of a `switch` or a `printf`, so a kernel stops in the same cases. What a callee prints is lost.

use super::probe::enclosing_parenthesis;
use super::{Lowering, Site};
use crate::lex::Kind;
use crate::outline::Cursor;
use crate::source::sym;

impl Lowering<'_> {
    /// The kernel stops in the expression that starts at `end`.
    pub(super) fn doom(&mut self, site: Site, end: u32) {
        let cursor = site.cursor;
        let Some(block) = cursor.enclosing_brace(end).filter(|&block| starts_statement(cursor, end, block)) else {
            return;
        };
        let is_barrier = |&at: &u32| match cursor.sym_at(at) {
            sym::RETURN | sym::BREAK | sym::CONTINUE | sym::GOTO | sym::CASE | sym::DEFAULT => true,
            name => cursor.is_identifier(at) && self.program.unit.sources.names.get(name) == b"printf",
        };
        let start = (block + 1..end).rfind(is_barrier).map_or(Some(block + 1), |barrier| {
            let is_label = matches!(cursor.sym_at(barrier), sym::CASE | sym::DEFAULT);
            let mut label = cursor.to(barrier);
            let after_label = (is_label && label.expression(false).is_ok()).then(|| label.at() + 1);
            (barrier + 1..end).find(|&at| {
                (Some(at) == after_label || starts_statement(cursor, at, block))
                    && cursor.enclosing_brace(at) == Some(block)
            })
        });
        let Some(start) = start.filter(|&start| start < end) else { return };
        self.plan.doomed.push(start..end);
        if self.options.lessons.traps_early {
            self.plan.edits.insert_first(start, "::__hdpp::trap();");
            self.plan.edits.explain(start, "every path from here leads to a trap, so the trap comes first");
        }
    }
}

/// Whether a statement that is no part of the one before surely starts at `at`.
fn starts_statement(cursor: Cursor, at: u32, block: u32) -> bool {
    let follows_statement = match cursor.sym_at(at - 1) {
        sym::R_BRACE => matches!(cursor.sym_at(cursor.partner(at - 1) - 1), sym::R_PAREN | sym::ELSE | sym::SEMI),
        before => before == sym::SEMI,
    };
    follows_statement
        && (cursor.kind_at(at) == Kind::Identifier || cursor.sym_at(at) == sym::SCOPE)
        && !matches!(cursor.sym_at(at), sym::ELSE | sym::WHILE | sym::CATCH)
        && enclosing_parenthesis(cursor, at, block).is_none()
}
