//! OpenMP's `critical` and `atomic`, in the device pass.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Emitter;
use crate::cuda::site::Atomic;
use crate::syntax::ast::{Operator, Span};

impl Emitter<'_> {
    pub(super) fn critical(&mut self, statement: Span, name: &str) {
        let number = FixedState::default().hash_one(name);
        let guard = format!("{{ ::__hdpp::openmp::Critical<{number}ull> __hdpp_critical;");
        self.edits.wrap(statement, &guard, "}");
    }

    /// It takes along the edits within the statement.
    pub(super) fn atomic(&mut self, statement: Span, atomic: &Atomic) {
        let spell = |span: Span| format!("({})", self.edits.spell(self.index.unit, span.tokens()));
        let (order, place) = (if atomic.is_ordered { 5 } else { 0 }, spell(atomic.place));
        let operand = atomic.operand.map_or("1".into(), spell);
        let change =
            |value: String| format!("{order}, {place}, {operand}, [](auto x, auto e) {{ return (void)x, {value}; }}");
        let call = match atomic.operator {
            None => format!("read({order}, {place})"),
            Some(Operator::Assign) => format!("update({})", change("e".into())),
            Some(operator) if atomic.is_reversed => {
                format!("update({})", change(format!("e {} x", operator.spelling())))
            }
            Some(operator @ (Operator::Plus | Operator::Minus)) => {
                format!("add({}, 0)", change(format!("x {} e", operator.spelling())))
            }
            Some(operator) => format!("update({})", change(format!("x {} e", operator.spelling()))),
        };
        let text = match atomic.capture {
            Some((result, is_after)) => {
                format!("{} = ::__hdpp::openmp::{call}.{};", spell(result), if is_after { "after" } else { "before" })
            }
            None => format!("::__hdpp::openmp::{call};"),
        };
        self.edits.erase(statement.start..statement.end - 1);
        self.edits.replace(Span::token(statement.end - 1), &text);
    }
}
