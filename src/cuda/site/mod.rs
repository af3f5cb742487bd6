//! A *site* is a construct that nvcc cannot take as it is written. These are facts; `legalize` says what becomes of each.
//!
//! Invariant: a site stands for its text in all instantiations, and the spans of two sites nest or are apart.

mod closures;
mod loops;
mod variables;

pub use closures::{Closure, ClosureFault, Local, LocalClass, Place, Sort, TemplateArgument, This};
pub use loops::{Atomic, Loop, Passing, Pointer, Shared};
pub use variables::{Absence, Accessor, ConstantUse, Filling, Image, Initial, LocalStatic, LocalStatics, StaticHome};

use super::library::Replacement;
use crate::outline::DeclId;
use crate::sema::model::LoopFault;
use crate::source::Owner;
use crate::syntax::ast::{Access, At, Span};

#[derive(Clone, Debug)]
pub struct Site {
    pub kind: Kind,
    /// The token to point at. It also numbers the site's marker.
    pub at: At,
    pub span: Span,
    pub owner: Owner,
    pub reach: Reach,
    /// It rests on undecided code, as when only the names there lead to it.
    pub is_conjectural: bool,
    /// The calls that lead to it from a kernel, innermost first. Only a site that may be reported has them.
    pub callers: Vec<At>,
}

/// How surely the device gets somewhere, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Device code does not use it, though it shares its text with some.
    #[default]
    None,
    /// Only dead code uses it, or a device function that no kernel calls.
    Compiled,
    /// Kernels of other units may call it.
    Exported,
    /// A kernel may get there through a pointer or a virtual table.
    Indirect,
    Direct,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A declaration that lacks a target.
    Target(DeclId, Gain),
    /// The body of a function that is for the device only because of its override family.
    HostOverride,
    /// The attribute `const` or `pure`, on a function that may return a class.
    Purity,
    ExternTemplate,

    /// With the conditional expression, if it is one arm of that.
    Throw(Option<Arm>),
    Try {
        handlers: Span,
        may_catch_trap: bool,
    },
    /// A statement from which every path leads to a trap, and that needs the host on the way.
    DeadEnd {
        is_in_block: bool,
        /// The `throw` or the call at its end.
        cause: At,
    },
    HostAsm,
    /// One with no instructions.
    EmptyAsm(Vec<AsmOperand>),
    Typeid,
    DynamicCast,
    /// The declaration of a local variable that the device cannot keep, with its keywords of storage.
    LocalStatic {
        keywords: Vec<At>,
        is_thread_local: bool,
    },
    VariableLength {
        bound: Span,
    },
    DeviceLaunch {
        is_template: bool,
    },

    CaseRanges(Switch),
    /// The statement is `None` unless that is part of a block.
    Cleanup {
        attribute: Span,
        statement: Option<Span>,
    },
    /// A case range or a `cleanup` in a statement that hdpp cannot parse.
    UnparsedExtension,
    /// An lvalue that may be misaligned.
    Unaligned,
    /// A member whose typedef lowers its alignment.
    UnalignedMember {
        alignment: u64,
    },
    /// The closing brace of a class that ends in an empty member with `[[no_unique_address]]`.
    OverlappedTail(Tail),
    /// A scalar member of a temporary that has a destructor, to which a reference is bound.
    ShortLivedTemporary,
    /// The brace of a class whose implicit destructor runs for an array's elements; the site is at its name.
    ElementClass,
    /// The declaration of such an array, if its class is local or has no name.
    LocalArray,
    /// A `new[]` that keeps no length. `element` is the type, if that may have an allocation function of its own.
    UncountedArray {
        element: Option<Span>,
        is_constexpr: bool,
    },
    /// A use of the global `operator new`, which on the device fails with null.
    Allocation,
    /// A use of a form that takes `std::nothrow_t`, which the device lacks.
    NothrowAllocation,
    /// The `= default;` of a virtual destructor, on which nvcc 12 ignores a target. It then leaves its slot null.
    DefaultedDestructor,
    ComplexAssignment,
    /// Rows that an array's initializer leaves out, with the text for the span that writes them out, if there is one.
    Rows(Option<String>),
    /// The comparison of two members, in a check that traps.
    BoundsCheck,
    /// A use of the type, of which nvcc would warn.
    LongDouble,
    /// One of the limits of `long double`, with that of `double`.
    Limit {
        value: &'static str,
        is_negative: bool,
    },

    /// The name of a builtin or a C function that hdpp has a version of. The site spans the call, if there is one.
    Supplied {
        replacement: &'static Replacement,
        name: Span,
    },
    /// An object of the C++ library, and what stands for it.
    SuppliedObject(&'static str),
    /// `__builtin_constant_p` of what is not always a constant.
    ConstantTest,
    /// `__builtin_object_size` or `fprintf`, up to the start of the second argument.
    ObjectSize {
        rest: At,
    },
    StandardError {
        rest: At,
    },
    HostBuiltin,

    /// `is_written` says that the site spans the call. That of a destructor, say, has no tokens.
    HostCall {
        callee: Callee,
        is_written: bool,
    },
    HostVirtualCall(Callee),
    /// The call of a function that another unit has to compile for the device.
    Import(Callee),
    /// `is_plain` says that the site spans a name with one meaning, or `&` and such a name.
    HostAddress {
        callee: Callee,
        is_plain: bool,
        is_member: bool,
    },
    /// In a system header, the call of a host function that does not return.
    NoReturn {
        is_void: bool,
    },
    HostVariable {
        name: String,
        declared_at: At,
        why: Absence,
    },

    /// The declarator of a constant that can be a `__device__` variable, with an `inline` that nvcc would refuse then.
    SharedConstant {
        inline: Option<At>,
    },
    /// The name of an internal variable whose uses in device code go to its mirror, so that it may seem unused.
    Mirrored,
    /// A use of a constant that cannot be `__device__`.
    Constant(ConstantUse),
    /// A declaration of such a constant, if its copy has to be made from the initializer.
    Accessor(Box<Accessor>),
    /// The declaration of a `constexpr` local that points to such a constant, with its `constexpr` and `static`.
    UnfoldedLocal {
        keywords: Vec<At>,
        needs_const: bool,
    },

    /// The body of a function of the standard library, or the `;` in its place, with the runtime's body for it.
    Provided(String),
    /// The name of a function that nvcc must not inline.
    OutOfLine(DeclId),
    /// The name of `malloc` or `free`, and the runtime's function, in a unit that tracks its blocks.
    HeapFunction(&'static str),
    /// The opening brace of a kernel whose threads have variables of their own.
    Frame,
    /// A statement that declares local statics which are mirrored, or that code has to fill.
    LocalStatics(Box<LocalStatics>),
    /// The use, in another function, of the one whose name is at this token.
    StaticUse(At),
    /// A `typeid` that the runtime answers, and whether that depends on an object.
    TypeInformation {
        has_object: bool,
    },
    /// A call of `std::type_info::name`.
    TypeName,
    /// A `dynamic_cast` that the runtime answers.
    CheckedCast,
    /// The closing brace of a class that either of those may meet.
    VisitedClass(Visited),
    /// The declaration of a name for a vector type.
    VectorAlias {
        attribute: Span,
    },

    /// The name of a function that has to be emitted, though nothing that the compiler sees may call it.
    Kept(DeclId),
    /// The same for a virtual destructor, at the closing brace of its class. With the name of that, if it is a template.
    KeptDestructor(Option<At>),
    /// In the host pass: the same for an implicit default constructor, with the name of its class.
    KeptConstructor(At),

    /// The statement after OpenMP's `critical`, with the name of that.
    Critical(String),
    Atomic(Box<Atomic>),
    /// The token after another directive of OpenMP's, with its name. Each thread of the device acts as a whole team.
    Directive(String),

    Loop(Box<Loop>),
    /// The pragma of a loop that has a fault, or that nothing instantiates.
    UnloweredLoop {
        is_placed: bool,
    },
    /// With the place in a callee where it happens.
    LoopFault(LoopFault, Option<At>),
    /// The name of `exit`, in a call that only kernel loops get to.
    Exit(Span),
    /// In the host pass: a part of the device variable that these tokens name.
    Transfer {
        variable: Span,
        is_range: bool,
    },
    /// In the host pass: an assignment to such a part.
    Store {
        is_bit_field: bool,
    },
    TransferFault(String),

    Closure(Box<Closure>),
    /// The targets that are written on a lambda which nvcc would refuse for them.
    LambdaTarget,
    UnfitClosure(ClosureFault),
    /// The declaration of a member type that is in a kernel's name, and that has this access.
    ClosedType(Access),
    /// The definition of a local class that is in a kernel's name.
    LocalClass(Box<LocalClass>),
    /// In the host pass: the name of a local constant of this type, as the argument for an `auto` parameter.
    TypedArgument(String),
    /// In the host pass: the name of one of the device's intrinsics, with its result, in a call that the host never makes.
    DeviceIntrinsic(String),
    /// Something that a launch hands to a kernel.
    HostObject {
        name: String,
        what: HostObject,
    },
    LocalAddress {
        name: String,
    },
    /// Under `--managed`: a use of what the host may have made, and would lay out otherwise.
    ForeignLayout(HostObject),
    /// In the host pass: a call of a `__device__` function by a host function that is emitted.
    DeviceCall {
        callee: String,
        declared_at: At,
    },
}

/// What a declaration gains, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gain {
    Forced,
    Inferred,
    Constexpr,
    /// It is in the override family of a function that the device runs.
    Family,
    /// `#pragma clang attribute` pushes `__device__` on it.
    Pushed,
    /// It is written `__device__` in a region, and the host calls it.
    Host,
    /// In the host pass: it calls device functions, so it becomes host-device with no check of its calls.
    Unchecked,
    /// The same for a template that the host never uses, which nvcc lets be nothing but `__device__`.
    DeviceTemplate,
}

#[derive(Clone, Debug)]
pub struct Callee {
    pub name: String,
    /// Its name in its first declaration.
    pub declared_at: At,
    pub declarations: Vec<DeclId>,
    pub is_defined: bool,
    /// nvcc wants a definition of it, since no other unit could have one.
    pub is_internal: bool,
    /// Its body instantiates a kernel.
    pub launches: bool,
    pub does_io: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub question: At,
    pub colon: At,
    pub is_first: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    pub value: Span,
    /// For an input, the output that it is tied to.
    pub output: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Switch {
    /// Its tokens, and the name if it is a declaration.
    pub condition: (Span, Option<At>),
    /// The first value of each label, and for a range the last.
    pub labels: Vec<(Span, Option<Span>)>,
}

#[derive(Clone, Debug)]
pub struct Visited {
    /// It declares a virtual function. Otherwise it is polymorphic only if a base is.
    pub is_virtual: bool,
    /// Each base's type, whether it is public, and whether it is a pack.
    pub bases: Vec<(Span, bool, bool)>,
}

#[derive(Clone, Debug)]
pub struct Tail {
    pub bases: Option<Span>,
    /// The name of each, and whether it may overlap.
    pub members: Vec<(At, bool)>,
    /// The most bytes past its data that any instantiation has.
    pub most: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostObject {
    Heap,
    VirtualTable,
    Function,
    LongDouble,
    /// nvcc lays out its members with `[[no_unique_address]]` otherwise than the host compiler.
    Overlap,
}

impl Kind {
    /// Whether the operands within its span are never evaluated on the device.
    pub fn hides_operands(&self) -> bool {
        matches!(
            self,
            Self::HostOverride
                | Self::Provided(_)
                | Self::HostAsm
                | Self::Typeid
                | Self::NoReturn { .. }
                | Self::ConstantTest
        )
    }

    /// Whether its edit leaves the device with only such code as has a written target, or is a lambda's own.
    pub fn lowers_no_function(&self) -> bool {
        matches!(
            self,
            Self::Closure(_)
                | Self::LambdaTarget
                | Self::ClosedType(_)
                | Self::LocalClass(_)
                | Self::Loop(_)
                | Self::UnloweredLoop { .. }
        )
    }

    /// Of two sites with one span, the one with less depth is the outer.
    pub fn depth(&self) -> u8 {
        match self {
            Self::Target(_, Gain::Unchecked)
            | Self::HostOverride
            | Self::DeadEnd { .. }
            | Self::ClosedType(_)
            | Self::Critical(_) => 0,
            Self::Store { .. }
            | Self::Loop(_)
            | Self::Atomic(_)
            | Self::Target(..)
            | Self::Accessor(_)
            | Self::LocalStatics(_)
            | Self::BoundsCheck
            | Self::LocalArray
            | Self::ShortLivedTemporary => 1,
            Self::Unaligned | Self::HostVirtualCall(_) | Self::HostAddress { .. } | Self::Allocation => 2,
            Self::HostCall { .. } | Self::HostObject { .. } | Self::LocalAddress { .. } | Self::UnfitClosure(_) => 3,
            _ => 4,
        }
    }

    pub fn callee(&self) -> Option<&Callee> {
        match self {
            Self::HostCall { callee, .. } | Self::HostAddress { callee, .. } => Some(callee),
            _ => None,
        }
    }
}

impl Site {
    /// The tokens that are left out of the device's code.
    pub fn hidden(&self) -> Option<Span> {
        match self.kind {
            Kind::Try { handlers, .. } => Some(handlers),
            Kind::Throw(None) => Some(self.span),
            Kind::Throw(Some(Arm { question, colon, is_first: true })) => Some((question + 1..colon).into()),
            Kind::Throw(Some(Arm { colon, .. })) => Some((colon..self.span.end).into()),
            Kind::ObjectSize { rest } | Kind::StandardError { rest } => Some((self.span.start..rest).into()),
            Kind::VariableLength { bound } => Some(bound),
            Kind::SuppliedObject(_) => Some(self.span),
            _ => self.kind.hides_operands().then_some(self.span),
        }
    }
}
