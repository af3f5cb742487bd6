//! One pass, from its tokens to its edits and its verdict. The shim and `rewrite` share it.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::Path;

use super::verify::{Verdict, Verifier};
use super::{AuditMode, Settings};
use crate::cuda::check::{Finding, merged};
use crate::cuda::runtime::HostCode;
use crate::cuda::site::{Kind, Reach, Site};
use crate::cuda::{Action, Analysis, DeviceProgram, Index, Language, Options, Side};
use crate::diag::{Diagnostic, Failure, Severity};
use crate::job::Job;
use crate::lower::{self, Edits, Markers, Omissions};
use crate::outline;
use crate::pp::openmp::Offloading;
use crate::pp::print::Preamble;

pub struct Lowered<'l> {
    job: &'l Job,
    pub index: &'l Index<'l>,
    pub cplusplus: u32,
    side: Side,
    options: Options,
    audit: AuditMode,
    pub program: DeviceProgram,
    pub edits: Edits,
    pub omissions: Omissions,
    /// Under `--managed`, once it is verified: the symbols of the functions that lack something on the device.
    pub unfit: BTreeSet<String>,
}

impl<'l> Lowered<'l> {
    /// `host` is None for `rewrite`. With `AuditMode::Off`, the build itself has to refuse what is live.
    pub fn new(
        job: &'l Job,
        index: &'l Index<'l>,
        cplusplus: u32,
        side: Side,
        settings: &Settings,
        host: Option<HostCode>,
    ) -> Self {
        let defined = |name| job.flags.definition(name).is_some();
        let (is_rewritten, host) = (host.is_none(), host.unwrap_or(HostCode::Untouched));
        let options = Options { is_rewritten, host, ..Options::of_flags(&job.flags, settings.on_throw) };
        let options = Options { relaxed_constexpr: options.relaxed_constexpr || is_rewritten, ..options };
        let language = Language { is_relocatable: defined("__CUDACC_RDC__"), ..Language::default() };
        // If the host pass fails here, it reports why when its turn comes.
        let variables = LazyCell::new(|| job.host_pass().and_then(|host| variables(&host)).unwrap_or_default());
        let program = Analysis::run(index.unit, index.tree, cplusplus, side, language, |analysis| {
            DeviceProgram::new(analysis, index, options, &|name| variables.contains(name))
        });
        // Where nvcc keeps dead code, a marker that rejects would fail a sound build.
        let rejects = settings.audit == AuditMode::Off && !defined("__CUDACC_DEBUG__") && !language.is_relocatable;
        let edits =
            lower::emit(index, &program, &options, cplusplus, if rejects { Markers::Reject } else { Markers::Trap });
        let (omissions, unfit) = Default::default();
        Self { job, index, cplusplus, side, options, audit: settings.audit, program, edits, omissions, unfit }
    }

    pub fn needs_verification(&self) -> bool {
        let is_in_doubt =
            || self.program.is_undecided || self.program.runtime.shares || self.suspects().next().is_some();
        let is_edited = |site: &&Site| matches!(site.action(&self.options), Action::Edit | Action::Trap);
        let is_lowered = self.program.sites.iter().filter(is_edited).any(|site| !site.kind.lowers_no_function())
            || self.program.overloads.has_edits();
        self.side == Side::Device
            && match self.audit {
                AuditMode::Auto => is_lowered && !self.edits.is_empty() || is_in_doubt(),
                AuditMode::On => true,
                AuditMode::Off => false,
            }
    }

    /// The sites that are refused if they are live and that may be, each with its number.
    pub fn suspects(&self) -> impl Iterator<Item = (usize, &Site)> {
        let sites = self.program.sites.iter().enumerate();
        sites.filter(|(_, site)| site.reach >= Reach::Indirect && site.action(&self.options) == Action::RefuseIfLive)
    }

    /// What needs no verification: the sites that are refused outright, and the warnings.
    pub fn certain(&self) -> Vec<Diagnostic> {
        // Both passes find these, and one speaks for both.
        let is_own = |site: &&Site| match site.kind {
            Kind::LoopFault(..) => self.side == Side::Device,
            Kind::TransferFault(_) => self.side == Side::Host,
            _ => true,
        };
        let findings = |action| {
            merged(
                self.program
                    .reached(action, &self.options)
                    .filter(is_own)
                    .map(|site| site.finding(self.index, &site.callers))
                    .collect(),
            )
        };
        let errors = findings(Action::Refuse).into_iter().map(|finding| self.diagnostic(finding, Severity::Error));
        errors
            .chain(findings(Action::Warn).into_iter().map(|finding| self.diagnostic(finding, Severity::Warning)))
            .collect()
    }

    pub fn diagnostic(&self, Finding { rule, at, message, notes }: Finding, severity: Severity) -> Diagnostic {
        let loc = |at: u32| self.index.unit.tokens[at as usize].loc;
        let has_advice =
            notes.iter().any(|(_, note)| !note.starts_with("called by") && !note.starts_with("it happens"));
        let noted = notes
            .into_iter()
            .fold(Diagnostic::new(severity, loc(at), message), |all, (at, note)| all.with_note(loc(at), note));
        if has_advice { noted } else { noted.with_note(None, rule.help) }
    }

    /// The errors of the live sites, or else what there is to say of a unit that could not be verified.
    pub fn verify(
        &mut self,
        nvcc: &Path,
        flags: &[OsString],
    ) -> Result<Result<Vec<Diagnostic>, Vec<Diagnostic>>, Failure> {
        let (job, index, options, cplusplus) = (self.job, self.index, &self.options, self.cplusplus);
        let verifier = Verifier { nvcc, flags, job, index, options, cplusplus, omissions: &self.omissions };
        let reasons = match verifier.run(&mut self.program)? {
            Verdict::Found(live, unfit) => {
                self.unfit = unfit;
                return Ok(Ok(live.into_iter().map(|finding| self.diagnostic(finding, Severity::Error)).collect()));
            }
            Verdict::Unverified(reasons) => reasons,
        };
        // What plain nvcc builds has to build.
        let severity = if self.edits.is_empty() { Severity::Warning } else { Severity::Error };
        let placed = |(at, words): (Option<u32>, String)| {
            Diagnostic::new(severity, at.map(|at| index.unit.tokens[at as usize].loc), words)
        };
        let mut said: Vec<_> = reasons.into_iter().map(placed).collect();
        let doubt = format!(
            "`{}` could not be verified, so nvcc may have dropped calls of host functions",
            job.input.display()
        );
        said.push(Diagnostic::new(severity, None, doubt).with_note(None, "`--audit=off` builds with no verification"));
        let suspects =
            self.suspects().map(|(_, site)| self.diagnostic(site.finding(index, &site.callers), Severity::Warning));
        Ok(Err(said.into_iter().chain(suspects).collect()))
    }

    pub fn support(&self) -> Preamble {
        lower::support_text(&self.edits, &self.program.runtime, &self.job.flags, self.cplusplus)
    }

    /// A note for each edit.
    pub fn explanations(&self) -> Vec<Diagnostic> {
        let mut log = self.edits.log.clone();
        log.sort();
        let host_loops = self.index.unit.openmp.host_loops.iter().filter(|_| self.side == Side::Device);
        log.into_iter()
            .map(|(at, reason)| (self.index.unit.tokens[at as usize].loc, reason))
            .chain(host_loops.map(|(loc, reason)| (*loc, format!("this OpenMP loop stays on the host: {reason}"))))
            .map(|(loc, reason)| Diagnostic::new(Severity::Note, loc, reason))
            .collect()
    }
}

/// The qualified names of a unit's variables.
fn variables(job: &Job) -> Result<HashSet<String>, Failure> {
    let unit = job.preprocess(Offloading::None)?.unit;
    let tree = outline::parse(&unit.tokens);
    let variables = tree.decls.iter().filter(|decl| decl.variable().is_some());
    Ok(variables.map(|decl| tree.qualified_name(decl, &unit.sources.names)).collect())
}
