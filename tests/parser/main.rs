//! Each file in `cases` has a snapshot of its declarations. Large libraries must leave almost none opaque.
//! Each file in `syntax` has a snapshot of its full syntax tree, and the libraries must parse in full.

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use common::{command, flags, hdpp, locate, run};

fn debug(subcommand: &str, path: &Path, source: &str) -> String {
    let (folder, name) = locate(path);
    run(hdpp(folder).args([subcommand, "-std=c++20"]).args(flags(source)).arg(name)).ok().out
}

fn parses(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let dump = debug("debug-declarations", path, &source).replace(&format!("{name}:"), "");
    // A snapshot could bless a wrong answer: g++ decides whether anything may be opaque.
    let is_valid = run(command("g++", folder).args(["-std=c++20", "-fsyntax-only", name])).status == 0;
    assert_eq!(is_valid, !dump.contains(": opaque"), "{dump}");
    insta::assert_snapshot!(name, dump);
    Ok(())
}

fn leaves_little_opaque(path: &Path, source: String) -> datatest_stable::Result<()> {
    common::nvcc();
    let dump = debug("debug-declarations", path, &source);
    let (all, opaque) = (dump.lines().count(), dump.lines().filter(|line| line.contains(": opaque")).count());
    println!("{}: {opaque} of {all} declarations are opaque", path.display());
    assert!(all > 20_000 && opaque * 1000 < all, "{opaque} of {all}");
    Ok(())
}

fn parses_in_full(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let dump = debug("debug-syntax", path, &source);
    if !source.starts_with("// Not C++") {
        let is_valid = run(command("g++", folder).args(["-std=c++20", "-fsyntax-only", name])).status == 0;
        assert_eq!(is_valid, !dump.contains(": unknown at"), "{dump}");
    }
    insta::assert_snapshot!(format!("syntax_{name}"), dump);
    Ok(())
}

fn leaves_nothing_unknown(path: &Path, source: String) -> datatest_stable::Result<()> {
    common::nvcc();
    let dump = debug("debug-syntax", path, &source);
    assert!(!dump.contains(": unknown at"), "{dump}");
    Ok(())
}

datatest_stable::harness! {
    { test = parses_in_full, root = "tests/parser/syntax", pattern = r"\.cpp$" },
    { test = leaves_nothing_unknown, root = "tests/parser/libraries", pattern = r"\.cu$" },
    { test = parses, root = "tests/parser/cases", pattern = r"\.cpp$" },
    { test = leaves_little_opaque, root = "tests/parser/libraries", pattern = r"\.cu$" },
}
