//! Class and enumeration specifiers ([class.pre], [dcl.enum]).

use super::{
    Class, DeclKind, Head, Meaning, Name, NameKind, Parsed, Parser, Qualifier, ScopeId, ScopeKind, Templated, Tokens,
};
use crate::lex::{Kind, Token};
use crate::source::{Symbol, sym};

impl Parser<'_> {
    /// A class's definition or an elaborated name. With `may_declare`, `class X;` is a declaration.
    pub(super) fn class(&mut self, mut head: Head, may_declare: bool) -> Parsed<Name> {
        let name = self.tag_name()?;
        if matches!(self.peek(), sym::FINAL | sym::GNU_FINAL) && matches!(self.ahead(1), sym::L_BRACE | sym::COLON) {
            self.bump();
        }
        let defines = matches!(self.peek(), sym::L_BRACE | sym::COLON) && may_declare || self.opens_unnamed_body(&name);
        if !defines && self.peek() != sym::SEMI {
            head.template = Templated::No;
        }
        if defines || may_declare && self.peek() == sym::SEMI || !self.meaning(&name).contains(Meaning::TYPE) {
            self.declare(head, &name, Meaning::TYPE);
        }
        if !defines {
            if may_declare && self.peek() == sym::SEMI {
                self.add(head, name.clone(), DeclKind::Class(Class::default()));
            } else if (name.kind, name.qualifier) == (NameKind::Identifier, Qualifier::None) {
                self.tree.tags.push(name.at);
            }
            return Ok(name);
        }
        let bases = self.bases()?;
        let scope = match (name.kind, name.qualifier) {
            (NameKind::Anonymous, _) | (_, Qualifier::Dependent | Qualifier::Unknown) => {
                self.tree.scopes.add(self.context, ScopeKind::Class, name.sym)
            }
            _ => self.tree.scopes.open(self.home(&name), self.context, ScopeKind::Class, name.sym, false),
        };
        let body = Some((scope, self.braced_declarations(scope)?));
        self.add(head, name.clone(), DeclKind::Class(Class { bases, body }));
        Ok(name)
    }

    /// Parses the classes that a function's body or an initializer defines. Their members are functions in their own right.
    pub(super) fn local_classes(&mut self, block: &Tokens) {
        let (resume, mut at, mut scope) = (self.position, block.start, None);
        let is_class_key = |token: &Token| matches!(token.sym, sym::STRUCT | sym::CLASS | sym::UNION);
        while let Some(distance) =
            self.tokens.get(at as usize..block.end as usize).and_then(|rest| rest.iter().position(is_class_key))
        {
            let start = at + distance as u32;
            self.seek(start);
            at = start + 1;
            let after_name = self.ahead(1 + u32::from(self.cursor().is_identifier(at)));
            if self.cursor().sym_at(start - 1) != sym::ENUM
                && matches!(after_name, sym::L_BRACE | sym::COLON | sym::FINAL)
            {
                let scope =
                    *scope.get_or_insert_with(|| self.tree.scopes.add(self.context, ScopeKind::Block, sym::EMPTY));
                if self.nested(scope, |this| this.class(Head { start, template: Templated::No }, true)).is_ok() {
                    at = self.at();
                }
            }
        }
        self.position = resume;
    }

    /// In a type-id, a brace after a named class may be a function's body, but not after an unnamed one.
    fn opens_unnamed_body(&self, name: &Name) -> bool {
        name.kind == NameKind::Anonymous && matches!(self.peek(), sym::L_BRACE | sym::COLON)
    }

    /// Reads `class`, `struct`, `union` or `enum`, attributes, and the name if there is one.
    fn tag_name(&mut self) -> Parsed<Name> {
        self.bump();
        self.skip_attributes()?;
        if self.cursor().starts_name() { self.name() } else { Ok(Name { at: self.at(), ..Name::default() }) }
    }

    fn bases(&mut self) -> Parsed<Vec<Name>> {
        let mut bases = Vec::new();
        let mut more = self.eat(sym::COLON);
        while more {
            self.skip_attributes()?;
            while matches!(self.peek(), sym::PUBLIC | sym::PROTECTED | sym::PRIVATE | sym::VIRTUAL) {
                self.bump();
            }
            if self.cursor().starts_name() {
                bases.push(self.name()?);
            } else {
                bases.push(Name { qualifier: Qualifier::Dependent, at: self.at(), ..Name::default() });
                self.bump();
                self.group(sym::L_PAREN)?;
            }
            self.eat(sym::ELLIPSIS);
            more = self.eat(sym::COMMA);
        }
        Ok(bases)
    }

    pub(super) fn enumeration(&mut self, head: Head) -> Parsed<()> {
        let scoped = matches!(self.ahead(1), sym::CLASS | sym::STRUCT);
        if scoped {
            self.bump();
        }
        let name = self.tag_name()?;
        if self.peek() == sym::COLON && self.cursor().kind_at(self.at() + 1) != Kind::Number {
            self.bump();
            self.nested(self.context, |this| this.specifiers(None))?;
        }
        if !matches!(self.peek(), sym::L_BRACE | sym::SEMI) {
            return Ok(());
        }
        self.declare(Head { template: Templated::No, ..head }, &name, Meaning::TYPE);
        if self.eat(sym::L_BRACE) {
            let scope = (scoped && name.kind == NameKind::Identifier)
                .then(|| self.tree.scopes.open(self.home(&name), self.context, ScopeKind::Block, name.sym, false));
            while !self.eat(sym::R_BRACE) {
                let enumerator = self.enumerator(scope)?;
                self.tree.enumerators.entry(name.sym).or_default().push(enumerator);
                if self.peek() != sym::R_BRACE {
                    self.expect(sym::COMMA)?;
                }
            }
        }
        self.add(head, name, DeclKind::Enum);
        Ok(())
    }

    /// `scope` is that of a scoped enumeration.
    fn enumerator(&mut self, scope: Option<ScopeId>) -> Parsed<Symbol> {
        let head = Head { start: self.at(), template: Templated::No };
        let name = self.name()?;
        self.skip_attributes()?;
        self.default_argument(false)?;
        match scope {
            Some(scope) => self.tree.scopes.declare_only_in(scope, name.sym, Meaning::VALUE, name.at),
            None => self.declare(head, &name, Meaning::VALUE),
        }
        self.add(head, name.clone(), DeclKind::Enumerator);
        Ok(name.sym)
    }
}
