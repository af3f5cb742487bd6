//! CUDA's view of a unit: each function's target, the preference between targets, and what device code reaches.
//!
//! Knows nothing of how edits are made.

mod analysis;
mod call_graph;
pub mod check;
mod contested;
mod device_code;
mod entity;
mod family;
mod lambdas;
pub mod library;
mod preference;
mod reach;
mod region;
mod resolved;
mod rules;
mod sides;
mod steering;
mod target;

pub use analysis::Analysis;
pub use call_graph::{CallGraph, Node};
pub use device_code::{DeviceCode, HostCall};
pub use entity::{Compilation, Entity, EntityId, Origin, Program};
pub use lambdas::{Functor, HostLambda, Limit};
pub use preference::{FunctionTarget, Preference, Side};
pub use reach::{Reach, ReachOptions};
pub use region::Regions;
pub use resolved::Resolved;
pub use rules::{Cause, Judged, Language, Rules};
pub use sides::Sides;
pub use steering::Steering;
pub use target::{Target, attribute_name};
