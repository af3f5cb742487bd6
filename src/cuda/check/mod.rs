//! The host/device rules, one file for each group. Each reports what clang would, on one side.
//!
//! Invariant: what the resolver leaves undecided is never a finding.

mod banned;
mod captures;
mod declarations;
mod emitted;
mod host_only;
mod ill_formed;
mod initializers;
mod kernels;
mod loops;
mod plugins;
mod references;
mod refusals;
mod variables;

use emitted::Emitted;
pub use ill_formed::{NO_VIABLE_TARGET, SYNTAX};
pub use references::WRONG_SIDE_CALL;
pub use refusals::merged;
pub(super) use refusals::{KERNEL_INSTANCE, KERNEL_LAYOUT};

use super::site::{Kind, Reach};
use super::{Action, Analysis, CallGraph, DeviceProgram, FunctionTarget, Index, Interface, Node, Options, Side};
use crate::diag::{self, Severity};
use crate::sema::model::{Fail, Function};
use crate::sema::roots::Defined;
use crate::sema::uses::{Use, Used};
use crate::source::Owner;
use crate::syntax::ast::{At, Span};

/// A rule's one definition. Messages, options and the manual all read it.
#[derive(Debug)]
pub struct Rule {
    /// Stable, as in `-Wno-NAME`.
    pub name: &'static str,
    pub severity: Severity,
    /// What it reports, in a sentence.
    pub summary: &'static str,
    /// How to fix the fault.
    pub help: &'static str,
}

pub const RULES: &[&Rule] = &[
    &references::WRONG_SIDE_CALL,
    &references::DEVICE_IO,
    &ill_formed::NO_VIABLE_TARGET,
    &ill_formed::ILL_FORMED,
    &ill_formed::SYNTAX,
    &ill_formed::LIMIT,
    &declarations::CONFLICTING_TARGETS,
    &declarations::SPECIALIZATION_TARGET,
    &declarations::GUIDE_TARGET,
    &declarations::REDEFINITION,
    &kernels::KERNEL_DECLARATION,
    &kernels::KERNEL_LAUNCH,
    &kernels::KERNEL_PARAMETER,
    &variables::HOST_VARIABLE,
    &variables::MEMORY_SPACE,
    &variables::DEVICE_MEMORY_ON_HOST,
    &variables::HOST_ARRAY_LAUNCH,
    &host_only::HOST_ONLY_TYPE,
    &refusals::HOST_OBJECT_LAUNCH,
    &refusals::KERNEL_LAYOUT,
    &refusals::KERNEL_INSTANCE,
    &initializers::DEVICE_INITIALIZER,
    &captures::REFERENCE_CAPTURE,
    &captures::THIS_CAPTURE,
    &banned::DEVICE_EXCEPTION,
    &banned::VARIABLE_LENGTH_ARRAY,
    &refusals::CAUGHT_TRAP,
    &banned::WRONG_SIDE_ASM,
    &refusals::UNSUPPORTED_ON_DEVICE,
    &loops::LOOP_CLAUSE,
    &loops::LOOP_DEPTH,
    &loops::LOOP_NEST,
    &loops::LOOP_COUNTED,
    &loops::LOOP_RECTANGULAR,
    &loops::LOOP_JUMP,
    &loops::LOOP_WRITE,
    &loops::LOOP_REDUCTION,
    &loops::LOOP_CONTAINER,
    &loops::TRANSFER,
    &plugins::PLUGIN_ERROR,
    &plugins::PLUGIN_WARNING,
];

impl Rule {
    const fn error(name: &'static str, summary: &'static str, help: &'static str) -> Self {
        Self { name, severity: Severity::Error, summary, help }
    }

    const fn warning(name: &'static str, summary: &'static str, help: &'static str) -> Self {
        Self { name, severity: Severity::Warning, summary, help }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RuleSet {
    /// All that clang reports
    #[default]
    Clang,
    /// What the build would refuse: no rules on declarations, and nothing behind a constant condition
    Build,
}

pub struct Finding {
    pub rule: &'static Rule,
    /// The index of a token.
    pub at: At,
    pub message: String,
    pub notes: Vec<(At, String)>,
}

#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    /// The first token of each piece of code that could not be checked, and why.
    pub undecided: Vec<(At, Fail)>,
    /// To compare with the other side's.
    pub interface: Interface,
}

struct Checker<'c, 'a> {
    analysis: &'c Analysis<'c, 'a>,
    graph: &'c CallGraph<'a>,
    emitted: Emitted,
    set: RuleSet,
    side: Side,
    /// The names that `#pragma hdpp host_only` has been given.
    host_only: Vec<String>,
    /// The user's code that is ill-formed for a reason which is not certain by itself.
    doubts: Vec<(Fail, Span)>,
    checked: Checked,
}

/// A function whose body is being checked.
#[derive(Clone, Copy)]
struct Within<'a> {
    function: &'a Function<'a>,
    target: FunctionTarget,
    /// Its node, if this side compiles it.
    emitted: Option<usize>,
    /// It is a template with its parameters left open.
    is_pattern: bool,
}

impl Within<'_> {
    /// Whether it is written for the device alone, so that some faults count even if it is never compiled.
    fn is_device_only(self) -> bool {
        matches!(self.target, FunctionTarget::Device | FunctionTarget::Kernel)
    }
}

impl<'a> Analysis<'_, 'a> {
    /// It must be the first question that the analysis is asked.
    pub fn check(&self, set: RuleSet, options: Options) -> Checked {
        self.rules.is_lenient.set(set == RuleSet::Build);
        self.sema.checks_assertions.set(set == RuleSet::Clang);
        let graph = CallGraph::of_own_code(self);
        let emitted = Emitted::new(self, &graph, set);
        let mut checker = Checker {
            analysis: self,
            graph: &graph,
            emitted,
            set,
            side: self.rules.side,
            host_only: host_only::names(self.unit),
            doubts: Vec::new(),
            checked: Checked::default(),
        };
        checker.check_brackets();
        graph.failures.iter().for_each(|&(fail, span)| checker.check_failure(fail, span, false));
        graph.nodes.iter().enumerate().for_each(|(index, node)| checker.check_node(node, Some(index)));
        if set == RuleSet::Clang {
            checker.check_declarations();
        }
        checker.check_resolutions();
        let mut checked = checker.checked;
        if set == RuleSet::Build || self.unit.forcing.supplies() || self.unit.forcing.transfers {
            self.check_program(graph, set, options, &mut checked);
        } else {
            checked.interface.add_kernels(self, &graph);
        }
        checked.findings.sort_by_key(|finding| (finding.at, finding.rule.name));
        checked.findings.dedup_by(|a, b| {
            a.at == b.at && a.rule.name == b.rule.name && (a.message == b.message || !a.rule.name.starts_with("plugin"))
        });
        checked.undecided.sort_by_key(|&(at, _)| at);
        checked.undecided.dedup_by_key(|&mut (at, _)| at);
        checked
    }

    /// What the build would say. With clang's rules, only what those cannot know: what becomes of a `try`, and the
    /// faults of kernel loops and transfers.
    fn check_program(&self, graph: CallGraph<'a>, set: RuleSet, options: Options, checked: &mut Checked) {
        let index = Index::new(self.unit, self.tree);
        let program = DeviceProgram::of_graph(self, &index, graph, options, &|_| true);
        // The build refuses some undecided code, but it may have the declarations that are missing here.
        let is_partial = options.lacks_toolkit || diag::has_errors(&self.unit.diagnostics);
        let is_reported = |site: &&super::site::Site| match (&site.kind, site.action(&options)) {
            (&Kind::Try { may_catch_trap, .. }, _) => may_catch_trap,
            _ if is_partial && site.is_conjectural => false,
            (Kind::LoopFault(..), _) if !site.is_conjectural => true,
            (Kind::TransferFault(_), _) => true,
            (Kind::HostObject { .. }, _) if self.unit.kernel_pragma(site.at).is_some() => true,
            (_, Action::RefuseIfLive) if site.is_conjectural => false,
            (_, Action::RefuseIfLive | Action::Refuse | Action::Warn) => {
                (set == RuleSet::Build || self.unit.forcing.supplies() && self.rules.side == Side::Device)
                    && site.reach >= Reach::Exported
            }
            (_, Action::Keep | Action::Edit | Action::Trap) => false,
        };
        let sites = program.sites.iter().filter(is_reported);
        checked.findings.extend(merged(sites.map(|site| site.finding(&index, &site.callers)).collect()));
        checked.interface = program.interface;
    }
}

impl<'a> Checker<'_, 'a> {
    fn check_node(&mut self, node: &Node<'a>, index: Option<usize>) {
        let Analysis { sema, rules, .. } = self.analysis;
        let function = match node.defined {
            Defined::Function(function) => function,
            Defined::Variable(variable) => {
                self.check_memory_space(None, variable);
                return node
                    .uses
                    .iter()
                    .for_each(|used| self.check_use_failure(used, variable.env.get().is_templated()));
            }
        };
        let Ok(judged) = rules.target(sema, function) else { return };
        let within = Within {
            function,
            // A loop's body is not held to the rules for a kernel's declaration.
            target: if function.kernel_loop().is_some() { FunctionTarget::HostDevice } else { judged.target },
            emitted: index.filter(|&index| self.emitted.has(index)),
            is_pattern: index.is_none(),
        };
        self.check_kernel(within);
        self.check_parameters(within);
        self.show_to_plugins(within);
        self.check_captures(within, &node.uses);
        let gaps =
            node.uses.iter().filter_map(|used| if let Used::Failed(_, span) = used.what { Some(span) } else { None });
        let gaps: Vec<Span> = gaps.collect();
        let is_sure =
            |used: &Use| matches!(used.what, Used::Failed(..)) || !gaps.iter().any(|gap| gap.contains(used.at));
        let counts = |used: &&Use| (self.set == RuleSet::Clang || !used.is_dead) && is_sure(used);
        for used in node.uses.iter().filter(counts).collect::<Vec<_>>() {
            self.check_use_failure(used, function.env.is_templated());
            self.check_launch(within, used);
            self.check_host_access(within, used);
            // For a build, the device program has these.
            if self.set == RuleSet::Clang {
                self.check_variable(within, used);
                if !self.has_program() || within.is_device_only() && within.emitted.is_none() {
                    self.check_reference(within, used);
                    self.check_banned(within, used);
                }
            }
            self.check_host_only(within, used);
            self.check_abstract(within, used);
        }
    }

    /// With `--infer` or `--force`, clang's rules do not say what device code may use. The device program does.
    fn has_program(&self) -> bool {
        self.side == Side::Device && self.analysis.unit.forcing.supplies()
    }

    /// Whether the token is the user's own, and not a system header's or the toolkit's.
    fn is_own(&self, at: At) -> bool {
        self.analysis.rules.regions.owner(at) == Owner::User
    }

    fn name(&self, function: &'a Function<'a>) -> String {
        self.analysis.sema.function_name(function)
    }

    fn report(&mut self, rule: &'static Rule, at: At, message: String, notes: Vec<(At, String)>) {
        self.checked.findings.push(Finding { rule, at, message, notes });
    }

    /// Reports a fault in a body, with the calls that lead there if it is compiled.
    fn report_in(
        &mut self,
        within: Within<'a>,
        rule: &'static Rule,
        at: At,
        message: String,
        mut notes: Vec<(At, String)>,
    ) {
        for (caller, call) in within.emitted.into_iter().flat_map(|index| self.emitted.callers(index)) {
            if let Defined::Function(caller) = self.graph.nodes[caller].defined {
                notes.push((call, format!("called by `{}`", self.name(caller))));
            }
        }
        self.report(rule, at, message, notes);
    }

    /// Whether a fault of device code counts in this function, on this side.
    fn is_device_code(&self, within: Within<'a>) -> bool {
        self.side == Side::Device && (within.emitted.is_some() || within.is_device_only() && self.set == RuleSet::Clang)
    }
}

impl FunctionTarget {
    /// As it is written in a declaration.
    fn spelling(self) -> &'static str {
        match self {
            Self::Host => "`__host__`",
            Self::Device => "`__device__`",
            Self::HostDevice => "`__host__ __device__`",
            Self::Kernel => "`__global__`",
            Self::Invalid => "for neither side",
        }
    }
}
