//! Where `--expt-relaxed-constexpr` is not enough.
//!
//! An instantiation that does not meet the demands of [dcl.constexpr] is silently not `constexpr`, and nor is such a lambda.
//! nvcc then takes it for a host function, and drops its call.

use hashbrown::HashSet;

use crate::cuda::{Analysis, CallGraph, Node};
use crate::sema::model::{Function, Site, Ty};
use crate::sema::uses::{Construct, Used};
use crate::syntax::ast::{At, Key};

/// The names, in all their declarations, of the templates of which a kernel reaches such an instantiation, and the
/// starts of such lambdas.
pub fn lapsed<'a>(analysis: &Analysis<'_, 'a>) -> HashSet<At> {
    let (sema, graph) = (analysis.sema, CallGraph::of_own_code(analysis));
    let is_unfit = |ty: Ty<'a>| ty.innermost().class().is_some() && sema.is_literal(ty) == Ok(false);
    let has_lapsed = |node: &Node<'a>, function: &'a Function<'a>| {
        let parameters = sema.prototype(function).map_or(&[][..], |own| own.signature.parameters);
        let is_initializer = |callee: &Function| function.key == Key::Constructor && callee.key == Key::Constructor;
        parameters.iter().copied().chain(sema.result_type(function)).any(is_unfit)
            || node.uses.iter().any(|used| match used.what {
                Used::Construct(Construct::Local(local)) => sema.variable_type(local).is_ok_and(is_unfit),
                Used::Function(callee, _) => is_initializer(callee) && sema.is_constexpr(callee) == Ok(false),
                _ => false,
            })
    };
    let mut names = HashSet::new();
    for node in graph.closure(graph.kernels(analysis), |_| true) {
        let may_lapse = |function: &&Function| function.env.is_templated() || function.is_lambda();
        if let Some(function) = node.defined.function().filter(may_lapse).filter(|own| has_lapsed(node, own)) {
            let definition = sema.function_definition(function).unwrap_or_default();
            let sites = sema.declarations(function).unwrap_or_default().iter().chain(&definition);
            names.extend(sites.filter_map(Site::name).map(|name| name.at).chain([function.at]));
        }
    }
    names
}
