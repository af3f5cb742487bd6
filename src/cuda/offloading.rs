//! `--offload-openmp`: which OpenMP loops become kernel loops.
//!
//! A trial takes them all for kernel loops, in the device pass of the lowest architecture. The unit is then read again
//! with those that have passed, so the others stay exactly as they were.
//!
//! Invariant: every pass of a unit holds the same trial, and so offloads the same loops.

use std::collections::HashMap;

use super::{Analysis, DeviceProgram, Index, Language, OnThrow, Options, Side};
use crate::diag::{self, Failure};
use crate::job::{Job, Preprocessed};
use crate::outline;
use crate::pp::openmp::{LoopKey, Offloading};

/// The unit that the job's pass works on.
pub fn preprocess(job: &Job) -> Result<Preprocessed, Failure> {
    let whole = job.preprocess(if job.reading.offload_openmp { Offloading::All } else { Offloading::None })?;
    if whole.unit.openmp.loops.is_empty() {
        return Ok(whole);
    }
    // A plugin's instance ends before the next starts.
    drop(whole);
    job.preprocess(Offloading::Judged(&trial(&job.lowest_device_pass()?)?))
}

/// For each loop, why it has to stay on the host, if it does.
fn trial(job: &Job) -> Result<HashMap<LoopKey, Option<String>>, Failure> {
    let Preprocessed { unit, cplusplus, .. } = job.preprocess(Offloading::All)?;
    if diag::has_errors(&unit.diagnostics) {
        return Ok(HashMap::new());
    }
    let (tree, is_relocatable) = (outline::parse(&unit.tokens), job.flags.definition("__CUDACC_RDC__").is_some());
    // A `throw` may be caught on the host, whatever `--on-throw` says.
    let (index, options) = (Index::new(&unit, &tree), Options::of_flags(&job.flags, OnThrow::Error));
    let language = Language { is_relocatable, ..Language::default() };
    let judge = |analysis: &Analysis| DeviceProgram::obstacles_to_openmp(analysis, &index, options);
    let reasons = Analysis::run(&unit, &tree, cplusplus, Side::Device, language, judge);
    Ok(unit.openmp.loops.iter().map(|own| own.1.clone()).zip(reasons).collect())
}
