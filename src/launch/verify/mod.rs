//! Verification: one compile of our own, beside the build, that says which refused sites are live.
//!
//! Its text is the build's, with markers that show in the PTX. It gives two views. The optimised PTX shows which markers
//! and which calls of host functions a kernel gets to. The front end's listing shows every call that nvcc drops, so also
//! one that the resolver has not foreseen; a second compile then asks the optimiser about those.
//!
//! Invariant: it never changes the build. It gives a verdict only if it finds the faults that are planted in its text.

mod listing;
pub mod names;
pub mod ptx;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Stdio;

use hashbrown::{HashMap, HashSet};
use listing::{Listing, Undeclared};
use ptx::{Mention, Module};

use super::{interrupt, messages, nvcc_command};
use crate::cuda::check::{Finding, merged};
use crate::cuda::site::{Callee, Kind, Reach, Site};
use crate::cuda::{Action, DeviceProgram, Index, Options, library};
use crate::diag::Failure;
use crate::files::temporary_folder;
use crate::job::Job;
use crate::lower::{self, Markers, Omissions, probe};
use crate::outline::{Body, DeclId};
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

/// What nvcc has made of the text.
struct Compiled {
    listing: String,
    ptx: String,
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
            let dead_ends: Vec<Span> = program
                .sites
                .iter()
                .filter(|site| matches!(site.kind, Kind::DeadEnd { .. }))
                .map(|site| {
                    // The destructors at the end of its block are dead too.
                    let ends_block = self.index.unit.tokens[site.span.end as usize].sym == sym::R_BRACE;
                    let is_in_block = matches!(site.kind, Kind::DeadEnd { is_in_block: true, .. });
                    Span { end: site.span.end + u32::from(ends_block && is_in_block), ..site.span }
                })
                .collect();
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

    fn live_sites(&self, program: &DeviceProgram, finding: &ptx::Finding) -> Vec<Live> {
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
    fn unobserved<'p>(&'p self, program: &'p DeviceProgram) -> impl Iterator<Item = usize> + 'p {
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

    fn declares_for_host(&self, id: DeclId, name: &str) -> bool {
        let index = self.index;
        index.function(id).is_some_and(|(decl, _)| {
            !index.written_on(decl).runs_on_device() && names::unqualified(&index.name(decl)) == name
        })
    }

    /// Whether a symbol that the listing uses and does not declare is that of a host function.
    fn is_host_function(&self, symbol: &str, is_called: bool) -> bool {
        if symbol.starts_with("_Z") {
            return names::is_function(symbol);
        }
        let (index, names) = (self.index, &self.index.unit.sources.names);
        // A builtin may be listed without its prefix. The functions `__c99_*` do complex arithmetic.
        let is_builtin = |name: &String| {
            library::is_builtin(name) && !library::is_native(name) && names.find(name.as_bytes()).is_some()
        };
        let is_c_function = || {
            let declared = names.find(symbol.as_bytes()).map_or(&[][..], |name| index.named(name));
            // nvcc has its own helpers for arrays, whatever `cxxabi.h` declares.
            declared.iter().any(|&id| self.declares_for_host(id, symbol))
                && !symbol.starts_with("__cxa_vec_")
                && !library::is_native(&format!("__builtin_{symbol}"))
                && !declared.iter().any(|&id| index.written_on(&index.tree.decls[id]).runs_on_device())
        };
        is_called
            && ([symbol.to_owned(), format!("__builtin_{symbol}")].iter().any(is_builtin)
                || symbol.starts_with("__c99_")
                || is_c_function())
    }

    /// A site for the dropped call, unless the program has one or knows it to be dead. Any function of its name may be meant.
    fn unforeseen(&self, program: &DeviceProgram, call: &Undeclared) -> Option<Site> {
        let (index, name) = (self.index, names::demangled(call.name));
        let last = names::unqualified(&name);
        let tokens: Vec<At> = call.lines.iter().filter_map(|&line| self.token(line)).collect();
        let (&statement, callers) = tokens.split_first()?;
        let spelled = |at: At| index.unit.sources.names.get(index.unit.tokens[at as usize].sym);
        if !self.is_host_function(call.name, call.is_called) {
            return None;
        }
        let function = index.function_at(statement);
        let is_here =
            |at: At| index.function_at(at) == function || function.is_none() || index.function_at(at).is_none();
        let accounts_for_it = |site: &Site| match &site.kind {
            Kind::HostCall { callee, .. } | Kind::HostAddress { callee, .. } => {
                names::unqualified(&callee.name) == last && !lower::is_observable(callee, index)
            }
            Kind::HostVirtualCall(callee) => names::unqualified(&callee.name) == last,
            Kind::HostBuiltin | Kind::Supplied { .. } | Kind::NoReturn { .. } => {
                site.action(self.options) == Action::RefuseIfLive && spelled(site.at).ends_with(last.as_bytes())
            }
            _ => false,
        };
        if program.sites.iter().any(|site| {
            accounts_for_it(site) && (is_here(site.at) || site.callers.first().is_some_and(|&at| is_here(at)))
        }) || program.unfollowed.iter().any(|(at, callee)| names::unqualified(callee) == last && is_here(*at))
        {
            return None;
        }
        let rest = (statement..index.unit.tokens.len() as At)
            .take_while(|&at| index.unit.tokens[at as usize].sym != sym::SEMI);
        let at = rest
            .clone()
            .find(|&at| spelled(at).strip_prefix(b"__builtin_").unwrap_or(spelled(at)) == last.as_bytes())
            .unwrap_or(statement);
        let mut declarations: Vec<_> = index
            .tree
            .decls
            .enumerate()
            .map(|(id, _)| id)
            .filter(|&id| last == "operator" || spelled(index.tree.decls[id].name.at) == last.as_bytes())
            .collect();
        declarations.retain(|&id| last != "operator" && self.declares_for_host(id, last));
        let first = declarations.first().map(|&id| &index.tree.decls[id]);
        let is_defined = declarations
            .iter()
            .filter_map(|&id| index.function(id))
            .any(|(_, function)| matches!(function.body, Body::Defined { .. }));
        let callee = Callee {
            name,
            declared_at: first.map_or(at, |decl| decl.name.at),
            declarations,
            is_defined,
            is_internal: true,
            launches: false,
            does_io: false,
        };
        let (kind, owner) = (Kind::HostCall { callee, is_written: false }, index.regions.owner(at));
        Some(Site {
            kind,
            at,
            span: Span::token(at),
            owner,
            reach: Reach::Direct,
            is_conjectural: false,
            callers: callers.to_vec(),
        })
    }

    fn compile(&self, program: &DeviceProgram) -> Result<Result<Compiled, Reasons>, Failure> {
        let folder = temporary_folder()?;
        let mut edits = lower::emit(self.index, program, self.options, self.cplusplus, Markers::Observed);
        edits.omit(self.omissions);
        let mut text = probe::text(
            self.index.unit,
            &edits,
            &lower::support_text(&edits, &program.runtime, &self.job.flags, self.cplusplus),
        );
        text.extend(format!("# {} \"{}\"{PLANTED}", self.index.unit.tokens.len() + 1, probe::FILE).bytes());
        let [source, ptx, listing] = ["probe.cup", "probe.ptx", "probe.gpu"].map(|name| folder.path().join(name));
        fs::write(&source, text).map_err(Failure::io("write", &source))?;
        let flags = &self.job.flags;
        let defined = |name| flags.definition(name).is_some();
        let architecture = flags.device_architecture().and_then(|number| number.strip_suffix('0')).unwrap_or_default();
        let suffix = match () {
            _ if defined("__CUDA_ARCH_SPECIFIC__") || defined("__CUDA_ARCH_FEAT_SM90_ALL") => "a",
            _ if defined("__CUDA_ARCH_FAMILY_SPECIFIC__") => "f",
            _ => "",
        };
        // The compile runs in another folder.
        let absolute = |program: &Path| {
            let path = which::which(program).unwrap_or(program.into());
            std::path::absolute(path).map_err(Failure::io("find", program))
        };
        let mut command = nvcc_command(&absolute(self.nvcc)?, &absolute(&self.job.compiler)?);
        command.args(self.flags).args(["-ptx", "-lineinfo", "-w", &format!("-arch=compute_{architecture}{suffix}")]);
        command.args(defined("__CUDACC_RDC__").then_some("-rdc=true"));
        let needs_optimiser = program.sites.iter().any(|site| site.action(self.options) == Action::RefuseIfLive);
        command.args((!needs_optimiser).then_some("-Xcicc=-O0"));
        command.arg("-Xcicc=--gen_device_file_name,probe.gpu,--gen_c_file_name,probe.c,--stub_file_name,probe.stub.c");
        command.args(["probe.cup", "-o", "probe.ptx"]).current_dir(folder.path()).env("TMPDIR", folder.path());
        let output = command.stdin(Stdio::null()).output().map_err(Failure::io("run", self.nvcc))?;
        interrupt::check()?;
        // nvcc has `ptxas` check the PTX, which fails on the functions that have no body.
        let read = |path| {
            fs::read(path)
                .ok()
                .filter(|bytes| !bytes.is_empty())
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(read(&ptx).zip(read(&listing)).map(|(ptx, listing)| Compiled { listing, ptx }).ok_or_else(|| {
            let errors: Vec<_> = messages::errors_in(probe::FILE, &output.stderr)
                .into_iter()
                .map(|(line, words)| (self.token(line), words))
                .collect();
            let other = messages::first_error(&output.stderr)
                .unwrap_or_else(|| format!("nvcc has ended with {}", output.status));
            if errors.is_empty() { vec![(None, other)] } else { errors }
        }))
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
