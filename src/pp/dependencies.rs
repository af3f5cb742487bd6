//! The make rule that `-M` and `-MD` ask for.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use hashbrown::HashSet;

use super::{MarkKind, Unit};
use crate::toolchain::gcc::DependencyFlags;

const LINE_WIDTH: usize = 76;

pub fn rule(unit: &Unit, input: &Path, flags: &DependencyFlags) -> Vec<u8> {
    let sources = &unit.sources;
    let entered = unit.marks.iter().filter(|mark| mark.kind == MarkKind::Enter).map(|mark| mark.loc.pos);
    let entered =
        entered.map(|pos| sources.presumed(pos)).filter(|file| !(flags.without_system && file.owner.is_system()));
    let names = [input.as_os_str().as_bytes()].into_iter().chain(entered.map(|file| sources.names.get(file.name)));
    let mut seen = HashSet::new();
    let names = names.filter(|name| !name.starts_with(b"<")).map(for_make);
    let prerequisites: Vec<_> = names.filter(|name| seen.insert(name.clone())).collect();

    let object = Path::new(input.file_name().unwrap_or_default()).with_extension("o");
    let default = [(object.into_os_string(), true)];
    let targets = if flags.targets.is_empty() { &default[..] } else { &flags.targets }.iter();
    let targets = targets.map(|(name, quote)| if *quote { for_make(name.as_bytes()) } else { name.as_bytes().into() });
    let mut text = targets.collect::<Vec<_>>().join(&b' ');
    text.push(b':');
    let mut line_start = 0;
    for name in &prerequisites {
        if text.len() - line_start + name.len() > LINE_WIDTH {
            text.extend(b" \\\n");
            line_start = text.len();
        }
        text.push(b' ');
        text.extend(name);
    }
    text.push(b'\n');
    for name in prerequisites.iter().skip(1).filter(|_| flags.phony) {
        text.extend([name, &b":\n"[..]].concat());
    }
    text
}

pub fn for_make(mut name: &[u8]) -> Vec<u8> {
    while let Some(rest) = name.strip_prefix(b"./") {
        name = rest;
    }
    let escape = |byte| match byte {
        b' ' | b'\t' | b'#' => Some(b'\\'),
        b'$' => Some(b'$'),
        _ => None,
    };
    name.iter().flat_map(|&byte| escape(byte).into_iter().chain([byte])).collect()
}
