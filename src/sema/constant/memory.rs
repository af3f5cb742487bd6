//! Values, and the objects that hold them ([intro.object]).
//!
//! Memory has no bytes. An object is a tree of values, and an address is a complete object and a path in it.
//!
//! Invariant: a tree is made only as far as it is written, so all below `Indeterminate` is indeterminate. A union
//! is a class in which all members but the active one are.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;

use super::Machine;
use crate::sema::prelude::*;

/// How many elements an array may have if it is written to.
const MAX_LENGTH: u64 = 1 << 20;

#[derive(Clone, Default)]
pub enum Value<'a> {
    #[default]
    Indeterminate,
    Integer(i128),
    /// Also a `long double`, approximately.
    Float(f64),
    Null,
    Function(&'a Function<'a>),
    Field(&'a Field<'a>),
    /// A pointer, a reference or a glvalue.
    Address(Rc<Place<'a>>),
    /// Elements, or direct bases and then fields. Copies share them until one is written to.
    Aggregate(Rc<Vec<Value<'a>>>),
}

pub struct Object<'a> {
    pub ty: Ty<'a>,
    value: RefCell<Value<'a>>,
    life: Cell<Life>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Alive,
    /// It has outlived the evaluation that made it, and can only be read.
    Frozen,
    Ended,
}

#[derive(Clone)]
pub struct Place<'a> {
    pub root: Root<'a>,
    pub path: List<Step<'a>>,
    /// It is just past an object that is no element of an array.
    pub is_past: bool,
}

/// A complete object.
#[derive(Clone)]
pub enum Root<'a> {
    Object(Rc<Object<'a>>),
    /// One that no running call has declared.
    Variable(&'a Variable<'a>),
    /// A string literal's code units, and their type.
    String(&'a [u32], Fundamental),
    /// What `this`, or a reference that is no constant, refers to. It may be named but not used (P2280).
    Unknown,
}

/// From an object to the one with `index` among its `count` direct subobjects.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub index: u64,
    pub count: u64,
    pub kind: StepKind<'a>,
}

#[derive(Clone, Copy)]
pub enum StepKind<'a> {
    Element,
    /// Of this class.
    Base(&'a Class<'a>),
    Field(&'a Field<'a>),
}

impl<'a> Value<'a> {
    pub fn aggregate(parts: Vec<Self>) -> Self {
        Self::Aggregate(Rc::new(parts))
    }

    pub fn integer(&self, at: At) -> Answer<i128> {
        if let Self::Integer(value) = *self { Ok(value) } else { undecided(at, "this constant is no integer") }
    }

    pub fn float(&self, at: At) -> Answer<f64> {
        if let Self::Float(value) = *self { Ok(value) } else { undecided(at, "this constant is not floating") }
    }

    /// [conv.bool]
    pub fn truth(&self, at: At) -> Answer<bool> {
        match *self {
            Self::Integer(value) => Ok(value != 0),
            Self::Float(value) => Ok(value != 0.0),
            Self::Null => Ok(false),
            Self::Function(_) | Self::Field(_) | Self::Address(_) => Ok(true),
            Self::Aggregate(_) | Self::Indeterminate => undecided(at, "this constant is no scalar"),
        }
    }

    pub fn place(self, at: At) -> Answer<Rc<Place<'a>>> {
        match self {
            Self::Address(place) => Ok(place),
            Self::Null => ill_formed(at, "a null pointer is dereferenced"),
            _ => undecided(at, "this constant is no address"),
        }
    }

    pub fn part(&self, index: u64) -> &Self {
        let Self::Aggregate(parts) = self else { return &Self::Indeterminate };
        parts.get(index as usize).unwrap_or(&Self::Indeterminate)
    }

    pub fn dangles(&self) -> bool {
        matches!(self, Self::Address(place) if matches!(&place.root, Root::Object(object) if object.has_ended()))
    }

    /// The subobject to write to, which becomes the active member if this is a union.
    fn part_mut(&mut self, step: Step<'a>, at: At) -> Answer<&mut Self> {
        if !matches!(self, Self::Aggregate(_)) {
            *self = Self::aggregate(vec![Self::Indeterminate; checked_length(step.count, at)?]);
        }
        let Self::Aggregate(parts) = self else { return undecided(at, "this object has no parts") };
        let parts = Rc::make_mut(parts);
        if matches!(step.kind, StepKind::Field(field) if field.class.is_union()) {
            let others = parts.iter_mut().enumerate().filter(|&(index, _)| index as u64 != step.index);
            others.for_each(|(_, other)| *other = Self::Indeterminate);
        }
        parts.get_mut(step.index as usize).or_undecided(at, "an object is used as one of another type")
    }
}

impl From<bool> for Value<'_> {
    fn from(holds: bool) -> Self {
        Self::Integer(holds.into())
    }
}

impl<'a> From<Place<'a>> for Value<'a> {
    fn from(place: Place<'a>) -> Self {
        Self::Address(Rc::new(place))
    }
}

pub fn checked_length(length: u64, at: At) -> Answer<usize> {
    if length > MAX_LENGTH { undecided(at, "a constant array is longer than the limit") } else { Ok(length as usize) }
}

impl<'a> Object<'a> {
    pub fn new(ty: Ty<'a>) -> Rc<Self> {
        Rc::new(Self { ty, value: RefCell::default(), life: Cell::new(Life::Alive) })
    }

    pub fn constant(ty: Ty<'a>, value: Value<'a>) -> Rc<Self> {
        Rc::new(Self { ty, value: RefCell::new(value), life: Cell::new(Life::Frozen) })
    }

    pub fn place(self: &Rc<Self>) -> Place<'a> {
        Place::new(Root::Object(self.clone()))
    }

    pub fn freeze(&self) {
        self.life.set(Life::Frozen);
    }

    /// Ends its lifetime, and gives its last value.
    pub fn end(&self) -> Value<'a> {
        self.life.set(Life::Ended);
        self.value.take()
    }

    fn has_ended(&self) -> bool {
        self.life.get() == Life::Ended
    }
}

impl Root<'_> {
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(a), Self::Object(b)) => Rc::ptr_eq(a, b),
            (Self::Variable(a), Self::Variable(b)) => a == b,
            (Self::String(a, _), Self::String(b, _)) => std::ptr::eq(*a, *b),
            _ => false,
        }
    }
}

impl<'a> Place<'a> {
    pub fn new(root: Root<'a>) -> Self {
        Self { root, path: List::new(), is_past: false }
    }

    pub fn then(&self, index: u64, count: u64, kind: StepKind<'a>) -> Self {
        let mut place = self.clone();
        place.path.push(Step { index, count, kind });
        place
    }

    pub fn element(&self, index: u64, length: u64) -> Self {
        self.then(index, length, StepKind::Element)
    }

    /// The object that this one is a base of, and its class.
    pub fn derived(&self) -> Option<(Self, &'a Class<'a>)> {
        let mut place = self.clone();
        if let StepKind::Base(class) = place.path.pop()?.kind { Some((place, class)) } else { None }
    }

    /// The path to the array that it points into, its index, and the length. Any other object counts as an
    /// array of one ([basic.compound]).
    pub fn position(&self) -> (&[Step<'a>], u64, u64) {
        match &self.path[..] {
            [array @ .., Step { index, count, kind: StepKind::Element }] => (array, *index, *count),
            path => (path, self.is_past.into(), 1),
        }
    }

    /// [expr.add]
    pub fn plus(&self, offset: i128, at: At) -> Answer<Self> {
        let (_, index, length) = self.position();
        let index = offset.checked_add(index.into()).and_then(|index| u64::try_from(index).ok());
        let index = index.filter(|&index| index <= length).or_ill_formed(at, "a pointer leaves its array")?;
        let mut place = self.clone();
        match place.path.last_mut() {
            Some(step @ Step { kind: StepKind::Element, .. }) => step.index = index,
            _ => place.is_past = index == 1,
        }
        Ok(place)
    }

    pub fn minus(&self, other: &Self, at: At) -> Answer<i128> {
        let ((left, to, _), (right, from, _)) = (self.position(), other.position());
        if !self.root.is(&other.root) || !indices(left).eq(indices(right)) {
            return ill_formed(at, "these pointers point into different arrays");
        }
        Ok(i128::from(to) - i128::from(from))
    }

    pub fn is(&self, other: &Self) -> bool {
        self.root.is(&other.root) && indices(&self.path).eq(indices(&other.path)) && self.is_past == other.is_past
    }

    /// The order of two addresses; none if they lie in different complete objects.
    pub fn compare(&self, other: &Self, at: At) -> Answer<Option<Ordering>> {
        if matches!(self.root, Root::Unknown) || matches!(other.root, Root::Unknown) {
            return ill_formed(at, "this address is not known");
        }
        if !self.root.is(&other.root) {
            return Ok(None);
        }
        let fork = self.path.iter().zip(&other.path).position(|(a, b)| a.index != b.index);
        match fork {
            None if self.path.len() == other.path.len() => Ok(Some(self.is_past.cmp(&other.is_past))),
            Some(fork)
                if self.path.len() == other.path.len() && fork + 1 == self.path.len()
                    || self.is_object() && other.is_object() =>
            {
                Ok(Some(self.path[fork].index.cmp(&other.path[fork].index)))
            }
            _ => undecided(at, "the order of these addresses depends on the layout"),
        }
    }

    fn is_object(&self) -> bool {
        !self.is_past && self.path.iter().all(|step| step.index < step.count)
    }

    fn field(&self) -> Option<&'a Field<'a>> {
        if let StepKind::Field(field) = self.path.last()?.kind { Some(field) } else { None }
    }
}

fn indices<'p>(path: &'p [Step]) -> impl Iterator<Item = u64> + 'p {
    path.iter().map(|step| step.index)
}

fn is_mutable(step: &Step) -> bool {
    matches!(step.kind, StepKind::Field(field) if field.is_mutable())
}

impl<'a> Machine<'_, 'a> {
    /// The storage of `root`, unless it is that of a constant.
    fn storage<'m>(&'m self, root: &'m Root<'a>) -> Option<&'m Object<'a>> {
        match (root, &self.subject) {
            (Root::Object(object), _) => Some(object),
            (Root::Variable(variable), Some((subject, object))) if variable == subject => Some(object),
            _ => None,
        }
    }

    /// The value at `place`, which may be indeterminate.
    pub(super) fn load(&self, place: &Place<'a>, at: At) -> Answer<Value<'a>> {
        if !place.is_object() {
            return ill_formed(at, "this reads past the end of an object");
        }
        let follow = |whole: &Value<'a>| indices(&place.path).fold(whole, Value::part).clone();
        match (self.storage(&place.root), &place.root) {
            (Some(object), _) if object.has_ended() => ill_formed(at, "this object's lifetime has ended"),
            (Some(object), _) => Ok(follow(&object.value.borrow())),
            (None, _) if place.path.iter().any(is_mutable) => ill_formed(at, "a mutable member is no constant"),
            (None, Root::Variable(variable)) => Ok(follow(&self.sema.constant_variable(variable, at)?)),
            (None, &Root::String(units, ty)) => {
                let character = |&unit: &u32| Value::Integer(ty.wrap(unit.into()));
                Ok(match place.path.first() {
                    Some(step) => units.get(step.index as usize).map(character).unwrap_or_default(),
                    None => Value::aggregate(units.iter().map(character).collect()),
                })
            }
            (None, _) => ill_formed(at, "this object is not known"),
        }
    }

    /// Lvalue-to-rvalue conversion, or a trivial copy, which reads nothing of an empty class.
    pub(super) fn read(&self, place: &Place<'a>, ty: Ty<'a>, at: At) -> Answer<Value<'a>> {
        if ty.class().map_or(Ok(false), |class| self.sema.is_empty_class(class))? {
            return Ok(Value::Indeterminate);
        }
        if ty.is(Fundamental::NullPointer) {
            return Ok(Value::Null);
        }
        if ty.cv.contains(Cv::VOLATILE) {
            return ill_formed(at, "a volatile object is no constant");
        }
        match self.load(place, at)? {
            Value::Indeterminate if !ty.is_class() && !ty.is_array() => {
                ill_formed(at, "this object is not initialized")
            }
            value => Ok(value),
        }
    }

    pub(super) fn store(&self, place: &Place<'a>, value: Value<'a>, at: At) -> Answer<()> {
        if !place.is_object() {
            return ill_formed(at, "this writes past the end of an object");
        }
        let value = match (place.field(), value) {
            (Some(field), Value::Integer(value)) => Value::Integer(self.fit_field(field, value)?),
            (_, value) => value,
        };
        let object = self.storage(&place.root).filter(|object| object.life.get() == Life::Alive);
        let mut whole = object.or_ill_formed(at, "a constant expression cannot change this object")?.value.borrow_mut();
        *place.path.iter().try_fold(&mut *whole, |outer, &step| outer.part_mut(step, at))? = value;
        Ok(())
    }

    /// What is left of `value` if `field` is a bit-field.
    fn fit_field(&self, field: &'a Field<'a>, value: i128) -> Answer<i128> {
        let Some(width @ 1..128) = self.sema.bit_width(field)? else { return Ok(value) };
        let spare = 128 - width;
        let is_signed = self.representation(self.sema.field_type(field)?, field.at)?.is_signed();
        Ok(if is_signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 })
    }
}

impl<'a> Sema<'a> {
    /// The step from an object of `class` to a direct base, or past those to a field.
    pub(super) fn class_step(&self, class: &'a Class<'a>, index: usize) -> Answer<Step<'a>> {
        let (bases, fields) = (self.definition(class)?.bases, self.fields(class)?);
        let field = index.checked_sub(bases.len()).and_then(|index| fields.get(index));
        let kind = field.map_or(StepKind::Base(class), |field| StepKind::Field(field));
        Ok(Step { index: index as u64, count: (bases.len() + fields.len()) as u64, kind })
    }

    /// The types of the direct bases and then of the fields.
    pub(super) fn part_types(&self, class: &'a Class<'a>) -> Answer<List<Ty<'a>>> {
        let bases = self.definition(class)?.bases.iter().map(|base| Ok(self.class_type(base.class)));
        bases.chain(self.fields(class)?.iter().map(|field| self.field_type(field))).collect()
    }
}
