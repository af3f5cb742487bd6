//! hdpp as nvcc's host compiler: it answers the `-E -D__CUDACC__` calls and hands on all others.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::handover::{Handover, Mode, Pass};
use super::{Outcome, compilation, crash, lowering_options, pruning, show_edits};
use crate::cuda::{Program, Regions};
use crate::diag::{self, Failure};
use crate::job::{Job, Preprocessed};
use crate::lower::{self, Markers, Plan};
use crate::outline;
use crate::pp::{Unit, print};
use crate::source::{Owner, Symbol, sym};
use crate::toolchain::gcc::Flags;

pub struct Shim {
    handover: Handover,
    folder: PathBuf,
    real: PathBuf,
}

impl Shim {
    pub fn started_as(program: &Path) -> Option<Self> {
        Handover::join(program).map(|(handover, folder, real)| Self { handover, folder, real })
    }

    pub fn wants_colour(&self) -> bool {
        self.handover.colour
    }

    pub fn run(&self, arguments: Vec<OsString>) -> Result<Outcome, Failure> {
        crash::hand_over(&self.folder, || self.answer(arguments))
    }

    fn answer(&self, arguments: Vec<OsString>) -> Result<Outcome, Failure> {
        let is_pass = |flags: Flags| {
            flags.preprocess_only && flags.is_cuda_pass() && !flags.dump_macros && !flags.dependencies.only
        };
        if !Flags::parse(arguments.iter().cloned()).is_ok_and(is_pass) {
            return Err(Failure::io("run", &self.real)(Command::new(&self.real).args(arguments).exec()));
        }
        let handover = &self.handover;
        let job = Job::new(self.real.clone(), arguments, handover.settings.reading.clone())?;
        let is_device = job.flags.device_architecture().is_some();
        let mut pass = Pass { arguments: job.arguments_without_output(), is_device, ..Pass::default() };
        if handover.mode == Mode::Record {
            pass.save(&self.folder)?;
            return job.write_output(|_| Ok(())).map(|()| Outcome::default());
        }
        crash::working_on(&job);
        let Preprocessed { unit, cplusplus, .. } = job.preprocess()?;
        let mut messages = diag::render(&unit.diagnostics, &unit.sources);
        if diag::has_errors(&unit.diagnostics) {
            return Ok(Outcome { messages: messages.into(), status: 1 });
        }
        let lessons = handover.lessons.get(&pass.key()).cloned().unwrap_or_default();
        let markers = if handover.traps || lessons.faults_are_dead { Markers::Trap } else { Markers::Reject };
        let options = lowering_options(&job, &handover.settings, handover.thorough, lessons);
        pass.has_regions = unit.has_regions() || unit.forcing.infers;
        let may_edit = pass.has_regions
            || handover.thorough
            || is_device && options.lessons.wide
            || has_own(&unit, sym::DEVICE)
            || is_device && has_own(&unit, sym::CASE) && has_own(&unit, sym::ELLIPSIS)
            || is_device && !options.relaxed_constexpr && has_own(&unit, sym::CONSTEXPR);
        let tree = LazyCell::new(|| outline::parse(&unit.tokens));
        let program = LazyCell::new(|| Program::new(&unit, &tree, compilation(&job, cplusplus)));
        let mut plan = match (handover.mode == Mode::Lower && may_edit, is_device) {
            (false, _) => Plan::default(),
            (true, true) => lower::lower(&program, &options),
            (true, false) => lower::lower_host_pass(&program, &options),
        };
        pass.wants_lambdas =
            plan.has_lambdas && !handover.thorough || plan.wants_extended_lambda && !options.extended_lambda;
        if pass.wants_lambdas {
            return pass.save(&self.folder).map(|()| Outcome { messages: Vec::new(), status: 1 });
        } else if !plan.errors.is_empty() {
            return Ok(Outcome { messages: diag::render(&plan.errors, &unit.sources).into(), status: 1 });
        }
        if handover.settings.show_edits {
            messages += &show_edits(&unit, &plan);
        }
        pass.has_edits = !plan.edits.is_empty();
        pass.wants_audit = plan.wants_audit || handover.traps && !plan.faults.is_empty();
        pass.save(&self.folder)?;
        let mut support = if pass.has_edits && is_device {
            lower::support_text(markers, &plan.edits, cplusplus)
        } else {
            String::new()
        };
        if is_device && !handover.traced.is_empty() {
            support += &lower::trace(&mut plan.edits, &handover.traced);
        }
        if handover.settings.prune {
            pruning::prune(&job, &program, &mut plan.edits, &support);
        }
        job.write_dependencies(&unit)?;
        job.write_output(|out| {
            crash::fault("shim");
            print::print(&unit, &mut plan.edits.editor(&unit), !job.flags.no_line_markers, &support, out)
        })?;
        Ok(Outcome { messages: messages.into(), status: 0 })
    }
}

/// Whether the word stands in code that is neither the implementation's nor the toolkit's. With no `constexpr`,
/// no case range, no target and no region there, there is nothing to lower.
fn has_own(unit: &Unit, word: Symbol) -> bool {
    let regions = LazyCell::new(|| Regions::new(unit));
    let mut found =
        unit.tokens.iter().zip(0..).filter(|(token, _)| token.sym == word && !unit.is_in_prelude(token.loc));
    found.any(|(token, at)| unit.sources.owner(token.loc) != Owner::Implementation && !regions.is_in_toolkit(at))
}
