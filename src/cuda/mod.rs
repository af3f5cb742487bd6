//! CUDA's view of the declarations: each function's target, and what device code can reach.
//!
//! Knows nothing of how edits are made.

mod entity;
mod family;
mod reach;
mod sides;
mod target;

pub use entity::{Entity, EntityId, Origin, Program};
pub use reach::{Reach, ReachOptions};
pub use sides::Sides;
pub use target::{Target, attribute_name};
