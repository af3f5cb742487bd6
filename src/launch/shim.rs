//! hdpp as nvcc's host compiler: it answers the `-E -D__CUDACC__` calls, and hands on all others that the gate lets through.
//!
//! A shim verifies the very tokens that it has given nvcc. It forks for that, so that nvcc can go on meanwhile.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::gate::{self, Pending, Proof, Verdict};
use super::handover::{Folder, Handover, Mode, Pass};
use super::pruning::Pruning;
use super::{Lowered, Outcome, binding, crash, pruning, respelling, stub};
use crate::cache::Key;
use crate::cuda::runtime::HostCode;
use crate::cuda::site::{Kind, Site};
use crate::cuda::{Index, Side};
use crate::diag::{self, Diagnostic, Failure, Severity};
use crate::job::{Job, Preprocessed};
use crate::lower::{self, Edits};
use crate::outline;
use crate::pp::{Unit, print};
use crate::toolchain::gcc::Flags;

/// What a shim answers with when the gate is closed. The launcher gives the reasons.
const STOPPED: Outcome = Outcome { messages: Vec::new(), status: 1 };

pub struct Shim {
    handover: Handover,
    folder: PathBuf,
    real: PathBuf,
}

impl Shim {
    pub fn started_as(program: &Path) -> Option<Self> {
        Handover::join(program).map(|(handover, folder, real)| Self { handover, folder, real })
    }

    /// Runs a pass with no launcher around it, so it gives its own verdict. The first argument is the handover.
    pub fn replay(mut arguments: Vec<OsString>) -> Result<Outcome, Failure> {
        let handover = arguments.first().and_then(|json| serde_json::from_slice(json.as_encoded_bytes()).ok());
        let handover: Handover = handover.ok_or(Failure::Usage("this is no step that `--dryrun` has listed".into()))?;
        let folder = Folder::new(&handover)?;
        let shim = Self { real: handover.compiler().into(), folder: folder.path().into(), handover };
        let mut outcome = shim.answer(arguments.split_off(1))?;
        let Verdict { errors, warnings, doubts, .. } = Verdict::of_all(folder.path())?;
        outcome.status |= u8::from(!errors.is_empty());
        outcome.messages.extend((warnings + &errors + &doubts).bytes());
        Ok(outcome)
    }

    pub fn wants_colour(&self) -> bool {
        self.handover.colour
    }

    pub fn run(&self, arguments: Vec<OsString>) -> Result<Outcome, Failure> {
        crash::hand_over(&self.folder, || self.answer(arguments))
    }

    fn answer(&self, arguments: Vec<OsString>) -> Result<Outcome, Failure> {
        if self.real == self.handover.device_compiler {
            return binding::compile_for_device(&self.real, &self.folder, &arguments);
        }
        let is_pass = |flags: Flags| {
            flags.preprocess_only && flags.is_cuda_pass() && !flags.dump_macros && !flags.dependencies.only
        };
        if !Flags::parse(arguments.iter().cloned()).is_ok_and(is_pass) {
            if self.handover.mode == Mode::Lower && !gate::is_open(&self.folder)? {
                return Ok(STOPPED);
            }
            if !arguments.iter().any(|word| word == "-c" || word == "-E") {
                gate::note_link(&self.folder)?;
            }
            if let Some(source) = respelling::host_source(&arguments).filter(|_| self.handover.mode == Mode::Lower) {
                respelling::mend(source)?;
                if let Some(own) = stub::edit(&self.folder, source, &self.handover.settings)? {
                    return binding::object::compile(&self.real, &self.folder, &arguments, &own.symbols, !own.is_clang);
                }
            }
            return Err(Failure::io("run", &self.real)(Command::new(&self.real).args(arguments).exec()));
        }
        let job = Job::new(self.real.clone(), arguments, self.handover.settings.reading.clone())?;
        if self.handover.mode == Mode::Record {
            Pass::of(&job).save(&self.folder)?;
            return job.write_output(|_| Ok(())).map(|()| Outcome::default());
        }
        crash::working_on(&job);
        let preprocessed = crate::cuda::preprocess(&job)?;
        let unit = &preprocessed.unit;
        let messages = diag::render(&unit.diagnostics, &unit.sources);
        let outcome = match self.handover.mode {
            _ if diag::has_errors(&unit.diagnostics) => Outcome { messages: messages.into(), status: 1 },
            Mode::Lower => self.lower(&job, &preprocessed, messages)?,
            _ => write(&job, unit, &Edits::default(), &Default::default())
                .map(|()| Outcome { messages: messages.into(), status: 0 })?,
        };
        // The process ends here, and freeing a large unit piece by piece would only take time.
        std::mem::forget(preprocessed);
        Ok(outcome)
    }

    fn lower(&self, job: &Job, preprocessed: &Preprocessed, messages: String) -> Result<Outcome, Failure> {
        let &Preprocessed { ref unit, cplusplus, optimizes, .. } = preprocessed;
        let (handover, settings, tree) = (&self.handover, &self.handover.settings, outline::parse(&unit.tokens));
        let (index, mut pass) = (Index::new(unit, &tree), Pass::of(job));
        let render = |diagnostics: &[Diagnostic]| diag::render(diagnostics, &unit.sources);
        let mut lowered = Lowered::new(
            job,
            &index,
            cplusplus,
            if pass.is_device { Side::Device } else { Side::Host },
            settings,
            Some(handover.verification.as_ref().map_or(HostCode::Absent, |own| own.host)),
        );
        let explanations = if settings.show_edits { render(&lowered.explanations()) } else { String::new() };
        let mut support = lowered.support();
        let mut edits = lowered.edits.clone();
        if pass.is_device && !handover.traced.is_empty() {
            support.first += &lower::trace(&mut edits, &handover.traced);
        }
        if let Some(omissions) =
            pruning::omissions(handover.pruning, job, optimizes, &lowered, &edits, &support.whole())
        {
            edits.omit(&omissions);
            (lowered.omissions, pass.is_pruned) = (omissions, true);
        }
        write(job, unit, &edits, &support)?;
        let Some(verification) = &handover.verification else {
            return Ok(Outcome { messages: (messages + &explanations).into(), status: 0 });
        };

        if lowered.program.runtime.shares && verification.host == HostCode::Untouched {
            return Err(Failure::Usage("with `--managed`, the steps that `--dryrun` lists cannot be run".into()));
        }
        pass.is_clang = unit.forcing.is_managed && job.host_compiler()?.profile.value("__clang__").is_some();
        self.prepare_stub(&lowered)?;
        let described =
            |site: &Site| render(&[lowered.diagnostic(site.finding(&index, &site.callers), Severity::Error)]);
        pass.markers = lowered
            .suspects()
            .filter(|_| support.first.contains(lower::REJECTED) && !lowered.needs_verification())
            .map(|(number, site)| (number, described(site)))
            .collect();
        pass.runtime = lowered.program.runtime.clone();
        pass.interface = std::mem::take(&mut lowered.program.interface);
        let pending = Pending::new(&self.folder, &pass)?;
        pass.save(&self.folder)?;
        let (errors, warnings): (Vec<_>, Vec<_>) =
            lowered.certain().into_iter().partition(|said| said.severity == Severity::Error);
        let mut verdict =
            Verdict { errors: render(&errors), warnings: explanations + &render(&warnings), ..Verdict::default() };
        // Only a second build reads a proof. One may follow a pruned build, or one through a cache, which gates its passes.
        let may_build_again = handover.pruning != Pruning::None || verification.gates_passes;
        let digest = LazyCell::new(|| digest(unit, &pass));
        if let Some(proof) = verification.proofs.iter().find(|proof| proof.digest == *digest) {
            lowered.unfit = proof.unfit.clone();
        } else if lowered.needs_verification() {
            if !verification.gates_passes && !continue_in_background()? {
                return Ok(Outcome { messages: messages.into(), status: 0 });
            }
            crash::fault("verification");
            match lowered.verify(Path::new(&verification.nvcc), &verification.flags)? {
                Ok(live) if live.is_empty() && may_build_again => {
                    verdict.proofs.push(Proof { digest: digest.clone(), unfit: lowered.unfit.clone() })
                }
                Ok(live) => verdict.errors += &render(&live),
                Err(doubts) if diag::has_errors(&doubts) => verdict.doubts = render(&doubts),
                Err(doubts) => verdict.warnings += &render(&doubts),
            }
        }
        verdict.unfit.push((pass.input.clone(), std::mem::take(&mut lowered.unfit)));
        pending.deliver(&verdict)?;
        let is_stopped = verification.gates_passes && pass.is_device && !gate::is_open(&self.folder)?;
        Ok(Outcome { messages: messages.into(), status: is_stopped.into() })
    }

    fn prepare_stub(&self, lowered: &Lowered) -> Result<(), Failure> {
        let index = lowered.index;
        let note = |(name, site): &(String, Site)| {
            let mut finding = site.finding(index, &site.callers);
            if !matches!(site.kind, Kind::Import(_)) {
                finding.message = format!("`{name}` cannot run on the device: {}", finding.message);
            }
            (name.clone(), diag::render(&[lowered.diagnostic(finding, Severity::Error)], &index.unit.sources))
        };
        let notes: Vec<_> = lowered.program.withheld.iter().map(note).collect();
        let names_closure = lowered.program.sites.iter().any(|site| match &site.kind {
            Kind::Closure(closure) => closure.arguments.is_some(),
            kind => matches!(kind, Kind::LocalClass(_)),
        });
        if names_closure || !notes.is_empty() { stub::prepare(&self.folder, &notes) } else { Ok(()) }
    }
}

fn digest(unit: &Unit, pass: &Pass) -> String {
    let mut spellings = Vec::new();
    for token in unit.tokens.iter() {
        spellings.extend_from_slice(token.spelling(&unit.sources.names));
        spellings.push(b'\n');
    }
    let pragmas: Vec<_> = unit.marks.iter().map(|mark| (mark.at, unit.sources.names.get(mark.text))).collect();
    Key::of("proof", (&pass.arguments, spellings, pragmas)).name().into()
}

fn write(job: &Job, unit: &Unit, edits: &Edits, support: &print::Preamble) -> Result<(), Failure> {
    job.write_dependencies(unit)?;
    job.write_output(|out| {
        crash::fault("shim");
        print::print(unit, &mut edits.editor(unit), !job.flags.no_line_markers, support, out)
    })
}

/// Forks, and says whether this is the child. That lets go of the standard streams, whose end nvcc and the launcher wait for.
fn continue_in_background() -> Result<bool, Failure> {
    let null = File::options().read(true).write(true).open("/dev/null").map_err(Failure::io("open", "/dev/null"))?;
    // SAFETY: a shim starts no threads, so no lock is held across the fork. `dup2` takes no pointers.
    unsafe {
        match libc::fork() {
            -1 => Err(Failure::io("start", "verification")(std::io::Error::last_os_error())),
            0 if (0..=2).all(|stream| libc::dup2(null.as_raw_fd(), stream) == stream) => Ok(true),
            0 => libc::_exit(1),
            _ => Ok(false),
        }
    }
}
