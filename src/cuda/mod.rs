//! CUDA's view of a unit: each function's target, the preference between targets, and what device code reaches.
//!
//! Knows nothing of how edits are made.

mod analysis;
mod call_graph;
pub mod check;
mod device_code;
mod entity;
mod family;
mod preference;
mod reach;
mod region;
mod rules;
mod sides;
mod target;

pub use analysis::Analysis;
pub use call_graph::{CallGraph, Node};
pub use device_code::DeviceCode;
pub use entity::{Entity, EntityId, Origin, Program};
pub use preference::{FunctionTarget, Preference, Side};
pub use reach::{Reach, ReachOptions};
pub use region::Regions;
pub use rules::{Cause, Judged, Language, Rules};
pub use sides::Sides;
pub use target::{Target, attribute_name};
