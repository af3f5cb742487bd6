//! Making nvcc, which ranks without regard to targets, call what clang calls.
//!
//! In each pass nvcc compiles and checks only that side's functions. So the other side's can be *hidden* from
//! overload resolution, provided that the code around them still has its types. A function is hidden if it
//! shares a signature with one of this side, or would win a call that clang's preference gives to another.
//! Outside templates, naming the winner by a cast is the smaller edit, and comes first.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::{Analysis, CallGraph, FunctionTarget, Index, Preference, Side};
use crate::sema::Policy;
use crate::sema::model::{Caller, Function, Site};
use crate::sema::overload::{Loss, Resolution, Role, Rule, Verdict};
use crate::sema::uses::{How, Used};
use crate::source::sym;
use crate::syntax::ast::{self, At, FunctionBody, Key, Specifier};

/// Declarations are given by the token of their name, and calls by that of the called name.
#[derive(Debug, Default)]
pub struct Overloads {
    pub hidden: BTreeSet<At>,
    /// The calls that mean a hidden function in every instantiation.
    pub hidden_calls: BTreeSet<At>,
    /// With the winner's type and qualified name.
    pub casts: BTreeMap<At, (String, String)>,
    /// Members that clang does not take for overriders, since their target is not the virtual function's.
    pub apart: BTreeSet<At>,
    /// In the device pass: the device's definitions of a library's functions, which nvcc takes for those.
    pub merged: BTreeSet<At>,
    /// Host-device functions that call the device's, and that the host never runs.
    pub unchecked: BTreeSet<At>,
}

struct Finder<'f, 'a> {
    analysis: &'f Analysis<'f, 'a>,
    overloads: Overloads,
}

impl Overloads {
    pub fn has_edits(&self) -> bool {
        !self.casts.is_empty() || [&self.hidden, &self.apart, &self.merged].iter().any(|all| !all.is_empty())
    }

    pub(super) fn find<'a>(
        index: &Index,
        analysis: &Analysis<'_, 'a>,
        graph: &CallGraph<'a>,
        resolutions: &[Resolution<'a>],
    ) -> Self {
        let mut finder = Finder { analysis, overloads: Self::default() };
        let functions = finder.overloaded_functions(index, graph);
        finder.overloads.hidden.extend(index.hidden_members(analysis.rules.side));
        functions.iter().for_each(|function| finder.hide_twin(function));
        resolutions.iter().for_each(|resolution| _ = finder.settle(resolution));
        functions.iter().for_each(|function| finder.part_from_bases(function));
        if !finder.overloads.hidden.is_empty() {
            finder.find_hidden_calls(graph);
        }
        if analysis.rules.side == Side::Host {
            finder.find_unchecked(graph);
        }
        let Self { casts, hidden_calls, .. } = &mut finder.overloads;
        casts.retain(|at, _| !hidden_calls.contains(at));
        finder.overloads
    }
}

impl<'a> Analysis<'_, 'a> {
    /// What plain nvcc makes of a call, if that is something else. It takes declarations of one signature for one function.
    pub fn verdict_of_nvcc(&self, resolution: &Resolution<'a>) -> Option<Verdict> {
        let (Verdict::Best(best), Some(Verdict::Ambiguous)) = (resolution.verdict, resolution.plain) else {
            return resolution.plain;
        };
        let twins = resolution.candidates[best].function.and_then(|winner| self.sema.namesakes(winner.pattern()).ok());
        let twins: Vec<_> = twins.iter().flatten().filter_map(Site::function).collect();
        let is_twin = |loser: &Function| loser.class().is_none() && twins.iter().any(|twin| twin.name.at == loser.at);
        let are_one = twins.iter().filter(|twin| is_definition(twin)).count() < 2 && losers(resolution).all(is_twin);
        resolution.plain.filter(|_| !are_one)
    }
}

/// The candidates that have lost for their targets alone.
fn losers<'r, 'a>(resolution: &'r Resolution<'a>) -> impl Iterator<Item = &'a Function<'a>> + 'r {
    let candidates = resolution.candidates.iter().filter(|candidate| {
        matches!(candidate.loss, Some(Loss::Inadmissible | Loss::Pruned(_) | Loss::Beaten(_, Rule::Preference)))
    });
    candidates.filter_map(|candidate| candidate.function)
}

fn is_definition(syntax: &ast::Function) -> bool {
    !matches!(syntax.body, FunctionBody::None)
}

impl<'a> Finder<'_, 'a> {
    fn is_own(&self, at: At) -> bool {
        self.analysis.rules.regions.is_in_program(at)
    }

    /// Without `--infer`, which never makes a function of two targets out of one of a pair.
    fn declared(&self, function: &Function) -> Option<FunctionTarget> {
        Some(self.analysis.rules.declared(function.syntax()?, false).target)
    }

    fn is_foreign(&self, function: &'a Function<'a>) -> bool {
        self.declared(function).is_some_and(|target| !target.runs_on(self.analysis.rules.side))
    }

    /// The functions whose names have several targets, bases before their derived classes.
    fn overloaded_functions(&self, index: &Index, graph: &CallGraph<'a>) -> Vec<&'a Function<'a>> {
        let (sema, names) = (self.analysis.sema, index.overloaded_names());
        if names.is_empty() {
            return Vec::new();
        }
        let holders = sema.syntax.select(|decl| names.range(decl.tokens.clone()).next().is_some());
        let declared =
            holders.into_iter().flat_map(|holder| [sema.declared_by(holder, true), sema.open_members(holder)]);
        let all = declared.flatten().flatten().chain(graph.nodes.iter().map(|node| node.defined));
        let all: HashSet<_> = all.filter_map(|defined| defined.function()).map(Function::pattern).collect();
        let mut all: Vec<_> = all.into_iter().filter(|function| names.contains(&function.at)).collect();
        all.sort_by_key(|function| function.at);
        all
    }

    fn hide(&mut self, function: &'a Function<'a>) {
        let sites = self.analysis.sema.declarations(function.pattern()).unwrap_or_default();
        self.overloads.hidden.extend(sites.iter().filter_map(Site::name).map(|name| name.at));
    }

    /// nvcc takes declarations with two targets for one host-device function. Where that can work, it stands.
    fn hide_twin(&mut self, function: &'a Function<'a>) {
        let rules = self.analysis.rules;
        let sites = self.analysis.sema.namesakes(function).unwrap_or_default();
        // A library's host function has its body elsewhere, and the host has to go on calling that.
        let is_the_librarys = |syntax: &ast::Function| !self.is_own(syntax.name.at);
        let counts = |syntax: &&ast::Function| {
            !is_the_librarys(syntax) || rules.side == Side::Host && !rules.regions.is_in_toolkit(syntax.name.at)
        };
        let all = sites.iter().filter_map(Site::function).filter(counts);
        let (device, host): (Vec<_>, Vec<_>) =
            all.partition(|syntax| rules.declared(syntax, false).target == FunctionTarget::Device);
        let both = |holds: &dyn Fn(&ast::Function) -> bool| {
            [&device, &host].iter().all(|all| all.iter().any(|syntax| holds(syntax)))
        };
        let is_merged = sites
            .iter()
            .filter_map(Site::function)
            .any(|syntax| !counts(&syntax) && !rules.regions.is_in_toolkit(syntax.name.at));
        let are_two = if function.class().is_some() {
            both(&|syntax| !syntax.name.is_qualified())
        } else {
            let is_annotated = |syntax: &&ast::Function| !is_definition(syntax) || !rules.written_on(syntax).is_empty();
            both(&|syntax| is_definition(syntax) || is_the_librarys(syntax))
                || both(&|syntax| !is_definition(syntax))
                    && host.iter().any(|syntax| is_definition(syntax))
                        != device.iter().any(|syntax| is_definition(syntax))
                    && host.iter().all(is_annotated)
        };
        let is_host = |syntax: &&ast::Function| rules.declared(syntax, false).is_host_to_nvcc();
        self.overloads.merged.extend(device.iter().filter(|_| is_merged).map(|syntax| syntax.name.at));
        if are_two && host.iter().all(is_host) && function.key != Key::Destructor {
            let other = if rules.side == Side::Host { device } else { host };
            self.overloads.hidden.extend(other.iter().map(|syntax| syntax.name.at));
        }
    }

    /// Has nvcc choose the winner of the call. None if that needs no edit, or if none would do.
    fn settle(&mut self, resolution: &Resolution<'a>) -> Option<()> {
        let Analysis { sema, rules, .. } = self.analysis;
        let (Verdict::Best(best), Some(plain)) = (resolution.verdict, resolution.plain) else { return None };
        let winner = resolution.candidates[best].function;
        let is_hidden = |function: &Function| self.overloads.hidden.contains(&function.at);
        let losers: Vec<_> = losers(resolution).filter(|loser| !is_hidden(loser)).collect();
        // nvcc takes the toolkit's declarations of one signature for one function.
        let is_same_call = || {
            !losers.iter().any(|loser| self.is_own(loser.at))
                && winner.is_some_and(|winner| !self.is_own(winner.at))
                && self.analysis.verdict_of_nvcc(resolution).is_none()
        };
        if losers.is_empty() || winner.is_some_and(is_hidden) || is_same_call() {
            return None;
        }
        let can_hide = |function: &&'a Function<'a>| self.is_own(function.at) && self.is_foreign(function);
        if let Some(cast) = winner.and_then(|winner| self.cast(resolution, winner)) {
            self.overloads.casts.insert(resolution.at, cast);
        } else if rules.caller_target(sema, resolution.caller).ok()?.target.runs_on(rules.side) {
            losers.into_iter().filter(can_hide).collect::<Vec<_>>().into_iter().for_each(|loser| self.hide(loser));
        } else if plain == Verdict::Ambiguous || matches!(winner?.key, Key::Identifier(_)) {
            // The call is not compiled here, but what it instantiates may launch a kernel.
            self.hide(winner.filter(can_hide)?);
        }
        Some(())
    }

    fn cast(&self, resolution: &Resolution<'a>, winner: &'a Function<'a>) -> Option<(String, String)> {
        let sema = self.analysis.sema;
        let Caller::Function(caller) = resolution.caller else { return None };
        let is_plain = resolution.role == Role::Call
            && matches!(winner.key, Key::Identifier(_))
            && winner.class().is_none()
            && !winner.has(Specifier::FRIEND)
            && !caller.env.is_templated()
            && self.analysis.unit.tokens.get(resolution.at as usize + 1)?.sym == sym::L_PAREN
            && sema.prototype(winner).ok()?.parameters.len() == resolution.arguments.len();
        let (ty, name) = (sema.show_type(sema.function_type(winner).ok()?), sema.function_name(winner));
        let is_spelled =
            |text: &str| !["(anonymous", "(lambda", "(unnamed", "..."].iter().any(|part| text.contains(part));
        (is_plain && is_spelled(&ty) && is_spelled(&name)).then_some((ty, name))
    }

    /// A member goes the way of the virtual function with its target, and overrides none with another.
    fn part_from_bases(&mut self, function: &'a Function<'a>) {
        let Analysis { sema, rules, .. } = self.analysis;
        let mut bases = sema.base_counterparts(function).unwrap_or_default();
        bases.retain(|base| function.key != Key::Destructor && sema.is_virtual(base) == Ok(true));
        let is_other =
            |base: &&Function| function.syntax().zip(base.syntax()).is_some_and(|(own, base)| rules.hides(own, base));
        let (others, same): (Vec<_>, Vec<_>) = bases.into_iter().partition(is_other);
        let is_hidden = |base: &&Function| self.overloads.hidden.contains(&base.at);
        let claims_to_override = same.is_empty() && function.has(Specifier::OVERRIDE);
        if same.iter().any(is_hidden) {
            self.hide(function);
        } else if !others.iter().all(is_hidden)
            && same.iter().all(|base| self.overloads.apart.contains(&base.at))
            && !claims_to_override
            && !self.overloads.hidden.contains(&function.at)
        {
            let sites = sema.declarations(function).unwrap_or_default();
            self.overloads.apart.extend(sites.iter().filter_map(Site::name).map(|name| name.at));
        }
    }

    fn find_hidden_calls(&mut self, graph: &CallGraph<'a>) {
        let tokens = &self.analysis.unit.tokens;
        let mut all_hidden: HashMap<At, bool> = HashMap::new();
        for used in graph.nodes.iter().flat_map(|node| node.uses.iter()) {
            if let Used::Function(callee, How::Call | How::VirtualCall(_)) = used.what
                && tokens.get(used.at as usize).is_some_and(|token| callee.key == Key::Identifier(token.sym))
            {
                *all_hidden.entry(used.at).or_insert(true) &= self.overloads.hidden.contains(&callee.at);
            }
        }
        self.overloads.hidden_calls = all_hidden.into_iter().filter_map(|(at, holds)| holds.then_some(at)).collect();
    }

    fn find_unchecked(&mut self, graph: &CallGraph<'a>) {
        let Analysis { sema, rules, .. } = self.analysis;
        let mut runs = HashSet::new();
        for node in &graph.nodes {
            let Some(caller) = node.defined.function().filter(|caller| !caller.is_lambda() && self.is_own(caller.at))
            else {
                continue;
            };
            let mut callees = node.uses.iter().filter_map(|used| used.defined()?.function());
            if callees
                .any(|callee| rules.preference(sema, Caller::Function(caller), callee) == Ok(Preference::WrongSide))
            {
                self.overloads.unchecked.insert(caller.at);
                runs.extend(node.is_emitted.then_some(caller.at));
            }
        }
        self.overloads.unchecked.retain(|at| !runs.contains(at));
    }
}
