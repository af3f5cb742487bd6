//! Functions whose name has several targets, as far as the outline shows. Only these can be overloads by target.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::{Index, Side, Target};
use crate::outline::{Decl, Function, NameKind, Qualifier, ScopeId, Specifier};
use crate::source::{Symbol, sym};

/// Functions that one call may find: by kind and name and, for members that override nothing, by class.
type Set = (NameKind, Symbol, Option<ScopeId>);

impl Index<'_> {
    fn own_functions(&self) -> impl Iterator<Item = (&Decl, &Function, Target)> {
        self.own.iter().filter_map(|&id| {
            let (decl, function) = self.function(id)?;
            let target = match self.written_on(decl) {
                written if !written.is_empty() => written,
                _ if self.is_forced(decl) || function.typed.has(Specifier::CONSTEXPR) => Target::HOST | Target::DEVICE,
                _ => Target::HOST,
            };
            (!target.contains(Target::GLOBAL)).then_some((decl, function, target))
        })
    }

    /// The tokens of their names.
    pub fn overloaded_names(&self) -> &BTreeSet<u32> {
        self.overloaded.get_or_init(|| {
            let mut sets: HashMap<Set, (Vec<u32>, Vec<Target>)> = HashMap::new();
            let virtuals = self.own_functions().filter(|(_, function, _)| function.typed.has(Specifier::VIRTUAL));
            let virtuals: hashbrown::HashSet<_> = virtuals.map(|(decl, ..)| decl.name.sym).collect();
            for (decl, _, target) in self.own_functions() {
                let keeps_to_class = decl.name.kind != NameKind::Operator && !virtuals.contains(&decl.name.sym);
                let class = (self.is_member(decl) && keeps_to_class).then_some(decl.scope);
                let (names, targets) = sets.entry((decl.name.kind, decl.name.sym, class)).or_default();
                names.push(decl.name.at);
                targets.extend(Some(target).filter(|target| !targets.contains(target)));
            }
            let rivals_library = |(_, name, class): Set, targets: &[Target]| {
                let is_the_librarys = |decl: &Decl| {
                    decl.function().is_some()
                        && !self.regions.is_in_program(decl.name.at)
                        && self.written_on(decl).is_empty()
                };
                class.is_none()
                    && targets.contains(&Target::DEVICE)
                    && self.declarations_named(name).any(is_the_librarys)
            };
            let overloaded =
                sets.into_iter().filter(|(set, (_, targets))| targets.len() > 1 || rivals_library(*set, targets));
            overloaded.flat_map(|(_, (names, _))| names).collect()
        })
    }

    /// Of two members that are spelled alike but for their targets, the one that `side` does not run. This
    /// needs no types, so it covers templates that nothing instantiates.
    pub(super) fn hidden_members(&self, side: Side) -> Vec<u32> {
        let mut twins: HashMap<_, [Option<u32>; 2]> = HashMap::new();
        for (decl, function, target) in
            self.own_functions().filter(|(decl, ..)| self.overloaded_names().contains(&decl.name.at))
        {
            let Some(signature) = function.typed.signature() else { continue };
            if self.is_member(decl) && decl.name.qualifier == Qualifier::None && decl.name.kind != NameKind::Destructor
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
