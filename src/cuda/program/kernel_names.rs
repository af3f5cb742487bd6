//! The types in the name of a kernel, which nvcc's host code has to spell at namespace scope.
//!
//! A member type that is not public becomes so. A local class gets a name as a closure type does: its own name comes to
//! mean a class that derives from it. And the value for an `auto` parameter has to keep its type when nvcc 12 writes it out.
//!
//! Invariant: both passes find the same types, since they go by the kernels' template arguments alone.

use hashbrown::HashMap;

use super::Builder;
use super::classes::{Classes, add_arguments, add_type, parents};
use super::surroundings::template_arguments_in;
use crate::cuda::site::{Kind, LocalClass};
use crate::cuda::{Analysis, Side};
use crate::sema::model::{Arg, Class, ClassOrigin, Fundamental, Home, Ty, flatten};
use crate::source::sym;
use crate::syntax::ast::{self, Access, At, DeclarationKind, Span};

impl<'a> Builder<'_, 'a> {
    pub(super) fn add_kernel_names(&mut self) {
        let own = self.kernels().filter_map(|kernel| Some(kernel.specializes()?.1));
        let around_loops = self.loops().flat_map(|class| class.env.template_arguments());
        let (own, mut classes): (Vec<_>, _) = (own.chain(around_loops).collect(), Classes::new());
        own.iter().for_each(|arguments| add_arguments(arguments, &mut classes));
        let inner = classes.iter().filter_map(|class| Some(class.specializes()?.1));
        let arguments: Vec<_> = own.into_iter().chain(inner).flat_map(flatten).collect();
        for argument in arguments {
            let (name, home) = match argument {
                Arg::Template(template) => (template.at, template.home),
                Arg::Type(ty) | Arg::Value(_, ty) if let Some(own) = ty.enumeration() => (own.syntax.name.at, own.home),
                _ => continue,
            };
            self.add_closed_member(name, home);
            home.class().into_iter().for_each(|class| add_type(self.analysis.sema.class_type(class), &mut classes));
        }
        for class in classes {
            self.add_closed_member(class.at, class.home);
            self.add_local_class(class);
        }
        // nvcc 12 may write out the argument for an `auto` parameter without its type.
        if self.analysis.rules.side == Side::Host && self.options.is_nvcc_12 {
            self.add_typed_arguments();
        }
    }

    /// nvcc itself takes any type that is local to device code.
    fn is_of_device_code(&self, class: &'a Class<'a>) -> bool {
        parents(class).any(|parent| self.is_written_device_only(parent))
    }

    /// Unless a substitution has depended on that access, which would then end otherwise.
    pub(super) fn add_closed_member(&mut self, name: At, home: Home<'a>) {
        let sema = self.analysis.sema;
        let Some(class) = home.class().filter(|class| class.env.function().is_none()) else { return };
        let spelling = self.analysis.unit.tokens[name as usize].sym;
        let declares = |member: &&ast::Declaration| match member.kind {
            DeclarationKind::Class(&ast::Class { name, .. }) | DeclarationKind::Enum(&ast::Enum { name, .. }) => {
                name.identifier() == Some(spelling)
            }
            _ => false,
        };
        let members = sema.definition(class).map_or(&[][..], |definition| definition.members);
        for member in members.iter().filter(declares).filter(|member| member.access != Access::Public) {
            let is_alone = self.analysis.unit.tokens[member.span.end as usize].sym == sym::SEMI;
            if is_alone && !sema.has_denied_access(name) {
                let span = Span { end: member.span.end + 1, ..member.span };
                self.add(self.site(Kind::ClosedType(member.access), member.span.start, span));
            }
        }
    }

    fn add_local_class(&mut self, class: &'a Class<'a>) {
        let Analysis { sema, unit, .. } = self.analysis;
        let (Home::Block, ClassOrigin::Declared([_])) = (class.home, class.origin) else { return };
        let Some(members) = sema.definition(class).ok().and_then(|definition| definition.syntax?.members) else {
            return;
        };
        let is_key = |&at: &At| matches!(unit.tokens[at as usize].sym, sym::STRUCT | sym::CLASS);
        let Some(key) = (0..=class.at).rfind(is_key).filter(|_| !class.is_union()) else { return };
        let is_aggregate = sema.is_aggregate(sema.class_type(class)) == Ok(true);
        let starts_statement = matches!(unit.tokens[key as usize - 1].sym, sym::SEMI | sym::L_BRACE | sym::R_BRACE);
        let is_served = sema.standard >= if is_aggregate { 201703 } else { 201402 }
            && !(self.options.is_rewritten && class.env.is_templated());
        if starts_statement && is_served && !self.is_of_device_code(class) {
            let local = LocalClass {
                name: Some(class.name).filter(|&name| name != sym::EMPTY),
                is_aggregate,
                has_declarator: unit.tokens[members.span.end as usize].sym != sym::SEMI,
                arguments: template_arguments_in(class.env),
            };
            self.add(self.site(Kind::LocalClass(Box::new(local)), class.at, key..members.span.end));
        }
    }

    /// Where a constant's name is out of scope, nvcc 12 writes its value as an `int`, and so names another specialization.
    fn add_typed_arguments(&mut self) {
        let sema = self.analysis.sema;
        let mut types: HashMap<Span, Option<Ty<'a>>> = HashMap::new();
        for (span, ty) in sema.take_deduced_arguments() {
            types.entry(span).and_modify(|known| *known = known.filter(|&known| known == ty)).or_insert(Some(ty));
        }
        for (span, ty) in types {
            let is_lost = |ty: &Ty| ty.is_integral() && !ty.is(Fundamental::Int) && !ty.is(Fundamental::Bool);
            if let Some(ty) = ty.filter(is_lost) {
                self.add(self.site(Kind::TypedArgument(sema.show_type(ty)), span.start, span));
            }
        }
    }
}
