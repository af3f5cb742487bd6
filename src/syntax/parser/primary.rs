//! Primary expressions ([expr.prim]), and the postfix ones that start with a keyword or a type.

use super::lookup::{Basis, Sort};
use super::name::{Resolved, Usage};
use super::{Angles, Parser, ensure};
use crate::lex::Kind;
use crate::outline::{Parsed, Qualifier, Unknown};
use crate::source::sym;
use crate::syntax::ast::{At, Cast, Expr, ExprKind, Initializer, Operator, Type};
use crate::syntax::builtin::Builtin;

impl<'a> Parser<'_, 'a> {
    pub(super) fn primary(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.at();
        let kind = match self.peek() {
            sym::L_PAREN if self.ahead(1) == sym::L_BRACE => {
                ExprKind::Statements(self.parenthesized(Self::statement_expression)?)
            }
            sym::L_PAREN => self.parenthesized(Self::paren_or_fold)?,
            sym::L_BRACKET => ExprKind::Lambda(self.scoped(Self::lambda)?),
            sym::STATIC_CAST => self.named_cast(Cast::Static)?,
            sym::CONST_CAST => self.named_cast(Cast::Const)?,
            sym::REINTERPRET_CAST => self.named_cast(Cast::Reinterpret)?,
            sym::DYNAMIC_CAST => self.named_cast(Cast::Dynamic)?,
            sym::TYPEID => {
                self.bump();
                ExprKind::Typeid(self.operand()?)
            }
            sym::REQUIRES if self.lookup(Qualifier::None, sym::REQUIRES).basis == Basis::Guess => {
                self.bump();
                self.requirements()?
            }
            _ if self.at_builtin(Builtin::Operator) => {
                self.bump();
                ExprKind::Builtin(self.list(sym::L_PAREN, Self::argument)?)
            }
            _ if self.at_type_keyword() => {
                let ty = self.simple_type()?;
                return self.construct(ty, start);
            }
            _ if self.cursor.starts_name() => return self.id_expression(),
            _ => self.literal()?,
        };
        Ok(self.node(kind, start, start))
    }

    fn literal(&mut self) -> Parsed<ExprKind<'a>> {
        let kind = match (self.cursor.kind_at(self.at()), self.peek()) {
            (Kind::Number, _) => ExprKind::Number,
            (Kind::Character, _) => ExprKind::Character,
            (Kind::String, _) => {
                while self.cursor.kind_at(self.at() + 1) == Kind::String {
                    self.bump();
                }
                ExprKind::String
            }
            (_, sym::TRUE) => ExprKind::Bool(true),
            (_, sym::FALSE) => ExprKind::Bool(false),
            (_, sym::NULLPTR) => ExprKind::Nullptr,
            (_, sym::THIS) => ExprKind::This,
            _ => return Err(Unknown),
        };
        self.bump();
        Ok(kind)
    }

    fn id_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        let Resolved { name, answer } = self.name(Usage::Expression)?;
        let name = self.alloc(name);
        if self.peek() == sym::L_BRACE && answer.sort() != Sort::Value {
            return self.construct(self.alloc(Type::Named(name)), name.span.start);
        }
        Ok(self.node(ExprKind::Name(name), name.at, name.span.start))
    }

    /// What follows the type in an explicit type conversion ([expr.type.conv]).
    fn construct(&mut self, ty: &'a Type<'a>, start: At) -> Parsed<&'a Expr<'a>> {
        let (at, initializer) = (self.at(), self.direct_initializer()?);
        ensure(!matches!(initializer, Initializer::None))?;
        Ok(self.node(ExprKind::Construct(ty, initializer), at, start))
    }

    fn named_cast(&mut self, cast: Cast) -> Parsed<ExprKind<'a>> {
        self.bump();
        self.expect(sym::LESS)?;
        let ty = self.within(Angles::Template, Self::type_id)?;
        self.cursor.close_angle()?;
        Ok(ExprKind::Cast(cast, ty, self.parenthesized(Self::expression)?))
    }

    /// What stands in parentheses ([expr.prim.paren], [expr.prim.fold]).
    fn paren_or_fold(&mut self) -> Parsed<ExprKind<'a>> {
        let mark = self.unexpanded.len();
        let left = self.expression_unless(sym::ELLIPSIS)?;
        let mut operator = None;
        if let Some(left) = left {
            if self.peek() == sym::R_PAREN {
                return Ok(ExprKind::Paren(left));
            }
            operator = Some(self.fold_operator()?);
        }
        let pack_is_left = self.unexpanded.len() > mark;
        self.expect(sym::ELLIPSIS)?;
        let mut right = None;
        if self.peek() != sym::R_PAREN {
            operator = Some(self.fold_operator()?);
            right = Some(self.assignment()?);
        }
        let (operator, packs) = (operator.ok_or(Unknown)?, self.expand(mark));
        Ok(ExprKind::Fold { operator, left, right, pack_is_left: pack_is_left || right.is_none(), packs })
    }

    fn fold_operator(&mut self) -> Parsed<Operator> {
        self.operator().inspect(|_| _ = self.bump()).ok_or(Unknown)
    }
}
