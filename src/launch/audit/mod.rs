//! Asking nvcc what a kernel really reaches, in compiles of our own beside the build.
//!
//! An unoptimised compile shows each dropped call and fault marker under a kernel. If there are any, an
//! optimised one, with the dropped calls marked too, shows which of them survive; only those are errors.
//! When a compile fails over something that lowering could do differently, that is a *lesson*, and the
//! unit is lowered again. A limit on the rounds ends this.

mod blame;

use std::fs;
use std::path::Path;
use std::process::Stdio;

use super::ptx::{Finding, Findings, Module};
use super::{interrupt, messages, nvcc_command, pruning};
use crate::cuda::{Program, Side};
use crate::diag::{Diagnostic, Failure};
use crate::files::temporary_folder;
use crate::job::Job;
use crate::lower::{self, Edits, Lessons, Markers, Options, Plan, probe};
use crate::source::sym;

const MAX_ROUNDS: usize = 16;

pub enum Verdict {
    /// No kernel gets to a dropped call or a fault.
    Sound,
    Faulty(Vec<Diagnostic>),
    /// Kernels of other units might get to one, so nvcc's own warnings stand.
    Open,
    /// nvcc has refused the audit's own compile, or was not asked.
    Undecided,
}

pub struct Audit<'a> {
    pub nvcc: &'a Path,
    pub job: &'a Job,
    pub program: &'a Program<'a>,
    /// Leave out what `--prune` leaves out of the build.
    pub prunes: bool,
}

/// nvcc's errors, each with its token.
type Errors = Vec<(u32, String)>;

impl Audit<'_> {
    /// Lowers with `options` until nvcc has nothing more to teach, and leaves the lessons in them.
    pub fn run(&self, options: &mut Options) -> Result<Verdict, Failure> {
        let mut verdict = Verdict::Undecided;
        // The lessons, errors and plan before the last lesson.
        let mut earlier: Option<(Lessons, Errors, Plan)> = None;
        for _ in 0..MAX_ROUNDS {
            let known = options.lessons.clone();
            let plan = lower::lower(self.program, options);
            if !plan.errors.is_empty() {
                return Ok(faulty(plan.errors));
            }
            let ptx = match self.compile(plan.edits.clone(), options, false)? {
                Ok(ptx) => ptx,
                Err(errors) if self.learn(&errors, &plan, true, options) => {
                    earlier = Some((known, errors, plan));
                    continue;
                }
                Err(_) if plan.follows_calls => {
                    options.lessons.by_name = true;
                    continue;
                }
                Err(errors) => {
                    let blamed: Vec<_> = errors
                        .iter()
                        .filter_map(|&(at, _)| {
                            self.excluded_callee(at, std::iter::empty(), options)
                                .or_else(|| self.refused_call(at, &plan))
                        })
                        .collect();
                    if !blamed.is_empty() {
                        return Ok(faulty(blamed));
                    }
                    // A constant that cannot be copied after all leaves the function that uses it on the host.
                    let copied = earlier.take().filter(|earlier| earlier.0.constant_uses != known.constant_uses);
                    let Some((lessons, errors, plan)) = copied else { break };
                    options.lessons = lessons;
                    self.learn(&errors, &plan, false, options);
                    continue;
                }
            };
            let module = Module::parse(&ptx, probe::FILE);
            if self.withdraw_exports(&module, options) {
                continue;
            }
            let mut suspects = Findings { markers: module.findings(false).markers, ..module.findings(true) };
            suspects.dropped_calls.retain(|call| !(call.is_skipped && self.is_idle_loop(call, &plan)));
            suspects.dropped_calls.extend(self.empty_slots(&suspects.indirect_calls, &plan));
            let Some(live) = self.survivors(suspects, &module, &plan, options)? else { return Ok(verdict) };
            if live.dropped_calls.is_empty() && live.markers.is_empty() {
                options.lessons.faults_are_dead = true;
                let unknown_callers = self.program.compilation.is_relocatable && module.exports_dropped_call();
                return Ok(if unknown_callers && !plan.wants_audit { Verdict::Open } else { Verdict::Sound });
            }
            let calls = live.dropped_calls.iter().map(|call| self.dropped_call(call, &plan, options));
            let faults = live
                .markers
                .iter()
                .map(|fault| self.error(fault.site, plan.faults[&fault.site].into(), self.callers(fault)));
            verdict = faulty(calls.chain(faults).collect());
            if self.is_any_doomed(&live, &plan) && !std::mem::replace(&mut options.lessons.traps_early, true) {
                continue;
            }
            let mut falls_back = || plan.follows_calls && !std::mem::replace(&mut options.lessons.by_name, true);
            if live.dropped_calls.is_empty() || !falls_back() && !self.widen(options) {
                break;
            }
        }
        Ok(verdict)
    }

    /// The virtual calls of functions that stay on the host, and so are null in every virtual table. The PTX gives an
    /// indirect call the line of some operand, so the resolver's calls are matched by the function that they are in.
    fn empty_slots(&self, indirect_calls: &[Finding], plan: &Plan) -> Vec<Finding> {
        let program = self.program;
        let Some(resolved) = (!indirect_calls.is_empty()).then(|| program.resolved(Side::Device)).flatten() else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for call in indirect_calls {
            let Some(caller) = self.token_of_line(call.site).and_then(|at| program.function_at(at)) else { continue };
            let tokens = &program.tree.decls[caller].tokens;
            let inside = resolved.code.virtual_host_calls.range((tokens.start, 0)..(tokens.end, 0));
            let sites = inside
                .filter(|&&(_, callee)| self.stays_on_host(callee, plan))
                .map(|&(at, _)| probe::line_of_token(at));
            found.extend(sites.map(|site| Finding { site, later_calls: Vec::new(), ..call.clone() }));
        }
        found
    }

    /// nvcc gives the loop of `new[]` or `delete[]` a null function to skip when there is nothing to call, and also
    /// when it drops the call. Only the resolver can tell which.
    fn is_idle_loop(&self, call: &Finding, plan: &Plan) -> bool {
        let ends_search =
            |&at: &u32| matches!(self.program.unit.tokens[at as usize].sym, sym::NEW | sym::DELETE | sym::SEMI);
        let keyword = self.token_of_line(call.site).and_then(|site| (0..=site).rfind(ends_search));
        keyword.zip(self.program.resolved(Side::Device)).is_some_and(|(at, resolved)| {
            let mut callees = resolved.code.heap_arrays.range((at, None)..(at + 1, None)).map(|&(_, callee)| callee);
            callees.next() == Some(None) && !callees.flatten().any(|callee| self.stays_on_host(callee, plan))
        })
    }

    fn stays_on_host(&self, name: u32, plan: &Plan) -> bool {
        let entity = self.program.function_at(name).and_then(|decl| self.program.entity_id(decl));
        entity.is_some_and(|id| !plan.reach.functions.contains(&id) && !plan.reach.relatives.contains(&id))
    }

    /// Whether the way to one of the findings runs through statements that only lead to a trap.
    fn is_any_doomed(&self, live: &Findings, plan: &Plan) -> bool {
        let calls = live.dropped_calls.iter().flat_map(|call| self.token_of_line(call.site));
        let ways = live.dropped_calls.iter().chain(&live.markers).flat_map(|finding| self.callers(finding));
        let mut places = calls.chain(live.markers.iter().map(|marker| marker.site)).chain(ways);
        places.any(|at| plan.doomed.iter().any(|tokens| tokens.contains(&at)))
    }

    fn widen(&self, options: &mut Options) -> bool {
        let unit = self.program.unit;
        !unit.has_regions() && !unit.forcing.infers && !std::mem::replace(&mut options.lessons.wide, true)
    }

    /// A function that is lowered only for other units stays on the host if it gets to a dropped call or a fault.
    /// A kernel that calls it then fails to link.
    fn withdraw_exports(&self, module: &Module, options: &mut Options) -> bool {
        let program = self.program;
        let Some(resolved) = program.compilation.is_relocatable.then(|| program.resolved(Side::Device)).flatten()
        else {
            return false;
        };
        let functions =
            module.unsound_exports().into_iter().filter_map(|line| program.function_at(self.token_of_line(line)?));
        let names = functions.map(|id| program.tree.decls[id].name.at).filter(|at| resolved.code.exported.contains(at));
        let known = options.lessons.excluded.len();
        options.lessons.excluded.extend(names.map(|at| (at, "this function cannot run on the device".into())));
        options.lessons.excluded.len() > known
    }

    fn compile(&self, mut edits: Edits, options: &Options, optimized: bool) -> Result<Result<String, Errors>, Failure> {
        let folder = temporary_folder()?;
        let [source, ptx] = ["probe.cup", "probe.ptx"].map(|name| folder.path().join(name));
        let support = lower::support_text(Markers::Trap, &edits, self.program.compilation.cplusplus);
        if self.prunes {
            pruning::prune(self.job, self.program, &mut edits, &support);
        }
        let text = probe::text(self.program.unit, &edits, &support);
        fs::write(&source, text).map_err(Failure::io("write", &source))?;
        let flags = &self.job.flags;
        let defined = |name| flags.definition(name).is_some();
        let architecture = flags.device_architecture().and_then(|number| number.strip_suffix('0')).unwrap_or_default();
        let suffix = if defined("__CUDA_ARCH_SPECIFIC__") || defined("__CUDA_ARCH_FEAT_SM90_ALL") { "a" } else { "" };
        let mut command = nvcc_command(self.nvcc, &self.job.compiler);
        command.args([
            "-ptx",
            "-lineinfo",
            "-w",
            "-allow-unsupported-compiler",
            &format!("-arch=compute_{architecture}{suffix}"),
        ]);
        command.args(flags.standard().map(|standard| format!("-std={}", standard.replace("gnu", "c"))));
        command.args(options.relaxed_constexpr.then_some("--expt-relaxed-constexpr"));
        command.args(defined("__CUDACC_EXTENDED_LAMBDA__").then_some("--extended-lambda"));
        command.args(defined("__CUDACC_RDC__").then_some("-rdc=true"));
        command.args((!optimized).then_some("-Xcicc=-O0"));
        let output = command
            .arg(&source)
            .arg("-o")
            .arg(&ptx)
            .env("TMPDIR", folder.path())
            .stdin(Stdio::null())
            .output()
            .map_err(Failure::io("run", self.nvcc))?;
        interrupt::check()?;
        // nvcc has `ptxas` check the PTX, but what that says of it is the build's business.
        Ok(fs::read_to_string(&ptx).ok().filter(|text| !text.is_empty()).ok_or_else(|| {
            let errors = messages::errors_in(probe::FILE, &output.stderr).into_iter();
            errors.filter_map(|(line, words)| Some((self.token_of_line(line)?, words))).collect()
        }))
    }

    fn token_of_line(&self, line: u32) -> Option<u32> {
        probe::token_of_line(line).filter(|&at| (at as usize) < self.program.unit.tokens.len())
    }

    /// Draws lessons from a failed compile. False if there is none.
    fn learn(&self, errors: &Errors, plan: &Plan, may_copy: bool, options: &mut Options) -> bool {
        let program = self.program;
        let errors = errors.iter().filter(|error| messages::concerns_the_device(error.1.as_bytes()));
        let constant_uses = |(at, words): &(u32, String)| {
            messages::undefined_name(words)
                .map_or(Vec::new(), |name| lower::constant_uses(program, &plan.reach, *at, name.as_bytes()))
        };
        let wants_wide = |error: &(u32, String)| !constant_uses(error).is_empty() || error.1.contains("constexpr");
        if errors.clone().any(wants_wide) && self.widen(options) {
            return true;
        }
        let lessons = &mut options.lessons;
        let before = lessons.clone();
        for error @ (at, words) in errors {
            let entity = program.function_at(*at).and_then(|decl| program.entity_id(decl));
            let is_lowered = entity
                .is_some_and(|id| plan.reach.functions.contains(&id) && !program.entities[id].written.runs_on_device());
            let uses = constant_uses(error);
            let is_shared = || plan.reach.variables.iter().any(|&id| program.tree.decls[id].tokens.contains(at));
            if may_copy && uses.iter().any(|name| !before.constant_uses.contains(name)) {
                lessons.constant_uses.extend(uses);
            } else if is_lowered || is_shared() {
                lessons.excluded.entry(*at).or_insert_with(|| words.clone());
            }
        }
        *lessons != before
    }

    /// Those of `suspects` that nvcc's optimiser leaves a path to; nothing if it cannot be asked.
    fn survivors(
        &self,
        mut suspects: Findings,
        unoptimized: &Module,
        plan: &Plan,
        options: &Options,
    ) -> Result<Option<Findings>, Failure> {
        suspects.markers.retain(|marker| plan.faults.contains_key(&marker.site));
        if suspects.dropped_calls.is_empty() && suspects.markers.is_empty() {
            return Ok(Some(suspects));
        }
        // A call that cannot be marked, as in an implicit member, is judged by the nearest caller that can.
        let mut edits = plan.edits.clone();
        let mut marked = hashbrown::HashMap::new();
        let mut mark = |call: &Finding| {
            let mut sites = [(call.function.clone(), self.defaulting_call(call).unwrap_or(call.site))]
                .into_iter()
                .chain(call.callers.iter().cloned());
            sites.find_map(|(function, line)| {
                let at = self.token_of_line(line)?;
                marked
                    .entry(at)
                    .or_insert_with(|| probe::mark_call(self.program, &mut edits, at))
                    .then_some((function, at))
            })
        };
        let marks: Vec<_> = suspects.dropped_calls.iter().map(&mut mark).collect();
        let Ok(ptx) = self.compile(edits, options, true)? else { return Ok(None) };
        let module = Module::parse(&ptx, probe::FILE);
        let (called, in_vtables) = (module.findings(false).markers, module.findings(true).markers);
        suspects.markers.retain(|marker| called.iter().any(|left| left.site == marker.site));
        // Another instantiation may make a sound call at the same place.
        let is_left = |(function, at): (String, u32)| {
            in_vtables
                .iter()
                .any(|left| left.site == at && (left.function == function || !unoptimized.has_function(&left.function)))
        };
        let mut marks = marks.into_iter();
        // Nothing survives after a dropped call, so those that follow a live one in its function count too.
        let mut broken = hashbrown::HashSet::new();
        suspects.dropped_calls.retain(|call| {
            if marks.next().flatten().is_none_or(is_left) {
                broken.insert(call.function.clone());
            }
            broken.contains(&call.function)
        });
        Ok(Some(suspects))
    }

    /// If a dropped call is in a default argument: the line of the call that it is an argument of.
    fn defaulting_call(&self, call: &Finding) -> Option<u32> {
        let (program, at) = (self.program, self.token_of_line(call.site)?);
        let decl = &program.tree.decls[program.function_at(at)?];
        let calls_it = |line: &u32| {
            let mut names = self.token_of_line(*line).into_iter().flat_map(|at| self.called_names(at));
            names.any(|name| program.unit.tokens[name as usize].sym == decl.name.sym)
        };
        call.later_calls
            .iter()
            .copied()
            .find(calls_it)
            .filter(|_| decl.function().is_some_and(|function| at < function.typed.declarator.end))
    }
}

/// One error for each place and message, in the order of the text.
fn faulty(mut errors: Vec<Diagnostic>) -> Verdict {
    errors.sort_by_key(|error| (error.loc.map(|loc| (loc.pos, loc.expansion)), error.message.clone()));
    errors.dedup_by(|a, b| (a.loc, &a.message) == (b.loc, &b.message));
    Verdict::Faulty(errors)
}
