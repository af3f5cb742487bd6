//! The meaning of a written type ([dcl.meaning]).

use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// The type that a declarator is applied to.
fn base<'a>(mut ty: &'a ast::Type<'a>) -> &'a ast::Type<'a> {
    use ast::Type::*;
    loop {
        ty = match *ty {
            Qualified(_, inner)
            | Pointer(inner)
            | LvalueReference(inner)
            | RvalueReference(inner)
            | MemberPointer(_, inner)
            | Array(inner, _) => inner,
            Function(prototype) => prototype.result,
            _ => return ty,
        };
    }
}

pub(in crate::sema) fn has_placeholder<'a>(ty: &'a ast::Type<'a>) -> bool {
    matches!(base(ty), ast::Type::Auto | ast::Type::DecltypeAuto)
}

fn placeholder(env: Env<'_>) -> Option<Ty<'_>> {
    if let ScopeKind::Placeholder(ty) = env.kind { Some(ty) } else { None }
}

impl<'a> Sema<'a> {
    pub(in crate::sema) fn type_of(&self, syntax: &'a ast::Type<'a>, env: Env<'a>) -> Answer<Ty<'a>> {
        use ast::Type as Written;
        let inner = |inner| crate::with_stack(|| self.type_of(inner, env));
        let invalid = |why| ill_formed(start_of(syntax).unwrap_or(0), why);
        match *syntax {
            Written::None => Ok(self.void()),
            Written::Fundamental(fundamental) => Ok(self.ty(fundamental)),
            Written::Named(name) => self.named_type(name, env),
            Written::Elaborated(name) => self.elaborated_type(name, env),
            Written::Class(class) if class.name.identifier() == Some(sym::EMPTY) => {
                Ok(self.class_type(self.unnamed_class(class, env)))
            }
            Written::Enum(syntax) if syntax.name.identifier() == Some(sym::EMPTY) => {
                Ok(self.intern(Type::Enum(self.enumeration(syntax, super::home_of(env), env))))
            }
            Written::Class(&ast::Class { name, .. }) | Written::Enum(&ast::Enum { name, .. }) => {
                self.elaborated_type(name, env)
            }
            Written::Decltype(operand) => self.or_opaque(self.decltype(operand, env), operand.span, env),
            Written::Typeof(operand) => {
                let ty = self.type_or_expr_type(operand, env).map(|operand| operand.unwrap_or_else(|expr| expr.ty));
                self.or_opaque(ty, operand.span, env)
            }
            Written::Auto | Written::DecltypeAuto => {
                placeholder(env).or_undecided(start_of(syntax).unwrap_or(0), "`auto` has nothing to be deduced from")
            }
            Written::Transform(at, operand) => self.transform(at, inner(operand)?),
            Written::Qualified(cv, ty) => Ok(inner(ty)?.with(cv)),
            Written::Pointer(pointee) => match inner(pointee)? {
                pointee if pointee.is_reference() || is_abominable(pointee) => {
                    invalid("there is no pointer to this type")
                }
                pointee => Ok(self.pointer(pointee)),
            },
            Written::LvalueReference(referent) | Written::RvalueReference(referent) => match inner(referent)? {
                referent if referent.is_void() || is_abominable(referent) => {
                    invalid("there is no reference to this type")
                }
                referent if matches!(syntax, Written::LvalueReference(_)) => Ok(self.lvalue_reference(referent)),
                referent => Ok(self.rvalue_reference(referent)),
            },
            Written::MemberPointer(class, member) => match (inner(class)?, inner(member)?) {
                (class, member)
                    if !class.is_class() && !class.is_dependent() || member.is_reference() || member.is_void() =>
                {
                    invalid("there is no such pointer to member")
                }
                (class, member) => Ok(self.intern(Type::MemberPointer(class.unqualified(), member))),
            },
            Written::Array(element, bound) => match inner(element)? {
                element if !element.is_object() || matches!(element.kind(), Type::Array(_, Bound::Unknown)) => {
                    invalid("there is no array of this type")
                }
                element => Ok(self.array(element, bound.map_or(Ok(Bound::Unknown), |bound| self.bound(bound, env))?)),
            },
            Written::Function(syntax) => {
                let prototype = self.read_prototype(syntax, env, None)?;
                let result = if prototype.signature.result.is_untyped() {
                    inner(syntax.result)?
                } else {
                    prototype.signature.result
                };
                let noexcept = match syntax.noexcept {
                    ast::Condition::If(operand)
                        if let Some(&Type::Parameter(index)) = self.parameter_named(operand, env)?.map(Ty::kind) =>
                    {
                        Noexcept::Parameter(index)
                    }
                    condition => self
                        .holds(condition, prototype.env)
                        .or_else(|fail| if fail.kind == FailKind::Dependent { Ok(false) } else { Err(fail) })?
                        .into(),
                };
                Ok(self.intern(Type::Function(Signature { result, noexcept, ..prototype.signature })))
            }
            Written::Vector(element, bytes) => {
                let element = inner(element)?;
                let ty = self.constant_integer(bytes, env).and_then(|size| {
                    Ok(self.intern(Type::Vector(
                        element.unqualified(),
                        size as u64 / self.size_of(element, bytes.at)?.max(1),
                    )))
                });
                self.or_opaque(ty, bytes.span, env)
            }
            Written::Complex(element) => Ok(self.intern(Type::Complex(inner(element)?.unqualified()))),
        }
    }

    fn bound(&self, bound: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<Bound<'a>> {
        if let Some(parameter) = self.parameter_named(bound, env)? {
            return Ok(Bound::Dependent(parameter));
        }
        let is_tentative = self.context.get().is_tentative;
        match self.constant_integer(bound, env) {
            Ok(length) if length < 0 || length == 0 && is_tentative => {
                ill_formed(bound.at, "an array's bound must be positive")
            }
            Ok(length) => Ok(Bound::Known(length as u64)),
            Err(fail) if fail.kind == FailKind::Dependent => Ok(Bound::Dependent(self.opaque_tokens(bound.span, env))),
            // A variable-length array.
            Err(fail) if fail.kind == FailKind::IllFormed && !is_tentative => {
                self.expr(bound, env).map(|_| Bound::Unknown)
            }
            Err(fail) => Err(fail),
        }
    }

    /// What stands for the template parameter, if `expr` is just the name of one that has no argument yet.
    pub(in crate::sema) fn parameter_named(&self, expr: &'a ast::Expr<'a>, env: Env<'a>) -> Answer<Option<Ty<'a>>> {
        match expr.kind {
            ast::ExprKind::Paren(inner) => self.parameter_named(inner, env),
            ast::ExprKind::Name(name) if !name.is_qualified() && name.arguments.is_none() => {
                Ok(match self.unqualified(name.key(), name.at, env, Only::Any)?.first() {
                    Some(&Declared { entity: Entity::Argument(Arg::Type(ty)), .. }) if ty.is_dependent() => Some(ty),
                    _ => None,
                })
            }
            _ => Ok(None),
        }
    }

    pub(in crate::sema) fn holds(&self, condition: ast::Condition<'a>, env: Env<'a>) -> Answer<bool> {
        match condition {
            ast::Condition::Absent => Ok(false),
            ast::Condition::Present => Ok(true),
            ast::Condition::If(operand) => self.constant_condition(operand, env),
        }
    }

    fn named_type(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<Ty<'a>> {
        let Some(entity) = self.entity_named(name, env, Only::Any)? else {
            return self.undeclared_type(name, env)?.map_or_else(|| self.not_found(name), Ok);
        };
        match (self.entity_type(entity)?, entity) {
            (Some(ty), _) => Ok(ty),
            (None, Entity::Template(_) | Entity::Argument(Arg::Template(_))) if let Some(ty) = placeholder(env) => {
                Ok(ty)
            }
            // A base or a qualifier is looked up among types alone.
            (None, _)
                if !name.is_qualified()
                    && let Some(entity) = self.entity_named(name, env, Only::Types)?
                    && let Some(ty) = self.entity_type(entity)? =>
            {
                Ok(ty)
            }
            (None, _) => ill_formed(name.at, "this does not name a type"),
        }
    }

    /// A qualified name may be missing by design. An unqualified one is missing because hdpp lost it.
    pub(in crate::sema) fn not_found<T>(&self, name: &ast::Name) -> Answer<T> {
        if name.is_qualified() {
            ill_formed(name.at, "there is no member of this name")
        } else {
            undecided(name.at, "this name is not declared")
        }
    }

    fn elaborated_type(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<Ty<'a>> {
        let entity = match (self.entity_named(name, env, Only::Tags)?, name.identifier()) {
            (Some(entity), _) => entity,
            (None, Some(identifier)) if !name.is_qualified() => {
                Entity::Class(self.elaborated_class(identifier, name.at, env))
            }
            (None, _) => return self.not_found(name),
        };
        self.entity_type(entity)?.or_ill_formed(name.at, "this does not name a type")
    }

    fn elaborated_class(&self, name: Symbol, at: At, env: Env<'a>) -> &'a Class<'a> {
        let namespace = env.namespace();
        self.tables.elaborated.get_or(name, || {
            self.new_class(
                name,
                at,
                Home::Namespace(namespace),
                self.namespace_env(namespace),
                ClassOrigin::Declared(&[]),
            )
        })
    }

    /// What a name that lookup does not find may be: the compiler's own, or a class that an elaborated type
    /// specifier has declared in passing.
    pub(in crate::sema) fn undeclared_type(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<Option<Ty<'a>>> {
        let (builtin, Some(identifier), false) =
            (self.builtin_type(name, env)?, name.identifier(), name.is_qualified())
        else {
            return self.builtin_type(name, env);
        };
        let mut earlier = self.syntax.unit.tokens[..name.at as usize].windows(2);
        let is_declared = builtin.is_none()
            && earlier
                .any(|pair| pair[1].sym == identifier && matches!(pair[0].sym, sym::STRUCT | sym::CLASS | sym::UNION));
        Ok(if is_declared { Some(self.class_type(self.elaborated_class(identifier, name.at, env))) } else { builtin })
    }

    /// The types and templates that a compiler declares by itself.
    pub(in crate::sema) fn builtin_type(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<Option<Ty<'a>>> {
        let Some(identifier) = name.identifier().filter(|_| name.qualifiers.is_empty()) else { return Ok(None) };
        Ok(Some(self.ty(match self.text(identifier) {
            b"__int128_t" => Fundamental::Int128,
            b"__uint128_t" => Fundamental::UnsignedInt128,
            b"_Float16" | b"__fp16" | b"__bf16" => Fundamental::Float16,
            b"_Float32" => Fundamental::Float,
            b"_Float64" | b"_Float32x" => Fundamental::Double,
            b"_Float64x" | b"__float80" => Fundamental::LongDouble,
            b"_Float128" | b"__float128" => Fundamental::Float128,
            b"_Bool" => Fundamental::Bool,
            b"__builtin_va_list" => {
                return Ok(Some(self.array(self.intern(Type::Vector(self.size_t(), 3)), Bound::Known(1))));
            }
            b"__make_integer_seq" | b"__type_pack_element" => return self.builtin_template_id(name, env).map(Some),
            _ => return Ok(self.tables.elaborated.get(&identifier).map(|class| self.class_type(class))),
        })))
    }

    pub(in crate::sema) fn entity_type(&self, entity: Entity<'a>) -> Answer<Option<Ty<'a>>> {
        Ok(Some(match entity {
            Entity::Class(class) => self.class_type(class),
            Entity::Injected(class) => match class.specializes() {
                Some((template, arguments)) => {
                    return self.entity_type(self.specialization(template, arguments, class.at)?);
                }
                None => self.class_type(class),
            },
            Entity::Enum(enumeration) => self.intern(Type::Enum(enumeration)),
            Entity::Alias(alias) => self.memo(&alias.ty, alias.at, || {
                self.apart(Caller::None, alias.env, || self.type_of(alias.syntax, alias.env))
            })?,
            Entity::Argument(Arg::Type(ty)) => ty,
            _ => return Ok(None),
        }))
    }

    /// The class template whose arguments are to be deduced, if `syntax` names one ([dcl.type.class.deduct]).
    pub(in crate::sema) fn deduced_template(
        &self,
        syntax: &'a ast::Type<'a>,
        env: Env<'a>,
    ) -> Answer<Option<&'a Template<'a>>> {
        match base(syntax) {
            ast::Type::Named(name) if name.arguments.is_none() => {
                Ok(match self.entity_named(name, env, Only::Any)? {
                    Some(Entity::Template(template) | Entity::Argument(Arg::Template(template))) => Some(template),
                    _ => None,
                })
            }
            _ => Ok(None),
        }
    }

    /// The type that `syntax`, which has an `auto`, gets from `initializer` ([dcl.type.auto.deduct]).
    pub(in crate::sema) fn deduce_placeholder(
        &self,
        syntax: &'a ast::Type<'a>,
        env: Env<'a>,
        initializer: &'a Expr<'a>,
        written: Option<&'a ast::Expr<'a>>,
    ) -> Answer<Ty<'a>> {
        let with = |ty| self.type_of(syntax, self.scope(env, ScopeKind::Placeholder(ty)));
        if matches!(base(syntax), ast::Type::DecltypeAuto) {
            return with(self.declared_type(initializer, written)?);
        }
        if initializer.ty.is_void() {
            return with(self.void());
        }
        let parameter = self.intern(Type::Parameter(0));
        let list = |element| self.initializer_list_of(element, initializer.at);
        match initializer.list() {
            Some(_) => with(list(self.deduce_one(with(list(parameter)?)?, initializer)?)?),
            None => with(self.deduce_one(with(parameter)?, initializer)?),
        }
    }
}

/// A function type that only a member can have.
pub(in crate::sema) fn is_abominable(ty: Ty) -> bool {
    ty.signature().is_some_and(|signature| !signature.cv.is_empty() || signature.ref_qualifier != RefQualifier::None)
}

/// The first token of the type's name, if it has one.
pub(in crate::sema) fn start_of<'a>(syntax: &'a ast::Type<'a>) -> Option<At> {
    match *base(syntax) {
        ast::Type::Named(name) | ast::Type::Elaborated(name) => Some(name.span.start),
        ast::Type::Decltype(operand) => Some(operand.at),
        _ => None,
    }
}
