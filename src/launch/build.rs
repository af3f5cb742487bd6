//! `hdpp nvcc`: run nvcc through the shims, audit beside it, and build again if the audit has lessons.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use signal_hook::consts::SIGINT;

use super::audit::{Audit, Verdict};
use super::handover::{Folder, Handover, Mode, Pass};
use super::{AuditMode, Outcome, Settings, find_nvcc, lowering_options, messages};
use crate::cuda::Program;
use crate::diag::{self, Diagnostic, Failure};
use crate::job::{Job, Preprocessed};
use crate::lower::Lessons;
use crate::parse;
use crate::toolchain::nvcc::Call;

/// How often the launcher looks for passes to audit while nvcc runs.
const POLL: Duration = Duration::from_millis(20);

struct Build {
    nvcc: PathBuf,
    call: Call,
    handover: Handover,
    /// The inputs whose audit has begun.
    audited: RefCell<Vec<PathBuf>>,
    /// Ctrl-C reaches nvcc too. The launcher outlives it to remove its folders.
    interrupted: Arc<AtomicBool>,
}

/// The audit's answer for one device pass.
struct Report {
    lessons: Lessons,
    settled: bool,
    /// What to say if the build succeeds although the audit could not.
    warning: Option<String>,
    errors: Option<String>,
}

pub fn build(nvcc: &Path, arguments: Vec<OsString>, settings: &Settings, colour: bool) -> Result<Outcome, Failure> {
    let call = Call::parse(arguments)?;
    let handover =
        Handover { traps: call.link_time_optimized, colour, ..Handover::new(call.host_compiler.as_deref(), settings)? };
    let mut build =
        Build { nvcc: find_nvcc(nvcc)?, call, handover, audited: RefCell::default(), interrupted: Arc::default() };
    signal_hook::flag::register(SIGINT, Arc::clone(&build.interrupted)).map_err(Failure::io("handle", "SIGINT"))?;
    let outcome = build.run();
    if build.interrupted.load(Ordering::Relaxed) {
        // The build may have finished with its audit cut short.
        build.remove_outputs();
        _ = signal_hook::low_level::emulate_default_handler(SIGINT);
    }
    outcome
}

impl Build {
    fn run(&mut self) -> Result<Outcome, Failure> {
        let mut reports = BTreeMap::new();
        let (mut outcome, passes) = self.attempt(&[], Some(&mut reports))?;
        if !self.call.compiles {
            return Ok(outcome);
        }

        let failed = outcome.status != 0;
        let warned = messages::warns_of_wrong_side(&outcome.messages) && self.handover.settings.audit != AuditMode::Off;
        if warned || failed && messages::has_error_about_the_device(&outcome.messages) {
            self.audit_new(passes.iter(), &mut reports)?;
        }
        let mut errors: Vec<&String> = reports.values().filter_map(|report| report.errors.as_ref()).collect();
        errors.dedup();
        if !errors.is_empty() {
            self.remove_outputs();
            return Ok(Outcome { messages: errors.into_iter().flat_map(|text| text.bytes()).collect(), status: 1 });
        }

        let settled = !reports.is_empty() && reports.values().all(|report| report.settled);
        let changes_edits =
            |report: &Report| Lessons { faults_are_dead: false, ..report.lessons.clone() } != Lessons::default();
        if reports.values().any(changes_edits) || failed && settled {
            self.handover.lessons = reports.iter().map(|(key, report)| (key.clone(), report.lessons.clone())).collect();
            // `-Werror` may have made errors of the warnings that are now settled.
            let quiet = [format!("-diag-suppress={}", messages::WRONG_SIDE.join(","))];
            outcome = self.attempt(if settled { &quiet } else { &[] }, None)?.0;
        }
        // With no region, whatever plain nvcc builds must build.
        if outcome.status != 0
            && passes.iter().any(|pass| pass.has_edits)
            && !passes.iter().any(|pass| pass.has_regions)
        {
            self.handover.mode = Mode::Plain;
            let (plain, _) = self.attempt(&[], None)?;
            if plain.status == 0 {
                return Ok(plain);
            }
        }
        if settled {
            outcome.messages = messages::without_wrong_side_warnings(&outcome.messages);
        } else if outcome.status == 0 && !messages::warns_of_wrong_side(&outcome.messages) {
            outcome
                .messages
                .extend(reports.values().find_map(|report| report.warning.clone()).unwrap_or_default().bytes());
        }
        Ok(outcome)
    }

    /// Removes what nvcc has made of the audited files. Left in place, it would look up to date to the next build.
    fn remove_outputs(&self) {
        let outputs = self.audited.borrow().iter().map(|input| self.call.output_for(input)).collect::<Vec<_>>();
        outputs.iter().filter(|path| path.is_file()).for_each(|path| _ = fs::remove_file(path));
    }

    fn check_interrupt(&self) -> Result<(), Failure> {
        if self.interrupted.load(Ordering::Relaxed) { Err(Failure::Other("interrupted".into())) } else { Ok(()) }
    }

    /// Runs nvcc once. With `reports`, the passes that want an audit get it meanwhile.
    fn attempt(
        &self,
        extra: &[String],
        mut reports: Option<&mut BTreeMap<String, Report>>,
    ) -> Result<(Outcome, Vec<Pass>), Failure> {
        self.check_interrupt()?;
        let folder = Folder::new(&self.handover)?;
        let mut command = folder.command(&self.nvcc);
        let child = command.args(extra).args(&self.call.arguments).stderr(Stdio::piped()).spawn();
        let child = child.map_err(Failure::io("run", &self.nvcc))?;
        let wants_audit = |pass: &&Pass| match self.handover.settings.audit {
            AuditMode::Auto => pass.wants_audit && self.call.compiles,
            mode => mode == AuditMode::On && self.call.compiles,
        };
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || sender.send(child.wait_with_output()));
            let output = loop {
                let received = receiver.recv_timeout(POLL);
                let failed = matches!(&received, Ok(Ok(output)) if !output.status.success());
                if let Some(reports) = reports.as_deref_mut().filter(|_| !failed) {
                    self.audit_new(folder.passes().iter().filter(wants_audit), reports)?;
                }
                match received {
                    Ok(output) => break output.map_err(Failure::io("run", &self.nvcc))?,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the waiting thread always sends"),
                }
            };
            let status = output.status.code().or(output.status.signal().map(|signal| 128 + signal)).unwrap_or(1);
            Ok((Outcome { messages: output.stderr, status: status as u8 }, folder.passes()))
        })
    }

    /// Audits those device passes that have no report yet.
    fn audit_new<'a>(
        &self,
        passes: impl Iterator<Item = &'a Pass>,
        reports: &mut BTreeMap<String, Report>,
    ) -> Result<(), Failure> {
        for pass in passes.filter(|pass| pass.is_device) {
            if let std::collections::btree_map::Entry::Vacant(entry) = reports.entry(pass.key()) {
                entry.insert(self.audit(pass)?);
            }
        }
        Ok(())
    }

    fn audit(&self, pass: &Pass) -> Result<Report, Failure> {
        let settings = &self.handover.settings;
        let job = Job::new(self.handover.compiler().into(), pass.arguments.clone(), settings.reading.clone())?;
        self.check_interrupt()?;
        self.audited.borrow_mut().push(job.input.clone());
        let Preprocessed { unit, cplusplus, .. } = job.preprocess()?;
        let tree = parse::parse(&unit.tokens);
        let mut options = lowering_options(&job, settings, Lessons::default());
        let verdict =
            Audit { nvcc: &self.nvcc, job: &job, program: &Program::new(&unit, &tree), cplusplus }.run(&mut options)?;
        let errors =
            if let Verdict::Faulty(errors) = &verdict { Some(diag::render(errors, &unit.sources)) } else { None };
        let message =
            format!("`{}` could not be audited, so nvcc may have dropped calls to host functions", job.input.display());
        let warning = matches!(verdict, Verdict::Undecided)
            .then(|| diag::render(&[Diagnostic::warning(None, message)], &unit.sources));
        Ok(Report { warning, lessons: options.lessons, settled: matches!(verdict, Verdict::Sound), errors })
    }
}
