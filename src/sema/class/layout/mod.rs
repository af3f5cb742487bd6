//! Sizes, alignments and offsets, by the Itanium C++ ABI (2.4) for LP64.
//!
//! The primary base or the virtual pointer comes first, then the other non-virtual bases, the fields, and the
//! virtual bases. Each goes at the end of the data so far, but an empty one tries offset zero first.
//!
//! Invariant: no two subobjects of one type share an address. Only empty ones could, so only they are tracked.

mod abi;
mod alignment;

use abi::{is_pod_for_layout, pragma_pack, primary_base, virtual_bases_in_graph_order};

use crate::sema::prelude::*;

const POINTER: u64 = 8;
/// In bytes. Below these, offsets in bits cannot overflow.
const MAX_SIZE: u64 = 1 << 56;
const MAX_ALIGNMENT: u64 = 1 << 32;

impl<'a> Sema<'a> {
    pub fn size_of(&self, ty: Ty<'a>, at: At) -> Answer<u64> {
        let times = |element, count: u64| {
            let size = self.nested(at, || self.size_of(element, at))?.checked_mul(count);
            size.filter(|&size| size <= MAX_SIZE).or_undecided(at, "this type is larger than the limit")
        };
        match *ty.kind() {
            _ if ty.is_dependent() => dependent(at),
            Type::LvalueReference(referent) | Type::RvalueReference(referent) => self.size_of(referent, at),
            Type::Array(element, Bound::Known(count)) | Type::Vector(element, count) => times(element, count),
            Type::Complex(part) => times(part, 2),
            Type::Class(class) => Ok(self.layout(class)?.size),
            Type::Enum(enumeration) => self.size_of(self.underlying_type(enumeration)?, at),
            Type::MemberPointer(_, member) if member.is_function() => Ok(2 * POINTER),
            Type::Pointer(_) | Type::MemberPointer(..) => Ok(POINTER),
            Type::Fundamental(fundamental) if !ty.is_void() => Ok(fundamental.size()),
            _ => ill_formed(at, "this is no complete object type"),
        }
    }

    /// An array of unknown bound has an alignment too ([expr.alignof]).
    pub fn align_of(&self, ty: Ty<'a>, at: At) -> Answer<u64> {
        let inner = ty.non_reference().innermost();
        match *inner.kind() {
            _ if ty.is_dependent() => dependent(at),
            Type::Class(class) => Ok(self.layout(class)?.alignment),
            Type::Complex(part) => self.size_of(part, at),
            Type::MemberPointer(..) => Ok(POINTER),
            _ => Ok(self.size_of(inner, at)?.next_power_of_two()),
        }
    }

    pub fn layout(&self, class: &'a Class<'a>) -> Answer<&'a Layout<'a>> {
        if class.is_dependent {
            return dependent(class.at);
        }
        self.definition(class)?;
        self.memo(&class.layout, class.at, || Builder::non_virtual(self, class).and_then(Builder::finish).hard())
    }

    /// None if the field is no bit-field.
    pub(in crate::sema) fn bit_width(&self, field: &'a Field<'a>) -> Answer<Option<u64>> {
        let Some(written) = field.syntax.and_then(|syntax| syntax.bit_width) else { return Ok(None) };
        let env = self.definition(field.class)?.env;
        let width = self.apart(Caller::None, env, || self.constant_integer(written, env))?;
        u32::try_from(width).ok().map(|width| Some(width.into())).or_undecided(written.at, "this width is out of range")
    }
}

struct Builder<'s, 'a> {
    sema: &'s Sema<'a>,
    class: &'a Class<'a>,
    definition: &'a ClassDefinition<'a>,
    /// The ABI's `dsize`, in bits: where the next component may start.
    data: u64,
    /// In bytes and not rounded. Empty components may reach past `data`.
    size: u64,
    alignment: u64,
    /// What `#pragma pack` caps alignments at.
    pack: u64,
    offsets: Vec<u64>,
    /// The size of the largest empty component. A subobject past it, and past `size`, cannot clash with one.
    reach: u64,
    empties: Vec<(&'a Class<'a>, u64)>,
    displaced: usize,
}

/// A base or a field.
#[derive(Clone, Copy)]
struct Component<'a> {
    ty: Ty<'a>,
    /// What it takes, in bytes. It is the whole size for an empty one.
    size: u64,
    alignment: u64,
    /// It is an empty base, or an empty field with `[[no_unique_address]]`.
    is_empty: bool,
}

impl<'s, 'a> Builder<'s, 'a> {
    /// Lays out all but the virtual bases.
    fn non_virtual(sema: &'s Sema<'a>, class: &'a Class<'a>) -> Answer<Self> {
        let (definition, fields) = (sema.definition(class)?, sema.fields(class)?);
        let (bases, pack) =
            (definition.bases, definition.syntax.map_or(MAX_ALIGNMENT, |syntax| pragma_pack(sema, syntax.name.at)));
        let offsets = vec![0; bases.len() + fields.len()];
        let mut builder = Self {
            sema,
            class,
            definition,
            data: 0,
            size: 0,
            alignment: 1,
            pack,
            offsets,
            reach: 0,
            empties: Vec::new(),
            displaced: 0,
        };
        let as_bases = bases.iter().map(|base| builder.base(base.class)).collect::<Answer<List<_>>>()?;
        let as_fields = fields.iter().map(|field| builder.field(field)).collect::<Answer<List<_>>>()?;
        builder.reach =
            as_bases.iter().chain(&as_fields).filter(|part| part.is_empty).map(|part| part.size).max().unwrap_or(0);

        let primary = primary_base(sema, class)?;
        match primary {
            Some((base, _)) => _ = builder.place(builder.base(base)?)?,
            None if sema.is_dynamic(class)? => {
                _ = builder.place(Component {
                    ty: sema.void(),
                    size: POINTER,
                    alignment: POINTER.min(pack),
                    is_empty: false,
                })?
            }
            None => {}
        }
        for (index, base) in bases.iter().enumerate() {
            if !base.is_virtual && primary != Some((base.class, false)) {
                builder.offsets[index] = builder.place(as_bases[index])?;
            }
        }
        for (field, component) in fields.iter().zip(as_fields) {
            if class.is_union() {
                (builder.data, builder.empties) = (0, Vec::new());
            }
            builder.offsets[bases.len() + field.index] = match sema.bit_width(field)? {
                Some(width) => builder.place_bits(field, component, width)?,
                None => builder.place(component)?,
            };
        }
        builder.alignment = builder.alignment.max(builder.requested_alignment(builder.attributes())?);
        Ok(builder)
    }

    fn finish(mut self) -> Answer<&'a Layout<'a>> {
        let (sema, class, base_size, data_size) = (self.sema, self.class, self.size, self.data.div_ceil(8));
        let (shared, primaries) = virtual_bases_in_graph_order(sema, class)?;
        let primary = primary_base(sema, class)?;
        for base in shared.into_iter().filter(|base| !primaries.contains(base) && primary != Some((base, true))) {
            let offset = self.place(self.base(base)?)?;
            if let Some(index) =
                self.definition.bases.iter().position(|direct| direct.is_virtual && direct.class == base)
            {
                self.offsets[index] = offset;
            }
        }
        // As in gcc, a class whose only members are arrays of length zero has no size.
        let least = u64::from(self.size == 0 && (sema.is_empty_class(class)? || sema.fields(class)?.is_empty()));
        let size = self.size.max(least).next_multiple_of(self.alignment);
        let is_whole = data_size != size && least == 0 && is_pod_for_layout(sema, class)?;
        let (base_size, data_size) = if is_whole { (size, size) } else { (base_size, data_size) };
        let data_size = if class.is_union() { base_size } else { data_size };
        Ok(sema.alloc(Layout {
            size,
            alignment: self.alignment,
            base_size,
            data_size,
            displaced: self.displaced,
            offsets: sema.slice(&self.offsets),
        }))
    }

    fn base(&self, class: &'a Class<'a>) -> Answer<Component<'a>> {
        let (sema, layout) = (self.sema, self.sema.layout(class)?);
        let is_empty = sema.is_empty_class(class)?;
        let has_virtual_bases = !sema.virtual_bases(class)?.is_empty();
        let alignment = if has_virtual_bases {
            sema.nested(class.at, || Self::non_virtual(sema, class))?.alignment
        } else {
            layout.alignment
        };
        let size = if is_empty { layout.size } else { layout.base_size };
        Ok(Component { ty: sema.class_type(class), size, alignment: alignment.min(self.pack), is_empty })
    }

    fn field(&self, field: &'a Field<'a>) -> Answer<Component<'a>> {
        let (sema, at) = (self.sema, field.at);
        let (ty, attributes) = (sema.field_type(field)?, field.syntax.map_or(&[][..], |syntax| syntax.attributes));
        let overlapping = ty.class().filter(|_| self.has(attributes, "no_unique_address"));
        let is_empty = overlapping.map_or(Ok(false), |class| sema.is_empty_class(class))?;
        let size = match (ty.kind(), overlapping) {
            _ if ty.is_reference() => POINTER,
            (Type::Array(_, Bound::Unknown), _) => 0,
            (_, Some(class)) if !is_empty && sema.virtual_bases(class)?.is_empty() => sema.layout(class)?.base_size,
            _ => sema.size_of(ty, at)?,
        };
        let natural = match ty {
            _ if self.is_packed(field) => 1,
            _ if ty.is_reference() => POINTER,
            _ if let Some(syntax) = field.syntax
                && let Some(alignment) = sema.typedef_alignment(syntax.ty, self.definition.env)? =>
            {
                alignment
            }
            _ => sema.align_of(ty, at)?,
        };
        Ok(Component {
            ty,
            size,
            alignment: natural.max(self.requested_alignment(attributes)?).min(self.pack),
            is_empty,
        })
    }

    /// Gives the component's offset in bits.
    fn place(&mut self, component: Component<'a>) -> Answer<u64> {
        let end_of_data = self.data.div_ceil(8).next_multiple_of(component.alignment);
        let later = (0..).map(|step| end_of_data + step * component.alignment);
        let mut chosen = 0;
        for offset in component.is_empty.then_some(0).into_iter().chain(later) {
            let horizon = if component.is_empty { u64::MAX } else { self.reach.max(self.size) };
            let mut own = Vec::new();
            if self.reach > 0 {
                self.collect_empties(component.ty, offset, horizon, &mut own)?;
            }
            if !own.iter().any(|empty| self.empties.contains(empty)) {
                self.empties.extend(own);
                chosen = offset;
                break;
            }
        }
        self.displaced += usize::from(chosen != if component.is_empty { 0 } else { end_of_data });
        self.size = self.size.max(chosen + component.size);
        if self.size > MAX_SIZE {
            return undecided(self.class.at, "this type is larger than the limit");
        }
        if !component.is_empty {
            self.data = 8 * (chosen + component.size);
        }
        self.alignment = self.alignment.max(component.alignment);
        Ok(8 * chosen)
    }

    /// A bit-field follows the one before it, unless it would straddle a unit of its type.
    fn place_bits(&mut self, field: &'a Field<'a>, component: Component<'a>, width: u64) -> Answer<u64> {
        let unit = 8 * component.size.max(1);
        if width > unit {
            return undecided(field.at, "a bit-field that is wider than its type is not modelled");
        }
        let may_straddle = self.is_packed(field) || self.pack != MAX_ALIGNMENT;
        let requested = self.requested_alignment(field.syntax.map_or(&[], |syntax| syntax.attributes))?;
        let mut offset = if requested > 1 { self.data.next_multiple_of(8 * component.alignment) } else { self.data };
        if width == 0 || !may_straddle && offset % unit + width > unit {
            offset = offset.next_multiple_of(unit);
        }
        self.data = offset + width;
        self.size = self.size.max(self.data.div_ceil(8));
        if !field.is_padding() {
            self.alignment = self.alignment.max(component.alignment);
        }
        Ok(offset)
    }

    /// Adds the empty subobjects that an object of type `ty` at `offset` has before `horizon`.
    fn collect_empties(
        &self,
        ty: Ty<'a>,
        offset: u64,
        horizon: u64,
        found: &mut Vec<(&'a Class<'a>, u64)>,
    ) -> Answer<()> {
        let sema = self.sema;
        let Some(class) = ty.innermost().class().filter(|_| offset < horizon) else { return Ok(()) };
        let layout = sema.layout(class)?;
        let mut visit =
            |ty, inner: u64| sema.nested(class.at, || self.collect_empties(ty, offset + inner, horizon, found));
        if ty.is_array() {
            let size = if ty.length().is_some() { sema.size_of(ty, class.at)? } else { 0 };
            let mut starts = (0..size.min(horizon - offset)).step_by(layout.size.max(1) as usize);
            return starts.try_for_each(|start| visit(ty.innermost(), start));
        }
        let bases = sema.definition(class)?.bases;
        for (base, bits) in bases.iter().zip(layout.offsets).filter(|(base, _)| !base.is_virtual) {
            visit(sema.class_type(base.class), bits / 8)?;
        }
        for (field, bits) in sema.fields(class)?.iter().zip(&layout.offsets[bases.len()..]) {
            visit(sema.field_type(field)?, bits / 8)?;
        }
        found.extend(sema.is_empty_class(class)?.then_some((class, offset)));
        Ok(())
    }

    fn attributes(&self) -> ast::Attributes<'a> {
        self.definition.syntax.map_or(&[], |syntax| syntax.attributes)
    }

    fn has(&self, attributes: ast::Attributes, name: &str) -> bool {
        attributes.iter().any(|attribute| self.sema.is_attribute(attribute, name))
    }

    fn is_packed(&self, field: &Field) -> bool {
        self.has(self.attributes(), "packed")
            || field.syntax.is_some_and(|syntax| self.has(syntax.attributes, "packed"))
    }

    fn requested_alignment(&self, attributes: ast::Attributes<'a>) -> Answer<u64> {
        Ok(self.sema.requested_alignment(attributes, self.definition.env)?.unwrap_or(1))
    }
}
