//! A user's kernel, built so that each of the user's functions records that it has run.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::argument::Scalar;
use super::child::{self, Launch};
use super::report::{Buffer, Findings, Function, Report};
use super::{Argument, Built, Configuration, Module, Plan};
use crate::cuda::{Language, Side};
use crate::diag::Failure;
use crate::files::temporary_folder;
use crate::launch::ptx::entries;
use crate::launch::{self, Outcome, Settings, demangled};
use crate::lower::TRACE_VARIABLE;
use crate::report::pass::Pass;
use crate::report::prediction::{Kernel, Prediction};

#[derive(Serialize, Deserialize)]
pub struct Predictions {
    #[serde(flatten)]
    prediction: Prediction,
    configuration: Configuration,
}

pub fn build(
    mut arguments: Vec<OsString>,
    configuration: Configuration,
    settings: &Settings,
) -> Result<Built, Failure> {
    let nvcc = launch::find_nvcc(Path::new("nvcc"))?;
    let job = launch::device_job(&nvcc, arguments.clone(), settings)?;
    let analyzed =
        Pass { job, side: Side::Device, language: Language::default() }.analyze(|analysis| analysis.prediction())?;
    let Some(prediction) = analyzed.found else {
        return Ok((Outcome { messages: analyzed.messages.into(), status: 1 }, None));
    };
    let folder = temporary_folder()?;
    let ptx = folder.path().join("traced.ptx");
    arguments.extend(["-ptx".into(), "-o".into(), ptx.clone().into()]);
    let blocks = prediction.functions.iter().map(|function| function.block).collect();
    let outcome = launch::build(&nvcc, arguments, settings, blocks, false)?;
    if outcome.status != 0 {
        return Ok((outcome, None));
    }
    let predictions = super::Predictions::Trace(Predictions { prediction, configuration });
    Ok((outcome, Some(Plan { module: Module::of_ptx(&ptx)?, predictions })))
}

/// Without its template arguments and qualifiers.
fn bare(name: &str) -> &str {
    name.split('<').next().and_then(|name| name.rsplit("::").next()).unwrap_or(name)
}

/// Those of `all` that have exactly this name, or else those that have it once both are bare.
fn named<T: Clone>(all: &[T], name: &str, name_of: impl Fn(&T) -> &str) -> Vec<T> {
    let is_exact = |item: &&T| name_of(item).replace(' ', "") == name.replace(' ', "");
    let exact: Vec<T> = all.iter().filter(is_exact).cloned().collect();
    if exact.is_empty() {
        all.iter().filter(|item| bare(name_of(item)) == bare(name)).cloned().collect()
    } else {
        exact
    }
}

/// The symbol and the name of the one kernel that is meant.
fn choose_entry(ptx: &str, wanted: Option<&str>) -> Result<(String, String), Failure> {
    let all: Vec<_> = entries(ptx).into_iter().map(|entry| (entry.name.to_owned(), demangled(entry.name))).collect();
    let found = match wanted {
        Some(symbol) if let Some(entry) = all.iter().find(|entry| entry.0 == symbol) => vec![entry.clone()],
        Some(name) => named(&all, name, |entry| &entry.1),
        None => all.clone(),
    };
    let is_overloaded = |name: &str| all.iter().filter(|entry| entry.1 == name).count() > 1;
    let choices = all.iter().map(|(symbol, name)| format!("`{}`", if is_overloaded(name) { symbol } else { name }));
    match &found[..] {
        [only] => Ok(only.clone()),
        _ if all.is_empty() => Err(Failure::Other("the file has no kernel".into())),
        _ => Err(Failure::Usage(format!("`--kernel` must name one of {}", choices.collect::<Vec<_>>().join(", ")))),
    }
}

impl Predictions {
    pub fn run(self, module: Module, configuration: Configuration, timeout: Duration) -> Result<Report, Failure> {
        let Configuration { kernel, values, grid, block } = configuration.or(&self.configuration);
        let (entry, name) = choose_entry(&module.ptx, kernel.as_deref())?;
        let kernels = named(&self.prediction.kernels, &name, |kernel| &kernel.name);
        let variables = (!self.prediction.functions.is_empty()).then(|| TRACE_VARIABLE.into()).into_iter().collect();
        let launch =
            Launch { module, entry, grid: grid.unwrap_or(1), block: block.unwrap_or(1), arguments: values, variables };
        launch.check_arguments()?;
        let run = child::run(Some(&launch), timeout)?;
        let mut contents = run.result.iter().flatten();
        let buffers = launch.arguments.iter().enumerate().filter_map(|(index, argument)| {
            let element = match argument {
                Argument::Value(_) => return None,
                Argument::In(scalar, _) => *scalar,
                Argument::Out(size) => element_of(&kernels, index, *size).unwrap_or_default(),
            };
            Some(Buffer { argument: index + 1, element, values: element.decode(contents.next()?) })
        });
        let buffers = buffers.collect();
        let trace = contents.next().into_iter().flat_map(|bytes| bytes.as_chunks::<4>().0);
        let functions =
            self.prediction.functions.into_iter().zip(trace).enumerate().map(|(index, (traced, word))| Function {
                name: traced.name,
                file: traced.file,
                line: traced.line,
                predicted: kernels.iter().any(|kernel| kernel.reaches.contains(&index)),
                ran: *word != [0; 4],
            });
        let functions = functions.filter(|function| function.predicted || function.ran).collect();
        let undecided = kernels.iter().map(|kernel| kernel.undecided).sum();
        Ok(Report::new(run, Findings::Trace { kernel: name, buffers, functions, undecided }))
    }
}

/// What the parameter with this index points to, if `size` bytes hold a whole number of those.
fn element_of(kernels: &[Kernel], index: usize, size: usize) -> Option<Scalar> {
    let (letter, bytes) = (*kernels.first()?.pointees.get(index)?)?;
    Scalar::named(&format!("{letter}{}", bytes * 8)).filter(|_| size.is_multiple_of(bytes))
}
