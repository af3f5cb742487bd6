//! The functions and variables that a unit's code leads to, with what each one uses.
//!
//! The walk starts from the main file's definitions and from all that the linker must keep. It goes through
//! both sides' functions, since host code is what instantiates kernels. A second pass marks what is
//! *emitted*: compiled for this side, and reached from something that is.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use hashbrown::HashMap;

use super::{Analysis, Cause, FunctionTarget, Side, Target, attribute_name};
use crate::outline::{self, Body, DeclKind, Specifier, Templated};
use crate::sema::model::{Caller, Fail, Function};
use crate::sema::roots::Defined;
use crate::sema::uses::{Use, Used, Uses};
use crate::source::{Owner, Sources, sym};
use crate::syntax::ast::{self, At, Span};

pub struct Node<'a> {
    pub defined: Defined<'a>,
    pub uses: Rc<[Use<'a>]>,
    pub is_emitted: bool,
}

#[derive(Default)]
pub struct CallGraph<'a> {
    /// In the order found.
    pub nodes: Vec<Node<'a>>,
    index: HashMap<Defined<'a>, usize>,
    /// The nodes that are compiled even if nothing uses them.
    pub kept: Vec<usize>,
    /// Definitions from which the walk could not start.
    pub failures: Vec<(Fail, Span)>,
}

impl<'a> Defined<'a> {
    pub fn function(self) -> Option<&'a Function<'a>> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    pub fn as_caller(self) -> Caller<'a> {
        match self {
            Self::Function(function) => Caller::Function(function),
            Self::Variable(variable) => Caller::Initializer(variable),
        }
    }
}

impl<'a> Use<'a> {
    pub fn defined(&self) -> Option<Defined<'a>> {
        match self.what {
            Used::Function(function, _) => Some(Defined::Function(function)),
            Used::Variable(variable) => Some(Defined::Variable(variable)),
            Used::Lambda(_) | Used::Construct(_) | Used::Failed(..) => None,
        }
    }

    /// The same, or a lambda that is only created: a compiler checks it, though it may emit nothing for it.
    pub fn checked(&self) -> Option<Defined<'a>> {
        if let Used::Lambda(call) = self.what { Some(Defined::Function(call)) } else { self.defined() }
    }
}

impl<'a> Analysis<'_, 'a> {
    /// Whether other units can name it, so that it is compiled even if this one does not use it.
    pub(super) fn is_exported(&self, function: &'a Function<'a>) -> bool {
        !self.is_declared_internal(function) && !function.has(Specifier::INLINE | Specifier::CONSTEXPR)
    }

    pub(super) fn target(&self, function: &'a Function<'a>) -> Option<FunctionTarget> {
        Some(self.rules.target(self.sema, function).ok()?.target)
    }

    pub(super) fn never_returns(&self, function: &Function) -> bool {
        let attributes = function.syntax().into_iter().flat_map(|syntax| syntax.attributes);
        function.has(Specifier::NORETURN)
            || attributes.into_iter().any(|attribute| attribute_name(self.unit, attribute.at) == b"noreturn")
    }

    /// Whether it runs on the device only if device code reaches it.
    pub(super) fn is_inferred(&self, defined: Defined<'a>) -> bool {
        self.rules
            .caller_target(self.sema, defined.as_caller())
            .is_ok_and(|judged| matches!(judged.cause, Cause::Visible(_)))
    }
}

/// Whether the definition is compiled even if nothing uses it.
fn is_kept(decl: &outline::Decl, analysis: &Analysis) -> bool {
    match &decl.kind {
        _ if decl.template == Templated::Instantiation => {
            analysis.unit.tokens[decl.tokens.start as usize].sym != sym::EXTERN
        }
        _ if decl.template == Templated::Template => false,
        DeclKind::Function(function) => {
            let is_discardable =
                function.typed.has(Specifier::INLINE | Specifier::STATIC | Specifier::CONSTEXPR | Specifier::CONSTEVAL);
            matches!(function.body, Body::Defined { .. } | Body::Defaulted)
                && (!is_discardable || Target::written(&function.typed, analysis.unit).contains(Target::GLOBAL))
        }
        DeclKind::Variable(variable) => {
            !variable.typed.has(Specifier::CONSTEXPR)
                && (variable.initializer.is_some() || !variable.typed.has(Specifier::EXTERN))
        }
        _ => false,
    }
}

impl<'a> CallGraph<'a> {
    pub fn of_unit(analysis: &Analysis<'_, 'a>) -> Self {
        let sources = &analysis.unit.sources;
        Self::new(analysis, |decl| sources.site(analysis.unit.tokens[decl.tokens.start as usize].loc) >= Sources::MAIN)
    }

    /// Also from all that the user's headers define, since a compiler checks what is no template, used or not.
    pub fn of_own_code(analysis: &Analysis<'_, 'a>) -> Self {
        let unit = analysis.unit;
        let is_for_device = |decl: &outline::Decl| {
            decl.function().is_some_and(|function| Target::written(&function.typed, unit).runs_on_device())
        };
        Self::new(analysis, |decl| {
            let owner = unit.sources.owner(unit.tokens[decl.tokens.start as usize].loc);
            let may_count =
                decl.template != Templated::Template && !analysis.rules.regions.is_in_toolkit(decl.tokens.start);
            may_count && (owner == Owner::User || owner == Owner::System && is_for_device(decl))
        })
    }

    /// The walk also starts from the declarations that `is_root` picks.
    pub fn new(analysis: &Analysis<'_, 'a>, is_root: impl Fn(&outline::Decl) -> bool) -> Self {
        let mut graph = Self::default();
        let kept = graph.add_roots(analysis, analysis.sema.syntax.select(|decl| is_kept(decl, analysis)));
        graph.add_roots(
            analysis,
            analysis.sema.syntax.select(|decl| is_root(decl) && decl.template != Templated::Instantiation),
        );
        graph.explore(analysis, 0);
        graph.mark_emitted(analysis, kept.clone());
        graph.kept = kept;
        graph
    }

    /// The index of its node, which is added with all that it leads to if it is new.
    pub fn include(&mut self, analysis: &Analysis<'_, 'a>, defined: Defined<'a>) -> usize {
        let (known, index) = (self.nodes.len(), self.add(defined));
        self.explore(analysis, known);
        index
    }

    /// Depth first from the nodes past `known`, so that an endless chain of instantiations meets its limit before it
    /// can spread.
    fn explore(&mut self, analysis: &Analysis<'_, 'a>, known: usize) {
        let mut open: Vec<usize> = (known..self.nodes.len()).rev().collect();
        while let Some(next) = open.pop() {
            let uses = match self.nodes[next].defined {
                Defined::Function(function) => Uses::of_function(analysis.sema, function),
                Defined::Variable(variable) => Uses::of_variable(analysis.sema, variable),
            };
            let known = self.nodes.len();
            uses.iter().filter_map(Use::checked).for_each(|defined| _ = self.add(defined));
            open.extend((known..self.nodes.len()).rev());
            self.nodes[next].uses = uses.into();
        }
    }

    fn add_roots(&mut self, analysis: &Analysis<'_, 'a>, declarations: Vec<&'a ast::Declaration<'a>>) -> Vec<usize> {
        let mut roots = Vec::new();
        for declaration in declarations {
            match analysis.sema.declared_by(declaration, false) {
                Ok(all) => roots.extend(all.into_iter().map(|defined| self.add(defined))),
                Err(fail) => self.failures.push((fail, declaration.span)),
            }
        }
        roots
    }

    fn add(&mut self, defined: Defined<'a>) -> usize {
        *self.index.entry(defined).or_insert_with(|| {
            self.nodes.push(Node { defined, uses: Rc::default(), is_emitted: false });
            self.nodes.len() - 1
        })
    }

    pub fn position(&self, defined: Defined<'a>) -> Option<usize> {
        self.index.get(&defined).copied()
    }

    /// The kernels, which the device side emits whether or not they are launched.
    pub fn kernels(&self, analysis: &Analysis<'_, 'a>) -> Vec<usize> {
        let is_kernel = |node: &Node<'a>| matches!(node.defined, Defined::Function(function) if analysis.rules.target(analysis.sema, function).is_ok_and(|judged| judged.target == FunctionTarget::Kernel));
        (0..self.nodes.len()).filter(|&index| is_kernel(&self.nodes[index])).collect()
    }

    /// The nodes that `roots` lead to by the uses that `follows` accepts, each with the last step of a shortest way
    /// there: the user's index, and the token of the use.
    pub fn ways(&self, roots: Vec<usize>, follows: impl Fn(&Use<'a>) -> bool) -> BTreeMap<usize, Option<(usize, At)>> {
        let mut ways: BTreeMap<_, _> = roots.iter().map(|&root| (root, None)).collect();
        let mut open = VecDeque::from(roots);
        while let Some(next) = open.pop_front() {
            for used in self.nodes[next].uses.iter().filter(|used| follows(used)) {
                if let Some(index) =
                    used.checked().and_then(|defined| self.position(defined)).filter(|index| !ways.contains_key(index))
                {
                    ways.insert(index, Some((next, used.at)));
                    open.push_back(index);
                }
            }
        }
        ways
    }

    pub fn closure(&self, roots: Vec<usize>, follows: impl Fn(&Use<'a>) -> bool) -> Vec<&Node<'a>> {
        self.ways(roots, follows).into_keys().map(|index| &self.nodes[index]).collect()
    }

    fn mark_emitted(&mut self, analysis: &Analysis<'_, 'a>, mut open: Vec<usize>) {
        let side = analysis.rules.side;
        let runs_here = |defined: Defined<'a>| {
            analysis
                .rules
                .caller_target(analysis.sema, defined.as_caller())
                .map_or(true, |judged| judged.target.runs_on(side))
        };
        open.retain(|&root| runs_here(self.nodes[root].defined) && !analysis.is_inferred(self.nodes[root].defined));
        open.extend(if side == Side::Device { self.kernels(analysis) } else { Vec::new() });
        while let Some(next) = open.pop() {
            if !std::mem::replace(&mut self.nodes[next].is_emitted, true) {
                let used = self.nodes[next]
                    .uses
                    .iter()
                    .filter_map(Use::defined)
                    .filter(|&defined| matches!(defined, Defined::Variable(_)) || runs_here(defined));
                open.extend(used.filter_map(|defined| self.position(defined)));
            }
        }
    }
}
