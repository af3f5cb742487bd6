//! Lookup in classes ([class.member.lookup]).

use super::{Found, Only};
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// The members of `class` and its bases that `key` names. Their access is as members of `class`.
    pub fn member(&self, class: &'a Class<'a>, key: Key) -> Answer<&'a [Declared<'a>]> {
        self.tables.members.get_or_try((class, key), || {
            let mut found = self.own_members(class, key, At::MAX)?;
            if found.is_empty() {
                found = self.nested(class.at, || self.inherited_members(self.definition(class)?.bases.iter(), key))?;
            }
            Ok(self.slice(&found))
        })
    }

    /// One step of unqualified lookup, which sees the members declared before `at`.
    pub(super) fn add_members(
        &self,
        class: &'a Class<'a>,
        key: Key,
        at: At,
        only: Only,
        found: &mut Found<'a>,
    ) -> Answer<()> {
        *found = self.own_members(class, key, at)?;
        found.retain(|declared| only.admits(declared.entity));
        if found.is_empty() {
            *found =
                self.inherited_members(self.definition(class)?.bases.iter().filter(|base| !base.is_dependent), key)?;
            found.retain(|declared| only.admits(declared.entity));
        }
        Ok(())
    }

    fn own_members(&self, class: &'a Class<'a>, key: Key, at: At) -> Answer<Found<'a>> {
        let mut found = Found::new();
        if key == Key::Identifier(class.name) {
            found.push(Declared { class: Some(class), ..Entity::Injected(class).into() });
        } else if self.may_declare(class, key)? {
            self.add_visible(self.entities(Home::Class(class), key)?, at, Only::Any, &mut found)?;
            self.hide_by_signature(class, &mut found)?;
        }
        Ok(found)
    }

    /// A class's own function hides one with the same parameters that a using-declaration brings in.
    pub(in crate::sema) fn hide_by_signature(&self, class: &'a Class<'a>, found: &mut Found<'a>) -> Answer<()> {
        let is_own = |function: &&Function<'a>| function.class() == Some(class);
        let mut hidden = List::new();
        for brought in found
            .iter()
            .filter_map(Declared::function)
            .filter(|function| !is_own(function) && function.key != Key::Conversion)
        {
            for own in found.iter().filter_map(Declared::function).filter(is_own) {
                if self.has_same_parameters(own, brought)?
                    && own.syntax().is_none_or(|syntax| syntax.requires.is_none())
                    && !own
                        .site
                        .zip(brought.site)
                        .is_some_and(|(own, other)| self.policy.are_distinct(self, &own, &other))
                {
                    hidden.push(Entity::Function(brought));
                }
            }
        }
        found.retain(|declared| !hidden.contains(&declared.entity));
        Ok(())
    }

    fn inherited_members(&self, bases: impl Iterator<Item = &'a Base<'a>>, key: Key) -> Answer<Found<'a>> {
        let mut found = Found::new();
        for base in bases {
            let members = self.member(base.class, key).hard()?;
            let (Some(new), old) = (members.first(), found.first()) else { continue };
            if let Some(old) = old {
                let dominates = |a: &Declared<'a>, b: &Declared<'a>| match (a.class, b.class) {
                    (Some(derived), Some(base)) => Ok(self
                        .virtual_bases(derived)?
                        .iter()
                        .any(|&shared| shared == base || self.derives(shared, base).unwrap_or(false))),
                    _ => Ok(false),
                };
                let same_type =
                    || Ok(self.entity_type(old.entity)?.is_some_and(|ty| self.entity_type(new.entity) == Ok(Some(ty))));
                let same_template =
                    matches!((old.entity, new.entity), (Entity::Injected(a), Entity::Injected(b)) if a.at == b.at);
                if old.entity == new.entity || same_template || dominates(old, new)? || same_type()? {
                    continue;
                }
                if !dominates(new, old)? {
                    return ill_formed(new.at, "several bases have a member of this name");
                }
            }
            found =
                members.iter().map(|member| Declared { access: member.access.max(base.access), ..*member }).collect();
        }
        Ok(found)
    }

    /// The conversion functions of `class`, and those of its bases that these do not hide ([class.conv.fct]).
    pub(in crate::sema) fn conversion_functions(&self, class: &'a Class<'a>) -> Answer<&'a [Declared<'a>]> {
        if !self.is_complete(class)? {
            return Ok(&[]);
        }
        self.memo(&class.conversions, class.at, || {
            let mut found = self.own_members(class, Key::Conversion, At::MAX)?;
            let target = |declared: &Declared<'a>| {
                declared.function().map(|function| Ok(self.prototype(function)?.signature.result)).transpose()
            };
            let own = found.len();
            for base in self.definition(class)?.bases {
                for inherited in self.conversion_functions(base.class)? {
                    let mut is_hidden = found.iter().any(|known| known.entity == inherited.entity);
                    for known in &found[..own] {
                        is_hidden |= target(known)? == target(inherited)?;
                    }
                    found.extend(
                        (!is_hidden).then_some(Declared { access: inherited.access.max(base.access), ..*inherited }),
                    );
                }
            }
            Ok(self.slice(&found))
        })
    }
}
