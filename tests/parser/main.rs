//! Each file in `cases` has a snapshot of its declarations. Large libraries must leave almost none opaque.

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use common::{command, flags, hdpp, locate, run};

fn declarations(path: &Path, source: &str) -> String {
    let (folder, name) = locate(path);
    run(hdpp(folder).args(["debug-declarations", "-std=c++20"]).args(flags(source)).arg(name)).ok().out
}

fn parses(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let dump = declarations(path, &source).replace(&format!("{name}:"), "");
    // A snapshot could bless a wrong answer: g++ decides whether anything may be opaque.
    let is_valid = run(command("g++", folder).args(["-std=c++20", "-fsyntax-only", name])).status == 0;
    assert_eq!(is_valid, !dump.contains(": opaque"), "{dump}");
    insta::assert_snapshot!(name, dump);
    Ok(())
}

fn leaves_little_opaque(path: &Path, source: String) -> datatest_stable::Result<()> {
    common::nvcc();
    let dump = declarations(path, &source);
    let (all, opaque) = (dump.lines().count(), dump.lines().filter(|line| line.contains(": opaque")).count());
    println!("{}: {opaque} of {all} declarations are opaque", path.display());
    assert!(all > 20_000 && opaque * 1000 < all, "{opaque} of {all}");
    Ok(())
}

datatest_stable::harness! {
    { test = parses, root = "tests/parser/cases", pattern = r"\.cpp$" },
    { test = leaves_little_opaque, root = "tests/parser/libraries", pattern = r"\.cu$" },
}
