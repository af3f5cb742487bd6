//! Class template argument deduction ([over.match.class.deduct]).
//!
//! An implicit guide is a constructor's declaration under a template head that joins the class's parameters
//! to its own. It is read in the scope of a stand-in class, made from the primary template.

use super::argument::Binder;
use super::deduce::{Deduction, Slack};
use crate::sema::init::Source;
use crate::sema::overload::{Candidates, Conversions, Role};
use crate::sema::prelude::*;

const NO_CLASS: &str = "no class was deduced";

impl<'a> Sema<'a> {
    /// The class template, if `function` is one of its implicit guides.
    pub(super) fn guided_class(&self, function: &'a Function<'a>) -> Option<&'a Template<'a>> {
        Some(function.class().filter(|_| matches!(function.key, Key::Guide(_)))?.specializes()?.0)
            .filter(|template| function.key == Key::Guide(template.name))
    }

    fn stand_in_class(&self, template: &'a Template<'a>, arguments: Args<'a>) -> Option<&'a Class<'a>> {
        let site = self.defining_site(template.sites, template.home, template.name).unwrap_or(template.sites[0]);
        let class = self.new_class(
            template.name,
            template.at,
            template.home,
            site.env,
            ClassOrigin::Specialization(template, arguments),
        );
        // A template with no definition has the guides of an empty one.
        let empty = || {
            let outer = self.scope(site.env, ScopeKind::Template(site.parameters(), arguments));
            let (syntax, env) = (site.class(), self.scope(outer, ScopeKind::Class(class)));
            self.alloc(ClassDefinition { syntax, env, bases: &[], members: &[], bindings: Some(arguments) })
        };
        class.definition.set(Some(self.define_class(class, site, Some(arguments), false).ok()?.unwrap_or_else(empty)));
        Some(class)
    }

    /// The scope of an implicit guide, once the class's parameters are bound.
    pub(super) fn guide_env(&self, guide: &'a Function<'a>, env: Env<'a>, arguments: Args<'a>) -> Option<Env<'a>> {
        let template = self.guided_class(guide)?;
        let class = self.stand_in_class(template, arguments.get(..template.sites[0].parameters().len())?)?;
        Some(self.scope(self.definition(class).ok()?.env, env.kind))
    }

    fn implicit_guide(
        &self,
        class: &'a Class<'a>,
        template: &'a Template<'a>,
        declaration: &'a ast::Declaration<'a>,
    ) -> Answer<&'a Function<'a>> {
        let site = self.defining_site(template.sites, template.home, template.name).unwrap_or(template.sites[0]);
        let with_default = |(index, parameter): (usize, &ast::TemplateParameter<'a>)| ast::TemplateParameter {
            default: template.sites.iter().find_map(|site| site.parameters().get(index)?.default),
            ..*parameter
        };
        let own = declaration.heads.last();
        let parameters: Vec<_> = site
            .parameters()
            .iter()
            .enumerate()
            .map(with_default)
            .chain(own.map_or(&[][..], |head| head.parameters).iter().copied())
            .collect();
        let head = self.alloc(ast::TemplateHead {
            parameters: self.slice(&parameters),
            requires: own.and_then(|head| head.requires),
        });
        Ok(self.declared_function(
            Key::Guide(template.name),
            Home::Class(class),
            Site { declaration, env: site.env, head: Some(head) },
        ))
    }

    /// A constructor that the class does not declare, with parameters of these types.
    fn hypothetical(
        &self,
        syntax: &'a ast::Class<'a>,
        types: &[&'a ast::Type<'a>],
        env: Env<'a>,
    ) -> &'a ast::Declaration<'a> {
        let parameters: Vec<_> = types
            .iter()
            .map(|&ty| ast::Parameter {
                name: sym::EMPTY,
                at: syntax.name.at,
                ty,
                packs: None,
                default: None,
                attributes: &[],
            })
            .collect();
        let (cv, ref_qualifier, absent) = (Cv::empty(), RefQualifier::None, ast::Condition::Absent);
        let prototype = self.alloc(ast::Prototype {
            result: &ast::Type::None,
            is_trailing: false,
            parameters: self.slice(&parameters),
            variadic: false,
            cv,
            ref_qualifier,
            noexcept: absent,
        });
        let (name, body, specifiers) = (syntax.name, ast::FunctionBody::None, Specifier::empty());
        let function = ast::Function {
            name,
            prototype,
            specifiers,
            is_final: false,
            explicit: absent,
            attributes: &[],
            requires: None,
            declarator_end: name.at,
            body,
        };
        self.invent_declaration(ast::DeclarationKind::Function(self.alloc(function)), env, name.span)
    }

    /// The written guides, the copy deduction candidate, and then those for the constructors.
    fn guides(&self, template: &'a Template<'a>) -> Answer<&'a [&'a Function<'a>]> {
        self.memo(&template.guides, template.at, || {
            let mut guides: Vec<_> = self
                .entities(template.home, Key::Guide(template.name))?
                .iter()
                .filter_map(Declared::function)
                .collect();
            if let Some(class) = self.stand_in_class(template, self.placeholders(template.sites[0].parameters()))
                && let Some(syntax) = self.definition(class)?.syntax
            {
                let mut declarations: Vec<_> = self
                    .member_sites(class, Key::Constructor)?
                    .filter(|site| site.function().is_some())
                    .map(|site| site.declaration)
                    .collect();
                declarations.extend(declarations.is_empty().then(|| self.hypothetical(syntax, &[], class.env)));
                let own = self.alloc(ast::Name { root: ast::Root::None, qualifiers: &[], ..*syntax.name });
                declarations.insert(0, self.hypothetical(syntax, &[self.alloc(ast::Type::Named(own))], class.env));
                for declaration in declarations {
                    guides.push(self.implicit_guide(class, template, declaration)?);
                }
            }
            Ok(self.slice(&guides))
        })
    }

    /// The guide that initializes the first `count` fields of an aggregate.
    fn aggregate_guide(&self, template: &'a Template<'a>, count: usize) -> Answer<Option<&'a Function<'a>>> {
        let Some(class) = self.stand_in_class(template, self.placeholders(template.sites[0].parameters())) else {
            return Ok(None);
        };
        let Some(syntax) = self.definition(class)?.syntax.filter(|_| self.is_cxx20()) else { return Ok(None) };
        let fields = self.fields(class)?.iter().filter_map(|field| Some(field.syntax?.ty));
        let types: Vec<_> = syntax
            .bases
            .iter()
            .filter(|base| base.packs.is_none())
            .map(|base| base.ty)
            .chain(fields)
            .take(count)
            .collect();
        let applies = count > 0
            && self.entities(template.home, Key::Guide(template.name))?.is_empty()
            && self.member_sites(class, Key::Constructor)?.next().is_none();
        applies.then(|| self.implicit_guide(class, template, self.hypothetical(syntax, &types, class.env))).transpose()
    }

    /// Among guides that are otherwise equal, the greater wins ([over.match.best]).
    pub(in crate::sema) fn guide_rank(&self, guide: &'a Function<'a>) -> u8 {
        let pattern = guide.pattern();
        match (self.guided_class(pattern), pattern.site) {
            (None, _) => 3,
            (_, _) if pattern.syntax().is_some_and(|syntax| syntax.declarator_end == syntax.name.at) => 2,
            (_, site) => site.is_some_and(|site| site.declaration.heads.is_empty()).into(),
        }
    }

    pub(in crate::sema) fn deduce_class(
        &self,
        template: &'a Template<'a>,
        source: &Source<'a>,
        at: At,
    ) -> Answer<Ty<'a>> {
        if template.kind != TemplateKind::Class {
            return self.nested(at, || self.deduce_alias(template, source, at));
        }
        let (list, is_copy) = (source.list(), matches!(source, Source::Copy(_)));
        let elements: List<&Expr> = source
            .arguments()
            .iter()
            .map(|&element| if let ExprKind::Designated(_, value) = element.kind { value } else { element })
            .collect();
        let guides: Vec<_> =
            self.guides(template)?.iter().copied().chain(self.aggregate_guide(template, elements.len())?).collect();
        let choose = |arguments: &[&'a Expr<'a>], takes_list: bool| {
            let mut candidates =
                Candidates::new(self, Role::Constructor, Key::Guide(template.name), None, arguments, at);
            candidates.allows_explicit = !is_copy || list.is_some();
            for &guide in &guides {
                if !takes_list || self.takes_initializer_list(guide)? {
                    candidates.add(Entity::Function(guide).into(), None, Conversions::All)?;
                }
            }
            candidates.choose()
        };
        let is_specialization =
            |ty: Ty<'a>| ty.class().and_then(Class::specializes).is_some_and(|(other, _)| other == template);
        let is_copied = matches!(elements[..], [only] if is_specialization(only.ty));
        let by_list = match list.filter(|_| !elements.is_empty() && !is_copied) {
            Some(list) => choose(&[list], true).if_valid()?,
            None => None,
        };
        let guide =
            by_list.map_or_else(|| choose(&elements, false), Ok)?.function.or_undecided(at, "no guide was chosen")?;
        match guide.specializes().filter(|(pattern, _)| self.guided_class(pattern).is_some()) {
            Some((_, arguments)) => self
                .entity_type(self.specialization(template, &arguments[..template.sites[0].parameters().len()], at)?)?
                .or_undecided(at, NO_CLASS),
            None => self.result_type(guide),
        }
    }

    /// Deduces for the class that the alias names. What the alias fixes of that class's arguments stays as it is, since
    /// the initializers are converted to it, and the others give the alias's own.
    fn deduce_alias(&self, alias: &'a Template<'a>, source: &Source<'a>, at: At) -> Answer<Ty<'a>> {
        let parameters = alias.sites[0].parameters();
        let named = |arguments| {
            let written: List<_> = flatten(arguments).map(Written::Ready).collect();
            self.entity_type(self.template_id(alias, &written, at).hard()?)?.or_undecided(at, NO_CLASS)
        };
        let pattern = named(self.placeholders(parameters))?;
        let (template, wanted) = match *pattern.kind() {
            Type::Applied(Arg::Template(template), arguments) => (template, arguments),
            _ => pattern.class().and_then(Class::specializes).or_undecided(at, NO_CLASS)?,
        };
        let deduced = self.deduce_class(template, source, at).hard()?;
        let (_, found) = deduced.class().and_then(Class::specializes).or_undecided(at, NO_CLASS)?;
        let mut deduction = Deduction::new(self, parameters);
        if !deduction.ty(pattern.unqualified(), deduced, Slack::empty())? {
            deduction = Deduction::new(self, parameters);
            for (wanted, found) in flatten(wanted).zip(flatten(found)).filter(|(wanted, _)| wanted.is_dependent()) {
                if wanted.pattern().is_some() || !deduction.arguments(self.slice(&[wanted]), self.slice(&[found]))? {
                    return undecided(at, NO_CLASS);
                }
            }
        }
        named(self.complete(&Binder::of(alias), &deduction.finish(), at).hard()?)
    }

    /// The type of something declared with `auto` or, given a `template`, with that template's name.
    pub(in crate::sema) fn deduce_declared(
        &self,
        syntax: &'a ast::Type<'a>,
        template: Option<&'a Template<'a>>,
        env: Env<'a>,
        source: &Source<'a>,
        written: ast::Initializer<'a>,
        at: At,
    ) -> Answer<Ty<'a>> {
        match (template, source, source.arguments()) {
            (Some(template), ..) => {
                self.type_of(syntax, self.scope(env, ScopeKind::Placeholder(self.deduce_class(template, source, at)?)))
            }
            (None, &Source::Copy(value), _) | (None, _, &[value]) => {
                let written = match written {
                    ast::Initializer::Copy(written) | ast::Initializer::Parens([written]) => Some(written),
                    _ => None,
                };
                self.deduce_placeholder(syntax, env, value, written)
            }
            _ => ill_formed(at, "`auto` needs one initializer"),
        }
    }
}
