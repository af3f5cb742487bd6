//! Each file in `cases` has a snapshot of what `hdpp pp` says about it.

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use common::{flags, hdpp, locate, run};

fn reports(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let run = run(hdpp(folder).args(["pp", "-P", "-nocudainc"]).args(flags(&source)).arg(name));
    assert_eq!(run.status, i32::from(run.err.contains(": error: ")), "{run:?}");
    insta::assert_snapshot!(name, format!("{}--- output\n{}", run.err, run.out));
    Ok(())
}

datatest_stable::harness! { { test = reports, root = "tests/diagnostics/cases", pattern = r"\.(cu|cpp)$" } }
