//! Declarations ([dcl.pre]), in any scope.
//!
//! Invariant: each is pushed on `declared` as it ends, so a class precedes the declarators that follow its
//! body, and ends where the outline says that it does.

use std::cell::OnceCell;

use super::declarator::{Chunk, Declarator, Doubt, Form};
use super::lookup::Basis;
use super::name::{Resolved, Usage};
use super::specifier::Specifiers;
use super::{Angles, Parser, ensure};
use crate::lex::Kind;
use crate::outline::{Meaning, Parsed, Qualifier, Unknown};
use crate::source::sym;
use crate::syntax::Lazy;
use crate::syntax::ast::{
    Access, At, Body, Declaration, DeclarationKind, Function, FunctionBody, Fundamental, Initializer, Instantiation,
    Name, Span, Specifier, TemplateHead, Type, Unqualified, Variable,
};

/// What precedes a declaration's specifiers.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub start: At,
    pub heads: &'a [TemplateHead<'a>],
    pub instantiation: Instantiation,
    /// `EXTERN` after a linkage specification.
    pub implied: Specifier,
}

impl Head<'_> {
    pub fn at(start: At) -> Self {
        Self { start, heads: &[], instantiation: Instantiation::No, implied: Specifier::empty() }
    }
}

impl<'a> Parser<'_, 'a> {
    /// Parses the declaration at namespace scope that the outline found at `span`.
    pub fn group(&mut self, span: Span) -> &'a [Declaration<'a>] {
        if self.tentatively(|this| this.declaration(Head::at(span.start))).is_none() {
            self.seek(span.end);
            self.add(Head::at(span.start), DeclarationKind::Unknown(self.furthest.min(span.end.saturating_sub(1))));
        }
        self.take_declared(0)
    }

    /// Records a declaration that ends here.
    pub(super) fn add(&mut self, Head { start, heads, instantiation, .. }: Head<'a>, kind: DeclarationKind<'a>) {
        let access = self.context.class.map_or(Access::Public, |(_, access)| access);
        let (namespace, span) = (self.context.namespace, self.since(start));
        self.declared.push(Declaration { kind, heads, instantiation, access, namespace, span });
    }

    pub(super) fn take_declared(&mut self, mark: usize) -> &'a [Declaration<'a>] {
        self.syntax.arena.alloc_slice_fill_iter(self.declared.drain(mark..))
    }

    pub(super) fn declaration(&mut self, mut head: Head<'a>) -> Parsed<()> {
        while self.eat(sym::EXTENSION) || self.eat(sym::EXPORT) {}
        match (self.peek(), self.ahead(1)) {
            (sym::SEMI, _) => self.expect(sym::SEMI),
            (sym::HASH, _) => {
                self.cursor.skip_directives();
                Ok(())
            }
            (sym::TEMPLATE, sym::LESS) => self.scoped(|this| {
                this.bump();
                let own = this.template_head()?;
                head.heads = this.slice(&[head.heads, &[own]].concat());
                this.nested(|this| this.declaration(head))
            }),
            (sym::TEMPLATE, _) | (sym::EXTERN | sym::INLINE | sym::STATIC, sym::TEMPLATE) => {
                let is_extern = self.peek() == sym::EXTERN;
                head.instantiation = if is_extern { Instantiation::Declaration } else { Instantiation::Definition };
                self.seek(self.at() + if self.peek() == sym::TEMPLATE { 1 } else { 2 });
                self.simple_declaration(head)
            }
            (sym::EXTERN, _) if self.cursor.kind_at(self.at() + 1) == Kind::String => {
                self.seek(self.at() + 2);
                self.nested(|this| this.declaration(Head { implied: Specifier::EXTERN, ..head }))
            }
            (sym::NAMESPACE, _) => self.namespace_alias(head),
            (sym::USING, _) => self.using(head),
            (sym::CONCEPT, _) if !head.heads.is_empty() && self.ahead(2) == sym::EQUAL => {
                self.bump();
                let (name, at) = self.identifier()?;
                self.bump();
                let constraint = self.expression()?;
                self.finish(head, DeclarationKind::Concept { name, at, constraint })
            }
            (sym::STATIC_ASSERT | sym::C_STATIC_ASSERT, _) => {
                self.bump();
                let operands = self.list(sym::L_PAREN, Self::assignment)?;
                self.finish(head, DeclarationKind::StaticAssert(operands.first().ok_or(Unknown)?))
            }
            (sym::ASM | sym::GNU_ASM | sym::GNU_ASM_SHORT, _) => self.asm().map(drop),
            _ => self.simple_declaration(head),
        }
    }

    fn finish(&mut self, head: Head<'a>, kind: DeclarationKind<'a>) -> Parsed<()> {
        self.expect(sym::SEMI)?;
        self.add(head, kind);
        Ok(())
    }

    /// Reads the `,` or `;` after one of several declarators, and tells whether more follow.
    fn finish_one(&mut self, head: Head<'a>, kind: DeclarationKind<'a>) -> Parsed<bool> {
        let more = self.eat(sym::COMMA);
        ensure(more || self.eat(sym::SEMI))?;
        self.add(head, kind);
        Ok(more)
    }

    fn namespace_alias(&mut self, head: Head<'a>) -> Parsed<()> {
        self.bump();
        let (alias, _) = self.identifier()?;
        self.expect(sym::EQUAL)?;
        let Resolved { name, answer } = self.name(Usage::Type)?;
        self.declare(alias, Meaning::empty(), answer.qualifier);
        self.finish(head, DeclarationKind::NamespaceAlias(alias, self.alloc(name)))
    }

    fn using(&mut self, head: Head<'a>) -> Parsed<()> {
        self.bump();
        if self.eat(sym::NAMESPACE) {
            let Resolved { name, answer } = self.name(Usage::Type)?;
            self.enter(answer.qualifier);
            self.skip_attributes()?;
            return self.finish(head, DeclarationKind::UsingNamespace(self.alloc(name)));
        }
        if let Some(name) = self.after(sym::ENUM, Self::type_name)? {
            return self.finish(head, DeclarationKind::UsingEnum(name));
        }
        if self.at_identifier() && !matches!(self.ahead(1), sym::SCOPE | sym::LESS) {
            return self.alias(head);
        }
        loop {
            let (Resolved { name, answer }, packs) = self.pattern(|this| this.name(Usage::Type))?;
            if let Some(identifier) = name.identifier() {
                let is_value = answer.basis == Basis::Dependent;
                let meaning = if is_value { Meaning::VALUE } else { answer.meaning };
                self.declare(identifier, if name.says_typename { Meaning::TYPE } else { meaning }, answer.qualifier);
            }
            self.skip_attributes()?;
            if !self.finish_one(head, DeclarationKind::Using(self.alloc(name), packs))? {
                return Ok(());
            }
        }
    }

    fn alias(&mut self, head: Head<'a>) -> Parsed<()> {
        let (name, at) = self.identifier()?;
        let (mut written, dependencies) = (Default::default(), self.dependencies);
        self.attributes(&mut written)?;
        self.expect(sym::EQUAL)?;
        let mut specifiers = self.type_specifiers()?;
        specifiers.attributes.extend(written);
        let declarator = self.declarator(Form::Abstract, Doubt::None, &mut specifiers.attributes)?;
        let (ty, attributes) = (self.declared_type(&specifiers, &declarator), self.slice(&specifiers.attributes));
        let is_dependent = self.dependencies != dependencies;
        self.declare(name, Meaning::TYPE, if is_dependent { Qualifier::Dependent } else { specifiers.qualifier });
        self.finish(head, DeclarationKind::Alias { name, at, ty, attributes })
    }

    /// Specifiers and declarators: functions, variables, members and typedefs.
    fn simple_declaration(&mut self, head: Head<'a>) -> Parsed<()> {
        let dependencies = self.dependencies;
        let mut specifiers = self.specifiers(Some(head))?;
        if self.dependencies != dependencies {
            specifiers.qualifier = Qualifier::Dependent;
        }
        if self.eat(sym::SEMI) {
            if specifiers.flags.contains(Specifier::FRIEND) {
                self.add(head, DeclarationKind::FriendClass(self.specified_type(&specifiers)));
            }
            return Ok(());
        }
        loop {
            let invented = self.invented.len();
            let kind = self.init_declarator(specifiers.clone())?;
            let mut head = head;
            if let DeclarationKind::Function(function) | DeclarationKind::Guide(function) = kind {
                head.heads = self.with_invented(head.heads, function.name, invented);
                if let FunctionBody::Defined(_) = function.body {
                    self.add(head, kind);
                    return Ok(());
                }
            }
            if !self.finish_one(head, kind)? {
                return Ok(());
            }
        }
    }

    /// One declarator, with its initializer or its body.
    pub(super) fn init_declarator(&mut self, mut specifiers: Specifiers<'a>) -> Parsed<DeclarationKind<'a>> {
        let after_reference = u32::from(matches!(self.peek(), sym::AMP | sym::AMP_AMP));
        if specifiers.placeholder.is_some() && self.ahead(after_reference) == sym::L_BRACKET {
            return self.structured_binding(specifiers);
        }
        let outer = self.context;
        let is_in_block = outer.is_local && outer.class.is_none();
        let doubt = match specifiers.base {
            _ if outer.class.is_some() || specifiers.flags.contains(Specifier::TYPEDEF) => Doubt::None,
            _ if is_in_block => Doubt::Strict,
            Type::None | Type::Fundamental(Fundamental::Void) => Doubt::None,
            _ => Doubt::Lenient,
        };
        let is_unnamed_bit_field = outer.class.is_some() && self.peek() == sym::COLON;
        let form = if is_unnamed_bit_field { Form::Abstract } else { Form::Named };
        let declarator = self.declarator(form, doubt, &mut specifiers.attributes)?;
        if self.eat(sym::ASM) || self.eat(sym::GNU_ASM) || self.eat(sym::GNU_ASM_SHORT) {
            self.cursor.group(sym::L_PAREN)?;
            self.attributes(&mut specifiers.attributes)?;
        }
        let name =
            declarator.name.unwrap_or_else(|| self.simple_name(Unqualified::Identifier(sym::EMPTY), declarator.at));
        let (identifier, ty) = (declarator.identifier(), self.declared_type(&specifiers, &declarator));
        ensure(!is_in_block || specifiers.is_typed() && !name.is_qualified() && name.arguments.is_none())?;
        if specifiers.flags.contains(Specifier::TYPEDEF) {
            self.declare(identifier, Meaning::TYPE, specifiers.qualifier);
            let attributes = self.slice(&specifiers.attributes);
            return Ok(DeclarationKind::Alias { name: identifier, at: name.at, ty, attributes });
        }
        let kind = if let Type::Function(_) = ty {
            self.scoped(|this| this.function(specifiers, &declarator, name, ty))?
        } else {
            ensure(specifiers.is_typed())?;
            self.declare(identifier, Meaning::VALUE, Qualifier::Unknown);
            DeclarationKind::Variable(self.variable(specifiers, name, ty)?)
        };
        if name.is_qualified() {
            self.context = outer;
        } else if matches!(kind, DeclarationKind::Function(function) if function.name.identifier().is_some()) {
            // Other functions of the name may be templates, and a call may find them by its arguments.
            let meaning = self.syntax.tree.scopes.anywhere(identifier) & Meaning::TEMPLATE;
            self.declare(identifier, meaning | Meaning::VALUE, Qualifier::Unknown);
        }
        Ok(kind)
    }

    fn structured_binding(&mut self, specifiers: Specifiers<'a>) -> Parsed<DeclarationKind<'a>> {
        let mut ty = self.specified_type(&specifiers);
        if self.eat(sym::AMP) {
            ty = self.alloc(Type::LvalueReference(ty));
        } else if self.eat(sym::AMP_AMP) {
            ty = self.alloc(Type::RvalueReference(ty));
        }
        let name = self.simple_name(Unqualified::Identifier(sym::EMPTY), self.at());
        let names = self.list(sym::L_BRACKET, Self::identifier)?;
        for &(name, _) in names {
            self.declare(name, Meaning::VALUE, Qualifier::Unknown);
        }
        Ok(DeclarationKind::Bindings(self.variable(specifiers, name, ty)?, names))
    }

    /// What follows a variable's declarator: a bit-field's width, and an initializer.
    fn variable(
        &mut self,
        mut specifiers: Specifiers<'a>,
        name: &'a Name<'a>,
        ty: &'a Type<'a>,
    ) -> Parsed<&'a Variable<'a>> {
        let bit_width = if self.context.class.is_some() { self.after(sym::COLON, Self::logical_or)? } else { None };
        self.attributes(&mut specifiers.attributes)?;
        let initializer = self.initializer()?;
        let attributes = self.slice(&specifiers.attributes);
        Ok(self.alloc(Variable { name, ty, specifiers: specifiers.storage(), attributes, bit_width, initializer }))
    }

    pub(super) fn initializer(&mut self) -> Parsed<Initializer<'a>> {
        if self.eat(sym::EQUAL) { self.initializer_clause().map(Initializer::Copy) } else { self.direct_initializer() }
    }

    pub(super) fn direct_initializer(&mut self) -> Parsed<Initializer<'a>> {
        match self.peek() {
            sym::L_PAREN => self.call_arguments().map(Initializer::Parens),
            sym::L_BRACE => self.braced_list().map(Initializer::Braces),
            _ => Ok(Initializer::None),
        }
    }

    /// What follows the declarator of a function, whose type is `ty`.
    fn function(
        &mut self,
        mut specifiers: Specifiers<'a>,
        declarator: &Declarator<'a>,
        mut name: &'a Name<'a>,
        ty: &'a Type<'a>,
    ) -> Parsed<DeclarationKind<'a>> {
        let (&Type::Function(prototype), Some(&Chunk::Function(_, parameters))) = (ty, declarator.chunks.first())
        else {
            return Err(Unknown);
        };
        self.context.bindings = parameters;
        let mut kind: fn(_) -> _ = DeclarationKind::Function;
        if !specifiers.is_typed() && name.identifier().is_some() {
            if prototype.is_trailing {
                kind = DeclarationKind::Guide;
            } else {
                name = self.alloc(Name { id: Unqualified::Constructor, ..*name });
            }
        }
        let (mut is_final, mut requires) = (false, None);
        loop {
            match self.peek() {
                sym::OVERRIDE | sym::FINAL | sym::GNU_FINAL => {
                    is_final |= self.peek() != sym::OVERRIDE;
                    specifiers.flags |= Specifier::OVERRIDE;
                    self.bump();
                }
                sym::REQUIRES => requires = self.requires_clause()?,
                _ => break,
            }
            self.attributes(&mut specifiers.attributes)?;
        }
        let (declarator_end, body) = (self.at(), self.function_body()?);
        Ok(kind(self.alloc(Function {
            name,
            prototype,
            specifiers: specifiers.storage(),
            is_final,
            explicit: specifiers.explicit,
            attributes: self.slice(&specifiers.attributes),
            requires,
            declarator_end,
            body,
        })))
    }

    fn function_body(&mut self) -> Parsed<FunctionBody<'a>> {
        let body = match (self.peek(), self.ahead(1)) {
            (sym::EQUAL, sym::ZERO) => FunctionBody::Pure,
            (sym::EQUAL, sym::DEFAULT) => FunctionBody::Defaulted,
            (sym::EQUAL, sym::DELETE) => FunctionBody::Deleted,
            (sym::L_BRACE | sym::COLON | sym::TRY, _) if !self.context.is_local || self.context.class.is_some() => {
                return self.lazy_body().map(FunctionBody::Defined);
            }
            _ => return Ok(FunctionBody::None),
        };
        self.seek(self.at() + 2);
        Ok(body)
    }

    /// Crosses a body, with its member initializers and handlers. A local one is parsed at once.
    pub(super) fn lazy_body(&mut self) -> Parsed<&'a Lazy<'a, &'a Body<'a>>> {
        let start = self.at();
        let tries = self.eat(sym::TRY);
        if self.eat(sym::COLON) {
            self.skip_member_initializers()?;
        }
        self.cursor.group(sym::L_BRACE)?;
        while tries && self.eat(sym::CATCH) {
            self.cursor.group(sym::L_PAREN)?;
            self.cursor.group(sym::L_BRACE)?;
        }
        self.lazy(start, Self::body)
    }

    fn skip_member_initializers(&mut self) -> Parsed<()> {
        let target = |this: &mut Self| {
            this.class_or_decltype()?;
            this.cursor.group(sym::L_PAREN).or_else(|_| this.cursor.group(sym::L_BRACE)).map(drop)
        };
        let mark = self.unexpanded.len();
        self.separated(|this| this.pattern(target))?;
        self.unexpanded.truncate(mark);
        Ok(())
    }

    /// Keeps the tokens from `start` up to here for `parse`. Inside a function it runs at once, since the
    /// packs that they name may belong to a pattern around them.
    pub(super) fn lazy<T>(&mut self, start: At, parse: fn(&mut Self, Span) -> T) -> Parsed<&'a Lazy<'a, T>> {
        let (span, context) = (self.since(start), self.context);
        let mut parsed = OnceCell::new();
        if context.is_local {
            self.seek(start);
            parsed = self.within(Angles::None, |this| Ok(this.scoped(|this| parse(this, span))))?.into();
            self.seek(span.end);
        }
        Ok(self.alloc(Lazy { span, context, parsed }))
    }
}
