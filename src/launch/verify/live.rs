//! From what the optimiser has left in the PTX to the sites that it stands for.
//!
//! A marker has the number of its site. A call has only a name, so it means the nearest site with a callee of that name.

use super::ptx::{self, Mention};
use super::{Live, Verifier, names};
use crate::cuda::site::{Kind, Reach, Site};
use crate::cuda::{Action, DeviceProgram};
use crate::lower;
use crate::syntax::ast::At;

impl Verifier<'_> {
    pub(super) fn live_sites(&self, program: &DeviceProgram, finding: &ptx::Finding) -> Vec<Live> {
        let mut tokens: Vec<At> = finding.lines.iter().filter_map(|&line| self.token(line)).collect();
        let name = match finding.mention {
            Mention::Call(symbol) | Mention::Address(symbol) => names::demangled(symbol),
            Mention::Marker(number) => {
                let Some(site) = program.sites.get(number) else { return Vec::new() };
                let function = |at: At| self.index.function_at(at);
                let first = tokens.first().and_then(|&at| function(at));
                match site.kind.callee().filter(|callee| first.is_some_and(|id| callee.declarations.contains(&id))) {
                    // The marker is in the body of the callee.
                    Some(callee) => {
                        tokens.remove(0);
                        callee.name.clone()
                    }
                    // What only a virtual table keeps, and is a trap in the build, may never be called.
                    None if finding.is_virtual && !is_dropped(site) => return Vec::new(),
                    None => {
                        return Vec::from_iter(
                            self.counts(site, finding).then(|| (number, self.callers(site, &tokens))),
                        );
                    }
                }
            }
        };
        let has_name = |(_, site): &(usize, &Site)| {
            site.kind.callee().is_some_and(|callee| names::unqualified(&callee.name) == names::unqualified(&name))
        };
        let candidates = program.sites.iter().enumerate().filter(has_name);
        let around = tokens.first().map(|&at| (at, self.index.function_at(at)));
        let nearest = around.and_then(|(at, function)| {
            let distance = |site: &Site| {
                if site.span.contains(at) { (0, site.span.tokens().len() as u32) } else { (1, site.at.abs_diff(at)) }
            };
            candidates
                .clone()
                .filter(|(_, site)| self.index.function_at(site.at) == function)
                .min_by_key(|(_, site)| distance(site))
        });
        let sites: Vec<_> = match nearest {
            Some(site) => vec![site],
            // The call has been made through a pointer, or merged with others.
            None => {
                let rank = |site: &Site| (matches!(site.kind, Kind::HostAddress { .. }), site.reach);
                let best = candidates.clone().map(|(_, site)| rank(site)).max();
                candidates.filter(|(_, site)| Some(rank(site)) == best).collect()
            }
        };
        sites
            .into_iter()
            .filter(|(_, site)| self.counts(site, finding))
            .map(|(number, site)| (number, self.callers(site, &tokens)))
            .collect()
    }

    /// Whether a virtual function is ever called is the resolver's to say.
    fn counts(&self, site: &Site, finding: &ptx::Finding) -> bool {
        !finding.is_virtual || site.reach >= Reach::Indirect
    }

    /// The calls that lead to the site, if `tokens` start in its function.
    fn callers(&self, site: &Site, tokens: &[At]) -> Vec<At> {
        let is_there = tokens.first().is_some_and(|&at| self.index.function_at(at) == self.index.function_at(site.at));
        if is_there { tokens[1..].to_vec() } else { Vec::new() }
    }

    /// The sites that the optimiser cannot be asked about, and that the resolver finds live.
    pub(super) fn unobserved<'p>(&'p self, program: &'p DeviceProgram) -> impl Iterator<Item = usize> + 'p {
        let has_no_marker = |site: &Site| match &site.kind {
            Kind::HostCall { callee, is_written: false } | Kind::HostAddress { callee, is_plain: false, .. } => {
                !lower::is_observable(callee, self.index)
            }
            Kind::ForeignLayout(_) => true,
            _ => false,
        };
        let is_live = move |site: &Site| {
            site.reach >= Reach::Indirect && site.action(self.options) == Action::RefuseIfLive && has_no_marker(site)
        };
        (0..program.sites.len()).filter(move |&number| is_live(&program.sites[number]))
    }
}

/// Whether the build has a call through null there, and no trap.
fn is_dropped(site: &Site) -> bool {
    matches!(
        site.kind,
        Kind::HostCall { .. }
            | Kind::HostVirtualCall(_)
            | Kind::HostAddress { .. }
            | Kind::HostBuiltin
            | Kind::ShortLivedTemporary
    )
}
