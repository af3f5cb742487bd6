//! Declarations as text.

use super::types::Conditional;
use super::{Debugged, Fault, Flag, Labelled, Lines, Print, Printer, labelled, node};
use crate::source::Symbol;
use crate::syntax::ast::{
    Access, At, Base, Class, Declaration, DeclarationKind, Enum, Enumerator, Function, FunctionBody, Instantiation,
    MemberInitializer, Specifier, TemplateHead, TemplateParameter, TemplateParameterKind, Variable,
};

impl<'a> Print<'a> for Declaration<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        (self.access != Access::Public).then_some(Debugged(self.access)).print(out);
        self.heads.iter().for_each(|head| head.print(out));
        match self.instantiation {
            Instantiation::No => self.kind.print(out),
            Instantiation::Declaration => node!(out, "extern-instantiation", self.kind),
            Instantiation::Definition => node!(out, "instantiation", self.kind),
        }
    }
}

impl<'a> Print<'a> for DeclarationKind<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::Namespace(id) => node!(out, "namespace", out.syntax.namespace(id).name),
            Self::NamespaceAlias(name, target) => node!(out, "namespace-alias", name, target),
            Self::Class(class) => class.print(out),
            Self::Enum(&Enum { name, is_scoped, underlying, enumerators }) => {
                node!(out, "enum", Flag(is_scoped, "class"), name, underlying, enumerators);
            }
            Self::Function(function) => function.print(out),
            Self::Guide(function) => node!(out, "guide", function),
            Self::Variable(variable) => variable.print(out),
            Self::Bindings(variable, names) => node!(out, "bindings", names, variable),
            Self::Alias { name, ty, attributes, .. } => {
                node!(out, "alias", name, ty, labelled("attributes", attributes))
            }
            Self::Using(name, packs) => node!(out, "using", name, Labelled("...", packs)),
            Self::UsingNamespace(name) => node!(out, "using-namespace", name),
            Self::UsingEnum(name) => node!(out, "using-enum", name),
            Self::Concept { name, constraint, .. } => node!(out, "concept", name, constraint),
            Self::FriendClass(ty) => node!(out, "friend", ty),
            Self::StaticAssert(condition) => node!(out, "static_assert", condition),
            Self::Unknown(at) => Fault(at).print(out),
        }
    }
}

/// A name in a structured binding.
impl<'a> Print<'a> for (Symbol, At) {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        self.0.print(out);
    }
}

impl<'a> Print<'a> for TemplateHead<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        node!(out, "template", self.parameters, Labelled("requires", self.requires));
    }
}

impl<'a> Print<'a> for TemplateParameter<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        let (name, pack, default) = (self.name, Flag(self.is_pack, "..."), Labelled("=", self.default));
        match self.kind {
            TemplateParameterKind::Type(concept) => node!(out, "type", pack, name, concept, default),
            TemplateParameterKind::Value(ty, packs) => {
                node!(out, "value", pack, name, ty, labelled("...", packs), default)
            }
            TemplateParameterKind::Template(head) => node!(out, head, pack, name, default),
        }
    }
}

impl<'a> Print<'a> for Class<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        let (is_final, is_anonymous) = (Flag(self.is_final, "final"), Flag(self.is_anonymous, "anonymous"));
        let (attributes, bases) = (labelled("attributes", self.attributes), labelled("bases", self.bases));
        let members = Labelled("members", self.members.map(|members| Lines(out.syntax.members(members))));
        node!(out, Debugged(self.key), self.name, is_final, is_anonymous, attributes, bases, members);
    }
}

impl<'a> Print<'a> for Base<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        node!(out, Debugged(self.access), Flag(self.is_virtual, "virtual"), self.ty, Labelled("...", self.packs));
    }
}

impl<'a> Print<'a> for Enumerator<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        node!(out, self.name, self.value);
    }
}

impl<'a> Print<'a> for Specifier {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        (*self - Self::EXPLICIT).iter_names().for_each(|(name, _)| out.word(&name.to_lowercase()));
    }
}

impl<'a> Print<'a> for Function<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        let Self { name, prototype, specifiers, is_final, explicit, attributes, requires, body, .. } = *self;
        let (is_final, explicit) = (Flag(is_final, "final"), Conditional("explicit", explicit));
        let (attributes, requires) = (labelled("attributes", attributes), Labelled("requires", requires));
        node!(out, "function", name, prototype, specifiers, is_final, explicit, attributes, requires, body);
    }
}

impl<'a> Print<'a> for FunctionBody<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::None => {}
            Self::Pure => out.word("pure"),
            Self::Defaulted => out.word("defaulted"),
            Self::Deleted => out.word("deleted"),
            Self::Defined(body) => {
                let body = out.syntax.body(body);
                labelled("initializers", body.initializers).print(out);
                body.statement.print(out);
            }
        }
    }
}

impl<'a> Print<'a> for MemberInitializer<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        node!(out, self.target, self.initializer, Labelled("...", self.packs));
    }
}

impl<'a> Print<'a> for Variable<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        let (attributes, width) = (labelled("attributes", self.attributes), Labelled("bits", self.bit_width));
        node!(out, "variable", self.name, self.ty, self.specifiers, attributes, width, self.initializer);
    }
}
