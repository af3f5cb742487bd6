//! Template heads, template arguments and constraints ([temp.param], [temp.arg], [temp.constr]).
//!
//! Invariant: an argument list is parsed once, however many readings of the text around it are tried.

use super::declarator::{Doubt, Form};
use super::lookup::Sort;
use super::name::{Resolved, Usage};
use super::{Angles, Parser, ensure};
use crate::outline::{Meaning, Parsed};
use crate::source::sym;
use crate::syntax::ast::{
    Argument, ArgumentKind, Expr, ExprKind, Name, Operator, Requirement, TemplateHead, TemplateParameter,
    TemplateParameterKind, Type,
};
use crate::syntax::builtin::Builtin;

impl<'a> Parser<'_, 'a> {
    pub(super) fn template_arguments(&mut self) -> Parsed<&'a [Argument<'a>]> {
        self.once(|this| &mut this.argument_lists, |this| this.angled(Self::argument))
    }

    fn angled<T: Copy>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        self.expect(sym::LESS)?;
        let is_empty = matches!(self.peek(), sym::GREATER | sym::SHR);
        let items = if is_empty { &[] } else { self.within(Angles::Template, |this| this.separated(item))? };
        self.cursor.close_angle()?;
        Ok(items)
    }

    /// A type-id or an assignment-expression, and the `...` that may follow.
    pub(super) fn argument(&mut self) -> Parsed<Argument<'a>> {
        let start = self.at();
        let (kind, packs) = self.pattern(|this| this.type_or(Self::initializer_clause))?;
        Ok(Argument { kind, packs, span: self.since(start) })
    }

    /// What can be a type-id is one ([dcl.ambig.res]), but a bare name is left open.
    pub(super) fn type_or(&mut self, expression: fn(&mut Self) -> Parsed<&'a Expr<'a>>) -> Parsed<ArgumentKind<'a>> {
        let bare_name = |this: &mut Self| {
            let Resolved { name, .. } = this.name(Usage::Expression)?;
            this.expect_argument_end().map(|()| this.alloc(name))
        };
        if (self.cursor.starts_name() || self.peek() == sym::TYPENAME)
            && let Some(name) = self.tentatively(bare_name)
        {
            return Ok(ArgumentKind::Name(name));
        }
        let type_id = |this: &mut Self| {
            let ty = this.doubtful_type_id(Doubt::Strict)?;
            this.expect_argument_end().map(|()| ty)
        };
        if matches!(self.leading(), Sort::Type | Sort::Unsure)
            && !self.at_builtin(Builtin::Operator)
            && let Some(ty) = self.tentatively(type_id)
        {
            return Ok(ArgumentKind::Type(ty));
        }
        expression(self).map(ArgumentKind::Expr)
    }

    fn expect_argument_end(&self) -> Parsed<()> {
        ensure(match self.peek() {
            sym::GREATER | sym::SHR => self.angles == Angles::Template,
            symbol => matches!(symbol, sym::COMMA | sym::R_PAREN | sym::ELLIPSIS),
        })
    }

    /// `<…>` and a requires-clause. The parameters stay in scope.
    pub(super) fn template_head(&mut self) -> Parsed<TemplateHead<'a>> {
        let parameters = self.angled(Self::template_parameter)?;
        Ok(TemplateHead { parameters, requires: self.requires_clause()? })
    }

    fn template_parameter(&mut self) -> Parsed<TemplateParameter<'a>> {
        let mark = self.unexpanded.len();
        let (kind, meaning, is_pack, name);
        if let Some(introduced) = self.type_parameter_key()? {
            kind = introduced;
            let is_template = matches!(kind, TemplateParameterKind::Template(_));
            meaning = if is_template { Meaning::TYPE | Meaning::TEMPLATE } else { Meaning::TYPE };
            is_pack = self.eat(sym::ELLIPSIS);
            name = self.identifier().map_or(sym::EMPTY, |(name, _)| name);
            if is_pack {
                self.expand(mark);
            }
        } else {
            let mut specifiers = self.type_specifiers()?;
            let declarator = self.declarator(Form::Optional, Doubt::None, &mut specifiers.attributes)?;
            (meaning, is_pack, name) = (Meaning::VALUE, declarator.is_pack, declarator.identifier());
            let packs = if is_pack { self.expand(mark) } else { &[] };
            kind = TemplateParameterKind::Value(self.declared_type(&specifiers, &declarator), packs);
        }
        let default = self.after(sym::EQUAL, Self::argument)?.map(|argument| self.alloc(argument));
        self.bind(name, meaning | Meaning::PARAMETER, is_pack);
        Ok(TemplateParameter { name, kind, is_pack, default })
    }

    /// Reads what introduces a type or template parameter, unless the parameter is a value.
    fn type_parameter_key(&mut self) -> Parsed<Option<TemplateParameterKind<'a>>> {
        if self.eat(sym::TEMPLATE) {
            let head = self.scoped(Self::template_head)?;
            ensure(self.eat(sym::CLASS) || self.eat(sym::TYPENAME))?;
            return Ok(Some(TemplateParameterKind::Template(self.alloc(head))));
        }
        let after = self.ahead(1 + u32::from(self.cursor.is_identifier(self.at() + 1)));
        if matches!(self.peek(), sym::CLASS | sym::TYPENAME)
            && matches!(after, sym::COMMA | sym::GREATER | sym::SHR | sym::EQUAL | sym::ELLIPSIS)
        {
            self.bump();
            return Ok(Some(TemplateParameterKind::Type(None)));
        }
        Ok(self.tentatively(|this| {
            let Resolved { name, answer } = this.name(Usage::Type)?;
            ensure(answer.is_concept() && !matches!(this.peek(), sym::AUTO | sym::DECLTYPE))?;
            Ok(TemplateParameterKind::Type(Some(this.alloc(name))))
        }))
    }

    /// Adds the parameters invented since `mark` to the heads of the function `name` ([dcl.fct]).
    pub(super) fn with_invented(
        &mut self,
        heads: &'a [TemplateHead<'a>],
        name: &Name,
        mark: usize,
    ) -> &'a [TemplateHead<'a>] {
        if self.invented.len() == mark {
            return heads;
        }
        let of_classes = name.qualifiers.iter().filter(|segment| segment.arguments.is_some()).count();
        let (outer, own) = match heads.split_last() {
            Some((&own, outer)) if heads.len() > of_classes => (outer, own),
            _ => (heads, TemplateHead { parameters: &[], requires: None }),
        };
        let parameters: Vec<_> = own.parameters.iter().copied().chain(self.invented.drain(mark..)).collect();
        self.slice(&[outer, &[TemplateHead { parameters: self.slice(&parameters), ..own }]].concat())
    }

    /// Primary expressions joined by `&&` and `||` ([temp.pre]).
    pub(super) fn requires_clause(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        self.after(sym::REQUIRES, |this| {
            this.chain(Operator::Or, |this| this.chain(Operator::And, |this| this.nested(Self::atomic_constraint)))
        })
    }

    fn atomic_constraint(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.at();
        if !self.cursor.starts_name() || self.peek() == sym::REQUIRES || self.at_builtin(Builtin::Operator) {
            return self.primary();
        }
        let name = self.type_name()?;
        Ok(self.node(ExprKind::Name(name), name.at, start))
    }

    /// What follows the `requires` of a requires-expression ([expr.prim.req]).
    pub(super) fn requirements(&mut self) -> Parsed<ExprKind<'a>> {
        self.scoped(|this| {
            let parameters = if this.peek() == sym::L_PAREN { this.parameters(Doubt::None)?.0 } else { &[] };
            let mut requirements = Vec::new();
            this.enclosed(sym::L_BRACE, |this| {
                while this.peek() != sym::R_BRACE {
                    requirements.push(this.requirement()?);
                    this.expect(sym::SEMI)?;
                }
                Ok(())
            })?;
            Ok(ExprKind::Requires(parameters, this.slice(&requirements)))
        })
    }

    fn requirement(&mut self) -> Parsed<Requirement<'a>> {
        if self.eat(sym::REQUIRES) {
            return self.expression().map(Requirement::Nested);
        }
        if self.peek() == sym::L_BRACE {
            let expr = self.enclosed(sym::L_BRACE, Self::expression)?;
            let noexcept = self.eat(sym::NOEXCEPT);
            return Ok(Requirement::Expr { expr, noexcept, concept: self.after(sym::ARROW, Self::type_name)? });
        }
        let type_name =
            |this: &mut Self| this.type_name().and_then(|name| ensure(this.peek() == sym::SEMI).map(|()| name));
        if self.peek() == sym::TYPENAME
            && let Some(name) = self.tentatively(type_name)
        {
            return Ok(Requirement::Type(self.alloc(Type::Named(name))));
        }
        Ok(Requirement::Expr { expr: self.expression()?, noexcept: false, concept: None })
    }
}
