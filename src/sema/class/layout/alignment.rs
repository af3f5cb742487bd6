//! The alignment that attributes ask for ([dcl.align]), and GNU's on a typedef, which may also lower it.
//! Types keep no typedefs, so for those the syntax is asked.

use ast::ExprKind as Syntax;

use super::MAX_ALIGNMENT;
use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// What a bare `__attribute__((aligned))` asks for.
const BIGGEST_ALIGNMENT: u64 = 16;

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

    /// Marks `object`, which `access` reaches through `pointer`, if a cast there allows it to be misaligned.
    pub(in crate::sema) fn reached_through(
        &self,
        pointer: &'a ast::Expr<'a>,
        object: &'a Expr<'a>,
        access: ast::Span,
        env: Env<'a>,
    ) -> Answer<&'a Expr<'a>> {
        match pointer.kind {
            _ if !object.is_lvalue() || !object.ty.is_arithmetic() => Ok(object),
            Syntax::Paren(inner) | Syntax::Binary(Operator::Plus | Operator::Minus, inner, _) => {
                self.reached_through(inner, object, access, env)
            }
            Syntax::Cast(_, ast::Type::Pointer(pointee), _)
                if let Some(alignment) = self.typedef_alignment(pointee, env)?
                    && alignment < self.align_of(object.ty, object.at)? =>
            {
                Ok(self.alloc(Expr { kind: ExprKind::Unaligned(object, access), ..*object }))
            }
            _ => Ok(object),
        }
    }
}
