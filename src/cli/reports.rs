//! The commands that report what the resolver finds.

use std::ffi::OsString;

use super::Options;
use super::commands::outcome;
use super::setup::{Setup, Side, setup};
use crate::cuda::{Analysis, CallGraph};
use crate::diag::Failure;
use crate::job::Preprocessed;
use crate::launch::Outcome;
use crate::parse;
use crate::toolchain::nvcc::Mixed;

pub fn calls(arguments: Vec<OsString>, side: Side, options: &Options) -> Result<Outcome, Failure> {
    let Setup { job, .. } = setup(Mixed::parse(arguments), Some(side), true, options)?;
    let Preprocessed { unit, cplusplus, .. } = job.preprocess()?;
    let tree = parse::parse(&unit.tokens);
    let calls = Analysis::run(&unit, &tree, cplusplus, side, options.language, |analysis| {
        analysis.calls(&CallGraph::of_unit(analysis))
    });
    job.write_output(|out| calls.iter().try_for_each(|call| writeln!(out, "{}", serde_json::to_string(call)?)))?;
    Ok(outcome(&unit, &[]))
}
