//! Making functions record that they have run, in `include/hdpp/trace.h`'s table.

use super::{Edits, support};

/// The table's name in the PTX.
pub const TRACE_VARIABLE: &str = "__hdpp_trace";

/// Starts each of the blocks with a record under its index. Returns the text that has to precede the unit.
pub fn trace(edits: &mut Edits, blocks: &[u32]) -> String {
    for (index, &brace) in blocks.iter().enumerate() {
        if !edits.is_removed(brace) {
            edits.insert_after(brace, &format!("::__hdpp::trace({index});"));
        }
    }
    support::prepared_header("trace.h").replace("HDPP_TRACED", &blocks.len().to_string())
}
