//! The rules as `hdpp rules` and the manual show them.
//!
//! Invariant: every word about a rule comes from its one definition.

use std::fmt;

use crate::cuda::check::{RULES, Rule};
use crate::report::layout::wrap;

pub fn rule_named(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

pub struct Manual<'a>(pub &'a [&'static Rule]);

impl fmt::Display for Manual<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, rule) in self.0.iter().enumerate() {
            writeln!(f, "{}{} ({})", if index == 0 { "" } else { "\n" }, rule.name, rule.severity.label())?;
            wrap(f, "  ", rule.summary)?;
            wrap(f, "  help: ", rule.help)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    const HEAD: &str = "\
# Rules

What [`hdpp check`](check.md) reports. `hdpp rules [NAME]` prints the same. This page is generated from the rules'
definitions by `HDPP_UPDATE_DOCS=1 cargo test --lib manual`.

| Name | Level | What it reports | How to fix it |
| --- | --- | --- | --- |
";

    #[test]
    fn the_page_lists_every_rule() {
        let row = |rule: &&Rule| {
            let [summary, help] = [rule.summary, rule.help].map(|cell| cell.replace('|', "\\|"));
            format!("| `{}` | {} | {summary} | {help} |\n", rule.name, rule.severity.label())
        };
        let page = HEAD.to_owned() + &RULES.iter().map(row).collect::<String>();
        if std::env::var_os("HDPP_UPDATE_DOCS").is_some() {
            std::fs::write(PAGE, &page).unwrap();
        }
        assert_eq!(std::fs::read_to_string(PAGE).unwrap(), page, "run this test with HDPP_UPDATE_DOCS=1");
    }
}
