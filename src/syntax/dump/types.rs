//! Names, template arguments and types as text.

use super::{Debugged, Flag, Labelled, Print, Printer, Token, labelled, node};
use crate::syntax::ast::{
    Argument, ArgumentKind, Attribute, Condition, Cv, Name, Parameter, Prototype, RefQualifier, Root, Segment, Type,
    Unqualified,
};

impl<'a> Print<'a> for Name<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        let root = match self.root {
            Root::Decltype(operand) => Some(operand),
            Root::None | Root::Global => None,
        };
        let last = Component(self.id, self.arguments);
        if !self.is_qualified() && !self.says_typename {
            return last.print(out);
        }
        let (typename, global) =
            (Flag(self.says_typename, "typename"), Flag(matches!(self.root, Root::Global), "global"));
        node!(out, "::", typename, global, Labelled("decltype", root), self.qualifiers, last);
    }
}

struct Component<'a>(Unqualified<'a>, Option<&'a [Argument<'a>]>);

impl<'a> Print<'a> for Component<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match self.1 {
            Some(arguments) => node!(out, "<>", self.0, arguments),
            None => self.0.print(out),
        }
    }
}

impl<'a> Print<'a> for Segment<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        Component(Unqualified::Identifier(self.name), self.arguments).print(out);
    }
}

impl<'a> Print<'a> for Unqualified<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::Identifier(name) => name.print(out),
            Self::Operator(operator) => out.word(&format!("operator{}", operator.spelling())),
            Self::Conversion(ty) => node!(out, "conversion", ty),
            Self::Literal(suffix) => node!(out, "literal", suffix),
            Self::Constructor => out.word("constructor"),
            Self::Destructor(ty) => node!(out, "destructor", ty),
        }
    }
}

impl<'a> Print<'a> for Argument<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match self.packs {
            Some(packs) => node!(out, "...", self.kind, packs),
            None => self.kind.print(out),
        }
    }
}

impl<'a> Print<'a> for ArgumentKind<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::Name(name) => name.print(out),
            Self::Type(ty) => node!(out, "type", ty),
            Self::Expr(expr) => node!(out, "expr", expr),
        }
    }
}

impl<'a> Print<'a> for Type<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::None => out.word("none"),
            Self::Fundamental(fundamental) => Debugged(fundamental).print(out),
            Self::Named(name) => name.print(out),
            Self::Elaborated(name) => node!(out, "elaborated", name),
            Self::Class(class) => node!(out, "the-class", class.name),
            Self::Enum(enumeration) => node!(out, "the-enum", enumeration.name),
            Self::Decltype(operand) => node!(out, "decltype", operand),
            Self::Typeof(operand) => node!(out, "typeof", operand),
            Self::Auto => out.word("auto"),
            Self::DecltypeAuto => out.word("decltype-auto"),
            Self::Transform(at, ty) => node!(out, Token(at), ty),
            Self::Qualified(cv, ty) => node!(out, cv, ty),
            Self::Pointer(ty) => node!(out, "pointer", ty),
            Self::LvalueReference(ty) => node!(out, "lvalue", ty),
            Self::RvalueReference(ty) => node!(out, "rvalue", ty),
            Self::MemberPointer(class, ty) => node!(out, "member-pointer", class, ty),
            Self::Array(ty, bound) => node!(out, "array", ty, bound),
            Self::Function(prototype) => prototype.print(out),
            Self::Vector(ty, bytes) => node!(out, "vector", ty, bytes),
            Self::Complex(ty) => node!(out, "complex", ty),
        }
    }
}

impl<'a> Print<'a> for Cv {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        self.iter_names().for_each(|(name, _)| out.word(&name.to_lowercase()));
    }
}

impl<'a> Print<'a> for Prototype<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        let Self { result, is_trailing, parameters, variadic, cv, ref_qualifier, noexcept } = *self;
        let reference = (ref_qualifier != RefQualifier::None).then_some(Debugged(ref_qualifier));
        let (variadic, noexcept) = (Flag(variadic, "variadic"), Conditional("noexcept", noexcept));
        node!(out, "fn", parameters, variadic, cv, reference, noexcept, Flag(is_trailing, "->"), result);
    }
}

/// `noexcept` or `explicit`.
pub(super) struct Conditional<'a>(pub &'static str, pub Condition<'a>);

impl<'a> Print<'a> for Conditional<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match self.1 {
            Condition::Absent => {}
            Condition::Present => out.word(self.0),
            Condition::If(operand) => node!(out, self.0, operand),
        }
    }
}

impl<'a> Print<'a> for Parameter<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        let (packs, default) = (Labelled("...", self.packs), Labelled("=", self.default));
        node!(out, self.name, self.ty, packs, default, labelled("attributes", self.attributes));
    }
}

impl<'a> Print<'a> for Attribute<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        if self.arguments.is_empty() { Token(self.at).print(out) } else { node!(out, Token(self.at), self.arguments) }
    }
}
