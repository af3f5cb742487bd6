//! From declarations to entities and types ([dcl]).
//!
//! Invariant: a scope's declarations of one name become entities when that name is first looked up there,
//! and only once. Making an entity reads none of its types.

mod enumeration;
mod function;
mod redeclaration;
mod type_id;
mod variable;

pub(super) use redeclaration::has_same_head;
pub(super) use type_id::{has_placeholder, is_abominable, start_of};

use super::prelude::*;
use ast::DeclarationKind as Kind;

impl<'a> Site<'a> {
    pub(super) fn new(declaration: &'a ast::Declaration<'a>, env: Env<'a>) -> Self {
        Self { declaration, env, head: declaration.heads.last() }
    }
}

impl<'a> Sema<'a> {
    /// What `home` itself declares under `key`, wherever in the unit.
    pub(super) fn entities(&self, home: Home<'a>, key: Key) -> Answer<&'a [Declared<'a>]> {
        self.tables.entities.get_or_try((home, key), || {
            let mut entities = self.declare(home, key, &self.sites_in(home, key)?)?;
            if let Home::Class(class) = home {
                self.declare_implicit_members(class, key, &mut entities)?;
            }
            Ok(self.slice(&entities))
        })
    }

    /// The declarations of `key` that stand in `home`, but for friends.
    pub(super) fn sites_in(&self, home: Home<'a>, key: Key) -> Answer<List<Site<'a>>> {
        Ok(match home {
            Home::Namespace(id) => self
                .syntax
                .declared(id, key)
                .iter()
                .map(|declaration| Site::new(declaration, self.namespace_env(id)))
                .collect(),
            Home::Class(class) => self.member_sites(class, key)?.filter(|site| !is_friend(site)).collect(),
            Home::Block => List::new(),
        })
    }

    /// The entities that `sites` declare under `key`.
    pub(super) fn declare(&self, home: Home<'a>, key: Key, sites: &[Site<'a>]) -> Answer<List<Declared<'a>>> {
        let primaries = || sites.iter().filter(|site| !site.is_specialization());
        let mut entities = List::<Declared>::new();
        for site in primaries() {
            let declaration = site.declaration;
            let mut add =
                |entity, at| entities.push(Declared { entity, at, access: declaration.access, class: home.class() });
            // Redeclarations make one entity, which the first of them stands for.
            let group = || {
                let alike = |other: &&Site<'a>| {
                    std::mem::discriminant(&other.declaration.kind) == std::mem::discriminant(&declaration.kind)
                };
                let group: List<Site> = primaries().filter(alike).copied().collect();
                std::ptr::eq(group[0].declaration, declaration).then(|| self.slice(&group))
            };
            let template = |name, at, kind, sites| {
                let (specializations, guides) = Default::default();
                Entity::Template(self.alloc(Template { name, at, kind, home, sites, specializations, guides }))
            };
            let name = if let Key::Identifier(name) = key { name } else { sym::EMPTY };
            let is_template = site.head.is_some();
            match declaration.kind {
                Kind::Namespace(id) => add(Entity::Namespace(id), declaration.span.start),
                Kind::NamespaceAlias(_, target) => {
                    add(Entity::Namespace(self.namespace_named(target, site.env)?), declaration.span.end)
                }
                Kind::Class(class) if class.is_anonymous => {
                    let inner = self.member(self.unnamed_class(class, site.env), key)?;
                    inner.iter().for_each(|member| add(member.entity, member.at));
                }
                Kind::Class(class) => match (group(), class.name.at) {
                    (Some(sites), at) if is_template => add(template(name, at, TemplateKind::Class, sites), at),
                    (Some(sites), at) => {
                        add(Entity::Class(self.new_class(name, at, home, site.env, ClassOrigin::Declared(sites))), at)
                    }
                    (None, _) => {}
                },
                Kind::Enum(syntax) => {
                    if syntax.name.key() == key
                        && let Some(sites) = group()
                    {
                        add(Entity::Enum(self.declare_enum(home, key, sites)?), syntax.name.at);
                    } else if !syntax.is_scoped
                        && let Some(found) = self.enumerator_named(self.enumeration(syntax, home, site.env), key)
                    {
                        add(found.entity, found.at);
                    }
                }
                Kind::Function(syntax) | Kind::Guide(syntax) => {
                    add(Entity::Function(self.declared_function(key, home, *site)), syntax.declarator_end);
                }
                Kind::Variable(syntax)
                    if let Some(class) = home.class()
                        && !syntax.specifiers.contains(Specifier::STATIC) =>
                {
                    let field = self.fields(class)?.iter().find(|field| field.at == syntax.name.at);
                    field.into_iter().for_each(|field| add(Entity::Field(field), field.at));
                }
                Kind::Variable(syntax) => match (group(), syntax.name.at) {
                    (Some(sites), at) if is_template => add(template(name, at, TemplateKind::Variable, sites), at),
                    (Some(sites), at) => add(Entity::Variable(self.declare_variable(home, sites)), at),
                    (None, _) => {}
                },
                Kind::Alias { at, .. } if is_template => {
                    add(template(name, at, TemplateKind::Alias, self.slice(&[*site])), declaration.span.end)
                }
                Kind::Alias { at, ty, attributes, .. } => {
                    let visible = if at > declaration.span.start + 1 { at } else { declaration.span.end };
                    let alias = Alias { at, syntax: ty, attributes, env: site.env, ty: Memo::default() };
                    add(Entity::Alias(self.alloc(alias)), visible);
                }
                Kind::Concept { at, .. } => add(template(name, at, TemplateKind::Concept, self.slice(&[*site])), at),
                Kind::Using(..) | Kind::UsingEnum(_) => add(
                    Entity::Using(self.alloc(Using { site: *site, key, targets: Memo::default() })),
                    declaration.span.end,
                ),
                Kind::Bindings(syntax, names) => {
                    let (_, env) = self.namespace_bindings(syntax, names, site.env)?;
                    let mut locals = env.chain().map_while(|scope| match scope.kind {
                        ScopeKind::Local(own, declared) => Some((own, declared.entity)),
                        _ => None,
                    });
                    locals
                        .find(|&(own, _)| own == key)
                        .into_iter()
                        .for_each(|(_, part)| add(part, declaration.span.end))
                }
                Kind::Unknown(at) => return undecided(at, "a declaration of this name is not understood"),
                Kind::UsingNamespace(_) | Kind::FriendClass(_) | Kind::StaticAssert(_) => {}
            }
        }
        Ok(entities)
    }

    pub(super) fn declared_function(&self, key: Key, home: Home<'a>, site: Site<'a>) -> &'a Function<'a> {
        let at = site.name().map_or(site.declaration.span.start, |name| name.at);
        self.new_function(key, at, home, FunctionOrigin::Declared, Some(site), site.env)
    }

    /// The entity for a class or enumeration that its place, and not a name, identifies.
    fn placed(&self, at: At, env: Env<'a>, make: impl FnOnce() -> Entity<'a>) -> Entity<'a> {
        let owner = env.frames().find(|scope| matches!(scope.kind, ScopeKind::Class(_) | ScopeKind::Function(_)));
        self.tables.unnamed.get_or((at, owner), make)
    }

    pub(super) fn unnamed_class(&self, syntax: &'a ast::Class<'a>, env: Env<'a>) -> &'a Class<'a> {
        let make = || {
            let span = syntax.members.map_or(syntax.name.span, |members| members.span);
            let declaration = self.invent_declaration(Kind::Class(syntax), env, span);
            let origin = ClassOrigin::Declared(self.slice(&[Site::new(declaration, env)]));
            self.new_class(sym::EMPTY, syntax.name.at, home_of(env), env, origin)
        };
        match self.placed(syntax.name.at, env, || Entity::Class(make())) {
            Entity::Class(class) => class,
            _ => make(),
        }
    }

    pub(super) fn invent_declaration(&self, kind: Kind<'a>, env: Env<'a>, span: ast::Span) -> &'a ast::Declaration<'a> {
        self.alloc(ast::Declaration {
            kind,
            heads: &[],
            instantiation: ast::Instantiation::No,
            access: Access::Public,
            namespace: env.namespace(),
            span,
        })
    }
}

pub(super) fn is_friend(site: &Site) -> bool {
    site.function().is_some_and(|function| function.specifiers.contains(Specifier::FRIEND))
}

/// What a declaration that stands in `env` is a member of.
pub(super) fn home_of(env: Env<'_>) -> Home<'_> {
    let home = env.frames().find_map(|scope| match scope.kind {
        ScopeKind::Namespace(id) => Some(Home::Namespace(id)),
        ScopeKind::Class(class) => Some(Home::Class(class)),
        ScopeKind::Function(_) => Some(Home::Block),
        _ => None,
    });
    home.unwrap_or(Home::Block)
}
