//! Expressions ([expr]): from syntax to checked code.
//!
//! Invariant: checking stops with `Dependent` at the first thing that depends on a template parameter, so
//! no checked expression has a dependent type.

mod allocation;
mod builtin;
mod call;
mod cast;
mod conditional;
mod intrinsic;
mod lambda;
mod literal;
mod name;
mod noexcept;
mod operator;
mod traits;

use ast::ExprKind as Syntax;

use super::prelude::*;
use crate::lex::Flags;

impl<'a> Sema<'a> {
    pub(super) fn expr(&self, syntax: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<&'a Expr<'a>> {
        let checked = self.nested(syntax.at, || self.check(syntax, env))?;
        if checked.ty.is_dependent() {
            return dependent(syntax.at);
        }
        Ok(self.with_alignment(self.written_as(checked, syntax), syntax.span, env))
    }

    pub(super) fn written_as(&self, checked: &'a Expr<'a>, syntax: &'a ast::Expr<'a>) -> &'a Expr<'a> {
        let kind = match (checked.kind, syntax.kind) {
            // A static member is what the whole access is written for.
            (ExprKind::Binary(Operator::Comma, object, member), Syntax::Member { .. } | Syntax::Call(..))
                if member.syntax.is_none() =>
            {
                ExprKind::Binary(Operator::Comma, object, self.alloc(Expr { syntax: Some(syntax), ..*member }))
            }
            (kind, _) => kind,
        };
        self.alloc(Expr { kind, start: syntax.span.start, syntax: checked.syntax.or(Some(syntax)), ..*checked })
    }

    /// With pack expansions carried out.
    pub(super) fn exprs(&self, list: &'a [ast::Expr<'a>], env: Env<'a>) -> Answer<List<&'a Expr<'a>>> {
        let mut checked = List::new();
        for syntax in list {
            match syntax.kind {
                Syntax::Expansion(pattern, packs) => {
                    for env in self.elements(Some(packs), syntax.at, env)? {
                        checked.push(self.expr(pattern, env)?);
                    }
                }
                _ => checked.push(self.expr(syntax, env)?),
            }
        }
        Ok(checked)
    }

    fn check(&self, syntax: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<&'a Expr<'a>> {
        let at = syntax.at;
        let check = |operand| self.expr(operand, env);
        let size = |value: u64| self.integer(value.into(), self.size_t(), at);
        let operand_type = |operand| Ok(self.type_or_expr_type(operand, env)?.unwrap_or_else(|expr| expr.ty));
        match syntax.kind {
            Syntax::Number | Syntax::Character | Syntax::String => match self.literal(syntax)? {
                (value, Some(suffix)) => self.user_defined_literal(value, suffix, env, at),
                (value, None) => Ok(value),
            },
            Syntax::Bool(value) => Ok(self.truth(value, at)),
            Syntax::Nullptr => {
                Ok(self.prvalue(ExprKind::Constant(Constant::Null), self.ty(Fundamental::NullPointer), at))
            }
            Syntax::This => Ok(self.prvalue(
                ExprKind::This,
                self.pointer(self.this_in(env).or_ill_formed(at, "there is no `this` here")?),
                at,
            )),
            Syntax::Name(name) => self.name_expr(name, env),
            Syntax::Paren(inner) => Ok(match check(inner)? {
                set @ &Expr { kind: ExprKind::Overloads(overloads), .. } => self.alloc(Expr {
                    kind: ExprKind::Overloads(self.alloc(Overloads { adl: None, ..*overloads })),
                    ..*set
                }),
                other => other,
            }),
            Syntax::List(elements) => {
                Ok(self.prvalue(ExprKind::List(self.slice(&self.exprs(elements, env)?)), self.untyped(), at))
            }
            Syntax::Designated(name, value) => {
                Ok(self.prvalue(ExprKind::Designated(name, check(value)?), self.untyped(), at))
            }
            Syntax::Expansion(..) => undecided(at, "a pack is expanded where no list is"),
            Syntax::Fold { operator, left, right, pack_is_left, packs } => {
                let (pattern, initial) = if pack_is_left { (left, right) } else { (right, left) };
                let pattern = pattern.or_undecided(at, "this fold has no pack")?;
                let operands = self
                    .elements(Some(packs), at, env)?
                    .into_iter()
                    .map(|env| self.expr(pattern, env))
                    .collect::<Answer<Vec<_>>>()?;
                self.fold(operator, operands, initial.map(check).transpose()?, pack_is_left, env, at)
            }
            Syntax::Prefix(Operator::Amp, operand) => self.address_of(operand, env, at),
            Syntax::Prefix(operator, operand) => self.unary(operator, check(operand)?, env, at),
            Syntax::Postfix(operator, operand) => self.postfix(operator, check(operand)?, env, at),
            Syntax::Binary(Operator::Subscript, left, right) => {
                let at = self.line_of(syntax.span.start, at);
                self.binary(Operator::Subscript, check(left)?, check(right)?, env, at)
            }
            Syntax::Binary(Operator::Assign, left, right) => {
                let left = check(left)?;
                self.binary(Operator::Assign, left, self.expr_for(left.ty, right, env)?, env, at)
            }
            Syntax::Binary(operator, left, right) => self.binary(operator, check(left)?, check(right)?, env, at),
            Syntax::Conditional(test, then, otherwise) => {
                let test = check(test)?;
                self.conditional(self.condition(test)?, then.map_or(Ok(test), check)?, check(otherwise)?, at)
            }
            Syntax::Call(callee, arguments) => self.call_expr(callee, arguments, env, at),
            Syntax::Launch { callee, configuration, arguments } => {
                self.launch(self.call_expr(callee, arguments, env, at)?, &self.exprs(configuration, env)?, at)
            }
            Syntax::Member { object, arrow, name } => {
                let object = check(object)?;
                let at = if arrow { self.line_of(syntax.span.start, name.span.start - 1) } else { at };
                self.member_expr(self.object_of(object, arrow, env, at)?, name, env)
            }
            Syntax::Construct(ty, initializer) => self.construct_expr(ty, initializer, syntax, env),
            Syntax::Cast(kind, ty, operand) => {
                let ty = self.type_of(ty, env)?;
                self.cast(kind, ty, self.expr_for(ty, operand, env)?, syntax.span.start)
            }
            Syntax::Sizeof(operand) => Ok(size(self.size_of(operand_type(operand)?, at)?)),
            Syntax::Alignof(operand) => Ok(size(self.align_of(operand_type(operand)?, at)?)),
            Syntax::Typeid(operand) => {
                let dynamic = self.type_or_expr_type(operand, env)?.err().filter(|value| {
                    !value.is_prvalue() && value.ty.class().is_some_and(|class| self.is_polymorphic(class) == Ok(true))
                });
                Ok(self.lvalue(
                    ExprKind::Runtime(self.slice(dynamic.as_slice())),
                    self.standard_type("type_info", at)?.with(Cv::CONST),
                    at,
                ))
            }
            Syntax::SizeofPack(name) => match self.pack_shape(name, at, env)? {
                shape if shape.contains(&true) => dependent(at),
                shape => Ok(size(shape.len() as u64)),
            },
            Syntax::Noexcept(operand) => Ok(self.truth(!self.may_throw(self.discarded(check(operand)?)?)?, at)),
            Syntax::New(new) => self.new_expr(new, env, at),
            Syntax::Delete { global, array, operand } => self.delete_expr(global, array, check(operand)?, at),
            Syntax::Throw(operand) => self.throw_expr(operand, env, at),
            Syntax::Lambda(lambda) => self.lambda(lambda, syntax.span, env),
            Syntax::Requires(parameters, requirements) => {
                Ok(self.truth(self.requires(parameters, requirements, env)?, at))
            }
            Syntax::Builtin(operands) => self.builtin_with_types(operands, env, at),
            Syntax::Statements(statements) => self.statement_expr(statements, env, at),
            Syntax::ComplexPart(operand) => {
                let operand = check(operand)?;
                let ty =
                    if let Type::Complex(part) = *operand.ty.kind() { part.with(operand.ty.cv) } else { operand.ty };
                Ok(self.node(ExprKind::Runtime(self.slice(&[operand])), ty, operand.category, at))
            }
            Syntax::LabelAddress => Ok(self.stand_in(self.pointer(self.void()), at)),
            Syntax::Suspend(_) => undecided(at, "coroutines are not followed"),
        }
    }

    /// `T(…)` and `T{…}` ([expr.type.conv]).
    fn construct_expr(
        &self,
        ty: &'a ast::Type<'a>,
        initializer: ast::Initializer<'a>,
        syntax: &'a ast::Expr<'a>,
        env: Env<'a>,
    ) -> Answer<&'a Expr<'a>> {
        let source = self.source(initializer, env)?;
        let template = self.deduced_template(ty, env)?;
        let is_deduced = template.is_some() || super::declare::has_placeholder(ty);
        let ty = if is_deduced {
            self.deduce_declared(ty, template, env, &source, initializer, syntax.at)?
        } else {
            self.type_of(ty, env)?
        };
        self.functional_cast(ty, source, syntax.span.start)
    }

    /// [expr.throw]
    fn throw_expr(&self, operand: Option<&'a ast::Expr<'a>>, env: Env<'a>, at: At) -> Answer<&'a Expr<'a>> {
        // It is a `throw` even if its operand is not known yet.
        let is_dependent = |operand| {
            env.is_templated() && matches!(self.expr(operand, env), Err(Fail { kind: FailKind::Dependent, .. }))
        };
        let exception = |operand| {
            let value = self.expr(operand, env)?;
            self.move_initialize(self.decayed(self.settled(value)?.ty), value, operand, env)
        };
        let exception = operand.filter(|&operand| !is_dependent(operand)).map(exception).transpose()?;
        Ok(self.prvalue(ExprKind::Throw(exception), self.void(), at))
    }

    /// The place of a call whose callee runs from `start` to `at`: the latter, unless that is on a later line.
    fn line_of(&self, start: At, at: At) -> At {
        let later = self.syntax.unit.tokens.get(start as usize + 1..=at as usize).unwrap_or_default();
        if later.iter().any(|token| token.has(Flags::LINE_START)) { start } else { at }
    }

    /// [expr.prim.fold]. With the pack on the left, the operators group to the right.
    fn fold(
        &self,
        operator: Operator,
        mut operands: Vec<&'a Expr<'a>>,
        initial: Option<&'a Expr<'a>>,
        groups_right: bool,
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        if groups_right {
            operands.reverse();
        }
        let mut operands = initial.into_iter().chain(operands);
        match (operands.next(), operator) {
            (Some(first), _) => operands.try_fold(first, |sum, next| {
                if groups_right {
                    self.binary(operator, next, sum, env, at)
                } else {
                    self.binary(operator, sum, next, env, at)
                }
            }),
            (None, Operator::And | Operator::Or) => Ok(self.truth(operator == Operator::And, at)),
            (None, Operator::Comma) => Ok(self.converted(self.truth(false, at), self.void())),
            (None, _) => ill_formed(at, "this operator cannot fold an empty pack"),
        }
    }

    /// A discarded-value expression. A class prvalue becomes a temporary, which is then destroyed.
    pub(super) fn discarded(&self, value: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        let value = self.settled(value)?;
        Ok(if value.ty.is_class() { self.glvalue(value) } else { value })
    }

    pub(super) fn decltype(&self, operand: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<Ty<'a>> {
        self.declared_type(self.expr(operand, env)?, Some(operand))
    }

    /// [dcl.type.decltype], for `value` as it is `written`.
    pub(super) fn declared_type(&self, value: &'a Expr<'a>, written: Option<&'a ast::Expr<'a>>) -> Answer<Ty<'a>> {
        let value = self.settled(value)?;
        let is_name = written.is_some_and(|written| matches!(written.kind, Syntax::Name(_) | Syntax::Member { .. }));
        match (value.kind, value.category) {
            (ExprKind::Binary(Operator::Comma, _, member), _) if is_name => self.declared_type(member, written),
            (ExprKind::Unaligned(object, _), _) => self.declared_type(object, written),
            (ExprKind::Variable(variable), _) if is_name => self.variable_type(variable),
            (ExprKind::Field(_, field), _) if is_name => self.field_type(field),
            (ExprKind::Function(_) | ExprKind::Adjust(_) | ExprKind::Materialize(_), _) if is_name => Ok(value.ty),
            (_, Category::Lvalue) => Ok(self.lvalue_reference(value.ty)),
            (_, Category::Xvalue) => Ok(self.rvalue_reference(value.ty)),
            (_, Category::Prvalue) => Ok(value.ty),
        }
    }
}
