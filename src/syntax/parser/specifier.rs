//! Declaration specifiers ([dcl.spec]).
//!
//! Invariant: a name is a type's only if no type has come before it, and it does not start the declarator of
//! a constructor, destructor, conversion function or deduction guide. No lookup is needed for that.

use super::attribute::AttributeList;
use super::declaration::Head;
use super::name::{Resolved, Usage};
use super::{Parser, ensure};
use crate::outline::{Parsed, Qualifier, Unknown, flag};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{At, Condition, Cv, Expr, Fundamental, Name, Specifier, Type};
use crate::syntax::builtin::Builtin;

#[derive(Clone)]
pub(super) struct Specifiers<'a> {
    pub flags: Specifier,
    pub explicit: Condition<'a>,
    pub attributes: AttributeList<'a>,
    /// Without `const`, `volatile` and `_Complex`.
    pub base: Type<'a>,
    pub is_complex: bool,
    /// What the base is before a `::`.
    pub qualifier: Qualifier,
    /// The token of an `auto`, and the concept before it.
    pub placeholder: Option<(At, Option<&'a Name<'a>>)>,
}

impl Specifiers<'_> {
    pub fn is_typed(&self) -> bool {
        !matches!(self.base, Type::None)
    }

    /// The flags that are not part of the type.
    pub fn storage(&self) -> Specifier {
        self.flags - Specifier::CONST - Specifier::VOLATILE
    }
}

pub(super) fn cv(flags: Specifier) -> Cv {
    let mut cv = Cv::empty();
    cv.set(Cv::CONST, flags.contains(Specifier::CONST));
    cv.set(Cv::VOLATILE, flags.contains(Specifier::VOLATILE));
    cv
}

/// The keywords of a fundamental type, which may come in any order ([dcl.type.simple]).
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Keywords {
    main: Option<Symbol>,
    is_signed: Option<bool>,
    is_short: bool,
    longs: u8,
}

impl Keywords {
    fn add(&mut self, keyword: Symbol) {
        match keyword {
            sym::SIGNED | sym::GNU_SIGNED | sym::GNU_SIGNED_SHORT => self.is_signed = Some(true),
            sym::UNSIGNED => self.is_signed = Some(false),
            sym::SHORT => self.is_short = true,
            sym::LONG => self.longs = self.longs.saturating_add(1),
            _ => self.main = Some(keyword),
        }
    }

    fn fundamental(self) -> Fundamental {
        use Fundamental::*;
        let (signed, unsigned) = match self.main.unwrap_or(sym::INT) {
            sym::VOID => return Void,
            sym::BOOL => return Bool,
            sym::CHAR8_T => return Char8,
            sym::CHAR16_T => return Char16,
            sym::CHAR32_T => return Char32,
            sym::WCHAR_T => return WideChar,
            sym::FLOAT => return Float,
            sym::DOUBLE => return if self.longs == 0 { Double } else { LongDouble },
            sym::CHAR if self.is_signed.is_none() => return Char,
            sym::CHAR => (SignedChar, UnsignedChar),
            sym::INT128 => (Int128, UnsignedInt128),
            _ if self.is_short => (Short, UnsignedShort),
            _ if self.longs == 0 => (Int, UnsignedInt),
            _ if self.longs == 1 => (Long, UnsignedLong),
            _ => (LongLong, UnsignedLongLong),
        };
        if self.is_signed == Some(false) { unsigned } else { signed }
    }
}

impl<'a> Parser<'_, 'a> {
    /// `head` is given for a declaration of its own, and not for a parameter or a type-id.
    pub(super) fn specifiers(&mut self, head: Option<Head<'a>>) -> Parsed<Specifiers<'a>> {
        let mut specifiers = Specifiers {
            flags: head.map_or(Specifier::empty(), |head| head.implied),
            explicit: Condition::Absent,
            attributes: AttributeList::new(),
            base: Type::None,
            is_complex: false,
            qualifier: Qualifier::Unknown,
            placeholder: None,
        };
        let mut keywords = Keywords::default();
        loop {
            self.attributes(&mut specifiers.attributes)?;
            let symbol = self.peek();
            if let Some(flag) = flag(symbol).filter(|_| symbol != sym::TYPENAME) {
                self.bump();
                specifiers.flags |= flag;
                specifiers.is_complex |= matches!(symbol, sym::COMPLEX | sym::GNU_COMPLEX);
                if symbol == sym::EXPLICIT {
                    specifiers.explicit = self.condition()?;
                }
            } else if symbol.is_fundamental_type() && symbol != sym::AUTO {
                ensure(!specifiers.is_typed() || keywords != Keywords::default())?;
                self.bump();
                keywords.add(symbol);
                specifiers.base = Type::Fundamental(keywords.fundamental());
            } else if specifiers.is_typed() || !self.type_specifier(&mut specifiers, head)? {
                return Ok(specifiers);
            }
        }
    }

    pub(super) fn type_specifiers(&mut self) -> Parsed<Specifiers<'a>> {
        let specifiers = self.nested(|this| this.specifiers(None))?;
        ensure(specifiers.is_typed())?;
        Ok(specifiers)
    }

    /// A type with no declarator.
    pub(super) fn simple_type(&mut self) -> Parsed<&'a Type<'a>> {
        let specifiers = self.type_specifiers()?;
        Ok(self.specified_type(&specifiers))
    }

    pub(super) fn specified_type(&self, specifiers: &Specifiers<'a>) -> &'a Type<'a> {
        let ty = self.alloc(self.attributed(specifiers.base, &specifiers.attributes));
        let ty = if specifiers.is_complex { self.alloc(Type::Complex(ty)) } else { ty };
        let cv = cv(specifiers.flags);
        if cv.is_empty() { ty } else { self.alloc(Type::Qualified(cv, ty)) }
    }

    /// What follows `explicit` or `noexcept`.
    pub(super) fn condition(&mut self) -> Parsed<Condition<'a>> {
        match self.peek() {
            sym::L_PAREN => self.parenthesized(Self::expression).map(Condition::If),
            _ => Ok(Condition::Present),
        }
    }

    /// Whether a type specifier other than a name comes next.
    pub(super) fn at_type_keyword(&self) -> bool {
        match self.peek() {
            sym::CLASS | sym::STRUCT | sym::UNION | sym::ENUM | sym::TYPENAME => true,
            sym::GNU_TYPEOF | sym::GNU_TYPEOF_SHORT => true,
            sym::TYPEOF => self.ahead(1) == sym::L_PAREN && self.syntax.tree.scopes.anywhere(sym::TYPEOF).is_empty(),
            sym::DECLTYPE | sym::GNU_DECLTYPE => {
                !self.cursor.starts_name() || self.cursor.sym_at(self.cursor.partner(self.at() + 1) + 2) == sym::STAR
            }
            symbol => symbol.is_fundamental_type() || self.at_builtin(Builtin::Transform),
        }
    }

    /// Reads the base type, if one comes next.
    fn type_specifier(&mut self, specifiers: &mut Specifiers<'a>, head: Option<Head<'a>>) -> Parsed<bool> {
        let symbol = self.peek();
        if symbol == sym::TYPENAME || !self.at_type_keyword() {
            return self.named_type(specifiers, head.is_some());
        }
        specifiers.base = match symbol {
            sym::CLASS | sym::STRUCT | sym::UNION => self.class(head, specifiers.flags)?,
            sym::ENUM => self.enumeration(head)?,
            sym::AUTO => {
                specifiers.placeholder = Some((self.bump(), None));
                Type::Auto
            }
            sym::DECLTYPE | sym::GNU_DECLTYPE => self.decltype()?,
            sym::TYPEOF | sym::GNU_TYPEOF | sym::GNU_TYPEOF_SHORT => {
                self.bump();
                Type::Typeof(self.operand()?)
            }
            _ => Type::Transform(self.bump(), self.parenthesized(Self::type_id)?),
        };
        Ok(true)
    }

    pub(super) fn decltype(&mut self) -> Parsed<Type<'a>> {
        self.bump();
        if (self.peek(), self.ahead(1), self.ahead(2)) == (sym::L_PAREN, sym::AUTO, sym::R_PAREN) {
            self.seek(self.at() + 3);
            return Ok(Type::DecltypeAuto);
        }
        self.decltype_operand().map(Type::Decltype)
    }

    pub(super) fn decltype_operand(&mut self) -> Parsed<&'a Expr<'a>> {
        self.once(|this| &mut this.decltype_operands, |this| this.parenthesized(Self::expression))
    }

    fn named_type(&mut self, specifiers: &mut Specifiers<'a>, may_be_untyped: bool) -> Parsed<bool> {
        if !self.cursor.starts_name() && self.peek() != sym::TYPENAME {
            return Ok(false);
        }
        let before = self.checkpoint();
        let Resolved { name, answer } = self.name(Usage::Type)?;
        if name.identifier().is_none() || may_be_untyped && self.starts_untyped_declarator(&name) {
            self.rewind(before);
            return if may_be_untyped { Ok(false) } else { Err(Unknown) };
        }
        let name = self.alloc(name);
        specifiers.qualifier = answer.qualifier;
        specifiers.base = match self.peek() {
            sym::AUTO => {
                specifiers.placeholder = Some((self.bump(), Some(name)));
                Type::Auto
            }
            sym::DECLTYPE if self.ahead(2) == sym::AUTO => self.decltype()?,
            _ => Type::Named(name),
        };
        Ok(true)
    }

    /// Whether `name`, just read, is that of a constructor or deduction guide.
    fn starts_untyped_declarator(&self, name: &Name) -> bool {
        let after = self.after_group(self.at());
        let nests = after == sym::L_PAREN || matches!(self.ahead(1), sym::STAR | sym::AMP | sym::AMP_AMP);
        let is_guide = matches!(after, sym::ARROW | sym::NOEXCEPT) && !self.context.is_local && !name.is_qualified();
        self.peek() == sym::L_PAREN && !nests && (is_guide || self.names_constructor(name))
    }

    pub(super) fn names_constructor(&self, name: &Name) -> bool {
        let class = name.qualifiers.last().map(|segment| segment.name).or(self.context.class.map(|(class, _)| class));
        class.is_some() && class == name.identifier()
    }
}
