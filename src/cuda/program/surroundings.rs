//! What a lambda or the body of a kernel loop names of the scopes around it: variables, constants and `this`.
//!
//! It is read from the text, so it holds for the instantiations that the resolver has not seen too.

use super::Builder;
use crate::cuda::site::{Local, Sort, TemplateArgument, This};
use crate::sema::model::{Class, Entity, Env, KernelLoop, ScopeKind, Storage, Ty, Variable};
use crate::sema::uses::{Construct, Consumer, Use, Used};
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
        let Some(lambda) = class.closure().map(|closure| closure.syntax) else { return Surroundings::default() };
        let (syntax, body) = (&self.analysis.sema.syntax, body_of(lambda));
        let mut reader = Reader {
            builder: self,
            class,
            lambda,
            body,
            nested: Span::default(),
            this: This::default(),
            uses_this: false,
            decltypes: Vec::new(),
            around: Surroundings::default(),
        };
        let span = Span { start: class.at, end: body.end };
        let expr = syntax.allocate(ast::Expr { kind: ExprKind::Lambda(lambda), at: class.at, span });
        Walk::new(syntax).expr(expr, &mut |node, walk| reader.visit(node, walk));
        reader.finish()
    }

    /// A constant needs no capture if only its value is used ([basic.def.odr]).
    fn needs_capture(&self, class: &'a Class<'a>, variable: &'a Variable<'a>) -> bool {
        if !self.analysis.is_constant(variable) {
            return true;
        }
        let is_scalar = self.analysis.sema.variable_type(variable).is_ok_and(Ty::is_scalar);
        // A kernel loop declares a scalar one again, and so has an object for it.
        let is_repeated = class.kernel_loop().is_some() && is_scalar;
        let needs_object = |used: &Use<'a>| {
            matches!(used.what, Used::Construct(Construct::InLambda(Some(own))) if own.at == variable.at)
                && !used.is_folded
                && !(is_scalar && matches!(used.consumer, Consumer::Value))
        };
        !is_repeated
            && (variable.storage == Storage::Static
                || self.calls_within(class).any(|node| node.uses.iter().any(needs_object)))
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

/// One walk over a lambda.
struct Reader<'r, 'b, 'a> {
    builder: &'r Builder<'b, 'a>,
    class: &'a Class<'a>,
    lambda: &'a ast::Lambda<'a>,
    body: Span,
    /// The last lambda that stands directly in this one.
    nested: Span,
    this: This,
    /// The body names a member.
    uses_this: bool,
    /// Each `decltype` of a name from outside.
    decltypes: Vec<(Span, Symbol)>,
    around: Surroundings<'a>,
}

impl<'a> Reader<'_, '_, 'a> {
    fn visit(&mut self, node: Node<'a>, walk: &Walk) {
        match node {
            Node::Name(name) if name.is_qualified() || !name.identifier().is_some_and(|own| walk.declares(own)) => {
                self.name(name, walk.is_evaluated())
            }
            Node::Expr(&ast::Expr { kind: ExprKind::Lambda(lambda), at, span }) => {
                if at != self.class.at && !self.nested.contains(at) {
                    self.nested = span;
                }
                self.captures(lambda, at == self.class.at, walk);
            }
            Node::Expr(&ast::Expr { kind: ExprKind::This, at, .. }) => self.this.keywords.push(at),
            Node::Type(&ast::Type::Decltype(&ast::Expr { kind: ExprKind::Name(name), span, .. }))
                if !name.is_qualified() =>
            {
                let outer = name.identifier().filter(|&own| !walk.declares(own));
                self.decltypes.extend(outer.map(|own| ((span.start - 2..span.end + 1).into(), own)))
            }
            Node::Statement(&ast::Statement { kind: StatementKind::Return(Some(value)), span })
                if !self.nested.contains(span.start) =>
            {
                self.around.returns_value |= !matches!(
                    value.without_parentheses().kind,
                    ExprKind::Cast(_, ast::Type::Fundamental(ast::Fundamental::Void), _)
                )
            }
            _ => {}
        }
    }

    /// `is_outermost` says that the lambda is the one that is being read.
    fn captures(&mut self, lambda: &'a ast::Lambda<'a>, is_outermost: bool, walk: &Walk) {
        for capture in lambda.captures.iter().filter(|capture| capture.initializer.end().is_none()) {
            match (capture.name, capture.by) {
                (sym::THIS, CaptureBy::Copy) if is_outermost => {
                    self.this.copy = Some(Span { start: capture.at - 1, end: capture.at + 1 })
                }
                (sym::THIS, CaptureBy::Copy) => self.around.is_entangled = true,
                (sym::THIS, CaptureBy::Reference) => self.this.captures.push(capture.at),
                (name, _) if !walk.declares(name) => {
                    self.name(self.builder.analysis.sema.syntax.plain_name(name, capture.at), true)
                }
                _ => {}
            }
        }
    }

    fn is_written(&self, name: Symbol) -> bool {
        self.lambda.captures.iter().any(|capture| capture.name == name)
    }

    /// One that the lambda does not declare.
    fn name(&mut self, name: &'a ast::Name<'a>, is_evaluated: bool) {
        let (sema, is_in_body) = (self.builder.analysis.sema, self.body.contains(name.at));
        let Ok(Some(found)) = sema.meaning_around(self.class, name, !is_in_body) else { return };
        let (variables, is_pack) = match &found.entity {
            Entity::Variable(variable) => (std::slice::from_ref(variable), false),
            Entity::Variables(pack) => (*pack, true),
            entity => {
                let counts = is_evaluated || matches!(entity, Entity::Function(_));
                if counts && sema.is_member_of_this(self.class, found) == Ok(true) {
                    self.this.members.push(name.span.start);
                    self.uses_this |= is_evaluated && is_in_body;
                }
                return;
            }
        };
        let Some(name) = name.identifier().filter(|_| is_evaluated && !name.is_qualified()) else { return };
        let local = Local { name, is_pack, is_implicit: is_in_body && !self.is_written(name) };
        if is_pack && self.around.packs.iter().all(|known| known.name != name) {
            self.around.packs.push(local);
        }
        variables.iter().for_each(|variable| self.variable(variable, local, is_in_body));
    }

    /// The closure holds it only if the body names it.
    fn variable(&mut self, variable: &'a Variable<'a>, local: Local, is_in_body: bool) {
        let analysis = self.builder.analysis;
        let is_local = match self.class.kernel_loop() {
            Some(checked) => analysis.loop_takes(checked, variable),
            None => variable.storage != Storage::Static,
        };
        if !is_local {
            return;
        }
        if is_in_body && !self.builder.needs_capture(self.class, variable) {
            let is_new = !self.around.constants.contains(&local.name) && !self.is_written(local.name);
            let is_scalar = analysis.sema.variable_type(variable).is_ok_and(Ty::is_scalar);
            return self.around.constants.extend((is_new && is_scalar).then_some(local.name));
        }
        match self.around.variables.iter_mut().find(|known| known.0 == variable) {
            Some((_, known, is_held)) => {
                known.is_implicit |= local.is_implicit;
                *is_held |= is_in_body;
            }
            None => self.around.variables.push((variable, local, is_in_body)),
        }
    }

    fn finish(self) -> Surroundings<'a> {
        let spells_this = self.this.keywords.iter().chain(&self.this.captures).any(|&at| self.body.contains(at));
        let is_implicit = (self.uses_this || spells_this) && !self.is_written(sym::THIS);
        let (this, mut around) = (This { is_implicit, ..self.this }, self.around);
        let has_this =
            this.copy.is_some() || [&this.captures, &this.keywords, &this.members].iter().any(|all| !all.is_empty());
        around.this = has_this.then_some(this);
        let locals = around.locals();
        for (span, name) in self.decltypes {
            let local = locals.iter().find(|local| local.name == name);
            let is_provided = |own: &KernelLoop| own.own_variables().any(|own| own.name == name);
            around.is_entangled |= local.is_some_and(|local| local.is_pack);
            if local.is_some() || self.class.kernel_loop().is_some_and(is_provided) {
                around.declared_types.push((span, name));
            }
        }
        around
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
