//! The attributes that one unit lacks, from the device programs of its passes.
//!
//! A function gains both targets. One that needs the device, as by reading `threadIdx`, and that no host code calls gains
//! only `__device__`, since nvcc refuses the host's half of it.

use std::collections::{BTreeMap, BTreeSet};

use super::Project;
use super::obstacles::Obstacles;
use crate::cuda::site::{Gain, Kind, Place, Reach, Site};
use crate::cuda::{Analysis, DeviceProgram, FunctionTarget, Index, OnThrow, Options, Side, Target};
use crate::diag::{self, Failure};
use crate::job::{Job, Preprocessed, Reading};
use crate::outline::{self, Specifier};
use crate::pp::Unit;
use crate::pp::drafts::Drafts;
use crate::report::atlas::{Atlas, Text};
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
    pub(super) obstacles: Vec<String>,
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
        let (mut survey, mut host) = (Self::default(), None);
        for pass in passes {
            let mut job = pass.job.clone();
            job.reading =
                Reading { drafts: drafts.clone(), infer: true, plugins: job.reading.plugins, ..Reading::default() };
            let (Preprocessed { unit, cplusplus, .. }, undefined) = preprocess(job, name)?;
            if diag::has_errors(&unit.diagnostics) {
                survey.errors.push(diag::render(&unit.diagnostics, &unit.sources));
                break;
            }
            survey.obstacles.extend(undefined);
            let tree = outline::parse(&unit.tokens);
            let index = Index::new(&unit, &tree);
            let options = Options { is_rewritten: true, ..Options::of_flags(&pass.job.flags, OnThrow::Error) };
            Analysis::run(&unit, &tree, cplusplus, pass.side, pass.language, |analysis| {
                let program = DeviceProgram::new(analysis, &index, options, &|_| true);
                let mut marker = Marker { index: &index, options, project, slots: Slots::new(&unit) };
                let mut obstacles = Obstacles::new(analysis, &index, options);
                for site in &program.sites {
                    match marker.mark(site, pass.side) {
                        Verdict::Needless => obstacles.excuse(site),
                        Verdict::Mark(mark) => {
                            obstacles.excuse(site);
                            add(&mut survey.marks, mark.slot, mark.what);
                        }
                        Verdict::NoSlot(why) => obstacles.add_unwritable(site, why),
                        Verdict::NoAttribute => {}
                    }
                }
                survey.obstacles.extend(obstacles.finish(&program));
                host = host.take().or_else(|| (pass.side == Side::Host).then(|| analysis.atlas(|_| false)));
            });
        }
        host.iter().for_each(|host| survey.narrow(host));
        Ok(survey)
    }

    /// Takes `__host__` from the marks of the functions that need the device, unless the host's code calls them.
    fn narrow(&mut self, host: &Atlas) {
        let slots = |text: &Text| text.declarations.iter().filter_map(|own| own.1.clone()).collect::<Vec<_>>();
        let is_marked =
            |text: &Text| slots(text).iter().any(|slot| self.marks.get(slot) == Some(&What::Function(BOTH)));
        let (marked, others): (BTreeSet<_>, BTreeSet<_>) =
            (0..host.texts.len()).partition(|&own| is_marked(&host.texts[own]));
        let mut callers = vec![Vec::new(); host.texts.len()];
        for (caller, text) in host.texts.iter().enumerate() {
            text.calls.iter().for_each(|call| callers[call.1].push(caller));
        }
        let spread = |target: FunctionTarget, next: &dyn Fn(usize) -> Vec<usize>| {
            let mut open: Vec<_> = others.iter().copied().filter(|&own| host.texts[own].target == target).collect();
            let mut found = BTreeSet::new();
            while let Some(own) = open.pop() {
                let passes_on =
                    |other: &usize| marked.contains(other) || host.texts[*other].target == FunctionTarget::HostDevice;
                open.extend(next(own).into_iter().filter(|other| passes_on(other) && found.insert(*other)));
            }
            found
        };
        let needs_device = spread(FunctionTarget::Device, &|own| {
            callers[own].iter().copied().filter(|caller| marked.contains(caller)).collect()
        });
        let run_by_host =
            spread(FunctionTarget::Host, &|own| host.texts[own].calls.iter().map(|call| call.1).collect());
        let narrowed =
            needs_device.difference(&run_by_host).map(|&own| &host.texts[own]).filter(|text| text.family.is_empty());
        self.marks.extend(narrowed.flat_map(slots).map(|slot| (slot, What::Function(Target::DEVICE))));
    }
}

/// Where the unit uses the macro but does not define it, it is read again with a definition, and a warning says so.
fn preprocess(mut job: Job, name: Option<&str>) -> Result<(Preprocessed, Option<String>), Failure> {
    let preprocessed = crate::cuda::preprocess(&job)?;
    let Unit { sources, tokens, .. } = &preprocessed.unit;
    let symbol = name.and_then(|name| sources.names.find(name.as_bytes()));
    let Some((name, token)) = name.zip(tokens.iter().find(|token| Some(token.sym) == symbol)) else {
        return Ok((preprocessed, None));
    };
    let help = format!("define it as `{}` where `__CUDACC__` is defined, and as nothing elsewhere", spelling(BOTH));
    let warning = diag::Diagnostic::warning(token.loc, format!("`{name}` is not defined here")).with_note(None, help);
    let warning = diag::render(&[warning], sources);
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
    options: Options,
    project: &'m Project,
    slots: Slots<'m>,
}

impl Marker<'_> {
    fn mark(&mut self, site: &Site, side: Side) -> Verdict {
        let (slot, what) = match site.kind {
            Kind::Target(_, Gain::Unchecked | Gain::DeviceTemplate) => return Verdict::Needless,
            Kind::Target(id, gain) => {
                let Some((_, function)) = self.index.function(id) else { return Verdict::Needless };
                if self.options.relaxed_constexpr && gain != Gain::Family && function.typed.has(Specifier::CONSTEXPR) {
                    return Verdict::Needless;
                }
                let wanted = if gain == Gain::Pushed { Target::DEVICE } else { BOTH };
                let written = Target::written(&function.typed, self.index.unit);
                (self.slots.of_function(function), What::Function(wanted - written))
            }
            Kind::SharedConstant { inline: None } if let Some(start) = self.sole_variable(site.at) => {
                (self.slots.before(start).filter(|slot| !slot.is_in_macro), What::Constant)
            }
            Kind::Closure(ref closure)
                if self.options.extended_lambda && closure.runs_on_device && closure.place == Place::Function =>
            {
                let cursor = self.index.cursor(Default::default(), site.span.start);
                let end = cursor.partner(site.span.start);
                if !Target::of_attributes(end..closure.body.start, self.index.unit).is_empty() {
                    return Verdict::NoAttribute;
                }
                // nvcc takes a generic lambda, or one with an initialized capture, only for the device.
                let is_special = |at: At| matches!(cursor.sym_at(at), sym::AUTO);
                let initializes = (site.span.start + 2..end).any(|at| cursor.sym_at(at) == sym::EQUAL);
                let is_device_only = initializes || (end..closure.body.start).any(is_special);
                (self.slots.after(end), What::Function(if is_device_only { Target::DEVICE } else { BOTH }))
            }
            _ if side == Side::Device && site.reach == Reach::None => return Verdict::Needless,
            _ => return Verdict::NoAttribute,
        };
        match slot {
            _ if site.owner != Owner::User => Verdict::NoSlot("it is in a system header"),
            None => Verdict::NoSlot("a macro makes its declaration in a way that leaves no place for one"),
            Some(slot) if !self.is_users(&slot) => Verdict::NoSlot("it is declared outside the project"),
            Some(slot) => Verdict::Mark(Mark { slot, what }),
        }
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

    /// A declaration of the user's may have its slot in the definition of someone else's macro.
    fn is_users(&self, slot: &Slot) -> bool {
        slot.owner == Owner::User && self.project.holds(&slot.point.path)
    }
}
