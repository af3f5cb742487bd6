//! The commands that read one file.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use bumpalo::Bump;

use super::Options;
use crate::cuda::{Program, Side};
use crate::diag::{self, Diagnostic, Failure, Severity};
use crate::job::Preprocessed;
use crate::launch::{self, Audit, AuditMode, Outcome, Verdict};
use crate::lower::{self, Markers};
use crate::outline;
use crate::pp::{Unit, print};
use crate::request::setup::{Setup, setup};
use crate::syntax::{self, Syntax};
use crate::toolchain::nvcc::Mixed;

/// The unit's diagnostics, then `more`.
pub fn outcome(unit: &Unit, more: &[Diagnostic]) -> Outcome {
    let all = [&unit.diagnostics, more].concat();
    Outcome { messages: diag::render(&all, &unit.sources).into(), status: diag::has_errors(&all).into() }
}

pub fn pp(arguments: Vec<OsString>, side: Option<Side>, options: &Options) -> Result<Outcome, Failure> {
    let Setup { job, .. } = setup(Mixed::parse(arguments), side, false, &options.setup())?;
    job.refuse_to_replace_input()?;
    if job.uses_host_preprocessor() && job.reading.include_pch.is_none() && job.reading.plugins.is_empty() {
        return Err(Failure::io("run", &job.compiler)(
            Command::new(&job.compiler).arg("-E").args(&job.arguments).exec(),
        ));
    }
    let Preprocessed { unit, macro_definitions, .. } = job.preprocess()?;
    let outcome = outcome(&unit, &[]);
    if outcome.status == 0 {
        job.write_dependencies(&unit)?;
        match &job.flags {
            flags if flags.dependencies.only => {}
            flags if flags.dump_macros => job.write_output(|out| out.write_all(&macro_definitions))?,
            flags => {
                job.write_output(|out| print::print(&unit, &mut print::Unedited, !flags.no_line_markers, "", out))?
            }
        }
    }
    // The process ends here, and freeing a large unit piece by piece would only take time.
    std::mem::forget(unit);
    Ok(outcome)
}

pub fn declarations(arguments: Vec<OsString>, options: &Options) -> Result<Outcome, Failure> {
    let Setup { job, .. } = setup(Mixed::parse(arguments), None, false, &options.setup())?;
    let Preprocessed { unit, .. } = job.preprocess()?;
    job.write_output(|out| out.write_all(outline::dump(&unit, &outline::parse(&unit.tokens)).as_bytes()))?;
    Ok(outcome(&unit, &[]))
}

pub fn syntax(arguments: Vec<OsString>, options: &Options) -> Result<Outcome, Failure> {
    let Setup { job, .. } = setup(Mixed::parse(arguments), None, false, &options.setup())?;
    let Preprocessed { unit, .. } = job.preprocess()?;
    let (tree, arena) = (outline::parse(&unit.tokens), Bump::new());
    job.write_output(|out| out.write_all(syntax::dump(&Syntax::new(&unit, &tree, &arena)).as_bytes()))?;
    Ok(outcome(&unit, &[]))
}

pub fn rewrite(arguments: Vec<OsString>, options: &Options) -> Result<Outcome, Failure> {
    let settings = &options.settings;
    let mut mixed = Mixed::parse(arguments);
    // The output is compiled with this flag, but a snapshot has to be read with the flags that made it.
    mixed.modes.extend(settings.reading.include_pch.is_none().then(|| vec!["--expt-relaxed-constexpr".into()]));
    let Setup { job, nvcc, .. } = setup(mixed, Some(Side::Device), true, &options.setup())?;
    if job.uses_host_preprocessor() {
        return Err(Failure::Usage(
            "`rewrite` needs hdpp's own preprocessor, which keeps the places of the text".into(),
        ));
    }
    let output = job.flags.output.as_deref();
    job.refuse_to_replace_input()?;
    let Preprocessed { unit, cplusplus, .. } = job.preprocess()?;
    if diag::has_errors(&unit.diagnostics) {
        return Ok(outcome(&unit, &[]));
    }
    if let Some(loc) = unit.plugin_edit {
        let error = Diagnostic::error(loc, "a plugin changes the text here, and plain nvcc would not");
        return Ok(outcome(&unit, &[error.with_note(None, "build with `hdpp nvcc`, which runs plugins")]));
    }
    let tree = outline::parse(&unit.tokens);
    let program = Program::new(&unit, &tree, launch::compilation(&job, cplusplus));
    let mut lowering = launch::lowering_options(&job, settings, true, Default::default());
    (lowering.spare_implementation, lowering.relaxed_constexpr) = (true, true);
    let nvcc = nvcc.filter(|_| settings.audit != AuditMode::Off);
    lowering.unaudited = nvcc.is_none();
    let audit = |options: &mut lower::Options| match &nvcc {
        Some(nvcc) => Audit { nvcc, job: &job, program: &program, prunes: false }.run(options),
        None => Ok(Verdict::Undecided),
    };
    let verdict = audit(&mut lowering)?;
    let plan = lower::lower(&program, &lowering);
    if !plan.errors.is_empty() {
        return Ok(outcome(&unit, &plan.errors));
    }
    let support = match verdict {
        Verdict::Faulty(mut errors) => {
            if let Verdict::Sound = audit(&mut lower::Options { spare_implementation: false, ..lowering })? {
                let advice = "this needs edits in the compiler's own headers; build with `hdpp nvcc`, which makes them";
                errors.push(Diagnostic::new(Severity::Note, None, advice));
            }
            return Ok(outcome(&unit, &errors));
        }
        Verdict::Open | Verdict::Undecided => lower::support_text(Markers::Reject, &plan.edits, cplusplus),
        Verdict::Sound => {
            let settled = format!("#pragma nv_diag_suppress {}\n", launch::WRONG_SIDE.join(","));
            settled + &lower::support_text(Markers::Trap, &plan.edits, cplusplus)
        }
    };
    let folder = Path::new(".").join(output.and_then(Path::parent).unwrap_or(Path::new("")));
    let host_plan = lower::lower_host_pass(&program, &lowering);
    match lower::rewrite::rewrite(&unit, &plan.edits, &host_plan.edits, &support, &folder) {
        Ok(text) => job.write_output(|out| out.write_all(&text))?,
        Err(error) => return Ok(outcome(&unit, &[error])),
    }
    job.write_dependencies(&unit)?;
    let mut outcome = outcome(&unit, &[]);
    if settings.show_edits {
        outcome.messages.extend(launch::show_edits(&unit, &plan).bytes());
    }
    Ok(outcome)
}
