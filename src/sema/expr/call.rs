//! Calls ([expr.call]).

use super::name::Meaning;
use crate::sema::init::Source;
use crate::sema::lookup::{Found, Only};
use crate::sema::overload::{Candidates, Conversions, Form, Role};
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(super) fn call_expr(
        &self,
        callee: &'a ast::Expr<'a>,
        arguments: &'a [ast::Expr<'a>],
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let arguments = self.exprs(arguments, env)?;
        let bare = callee.without_parentheses();
        let function = match bare.kind {
            ast::ExprKind::Name(name) => match self.meaning(name, env)? {
                Meaning::Value(value) if std::ptr::eq(bare, callee) => self.written_as(value, callee),
                Meaning::Value(_) => self.expr(callee, env)?,
                Meaning::Type(ty) => return self.functional_cast(ty, Source::Parens(arguments), name.span.start),
                Meaning::Template(template) => {
                    let source = Source::Parens(arguments);
                    return self.functional_cast(
                        self.deduce_class(template, &source, name.at)?,
                        source,
                        name.span.start,
                    );
                }
                Meaning::Undeclared => return self.call_undeclared(name, &arguments, env),
            },
            ast::ExprKind::Member {
                object,
                arrow,
                name: name @ &ast::Name { id: ast::Unqualified::Destructor(_), .. },
            } => {
                return self.destructor_call(self.object_of(self.expr(object, env)?, arrow, env, name.at)?, name);
            }
            ast::ExprKind::Binary(operator @ (Operator::DotStar | Operator::ArrowStar), object, member) => {
                let (object, member) = (self.expr(object, env)?, self.expr(member, env)?);
                if let Some(call) = self.member_pointer_call(operator, object, member, &arguments, at)? {
                    return Ok(call);
                }
                self.binary(operator, object, member, env, bare.at)?
            }
            _ => self.expr(callee, env)?,
        };
        self.call_value(
            function,
            &arguments,
            if function.ty.is_class() { self.line_of(callee.span.start, at) } else { at },
        )
    }

    fn call_undeclared(
        &self,
        name: &'a ast::Name<'a>,
        arguments: &[&'a Expr<'a>],
        env: Env<'a>,
    ) -> Answer<&'a Expr<'a>> {
        if let Some(ty) = self.builtin_type(name, env)? {
            return self.functional_cast(ty, Source::Parens(arguments.into()), name.at);
        }
        let builtin = match (self.spelling(name.at), name.identifier().filter(|_| name.qualifiers.is_empty())) {
            (b"__builtin_operator_new", _) => Some(self.call_global(Operator::New, arguments, name.at)?),
            (b"__builtin_operator_delete", _) => Some(self.call_global(Operator::Delete, arguments, name.at)?),
            (_, Some(identifier)) => self.builtin_call(identifier, arguments, name.at)?,
            (_, None) => None,
        };
        match (builtin, name.key()) {
            (Some(call), _) => Ok(call),
            (
                None,
                Key::Operator(
                    operator @ (Operator::New | Operator::NewArray | Operator::Delete | Operator::DeleteArray),
                ),
            ) => self.call_global(operator, arguments, name.at),
            (None, _) if name.is_qualified() => self.not_found(name),
            (None, key) => self.call_value(
                self.free_name(key, self.explicit_arguments(name.arguments, env)?, env, name.at),
                arguments,
                name.at,
            ),
        }
    }

    /// Calls an overload set, an object of a class, or a function through a pointer.
    pub(in crate::sema) fn call_value(
        &self,
        callee: &'a Expr<'a>,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        if let Some(overloads) = callee.overloads() {
            return self.call_overloads(overloads, arguments, callee.at);
        }
        if let Some(class) = callee.ty.class() {
            let (key, object) = (Key::Operator(Operator::Call), self.glvalue(callee));
            let mut candidates = Candidates::new(self, Role::Call, key, Some(object), arguments, at);
            self.member(class, key)?.iter().try_for_each(|&member| candidates.add(member, None, Conversions::All))?;
            // A closure's conversion matters only when its call operator is ruled out, which needs no body checked.
            if class.closure().is_none() {
                candidates.add_surrogates(object, class)?;
            }
            let best = candidates.choose()?;
            let function = best.function.or_undecided(at, "no function was chosen")?;
            return match best.form {
                Form::Surrogate => self.call_value(self.call(function, Some(object), &[], false, at)?, arguments, at),
                _ => self.call(function, Some(object), arguments, false, at),
            };
        }
        let callee = self.rvalue(callee)?;
        let signature = callee.ty.pointee().and_then(Ty::signature).or_ill_formed(at, "this cannot be called")?;
        Ok(self.result(
            ExprKind::IndirectCall { callee, object: None, arguments: self.pass(signature, arguments, at)? },
            signature.result,
            at,
        ))
    }

    fn call_overloads(&self, overloads: &'a Overloads<'a>, arguments: &[&'a Expr<'a>], at: At) -> Answer<&'a Expr<'a>> {
        let mut found: Found = overloads.functions.into();
        if let Some(horizon) = overloads.adl {
            self.add_argument_dependent(overloads.key, arguments, horizon, &mut found)?;
        }
        let first =
            found.first().and_then(Declared::function).map(|function| self.first_declared(function)).transpose()?;
        let is_alone =
            found.iter().filter_map(Declared::function).all(|function| self.first_declared(function).ok() == first);
        let is_direct = overloads.adl.is_none()
            && is_alone
            && first.is_some_and(|function| !function.is_template() && !matches!(function.key, Key::Literal(_)));
        let mut candidates = Candidates::new(
            self,
            if is_direct { Role::Direct } else { Role::Call },
            overloads.key,
            overloads.object,
            arguments,
            at,
        );
        candidates.naming = overloads.object.and_then(|object| object.ty.class());
        found.into_iter().try_for_each(|declared| candidates.add(declared, overloads.arguments, Conversions::All))?;
        let function = candidates.choose()?.function.or_undecided(at, "no function was chosen")?;
        self.call(function, overloads.object, arguments, overloads.is_qualified, at)
    }

    /// The call of a function that has been chosen.
    pub(in crate::sema) fn call(
        &self,
        function: &'a Function<'a>,
        object: Option<&'a Expr<'a>>,
        arguments: &[&'a Expr<'a>],
        is_qualified: bool,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let (arguments, result) = (self.arguments_for(function, arguments, at)?, self.result_type(function)?);
        let Some(class) = function.class().filter(|_| function.takes_object()) else {
            let call = self.result(ExprKind::Call { function, object: None, arguments, is_virtual: false }, result, at);
            return Ok(object.map_or(call, |object| self.after(self.glvalue(object), call)));
        };
        let object = self.to_base(
            self.glvalue(object.or_ill_formed(at, "this member function needs an object")?),
            class,
            false,
        )?;
        let is_virtual = !is_qualified && self.is_virtual(function)?;
        Ok(self.result(ExprKind::Call { function, object: Some(object), arguments, is_virtual }, result, at))
    }

    /// The initializers of `function`'s parameters, default arguments included.
    pub(in crate::sema) fn arguments_for(
        &self,
        function: &'a Function<'a>,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<Exprs<'a>> {
        let signature = &self.prototype(function)?.signature;
        let given = self.pass(
            &Signature {
                parameters: &signature.parameters[..signature.parameters.len().min(arguments.len())],
                ..*signature
            },
            arguments,
            at,
        )?;
        if given.len() >= signature.parameters.len() {
            return Ok(given);
        }
        let defaults =
            (given.len()..signature.parameters.len()).map(|index| self.default_argument(function, index, at));
        Ok(self.slice(&given.iter().copied().map(Ok).chain(defaults).collect::<Answer<List<_>>>()?))
    }

    fn pass(&self, signature: &Signature<'a>, arguments: &[&'a Expr<'a>], at: At) -> Answer<Exprs<'a>> {
        if arguments.len() < signature.parameters.len()
            || arguments.len() > signature.parameters.len() && !signature.variadic
        {
            return ill_formed(at, "the number of arguments is wrong");
        }
        let pass = |(index, &argument): (usize, &&'a Expr<'a>)| match signature.parameters.get(index) {
            Some(&ty) => self.copy_initialize(ty, argument),
            None => match self.rvalue(argument)? {
                value if value.ty.is_void() => ill_formed(value.at, "an argument cannot be `void`"),
                value if value.ty.is(Fundamental::Float) => Ok(self.converted(value, self.ty(Fundamental::Double))),
                value if value.ty.is_class() => {
                    Ok(self.copy_initialize(value.ty.unqualified(), value).if_valid()?.unwrap_or(value))
                }
                value => Ok(self.converted(value, self.promoted(value.ty)?)),
            },
        };
        Ok(self.slice(&arguments.iter().enumerate().map(pass).collect::<Answer<List<_>>>()?))
    }

    /// `(object.*member)(arguments)`, if `member` points to a member function.
    fn member_pointer_call(
        &self,
        operator: Operator,
        object: &'a Expr<'a>,
        member: &'a Expr<'a>,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<Option<&'a Expr<'a>>> {
        let callee = self.rvalue(member)?;
        let Type::MemberPointer(class, ty) = *callee.ty.kind() else { return Ok(None) };
        let Some(signature) = ty.signature().filter(|_| operator == Operator::DotStar || !object.ty.is_class()) else {
            return Ok(None);
        };
        let object = self.member_pointer_object(operator, object, class, at)?;
        let suits = match signature.ref_qualifier {
            RefQualifier::None => true,
            RefQualifier::Lvalue => object.is_lvalue() || signature.cv == Cv::CONST,
            RefQualifier::Rvalue => !object.is_lvalue(),
        };
        if !suits || !signature.cv.contains(object.ty.cv) {
            return ill_formed(at, "the object does not suit this member function");
        }
        Ok(Some(self.result(
            ExprKind::IndirectCall { callee, object: Some(object), arguments: self.pass(signature, arguments, at)? },
            signature.result,
            at,
        )))
    }

    pub(super) fn member_pointer_object(
        &self,
        operator: Operator,
        object: &'a Expr<'a>,
        class: Ty<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let object = if operator == Operator::ArrowStar {
            self.builtin_unary(Operator::Star, object, at)?
        } else {
            self.glvalue(object)
        };
        let class = class.class().filter(|_| object.ty.is_class()).or_ill_formed(at, "this is no object of a class")?;
        self.to_base(object, class, true)
    }

    /// `object.~T()`
    fn destructor_call(&self, object: &'a Expr<'a>, name: &'a ast::Name<'a>) -> Answer<&'a Expr<'a>> {
        match object.ty.class() {
            Some(class) => {
                self.call(self.usable_destructor(class, name.at)?, Some(object), &[], name.is_qualified(), name.at)
            }
            None if object.ty.is_scalar() || object.ty.is_vector() => Ok(self.converted(object, self.void())),
            None => ill_formed(name.at, "this type has no destructor"),
        }
    }

    /// The first two operands of a configuration are converted to `dim3`.
    pub(super) fn launch(&self, call: &'a Expr<'a>, configuration: &[&'a Expr<'a>], at: At) -> Answer<&'a Expr<'a>> {
        if !(2..=4).contains(&configuration.len()) {
            return ill_formed(at, fault::CONFIGURATION);
        }
        if matches!(call.kind, ExprKind::IndirectCall { .. }) && !call.ty.is_void() {
            return ill_formed(at, fault::LAUNCH_RESULT);
        }
        let found = self
            .symbol("dim3")
            .map(|name| self.qualified(NamespaceId::default(), Key::Identifier(name), At::MAX, Only::Types))
            .transpose()?;
        let dimensions = found
            .and_then(|found| found.first().copied())
            .map_or(Ok(None), |declared| self.entity_type(declared.entity))?;
        let convert = |(index, &operand): (usize, &&'a Expr<'a>)| {
            dimensions
                .filter(|_| index < 2)
                .map_or_else(|| self.rvalue(operand), |ty| self.copy_initialize(ty, operand))
        };
        let configuration = configuration.iter().enumerate().map(convert).collect::<Answer<List<_>>>()?;
        Ok(self.prvalue(ExprKind::Launch(call, self.slice(&configuration)), self.void(), at))
    }

    /// [lex.ext]
    pub(super) fn user_defined_literal(
        &self,
        value: &'a Expr<'a>,
        suffix: Symbol,
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let key = Key::Literal(suffix);
        let found = self.unqualified(key, at, env, Only::Any)?;
        let call = |functions: &[Declared<'a>], explicit, arguments: &[&'a Expr<'a>]| {
            let overloads = Overloads {
                key,
                functions: self.slice(functions),
                arguments: explicit,
                object: None,
                is_qualified: true,
                adl: None,
                is_address: false,
            };
            self.call_overloads(self.alloc(overloads), arguments, at)
        };
        let taking = |types: &[Ty<'a>]| {
            let takes =
                |function: &'a Function<'a>| !function.is_template() && self.parameter_types(function) == Ok(types);
            let all: List<_> =
                found.iter().copied().filter(|declared| declared.function().is_some_and(takes)).collect();
            Some(all).filter(|all| !all.is_empty())
        };
        let cooked: List<_> = [value]
            .into_iter()
            .chain(value.ty.length().map(|length| self.integer(i128::from(length) - 1, self.size_t(), at)))
            .collect();
        if let Some(functions) = taking(&cooked.iter().map(|argument| self.decayed(argument.ty)).collect::<List<_>>()) {
            return call(&functions, None, &cooked);
        }
        if value.ty.is_array() {
            return call(&found, Some(self.slice(&[Written::Expr(value)])), &[]);
        }
        let (spelling, character) = (self.spelling(at), self.ty(Fundamental::Char));
        let digits = spelling
            .strip_suffix(self.text(suffix).strip_prefix(b"\"\"").unwrap_or(self.text(suffix)))
            .unwrap_or(spelling);
        match taking(&[self.pointer(character.with(Cv::CONST))]) {
            Some(raw) => call(&raw, None, &[self.string_literal(digits, at)]),
            None => call(
                &found,
                Some(
                    self.slice(
                        &digits
                            .iter()
                            .map(|&digit| Written::Ready(self.integer_argument(digit.into(), character)))
                            .collect::<Vec<_>>(),
                    ),
                ),
                &[],
            ),
        }
    }
}
