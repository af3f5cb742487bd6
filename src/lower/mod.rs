//! Lowering: the edits that let nvcc compile, for the device, what was not written for it.
//!
//! Only reached functions are edited and, but for `host_pass`, only in the device pass. Reach can take in
//! code that never runs there; each construct that nvcc bans is therefore replaced by a *fault marker*, and
//! nvcc's optimiser decides whether a kernel can get to it. Starts no processes.

mod arrays;
mod attributes;
mod banned;
mod builtins;
mod constants;
mod copies;
mod doomed;
mod edits;
mod extensions;
mod host_pass;
mod instantiations;
mod lambdas;
mod overloads;
pub mod probe;
mod prune;
pub mod rewrite;
mod supplied;
mod support;
mod trace;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

pub use copies::constant_uses;
pub use edits::Edits;
pub use host_pass::lower_host_pass;
pub use prune::prune;
use serde::{Deserialize, Serialize};
pub use support::{Markers, support_text};
pub use trace::{TRACE_VARIABLE, trace};

use crate::cuda::{DeviceCode, HostLambda, Origin, Program, Reach, ReachOptions, Side, Sides};
use crate::diag::Diagnostic;
use crate::outline::{Body, Cursor, Decl, Function, Tokens};
use crate::source::{Owner, sym};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum OnThrow {
    /// Fail the build
    #[default]
    Error,
    /// Stop the kernel at run time
    Trap,
}

/// What nvcc's answers to an earlier attempt have shown. Tokens are given by their index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lessons {
    /// Device code uses `constexpr` functions or constants, though the unit has no region.
    pub wide: bool,
    /// nvcc needs more than the resolved calls reach, so names alone decide.
    pub by_name: bool,
    /// Functions and constants that nvcc cannot compile for the device: the token that it objects to, and its words.
    pub excluded: BTreeMap<u32, String>,
    /// Uses of constants that need an object on the device, as the start and end of their names.
    pub constant_uses: BTreeSet<(u32, u32)>,
    /// Statements that only lead to a trap need the host.
    pub traps_early: bool,
    /// No kernel gets to a fault marker.
    pub faults_are_dead: bool,
}

/// The qualified names of the host pass's variables, worked out only if they are needed.
pub type HostVariables = LazyCell<HashSet<String>, Box<dyn FnOnce() -> HashSet<String>>>;

pub struct Options {
    pub host_variables: HostVariables,
    pub on_throw: OnThrow,
    pub relaxed_constexpr: bool,
    pub extended_lambda: bool,
    /// Ask the resolver about overloads and lambdas even if no name has several targets.
    pub thorough: bool,
    /// Leave the implementation's headers as they are, as `rewrite` does.
    pub spare_implementation: bool,
    /// No audit will look for dropped calls, so those that names alone give away get a fault marker.
    pub unaudited: bool,
    pub lessons: Lessons,
}

impl Options {
    fn needs_steering(&self, program: &Program) -> bool {
        self.thorough || !program.contested_names().is_empty()
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    pub edits: Edits,
    /// By the token that also numbers the marker: what device code cannot do there.
    pub faults: BTreeMap<u32, &'static str>,
    /// Statements from which every path leads to a trap.
    pub doomed: Vec<Tokens>,
    pub reach: Reach,
    /// What no edit can mend.
    pub errors: Vec<Diagnostic>,
    /// A lambda needs a written target, which needs nvcc's flag.
    pub wants_extended_lambda: bool,
    /// A lambda is edited, so the host pass has to look for it too.
    pub has_lambdas: bool,
    /// Reach has gone by resolved calls.
    pub follows_calls: bool,
    /// A forced function is reached, or wide reach has made edits: only the PTX can show a dropped call.
    pub wants_audit: bool,
}

struct Lowering<'a> {
    program: &'a Program<'a>,
    options: &'a Options,
    /// What the resolver knows, even where reach goes by names.
    code: Option<&'a DeviceCode>,
    plan: Plan,
}

/// The function whose body is being edited.
#[derive(Clone, Copy)]
struct Site<'a> {
    function: &'a Function,
    cursor: Cursor<'a>,
    owner: Owner,
}

pub fn lower(program: &Program, options: &Options) -> Plan {
    let wide = options.lessons.wide || program.unit.has_regions() || program.unit.forcing.infers;
    let excluded = options.lessons.excluded.keys().copied().collect();
    let sides = Sides::new(program);
    let &Options { relaxed_constexpr, spare_implementation, .. } = options;
    // Where little is edited, resolving calls would cost more than it spares. With no audit, nothing would notice a gap.
    let resolved = (wide || options.needs_steering(program)).then(|| program.resolved(Side::Device)).flatten();
    let code =
        resolved.map(|resolved| &resolved.code).filter(|_| wide && !options.lessons.by_name && !options.unaudited);
    let exported = resolved.iter().flat_map(|resolved| &resolved.code.exported).copied().collect();
    let reach = Reach::new(
        program,
        &sides,
        &ReachOptions { wide, relaxed_constexpr, spare_implementation, excluded, exported },
        code,
    );
    let mut lowering = Lowering {
        program,
        options,
        code: resolved.map(|resolved| &resolved.code),
        plan: Plan { follows_calls: code.is_some(), ..Plan::default() },
    };
    host_pass::add_written(program, &sides, &mut lowering.plan.edits);
    resolved.into_iter().for_each(|resolved| overloads::steer(program, &resolved.steering, &mut lowering.plan.edits));
    let mut bodies = Vec::new();
    for &id in reach.functions.union(&reach.relatives) {
        let entity = &program.entities[id];
        let is_reached = reach.functions.contains(&id);
        let is_left_out = lowering.plan.edits.is_removed(program.tree.decls[entity.decls[0]].name.at);
        if is_left_out
            || !is_reached && entity.written.runs_on_device()
            || spare_implementation && entity.owner == Owner::Implementation
        {
            continue;
        }
        lowering.annotate(entity, is_reached, reach.relatives.contains(&id));
        lowering.plan.wants_audit |= matches!(entity.origin, Origin::Forced | Origin::Inferred) || options.lessons.wide;
        bodies.extend(program.declarations(entity).map(|(decl, function)| (decl, function, is_reached)));
    }
    // Outermost first: the members of a local class are edited with the function around them.
    bodies.sort_by_key(|(decl, ..)| decl.tokens.start);
    let mut done = 0;
    for (decl, function, is_reached) in bodies {
        if decl.tokens.start >= done {
            lowering.body(decl, function, is_reached);
            done = decl.tokens.end;
        }
    }
    lowering.written_case_ranges();
    if wide {
        lowering.remaining_addresses();
        lowering.cleanups();
        lowering.unaligned_objects();
        lowering.mend_arrays();
        lowering.share_constants(&reach);
        lowering.instantiate_here(&reach);
    }
    lowering.copy_constants();
    resolved.into_iter().for_each(|resolved| lowering.host_lambdas(&resolved.lambdas, &reach));
    Plan { reach, ..lowering.plan }
}

impl<'a> Lowering<'a> {
    fn body(&mut self, decl: &'a Decl, function: &'a Function, is_reached: bool) {
        let Body::Defined { whole, .. } = &function.body else { return };
        let site =
            Site { function, cursor: self.program.cursor(decl.context, whole.start), owner: self.program.owner(decl) };
        if !is_reached && !function.typed.has(crate::outline::Specifier::CONSTEXPR) {
            return self.forbid_body(site, whole);
        }
        self.statements(site, whole.clone());
    }

    fn host_lambdas(&mut self, all: &[HostLambda], reach: &Reach) {
        let (program, mut done) = (self.program, 0);
        for lambda in all.iter().filter(|lambda| lambda.launch.is_some()) {
            let Some(id) = program.function_at(lambda.block) else { continue };
            let (decl, is_lowered) =
                (&program.tree.decls[id], program.entity_id(id).is_some_and(|id| reach.functions.contains(&id)));
            if let Some(function) = decl.function().filter(|_| !is_lowered && lambda.block >= done) {
                let site =
                    Site { function, cursor: program.cursor(decl.context, lambda.block), owner: program.owner(decl) };
                self.statements(site, lambda.block..lambda.tokens.end);
                done = lambda.tokens.end;
            }
        }
        lambdas::lower(program, all, self.options, &mut self.plan);
    }

    fn statements(&mut self, site: Site, tokens: Tokens) {
        for at in tokens {
            let token = self.program.unit.tokens[at as usize];
            if self.code.is_some_and(|code| code.complex_assignments.contains(&at)) {
                self.plan.edits.insert_after(at, "::__hdpp::complex::Take() =");
                self.plan.edits.explain(at, "this complex arithmetic is supplied for the device");
            }
            if token.kind != crate::lex::Kind::Identifier || self.plan.edits.is_removed(at) {
                continue;
            }
            let site = Site { cursor: site.cursor.to(at), ..site };
            // An edit that does not understand the tokens leaves them for nvcc to judge.
            _ = match token.sym {
                sym::THROW => self.throw(site),
                sym::SWITCH => self.case_ranges(site.cursor),
                sym::TRY | sym::CATCH => self.try_block(site),
                sym::ASM | sym::GNU_ASM | sym::GNU_ASM_SHORT => self.asm(site),
                sym::TYPEID | sym::DYNAMIC_CAST => self.run_time_type(site),
                sym::STATIC | sym::THREAD_LOCAL | sym::GNU_THREAD => self.local_static(site),
                name if name.is_keyword() => Ok(()),
                _ => match site.cursor.sym_at(at + 1) {
                    sym::L_PAREN => self.call(site),
                    sym::L_BRACKET => self.local_array(site),
                    _ if self.supply_name(site) => Ok(()),
                    _ => self.function_address(site),
                },
            };
        }
    }

    /// A call that stops the kernel: a fault marker, or with `trap` just a trap.
    fn stop(&mut self, at: u32, what: &'static str, trap: bool) -> String {
        self.plan
            .edits
            .explain(at, format!("{what}: {}", if trap { "it becomes a trap" } else { "it becomes a fault marker" }));
        if trap {
            return "::__hdpp::trap()".into();
        }
        self.plan.faults.insert(at, what);
        format!("::__hdpp::fault<{at}>()")
    }
}
