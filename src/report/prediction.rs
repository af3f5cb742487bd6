//! Which of the user's functions each kernel may run. All instantiations of a template count as one function.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::cuda::{Analysis, CallGraph};
use crate::outline::{Body, Specifier};
use crate::sema::model::{Function, Ty};
use crate::sema::roots::Defined;
use crate::sema::uses::Used;
use crate::source::Owner;
use crate::syntax::ast::{At, FunctionBody};

#[derive(Serialize, Deserialize)]
pub struct Prediction {
    pub functions: Vec<Traced>,
    pub kernels: Vec<Kernel>,
}

/// A function of the user's, reached or not.
#[derive(Serialize, Deserialize)]
pub struct Traced {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// The brace that opens its body.
    #[serde(skip)]
    pub block: At,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    /// Indices of functions.
    pub reaches: BTreeSet<usize>,
    /// How many statements on its way are not resolved.
    pub undecided: usize,
    /// For each parameter that points to a number: `i`, `u` or `f`, and its size.
    pub pointees: Vec<Option<(char, usize)>>,
}

impl<'a> Analysis<'_, 'a> {
    pub(crate) fn prediction(&self) -> Prediction {
        let graph = CallGraph::of_own_code(self);
        let traced = self.traced(&graph);
        let index = |function: &'a Function<'a>| {
            let start = self.body_start(function)?;
            traced.binary_search_by_key(&start, |&(start, _)| start).ok()
        };
        let kernel = |root: usize| {
            let Defined::Function(function) = graph.nodes[root].defined else { return None };
            let nodes = graph.closure(vec![root], |used| used.defined().is_some());
            let functions = nodes.iter().filter_map(|node| node.defined.function());
            let parameters = self.sema.prototype(function).map_or(&[][..], |prototype| prototype.signature.parameters);
            Some(Kernel {
                name: self.sema.function_name(function),
                reaches: functions.filter_map(index).collect(),
                undecided: nodes
                    .iter()
                    .flat_map(|node| node.uses.iter())
                    .filter(|used| matches!(used.what, Used::Failed(..)))
                    .count(),
                pointees: parameters.iter().copied().map(pointee).collect(),
            })
        };
        let kernels = graph.kernels(self).into_iter().filter_map(kernel).collect();
        Prediction { functions: traced.into_iter().map(|(_, function)| function).collect(), kernels }
    }

    /// The user's functions and lambdas whose bodies can take one more statement, by where those start.
    fn traced(&self, graph: &CallGraph<'a>) -> Vec<(At, Traced)> {
        let mut all = BTreeMap::new();
        let mut add = |start: At, block: At, at: At, name: String| {
            if self.rules.owner(at) == Owner::User && !self.rules.regions.is_in_toolkit(at) {
                let place = self.place(at);
                all.insert(start, Traced { name, file: place.file, line: place.line, block });
            }
        };
        // Before C++14, a `constexpr` function has room for one statement.
        let spared = if self.sema.standard < 201402 { Specifier::CONSTEXPR } else { Specifier::CONSTEVAL };
        for decl in self.tree.decls.iter() {
            if let Some(function) = decl.function().filter(|function| !function.typed.has(spared))
                && let Body::Defined { whole, block } = &function.body
            {
                add(whole.start, block.start, decl.name.at, self.tree.qualified_name(decl, &self.unit.sources.names));
            }
        }
        for lambda in
            graph.nodes.iter().filter_map(|node| node.defined.function()).filter(|function| function.is_lambda())
        {
            if let Some(start) = self.body_start(lambda) {
                add(start, start, lambda.at, "(lambda)".into());
            }
        }
        all.into_iter().collect()
    }

    fn body_start(&self, function: &'a Function<'a>) -> Option<At> {
        let syntax = self.sema.function_definition(function).ok()??.function()?;
        if let FunctionBody::Defined(body) = syntax.body { Some(body.span.start) } else { None }
    }
}

fn pointee(parameter: Ty) -> Option<(char, usize)> {
    let pointee = parameter.pointee().filter(|pointee| pointee.is_arithmetic())?.fundamental()?;
    let letter = match pointee {
        _ if pointee.is_floating() => 'f',
        _ if pointee.is_signed() => 'i',
        _ => 'u',
    };
    Some((letter, pointee.size() as usize))
}
