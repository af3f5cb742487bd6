//! Special member functions ([special]): which are declared implicitly, and which are deleted or trivial.

use crate::sema::lookup::{Found, Qualifier};
use crate::sema::prelude::*;
use Special::*;

/// A base or field, and the function that a defaulted special member calls for it.
pub struct Part<'a> {
    pub subobject: Subobject<'a>,
    pub ty: Ty<'a>,
    /// None if it is no class. An error if no function can be called.
    pub callee: Option<Answer<&'a Function<'a>>>,
}

impl<'a> Sema<'a> {
    pub fn special(&self, function: &'a Function<'a>) -> Answer<Option<Special>> {
        let (copy, moving) = match (function.origin, function.key) {
            (FunctionOrigin::Implicit(special), _) => return Ok(Some(special)),
            (FunctionOrigin::Declared, _) if function.is_template() => return Ok(None),
            (FunctionOrigin::Declared, Key::Destructor) => return Ok(Some(Destructor)),
            (FunctionOrigin::Declared, Key::Constructor) => (CopyConstructor, MoveConstructor),
            (FunctionOrigin::Declared, Key::Operator(Operator::Assign)) => (CopyAssignment, MoveAssignment),
            _ => return Ok(None),
        };
        let written = function.syntax().map_or(&[][..], |syntax| syntax.prototype.parameters);
        let is_optional = |parameter: &ast::Parameter| parameter.default.is_some();
        if !written.iter().skip(1).all(is_optional) {
            return Ok(None);
        }
        let first = self
            .parameter_types(function)?
            .first()
            .filter(|first| first.non_reference().class().is_some_and(|class| Some(class) == function.class()));
        Ok(match first {
            Some(first) => Some(if first.is_rvalue_reference() { moving } else { copy }),
            None => (function.key == Key::Constructor && written.iter().all(is_optional)).then_some(DefaultConstructor),
        })
    }

    /// The special members that the class's own text declares under `key`.
    fn user_declared(&self, class: &'a Class<'a>, key: Key) -> Answer<List<Special>> {
        let mut specials = List::new();
        for site in self
            .sites_in(Home::Class(class), key)?
            .into_iter()
            .filter(|site| site.function().is_some() && site.head.is_none())
        {
            specials.extend(self.special(self.declared_function(key, Home::Class(class), site))?);
        }
        Ok(specials)
    }

    pub(in crate::sema) fn declare_implicit_members(
        &self,
        class: &'a Class<'a>,
        key: Key,
        members: &mut List<Declared<'a>>,
    ) -> Answer<()> {
        let assign = Key::Operator(Operator::Assign);
        let (home, env, ty) = (Home::Class(class), self.definition(class)?.env, self.class_type(class));
        let has_written = members.iter().any(|member| member.function().is_some());
        let mut add = |function| members.push(Declared { class: Some(class), ..Entity::Function(function).into() });
        let implicit = |special, parameters: &[Ty<'a>]| {
            let result = if key == assign { self.lvalue_reference(ty) } else { self.void() };
            self.invent_function(
                key,
                class.at,
                home,
                FunctionOrigin::Implicit(special),
                env,
                self.signature(result, parameters),
            )
        };
        let (copy, moving) = match key {
            Key::Constructor => (CopyConstructor, MoveConstructor),
            Key::Operator(Operator::Assign) => (CopyAssignment, MoveAssignment),
            _ => {
                let only = match key {
                    Key::Destructor if !has_written => Some(implicit(Destructor, &[])),
                    Key::Conversion => self.lambda_conversion(class)?,
                    Key::Operator(Operator::Equal) if !has_written => self.implicit_equality(class)?,
                    _ => None,
                };
                only.into_iter().for_each(add);
                return Ok(());
            }
        };
        let is_stateful_lambda = class.closure().is_some_and(|closure| {
            !self.is_cxx20() || closure.syntax.default.is_some() || !closure.captures.is_empty()
        });
        if key == Key::Constructor && !has_written && !is_stateful_lambda {
            add(implicit(DefaultConstructor, &[]));
        }
        let declared: List<Special> = [Key::Constructor, assign, Key::Destructor]
            .into_iter()
            .map(|key| self.user_declared(class, key))
            .collect::<Answer<List<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        let is_unassignable = is_stateful_lambda && key == assign;
        if !declared.contains(&copy) {
            let function = implicit(
                copy,
                &[self.lvalue_reference(ty.with(self.copied_cv(class, key, copy).unwrap_or(Cv::CONST)))],
            );
            if is_unassignable || declared.contains(&MoveConstructor) || declared.contains(&MoveAssignment) {
                function.is_deleted.set(true);
            }
            add(function);
        }
        if !is_unassignable && declared.iter().all(|&special| special == DefaultConstructor) {
            add(implicit(moving, &[self.rvalue_reference(ty)]));
        }
        Ok(())
    }

    /// An implicit copy takes a `const` source unless some subobject's does not ([class.copy.ctor]).
    fn copied_cv(&self, class: &'a Class<'a>, key: Key, copy: Special) -> Answer<Cv> {
        for inner in self.subobjects(class)?.into_iter().filter_map(|(_, ty)| ty.innermost().class()) {
            let mut takes_const = false;
            for function in
                self.nested(class.at, || self.entities(Home::Class(inner), key))?.iter().filter_map(Declared::function)
            {
                takes_const |= self.special(function)? == Some(copy)
                    && self.parameter_types(function)?[0].referent().is_none_or(Ty::is_const);
            }
            if !takes_const {
                return Ok(Cv::empty());
            }
        }
        Ok(Cv::CONST)
    }

    /// Those that the class declares, and those that it inherits, which are still members of their own classes.
    pub(in crate::sema) fn constructors(&self, class: &'a Class<'a>) -> Answer<&'a [Declared<'a>]> {
        let definition = self.definition(class)?;
        self.memo(&class.constructors, class.at, || {
            let mut found: Found = self
                .entities(Home::Class(class), Key::Constructor)?
                .iter()
                .filter(|declared| declared.function().is_some())
                .copied()
                .collect();
            for member in definition.members {
                let ast::DeclarationKind::Using(name, packs) = member.kind else { continue };
                if !super::inherits_constructors(name)
                    && !definition.bases.iter().any(|base| name.identifier() == Some(base.class.name))
                {
                    continue;
                }
                for env in self.elements(packs, name.at, definition.env)? {
                    if let Qualifier::Type(ty) = self.apart(Caller::None, env, || self.qualifier(name, env))?
                        && let Some(base) = ty.class().filter(|base| !base.is_dependent)
                    {
                        found.extend(self.constructors(base).hard()?.iter().copied());
                    }
                }
            }
            self.hide_by_signature(class, &mut found)?;
            Ok(self.slice(&found))
        })
    }

    /// `constructor` as a member of `class`, which may have inherited it.
    pub(in crate::sema) fn constructor_of(
        &self,
        class: &'a Class<'a>,
        constructor: &'a Function<'a>,
    ) -> Answer<&'a Function<'a>> {
        if constructor.class() == Some(class) {
            return Ok(constructor);
        }
        self.tables.inherited.get_or_try((class, constructor), || {
            let (origin, signature) = (FunctionOrigin::Inherited(constructor), self.prototype(constructor)?.signature);
            Ok(self.invent_function(
                Key::Constructor,
                constructor.at,
                Home::Class(class),
                origin,
                self.definition(class)?.env,
                signature,
            ))
        })
    }

    /// Where a function that has no declaration counts as defined: an inherited constructor at the using-declaration.
    pub(in crate::sema) fn implied_at(&self, function: &'a Function<'a>) -> At {
        let class = function.class().filter(|_| matches!(function.origin, FunctionOrigin::Inherited(_)));
        let sites = class.and_then(|class| self.member_sites(class, Key::Constructor).ok());
        let using = |site: Site| {
            if let ast::DeclarationKind::Using(name, _) = site.declaration.kind { Some(name.at) } else { None }
        };
        sites.and_then(|mut sites| sites.find_map(using)).unwrap_or(function.at)
    }

    pub fn destructor(&self, class: &'a Class<'a>) -> Answer<&'a Function<'a>> {
        let declared = self.entities(Home::Class(class), Key::Destructor)?;
        let mut chosen = None;
        for function in declared.iter().filter_map(Declared::function) {
            if (declared.len() == 1 || self.is_satisfied(function)?)
                && chosen.map_or(Ok(true), |other| self.is_more_constrained(function, other))?
            {
                chosen = Some(function);
            }
        }
        chosen.or_ill_formed(class.at, "this class has no destructor")
    }

    /// The destructor, if it may be called here.
    pub(in crate::sema) fn usable_destructor(&self, class: &'a Class<'a>, at: At) -> Answer<&'a Function<'a>> {
        let destructor = self.destructor(class)?;
        let access = destructor.site.map_or(Access::Public, |site| site.declaration.access);
        self.check_access(&Declared { access, class: Some(class), ..Entity::Function(destructor).into() }, class, at)?;
        if self.is_deleted(destructor)? { ill_formed(at, "the destructor is deleted") } else { Ok(destructor) }
    }

    /// The bases and fields that a constructor initializes, in order.
    pub fn subobjects(&self, class: &'a Class<'a>) -> Answer<Vec<(Subobject<'a>, Ty<'a>)>> {
        let bases = self.definition(class)?.bases;
        let direct = |base| {
            bases
                .iter()
                .position(|direct| direct.is_virtual && direct.class == base)
                .map_or(Subobject::VirtualBase(base), Subobject::Base)
        };
        let mut all: Vec<_> =
            self.virtual_bases(class)?.into_iter().map(|base| (direct(base), self.class_type(base))).collect();
        all.extend(
            bases
                .iter()
                .enumerate()
                .filter(|(_, base)| !base.is_virtual)
                .map(|(index, base)| (Subobject::Base(index), self.class_type(base.class))),
        );
        for &field in self.fields(class)?.iter().filter(|field| !field.is_padding()) {
            all.push((Subobject::Field(field), self.field_type(field)?));
        }
        Ok(all)
    }

    /// What the special member would call if it were defaulted. There is no caller: a policy infers one from this.
    pub fn parts(&self, function: &'a Function<'a>, special: Special) -> Answer<Vec<Part<'a>>> {
        let class = function.class().or_undecided(function.at, "this is no member")?;
        let source = self.parameter_types(function)?.first().map_or(Cv::empty(), |source| source.non_reference().cv);
        let mut parts = Vec::new();
        for (subobject, ty) in self.subobjects(class)? {
            let field = if let Subobject::Field(field) = subobject { Some(field) } else { None };
            let is_shared = matches!(subobject, Subobject::VirtualBase(_));
            if is_shared && (matches!(special, CopyAssignment | MoveAssignment) || self.is_abstract(class)?) {
                continue;
            }
            let is_mutable = field.is_some_and(Field::is_mutable);
            let element = ty.innermost();
            let argument = element.with(if is_mutable { source - Cv::CONST } else { source });
            // Only a base's protected members are open to the class.
            let resolve = |inner| {
                self.tentatively(Caller::None, self.definition(class)?.env, || {
                    self.special_member(inner, special, element.cv, argument, function.at)
                })
            };
            let is_skipped = special == DefaultConstructor && field.is_some_and(Field::has_initializer);
            parts.push(Part { subobject, ty, callee: element.class().filter(|_| !is_skipped).map(resolve) });
        }
        Ok(parts)
    }

    /// The function that overload resolution picks for a special member's job.
    pub(in crate::sema) fn special_member(
        &self,
        class: &'a Class<'a>,
        special: Special,
        object: Cv,
        source: Ty<'a>,
        at: At,
    ) -> Answer<&'a Function<'a>> {
        let argument = self.stand_in(
            if matches!(special, MoveConstructor | MoveAssignment) {
                self.rvalue_reference(source)
            } else {
                self.lvalue_reference(source)
            },
            at,
        );
        self.definition(class).hard()?;
        self.unrecorded(|| match special {
            Destructor => self.usable_destructor(class, at),
            DefaultConstructor => self.choose_constructor(class, &[], at),
            CopyConstructor | MoveConstructor => self.choose_constructor(class, &[argument], at),
            CopyAssignment | MoveAssignment => self.choose_assignment(
                self.stand_in(self.lvalue_reference(self.class_type(class).with(object)), at),
                argument,
            ),
        })
    }

    pub fn is_deleted(&self, function: &'a Function<'a>) -> Answer<bool> {
        let is_deleted_at =
            |site: Site| site.function().is_some_and(|syntax| matches!(syntax.body, ast::FunctionBody::Deleted));
        if !function.is_defaulted() {
            return Ok(function.site.is_some_and(is_deleted_at));
        }
        self.memo(&function.is_deleted, function.at, || match self.special(function)? {
            Some(special) => self.is_implicitly_deleted(function, special),
            None => Ok(self.body(function)?.is_some_and(|body| {
                body.statement.first_failure().is_some_and(|fail| fail.kind == FailKind::IllFormed)
            })),
        })
    }

    fn is_implicitly_deleted(&self, function: &'a Function<'a>, special: Special) -> Answer<bool> {
        let Some(class) = function.class() else { return Ok(false) };
        let has_default_member = self.fields(class)?.iter().any(|field| field.has_initializer());
        for Part { subobject, ty, callee } in self.parts(function, special)? {
            let is_initialized = matches!(subobject, Subobject::Field(field) if field.has_initializer());
            let is_const_scalar = ty.is_const() && callee.is_none();
            let is_impossible = match special {
                DefaultConstructor => !is_initialized && (ty.is_reference() || is_const_scalar && !class.is_union()),
                CopyConstructor => ty.is_rvalue_reference(),
                CopyAssignment | MoveAssignment => ty.is_reference() || is_const_scalar,
                MoveConstructor | Destructor => false,
            };
            let Some(callee) = callee.transpose().if_valid()?.filter(|_| !is_impossible) else { return Ok(true) };
            let Some(callee) = callee else { continue };
            if class.is_union() && !(special == DefaultConstructor && has_default_member) && !self.is_trivial(callee)? {
                // The members of an anonymous union are judged as those of the class around it, by this very test.
                return Ok(true);
            }
            let is_constructor = function.key == Key::Constructor && !class.is_union();
            let is_destructible = |inner: &'a Class<'a>| {
                self.tentatively(Caller::None, self.definition(class)?.env, || {
                    self.usable_destructor(inner, function.at)
                })
                .if_valid()
            };
            if is_constructor
                && let Some(inner) = ty.innermost().class().filter(|inner| !inner.is_anonymous())
                && is_destructible(inner)?.is_none()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn is_trivial(&self, function: &'a Function<'a>) -> Answer<bool> {
        let is_user_provided = function.syntax().is_some_and(|syntax| syntax.body.is_user_provided());
        let (Some(class), false) = (function.class(), is_user_provided) else { return Ok(false) };
        self.memo(&function.is_trivial, function.at, || {
            let Some(special) = self.special(function)? else { return Ok(false) };
            let is_dynamic = if special == Destructor { self.is_virtual(function)? } else { self.is_dynamic(class)? };
            if is_dynamic
                || special == DefaultConstructor && self.fields(class)?.iter().any(|field| field.has_initializer())
            {
                return Ok(false);
            }
            for part in self.parts(function, special)? {
                let callee = match (part.callee, part.ty.innermost().class()) {
                    (Some(_), Some(inner)) if special == Destructor => Some(self.destructor(inner)?),
                    (callee, _) => callee.transpose().if_valid()?.flatten(),
                };
                if !callee.map_or(Ok(true), |callee| self.is_trivial(callee))? {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// [except.spec]
    pub(in crate::sema) fn is_implicitly_noexcept(&self, function: &'a Function<'a>) -> Answer<bool> {
        let Some(special) = self.special(function)? else { return Ok(true) };
        for part in self.parts(function, special)? {
            if let Some(callee) = part.callee.transpose().if_valid()?.flatten()
                && !self.is_noexcept(callee)?
            {
                return Ok(false);
            }
            if let (DefaultConstructor, Subobject::Field(field)) = (special, part.subobject)
                && let Some(value) = self.default_member(field, function.at)?
                && self.may_throw(value)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
