//! Lambda expressions ([expr.prim.lambda]).
//!
//! A capture default takes every local variable whose name occurs in the lambda, so that the closure type is
//! known before any body is checked. That may be more than the lambda uses.

use ast::CaptureBy;

use crate::sema::lookup::Only;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    pub(super) fn lambda(&self, syntax: &'a ast::Lambda<'a>, span: ast::Span, outer: Env<'a>) -> Answer<&'a Expr<'a>> {
        self.closure(syntax, span, outer, None)
    }

    pub(in crate::sema) fn closure(
        &self,
        syntax: &'a ast::Lambda<'a>,
        span: ast::Span,
        outer: Env<'a>,
        kernel_loop: Option<&'a KernelLoop<'a>>,
    ) -> Answer<&'a Expr<'a>> {
        let (mut captures, mut env) = (Vec::new(), outer);
        for written in syntax.captures {
            if written.name == sym::THIS {
                captures.extend(self.capture_this(written.by, outer, written.at)?);
            } else if matches!(written.initializer, ast::Initializer::None) {
                for variable in self.local_variables(written.name, written.at, outer)? {
                    captures.push(self.capture(variable, written.by, outer, written.at)?);
                }
            } else {
                let own = self
                    .elements(written.packs, written.at, outer)?
                    .into_iter()
                    .map(|env| self.init_capture(written, env))
                    .collect::<Answer<Vec<_>>>()?;
                let variables: Vec<_> = own.iter().filter_map(|capture| capture.variable).collect();
                env = self.with_local(
                    env,
                    written.name,
                    if written.packs.is_some() {
                        Entity::Variables(self.slice(&variables))
                    } else {
                        Entity::Variable(variables[0])
                    },
                );
                captures.extend(own);
            }
        }
        if let Some(by) = syntax.default {
            let is_own = |name| {
                syntax.function.prototype.parameters.iter().any(|parameter| parameter.name == name)
                    || syntax.captures.iter().any(|written| written.name == name)
            };
            for (name, at) in self.leading_names(span).filter(|&(name, _)| !is_own(name)) {
                for variable in self.local_variables(name, at, outer).unwrap_or_default() {
                    if captures.iter().all(|capture| capture.variable != Some(variable)) {
                        captures.extend(self.capture(variable, by, outer, span.start).ok());
                    }
                }
            }
            if captures.iter().all(|capture| capture.variable.is_some()) {
                captures.extend(self.capture_this(CaptureBy::Reference, outer, span.start)?);
            }
        }
        let declaration = self.invent_declaration(ast::DeclarationKind::Function(syntax.function), env, span);
        let call =
            self.alloc(ast::Declaration { heads: syntax.head.map_or(&[], std::slice::from_ref), ..*declaration });
        let closure = self.alloc(Closure { syntax, call, captures: self.slice(&captures), kernel_loop });
        let class = self.new_class(sym::EMPTY, span.start, Home::Block, env, ClassOrigin::Closure(closure));
        let elements = self.slice(&captures.iter().map(|capture| capture.initializer).collect::<Vec<_>>());
        Ok(self.prvalue(ExprKind::Aggregate { elements, filler: None }, self.class_type(class), span.start))
    }

    /// What a name in the lambda means if the lambda does not declare it. The initializers of its captures see none of those.
    pub fn meaning_around(
        &self,
        closure: &'a Class<'a>,
        name: &'a ast::Name<'a>,
        is_in_capture: bool,
    ) -> Answer<Option<Declared<'a>>> {
        let is_capture = |scope: &Env<'a>| {
            is_in_capture
                && matches!(scope.kind, ScopeKind::Local(_, Declared { entity, .. }) if match entity {
                    Entity::Variable(own) | Entity::Variables(&[own, ..]) => own.at > closure.at,
                    _ => false,
                })
        };
        let env = closure.env.chain().find(|scope| !is_capture(scope)).unwrap_or(closure.env);
        Ok(self.lookup_in(self.qualifier(name, env)?, name.key(), name.at, env, Only::Any)?.first().copied())
    }

    /// Whether `this` in the lambda points to an object that has this member.
    pub fn is_member_of_this(&self, closure: &'a Class<'a>, member: Declared<'a>) -> Answer<bool> {
        let needs_object = match member.entity {
            Entity::Field(_) => true,
            Entity::Function(function) => function.takes_object(),
            _ => false,
        };
        match self.this_in(closure.env).zip(member.class).filter(|_| needs_object) {
            Some((this, class)) => self.is_or_derives(this, self.class_type(class)),
            None => Ok(false),
        }
    }

    /// The variable, or the pack of them, that `name` means if it has automatic storage.
    fn local_variables(&self, name: Symbol, at: At, env: Env<'a>) -> Answer<List<&'a Variable<'a>>> {
        let is_local = env
            .chain_for(Key::Identifier(name))
            .any(|scope| matches!(scope.kind, ScopeKind::Local(key, _) if key == Key::Identifier(name)));
        let found = if is_local {
            self.search(Key::Identifier(name), at, env, Only::Any)?.0.first().map(|declared| declared.entity)
        } else {
            None
        };
        Ok(match found {
            Some(Entity::Variable(variable)) if variable.storage != Storage::Static => smallvec![variable],
            Some(Entity::Variables(variables)) => variables.into(),
            _ => List::new(),
        })
    }

    fn capture(&self, variable: &'a Variable<'a>, by: CaptureBy, env: Env<'a>, at: At) -> Answer<Capture<'a>> {
        let value = self.variable_expr(variable, env, at)?;
        let ty = if by == CaptureBy::Reference || value.ty.is_function() {
            self.lvalue_reference(value.ty)
        } else {
            self.variable_type(variable)?.non_reference()
        };
        Ok(Capture { variable: Some(variable), ty, initializer: self.copy_whole(ty, value)? })
    }

    fn capture_this(&self, by: CaptureBy, env: Env<'a>, at: At) -> Answer<Option<Capture<'a>>> {
        let Some(object) = self.this_in(env) else { return Ok(None) };
        let (ty, initializer) = match by {
            CaptureBy::Reference => (self.pointer(object), self.prvalue(ExprKind::This, self.pointer(object), at)),
            CaptureBy::Copy => (object, self.copy_whole(object, self.this_object(object, at))?),
        };
        Ok(Some(Capture { variable: None, ty, initializer }))
    }

    fn init_capture(&self, written: &'a ast::Capture<'a>, env: Env<'a>) -> Answer<Capture<'a>> {
        let declared = if written.by == CaptureBy::Reference {
            &ast::Type::LvalueReference(&ast::Type::Auto)
        } else {
            &ast::Type::Auto
        };
        let source = self.source(written.initializer, env)?;
        let ty = self.deduce_declared(declared, None, env, &source, written.initializer, written.at)?;
        let variable = self.invent_variable(written.name, written.at, Storage::Automatic, env, ty, None);
        Ok(Capture { variable: Some(variable), ty, initializer: self.initialize(ty, &source, written.at)? })
    }

    /// The call operator, if the lambda captures nothing.
    fn stateless_call(&self, class: &'a Class<'a>) -> Answer<Option<&'a Function<'a>>> {
        let is_stateless = class
            .closure()
            .is_some_and(|closure| closure.syntax.default.is_none() && closure.syntax.captures.is_empty());
        Ok(if is_stateless {
            self.member(class, Key::Operator(Operator::Call))?.first().and_then(Declared::function)
        } else {
            None
        })
    }

    fn pointer_conversion(&self, class: &'a Class<'a>, call: &'a Function<'a>) -> Answer<&'a Function<'a>> {
        self.tables.inherited.get_or_try((class, call), || {
            let own = self.function_type(call)?.signature().or_undecided(call.at, "this is no function")?;
            let pointer = self.pointer(self.intern(Type::Function(Signature { cv: Cv::empty(), ..*own })));
            let signature = Signature { cv: Cv::CONST, ..self.signature(pointer, &[]) };
            Ok(self.invent_function(
                Key::Conversion,
                class.at,
                Home::Class(class),
                FunctionOrigin::LambdaConversion(call),
                class.env,
                signature,
            ))
        })
    }

    /// A closure type's conversion to a function pointer, unless the lambda is generic.
    pub(in crate::sema) fn lambda_conversion(&self, class: &'a Class<'a>) -> Answer<Option<&'a Function<'a>>> {
        self.stateless_call(class)?
            .filter(|call| !call.is_template())
            .map(|call| self.pointer_conversion(class, call))
            .transpose()
    }

    /// That of a generic lambda, for the pointer type `to`.
    pub(in crate::sema) fn generic_lambda_conversion(
        &self,
        class: &'a Class<'a>,
        to: Ty<'a>,
    ) -> Answer<Option<&'a Function<'a>>> {
        let Some((template, wanted)) =
            self.stateless_call(class)?.filter(|call| call.is_template()).zip(to.pointee().and_then(Ty::signature))
        else {
            return Ok(None);
        };
        let wanted = Signature { cv: template.syntax().map_or(Cv::empty(), |syntax| syntax.prototype.cv), ..*wanted };
        self.deduce_from_type(template, None, Some(wanted), class.at)
            .if_valid()?
            .map(|call| self.pointer_conversion(class, call))
            .transpose()
    }
}
