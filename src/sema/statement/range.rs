//! The range-based `for`, as the loop that it stands for ([stmt.ranged]). Its calls are at its colon.

use super::Block;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(super) fn range_for(
        &self,
        variable: &'a ast::Declaration<'a>,
        at: At,
        range: &'a ast::Expr<'a>,
        body: &'a ast::Statement<'a>,
        block: &mut Block<'a>,
    ) -> Answer<()> {
        let env = block.env;
        let (_, begin, end) = self.range_and_ends(range, at, block)?;
        let goes_on = self.condition(self.binary(Operator::NotEqual, begin, end, env, at)?)?;
        let step = Statement::Expr(self.discarded(self.unary(Operator::Increment, begin, env, at)?)?);
        let mut inner =
            Block { statements: vec![Statement::If(goes_on, &Statement::Block(&[]), Some(&Statement::Break))], env };
        self.declare_local(variable, Some(self.unary(Operator::Star, begin, env, at)?), &mut inner)?;
        inner.statements.push(*self.substatement(body, inner.env));
        block.statements.push(Statement::Loop {
            body: self.alloc(Statement::Block(self.slice(&inner.statements))),
            step: Some(self.alloc(step)),
        });
        Ok(())
    }

    /// Declares the three variables that the loop has for itself, and names them.
    pub(super) fn range_and_ends(
        &self,
        range: &'a ast::Expr<'a>,
        at: At,
        block: &mut Block<'a>,
    ) -> Answer<(&'a Expr<'a>, &'a Expr<'a>, &'a Expr<'a>)> {
        let env = block.env;
        let mut hold = |declared, value| {
            let ty = self.deduce_placeholder(declared, env, value, None)?;
            Ok(self.declare_hidden(sym::EMPTY, at, ty, self.copy_initialize(ty, value)?, block))
        };
        let range = hold(&ast::Type::RvalueReference(&ast::Type::Auto), self.expr(range, env)?)?;
        let [begin, end] = match (
            range.ty.length(),
            self.member_named(range, sym::BEGIN, None, at)?.zip(self.member_named(range, sym::END, None, at)?),
        ) {
            (Some(length), _) => [
                self.rvalue(range),
                self.builtin_binary(Operator::Plus, range, self.integer(length.into(), self.size_t(), at), at),
            ],
            (_, Some((begin, end))) => [begin, end].map(|member| self.call_value(member, &[], at)),
            _ => [sym::BEGIN, sym::END]
                .map(|name| self.call_value(self.free_name(Key::Identifier(name), None, env, at), &[range], at)),
        };
        Ok((range, hold(&ast::Type::Auto, begin?)?, hold(&ast::Type::Auto, end?)?))
    }
}
