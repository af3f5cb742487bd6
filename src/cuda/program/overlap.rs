//! Members with `[[no_unique_address]]`, which nvcc lays out for the device otherwise than the host compiler does.
//!
//! It lets the next member use the bytes of an empty subobject at the end of such a member, which padding mends. And it
//! puts nothing in front of an empty one that has had to move, which no edit mends.

use super::Builder;
use crate::cuda::attribute_name;
use crate::cuda::site::Kind;
use crate::sema::model::{Answer, Class, Field};
use crate::source::sym;
use crate::syntax::ast::Span;

impl<'a> Builder<'_, 'a> {
    /// The class of the member, if it may overlap others.
    fn overlapping(&self, field: &'a Field<'a>) -> Option<&'a Class<'a>> {
        let mut names =
            field.syntax?.attributes.iter().map(|attribute| attribute_name(self.analysis.unit, attribute.at));
        names.any(|name| name == b"no_unique_address").then(|| self.analysis.sema.field_type(field).ok()?.class())?
    }

    /// In any class whose members have been asked for, since a `sizeof` leaves no use behind.
    pub(super) fn add_overlaps(&mut self) {
        let (sema, tokens) = (self.analysis.sema, &self.analysis.unit.tokens);
        for field in sema.attributed_fields() {
            let Some(inner) = self.overlapping(field).filter(|&inner| sema.is_empty_class(inner) == Ok(false)) else {
                continue;
            };
            let most = sema.layout(inner).map_or(0, |layout| layout.base_size - layout.data_size);
            let end = field.syntax.and_then(|syntax| syntax.initializer.end()).unwrap_or(field.at + 1);
            if most > 0 && tokens[end as usize].sym == sym::SEMI {
                self.add(self.site(Kind::OverlappedTail { most }, field.at, Span::token(end)));
            }
        }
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
