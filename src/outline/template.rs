//! Template heads, explicit instantiations and concepts ([temp.pre], [temp.param], [temp.concept]).

use super::{BaseType, DeclKind, Head, Meaning, Parsed, Parser, ScopeKind, Templated};
use crate::source::{Symbol, sym};

impl Parser<'_> {
    pub(super) fn template(&mut self, head: Head) -> Parsed<()> {
        if !self.eat(sym::TEMPLATE) {
            self.seek(self.at() + 2);
        }
        let template = match (self.peek(), self.ahead(1)) {
            (sym::LESS, sym::GREATER) => Templated::Specialization,
            (sym::LESS, _) => Templated::Template,
            _ => Templated::Instantiation,
        };
        let scope = self.tree.scopes.add(self.context, ScopeKind::TemplateParameters, sym::EMPTY);
        self.nested(scope, |this| {
            if template != Templated::Instantiation {
                this.template_parameters()?;
            }
            this.declaration(Head { template, ..head })
        })
    }

    /// `<…>` and a requires-clause. The parameters are declared in the current scope.
    fn template_parameters(&mut self) -> Parsed<()> {
        self.expect(sym::LESS)?;
        let mut more = !matches!(self.peek(), sym::GREATER | sym::SHR);
        while more {
            let (name, meaning) = self.template_parameter()?;
            self.tree.scopes.declare(self.context, name, meaning | Meaning::PARAMETER, 0);
            more = self.eat(sym::COMMA);
        }
        self.read(|cursor| cursor.close_angle())?;
        if self.eat(sym::REQUIRES) {
            self.read(|cursor| cursor.constraint())?;
        }
        Ok(())
    }

    fn template_parameter(&mut self) -> Parsed<(Symbol, Meaning)> {
        let mut meaning = Meaning::TYPE;
        if self.eat(sym::TEMPLATE) {
            let scope = self.tree.scopes.add(self.context, ScopeKind::TemplateParameters, sym::EMPTY);
            self.nested(scope, Self::template_parameters)?;
            meaning |= Meaning::TEMPLATE;
        }
        let named = self.cursor().is_identifier(self.at() + 1);
        let after = self.ahead(1 + u32::from(named));
        if matches!(self.peek(), sym::CLASS | sym::TYPENAME)
            && matches!(after, sym::COMMA | sym::GREATER | sym::SHR | sym::EQUAL | sym::ELLIPSIS)
        {
            self.bump();
            self.eat(sym::ELLIPSIS);
            let name = if self.at_identifier() { self.name()?.sym } else { sym::EMPTY };
            self.default_argument(true)?;
            return Ok((name, meaning));
        }
        let typed = self.parameter(true)?.typed;
        let constrained =
            matches!(&typed.specifiers.base, BaseType::Named(name) if self.meaning(name).contains(Meaning::CONCEPT));
        Ok((typed.declarator.name.sym, if constrained { Meaning::TYPE } else { Meaning::VALUE }))
    }

    pub(super) fn concept(&mut self, head: Head) -> Parsed<()> {
        self.bump();
        let name = self.name()?;
        self.default_argument(false)?;
        self.expect(sym::SEMI)?;
        self.declare(head, &name, Meaning::CONCEPT);
        self.add(head, name, DeclKind::Concept);
        Ok(())
    }
}
