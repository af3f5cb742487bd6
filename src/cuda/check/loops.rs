//! The rules of kernel loops and of transfers. The device program finds their faults.

use super::Rule;
use crate::sema::model::LoopRule;

pub const LOOP_CLAUSE: Rule = Rule::error(
    "loop-clause",
    "A kernel loop has a clause that is unknown, malformed or repeated.",
    "the clauses are `collapse(N)`, `reduction(OP: list)`, `grid(E)`, `block(E)` and `stream(E)`",
);
pub const LOOP_DEPTH: Rule = Rule::error(
    "loop-depth",
    "The depth in `collapse` is no positive constant.",
    "give the number of loops to collapse",
);
pub const LOOP_NEST: Rule = Rule::error(
    "loop-nest",
    "A kernel loop collapses more loops than are tightly nested.",
    "move the statements between the loops into the innermost, or collapse fewer",
);
pub const LOOP_COUNTED: Rule = Rule::error(
    "loop-counted",
    "The number of a kernel loop's iterations is not known before it starts.",
    "write `for (int i = first; i < bound; i += step)`, or a range-based `for` over a contiguous range",
);
pub const LOOP_RECTANGULAR: Rule = Rule::error(
    "loop-rectangular",
    "The header of a collapsed loop depends on a loop around it.",
    "collapse fewer loops, or test the condition in the body",
);
pub const LOOP_JUMP: Rule = Rule::error(
    "loop-jump",
    "A `break`, `return` or `goto` leaves a kernel loop.",
    "use `continue`, and a reduction to learn whether or where it has happened",
);
pub const LOOP_WRITE: Rule = Rule::error(
    "loop-write",
    "A kernel loop writes its counter, or a scalar or an object from outside. The write would be lost.",
    "declare it in the body, give it a `reduction`, or write through a pointer to device memory",
);
pub const LOOP_REDUCTION: Rule = Rule::error(
    "loop-reduction",
    "A reduction's operator does not suit its variable, or what the body does with that.",
    "`+` and `*` take numbers, `&`, `|` and `^` integers, and `&&` and `||` a `bool`",
);
pub const LOOP_CONTAINER: Rule = Rule::error(
    "loop-container",
    "A kernel loop uses the elements of a container that keeps them in the host's memory.",
    "give `--managed`, copy them to memory from `cudaMalloc`, or give the container an allocator that the device can follow",
);
pub const TRANSFER: Rule = Rule::error(
    "transfer",
    "With `--transfer`, an assignment to host data reads several device objects, or host code keeps a reference to one.",
    "read or assign one device variable, member or element in each statement",
);

impl LoopRule {
    pub(super) fn rule(self) -> &'static Rule {
        match self {
            Self::Clause => &LOOP_CLAUSE,
            Self::Depth => &LOOP_DEPTH,
            Self::Nest => &LOOP_NEST,
            Self::Counted => &LOOP_COUNTED,
            Self::Rectangular => &LOOP_RECTANGULAR,
            Self::Jump => &LOOP_JUMP,
            Self::Reduction => &LOOP_REDUCTION,
            Self::Write => &LOOP_WRITE,
            Self::Container => &LOOP_CONTAINER,
            Self::Io => &super::references::DEVICE_IO,
            Self::Unsupported | Self::Unchecked => &super::refusals::UNSUPPORTED_ON_DEVICE,
        }
    }
}
