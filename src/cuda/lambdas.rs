//! Plain lambdas that the device runs but that stand in no device function. clang takes them as they are.
//!
//! nvcc needs a written target, and of a lambda that is handed to a kernel it asks more: see [`Limit`]. Such a
//! lambda is found among the kernel's template arguments, which both passes must see alike.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::{Analysis, CallGraph, FunctionTarget, Side};
use crate::outline::{Cursor, Tokens};
use crate::sema::model::{Arg, Class, ClassOrigin, Entity, Function, Home, Ty, flatten};
use crate::source::{Symbol, sym};
use crate::syntax::ast::{self, Access, At, CaptureBy, FunctionBody, Initializer, Key};

#[derive(Debug)]
pub struct HostLambda {
    pub tokens: Tokens,
    /// The brace that opens its body.
    pub block: At,
    /// None unless it is handed to a kernel.
    pub launch: Option<Launched>,
}

#[derive(Debug)]
pub struct Launched {
    /// The gravest one that it passes.
    pub limit: Option<Limit>,
    /// The members around it that are not public, by the tokens of their names.
    pub enclosed_by: Vec<(At, Access)>,
    /// None if it cannot be written as a class.
    pub functor: Option<Functor>,
}

/// What nvcc refuses of an extended lambda, from mild to grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    /// It is generic or has an init-capture, which only a `__device__` lambda may.
    DeviceOnly,
    InConstructor,
    DeducedResult,
    InGenericLambda,
    LocalType,
    NoFunction,
    ByReference,
}

/// What the lambda takes from around it, so that it can stand at namespace scope.
#[derive(Debug, Default)]
pub struct Functor {
    /// The first token of the declaration at namespace scope that holds the lambda.
    pub before: At,
    pub types: Vec<Symbol>,
    /// With the tokens of the initializer, for an init-capture.
    pub captures: Vec<(Symbol, Option<Tokens>)>,
    /// Its parameter list and its trailing return type, as written; either may be empty.
    pub parameters: Tokens,
    pub result: Tokens,
    pub is_mutable: bool,
}

impl HostLambda {
    pub(super) fn find<'a>(analysis: &Analysis<'_, 'a>, graph: &CallGraph<'a>) -> Vec<Self> {
        let mut launched = HashSet::new();
        for kernel in graph.kernels(analysis).into_iter().filter_map(|index| graph.nodes[index].defined.function()) {
            kernel.specializes().into_iter().for_each(|(_, arguments)| add_arguments(arguments, &mut launched));
        }
        let mut all = BTreeMap::new();
        for class in launched.into_iter().filter(|class| analysis.is_host_lambda(class)) {
            all.extend(Self::new(class).map(|lambda| (class.at, Self { launch: analysis.launched(class), ..lambda })));
        }
        let run = graph.nodes.iter().filter(|node| node.is_emitted && analysis.rules.side == Side::Device);
        for class in run.filter_map(|node| node.defined.function()?.class()) {
            if analysis.is_host_lambda(class) && parents(class).next().is_none() && !all.contains_key(&class.at) {
                all.extend(Self::new(class).map(|lambda| (class.at, lambda)));
            }
        }
        all.into_values().collect()
    }

    fn new(class: &Class) -> Option<Self> {
        let FunctionBody::Defined(body) = class.closure()?.syntax.function.body else { return None };
        Some(Self { tokens: class.at..body.span.end, block: body.span.start, launch: None })
    }
}

fn add_arguments<'a>(arguments: &'a [Arg<'a>], classes: &mut HashSet<&'a Class<'a>>) {
    flatten(arguments).filter_map(Arg::ty).for_each(|ty| add_type(ty, classes));
}

/// Adds the classes that are part of the type's name, and those that a lambda among them captures.
fn add_type<'a>(ty: Ty<'a>, classes: &mut HashSet<&'a Class<'a>>) {
    let inner = std::iter::successors(Some(ty), |ty| ty.pointee().or(ty.referent()).or(ty.element())).last();
    let nest = std::iter::successors(inner.and_then(Ty::class), |class| class.home.class());
    for class in nest.filter(|class| classes.insert(class)).collect::<Vec<_>>() {
        crate::with_stack(|| {
            class.specializes().into_iter().for_each(|(_, arguments)| add_arguments(arguments, classes));
            let captures = class.closure().into_iter().flat_map(|closure| closure.captures);
            captures.filter(|capture| capture.variable.is_some()).for_each(|capture| add_type(capture.ty, classes));
        });
    }
}

/// The functions and lambdas whose bodies hold the class, innermost first.
fn parents<'a>(class: &'a Class<'a>) -> impl Iterator<Item = &'a Function<'a>> {
    std::iter::successors(class.env.function(), |inner| inner.class().filter(|_| inner.is_lambda())?.env.function())
}

impl<'a> Analysis<'_, 'a> {
    fn is_host_lambda(&self, class: &'a Class<'a>) -> bool {
        let is_device_only = |parent| {
            let target = self.rules.target(self.sema, parent).map(|judged| judged.target);
            matches!(target, Ok(FunctionTarget::Device | FunctionTarget::Kernel))
        };
        class.closure().is_some_and(|closure| self.rules.written(closure.syntax.function.attributes).is_empty())
            && !self.rules.regions.is_in_toolkit(class.at)
            && !parents(class).any(is_device_only)
    }

    fn launched(&self, class: &'a Class<'a>) -> Option<Launched> {
        let (closure, parent) = (class.closure()?, parents(class).last());
        let syntax = closure.syntax;
        let is_local =
            |ty: Ty| ty.innermost().class().is_some_and(|class| class.home == Home::Block && class.closure().is_none());
        let is_deduced =
            |parent: &ast::Function| matches!(parent.prototype.result, ast::Type::Auto | ast::Type::DecltypeAuto);
        let has_initializer = |capture: &ast::Capture| !matches!(capture.initializer, Initializer::None);
        let limits = [
            (Limit::DeviceOnly, syntax.head.is_some() || syntax.captures.iter().any(has_initializer)),
            (
                Limit::InConstructor,
                parent.is_some_and(|parent| matches!(parent.key, Key::Constructor | Key::Destructor)),
            ),
            (Limit::DeducedResult, parent.and_then(Function::syntax).is_some_and(is_deduced)),
            (Limit::InGenericLambda, parents(class).any(|outer| outer.is_lambda() && outer.specializes().is_some())),
            (Limit::LocalType, closure.captures.iter().any(|capture| is_local(capture.ty))),
            (Limit::NoFunction, parent.is_none_or(Function::is_lambda)),
            (Limit::ByReference, closure.captures.iter().any(|capture| capture.ty.is_reference())),
        ];
        let limit = limits.into_iter().filter_map(|(limit, holds)| holds.then_some(limit)).max();
        let nest = std::iter::successors(parent.and_then(Function::class), |class| class.home.class());
        let sites = nest.filter_map(|class| {
            if let ClassOrigin::Declared(sites) = class.origin { sites.first().copied() } else { None }
        });
        let members = parent.and_then(|parent| parent.site).into_iter().chain(sites);
        let closed = members.filter(|site| site.declaration.access != Access::Public);
        let enclosed_by = closed.filter_map(|site| Some((site.name()?.at, site.declaration.access))).collect();
        let functor =
            self.functor(class).filter(|_| limit < Some(Limit::LocalType) || limit == Some(Limit::NoFunction));
        Some(Launched { limit, enclosed_by, functor })
    }

    fn functor(&self, class: &'a Class<'a>) -> Option<Functor> {
        let (closure, lambda) = (class.closure()?, HostLambda::new(class)?);
        let (syntax, cursor) =
            (closure.syntax, Cursor::new(&self.unit.tokens, self.tree, Default::default(), class.at));
        let holder = *self.sema.syntax.select(|decl| decl.tokens.contains(&class.at)).last()?;
        let after_captures = cursor.partner(class.at) + 1;
        let has_parameters = cursor.sym_at(after_captures) == sym::L_PAREN;
        let parameters =
            after_captures..if has_parameters { cursor.partner(after_captures) + 1 } else { after_captures };
        let arrow = (parameters.end..lambda.block).find(|&at| cursor.sym_at(at) == sym::ARROW);
        let mut functor = Functor {
            before: holder.span.start,
            result: arrow.unwrap_or(lambda.block)..lambda.block,
            is_mutable: syntax.function.specifiers.contains(ast::Specifier::MUTABLE),
            parameters,
            ..Functor::default()
        };
        let own = syntax.function.prototype.parameters;
        let has_packs =
            own.iter().any(|own| own.packs.is_some()) || syntax.captures.iter().any(|capture| capture.packs.is_some());
        if has_packs
            || cursor.sym_at(after_captures) == sym::LESS
            || lambda.tokens.clone().any(|at| cursor.sym_at(at) == sym::THIS)
        {
            return None;
        }
        for capture in syntax.captures.iter().filter(|capture| capture.by == CaptureBy::Copy) {
            if let Initializer::Copy(value) = capture.initializer {
                functor.captures.push((capture.name, Some(value.span.start..value.span.end)));
            }
        }
        let span = ast::Span { start: after_captures, end: lambda.tokens.end };
        for (name, entity) in self.sema.names_beyond(span, class.env, holder.namespace).ok()? {
            match entity {
                _ if own.iter().any(|own| own.name == name)
                    || functor.captures.iter().any(|capture| capture.0 == name) => {}
                Entity::Variable(variable)
                    if closure.captures.iter().any(|capture| capture.variable == Some(variable)) =>
                {
                    functor.captures.push((name, None))
                }
                Entity::Alias(_) | Entity::Argument(Arg::Type(_)) => functor.types.push(name),
                _ => return None,
            }
        }
        Some(functor)
    }
}
