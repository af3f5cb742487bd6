//! The commands that read one file.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use bumpalo::Bump;

use super::Options;
use crate::cuda::{Index, Side};
use crate::diag::{self, Diagnostic, Failure};
use crate::job::Preprocessed;
use crate::launch::{self, AuditMode, Lowered, Outcome, Settings};
use crate::lower;
use crate::outline;
use crate::pp::{Unit, print};
use crate::request::setup::{Setup, setup};
use crate::syntax::{self, Syntax};
use crate::toolchain::nvcc::{Call, Mixed};

/// The unit's diagnostics, then `more`.
pub fn outcome(unit: &Unit, more: &[Diagnostic]) -> Outcome {
    let all = [&unit.diagnostics, more].concat();
    Outcome { messages: diag::render(&all, &unit.sources).into(), status: diag::has_errors(&all).into() }
}

pub fn pp(arguments: Vec<OsString>, side: Option<Side>, options: &Options) -> Result<Outcome, Failure> {
    let Setup { job, .. } = setup(Mixed::parse(arguments), side, false, &options.setup())?;
    job.refuse_to_replace_input(None)?;
    if job.uses_host_preprocessor() && job.reading.include_pch.is_none() && job.reading.plugins.is_empty() {
        return Err(Failure::io("run", &job.compiler)(
            Command::new(&job.compiler).arg("-E").args(&job.arguments).exec(),
        ));
    }
    let Preprocessed { unit, macro_definitions, .. } = job.read()?;
    job.refuse_to_replace_input(Some(&unit))?;
    let outcome = outcome(&unit, &[]);
    if outcome.status == 0 {
        job.write_dependencies(&unit)?;
        match &job.flags {
            flags if flags.dependencies.only => {}
            flags if flags.dump_macros => job.write_output(|out| out.write_all(&macro_definitions))?,
            flags => job.write_output(|out| {
                print::print(&unit, &mut print::Unedited, !flags.no_line_markers, &Default::default(), out)
            })?,
        }
    }
    // The process ends here, and freeing a large unit piece by piece would only take time.
    std::mem::forget(unit);
    Ok(outcome)
}

pub fn declarations(arguments: Vec<OsString>, options: &Options) -> Result<Outcome, Failure> {
    let Setup { job, .. } = setup(Mixed::parse(arguments), None, false, &options.setup())?;
    let Preprocessed { unit, .. } = crate::cuda::preprocess(&job)?;
    job.write_output(|out| out.write_all(outline::dump(&unit, &outline::parse(&unit.tokens)).as_bytes()))?;
    Ok(outcome(&unit, &[]))
}

pub fn syntax(arguments: Vec<OsString>, options: &Options) -> Result<Outcome, Failure> {
    let Setup { job, .. } = setup(Mixed::parse(arguments), None, false, &options.setup())?;
    let Preprocessed { unit, .. } = crate::cuda::preprocess(&job)?;
    let (tree, arena) = (outline::parse(&unit.tokens), Bump::new());
    job.write_output(|out| out.write_all(syntax::dump(&Syntax::new(&unit, &tree, &arena)).as_bytes()))?;
    Ok(outcome(&unit, &[]))
}

pub fn rewrite(arguments: Vec<OsString>, options: &Options) -> Result<Outcome, Failure> {
    let settings = &options.settings;
    if settings.reading.managed {
        return Err(Failure::Usage("`--managed` edits what nvcc makes, so it needs `hdpp nvcc`".into()));
    }
    let mut mixed = Mixed::parse(arguments);
    // The output is compiled with this flag, but a snapshot has to be read with the flags that made it.
    mixed.modes.extend(settings.reading.include_pch.is_none().then(|| vec!["--expt-relaxed-constexpr".into()]));
    let mut flags = Call::parse(mixed.modes.concat())?.language_flags;
    flags.push("--expt-relaxed-constexpr".into());
    let Setup { job, nvcc, .. } = setup(mixed, Some(Side::Device), true, &options.setup())?;
    if job.uses_host_preprocessor() {
        return Err(Failure::Usage(
            "`rewrite` needs hdpp's own preprocessor, which keeps the places of the text".into(),
        ));
    }
    let output = job.flags.output.as_deref();
    let Preprocessed { unit, cplusplus, .. } = crate::cuda::preprocess(&job)?;
    job.refuse_to_replace_input(Some(&unit))?;
    if diag::has_errors(&unit.diagnostics) {
        return Ok(outcome(&unit, &[]));
    }
    if let Some(loc) = unit.plugin_edit {
        let error = Diagnostic::error(loc, "a plugin changes the text here, and plain nvcc would not");
        return Ok(outcome(&unit, &[error.with_note(None, "build with `hdpp nvcc`, which runs plugins")]));
    }
    let tree = outline::parse(&unit.tokens);
    let index = Index::new(&unit, &tree);
    let nvcc = nvcc.filter(|_| settings.audit != AuditMode::Off);
    let settings =
        &Settings { audit: if nvcc.is_some() { settings.audit } else { AuditMode::Off }, ..settings.clone() };
    let mut device = Lowered::new(&job, &index, cplusplus, Side::Device, settings, None);
    let mut said = device.certain();
    if let Some(nvcc) = nvcc.as_ref().filter(|_| device.needs_verification()) {
        flags.extend(job.flags.standard().map(|standard| format!("-std={}", standard.replace("gnu", "c")).into()));
        said.extend(device.verify(nvcc, &flags)?.unwrap_or_else(|doubts| doubts));
    }
    if diag::has_errors(&said) {
        return Ok(outcome(&unit, &said));
    }
    let host_job = job.host_pass()?;
    let host_unit = crate::cuda::preprocess(&host_job)?.unit;
    let host_tree = outline::parse(&host_unit.tokens);
    let host_index = Index::new(&host_unit, &host_tree);
    let host = Lowered::new(&host_job, &host_index, cplusplus, Side::Host, settings, None);
    let host_outcome = outcome(&host_unit, &host.certain());
    if host_outcome.status != 0 {
        return Ok(host_outcome);
    }
    let host_edits = host.edits.transposed(&host_unit, &unit);
    let support = nvcc.map(|_| launch::suppressing_pragma()).unwrap_or_default() + &device.support().whole();
    let folder = Path::new(".").join(output.and_then(Path::parent).unwrap_or(Path::new("")));
    match lower::rewrite::rewrite(&unit, &device.edits, &host_edits, [&host.support().whole(), &support], &folder) {
        Ok(text) => job.write_output(|out| out.write_all(&text))?,
        Err(error) => return Ok(outcome(&unit, &[error])),
    }
    job.write_dependencies(&unit)?;
    said.extend(if settings.show_edits { device.explanations() } else { Vec::new() });
    Ok(outcome(&unit, &said))
}
