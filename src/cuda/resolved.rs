//! All that lowering asks of the resolver about one side, in one run.
//!
//! A fault in the resolver must not stop a build that works without it, so a panic counts as no answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Analysis, CallGraph, DeviceCode, HostLambda, Language, Program, Side, Steering};

#[derive(Debug, Default)]
pub struct Resolved {
    /// Empty on the host side.
    pub code: DeviceCode,
    pub steering: Steering,
    pub lambdas: Vec<HostLambda>,
}

pub(super) fn ask<T>(program: &Program, side: Side, question: impl FnOnce(&Analysis) -> T) -> Option<T> {
    let language = Language { is_relocatable: program.compilation.is_relocatable, ..Language::default() };
    let run = || Analysis::run(program.unit, program.tree, program.compilation.cplusplus, side, language, question);
    catch_unwind(AssertUnwindSafe(run)).ok()
}

impl Resolved {
    pub(super) fn new(program: &Program, side: Side) -> Option<Self> {
        ask(program, side, |analysis| {
            analysis.rules.is_lenient.set(true);
            let graph = CallGraph::of_own_code(analysis);
            let resolutions = analysis.sema.take_resolutions();
            let code = (side == Side::Device).then(|| DeviceCode::find(analysis, &graph, &resolutions));
            Self {
                code: code.unwrap_or_default(),
                steering: Steering::find(program, analysis, &graph, &resolutions),
                lambdas: HostLambda::find(analysis, &graph),
            }
        })
    }
}
