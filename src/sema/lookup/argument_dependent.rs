//! Argument-dependent lookup ([basic.lookup.argdep]).

use hashbrown::HashSet;

use super::{Found, Only};
use crate::sema::declare::is_friend;
use crate::sema::prelude::*;

/// Associated namespaces, and the associated classes that have friends, in the order found.
#[derive(Default)]
struct Associated<'a> {
    homes: Vec<Home<'a>>,
    seen: HashSet<Home<'a>>,
}

impl<'a> Associated<'a> {
    fn add(&mut self, home: Home<'a>) {
        if self.seen.insert(home) {
            self.homes.push(home);
        }
    }
}

impl<'a> Sema<'a> {
    /// Adds the functions that `arguments` bring in, of those declared before `at`.
    pub(in crate::sema) fn add_argument_dependent(
        &self,
        key: Key,
        arguments: &[&'a Expr<'a>],
        at: At,
        found: &mut Found<'a>,
    ) -> Answer<()> {
        let mut associated = Associated::default();
        for argument in arguments {
            self.associate_type(argument.ty, &mut associated)?;
        }
        for home in associated.homes {
            match home {
                Home::Namespace(id) => self.add_inline_set(id, key, at, Only::Any, found)?,
                Home::Class(class) => found
                    .extend(self.friends(class, key)?.iter().map(|&friend| Declared::from(Entity::Function(friend)))),
                Home::Block => {}
            }
        }
        found.retain(|declared| declared.function().is_some());
        Ok(())
    }

    /// The namespace's functions that `class` declares as its friends.
    pub(in crate::sema) fn friends(&self, class: &'a Class<'a>, key: Key) -> Answer<&'a [&'a Function<'a>]> {
        if !self.may_declare(class, key)? {
            return Ok(&[]);
        }
        self.tables.friends.get_or_try((class, key), || {
            let declares = |site: &Site| {
                is_friend(site) && !site.is_specialization() && site.name().is_some_and(|name| !name.is_qualified())
            };
            let home = Home::Namespace(class.env.namespace());
            let friends: List<_> = self
                .member_sites(class, key)?
                .filter(declares)
                .map(|site| self.declared_function(key, home, site))
                .collect();
            Ok(self.slice(&friends))
        })
    }

    fn associate_type(&self, ty: Ty<'a>, associated: &mut Associated<'a>) -> Answer<()> {
        match *ty.kind() {
            Type::Pointer(inner)
            | Type::LvalueReference(inner)
            | Type::RvalueReference(inner)
            | Type::Array(inner, _) => self.associate_type(inner, associated),
            Type::MemberPointer(class, member) => {
                [class, member].into_iter().try_for_each(|ty| self.associate_type(ty, associated))
            }
            Type::Function(signature) => signature
                .parameters
                .iter()
                .chain([&signature.result])
                .try_for_each(|&ty| self.associate_type(ty, associated)),
            Type::Enum(enumeration) => self.associate_member(enumeration.home, enumeration.env, associated),
            Type::Class(class) => {
                self.associates(class, true).map(|homes| homes.iter().for_each(|&home| associated.add(home)))
            }
            _ => Ok(()),
        }
    }

    /// The class, if any, and the namespace around something declared in `env`.
    fn associate_member(&self, home: Home<'a>, env: Env<'a>, associated: &mut Associated<'a>) -> Answer<()> {
        let mut namespace = env.namespace();
        while let Some(parent) =
            self.syntax.namespace(namespace).parent.filter(|_| self.syntax.namespace(namespace).is_inline)
        {
            namespace = parent;
        }
        associated.add(Home::Namespace(namespace));
        home.class().map_or(Ok(()), |class| self.associate_friends(class, associated))
    }

    fn associate_friends(&self, class: &'a Class<'a>, associated: &mut Associated<'a>) -> Answer<()> {
        if self.is_complete(class)?
            && self.definition(class)?.members.iter().any(|member| is_friend(&Site::new(member, class.env)))
        {
            associated.add(Home::Class(class));
        }
        Ok(())
    }

    fn associates(&self, class: &'a Class<'a>, may_cache: bool) -> Answer<&'a [Home<'a>]> {
        // A class that is being defined has no bases yet, which must not be remembered.
        if may_cache && !class.definition.is_running() && !class.associated.is_running() {
            return self.memo(&class.associated, class.at, || self.associates(class, false));
        }
        let mut associated = Associated::default();
        self.associate_member(class.home, class.env, &mut associated)?;
        for argument in flatten(class.specializes().map_or(&[], |(_, arguments)| arguments)) {
            match argument {
                Arg::Type(ty) => self.associate_type(ty, &mut associated)?,
                Arg::Template(template) => {
                    self.associate_member(template.home, template.sites[0].env, &mut associated)?
                }
                Arg::Value(..) | Arg::Pack(_) => {}
            }
        }
        if self.is_complete(class)? {
            for base in self.hierarchy(class)? {
                self.associate_member(Home::Class(base), base.env, &mut associated)?;
            }
        }
        Ok(self.slice(&associated.homes))
    }
}
