//! The built-in matrix, made and built with hdpp's own commands, as a user would.
//!
//! The resolver is asked twice: which calls are well-formed, and then, of a file with only those, what each calls.

mod source;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use source::{Caller, Candidate};

use super::child::{self, Launch};
use super::report::{Findings, Report};
use super::{Argument, Built, Module, Plan, Predictions};
use crate::cuda::{CallGraph, Language, Side};
use crate::diag::Failure;
use crate::files::temporary_folder;
use crate::launch::{self, Settings};
use crate::report::pass::analyze_all;
use crate::request::setup::{self, Prelude};
use crate::toolchain::nvcc::Mixed;

const SIDES: [Side; 2] = [Side::Host, Side::Device];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub caller: String,
    pub side: Side,
    pub candidates: Vec<String>,
    /// The number of a candidate, from 1.
    pub predicted: u32,
    /// The host's rows have this from the start.
    pub observed: Option<u32>,
}

struct Matrix<'a> {
    sets: Vec<Vec<Candidate>>,
    /// Of each set's candidates, in the header.
    lines: Vec<Vec<u32>>,
    main: &'a Path,
    /// nvcc's flags and the main file.
    arguments: Vec<OsString>,
    settings: Settings,
}

pub fn build(flags: Vec<OsString>, settings: &Settings) -> Result<Built, Failure> {
    let nvcc = launch::find_nvcc(Path::new("nvcc"))?;
    let folder = temporary_folder()?;
    let [header, snapshot, main, ptx, program] =
        ["candidates.cuh", "candidates.pch", "matrix.cu", "matrix.ptx", "matrix"].map(|name| folder.path().join(name));
    let sets = source::sets();
    let (text, lines) = source::header(&sets);
    fs::write(&header, text).map_err(Failure::io("write", &header))?;
    let mut create = Command::new(env::current_exe().map_err(Failure::io("find", "hdpp"))?);
    output_of(create.args(["pch", "create"]).args(&flags).arg(header).arg("-o").arg(&snapshot))?;

    let mut settings = settings.clone();
    settings.reading.include_pch = Some(snapshot.into());
    let matrix = Matrix { sets, lines, main: &main, arguments: [flags, vec![main.clone().into()]].concat(), settings };
    let callers = matrix.well_formed_callers()?;
    let mut rows = matrix.rows(&callers)?;
    let compile = |more: &[&Path]| {
        let arguments = matrix.arguments.iter().cloned().chain(more.iter().map(OsString::from)).collect();
        launch::build(&nvcc, arguments, &matrix.settings, Vec::new(), false)
    };
    let mut outcome = compile(&["-ptx".as_ref(), "-o".as_ref(), &ptx])?;
    if outcome.status == 0 {
        outcome = compile(&["-o".as_ref(), &program])?;
    }
    if outcome.status != 0 {
        return Ok((outcome, None));
    }
    let printed = output_of(&mut Command::new(program))?;
    observe(&mut rows, Side::Host, printed.lines().map_while(|line| line.parse().ok()));
    Ok((outcome, Some(Plan { module: Module::of_ptx(&ptx)?, predictions: Predictions::Matrix { rows } })))
}

pub fn run(module: Module, mut rows: Vec<Row>, timeout: Duration) -> Result<Report, Failure> {
    let size = size_of::<u32>() * rows.iter().filter(|row| row.side == Side::Device).count();
    let arguments = vec![Argument::Out(size)];
    let launch = Launch { module, entry: source::KERNEL.into(), grid: 1, block: 1, arguments, variables: Vec::new() };
    let run = child::run(Some(&launch), timeout)?;
    let stored = run.result.iter().flatten().flat_map(|bytes| bytes.as_chunks().0);
    observe(&mut rows, Side::Device, stored.map(|&word| u32::from_le_bytes(word)));
    Ok(Report::new(run, Findings::Matrix { rows }))
}

fn observe(rows: &mut [Row], side: Side, values: impl Iterator<Item = u32>) {
    rows.iter_mut().filter(|row| row.side == side).zip(values).for_each(|(row, value)| row.observed = Some(value));
}

fn output_of(command: &mut Command) -> Result<String, Failure> {
    let program = Path::new(command.get_program()).to_owned();
    let output =
        command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().map_err(Failure::io("run", &program))?;
    let text = output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned());
    text.ok_or_else(|| Failure::Other(format!("`{}` ended with {}", program.display(), output.status)))
}

impl Matrix<'_> {
    /// For each side, by the index of a caller: the index of the candidate that it calls.
    fn predict(&self, callers: &[Caller]) -> Result<Vec<BTreeMap<usize, usize>>, Failure> {
        fs::write(self.main, source::main_file(&self.sets, callers)).map_err(Failure::io("write", self.main))?;
        let options = setup::Options { reading: self.settings.reading.clone(), prelude: Prelude::Toolkit };
        let passes = setup::sides(&Mixed::parse(self.arguments.clone()), &SIDES, &options, Language::default())?;
        let analyzed = analyze_all(&passes, |analysis| {
            let calls = analysis.calls(&CallGraph::of_unit(analysis)).into_iter();
            let choices = calls.filter(|call| Path::new(&call.place.file) == self.main).filter_map(|call| {
                let (index, callee) = (call.place.line as usize - 1, call.callee?);
                let lines = &self.lines[callers.get(index)?.set];
                let line = callee.line.filter(|_| callee.file.as_deref().map(Path::new) != Some(self.main))?;
                Some((index, lines.iter().position(|&known| known == line)?))
            });
            choices.collect()
        })?;
        analyzed.found.ok_or(Failure::Other(analyzed.messages))
    }

    /// Those that both passes resolve, each with the sides on which it and its callee can run.
    fn well_formed_callers(&self) -> Result<Vec<Caller>, Failure> {
        let mut callers = source::callers(&self.sets);
        let choices = self.predict(&callers)?;
        for (index, caller) in callers.iter_mut().enumerate() {
            if choices.iter().all(|side| side.contains_key(&index)) {
                let runs = |&side: &Side| {
                    let callee = self.sets[caller.set][choices[side as usize][&index]];
                    caller.target.runs_on(side) && callee.target.runs_on(side)
                };
                caller.sides = SIDES.into_iter().filter(runs).collect();
            }
        }
        callers.retain(|caller| !caller.sides.is_empty());
        Ok(callers)
    }

    fn rows(&self, callers: &[Caller]) -> Result<Vec<Row>, Failure> {
        let choices = self.predict(callers)?;
        let row = |index: usize, side: Side| Row {
            caller: callers[index].target.name().into(),
            side,
            candidates: self.sets[callers[index].set].iter().map(|candidate| candidate.name()).collect(),
            predicted: choices[side as usize].get(&index).map_or(0, |&choice| choice as u32 + 1),
            observed: None,
        };
        Ok((0..callers.len())
            .flat_map(|index| callers[index].sides.iter().map(move |&side| row(index, side)))
            .collect())
    }
}
