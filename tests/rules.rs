//! Each rule of `hdpp check` has a file in `tests/rules`. It fires on the marked lines, and nothing else does.

mod common;

use std::collections::BTreeSet;
use std::path::Path;

use common::{flags, hdpp, locate, run};

fn fires_where_marked(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let label = format!("[{}]", name.trim_end_matches(".cu"));
    let checked = run(hdpp(folder).arg("check").args(flags(&source)).arg(name));
    let is_finding = |line: &&str| line.contains(": error: ") || line.contains(": warning: ");
    let finding = |line: &str| (line.split(':').nth(1).and_then(|number| number.parse().ok()), line.contains(&label));
    let found: BTreeSet<_> = checked.err.lines().filter(is_finding).map(finding).collect();
    let marked: BTreeSet<_> = (1..)
        .zip(source.lines())
        .filter(|(_, line)| line.ends_with("// fires"))
        .map(|(number, _)| (Some(number), true))
        .collect();
    assert!(!marked.is_empty() && found == marked, "{}", checked.err);
    assert_eq!(checked.status, checked.err.contains(": error: ").into());
    Ok(())
}

datatest_stable::harness! { { test = fires_where_marked, root = "tests/rules", pattern = r"\.cu$" } }
