//! Names in expressions ([expr.prim.id]) and member access ([expr.ref]).

use crate::sema::lookup::{Found, Only, Qualifier};
use crate::sema::prelude::*;

/// What a name is to an expression.
pub(super) enum Meaning<'a> {
    Value(&'a Expr<'a>),
    Type(Ty<'a>),
    Template(&'a Template<'a>),
    Undeclared,
}

impl<'a> Sema<'a> {
    /// The type of `*this`.
    pub(super) fn this_in(&self, env: Env<'a>) -> Option<Ty<'a>> {
        let mut added = Cv::empty();
        for scope in env.frames() {
            match scope.kind {
                ScopeKind::This(ty) => return Some(ty.with(added)),
                ScopeKind::Class(class) => {
                    let closure = class.closure()?;
                    if closure.captures.iter().any(|capture| capture.variable.is_none() && capture.ty.is_class()) {
                        added |= closure.syntax.function.prototype.cv;
                    }
                }
                _ => {}
            }
        }
        None
    }

    pub(in crate::sema) fn this_object(&self, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        self.lvalue(ExprKind::Unary(Operator::Star, self.prvalue(ExprKind::This, self.pointer(ty), at)), ty, at)
    }

    pub(in crate::sema) fn name_expr(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<&'a Expr<'a>> {
        match self.meaning(name, env)? {
            Meaning::Value(value) => Ok(value),
            Meaning::Type(_) | Meaning::Template(_) => ill_formed(name.at, "this does not name a value"),
            Meaning::Undeclared => match self.spelling(name.at) {
                b"__null" => Ok(self.prvalue(ExprKind::ZeroLiteral, self.ptrdiff_t(), name.at)),
                b"__func__" | b"__FUNCTION__" => {
                    Ok(self.string_literal(env.function().map_or(b"", |function| self.spelling(function.at)), name.at))
                }
                b"__PRETTY_FUNCTION__" => Ok(self.lvalue(
                    ExprKind::Runtime(&[]),
                    self.array(self.ty(Fundamental::Char).with(Cv::CONST), Bound::Unknown),
                    name.at,
                )),
                _ => self.not_found(name),
            },
        }
    }

    pub(super) fn meaning(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<Meaning<'a>> {
        let found = self.lookup_in(self.qualifier(name, env)?, name.key(), name.at, env, Only::Any)?;
        let owner = found
            .first()
            .filter(|member| matches!(member.entity, Entity::Field(_) | Entity::Function(_)))
            .and_then(|member| member.class);
        let this = match owner.and_then(|_| self.this_in(env)).zip(owner) {
            Some((this, _)) if this.is_dependent() => return dependent(name.at),
            Some((this, owner)) if self.is_or_derives(this, self.class_type(owner))? => {
                Some(self.this_object(this, name.at))
            }
            _ => None,
        };
        let this = match (this, name.qualifiers.is_empty()) {
            (Some(this), false) => Some(self.to_naming_class(this, self.qualifier(name, env)?)?),
            _ => this,
        };
        self.denote(found, name, this, env)
    }

    /// In `Base::member`, the object is first converted to `Base`.
    fn to_naming_class(&self, object: &'a Expr<'a>, qualifier: Qualifier<'a>) -> Answer<&'a Expr<'a>> {
        match qualifier {
            Qualifier::Type(ty)
                if let Some(base) = ty.class()
                    && self.is_or_derives(object.ty, ty)? =>
            {
                self.to_base(object, base, false)
            }
            _ => Ok(object),
        }
    }

    /// What `name` means, given what its lookup has found.
    fn denote(
        &self,
        mut found: Found<'a>,
        name: &'a ast::Name<'a>,
        object: Option<&'a Expr<'a>>,
        env: Env<'a>,
    ) -> Answer<Meaning<'a>> {
        let at = name.at;
        if let ast::Unqualified::Conversion(ty) = name.id {
            found = self.conversions_to(
                self.type_of(ty, env)?,
                object.and_then(|object| object.ty.class()).or(found.first().and_then(|member| member.class)),
                at,
            )?;
        }
        let Some(first) = found.first() else { return Ok(Meaning::Undeclared) };
        let entity = match (first.entity, name.arguments) {
            (Entity::Function(_), _) => {
                let is_local = |declared: &Declared| {
                    declared.at == 0 && declared.function().is_some_and(|function| function.env.function().is_some())
                };
                let adl = (!name.is_qualified() && first.class.is_none() && !is_local(first))
                    .then(|| if env.is_templated() { At::MAX } else { at });
                let (functions, arguments) = (self.slice(&found), self.explicit_arguments(name.arguments, env)?);
                let overloads = Overloads {
                    key: name.key(),
                    functions,
                    arguments,
                    object,
                    is_qualified: name.is_qualified(),
                    adl,
                    is_address: false,
                };
                let at = if first.function().is_some_and(Function::takes_object) {
                    at
                } else {
                    self.line_of(name.span.start, at)
                };
                return Ok(Meaning::Value(self.prvalue(
                    ExprKind::Overloads(self.alloc(overloads)),
                    self.untyped(),
                    at,
                )));
            }
            (entity, Some(arguments)) => self.apply_arguments(entity, arguments, env, at)?,
            (entity, None) => entity,
        };
        Ok(Meaning::Value(match entity {
            Entity::Variable(variable) => self.variable_expr(variable, env, at)?,
            // With no object, it can only be in an unevaluated operand.
            Entity::Field(field) => self.field_of(
                object.unwrap_or_else(|| self.stand_in(self.lvalue_reference(self.class_type(field.class)), at)),
                field,
                at,
            )?,
            Entity::Enumerator(enumeration, index) => {
                self.enumerator(enumeration, index).map(|(value, ty)| self.integer(value, ty, at))?
            }
            Entity::Argument(Arg::Value(value, ty)) => self.argument_expr(value, ty, at),
            Entity::Argument(argument) if argument.is_dependent() => return dependent(at),
            Entity::Argument(Arg::Pack(_)) | Entity::Variables(_) => return dependent(at),
            Entity::Template(template) | Entity::Argument(Arg::Template(template)) => {
                return Ok(Meaning::Template(template));
            }
            _ => return self.entity_type(entity)?.map(Meaning::Type).or_ill_formed(at, "this does not name a value"),
        }))
    }

    /// What `operator T` names.
    fn conversions_to(&self, ty: Ty<'a>, class: Option<&'a Class<'a>>, at: At) -> Answer<Found<'a>> {
        let (mut plain, mut deduced) = (Found::new(), Found::new());
        for member in class.map_or(Ok(&[][..]), |class| self.conversion_functions(class))? {
            match member.function() {
                Some(template) if template.is_template() => deduced.extend(
                    self.deduce_conversion(template, ty, at)
                        .if_valid()?
                        .map(|function| Declared { entity: Entity::Function(function), ..*member }),
                ),
                Some(function) if self.result_type(function)? == ty => plain.push(*member),
                _ => {}
            }
        }
        Ok(if plain.is_empty() { deduced } else { plain })
    }

    pub(in crate::sema) fn variable_expr(
        &self,
        variable: &'a Variable<'a>,
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let ty = self.variable_type(variable)?;
        if ty.is_dependent() {
            return dependent(at);
        }
        let mut ty = ty.non_reference();
        if variable.storage != Storage::Static {
            let closures = env
                .frames()
                .filter_map(|scope| if let ScopeKind::Class(class) = scope.kind { class.closure() } else { None });
            let captures = closures.map_while(|closure| {
                Some((closure, closure.captures.iter().find(|capture| capture.variable == Some(variable))?))
            });
            if let Some((closure, _)) = captures.into_iter().find(|(_, capture)| !capture.ty.is_reference()) {
                ty = ty.with(closure.syntax.function.prototype.cv);
            }
        }
        match variable.initializer.known().flatten().filter(|_| variable.storage == Storage::Binding) {
            Some(bound) => Ok(self.lvalue(ExprKind::Adjust(bound), ty, at)),
            None => Ok(self.lvalue(ExprKind::Variable(variable), ty, at)),
        }
    }

    pub(in crate::sema) fn field_of(&self, object: &'a Expr<'a>, field: &'a Field<'a>, at: At) -> Answer<&'a Expr<'a>> {
        let object = match self.anonymous_field(field.class)?.filter(|_| object.ty.class() != Some(field.class)) {
            Some(holder) => self.field_of(object, holder, at)?,
            None => self.to_base(self.glvalue(object), field.class, false)?,
        };
        let is_mutable = field.is_mutable();
        match self.field_type(field)? {
            ty if ty.is_reference() => Ok(self.lvalue(ExprKind::Field(object, field), ty, at)),
            ty => Ok(self.node(
                ExprKind::Field(object, field),
                ty.with(if is_mutable { object.ty.cv - Cv::CONST } else { object.ty.cv }),
                object.category,
                at,
            )),
        }
    }

    /// The left side of `.` or `->`.
    pub(super) fn object_of(&self, operand: &'a Expr<'a>, arrow: bool, env: Env<'a>, at: At) -> Answer<&'a Expr<'a>> {
        if arrow { self.arrow(operand, env, at) } else { self.settled(operand) }
    }

    pub(super) fn member_expr(
        &self,
        object: &'a Expr<'a>,
        name: &'a ast::Name<'a>,
        env: Env<'a>,
    ) -> Answer<&'a Expr<'a>> {
        let class = object.ty.class().or_ill_formed(name.at, "this type has no members")?;
        // The first qualifier is looked up in the object's class too.
        let inside = |first: &ast::Segment| {
            Ok(matches!(name.root, ast::Root::None)
                && self.unqualified(Key::Identifier(first.name), first.at, env, Only::Types)?.is_empty())
        };
        let qualifier = match name.qualifiers.first() {
            Some(first) if inside(first)? => {
                self.qualify(Qualifier::Type(self.class_type(class)), name.qualifiers, env)?
            }
            _ if name.is_qualified() => self.qualifier(name, env)?,
            _ => Qualifier::Type(object.ty),
        };
        let object = self.to_naming_class(self.glvalue(object), qualifier)?;
        match self.denote(self.lookup_in(qualifier, name.key(), name.at, env, Only::Any)?, name, Some(object), env)? {
            Meaning::Value(value) if matches!(value.kind, ExprKind::Field(..) | ExprKind::Overloads(_)) => Ok(value),
            Meaning::Value(value) => Ok(self.after(object, value)),
            _ => ill_formed(name.at, "there is no member of this name"),
        }
    }

    /// `value`, once `object` has been evaluated for its effects, as for a static member.
    pub(super) fn after(&self, object: &'a Expr<'a>, value: &'a Expr<'a>) -> &'a Expr<'a> {
        let is_inert = matches!(
            object.kind,
            ExprKind::Variable(_) | ExprKind::Unary(Operator::Star, Expr { kind: ExprKind::This, .. })
        );
        if is_inert {
            value
        } else {
            self.alloc(Expr { kind: ExprKind::Binary(Operator::Comma, object, value), ..*value })
        }
    }

    /// Unary `&`, which makes a pointer to member of a qualified name.
    pub(super) fn address_of(&self, operand: &'a ast::Expr<'a>, env: Env<'a>, at: At) -> Answer<&'a Expr<'a>> {
        let value = self.expr(operand, env)?;
        match (value.kind, operand.kind) {
            (ExprKind::Overloads(overloads), _) => Ok(self.prvalue(
                ExprKind::Overloads(self.alloc(Overloads { is_address: true, adl: None, ..*overloads })),
                value.ty,
                value.at,
            )),
            (ExprKind::Field(_, field), ast::ExprKind::Name(name)) if name.is_qualified() => {
                let class = std::iter::successors(Some(field.class), |class| class.home.class())
                    .find(|class| !class.is_anonymous())
                    .unwrap_or(field.class);
                let member = Some(self.field_type(field)?)
                    .filter(|ty| !ty.is_reference())
                    .or_ill_formed(at, "there is no pointer to a reference member")?;
                Ok(self.prvalue(
                    ExprKind::Constant(Constant::Field(field)),
                    self.intern(Type::MemberPointer(self.class_type(class), member)),
                    at,
                ))
            }
            _ => self.unary(Operator::Amp, value, env, at),
        }
    }

    /// `object.name`, for a member that the language itself names.
    pub(in crate::sema) fn member_named(
        &self,
        object: &'a Expr<'a>,
        name: Symbol,
        arguments: Explicit<'a>,
        at: At,
    ) -> Answer<Option<&'a Expr<'a>>> {
        let Some(class) = object.ty.class() else { return Ok(None) };
        let (key, object) = (Key::Identifier(name), Some(object));
        let functions = self.member(class, key)?;
        let overloads = self.alloc(Overloads {
            key,
            functions,
            arguments,
            object,
            is_qualified: false,
            adl: None,
            is_address: false,
        });
        Ok((!functions.is_empty()).then(|| self.prvalue(ExprKind::Overloads(overloads), self.untyped(), at)))
    }

    /// A name that only argument-dependent lookup finds.
    pub(in crate::sema) fn free_name(&self, key: Key, arguments: Explicit<'a>, env: Env<'a>, at: At) -> &'a Expr<'a> {
        let adl = Some(if env.is_templated() { At::MAX } else { at });
        self.prvalue(
            ExprKind::Overloads(self.alloc(Overloads {
                key,
                functions: &[],
                arguments,
                object: None,
                is_qualified: false,
                adl,
                is_address: false,
            })),
            self.untyped(),
            at,
        )
    }
}
