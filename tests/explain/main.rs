//! Each file in `cases` has a snapshot of the reports that its comments ask for.
//!
//! `// explain ARGS` asks about its own line, and `// run: COMMAND ARGS` runs any command. `FILE` stands for the
//! case's name. `spaces.h`, which defines `__host__` and its like, is included first.

#[path = "../common/mod.rs"]
mod common;

use std::fmt::Write;
use std::path::Path;

use common::{flags, hdpp, locate, run};

fn reports(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let mut transcript = String::new();
    for (line, number) in source.lines().zip(1..) {
        let command = match (line.split_once("// explain"), line.strip_prefix("// run: ")) {
            (Some((_, arguments)), _) => format!("explain {name}:{number}{arguments}"),
            (_, Some(command)) => command.replace("FILE", name),
            _ => continue,
        };
        let arguments = shlex::split(&command).ok_or("a quote is not closed")?;
        let common = ["-nocudainc", "-std=c++20", "-include", "spaces.h"];
        let run = run(hdpp(folder).env("NO_COLOR", "1").args(arguments).args(common).args(flags(&source)));
        assert_eq!(run.status != 0, run.err.contains("error: "), "{run:?}");
        if command.contains("json") {
            let mut values = serde_json::Deserializer::from_str(&run.out).into_iter::<serde_json::Value>();
            values.try_for_each(|value| value.map(drop))?;
        } else if command.starts_with("explain") {
            assert_eq!(run.out.lines().find(|line| line.chars().count() > 100), None, "this line is too long");
        }
        let status = if run.status == 0 { String::new() } else { format!("exit status {}\n", run.status) };
        writeln!(transcript, "$ hdpp {command}\n{}{}{status}", run.out, run.err)?;
    }
    insta::assert_snapshot!(name, transcript);
    Ok(())
}

datatest_stable::harness! { { test = reports, root = "tests/explain/cases", pattern = r"\.cu$" } }
