//! The answers other than success, and results that are worked out once.

use std::cell::Cell;

use crate::syntax::ast::At;

pub type Answer<T> = Result<T, Fail>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fail {
    pub kind: FailKind,
    pub why: &'static str,
    pub at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailKind {
    /// By the rules of the language. Substitution turns this into a deduction failure ([temp.deduct]).
    IllFormed,
    /// hdpp cannot tell. Nothing recovers from this: whatever depends on it is undecided too.
    Undecided,
    /// It is undecided, since a recursion or a loop has gone on for longer than compilers allow.
    Runaway,
    /// The query needs its own result. It is undecided, but may succeed when asked from elsewhere.
    Circular,
    /// It depends on a template parameter that has no argument yet.
    Dependent,
}

/// Faults that rest on no guess about a missing declaration, so that a checker may report them.
pub mod fault {
    pub const AMBIGUOUS: &str = "this call is ambiguous";
    pub const NO_MATCH: &str = "none of the functions of this name takes these arguments";
    pub const DELETED: &str = "this calls a deleted function";
    pub const ASSERTION: &str = "this static assertion fails";
    pub const NO_ADDRESS: &str = "no function of this name has the type";
    pub const NO_DEALLOCATION: &str = "no `operator delete` suits";
    pub const CONFIGURATION: &str = "a launch configuration has two to four operands";
    pub const NO_CONVERSION: &str = "nothing converts this to the type that is needed";
    pub const SUBSTITUTION: &str =
        "no function matches this call, since a signature or constraint needs one of another target";
    pub const LAUNCH_RESULT: &str = "a function that is launched must return `void`";
    pub const ALL: [&str; 10] = [
        NO_MATCH,
        AMBIGUOUS,
        DELETED,
        ASSERTION,
        NO_ADDRESS,
        NO_DEALLOCATION,
        CONFIGURATION,
        NO_CONVERSION,
        SUBSTITUTION,
        LAUNCH_RESULT,
    ];
}

pub fn ill_formed<T>(at: At, why: &'static str) -> Answer<T> {
    Err(Fail { kind: FailKind::IllFormed, why, at })
}

pub fn undecided<T>(at: At, why: &'static str) -> Answer<T> {
    Err(Fail { kind: FailKind::Undecided, why, at })
}

pub fn runaway<T>(at: At, why: &'static str) -> Answer<T> {
    Err(Fail { kind: FailKind::Runaway, why, at })
}

pub fn dependent<T>(at: At) -> Answer<T> {
    Err(Fail { kind: FailKind::Dependent, why: "it depends on a template parameter", at })
}

pub trait Recover<T> {
    /// `None` if it is ill-formed.
    fn if_valid(self) -> Answer<Option<T>>;
    /// For what lies outside the immediate context of a substitution, where an error is no mere failure.
    fn hard(self) -> Answer<T>;
}

impl<T> Recover<T> for Answer<T> {
    fn if_valid(self) -> Answer<Option<T>> {
        match self {
            Err(Fail { kind: FailKind::IllFormed, .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    fn hard(self) -> Answer<T> {
        self.map_err(
            |fail| if fail.kind == FailKind::IllFormed { Fail { kind: FailKind::Undecided, ..fail } } else { fail },
        )
    }
}

pub trait Require<T> {
    fn or_ill_formed(self, at: At, why: &'static str) -> Answer<T>;
    fn or_undecided(self, at: At, why: &'static str) -> Answer<T>;
}

impl<T> Require<T> for Option<T> {
    fn or_ill_formed(self, at: At, why: &'static str) -> Answer<T> {
        self.map_or(ill_formed(at, why), Ok)
    }

    fn or_undecided(self, at: At, why: &'static str) -> Answer<T> {
        self.map_or(undecided(at, why), Ok)
    }
}

pub struct Memo<T>(pub(in crate::sema) Cell<Progress<T>>);

#[derive(Clone, Copy)]
pub enum Progress<T> {
    Unasked,
    Running,
    Done(Answer<T>),
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Cell::new(Progress::Unasked))
    }
}

impl<T: Copy> Memo<T> {
    pub fn set(&self, value: T) {
        self.0.set(Progress::Done(Ok(value)));
    }

    pub fn known(&self) -> Option<T> {
        if let Progress::Done(Ok(value)) = self.0.get() { Some(value) } else { None }
    }

    pub fn is_unasked(&self) -> bool {
        matches!(self.0.get(), Progress::Unasked)
    }

    pub fn is_running(&self) -> bool {
        matches!(self.0.get(), Progress::Running)
    }
}
