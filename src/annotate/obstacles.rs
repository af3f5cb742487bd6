//! What plain nvcc needs of a unit beyond attributes, each with its reason.
//!
//! These are the sites that a build refuses, and those that it mends by another edit. The reason is the build's own. One
//! that lies outside the project stands at the project's call that leads there, and of all behind one call the nearest speaks.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::cuda::site::{Gain, Kind, Reach, Site};
use crate::cuda::{Action, Analysis, CallGraph, DeviceProgram, Index, Options, Side};
use crate::diag::{self, Diagnostic};
use crate::lower::{self, Markers};
use crate::outline::DeclId;
use crate::sema::model;
use crate::source::{Owner, Sources, sym};
use crate::syntax::ast::At;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Warning {
    pub message: String,
    /// With its place, excerpt and notes.
    pub rendered: String,
}

impl Warning {
    pub(super) fn new(diagnostic: Diagnostic, sources: &Sources) -> Self {
        Self { message: diagnostic.message.clone(), rendered: diag::render(&[diagnostic], sources) }
    }
}

struct Obstacle {
    at: At,
    why: String,
    help: Option<&'static str>,
}

pub struct Obstacles<'o, 'a> {
    analysis: &'o Analysis<'o, 'a>,
    index: &'o Index<'o>,
    all: Vec<Obstacle>,
}

impl<'o, 'a> Obstacles<'o, 'a> {
    pub fn new(analysis: &'o Analysis<'o, 'a>, index: &'o Index<'o>) -> Self {
        Self { analysis, index, all: Vec::new() }
    }

    pub fn add(&mut self, at: At, why: String) {
        self.all.push(Obstacle { at, why, help: None });
    }

    /// The site needs an attribute, which cannot be written for the reason `why`.
    pub fn add_unwritable(&mut self, site: &Site, why: &str) {
        let declaration = self.index.holder(site.at, |decl| decl.name.at == site.at);
        let name =
            declaration.map_or("a lambda".into(), |id| format!("`{}`", self.index.name(&self.index.tree.decls[id])));
        let help = matches!(site.kind, Kind::Target(_, Gain::Constexpr))
            .then_some("it is `constexpr`, so nvcc's `--expt-relaxed-constexpr` lets a kernel call it");
        self.all.push(Obstacle { at: site.at, why: format!("{name} needs an attribute, but {why}"), help });
    }

    /// A build leaves out the body of a function that has its target only for another's sake. Plain nvcc cannot.
    pub fn add_exceptions(&mut self, site: &Site) {
        let is_banned = |&at: &At| matches!(self.index.unit.tokens[at as usize].sym, sym::THROW | sym::TRY);
        if let Kind::HostOverride = site.kind
            && let Some(at) = site.span.tokens().find(is_banned)
        {
            self.add(
                at,
                "nvcc gives this function the target of its template or its base, and device code has no exceptions"
                    .into(),
            );
        }
    }

    /// `program` has only the sites that no attribute mends.
    pub fn add_sites(&mut self, mut program: DeviceProgram, options: &Options) {
        let side = program.side;
        program.sites.retain(|site| matters(site, side));
        let is_refused =
            |site: &mut Site| matches!(site.action(options), Action::Warn | Action::RefuseIfLive | Action::Refuse);
        for site in program.sites.extract_if(.., is_refused) {
            self.add(site.at, site.finding(self.index, &[]).message);
        }
        let closures: Vec<_> =
            program.sites.iter().filter(|site| matches!(site.kind, Kind::Closure(_))).map(|site| site.at).collect();
        for (at, edit) in lower::emit(self.index, &program, options, self.analysis.sema.standard, Markers::Trap).log {
            let help = (!options.extended_lambda && closures.contains(&at))
                .then_some("with nvcc's `--extended-lambda`, an attribute is enough for most lambdas");
            self.all.push(Obstacle { at, why: format!("under hdpp, {edit}"), help });
        }
    }

    /// In the order of the text. `is_own` says whether a token is the project's.
    pub fn finish(self, mut is_own: impl FnMut(At) -> bool) -> Vec<Warning> {
        let entries = if self.all.is_empty() { HashMap::new() } else { self.entries(&mut is_own) };
        let mut shown = BTreeMap::new();
        for obstacle in &self.all {
            let entry =
                self.index.function_at(obstacle.at).and_then(|id| entries.get(&id)).filter(|_| !is_own(obstacle.at));
            let (call, depth) = entry.copied().unwrap_or((obstacle.at, 0));
            let known = shown.entry(call).or_insert((depth, obstacle));
            *known = if depth < known.0 { (depth, obstacle) } else { *known };
        }
        // What no call leads to is in the standard library only for the sake of something that one does lead to.
        if shown.keys().any(|&at| self.index.regions.owner(at) != Owner::Implementation) {
            shown.retain(|&at, _| self.index.regions.owner(at) != Owner::Implementation);
        }
        let loc = |at: At| self.index.unit.tokens[at as usize].loc;
        let render = |(call, (_, Obstacle { at, why, help })): (At, (usize, &Obstacle))| {
            let mut warning = Diagnostic::warning(loc(call), format!("attributes alone cannot mend this: {why}"));
            if call != *at {
                warning = warning.with_note(loc(*at), "it is here");
            }
            Warning::new(help.iter().fold(warning, |own, help| own.with_note(None, *help)), &self.index.unit.sources)
        };
        shown.into_iter().map(render).collect()
    }

    /// By each declaration of a function that a kernel reaches: the project's last call on the way, and how many follow it.
    fn entries(&self, is_own: &mut impl FnMut(At) -> bool) -> HashMap<DeclId, (At, usize)> {
        let (sema, graph) = (self.analysis.sema, CallGraph::of_own_code(self.analysis));
        let ways = graph.ways(graph.kernels(self.analysis), |_| true);
        let mut entries = HashMap::new();
        for (&node, &way) in &ways {
            let calls = std::iter::successors(way, |(caller, _)| ways[caller]).map(|(_, at)| at).zip(0..);
            let Some((function, entry)) =
                graph.nodes[node].defined.function().zip(calls.into_iter().find(|own| is_own(own.0)))
            else {
                continue;
            };
            let definition = sema.function_definition(function).ok().flatten();
            let sites = sema.declarations(function).unwrap_or_default().iter().chain(&definition);
            for id in sites.filter_map(model::Site::name).filter_map(|name| self.index.function_at(name.at)) {
                entries.entry(id).or_insert(entry);
            }
        }
        entries
    }
}

/// Whether plain nvcc fails, or computes something else, for want of the site's edit.
fn matters(site: &Site, side: Side) -> bool {
    match site.kind {
        _ if side == Side::Host => matches!(site.kind, Kind::DeviceCall { .. }),
        // nvcc only warns of these in code that no kernel runs.
        Kind::HostCall { .. } | Kind::HostVirtualCall(_) | Kind::Supplied { .. } | Kind::NoReturn { .. } => {
            site.reach > Reach::Exported
        }
        // These only serve another edit, or make better what nvcc does in any CUDA code.
        Kind::Allocation
        | Kind::OutOfLine(_)
        | Kind::HeapFunction(_)
        | Kind::Frame
        | Kind::LongDouble
        | Kind::Mirrored
        | Kind::Accessor(_)
        | Kind::StaticUse(_)
        | Kind::VisitedClass(_)
        | Kind::LocalAddress { .. }
        | Kind::Kept(_) => false,
        _ => true,
    }
}
