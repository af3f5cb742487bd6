//! The attributes that one unit lacks, from the device programs of its passes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::obstacles::{Obstacles, Warning};
use super::sides::{self, DeviceOnly};
use super::{Project, relaxed};
use crate::cuda::runtime::HostCode;
use crate::cuda::site::{Gain, Kind, Site};
use crate::cuda::{Analysis, DeviceProgram, Index, OnThrow, Options, Side, Target};
use crate::diag::{self, Failure};
use crate::job::{Job, Preprocessed, Reading};
use crate::outline::{self, DeclId, Specifier};
use crate::pp::Unit;
use crate::pp::drafts::Drafts;
use crate::report::pass::Pass;
use crate::report::slot::{Slot, Slots, spelling};
use crate::source::{Owner, sym};
use crate::syntax::ast::At;

const BOTH: Target = Target::HOST.union(Target::DEVICE);

pub struct Mark {
    pub slot: Slot,
    pub what: What,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum What {
    /// The targets that a function or a lambda gains.
    Function(Target),
    /// `__device__`, in the device pass.
    Constant,
}

/// What one unit needs. The messages are rendered.
#[derive(Default)]
pub struct Survey {
    pub(super) errors: Vec<String>,
    pub(super) obstacles: Vec<Warning>,
    marks: BTreeMap<Slot, What>,
}

/// One mark for each slot, ascending. What one unit's host code calls has to stay the host's too.
pub(super) fn joined(surveys: Vec<Survey>) -> Vec<Mark> {
    let mut all = BTreeMap::new();
    surveys.into_iter().flat_map(|survey| survey.marks).for_each(|(slot, what)| add(&mut all, slot, what));
    all.into_iter().map(|(slot, what)| Mark { slot, what }).collect()
}

fn add(marks: &mut BTreeMap<Slot, What>, slot: Slot, what: What) {
    if let (What::Function(known), What::Function(more)) = (marks.entry(slot).or_insert(what), what) {
        *known |= more;
    }
}

impl Survey {
    /// The macro `name` stands for both targets.
    pub fn of(passes: &[Pass], drafts: &Drafts, project: &Project, name: Option<&str>) -> Result<Self, Failure> {
        let mut survey = Self::default();
        // The host pass comes last, since it judges the marks of the others.
        for pass in passes.iter().rev() {
            let mut job = pass.job.clone();
            job.reading =
                Reading { drafts: drafts.clone(), infer: true, plugins: job.reading.plugins, ..Reading::default() };
            let (Preprocessed { unit, cplusplus, .. }, undefined) = preprocess(job, name)?;
            if diag::has_errors(&unit.diagnostics) {
                survey.errors.push(diag::render(&unit.diagnostics, &unit.sources));
                break;
            }
            survey.obstacles.extend(undefined);
            let options = Options { host: HostCode::Untouched, ..Options::of_flags(&pass.job.flags, OnThrow::Error) };
            let tree = outline::parse(&unit.tokens);
            Analysis::run(&unit, &tree, cplusplus, pass.side, pass.language, |analysis| {
                survey.add(analysis, options, project)
            });
        }
        Ok(survey)
    }

    fn add(&mut self, analysis: &Analysis, options: Options, project: &Project) {
        let index = &Index::new(analysis.unit, analysis.tree);
        let mut program = DeviceProgram::new(analysis, index, options, &|_| true);
        let lapsed = options.relaxed_constexpr.then(|| relaxed::lapsed(analysis));
        let (has_constexpr_lambdas, slots) = (analysis.sema.standard >= 201703, Slots::new(analysis.unit));
        let mut marker = Marker { index, lapsed, has_constexpr_lambdas, project, slots, held: HashMap::new() };
        let mut obstacles = Obstacles::new(analysis, index);
        program.sites.retain(|site| {
            obstacles.add_exceptions(site);
            match marker.mark(site) {
                Verdict::Needless => {}
                Verdict::Mark(mark) => add(&mut self.marks, mark.slot, mark.what),
                Verdict::NoSlot(why) => obstacles.add_unwritable(site, why),
                Verdict::NoAttribute => return true,
            }
            false
        });
        obstacles.add_sites(program, &options);
        if analysis.rules.side == Side::Host {
            let is_marked =
                |id| marker.slot(id).is_some_and(|slot| self.marks.get(&slot) == Some(&What::Function(BOTH)));
            let DeviceOnly { declarations, calls } = sides::device_only(analysis, index, is_marked);
            let slots = declarations.into_iter().filter_map(|id| marker.slot(id));
            self.marks.extend(slots.map(|slot| (slot, What::Function(Target::DEVICE))));
            let why = "the callee runs only on the device, but the host needs its caller too";
            calls.into_iter().for_each(|at| obstacles.add(at, why.into()));
        }
        self.obstacles.extend(obstacles.finish(|at| marker.is_own(at)));
    }
}

/// Where the unit uses the macro but does not define it, it is read again with a definition, and a warning says so.
fn preprocess(mut job: Job, name: Option<&str>) -> Result<(Preprocessed, Option<Warning>), Failure> {
    let preprocessed = crate::cuda::preprocess(&job)?;
    let Unit { sources, tokens, .. } = &preprocessed.unit;
    let symbol = name.and_then(|name| sources.names.find(name.as_bytes()));
    let Some((name, token)) = name.zip(tokens.iter().find(|token| Some(token.sym) == symbol)) else {
        return Ok((preprocessed, None));
    };
    let help = format!("define it as `{}` where `__CUDACC__` is defined, and as nothing elsewhere", spelling(BOTH));
    let warning = diag::Diagnostic::warning(token.loc, format!("`{name}` is not defined here")).with_note(None, help);
    let warning = Warning::new(warning, sources);
    drop(preprocessed);
    job.arguments.push(format!("-D{name}={}", spelling(BOTH)).into());
    Ok((crate::cuda::preprocess(&Job::new(job.compiler, job.arguments, job.reading)?)?, Some(warning)))
}

enum Verdict {
    /// Plain nvcc does without the site's edit.
    Needless,
    Mark(Mark),
    /// An attribute would do, but cannot be written, for this reason.
    NoSlot(&'static str),
    NoAttribute,
}

struct Marker<'m> {
    index: &'m Index<'m>,
    /// With `--expt-relaxed-constexpr`: what is `constexpr` and needs an attribute all the same.
    lapsed: Option<HashSet<At>>,
    has_constexpr_lambdas: bool,
    project: &'m Project,
    slots: Slots<'m>,
    /// Whether the project holds each file.
    held: HashMap<Arc<Path>, bool>,
}

impl Marker<'_> {
    fn mark(&mut self, site: &Site) -> Verdict {
        let is_relaxed = self.lapsed.as_ref().is_some_and(|lapsed| !lapsed.contains(&site.at));
        let (slot, what) = match site.kind {
            Kind::Target(_, Gain::Unchecked | Gain::DeviceTemplate) => return Verdict::Needless,
            Kind::Target(id, gain) => {
                let Some((_, function)) = self.index.function(id) else { return Verdict::Needless };
                if is_relaxed && gain != Gain::Family && function.typed.has(Specifier::CONSTEXPR) {
                    return Verdict::Needless;
                }
                let wanted = if gain == Gain::Pushed { Target::DEVICE } else { BOTH };
                (self.slot(id), What::Function(wanted - Target::written(&function.typed, self.index.unit)))
            }
            // nvcc compiles it for the device in any case. Once that is written, the next round follows its calls.
            Kind::HostOverride => (self.index.function_at(site.at).and_then(|id| self.slot(id)), What::Function(BOTH)),
            Kind::SharedConstant { inline: None } if let Some(start) = self.sole_variable(site.at) => {
                (self.slots.before(start).filter(|slot| !slot.is_in_macro), What::Constant)
            }
            Kind::Closure(ref closure) if closure.arguments.is_none() && is_relaxed && self.has_constexpr_lambdas => {
                return Verdict::Needless;
            }
            Kind::Closure(ref closure) if !closure.lacks.is_empty() => {
                let captures_end = self.index.cursor(Default::default(), site.span.start).partner(site.span.start);
                (self.slots.after(captures_end), What::Function(closure.lacks))
            }
            _ => return Verdict::NoAttribute,
        };
        // The slot may be in the definition of someone else's macro.
        match slot {
            _ if site.owner != Owner::User => Verdict::NoSlot("it is in a system header"),
            None => Verdict::NoSlot("a macro declares it in a way that leaves no place for one"),
            Some(slot) if slot.owner != Owner::User || !self.holds(&slot.point.path) => {
                Verdict::NoSlot("it is declared outside the project")
            }
            Some(slot) => Verdict::Mark(Mark { slot, what }),
        }
    }

    fn slot(&mut self, id: DeclId) -> Option<Slot> {
        self.slots.of_function(self.index.function(id)?.1)
    }

    /// The start of the specifiers of the variable with this name, unless it shares them with another.
    fn sole_variable(&self, name: At) -> Option<At> {
        let id = self.index.holder(name, |decl| decl.variable().is_some())?;
        let (decl, cursor) = (&self.index.tree.decls[id], self.index.cursor(Default::default(), name));
        let specifiers = &decl.variable()?.typed.specifiers.tokens;
        let is_sole = cursor.sym_at(decl.tokens.end - 1) == sym::SEMI
            && !(specifiers.end..name).any(|at| cursor.sym_at(at) == sym::COMMA);
        is_sole.then_some(specifiers.start)
    }

    fn holds(&mut self, file: &Arc<Path>) -> bool {
        *self.held.entry(file.clone()).or_insert_with(|| self.project.holds(file))
    }

    fn is_own(&mut self, at: At) -> bool {
        let file = self.slots.point(at).path;
        self.index.regions.owner(at) == Owner::User && self.holds(&file)
    }
}
