//! Pruning: leaving out of a pass what cannot bear on its output, so that nvcc need not read it.
//!
//! The unit is cut into *items*. The user's code is live from the start, and so is whatever acts with no name (`effects`).
//! Reading a live item gives *facts*, such as that a name is looked up in a namespace (`lookup`). Any other item waits
//! for the facts that could lead to it (`conditions`, `gates`), and a body that only the other side runs goes (`sides`).
//!
//! Invariant: a declaration goes only if no lookup in live code can find it, or if it is then never viable. So no call
//! or template comes to mean something else. No answer of the resolver is trusted for that.

mod calls;
mod conditions;
mod cut;
mod effects;
mod facts;
mod gates;
mod items;
mod locals;
mod lookup;
mod pragmas;
mod sides;
mod uses;
mod walk;
mod warnings;
mod ways;

use self::cut::Cut;
use super::{Edits, Omissions};
use crate::cuda::{DeviceProgram, Index, Side};

pub struct Request<'r> {
    pub side: Side,
    /// The host compiler does.
    pub optimizes: bool,
    /// The PTX has the static variables of every device function that is defined or instantiated, even an unused one's.
    pub emits_local_statics: bool,
    /// The user's code may go too.
    pub has_own_code: bool,
    /// The bodies that only the other side runs may go.
    pub splits_sides: bool,
    /// The code that hdpp puts in front of the unit.
    pub support: &'r str,
    /// The code that follows it in the host's source. It calls only the C library and CUDA's.
    pub stub: &'r str,
}

/// What neither the unit, its edits nor the added code needs.
pub fn prune(index: &Index, program: &DeviceProgram, edits: &Edits, request: &Request) -> Omissions {
    let arena = bumpalo::Bump::new();
    walk::omissions(&Cut::new(index, &arena), program, edits, request)
}
