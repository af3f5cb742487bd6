//! Arrays of arrays whose rows an initializer leaves out.
//!
//! If the elements' default is a constant, nvcc 12.6 to 13.2 give it to the first such row and zeros to the others. So
//! the rows are written out.

use super::Builder;
use crate::cuda::site::{Kind, Site};
use crate::sema::Sema;
use crate::sema::model::{Constant, Expr, ExprKind};
use crate::source::sym;
use crate::syntax::ast::{At, Span};

/// The longest text that is written for one initializer.
const MAX_TEXT: usize = 1 << 20;

fn is_zero(value: Constant) -> bool {
    match value {
        Constant::Aggregate(parts) => parts.iter().all(|&part| is_zero(part)),
        _ => matches!(value, Constant::Integer(0) | Constant::Float(0) | Constant::Null),
    }
}

fn filler<'a>(array: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
    if let ExprKind::Aggregate { filler, .. } = array.kind { filler.filter(|_| array.ty.is_array()) } else { None }
}

/// The row that fills the array, and how often, if nvcc gets those wrong.
fn lost_rows<'a>(sema: &Sema<'a>, array: &'a Expr<'a>) -> Option<(&'a Expr<'a>, usize)> {
    let ExprKind::Aggregate { elements, filler: Some(row) } = array.kind else { return None };
    let count = usize::try_from(array.ty.length()?).ok()? - elements.len();
    let element = std::iter::successors(filler(row), |inner| filler(inner)).last()?;
    let is_lost = (count > 1 || lost_rows(sema, row).is_some()) && !is_zero(sema.evaluate(element).ok()?);
    is_lost.then_some((row, count))
}

pub(super) fn loses_rows<'a>(sema: &Sema<'a>, value: &'a Expr<'a>) -> bool {
    matches!(value.kind, ExprKind::Aggregate { elements, .. }
        if lost_rows(sema, value).is_some() || elements.iter().any(|element| loses_rows(sema, element)))
}

/// What follows the first `written` elements, up to the last that nvcc gets wrong. None if it cannot be spelled.
fn rest<'a>(sema: &Sema<'a>, value: &'a Expr<'a>, written: usize) -> Option<String> {
    let ExprKind::Aggregate { elements, .. } = value.kind else { return Some(String::new()) };
    let braced = |part: &'a Expr<'a>| match part.kind {
        ExprKind::DefaultMember(_) => None,
        _ => Some(format!("{{{}}},", rest(sema, part, 0)?)),
    };
    let end = elements.iter().rposition(|element| loses_rows(sema, element)).map_or(0, |last| last + 1);
    let mut text: String = elements.iter().take(end).skip(written).copied().map(braced).collect::<Option<_>>()?;
    if let Some((row, count)) = lost_rows(sema, value) {
        text += &braced(row).filter(|row| row.len().saturating_mul(count) <= MAX_TEXT)?.repeat(count);
    }
    Some(text)
}

impl<'a> Builder<'_, 'a> {
    /// The site of an aggregate's initializer. `is_declared` says that its token is the name of a variable.
    pub(super) fn rows(&self, value: &'a Expr<'a>, is_declared: bool) -> Option<Site> {
        let (sema, at) = (self.analysis.sema, value.at);
        let ExprKind::Aggregate { elements, .. } = value.kind else { return None };
        let written = elements.iter().take_while(|element| element.at != at).count();
        if lost_rows(sema, value).is_none() && !elements[written..].iter().any(|element| loses_rows(sema, element)) {
            return None;
        }
        let (cursor, text) = (self.index.cursor(Default::default(), at), rest(sema, value, written));
        let is_in_initializers = |id| self.index.function(id).is_some_and(|(_, own)| own.typed.declarator.end < at);
        let (span, text) = match value.syntax.map(|syntax| syntax.span.end - 1) {
            Some(close) if cursor.sym_at(close) == sym::R_BRACE => {
                let comma = if matches!(cursor.sym_at(close - 1), sym::L_BRACE | sym::COMMA) { "" } else { "," };
                let is_elided = elements[written..].iter().any(|element| has_token_in(element, at + 1, close));
                (Span::token(close), text.filter(|_| !is_elided).map(|text| format!("{comma}{text}}}")))
            }
            None if is_declared => {
                let bound = |&last: &At| (cursor.sym_at(last + 1) == sym::L_BRACKET).then(|| cursor.partner(last + 1));
                let last = std::iter::successors(Some(at), bound).last()?;
                (
                    Span::token(last),
                    text.map(|text| format!("{} = {{{text}}}", self.analysis.unit.spell(last..last + 1))),
                )
            }
            None if cursor.sym_at(at + 1) == sym::L_PAREN
                && self.index.function_at(at).is_some_and(is_in_initializers) =>
            {
                ((at + 1..at + 3).into(), text.map(|text| format!("{{{text}}}")))
            }
            // nvcc is right for `new`, and for a member that a constructor does not name.
            _ => return None,
        };
        Some(self.site(Kind::Rows(text), at, span))
    }
}

fn has_token_in(expr: &Expr, start: At, end: At) -> bool {
    let mut has = (start..end).contains(&expr.at);
    expr.each_operand(&mut |operand| has = has || crate::with_stack(|| has_token_in(operand, start, end)));
    has
}
