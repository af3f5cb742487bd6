//! The edits that make nvcc's overload resolution choose what clang's does.
//!
//! A hidden function gains a first parameter that only the calls meant for it supply, so lookup and
//! using-declarations still find its name. One that can take no such parameter is left out of the pass.

use std::collections::BTreeSet;

use super::Edits;
use crate::cuda::{Index, Overloads, Target};
use crate::outline::{Body, Cursor, Decl, Function, NameKind, Specifier, Templated};
use crate::source::sym;

/// A type that needs no declaration, and that no program has a use for.
const TAG: &str = "decltype(nullptr) **";

pub(super) fn edit(index: &Index, overloads: &Overloads, edits: &mut Edits) {
    let declarations = |names: &BTreeSet<u32>| {
        let ids: Vec<_> = names.iter().filter_map(|&at| index.function_at(at)).collect();
        ids.into_iter().filter_map(|id| Some((&index.tree.decls[id], index.tree.decls[id].function()?)))
    };
    let (hidden, mut removed) = (with_dependants(index, &overloads.hidden), BTreeSet::new());
    let has_c_linkage: BTreeSet<_> = declarations(&hidden)
        .filter(|(decl, _)| index.tree.has_c_linkage(decl.name.at, &index.unit.sources.names) && !index.is_member(decl))
        .map(|(decl, _)| decl.name.sym)
        .collect();
    for (decl, function) in declarations(&hidden) {
        let cursor = index.cursor(decl.context, decl.name.at);
        let is_fixed =
            matches!(decl.name.kind, NameKind::Operator | NameKind::Conversion) && decl.name.sym != sym::L_PAREN;
        let needs_removal = is_fixed || function.body == Body::Defaulted || has_c_linkage.contains(&decl.name.sym);
        match parameters(cursor, function) {
            Some(open) if !needs_removal => prepend(edits, cursor, open, TAG),
            _ => {
                removed.insert(decl.name.sym);
                // A linkage specification needs something to follow it.
                edits.replace(
                    decl.tokens.clone(),
                    if cursor.sym_at(decl.tokens.start - 2) == sym::EXTERN { "{}" } else { "" },
                );
            }
        }
        edits.explain(decl.name.at, "this overload is hidden: it is the other side's, and nvcc would choose it");
    }
    for &at in &overloads.hidden_calls {
        let mut cursor = index.cursor_in_function(at + 1);
        skip_template_arguments(&mut cursor);
        if cursor.peek() == sym::L_PAREN && !removed.contains(&cursor.sym_at(at)) {
            prepend(edits, cursor, cursor.at(), &format!("({TAG})0"));
        }
    }
    for (&at, (ty, name)) in &overloads.casts {
        edits.replace(index.qualified_start(at)..at + 1, &format!("static_cast<__typeof__({ty}) *>(::{name})"));
        edits.explain(at, format!("this call is cast to `{name}`: its target is preferred, which nvcc ignores"));
    }
    for (decl, function) in declarations(&overloads.apart) {
        let cursor = index.cursor(decl.context, decl.name.at);
        let Some(open) = parameters(cursor, function) else { continue };
        let comma = if clear_void(edits, cursor, open) { "" } else { "," };
        let is_first = decl.name.qualifier == crate::outline::Qualifier::None;
        edits.insert_before(cursor.partner(open), &format!("{comma} {TAG}*{}", if is_first { " = 0" } else { "" }));
        // nvcc would ask whether an override was intended.
        edits.insert_before(decl.tokens.start, "_Pragma(\"nv_diag_suppress 997\")");
        edits.explain(decl.name.at, "this member gains a parameter: with its target, it overrides nothing");
    }
}

/// Adds the friend declarations, explicit specializations and instantiations of those functions.
fn with_dependants(index: &Index, hidden: &BTreeSet<u32>) -> BTreeSet<u32> {
    let is_device = |decl: &Decl| decl.function().map(|_| index.written_on(decl) == Target::DEVICE);
    let is_alike = |one: &Decl, other: &Decl| {
        let arity = |decl: &Decl| Some(decl.function()?.typed.signature()?.parameters.len());
        let namespace = |decl: &Decl| index.tree.scopes.namespace(decl.scope);
        !index.is_member(other) && arity(one) == arity(other) && namespace(one) == namespace(other)
    };
    let mut all = hidden.clone();
    for id in hidden.iter().filter_map(|&at| index.function_at(at)) {
        let decl = &index.tree.decls[id];
        let depends = |&&other: &&crate::outline::DeclId| {
            let peer = &index.tree.decls[other];
            let is_friend = peer.function().is_some_and(|function| function.typed.has(Specifier::FRIEND));
            let specializes = decl.template == Templated::Template
                && matches!(peer.template, Templated::Specialization | Templated::Instantiation)
                && peer.scope == decl.scope;
            is_device(peer) == is_device(decl) && (specializes || is_friend && is_alike(peer, decl))
        };
        all.extend(index.named(decl.name.sym).iter().filter(depends).map(|&id| index.tree.decls[id].name.at));
    }
    all
}

/// The parenthesis that opens the function's parameters.
fn parameters(cursor: Cursor, function: &Function) -> Option<u32> {
    let (name, end) = (&function.typed.declarator.name, function.typed.declarator.end);
    let mut cursor = cursor.to(name.at + if name.kind == NameKind::Operator { 3 } else { 1 });
    skip_template_arguments(&mut cursor);
    (cursor.at()..end).find(|&at| cursor.sym_at(at) == sym::L_PAREN)
}

fn skip_template_arguments(cursor: &mut Cursor) {
    if cursor.peek() == sym::LESS {
        // nvcc reports a malformed list, whatever is edited after it.
        _ = cursor.template_arguments();
    }
}

/// Turns `(void)` into `()`, and says whether the list is empty.
fn clear_void(edits: &mut Edits, cursor: Cursor, open: u32) -> bool {
    let is_void = cursor.sym_at(open + 1) == sym::VOID && cursor.partner(open) == open + 2;
    if is_void {
        edits.remove(open + 1..open + 2);
    }
    is_void || cursor.partner(open) == open + 1
}

fn prepend(edits: &mut Edits, cursor: Cursor, open: u32, item: &str) {
    let comma = if clear_void(edits, cursor, open) { "" } else { "," };
    edits.insert_after(open, &format!("{item}{comma}"));
}
