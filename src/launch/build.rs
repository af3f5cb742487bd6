//! `hdpp nvcc`: run nvcc through the shims, and report what it and they have found.
//!
//! Invariant: nvcc builds once. Only a pruned build that fails is done again, whole, and one that a cache has
//! done in part.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::binding::Profile;
use super::gate::{self, Verdict};
use super::handover::{Folder, Handover, Verification, passes};
use super::pruning::{Pruning, Record, Setback};
use super::{
    AuditMode, Outcome, Settings, StandIn, crash, dependencies, exit_status, find_nvcc, hooks, interrupt, messages,
    stub,
};
use crate::cuda::runtime::HostCode;
use crate::diag::{self, Diagnostic, Failure, Severity};
use crate::toolchain::nvcc::Call;

struct Build {
    nvcc: PathBuf,
    call: Call,
    handover: Handover,
    /// A compiler cache that runs nvcc's steps itself.
    cache: Option<PathBuf>,
    /// If a shim is to stand for `cicc`.
    profile: Option<Profile>,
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
    let nvcc = find_nvcc(nvcc)?;
    // Such a cache starts the host compiler itself, and no shim.
    let gates_passes = call.makes_only_device_code() || cache.is_some() || call.is_dry_run;
    let host = match () {
        _ if call.makes_only_device_code() => HostCode::Absent,
        _ if call.is_dry_run => HostCode::Untouched,
        _ => HostCode::Edited,
    };
    let verification = Verification {
        nvcc: nvcc.clone().into(),
        flags: call.language_flags.clone(),
        gates_passes,
        host,
        proofs: Vec::new(),
    };
    let verification = call.compiles.then_some(verification);
    let mut handover =
        Handover { verification, colour, traced, ..Handover::new(call.host_compiler.as_deref(), settings)? };
    let binds = settings.reading.managed && call.compiles && host == HostCode::Edited;
    if binds && (call.link_time_optimized || settings.audit == AuditMode::Off) {
        return Err(Failure::Usage(
            "`--managed` edits and verifies the PTX, so it goes with neither `-dlto` nor `--audit=off`".into(),
        ));
    }
    let profile = if binds { Profile::ask(&nvcc, handover.compiler(), &call.arguments)? } else { None };
    handover.device_compiler = profile.as_ref().map(Profile::device_compiler).transpose()?.unwrap_or_default().into();
    Build { nvcc, call, handover, cache, profile }.finish()
}

impl Build {
    /// Builds pruned, unless that has failed before. Only the whole text shows whose fault a failure is.
    fn finish(mut self) -> Result<Outcome, Failure> {
        let record = Record::of(&self.call, &self.handover.settings);
        let setback = record.read();
        if setback.is_none() {
            self.handover.pruning = Pruning::of(&self.handover.settings, &self.call);
        }
        let (outcome, may_be_pruning) = self.run()?;
        if setback == Some(Setback::Source) && outcome.status == 0 {
            record.write(None);
        }
        if !may_be_pruning {
            return Ok(outcome);
        }
        self.handover.pruning = Pruning::None;
        let (mut whole, _) = self.run()?;
        record.write(Some(if whole.status == 0 { Setback::Pruning } else { Setback::Source }));
        if whole.status == 0 && self.handover.settings.show_edits {
            let note = Diagnostic::new(
                Severity::Note,
                None,
                "pruning left out something that nvcc needs, so this unit is built whole",
            );
            let note = messages::first_error(&outcome.messages)
                .into_iter()
                .fold(note, |note, line| note.with_note(None, line));
            whole.messages.extend(diag::render(&[note], &Default::default()).bytes());
        }
        Ok(whole)
    }

    /// Also says whether it has failed in a way that pruning may have caused.
    fn run(&mut self) -> Result<(Outcome, bool), Failure> {
        interrupt::check()?;
        let folder = Folder::new(&self.handover)?;
        let mut command = match &self.cache {
            Some(cache) => folder.command_through(cache, &self.nvcc)?,
            None => folder.command(&self.nvcc),
        };
        self.profile.iter().try_for_each(|profile| folder.add_device_compiler(&mut command, profile))?;
        command.args(self.call.compiles.then(|| messages::suppression(self.handover.settings.audit != AuditMode::Off)));
        // hdpp sizes the stack, and any function that is kept may be the callee of any indirect call.
        let sizers = ["-Xptxas", "-Xnvlink"].into_iter().filter(|_| self.handover.settings.reading.managed);
        command.args(sizers.map(|tool| format!("{tool}=--suppress-stack-size-warning")));
        command.args(&self.call.arguments).stdin(Stdio::inherit()).stdout(Stdio::inherit());
        let output = command.output().map_err(Failure::io("run", &self.nvcc))?;
        let mut verdict = Verdict::of_all(folder.path())?;
        self.handover.verification.iter_mut().for_each(|own| own.proofs.append(&mut verdict.proofs));
        interrupt::check()?;
        crash::adopt(folder.path());
        if output.status.success() && !StandIn::has_run(folder.path()) && self.cache.take().is_some() {
            // The cache has answered for the whole compile, which leaves nothing to verify.
            return self.run();
        }
        let passes = passes(folder.path())?;
        let has_hooks = passes.iter().any(|pass| hooks::are_needed(&pass.runtime, &self.handover.settings));
        if has_hooks && verdict.errors.is_empty() && self.cache.take().is_some() {
            // The cache has compiled the host's code without them.
            return self.run();
        }
        let rejected = messages::rejected_markers(&output.stderr);
        let markers = passes.iter().flat_map(|pass| &pass.markers);
        let errors =
            markers.filter(|(number, _)| rejected.contains(number)).fold(verdict.errors, |all, (_, error)| all + error);
        if !errors.is_empty() {
            return Ok((Outcome { messages: (verdict.warnings + &errors).into(), status: 1 }, false));
        }
        let replay = self.call.is_dry_run.then(|| self.handover.replay_command()).transpose()?;
        let mut said = self.handover.name_real_programs(folder.path(), &output.stderr, replay.as_deref());
        if let Some(path) = self.call.dependency_file().filter(|_| output.status.success()) {
            dependencies::add_own_program(&path)?;
        }
        said.extend(verdict.warnings.bytes());
        if gate::has_closed(folder.path()) {
            said.extend(verdict.doubts.bytes());
        }
        let undefined = messages::undefined_symbols(&output.stderr);
        said.extend(self.explain_link(folder.path(), &undefined)?.bytes());
        let has_compiled = output.status.success() || gate::has_seen_link(folder.path()) || !undefined.is_empty();
        let is_pruned = passes.iter().any(|pass| pass.is_pruned);
        Ok((Outcome { messages: said, status: exit_status(output.status) }, is_pruned && !has_compiled))
    }

    fn explain_link(&self, folder: &Path, symbols: &[String]) -> Result<String, Failure> {
        if symbols.is_empty() {
            return Ok(String::new());
        }
        let reasons = stub::reasons(folder, &Call::parse_expanded(self.call.arguments.clone())?.arguments, symbols);
        let hint = "a function links only if its own file is built with hdpp and `-rdc=true`, and if all that it calls can run on the device";
        Ok(reasons + &diag::render(&[Diagnostic::new(Severity::Note, None, hint)], &Default::default()))
    }
}
