//! Functions that touch the other side: forced ones that call device-only functions, and forced ones that are written
//! `__device__` but called from the host. clang allows both; nvcc checks them in both passes.

use hashbrown::HashSet;

use super::{Builder, Standing};
use crate::cuda::family::says_virtual;
use crate::cuda::site::{Gain, Kind, Reach};
use crate::cuda::{Analysis, Cause, FunctionTarget, Node, Side, Target};
use crate::outline::{Body, Decl, DeclId, NameKind, Specifier};
use crate::sema::model::Function;
use crate::sema::uses::{How, Use, Used};
use crate::source::{Owner, sym};
use crate::syntax::ast::{ExprKind, Span};

impl<'a> Builder<'_, 'a> {
    pub(super) fn find_crossings(&mut self) {
        let (index, side) = (self.index, self.analysis.rules.side);
        let mut crossing: Vec<_> =
            self.program.overloads.unchecked.iter().filter_map(|&at| index.function_at(at)).collect();
        let mut device_templates = HashSet::new();
        if self.analysis.unit.has_regions() {
            self.add_pushed();
            let run_by_host = self.run_by_host();
            crossing.extend(self.callers_of_device(&run_by_host, &mut device_templates));
        }
        crossing.extend(self.shared_virtuals());
        for id in crossing {
            let decl = &index.tree.decls[id];
            let stays_on_host =
                decl.name.kind == NameKind::Destructor && !index.unit.forcing.infers && !index.is_forced(decl);
            if side == Side::Device && stays_on_host && index.written_on(decl).is_empty() {
                self.gain(id, Gain::Family);
            } else if side == Side::Device {
                self.reach_declaration(id);
            } else if device_templates.contains(&id) {
                self.gain(id, Gain::DeviceTemplate);
            } else {
                let relatives = index.family(&index.tree.decls[id]);
                relatives.into_iter().chain([id]).for_each(|id| self.gain(id, Gain::Unchecked));
            }
        }
        if side == Side::Host {
            self.add_device_calls();
            self.add_intrinsics();
        }
    }

    fn add_pushed(&mut self) {
        let index = self.index;
        for &id in index.own.iter().filter(|_| !index.unit.forcing.pushed.is_empty()) {
            let Some((decl, function)) = index.function(id) else { continue };
            if Target::written(&function.typed, index.unit).is_empty() && index.written_on(decl) == Target::DEVICE {
                self.gain(id, Gain::Pushed);
            }
        }
    }

    fn is_forced(&self, function: &'a Function<'a>) -> bool {
        self.standing(function) == Standing::Lowered(Gain::Forced) && !function.is_lambda()
    }

    /// The forced function that the node is, or is a lambda in.
    fn forced_around(&self, node: &Node<'a>) -> Option<&'a Function<'a>> {
        node.defined.function()?.nest().last().filter(|outermost| self.is_forced(outermost))
    }

    /// The declarations of the forced functions that the host's own code leads to. Those that need it gain `__host__`.
    fn run_by_host(&mut self) -> HashSet<DeclId> {
        let is_hosts = |function: &'a Function<'a>| {
            !self.is_forced(function)
                && !self.is_written_device_only(function)
                && !function.is_lambda()
                && !function.is_defaulted()
        };
        let roots = (0..self.graph.nodes.len()).filter(|&node| self.function_of(node).is_none_or(is_hosts));
        let follows = |used: &Use<'a>| match used.what {
            Used::Function(callee, _) => self.is_forced(callee) || !self.is_written_device_only(callee),
            _ => false,
        };
        let run = self.graph.closure(roots.collect(), follows).into_iter().filter_map(|node| node.defined.function());
        let (mut all, run) = (HashSet::new(), run.filter(|function| self.is_forced(function)).collect::<Vec<_>>());
        for function in run {
            let declarations = self.declarations(function);
            if self.is_written_device_only(function) {
                declarations.iter().for_each(|&id| self.gain(id, Gain::Host));
            }
            all.extend(declarations);
        }
        all
    }

    /// The declarations of the forced functions that nvcc takes for the host's, and that call device-only ones. nvcc
    /// checks a template's own calls with no instantiation, so there the names decide.
    fn callers_of_device(&self, run_by_host: &HashSet<DeclId>, templates: &mut HashSet<DeclId>) -> Vec<DeclId> {
        let index = self.index;
        let is_device_only = |id: DeclId, templates: &HashSet<DeclId>| {
            let decl = &index.tree.decls[id];
            templates.contains(&id)
                || index.written_on(decl) == Target::DEVICE && !(index.is_forced(decl) && run_by_host.contains(&id))
        };
        let names_device_function = |decl: &Decl, templates: &HashSet<DeclId>| {
            let Some(Body::Defined { whole, .. }) = decl.function().map(|function| &function.body) else {
                return false;
            };
            index.unit.tokens[whole.start as usize..whole.end as usize].windows(2).any(|pair| {
                let mut meanings = index.named(pair[0].sym).iter().peekable();
                let is_called = |id: &DeclId| {
                    pair[1].sym == sym::L_PAREN
                        || pair[1].sym == sym::LESS && index.is_templated(&index.tree.decls[*id])
                };
                meanings.peek().is_some() && meanings.all(|id| is_called(id) && is_device_only(*id, templates))
            })
        };
        let is_open = |&id: &DeclId| {
            let decl = &index.tree.decls[id];
            index.is_forced(decl) && index.is_templated(decl) && !is_device_only(id, &HashSet::new())
        };
        let (open, mut all): (Vec<_>, _) = (index.own.iter().copied().filter(is_open).collect(), HashSet::new());
        loop {
            let fresh: Vec<_> = open
                .iter()
                .copied()
                .filter(|id| !all.contains(id) && names_device_function(&index.tree.decls[*id], templates))
                .collect();
            if fresh.is_empty() {
                break;
            }
            for id in fresh.into_iter().flat_map(|id| self.redeclarations_by_name(id)) {
                let decl = &index.tree.decls[id];
                all.insert(id);
                templates.extend(
                    (!run_by_host.contains(&id) && index.written_on(decl).is_empty() && !says_virtual(decl))
                        .then_some(id),
                );
            }
        }
        for node in &self.graph.nodes {
            let Some(caller) = self.forced_around(node) else { continue };
            let is_device_call = |used: &Use<'a>| match used.what {
                Used::Function(callee, how)
                    if how != How::Vtable && (self.is_written_device_only(callee) || !templates.is_empty()) =>
                {
                    index.function_at(callee.at).is_some_and(|id| !callee.is_lambda() && is_device_only(id, templates))
                }
                _ => false,
            };
            if node.uses.iter().any(is_device_call) {
                all.extend(
                    self.declarations(caller)
                        .into_iter()
                        .filter(|&id| templates.contains(&id) || !is_device_only(id, templates)),
                );
            }
        }
        all.into_iter().collect()
    }

    /// A definition, and the mere declarations of its name in its scope.
    fn redeclarations_by_name(&self, id: DeclId) -> Vec<DeclId> {
        let (index, decl) = (self.index, &self.index.tree.decls[id]);
        let is_declaration = |&other: &DeclId| {
            index.function(other).is_some_and(|(other, function)| {
                other.scope == decl.scope && function.body == Body::None && index.is_templated(other)
            })
        };
        index.named(decl.name.sym).iter().copied().filter(is_declaration).chain([id]).collect()
    }

    /// The virtual functions with no written target that may have one, in a family with one that is written host-device.
    /// A destructor overrides whatever its target.
    fn shared_virtuals(&self) -> Vec<DeclId> {
        let index = self.index;
        let is_destructor = |decl: &Decl| decl.name.kind == NameKind::Destructor;
        let decls =
            index.own.iter().map(|&id| &index.tree.decls[id]).filter(|decl| self.is_opted_in || is_destructor(decl));
        let written = decls.filter(|decl| index.written_on(decl) == Target::HOST | Target::DEVICE);
        let is_open = |&id: &DeclId| {
            index.function(id).is_some_and(|(decl, function)| {
                let may_be_both =
                    index.unit.forcing.infers || index.is_forced(decl) || function.typed.has(Specifier::CONSTEXPR);
                let has_code = !matches!(function.body, Body::Defaulted | Body::Deleted);
                index.written_on(decl).is_empty()
                    && (self.is_opted_in && may_be_both || is_destructor(decl) && has_code)
            })
        };
        written.flat_map(|decl| index.family(decl)).filter(is_open).collect()
    }

    /// nvcc gives the host compiler no declaration of the intrinsics, so a forced function cannot even name one.
    fn add_intrinsics(&mut self) {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let mut sites = Vec::new();
        for node in self.graph.nodes.iter().filter(|node| unit.has_regions() && !node.is_emitted) {
            if self.forced_around(node).is_none() {
                continue;
            }
            for used in node.uses.iter() {
                if let Used::Function(callee, How::Call) = used.what
                    && rules.regions.is_in_toolkit(callee.at)
                    && self.is_written_device_only(callee)
                    && self.definition(callee).is_none()
                    && let Some(ExprKind::Call(name, _)) = used.expr.and_then(|expr| Some(expr.syntax?.kind))
                    && let Ok(result) = sema.result_type(callee)
                {
                    sites.push(self.site(Kind::DeviceIntrinsic(sema.show_type(result)), used.written, name.span));
                }
            }
        }
        sites.into_iter().for_each(|site| self.add(site));
    }

    /// nvcc lets a template call a `__device__` function from the host, where the program then exits.
    fn add_device_calls(&mut self) {
        let Analysis { sema, rules, .. } = self.analysis;
        let roots = self.graph.kept.iter().copied().filter(|&node| self.graph.nodes[node].is_emitted).collect();
        let runs_on_host = |function: &'a Function<'a>| {
            self.analysis.target(function).is_some_and(|target| target.runs_on(Side::Host))
        };
        let follows = |used: &Use<'a>| {
            !used.is_dead
                && matches!(used.what, Used::Function(callee, how) if how != How::Vtable && runs_on_host(callee))
        };
        let ways = self.graph.ways(roots, follows);
        let mut sites = Vec::new();
        for (&node, &way) in &ways {
            let is_host_only = |caller: &'a Function<'a>| {
                rules.regions.owner(caller.at) == Owner::User
                    && self.analysis.target(caller) == Some(FunctionTarget::Host)
            };
            if !self.function_of(node).is_some_and(is_host_only) {
                continue;
            }
            for used in self.graph.nodes[node].uses.iter().filter(|used| !used.is_dead && !used.is_folded) {
                let Used::Function(callee, How::Call | How::VirtualCall(_)) = used.what else { continue };
                let is_device = rules
                    .target(sema, callee)
                    .is_ok_and(|judged| (judged.target, judged.cause) == (FunctionTarget::Device, Cause::Written));
                // nvcc takes declarations for the host and for the device as one function of both.
                let has_host_form = || {
                    sema.namesakes(callee).map_or(true, |all| {
                        all.iter().filter_map(|site| site.function()).any(|own| rules.written_on(own) != Target::DEVICE)
                    })
                };
                if is_device && rules.regions.is_in_program(callee.at) && !callee.is_lambda() && !has_host_form() {
                    let kind = Kind::DeviceCall { callee: sema.function_name(callee), declared_at: callee.at };
                    let callers = std::iter::successors(way, |(caller, _)| ways[caller]).map(|(_, at)| at).collect();
                    sites.push(crate::cuda::site::Site {
                        callers,
                        reach: Reach::Direct,
                        ..self.site(kind, used.at, Span::token(used.at))
                    });
                }
            }
        }
        sites.into_iter().for_each(|site| self.add(site));
    }
}
