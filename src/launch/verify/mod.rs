//! Verification: one compile of our own, beside the build, that says which refused sites are live.
//!
//! Its text is the build's, with markers that show in the PTX. It gives two views. The optimised PTX shows which markers
//! and which calls of host functions a kernel gets to. The front end's listing shows every call that nvcc drops, so also
//! one that the resolver has not foreseen; a second compile then asks the optimiser about those.
//!
//! Invariant: it never changes the build. It gives a verdict only if it finds the faults that are planted in its text.

mod compile;
mod dropped;
mod listing;
mod live;
pub mod names;
pub mod ptx;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use hashbrown::{HashMap, HashSet};
use listing::Listing;
use ptx::{Mention, Module};

use crate::cuda::check::{Finding, merged};
use crate::cuda::site::{Kind, Site};
use crate::cuda::{DeviceProgram, Index, Options};
use crate::diag::Failure;
use crate::job::Job;
use crate::lower::{Omissions, probe};
use crate::source::sym;
use crate::syntax::ast::{At, Span};

const PLANTED_MARKER: usize = u32::MAX as usize;
const PLANTED: &str = "
int __hdpp_dropped(int);
__attribute__((host)) __attribute__((device)) int __hdpp_observed(int);
__attribute__((host)) __attribute__((device)) inline int __hdpp_relay(int x) { return __hdpp_dropped(x); }
__attribute__((global)) void __hdpp_drops(int *p) { *p = __hdpp_relay(*p); }
__attribute__((global)) void __hdpp_observes(int *p) { *p = __hdpp_observed(*p); asm volatile(\"// hdpp_site 4294967295\"); }
";

pub enum Verdict {
    /// The live sites, of which a sound unit has none, and the functions that only a call through a table must not get to.
    Found(Vec<Finding>, BTreeSet<String>),
    Unverified(Reasons),
}

/// Why there is no answer, each reason with its token if it has one.
type Reasons = Vec<(Option<At>, String)>;

pub struct Verifier<'v> {
    pub nvcc: &'v Path,
    /// The user's flags, less those that name files, phases and architectures.
    pub flags: &'v [OsString],
    pub job: &'v Job,
    pub index: &'v Index<'v>,
    pub options: &'v Options,
    pub cplusplus: u32,
    /// What the build leaves out.
    pub omissions: &'v Omissions,
}

/// Where the optimiser has left a site: its number, and the tokens of the calls that lead there.
type Live = (usize, Vec<At>);

impl Verifier<'_> {
    pub fn run(&self, program: &mut DeviceProgram) -> Result<Verdict, Failure> {
        let foreseen = program.sites.len();
        loop {
            let compiled = match self.compile(program)? {
                Ok(compiled) => compiled,
                // The calls that were not foreseen stay refused.
                Err(_) if program.sites.len() > foreseen => {
                    let live = (foreseen..program.sites.len()).map(|site| (site, Vec::new()));
                    return Ok(Verdict::Found(self.findings(program, live), BTreeSet::new()));
                }
                Err(reasons) => return Ok(Verdict::Unverified(reasons)),
            };
            let is_export =
                |line| self.token(line).is_some_and(|at| program.exports.iter().any(|span| span.contains(at)));
            let dead_ends = self.dead_ends(program);
            let is_dead = |line| self.token(line).is_some_and(|at| dead_ends.iter().any(|span| span.contains(at)));
            let listing = Listing::parse(&compiled.listing, probe::FILE);
            let dropped = listing.undeclared(is_export, is_dead);
            let module = Module::parse(&compiled.ptx, probe::FILE);
            let left = module.findings(is_export);
            let unfit =
                if program.runtime.shares { self.unfit(program, &module, &listing, &is_dead) } else { BTreeSet::new() };
            let has = |mention| left.iter().any(|finding| finding.mention == mention && !finding.lines.is_empty());
            let sees_all = dropped.iter().any(|call| call.name.contains("__hdpp_dropped") && !call.lines.is_empty())
                && has(Mention::Marker(PLANTED_MARKER))
                && has(Mention::Call("_Z15__hdpp_observedi"));
            if !sees_all {
                return Ok(Verdict::Unverified(vec![(None, "hdpp cannot read the output of this nvcc".into())]));
            }
            let mut live: Vec<Live> = left.iter().flat_map(|finding| self.live_sites(program, finding)).collect();
            live.extend(self.unobserved(program).map(|site| (site, Vec::new())));
            let unforeseen: Vec<Site> = dropped.iter().filter_map(|call| self.unforeseen(program, call)).collect();
            let (known, is_second) = (program.sites.len(), program.sites.len() > foreseen);
            program.sites.extend(unforeseen);
            if program.sites.len() == known || is_second {
                let live = live.into_iter().chain((known..program.sites.len()).map(|site| (site, Vec::new())));
                return Ok(Verdict::Found(self.findings(program, live), unfit));
            }
        }
    }

    /// The tokens that a trap keeps from running. The destructors at the end of a block are among them.
    fn dead_ends(&self, program: &DeviceProgram) -> Vec<Span> {
        let dead_end = |site: &Site| {
            let Kind::DeadEnd { is_in_block, .. } = site.kind else { return None };
            let ends_block = is_in_block && self.index.unit.tokens[site.span.end as usize].sym == sym::R_BRACE;
            Some(Span { end: site.span.end + u32::from(ends_block), ..site.span })
        };
        program.sites.iter().filter_map(dead_end).collect()
    }

    /// The functions that lead to a refused site or to a dropped call. `--managed` keeps some that no kernel names.
    fn unfit(
        &self,
        program: &DeviceProgram,
        module: &Module,
        listing: &Listing,
        is_dead: &dyn Fn(u32) -> bool,
    ) -> BTreeSet<String> {
        let callees: HashSet<_> = program
            .sites
            .iter()
            .filter_map(|site| site.kind.callee())
            .map(|own| names::unqualified(&own.name))
            .collect();
        let refused = module.reaching(|mention| match mention {
            Mention::Marker(_) => true,
            Mention::Call(symbol) | Mention::Address(symbol) => {
                module.is_undefined(symbol) && callees.contains(names::unqualified(&names::demangled(symbol)))
            }
        });
        let dropping = listing.reaching(|name, is_called| self.is_host_function(name, is_called), is_dead);
        refused.into_iter().chain(dropping).map(super::binding::names::in_any_file).collect()
    }

    fn findings(&self, program: &DeviceProgram, live: impl Iterator<Item = Live>) -> Vec<Finding> {
        let finding = |(number, callers): Live| {
            let site = &program.sites[number];
            let is_whole = callers.iter().any(|&at| self.index.regions.owner(at) == crate::source::Owner::User);
            site.finding(self.index, if is_whole { &callers } else { &site.callers })
        };
        merged(live.map(finding).collect())
    }

    fn token(&self, line: u32) -> Option<At> {
        probe::token_of_line(line).filter(|&at| (at as usize) < self.index.unit.tokens.len())
    }
}

/// The `seeds`, and all that lead to one by `calls`, each of which is a caller and its callee.
fn with_callers<'a>(mut seeds: Vec<&'a str>, calls: impl Iterator<Item = (&'a str, &'a str)>) -> HashSet<&'a str> {
    let (mut callers, mut all) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
    calls.for_each(|(caller, callee)| callers.entry(callee).or_default().push(caller));
    while let Some(next) = seeds.pop() {
        all.insert(next);
        seeds.extend(callers.remove(next).unwrap_or_default());
    }
    all
}
