//! The declarations that gain a target, and the edits that nvcc needs with that.
//!
//! Invariant: an override family gains its target as a whole, since nvcc refuses one whose members differ.

use hashbrown::{HashMap, HashSet};

use super::{Builder, Standing};
use crate::cuda::attribute_name;
use crate::cuda::site::{Gain, Kind, Reach, Site};
use crate::outline::{BaseType, Body, Chunk, Decl, DeclId, NameKind, Qualifier, ScopeKind, Specifier, Templated};
use crate::sema::model::Function;
use crate::source::sym;
use crate::syntax::ast::{At, Key};

impl<'a> Builder<'_, 'a> {
    /// Gives a function that the device runs its target.
    pub(super) fn compile(&mut self, function: &'a Function<'a>) {
        let Standing::Lowered(gain) = self.standing(function) else { return };
        let text = self.definition(function).map_or(function.at, |syntax| syntax.name.at);
        if function.site.is_some() && self.lowered.insert(text) {
            self.declarations(function).into_iter().for_each(|id| self.lower(id, gain));
        } else if function.site.is_none() && function.key == Key::Destructor {
            // An implicit destructor overrides like any other.
            let bases = self.analysis.sema.base_counterparts(function).unwrap_or_default();
            let virtuals = bases.into_iter().filter(|base| self.analysis.sema.is_virtual(base) == Ok(true));
            let first = virtuals.flat_map(|base| self.declarations(base)).next();
            first.into_iter().for_each(|id| self.lower_family(id));
        }
    }

    pub(super) fn lower(&mut self, id: DeclId, gain: Gain) {
        if gain != Gain::Constexpr || self.is_opted_in || !self.options.relaxed_constexpr {
            self.gain(id, gain);
            self.lower_family(id);
        }
        self.add_purity(id);
    }

    fn lower_family(&mut self, id: DeclId) {
        if !self.families.contains(&id) {
            for relative in self.index.family(&self.index.tree.decls[id]) {
                self.families.insert(relative);
                self.gain(relative, Gain::Family);
            }
        }
    }

    pub(super) fn gain(&mut self, id: DeclId, gain: Gain) {
        let known = self.gains.entry((id, matches!(gain, Gain::Pushed | Gain::Host))).or_insert(gain);
        *known = gain.min(*known);
    }

    pub(super) fn add_targets(&mut self) {
        let index = self.index;
        for (&(id, _), &gain) in &std::mem::take(&mut self.gains) {
            let Some((decl, function)) = index.function(id) else { continue };
            // nvcc infers the target of these, unless an override family binds it.
            let is_inferred = match function.body {
                Body::Defaulted => decl.name.qualifier == Qualifier::None,
                _ => function.body == Body::Deleted,
            };
            let is_needed = match gain {
                Gain::Pushed | Gain::Host | Gain::Unchecked | Gain::DeviceTemplate => true,
                _ if index.written_on(decl).runs_on_device() || function.typed.has(Specifier::CONSTEVAL) => false,
                _ => !is_inferred || !index.family(decl).is_empty(),
            };
            if is_needed {
                self.add(self.site(Kind::Target(id, gain), decl.name.at, decl.tokens.clone()));
            }
            if self.options.is_nvcc_12
                && (decl.name.kind, &function.body, is_inferred) == (NameKind::Destructor, &Body::Defaulted, true)
                && !index.family(decl).is_empty()
            {
                let ending = decl.tokens.end - 3..decl.tokens.end;
                self.add(self.site(Kind::DefaultedDestructor, ending.start, ending));
            }
        }
    }

    /// nvcc deletes, without a word, the call of a `const` or `pure` function that returns a class.
    pub(super) fn add_purity(&mut self, id: DeclId) {
        let Some((_, function)) = self.index.function(id) else { return };
        let typed = &function.typed;
        let may_return_class = matches!(typed.declarator.chunks[..], [Chunk::Function(_)])
            && (matches!(typed.specifiers.base, BaseType::Named(_) | BaseType::Deduced)
                || typed.declarator.name.kind == NameKind::Conversion);
        let is_purity = |&at: &At| matches!(attribute_name(self.analysis.unit, at), b"const" | b"pure");
        for at in typed.attributes().filter(|_| may_return_class).filter(is_purity).collect::<Vec<_>>() {
            self.add_at(Kind::Purity, at);
        }
    }

    /// `extern template` promises that a library holds the instantiation, but none holds it for the device.
    pub(super) fn add_extern_templates(&mut self) {
        let (tree, mut names) = (self.index.tree, HashSet::new());
        for decl in self.gains.keys().map(|&(id, _)| &tree.decls[id]) {
            let scopes = tree.scopes.chain(decl.scope).map(|scope| &tree.scopes[scope]);
            names.extend(scopes.filter(|scope| scope.kind == ScopeKind::Class).map(|class| class.name));
            names.extend((decl.template == Templated::Template).then_some(decl.name.sym));
        }
        for decl in tree.decls.iter().filter(|decl| decl.template == Templated::Instantiation) {
            let is_extern = self.analysis.unit.tokens[decl.tokens.start as usize].sym == sym::EXTERN;
            if is_extern && (names.contains(&decl.name.sym) || names.contains(&tree.scopes[decl.scope].name)) {
                self.add(self.site(Kind::ExternTemplate, decl.name.at, decl.tokens.clone()));
            }
        }
    }

    /// A function that has a target only for its family's or its template's sake loses its body, unless nvcc needs that
    /// for a constant, a type or a kernel.
    pub(super) fn add_host_overrides(&mut self) {
        let family = self.gains.iter().filter(|(_, gain)| **gain == Gain::Family).map(|(key, _)| key.0);
        let relatives: Vec<_> = family.chain(self.unreached_specializations()).collect();
        let nodes = if relatives.is_empty() { HashMap::new() } else { self.nodes_by_text() };
        for (decl, function) in relatives.into_iter().filter_map(|id| self.index.function(id)) {
            let Body::Defined { whole, .. } = &function.body else { continue };
            if self.index.written_on(decl).runs_on_device() {
                continue;
            }
            let is_deduced = matches!(function.typed.specifiers.base, BaseType::Deduced);
            let launches = nodes.get(&decl.name.at).is_some_and(|nodes| self.instantiates_kernel(nodes.clone()));
            if function.typed.has(Specifier::CONSTEXPR) || is_deduced || launches {
                self.add_open_text(decl.name.at, Reach::None);
            } else {
                let site = self.site(Kind::HostOverride, decl.name.at, whole.clone());
                self.add(Site { reach: Reach::Compiled, ..site });
            }
        }
    }

    /// nvcc gives a template's target to all its explicit specializations. Those of a namesake lose nothing by being here.
    fn unreached_specializations(&self) -> Vec<DeclId> {
        if !self.is_opted_in {
            return Vec::new();
        }
        let (index, tree) = (self.index, self.index.tree);
        let key = |decl: &Decl| (tree.scopes[decl.scope].name, decl.name.sym);
        let gained: HashSet<_> = self.gains.keys().map(|own| key(&tree.decls[own.0])).collect();
        let is_unreached = |&(id, decl): &(DeclId, &Decl)| {
            decl.template == Templated::Specialization
                && decl.function().is_some()
                && gained.contains(&key(decl))
                && !self.gains.contains_key(&(id, false))
                && !self.lowered.contains(&decl.name.at)
                && index.written_on(decl).is_empty()
                && self.options.may_edit(index.owner(decl))
        };
        tree.decls.enumerate().filter(is_unreached).map(|own| own.0).collect()
    }

    fn nodes_by_text(&self) -> HashMap<At, Vec<usize>> {
        let mut all: HashMap<_, Vec<_>> = HashMap::new();
        for (index, node) in self.graph.nodes.iter().enumerate() {
            let text = node.defined.function().and_then(|function| self.definition(function));
            text.into_iter().for_each(|text| all.entry(text.name.at).or_default().push(index));
        }
        all
    }
}
