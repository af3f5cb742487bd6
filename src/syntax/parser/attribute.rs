//! Attributes ([dcl.attr], GNU's and `__declspec`), and the two of them that change a type.

use smallvec::SmallVec;

use super::Parser;
use crate::lex::Kind;
use crate::outline::Parsed;
use crate::source::{Symbol, sym};
use crate::syntax::ast::{Argument, ArgumentKind, At, Attribute, Expr, ExprKind, Fundamental, Type};

pub(super) type AttributeList<'a> = SmallVec<[Attribute<'a>; 4]>;

impl<'a> Parser<'_, 'a> {
    pub(super) fn at_attribute(&self) -> bool {
        match self.peek() {
            sym::L_BRACKET => self.ahead(1) == sym::L_BRACKET,
            sym::ATTRIBUTE | sym::ATTRIBUTE_SHORT | sym::ALIGNAS | sym::DECLSPEC | sym::NOINLINE => true,
            // With no prelude to make them macros, these are keywords.
            symbol => (sym::CUDA_HOST..=sym::CUDA_MANAGED).contains(&symbol),
        }
    }

    pub(super) fn attributes(&mut self, list: &mut AttributeList<'a>) -> Parsed<()> {
        while self.at_attribute() {
            match self.peek() {
                sym::L_BRACKET => self.attribute_list(sym::L_BRACKET, list)?,
                sym::ATTRIBUTE | sym::ATTRIBUTE_SHORT => {
                    self.bump();
                    self.attribute_list(sym::L_PAREN, list)?;
                }
                sym::DECLSPEC => {
                    self.bump();
                    self.cursor.group(sym::L_PAREN)?;
                }
                sym::ALIGNAS => list.push(self.attribute()?),
                _ => list.push(Attribute { at: self.bump(), arguments: &[] }),
            }
        }
        Ok(())
    }

    pub(super) fn skip_attributes(&mut self) -> Parsed<()> {
        self.attributes(&mut AttributeList::new())
    }

    /// The attributes within two pairs of brackets.
    fn attribute_list(&mut self, open: Symbol, list: &mut AttributeList<'a>) -> Parsed<()> {
        let brackets = self.cursor.group(open)?;
        self.seek(brackets.start + 2);
        while self.at() + 2 < brackets.end {
            let is_namespace = self.peek() == sym::USING || matches!(self.ahead(1), sym::SCOPE | sym::COLON);
            if self.cursor.kind_at(self.at()) == Kind::Identifier && !is_namespace {
                list.push(self.attribute()?);
            } else {
                self.bump();
            }
        }
        self.seek(brackets.end);
        Ok(())
    }

    fn attribute(&mut self) -> Parsed<Attribute<'a>> {
        let at = self.bump();
        let mut arguments: &[Argument] = &[];
        match self.bare_spelling(at) {
            _ if self.peek() != sym::L_PAREN => {}
            b"alignas" | b"aligned" | b"vector_size" => arguments = self.list(sym::L_PAREN, Self::argument)?,
            // These change no type, so the declaration is of use without them.
            b"launch_bounds" | b"maxnreg" | b"cluster_dims"
                if let Some(parsed) = self.tentatively(|this| this.list(sym::L_PAREN, Self::argument)) =>
            {
                arguments = parsed
            }
            // It fails only if the parenthesis is never closed, and then so does the list around it.
            _ => _ = self.cursor.group(sym::L_PAREN),
        }
        Ok(Attribute { at, arguments })
    }

    /// Without the underscores of `__mode__`.
    fn bare_spelling(&self, at: At) -> &'a [u8] {
        let name = self.spelling(at);
        name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
    }

    /// Applies `mode` and `vector_size` to the type that a declaration's specifiers name.
    pub(super) fn attributed(&self, ty: Type<'a>, attributes: &[Attribute<'a>]) -> Type<'a> {
        attributes.iter().fold(ty, |ty, attribute| match (self.bare_spelling(attribute.at), attribute.arguments, ty) {
            (b"mode", _, Type::Fundamental(written)) => {
                Type::Fundamental(with_mode(written, self.bare_spelling(attribute.at + 2)))
            }
            (b"vector_size", &[Argument { kind: ArgumentKind::Expr(bytes), .. }], _) => {
                Type::Vector(self.alloc(ty), bytes)
            }
            (b"vector_size", &[Argument { kind: ArgumentKind::Name(name), .. }], _) => Type::Vector(
                self.alloc(ty),
                self.alloc(Expr { kind: ExprKind::Name(name), at: name.at, span: name.span }),
            ),
            _ => ty,
        })
    }
}

/// The type that has gcc's machine mode `mode`, and the signedness of `written`.
fn with_mode(written: Fundamental, mode: &[u8]) -> Fundamental {
    use Fundamental::*;
    let (signed, unsigned) = match mode {
        b"QI" | b"byte" => (SignedChar, UnsignedChar),
        b"HI" => (Short, UnsignedShort),
        b"SI" => (Int, UnsignedInt),
        b"DI" | b"word" | b"pointer" | b"unwind_word" => (Long, UnsignedLong),
        b"TI" => (Int128, UnsignedInt128),
        b"HF" | b"HC" => return Float16,
        b"SF" | b"SC" => return Float,
        b"DF" | b"DC" => return Double,
        b"XF" | b"XC" => return LongDouble,
        b"TF" | b"TC" | b"KF" | b"KC" => return Float128,
        _ => return written,
    };
    let is_unsigned = matches!(
        written,
        UnsignedChar | UnsignedShort | UnsignedInt | UnsignedLong | UnsignedLongLong | UnsignedInt128
    );
    if is_unsigned { unsigned } else { signed }
}
