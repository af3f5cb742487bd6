//! Access to members ([class.access]), as far as substitution and the type traits can tell.
//!
//! A friend function is known by its name alone, and the extra rule for protected members is left out.

use super::Only;
use crate::sema::declare::is_friend;
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// `member` has been found in `naming`.
    pub(in crate::sema) fn check_access(&self, member: &Declared<'a>, naming: &'a Class<'a>, at: At) -> Answer<()> {
        if member.access == Access::Public || !self.context.get().is_tentative {
            return Ok(());
        }
        let declaring = member.class.unwrap_or(naming);
        let is_own_private = declaring == naming && member.access == Access::Private;
        for class in self.hierarchy(naming)? {
            if (class == declaring || !is_own_private && self.derives(class, declaring)?)
                && self.is_trusted_by(class, !is_own_private)?
            {
                return Ok(());
            }
        }
        self.tables.denied.insert(member.at, ());
        ill_formed(at, "this member is not accessible")
    }

    /// Whether the access of the member with its name at this token has made a substitution fail.
    pub fn has_denied_access(&self, name: At) -> bool {
        self.tables.denied.get(&name).is_some()
    }

    /// Whether the code being checked is a member or friend of `class`, or with `or_derived` of a class derived from it.
    pub(in crate::sema) fn is_trusted_by(&self, class: &'a Class<'a>, or_derived: bool) -> Answer<bool> {
        let context = self.context.get();
        let inside: List<_> = context
            .scope
            .frames()
            .filter_map(|scope| if let ScopeKind::Class(class) = scope.kind { Some(class) } else { None })
            .collect();
        for &own in &inside {
            if own == class || or_derived && self.derives(own, class)? {
                return Ok(true);
            }
        }
        let definition = self.definition(class)?;
        for member in definition.members {
            let site = Site::new(member, definition.env);
            let befriends = match (member.kind, context.caller) {
                (ast::DeclarationKind::FriendClass(_), _) if inside.is_empty() => false,
                (ast::DeclarationKind::FriendClass(ast::Type::Named(name) | ast::Type::Elaborated(name)), _)
                    if site.head.is_some() =>
                {
                    inside.iter().any(|own| name.identifier() == Some(own.name))
                }
                (ast::DeclarationKind::FriendClass(ty), _) => {
                    let friend = match ty {
                        ast::Type::Named(name) | ast::Type::Elaborated(name) => self
                            .entity_named(name, site.env, Only::Types)
                            .and_then(|entity| entity.map_or(Ok(None), |entity| self.entity_type(entity))),
                        _ => self.type_of(ty, site.env).map(Some),
                    };
                    friend.if_valid()?.flatten().and_then(Ty::class).is_some_and(|friend| inside.contains(&friend))
                }
                (_, Caller::Function(caller)) => {
                    is_friend(&site) && site.name().is_some_and(|name| name.key() == caller.key)
                }
                _ => false,
            };
            if befriends {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
