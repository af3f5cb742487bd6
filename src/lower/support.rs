//! `include/hdpp/device.h`, the code that edits call, made ready to stand in front of a lowered unit.

use crate::toolchain::embedded_header;

/// What a fault marker turns into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markers {
    /// An instruction that `ptxas` rejects, so a live fault cannot be built.
    Reject,
    /// A comment in the PTX, and a trap.
    Trap,
}

/// Warnings that edits bring about in code that the host pass checks unedited: unused and unset variables,
/// unreachable code, missing returns, attributes on defaulted members, host variables in functions that are
/// never emitted, and `long double`.
const SIDE_EFFECTS: &str = "111,128,174,177,549,550,940,1444,3060,20012,20040,20094,20095,20096,20208";

/// The text that goes first in a unit with edits; with `functions`, also what they call. It has no macros.
pub fn support_text(markers: Markers, functions: bool, cplusplus: u32) -> String {
    let marker = match markers {
        Markers::Reject => "hdpp_a_kernel_reaches_code_that_cannot_run_on_the_device_%0;",
        Markers::Trap => "// hdpp_site %0",
    };
    let header = if functions { prepared("device.h") } else { String::new() };
    let header = header.replace("HDPP_MARKER", marker);
    let header = header.replace("HDPP_CONSTEXPR14", if cplusplus >= 201402 { "constexpr" } else { "inline" });
    format!("#pragma nv_diag_suppress {SIDE_EFFECTS}\n{header}")
}

/// An embedded header without its comments, and with `HDPP_HD` spelled out.
pub(super) fn prepared(name: &str) -> String {
    let lines = embedded_header(name).unwrap_or_default().split_inclusive('\n');
    let code: String = lines.filter(|line| *line != "\n" && !line.trim_start().starts_with("//")).collect();
    code.replace("HDPP_HD", super::attributes::HOST_DEVICE)
}
