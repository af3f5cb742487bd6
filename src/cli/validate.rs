//! `hdpp validate`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::Options;
use super::storage::{Format, print};
use crate::diag::{self, Diagnostic, Failure};
use crate::launch::Outcome;
use crate::toolchain::gcc::Flags;
use crate::toolchain::nvcc::Mixed;
use crate::validate::{Configuration, Plan, architecture_for, child};

#[derive(clap::Args)]
pub struct ValidateCommand {
    #[command(flatten)]
    configuration: Configuration,
    /// How long the kernel may run
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Write the PTX and the predictions to this folder, and run nothing on a GPU
    #[arg(long, value_name = "DIR")]
    emit: Option<PathBuf>,
    /// Run what `--emit` has written; this needs no toolkit
    #[arg(long, value_name = "DIR", conflicts_with_all = ["emit", "arguments"])]
    from: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The input, without which the built-in matrix is run, and nvcc's flags
    #[arg(value_name = "FILE AND FLAGS", allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("expected seconds")
}

pub fn validate(command: ValidateCommand, options: &Options) -> Result<Outcome, Failure> {
    let ValidateCommand { configuration, timeout, emit, from, format, mut arguments } = command;
    let (mut outcome, plan) = if let Some(folder) = from {
        (Outcome::default(), Some(Plan::load(&folder)?))
    } else {
        let has_file = !Flags::parse(Mixed::parse(arguments.clone()).gcc)?.inputs.is_empty();
        if !has_file && !configuration.is_empty() {
            return Err(Failure::Usage("`--kernel`, `--arg`, `--grid` and `--block` need a file".into()));
        }
        let device = emit.is_none().then(|| child::run(None, timeout)).transpose()?.map(|run| run.device);
        if let Some(device) = device.as_ref().filter(|_| !Mixed::parse(arguments.clone()).names_architecture()) {
            arguments.extend(architecture_for(device)?.map(|name| format!("-arch={name}").into()));
        }
        let (outcome, mut plan) = if has_file {
            Plan::of_file(arguments, configuration.clone(), &options.settings)?
        } else {
            Plan::of_matrix(arguments, &options.settings)?
        };
        plan.iter_mut().try_for_each(|plan| plan.prepare_for(device.as_ref()))?;
        (outcome, plan)
    };
    match (plan, emit) {
        (None, _) => outcome.status = 1,
        (Some(plan), Some(folder)) => plan.save(&folder)?,
        (Some(plan), None) => {
            let report = plan.run(configuration, timeout)?;
            print(&report, format)?;
            outcome.status = u8::from(!report.agrees);
            if let Some(fault) = report.fault {
                let error = Diagnostic::error(None, fault.message);
                let error = fault.log.lines().fold(error, |error, line| error.with_note(None, line));
                outcome.messages.extend(diag::render(&[error], &Default::default()).bytes());
            }
        }
    }
    Ok(outcome)
}
