//! Which declarations declare one entity ([basic.link], [temp.over.link]), and where its definition is.
//!
//! A declaration outside its class is matched by binding its template heads to the arguments of the
//! classes, and seeing whether its qualifier then names the class.

use hashbrown::HashMap;

use crate::sema::lookup::Qualifier;
use crate::sema::prelude::*;

const MANY_OVERLOADS: usize = 256;

fn has_definition(site: &Site) -> bool {
    site.function().is_some_and(|syntax| !matches!(syntax.body, ast::FunctionBody::None | ast::FunctionBody::Pure))
}

/// Whether it is `template <>` for a member of one specialization of a class.
pub(in crate::sema) fn specializes_member(site: &Site) -> bool {
    let outer = site.declaration.heads.len().saturating_sub(site.head.is_some().into());
    site.declaration.heads[..outer].last().is_some_and(|head| head.parameters.is_empty())
}

/// What two declarations of one function share, and can be told without reading any type.
fn outline(site: &Site<'_>) -> Option<(usize, usize, Cv, RefQualifier)> {
    let prototype = site.function()?.prototype;
    Some((site.parameters().len(), prototype.parameters.len(), prototype.cv, prototype.ref_qualifier))
}

/// Whether their template parameters are of the same kinds.
pub(in crate::sema) fn has_same_head<'a>(one: &Function<'a>, other: &Function<'a>) -> bool {
    let kinds = |function: &Function<'a>| {
        let parameters = function.site.filter(|_| function.is_template()).map_or(&[][..], |site| site.parameters());
        parameters.iter().map(|parameter| (parameter.is_pack, std::mem::discriminant(&parameter.kind)))
    };
    kinds(one).eq(kinds(other))
}

impl<'a> Sema<'a> {
    /// The declarations of members of `home` that stand outside it.
    pub(in crate::sema) fn out_of_line(&self, home: Home<'a>, key: Key) -> &'a [Site<'a>] {
        self.tables.out_of_line.get_or((home, key), || {
            let sites: List<Site> = match home {
                Home::Class(class) => self
                    .syntax
                    .qualified(key)
                    .iter()
                    .filter_map(|declaration| self.as_member_of(class, declaration))
                    .collect(),
                Home::Namespace(id) => self.outside_namespace(id, key),
                Home::Block => List::new(),
            };
            self.slice(&sites)
        })
    }

    /// Those whose qualifier names the namespace, or one that it is inline in, and the specializations that stand there.
    fn outside_namespace(&self, id: NamespaceId, key: Key) -> List<Site<'a>> {
        let inline_in = |&inner: &NamespaceId| {
            let namespace = self.syntax.namespace(inner);
            namespace.parent.filter(|_| namespace.is_inline)
        };
        let enclosing: List<_> = std::iter::successors(Some(id), inline_in).collect();
        let names_it = |site: &Site<'a>| {
            let name = site.name().filter(|name| name.qualifiers.iter().all(|segment| segment.arguments.is_none()));
            let qualifier = name.map(|name| self.qualifier(name, self.namespace_env(site.declaration.namespace)));
            matches!(qualifier, Some(Ok(Qualifier::Namespace(named))) if enclosing.contains(&named))
        };
        let site = |declaration| Site::new(declaration, self.namespace_env(id));
        let around = enclosing[1..]
            .iter()
            .flat_map(|&outer| self.syntax.declared(outer, key))
            .map(site)
            .filter(Site::is_specialization);
        self.syntax.qualified(key).iter().map(site).filter(names_it).chain(around).collect()
    }

    fn as_member_of(&self, class: &'a Class<'a>, declaration: &'a ast::Declaration<'a>) -> Option<Site<'a>> {
        let name = Site::new(declaration, class.env).name()?;
        let last = name.qualifiers.last()?;
        let may_be_alias = declaration.heads.iter().all(|head| head.parameters.is_empty()) && last.arguments.is_none();
        if last.name != class.name && !may_be_alias || declaration.instantiation != ast::Instantiation::No {
            return None;
        }
        let nest = std::iter::successors(Some(class), |class| class.home.class());
        let levels: List<Args> = nest
            .filter_map(|class| self.definition(class).ok()?.bindings)
            .filter(|bindings| !bindings.is_empty())
            .collect();
        let (outer, own) = declaration.heads.split_at_checked(levels.len())?;
        let (mut written, mut env) = (self.namespace_env(declaration.namespace), self.definition(class).ok()?.env);
        for (head, &bindings) in outer.iter().zip(levels.iter().rev()).filter(|(head, _)| !head.parameters.is_empty()) {
            if head.parameters.len() != bindings.len()
                || head
                    .parameters
                    .iter()
                    .zip(bindings)
                    .any(|(parameter, argument)| parameter.is_pack != matches!(argument, Arg::Pack(_)))
            {
                return None;
            }
            written = self.scope(written, ScopeKind::Template(head.parameters, bindings));
            env = self.scope(env, ScopeKind::Template(head.parameters, bindings));
        }
        let named = self.within(Context { caller: Caller::None, scope: env, is_tentative: false }, || {
            self.qualifier(name, written)
        });
        (own.len() <= 1 && matches!(named, Ok(Qualifier::Type(ty)) if ty.class() == Some(class))).then_some(Site {
            declaration,
            env,
            head: own.first(),
        })
    }

    /// Functions of its name and scope, among which are all that it may redeclare. A large set is sorted by
    /// parameters first, which reads all their types but spares comparing each with each.
    pub(in crate::sema) fn peers(&self, function: &'a Function<'a>) -> Answer<&'a [Declared<'a>]> {
        let (home, key) = (function.home, function.key);
        let all = self.entities(home, key)?;
        if all.len() <= MANY_OVERLOADS || home.class().is_some() {
            return Ok(all);
        }
        let own = (home, key, self.parameter_types(function)?);
        if self.tables.peers.get(&own).is_none() {
            let mut groups = HashMap::<_, Vec<_>>::from([(own.2, Vec::new())]);
            for &declared in all {
                let parameters = declared.function().map(|function| self.parameter_types(function)).transpose()?;
                parameters.into_iter().for_each(|parameters| groups.entry(parameters).or_default().push(declared));
            }
            groups.into_iter().for_each(|(parameters, group)| {
                _ = self.tables.peers.insert((home, key, parameters), self.slice(&group))
            });
        }
        Ok(self.tables.peers.get(&own).unwrap_or(all))
    }

    /// The function as it is first declared. Lookup finds one entity for each declaration.
    pub(in crate::sema) fn first_declared(&self, function: &'a Function<'a>) -> Answer<&'a Function<'a>> {
        let (Home::Namespace(_), FunctionOrigin::Declared, Some(site)) =
            (function.home, function.origin, function.site)
        else {
            return Ok(function);
        };
        if function.first.is_running() {
            return Ok(function);
        }
        self.memo(&function.first, function.at, || {
            for earlier in
                self.peers(function)?.iter().filter_map(Declared::function).take_while(|&earlier| earlier != function)
            {
                let may_be_one = earlier.site.is_some_and(|other| {
                    outline(&other) == outline(&site) && !(has_definition(&other) && has_definition(&site))
                });
                if may_be_one && self.is_redeclaration(earlier, function)? {
                    return self.first_declared(earlier);
                }
            }
            Ok(function)
        })
    }

    pub(in crate::sema) fn is_redeclaration(&self, one: &'a Function<'a>, other: &'a Function<'a>) -> Answer<bool> {
        let (Some(a), Some(b)) = (one.site, other.site) else { return Ok(false) };
        Ok(!self.policy.are_distinct(self, &a, &b) && self.has_same_signature(one, other)?)
    }

    pub(in crate::sema) fn has_same_signature(&self, one: &'a Function<'a>, other: &'a Function<'a>) -> Answer<bool> {
        if !self.has_same_parameters(one, other)? {
            return Ok(false);
        }
        let (first, second) = (self.prototype(one)?, self.prototype(other)?);
        let has_result = one.is_template() || one.key == Key::Conversion;
        Ok((!has_result || first.signature.result == second.signature.result)
            && self.fingerprint(one)? == self.fingerprint(other)?)
    }

    /// Whether one would hide or override the other.
    pub(in crate::sema) fn has_same_parameters(&self, one: &'a Function<'a>, other: &'a Function<'a>) -> Answer<bool> {
        if !has_same_head(one, other) {
            return Ok(false);
        }
        let (a, b) = (self.prototype(one)?.signature, self.prototype(other)?.signature);
        Ok(a == Signature { result: a.result, ..b })
    }

    /// All declarations of a function or function template.
    pub fn declarations(&self, function: &'a Function<'a>) -> Answer<&'a [Site<'a>]> {
        if let FunctionOrigin::Specialization(pattern, _) | FunctionOrigin::Inherited(pattern) = function.origin {
            return self.declarations(pattern);
        }
        self.memo(&function.sites, function.at, || {
            let Some(own) = function.site else { return Ok(&[][..]) };
            let mut sites: List<Site> = smallvec![own];
            let is_alike = |site: &Site<'a>| outline(site) == outline(&own);
            let siblings = || {
                Ok(self
                    .peers(function)?
                    .iter()
                    .filter_map(Declared::function)
                    .filter(|sibling| sibling.site.as_ref().is_some_and(is_alike)))
            };
            if let Home::Namespace(_) = function.home {
                for sibling in siblings()?.filter(|sibling| sibling.at > function.at) {
                    sites.extend(
                        sibling.site.filter(|_| self.first_declared(sibling).is_ok_and(|first| first == function)),
                    );
                }
            }
            for site in self
                .out_of_line(function.home, function.key)
                .iter()
                .filter(|site| !site.is_specialization() && is_alike(site))
            {
                let may_declare = |site_of: &Site<'a>| specializes_member(site) || !has_definition(site_of);
                // A definition outside its class has to define something, so one candidate needs no comparing.
                let is_sole = function.class().is_some()
                    && siblings()?.filter(|sibling| sibling.site.as_ref().is_some_and(may_declare)).count() == 1;
                if may_declare(&own)
                    && (is_sole
                        || self
                            .is_redeclaration(function, self.declared_function(function.key, function.home, *site))?)
                {
                    sites.push(*site);
                }
            }
            Ok(self.slice(&sites))
        })
    }

    /// The declaration with the body, and a scope that binds all its template parameters.
    pub fn function_definition(&self, function: &'a Function<'a>) -> Answer<Option<Site<'a>>> {
        self.memo(&function.definition, function.at, || {
            let chosen = |sites: &[Site<'a>]| {
                let is_specialized = sites.iter().any(specializes_member);
                sites.iter().copied().find(|site| has_definition(site) && specializes_member(site) == is_specialized)
            };
            match function.origin {
                FunctionOrigin::Specialization(template, arguments) => {
                    Ok(match &self.explicit_specializations(function, template)?[..] {
                        [] => self.function_definition(template)?.map(|site| Site {
                            env: self.scope(site.env, ScopeKind::Template(site.parameters(), arguments)),
                            ..site
                        }),
                        explicit => explicit.iter().copied().find(has_definition),
                    })
                }
                FunctionOrigin::Declared => match (chosen(self.declarations(function)?), function.home) {
                    (None, Home::Namespace(_)) => self.friend_definition(function),
                    (site, _) => Ok(site),
                },
                _ => Ok(None),
            }
        })
    }

    /// Its definition as the friend of a parameter's class, or of a class that is no template.
    fn friend_definition(&self, function: &'a Function<'a>) -> Answer<Option<Site<'a>>> {
        let parameters = self.parameter_types(function)?.iter().filter(|ty| !ty.is_dependent());
        let mut classes: List<_> =
            parameters.filter_map(|ty| ty.referent().or(ty.pointee()).unwrap_or(*ty).class()).collect();
        for declaration in self.syntax.classes_defining_friend(self.syntax.unit.tokens[function.at as usize].sym) {
            if let (ast::DeclarationKind::Class(syntax), []) = (declaration.kind, declaration.heads) {
                classes.extend(
                    self.type_of(self.alloc(ast::Type::Class(syntax)), self.namespace_env(declaration.namespace))?
                        .class(),
                );
            }
        }
        for class in classes {
            let friends = if self.is_complete(class)? { self.friends(class, function.key)? } else { &[] };
            for &friend in friends.iter().filter(|friend| friend.site.as_ref().is_some_and(has_definition)) {
                if self.first_declared(friend)? == function {
                    return Ok(friend.site);
                }
            }
        }
        Ok(None)
    }

    /// Whether it is a template, and a `template <>` definition has its name.
    pub fn has_explicit_specialization(&self, template: &'a Function<'a>) -> Answer<bool> {
        if template.site.is_none_or(|own| own.parameters().is_empty()) {
            return Ok(false);
        }
        let inside = self.sites_in(template.home, template.key)?;
        let mut sites = inside.iter().chain(self.out_of_line(template.home, template.key));
        Ok(sites.any(|site| has_definition(site) && site.head.is_some_and(|head| head.parameters.is_empty())))
    }

    /// The `template <>` declarations of `function` ([temp.expl.spec]).
    fn explicit_specializations(
        &self,
        function: &'a Function<'a>,
        template: &'a Function<'a>,
    ) -> Answer<List<Site<'a>>> {
        let mut found = List::new();
        let inside = self.sites_in(function.home, function.key)?;
        for site in inside.iter().chain(self.out_of_line(function.home, function.key)) {
            let is_explicit = site.function().is_some() && site.head.is_some_and(|head| head.parameters.is_empty());
            if is_explicit
                && template.site.is_some_and(|own| !self.policy.are_distinct(self, &own, site))
                && self.specialization_declared_by(template, *site)? == Some(function)
            {
                found.push(*site);
            }
        }
        Ok(found)
    }

    /// The specialization of `template` that an explicit specialization or instantiation would declare.
    pub(in crate::sema) fn specialization_declared_by(
        &self,
        template: &'a Function<'a>,
        site: Site<'a>,
    ) -> Answer<Option<&'a Function<'a>>> {
        let declared = self.declared_function(template.key, template.home, site);
        let Some(signature) = self
            .tentatively(Caller::None, site.env, || self.prototype_in(declared, site.env))
            .if_valid()?
            .map(|prototype| prototype.signature)
        else {
            return Ok(None);
        };
        let explicit = self.apart(Caller::None, site.env, || {
            self.explicit_arguments(site.name().and_then(|name| name.arguments), site.env)
        })?;
        self.deduce_from_type(template, explicit, Some(signature), declared.at).if_valid()
    }
}
