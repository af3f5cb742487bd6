//! `hdpp nvcc`: run nvcc through the shims, audit beside it, and build again if the audit has lessons.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use super::audit::{Audit, Verdict};
use super::handover::{Folder, Handover, Mode, Pass};
use super::{
    AuditMode, Outcome, Settings, StandIn, compilation, crash, exit_status, find_nvcc, interrupt, lowering_options,
    messages,
};
use crate::cuda::{DeviceCode, Program};
use crate::diag::{self, Diagnostic, Failure, Severity};
use crate::job::{Job, Preprocessed};
use crate::lower::Lessons;
use crate::outline;
use crate::toolchain::nvcc::Call;

/// How often the launcher looks for passes to audit while nvcc runs.
const POLL: Duration = Duration::from_millis(20);

struct Build {
    nvcc: PathBuf,
    call: Call,
    handover: Handover,
    /// By the key of a device pass.
    reports: BTreeMap<String, Report>,
    /// The keys of the passes that the resolver has looked through.
    screened: BTreeSet<String>,
    /// The inputs whose audit has begun.
    audited: Vec<PathBuf>,
    /// nvcc is told not to warn of wrong-side calls, which `-Werror` would make errors, so every pass is audited.
    quiet: bool,
    /// nvcc is given `--extended-lambda`, for the lambdas that gain a target.
    extends_lambdas: bool,
    /// A compiler cache that runs nvcc's steps itself.
    cache: Option<PathBuf>,
}

/// Why a pass is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    /// For no reason but that nvcc is silent about some dropped calls. The resolver says whether to go on.
    Routine,
    /// nvcc has warned of a wrong-side call, which the resolver may show to be harmless.
    Warned,
    Needed,
}

/// The audit's answer for one device pass.
struct Report {
    lessons: Lessons,
    verdict: Verdict,
    /// The errors, or the warning that there is no verdict.
    text: String,
}

/// `traced` is for `validate`: the braces of the blocks that record that they have run.
pub fn build(
    nvcc: &Path,
    arguments: Vec<OsString>,
    settings: &Settings,
    traced: Vec<u32>,
    colour: bool,
) -> Result<Outcome, Failure> {
    build_through(None, nvcc, Call::parse(arguments)?, settings, traced, colour)
}

pub(super) fn build_through(
    cache: Option<PathBuf>,
    nvcc: &Path,
    call: Call,
    settings: &Settings,
    traced: Vec<u32>,
    colour: bool,
) -> Result<Outcome, Failure> {
    let settings = &Settings { prune: settings.prune && call.compiles, ..settings.clone() };
    let handover = Handover {
        traps: call.link_time_optimized,
        colour,
        traced,
        ..Handover::new(call.host_compiler.as_deref(), settings)?
    };
    let mut build = Build {
        nvcc: find_nvcc(nvcc)?,
        call,
        handover,
        reports: BTreeMap::new(),
        screened: BTreeSet::new(),
        audited: Vec::new(),
        quiet: false,
        extends_lambdas: false,
        cache,
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| build.run()));
    if !matches!(outcome, Ok(Ok(_))) || interrupt::check().is_err() {
        // The build may have finished with its audit cut short.
        build.remove_outputs();
    }
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

impl Build {
    fn run(&mut self) -> Result<Outcome, Failure> {
        // nvcc stops at the first pass that fails, so each round may bring new ones. None is audited twice.
        let (mut outcome, passes) = loop {
            let (outcome, passes) = self.attempt()?;
            let refuses_lambda = outcome.status != 0 && messages::refuses_lambda(&outcome.messages);
            if (refuses_lambda || passes.iter().any(|pass| pass.wants_lambdas))
                && !std::mem::replace(&mut self.extends_lambdas, true)
            {
                self.look_thoroughly();
                continue;
            }
            if !self.call.compiles {
                return Ok(outcome);
            }
            let refused = outcome.status != 0 && messages::has_error_about_the_device(&outcome.messages);
            let warned = messages::warns_of_wrong_side(&outcome.messages);
            if refused || warned && self.handover.settings.audit != AuditMode::Off {
                passes
                    .iter()
                    .try_for_each(|pass| self.audit(pass, if refused { Occasion::Needed } else { Occasion::Warned }))?;
            }
            let errors = self.texts(|verdict| matches!(verdict, Verdict::Faulty(_)));
            if !errors.is_empty() {
                self.remove_outputs();
                return Ok(Outcome { messages: errors, status: 1 });
            }
            if self.apply_lessons(refused, warned) {
                continue;
            }
            if outcome.status == 0 || self.handover.thorough || !messages::may_need_steering(&outcome.messages) {
                break (outcome, passes);
            }
            self.look_thoroughly();
        };
        if outcome.status != 0 && std::mem::take(&mut self.handover.settings.prune) {
            return self.run_unpruned(&outcome);
        }
        // With no region, whatever plain nvcc builds must build.
        if outcome.status != 0
            && passes.iter().any(|pass| pass.has_edits)
            && !passes.iter().any(|pass| pass.has_regions)
        {
            (self.handover.mode, self.quiet, self.extends_lambdas) = (Mode::Plain, false, false);
            let (plain, _) = self.attempt()?;
            if plain.status == 0 {
                return Ok(plain);
            }
        }
        outcome.messages = messages::without_harmless_warnings(&outcome.messages, self.is_settled());
        if !self.is_settled() && outcome.status == 0 && !messages::warns_of_wrong_side(&outcome.messages) {
            outcome.messages.extend(self.texts(|verdict| matches!(verdict, Verdict::Undecided)));
        }
        if messages::lacks_device_definition(&outcome.messages) {
            let hint = "a forced function links only if its own file is built with hdpp and `-rdc=true`, and if all that it calls can run on the device";
            outcome
                .messages
                .extend(diag::render(&[Diagnostic::new(Severity::Note, None, hint)], &Default::default()).bytes());
        }
        Ok(outcome)
    }

    /// Only the whole text shows whose fault it is that a pruned build has failed.
    fn run_unpruned(&mut self, failed: &Outcome) -> Result<Outcome, Failure> {
        self.forget_audits();
        let mut whole = self.run()?;
        if whole.status == 0 {
            let warning =
                Diagnostic::warning(None, "`--prune` left out something that nvcc needs, so this build is not pruned");
            let warning = messages::first_error(&failed.messages)
                .into_iter()
                .fold(warning, |warning, line| warning.with_note(None, line));
            whole.messages.extend(diag::render(&[warning], &Default::default()).bytes());
        }
        Ok(whole)
    }

    /// The next build asks the resolver in every pass, which outdates what the audits have found.
    fn look_thoroughly(&mut self) {
        self.handover.thorough = true;
        self.forget_audits();
    }

    fn forget_audits(&mut self) {
        self.handover.lessons.clear();
        self.screened.clear();
        self.reports.clear();
    }

    /// Hands the shims what the audits have learnt, and says whether another build would then go differently.
    fn apply_lessons(&mut self, refused: bool, warned: bool) -> bool {
        let mut matters = refused && warned && self.is_settled() && !std::mem::replace(&mut self.quiet, true);
        for (key, Report { lessons, .. }) in &self.reports {
            if !self.handover.lessons.contains_key(key) {
                // Markers that nvcc has not objected to need not become traps.
                let changes_edits = Lessons { faults_are_dead: false, ..lessons.clone() } != Lessons::default();
                matters |= changes_edits || refused && lessons.faults_are_dead;
                self.handover.lessons.insert(key.clone(), lessons.clone());
            }
        }
        matters
    }

    fn is_settled(&self) -> bool {
        !self.reports.is_empty() && self.reports.values().all(|report| matches!(report.verdict, Verdict::Sound))
    }

    /// The texts of the reports with such a verdict. Several architectures mostly say the same.
    fn texts(&self, wanted: impl Fn(&Verdict) -> bool) -> Vec<u8> {
        let texts: BTreeSet<&str> =
            self.reports.values().filter(|report| wanted(&report.verdict)).map(|report| &*report.text).collect();
        texts.into_iter().flat_map(str::bytes).collect()
    }

    /// Removes what nvcc has made of the audited files. Left in place, it would look up to date to the next build.
    fn remove_outputs(&self) {
        let outputs = self.audited.iter().map(|input| self.call.output_for(input));
        outputs.filter(|path| path.is_file()).for_each(|path| _ = fs::remove_file(path));
    }

    /// Runs nvcc once, and meanwhile audits the passes that want it.
    fn attempt(&mut self) -> Result<(Outcome, Vec<Pass>), Failure> {
        interrupt::check()?;
        let folder = Folder::new(&self.handover)?;
        let mut command = match &self.cache {
            Some(cache) => folder.command_through(cache, &self.nvcc)?,
            None => folder.command(&self.nvcc),
        };
        command.args(self.quiet.then(|| format!("-diag-suppress={}", messages::WRONG_SIDE.join(","))));
        command.args(self.extends_lambdas.then_some("--extended-lambda"));
        let child = command
            .args(&self.call.arguments)
            .stderr(Stdio::piped())
            .spawn()
            .map_err(Failure::io("run", &self.nvcc))?;
        let mode = if !self.call.compiles {
            AuditMode::Off
        } else if self.quiet {
            AuditMode::On
        } else {
            self.handover.settings.audit
        };
        let occasion =
            |pass: &Pass| if mode == AuditMode::On || pass.wants_audit { Occasion::Needed } else { Occasion::Routine };
        let output = thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || sender.send(child.wait_with_output()));
            loop {
                let received = receiver.recv_timeout(POLL);
                if mode != AuditMode::Off && !matches!(&received, Ok(Ok(output)) if !output.status.success()) {
                    folder.passes().iter().try_for_each(|pass| self.audit(pass, occasion(pass)))?;
                }
                if let Ok(output) = received {
                    break output.map_err(Failure::io("run", &self.nvcc));
                }
            }
        })?;
        crash::adopt(folder.path());
        if output.status.success() && !StandIn::has_run(folder.path()) && self.cache.take().is_some() {
            // The cache has answered for the whole compile, which leaves nothing to audit.
            return self.attempt();
        }
        let messages = self.handover.name_real_programs(folder.path(), &output.stderr);
        Ok((Outcome { messages, status: exit_status(output.status) }, folder.passes()))
    }

    /// Audits a device pass, unless it has a report already.
    fn audit(&mut self, pass: &Pass, occasion: Occasion) -> Result<(), Failure> {
        if !pass.is_device
            || pass.wants_lambdas
            || self.reports.contains_key(&pass.key())
            || occasion == Occasion::Routine && !self.screened.insert(pass.key())
        {
            return Ok(());
        }
        let settings = &self.handover.settings;
        let job = Job::new(self.handover.compiler().into(), pass.arguments.clone(), settings.reading.clone())?;
        self.audited.push(job.input.clone());
        interrupt::check()?;
        crash::working_on(&job);
        crash::fault("audit");
        let Preprocessed { unit, cplusplus, .. } = job.preprocess()?;
        let tree = outline::parse(&unit.tokens);
        let program = Program::new(&unit, &tree, compilation(&job, cplusplus));
        if occasion == Occasion::Routine && !DeviceCode::calls_host(&program) {
            return Ok(());
        }
        let mut options = lowering_options(&job, settings, self.handover.thorough, Lessons::default());
        // Where nvcc has only warned, and of text that is not edited, the resolver can spare the compiles.
        let may_settle = occasion == Occasion::Warned && !pass.has_edits && !program.compilation.is_relocatable;
        let verdict = if may_settle && DeviceCode::is_sound_as_written(&program, options.relaxed_constexpr) {
            Verdict::Sound
        } else {
            Audit { nvcc: &self.nvcc, job: &job, program: &program, prunes: settings.prune }.run(&mut options)?
        };
        let doubt =
            format!("`{}` could not be audited, so nvcc may have dropped calls to host functions", job.input.display());
        let text = match &verdict {
            Verdict::Faulty(errors) => diag::render(errors, &unit.sources),
            Verdict::Undecided => diag::render(&[Diagnostic::warning(None, doubt)], &unit.sources),
            Verdict::Sound | Verdict::Open => String::new(),
        };
        self.reports.insert(pass.key(), Report { lessons: options.lessons, verdict, text });
        Ok(())
    }
}
