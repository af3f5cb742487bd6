//! `--offload-openmp`: what keeps a `parallel for` on the host. The walk from its body ends at the first obstacle.
//!
//! Invariant: a loop is offloaded only if nothing that it may get to is refused, missing, or different on the device.

use super::Builder;
use super::reach::Blocker;
use crate::cuda::site::{Kind, Reach, Site};
use crate::cuda::{Action, Analysis};
use crate::sema::model::Storage;
use crate::sema::uses::{Construct, Use, Used};
use crate::source::Owner;
use crate::syntax::ast::{self, At, FunctionBody};

/// In bytes. Each resident thread of the device would have such a variable.
const LARGEST_LOCAL: u64 = 8 << 10;

/// A token, and what is wrong there.
type Obstacle = (At, String);

impl<'a> Builder<'_, 'a> {
    /// For each OpenMP loop of the unit, why it has to stay on the host, if it does.
    pub(super) fn obstacles_to_openmp(&mut self) -> Vec<Option<String>> {
        let unit = self.analysis.unit;
        let described = |(at, what): Obstacle| {
            let place = unit.sources.presumed(unit.sources.site(unit.tokens[at as usize].loc));
            format!("{what} ({}:{})", unit.sources.names.text(place.name), place.line)
        };
        unit.openmp.loops.iter().map(|own| self.obstacle_to_loop(own.0).map(described)).collect()
    }

    fn said_of(&self, site: &Site) -> Obstacle {
        let finding = site.finding(self.index, &site.callers);
        (finding.at, finding.message)
    }

    fn obstacle_to_loop(&mut self, pragma: At) -> Option<Obstacle> {
        let lowered = self.sites.values().find(|site| matches!(site.kind, Kind::Loop(_)) && site.at == pragma);
        let next = self.analysis.unit.kernel_loops.iter().map(|own| own.start).find(|&own| own > pragma);
        let tokens = pragma..lowered.map(|site| site.span.end).or(next).unwrap_or(At::MAX);
        let refused = self
            .sites
            .values()
            .filter(|site| tokens.contains(&site.at) && site.action(&self.options) == Action::Refuse);
        if let Some(site) = refused.min_by_key(|site| site.at) {
            return Some(self.said_of(site));
        } else if !matches!(lowered, Some(Site { kind: Kind::Loop(own), .. }) if own.runs_on_host) {
            return Some((pragma, "nothing instantiates it for the host".into()));
        }
        let mut open = self.lambdas.get(&pragma).cloned().unwrap_or_default();
        let mut seen: hashbrown::HashSet<_> = open.iter().copied().collect();
        while let Some(node) = open.pop() {
            match self.callees_in_openmp(node) {
                Ok(callees) => open.extend(callees.into_iter().filter(|&callee| seen.insert(callee))),
                Err(obstacle) => return Some(obstacle),
            }
        }
        None
    }

    /// What the node may call, unless an OpenMP loop cannot run it on the device.
    fn callees_in_openmp(&mut self, node: usize) -> Result<Vec<usize>, Obstacle> {
        let (sema, examined) = (self.analysis.sema, self.examine(node));
        let syntax = self.function_of(node).and_then(|own| self.definition(own));
        if let Some(FunctionBody::Defined(body)) = syntax.map(|own| own.body)
            && let Some(inner) = self.analysis.unit.kernel_loops.iter().find(|own| body.span.contains(own.start))
        {
            return Err((inner.start, "it gets to another parallel loop".into()));
        }
        match self.blocker(node) {
            Some(Blocker::Site(site)) => return Err(self.said_of(&site)),
            Some(Blocker::Undecided(at)) => return Err((at, "hdpp cannot resolve all that it calls".into())),
            None => {}
        }
        let difference = |site: &Site| Some((site.at, difference(site)?));
        let uses = self.graph.nodes[node].uses.iter().filter(|used| !used.is_dead);
        if let Some(obstacle) =
            examined.sites.iter().find_map(difference).or(uses.clone().find_map(|used| self.unfit_use(used)))
        {
            return Err(obstacle);
        }
        let mut callees = Vec::new();
        for edge in
            examined.edges.iter().filter(|edge| edge.reach > Reach::Compiled && !edge.is_slot && !edge.is_virtual)
        {
            if self.is_import(edge.to) {
                return Err((
                    edge.at,
                    format!("it calls `{}`, which has no visible body", sema.function_name(edge.to)),
                ));
            }
            let is_needed = !examined.dead_ends.iter().any(|site| site.span.contains(edge.at));
            callees.extend(self.node_of(edge.to).filter(|_| is_needed));
        }
        for call in &examined.indirect_calls {
            let Some(mut targets) = self.targets_of(call) else { continue };
            targets.retain(|&own| !self.function_of(own).is_some_and(|function| function.is_pure()));
            if targets.is_empty() {
                return Err((call.at, "this file has no function that this call could mean".into()));
            }
            for &own in &targets {
                if let Some(unfit) = self.function_of(own).filter(|_| !self.can_offer(own)) {
                    return Err((
                        call.at,
                        format!("it may call `{}`, which cannot run on the device", sema.function_name(unfit)),
                    ));
                }
            }
            callees.extend(targets);
        }
        Ok(callees)
    }

    fn unfit_use(&self, used: &Use<'a>) -> Option<Obstacle> {
        let Analysis { sema, unit, rules, .. } = self.analysis;
        let what = match used.what {
            Used::Variable(own) | Used::Construct(Construct::LocalStatic(own))
                if rules.regions.is_in_program(own.at)
                    && (own.has(ast::Specifier::THREAD_LOCAL) || unit.openmp.thread_private.contains(&own.name)) =>
            {
                format!("each thread of the host has its own `{}`", sema.variable_name(own))
            }
            Used::Construct(Construct::Local(own))
                if own.storage == Storage::Automatic
                    && sema.variable_type(own).is_ok_and(|ty| {
                        !ty.is_reference() && sema.size_of(ty, own.at).is_ok_and(|size| size > LARGEST_LOCAL)
                    }) =>
            {
                format!("`{}` is too large for each thread to have", sema.variable_name(own))
            }
            _ => return None,
        };
        Some((used.at, what))
    }
}

/// What the device would do otherwise than the host at a site that it can run.
fn difference(site: &Site) -> Option<String> {
    Some(match &site.kind {
        Kind::Directive(name) => format!("the device does not have this `omp {name}`"),
        Kind::LongDouble if site.owner != Owner::Implementation => "the device has no `long double`".into(),
        _ if site.reach <= Reach::Compiled => return None,
        Kind::Try { .. } if site.owner != Owner::Implementation => "the device runs no handler of an exception".into(),
        Kind::Supplied { replacement, .. } if replacement.function.contains("::random::") => {
            "the device's threads would have to take turns at `rand`".into()
        }
        _ => return None,
    })
}
