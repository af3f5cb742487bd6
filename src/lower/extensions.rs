//! GNU extensions that nvcc takes in device code without a word, and then gets wrong.
//!
//! It reads `case A ... B` as `case A`, and ignores the attribute `cleanup`, and `aligned` where that lowers a
//! typedef's alignment.

use super::Lowering;
use super::probe::enclosing_parenthesis;
use crate::diag::Diagnostic;
use crate::outline::{Body, Cursor, Parsed, Tokens};
use crate::source::{Owner, sym};

impl Lowering<'_> {
    /// The `switch` under the cursor maps each range to its first value, which is all that stays of the label.
    pub(super) fn case_ranges(&mut self, mut cursor: Cursor) -> Parsed<()> {
        let at = cursor.at();
        cursor.bump();
        let head = cursor.group(sym::L_PAREN)?;
        let mut ranges = ranges_in(cursor, cursor.group(sym::L_BRACE)?)?;
        ranges.retain(|(first, _)| !self.plan.edits.is_removed(first.end));
        if ranges.is_empty() {
            return Ok(());
        }
        let before = head.clone().rfind(|&at| cursor.sym_at(at) == sym::SEMI).unwrap_or(head.start);
        self.plan.edits.insert_after(before, &("::__hdpp::first_of_range(".repeat(ranges.len()) + "("));
        self.plan.edits.insert_before(head.end - 1, ")");
        for (first, last) in ranges {
            let [from, to] = [&first, &last].map(|bound| self.program.unit.spell(bound.clone()));
            self.plan.edits.insert_before(head.end - 1, &format!(", {from}, {to})"));
            self.plan.edits.remove(first.end..last.end);
        }
        self.plan.edits.explain(at, "the case ranges are spelled out, or nvcc would take only their first values");
        Ok(())
    }

    /// The same in the user's functions that are written for the device, and so get no other edit.
    pub(super) fn written_case_ranges(&mut self) {
        let program = self.program;
        let written = program.entities.iter().filter(|entity| entity.written.runs_on_device());
        for (decl, function) in written.flat_map(|entity| program.declarations(entity)) {
            let Body::Defined { block, .. } = &function.body else { continue };
            if program.owner(decl) != Owner::Implementation && !program.regions.is_in_toolkit(block.start) {
                let cursor = program.cursor(decl.context, block.start);
                let switches = block.clone().filter(|&at| cursor.sym_at(at) == sym::SWITCH);
                switches.for_each(|at| _ = self.case_ranges(cursor.to(at)));
            }
        }
    }

    /// An object that may be misaligned is used as the member of a packed class, which nvcc does byte by byte.
    pub(super) fn unaligned_objects(&mut self) {
        for &(start, end) in self.code.into_iter().flat_map(|code| &code.unaligned) {
            if !self.plan.edits.is_removed(start) {
                self.plan.edits.wrap(start..end, "::__hdpp::packed(&", ")->value");
                self.plan.edits.explain(start, "this may be misaligned, which nvcc would ignore");
            }
        }
    }

    /// Each variable with a `cleanup` function is followed by an object whose destructor calls that.
    pub(super) fn cleanups(&mut self) {
        let (program, unit) = (self.program, self.program.unit);
        for (&variable, &attribute) in self.code.into_iter().flat_map(|code| &code.cleanups).rev() {
            let mut end = program.cursor_in_function(variable);
            while !matches!(end.peek(), sym::SEMI | sym::R_PAREN) && end.operand().is_ok() {}
            if end.peek() != sym::SEMI || enclosing_parenthesis(end, variable, 0).is_some() {
                let error = "nvcc ignores `cleanup` on the device; declare this variable in a statement of its own";
                self.plan.errors.push(Diagnostic::error(unit.tokens[variable as usize].loc, error));
                continue;
            }
            let close = end.partner(attribute + 1);
            let call = format!("{}(&{})", unit.spell(attribute + 2..close), unit.spell(variable..variable + 1));
            let guard = format!("const auto &__hdpp_cleanup_{variable} = ::__hdpp::at_exit([&] {{ {call}; }});");
            self.plan.edits.remove(attribute..close + 1);
            self.plan.edits.insert_after(end.at(), &guard);
            self.plan.edits.explain(variable, "a destructor calls the `cleanup` function, which nvcc would ignore");
        }
    }
}

/// The bounds of each range that belongs to the `switch` with this body.
fn ranges_in(cursor: Cursor, body: Tokens) -> Parsed<Vec<(Tokens, Tokens)>> {
    let (mut cursor, mut ranges) = (cursor.to(body.start), Vec::new());
    while cursor.at() < body.end {
        if cursor.eat(sym::SWITCH) {
            cursor.group(sym::L_PAREN)?;
            _ = cursor.group(sym::L_BRACE);
        } else if cursor.eat(sym::CASE) {
            let start = cursor.at();
            cursor.expression(false)?;
            let mut dots = cursor.to(start);
            while dots.at() < cursor.at() && (dots.peek() != sym::ELLIPSIS || dots.sym_at(dots.at() - 1) == sym::SIZEOF)
            {
                dots.operand()?;
            }
            ranges.extend((dots.at() < cursor.at()).then(|| (start..dots.at(), dots.at() + 1..cursor.at())));
        } else {
            cursor.bump();
        }
    }
    Ok(ranges)
}
