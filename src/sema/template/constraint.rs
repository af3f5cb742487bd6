//! Constraints ([temp.constr]): satisfaction, requires-expressions and subsumption.

use std::hash::{BuildHasher, Hash, Hasher};

use super::argument::Binder;
use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// The most clauses that a normal form may have.
const MAX_CLAUSES: usize = 1 << 12;

/// An expression's place, and what its parameters are mapped to.
type Atom<'a> = (At, Ty<'a>);

enum Normal<'a> {
    Atom(Atom<'a>),
    /// A conjunction if the flag is set, and else a disjunction.
    Junction(bool, Vec<Normal<'a>>),
}

impl<'a> Normal<'a> {
    /// The clauses of the conjunctive normal form.
    fn clauses(&self) -> Option<Vec<Vec<Atom<'a>>>> {
        match self {
            Self::Atom(atom) => Some(vec![vec![*atom]]),
            Self::Junction(true, operands) => {
                Some(operands.iter().map(Self::clauses).collect::<Option<Vec<_>>>()?.concat())
            }
            Self::Junction(false, operands) => {
                operands.iter().try_fold(vec![Vec::new()], |all: Vec<Vec<_>>, operand| {
                    let own = operand.clauses().filter(|own| own.len() * all.len() <= MAX_CLAUSES)?;
                    Some(all.iter().flat_map(|a| own.iter().map(move |b| [&a[..], b].concat())).collect())
                })
            }
        }
    }

    /// Whether it cannot hold unless one of the atoms does.
    fn implies(&self, clause: &[Atom<'a>]) -> bool {
        match self {
            Self::Atom(atom) => clause.contains(atom),
            Self::Junction(true, operands) => operands.iter().any(|operand| operand.implies(clause)),
            Self::Junction(false, operands) => operands.iter().all(|operand| operand.implies(clause)),
        }
    }
}

impl<'a> Sema<'a> {
    /// [temp.constr.op]. A failure to substitute makes an atomic constraint false.
    pub(in crate::sema) fn satisfies(
        &self,
        constraint: &'a ast::Expr<'a>,
        caller: Caller<'a>,
        env: Env<'a>,
    ) -> Answer<bool> {
        let satisfies = |operand| crate::with_stack(|| self.satisfies(operand, caller, env));
        match constraint.kind {
            ast::ExprKind::Paren(inner) => satisfies(inner),
            ast::ExprKind::Binary(Operator::And, left, right) => Ok(satisfies(left)? && satisfies(right)?),
            ast::ExprKind::Binary(Operator::Or, left, right) => Ok(satisfies(left)? || satisfies(right)?),
            _ => {
                Ok(self.tentatively(caller, env, || self.constant_condition(constraint, env)).if_valid()? == Some(true))
            }
        }
    }

    /// The concept and arguments of a type-constraint that is applied to `subject`.
    fn type_constraint(
        &self,
        name: &'a ast::Name<'a>,
        subject: Arg<'a>,
        env: Env<'a>,
    ) -> Answer<(&'a Template<'a>, List<Written<'a>>)> {
        let found = self.lookup_in(self.qualifier(name, env)?, name.key(), name.at, env, Only::Any)?;
        let Some(Entity::Template(concept)) = found.first().map(|declared| declared.entity) else {
            return undecided(name.at, "this names no concept");
        };
        let mut written = self.written_arguments(name.arguments.unwrap_or_default(), env)?;
        written.insert(0, Written::Ready(subject));
        Ok((concept, written))
    }

    fn meets(&self, name: &'a ast::Name<'a>, subject: Arg<'a>, env: Env<'a>) -> Answer<bool> {
        let value = self.tentatively(Caller::None, env, || {
            self.type_constraint(name, subject, env)
                .and_then(|(concept, written)| self.template_id(concept, &written, name.at))
        });
        Ok(matches!(value.if_valid()?, Some(Entity::Argument(Arg::Value(Constant::Integer(1), _)))))
    }

    pub(super) fn head_is_satisfied(
        &self,
        head: Option<&'a ast::TemplateHead<'a>>,
        arguments: Args<'a>,
        env: Env<'a>,
    ) -> Answer<bool> {
        let Some(head) = head else { return Ok(true) };
        for (index, parameter) in head.parameters.iter().enumerate() {
            let ast::TemplateParameterKind::Type(Some(name)) = parameter.kind else { continue };
            for subject in flatten(&arguments[index..=index]) {
                if !self.meets(name, subject, env)? {
                    return Ok(false);
                }
            }
        }
        head.requires.map_or(Ok(true), |clause| self.satisfies(clause, Caller::None, env))
    }

    /// Whether a function's trailing requires-clause holds.
    pub(in crate::sema) fn is_satisfied(&self, function: &'a Function<'a>) -> Answer<bool> {
        let Some(clause) = function.syntax().and_then(|syntax| syntax.requires) else { return Ok(true) };
        self.satisfies(
            clause,
            Caller::Function(function),
            self.scope(self.prototype(function)?.env, ScopeKind::Complete),
        )
    }

    /// The same before the function's type is formed. None if the clause needs that.
    pub(super) fn clause_is_satisfied_early(&self, function: &'a Function<'a>) -> Answer<Option<bool>> {
        let Some((syntax, clause)) = function.syntax().and_then(|syntax| Some((syntax, syntax.requires?))) else {
            return Ok(Some(true));
        };
        let is_parameter = |(name, _)| syntax.prototype.parameters.iter().any(|parameter| parameter.name == name);
        if self.leading_names(clause.span).any(is_parameter) {
            return Ok(None);
        }
        let env = self
            .this_type(function, syntax)
            .map_or(function.env, |this| self.scope(function.env, ScopeKind::This(this)));
        self.satisfies(clause, Caller::Function(function), self.scope(env, ScopeKind::Complete)).map(Some)
    }

    /// [expr.prim.req]
    pub(in crate::sema) fn requires(
        &self,
        parameters: &'a [ast::Parameter<'a>],
        requirements: &'a [ast::Requirement<'a>],
        env: Env<'a>,
    ) -> Answer<bool> {
        let all = self.tentatively(self.caller(), env, || {
            let (.., env) = self.declare_parameters(parameters, env)?;
            requirements.iter().try_fold(true, |all, requirement| Ok(all && self.is_met(requirement, env)?))
        });
        Ok(all.if_valid()? == Some(true))
    }

    fn is_met(&self, requirement: &'a ast::Requirement<'a>, env: Env<'a>) -> Answer<bool> {
        match *requirement {
            ast::Requirement::Type(ty) if self.type_of(ty, env)?.is_dependent() => dependent(0),
            ast::Requirement::Type(_) => Ok(true),
            ast::Requirement::Nested(constraint) => self.satisfies(constraint, self.caller(), env),
            ast::Requirement::Expr { expr, noexcept, concept } => {
                let expr = self.settled(self.expr(expr, env)?)?;
                let has_type = concept
                    .map_or(Ok(true), |name| self.meets(name, Arg::Type(self.declared_type(expr, None)?), env))?;
                Ok(has_type && !(noexcept && self.may_throw(expr)?))
            }
        }
    }

    /// [temp.constr.normal]
    fn normalize(&self, constraint: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<Normal<'a>> {
        match constraint.kind {
            ast::ExprKind::Paren(inner) => return self.normalize(inner, env),
            ast::ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                return Ok(Normal::Junction(
                    operator == Operator::And,
                    vec![self.nested(left.at, || self.normalize(left, env))?, self.normalize(right, env)?],
                ));
            }
            ast::ExprKind::Name(name) if let Some(arguments) = name.arguments => {
                let found = self
                    .qualifier(name, env)
                    .and_then(|qualifier| self.lookup_in(qualifier, name.key(), name.at, env, Only::Any))
                    .unwrap_or_default();
                if let Some(Entity::Template(concept)) = found.first().map(|declared| declared.entity)
                    && let Some(normal) =
                        self.normalize_concept(concept, &self.written_arguments(arguments, env)?, name.at)?
                {
                    return Ok(normal);
                }
            }
            _ => {}
        }
        Ok(Normal::Atom((constraint.span.start, self.opaque_tokens(constraint.span, env))))
    }

    fn normalize_concept(
        &self,
        concept: &'a Template<'a>,
        written: &[Written<'a>],
        at: At,
    ) -> Answer<Option<Normal<'a>>> {
        let site = concept.sites[0];
        let ast::DeclarationKind::Concept { constraint, .. } = site.declaration.kind else { return Ok(None) };
        let Some(arguments) = self.bind(&Binder::of(concept), written, at)? else { return Ok(None) };
        self.nested(at, || {
            self.normalize(constraint, self.scope(site.env, ScopeKind::Template(site.parameters(), arguments)))
        })
        .map(Some)
    }

    /// The conjunction of a declaration's associated constraints.
    fn associated_constraints(&self, site: Site<'a>) -> Answer<Vec<Normal<'a>>> {
        let placeholders = self.placeholders(site.parameters());
        let env = self.scope(site.env, ScopeKind::Template(site.parameters(), placeholders));
        let mut all = Vec::new();
        for (parameter, subject) in site.parameters().iter().zip(flatten(placeholders)) {
            if let ast::TemplateParameterKind::Type(Some(name)) = parameter.kind {
                let (concept, written) =
                    self.type_constraint(name, subject.pattern().map_or(subject, Arg::Type), env)?;
                all.extend(self.normalize_concept(concept, &written, name.at)?);
            }
        }
        for clause in [site.head.and_then(|head| head.requires), site.function().and_then(|syntax| syntax.requires)]
            .into_iter()
            .flatten()
        {
            all.push(self.normalize(clause, env)?);
        }
        Ok(all)
    }

    /// [temp.constr.order]
    pub(super) fn site_is_more_constrained(&self, one: Site<'a>, other: Site<'a>) -> Answer<bool> {
        let [own, others] =
            [one, other].map(|site| self.apart(Caller::None, site.env, || self.associated_constraints(site)));
        let (own, others) = (own?, others?);
        if own.is_empty() || others.is_empty() {
            return Ok(!own.is_empty());
        }
        let (own, others) = (Normal::Junction(true, own), Normal::Junction(true, others));
        let subsumes = |p: &Normal<'a>, q: &Normal<'a>| {
            let clauses = q
                .clauses()
                .or_undecided(one.declaration.span.start, "these constraints have more clauses than the limit")?;
            Ok(clauses.iter().all(|clause| p.implies(clause)))
        };
        Ok(subsumes(&own, &others)? && !subsumes(&others, &own)?)
    }

    pub(in crate::sema) fn is_more_constrained(&self, one: &'a Function<'a>, other: &'a Function<'a>) -> Answer<bool> {
        one.site.zip(other.site).map_or(Ok(false), |(one, other)| self.site_is_more_constrained(one, other))
    }

    /// A hash of what tells two functions of one type apart: their template heads and constraints.
    pub(in crate::sema) fn fingerprint(&self, function: &'a Function<'a>) -> Answer<u64> {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        let env = self.prototype(function)?.env;
        let Some(site) = function.site else { return Ok(0) };
        for parameter in site.parameters() {
            match parameter.kind {
                ast::TemplateParameterKind::Value(ty, []) => {
                    self.tentatively(Caller::None, env, || self.type_of(ty, env)).ok().hash(&mut hasher)
                }
                ast::TemplateParameterKind::Type(Some(name)) => self.opaque_tokens(name.span, env).hash(&mut hasher),
                _ => {}
            }
        }
        for clause in [site.head.and_then(|head| head.requires), site.function().and_then(|syntax| syntax.requires)]
            .into_iter()
            .flatten()
        {
            self.opaque_tokens(clause.span, env).hash(&mut hasher);
        }
        Ok(hasher.finish())
    }
}
