//! Types ([basic.types]) and template arguments.
//!
//! Invariant: types are canonical; no typedef survives. The qualifiers of an array's elements stand on the
//! array. Dependent types serve only as patterns for deduction: code is checked with real arguments.

use super::{Class, Enum, Field, Function, Template, Variable};
pub use crate::syntax::ast::{Cv, Fundamental, RefQualifier};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty<'a> {
    pub(in crate::sema) node: &'a TypeNode<'a>,
    pub cv: Cv,
}

pub struct TypeNode<'a> {
    pub(in crate::sema) kind: Type<'a>,
    pub(in crate::sema) is_dependent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    Fundamental(Fundamental),
    Pointer(Ty<'a>),
    LvalueReference(Ty<'a>),
    RvalueReference(Ty<'a>),
    /// The class, then the member's type.
    MemberPointer(Ty<'a>, Ty<'a>),
    /// Use [`Ty::element`], which adds the qualifiers.
    Array(Ty<'a>, Bound<'a>),
    Function(Signature<'a>),
    Class(&'a Class<'a>),
    Enum(&'a Enum<'a>),
    /// GNU's vector, with the number of its elements.
    Vector(Ty<'a>, u64),
    Complex(Ty<'a>),
    /// That of a braced list, of an overload set, and of a function's result before it is deduced.
    Untyped,
    /// The template parameter with this index, be it a type, a value or a template.
    Parameter(u32),
    /// A template-id that cannot be matched with a template's parameters yet, as in `TT<int>` or `pair<Ts...>`.
    Applied(Arg<'a>, Args<'a>),
    /// A non-deduced context ([temp.deduct.type]), by a hash that equivalent ones share ([temp.over.link]).
    Opaque(u64),
    /// `pattern...`
    Expansion(Ty<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bound<'a> {
    Unknown,
    Known(u64),
    Dependent(Ty<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    pub result: Ty<'a>,
    pub parameters: &'a [Ty<'a>],
    pub variadic: bool,
    pub cv: Cv,
    pub ref_qualifier: RefQualifier,
    pub noexcept: Noexcept,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Noexcept {
    No,
    Yes,
    /// `noexcept(B)`, where `B` is the template parameter with this index.
    Parameter(u32),
}

impl From<bool> for Noexcept {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

/// A template argument. A dependent one is always a `Type`, whatever it will be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arg<'a> {
    Type(Ty<'a>),
    Value(&'a Constant<'a>, Ty<'a>),
    Template(&'a Template<'a>),
    Pack(Args<'a>),
}

pub type Args<'a> = &'a [Arg<'a>];

/// The value of a constant expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant<'a> {
    /// Also a `bool` or an enumerator. In the range of its type; `unsigned __int128` wraps.
    Integer(i128),
    /// The bits of an `f64`.
    Float(u64),
    /// A null pointer or pointer to member.
    Null,
    /// A function, or a pointer to one, be it a member or not.
    Function(&'a Function<'a>),
    /// A pointer to a data member.
    Field(&'a Field<'a>),
    /// A pointer or reference to a subobject of a variable, by the indices that lead there.
    Address(&'a Variable<'a>, &'a [u32]),
    /// An array's elements, or a class's direct bases and then its fields.
    Aggregate(&'a [Constant<'a>]),
    Indeterminate,
}

impl<'a> Arg<'a> {
    pub fn is_dependent(self) -> bool {
        match self {
            Self::Type(ty) => ty.is_dependent(),
            Self::Pack(elements) => elements.iter().any(|element| element.is_dependent()),
            Self::Value(..) | Self::Template(_) => false,
        }
    }

    pub fn ty(self) -> Option<Ty<'a>> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }

    /// The pattern, if this is a pack expansion.
    pub fn pattern(self) -> Option<Ty<'a>> {
        self.ty()?.pattern()
    }
}

/// The arguments as they are written, with each pack's elements in its place.
pub fn flatten<'a>(arguments: Args<'a>) -> impl Iterator<Item = Arg<'a>> + Clone {
    arguments
        .iter()
        .flat_map(|argument| if let Arg::Pack(elements) = argument { elements } else { std::slice::from_ref(argument) })
        .copied()
}

impl<'a> Type<'a> {
    pub(in crate::sema) fn is_dependent(&self) -> bool {
        match *self {
            Self::Fundamental(_) | Self::Enum(_) | Self::Untyped => false,
            Self::Pointer(inner)
            | Self::LvalueReference(inner)
            | Self::RvalueReference(inner)
            | Self::Vector(inner, _)
            | Self::Complex(inner) => inner.is_dependent(),
            Self::MemberPointer(class, member) => class.is_dependent() || member.is_dependent(),
            Self::Array(element, bound) => element.is_dependent() || matches!(bound, Bound::Dependent(_)),
            Self::Function(signature) => {
                matches!(signature.noexcept, Noexcept::Parameter(_))
                    || signature.result.is_dependent()
                    || signature.parameters.iter().any(|ty| ty.is_dependent())
            }
            Self::Class(class) => class.is_dependent,
            Self::Parameter(_) | Self::Applied(..) | Self::Opaque(_) | Self::Expansion(_) => true,
        }
    }
}

impl<'a> Ty<'a> {
    pub fn kind(self) -> &'a Type<'a> {
        &self.node.kind
    }

    pub fn is_dependent(self) -> bool {
        self.node.is_dependent
    }

    pub fn unqualified(self) -> Self {
        Self { cv: Cv::empty(), ..self }
    }

    /// With more qualifiers. References and functions ignore them.
    pub fn with(self, cv: Cv) -> Self {
        if self.is_reference() || self.is_function() { self } else { Self { cv: self.cv | cv, ..self } }
    }

    pub fn without(self, cv: Cv) -> Self {
        Self { cv: self.cv - cv, ..self }
    }

    /// Whether they differ at most in their top-level qualifiers.
    pub fn is_like(self, other: Self) -> bool {
        self.node == other.node
    }

    pub fn is_const(self) -> bool {
        self.cv.contains(Cv::CONST)
    }

    pub fn fundamental(self) -> Option<Fundamental> {
        if let Type::Fundamental(fundamental) = *self.kind() { Some(fundamental) } else { None }
    }

    pub fn is(self, fundamental: Fundamental) -> bool {
        self.fundamental() == Some(fundamental)
    }

    pub fn is_void(self) -> bool {
        self.is(Fundamental::Void)
    }

    pub fn is_integral(self) -> bool {
        self.fundamental().is_some_and(Fundamental::is_integral)
    }

    pub fn is_floating(self) -> bool {
        self.fundamental().is_some_and(Fundamental::is_floating)
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_integral() || self.is_floating()
    }

    pub fn is_unscoped_enum(self) -> bool {
        self.enumeration().is_some_and(|enumeration| !enumeration.syntax.is_scoped)
    }

    pub fn is_integral_or_enum(self) -> bool {
        self.is_integral() || self.enumeration().is_some()
    }

    /// Arithmetic, or an enumeration that converts to that.
    pub fn is_numeric(self) -> bool {
        self.is_arithmetic() || self.is_unscoped_enum()
    }

    pub fn is_scalar(self) -> bool {
        !self.is_void()
            && matches!(
                self.kind(),
                Type::Fundamental(_) | Type::Pointer(_) | Type::MemberPointer(..) | Type::Enum(_) | Type::Complex(_)
            )
    }

    pub fn is_object(self) -> bool {
        !self.is_void() && !self.is_reference() && !self.is_function()
    }

    pub fn is_untyped(self) -> bool {
        matches!(self.kind(), Type::Untyped)
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind(), Type::Vector(..))
    }

    pub fn class(self) -> Option<&'a Class<'a>> {
        if let Type::Class(class) = *self.kind() { Some(class) } else { None }
    }

    pub fn is_class(self) -> bool {
        self.class().is_some()
    }

    pub fn enumeration(self) -> Option<&'a Enum<'a>> {
        if let Type::Enum(enumeration) = *self.kind() { Some(enumeration) } else { None }
    }

    pub fn pointee(self) -> Option<Self> {
        if let Type::Pointer(pointee) = *self.kind() { Some(pointee) } else { None }
    }

    pub fn is_pointer(self) -> bool {
        self.pointee().is_some()
    }

    pub fn is_member_pointer(self) -> bool {
        matches!(self.kind(), Type::MemberPointer(..))
    }

    pub fn referent(self) -> Option<Self> {
        if let Type::LvalueReference(referent) | Type::RvalueReference(referent) = *self.kind() {
            Some(referent)
        } else {
            None
        }
    }

    pub fn is_reference(self) -> bool {
        self.referent().is_some()
    }

    pub fn is_lvalue_reference(self) -> bool {
        matches!(self.kind(), Type::LvalueReference(_))
    }

    pub fn is_rvalue_reference(self) -> bool {
        matches!(self.kind(), Type::RvalueReference(_))
    }

    pub fn non_reference(self) -> Self {
        self.referent().unwrap_or(self)
    }

    /// What it points to, or else itself.
    pub fn non_pointer(self) -> Self {
        self.pointee().unwrap_or(self)
    }

    pub fn signature(self) -> Option<&'a Signature<'a>> {
        if let Type::Function(signature) = self.kind() { Some(signature) } else { None }
    }

    pub fn is_function(self) -> bool {
        self.signature().is_some()
    }

    /// An array's element.
    pub fn element(self) -> Option<Self> {
        if let Type::Array(element, _) = *self.kind() { Some(element.with(self.cv)) } else { None }
    }

    pub fn is_array(self) -> bool {
        self.element().is_some()
    }

    /// An array's bound, if that is known.
    pub fn length(self) -> Option<u64> {
        if let Type::Array(_, Bound::Known(length)) = *self.kind() { Some(length) } else { None }
    }

    /// Less all its array dimensions.
    pub fn innermost(self) -> Self {
        self.element().map_or(self, Self::innermost)
    }

    pub fn pattern(self) -> Option<Self> {
        if let Type::Expansion(pattern) = *self.kind() { Some(pattern) } else { None }
    }
}

/// The data model is LP64, as on every Linux host of CUDA.
impl Fundamental {
    pub fn is_integral(self) -> bool {
        self <= Self::UnsignedInt128
    }

    pub fn is_floating(self) -> bool {
        (Self::Float16..=Self::Float128).contains(&self)
    }

    pub fn is_signed(self) -> bool {
        let plain = cfg!(target_arch = "x86_64") && matches!(self, Self::Char | Self::WideChar);
        plain || matches!(self, Self::SignedChar | Self::Short | Self::Int | Self::Long | Self::LongLong | Self::Int128)
    }

    /// In bytes. It is the alignment too.
    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::SignedChar | Self::UnsignedChar | Self::Char8 | Self::Void => 1,
            Self::Short | Self::UnsignedShort | Self::Char16 | Self::Float16 => 2,
            Self::WideChar | Self::Char32 | Self::Int | Self::UnsignedInt | Self::Float => 4,
            Self::Long
            | Self::UnsignedLong
            | Self::LongLong
            | Self::UnsignedLongLong
            | Self::Double
            | Self::NullPointer => 8,
            Self::Int128 | Self::UnsignedInt128 | Self::LongDouble | Self::Float128 => 16,
        }
    }

    /// `value`, converted to this integer type ([conv.integral]).
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - 8 * self.size() as u32;
        match self {
            Self::Bool => (value != 0).into(),
            _ if self.is_signed() => value << spare >> spare,
            _ => ((value as u128) << spare >> spare) as i128,
        }
    }
}
