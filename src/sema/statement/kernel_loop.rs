//! `#pragma hdpp kernel for`: the clauses and headers run where they stand, and the innermost body becomes a lambda.
//!
//! Invariant: a loop either becomes such a lambda or leaves a fault, unless it depends on a template parameter. One
//! with a fault in its clauses or headers is checked as the serial loop that it also is.

use ast::{ClauseKind, Combiner, Span};

use super::Block;
use super::nest::{Header, jumps};
use crate::sema::init::Source;
use crate::sema::prelude::*;

/// How many loops may be collapsed.
const MAX_LEVELS: i128 = 32;

pub(super) enum Unfit {
    Fault(LoopFault),
    Failed(Fail),
}

impl From<Fail> for Unfit {
    fn from(fail: Fail) -> Self {
        Self::Failed(fail)
    }
}

pub(super) fn unfit<T>(rule: LoopRule, at: At, message: impl Into<String>) -> Result<T, Unfit> {
    Err(Unfit::Fault(LoopFault { rule, at, message: message.into() }))
}

/// The parts of a loop so far.
#[derive(Default)]
pub(super) struct Parts<'a> {
    pub levels: Vec<Level>,
    /// The names that change from one iteration to the next.
    pub varying: Vec<Symbol>,
    pub counters: Vec<&'a Variable<'a>>,
    pub ranges: Vec<&'a Expr<'a>>,
    pub reductions: Vec<(&'a Variable<'a>, Combiner)>,
    pub privates: Vec<(&'a Variable<'a>, bool)>,
    pub prologue: Vec<Statement<'a>>,
}

impl<'a> Sema<'a> {
    /// Those of all the loops that have been checked.
    pub fn loop_faults(&self) -> Vec<LoopFault> {
        self.loop_faults.borrow().clone()
    }

    pub(super) fn kernel_loop(&self, syntax: &'a ast::KernelLoop<'a>, env: Env<'a>) -> Statement<'a> {
        let mut block = Block { statements: Vec::new(), env };
        let fault = match self.offloaded(syntax, &mut block) {
            Ok(()) => return Statement::Block(self.slice(&block.statements)),
            Err(Unfit::Fault(fault)) => Some(fault),
            Err(Unfit::Failed(Fail { kind: FailKind::Dependent, .. })) => None,
            Err(Unfit::Failed(Fail { why, at, .. })) => {
                let at =
                    if (syntax.pragma.start..syntax.nest.span.end).contains(&at) { at } else { syntax.pragma.start };
                Some(LoopFault {
                    rule: LoopRule::Unchecked,
                    at,
                    message: format!("this loop cannot be checked: {why}"),
                })
            }
        };
        self.loop_faults.borrow_mut().extend(fault);
        *self.substatement(syntax.nest, env)
    }

    fn offloaded(&self, syntax: &'a ast::KernelLoop<'a>, block: &mut Block<'a>) -> Result<(), Unfit> {
        let (pragma, outer, mut parts) = (syntax.pragma.start, block.env, Parts::default());
        let Some(clauses) = syntax.clauses else {
            let for_openmp = "the device has only the built-in reductions, of whole variables";
            return unfit(
                LoopRule::Clause,
                pragma,
                if syntax.is_openmp { for_openmp } else { "these clauses are not understood" },
            );
        };
        let mut depth = 1;
        for (position, clause) in clauses.iter().enumerate() {
            let is_repeated = clauses[..position].iter().any(|earlier| earlier.kind == clause.kind);
            match clause.kind {
                ClauseKind::Reduction(combiner) => {
                    let reduce = |name| self.reduction(name, combiner, syntax.is_openmp, block, &mut parts);
                    clause.operands.iter().try_for_each(reduce)?
                }
                ClauseKind::Private | ClauseKind::FirstPrivate => {}
                _ if is_repeated => return unfit(LoopRule::Clause, pragma, "a clause is given twice"),
                ClauseKind::Collapse => depth = self.collapse_depth(&clause.operands[0], outer)?,
                ClauseKind::When => {
                    block.statements.push(Statement::Expr(self.discarded(self.expr(&clause.operands[0], outer)?)?))
                }
                kind => {
                    block.statements.push(Statement::Expr(self.launch_operand(kind, &clause.operands[0], outer)?))
                }
            }
        }
        let mut body = syntax.nest;
        for level in 0..depth {
            let Some(header) = Header::of(body) else {
                let message =
                    format!("`collapse({depth})` needs as many loops with nothing between them, but has {level}");
                return unfit(LoopRule::Nest, pragma, message);
            };
            self.level(&header, block, &mut parts)?;
            body = header.body;
        }
        if let Some(&(own, _)) = parts.reductions.iter().find(|(own, _)| parts.varying.contains(&own.name)) {
            return unfit(LoopRule::Reduction, own.at, "a loop's own variable cannot be a reduction variable");
        }
        self.loop_faults.borrow_mut().extend(jumps(&self.syntax, body));
        for clause in clauses.iter().filter(|own| matches!(own.kind, ClauseKind::Private | ClauseKind::FirstPrivate)) {
            let is_copy = clause.kind == ClauseKind::FirstPrivate;
            clause.operands.iter().try_for_each(|name| self.private(name, is_copy, outer, &mut parts))?;
        }
        let checked = self.alloc(KernelLoop {
            syntax,
            levels: self.slice(&parts.levels),
            counters: self.slice(&parts.counters),
            reductions: self.slice(&parts.reductions),
            privates: self.slice(&parts.privates),
            ranges: self.slice(&parts.ranges),
            prologue: self.slice(&parts.prologue),
        });
        let env =
            checked.own_variables().fold(block.env, |env, own| self.with_local(env, own.name, Entity::Variable(own)));
        let span = Span { start: pragma, end: body.span.end };
        let closure = self.closure(self.syntax.lambda_around(body, pragma), span, env, Some(checked))?;
        block.statements.push(Statement::Expr(self.discarded(closure)?));
        Ok(())
    }

    fn collapse_depth(&self, syntax: &'a ast::Expr<'a>, env: Env<'a>) -> Result<i128, Unfit> {
        match self.constant_integer(syntax, env).if_valid()? {
            Some(depth @ 1..=MAX_LEVELS) => Ok(depth),
            Some(depth) => {
                unfit(LoopRule::Depth, syntax.at, format!("the depth is {depth}, but must be from 1 to {MAX_LEVELS}"))
            }
            None => unfit(LoopRule::Depth, syntax.at, "the depth must be a constant integer"),
        }
    }

    fn launch_operand(&self, kind: ClauseKind, syntax: &'a ast::Expr<'a>, env: Env<'a>) -> Result<&'a Expr<'a>, Unfit> {
        let value = self.expr(syntax, env)?;
        if kind == ClauseKind::Stream {
            return match value.ty.is_arithmetic() && !value.is_null_constant() {
                true => unfit(LoopRule::Clause, syntax.at, "`stream` takes a `cudaStream_t`"),
                false if value.ty.is_scalar() => Ok(self.rvalue(value)?),
                false => Ok(self.discarded(value)?),
            };
        }
        match self.unary(Operator::Plus, value, env, syntax.at).if_valid()?.filter(|value| value.ty.is_integral()) {
            Some(value) if !self.evaluate_integer(value).is_ok_and(|count| count <= 0) => Ok(value),
            _ => unfit(LoopRule::Clause, syntax.at, "`grid` and `block` take a positive integer"),
        }
    }

    /// Each iteration has its own. A counter is private in any case.
    fn private(
        &self,
        syntax: &'a ast::Expr<'a>,
        is_copy: bool,
        env: Env<'a>,
        parts: &mut Parts<'a>,
    ) -> Result<(), Unfit> {
        let (at, name) = (syntax.at, self.syntax.unit.tokens[syntax.at as usize].sym);
        if parts.varying.contains(&name) {
            return Ok(());
        }
        let ty = self.expr(syntax, env)?.ty;
        self.size_of(ty, at)?;
        let original = self.stand_in(self.lvalue_reference(ty.innermost().unqualified()), at);
        let source = if is_copy { Source::Parens([original].into_iter().collect()) } else { Source::None };
        let element = self.initialize(original.ty, &source, at)?;
        parts.prologue.push(Statement::Declare(self.invent_variable(
            name,
            at,
            Storage::Automatic,
            env,
            ty,
            Some(element),
        )));
        parts.privates.push((self.invent_variable(name, at, Storage::Automatic, env, ty, None), is_copy));
        Ok(())
    }

    /// OpenMP may have a combiner of the user's for a class, and takes any number for a truth value.
    fn reduction(
        &self,
        syntax: &'a ast::Expr<'a>,
        combiner: Combiner,
        is_openmp: bool,
        block: &mut Block<'a>,
        parts: &mut Parts<'a>,
    ) -> Result<(), Unfit> {
        let (env, at) = (block.env, syntax.at);
        let (result, name) = (self.expr(syntax, env)?, self.syntax.unit.tokens[at as usize].sym);
        let (ty, spelled) = (result.ty, String::from_utf8_lossy(self.text(name)));
        if !result.is_lvalue() || !ty.is_object() || ty.is_const() {
            return unfit(LoopRule::Reduction, at, format!("`{spelled}` is no variable that a reduction could assign"));
        } else if parts.reductions.iter().any(|(known, _)| known.name == name) {
            return unfit(LoopRule::Reduction, at, format!("`{spelled}` is in two reductions"));
        }
        let own = self.invent_variable(name, at, Storage::Automatic, env, ty, None);
        let combine = |value| self.combination(combiner, value, env, at).if_valid();
        let partial = self.lvalue(ExprKind::Variable(own), ty, at);
        let suits = match combiner {
            _ if is_openmp && !ty.is_arithmetic() => false,
            Combiner::All | Combiner::Any if is_openmp => true,
            _ => self.suits(combiner, ty, at)?,
        };
        let Some((on_host, on_device)) = combine(result)?.zip(combine(partial)?).filter(|_| suits) else {
            let (operator, ty) = (combiner.spelling(), self.show_type(ty));
            return unfit(LoopRule::Reduction, at, format!("`{operator}` does not suit `{spelled}`, of type `{ty}`"));
        };
        block.statements.push(Statement::Expr(on_host));
        parts.prologue.push(Statement::Expr(on_device));
        parts.reductions.push((own, combiner));
        Ok(())
    }

    /// Partial results travel as bytes, and a sum or a product starts from `T()` or `T(1)`.
    fn suits(&self, combiner: Combiner, ty: Ty<'a>, at: At) -> Answer<bool> {
        let is_bool = ty.is(Fundamental::Bool);
        if let Some(class) = ty.class() {
            let one = (combiner == Combiner::Product).then(|| self.integer(1, self.int(), at));
            let start = self.unrecorded(|| self.initialize(ty, &Source::Parens(one.into_iter().collect()), at));
            let starts =
                !matches!(combiner, Combiner::Sum | Combiner::Product | Combiner::Xor) || start.if_valid()?.is_some();
            return Ok(starts && self.is_trivial(self.destructor(class)?)? && !self.is_dynamic(class)?);
        }
        Ok(match combiner {
            Combiner::Sum | Combiner::Product => ty.is_arithmetic() && !is_bool,
            Combiner::Min | Combiner::Max => ty.is_scalar(),
            Combiner::And | Combiner::Or | Combiner::Xor => ty.is_integral_or_enum(),
            Combiner::All | Combiner::Any => is_bool,
        })
    }

    /// What joins two partial results, as `runtime_loops.h` has it.
    fn combination(&self, combiner: Combiner, value: &'a Expr<'a>, env: Env<'a>, at: At) -> Answer<&'a Expr<'a>> {
        let apply = |operator, right| self.binary(operator, value, right, env, at);
        let (compound, plain) = combiner.operators();
        let joined = match compound.map(|operator| apply(operator, value).if_valid()).transpose()?.flatten() {
            Some(joined) => joined,
            None if plain == Operator::Less => {
                self.binary(Operator::Comma, apply(plain, value)?, apply(Operator::Assign, value)?, env, at)?
            }
            None => apply(Operator::Assign, apply(plain, value)?)?,
        };
        self.discarded(joined)
    }

    /// Fails with the first failure among the statements that it adds.
    pub(super) fn init_of_level(&self, init: Option<&'a ast::Statement<'a>>, block: &mut Block<'a>) -> Answer<()> {
        let known = block.statements.len();
        init.into_iter().for_each(|init| self.statement(init, block));
        block.statements[known..].iter().find_map(Statement::first_failure).map_or(Ok(()), Err)
    }
}
