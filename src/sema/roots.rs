//! The definitions from which a walk over a unit starts.

use super::lookup::{Only, Qualifier};
use super::prelude::*;
use ast::DeclarationKind as Kind;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Defined<'a> {
    Function(&'a Function<'a>),
    Variable(&'a Variable<'a>),
}

impl<'a> Sema<'a> {
    /// The functions and variables that a declaration at namespace scope declares or instantiates, the members
    /// of a class included. A template by itself gives none, unless `with_templates`.
    pub fn declared_by(&self, declaration: &'a ast::Declaration<'a>, with_templates: bool) -> Answer<Vec<Defined<'a>>> {
        let site = Site::new(declaration, self.namespace_env(declaration.namespace));
        if let Kind::StaticAssert(condition) = declaration.kind {
            return self
                .within(Context { caller: Caller::None, scope: site.env, is_tentative: false }, || {
                    self.check_assertion(condition, site.env)
                })
                .map(|()| Vec::new());
        }
        if let Kind::Bindings(syntax, names) = declaration.kind {
            return Ok(vec![Defined::Variable(self.namespace_bindings(syntax, names, site.env)?.0)]);
        }
        let is_template = |head: &ast::TemplateHead| !head.parameters.is_empty();
        let is_plain_template =
            with_templates && site.function().is_some() && site.name().is_some_and(|name| !name.is_qualified());
        let Some(name) = site.name().filter(|_| is_plain_template || !declaration.heads.iter().any(is_template)) else {
            return Ok(Vec::new());
        };
        if let (Kind::Function(_), false, false) = (declaration.kind, name.is_qualified(), site.is_specialization()) {
            let entities = self.entities(Home::Namespace(declaration.namespace), name.key())?;
            let own = entities[entities.partition_point(|declared| declared.at < name.at)..]
                .iter()
                .filter_map(Declared::function)
                .find(|function| function.at == name.at);
            return own.map(|function| self.first_declared(function).map(Defined::Function)).into_iter().collect();
        }
        let mut all = Vec::new();
        self.apart(Caller::None, site.env, || {
            let (found, env) = match self.qualifier(name, site.env)? {
                Qualifier::Type(ty) if let Some(class) = ty.class() => {
                    (self.entities(Home::Class(class), name.key())?.into(), self.definition(class)?.env)
                }
                Qualifier::Namespace(id) => {
                    (self.qualified(id, name.key(), At::MAX, Only::Any)?, self.namespace_env(id))
                }
                _ => (self.qualified(declaration.namespace, name.key(), At::MAX, Only::Any)?, site.env),
            };
            match declaration.kind {
                Kind::Function(_) => {
                    all.extend(self.function_among(&found, Site { env, ..site })?.map(Defined::Function))
                }
                Kind::Class(syntax)
                    if syntax.members.is_some() || declaration.instantiation == ast::Instantiation::Definition =>
                {
                    let ty = self.type_of(self.alloc(ast::Type::Class(syntax)), site.env)?;
                    ty.class().map_or(Ok(()), |class| self.add_members_of(class, with_templates, &mut all))?;
                }
                Kind::Variable(_)
                    if let Some(Entity::Variable(variable)) = self.entity_named(name, site.env, Only::Any)? =>
                {
                    all.push(Defined::Variable(variable))
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// The members of the class template that `declaration` defines, with its parameters left open.
    pub fn open_members(&self, declaration: &'a ast::Declaration<'a>) -> Answer<Vec<Defined<'a>>> {
        let (site, mut all) = (Site::new(declaration, self.namespace_env(declaration.namespace)), Vec::new());
        let is_primary = site.head.is_some() && !site.is_specialization();
        if let Some(class) =
            site.class().filter(|class| is_primary && !class.name.is_qualified() && class.members.is_some())
            && let Some(Entity::Template(template)) = self.entity_named(class.name, site.env, Only::Any)?
            && let Entity::Class(open) =
                self.specialization(template, self.placeholders(site.parameters()), template.at)?
        {
            self.add_members_of(open, true, &mut all)?;
        }
        Ok(all)
    }

    /// A function template with its parameters left open. Checking its body finds the faults that every instantiation has.
    pub fn open_specialization(&self, template: &'a Function<'a>) -> Answer<&'a Function<'a>> {
        self.substitute(template, self.placeholders(template.site.map_or(&[], |site| site.parameters())), template.at)
    }

    /// The declarations in the function's scope that have its name and signature, whatever the policy makes of them.
    pub fn namesakes(&self, function: &'a Function<'a>) -> Answer<Vec<Site<'a>>> {
        let inside = self.peers(function)?.iter().filter_map(Declared::function);
        let outside = self
            .out_of_line(function.home, function.key)
            .iter()
            .filter(|site| site.function().is_some() && !site.is_specialization());
        let is_friend = function.has(Specifier::FRIEND) && !inside.clone().any(|other| other == function);
        let mut sites = Vec::from_iter(function.site.filter(|_| is_friend));
        for other in inside.chain(outside.map(|&site| self.declared_function(function.key, function.home, site))) {
            sites.extend(
                other.site.filter(|_| other == function || self.has_same_signature(function, other) == Ok(true)),
            );
        }
        sites.sort_by_key(|site| site.declaration.span.start);
        Ok(sites)
    }

    /// The result type as one of the function's namesakes writes it.
    pub fn declared_result(&self, function: &'a Function<'a>, site: Site<'a>) -> Answer<Ty<'a>> {
        Ok(self.prototype(self.declared_function(function.key, function.home, site))?.signature.result)
    }

    /// The functions of its name and signature that using-declarations before it bring into its namespace.
    pub fn imported_namesakes(&self, function: &'a Function<'a>) -> Answer<Vec<&'a Function<'a>>> {
        let Home::Namespace(id) = function.home else { return Ok(Vec::new()) };
        let visible = self.qualified(id, function.key, function.at, Only::Any)?;
        let imported = visible.iter().filter_map(Declared::function).filter(|other| other.home != function.home);
        Ok(imported.filter(|other| self.has_same_signature(function, other) == Ok(true)).collect())
    }

    fn function_among(&self, found: &[Declared<'a>], site: Site<'a>) -> Answer<Option<&'a Function<'a>>> {
        let mut specializations = List::new();
        for function in found.iter().filter_map(Declared::function) {
            let is_here = |other: &Site<'a>| other.name().map(|name| name.at) == site.name().map(|name| name.at);
            if self.declarations(function)?.iter().any(is_here) {
                return self.first_declared(function).map(Some);
            }
            if function.is_template() && site.is_specialization() {
                specializations.extend(self.specialization_declared_by(self.first_declared(function)?, site)?);
            } else if site.declaration.instantiation != ast::Instantiation::No
                && self.has_same_parameters(function, self.declared_function(function.key, function.home, site))?
            {
                return Ok(Some(function));
            }
        }
        let is_alike = |function: &&'a Function<'a>| {
            function.syntax().zip(site.function()).is_some_and(|(own, other)| self.policy.may_specialize(own, other))
        };
        if specializations.iter().any(is_alike) {
            specializations.retain(|function| is_alike(&&**function));
        }
        let is_better = |a: &'a Function<'a>, b: &'a Function<'a>| {
            a.specializes().zip(b.specializes()).is_some_and(|((a, _), (b, _))| {
                self.partial_order([(a, false), (b, false)], None).is_ok_and(|order| order.is_gt())
            })
        };
        Ok(specializations.into_iter().reduce(|best, next| if is_better(next, best) { next } else { best }))
    }

    fn add_members_of(&self, class: &'a Class<'a>, with_templates: bool, all: &mut Vec<Defined<'a>>) -> Answer<()> {
        for member in self.definition(class)?.members.iter().filter(|member| with_templates || member.heads.is_empty())
        {
            let Some(name) = Site::new(member, class.env).name().filter(|name| !name.is_qualified()) else { continue };
            let friends = self.friends(class, name.key())?.iter().map(|&friend| Entity::Function(friend));
            for entity in
                self.entities(Home::Class(class), name.key())?.iter().map(|declared| declared.entity).chain(friends)
            {
                match entity {
                    Entity::Function(function)
                        if function.at == name.at
                            && (function.is_template() || class.is_dependent || self.is_satisfied(function)?) =>
                    {
                        let is_own_declaration = with_templates && function.has(Specifier::FRIEND);
                        all.push(Defined::Function(if is_own_declaration {
                            function
                        } else {
                            self.first_declared(function)?
                        }))
                    }
                    Entity::Variable(variable) if variable.at == name.at => all.push(Defined::Variable(variable)),
                    Entity::Class(inner) if inner.at == name.at && self.is_complete(inner)? => {
                        self.nested(name.at, || self.add_members_of(inner, with_templates, all))?
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
