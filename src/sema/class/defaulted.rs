//! Member initialization ([class.base.init]), and the bodies that the compiler writes ([dcl.fct.def.default]).

use crate::sema::init::Source;
use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// Gives a subobject's initializer, if it has one of its own.
type Chooser<'c, 'a> = &'c dyn Fn(Subobject<'a>, Ty<'a>) -> Option<Answered<'a>>;

impl<'a> Sema<'a> {
    /// The initializers of a constructor whose name is at `at`.
    pub(in crate::sema) fn member_initializers(
        &self,
        class: &'a Class<'a>,
        written: &'a [ast::MemberInitializer<'a>],
        env: Env<'a>,
        at: At,
    ) -> Answer<Vec<(Subobject<'a>, Answered<'a>)>> {
        let mut targets = Vec::new();
        for syntax in written {
            for env in self.elements(syntax.packs, syntax.span.start, env)? {
                targets.push((self.initialized_by(class, syntax.target, env)?, syntax, env));
            }
        }
        let check = |wanted: Result<&'a Field<'a>, &'a Class<'a>>, ty| {
            let (_, syntax, env) = targets.iter().find(|(target, ..)| *target == wanted)?;
            let value = self.source(syntax.initializer, env).and_then(|source| match source.arguments() {
                // The copy into a base is not elided, since a base may be laid out differently.
                &[whole] if wanted.is_err() && whole.is_prvalue() && whole.ty.is_like(ty) => {
                    self.initialize(ty, &Source::Parens(smallvec![self.as_xvalue(whole)]), syntax.span.start)
                }
                _ => self.initialize(ty, &source, syntax.span.start),
            });
            Some(value.map_err(|fail| (fail, syntax.span)))
        };
        if let Some(delegated) = check(Err(class), self.class_type(class)) {
            return Ok(vec![(Subobject::Whole, delegated)]);
        }
        self.initialize_subobjects(class, at, &|subobject, ty| {
            check(if let Subobject::Field(field) = subobject { Ok(field) } else { Err(ty.class()?) }, ty)
        })
    }

    /// The field or class that a member initializer names. Parameters do not hide it.
    fn initialized_by(
        &self,
        class: &'a Class<'a>,
        target: &'a ast::Type<'a>,
        env: Env<'a>,
    ) -> Answer<Result<&'a Field<'a>, &'a Class<'a>>> {
        if let ast::Type::Named(name) = target
            && !name.is_qualified()
            && name.arguments.is_none()
        {
            let found = self.unqualified(name.key(), At::MAX, self.definition(class)?.env, Only::Any)?;
            if let Some(Entity::Field(field)) = found.first().map(|declared| declared.entity) {
                return Ok(Ok(field));
            }
        }
        self.type_of(target, env)?
            .class()
            .map(Err)
            .or_ill_formed(class.at, "a member initializer names neither a member nor a base")
    }

    fn initialize_subobjects(
        &self,
        class: &'a Class<'a>,
        at: At,
        chooser: Chooser<'_, 'a>,
    ) -> Answer<Vec<(Subobject<'a>, Answered<'a>)>> {
        let span = ast::Span { start: at, end: at + 1 };
        let subobjects = self.subobjects(class)?;
        let chosen: Vec<_> = subobjects.iter().map(|&(subobject, ty)| chooser(subobject, ty)).collect();
        let is_settled = class.is_union() && chosen.iter().any(Option::is_some);
        let mut initializers = Vec::new();
        for ((subobject, ty), chosen) in subobjects.into_iter().zip(chosen) {
            let fallback = || {
                if let Subobject::Field(field) = subobject
                    && let Some(value) = self.default_member(field, at)?
                {
                    return Ok(Some(value));
                }
                let is_left_alone = class.is_union()
                    || ty.is_reference()
                    || matches!(subobject, Subobject::VirtualBase(_)) && self.is_abstract(class)?;
                (!is_left_alone).then(|| self.initialize(ty, &Source::None, at)).transpose()
            };
            match (chosen, ty.class().filter(|inner| inner.is_anonymous())) {
                (Some(value), _) => initializers.push((subobject, value)),
                (None, _) if is_settled => {}
                (None, Some(inner)) => initializers.extend(self.initialize_subobjects(inner, at, chooser)?),
                (None, None) => initializers
                    .extend(fallback().map_err(|fail| (fail, span)).transpose().map(|value| (subobject, value))),
            }
        }
        Ok(initializers)
    }

    /// `subobject` of the glvalue `object`.
    fn subobject_of(&self, object: &'a Expr<'a>, subobject: Subobject<'a>, ty: Ty<'a>) -> Answer<&'a Expr<'a>> {
        match (subobject, ty.class()) {
            (Subobject::Field(field), _) => self.field_of(object, field, object.at),
            (Subobject::Base(index), _) => {
                Ok(self.alloc(Expr { kind: ExprKind::Base(object, index), ty: ty.with(object.ty.cv), ..*object }))
            }
            (_, Some(base)) => self.to_base(object, base, false),
            (_, None) => Ok(object),
        }
    }

    /// The body of a function that is implicit, inherited or defaulted at `at`.
    pub(in crate::sema) fn defaulted_body(&self, function: &'a Function<'a>, env: Env<'a>, at: At) -> Answer<Body<'a>> {
        let parameters = self.prototype(function)?.parameters;
        let body = |initializers: &[_], statements: &[_]| Body {
            parameters,
            initializers: self.slice(initializers),
            statement: Statement::Block(self.slice(statements)),
        };
        let forwarded = |parameter: &'a Variable<'a>| {
            Ok(self.result(ExprKind::Variable(parameter), self.rvalue_reference(self.variable_type(parameter)?), at))
        };
        let arguments = parameters.iter().map(|parameter| forwarded(parameter)).collect::<Answer<List<_>>>()?;
        let failed = |value: Answer<&'a Expr<'a>>| value.map_err(|fail| (fail, ast::Span { start: at, end: at + 1 }));
        let this = function.class().map(|class| {
            self.this_object(
                self.class_type(class).with(self.prototype(function).map_or(Cv::empty(), |own| own.signature.cv)),
                at,
            )
        });
        match (function.origin, self.special(function)?, function.class().zip(this)) {
            (FunctionOrigin::LambdaConversion(call), ..) => {
                let pointer = self.prvalue(
                    ExprKind::Decay(self.lvalue(ExprKind::Function(call), self.function_type(call)?, at)),
                    self.result_type(function)?,
                    at,
                );
                Ok(body(&[], &[Statement::Return(Some(pointer))]))
            }
            (FunctionOrigin::Inherited(inherited), _, Some((class, _))) => {
                let chooser = |subobject, ty: Ty<'a>| {
                    let base = ty.class().filter(|_| !matches!(subobject, Subobject::Field(_)))?;
                    let leads_there = inherited
                        .class()
                        .is_some_and(|declaring| base == declaring || self.derives(base, declaring).unwrap_or(false));
                    leads_there.then(|| failed(self.construct(base, inherited, &arguments, at)))
                };
                Ok(body(&self.initialize_subobjects(class, at, &chooser)?, &[]))
            }
            (_, Some(Special::Destructor), _) => Ok(body(&[], &[])),
            (_, Some(Special::DefaultConstructor), Some((class, _))) => {
                Ok(body(&self.initialize_subobjects(class, at, &|_, _| None)?, &[]))
            }
            (_, Some(Special::CopyConstructor | Special::MoveConstructor), Some((class, _))) => {
                let chooser = |subobject, ty| {
                    Some(failed(
                        self.subobject_of(arguments[0], subobject, ty).and_then(|source| self.copy_whole(ty, source)),
                    ))
                };
                Ok(body(
                    &if class.is_union() { Vec::new() } else { self.initialize_subobjects(class, at, &chooser)? },
                    &[],
                ))
            }
            (_, Some(_), Some((class, this))) => {
                let mut statements = Vec::new();
                for (subobject, ty) in self
                    .subobjects(class)?
                    .into_iter()
                    .filter(|(subobject, _)| !class.is_union() && !matches!(subobject, Subobject::VirtualBase(_)))
                {
                    let [target, source] = [this, arguments[0]].map(|object| self.subobject_of(object, subobject, ty));
                    self.each_element(target?, source?, &mut |target, source| {
                        self.binary(Operator::Assign, target, source, env, at)
                            .map(|done| statements.push(Statement::Expr(done)))
                    })?;
                }
                statements.push(Statement::Return(Some(this)));
                Ok(body(&[], &statements))
            }
            (_, _, this) => {
                let (left, right) =
                    (this.map_or(arguments.first().copied(), |(_, this)| Some(this)), arguments.last().copied());
                let (left, right) = left.zip(right).or_undecided(at, "this function cannot be defaulted")?;
                let statements = self
                    .comparison(function, left, right, env, at)
                    .unwrap_or_else(|fail| vec![Statement::Failed(fail, ast::Span { start: at, end: at + 1 })]);
                Ok(body(&[], &statements))
            }
        }
    }

    /// Initializes a `ty` from the glvalue `source`, an array element by element.
    pub(in crate::sema) fn copy_whole(&self, ty: Ty<'a>, source: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        let Some(element) = ty.element() else {
            let source = if ty.is_rvalue_reference() { self.as_xvalue(source) } else { source };
            return self.initialize(ty, &Source::Parens(smallvec![source]), source.at);
        };
        if self.is_trivially_copyable(element)? {
            return Ok(self.prvalue(ExprKind::Read(source), ty, source.at));
        }
        let elements = (0..ty.length().unwrap_or(0))
            .map(|index| self.copy_whole(element, self.element_of(source, index)?))
            .collect::<Answer<Vec<_>>>()?;
        Ok(self.prvalue(ExprKind::Aggregate { elements: self.slice(&elements), filler: None }, ty, source.at))
    }

    pub(in crate::sema) fn element_of(&self, array: &'a Expr<'a>, index: u64) -> Answer<&'a Expr<'a>> {
        self.builtin_binary(Operator::Subscript, array, self.integer(index.into(), self.size_t(), array.at), array.at)
    }

    /// Visits two objects, or the corresponding elements of two arrays.
    fn each_element(
        &self,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        visit: &mut dyn FnMut(&'a Expr<'a>, &'a Expr<'a>) -> Answer<()>,
    ) -> Answer<()> {
        match left.ty.length() {
            Some(length) => (0..length).try_for_each(|index| {
                self.each_element(self.element_of(left, index)?, self.element_of(right, index)?, visit)
            }),
            None => visit(left, right),
        }
    }

    /// The `operator==` that a defaulted `operator<=>` declares ([class.compare.default]).
    pub(super) fn implicit_equality(&self, class: &'a Class<'a>) -> Answer<Option<&'a Function<'a>>> {
        let is_defaulted =
            |site: &Site| site.function().is_some_and(|syntax| matches!(syntax.body, ast::FunctionBody::Defaulted));
        let Some(site) = self.member_sites(class, Key::Operator(Operator::Spaceship))?.find(is_defaulted) else {
            return Ok(None);
        };
        let Some(three_way) = site.function() else { return Ok(None) };
        // That of a friend is made a member too, which takes the same operands.
        let parameters = &three_way.prototype.parameters[three_way.prototype.parameters.len().saturating_sub(1)..];
        let prototype = self.alloc(ast::Prototype {
            result: &ast::Type::Fundamental(Fundamental::Bool),
            parameters,
            cv: Cv::CONST,
            ..*three_way.prototype
        });
        let name = self.alloc(ast::Name { id: ast::Unqualified::Operator(Operator::Equal), ..*three_way.name });
        let syntax = self.alloc(ast::Function {
            name,
            prototype,
            specifiers: three_way.specifiers - Specifier::FRIEND,
            ..*three_way
        });
        let declaration =
            self.alloc(ast::Declaration { kind: ast::DeclarationKind::Function(syntax), ..*site.declaration });
        Ok(Some(self.declared_function(name.key(), Home::Class(class), Site { declaration, ..site })))
    }

    /// The statements of a defaulted comparison ([class.compare]).
    fn comparison(
        &self,
        function: &'a Function<'a>,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        env: Env<'a>,
        at: At,
    ) -> Answer<Vec<Statement<'a>>> {
        let [left, right] = [left, right].map(|operand| self.alloc(Expr { category: Category::Lvalue, ..*operand }));
        let (Key::Operator(operator), Some(class)) = (function.key, left.ty.class()) else {
            return undecided(at, "this function cannot be defaulted");
        };
        let zero = self.prvalue(ExprKind::ZeroLiteral, self.int(), at);
        let give = |value| Ok(Statement::Return(Some(self.copy_initialize(self.result_type(function)?, value)?)));
        match operator {
            Operator::NotEqual => {
                return Ok(vec![give(self.unary(
                    Operator::Not,
                    self.binary(Operator::Equal, left, right, env, at)?,
                    env,
                    at,
                )?)?]);
            }
            _ if operator.is_relational() => {
                return Ok(vec![give(self.binary(
                    operator,
                    self.binary(Operator::Spaceship, left, right, env, at)?,
                    zero,
                    env,
                    at,
                )?)?]);
            }
            _ => {}
        }
        let mut results = Vec::new();
        for (subobject, ty) in self.subobjects(class)? {
            let [left, right] = [left, right].map(|object| self.subobject_of(object, subobject, ty));
            self.each_element(left?, right?, &mut |left, right| {
                self.binary(operator, left, right, env, at).map(|result| results.push(result))
            })?;
        }
        if operator == Operator::Equal {
            let all = results
                .into_iter()
                .try_fold(self.truth(true, at), |all, next| self.builtin_binary(Operator::And, all, next, at))?;
            return Ok(vec![give(all)?]);
        }
        if self.prototype(function)?.signature.result.is_untyped() {
            let categories =
                ["partial_ordering", "weak_ordering", "strong_ordering"].map(|name| self.standard_type(name, at));
            let weakest = categories
                .iter()
                .find(|category| results.iter().any(|result| category.is_ok_and(|ty| ty.is_like(result.ty))));
            function.deduced.set(Some((*weakest.unwrap_or(&categories[2]))?));
        }
        let mut statements = Vec::new();
        for result in results {
            let differs = self.condition(self.binary(Operator::NotEqual, result, zero, env, at)?)?;
            statements.push(Statement::If(differs, self.alloc(give(result)?), None));
        }
        statements.push(give(self.builtin_binary(Operator::Spaceship, zero, zero, at)?)?);
        Ok(statements)
    }
}
