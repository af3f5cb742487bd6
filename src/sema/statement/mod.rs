//! Function bodies and statements ([stmt]).
//!
//! Invariant: a body is always produced. What cannot be checked becomes a `Failed` statement that is as small
//! as it can be, and the rest is checked as usual.

mod declaration;
mod kernel_loop;
mod nest;
mod parts;
mod range;

use ast::StatementKind as Syntax;

use super::MAX_INSTANTIATION_DEPTH;
use super::prelude::*;

/// The statements of a block so far, and the scope after them.
struct Block<'a> {
    statements: Vec<Statement<'a>>,
    env: Env<'a>,
}

impl<'a> Sema<'a> {
    /// None if the unit does not define the function.
    pub fn body(&self, function: &'a Function<'a>) -> Answer<Option<&'a Body<'a>>> {
        self.memo(&function.body, function.at, || {
            if function.depth > MAX_INSTANTIATION_DEPTH || self.tables.runaways.get(&function.at).is_some() {
                self.tables.runaways.insert(function.at, ());
                return runaway(function.at, "instantiations nest past the limit");
            }
            let definition = self.function_definition(function)?;
            if definition.is_none()
                && matches!(
                    function.origin,
                    FunctionOrigin::Declared | FunctionOrigin::Specialization(..) | FunctionOrigin::Builtin
                )
            {
                return Ok(None);
            }
            let env = self.scope(definition.map_or(function.env, |site| site.env), ScopeKind::Function(function));
            let check = || match definition.and_then(|site| site.function()).map(|syntax| (syntax, syntax.body)) {
                Some((syntax, ast::FunctionBody::Defined(lazy))) => {
                    self.written_body(function, syntax, self.syntax.body(lazy), env).map(Some)
                }
                Some((_, ast::FunctionBody::Deleted)) => Ok(None),
                other => self
                    .defaulted_body(
                        function,
                        env,
                        other.map_or_else(|| self.implied_at(function), |(syntax, _)| syntax.name.at),
                    )
                    .map(Some),
            };
            Ok(self
                .recording(true, || self.apart(Caller::Function(function), env, check))?
                .map(|body| self.alloc(body)))
        })
    }

    fn written_body(
        &self,
        function: &'a Function<'a>,
        syntax: &'a ast::Function<'a>,
        written: &'a ast::Body<'a>,
        env: Env<'a>,
    ) -> Answer<Body<'a>> {
        let (parameters, _, mut env) = self.declare_parameters(syntax.prototype.parameters, env)?;
        if let Some(this) = self.this_type(function, syntax) {
            env = self.scope(env, ScopeKind::This(this));
        }
        let initializers = match function.class().filter(|_| function.key == Key::Constructor) {
            Some(class) => {
                self.member_initializers(class, written.initializers, env, syntax.name.at).unwrap_or_else(|fail| {
                    vec![(
                        Subobject::Whole,
                        Err((fail, ast::Span { start: syntax.name.at, end: written.statement.span.start })),
                    )]
                })
            }
            None => Vec::new(),
        };
        let statement = self.block(env, |block| {
            block.statements.extend(function.kernel_loop().into_iter().flat_map(|own| own.prologue));
            self.statement(written.statement, block)
        });
        if function.deduced.get().is_none()
            && self.prototype(function)?.signature.result.is_untyped()
            && statement.first_failure().is_none()
        {
            function.deduced.set(Some(self.void()));
        }
        Ok(Body { parameters, initializers: self.slice(&initializers), statement })
    }

    /// A statement with a scope of its own.
    fn substatement(&self, syntax: &'a ast::Statement<'a>, env: Env<'a>) -> &'a Statement<'a> {
        self.alloc(self.block(env, |block| self.statement(syntax, block)))
    }

    fn block(&self, env: Env<'a>, fill: impl FnOnce(&mut Block<'a>)) -> Statement<'a> {
        let mut block = Block { statements: Vec::new(), env };
        fill(&mut block);
        if let [only @ Statement::Block(_)] = block.statements[..] {
            only
        } else {
            Statement::Block(self.slice(&block.statements))
        }
    }

    fn statement(&self, syntax: &'a ast::Statement<'a>, block: &mut Block<'a>) {
        match (crate::with_stack(|| self.check_statement(syntax, block)), syntax.kind) {
            (Ok(checked), _) => block.statements.extend(checked),
            (Err(fail), Syntax::Expr(value) | Syntax::Return(Some(value))) => {
                self.fail(fail, syntax.span, std::slice::from_ref(value), block)
            }
            (Err(fail), _) => self.fail(fail, syntax.span, &[], block),
        }
    }

    fn check_statement(&self, syntax: &'a ast::Statement<'a>, block: &mut Block<'a>) -> Answer<Option<Statement<'a>>> {
        let env = block.env;
        let after = |init: Option<&'a ast::Statement<'a>>, rest: &dyn Fn(&mut Block<'a>)| {
            self.block(env, |block| {
                init.into_iter().for_each(|init| self.statement(init, block));
                rest(block);
            })
        };
        Ok(Some(match syntax.kind {
            Syntax::Empty => return Ok(None),
            Syntax::Label => Statement::Label,
            Syntax::Expr(expr) => Statement::Expr(self.discarded(self.expr_for(self.void(), expr, env)?)?),
            Syntax::Declarations(declarations) => {
                declarations.iter().for_each(|declaration| self.local_declaration(declaration, block));
                return Ok(None);
            }
            Syntax::Block(statements) => {
                self.block(env, |block| statements.iter().for_each(|statement| self.statement(statement, block)))
            }
            Syntax::If { condition: None, then, otherwise, .. } => Statement::IfConstant(
                self.substatement(then, env),
                otherwise.map(|otherwise| self.substatement(otherwise, env)),
            ),
            Syntax::If { is_constexpr: true, init, condition: Some(test), then, otherwise } => {
                after(init, &|block| match self
                    .test(test, block, |value| self.condition(value))
                    .and_then(|value| self.evaluate_integer(value))
                {
                    Ok(value) => block.statements.extend(
                        if value != 0 { Some(then) } else { otherwise }
                            .map(|branch| *self.substatement(branch, block.env)),
                    ),
                    Err(fail) => block.statements.push(Statement::Failed(fail, syntax.span)),
                })
            }
            Syntax::If { init, condition: Some(test), then, otherwise, .. } => after(init, &|block| {
                let value = self.test_or_fail(test, block, |value| self.condition(value));
                block.statements.push(Statement::If(
                    value,
                    self.substatement(then, block.env),
                    otherwise.map(|otherwise| self.substatement(otherwise, block.env)),
                ));
            }),
            Syntax::Switch { init, condition, body } => after(init, &|block| {
                let value = self.test_or_fail(condition, block, |value| self.integral_operand(value));
                block.statements.push(Statement::Switch(value, self.substatement(body, block.env)));
            }),
            Syntax::Case(first, last) => {
                Statement::Case(self.constant_integer(first, env)?, self.constant_integer(last.unwrap_or(first), env)?)
            }
            Syntax::Default => Statement::Default,
            Syntax::For { init, condition, step, body } => after(init, &|block| {
                let mut inner = block.env;
                let body = self.block(block.env, |block| {
                    condition.into_iter().for_each(|test| self.leave_unless(test, block));
                    inner = block.env;
                    block.statements.push(*self.substatement(body, inner));
                });
                let step = step.map(|step| {
                    self.expr(step, inner)
                        .and_then(|value| self.discarded(value))
                        .map_or_else(|fail| Statement::Failed(fail, step.span), Statement::Expr)
                });
                block
                    .statements
                    .push(Statement::Loop { body: self.alloc(body), step: step.map(|step| self.alloc(step)) });
            }),
            Syntax::Do(body, condition) => Statement::Loop {
                body: self.substatement(body, env),
                step: Some(self.alloc(self.block(env, |block| self.leave_unless(ast::Test::Expr(condition), block)))),
            },
            Syntax::RangeFor { init, variable, colon, range, body } => after(init, &|block| {
                if let Err(fail) = self.range_for(variable, colon, range, body, block) {
                    block.statements.push(Statement::Failed(fail, syntax.span));
                }
            }),
            Syntax::KernelLoop(own) => self.kernel_loop(own, env),
            Syntax::Break => Statement::Break,
            Syntax::Continue => Statement::Continue,
            Syntax::Goto => Statement::Goto,
            Syntax::Return(value) => self.return_statement(value, env, syntax.span.start)?,
            Syntax::CoReturn(_) => return undecided(syntax.span.start, "coroutines are not followed"),
            Syntax::Try(body, handlers) => Statement::Try(
                syntax.span.start,
                self.substatement(body, env),
                self.slice(&handlers.iter().map(|handler| self.handler(handler, env)).collect::<Vec<_>>()),
            ),
            Syntax::Asm(operands) => Statement::Asm(
                syntax.span.start,
                self.slice(
                    &operands
                        .iter()
                        .map(|&(at, operand)| {
                            Ok((at, operand.map(|operand| self.settled(self.expr(operand, env)?)).transpose()?))
                        })
                        .collect::<Answer<List<_>>>()?,
                ),
            ),
            Syntax::Unknown(at) => return undecided(at, "this statement is not understood"),
        }))
    }

    fn test(
        &self,
        test: ast::Test<'a>,
        block: &mut Block<'a>,
        convert: impl FnOnce(&'a Expr<'a>) -> Answer<&'a Expr<'a>>,
    ) -> Answer<&'a Expr<'a>> {
        match test {
            ast::Test::Expr(expr) => convert(self.expr(expr, block.env)?),
            ast::Test::Variable(declaration) => {
                self.local_declaration(declaration, block);
                let name = Site::new(declaration, block.env)
                    .name()
                    .or_undecided(declaration.span.start, "this condition declares no variable")?;
                let ScopeKind::Local(_, Declared { entity: Entity::Variable(variable), .. }) = block.env.kind else {
                    return self.not_found(name);
                };
                convert(self.variable_expr(variable, block.env, name.at)?)
            }
        }
    }

    /// If the test fails to check, that is recorded and something unknown takes its place.
    fn test_or_fail(
        &self,
        test: ast::Test<'a>,
        block: &mut Block<'a>,
        convert: impl FnOnce(&'a Expr<'a>) -> Answer<&'a Expr<'a>>,
    ) -> &'a Expr<'a> {
        let (ast::Test::Expr(&ast::Expr { span, .. }) | ast::Test::Variable(&ast::Declaration { span, .. })) = test;
        self.test(test, block, convert).unwrap_or_else(|fail| {
            let values = if let ast::Test::Expr(value) = test { std::slice::from_ref(value) } else { &[] };
            self.fail(fail, span, values, block);
            self.stand_in(self.bool(), span.start)
        })
    }

    fn leave_unless(&self, test: ast::Test<'a>, block: &mut Block<'a>) {
        let value = self.test_or_fail(test, block, |value| self.condition(value));
        block.statements.push(Statement::If(value, &Statement::Block(&[]), Some(&Statement::Break)));
    }

    fn handler(&self, handler: &'a ast::Handler<'a>, env: Env<'a>) -> Statement<'a> {
        self.block(env, |block| {
            if let Some(parameter) = handler.parameter {
                let caught = self.type_of(parameter.ty, env).and_then(|ty| {
                    Ok((ty, self.copy_whole(ty, self.stand_in(self.lvalue_reference(ty), parameter.at))?))
                });
                match caught {
                    Ok((ty, value)) => _ = self.declare_hidden(parameter.name, parameter.at, ty, value, block),
                    Err(fail) => block
                        .statements
                        .push(Statement::Failed(fail, ast::Span { start: parameter.at, end: parameter.at + 1 })),
                }
            }
            self.statement(handler.body, block);
        })
    }

    fn return_statement(&self, written: Option<&'a ast::Expr<'a>>, env: Env<'a>, at: At) -> Answer<Statement<'a>> {
        let function = env.function().or_undecided(at, "this `return` is in no function")?;
        let result = self.prototype(function)?.signature.result;
        let value = written.map(|written| self.expr_for(result, written, env)).transpose()?;
        if function.deduced.get().is_none() && result.is_untyped() {
            let declared = function.syntax().or_undecided(at, "this function has no declaration")?.prototype.result;
            let ty = value
                .map_or(Ok(self.void()), |value| self.deduce_placeholder(declared, function.env, value, written))?;
            function.deduced.set(Some(ty));
        }
        let (Some(value), Some(written)) = (value, written) else { return Ok(Statement::Return(None)) };
        Ok(match self.result_type(function)? {
            ty if ty.is_void() => {
                Statement::Block(self.slice(&[Statement::Expr(self.discarded(value)?), Statement::Return(None)]))
            }
            ty => Statement::Return(Some(self.move_initialize(ty, value, written, env)?)),
        })
    }

    /// Copy-initialization that first tries to move from a local variable ([class.copy.elision]).
    pub(super) fn move_initialize(
        &self,
        ty: Ty<'a>,
        value: &'a Expr<'a>,
        written: &'a ast::Expr<'a>,
        env: Env<'a>,
    ) -> Answer<&'a Expr<'a>> {
        if let ExprKind::Variable(variable) = value.kind
            && !matches!(written.kind, ast::ExprKind::Member { .. })
            && matches!(variable.storage, Storage::Automatic | Storage::Parameter)
            && variable.env.get().function() == env.function()
            && (ty.is_class() || value.ty.is_class() && !ty.is_reference())
            && !self.variable_type(variable)?.is_lvalue_reference()
            && self.unrecorded(|| self.copy_initialize(ty, self.as_xvalue(value))).if_valid()?.is_some()
        {
            return self.copy_initialize(ty, self.as_xvalue(value));
        }
        self.copy_initialize(ty, value)
    }

    /// GNU's `({ … })`, whose value is that of its last statement.
    pub(super) fn statement_expr(
        &self,
        statements: &'a [ast::Statement<'a>],
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let (earlier, last) = match statements {
            [earlier @ .., ast::Statement { kind: Syntax::Expr(last), .. }] => (earlier, Some(*last)),
            _ => (statements, None),
        };
        let mut block = Block { statements: Vec::new(), env };
        earlier.iter().for_each(|statement| self.statement(statement, &mut block));
        let value = last.map(|last| match self.settled(self.expr(last, block.env)?)? {
            value if value.ty.is_void() => Ok(value),
            value => self.copy_initialize(self.decayed(value.ty), value),
        });
        let value = value.transpose()?;
        Ok(self.prvalue(
            ExprKind::Statements(self.slice(&block.statements), value),
            value.map_or(self.void(), |value| value.ty),
            at,
        ))
    }
}
