//! `hdpp calls` gives the answers that `scripts/overloads.py` has recorded from clang.
//!
//! A case is a namespace. Its call ends in `// host: ANSWER device: ANSWER`, where an answer is the line of the
//! chosen overload, `builtin` or `ill-formed`.

#[path = "../common/mod.rs"]
mod common;

use std::collections::BTreeSet;
use std::path::Path;

use common::{flags, hdpp, locate, run};
use serde_json::Value;

fn agrees_with_clang(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let (mut asked, mut disagreements) = (0, Vec::new());
    for side in ["host", "device"] {
        let arguments = ["calls", name, "-nocudainc", "--format=json", "--side", side];
        let listing = run(hdpp(folder).args(arguments).args(flags(&source))).ok().out;
        let calls = listing.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        let mut overloads = Vec::new();
        for (line, number) in source.lines().zip(1..) {
            if line.starts_with("namespace case") {
                overloads.clear();
            } else if !line.starts_with("struct") {
                overloads.push(number);
            }
            let Some((host, device)) = line.split_once("// host: ").and_then(|(_, both)| both.split_once(" device: "))
            else {
                continue;
            };
            let (wanted, found) = (if side == "host" { host } else { device }, answer(&calls, number, &overloads));
            asked += 1;
            if wanted != found {
                disagreements.push(format!("{name}:{number}: on the {side} side clang has {wanted}, hdpp {found}"));
            }
        }
    }
    assert!(asked > 0, "no answer is recorded");
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    Ok(())
}

/// What the call on `line` uses outside the lines of `overloads` is implicit, or only converts an argument.
fn answer(calls: &[Value], line: u64, overloads: &[u64]) -> String {
    let own = calls.iter().filter(|call| call["line"] == line);
    if let Some(failure) =
        own.clone().filter_map(|call| call["verdict"].as_str()).filter(|&one| one != "resolved").max()
    {
        return failure.into();
    }
    let lines: BTreeSet<_> =
        own.filter_map(|call| call["callee"]["line"].as_u64()).filter(|line| overloads.contains(line)).collect();
    let lines: Vec<_> = lines.iter().map(u64::to_string).collect();
    if lines.is_empty() { "builtin".into() } else { lines.join(" and ") }
}

datatest_stable::harness! { { test = agrees_with_clang, root = "tests/overloads", pattern = r"\.cu$" } }
