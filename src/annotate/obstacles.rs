//! What plain nvcc needs of a unit beyond attributes, each with its reason.
//!
//! These are the sites that a build refuses, and those that it mends by another edit. The reason is the build's own.

use std::collections::{BTreeMap, BTreeSet};

use crate::cuda::site::{Gain, Kind, Reach, Site};
use crate::cuda::{Action, Analysis, DeviceProgram, Index, Options, Side};
use crate::diag::{self, Diagnostic};
use crate::lower::{self, Markers};
use crate::source::{Loc, Owner};
use crate::syntax::ast::At;

pub struct Obstacles<'o, 'a> {
    analysis: &'o Analysis<'o, 'a>,
    index: &'o Index<'o>,
    options: Options,
    /// The tokens of the sites that need no word.
    excused: BTreeSet<At>,
    /// By its name: each declaration that cannot get its attribute, with the reason, and whether it is `constexpr`.
    unwritable: BTreeMap<At, (&'static str, bool)>,
}

impl<'o, 'a> Obstacles<'o, 'a> {
    pub fn new(analysis: &'o Analysis<'o, 'a>, index: &'o Index<'o>, options: Options) -> Self {
        Self { analysis, index, options, excused: BTreeSet::new(), unwritable: BTreeMap::new() }
    }

    pub fn excuse(&mut self, site: &Site) {
        self.excused.insert(site.at);
    }

    pub fn add_unwritable(&mut self, site: &Site, why: &'static str) {
        self.excuse(site);
        self.unwritable.insert(site.at, (why, matches!(site.kind, Kind::Target(_, Gain::Constexpr))));
    }

    /// Rendered, in the order of the text.
    pub fn finish(mut self, program: &DeviceProgram) -> Vec<String> {
        let mut all = self.unwritable();
        for site in &program.sites {
            match site.action(&self.options) {
                _ if is_refinement(&site.kind) || !self.is_compiled(site, program.side) => self.excuse(site),
                Action::Keep | Action::Edit | Action::Trap => {}
                Action::Warn | Action::RefuseIfLive | Action::Refuse => {
                    self.excuse(site);
                    let finding = site.finding(self.index, &site.callers);
                    let cause = (finding.at != site.at).then(|| self.loc(site.at));
                    let warning = self.warning(finding.at, &finding.message);
                    all.entry(finding.at)
                        .or_insert(cause.into_iter().fold(warning, |own, loc| own.with_note(loc, "it happens here")));
                }
            }
        }
        let edits = lower::emit(self.index, program, &self.options, self.analysis.sema.standard, Markers::Trap);
        for (at, edit) in edits.log.iter().filter(|(at, _)| !self.excused.contains(at)) {
            let warning = self.warning(*at, "it needs an edit of another kind");
            all.entry(*at).or_insert(warning.with_note(None, format!("under `hdpp --infer nvcc`, {edit}")));
        }
        all.into_values().map(|warning| diag::render(&[warning], &self.index.unit.sources)).collect()
    }

    /// nvcc only warns of a host function's call in code that nothing runs. In the host pass, only such a call matters.
    fn is_compiled(&self, site: &Site, side: Side) -> bool {
        match site.kind {
            _ if side == Side::Host => matches!(site.kind, Kind::DeviceCall { .. }),
            Kind::HostCall { .. } | Kind::HostVirtualCall(_) | Kind::HostOverride => site.reach > Reach::Exported,
            _ => site.reach > Reach::None,
        }
    }

    /// Each stands at the call that first gets to it. One that another of them calls is left out.
    fn unwritable(&self) -> BTreeMap<At, Diagnostic> {
        let is_inner = |call: At| {
            let caller = self.index.function_at(call).map(|id| self.index.tree.decls[id].name.at);
            caller.is_some_and(|name| self.unwritable.contains_key(&name))
        };
        let (mut all, mut named) = (BTreeMap::new(), BTreeSet::new());
        for (&at, &(why, is_constexpr)) in &self.unwritable {
            let declaration = self.index.holder(at, |decl| decl.name.at == at);
            let name = declaration
                .map_or("a lambda".into(), |id| format!("`{}`", self.index.name(&self.index.tree.decls[id])));
            let call = self.analysis.first_call(at);
            // Only a function's first declaration has a call.
            if !named.insert(name.clone()) && call.is_none() || call.is_some_and(is_inner) {
                continue;
            }
            let mut warning = self.warning(call.unwrap_or(at), &format!("{name} needs an attribute, but {why}"));
            if is_constexpr {
                warning = warning
                    .with_note(None, "it is `constexpr`, so nvcc's `--expt-relaxed-constexpr` lets a kernel call it");
            } else if call.is_some() && self.index.regions.owner(at) != Owner::Implementation {
                warning = warning.with_note(self.loc(at), "it is declared here");
            }
            all.entry(call.unwrap_or(at)).or_insert(warning);
        }
        all
    }

    fn warning(&self, at: At, why: &str) -> Diagnostic {
        Diagnostic::warning(self.loc(at), format!("attributes alone cannot mend this: {why}"))
    }

    fn loc(&self, at: At) -> Loc {
        self.index.unit.tokens[at as usize].loc
    }
}

/// Whether the edit only serves another one, or makes better what nvcc does in any CUDA code.
fn is_refinement(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Allocation
            | Kind::OutOfLine(_)
            | Kind::HeapFunction(_)
            | Kind::Frame
            | Kind::LongDouble
            | Kind::Mirrored
            | Kind::StaticUse(_)
            | Kind::VisitedClass(_)
            | Kind::LambdaTarget
            | Kind::LocalAddress { .. }
            | Kind::Kept(_)
    )
}
