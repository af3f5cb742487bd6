//! Templates ([temp]): template-ids, their arguments, and the specializations that they name.
//!
//! Invariant: there is one entity for a template and a list of arguments. Reading a declaration with
//! [`Sema::placeholders`] for arguments gives the pattern that deduction matches; reading it again with the
//! deduced ones is substitution.

mod argument;
mod constraint;
mod deduce;
mod function;
mod guide;
mod order;
mod pack;

use argument::Binder;

use super::prelude::*;
use super::{Table, template::deduce::Deduction};

impl<'a, Head: Copy + Eq + std::hash::Hash, V: Copy> Table<(Head, Args<'a>), V> {
    /// Looks up arguments that are not in the arena yet.
    fn find(&self, head: Head, arguments: &[Arg<'a>]) -> Option<V> {
        let shorter: &hashbrown::HashMap<(Head, &[Arg<'a>]), V> = &self.0.borrow();
        shorter.get(&(head, arguments)).copied()
    }
}

fn is_lasting<T>(answer: &Answer<T>) -> bool {
    !matches!(answer, Err(fail) if fail.kind == FailKind::Circular || fail.why == super::class::STILL_OPEN)
}

impl<'a> Sema<'a> {
    /// What `entity<arguments>` denotes.
    pub(super) fn apply_arguments(
        &self,
        entity: Entity<'a>,
        arguments: &'a [ast::Argument<'a>],
        env: Env<'a>,
        at: At,
    ) -> Answer<Entity<'a>> {
        let template = match entity {
            Entity::Template(template) | Entity::Argument(Arg::Template(template)) => template,
            Entity::Injected(class) if let Some((template, _)) = class.specializes() => template,
            Entity::Argument(Arg::Type(parameter)) if parameter.is_dependent() => {
                return self.applied(Arg::Type(parameter), &self.written_arguments(arguments, env)?);
            }
            _ => return ill_formed(at, "this is no template"),
        };
        self.template_id(template, &self.written_arguments(arguments, env)?, at)
    }

    fn applied(&self, template: Arg<'a>, written: &[Written<'a>]) -> Answer<Entity<'a>> {
        let arguments = written.iter().map(|&written| self.as_it_stands(written)).collect::<Answer<List<_>>>()?;
        Ok(Entity::Argument(Arg::Type(self.intern(Type::Applied(template, self.slice(&arguments))))))
    }

    pub(super) fn template_id(
        &self,
        template: &'a Template<'a>,
        written: &[Written<'a>],
        at: At,
    ) -> Answer<Entity<'a>> {
        let parameters = template.sites[0].parameters();
        let takes_plain_value = |index: usize| {
            let kind = parameters.get(index).or(parameters.last()).map(|parameter| parameter.kind);
            matches!(kind, Some(ast::TemplateParameterKind::Value(ast::Type::Fundamental(_) | ast::Type::Named(_), _)))
        };
        let ready = written.iter().enumerate().map(|(index, &written)| match written {
            Written::Ready(argument) => Ok(Some(argument)),
            Written::Expr(expr) if takes_plain_value(index) && expr.ty.is_integral_or_enum() => {
                self.as_it_stands(written).map(Some)
            }
            _ => Ok(None),
        });
        let Some(ready) = ready.collect::<Answer<Option<List<Arg>>>>()? else {
            return self.nested(at, || self.name_specialization(template, written, at));
        };
        if let Some(known) = self.tables.template_ids.find(template, &ready) {
            return known;
        }
        let written: List<_> = ready.iter().copied().map(Written::Ready).collect();
        let consultations = self.journal.consultations();
        let entity = self.nested(at, || self.name_specialization(template, &written, at));
        // An alias is resolved on behalf of whoever names it, so a result that the policy had a say in is not kept.
        if is_lasting(&entity)
            && (template.kind != TemplateKind::Alias || consultations == self.journal.consultations())
        {
            _ = self.tables.template_ids.insert((template, self.slice(&ready)), entity);
        }
        entity
    }

    fn name_specialization(&self, template: &'a Template<'a>, written: &[Written<'a>], at: At) -> Answer<Entity<'a>> {
        let Some(arguments) = self.bind(&Binder::of(template), written, at)? else {
            return match self.applied(Arg::Template(template), written)? {
                applied if template.kind == TemplateKind::Class => Ok(applied),
                applied => Ok(Entity::Argument(Arg::Type(self.opaque(applied)))),
            };
        };
        let site = template.sites[0];
        let env = self.scope(site.env, ScopeKind::Template(site.parameters(), arguments));
        let is_dependent = Arg::Pack(arguments).is_dependent();
        if !is_dependent && !self.head_is_satisfied(site.head, arguments, env)? {
            return ill_formed(at, "the template's constraints are not satisfied");
        }
        match site.declaration.kind {
            ast::DeclarationKind::Alias { ty, .. } => {
                match self.tentatively(self.caller(), env, || self.type_of(ty, env)) {
                    Err(Fail { kind: FailKind::Dependent, .. }) => Ok(self.opaque((template, arguments))),
                    ty => ty,
                }
                .map(|ty| Entity::Argument(Arg::Type(ty)))
            }
            _ if is_dependent && template.kind != TemplateKind::Class => {
                Ok(Entity::Argument(Arg::Type(self.opaque((template, arguments)))))
            }
            _ => self.specialization(template, arguments, at),
        }
    }

    /// The class, the variable or the concept's value.
    pub(super) fn specialization(&self, template: &'a Template<'a>, arguments: Args<'a>, at: At) -> Answer<Entity<'a>> {
        if let Some(known) = self.tables.specializations.get(&(template, arguments)) {
            return known;
        }
        let primary = template.sites[0];
        let bound = |site: Site<'a>, bindings| self.scope(site.env, ScopeKind::Template(site.parameters(), bindings));
        let entity = match primary.declaration.kind {
            ast::DeclarationKind::Concept { constraint, .. } => {
                let holds = self.nested(at, || self.satisfies(constraint, Caller::None, bound(primary, arguments)));
                holds.map(|holds| Entity::Argument(self.integer_argument(holds.into(), self.bool())))
            }
            ast::DeclarationKind::Variable(_) => {
                self.nested(at, || self.choose_pattern(template, arguments)).and_then(|(site, bindings)| {
                    let (site, syntax) = site
                        .and_then(|site| Some((site, site.variable()?)))
                        .or_undecided(at, "this variable template has no declaration")?;
                    Ok(Entity::Variable(self.new_variable(
                        syntax,
                        template.home,
                        Storage::Static,
                        bound(site, bindings),
                        Some(bindings),
                    )))
                })
            }
            _ => Ok(Entity::Class(self.new_class(
                template.name,
                template.at,
                template.home,
                primary.env,
                ClassOrigin::Specialization(template, arguments),
            ))),
        };
        if is_lasting(&entity) { self.tables.specializations.get_or((template, arguments), || entity) } else { entity }
    }

    fn specializations(&self, template: &'a Template<'a>) -> Answer<&'a [Specialization<'a>]> {
        self.memo(&template.specializations, template.at, || {
            let key = Key::Identifier(template.name);
            let inside = self.sites_in(template.home, key)?;
            let specializes = |site: &&Site| {
                site.head.is_some()
                    && site.function().is_none()
                    && site.name().is_some_and(|name| name.arguments.is_some())
            };
            let sites: Vec<_> = inside.iter().chain(self.out_of_line(template.home, key)).filter(specializes).collect();
            Ok(&*self.arena.alloc_slice_fill_iter(
                sites.into_iter().map(|&site| Specialization { site, pattern: Memo::default() }),
            ))
        })
    }

    /// The arguments that a partial specialization stands for, with its parameters bound to `bindings`.
    fn specialized_arguments(
        &self,
        template: &'a Template<'a>,
        site: Site<'a>,
        bindings: Args<'a>,
    ) -> Answer<Args<'a>> {
        let env = self.scope(site.env, ScopeKind::Template(site.parameters(), bindings));
        let name = site.name().or_undecided(site.declaration.span.start, "this specialization has no name")?;
        self.tentatively(Caller::None, env, || {
            let written = self.written_arguments(name.arguments.unwrap_or_default(), env)?;
            match self.bind(&Binder::of(template), &written, name.at)? {
                Some(arguments) => Ok(arguments),
                None => Ok(self
                    .slice(&written.iter().map(|&written| self.as_it_stands(written)).collect::<Answer<List<_>>>()?)),
            }
        })
    }

    fn pattern(&self, template: &'a Template<'a>, specialization: &'a Specialization<'a>) -> Answer<Args<'a>> {
        let site = specialization.site;
        self.memo(&specialization.pattern, template.at, || {
            self.specialized_arguments(template, site, self.placeholders(site.parameters()))
        })
    }

    /// The arguments for the specialization's own parameters, if it matches ([temp.spec.partial.match]).
    fn matches(
        &self,
        template: &'a Template<'a>,
        specialization: &'a Specialization<'a>,
        arguments: Args<'a>,
    ) -> Answer<Option<Args<'a>>> {
        let site = specialization.site;
        let Some(pattern) = self.pattern(template, specialization).if_valid()? else { return Ok(None) };
        if site.parameters().is_empty() {
            return Ok((pattern == arguments).then_some(&[]));
        }
        let mut deduction = Deduction::new(self, site.parameters());
        if !deduction.arguments(pattern, arguments)? {
            return Ok(None);
        }
        let binder = Binder { parameters: site.parameters(), sites: self.slice(&[site]), guide: None };
        let Some(bindings) = self
            .tentatively(Caller::None, site.env, || self.complete(&binder, &deduction.finish(), template.at))
            .if_valid()?
        else {
            return Ok(None);
        };
        let is_same = |again: Args<'a>| {
            flatten(again).zip(flatten(arguments)).all(|pair| deduce::is_same_argument(pair.0, pair.1))
                && flatten(again).count() == flatten(arguments).count()
        };
        Ok(self.specialized_arguments(template, site, bindings).if_valid()?.is_some_and(is_same).then_some(bindings))
    }

    /// The declaration that a specialization is instantiated from, and the arguments for its parameters.
    pub(super) fn choose_pattern(
        &self,
        template: &'a Template<'a>,
        arguments: Args<'a>,
    ) -> Answer<(Option<Site<'a>>, Args<'a>)> {
        let is_definition = |site: &Site| {
            site.class().map_or_else(
                || site.variable().is_some_and(|syntax| !matches!(syntax.initializer, ast::Initializer::None)),
                |class| class.members.is_some(),
            )
        };
        let all = if Arg::Pack(arguments).is_dependent() { &[] } else { self.specializations(template)? };
        // What a specialization's own arguments need is instantiated before it and the later ones are declared.
        let declared = all.iter().take_while(|specialization| !specialization.pattern.is_running());
        let (explicit, partial): (List<_>, List<_>) =
            declared.partition(|specialization| specialization.site.parameters().is_empty());
        for candidates in [explicit, partial] {
            let mut matching = List::new();
            for candidate in candidates {
                let Some(bindings) = self.matches(template, candidate, arguments)? else { continue };
                let env = self.scope(candidate.site.env, ScopeKind::Template(candidate.site.parameters(), bindings));
                matching.extend(
                    self.head_is_satisfied(candidate.site.head, bindings, env)?.then_some((candidate, bindings)),
                );
            }
            // `_Float64` and the like count as the standard types here, whose own specializations go first.
            let is_for_twin = |own: &Specialization| {
                let first_argument = own.site.name().map(|name| self.spelling(name.at + 2));
                matches!(first_argument, Some(b"_Float32" | b"_Float64" | b"_Float32x" | b"_Float64x"))
            };
            if matching.iter().any(|own| !is_for_twin(own.0) && own.0.site.parameters().is_empty()) {
                matching.retain(|own| !is_for_twin(own.0));
            }
            let beats = |a: &'a Specialization<'a>, b: &'a Specialization<'a>| {
                let [forth, back] = [
                    self.matches(template, b, self.pattern(template, a)?)?.is_some(),
                    self.matches(template, a, self.pattern(template, b)?)?.is_some(),
                ];
                let by_constraints = || self.site_is_more_constrained(a.site, b.site);
                // Contexts that are not deduced are compared by their tokens, which may differ for equivalent ones.
                let deduces = |from: &'a Specialization<'a>, to: &'a Specialization<'a>| {
                    let mut deduction = Deduction::new(self, to.site.parameters());
                    deduction.arguments(self.pattern(template, to)?, self.pattern(template, from)?)
                };
                let [forth, back] =
                    if forth || back { [forth, back] } else { [deduces(a, b)? && !deduces(b, a)?, false] };
                // Two that are equivalent are one declaration and its definition.
                Ok(forth && (!back || by_constraints()? || is_definition(&a.site) && !is_definition(&b.site))
                    || !forth && !back && by_constraints()?)
            };
            let Some(&(mut best)) = matching.first() else { continue };
            for &other in &matching[1..] {
                best = if beats(other.0, best.0)? { other } else { best };
            }
            for &(other, _) in
                matching.iter().filter(|(other, _)| !std::ptr::eq(*other, best.0) && is_definition(&other.site))
            {
                if !beats(best.0, other)? {
                    return undecided(
                        other.site.name().map_or(template.at, |name| name.at),
                        "several partial specializations match equally well",
                    );
                }
            }
            return Ok((Some(best.0.site), best.1));
        }
        let primary = match template.kind {
            TemplateKind::Class => self.defining_site(template.sites, template.home, template.name),
            _ => template.sites.iter().copied().max_by_key(is_definition),
        };
        Ok((primary, arguments))
    }

    /// `__make_integer_seq` and `__type_pack_element`.
    pub(super) fn builtin_template_id(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<Ty<'a>> {
        let written = self.written_arguments(name.arguments.unwrap_or_default(), env)?;
        let arguments = written.iter().map(|&written| self.as_it_stands(written)).collect::<Answer<Vec<_>>>()?;
        let ty = match arguments[..] {
            _ if arguments.iter().any(|argument| argument.is_dependent()) => Some(self.opaque(&arguments)),
            [Arg::Template(template), Arg::Type(ty), Arg::Value(&Constant::Integer(length), _)] => {
                let elements: Vec<_> = [Arg::Type(ty)]
                    .into_iter()
                    .chain(self.integer_pack(length, ty, name.at)?)
                    .map(Written::Ready)
                    .collect();
                self.entity_type(self.template_id(template, &elements, name.at)?)?
            }
            [Arg::Value(&Constant::Integer(index), _), ref types @ ..] => {
                types.get(index as usize).and_then(|argument| argument.ty())
            }
            _ => None,
        };
        ty.or_ill_formed(name.at, "these arguments do not suit the builtin template")
    }
}
