//! The kernels of a PTX module, and the sizes of their parameters.

pub struct Entry<'a> {
    pub name: &'a str,
    /// Their sizes in bytes.
    pub parameters: Vec<usize>,
}

pub fn entries(text: &str) -> Vec<Entry<'_>> {
    // `.param .u64 .ptr .align 1 NAME` or `.param .align 8 .b8 NAME[24]`
    let size = |parameter: &str| {
        let length = parameter.split(['[', ']']).nth(1).map_or(Ok(1), str::parse).ok()?;
        (parameter.split_whitespace().find_map(bits)? / 8).checked_mul(length)
    };
    let headings = text.split(".entry ").skip(1).filter_map(|rest| rest.split_once(')')?.0.split_once('('));
    headings
        .map(|(name, list)| Entry { name: name.trim(), parameters: list.split(',').filter_map(size).collect() })
        .collect()
}

/// The width of a type such as `.u64` or `.b8`. None for any other word.
pub(super) fn bits(word: &str) -> Option<usize> {
    word.strip_prefix('.')?.get(1..)?.parse().ok()
}
