//! The lowered unit as the audit compiles it: one token to a line, so that any line number in nvcc's
//! messages or in the PTX is a token's index.

use std::io::Write;

use super::Edits;
use crate::cuda::Program;
use crate::lex::Flags;
use crate::outline::{Body, Cursor, Meaning, NameUse, Tokens};
use crate::pp::print::{Editor, binds_to_next};
use crate::pp::{MarkKind, Unit};
use crate::source::sym;

/// The file name in its line markers.
pub const FILE: &str = "hdpp-probe";

pub fn token_of_line(line: u32) -> Option<u32> {
    line.checked_sub(1)
}

pub fn line_of_token(at: u32) -> u32 {
    at + 1
}

pub fn text(unit: &Unit, edits: &Edits, support: &str) -> Vec<u8> {
    let names = &unit.sources.names;
    let mut out = format!("# 1 \"<built-in>\" 3\n{support}").into_bytes();
    let mut editor = edits.editor(unit);
    let mut directives = unit.marks.iter().filter(|mark| mark.kind == MarkKind::Directive).peekable();
    // Whether the next line is marked as a system header's, if its number is right.
    let mut in_step = None;
    for (token, at) in unit.tokens.iter().zip(0..) {
        let is_pruned = edits.is_pruned(at);
        while let Some(directive) = directives.next_if(|mark| mark.at <= at).map(|mark| names.get(mark.text)) {
            if !(is_pruned && binds_to_next(directive)) {
                out.extend([directive, b"\n"].concat());
                in_step = None;
            }
        }
        if is_pruned {
            in_step = None;
            continue;
        }
        let previous = at.checked_sub(1).map(|at| unit.tokens[at as usize].sym);
        let system = token.has(Flags::SYSTEM);
        if matches!((previous, token.sym), (Some(sym::SHL), sym::LESS) | (Some(sym::SHR), sym::GREATER)) {
            // The brackets of a kernel launch stay whole.
            out.pop();
            in_step = None;
        } else if in_step != Some(system) {
            _ = writeln!(out, "# {} \"{FILE}\"{}", line_of_token(at), if system { " 3" } else { "" });
            in_step = Some(system);
        }
        let spelling = editor.edited(at).unwrap_or(token.spelling(names));
        if spelling.contains(&b'\n') {
            in_step = None;
        }
        out.extend_from_slice(spelling);
        out.push(b'\n');
    }
    out
}

/// The postfix-expression that starts under `cursor`.
pub fn postfix_expression(mut cursor: Cursor) -> Tokens {
    let start = cursor.at();
    while cursor.operand().is_ok()
        && matches!(cursor.peek(), sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE | sym::DOT | sym::ARROW)
    {}
    start..cursor.at()
}

/// Marks the path to the call that nvcc places at token `at`. False if that is in no function's block.
pub fn mark_call(program: &Program, edits: &mut Edits, at: u32) -> bool {
    let Some(decl) = program.function_at(at).map(|id| &program.tree.decls[id]) else { return false };
    let Some(Body::Defined { block, .. }) = decl.function().map(|function| &function.body) else { return false };
    if at <= block.start || !block.contains(&at) {
        return false;
    }
    let (cursor, mark) = (program.cursor(decl.context, at), format!("::__hdpp::mark<{at}>()"));
    if starts_expression(program, decl.context, cursor) && !edits.is_removed(at) {
        edits.wrap(marked_expression(cursor), &format!("({mark},"), ")");
    } else {
        match statement_start(cursor, block.start) {
            (start, true) => edits.insert_before(start, &format!("if ({mark}) {{}} else")),
            (start, false) => edits.insert_before(start, &format!("{mark};")),
        }
    }
    true
}

/// As much of the expression under `cursor` as can go in parentheses. Its first operand alone might be evaluated
/// after the dropped call, as on the left of an assignment, and then the optimiser would delete the marker.
fn marked_expression(cursor: Cursor) -> Tokens {
    let at = cursor.at();
    let starts_whole = match cursor.sym_at(at - 1) {
        sym::R_PAREN => cursor.closes_condition(at - 1),
        sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE | sym::R_BRACE | sym::SEMI | sym::COMMA | sym::EQUAL => true,
        before => matches!(before, sym::QUESTION | sym::COLON | sym::RETURN | sym::ELSE | sym::DO),
    };
    let mut end = cursor;
    // A pack expansion must stay outside the parentheses.
    let is_whole = starts_whole && end.expression(false).is_ok() && cursor.sym_at(end.at() - 1) != sym::ELLIPSIS;
    if is_whole { at..end.at() } else { postfix_expression(cursor) }
}

/// Whether a name or `this` under `cursor` surely starts an expression, not a declaration or a declarator.
fn starts_expression(program: &Program, context: crate::outline::ScopeId, cursor: Cursor) -> bool {
    let (at, mut after) = (cursor.at(), cursor);
    let previous = cursor.sym_at(at - 1);
    let follows_type = cursor.is_identifier(at - 1)
        || previous.is_keyword() && !matches!(previous, sym::RETURN | sym::ELSE | sym::DO)
        || matches!(previous, sym::DOT | sym::ARROW | sym::SCOPE);
    let Ok(name) = after.name(NameUse::Expression) else { return cursor.peek() == sym::THIS };
    let calls = after.peek() == sym::L_PAREN;
    let may_be_declarator =
        matches!(previous, sym::GREATER | sym::SHR | sym::STAR | sym::AMP | sym::AMP_AMP | sym::COMMA);
    let meaning = program.tree.scopes.meaning(context, name.qualifier, name.sym);
    let declares =
        after.is_identifier(after.at()) || meaning.contains(Meaning::TYPE) && !calls && after.peek() != sym::L_BRACE;
    let is_declared = may_be_declarator && meaning.is_empty() && !matches!(after.peek(), sym::DOT | sym::ARROW);
    !(follows_type || declares || is_declared)
}

/// The start of the statement under `cursor`, and whether it is the unbraced body of another.
fn statement_start(cursor: Cursor, block: u32) -> (u32, bool) {
    let opens_block = |brace: u32| {
        let before = cursor.sym_at(brace - 1);
        matches!(before, sym::R_PAREN | sym::SEMI | sym::R_BRACE | sym::COLON)
            || before.is_keyword() && before != sym::RETURN
    };
    let mut start = cursor.at();
    let mut in_parentheses = enclosing_parenthesis(cursor, start, block);
    while start > block + 1 {
        start = in_parentheses.take().unwrap_or(start);
        let before = start - 1;
        match cursor.sym_at(before) {
            sym::SEMI => break,
            sym::L_BRACE if opens_block(before) => break,
            sym::R_BRACE if opens_block(cursor.partner(before)) && cursor.sym_at(start) != sym::ELSE => break,
            sym::ELSE | sym::DO => return (start, true),
            sym::R_PAREN if cursor.closes_condition(before) => {
                return (start, true);
            }
            sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => start = cursor.partner(before).min(before),
            _ => start = before,
        }
    }
    let mut labels = cursor.to(start);
    while matches!(labels.peek(), sym::CASE | sym::DEFAULT)
        && labels.expression(false).is_ok()
        && labels.eat(sym::COLON)
    {
        start = labels.at();
    }
    (start, false)
}

/// The outermost `(` around `at` within its statement, where a `;` may belong to a `for`.
pub(super) fn enclosing_parenthesis(cursor: Cursor, mut at: u32, block: u32) -> Option<u32> {
    let mut outermost = None;
    while at > block + 1 {
        at -= 1;
        match cursor.sym_at(at) {
            sym::L_PAREN => outermost = Some(at),
            sym::L_BRACE => break,
            sym::R_PAREN | sym::R_BRACE => at = cursor.partner(at).min(at),
            _ => {}
        }
    }
    outermost
}
