//! Lookup in namespaces, through inline namespaces and using-directives ([namespace.udir], [namespace.qual]).

use super::{Found, Only, Qualifier, hide_tags};
use crate::sema::prelude::*;

/// Namespaces that directives have nominated, and whether each has been searched.
type Nominated = List<(NamespaceId, bool)>;

impl<'a> Sema<'a> {
    pub(in crate::sema) fn namespace_named(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<NamespaceId> {
        let qualifier = self.qualifier(name, env)?;
        match self
            .lookup_in(qualifier, name.key(), name.at, env, Only::Namespaces)?
            .first()
            .map(|declared| declared.entity)
        {
            Some(Entity::Namespace(id)) => Ok(id),
            _ => undecided(name.at, "this names no namespace"),
        }
    }

    /// What the directives in a namespace nominate. Each is resolved with the help of the earlier ones.
    fn directives(&self, id: NamespaceId) -> &'a [(NamespaceId, At)] {
        self.tables.nominated.get(&id).unwrap_or_else(|| {
            let namespace = self.syntax.namespace(id);
            let mut nominated: Vec<_> = namespace.transparent.iter().map(|&inner| (inner, 0)).collect();
            let mut known = self.tables.nominated.insert(id, self.slice(&nominated));
            for name in &namespace.directives {
                if let Ok(target) = self.namespace_named(name, self.namespace_env(id))
                    && nominated.iter().all(|&(earlier, _)| earlier != target)
                {
                    nominated.push((target, name.span.end));
                    known = self.tables.nominated.insert(id, self.slice(&nominated));
                }
            }
            known
        })
    }

    /// Adds `id` and all that it nominates in turn.
    pub(super) fn nominate(&self, id: NamespaceId, at: At, nominated: &mut Nominated) {
        if nominated.iter().all(|&(known, _)| known != id) {
            nominated.push((id, false));
            self.directives(id)
                .iter()
                .filter(|(_, from)| *from <= at)
                .for_each(|&(next, _)| self.nominate(next, at, nominated));
        }
    }

    /// One step of unqualified lookup. A nominated namespace's members count as those of the first
    /// namespace on the way out that encloses it.
    pub(super) fn add_namespace_members(
        &self,
        id: NamespaceId,
        key: Key,
        at: At,
        only: Only,
        nominated: &mut Nominated,
        found: &mut Found<'a>,
    ) -> Answer<()> {
        self.nominate(id, at, nominated);
        for (inner, is_searched) in nominated {
            if !*is_searched && self.syntax.enclosing(*inner).any(|outer| outer == id) {
                *is_searched = true;
                self.add_declared(*inner, key, at, only, found)?;
            }
        }
        Ok(())
    }

    fn add_declared(&self, id: NamespaceId, key: Key, at: At, only: Only, found: &mut Found<'a>) -> Answer<()> {
        if self.syntax.declared(id, key).is_empty() {
            Ok(())
        } else {
            self.add_visible(self.entities(Home::Namespace(id), key)?, at, only, found)
        }
    }

    /// Adds the members of `id` and of its inline namespaces.
    pub(super) fn add_inline_set(
        &self,
        id: NamespaceId,
        key: Key,
        at: At,
        only: Only,
        found: &mut Found<'a>,
    ) -> Answer<()> {
        self.add_declared(id, key, at, only, found)?;
        let inline =
            self.syntax.namespace(id).transparent.iter().filter(|&&inner| self.syntax.namespace(inner).is_inline);
        inline.into_iter().try_for_each(|&inner| self.add_inline_set(inner, key, at, only, found))
    }

    /// Directives are followed only from namespaces that lack the name themselves.
    pub(in crate::sema) fn qualified(&self, id: NamespaceId, key: Key, at: At, only: Only) -> Answer<Found<'a>> {
        let (mut found, mut queue, mut next): (_, List<_>, _) = (Found::new(), smallvec![id], 0);
        while let Some(&id) = queue.get(next) {
            next += 1;
            let known = found.len();
            self.add_inline_set(id, key, at, only, &mut found)?;
            if found.len() == known {
                for &(nominated, from) in self.directives(id) {
                    queue.extend((from <= at && !queue.contains(&nominated)).then_some(nominated));
                }
            }
        }
        hide_tags(&mut found);
        Ok(found)
    }

    /// The member of `std` that the language itself refers to.
    pub(in crate::sema) fn standard_entity(&self, name: &str, at: At) -> Answer<Entity<'a>> {
        let mut scope = Entity::Namespace(NamespaceId::default());
        for step in [Some(sym::STD), self.symbol(name)] {
            let (Entity::Namespace(id), Some(step)) = (scope, step) else {
                return undecided(at, "this needs a header of the standard library");
            };
            let found = self.lookup_in(
                Qualifier::Namespace(id),
                Key::Identifier(step),
                At::MAX,
                self.namespace_env(id),
                Only::Any,
            )?;
            scope = found.first().or_undecided(at, "this needs a header of the standard library")?.entity;
        }
        Ok(scope)
    }

    pub(in crate::sema) fn standard_type(&self, name: &str, at: At) -> Answer<Ty<'a>> {
        self.entity_type(self.standard_entity(name, at)?)?.or_undecided(at, "this needs a type of the standard library")
    }

    pub(in crate::sema) fn standard_specialization(&self, name: &str, arguments: &[Arg<'a>], at: At) -> Answer<Ty<'a>> {
        let Entity::Template(template) = self.standard_entity(name, at)? else {
            return undecided(at, "this needs a template of the standard library");
        };
        let written: List<_> = arguments.iter().copied().map(Written::Ready).collect();
        self.entity_type(self.template_id(template, &written, at)?)?
            .or_undecided(at, "this needs a type of the standard library")
    }

    pub(in crate::sema) fn initializer_list_of(&self, element: Ty<'a>, at: At) -> Answer<Ty<'a>> {
        self.standard_specialization("initializer_list", &[Arg::Type(element)], at)
    }

    /// The `E` of `std::initializer_list<E>`.
    pub(in crate::sema) fn list_element(&self, ty: Ty<'a>) -> Option<Ty<'a>> {
        let (template, arguments) = ty.class()?.specializes()?;
        let is_it = self.text(template.name) == b"initializer_list"
            && self.standard_entity("initializer_list", 0).is_ok_and(|entity| entity == Entity::Template(template));
        arguments.first().filter(|_| is_it)?.ty()
    }
}
