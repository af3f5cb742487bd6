//! Plain lambdas of host code that the device runs.
//!
//! One that is handed to a kernel becomes one of nvcc's extended lambdas, in both passes. Where nvcc refuses
//! that, it becomes a class template at namespace scope, whose fields are its captures.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::attributes::{DEVICE, HOST_DEVICE};
use super::{Options, Plan};
use crate::cuda::{Functor, HostLambda, Limit, Program};
use crate::diag::Diagnostic;
use crate::outline::{DeclKind, Tokens};
use crate::source::sym;
use crate::syntax::ast::Access;

/// What keeps nvcc from taking a lambda, and what to change.
fn describe(limit: Option<Limit>) -> (&'static str, &'static str) {
    const MOVE: &str = "move it into an ordinary function, and capture only local variables";
    match limit {
        None | Some(Limit::DeviceOnly) => ("needs `--extended-lambda`", "give that flag to `hdpp rewrite` and to nvcc"),
        Some(Limit::InConstructor) => ("stands in a constructor or destructor", MOVE),
        Some(Limit::DeducedResult) => ("stands in a function with a deduced return type", "spell out that type"),
        Some(Limit::InGenericLambda) => ("stands in a generic lambda", MOVE),
        Some(Limit::NoFunction) => ("stands in no function", MOVE),
        Some(Limit::LocalType) => ("captures a value of a local class", "define that class at namespace scope"),
        Some(Limit::ByReference) => {
            ("captures by reference", "capture by copy: the device cannot read the host's stack")
        }
    }
}

pub(super) fn lower(program: &Program, lambdas: &[HostLambda], options: &Options, plan: &mut Plan) {
    let mut opened = Vec::new();
    for lambda in lambdas {
        let at = lambda.tokens.start;
        let Some(launched) = &lambda.launch else {
            // With that flag, nvcc already takes it for a `constexpr` function.
            if !options.relaxed_constexpr || program.compilation.cplusplus < 201703 {
                annotate(program, lambda, HOST_DEVICE, options, plan);
            }
            continue;
        };
        (plan.wants_audit, plan.has_lambdas) = (true, true);
        let may_extend = options.extended_lambda || !options.spare_implementation;
        match (launched.limit, &launched.functor) {
            (None, _) if may_extend => annotate(program, lambda, HOST_DEVICE, options, plan),
            (_, Some(functor))
                if !lambdas.iter().any(|other| lambda.tokens.contains(&other.block) && other.block != lambda.block) =>
            {
                hoist(program, lambda, functor, plan);
                continue;
            }
            (Some(Limit::DeviceOnly), _) if may_extend => annotate(program, lambda, DEVICE, options, plan),
            (limit, _) => {
                let (what, help) = describe(limit);
                let loc = program.unit.tokens[at as usize].loc;
                let error =
                    Diagnostic::error(loc, format!("nvcc cannot hand this lambda to a kernel, since it {what}"));
                plan.errors.push(error.with_note(loc, help));
            }
        }
        opened.extend(launched.enclosed_by.iter().filter(|member| !opened.contains(*member)).collect::<Vec<_>>());
    }
    opened.into_iter().for_each(|(name, access)| make_public(program, name, access, plan));
}

fn annotate(program: &Program, lambda: &HostLambda, target: &str, options: &Options, plan: &mut Plan) {
    let at = lambda.tokens.start;
    plan.wants_extended_lambda = true;
    if options.extended_lambda {
        plan.edits.insert_after(program.cursor_in_function(at).partner(at), target);
        plan.edits.explain(at, "this lambda gains a target: the device runs it");
    }
}

/// nvcc takes the address of the function around an extended lambda.
fn make_public(program: &Program, name: u32, access: Access, plan: &mut Plan) {
    let Some(decl) = program.tree.decls.iter().find(|decl| decl.name.at == name) else { return };
    let has_semicolon =
        matches!(decl.kind, DeclKind::Class(_)) && program.unit.tokens[decl.tokens.end as usize].sym == sym::SEMI;
    let tokens = decl.tokens.start..decl.tokens.end + u32::from(has_semicolon);
    plan.edits.wrap(tokens, "public:", if access == Access::Private { "private:" } else { "protected:" });
    plan.edits.explain(name, "this member becomes public, or nvcc would refuse the lambda in it");
}

fn hoist(program: &Program, lambda: &HostLambda, functor: &Functor, plan: &mut Plan) {
    let (at, names) = (lambda.tokens.start, &program.unit.sources.names);
    let spell = |tokens: &Tokens| program.unit.spell(tokens.clone());
    let list = |items: Vec<String>| items.join(", ");
    // Both passes must give it one name, and their tokens have different indices.
    let place = program.unit.sources.presumed(program.unit.sources.site(program.unit.tokens[at as usize].loc));
    let text = (names.get(place.name), place.line, place.column, spell(&(at..lambda.block)));
    let class = format!("__hdpp_lambda_{:x}", FixedState::default().hash_one(text) as u32);
    let types: Vec<String> = functor.types.iter().map(|&name| names.text(name).into()).collect();
    let fields: Vec<_> = functor
        .captures
        .iter()
        .zip(0..)
        .map(|(capture, index)| (format!("__C{index}"), names.text(capture.0)))
        .collect();
    let all: Vec<String> =
        ["__Tag".into()].into_iter().chain(types.clone()).chain(fields.iter().map(|field| field.0.clone())).collect();
    let head = format!("template <{}>", list(all.iter().map(|name| format!("class {name}")).collect()));

    // Each `auto` among the parameters is a template parameter of the call operator.
    let is_auto = |at: &u32| program.unit.tokens[*at as usize].sym == sym::AUTO;
    let invented: Vec<_> =
        functor.parameters.clone().filter(is_auto).map(|at| format!("class __A{}", at - lambda.tokens.start)).collect();
    let word = |at: u32| if is_auto(&at) { format!("__A{}", at - lambda.tokens.start) } else { spell(&(at..at + 1)) };
    let parameters = if functor.parameters.is_empty() {
        "()".into()
    } else {
        functor.parameters.clone().map(word).collect::<Vec<_>>().join(" ")
    };
    let generic = if invented.is_empty() { String::new() } else { format!("template <{}> ", list(invented)) };

    let members: String = fields.iter().map(|(ty, name)| format!("{ty} {name}; ")).collect();
    let (qualifier, result) = (if functor.is_mutable { "" } else { "const" }, spell(&functor.result));
    let body = plan.edits.spell(program.unit, lambda.block..lambda.tokens.end);
    let taken = list(fields.iter().map(|(ty, name)| format!("const {ty} &{name}")).collect());
    let given = list(fields.iter().map(|field| field.1.to_string()).collect());
    let definition = format!(
        "extern \"C++\" {{ {head} struct {class} {{ {members}{generic}{HOST_DEVICE} auto operator(){parameters} {qualifier} {result} {body} }}; \
         {head} {HOST_DEVICE} constexpr {class}<{}> {class}_of({taken}) {{ return {{{given}}}; }} }}",
        list(all)
    );
    plan.edits.insert_first(functor.before, &definition);
    let values = functor.captures.iter().map(|(name, value)| value.as_ref().map_or(names.text(*name).into(), spell));
    let arguments = list(["void".into()].into_iter().chain(types).collect());
    plan.edits.replace_whole(lambda.tokens.clone(), &format!("{class}_of<{arguments}>({})", list(values.collect())));
    plan.edits.explain(at, "this lambda becomes a class, which nvcc can hand to a kernel");
}
