//! OpenMP's directives in device code: the sites of `critical` and `atomic`, and the forms that the latter takes.

use hashbrown::HashMap;

use super::uses::Examiner;
use crate::cuda::Analysis;
use crate::cuda::site::{Atomic, Kind};
use crate::pp::openmp::Directive;
use crate::sema::uses::{Construct, Use, Used};
use crate::syntax::ast::{self, Expr, ExprKind, FunctionBody, Operator, Span, Statement, StatementKind};
use crate::syntax::walk::{Node, Walk};

impl<'a> Examiner<'_, '_, 'a> {
    pub(super) fn add_directives(&mut self, function: &'a ast::Function<'a>, uses: &[Use<'a>]) {
        let Analysis { sema, unit, .. } = self.analysis;
        let FunctionBody::Defined(body) = function.body else { return };
        let directives = unit.openmp.directives_in(body.span.tokens());
        if directives.is_empty() || !unit.forcing.supplies() || sema.standard < 201402 {
            return;
        }
        let mut statements = HashMap::new();
        Walk::new(&sema.syntax).function(function, &mut |node, _| {
            if let Node::Statement(statement) = node {
                statements.entry(statement.span.start).or_insert(statement);
            }
        });
        let is_bit_field = |place: Span| {
            uses.iter().any(|used| {
                matches!(used.what, Used::Construct(Construct::Member(field)) if field.is_bit_field())
                    && place.contains(used.written)
            })
        };
        for (at, directive) in directives {
            let (kind, span) = match (directive, statements.get(at)) {
                (Directive::Critical(name), Some(own)) => (Kind::Critical(name.clone()), own.span),
                (&Directive::Atomic { is_read, is_ordered }, Some(own))
                    if let Some(atomic) = self.analysis.atomic(own, is_read).filter(|own| !is_bit_field(own.place)) =>
                {
                    (Kind::Atomic(Box::new(Atomic { is_ordered, ..atomic })), own.span)
                }
                (Directive::Other(name), _) => (Kind::Directive(name.clone()), Span::token(*at)),
                _ => (Kind::Directive("atomic".into()), Span::token(*at)),
            };
            self.found.sites.push(self.builder.site(kind, *at, span));
        }
    }
}

impl Analysis<'_, '_> {
    fn is_same(&self, one: Span, other: Span) -> bool {
        let symbols = |span: Span| span.tokens().map(|at| self.unit.tokens[at as usize].sym);
        symbols(one).eq(symbols(other))
    }

    /// `x++`, `x += e`, `x = x + e`, `x = e + x` or `x = e`.
    fn update(&self, expr: &Expr) -> Option<Atomic> {
        let of = |place: &Expr, operator, operand: Option<&Expr>| Atomic {
            place: place.without_parentheses().span,
            operator: Some(operator),
            operand: operand.map(|own| own.span),
            ..Atomic::default()
        };
        let step = |operator| if operator == Operator::Increment { Operator::Plus } else { Operator::Minus };
        let is =
            |one: &Expr, other: &Expr| self.is_same(one.without_parentheses().span, other.without_parentheses().span);
        match expr.without_parentheses().kind {
            ExprKind::Prefix(own @ (Operator::Increment | Operator::Decrement), place)
            | ExprKind::Postfix(own @ (Operator::Increment | Operator::Decrement), place) => {
                Some(of(place, step(own), None))
            }
            ExprKind::Binary(Operator::Assign, place, value) => match value.without_parentheses().kind {
                ExprKind::Binary(operator, left, right) if is(left, place) => Some(of(place, operator, Some(right))),
                ExprKind::Binary(operator, left, right) if is(right, place) => {
                    Some(Atomic { is_reversed: true, ..of(place, operator, Some(left)) })
                }
                _ => Some(of(place, Operator::Assign, Some(value))),
            },
            ExprKind::Binary(operator, place, value) => Some(of(place, operator.compounded()?, Some(value))),
            _ => None,
        }
    }

    /// None if it has none of OpenMP's forms.
    fn atomic(&self, statement: &Statement, is_read: bool) -> Option<Atomic> {
        let copy = |statement: &Statement, own: &Atomic| match statement.kind {
            StatementKind::Expr(&Expr { kind: ExprKind::Binary(Operator::Assign, result, place), .. })
                if self.is_same(place.without_parentheses().span, own.place) =>
            {
                Some(result.span)
            }
            _ => None,
        };
        let update =
            |statement: &Statement| if let StatementKind::Expr(own) = statement.kind { self.update(own) } else { None };
        let atomic = match statement.kind {
            StatementKind::Expr(&Expr { kind: ExprKind::Binary(Operator::Assign, result, place), .. }) if is_read => {
                Atomic { place: place.span, capture: Some((result.span, false)), ..Atomic::default() }
            }
            StatementKind::Expr(&Expr { kind: ExprKind::Binary(Operator::Assign, result, value), .. })
                if let Some(inner) = self.update(value) =>
            {
                let is_after = !matches!(value.without_parentheses().kind, ExprKind::Postfix(..));
                Atomic { capture: Some((result.span, is_after)), ..inner }
            }
            StatementKind::Block([first, second]) => [(first, second, false), (second, first, true)]
                .into_iter()
                .find_map(|(reading, changing, is_after)| {
                    let own = update(changing)?;
                    Some(Atomic { capture: Some((copy(reading, &own)?, is_after)), ..own })
                })?,
            _ => update(statement)?,
        };
        // In `x = x + a + b` the operand is no single expression.
        let names_place = |operand: Span| {
            let length = atomic.place.end - atomic.place.start;
            operand
                .tokens()
                .any(|at| at + length <= operand.end && self.is_same((at..at + length).into(), atomic.place))
        };
        Some(atomic)
            .filter(|own| !matches!(own.operator, Some(Operator::Assign)) || !own.operand.is_some_and(names_place))
    }
}
