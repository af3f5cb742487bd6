//! Snapshots, the automatic cache and plugins.

mod cache;
#[path = "../common/mod.rs"]
mod common;
mod plugins;
mod refusals;
mod round_trips;
mod stored;
