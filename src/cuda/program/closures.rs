//! Lambdas that nvcc would not compile for the device, or would not let into the name of a kernel.
//!
//! Such a lambda stays a lambda, and moves into a host-device member of a local class, from which it has its target.
//! That member cannot see the variables around it, so this finds the ones that the lambda names. The capture default
//! becomes a list of them, since the host's compiler and nvcc must lay the closure out alike.
//!
//! Invariant: both passes find the same launched lambdas, since they go by the kernels' template arguments alone.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::classes::is_closed;
use super::classes::{Classes, add_arguments, add_type, parents};
use super::{Builder, Standing};
use crate::cuda::site::{Closure, ClosureFault, Kind, Local, Place, Reach, Sort, TemplateArgument, This};
use crate::cuda::{Analysis, FunctionTarget, Side, Target};
use crate::sema::model::{Class, Entity, Env, Function, Home, ScopeKind, Storage, Ty, Variable};
use crate::sema::uses::{Construct, Consumer, Used};
use crate::source::sym;
use crate::syntax::ast::{self, Access, At, CaptureBy, ExprKind, FunctionBody, Key, Span, StatementKind};
use crate::syntax::walk::{Node, Walk};

/// What a lambda names of the scopes around it.
#[derive(Default)]
pub struct Surroundings<'a> {
    /// In the order in which they are first named, each with whether the closure holds it.
    pub variables: Vec<(&'a Variable<'a>, Local, bool)>,
    /// The packs among them, which may be empty here and not in another instantiation.
    packs: Vec<Local>,
    pub constants: Vec<crate::source::Symbol>,
    pub this: Option<This>,
    pub declared_types: Vec<(Span, crate::source::Symbol)>,
    is_entangled: bool,
    returns_value: bool,
}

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

    /// What the closure holds, each by the name of its capture.
    pub(super) fn captured_types(&self, class: &'a Class<'a>) -> Vec<(Option<&'a Variable<'a>>, Ty<'a>)> {
        let (Some(closure), around) = (class.closure(), self.surroundings(class)) else { return Vec::new() };
        let is_written =
            |variable: &Variable| closure.syntax.captures.iter().any(|written| written.name == variable.name);
        let is_held = |variable: Option<&'a Variable<'a>>| match variable {
            Some(variable) => {
                is_written(variable) || around.variables.iter().any(|&(own, _, is_held)| own == variable && is_held)
            }
            None => around
                .this
                .as_ref()
                .is_some_and(|this| this.is_implicit || this.copy.is_some() || !this.captures.is_empty()),
        };
        let held = closure.captures.iter().filter(|capture| is_held(capture.variable));
        let statics = around.variables.iter().map(|own| own.0).filter(|own| own.storage == Storage::Static);
        let statics = statics.filter_map(|own| Some((Some(own), self.analysis.sema.variable_type(own).ok()?)));
        held.map(|capture| (capture.variable, capture.ty)).chain(statics).collect()
    }

    /// The nodes of the call operators of all closure types with this one's text, and of the lambdas in them.
    pub(super) fn calls_within(&self, class: &'a Class<'a>) -> impl Iterator<Item = &crate::cuda::Node<'a>> {
        let body = class.closure().map_or(Span::default(), |closure| body_of(closure.syntax));
        let texts = self.lambdas.range(class.at..body.end).flat_map(|(_, nodes)| nodes);
        texts.map(|&node| &self.graph.nodes[node])
    }

    /// A constant needs no capture if only its value is used ([basic.def.odr]).
    fn needs_capture(&self, class: &'a Class<'a>, variable: &'a Variable<'a>) -> bool {
        let sema = self.analysis.sema;
        let is_constant = self.analysis.is_constant(variable);
        // A kernel loop declares a scalar one again, and so has an object for it.
        let is_repeated = class.kernel_loop().is_some() && sema.variable_type(variable).is_ok_and(Ty::is_scalar);
        !is_constant || !is_repeated && variable.storage == Storage::Static || !is_repeated && self.calls_within(class).flat_map(|node| node.uses.iter()).any(|used| {
            matches!(used.what, Used::Construct(Construct::InLambda(Some(own))) if own.at == variable.at)
                && !used.is_folded
                && !matches!(used.consumer, Consumer::Value if sema.variable_type(variable).is_ok_and(Ty::is_scalar))
        })
    }

    pub(super) fn surroundings(&self, class: &'a Class<'a>) -> Surroundings<'a> {
        let (sema, mut around) = (self.analysis.sema, Surroundings::default());
        let Some(lambda) = class.closure().map(|closure| closure.syntax) else { return around };
        let (body, mut this, mut inner) = (body_of(lambda), This::default(), Span::default());
        let is_written = |name| lambda.captures.iter().any(|capture| capture.name == name);
        let mut uses_this = false;
        let mut meet = |name: &'a ast::Name<'a>, is_evaluated: bool, around: &mut Surroundings<'a>, this: &mut This| {
            let Ok(Some(found)) = sema.meaning_around(class, name, !body.contains(name.at)) else { return };
            let variables = match found.entity {
                Entity::Variable(variable) => vec![variable],
                Entity::Variables(pack) => pack.to_vec(),
                _ if is_evaluated || matches!(found.entity, Entity::Function(_)) => {
                    if sema.is_member_of_this(class, found) == Ok(true) {
                        this.members.push(name.span.start);
                        uses_this |= is_evaluated && body.contains(name.at);
                    }
                    return;
                }
                _ => return,
            };
            let Some(identifier) = name.identifier().filter(|_| is_evaluated && !name.is_qualified()) else { return };
            let is_pack = matches!(found.entity, Entity::Variables(_));
            let is_local = |variable: &&'a Variable<'a>| match class.kernel_loop() {
                Some(checked) => self.analysis.loop_takes(checked, variable),
                None => variable.storage != Storage::Static,
            };
            let is_held = body.contains(name.at);
            let is_needed = |variable: &'a Variable<'a>| !body.contains(name.at) || self.needs_capture(class, variable);
            let local =
                Local { name: identifier, is_pack, is_implicit: body.contains(name.at) && !is_written(identifier) };
            around
                .packs
                .extend((is_pack && !around.packs.iter().any(|known| known.name == identifier)).then_some(local));
            for variable in variables.iter().copied().filter(is_local) {
                if !is_needed(variable) {
                    let is_new = !around.constants.contains(&identifier) && !is_written(identifier);
                    let is_scalar = sema.variable_type(variable).is_ok_and(Ty::is_scalar);
                    around.constants.extend((is_new && is_scalar).then_some(identifier));
                    continue;
                }
                match around.variables.iter_mut().find(|known| known.0 == variable) {
                    Some(known) => {
                        (known.1.is_implicit, known.2) = (known.1.is_implicit || local.is_implicit, known.2 || is_held)
                    }
                    None => around.variables.push((variable, local, is_held)),
                }
            }
        };
        let mut decltypes = Vec::new();
        let expr = sema.syntax.allocate(ast::Expr {
            kind: ExprKind::Lambda(lambda),
            at: class.at,
            span: Span { start: class.at, end: body.end },
        });
        Walk::new(&sema.syntax).expr(expr, &mut |node, walk| match node {
            Node::Name(name) if name.is_qualified() || !name.identifier().is_some_and(|own| walk.declares(own)) => {
                meet(name, walk.is_evaluated(), &mut around, &mut this)
            }
            Node::Expr(&ast::Expr { kind: ExprKind::Lambda(nested), at, span }) => {
                inner = if at == class.at || inner.contains(at) { inner } else { span };
                for capture in nested.captures.iter().filter(|capture| capture.initializer.end().is_none()) {
                    match (capture.name, capture.by) {
                        (sym::THIS, CaptureBy::Copy) if at == class.at => {
                            this.copy = Some(Span { start: capture.at - 1, end: capture.at + 1 })
                        }
                        (sym::THIS, CaptureBy::Copy) => around.is_entangled = true,
                        (sym::THIS, CaptureBy::Reference) => this.captures.push(capture.at),
                        (name, _) if !walk.declares(name) => {
                            meet(sema.syntax.plain_name(name, capture.at), true, &mut around, &mut this)
                        }
                        _ => {}
                    }
                }
            }
            Node::Expr(&ast::Expr { kind: ExprKind::This, at, .. }) => this.keywords.push(at),
            Node::Type(&ast::Type::Decltype(&ast::Expr { kind: ExprKind::Name(name), span, .. }))
                if !name.is_qualified() =>
            {
                decltypes.extend(
                    name.identifier()
                        .filter(|&own| !walk.declares(own))
                        .map(|own| ((span.start - 2..span.end + 1).into(), own)),
                )
            }
            Node::Statement(&ast::Statement { kind: StatementKind::Return(Some(value)), span })
                if !inner.contains(span.start) =>
            {
                around.returns_value |= !matches!(
                    value.without_parentheses().kind,
                    ExprKind::Cast(_, ast::Type::Fundamental(ast::Fundamental::Void), _)
                )
            }
            _ => {}
        });
        uses_this |= this.keywords.iter().chain(&this.captures).any(|&at| body.contains(at));
        this.is_implicit = uses_this && !is_written(sym::THIS);
        let has_this =
            this.copy.is_some() || [&this.captures, &this.keywords, &this.members].iter().any(|all| !all.is_empty());
        around.this = has_this.then_some(this);
        let locals = around.locals();
        for (span, name) in decltypes {
            let local = locals.iter().find(|local| local.name == name);
            let is_provided = |own: &crate::sema::model::KernelLoop| own.own_variables().any(|own| own.name == name);
            around.is_entangled |= local.is_some_and(|local| local.is_pack);
            around
                .declared_types
                .extend((local.is_some() || class.kernel_loop().is_some_and(is_provided)).then_some((span, name)));
        }
        around
    }

    /// Whether plain nvcc takes the lambda, as one of its *extended* ones if need be.
    fn is_extended(&self, class: &'a Class<'a>, lambda: &ast::Lambda) -> bool {
        let _sema = self.analysis.sema;
        let written = self.analysis.rules.written(lambda.function.attributes);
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
            let is_written = !self.analysis.rules.written(lambda.function.attributes).is_empty();
            let is_taken = if self.is_of_host_code(class) && parents(class).next().is_some() {
                classes.iter().all(|class| self.is_extended(class, lambda))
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
                let known = Closure { runs_on_device, is_nested, is_crossing, is_converted, ..Closure::default() };
                self.add_closure(launched.unwrap_or(class), span, is_named, known);
            }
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

impl Surroundings<'_> {
    pub fn locals(&self) -> Vec<Local> {
        let mut all: Vec<Local> = Vec::new();
        for local in self.variables.iter().map(|&(_, local, _)| local).chain(self.packs.iter().copied()) {
            all.extend((!all.iter().any(|known| known.name == local.name)).then_some(local));
        }
        all
    }
}

fn body_of(lambda: &ast::Lambda) -> Span {
    if let FunctionBody::Defined(body) = lambda.function.body { body.span } else { Span::default() }
}

/// The template parameters in scope. A parameter of type `auto` stands for the one that it invents.
pub fn template_arguments_in(env: Env) -> Vec<TemplateArgument> {
    let mut all = Vec::new();
    for scope in env.frames() {
        match scope.kind {
            ScopeKind::Template(parameters, _) => {
                let named = parameters.iter().filter(|own| own.name != sym::EMPTY && !ast::is_invented(own.name));
                all.extend(named.map(|own| {
                    let sort = match own.kind {
                        ast::TemplateParameterKind::Type(_) => Sort::Type,
                        ast::TemplateParameterKind::Value(..) => Sort::Value,
                        ast::TemplateParameterKind::Template(_) => Sort::Template,
                    };
                    TemplateArgument { name: own.name, sort, is_pack: own.is_pack }
                }))
            }
            ScopeKind::Function(function)
                if function.site.is_some_and(|site| site.parameters().iter().any(|own| ast::is_invented(own.name))) =>
            {
                let parameters = function.syntax().map_or(&[][..], |syntax| syntax.prototype.parameters);
                let named = parameters.iter().filter(|own| own.name != sym::EMPTY);
                all.extend(named.map(|own| TemplateArgument {
                    name: own.name,
                    sort: Sort::TypeOf,
                    is_pack: own.packs.is_some(),
                }))
            }
            _ => {}
        }
    }
    all
}
