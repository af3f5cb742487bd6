//! How the device gets its copy of a constant, a global or a local static, or why it has none.

use super::TemplateArgument;
use crate::outline::DeclId;
use crate::syntax::ast::{At, Span};

/// Why the device has no copy of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    Mutable,
    MutableMember,
    /// Code runs to fill or to destroy it.
    Dynamic,
    Undefined,
    /// It points to such a variable, or in a circle.
    Pointer,
}

#[derive(Clone, Copy, Debug)]
pub struct ConstantUse {
    pub image: Image,
    /// The name, with its qualifier.
    pub name: Span,
    /// The last identifier of that.
    pub at: At,
    /// What stands before its `.` or `->`.
    pub object: Option<Span>,
}

/// How the device gets its one copy of a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Image {
    /// The compiler can read the constant and copy its bytes.
    Copied,
    /// The same for an integer that is an enumerator in another instantiation.
    Integer,
    /// An accessor repeats the initializer.
    Repeated,
    /// It has no state.
    Empty,
    /// It is no constant, and the host keeps the copy alike.
    Mirrored,
}

#[derive(Clone, Debug)]
pub struct Accessor {
    pub declaration: DeclId,
    /// The declarator, and the name in it with its qualifier and template arguments.
    pub declarator: Span,
    pub name: Span,
    pub semicolon: At,
    /// The uses in its initializer of other constants that are not `__device__`.
    pub pointees: Vec<(Span, ConstantUse)>,
    /// If the initializer has to run.
    pub filling: Option<Filling>,
}

/// How code fills a variable on the device.
#[derive(Clone, Copy, Debug)]
pub struct Filling {
    pub is_thread_local: bool,
    /// It is an array or a reference, which `new` makes only as a member.
    pub is_boxed: bool,
    /// Its thread destroys it at its end.
    pub destroys: bool,
}

/// Whose a local static is on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StaticHome {
    Device,
    Mirror,
    Thread,
}

#[derive(Clone, Debug)]
pub struct LocalStatics {
    pub variables: Vec<LocalStatic>,
    /// What tells its instantiations apart.
    pub arguments: Vec<TemplateArgument>,
    /// No other unit's device code shares it.
    pub is_per_unit: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LocalStatic {
    pub at: At,
    /// What names it in both passes, if it is mirrored.
    pub number: Option<u64>,
    pub initial: Initial,
    pub filling: Filling,
    /// The host's has its value before any code runs.
    pub is_constant: bool,
    pub has_pointers: bool,
}

/// An initializer's tokens: those after its `=`, or with its brackets.
#[derive(Clone, Copy, Debug)]
pub enum Initial {
    None,
    Copy(Span),
    Direct(Span),
}
