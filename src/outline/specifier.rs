//! Declaration specifiers ([dcl.spec]) and attributes ([dcl.attr], GNU's and `__declspec`).

use super::{
    Attributes, BaseType, Head, Meaning, Name, NameKind, Parsed, Parser, Qualifier, Specifier, Specifiers, Templated,
};
use crate::lex::Kind;
use crate::source::{Symbol, sym};

/// The flag that a keyword sets; none for a keyword that is only passed over.
pub fn flag(keyword: Symbol) -> Option<Specifier> {
    Some(match keyword {
        sym::CONST | sym::GNU_CONST | sym::GNU_CONST_SHORT => Specifier::CONST,
        sym::VOLATILE | sym::GNU_VOLATILE | sym::GNU_VOLATILE_SHORT => Specifier::VOLATILE,
        sym::STATIC => Specifier::STATIC,
        sym::EXTERN => Specifier::EXTERN,
        sym::THREAD_LOCAL | sym::GNU_THREAD => Specifier::THREAD_LOCAL,
        sym::MUTABLE => Specifier::MUTABLE,
        sym::INLINE | sym::GNU_INLINE | sym::GNU_INLINE_SHORT => Specifier::INLINE,
        sym::VIRTUAL => Specifier::VIRTUAL,
        sym::EXPLICIT => Specifier::EXPLICIT,
        sym::FRIEND => Specifier::FRIEND,
        sym::TYPEDEF => Specifier::TYPEDEF,
        sym::CONSTEXPR => Specifier::CONSTEXPR,
        sym::CONSTEVAL => Specifier::CONSTEVAL,
        sym::CONSTINIT | sym::GNU_CONSTINIT => Specifier::CONSTINIT,
        sym::NORETURN => Specifier::NORETURN,
        sym::REGISTER | sym::EXTENSION | sym::NOINLINE | sym::TYPENAME => Specifier::empty(),
        sym::RESTRICT | sym::RESTRICT_SHORT | sym::COMPLEX | sym::GNU_COMPLEX => Specifier::empty(),
        _ => return None,
    })
}

impl Parser<'_> {
    /// `head` is given for a declaration of its own, and not for a parameter or a type-id.
    pub(super) fn specifiers(&mut self, head: Option<Head>) -> Parsed<Specifiers> {
        let mut specifiers = Specifiers::default();
        let mut start = self.at();
        loop {
            let (at, symbol) = (self.at(), self.peek());
            if self.attribute(&mut specifiers.attributes)? {
                // Standard attributes must come first, and GNU ones may stand among them.
                let untouched = specifiers.flags.is_empty() && matches!(specifiers.base, BaseType::None);
                if matches!(symbol, sym::L_BRACKET | sym::ALIGNAS) && (at == start || untouched) {
                    start = self.at();
                }
            } else if let Some(flag) = flag(symbol) {
                specifiers.flags |= flag;
                self.bump();
                if symbol == sym::EXPLICIT {
                    _ = self.group(sym::L_PAREN);
                }
            } else if let Some(base) = self.type_specifier(&specifiers, head)? {
                specifiers.base = base;
            } else {
                specifiers.tokens = start..at;
                return Ok(specifiers);
            }
        }
    }

    fn type_specifier(&mut self, so_far: &Specifiers, head: Option<Head>) -> Parsed<Option<BaseType>> {
        let symbol = self.peek();
        let typed = !matches!(so_far.base, BaseType::None);
        let is_typeof = symbol == sym::TYPEOF && !typed && self.ahead(1) == sym::L_PAREN;
        let inner = Head { start: self.at(), template: Templated::No };
        Ok(Some(match symbol {
            // C headers may define the character types themselves.
            sym::CHAR8_T | sym::CHAR16_T | sym::CHAR32_T if typed => return Ok(None),
            _ if symbol.is_fundamental_type() => {
                self.bump();
                match symbol {
                    sym::VOID => BaseType::Void,
                    sym::AUTO => BaseType::Deduced,
                    _ => BaseType::Arithmetic,
                }
            }
            sym::CLASS | sym::STRUCT | sym::UNION if !typed => {
                let is_friend = so_far.flags.contains(Specifier::FRIEND);
                BaseType::Named(self.class(head.unwrap_or(inner), head.is_some() && !is_friend)?)
            }
            sym::ENUM if !typed => self.enumeration(head.unwrap_or(inner)).map(|()| BaseType::Enum)?,
            sym::DECLTYPE
            | sym::GNU_DECLTYPE
            | sym::GNU_TYPEOF
            | sym::GNU_TYPEOF_SHORT
            | sym::UNDERLYING_TYPE
            | sym::TYPEOF
                if is_typeof || !self.cursor().starts_name() =>
            {
                self.bump();
                self.group(sym::L_PAREN)?;
                BaseType::Deduced
            }
            _ if typed || !self.cursor().starts_name() => return Ok(None),
            _ => {
                let before = self.position;
                let name = self.name()?;
                if !matches!(name.kind, NameKind::Identifier | NameKind::Constructor)
                    || head.is_some() && self.starts_untyped_declarator(&name)
                {
                    self.position = before;
                    return Ok(None);
                }
                BaseType::Named(name)
            }
        }))
    }

    /// Whether `name`, just read, is that of a constructor or deduction guide, not a type.
    fn starts_untyped_declarator(&self, name: &Name) -> bool {
        let after = self.cursor().sym_at(self.cursor().partner(self.at()) + 1);
        let nests = matches!(after, sym::L_PAREN) || matches!(self.ahead(1), sym::STAR | sym::AMP | sym::AMP_AMP);
        let is_guide = matches!(after, sym::ARROW | sym::NOEXCEPT) && self.meaning(name).contains(Meaning::TEMPLATE);
        self.peek() == sym::L_PAREN
            && !nests
            && (name.kind == NameKind::Constructor || self.is_class_name(name) || is_guide)
    }

    /// Whether `name` is that of the class being defined.
    pub(super) fn is_class_name(&self, name: &Name) -> bool {
        name.qualifier == Qualifier::None && self.in_class() && self.tree.scopes[self.scope()].name == name.sym
    }

    pub(super) fn skip_attributes(&mut self) -> Parsed<()> {
        self.attributes(&mut Attributes::new())
    }

    pub(super) fn attributes(&mut self, names: &mut Attributes) -> Parsed<()> {
        while self.attribute(names)? {}
        Ok(())
    }

    /// Reads one attribute specifier, if there is one, and notes where its attributes' names are.
    fn attribute(&mut self, names: &mut Attributes) -> Parsed<bool> {
        let list = match self.peek() {
            sym::L_BRACKET if self.ahead(1) == sym::L_BRACKET => self.group(sym::L_BRACKET)?,
            sym::ATTRIBUTE | sym::ATTRIBUTE_SHORT => {
                self.bump();
                self.group(sym::L_PAREN)?
            }
            // With no prelude to make them macros, these are keywords.
            symbol if (sym::CUDA_HOST..=sym::CUDA_MANAGED).contains(&symbol) => {
                names.push(self.at());
                self.bump();
                return Ok(true);
            }
            sym::ALIGNAS | sym::DECLSPEC => {
                self.bump();
                return self.group(sym::L_PAREN).map(|_| true);
            }
            _ => return Ok(false),
        };
        let mut cursor = self.cursor().to(list.start + 2);
        while cursor.at() + 2 < list.end {
            if cursor.kind_at(cursor.at()) == Kind::Identifier && cursor.sym_at(cursor.at() + 1) != sym::SCOPE {
                names.push(cursor.at());
            }
            if cursor.group(sym::L_PAREN).is_err() {
                cursor.bump();
            }
        }
        Ok(true)
    }
}
