//! The compilers around hdpp: their flags, and what the host compiler predefines. Knows nothing of tokens.

pub mod database;
pub mod gcc;
pub mod launcher;
pub mod nvcc;
mod profile;
mod response;
mod standard_headers;

pub use profile::{HostCompiler, Profile};
pub use standard_headers::is_implementation_header;

/// The name and text of each header in `include/hdpp`.
const EMBEDDED_HEADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The folder under which the embedded headers appear.
pub const EMBEDDED_FOLDER: &str = "<hdpp>";

pub fn embedded_header(name: &str) -> Option<&'static str> {
    EMBEDDED_HEADERS.iter().find(|header| header.0 == name).map(|header| header.1)
}

pub fn embedded_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    EMBEDDED_HEADERS.iter().copied()
}
