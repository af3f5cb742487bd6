//! A plugin's read-only visit of a function. Parts are described when the plugin asks for them.
//!
//! Invariant: an entity that a plugin has been given stays where it is until the visit ends.

use std::collections::HashMap;
use std::ffi::{CString, c_char};

use crate::diag::Severity;
use crate::source::Loc;

/// What an `hdpp_entity` says.
pub struct Described {
    /// The subject's own number for it.
    pub handle: usize,
    pub name: String,
    pub ty: String,
    pub kind: u32,
    pub loc: Loc,
    pub attributes: Vec<String>,
}

/// Whoever knows the function.
pub trait Subject {
    fn part(&mut self, handle: usize, index: usize) -> Option<Described>;
    fn report(&mut self, severity: Severity, loc: Loc, message: String);
}

#[repr(C)]
pub struct Entity {
    size: usize,
    name: *const c_char,
    ty: *const c_char,
    kind: u32,
    location: u64,
    attribute_count: usize,
    attributes: *const *const c_char,
}

/// An entity, and what it points to.
struct Kept {
    handle: usize,
    _entity: Box<Entity>,
    _texts: Vec<CString>,
    _pointers: Vec<*const c_char>,
}

pub struct Visit<'a> {
    pub subject: &'a mut dyn Subject,
    kept: HashMap<*const Entity, Kept>,
}

impl<'a> Visit<'a> {
    pub fn new(function: Described, subject: &'a mut dyn Subject) -> (Self, *const Entity) {
        let mut visit = Self { subject, kept: HashMap::new() };
        let entity = visit.keep(function);
        (visit, entity)
    }

    pub fn part(&mut self, whole: *const Entity, index: usize) -> *const Entity {
        let part = self.kept.get(&whole).and_then(|whole| self.subject.part(whole.handle, index));
        part.map_or(std::ptr::null(), |part| self.keep(part))
    }

    fn keep(&mut self, Described { handle, name, ty, kind, loc, attributes }: Described) -> *const Entity {
        let texts: Vec<_> =
            [name, ty].into_iter().chain(attributes).map(|text| CString::new(text).unwrap_or_default()).collect();
        let pointers: Vec<_> = texts.iter().map(|text| text.as_ptr()).collect();
        let (attribute_count, attributes) = (pointers.len() - 2, pointers[2..].as_ptr());
        let entity = Box::new(Entity {
            size: size_of::<Entity>(),
            name: pointers[0],
            ty: pointers[1],
            kind,
            location: bytemuck::cast(loc),
            attribute_count,
            attributes,
        });
        let address = &raw const *entity;
        self.kept.insert(address, Kept { handle, _entity: entity, _texts: texts, _pointers: pointers });
        address
    }
}
