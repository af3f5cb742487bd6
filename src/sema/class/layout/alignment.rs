//! The alignment that attributes ask for ([dcl.align]), and GNU's on a typedef, which may also lower it.
//! Types keep no typedefs, so for those the syntax is asked.

use ast::ExprKind as Syntax;

use super::MAX_ALIGNMENT;
use crate::sema::declare::has_placeholder;
use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// What a bare `__attribute__((aligned))` asks for.
const BIGGEST_ALIGNMENT: u64 = 16;

/// A type's syntax, and the scope to read it in.
type WrittenType<'a> = (&'a ast::Type<'a>, Env<'a>);

impl<'a> Sema<'a> {
    pub(super) fn is_attribute(&self, attribute: &ast::Attribute, name: &str) -> bool {
        let spelling = self.spelling(attribute.at);
        spelling.strip_prefix(b"__").and_then(|bare| bare.strip_suffix(b"__")).unwrap_or(spelling) == name.as_bytes()
    }

    /// The strictest `alignas` or `aligned`.
    pub(super) fn requested_alignment(&self, attributes: ast::Attributes<'a>, env: Env<'a>) -> Answer<Option<u64>> {
        let mut strictest = None;
        let aligns =
            |attribute: &&_| self.is_attribute(attribute, "alignas") || self.is_attribute(attribute, "aligned");
        for attribute in attributes.iter().filter(aligns) {
            if attribute.arguments.is_empty() {
                strictest = strictest.max(Some(BIGGEST_ALIGNMENT));
            }
            for argument in attribute.arguments {
                for env in self.elements(argument.packs, attribute.at, env)? {
                    let alignment =
                        self.apart(Caller::None, env, || match self.type_or_expr_type(argument, env)? {
                            Ok(ty) => self.align_of(ty, attribute.at),
                            Err(expr) => Ok(self.evaluate_integer(self.rvalue(expr)?)?.try_into().unwrap_or(u64::MAX)),
                        })?;
                    if alignment > MAX_ALIGNMENT || alignment.count_ones() > 1 {
                        return ill_formed(attribute.at, "this is no valid alignment");
                    }
                    strictest = strictest.max(Some(alignment.max(1)));
                }
            }
        }
        Ok(strictest)
    }

    /// That of the nearest aligned typedef which `ty`, or its element type, is written with.
    pub(super) fn typedef_alignment(&self, ty: &'a ast::Type<'a>, env: Env<'a>) -> Answer<Option<u64>> {
        match *ty {
            ast::Type::Qualified(_, inner) | ast::Type::Array(inner, _) => self.typedef_alignment(inner, env),
            ast::Type::Named(name) if let Some(Entity::Alias(alias)) = self.entity_named(name, env, Only::Any)? => {
                match self.requested_alignment(alias.attributes, alias.env)? {
                    None => self.nested(alias.at, || self.typedef_alignment(alias.syntax, alias.env)),
                    requested => Ok(requested),
                }
            }
            _ => Ok(None),
        }
    }

    /// The alignment of a typedef that `ty` is written with, if that is less than `object` has by nature.
    pub fn lowered_alignment(
        &self,
        ty: &'a ast::Type<'a>,
        env: Env<'a>,
        object: Ty<'a>,
        at: At,
    ) -> Answer<Option<u64>> {
        let Some(alignment) = self.typedef_alignment(ty, env)? else { return Ok(None) };
        Ok((alignment < self.align_of(object, at)?).then_some(alignment))
    }

    /// The type of what a pointer, a reference or an array of the type `ty` leads to, as it is written.
    fn written_target(&self, ty: &'a ast::Type<'a>, env: Env<'a>) -> Answer<Option<WrittenType<'a>>> {
        use ast::Type::*;
        match *ty {
            Pointer(inner) | Array(inner, _) | LvalueReference(inner) | RvalueReference(inner) => {
                Ok(Some((inner, env)))
            }
            Qualified(_, inner) => self.written_target(inner, env),
            Named(name) if let Some(Entity::Alias(alias)) = self.entity_named(name, env, Only::Any)? => {
                self.nested(alias.at, || self.written_target(alias.syntax, alias.env))
            }
            _ => Ok(Option::None),
        }
    }

    /// The type of `value` as a declaration or a cast writes it, typedefs and all. `env` is a scope around `value`.
    fn written_type(&self, value: &'a Expr<'a>, env: Env<'a>) -> Answer<Option<WrittenType<'a>>> {
        let inner = |operand| crate::with_stack(|| self.written_type(operand, env));
        let declared = match value.kind {
            _ if let Some(&ast::Expr { kind: Syntax::Cast(_, ty, _), .. }) = value.syntax => Some((ty, env)),
            ExprKind::Variable(variable) => match variable.written.get() {
                Some(ty) if has_placeholder(ty) => {
                    return variable.initializer.known().flatten().map_or(Ok(None), inner);
                }
                written => written.map(|ty| (ty, variable.env.get())),
            },
            ExprKind::Field(_, field) => {
                field.syntax.map(|syntax| syntax.ty).zip(Some(self.definition(field.class)?.env))
            }
            ExprKind::Call { function, .. } => function.syntax().map(|syntax| (syntax.prototype.result, function.env)),
            ExprKind::Unary(Operator::Star, pointer) => {
                return inner(pointer)?.map_or(Ok(None), |(ty, env)| self.written_target(ty, env));
            }
            ExprKind::Unary(Operator::Amp, object) => {
                return Ok(inner(object)?.map(|(ty, env)| (self.alloc(ast::Type::Pointer(ty)), env)));
            }
            ExprKind::Binary(Operator::Plus | Operator::Minus, left, right) => {
                return inner(if left.ty.is_pointer() { left } else { right });
            }
            ExprKind::Conditional(_, then, otherwise) => {
                return inner(then)?.map_or_else(|| inner(otherwise), |ty| Ok(Some(ty)));
            }
            ExprKind::Read(operand)
            | ExprKind::Decay(operand)
            | ExprKind::Adjust(operand)
            | ExprKind::Unaligned(operand, _)
            | ExprKind::Assign { target: operand, .. }
            | ExprKind::Binary(Operator::Comma, _, operand) => return inner(operand),
            _ => None,
        };
        Ok(declared.map(|(ty, env)| match *ty {
            ast::Type::LvalueReference(referent) | ast::Type::RvalueReference(referent) => (referent, env),
            _ => (ty, env),
        }))
    }

    /// Marks `object` if the type that it is written with allows it to be misaligned.
    pub(in crate::sema) fn with_alignment(&self, object: &'a Expr<'a>, span: ast::Span, env: Env<'a>) -> &'a Expr<'a> {
        let is_indirect = match object.kind {
            ExprKind::Variable(variable) => variable.ty.known().is_some_and(Ty::is_reference),
            ExprKind::Unary(Operator::Star, _) | ExprKind::Call { .. } => true,
            _ => false,
        };
        let is_loose = || match self.written_type(object, env)? {
            Some((ty, env)) => Ok(self.lowered_alignment(ty, env, object.ty, object.at)?.is_some()),
            None => Answer::Ok(false),
        };
        if is_indirect && object.is_lvalue() && object.ty.is_arithmetic() && self.unrecorded(is_loose) == Ok(true) {
            self.alloc(Expr { kind: ExprKind::Unaligned(object, span), ..*object })
        } else {
            object
        }
    }
}
