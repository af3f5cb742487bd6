//! Declarations at namespace and class scope ([dcl.pre]), and recovery from those not understood.

use super::declarator::Form;
use super::{
    BaseType, Body, DeclKind, Function, Head, Meaning, Name, NameKind, Parsed, Parser, Qualifier, ScopeKind, Specifier,
    Templated, Tokens, Typed, Unknown, Variable,
};
use crate::lex::Kind;
use crate::source::sym;

impl Parser<'_> {
    /// Parses up to the token `end`.
    pub(super) fn declarations(&mut self, end: u32) {
        while self.at() < end {
            let head = Head { start: self.at(), template: Templated::No };
            if self.peek() == sym::HASH {
                self.read(|cursor| cursor.skip_directives());
                self.add(head, Name::default(), DeclKind::Other);
            } else if self.declaration(head).is_err() || self.at() > end {
                self.seek(head.start);
                self.read(|cursor| cursor.recover(end));
                self.add(head, Name::default(), DeclKind::Opaque);
            }
        }
    }

    /// Parses the declarations between the braces that come next.
    pub(super) fn braced_declarations(&mut self, context: super::ScopeId) -> Parsed<Tokens> {
        let braces = self.group(sym::L_BRACE)?;
        self.nested(context, |this| {
            this.seek(braces.start + 1);
            this.declarations(braces.end - 1);
            this.seek(braces.end);
            Ok(braces)
        })
    }

    pub(super) fn declaration(&mut self, head: Head) -> Parsed<()> {
        while self.eat(sym::EXTENSION) || self.eat(sym::EXPORT) {}
        match (self.peek(), self.ahead(1)) {
            (sym::SEMI, _) => self.bump(),
            (sym::PUBLIC | sym::PROTECTED | sym::PRIVATE, sym::COLON) => self.seek(self.at() + 2),
            (sym::NAMESPACE, _) | (sym::INLINE | sym::GNU_INLINE | sym::GNU_INLINE_SHORT, sym::NAMESPACE) => {
                self.namespace(head)?;
            }
            (sym::TEMPLATE, _) | (sym::EXTERN | sym::INLINE | sym::STATIC, sym::TEMPLATE) => self.template(head)?,
            (sym::EXTERN, _) if self.cursor().kind_at(self.at() + 1) == Kind::String => {
                let outer = self.tree.linkage(self.at());
                self.tree.linkages.push((self.at(), Some(self.ahead(1))));
                self.seek(self.at() + 2);
                let parsed = match self.peek() {
                    sym::L_BRACE => self.braced_declarations(self.context).map(drop),
                    _ => self.nested(self.context, |this| this.declaration(head)),
                };
                self.tree.linkages.push((self.at(), outer));
                parsed?
            }
            (sym::USING, _) => self.using(head)?,
            (sym::CONCEPT, _) if head.template == Templated::Template && self.ahead(2) == sym::EQUAL => {
                self.concept(head)?
            }
            (sym::STATIC_ASSERT | sym::C_STATIC_ASSERT | sym::ASM | sym::GNU_ASM | sym::GNU_ASM_SHORT, _) => {
                self.bump();
                self.group(sym::L_PAREN)?;
                self.expect(sym::SEMI)?;
                self.add(head, Name::default(), DeclKind::Other);
            }
            _ => self.simple_declaration(head)?,
        }
        Ok(())
    }

    fn namespace(&mut self, head: Head) -> Parsed<()> {
        let mut inline = !self.eat(sym::NAMESPACE);
        if inline {
            self.seek(self.at() + 2);
        }
        self.skip_attributes()?;
        if self.ahead(1) == sym::EQUAL {
            let alias = self.name()?;
            self.bump();
            let target = self.name()?;
            self.expect(sym::SEMI)?;
            if let Qualifier::Scope(scope) = self.tree.scopes.qualify(self.context, target.qualifier, target.sym) {
                self.tree.scopes.alias(self.scope(), alias.sym, scope);
            }
            self.add(head, alias, DeclKind::NamespaceAlias);
            return Ok(());
        }
        let (mut scope, mut name) = (self.scope(), Name::default());
        for _ in 0..super::MAX_DEPTH {
            if self.at_identifier() {
                name = Name { kind: NameKind::Identifier, sym: self.peek(), at: self.at(), ..name };
                self.bump();
            }
            scope =
                self.tree.scopes.open(scope, scope, ScopeKind::Namespace, name.sym, inline || name.sym == sym::EMPTY);
            self.tree.namespaces.push((scope, head.start..self.at()));
            if !self.eat(sym::SCOPE) {
                break;
            }
            inline = self.eat(sym::INLINE);
        }
        self.skip_attributes()?;
        self.braced_declarations(scope)?;
        self.add(head, name, DeclKind::Namespace);
        Ok(())
    }

    fn using(&mut self, head: Head) -> Parsed<()> {
        self.bump();
        let is_enum = self.eat(sym::ENUM);
        let directive = is_enum || self.eat(sym::NAMESPACE);
        loop {
            let typename = self.eat(sym::TYPENAME);
            let mut name = self.declarator_name()?;
            let mut attributes = Default::default();
            self.attributes(&mut attributes)?;
            if self.eat(sym::EQUAL) {
                let mut typed = self.type_id(Form::Abstract)?;
                typed.declarator.attributes.extend(attributes);
                self.expect(sym::SEMI)?;
                self.declare(head, &name, Meaning::TYPE);
                self.add(head, name, DeclKind::Alias(Box::new(typed)));
                return Ok(());
            }
            self.eat(sym::ELLIPSIS);
            let meaning = if typename { Meaning::TYPE } else { self.meaning(&name) };
            let target = self.tree.scopes.qualify(self.context, name.qualifier, name.sym);
            name.qualifier = Qualifier::None;
            for enumerator in self.tree.enumerators.get(&name.sym).filter(|_| is_enum).cloned().unwrap_or_default() {
                self.declare(head, &Name { sym: enumerator, ..name.clone() }, Meaning::VALUE);
            }
            if !directive && !meaning.is_empty() {
                self.declare(head, &name, meaning);
                if let Qualifier::Scope(scope) = target {
                    self.tree.scopes.alias(self.scope(), name.sym, scope);
                }
            }
            let more = self.eat(sym::COMMA);
            if !more {
                self.expect(sym::SEMI)?;
            }
            self.add(head, name, DeclKind::Using);
            if !more {
                return Ok(());
            }
        }
    }

    /// Specifiers and declarators: functions, variables, members and typedefs.
    fn simple_declaration(&mut self, head: Head) -> Parsed<()> {
        let specifiers = self.specifiers(Some(head))?;
        if self.eat(sym::SEMI) {
            if specifiers.flags.contains(Specifier::FRIEND) {
                self.add(head, Name::default(), DeclKind::Other);
            }
            return Ok(());
        }
        let untyped = matches!(specifiers.base, BaseType::None);
        let mut first = true;
        loop {
            let unnamed_bit_field = self.peek() == sym::COLON && self.in_class();
            let declarator = self.declarator(if unnamed_bit_field { Form::Abstract } else { Form::Named })?;
            let mut typed = Typed { specifiers: specifiers.clone(), declarator };
            if untyped
                && typed.declarator.name.kind == NameKind::Identifier
                && self.is_class_name(&typed.declarator.name)
            {
                typed.declarator.name.kind = NameKind::Constructor;
            }
            for at in typed.declarator.bindings.clone().step_by(2) {
                self.tree.scopes.declare(self.scope(), self.tokens[at as usize].sym, Meaning::VALUE, at);
            }
            let name = typed.declarator.name.clone();
            let (meaning, kind) = match typed.signature() {
                _ if typed.has(Specifier::TYPEDEF) => (Meaning::TYPE, DeclKind::Alias(Box::new(typed))),
                Some(signature) if untyped && name.kind == NameKind::Identifier => {
                    signature.trailing_return.as_ref().ok_or(Unknown)?;
                    (Meaning::empty(), DeclKind::DeductionGuide)
                }
                Some(_) => (Meaning::VALUE, DeclKind::Function(Box::new(self.function(typed, first)?))),
                None if untyped => return Err(Unknown),
                None => (Meaning::VALUE, DeclKind::Variable(Box::new(self.variable(typed)?))),
            };
            let defined =
                matches!(&kind, DeclKind::Function(function) if matches!(function.body, Body::Defined { .. }));
            let more = !defined && self.eat(sym::COMMA);
            if !defined && !more {
                self.expect(sym::SEMI)?;
            }
            if !specifiers.flags.contains(Specifier::FRIEND) {
                self.declare(head, &name, meaning);
            }
            self.add(head, name, kind);
            if !more {
                return Ok(());
            }
            first = false;
        }
    }

    /// What follows a function's declarator.
    fn function(&mut self, mut typed: Typed, first: bool) -> Parsed<Function> {
        let parameters = typed.signature().into_iter().flat_map(|signature| &signature.parameters);
        for default in parameters.filter_map(|parameter| parameter.initializer.as_ref()) {
            self.local_classes(default);
        }
        loop {
            match self.peek() {
                sym::OVERRIDE | sym::FINAL | sym::GNU_FINAL => {
                    typed.specifiers.flags |= Specifier::OVERRIDE;
                    self.bump();
                }
                sym::REQUIRES => {
                    self.bump();
                    self.read(|cursor| cursor.constraint())?;
                }
                _ => break,
            }
            self.attributes(&mut typed.declarator.attributes)?;
        }
        let body = match (self.peek(), self.ahead(1)) {
            (sym::EQUAL, value) => {
                self.seek(self.at() + 2);
                match value {
                    sym::ZERO => Body::Pure,
                    sym::DEFAULT => Body::Defaulted,
                    sym::DELETE => Body::Deleted,
                    _ => return Err(Unknown),
                }
            }
            (sym::L_BRACE | sym::COLON | sym::TRY, _) if first => self.function_body()?,
            _ => Body::None,
        };
        let shares_specifiers = !first || self.peek() == sym::COMMA;
        Ok(Function { typed, body, shares_specifiers })
    }

    fn function_body(&mut self) -> Parsed<Body> {
        let start = self.at();
        let tries = self.eat(sym::TRY);
        let mut more = self.eat(sym::COLON);
        while more {
            if self.cursor().starts_name() {
                self.name()?;
            } else {
                self.expect(sym::DECLTYPE)?;
                self.group(sym::L_PAREN)?;
            }
            self.group(sym::L_PAREN).or_else(|_| self.group(sym::L_BRACE))?;
            self.eat(sym::ELLIPSIS);
            more = self.eat(sym::COMMA);
        }
        let block = self.group(sym::L_BRACE)?;
        while tries && self.eat(sym::CATCH) {
            self.group(sym::L_PAREN)?;
            self.group(sym::L_BRACE)?;
        }
        self.local_classes(&(start..self.at()));
        Ok(Body::Defined { whole: start..self.at(), block })
    }

    /// What follows a variable's declarator: a bit-field's width, and an initializer.
    fn variable(&mut self, typed: Typed) -> Parsed<Variable> {
        if self.eat(sym::COLON) {
            self.read(|cursor| cursor.expression(false))?;
        }
        let start = self.at();
        match self.peek() {
            sym::EQUAL => self.read(|cursor| cursor.expression(false))?,
            open @ (sym::L_PAREN | sym::L_BRACE) => _ = self.group(open)?,
            _ => return Ok(Variable { typed, initializer: None }),
        }
        self.local_classes(&(start..self.at()));
        Ok(Variable { typed, initializer: Some(start..self.at()) })
    }
}
