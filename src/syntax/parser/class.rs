//! Class and enumeration specifiers ([class.pre], [dcl.enum]).

use super::attribute::AttributeList;
use super::declaration::Head;
use super::name::Usage;
use super::{Parser, ensure};
use crate::outline::{Meaning, Parsed, Qualifier};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{
    Access, At, Base, Class, ClassKey, Declaration, DeclarationKind, Enum, Enumerator, Name, Span, Specifier, Type,
    Unqualified,
};

fn access(keyword: Symbol) -> Option<Access> {
    match keyword {
        sym::PUBLIC => Some(Access::Public),
        sym::PROTECTED => Some(Access::Protected),
        sym::PRIVATE => Some(Access::Private),
        _ => None,
    }
}

impl<'a> Parser<'_, 'a> {
    /// A class's definition or an elaborated name. With a `head`, `class X;` is a declaration.
    pub(super) fn class(&mut self, head: Option<Head<'a>>, flags: Specifier) -> Parsed<Type<'a>> {
        let (key, access) = match self.peek() {
            sym::CLASS => (ClassKey::Class, Access::Private),
            sym::STRUCT => (ClassKey::Struct, Access::Public),
            _ => (ClassKey::Union, Access::Public),
        };
        let (start, mut attributes) = (self.bump(), AttributeList::new());
        self.attributes(&mut attributes)?;
        let outer = self.context;
        let name = self.tag_name(start)?;
        let identifier = name.identifier().unwrap_or(sym::EMPTY);
        let is_final =
            matches!(self.peek(), sym::FINAL | sym::GNU_FINAL) && matches!(self.ahead(1), sym::L_BRACE | sym::COLON);
        if is_final {
            self.bump();
        }
        let defines =
            matches!(self.peek(), sym::L_BRACE | sym::COLON) && (head.is_some() || self.may_define(start, name));
        let declares = head.is_some() && self.peek() == sym::SEMI && !flags.contains(Specifier::FRIEND);
        if !defines && !declares {
            self.context = outer;
            return ensure(identifier != sym::EMPTY).map(|()| Type::Elaborated(name));
        }
        let (mut bases, mut members) = (&[][..], None);
        if defines {
            bases = self.after(sym::COLON, |this| this.separated(|this| this.base(access)))?.unwrap_or_default();
            let brace = self.cursor.group(sym::L_BRACE)?.start;
            let scope = self.syntax.oracle.class(brace).map_or(Qualifier::Unknown, Qualifier::Scope);
            self.declare(identifier, Meaning::TYPE, scope);
            self.enter(scope);
            self.context.class = Some((identifier, access));
            members = Some(self.lazy(brace, Self::members)?);
            self.context = outer;
            self.declare(identifier, Meaning::TYPE, scope);
        } else {
            self.declare(identifier, Meaning::TYPE, Qualifier::Unknown);
        }
        let end = self.at();
        if matches!(self.peek(), sym::ATTRIBUTE | sym::ATTRIBUTE_SHORT) {
            self.attributes(&mut attributes)?;
        }
        let is_anonymous = identifier == sym::EMPTY && head.is_some() && self.peek() == sym::SEMI;
        let attributes = self.slice(&attributes);
        let class = self.alloc(Class { key, name, is_final, is_anonymous, attributes, bases, members });
        let resume = self.at();
        self.seek(end);
        self.add(head.unwrap_or(Head::at(start)), DeclarationKind::Class(class));
        self.seek(resume);
        Ok(Type::Class(class))
    }

    /// In a type-id, a brace after a name may be a function's body, except in an alias declaration.
    fn may_define(&self, key: At, name: &Name) -> bool {
        name.identifier() == Some(sym::EMPTY) || self.cursor.sym_at(key.wrapping_sub(1)) == sym::EQUAL
    }

    /// The name after the keyword at `key`, or an empty one.
    fn tag_name(&mut self, key: At) -> Parsed<&'a Name<'a>> {
        if !self.cursor.starts_name() {
            return Ok(self.simple_name(Unqualified::Identifier(sym::EMPTY), key));
        }
        self.name(Usage::Declarator).map(|resolved| self.alloc(resolved.name))
    }

    fn base(&mut self, default: Access) -> Parsed<Base<'a>> {
        let start = self.at();
        self.skip_attributes()?;
        let mut is_virtual = self.eat(sym::VIRTUAL);
        let written = access(self.peek()).inspect(|_| _ = self.bump());
        is_virtual |= self.eat(sym::VIRTUAL);
        let (ty, packs) = self.pattern(Self::class_or_decltype)?;
        Ok(Base { ty, access: written.unwrap_or(default), is_virtual, packs, span: self.since(start) })
    }

    pub(super) fn class_or_decltype(&mut self) -> Parsed<&'a Type<'a>> {
        let is_decltype = matches!(self.peek(), sym::DECLTYPE | sym::GNU_DECLTYPE) && self.at_type_keyword();
        let ty = if is_decltype { self.decltype()? } else { Type::Named(self.type_name()?) };
        Ok(self.alloc(ty))
    }

    /// Parses the members between the braces of `span`.
    pub fn members(&mut self, span: Span) -> &'a [Declaration<'a>] {
        let (mark, end) = (self.declared.len(), span.end - 1);
        self.bump();
        while self.at() < end {
            let head = Head::at(self.at());
            if let (Some(access), sym::COLON) = (access(self.peek()), self.ahead(1)) {
                self.context.class = self.context.class.map(|(name, _)| (name, access));
                self.seek(self.at() + 2);
            } else if let Err(at) = self.or_skip(end, |this| this.declaration(head)) {
                self.add(head, DeclarationKind::Unknown(at));
            }
        }
        self.take_declared(mark)
    }

    pub(super) fn enumeration(&mut self, head: Option<Head<'a>>) -> Parsed<Type<'a>> {
        let start = self.bump();
        let is_scoped = self.eat(sym::CLASS) || self.eat(sym::STRUCT);
        self.skip_attributes()?;
        let name = self.scoped(|this| this.tag_name(start))?;
        let mut underlying = None;
        if self.peek() == sym::COLON {
            // It may also be the width of a bit-field, or the range of a `for`.
            underlying = self.tentatively(|this| {
                this.bump();
                let ty = this.simple_type()?;
                ensure(matches!(this.peek(), sym::L_BRACE | sym::SEMI)).map(|()| ty)
            });
        }
        let identifier = name.identifier().unwrap_or(sym::EMPTY);
        let may_define = head.is_some() || self.peek() == sym::L_BRACE && self.may_define(start, name);
        if !may_define || !matches!(self.peek(), sym::L_BRACE | sym::SEMI) {
            return Ok(Type::Elaborated(name));
        }
        self.declare(identifier, Meaning::TYPE, Qualifier::Unknown);
        let outer = self.context;
        let enumerators =
            (self.peek() == sym::L_BRACE).then(|| self.list(sym::L_BRACE, Self::enumerator)).transpose()?;
        if is_scoped {
            self.context = outer;
        }
        let enumeration = self.alloc(Enum { name, is_scoped, underlying, enumerators });
        self.add(head.unwrap_or(Head::at(start)), DeclarationKind::Enum(enumeration));
        Ok(Type::Enum(enumeration))
    }

    fn enumerator(&mut self) -> Parsed<Enumerator<'a>> {
        let (name, at) = self.identifier()?;
        self.skip_attributes()?;
        let value = self.after(sym::EQUAL, Self::assignment)?;
        self.declare(name, Meaning::VALUE, Qualifier::Unknown);
        Ok(Enumerator { name, at, value })
    }
}
