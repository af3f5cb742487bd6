//! `#pragma hdpp kernel for` with its clauses, and the `for` statement that follows.

use super::{Parser, ensure};
use crate::outline::{Parsed, Unknown};
use crate::pp::loops::AROUND_CLAUSES;
use crate::source::sym;
use crate::syntax::ast::{Clause, ClauseKind, Combiner, Expr, ExprKind, KernelLoop, Span, StatementKind, Unqualified};

impl<'a> Parser<'_, 'a> {
    /// None unless such a pragma starts here, and a `for` follows.
    pub(super) fn kernel_loop(&mut self) -> Parsed<Option<StatementKind<'a>>> {
        let pragma = self.syntax.unit.kernel_pragma(self.at()).map(Span::from);
        let Some(pragma) = pragma.filter(|pragma| self.cursor.sym_at(pragma.end) == sym::FOR) else { return Ok(None) };
        let is_openmp = self.syntax.unit.openmp.has_loop(pragma.start);
        self.seek(pragma.start + AROUND_CLAUSES.0);
        let clauses = self.tentatively(|this| {
            let mut clauses = Vec::new();
            while this.at() < pragma.end - AROUND_CLAUSES.1 {
                clauses.push(this.clause(is_openmp)?);
                this.eat(sym::COMMA);
            }
            Ok(this.slice(&clauses))
        });
        self.seek(pragma.end);
        let nest = self.substatement()?;
        Ok(Some(StatementKind::KernelLoop(self.alloc(KernelLoop { pragma, is_openmp, clauses, nest }))))
    }

    fn clause(&mut self, is_openmp: bool) -> Parsed<Clause<'a>> {
        let start = self.bump();
        let kind = match self.spelling(start) {
            b"collapse" => ClauseKind::Collapse,
            b"grid" => ClauseKind::Grid,
            b"block" => ClauseKind::Block,
            b"stream" => ClauseKind::Stream,
            b"reduction" => ClauseKind::Reduction(Combiner::from_spelling(self.spelling(start + 2)).ok_or(Unknown)?),
            b"when" if is_openmp => ClauseKind::When,
            b"private" if is_openmp => ClauseKind::Private,
            b"firstprivate" if is_openmp => ClauseKind::FirstPrivate,
            _ => return Err(Unknown),
        };
        let operands = self.parenthesized(|this| match kind {
            ClauseKind::Reduction(_) => {
                this.bump();
                ensure(this.eat(sym::COLON))?;
                this.separated(Self::listed_variable)
            }
            ClauseKind::Private | ClauseKind::FirstPrivate => this.separated(Self::listed_variable),
            _ => this.assignment().map(std::slice::from_ref),
        })?;
        Ok(Clause { kind, operands, span: self.since(start) })
    }

    fn listed_variable(&mut self) -> Parsed<Expr<'a>> {
        let (name, at) = self.identifier()?;
        Ok(Expr {
            kind: ExprKind::Name(self.simple_name(Unqualified::Identifier(name), at)),
            at,
            span: Span::token(at),
        })
    }
}
