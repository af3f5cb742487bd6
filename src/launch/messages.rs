//! Reading what nvcc prints.

use crate::lower::REJECTED;

/// The warnings about a call from a host-device function to a host function, `constexpr` or not. They come for harmless
/// calls too, and never in a system header, so hdpp's own verdict takes their place.
const WRONG_SIDE: &str = "20011,20013,20014,20015";
/// The warning that a defaulted member's target is ignored. nvcc infers one that works.
const INFERRED_TARGET: &str = "20012";

/// The flag that keeps nvcc from giving these warnings, which `-Werror` would make errors.
pub fn suppression(is_verified: bool) -> String {
    if is_verified {
        format!("-diag-suppress={WRONG_SIDE},{INFERRED_TARGET}")
    } else {
        format!("-diag-suppress={INFERRED_TARGET}")
    }
}

/// The same for a verified text that plain nvcc compiles.
pub fn suppressing_pragma() -> String {
    format!("#pragma nv_diag_suppress {WRONG_SIDE},{INFERRED_TARGET}\n")
}

pub fn first_error(text: &[u8]) -> Option<String> {
    String::from_utf8_lossy(text).lines().find(|line| line.contains("error") || line.contains("fatal")).map(Into::into)
}

/// The symbols that nvlink misses.
pub fn undefined_symbols(text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(text);
    text.split("Undefined reference to '")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('\'')?.0.to_owned()))
        .collect()
}

/// The numbers of the fault markers that `ptxas` has rejected.
pub fn rejected_markers(text: &[u8]) -> Vec<usize> {
    let text = String::from_utf8_lossy(text);
    text.split(REJECTED)
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        .collect()
}

/// The line and words of each error that nvcc places in `file`.
pub fn errors_in(file: &str, text: &[u8]) -> Vec<(u32, String)> {
    let error = |line: &str| {
        let (number, rest) = line.strip_prefix(file)?.strip_prefix('(')?.split_once("): ")?;
        let (severity, words) = rest.split_once(": ")?;
        severity.to_lowercase().contains("error").then_some((number.parse().ok()?, words.to_owned()))
    };
    String::from_utf8_lossy(text).lines().filter_map(error).collect()
}
