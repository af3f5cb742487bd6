//! Variables that are one object on both sides: the device has a copy, which the host keeps alike around each launch.
//!
//! The host is told of each whether kernels may write it, and where it holds pointers and containers.

use std::rc::Rc;

use hashbrown::HashSet;

use super::Builder;
use super::flow::{EventKind, Flow, Usage};
use super::residence::Residence;
use super::uses::Examined;
use super::variables::Needed;
use crate::cuda::runtime::{HostCode, Mirror};
use crate::cuda::site::{Image, Kind, Reach};
use crate::sema::model::{Class, Function, Fundamental, Home, Ty, Variable};

/// How many containers of one variable are watched.
const MAX_CONTAINERS: usize = 256;

impl<'a> Builder<'_, 'a> {
    /// Tells the host which variables to keep alike, and which of them kernels may write.
    pub(super) fn add_mirrors(&mut self, nodes: &[(usize, Rc<Examined<'a>>)]) {
        let (sema, mut live) = (self.analysis.sema, HashSet::new());
        for (node, examined) in nodes {
            let user = self.function_of(*node);
            for &Needed { variable, syntax } in &examined.constants {
                let may_change = sema
                    .variable_type(variable)
                    .is_ok_and(|ty| !ty.is_const() && !ty.is_reference() || self.has_mutable_member(ty));
                let residence = self.residence(variable);
                if residence == Residence::Image(Image::Mirrored) || residence == Residence::Shared && may_change {
                    self.add_mirror(sema.show_name(variable.name), variable, user.filter(|_| syntax.is_some()));
                }
            }
            for &variable in &examined.mirrors {
                let Some(number) = self.number_of(variable).filter(|_| variable.home == Home::Block) else {
                    // Each thread has a copy of a stream, and takes only its format from the host's.
                    let name = sema.show_name(variable.name);
                    self.program.runtime.add_mirror(name.clone(), Mirror { name, ..Mirror::default() });
                    continue;
                };
                self.add_mirror(number.to_string(), variable, user);
                live.extend((self.reach_of(*node) > Reach::Compiled).then_some(number));
            }
        }
        self.program.interface.retain_statics(|number| live.contains(&number));
    }

    /// `user` is the function that names it, if one does.
    pub(super) fn add_mirror(&mut self, key: String, variable: &'a Variable<'a>, user: Option<&'a Function<'a>>) {
        let sema = self.analysis.sema;
        let Some(ty) = sema.variable_type(variable).ok().filter(|_| self.options.host == HostCode::Edited) else {
            return;
        };
        let (mut containers, size) = (Vec::new(), sema.size_of(ty, variable.at).unwrap_or_default());
        self.add_containers(ty, 0, &mut containers);
        let mirror = Mirror {
            name: sema.variable_name(variable),
            is_plain: self.residences.get(variable) == Some(&Residence::Shared),
            is_written: self.has_mutable_member(ty)
                || !ty.is_const() && user.is_none_or(|user| self.may_write(user, variable)),
            has_pointers: self.has_pointers(ty),
            is_text: ty.innermost().pointee().is_some_and(|own| own.is_const() && own.is(Fundamental::Char)),
            containers: containers.into_iter().map(|(start, end)| (size, start, end)).collect(),
        };
        if !mirror.is_plain && variable.home != Home::Block && self.analysis.is_internal_variable(variable) {
            self.add_at(Kind::Mirrored, variable.at);
        }
        self.program.runtime.add_mirror(key, mirror);
    }

    /// Whether the function may change the variable, or let something else do so.
    fn may_write(&self, function: &'a Function<'a>, variable: &'a Variable<'a>) -> bool {
        let usage = Flow::of(self, function, Some(variable));
        usage.escapes || self.shows_write(function, &usage)
    }

    /// Whether the function writes the variable, or returns a way to.
    pub(super) fn shows_write(&self, function: &'a Function<'a>, usage: &Usage) -> bool {
        let is_const = |ty: Ty| ty.referent().or(ty.pointee()).is_some_and(Ty::is_const);
        usage.events.iter().any(|event| event.kind != EventKind::Element)
            || usage.is_returned && !self.analysis.sema.result_type(function).is_ok_and(is_const)
    }

    pub(super) fn has_pointers(&self, ty: Ty<'a>) -> bool {
        let sema = self.analysis.sema;
        let is_address =
            |ty: Ty| ty.innermost().is_pointer() || ty.is_reference() || ty.innermost().is_member_pointer();
        let holds_one = |class: &'a Class<'a>| {
            sema.is_dynamic(class) == Ok(true)
                || sema.subobjects(class).unwrap_or_default().iter().any(|own| is_address(own.1))
        };
        is_address(ty) || self.classes_in(ty).into_iter().any(holds_one)
    }

    pub(super) fn has_containers(&self, ty: Ty<'a>) -> bool {
        self.classes_in(ty).into_iter().any(|class| self.allocates_on_host(class))
    }

    fn add_containers(&self, ty: Ty<'a>, offset: u64, found: &mut Vec<(u64, u64)>) {
        let sema = self.analysis.sema;
        let Some(size) = sema.size_of(ty, 0).ok().filter(|_| self.has_containers(ty) && found.len() < MAX_CONTAINERS)
        else {
            return;
        };
        let parts = ty.class().filter(|&class| !self.allocates_on_host(class)).and_then(|class| {
            let bases = sema.definition(class).ok()?.bases.iter().map(|base| Some(sema.class_type(base.class)));
            let fields = sema.fields(class).ok()?.iter().map(|field| sema.field_type(field).ok());
            Some(bases.chain(fields).zip(sema.layout(class).ok()?.offsets))
        });
        match (parts, ty.element().zip(ty.length())) {
            (Some(parts), _) => parts
                .filter_map(|(ty, bits)| Some((ty?, bits / 8)))
                .for_each(|(ty, at)| self.add_containers(ty, offset + at, found)),
            (None, Some((element, length))) => (0..length.min(MAX_CONTAINERS as u64))
                .for_each(|index| self.add_containers(element, offset + index * (size / length), found)),
            (None, None) => found.push((offset, offset + size)),
        }
    }
}
