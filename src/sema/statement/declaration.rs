//! Declarations in a block ([stmt.dcl]), structured bindings among them ([dcl.struct.bind]).

use ast::DeclarationKind as Kind;

use super::Block;
use crate::sema::init::Source;
use crate::sema::lookup::{Only, Qualifier};
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(super) fn local_declaration(&self, declaration: &'a ast::Declaration<'a>, block: &mut Block<'a>) {
        if let Err(fail) = self.declare_local(declaration, None, block) {
            let values = if let Kind::Variable(own) = declaration.kind { own.initializer.expressions() } else { &[] };
            self.fail(fail, declaration.span, values, block);
        }
    }

    /// `given` initializes a variable that has no initializer of its own, as that of a range-based `for`.
    pub(super) fn declare_local(
        &self,
        declaration: &'a ast::Declaration<'a>,
        given: Option<&'a Expr<'a>>,
        block: &mut Block<'a>,
    ) -> Answer<()> {
        let env = block.env;
        match declaration.kind {
            Kind::Variable(syntax) => {
                let is_static =
                    syntax.specifiers.intersects(Specifier::STATIC | Specifier::EXTERN | Specifier::THREAD_LOCAL);
                let variable = self.new_variable(
                    syntax,
                    Home::Block,
                    if is_static { Storage::Static } else { Storage::Automatic },
                    env,
                    None,
                );
                block.env = self.scope(
                    env,
                    ScopeKind::Local(
                        syntax.name.key(),
                        Declared { at: variable.at, ..Entity::Variable(variable).into() },
                    ),
                );
                variable.env.set(block.env);
                if let Some(value) = given {
                    let ty = self.declared_from(syntax, &Source::Copy(value), env)?;
                    variable.ty.set(ty);
                    variable.initializer.set(Some(self.copy_initialize(ty, value)?));
                }
                self.initializer(variable)?;
                block.statements.push(Statement::Declare(variable));
            }
            Kind::Bindings(syntax, names) => self.declare_bindings(syntax, names, given, block)?,
            Kind::Class(syntax) if syntax.is_anonymous => {
                let (class, at) = (self.unnamed_class(syntax, env), syntax.name.at);
                let object = self.declare_hidden(
                    sym::EMPTY,
                    at,
                    self.class_type(class),
                    self.initialize(self.class_type(class), &Source::None, at)?,
                    block,
                );
                for key in self.keys(declaration) {
                    if let (Key::Identifier(name), Some(Entity::Field(field))) =
                        (key, self.member(class, key)?.first().map(|member| member.entity))
                    {
                        self.declare_binding(name, field.at, self.field_of(object, field, at)?, block);
                    }
                }
            }
            Kind::Function(syntax) => {
                let function = self.declared_function(
                    syntax.name.key(),
                    Home::Namespace(env.namespace()),
                    Site::new(declaration, env),
                );
                block.env = self.scope(env, ScopeKind::Local(function.key, Entity::Function(function).into()));
            }
            Kind::UsingNamespace(name) => {
                block.env = self.scope(env, ScopeKind::Directive(self.namespace_named(name, env)?))
            }
            Kind::UsingEnum(name) => {
                let enumeration = self.enumeration_named(name, env)?;
                for (index, enumerator) in enumeration.syntax.enumerators.unwrap_or_default().iter().enumerate() {
                    block.env = self.with_local(block.env, enumerator.name, Entity::Enumerator(enumeration, index));
                }
            }
            Kind::StaticAssert(condition) => self.check_assertion(condition, env)?,
            Kind::Unknown(at) => return undecided(at, "this declaration is not understood"),
            _ => {
                for key in self.keys(declaration) {
                    for declared in self.declare(Home::Block, key, &[Site::new(declaration, env)])? {
                        block.env = self.scope(block.env, ScopeKind::Local(key, declared));
                    }
                }
            }
        }
        Ok(())
    }

    /// Only the user's own assertions are evaluated, and only one that is certain to fail counts.
    pub(in crate::sema) fn check_assertion(&self, condition: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<()> {
        let unit = self.syntax.unit;
        let is_own = !unit.sources.owner(unit.tokens[condition.at as usize].loc).is_system();
        match (self.checks_assertions.get() && is_own).then(|| self.constant_condition(condition, env)) {
            Some(Ok(false)) => ill_formed(condition.span.start, fault::ASSERTION),
            Some(Err(fail)) if fail.kind == FailKind::Runaway => Err(fail),
            _ => Ok(()),
        }
    }

    fn keys(&self, declaration: &'a ast::Declaration<'a>) -> List<Key> {
        let mut keys = List::new();
        self.each_key(declaration, &mut |key| keys.extend((key != Key::Identifier(sym::EMPTY)).then_some(key)));
        keys
    }

    fn declared_from(&self, syntax: &'a ast::Variable<'a>, source: &Source<'a>, env: Env<'a>) -> Answer<Ty<'a>> {
        match self.deduced_template(syntax.ty, env)? {
            None if !crate::sema::declare::has_placeholder(syntax.ty) => self.type_of(syntax.ty, env),
            template => self.deduce_declared(syntax.ty, template, env, source, syntax.initializer, syntax.name.at),
        }
    }

    /// Declares a variable that has no declaration of its own, and names it.
    pub(super) fn declare_hidden(
        &self,
        name: Symbol,
        at: At,
        ty: Ty<'a>,
        initializer: &'a Expr<'a>,
        block: &mut Block<'a>,
    ) -> &'a Expr<'a> {
        let storage = if block.env.function().is_some() { Storage::Automatic } else { Storage::Static };
        let variable = self.invent_variable(name, at, storage, block.env, ty, Some(initializer));
        block.env = self.with_local(block.env, name, Entity::Variable(variable));
        block.statements.push(Statement::Declare(variable));
        self.lvalue(ExprKind::Variable(variable), ty, at)
    }

    fn declare_binding(&self, name: Symbol, at: At, value: &'a Expr<'a>, block: &mut Block<'a>) {
        block.env = self.with_local(
            block.env,
            name,
            Entity::Variable(self.invent_variable(name, at, Storage::Binding, block.env, value.ty, Some(value))),
        );
    }

    /// The unnamed variable of a structured binding outside a block, and a scope with its names.
    pub(in crate::sema) fn namespace_bindings(
        &self,
        syntax: &'a ast::Variable<'a>,
        names: &'a [(Symbol, At)],
        env: Env<'a>,
    ) -> Answer<(&'a Variable<'a>, Env<'a>)> {
        self.tables.bindings.get_or_try(syntax.name.at, || {
            let whole = self.new_variable(syntax, Home::Namespace(env.namespace()), Storage::Static, env, None);
            let mut block = Block { statements: Vec::new(), env };
            self.nested(whole.at, || {
                self.apart(Caller::Initializer(whole), env, || {
                    let (ty, initializer) = self.bound_object(syntax, None, env, whole.at)?;
                    whole.ty.set(ty);
                    whole.initializer.set(Some(initializer));
                    self.bind_parts(self.variable_expr(whole, env, whole.at)?, ty, names, &mut block)
                })
            })?;
            Ok((whole, block.env))
        })
    }

    /// The type and the initializer of a structured binding's unnamed variable.
    fn bound_object(
        &self,
        syntax: &'a ast::Variable<'a>,
        given: Option<&'a Expr<'a>>,
        env: Env<'a>,
        at: At,
    ) -> Answer<(Ty<'a>, &'a Expr<'a>)> {
        let source = given.map_or_else(|| self.source(syntax.initializer, env), |value| Ok(Source::Copy(value)))?;
        Ok(match (self.declared_from(syntax, &source, env)?, source.arguments()) {
            (ty, &[array]) if array.ty.is_array() && !ty.is_reference() => {
                (array.ty.with(ty.cv), self.copy_whole(array.ty, self.glvalue(array))?)
            }
            (ty, _) => (ty, self.initialize(ty, &source, at)?),
        })
    }

    fn declare_bindings(
        &self,
        syntax: &'a ast::Variable<'a>,
        names: &'a [(Symbol, At)],
        given: Option<&'a Expr<'a>>,
        block: &mut Block<'a>,
    ) -> Answer<()> {
        let at = names.first().map_or(syntax.name.at, |&(_, at)| at);
        let (ty, initializer) = self.bound_object(syntax, given, block.env, at)?;
        self.bind_parts(self.declare_hidden(sym::EMPTY, at, ty, initializer, block), ty, names, block)
    }

    /// `ty` is the declared type of `whole`.
    fn bind_parts(&self, whole: &'a Expr<'a>, ty: Ty<'a>, names: &[(Symbol, At)], block: &mut Block<'a>) -> Answer<()> {
        let at = whole.at;
        let is_tuple = whole.ty.is_class() && self.is_tuple_like(whole.ty, at)?;
        let fields = match whole.ty.class().filter(|_| !is_tuple) {
            Some(class) => self
                .hierarchy(class)?
                .into_iter()
                .map(|class| self.fields(class))
                .collect::<Answer<List<_>>>()?
                .concat(),
            None => Vec::new(),
        };
        let mut fields = fields.into_iter().filter(|field| !field.is_padding());
        for (index, &(name, at)) in names.iter().enumerate() {
            let part = match () {
                _ if whole.ty.is_array() => self.element_of(whole, index as u64)?,
                _ if is_tuple => match self.tuple_element(whole, ty.is_lvalue_reference(), index, at, block)? {
                    // `decltype` must give the reference, which only a variable can be.
                    (&Expr { kind: ExprKind::Variable(variable), .. }, true) => {
                        block.env = self.with_local(block.env, name, Entity::Variable(variable));
                        continue;
                    }
                    (element, _) => element,
                },
                _ => self.field_of(whole, fields.next().or_ill_formed(at, "there are more names than members")?, at)?,
            };
            self.declare_binding(name, at, part, block);
        }
        Ok(())
    }

    fn is_tuple_like(&self, ty: Ty<'a>, at: At) -> Answer<bool> {
        if self.standard_entity("tuple_size", at).is_err() {
            return Ok(false);
        }
        let (Some(size), Some(value)) =
            (self.standard_specialization("tuple_size", &[Arg::Type(ty)], at)?.class(), self.symbol("value"))
        else {
            return Ok(false);
        };
        Ok(self.is_complete(size)? && !self.member(size, Key::Identifier(value))?.is_empty())
    }

    /// The variable that is bound to the element, and whether the element's type is a reference.
    fn tuple_element(
        &self,
        whole: &'a Expr<'a>,
        is_lvalue: bool,
        index: usize,
        at: At,
        block: &mut Block<'a>,
    ) -> Answer<(&'a Expr<'a>, bool)> {
        let index = self.integer_argument(index as i128, self.size_t());
        let (object, explicit) =
            (if is_lvalue { whole } else { self.as_xvalue(whole) }, Some(self.slice(&[Written::Ready(index)])));
        let takes_index = |member: &Declared| {
            member
                .function()
                .and_then(|get| get.site?.parameters().first())
                .is_some_and(|first| matches!(first.kind, ast::TemplateParameterKind::Value(..)))
        };
        let value = match self
            .member_named(object, sym::GET, explicit, at)?
            .filter(|get| get.overloads().is_some_and(|get| get.functions.iter().any(takes_index)))
        {
            Some(get) => self.call_value(get, &[], at)?,
            None => {
                self.call_value(self.free_name(Key::Identifier(sym::GET), explicit, block.env, at), &[object], at)?
            }
        };
        let element =
            Qualifier::Type(self.standard_specialization("tuple_element", &[index, Arg::Type(whole.ty)], at)?);
        let found = self.lookup_in(
            element,
            Key::Identifier(self.symbol("type").unwrap_or(sym::EMPTY)),
            at,
            block.env,
            Only::Types,
        )?;
        let ty = found
            .first()
            .map_or(Ok(None), |member| self.entity_type(member.entity))?
            .or_ill_formed(at, "`tuple_element` gives no type")?;
        let reference = if value.is_lvalue() { self.lvalue_reference(ty) } else { self.rvalue_reference(ty) };
        Ok((
            self.declare_hidden(sym::EMPTY, at, reference, self.copy_initialize(reference, value)?, block),
            ty.is_reference(),
        ))
    }
}
