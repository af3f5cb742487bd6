//! Classes ([class]): definitions, bases and fields.
//!
//! Invariant: completing a class chooses its definition and completes its bases, and no more. Its members are
//! made when they are looked up.

mod defaulted;
mod hierarchy;
mod layout;
mod properties;
mod special;

use super::lookup::Only;
use super::prelude::*;
use ast::DeclarationKind as Kind;

/// Why a class is incomplete for now. A failure for this reason must not be remembered.
pub(super) const STILL_OPEN: &str = "this class is still being defined";

type MemberIndex<'a> = &'a [(Key, &'a ast::Declaration<'a>)];

/// Whether it is `using Base::Base`.
fn inherits_constructors(name: &ast::Name) -> bool {
    name.key() == Key::Constructor || name.qualifiers.last().is_some_and(|last| name.identifier() == Some(last.name))
}

impl<'a> Sema<'a> {
    pub fn definition(&self, class: &'a Class<'a>) -> Answer<&'a ClassDefinition<'a>> {
        self.definition_if_any(class)?.or_ill_formed(
            class.at,
            if class.definition.is_running() { STILL_OPEN } else { "this class is incomplete" },
        )
    }

    pub(super) fn is_complete(&self, class: &'a Class<'a>) -> Answer<bool> {
        Ok(self.definition_if_any(class)?.is_some())
    }

    fn definition_if_any(&self, class: &'a Class<'a>) -> Answer<Option<&'a ClassDefinition<'a>>> {
        if class.definition.is_running() {
            return Ok(None);
        }
        self.memo(&class.definition, class.at, || {
            let (site, bindings) = match class.origin {
                ClassOrigin::Closure(closure) => {
                    let (env, members) =
                        (self.scope(class.env, ScopeKind::Class(class)), std::slice::from_ref(closure.call));
                    return Ok(Some(self.alloc(ClassDefinition {
                        syntax: None,
                        env,
                        bases: &[],
                        members,
                        bindings: None,
                    })));
                }
                ClassOrigin::Declared(sites) => (self.defining_site(sites, class.home, class.name), None),
                ClassOrigin::Specialization(template, arguments) => {
                    let (site, bindings) = self.choose_pattern(template, arguments)?;
                    (site, Some(bindings))
                }
            };
            site.map_or(Ok(None), |site| self.define_class(class, site, bindings, !class.is_dependent))
        })
    }

    /// The definition among the declarations of a class or class template, inside its home or outside.
    pub(super) fn defining_site(&self, sites: &[Site<'a>], home: Home<'a>, name: Symbol) -> Option<Site<'a>> {
        let defines =
            |site: &&Site| !site.is_specialization() && site.class().is_some_and(|class| class.members.is_some());
        let may_be_specialized = name != sym::EMPTY && home.class().is_some();
        let inside = sites.iter().find(defines);
        let outside =
            if inside.is_none() || may_be_specialized { self.out_of_line(home, Key::Identifier(name)) } else { &[] };
        outside.iter().rfind(defines).or(inside).copied()
    }

    /// Without `has_all_bases`, the dependent ones are left out.
    pub(super) fn define_class(
        &self,
        class: &'a Class<'a>,
        site: Site<'a>,
        bindings: Option<Args<'a>>,
        has_all_bases: bool,
    ) -> Answer<Option<&'a ClassDefinition<'a>>> {
        let Some((syntax, members)) = site.class().and_then(|syntax| Some((syntax, syntax.members?))) else {
            return Ok(None);
        };
        let outer = bindings
            .map_or(site.env, |bindings| self.scope(site.env, ScopeKind::Template(site.parameters(), bindings)));
        let env = self.scope(outer, ScopeKind::Class(class));
        let mut bases = List::new();
        for base in syntax.bases {
            self.apart(Caller::None, outer, || {
                let is_dependent = self.mentions_template_parameter(base.span, outer);
                let elements = if is_dependent && !has_all_bases {
                    List::new()
                } else {
                    self.elements(base.packs, base.span.start, outer)?
                };
                for env in elements {
                    let class =
                        self.type_of(base.ty, env)?.class().or_ill_formed(base.span.start, "this base is no class")?;
                    self.definition(class)?;
                    bases.push(Base { class, access: base.access, is_virtual: base.is_virtual, is_dependent });
                }
                Ok(())
            })?;
        }
        Ok(Some(self.alloc(ClassDefinition {
            syntax: Some(syntax),
            env,
            bases: self.slice(&bases),
            members: self.syntax.members(members),
            bindings,
        })))
    }

    /// Whether the tokens name a template parameter, or something declared in a template.
    fn mentions_template_parameter(&self, span: ast::Span, env: Env<'a>) -> bool {
        let is_templated = |declared: &Declared<'a>| match declared.entity {
            Entity::Argument(_) => true,
            Entity::Alias(alias) => alias.env.is_templated(),
            Entity::Class(class) => class.env.is_templated(),
            _ => declared
                .class
                .is_some_and(|class| self.definition(class).is_ok_and(|definition| definition.env.is_templated())),
        };
        env.is_templated()
            && self.leading_names(span).any(|(name, at)| {
                self.search(Key::Identifier(name), at, env, Only::Any)
                    .is_ok_and(|(found, _)| found.iter().any(is_templated))
            })
    }

    /// The identifiers in `span` that are looked up without a qualifier or an object.
    pub(super) fn leading_names(&self, span: ast::Span) -> impl Iterator<Item = (Symbol, At)> + use<'a> {
        let tokens = &self.syntax.unit.tokens;
        (span.start..span.end).filter_map(move |at| {
            let (token, before) =
                (tokens.get(at as usize)?, tokens.get((at as usize).wrapping_sub(1)).map(|token| token.sym));
            let is_leading = !matches!(before, Some(sym::SCOPE | sym::DOT | sym::ARROW | sym::TEMPLATE));
            (token.kind == crate::lex::Kind::Identifier && !token.sym.is_keyword() && is_leading)
                .then_some((token.sym, at))
        })
    }

    fn member_index(&self, class: &'a Class<'a>) -> Answer<MemberIndex<'a>> {
        let definition = self.definition(class)?;
        let build = || {
            let mut index = Vec::new();
            for member in definition.members {
                self.each_key(member, &mut |key| index.push((key, member)));
            }
            index.sort_by_key(|(key, _)| order(*key));
            self.slice(&index)
        };
        Ok(definition
            .syntax
            .and_then(|syntax| syntax.members)
            .map_or_else(build, |members| self.tables.member_index.get_or(members.span.start, build)))
    }

    /// The names that a member declaration or a local one introduces.
    pub(super) fn each_key(&self, declaration: &'a ast::Declaration<'a>, visit: &mut dyn FnMut(Key)) {
        match declaration.kind {
            Kind::Class(&ast::Class { is_anonymous: true, members: Some(members), .. }) => {
                self.syntax.members(members).iter().for_each(|inner| self.each_key(inner, visit))
            }
            Kind::Enum(syntax) => {
                visit(syntax.name.key());
                syntax
                    .enumerators
                    .filter(|_| !syntax.is_scoped)
                    .unwrap_or_default()
                    .iter()
                    .for_each(|enumerator| visit(Key::Identifier(enumerator.name)));
            }
            Kind::Using(name, _) if inherits_constructors(name) => visit(Key::Constructor),
            Kind::UsingEnum(name) => {
                let enumerators = name.identifier().map_or(&[][..], |name| self.syntax.enumerators_of(name));
                enumerators.iter().for_each(|&name| visit(Key::Identifier(name)))
            }
            Kind::Guide(syntax) => syntax.name.identifier().into_iter().for_each(|name| visit(Key::Guide(name))),
            Kind::Class(&ast::Class { name, .. })
            | Kind::Function(&ast::Function { name, .. })
            | Kind::Variable(&ast::Variable { name, .. })
            | Kind::Using(name, _) => visit(name.key()),
            Kind::Alias { name, .. } | Kind::NamespaceAlias(name, _) => visit(Key::Identifier(name)),
            // It may declare any name in it.
            Kind::Unknown(_) => self.leading_names(declaration.span).for_each(|(name, _)| visit(Key::Identifier(name))),
            _ => {}
        }
    }

    fn member_declarations(
        &self,
        class: &'a Class<'a>,
        key: Key,
    ) -> Answer<impl Iterator<Item = &'a ast::Declaration<'a>> + use<'a>> {
        let index = self.member_index(class)?;
        let from = index.partition_point(|(other, _)| order(*other) < order(key));
        Ok(index[from..].iter().take_while(move |(other, _)| *other == key).map(|(_, declaration)| *declaration))
    }

    /// The class's declarations of `key`, those of friends included.
    pub(super) fn member_sites(
        &self,
        class: &'a Class<'a>,
        key: Key,
    ) -> Answer<impl Iterator<Item = Site<'a>> + use<'a>> {
        let env = self.definition(class)?.env;
        Ok(self.member_declarations(class, key)?.map(move |declaration| Site::new(declaration, env)))
    }

    /// A quick test that spares the tables an entry for each name that a class lacks.
    pub(super) fn may_declare(&self, class: &'a Class<'a>, key: Key) -> Answer<bool> {
        let is_implicit = matches!(
            key,
            Key::Constructor | Key::Destructor | Key::Conversion | Key::Operator(Operator::Assign | Operator::Equal)
        );
        Ok(self.member_declarations(class, key)?.next().is_some() || is_implicit)
    }

    pub fn fields(&self, class: &'a Class<'a>) -> Answer<&'a [&'a Field<'a>]> {
        let definition = self.definition(class)?;
        self.memo(&class.fields, class.at, || {
            let mut fields: Vec<&Field> = Vec::new();
            let mut add = |name, at, access, syntax, ty: Option<Ty<'a>>| {
                let field =
                    self.alloc(Field { name, at, class, index: fields.len(), access, syntax, ty: Memo::default() });
                ty.into_iter().for_each(|ty| field.ty.set(ty));
                fields.push(field);
            };
            for capture in class.closure().map_or(&[][..], |closure| closure.captures) {
                add(sym::EMPTY, capture.initializer.at, Access::Private, None, Some(capture.ty));
            }
            for member in definition.members {
                match member.kind {
                    Kind::Variable(syntax) if !syntax.specifiers.intersects(Specifier::STATIC | Specifier::FRIEND) => {
                        add(
                            syntax.name.identifier().unwrap_or(sym::EMPTY),
                            syntax.name.at,
                            member.access,
                            Some(syntax),
                            None,
                        );
                    }
                    Kind::Class(syntax) if syntax.is_anonymous => {
                        add(
                            sym::EMPTY,
                            syntax.name.at,
                            member.access,
                            None,
                            Some(self.class_type(self.unnamed_class(syntax, definition.env))),
                        );
                    }
                    Kind::Unknown(at) => return undecided(at, "a member of this class is not understood"),
                    _ => {}
                }
            }
            let has_attributes = |field: &&&Field| field.syntax.is_some_and(|syntax| !syntax.attributes.is_empty());
            self.attributed_fields.borrow_mut().extend(fields.iter().filter(has_attributes));
            Ok(self.slice(&fields))
        })
    }

    /// Those with attributes, among the fields that have been asked for so far.
    pub fn attributed_fields(&self) -> Vec<&'a Field<'a>> {
        self.attributed_fields.borrow().clone()
    }

    pub fn field_type(&self, field: &'a Field<'a>) -> Answer<Ty<'a>> {
        self.memo(&field.ty, field.at, || {
            let (syntax, env) =
                (field.syntax.or_undecided(field.at, "this member has no type")?, self.definition(field.class)?.env);
            self.apart(Caller::None, env, || self.type_of(syntax.ty, env))
        })
    }

    /// The field that holds `class`, if that is an anonymous union or struct in another class.
    pub(super) fn anonymous_field(&self, class: &'a Class<'a>) -> Answer<Option<&'a Field<'a>>> {
        let Some(outer) = class.home.class().filter(|_| class.is_anonymous()) else { return Ok(None) };
        Ok(self.fields(outer)?.iter().copied().find(|field| field.syntax.is_none() && field.at == class.at))
    }

    pub(super) fn default_member(&self, field: &'a Field<'a>, at: At) -> Answer<Option<&'a Expr<'a>>> {
        let Some(syntax) = field.syntax.filter(|_| field.has_initializer()) else { return Ok(None) };
        let outermost =
            std::iter::successors(Some(field.class), |class| class.home.class().filter(|_| class.is_anonymous()))
                .last()
                .unwrap_or(field.class);
        let complete = self.scope(self.definition(field.class)?.env, ScopeKind::Complete);
        let env = self.scope(complete, ScopeKind::This(self.class_type(outermost)));
        let value = self.nested(at, || {
            self.apart(Caller::None, env, || {
                self.initialize(self.field_type(field)?, &self.source(syntax.initializer, env)?, field.at)
            })
        })?;
        let syntax = syntax.initializer.expressions().first();
        Ok(Some(self.alloc(Expr { kind: ExprKind::DefaultMember(value), at, start: at, syntax, ..*value })))
    }
}

/// Any order that keeps equal keys together.
fn order(key: Key) -> (u8, Symbol, u8) {
    match key {
        Key::Identifier(name) => (0, name, 0),
        Key::Literal(name) => (1, name, 0),
        Key::Guide(name) => (2, name, 0),
        Key::Operator(operator) => (3, sym::EMPTY, operator as u8),
        Key::Conversion => (4, sym::EMPTY, 0),
        Key::Constructor => (5, sym::EMPTY, 0),
        Key::Destructor => (6, sym::EMPTY, 0),
    }
}
