//! Lambdas that nvcc would not compile for the device, or would not let into the name of a kernel.
//!
//! Such a lambda stays a lambda, and moves into a host-device member of a local class, from which it has its target.
//! That member cannot see the variables around it, so it gets the ones that the lambda names (`surroundings`). The capture
//! default becomes a list of them, since the host's compiler and nvcc must lay the closure out alike.
//!
//! Invariant: both passes find the same launched lambdas, since they go by the kernels' template arguments alone.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::classes::{Classes, add_arguments, add_type, is_closed, parents};
use super::surroundings::{body_of, template_arguments_in};
use super::{Builder, Standing};
use crate::cuda::site::{Closure, ClosureFault, Kind, Place, Reach};
use crate::cuda::{Analysis, FunctionTarget, Side, Target};
use crate::sema::model::{Class, Function, Home, ScopeKind};
use crate::sema::uses::{Construct, Used};
use crate::source::sym;
use crate::syntax::ast::{self, Access, At, CaptureBy, Key, Span};

impl<'a> Builder<'_, 'a> {
    pub(super) fn find_launched_closures(&mut self) {
        for (index, node) in self.graph.nodes.iter().enumerate() {
            let closure = node.defined.function().filter(|function| function.is_lambda()).and_then(Function::class);
            closure.into_iter().for_each(|class| self.lambdas.entry(class.at).or_default().push(index));
        }
        let mut classes = Classes::new();
        for kernel in self.kernels() {
            kernel.specializes().into_iter().for_each(|(_, arguments)| add_arguments(arguments, &mut classes));
        }
        let mut open: Vec<_> = classes.iter().copied().chain(self.loops()).collect();
        while let Some(class) = open.pop() {
            if (self.is_of_host_code(class) || class.kernel_loop().is_some()) && self.launched.insert(class) {
                let mut held = Classes::new();
                self.captured_types(class).into_iter().for_each(|(_, ty)| add_type(ty, &mut held));
                let members: Vec<_> =
                    held.iter().flat_map(|&class| self.classes_in(self.analysis.sema.class_type(class))).collect();
                open.extend(held.into_iter().chain(members));
            }
        }
    }

    pub(super) fn is_of_host_code(&self, class: &'a Class<'a>) -> bool {
        class.closure().is_some()
            && !self.analysis.rules.regions.is_in_toolkit(class.at)
            && !parents(class).any(|parent| !parent.is_lambda() && self.is_written_device_only(parent))
    }

    /// Whether plain nvcc takes the lambda, with the targets `written`, as one of its *extended* ones.
    fn is_extended(&self, class: &'a Class<'a>, lambda: &ast::Lambda, written: Target) -> bool {
        let Some(parent) = parents(class).last().filter(|parent| !parent.is_lambda()) else { return false };
        let is_hidden = |class: &Class| class.home == Home::Block && class.closure().is_none() || is_closed(class);
        let mut named = self.classes_naming(parent);
        let captured = self.captured_types(class);
        captured.iter().for_each(|&(_, ty)| add_type(ty, &mut named));
        let is_deduced =
            |parent: &ast::Function| matches!(parent.prototype.result, ast::Type::Auto | ast::Type::DecltypeAuto);
        let is_device_only =
            lambda.head.is_some() || lambda.captures.iter().any(|capture| capture.initializer.end().is_some());
        let faults = [
            !self.options.extended_lambda || !written.contains(Target::DEVICE),
            is_device_only && written.contains(Target::HOST),
            matches!(parent.key, Key::Constructor | Key::Destructor),
            parent.syntax().is_some_and(is_deduced)
                || parent.site.is_some_and(|site| site.declaration.access != Access::Public),
            parents(class)
                .any(|outer| outer.is_lambda() && (outer.specializes().is_some() || self.is_written_for_device(outer))),
            named.iter().any(|class| is_hidden(class)),
            captured.iter().any(|(_, ty)| ty.is_reference())
                || self.surroundings(class).locals().iter().any(|local| local.is_pack),
        ];
        !faults.contains(&true)
    }

    /// Adds the sites of the lambdas, outer ones first.
    pub(super) fn add_closures(&mut self) {
        let mut by_text: BTreeMap<At, Vec<&'a Class<'a>>> = BTreeMap::new();
        let called = self.graph.nodes.iter().filter_map(|node| node.defined.function()?.class());
        let made = self.graph.nodes.iter().flat_map(|node| node.uses.iter()).filter_map(|used| match used.what {
            Used::Construct(Construct::Object(ty)) => ty.class(),
            _ => None,
        });
        let mut named = Classes::new();
        for arguments in self.launched.iter().flat_map(|class| class.env.template_arguments()) {
            add_arguments(arguments, &mut named);
        }
        named.retain(|class| self.is_of_host_code(class));
        for class in called.chain(made).chain(self.launched.iter().chain(&named).chain(&self.offers.crossing).copied())
        {
            if class.closure().is_some() && !self.analysis.rules.regions.is_in_toolkit(class.at) {
                by_text.entry(class.at).or_default().push(class);
            }
        }
        let (mut moved, mut wrapped) = (Vec::<Span>::new(), Vec::<Span>::new());
        for (at, classes) in by_text {
            let (class, launched) = (classes[0], classes.iter().copied().find(|class| self.launched.contains(*class)));
            let Some(lambda) = class.closure().map(|closure| closure.syntax) else { continue };
            if class.kernel_loop().is_some() {
                self.add_loop(&classes, wrapped.iter().any(|outer| outer.contains(at)));
                moved.push(body_of(lambda));
                wrapped.push(body_of(lambda));
                continue;
            }
            let span = Span { start: at, end: body_of(lambda).end };
            let written = self.analysis.rules.written(lambda.function.attributes);
            let is_written = !written.is_empty();
            let is_taken = if self.is_of_host_code(class) && parents(class).next().is_some() {
                classes.iter().all(|class| self.is_extended(class, lambda, written))
            } else {
                self.options.extended_lambda && launched.is_none()
            };
            if is_written && is_taken {
                continue;
            }
            self.add_lambda_targets(lambda);
            let has_target = moved.iter().any(|outer| outer.contains(at)) || self.inherits_target(class);
            let is_reached =
                self.lambdas.get(&at).is_some_and(|nodes| nodes.iter().any(|&node| self.reach_of(node) > Reach::None));
            let is_relaxed =
                self.options.relaxed_constexpr && self.analysis.sema.standard >= 201703 && !self.is_opted_in;
            let runs_on_device = launched.is_some() || !has_target && (is_written || is_reached && !is_relaxed);
            let is_named = launched.is_some() || classes.iter().any(|class| named.contains(*class));
            let is_crossing = classes.iter().any(|class| self.offers.crossing.contains(*class))
                && self.closure_fault(class, is_named).is_none();
            if runs_on_device || is_named || is_crossing {
                let runs_on_device = runs_on_device || is_crossing && has_target;
                let is_nested = wrapped.iter().any(|outer| outer.contains(at));
                moved.extend(runs_on_device.then_some(span));
                wrapped.push(span);
                let is_converted = classes.iter().any(|class| self.offers.converted.contains(*class));
                let lacks = if is_written || is_nested { Target::empty() } else { self.lacking(&classes, lambda) };
                let known =
                    Closure { runs_on_device, lacks, is_nested, is_crossing, is_converted, ..Closure::default() };
                self.add_closure(launched.unwrap_or(class), span, is_named, known);
            }
        }
    }

    /// The host cannot ask for the deduced result of a lambda that is only `__device__`.
    fn lacking(&self, classes: &[&'a Class<'a>], lambda: &ast::Lambda) -> Target {
        let takes = |target| classes.iter().all(|class| self.is_extended(class, lambda, target));
        if takes(Target::HOST | Target::DEVICE) && !self.is_device_only(classes[0]) {
            Target::HOST | Target::DEVICE
        } else if takes(Target::DEVICE)
            && (lambda.function.prototype.is_trailing || !self.surroundings(classes[0]).returns_value)
        {
            Target::DEVICE
        } else {
            Target::empty()
        }
    }

    /// nvcc gives a lambda the target of the function that it stands in.
    fn inherits_target(&self, class: &'a Class<'a>) -> bool {
        let is_for_device =
            |parent: &'a Function<'a>| self.standing(parent) == Standing::Written || self.has_compiled_text(parent);
        parents(class).last().is_some_and(|parent| !parent.is_lambda() && is_for_device(parent))
    }

    fn add_lambda_targets(&mut self, lambda: &ast::Lambda) {
        for attribute in lambda.function.attributes {
            if !self.analysis.rules.written(std::slice::from_ref(attribute)).is_empty() {
                self.add_at(Kind::LambdaTarget, attribute.at);
            }
        }
    }

    /// Whether the host cannot compile the lambda's body.
    pub(super) fn is_device_only(&self, class: &'a Class<'a>) -> bool {
        let rules = self.analysis.rules;
        let is_device_call = |used: &crate::sema::uses::Use<'a>| match used.what {
            Used::Function(callee, _) => {
                self.is_written_device_only(callee) && self.analysis.target(callee) == Some(FunctionTarget::Device)
            }
            Used::Construct(Construct::Local(variable)) => rules.is_device_variable(variable),
            _ => false,
        };
        self.calls_within(class).any(|node| node.uses.iter().any(is_device_call))
    }

    fn closure_fault(&self, class: &'a Class<'a>, is_named: bool) -> Option<ClosureFault> {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let (lambda, around) = (class.closure()?.syntax, self.surroundings(class));
        let captured = if self.launched.contains(class) && !unit.forcing.is_managed {
            self.captured_types(class)
        } else {
            Vec::new()
        };
        match captured.iter().find_map(|(variable, ty)| variable.filter(|_| ty.is_reference())) {
            Some(variable) => Some(ClosureFault::ByReference(sema.variable_name(variable))),
            None if sema.standard < 201402 => Some(ClosureFault::Cxx11),
            None if class.env.frames().any(|scope| matches!(scope.kind, ScopeKind::Element(..))) => {
                Some(ClosureFault::Expanded)
            }
            None if around.is_entangled => Some(ClosureFault::Entangled),
            None if rules.side == Side::Host
                && self.is_device_only(class)
                && around.returns_value
                && !lambda.function.prototype.is_trailing
                && self.spelled_result(class).is_none() =>
            {
                Some(ClosureFault::DeducedResult)
            }
            None => {
                (is_named && self.options.is_rewritten && class.env.is_templated()).then_some(ClosureFault::Templated)
            }
        }
    }

    /// `known` says where it runs and what `--managed` needs of it.
    fn add_closure(&mut self, class: &'a Class<'a>, span: Span, is_named: bool, known: Closure) {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let (Some(closure), around) = (class.closure(), self.surroundings(class)) else { return };
        let (lambda, is_launched) = (closure.syntax, self.launched.contains(class));
        let is_device_only = rules.side == Side::Host && self.is_device_only(class);
        if let Some(fault) = self.closure_fault(class, is_named) {
            return self.add(self.site(Kind::UnfitClosure(fault), class.at, span));
        }
        if is_launched {
            let names = self.captured_types(class).into_iter().map(|(variable, ty)| {
                format!(
                    "{} {}",
                    sema.show_type(ty),
                    variable.map_or("this".into(), |variable| sema.variable_name(variable))
                )
            });
            self.program.interface.add_closure(self.analysis, class, self.index.identity(span.start), names.collect());
        }
        let holder = self
            .index
            .holder(class.at, |decl| decl.variable().is_some() || decl.function().is_some())
            .map(|id| &self.index.tree.decls[id]);
        let has_this = class.env.frames().any(|scope| matches!(scope.kind, ScopeKind::This(_)));
        // Only one that stays where it is has the same name in both passes.
        let makes_it = |node: usize| self.graph.nodes[node].uses.iter().any(|used| used.written == class.at);
        let is_made_on_device = || (0..self.graph.nodes.len()).any(|node| self.is_compiled(node) && makes_it(node));
        let may_move = || !is_named && (!known.is_crossing || rules.side == Side::Device && is_made_on_device());
        let place = match (class.env.function(), holder) {
            (None, Some(decl)) if may_move() && (has_this || decl.function().is_some()) => Place::Before {
                declaration: decl.tokens.start,
                is_member: self.index.tree.scopes[self.index.tree.scopes.enclosing(decl.context)].kind
                    == crate::outline::ScopeKind::Class
                    && decl.name.qualifier == crate::outline::Qualifier::None,
                is_static: decl.function().is_some(),
            },
            (None, _) if !has_this => Place::Namespace,
            _ => Place::Function,
        };
        if matches!(place, Place::Before { .. }) && rules.side == Side::Host {
            return;
        }
        let result = (around.returns_value && !lambda.function.prototype.is_trailing)
            .then(|| self.spelled_result(class))
            .flatten();
        let closure = Closure {
            place,
            arguments: is_named.then(|| template_arguments_in(class.env)),
            is_emitted: self.emitted.contains(&class.at)
                || is_launched && unit.forcing.is_managed && rules.side == Side::Host,
            is_stateless: around.locals().is_empty()
                && lambda
                    .captures
                    .iter()
                    .all(|capture| capture.name == sym::THIS && capture.by == CaptureBy::Reference),
            constants: around
                .constants
                .iter()
                .copied()
                .filter(|&name| around.locals().iter().all(|own| own.name != name))
                .collect(),
            locals: around.locals(),
            default: lambda.default.map(|_| (class.at + 1, !lambda.captures.is_empty())),
            is_by_reference: lambda.default == Some(CaptureBy::Reference),
            this: around.this,
            declared_types: around.declared_types,
            body: body_of(lambda),
            host_result: is_device_only.then(|| result.unwrap_or_default()),
            ..known
        };
        self.add(self.site(Kind::Closure(Box::new(closure)), class.at, span));
    }

    /// The type that the lambda returns, if that is one fundamental type in all its instantiations.
    fn spelled_result(&self, class: &'a Class<'a>) -> Option<String> {
        let sema = self.analysis.sema;
        let calls = self.lambdas.get(&class.at)?.iter().filter_map(|&node| self.function_of(node));
        let results: HashSet<_> =
            calls.map(|call| sema.result_type(call).ok().filter(|ty| ty.fundamental().is_some())).collect();
        results.iter().next().copied().flatten().filter(|_| results.len() == 1).map(|ty| sema.show_type(ty))
    }
}
