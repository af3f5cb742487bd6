//! hdpp's own program, as one more prerequisite in nvcc's dependency file. So a new hdpp leaves no stale object.

use std::path::Path;
use std::{env, fs};

use crate::diag::Failure;
use crate::files::write_atomically;
use crate::pp::dependencies::for_make;

pub fn add_own_program(path: &Path) -> Result<(), Failure> {
    // It may be a device, or nvcc may have had nothing to compile.
    if !path.is_file() {
        return Ok(());
    }
    let rules = fs::read(path).map_err(Failure::io("read", path))?;
    let program = for_make(env::current_exe().map_err(Failure::io("find", "hdpp"))?.as_os_str().as_encoded_bytes());
    let ends_rule = |&at: &usize| rules[at] == b'\n' && !rules[..at].ends_with(b"\\");
    let (first, rest) = rules.split_at((0..rules.len()).find(ends_rule).unwrap_or(rules.len()));
    // With `-MP` each prerequisite has a rule of its own, so that make can do without it.
    let phony = if rest.contains(&b':') { [b"\n", &*program, b":\n"].concat() } else { Vec::new() };
    write_atomically(path, |out| out.write_all(&[first, b" \\\n    ", &program, rest, &phony].concat()))
        .map_err(Failure::io("write", path))
}
