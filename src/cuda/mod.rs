//! CUDA's view of a unit: each function's target, the preference between targets, the program that the device runs,
//! and what is legal in it.
//!
//! Knows nothing of how edits are made.

mod analysis;
mod call_graph;
pub mod check;
mod family;
mod identity;
mod index;
mod initialization;
mod interface;
mod legalize;
pub mod library;
mod offloading;
mod overloaded;
mod overloads;
mod preference;
mod program;
mod region;
mod rules;
pub mod runtime;
pub mod site;
mod target;

pub use analysis::Analysis;
pub use call_graph::{CallGraph, Node};
pub use index::Index;
pub use interface::{Interface, Mismatch};
pub use legalize::{Action, OnThrow, Options};
pub use offloading::preprocess;
pub use overloads::Overloads;
pub use preference::{FunctionTarget, Preference, Side};
pub use program::DeviceProgram;
pub use region::Regions;
pub use rules::{Cause, Judged, Language, Rules};
pub use target::{Target, attribute_name};
