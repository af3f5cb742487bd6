//! Name lookup ([basic.lookup]).
//!
//! Invariant: a name sees the namespace members that are declared before its own token. As a template's
//! tokens stay where they are, that is the first phase of its lookup; only argument-dependent lookup from
//! templated code sees the whole unit.

mod access;
mod argument_dependent;
mod member;
mod namespace;

use super::prelude::*;

pub(super) type Found<'a> = SmallVec<[Declared<'a>; 2]>;

/// What a lookup considers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Only {
    Any,
    /// Types, namespaces and templates for types, as before a `::`.
    Types,
    /// As after `struct`.
    Tags,
    Namespaces,
    /// For an operator in an expression: members are looked up apart.
    NonMembers,
}

#[derive(Clone, Copy)]
pub(super) enum Qualifier<'a> {
    None,
    Namespace(NamespaceId),
    /// A class, an enumeration or a dependent type.
    Type(Ty<'a>),
}

impl Only {
    fn admits(self, entity: Entity) -> bool {
        match (self, entity) {
            (Self::Any | Self::NonMembers, _) => true,
            (Self::Namespaces, _) => matches!(entity, Entity::Namespace(_)),
            (Self::Tags, Entity::Alias(_) | Entity::Namespace(_)) => false,
            (_, Entity::Template(template)) => matches!(template.kind, TemplateKind::Class | TemplateKind::Alias),
            (
                _,
                Entity::Function(_)
                | Entity::Variable(_)
                | Entity::Variables(_)
                | Entity::Field(_)
                | Entity::Enumerator(..)
                | Entity::Argument(Arg::Value(..)),
            ) => false,
            _ => true,
        }
    }
}

/// A variable, function or enumerator hides a class or enumeration of its scope ([basic.scope.hiding]).
fn hide_tags(found: &mut Found) {
    let is_tag = |declared: &Declared| matches!(declared.entity, Entity::Class(_) | Entity::Enum(_));
    if found.len() > 1 && found.iter().any(|declared| !Only::Types.admits(declared.entity)) {
        found.retain(|declared| !is_tag(declared));
    }
}

impl<'a> Sema<'a> {
    /// What `name` denotes, with its template arguments applied. Of functions, it is just the first.
    /// After a dependent qualifier it is an opaque type.
    pub(super) fn entity_named(&self, name: &'a ast::Name<'a>, env: Env<'a>, only: Only) -> Answer<Option<Entity<'a>>> {
        let qualifier = self.qualifier(name, env)?;
        self.step(qualifier, name.key(), name.at, name.arguments, env, only)
    }

    fn step(
        &self,
        qualifier: Qualifier<'a>,
        key: Key,
        at: At,
        arguments: Option<&'a [ast::Argument<'a>]>,
        env: Env<'a>,
        only: Only,
    ) -> Answer<Option<Entity<'a>>> {
        if let Qualifier::Type(ty) = qualifier
            && ty.is_dependent()
        {
            let span = arguments.and_then(|arguments| {
                Some(ast::Span { start: arguments.first()?.span.start, end: arguments.last()?.span.end })
            });
            return Ok(Some(Entity::Argument(Arg::Type(self.opaque((
                ty.unqualified(),
                key,
                span.map(|span| self.opaque_tokens(span, env)),
            ))))));
        }
        let mut found = self.lookup_in(qualifier, key, at, env, only)?;
        // A class may have been declared in passing, as by `struct S *p;`, before its definition.
        if found.is_empty() && matches!(qualifier, Qualifier::None) {
            found = self.unqualified(key, At::MAX, env, Only::Tags)?;
        }
        match (found.first().map(|declared| declared.entity), arguments) {
            (Some(entity), Some(arguments)) if !matches!(entity, Entity::Function(_)) => {
                self.apply_arguments(entity, arguments, env, at).map(Some)
            }
            (entity, _) => Ok(entity),
        }
    }

    /// What precedes the last `::` of `name`.
    pub(super) fn qualifier(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<Qualifier<'a>> {
        let root = match name.root {
            ast::Root::None => Qualifier::None,
            ast::Root::Global => Qualifier::Namespace(NamespaceId::default()),
            ast::Root::Decltype(operand) => {
                Qualifier::Type(self.or_opaque(self.decltype(operand, env), operand.span, env)?)
            }
        };
        self.qualify(root, name.qualifiers, env)
    }

    pub(super) fn qualify(
        &self,
        root: Qualifier<'a>,
        segments: &'a [ast::Segment<'a>],
        env: Env<'a>,
    ) -> Answer<Qualifier<'a>> {
        segments.iter().try_fold(root, |outer, segment| {
            match self.step(outer, Key::Identifier(segment.name), segment.at, segment.arguments, env, Only::Types)? {
                Some(Entity::Namespace(id)) => Ok(Qualifier::Namespace(id)),
                Some(entity) => self
                    .entity_type(entity)?
                    .map(Qualifier::Type)
                    .or_ill_formed(segment.at, "this is neither a class nor a namespace"),
                None if matches!(outer, Qualifier::Type(_)) => {
                    ill_formed(segment.at, "there is no member of this name")
                }
                None => {
                    let (id, span) = (
                        ast::Unqualified::Identifier(segment.name),
                        ast::Span { start: segment.at, end: segment.at + 1 },
                    );
                    let name = self.alloc(ast::Name {
                        root: ast::Root::None,
                        qualifiers: &[],
                        id,
                        at: segment.at,
                        arguments: segment.arguments,
                        says_typename: false,
                        span,
                    });
                    self.builtin_type(name, env)?
                        .map(Qualifier::Type)
                        .or_undecided(segment.at, "this name is not declared")
                }
            }
        })
    }

    pub(super) fn lookup_in(
        &self,
        qualifier: Qualifier<'a>,
        key: Key,
        at: At,
        env: Env<'a>,
        only: Only,
    ) -> Answer<Found<'a>> {
        match qualifier {
            Qualifier::None => self.unqualified(key, at, env, only),
            Qualifier::Namespace(id) => self.qualified(id, key, at, only),
            Qualifier::Type(ty) if ty.is_dependent() => dependent(at),
            Qualifier::Type(ty) => match *ty.kind() {
                Type::Enum(enumeration) => Ok(self.enumerator_named(enumeration, key).into_iter().collect()),
                Type::Class(class) => {
                    let mut found: Found = self
                        .member(class, key)?
                        .iter()
                        .filter(|declared| only.admits(declared.entity))
                        .copied()
                        .collect();
                    hide_tags(&mut found);
                    if let Some(declared) = found.first().filter(|declared| declared.function().is_none()) {
                        self.check_access(declared, class, at)?;
                    }
                    Ok(found)
                }
                _ => ill_formed(at, "this type has no members"),
            },
        }
    }

    /// [basic.lookup.unqual]. Within a pack expansion, a pack gives its current element.
    pub(super) fn unqualified(&self, key: Key, at: At, env: Env<'a>, only: Only) -> Answer<Found<'a>> {
        let (mut found, element) = self.search(key, at, env, only)?;
        if let (Some(declared), Some(index)) = (found.first_mut(), element) {
            declared.entity = match declared.entity {
                Entity::Argument(Arg::Pack(elements)) if let Some(element) = elements.get(index) => {
                    Entity::Argument(element.pattern().map_or(*element, Arg::Type))
                }
                Entity::Variables(variables) if let Some(variable) = variables.get(index) => Entity::Variable(variable),
                other => other,
            };
        }
        Ok(found)
    }

    /// What is found, and the index that a pack expansion gives the name.
    pub(super) fn search(&self, key: Key, at: At, env: Env<'a>, only: Only) -> Answer<(Found<'a>, Option<usize>)> {
        let name = if let Key::Identifier(name) = key { Some(name) } else { None };
        let (mut found, mut element, mut nominated) = (Found::new(), None, List::new());
        let mut horizon = at;
        for scope in env.chain_for(key) {
            match scope.kind {
                // Local declarations of functions overload each other.
                ScopeKind::Local(local, declared) if local == key => {
                    let overloads = found.len();
                    self.add_visible(&[declared], at, only, &mut found)?;
                    if overloads > 0 {
                        found.retain(|declared| declared.function().is_some());
                    }
                    if found.iter().all(|declared| declared.function().is_some()) {
                        continue;
                    }
                }
                ScopeKind::Local(..) => continue,
                _ if !found.is_empty() => {}
                ScopeKind::Template(parameters, arguments) if only != Only::Namespaces => {
                    let bound = parameters.iter().zip(arguments).find(|(parameter, _)| Some(parameter.name) == name);
                    found.extend(
                        bound
                            .map(|(_, &argument)| Entity::Argument(argument))
                            .filter(|&entity| only.admits(entity))
                            .map(Declared::from),
                    );
                }
                ScopeKind::Element(packs, index)
                    if element.is_none() && name.is_some_and(|name| packs.contains(&name)) =>
                {
                    element = Some(index)
                }
                ScopeKind::Function(_) | ScopeKind::Complete => horizon = At::MAX,
                ScopeKind::Enum(enumeration) => found.extend(
                    self.enumerator_named(enumeration, key)
                        .filter(|declared| declared.at <= at && only.admits(declared.entity)),
                ),
                ScopeKind::Class(class) if !matches!(only, Only::NonMembers | Only::Namespaces) => {
                    self.add_members(class, key, horizon, only, &mut found)?
                }
                ScopeKind::Directive(id) => self.nominate(id, at, &mut nominated),
                ScopeKind::Namespace(id) => {
                    self.add_namespace_members(id, key, at, only, &mut nominated, &mut found)?
                }
                _ => {}
            }
            if !found.is_empty() {
                break;
            }
        }
        hide_tags(&mut found);
        Ok((found, element))
    }

    /// Adds those of `entities` that are declared before `at`, with using-declarations followed.
    fn add_visible(&self, entities: &[Declared<'a>], at: At, only: Only, found: &mut Found<'a>) -> Answer<()> {
        for declared in entities.iter().filter(|declared| declared.at <= at) {
            match declared.entity {
                Entity::Using(using) => {
                    let targets = self.using_targets(using)?.iter().filter(|target| only.admits(target.entity));
                    found.extend(targets.map(|target| Declared { entity: target.entity, ..*declared }));
                }
                entity if only.admits(entity) => found.push(*declared),
                _ => {}
            }
        }
        Ok(())
    }

    /// [namespace.udecl]
    fn using_targets(&self, using: &'a Using<'a>) -> Answer<&'a [Declared<'a>]> {
        let Site { declaration, env, .. } = using.site;
        self.memo(&using.targets, declaration.span.start, || {
            let (name, packs) = match declaration.kind {
                ast::DeclarationKind::Using(name, packs) => (name, packs),
                ast::DeclarationKind::UsingEnum(name) => {
                    let enumeration = self.apart(Caller::None, env, || self.enumeration_named(name, env))?;
                    return Ok(self.slice(self.enumerator_named(enumeration, using.key).as_slice()));
                }
                _ => unreachable!("only a using-declaration makes this entity"),
            };
            let mut targets = Found::new();
            self.apart(Caller::None, env, || {
                for env in self.elements(packs, name.at, env)? {
                    targets.extend(match self.qualifier(name, env)? {
                        Qualifier::Type(ty) if ty.is_dependent() => {
                            smallvec![Entity::Argument(Arg::Type(self.opaque((ty, name.key())))).into()]
                        }
                        qualifier => self.lookup_in(qualifier, name.key(), name.at, env, Only::Any)?,
                    });
                }
                Ok(self.slice(&targets))
            })
        })
    }
}
