//! Template arguments ([temp.arg]): reading them, matching them with parameters, and adding defaults.

use ast::TemplateParameterKind as Kind;

use crate::sema::declare::has_placeholder;
use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// A template's parameters, and the declarations that may give them defaults.
pub(super) struct Binder<'a> {
    pub parameters: &'a [ast::TemplateParameter<'a>],
    pub sites: &'a [Site<'a>],
    /// An implicit deduction guide, whose parameters come from two templates.
    pub guide: Option<&'a Function<'a>>,
}

impl<'a> Binder<'a> {
    pub fn of(template: &'a Template<'a>) -> Self {
        Self { parameters: template.sites[0].parameters(), sites: template.sites, guide: None }
    }
}

impl<'a> Sema<'a> {
    pub(in crate::sema) fn explicit_arguments(
        &self,
        arguments: Option<&'a [ast::Argument<'a>]>,
        env: Env<'a>,
    ) -> Answer<Explicit<'a>> {
        arguments.map(|arguments| Ok(self.slice(&self.written_arguments(arguments, env)?))).transpose()
    }

    pub(in crate::sema) fn written_arguments(
        &self,
        arguments: &'a [ast::Argument<'a>],
        env: Env<'a>,
    ) -> Answer<List<Written<'a>>> {
        let mut written = List::new();
        let open = |pattern| Written::Ready(Arg::Type(self.intern(Type::Expansion(pattern))));
        for argument in arguments {
            let at = argument.span.start;
            let elements = match (argument.packs, argument.kind) {
                (None, _) => Ok(smallvec![(env, false)]),
                (Some([]), ast::ArgumentKind::Expr(&ast::Expr { kind: ast::ExprKind::Call(_, [length]), .. }))
                    if self.spelling(at) == b"__integer_pack" =>
                {
                    let length = self.expr(length, env).and_then(|length| self.integral_operand(length));
                    length
                        .and_then(|length| self.integer_pack(self.evaluate_integer(length)?, length.ty, at))
                        .map(|pack| written.extend(pack.map(Written::Ready)))
                        .map(|()| List::new())
                }
                (Some(packs), _) => self.expand(packs, at, env),
            };
            if matches!(elements, Err(Fail { kind: FailKind::Dependent, .. })) {
                written.push(open(self.opaque_tokens(argument.span, env)));
                continue;
            }
            for (env, is_open) in elements? {
                written.push(match self.written_argument(argument, env)? {
                    Written::Ready(Arg::Type(pattern)) if is_open => open(pattern),
                    _ if is_open => open(self.opaque_tokens(argument.span, env)),
                    element => element,
                });
            }
        }
        Ok(written)
    }

    pub(in crate::sema) fn written_argument(
        &self,
        argument: &'a ast::Argument<'a>,
        env: Env<'a>,
    ) -> Answer<Written<'a>> {
        let ready = |ty| Written::Ready(Arg::Type(ty));
        let written = match argument.kind {
            ast::ArgumentKind::Type(ty) => self.type_of(ty, env).map(ready),
            ast::ArgumentKind::Expr(expr) if let Some(parameter) = self.parameter_named(expr, env)? => {
                Ok(ready(parameter))
            }
            ast::ArgumentKind::Expr(expr) => self.expr(expr, env).map(Written::Expr),
            ast::ArgumentKind::Name(name) => self.entity_named(name, env, Only::Any).and_then(|entity| match entity {
                Some(Entity::Argument(Arg::Pack(_))) => dependent(name.at),
                Some(Entity::Argument(argument)) => Ok(Written::Ready(argument)),
                Some(Entity::Template(template)) => Ok(Written::Ready(Arg::Template(template))),
                Some(entity) if let Some(ty) = self.entity_type(entity)? => {
                    Ok(match (entity, ty.class().and_then(Class::specializes)) {
                        (Entity::Injected(_), Some((template, _))) => Written::Injected(ty, template),
                        _ => ready(ty),
                    })
                }
                None if let Some(ty) = self.undeclared_type(name, env)? => Ok(ready(ty)),
                _ if name.says_typename => ill_formed(name.at, "this does not name a type"),
                _ => self.name_expr(name, env).map(Written::Expr),
            }),
        };
        written.or_else(|fail| self.or_opaque(Err(fail), argument.span, env).map(ready))
    }

    /// The operand of `sizeof` and its like: a type, or else an expression.
    pub(in crate::sema) fn type_or_expr_type(
        &self,
        operand: &'a ast::Argument<'a>,
        env: Env<'a>,
    ) -> Answer<Result<Ty<'a>, &'a Expr<'a>>> {
        match self.written_argument(operand, env)? {
            Written::Ready(Arg::Type(ty)) | Written::Injected(ty, _) => {
                if ty.is_dependent() {
                    dependent(operand.span.start)
                } else {
                    Ok(Ok(ty))
                }
            }
            Written::Ready(Arg::Value(value, ty)) => Ok(Err(self.argument_expr(value, ty, operand.span.start))),
            Written::Expr(expr) => self.settled(expr).map(Err),
            Written::Ready(_) => ill_formed(operand.span.start, "this is neither a type nor an expression"),
        }
    }

    /// A template parameter's value as an expression.
    pub(in crate::sema) fn argument_expr(&self, value: &'a Constant<'a>, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        match ty.kind() {
            Type::Class(_) => self.lvalue(
                ExprKind::Materialize(self.prvalue(ExprKind::Constant(*value), ty, at)),
                ty.with(Cv::CONST),
                at,
            ),
            Type::Untyped => self.prvalue(ExprKind::Constant(*value), self.size_t(), at),
            _ => self.result(ExprKind::Constant(*value), ty, at),
        }
    }

    /// The argument, where no parameter says what to convert it to.
    pub(super) fn as_it_stands(&self, written: Written<'a>) -> Answer<Arg<'a>> {
        match written {
            Written::Ready(argument) => Ok(argument),
            Written::Injected(ty, _) => Ok(Arg::Type(ty)),
            Written::Expr(expr) => {
                let value = self.rvalue(self.settled(expr)?)?;
                Ok(Arg::Value(self.alloc(self.evaluate(value)?), value.ty))
            }
        }
    }

    fn binder_env(&self, binder: &Binder<'a>, site: Site<'a>, earlier: &[Arg<'a>]) -> Env<'a> {
        match binder.guide {
            Some(guide) => self.function_env(guide, self.slice(earlier)),
            None => self.scope(site.env, ScopeKind::Template(site.parameters(), self.slice(earlier))),
        }
    }

    /// The argument for the parameter that follows those bound to `earlier`, or for its `element`.
    pub(super) fn convert_argument(
        &self,
        binder: &Binder<'a>,
        earlier: &[Arg<'a>],
        element: usize,
        written: Written<'a>,
        at: At,
    ) -> Answer<Arg<'a>> {
        let (syntax, packs, expr) = match (binder.parameters[earlier.len()].kind, written) {
            (Kind::Type(_), Written::Ready(Arg::Type(ty)) | Written::Injected(ty, _)) => return Ok(Arg::Type(ty)),
            (Kind::Template(_), Written::Ready(Arg::Template(template)) | Written::Injected(_, template)) => {
                return Ok(Arg::Template(template));
            }
            (_, Written::Ready(argument)) if argument.is_dependent() => return Ok(argument),
            (Kind::Value(&ast::Type::Fundamental(wanted), _), Written::Ready(argument @ Arg::Value(_, ty)))
                if ty.is(wanted) =>
            {
                return Ok(argument);
            }
            (Kind::Value(syntax, packs), Written::Ready(Arg::Value(value, ty))) => {
                (syntax, packs, self.argument_expr(value, ty, at))
            }
            (Kind::Value(syntax, packs), Written::Expr(expr)) => (syntax, packs, expr),
            _ => return ill_formed(at, "a template argument is of the wrong kind"),
        };
        let mut env = self.binder_env(binder, binder.sites[0], earlier);
        if !packs.is_empty() {
            env = self.scope(env, ScopeKind::Element(packs, element));
        }
        let ty = match self.deduced_template(syntax, env)? {
            Some(template) => self.deduce_class(template, &crate::sema::init::Source::Copy(expr), at)?,
            None if has_placeholder(syntax) => self.deduce_placeholder(syntax, env, expr, None)?,
            None => self.type_of(syntax, env)?,
        };
        let ty = self.adjusted(ty).unqualified();
        if ty.is_dependent() {
            return self.as_it_stands(written);
        }
        if ty.is_void() || ty.is_floating() && !self.is_cxx20() {
            return ill_formed(at, "a template parameter cannot have this type");
        }
        if let (ExprKind::Variable(variable), true) = (expr.kind, has_placeholder(syntax))
            && variable.home == Home::Block
        {
            self.deduced_arguments.borrow_mut().push((ast::Span::token(expr.at), ty));
        }
        let converted = self.copy_initialize(ty, expr)?;
        if self.context.get().is_tentative && self.narrows(expr, ty)? {
            return ill_formed(at, "a template argument does not fit its parameter");
        }
        Ok(Arg::Value(self.alloc(self.evaluate(converted)?), ty))
    }

    /// The names of local constants that have been given for `auto` parameters, each with the type deduced.
    pub fn take_deduced_arguments(&self) -> Vec<(ast::Span, Ty<'a>)> {
        self.deduced_arguments.take()
    }

    fn default_template_argument(&self, binder: &Binder<'a>, earlier: &[Arg<'a>], at: At) -> Answer<Arg<'a>> {
        let default =
            binder.sites.iter().find_map(|site| Some((*site, site.parameters().get(earlier.len())?.default?)));
        let (site, default) = default.or_ill_formed(at, "a template argument is neither given nor deduced")?;
        let env = self.binder_env(binder, site, earlier);
        // Only a function template is a caller in its own head.
        let caller = if site.function().is_some() { self.caller() } else { Caller::None };
        self.within(Context { caller, scope: env, ..self.context.get() }, || {
            self.convert_argument(binder, earlier, 0, self.written_argument(default, env)?, at)
        })
    }

    /// The arguments for as many parameters as `written` reaches. None if an expansion meets a parameter that is no pack.
    pub(super) fn bind_prefix(
        &self,
        binder: &Binder<'a>,
        written: &[Written<'a>],
        at: At,
    ) -> Answer<Option<List<Arg<'a>>>> {
        let mut arguments = List::new();
        for (index, &next) in written.iter().enumerate() {
            if binder.parameters.get(index).is_some_and(|parameter| parameter.is_pack) {
                let elements = written[index..]
                    .iter()
                    .enumerate()
                    .map(|(element, &next)| self.convert_argument(binder, &arguments, element, next, at));
                let elements = elements.collect::<Answer<List<_>>>()?;
                arguments.push(Arg::Pack(self.slice(&elements)));
                break;
            }
            if matches!(next, Written::Ready(argument) if argument.pattern().is_some()) {
                return Ok(None);
            }
            if index == binder.parameters.len() {
                return ill_formed(at, "there are too many template arguments");
            }
            arguments.push(self.convert_argument(binder, &arguments, 0, next, at)?);
        }
        Ok(Some(arguments))
    }

    /// One argument for each parameter.
    pub(super) fn bind(&self, binder: &Binder<'a>, written: &[Written<'a>], at: At) -> Answer<Option<Args<'a>>> {
        let Some(mut arguments) = self.bind_prefix(binder, written, at)? else { return Ok(None) };
        for parameter in &binder.parameters[arguments.len()..] {
            arguments.push(if parameter.is_pack {
                Arg::Pack(&[])
            } else {
                self.default_template_argument(binder, &arguments, at)?
            });
        }
        Ok(Some(self.slice(&arguments)))
    }

    /// Checks what deduction has found, and fills its gaps with defaults.
    pub(super) fn complete(&self, binder: &Binder<'a>, deduced: &[Option<Arg<'a>>], at: At) -> Answer<Args<'a>> {
        let mut arguments = List::new();
        for (parameter, deduced) in binder.parameters.iter().zip(deduced) {
            let check = |(element, &argument): (usize, &Arg<'a>)| match (
                argument,
                self.convert_argument(binder, &arguments, element, Written::Ready(argument), at)?,
            ) {
                (Arg::Value(_, own), Arg::Value(_, wanted)) if own != wanted && !own.is_untyped() => {
                    ill_formed(at, "a deduced value is not of its parameter's type")
                }
                (_, converted) => Ok(converted),
            };
            let argument = match deduced {
                Some(Arg::Pack(elements)) => {
                    Arg::Pack(self.slice(&elements.iter().enumerate().map(check).collect::<Answer<List<_>>>()?))
                }
                Some(argument) => check((0, argument))?,
                None if parameter.is_pack => Arg::Pack(&[]),
                None => self.default_template_argument(binder, &arguments, at)?,
            };
            arguments.push(argument);
        }
        Ok(self.slice(&arguments))
    }
}
