//! What a lambda or the body of a kernel loop names of the scopes around it: variables, constants and `this`.
//!
//! It is read from the text, so it holds for the instantiations that the resolver has not seen too.

use super::Builder;
use crate::cuda::site::{Local, Sort, TemplateArgument, This};
use crate::sema::model::{Class, Entity, Env, ScopeKind, Storage, Ty, Variable};
use crate::sema::uses::{Construct, Consumer, Used};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{self, CaptureBy, ExprKind, FunctionBody, Span, StatementKind};
use crate::syntax::walk::{Node, Walk};

/// What a lambda names of the scopes around it.
#[derive(Default)]
pub struct Surroundings<'a> {
    /// In the order in which they are first named, each with whether the closure holds it.
    pub variables: Vec<(&'a Variable<'a>, Local, bool)>,
    /// The packs among them, which may be empty here and not in another instantiation.
    packs: Vec<Local>,
    pub constants: Vec<Symbol>,
    pub this: Option<This>,
    pub declared_types: Vec<(Span, Symbol)>,
    pub is_entangled: bool,
    pub returns_value: bool,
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

impl<'a> Builder<'_, 'a> {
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
}

pub fn body_of(lambda: &ast::Lambda) -> Span {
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
