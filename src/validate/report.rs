//! Predicted against observed, as data and as text.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::argument::Scalar;
use super::child::Run;
use super::driver::{Device, Fault};
use super::matrix::Row;

#[derive(Serialize)]
pub struct Report {
    device: Device,
    /// The run has got to its end, and nothing has happened that was not predicted.
    pub agrees: bool,
    pub fault: Option<Fault>,
    printed: String,
    #[serde(flatten)]
    findings: Findings,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Findings {
    Matrix { rows: Vec<Row> },
    Trace { kernel: String, buffers: Vec<Buffer>, functions: Vec<Function>, undecided: usize },
}

#[derive(Serialize)]
pub struct Buffer {
    /// From 1.
    pub argument: usize,
    #[serde(rename = "type")]
    pub element: Scalar,
    pub values: Vec<Value>,
}

#[derive(Serialize)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub predicted: bool,
    pub ran: bool,
}

impl Report {
    pub(super) fn new(Run { device, result, printed }: Run, findings: Findings) -> Self {
        let agrees = match &findings {
            Findings::Matrix { rows } => rows.iter().all(Row::agrees),
            Findings::Trace { functions, .. } => functions.iter().all(|function| function.predicted),
        };
        Self { device, agrees: agrees && result.is_ok(), fault: result.err(), printed, findings }
    }
}

impl Row {
    fn agrees(&self) -> bool {
        self.observed == Some(self.predicted)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "device: {}", self.device)?;
        f.write_str(&self.printed)?;
        match &self.findings {
            _ if self.fault.is_some() => Ok(()),
            Findings::Matrix { rows } => write_rows(f, rows),
            Findings::Trace { kernel, buffers, functions, undecided } => {
                writeln!(f, "kernel: {kernel}")?;
                for Buffer { argument, element, values } in buffers {
                    let values: Vec<_> =
                        values.iter().map(|value| value.as_str().map_or(value.to_string(), Into::into)).collect();
                    writeln!(f, "argument {argument}, as {}: {}", element.name(), values.join(" "))?;
                }
                write_functions(f, functions, *undecided)
            }
        }
    }
}

fn write_rows(f: &mut fmt::Formatter, rows: &[Row]) -> fmt::Result {
    writeln!(f, "{:16}{:8}{:11}{:10}candidates", "caller", "side", "predicted", "observed")?;
    for row in rows {
        let (side, predicted) = (row.side.to_string(), format!("#{}", row.predicted));
        let observed = row.observed.map_or("-".into(), |number| format!("#{number}"));
        let verdict = if row.agrees() { "" } else { "  <- differs" };
        let candidates: Vec<_> =
            row.candidates.iter().zip(1..).map(|(name, number)| format!("#{number} {name}")).collect();
        writeln!(f, "{:16}{side:8}{predicted:11}{observed:10}{}{verdict}", row.caller, candidates.join(", "))?;
    }
    writeln!(f, "{} of {} rows agree", rows.iter().filter(|row| row.agrees()).count(), rows.len())
}

fn write_functions(f: &mut fmt::Formatter, functions: &[Function], undecided: usize) -> fmt::Result {
    let mut counts = Vec::new();
    for (label, state) in [("ran", (true, true)), ("not exercised", (true, false)), ("ran unpredicted", (false, true))]
    {
        let group: Vec<_> = functions.iter().filter(|function| (function.predicted, function.ran) == state).collect();
        for Function { name, file, line, .. } in &group {
            writeln!(f, "  {label:17}{name}  {file}:{line}")?;
        }
        counts.push(format!("{} {label}", group.len()));
    }
    if undecided > 0 {
        counts.push(format!("{undecided} undecided, so the prediction may have gaps"));
    }
    writeln!(f, "{}", counts.join(", "))
}
