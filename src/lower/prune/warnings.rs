//! What has to stay so that the warnings in the user's code stay the same.
//!
//! A compiler warns of a name with internal linkage that nothing uses, and of what it finds in an instantiation. nvcc
//! shows only the device pass's warnings, so that pass has to instantiate the host's templates too.

use super::Cut;
use super::facts::Fact;
use super::items::{ItemId, typed};
use super::uses::{Use, Uses};
use crate::cuda::Target;
use crate::outline::{Decl, NameKind, Specifier};
use crate::source::Owner;

/// The items that use a name of which a compiler would warn without them.
pub fn users_of_internal_names(cut: &Cut, uses: &Uses) -> Vec<ItemId> {
    let Cut { index, items, lookup } = cut;
    let mut users = Vec::new();
    let candidates = items.all.iter().filter(|item| !item.is_body && item.owner != Owner::Implementation);
    for decl in candidates.flat_map(|item| item.decls).filter(|decl| is_watched(cut, decl)) {
        let is_member = !cut.is_namespace(decl.scope);
        let (name, facts) = match decl.name.kind {
            NameKind::Identifier => {
                (decl.name.sym, [Some(cut.naming(decl)), is_member.then_some(Fact::Member(decl.name.sym))])
            }
            // An operator or a special member goes by its class.
            _ if is_member => {
                let name = index.tree.scopes[decl.scope].name;
                (name, [lookup.around(decl.scope).nth(1).map(|home| Fact::In(home, name)), Some(Fact::Member(name))])
            }
            _ => continue,
        };
        let since = items.at(decl.name.at).map_or(0, |id| items[items.root(id)].tokens.start);
        let is_user = |own: &&Use| {
            items[own.item].tokens.start >= since && facts.iter().flatten().any(|fact| own.facts.contains(fact))
        };
        users.extend(uses.of(name).iter().filter(is_user).map(|own| own.item));
    }
    users
}

/// nvcc warns only in the main file, and gcc outside system headers.
fn is_watched(cut: &Cut, decl: &Decl) -> bool {
    let (index, sources) = (cut.index, &cut.index.unit.sources);
    let Some(typed) = typed(decl) else {
        return false;
    };
    let is_constant = decl.variable().is_some() && typed.is_const();
    let is_in_main_file =
        || sources.inclusion(sources.site(index.unit.tokens[decl.name.at as usize].loc)).included_at.is_none();
    let is_spared_in_header = || {
        is_constant
            || !cut.is_namespace(decl.scope)
            || typed.has(Specifier::INLINE | Specifier::CONSTEXPR)
            || index.is_templated(decl)
            || Target::written(typed, index.unit) == Target::DEVICE
    };
    (is_constant && cut.is_namespace(decl.scope) || cut.is_internal(decl, typed))
        && index.owner(decl) == Owner::User
        && (!is_spared_in_header() || is_in_main_file())
}

/// Whether the item is the user's, and a library's template may be all that instantiates it or refers to it.
pub fn is_callback(cut: &Cut, uses: &Uses, id: ItemId) -> bool {
    let item = &cut.items[id];
    let is_called_back = |decl: &&Decl| {
        decl.function().is_some_and(|function| {
            (item.is_templated || cut.is_internal(decl, &function.typed))
                && !cut.index.written_on(decl).contains(Target::GLOBAL)
                && (!cut.is_namespace(decl.scope)
                    || decl.name.kind != NameKind::Identifier
                    || uses.is_called_by_library(decl.name.sym))
        })
    };
    item.owner == Owner::User && (!item.is_body && item.decls.iter().any(is_called_back) || cut.has_callable_types(id))
}
