//! A function's type and properties ([dcl.fct]).

use super::has_placeholder;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// For a function template, the pattern to deduce from.
    pub fn prototype(&self, function: &'a Function<'a>) -> Answer<&'a Prototype<'a>> {
        self.memo(&function.prototype, function.at, || {
            let env = match function.site {
                Some(site) if function.is_template() => {
                    self.function_env(function, self.placeholders(site.parameters()))
                }
                _ => function.env,
            };
            let caller = if function.is_template() { Caller::Function(function) } else { Caller::None };
            self.apart(caller, env, || self.prototype_in(function, env))
        })
    }

    /// The prototype of `function`'s first declaration, as it reads in `env`.
    pub(in crate::sema) fn prototype_in(&self, function: &'a Function<'a>, env: Env<'a>) -> Answer<&'a Prototype<'a>> {
        let syntax = function.syntax().or_undecided(function.at, "this function has no declaration")?;
        self.read_prototype(syntax.prototype, env, self.this_type(function, syntax))
    }

    /// The type of `*this`. In a lambda, `this` is that of the function around it.
    pub(in crate::sema) fn this_type(&self, function: &'a Function<'a>, syntax: &ast::Function) -> Option<Ty<'a>> {
        let has_this = (function.takes_object() || function.key == Key::Constructor) && !function.is_lambda();
        function.class().filter(|_| has_this).map(|class| self.class_type(class).with(syntax.prototype.cv))
    }

    /// Reads the types in the order in which they are written, as substitution must ([temp.deduct]).
    pub(in crate::sema) fn read_prototype(
        &self,
        syntax: &'a ast::Prototype<'a>,
        env: Env<'a>,
        this: Option<Ty<'a>>,
    ) -> Answer<&'a Prototype<'a>> {
        let read_result =
            |env| if has_placeholder(syntax.result) { Ok(self.untyped()) } else { self.type_of(syntax.result, env) };
        let leading = (!syntax.is_trailing).then(|| read_result(env)).transpose()?;
        let (parameters, positions, mut env) = self.declare_parameters(syntax.parameters, env)?;
        if let Some(this) = this {
            env = self.scope(env, ScopeKind::This(this));
        }
        let result = leading.map_or_else(|| read_result(env), Ok)?;
        if result.is_array() || result.is_function() {
            return ill_formed(
                parameters.first().map_or(0, |parameter| parameter.at),
                "a function cannot return an array or a function",
            );
        }
        let types = parameters
            .iter()
            .map(|parameter| Ok(self.variable_type(parameter)?.unqualified()))
            .collect::<Answer<List<_>>>()?;
        let signature = Signature {
            variadic: syntax.variadic,
            cv: syntax.cv,
            ref_qualifier: syntax.ref_qualifier,
            ..self.signature(result, &types)
        };
        Ok(self.alloc(Prototype { signature, parameters, positions, env }))
    }

    /// The parameters with their packs expanded, the index of each one's declaration, and their scope.
    pub(in crate::sema) fn declare_parameters(
        &self,
        written: &'a [ast::Parameter<'a>],
        mut env: Env<'a>,
    ) -> Answer<(&'a [&'a Variable<'a>], &'a [usize], Env<'a>)> {
        let (mut parameters, mut positions) = (List::new(), List::new());
        for (position, syntax) in written.iter().enumerate() {
            let read = |env| match self.type_of(syntax.ty, env)? {
                ty if ty.is_void() => ill_formed(syntax.at, "a parameter cannot be `void`"),
                ty => Ok(self.adjusted(ty)),
            };
            let types: List<Ty> = match syntax.packs {
                None => smallvec![read(env)?],
                Some(packs) => self.expand_types(packs, syntax.at, env, |env| {
                    read(env).map(|ty| if ty.is_dependent() { ty.unqualified() } else { ty })
                })?,
            };
            let first = parameters.len();
            parameters.extend(
                types.iter().map(|&ty| self.invent_variable(syntax.name, syntax.at, Storage::Parameter, env, ty, None)),
            );
            parameters[first..].iter().for_each(|parameter| parameter.written.set(Some(syntax.ty)));
            positions.resize(parameters.len(), position);
            let entity = if syntax.packs.is_some() {
                Entity::Variables(self.slice(&parameters[first..]))
            } else {
                Entity::Variable(parameters[first])
            };
            env = self.with_local(env, syntax.name, entity);
        }
        Ok((self.slice(&parameters), self.slice(&positions), env))
    }

    pub fn parameter_types(&self, function: &'a Function<'a>) -> Answer<&'a [Ty<'a>]> {
        Ok(self.prototype(function)?.signature.parameters)
    }

    /// A result that is to be deduced has the body checked.
    pub fn result_type(&self, function: &'a Function<'a>) -> Answer<Ty<'a>> {
        let declared = self.prototype(function)?.signature.result;
        if !declared.is_untyped() {
            return Ok(declared);
        }
        if function.deduced.get().is_none() {
            if function.body.is_running() {
                return ill_formed(function.at, "the result is used before it is deduced");
            }
            let body = self
                .body(function)?
                .or_ill_formed(function.at, "the result is deduced from a body that is not there")?;
            if function.deduced.get().is_none() {
                return Err(body.statement.first_failure().unwrap_or(Fail {
                    kind: FailKind::Undecided,
                    why: "the result cannot be deduced",
                    at: function.at,
                }))
                .hard();
            }
        }
        Ok(function.deduced.get().unwrap_or(declared))
    }

    pub fn function_type(&self, function: &'a Function<'a>) -> Answer<Ty<'a>> {
        let (result, noexcept) = (self.result_type(function)?, self.is_noexcept(function)?.into());
        Ok(self.intern(Type::Function(Signature { result, noexcept, ..self.prototype(function)?.signature })))
    }

    pub(in crate::sema) fn is_noexcept(&self, function: &'a Function<'a>) -> Answer<bool> {
        self.memo(&function.noexcept, function.at, || {
            match (function.origin, function.syntax().map(|syntax| syntax.prototype.noexcept)) {
                (FunctionOrigin::Inherited(base), _) => self.is_noexcept(base),
                (FunctionOrigin::LambdaConversion(_), _) => Ok(true),
                (_, None | Some(ast::Condition::Absent))
                    if function.is_defaulted() || function.key == Key::Destructor =>
                {
                    self.is_implicitly_noexcept(function)
                }
                (_, None | Some(ast::Condition::Absent)) => {
                    Ok(matches!(function.key, Key::Operator(Operator::Delete | Operator::DeleteArray)))
                }
                (_, Some(condition)) => {
                    let env = self.scope(self.prototype(function)?.env, ScopeKind::Complete);
                    self.apart(Caller::Function(function), env, || self.holds(condition, env))
                }
            }
        })
    }

    pub(in crate::sema) fn is_explicit(&self, function: &'a Function<'a>) -> Answer<bool> {
        let Some(syntax) = function.syntax() else { return Ok(false) };
        match syntax.explicit {
            ast::Condition::If(_) if function.is_template() => Ok(false),
            ast::Condition::If(operand) => self.tentatively(Caller::Function(function), function.env, || {
                self.constant_condition(operand, function.env)
            }),
            condition => self.holds(condition, function.env),
        }
    }

    /// A lambda or a defaulted member is `constexpr` if it can be, which evaluation finds out.
    pub fn is_constexpr(&self, function: &'a Function<'a>) -> Answer<bool> {
        let is_written = |site: Site<'a>| {
            site.function()
                .is_some_and(|syntax| syntax.specifiers.intersects(Specifier::CONSTEXPR | Specifier::CONSTEVAL))
        };
        Ok(match function.origin {
            FunctionOrigin::Inherited(base) => self.is_constexpr(base)?,
            FunctionOrigin::LambdaConversion(_) => true,
            _ => {
                function.site.is_some_and(is_written)
                    || function.is_defaulted()
                    || function.is_lambda()
                    || self.function_definition(function)?.is_some_and(is_written)
            }
        })
    }

    /// The declaration that gives the parameter at `index` a default, and that default.
    fn default_of(&self, function: &'a Function<'a>, index: usize) -> Answer<Option<(Site<'a>, &'a ast::Expr<'a>)>> {
        let position = self.prototype(function)?.positions[index];
        let default = |site: &Site<'a>| Some((*site, site.function()?.prototype.parameters.get(position)?.default?));
        if let Some(found) = function.site.as_ref().and_then(default) {
            return Ok(Some(found));
        }
        // Only a function that is no template can gain defaults later.
        let may_gain = matches!((function.origin, function.home), (FunctionOrigin::Declared, Home::Namespace(_)))
            && !function.is_template();
        Ok(if may_gain { self.declarations(function)?.iter().find_map(default) } else { None })
    }

    /// Whether a call may leave out the parameters from `count` on.
    pub(in crate::sema) fn has_defaults_from(&self, function: &'a Function<'a>, count: usize) -> Answer<bool> {
        for (index, ty) in self.parameter_types(function)?.iter().enumerate().skip(count) {
            if ty.pattern().is_none() && self.default_of(function, index)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(in crate::sema) fn default_argument(
        &self,
        function: &'a Function<'a>,
        index: usize,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let (site, written) = self.default_of(function, index)?.or_ill_formed(at, "there are too few arguments")?;
        let ty = self.parameter_types(function)?[index];
        let env =
            self.scope(if function.specializes().is_some() { function.env } else { site.env }, ScopeKind::Complete);
        // Only an instantiation reads it on the function's behalf.
        let caller = if env.is_templated() { Caller::Function(function) } else { Caller::None };
        let value =
            self.nested(at, || self.apart(caller, env, || self.copy_initialize(ty, self.expr(written, env)?)))?;
        Ok(self.alloc(Expr { kind: ExprKind::DefaultArgument(value), at, start: at, syntax: Some(written), ..*value }))
    }

    pub(in crate::sema) fn global_function(&self, name: &[u8]) -> Option<&'a Function<'a>> {
        let key = Key::Identifier(self.syntax.unit.sources.names.find(name)?);
        self.entities(Home::Namespace(NamespaceId::default()), key)
            .ok()?
            .iter()
            .find_map(|declared| declared.function().filter(|function| !function.is_template()))
    }
}

impl<'a> Declared<'a> {
    pub fn function(&self) -> Option<&'a Function<'a>> {
        if let Entity::Function(function) = self.entity { Some(function) } else { None }
    }
}
