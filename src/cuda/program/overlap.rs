//! Members with `[[no_unique_address]]`, which nvcc lays out for the device otherwise than the host compiler does.
//!
//! It lets what follows a class use the bytes of an empty member at its end, which padding mends. And it goes
//! its own way where a member has to move or lies in another's padding, which no edit mends.

use hashbrown::HashSet;

use super::Builder;
use crate::cuda::attribute_name;
use crate::cuda::site::{Kind, Tail};
use crate::sema::model::{Answer, Class, Field};
use crate::syntax::ast::At;

const ATTRIBUTE: &[u8] = b"no_unique_address";

impl<'a> Builder<'_, 'a> {
    /// The class of the member, if it may overlap others.
    fn overlapping(&self, field: &'a Field<'a>) -> Option<&'a Class<'a>> {
        let mut names =
            field.syntax?.attributes.iter().map(|attribute| attribute_name(self.analysis.unit, attribute.at));
        names.any(|name| name == ATTRIBUTE).then(|| self.analysis.sema.field_type(field).ok()?.class())?
    }

    /// In any class whose members have been asked for, since a `sizeof` leaves no use behind.
    pub(super) fn add_overlaps(&mut self) {
        let sema = self.analysis.sema;
        let overlapping = sema.attributed_fields().into_iter().filter(|field| self.overlapping(field).is_some());
        for class in overlapping.map(|field| field.class).collect::<HashSet<_>>() {
            let most = sema.layout(class).map_or(0, |layout| layout.base_size - layout.data_size);
            if most > 0
                && sema.is_empty_class(class) == Ok(false)
                && let Some((brace, tail)) = self.tail(class, most)
            {
                self.add_at(Kind::OverlappedTail(tail), brace);
            }
        }
    }

    /// With the closing brace. None unless the types of the members say all that there is to their layout.
    fn tail(&self, class: &'a Class<'a>, most: u64) -> Option<(At, Tail)> {
        let sema = self.analysis.sema;
        let syntax = sema.definition(class).ok()?.syntax.filter(|_| sema.is_dynamic(class) == Ok(false))?;
        let member = |field: &&'a Field<'a>| {
            let syntax = field.syntax.filter(|syntax| syntax.bit_width.is_none())?;
            let overlaps = syntax.attributes.iter().map(|own| attribute_name(self.analysis.unit, own.at) == ATTRIBUTE);
            overlaps.clone().all(|holds| holds).then_some((field.at, overlaps.count() > 0))
        };
        let members = sema.fields(class).ok()?.iter().map(member).collect::<Option<_>>()?;
        let bases =
            syntax.bases.first().zip(syntax.bases.last()).map(|(first, last)| (first.span.start..last.span.end).into());
        Some((syntax.members?.span.end - 1, Tail { bases, members, most }))
    }

    /// Whether members overlap in a way that nvcc may not follow. It does follow where each empty one is at offset zero,
    /// or is a plain class at the end, and where nothing lies in the padding of a class that has such members itself.
    pub(super) fn has_irregular_overlap(&self, class: &'a Class<'a>) -> Answer<bool> {
        let sema = self.analysis.sema;
        let (layout, fields) = (sema.layout(class)?, sema.fields(class)?);
        if class.is_union() || fields.iter().all(|field| self.overlapping(field).is_none()) {
            return Ok(false);
        }
        let has_empty_tail = |class: &'a Class<'a>| -> Answer<bool> {
            let layout = sema.layout(class)?;
            Ok(layout.base_size > layout.data_size && !sema.is_empty_class(class)?)
        };
        let bases = sema.definition(class)?.bases;
        if bases.iter().any(|base| has_empty_tail(base.class) == Ok(true)) {
            return Ok(true);
        }
        let offsets = &layout.offsets[bases.len()..];
        let (mut at_the_end, mut end) = (0, 0);
        for (field, offset) in fields.iter().zip(offsets.iter().map(|bits| bits / 8)) {
            if offset < end && offset > 0 {
                return Ok(true);
            }
            match self.overlapping(field) {
                Some(inner) if sema.is_empty_class(inner)? => {
                    at_the_end += usize::from(offset > 0 && sema.layout(inner)?.offsets.is_empty());
                }
                Some(inner) => {
                    if has_empty_tail(inner)? {
                        return Ok(true);
                    }
                    let is_nested = sema.fields(inner)?.iter().any(|own| self.overlapping(own).is_some());
                    (at_the_end, end) = (0, if is_nested { offset + sema.layout(inner)?.size } else { 0 });
                }
                None => at_the_end = 0,
            }
        }
        Ok(layout.displaced > at_the_end)
    }
}
