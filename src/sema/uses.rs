//! What checked code uses: the functions that it calls or names, and the variables with static storage.
//!
//! Unevaluated operands and discarded statements are not in the checked tree, so they use nothing.

use super::prelude::*;

#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub what: Used<'a>,
    pub at: At,
    /// Where it is written. That differs for a default argument, whose uses are `at` the call.
    pub written: At,
    /// It is behind a condition that is constant and keeps it from running.
    pub is_dead: bool,
    /// It is in the initializer of a variable that has to be a constant, so only the compiler evaluates it.
    pub is_folded: bool,
    /// The expression that makes the use, if one does.
    pub expr: Option<&'a Expr<'a>>,
    pub consumer: Consumer<'a>,
}

/// What is done with the object that an expression designates.
#[derive(Clone, Copy)]
pub enum Consumer<'a> {
    Other,
    /// It is read or discarded at once, which is no odr-use of a constant ([basic.def.odr]).
    Value,
    /// The same, of one of its members.
    MemberValue,
    /// It is part of an operand of this call.
    Call(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub enum Used<'a> {
    Function(&'a Function<'a>, How),
    Variable(&'a Variable<'a>),
    /// The call operator of a lambda that is created here, and may never be called.
    Lambda(&'a Function<'a>),
    Construct(Construct<'a>),
    /// Whatever the tokens use is unknown.
    Failed(Fail, ast::Span),
}

/// Something that a dialect may have rules for.
#[derive(Clone, Copy)]
pub enum Construct<'a> {
    /// The call of a function that the compiler provides.
    Builtin,
    Throw,
    Try,
    /// The constraint of an `asm` operand.
    Constraint,
    /// The string that names a register which `asm` clobbers, or in which a local variable is kept.
    Register,
    /// The use of a local variable with static storage.
    LocalStatic(&'a Variable<'a>),
    /// The declaration of a local variable.
    Local(&'a Variable<'a>),
    /// A parameter, a local variable or a temporary of this class, or an array of them.
    Object(Ty<'a>),
    /// An object of this type is destroyed, by a destructor that is not trivial.
    Destruction(Ty<'a>),
    New(&'a New<'a>),
    Asm,
    /// `typeid`, or a `dynamic_cast` that is no conversion to a base.
    RunTimeType,
    /// A default argument or default member initializer, whose text stands elsewhere.
    Default(&'a ast::Expr<'a>),
    /// A call through a pointer to a function of this type, and whether that is a member.
    IndirectCall(&'a Signature<'a>, bool),
    /// A `long double` is read or assigned, other than a local variable.
    StoredLongDouble,
    /// A member of an object.
    Member(&'a Field<'a>),
    /// An object of this class, whose dynamic type is not known, is converted to a virtual base.
    VirtualBase(&'a Class<'a>),
    /// The value of a variable with static storage, or of a part of it, is read or assigned.
    Access(&'a Variable<'a>),
    /// An operator or a conversion that computes with GNU's complex numbers.
    Complex,
    /// A value of one of GNU's vector types.
    Vector,
    /// An aggregate's initializer, unless that is only implied by another's.
    Aggregate(&'a Expr<'a>),
    /// These tokens designate an object that may be misaligned.
    Unaligned(ast::Span),
    /// In a lambda: a local variable, which may be a captured one, or with none `this`.
    InLambda(Option<&'a Variable<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum How {
    Call,
    /// The call, which starts at this token, may run an overrider.
    VirtualCall(At),
    Launch,
    Address,
    /// A constructor puts it into the vtable.
    Vtable,
}

pub struct Uses<'s, 'a> {
    sema: &'s Sema<'a>,
    all: Vec<Use<'a>>,
    /// Within a default argument, the call that uses it.
    site: Option<At>,
    is_dead: bool,
    is_folded: bool,
    expr: Option<&'a Expr<'a>>,
    consumer: Consumer<'a>,
    is_lambda: bool,
}

impl<'s, 'a> Uses<'s, 'a> {
    fn collect(sema: &'s Sema<'a>, at: At, walk: impl FnOnce(&mut Self) -> Answer<()>) -> Vec<Use<'a>> {
        let mut uses = Self {
            sema,
            all: Vec::new(),
            site: None,
            is_dead: false,
            is_folded: false,
            expr: None,
            consumer: Consumer::Other,
            is_lambda: false,
        };
        uses.attempt(at, walk);
        uses.all
    }

    pub fn of_expr(sema: &'s Sema<'a>, expr: &'a Expr<'a>) -> Vec<Use<'a>> {
        Self::collect(sema, expr.at, |uses| {
            uses.expr(expr);
            Ok(())
        })
    }

    /// What initializing and destroying it uses.
    pub fn of_variable(sema: &'s Sema<'a>, variable: &'a Variable<'a>) -> Vec<Use<'a>> {
        Self::collect(sema, variable.at, |uses| {
            if let Err(fail) = uses.variable(variable) {
                let end = variable.syntax.and_then(|syntax| syntax.initializer.end()).unwrap_or(variable.at + 1);
                uses.add(Used::Failed(fail, ast::Span { start: variable.at, end }), variable.at);
            }
            Ok(())
        })
    }

    pub fn of_function(sema: &'s Sema<'a>, function: &'a Function<'a>) -> Vec<Use<'a>> {
        let at = sema
            .function_definition(function)
            .ok()
            .flatten()
            .and_then(|site| site.name())
            .map_or(function.at, |name| name.at);
        Self::collect(sema, at, |uses| {
            let Some(body) = sema.body(function)? else { return Ok(()) };
            uses.is_lambda = function.is_lambda();
            body.parameters
                .iter()
                .try_for_each(|parameter| sema.variable_type(parameter).map(|ty| uses.object(ty, parameter.at)))?;
            for (_, initializer) in body.initializers {
                match *initializer {
                    Ok(value) => uses.expr(value),
                    Err((fail, span)) => uses.add(Used::Failed(fail, span), fail.at),
                }
            }
            uses.statement(&body.statement);
            match (function.key, function.class()) {
                (Key::Destructor, Some(class)) if !class.is_union() => {
                    sema.subobjects(class)?.into_iter().try_for_each(|(_, ty)| uses.destroy(ty, at))
                }
                (Key::Constructor, Some(class)) => sema.virtual_functions(class).map(|all| {
                    all.into_iter().for_each(|overrider| uses.add(Used::Function(overrider, How::Vtable), at))
                }),
                _ => Ok(()),
            }
        })
    }

    /// What the arguments of its attributes use. Only the compiler evaluates them, on no function's behalf.
    pub fn of_attributes(sema: &'s Sema<'a>, function: &'a Function<'a>) -> Vec<Use<'a>> {
        Self::collect(sema, function.at, |uses| {
            uses.is_folded = true;
            let attributes = function.syntax().map_or(&[][..], |syntax| syntax.attributes);
            for argument in attributes.iter().flat_map(|attribute| attribute.arguments) {
                let ast::ArgumentKind::Expr(syntax) = argument.kind else { continue };
                let context = Context { caller: Caller::None, scope: function.env, is_tentative: false };
                match sema.within(context, || sema.expr(syntax, function.env)) {
                    Ok(value) => uses.expr(value),
                    Err(fail) => uses.add(Used::Failed(fail, argument.span), argument.span.start),
                }
            }
            Ok(())
        })
    }

    fn add(&mut self, what: Used<'a>, at: At) {
        let Self { is_dead, is_folded, expr, consumer, .. } = *self;
        self.all.push(Use { what, at: self.site.unwrap_or(at), written: at, is_dead, is_folded, expr, consumer });
    }

    fn attempt(&mut self, at: At, walk: impl FnOnce(&mut Self) -> Answer<()>) {
        if let Err(fail) = walk(self) {
            self.add(Used::Failed(fail, ast::Span { start: at, end: at + 1 }), at);
        }
    }

    fn object(&mut self, ty: Ty<'a>, at: At) {
        if ty.innermost().is_class() {
            self.add(Used::Construct(Construct::Object(ty)), at);
        }
    }

    /// The destructor of the object or its elements, unless that is trivial.
    fn destructor(&self, ty: Ty<'a>) -> Answer<Option<&'a Function<'a>>> {
        match ty.innermost().class() {
            Some(class) if !class.is_anonymous() && self.sema.is_complete(class)? => {
                self.unless_trivial(self.sema.destructor(class)?)
            }
            _ => Ok(None),
        }
    }

    fn unless_trivial(&self, function: &'a Function<'a>) -> Answer<Option<&'a Function<'a>>> {
        Ok((!self.sema.is_trivial(function)?).then_some(function))
    }

    fn destroy(&mut self, ty: Ty<'a>, at: At) -> Answer<()> {
        let Some(destructor) = self.destructor(ty)? else { return Ok(()) };
        self.add(Used::Function(destructor, How::Call), at);
        self.add(Used::Construct(Construct::Destruction(ty)), at);
        Ok(())
    }

    fn variable(&mut self, variable: &'a Variable<'a>) -> Answer<()> {
        let Some(initializer) = self.sema.initializer(variable)? else { return Ok(()) };
        let was_folded = self.is_folded;
        self.is_folded |= variable.home == Home::Block && variable.has(Specifier::CONSTEXPR | Specifier::CONSTINIT);
        self.expr(initializer);
        self.is_folded = was_folded;
        self.destroy(self.sema.variable_type(variable)?, variable.at)
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match *statement {
            Statement::Expr(value)
            | Statement::If(value, ..)
            | Statement::Switch(value, _)
            | Statement::Return(Some(value)) => self.expr(value),
            Statement::Declare(variable) => self.attempt(variable.at, |uses| {
                let after = uses.sema.syntax.unit.tokens.get(variable.at as usize + 1).map(|token| token.sym);
                if variable.storage == Storage::Automatic
                    && matches!(after, Some(sym::ASM | sym::GNU_ASM | sym::GNU_ASM_SHORT))
                {
                    uses.add(Used::Construct(Construct::Register), variable.at + 3);
                }
                uses.add(Used::Construct(Construct::Local(variable)), variable.at);
                uses.object(uses.sema.variable_type(variable)?, variable.at);
                uses.variable(variable)
            }),
            Statement::Try(at, ..) => self.add(Used::Construct(Construct::Try), at),
            Statement::Asm(at, operands) => {
                self.add(Used::Construct(Construct::Asm), at);
                operands.iter().for_each(|&(text, operand)| {
                    self.add(
                        Used::Construct(if operand.is_some() { Construct::Constraint } else { Construct::Register }),
                        text,
                    );
                    operand.into_iter().for_each(|operand| self.expr(operand));
                })
            }
            Statement::Failed(fail, span) => self.add(Used::Failed(fail, span), span.start),
            _ => {}
        }
        crate::with_stack(|| match *statement {
            Statement::If(condition, then, otherwise)
                if let Some(holds) = self.holds(condition)
                    && !statement.has_label() =>
            {
                self.unless(!holds, |uses| uses.statement(then));
                self.unless(holds, |uses| otherwise.into_iter().for_each(|otherwise| uses.statement(otherwise)));
            }
            _ => statement.each_inner(&mut |inner| self.statement(inner)),
        });
    }

    /// Whether the condition holds when the program runs, if that is known.
    fn holds(&self, condition: &'a Expr<'a>) -> Option<bool> {
        let name = match condition.kind {
            ExprKind::Builtin(name, _)
            | ExprKind::Call { function: &Function { key: Key::Identifier(name), .. }, arguments: [], .. } => name,
            _ => sym::EMPTY,
        };
        let unit = self.sema.syntax.unit;
        let is_the_librarys = match condition.kind {
            ExprKind::Call { function, .. } => unit.sources.owner(unit.tokens[function.at as usize].loc).is_system(),
            _ => true,
        };
        if self.sema.text(name).ends_with(b"is_constant_evaluated") && is_the_librarys {
            return Some(false);
        }
        self.known(condition).map(|value| value != Constant::Integer(0))
    }

    /// The value of something that is a constant as it stands, such as a template argument.
    fn known(&self, value: &'a Expr<'a>) -> Option<Constant<'a>> {
        fn is_plain(expr: &Expr) -> bool {
            let mut holds = !matches!(
                expr.kind,
                ExprKind::Call { .. }
                    | ExprKind::IndirectCall { .. }
                    | ExprKind::Construct { .. }
                    | ExprKind::Builtin(..)
                    | ExprKind::This
            );
            expr.each_operand(&mut |operand| holds = holds && crate::with_stack(|| is_plain(operand)));
            holds
        }
        is_plain(value).then(|| self.sema.evaluate(value).ok()).flatten()
    }

    fn unless(&mut self, is_dead: bool, walk: impl FnOnce(&mut Self)) {
        let was_dead = self.is_dead;
        self.is_dead |= is_dead;
        walk(self);
        self.is_dead = was_dead;
    }

    fn constant(&mut self, value: Constant<'a>, at: At) {
        match value {
            Constant::Function(function) => self.add(Used::Function(function, How::Address), at),
            Constant::Address(variable, _) => self.add(Used::Variable(variable), at),
            Constant::Aggregate(parts) => parts.iter().for_each(|&part| self.constant(part, at)),
            _ => {}
        }
    }

    fn expr(&mut self, expr: &'a Expr<'a>) {
        let (at, outer, first) = (expr.at, self.site, self.all.len());
        let (around, consumer) = (self.expr.replace(expr), self.consumer);
        self.arithmetic(expr);
        self.operation(expr, around);
        self.consumer = consumer.of_operands(expr);
        crate::with_stack(|| match expr.kind {
            ExprKind::Conditional(condition, then, otherwise) if let Some(holds) = self.holds(condition) => {
                self.expr(condition);
                self.unless(!holds, |uses| uses.expr(then));
                self.unless(holds, |uses| uses.expr(otherwise));
            }
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right)
                if let Some(holds) = self.holds(left) =>
            {
                self.expr(left);
                self.unless(holds == (operator == Operator::Or), |uses| uses.expr(right));
            }
            _ => expr.each_operand(&mut |operand| self.expr(operand)),
        });
        (self.site, self.consumer) = (outer, consumer);
        self.attempt(at, |uses| uses.after_operands(expr, first));
        self.expr = around;
    }

    /// The kinds of numbers that a dialect may lack.
    fn arithmetic(&mut self, expr: &'a Expr<'a>) {
        let at = expr.at;
        let is_complex = |operand: &Expr| matches!(operand.ty.kind(), Type::Complex(_));
        let computes = match expr.kind {
            ExprKind::Assign { operator, target, value } => {
                is_complex(target) && (operator.is_some() || matches!(value.kind, ExprKind::Convert(_)))
            }
            ExprKind::Runtime(operands) => operands.iter().any(|operand| operand.is_prvalue() && is_complex(operand)),
            ExprKind::Convert(operand) => is_complex(operand),
            _ => false,
        };
        if computes {
            self.add(Used::Construct(Construct::Complex), at);
        }
        if let ExprKind::Read(place) | ExprKind::Assign { target: place, .. } = expr.kind
            && place.ty.is(Fundamental::LongDouble)
            && holder(place).is_none_or(|own| own.storage == Storage::Static && !own.has(Specifier::CONSTEXPR))
        {
            self.add(Used::Construct(Construct::StoredLongDouble), at);
        }
        if expr.ty.is_vector() {
            self.add(Used::Construct(Construct::Vector), at);
        }
    }

    /// What the expression uses apart from its operands. It is an operand of `around`.
    fn operation(&mut self, expr: &'a Expr<'a>, around: Option<&'a Expr<'a>>) {
        let at = expr.at;
        let known = if let ExprKind::IndirectCall { callee, .. } = expr.kind { self.known(callee) } else { None };
        let mut call = |function, how| self.add(Used::Function(function, how), at);
        match expr.kind {
            ExprKind::Call { function, is_virtual, .. } => {
                call(function, if is_virtual { How::VirtualCall(expr.start) } else { How::Call })
            }
            ExprKind::Construct { constructor, .. } => call(constructor, How::Call),
            ExprKind::Function(function) => call(function, How::Address),
            ExprKind::New(new) => {
                [new.allocation].into_iter().chain(new.deallocation).for_each(|function| call(function, How::Call));
                self.add(Used::Construct(Construct::New(new)), at)
            }
            ExprKind::Delete { deallocation, .. } => call(deallocation, How::Call),
            ExprKind::IndirectCall { .. } if let Some(Constant::Function(function)) = known => {
                call(function, How::Call)
            }
            ExprKind::IndirectCall { callee, object, .. } if let Some(signature) = called(callee.ty) => {
                self.add(Used::Construct(Construct::IndirectCall(signature, object.is_some())), at)
            }
            ExprKind::Builtin(..) => self.add(Used::Construct(Construct::Builtin), at),
            ExprKind::Materialize(value) => self.object(value.ty, at),
            ExprKind::Aggregate { .. }
                if !around.is_some_and(|outer| outer.at == at && matches!(outer.kind, ExprKind::Aggregate { .. })) =>
            {
                self.add(Used::Construct(Construct::Aggregate(expr)), at)
            }
            ExprKind::Read(place) | ExprKind::Assign { target: place, .. }
                if let Some(variable) = holder(place).filter(|variable| variable.storage == Storage::Static) =>
            {
                self.add(Used::Construct(Construct::Access(variable)), place.start);
            }
            ExprKind::Unaligned(_, span) => self.add(Used::Construct(Construct::Unaligned(span)), at),
            ExprKind::Throw(_) => self.add(Used::Construct(Construct::Throw), at),
            ExprKind::This if self.is_lambda => self.add(Used::Construct(Construct::InLambda(None)), at),
            ExprKind::Variable(variable) if self.is_lambda && variable.storage != Storage::Static => {
                self.add(Used::Construct(Construct::InLambda(Some(variable))), at)
            }
            ExprKind::Constant(value) => self.constant(value, at),
            ExprKind::Variable(variable) if variable.storage == Storage::Static => {
                let is_local = variable.home == Home::Block;
                self.add(
                    if is_local { Used::Construct(Construct::LocalStatic(variable)) } else { Used::Variable(variable) },
                    at,
                )
            }
            ExprKind::Base(derived, index)
                if let Some(class) = derived.ty.non_pointer().class()
                    && self.sema.definition(class).is_ok_and(|definition| definition.bases[index].is_virtual)
                    && !matches!(derived.kind, ExprKind::Variable(own) if self.sema.variable_type(own).is_ok_and(Ty::is_class)) =>
            {
                self.add(Used::Construct(Construct::VirtualBase(class)), at)
            }
            ExprKind::Field(_, field) => self.add(Used::Construct(Construct::Member(field)), at),
            ExprKind::Runtime(_)
                if let Some(ast::ExprKind::Typeid(_) | ast::ExprKind::Cast(ast::Cast::Dynamic, ..)) =
                    expr.syntax.map(|syntax| syntax.kind) =>
            {
                self.add(Used::Construct(Construct::RunTimeType), at)
            }
            ExprKind::DefaultArgument(_) | ExprKind::DefaultMember(_) => {
                expr.syntax.into_iter().for_each(|syntax| self.add(Used::Construct(Construct::Default(syntax)), at));
                self.site = self.site.or(matches!(expr.kind, ExprKind::DefaultArgument(_)).then_some(at))
            }
            ExprKind::Statements(statements, _) => statements.iter().for_each(|statement| self.statement(statement)),
            _ => {}
        }
    }

    /// The objects that it destroys, and the lambda that it makes. Its own uses start at the index `first`.
    fn after_operands(&mut self, expr: &'a Expr<'a>, first: usize) -> Answer<()> {
        let at = expr.at;
        match expr.kind {
            ExprKind::Materialize(value) | ExprKind::Throw(Some(value)) => self.destroy(value.ty, at),
            ExprKind::Aggregate { .. }
                if let Some(class) = expr.ty.class().filter(|class| class.closure().is_some()) =>
            {
                let call =
                    self.sema.member(class, Key::Operator(Operator::Call))?.iter().filter_map(Declared::function);
                call.filter(|call| !call.is_template()).for_each(|call| self.add(Used::Lambda(call), at));
                Ok(())
            }
            ExprKind::Delete { operand, is_array: true, .. } if let Some(element) = operand.ty.pointee() => {
                self.destroy(self.sema.intern(Type::Array(element, Bound::Unknown)), at)
            }
            ExprKind::Delete { operand, .. } => {
                let known = self.all.len();
                operand.ty.pointee().map_or(Ok(()), |object| self.destroy(object, at))?;
                if let Some(Use { what: Used::Function(destructor, how), .. }) = self.all.get_mut(known)
                    && self.sema.is_virtual(destructor)?
                {
                    *how = How::VirtualCall(expr.start);
                }
                Ok(())
            }
            ExprKind::Call { arguments, .. }
            | ExprKind::Construct { arguments, .. }
            | ExprKind::IndirectCall { arguments, .. } => arguments
                .iter()
                .filter(|argument| argument.is_prvalue())
                .try_for_each(|argument| self.destroy(argument.ty, at)),
            ExprKind::Launch(Expr { kind: ExprKind::Call { .. }, .. }, _)
                if let Some(Use { what: Used::Function(_, how), .. }) = self.all.get_mut(first) =>
            {
                *how = How::Launch;
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Consumer<'a> {
    /// That of the operands of `expr`, if this is its own.
    fn of_operands(self, expr: &'a Expr<'a>) -> Self {
        match (expr.kind, self) {
            (ExprKind::Read(_), _) => Self::Value,
            (ExprKind::Convert(_), _) if expr.ty.is_void() => Self::Value,
            (ExprKind::Call { .. } | ExprKind::Construct { .. }, _) => Self::Call(expr),
            (ExprKind::Field(..) | ExprKind::Base(..), Self::Value) => Self::MemberValue,
            (ExprKind::Field(..) | ExprKind::Base(..) | ExprKind::Adjust(_) | ExprKind::Conditional(..), _)
            | (ExprKind::Binary(Operator::Comma, ..), _)
            | (_, Self::Call(_)) => self,
            _ => Self::Other,
        }
    }
}

/// The type of the function that a callee of this type is, or points to.
fn called(callee: Ty<'_>) -> Option<&Signature<'_>> {
    match *callee.kind() {
        Type::MemberPointer(_, member) => member.signature(),
        _ => callee.non_pointer().signature(),
    }
}

/// The array, if `pointer` is just that.
pub fn decayed_array<'a>(pointer: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
    match pointer.kind {
        ExprKind::Decay(array) => Some(array),
        ExprKind::Adjust(inner) | ExprKind::Convert(inner) | ExprKind::Binary(Operator::Plus, inner, _) => {
            decayed_array(inner)
        }
        _ => None,
    }
}

/// The variable that the glvalue is, or is a part of.
pub fn holder<'a>(place: &'a Expr<'a>) -> Option<&'a Variable<'a>> {
    match place.kind {
        ExprKind::Variable(variable) => {
            Some(variable).filter(|variable| variable.ty.known().is_some_and(|ty| !ty.is_reference()))
        }
        ExprKind::Field(whole, field) if field.ty.known().is_some_and(|ty| !ty.is_reference()) => holder(whole),
        ExprKind::Unary(Operator::Star, pointer) => holder(decayed_array(pointer)?),
        _ => None,
    }
}
