//! Operators, from the comma down to the postfix ones ([expr.compound]), by precedence climbing.
//!
//! Invariant: a chain of operators of one precedence is a loop, whichever way it associates. An operator
//! before `...` is left for the fold-expression around it.

use smallvec::SmallVec;

use super::declarator::Doubt;
use super::lookup::Sort;
use super::name::Usage;
use super::{Angles, Parser, ensure};
use crate::lex::Kind;
use crate::outline::Parsed;
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Argument, ArgumentKind, At, Cast, Expr, ExprKind, Initializer, New, Operator, Span, Type};

/// Of the binary operators that bind tighter than `?:`; the higher, the tighter.
fn precedence(operator: Operator) -> Option<u8> {
    use Operator::*;
    Some(match operator {
        Or => 0,
        And => 1,
        Pipe => 2,
        Caret => 3,
        Amp => 4,
        Equal | NotEqual => 5,
        Less | Greater | LessEqual | GreaterEqual => 6,
        Spaceship => 7,
        Shl | Shr => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        DotStar | ArrowStar => 11,
        _ => return None,
    })
}

/// An operator that associates to the right, and waits for its last operand.
enum Pending<'a> {
    Assignment(Operator),
    Conditional(Option<&'a Expr<'a>>),
}

impl<'a> Parser<'_, 'a> {
    /// An expression from the token `start` up to here.
    pub(super) fn node(&self, kind: ExprKind<'a>, at: At, start: At) -> &'a Expr<'a> {
        self.alloc(Expr { kind, at, span: self.since(start) })
    }

    pub(super) fn expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.chain(Operator::Comma, Self::assignment)
    }

    pub(super) fn expression_unless(&mut self, end: Symbol) -> Parsed<Option<&'a Expr<'a>>> {
        (self.peek() != end).then(|| self.expression_or_list()).transpose()
    }

    pub(super) fn expression_or_list(&mut self) -> Parsed<&'a Expr<'a>> {
        if self.peek() == sym::L_BRACE { self.braced_list() } else { self.expression() }
    }

    pub(super) fn initializer_clause(&mut self) -> Parsed<&'a Expr<'a>> {
        if self.peek() == sym::L_BRACE { self.braced_list() } else { self.assignment() }
    }

    /// Operands joined by one operator that associates to the left.
    pub(super) fn chain(
        &mut self,
        operator: Operator,
        operand: impl Fn(&mut Self) -> Parsed<&'a Expr<'a>>,
    ) -> Parsed<&'a Expr<'a>> {
        let start = self.at();
        let mut left = operand(self)?;
        while self.infix() == Some(operator) {
            let (at, right) = (self.bump(), operand(self)?);
            left = self.node(ExprKind::Binary(operator, left, right), at, start);
        }
        Ok(left)
    }

    pub(super) fn operator(&self) -> Option<Operator> {
        match self.peek() {
            sym::R_PAREN | sym::SEMI => None,
            symbol => Operator::from_spelling(self.syntax.unit.sources.names.get(symbol)),
        }
    }

    /// The next operator, unless it closes angle brackets or belongs to a fold-expression.
    fn infix(&self) -> Option<Operator> {
        let closes = match (self.angles, self.peek(), self.ahead(1)) {
            (Angles::Template, sym::GREATER | sym::SHR, _) => true,
            (Angles::Launch, sym::GREATER | sym::SHR, sym::GREATER | sym::SHR) => true,
            (_, _, next) => next == sym::ELLIPSIS,
        };
        if closes { None } else { self.operator() }
    }

    pub(super) fn assignment(&mut self) -> Parsed<&'a Expr<'a>> {
        let mut pending = SmallVec::<[(&Expr, At, Pending); 2]>::new();
        let mut last = self.logical_or()?;
        loop {
            let at = self.at();
            let operator = if self.eat(sym::QUESTION) {
                let middle = self.nested(|this| this.expression_unless(sym::COLON))?;
                self.expect(sym::COLON)?;
                Pending::Conditional(middle)
            } else if let Some(operator) =
                self.infix().filter(|it| *it == Operator::Assign || it.compounded().is_some())
            {
                self.bump();
                Pending::Assignment(operator)
            } else {
                break;
            };
            pending.push((last, at, operator));
            last = if self.peek() == sym::L_BRACE { self.braced_list()? } else { self.logical_or()? };
        }
        Ok(pending.into_iter().rfold(last, |right, (left, at, operator)| {
            let kind = match operator {
                Pending::Assignment(operator) => ExprKind::Binary(operator, left, right),
                Pending::Conditional(middle) => ExprKind::Conditional(left, middle, right),
            };
            self.node(kind, at, left.span.start)
        }))
    }

    pub(super) fn logical_or(&mut self) -> Parsed<&'a Expr<'a>> {
        self.binary(0)
    }

    fn binary(&mut self, lowest: u8) -> Parsed<&'a Expr<'a>> {
        let start = self.at();
        let mut left = self.unary()?;
        while let Some(operator) = self.infix()
            && let Some(level) = precedence(operator).filter(|&level| level >= lowest)
        {
            let (at, right) = (self.bump(), self.binary(level + 1)?);
            left = self.node(ExprKind::Binary(operator, left, right), at, start);
        }
        Ok(left)
    }

    /// A cast-expression.
    pub(super) fn unary(&mut self) -> Parsed<&'a Expr<'a>> {
        self.nested(|this| {
            while this.eat(sym::EXTENSION) {}
            let start = this.at();
            match this.prefixed()? {
                Some((kind, at)) => Ok(this.node(kind, at, start)),
                None => this.postfix(),
            }
        })
    }

    /// An expression that starts with its operator, if one comes next, and the token of that.
    fn prefixed(&mut self) -> Parsed<Option<(ExprKind<'a>, At)>> {
        let global = self.peek() == sym::SCOPE && matches!(self.ahead(1), sym::NEW | sym::DELETE);
        if global {
            self.bump();
        }
        let (before, symbol, at) = (self.cursor, self.peek(), self.at());
        if symbol == sym::L_PAREN {
            let Some(ty) = self.tentatively(Self::cast_type) else { return Ok(None) };
            if self.peek() == sym::L_BRACE {
                let kind = ExprKind::Construct(ty, Initializer::Braces(self.braced_list()?));
                let literal = self.suffixes(self.node(kind, at, at))?;
                return Ok(Some((literal.kind, literal.at)));
            }
            return Ok(Some((ExprKind::Cast(Cast::Explicit, ty, self.unary()?), at)));
        }
        self.bump();
        let kind = match symbol {
            sym::PLUS => ExprKind::Prefix(Operator::Plus, self.unary()?),
            sym::MINUS => ExprKind::Prefix(Operator::Minus, self.unary()?),
            sym::STAR => ExprKind::Prefix(Operator::Star, self.unary()?),
            sym::AMP => ExprKind::Prefix(Operator::Amp, self.unary()?),
            sym::BANG => ExprKind::Prefix(Operator::Not, self.unary()?),
            sym::TILDE => ExprKind::Prefix(Operator::Tilde, self.unary()?),
            sym::INCREMENT => ExprKind::Prefix(Operator::Increment, self.unary()?),
            sym::DECREMENT => ExprKind::Prefix(Operator::Decrement, self.unary()?),
            sym::AMP_AMP => self.identifier().map(|_| ExprKind::LabelAddress)?,
            sym::SIZEOF if self.eat(sym::ELLIPSIS) => {
                self.dependencies += 1;
                ExprKind::SizeofPack(self.identifier().or_else(|_| self.parenthesized(Self::identifier))?.0)
            }
            sym::SIZEOF => ExprKind::Sizeof(self.unary_operand()?),
            sym::ALIGNOF | sym::GNU_ALIGNOF => ExprKind::Alignof(self.unary_operand()?),
            sym::NOEXCEPT => ExprKind::Noexcept(self.parenthesized(Self::expression)?),
            sym::NEW => ExprKind::New(self.allocation(global)?),
            sym::DELETE => {
                let array = self.ahead(1) == sym::R_BRACKET && self.cursor.group(sym::L_BRACKET).is_ok();
                ExprKind::Delete { global, array, operand: self.unary()? }
            }
            sym::THROW => {
                let is_bare = matches!(self.peek(), sym::SEMI | sym::R_PAREN | sym::R_BRACE | sym::COLON | sym::COMMA);
                ExprKind::Throw((!is_bare).then(|| self.assignment()).transpose()?)
            }
            sym::CO_AWAIT => ExprKind::Suspend(self.unary()?),
            sym::CO_YIELD => ExprKind::Suspend(self.initializer_clause()?),
            _ => match self.spelling(at) {
                b"__real__" | b"__imag__" | b"__real" | b"__imag" => ExprKind::ComplexPart(self.unary()?),
                b"__alignof" | b"_Alignof" => ExprKind::Alignof(self.unary_operand()?),
                _ => {
                    self.cursor = before;
                    return Ok(None);
                }
            },
        };
        Ok(Some((kind, at)))
    }

    /// The `(type)` of a cast or of a compound literal.
    fn cast_type(&mut self) -> Parsed<&'a Type<'a>> {
        let (open, close) = (self.bump(), self.cursor.partner(self.at() - 1));
        let sort = self.leading();
        self.seek(close + 1);
        // What may also be a binary or postfix operator proves nothing.
        let is_proven = self.starts_operand();
        let is_possible = matches!(
            self.peek(),
            sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE | sym::PLUS | sym::MINUS | sym::STAR | sym::AMP | sym::AMP_AMP
        ) || matches!(self.peek(), sym::INCREMENT | sym::DECREMENT);
        ensure(is_proven || is_possible && sort == Sort::Type)?;
        self.seek(open);
        let ty = self.parenthesized(|this| this.doubtful_type_id(Doubt::Strict))?;
        ensure(!matches!(ty, Type::Function(_)))?;
        Ok(ty)
    }

    /// Whether the next token starts an operand, and could not continue an expression.
    pub(super) fn starts_operand(&self) -> bool {
        match self.cursor.kind_at(self.at()) {
            Kind::Number | Kind::Character | Kind::String => true,
            _ if matches!(self.peek(), sym::BANG | sym::TILDE | sym::SCOPE) => true,
            Kind::Identifier => (self.at_identifier() || self.peek().is_keyword()) && !self.at_attribute(),
            _ => false,
        }
    }

    /// The operand of `sizeof` or `alignof`, which needs parentheses only if it is a type.
    fn unary_operand(&mut self) -> Parsed<&'a Argument<'a>> {
        let continues = matches!(self.after_group(self.at()), sym::L_BRACKET | sym::L_PAREN | sym::DOT | sym::ARROW);
        if self.peek() == sym::L_PAREN
            && !continues
            && self.ahead(1) != sym::L_BRACE
            && let Some(operand) = self.tentatively(Self::operand)
        {
            return Ok(operand);
        }
        let expr = self.unary()?;
        let kind =
            if let ExprKind::Name(name) = expr.kind { ArgumentKind::Name(name) } else { ArgumentKind::Expr(expr) };
        Ok(self.alloc(Argument { kind, packs: None, span: expr.span }))
    }

    /// A type-id or an expression, in parentheses.
    pub(super) fn operand(&mut self) -> Parsed<&'a Argument<'a>> {
        let start = self.at() + 1;
        let kind = self.parenthesized(|this| this.type_or(Self::expression))?;
        Ok(self.alloc(Argument { kind, packs: None, span: Span { start, end: self.at() - 1 } }))
    }

    /// What follows `new`. Parentheses hold the placement if a type comes after them ([expr.new]).
    fn allocation(&mut self, global: bool) -> Parsed<&'a New<'a>> {
        let has_placement = self.peek() == sym::L_PAREN
            && self.look_ahead(|this| {
                let (open, close) = (this.bump(), this.cursor.partner(this.at() - 1));
                let holds_type = this.leading() == Sort::Type && {
                    this.seek(open);
                    this.parenthesized(|this| this.doubtful_type_id(Doubt::Strict)).is_ok()
                };
                this.seek(close + 1);
                this.starts_operand() || this.peek() == sym::L_PAREN && !holds_type
            });
        let placement = if has_placement { self.call_arguments()? } else { &[] };
        let ty = if self.peek() == sym::L_PAREN { self.parenthesized(Self::type_id)? } else { self.new_type()? };
        let initializer = self.direct_initializer()?;
        Ok(self.alloc(New { global, placement, ty, initializer }))
    }

    fn postfix(&mut self) -> Parsed<&'a Expr<'a>> {
        let primary = self.primary()?;
        self.suffixes(primary)
    }

    fn suffixes(&mut self, mut expr: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        loop {
            let mut at = self.at();
            let kind = match self.peek() {
                sym::L_PAREN => ExprKind::Call(expr, self.call_arguments()?),
                sym::L_BRACKET => ExprKind::Binary(
                    Operator::Subscript,
                    expr,
                    self.enclosed(sym::L_BRACKET, Self::expression_or_list)?,
                ),
                symbol @ (sym::DOT | sym::ARROW) => {
                    self.bump();
                    let name = self.name(Usage::Member)?.name;
                    at = name.at;
                    ExprKind::Member { object: expr, arrow: symbol == sym::ARROW, name: self.alloc(name) }
                }
                sym::SHL if self.ahead(1) == sym::LESS => self.launch(expr)?,
                _ if self.eat(sym::INCREMENT) => ExprKind::Postfix(Operator::Increment, expr),
                _ if self.eat(sym::DECREMENT) => ExprKind::Postfix(Operator::Decrement, expr),
                _ => return Ok(expr),
            };
            expr = self.node(kind, at, expr.span.start);
        }
    }

    /// `<<<` is lexed as `<<` and `<`, and `>>>` in whichever way the template arguments before it leave.
    fn launch(&mut self, callee: &'a Expr<'a>) -> Parsed<ExprKind<'a>> {
        self.seek(self.at() + 2);
        let configuration = self.within(Angles::Launch, |this| this.separated(Self::element))?;
        (0..3).try_for_each(|_| self.cursor.close_angle())?;
        Ok(ExprKind::Launch { callee, configuration, arguments: self.call_arguments()? })
    }

    pub(super) fn call_arguments(&mut self) -> Parsed<&'a [Expr<'a>]> {
        self.list(sym::L_PAREN, Self::element)
    }

    pub(super) fn braced_list(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.at();
        let elements = self.list(sym::L_BRACE, Self::designated)?;
        Ok(self.node(ExprKind::List(elements), start, start))
    }

    /// An element of a braced list, after `.name` or GNU's `name:` if it has either.
    fn designated(&mut self) -> Parsed<Expr<'a>> {
        let start = self.at();
        if !(self.eat(sym::DOT) || self.at_identifier() && self.ahead(1) == sym::COLON) {
            return self.element();
        }
        let (name, at) = self.identifier()?;
        _ = self.eat(sym::EQUAL) || self.eat(sym::COLON);
        let value = self.initializer_clause()?;
        Ok(Expr { kind: ExprKind::Designated(name, value), at, span: self.since(start) })
    }

    fn element(&mut self) -> Parsed<Expr<'a>> {
        Ok(match self.pattern(Self::initializer_clause)? {
            (expr, None) => *expr,
            (pattern, Some(packs)) => Expr {
                kind: ExprKind::Expansion(pattern, packs),
                at: self.at() - 1,
                span: self.since(pattern.span.start),
            },
        })
    }
}
