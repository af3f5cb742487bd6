//! What a lambda or a local class takes from the function around it.

use crate::cuda::Target;
use crate::source::Symbol;
use crate::syntax::ast::{At, Span};

/// A lambda that the device runs or a kernel's name holds, but that stands in no device function.
#[derive(Clone, Debug, Default)]
pub struct Closure {
    pub place: Place,
    /// If a kernel's name holds it: what tells its instantiations apart.
    pub arguments: Option<Vec<TemplateArgument>>,
    pub runs_on_device: bool,
    /// The targets with which plain nvcc would take it as it stands. None if it has some, or if none would do.
    pub lacks: Target,
    /// It stands in a kernel loop or in a lambda that is moved, whose edit has replaced `this`.
    pub is_nested: bool,
    /// It holds nothing that could keep its type from being a literal one.
    pub is_stateless: bool,
    /// The local variables around it that it needs.
    pub locals: Vec<Local>,
    /// Those that are constants, and whose value alone it uses.
    pub constants: Vec<Symbol>,
    /// Its capture default, and whether written captures follow.
    pub default: Option<(At, bool)>,
    pub is_by_reference: bool,
    pub this: Option<This>,
    /// Each `decltype` of one of `locals`.
    pub declared_types: Vec<(Span, Symbol)>,
    pub body: Span,
    /// If the host cannot compile its body: the type of its result, unless that is `void` or is written.
    pub host_result: Option<String>,
    /// Under `--managed`: the host's objects may lead to its code; may point to it.
    pub is_crossing: bool,
    pub is_converted: bool,
    /// The host compiler has to emit its body, though only kernels call that.
    pub is_emitted: bool,
}

#[derive(Clone, Debug)]
pub enum ClosureFault {
    ByReference(String),
    /// It calls device functions, and the type of its result is deduced.
    DeducedResult,
    /// A lambda in it captures `*this`, or it asks for the type of a captured pack.
    Entangled,
    /// g++ gives all elements of a pack expansion the local classes of the first.
    Expanded,
    Cxx11,
    /// `rewrite` cannot serve one in a template.
    Templated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Function,
    Namespace,
    /// A default argument or a default member initializer, in the declaration that starts at this token.
    Before {
        declaration: At,
        is_member: bool,
        is_static: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Symbol,
    pub is_pack: bool,
    /// The capture default takes it.
    pub is_implicit: bool,
}

#[derive(Clone, Debug, Default)]
pub struct This {
    /// The capture default takes it.
    pub is_implicit: bool,
    /// The capture `*this`.
    pub copy: Option<Span>,
    /// The captures `this`, those of nested lambdas too.
    pub captures: Vec<At>,
    pub keywords: Vec<At>,
    /// The first token of each name that means a member.
    pub members: Vec<At>,
}

#[derive(Clone, Debug)]
pub struct LocalClass {
    pub name: Option<Symbol>,
    pub is_aggregate: bool,
    pub has_declarator: bool,
    /// What tells its instantiations apart.
    pub arguments: Vec<TemplateArgument>,
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateArgument {
    pub name: Symbol,
    pub sort: Sort,
    pub is_pack: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Sort {
    Type,
    Value,
    Template,
    /// The name is that of a function parameter whose type is `auto`.
    TypeOf,
}
