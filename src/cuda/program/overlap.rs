//! Members with `[[no_unique_address]]`, which nvcc lays out for the device otherwise than the host compiler does.
//!
//! It lets what follows a class use the bytes of an empty member at its end, which padding mends. And it puts
//! nothing in front of an empty one that has had to move, which no edit mends.

use hashbrown::HashSet;

use super::Builder;
use crate::cuda::attribute_name;
use crate::cuda::site::{Kind, Tail};
use crate::sema::model::{Answer, Class, Field};
use crate::syntax::ast::{At, Span};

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
                self.add(self.site(Kind::OverlappedTail(tail), brace, Span::token(brace)));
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

    /// Whether the host puts a member in front of an empty one that is declared before it.
    pub(super) fn has_displaced_member(&self, class: &'a Class<'a>) -> Answer<bool> {
        let (sema, mut furthest) = (self.analysis.sema, 0);
        let offsets = &sema.layout(class)?.offsets[sema.definition(class)?.bases.len()..];
        for (field, &offset) in sema.fields(class)?.iter().zip(offsets).filter(|_| !class.is_union()) {
            match self.overlapping(field) {
                Some(inner) if sema.is_empty_class(inner)? => furthest = offset.max(furthest),
                _ if offset < furthest => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }
}
