//! What reading live code tells, and what the other items wait for.

use smallvec::SmallVec;

use crate::outline::ScopeId;
use crate::source::Symbol;

/// It holds once any of its facts does.
pub type Clause = SmallVec<[Fact; 4]>;

/// Something that live code does, and that an item may wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// The name is looked up in this namespace or class.
    In(ScopeId, Symbol),
    /// The name is looked up in a class that cannot be told.
    Member(Symbol),
    /// The name is looked up by its arguments ([basic.lookup.argdep]).
    Called(Symbol),
    /// The name is called with its first template argument given.
    FirstGiven(Symbol),
    /// The same with several.
    ManyGiven(Symbol),
    /// The name is used with a braced list or with no call, so that no argument has the type of the parameter.
    Undeduced(Symbol),
    /// The name is called with this many arguments, or a live declaration of it has so many parameters.
    Arity(Symbol, u8),
    /// The name is used with arguments that cannot be counted, or with none.
    AnyArity(Symbol),
    /// Only the definition of an unused constant looks the name up in this namespace.
    Shelved(ScopeId, Symbol),
    /// Something of this name is declared at namespace scope.
    Declared(Symbol),
    /// Code stands in this scope or sees it, or the class is defined.
    Entered(ScopeId),
    /// A literal has this suffix.
    Suffix(Symbol),
    /// A class has a conversion function template, which may give a type that nothing names.
    Converts,
    /// A library's template may come to code that matters through its arguments, as to a generic lambda that launches a kernel.
    Relays,
    /// Nothing does this.
    Never,
}
