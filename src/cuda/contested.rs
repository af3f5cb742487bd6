//! Functions whose name has several targets, as far as the outline shows. A unit with none needs no steering.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::entity::is_member;
use super::{Origin, Program, Side, Target};
use crate::outline::{Decl, Function, NameKind, Qualifier, ScopeId, Specifier};
use crate::source::{Owner, Symbol, sym};

/// Functions that one call may find: by kind and name and, for members that override nothing, by class.
type Set = (NameKind, Symbol, Option<ScopeId>);

impl Program<'_> {
    fn own_functions(&self) -> impl Iterator<Item = (&Decl, &Function, Target)> {
        self.tree.decls.enumerate().filter_map(|(id, decl)| {
            let (function, entity) = (decl.function()?, self.entity(id)?);
            let target = match self.written_on(decl, &function.typed) {
                _ if entity.origin >= Origin::Constexpr && entity.written.is_empty() => Target::HOST | Target::DEVICE,
                written if written.is_empty() => Target::HOST,
                written => written,
            };
            let is_own = entity.owner != Owner::Implementation && !self.regions.is_in_toolkit(decl.name.at);
            (is_own && !target.contains(Target::GLOBAL)).then_some((decl, function, target))
        })
    }

    /// The tokens of their names.
    pub fn contested_names(&self) -> &BTreeSet<u32> {
        self.contested.get_or_init(|| {
            let mut sets: HashMap<Set, (Vec<u32>, Vec<Target>)> = HashMap::new();
            let virtuals = self.own_functions().filter(|(_, function, _)| function.typed.has(Specifier::VIRTUAL));
            let virtuals: hashbrown::HashSet<_> = virtuals.map(|(decl, ..)| decl.name.sym).collect();
            for (decl, _, target) in self.own_functions() {
                let keeps_to_class = decl.name.kind != NameKind::Operator && !virtuals.contains(&decl.name.sym);
                let class = (is_member(self.tree, decl) && keeps_to_class).then_some(decl.scope);
                let (names, targets) = sets.entry((decl.name.kind, decl.name.sym, class)).or_default();
                names.push(decl.name.at);
                targets.extend(Some(target).filter(|target| !targets.contains(target)));
            }
            sets.into_values().filter(|(_, targets)| targets.len() > 1).flat_map(|(names, _)| names).collect()
        })
    }

    /// Of two members that are spelled alike but for their targets, the one that `side` does not run. This
    /// needs no types, so it covers templates that nothing instantiates.
    pub(super) fn hidden_members(&self, side: Side) -> Vec<u32> {
        let mut twins: HashMap<_, [Option<u32>; 2]> = HashMap::new();
        for (decl, function, target) in
            self.own_functions().filter(|(decl, ..)| self.contested_names().contains(&decl.name.at))
        {
            let Some(signature) = function.typed.signature() else { continue };
            if is_member(self.tree, decl)
                && decl.name.qualifier == Qualifier::None
                && decl.name.kind != NameKind::Destructor
            {
                let names = signature.parameters.iter().map(|parameter| &parameter.typed.declarator.name);
                let names: Vec<u32> =
                    names.filter(|name| name.kind == NameKind::Identifier).map(|name| name.at).collect();
                let cursor = self.cursor(decl.context, decl.tokens.start);
                let next =
                    |&at: &u32| Some(if cursor.sym_at(at) == sym::ATTRIBUTE { cursor.partner(at + 1) } else { at } + 1);
                let tokens = std::iter::successors(Some(decl.tokens.start), next)
                    .take_while(|&at| at < function.typed.declarator.end);
                let symbols = tokens.filter(|at| !names.contains(at)).map(|at| cursor.sym_at(at));
                let spelling: Vec<Symbol> = symbols.filter(|&word| word != sym::ATTRIBUTE).collect();
                let class = cursor.enclosing_brace(decl.tokens.start);
                if let Some(index) = [Target::HOST, Target::DEVICE].iter().position(|&single| single == target) {
                    twins.entry((class, spelling)).or_default()[index] = Some(decl.name.at);
                }
            }
        }
        let hidden =
            |[host, device]: [Option<u32>; 2]| if side == Side::Host { host.and(device) } else { device.and(host) };
        twins.into_values().filter_map(hidden).collect()
    }
}
