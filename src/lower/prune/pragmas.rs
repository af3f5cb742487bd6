//! What a pragma means for the declarations around it, when those may be left out.

use crate::pp::print::binds_to_next;

/// They set a state that lasts past the end of a declaration or a block, and they name nothing.
const OF_STATE: [&str; 16] = [
    "GCC diagnostic",
    "GCC visibility",
    "GCC push_options",
    "GCC pop_options",
    "GCC target",
    "GCC optimize",
    "GCC system_header",
    "GCC warning",
    "clang diagnostic",
    "nv_diag",
    "diag_",
    "pack",
    "message",
    "warning",
    "region",
    "endregion",
];

/// Whether it means the same without the code that follows it, or else goes with that code.
pub fn is_understood(directive: &[u8]) -> bool {
    let name = directive.strip_prefix(b"#pragma ").unwrap_or_default();
    OF_STATE.iter().any(|start| name.starts_with(start.as_bytes()))
        || binds_to_next(directive) && !name.starts_with(b"omp ")
}
