//! A walk over all that is written in a function or an expression, in the order of the text.
//!
//! It enters lambdas, but not the members of a local class: each of those is a function of its own.
//!
//! Invariant: at each node, [`Walk::declares`] knows the local names in scope that the walked text itself declares.

use super::Syntax;
use super::ast::*;
use crate::source::Symbol;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr<'a>),
    Statement(&'a Statement<'a>),
    Type(&'a Type<'a>),
    /// A name that is looked up in the scopes around it, and so follows no `.` or `->`.
    Name(&'a Name<'a>),
}

pub struct Walk<'w, 'a> {
    syntax: &'w Syntax<'a>,
    locals: Vec<Symbol>,
    is_evaluated: bool,
}

/// Is shown each node before those within it.
pub type Visitor<'v, 'a> = dyn FnMut(Node<'a>, &Walk<'_, 'a>) + 'v;

impl<'w, 'a> Walk<'w, 'a> {
    pub fn new(syntax: &'w Syntax<'a>) -> Self {
        Self { syntax, locals: Vec::new(), is_evaluated: true }
    }

    pub fn declares(&self, name: Symbol) -> bool {
        self.locals.contains(&name)
    }

    /// False in a type, and in the operand of `sizeof` and its like.
    pub fn is_evaluated(&self) -> bool {
        self.is_evaluated
    }

    /// Its signature and its body, but not its default arguments, which are its callers'.
    pub fn function(&mut self, function: &'a Function<'a>, visit: &mut Visitor<'_, 'a>) {
        self.scoped(true, |walk| {
            walk.prototype(function.prototype, visit);
            let FunctionBody::Defined(lazy) = function.body else { return };
            let body = walk.syntax.body(lazy);
            body.initializers.iter().for_each(|member| walk.exprs(member.initializer.expressions(), visit));
            walk.statement(body.statement, visit);
        });
    }

    fn scoped(&mut self, is_evaluated: bool, work: impl FnOnce(&mut Self)) {
        let (known, outer) = (self.locals.len(), std::mem::replace(&mut self.is_evaluated, is_evaluated));
        crate::with_stack(|| work(self));
        self.locals.truncate(known);
        self.is_evaluated = outer;
    }

    fn prototype(&mut self, prototype: &'a Prototype<'a>, visit: &mut Visitor<'_, 'a>) {
        for parameter in prototype.parameters {
            self.ty(parameter.ty, visit);
            self.locals.push(parameter.name);
        }
        self.ty(prototype.result, visit);
    }

    fn statements(&mut self, all: impl IntoIterator<Item = &'a Statement<'a>>, visit: &mut Visitor<'_, 'a>) {
        all.into_iter().for_each(|statement| self.statement(statement, visit));
    }

    fn substatement(&mut self, statement: &'a Statement<'a>, visit: &mut Visitor<'_, 'a>) {
        self.scoped(self.is_evaluated, |walk| walk.statement(statement, visit));
    }

    fn test(&mut self, test: Option<Test<'a>>, visit: &mut Visitor<'_, 'a>) {
        match test {
            Some(Test::Expr(expr)) => self.expr(expr, visit),
            Some(Test::Variable(declaration)) => self.declaration(declaration, visit),
            None => {}
        }
    }

    pub fn statement(&mut self, statement: &'a Statement<'a>, visit: &mut Visitor<'_, 'a>) {
        use StatementKind::*;
        visit(Node::Statement(statement), self);
        if let Declarations(all) = statement.kind {
            return all.iter().for_each(|declaration| self.declaration(declaration, visit));
        }
        self.scoped(self.is_evaluated, |walk| match statement.kind {
            Empty | Default | Label | Break | Continue | Goto | Unknown(_) | Declarations(_) => {}
            Expr(expr) => walk.expr(expr, visit),
            Return(value) | CoReturn(value) => walk.exprs(value, visit),
            Block(all) => walk.statements(all, visit),
            If { init, condition, then, otherwise, .. } => {
                walk.statements(init, visit);
                walk.test(condition, visit);
                [then].into_iter().chain(otherwise).for_each(|branch| walk.substatement(branch, visit));
            }
            Switch { init, condition, body } => {
                walk.statements(init, visit);
                walk.test(Some(condition), visit);
                walk.statement(body, visit);
            }
            Case(first, last) => walk.scoped(false, |walk| walk.exprs([first].into_iter().chain(last), visit)),
            For { init, condition, step, body } => {
                walk.statements(init, visit);
                walk.test(condition, visit);
                walk.exprs(step, visit);
                walk.statement(body, visit);
            }
            Do(body, condition) => {
                walk.substatement(body, visit);
                walk.expr(condition, visit);
            }
            RangeFor { init, variable, range, body, .. } => {
                walk.statements(init, visit);
                walk.expr(range, visit);
                walk.declaration(variable, visit);
                walk.statement(body, visit);
            }
            KernelLoop(own) => {
                walk.exprs(own.clauses.into_iter().flatten().flat_map(|clause| clause.operands), visit);
                walk.statement(own.nest, visit);
            }
            Try(body, handlers) => {
                walk.statement(body, visit);
                for handler in handlers {
                    walk.scoped(walk.is_evaluated, |walk| {
                        walk.locals.extend(handler.parameter.map(|parameter| parameter.name));
                        walk.statement(handler.body, visit);
                    });
                }
            }
            Asm(operands) => walk.exprs(operands.iter().filter_map(|&(_, operand)| operand), visit),
        });
    }

    fn declaration(&mut self, declaration: &'a Declaration<'a>, visit: &mut Visitor<'_, 'a>) {
        use DeclarationKind::*;
        match declaration.kind {
            Variable(variable) => {
                self.ty(variable.ty, visit);
                self.locals.extend(variable.name.identifier());
                self.exprs(variable.initializer.expressions(), visit);
            }
            Bindings(variable, names) => {
                self.exprs(variable.initializer.expressions(), visit);
                self.locals.extend(names.iter().map(|&(name, _)| name));
            }
            Alias { name, ty, .. } => {
                self.ty(ty, visit);
                self.locals.push(name);
            }
            Enum(enumeration) => {
                let enumerators = enumeration.enumerators.filter(|_| !enumeration.is_scoped).unwrap_or_default();
                self.locals.extend(enumerators.iter().map(|enumerator| enumerator.name));
                self.locals.extend(enumeration.name.identifier());
            }
            Class(class) => self.locals.extend(class.name.identifier()),
            Function(function) => self.locals.extend(function.name.identifier()),
            StaticAssert(condition) => self.scoped(false, |walk| walk.expr(condition, visit)),
            _ => {}
        }
    }

    fn exprs(&mut self, all: impl IntoIterator<Item = &'a Expr<'a>>, visit: &mut Visitor<'_, 'a>) {
        all.into_iter().for_each(|expr| self.expr(expr, visit));
    }

    pub fn expr(&mut self, expr: &'a Expr<'a>, visit: &mut Visitor<'_, 'a>) {
        use ExprKind::*;
        visit(Node::Expr(expr), self);
        self.scoped(self.is_evaluated, |walk| match expr.kind {
            Number | Character | String | Bool(_) | Nullptr | This | SizeofPack(_) | LabelAddress | Requires(..) => {}
            Name(name) => walk.name(name, visit),
            Paren(a) | Designated(_, a) | Expansion(a, _) | Prefix(_, a) | Postfix(_, a) => walk.expr(a, visit),
            Delete { operand: a, .. } | ComplexPart(a) | Suspend(a) => walk.expr(a, visit),
            List(all) => walk.exprs(all, visit),
            Fold { left, right, .. } => walk.exprs(left.into_iter().chain(right), visit),
            Binary(_, a, b) => walk.exprs([a, b], visit),
            Conditional(a, b, c) => walk.exprs([Some(a), b, Some(c)].into_iter().flatten(), visit),
            Call(callee, arguments) => walk.exprs([callee].into_iter().chain(arguments), visit),
            Launch { callee, configuration, arguments } => {
                walk.exprs([callee].into_iter().chain(configuration).chain(arguments), visit)
            }
            Member { object, name, .. } => {
                walk.expr(object, visit);
                walk.template_arguments(name, visit);
            }
            Construct(ty, initializer) => {
                walk.ty(ty, visit);
                walk.exprs(initializer.expressions(), visit);
            }
            Cast(_, ty, operand) => {
                walk.ty(ty, visit);
                walk.expr(operand, visit);
            }
            Sizeof(operand) | Alignof(operand) => walk.scoped(false, |walk| walk.argument(operand, visit)),
            Noexcept(operand) => walk.scoped(false, |walk| walk.expr(operand, visit)),
            Typeid(operand) => walk.argument(operand, visit),
            Builtin(operands) => operands.iter().for_each(|operand| walk.argument(operand, visit)),
            New(new) => {
                walk.exprs(new.placement, visit);
                if let Type::Array(element, length) = *new.ty {
                    walk.ty(element, visit);
                    walk.exprs(length, visit);
                } else {
                    walk.ty(new.ty, visit);
                }
                walk.exprs(new.initializer.expressions(), visit);
            }
            Throw(operand) => walk.exprs(operand, visit),
            Lambda(lambda) => {
                lambda.captures.iter().for_each(|capture| walk.exprs(capture.initializer.expressions(), visit));
                let declared = lambda.captures.iter().filter(|capture| capture.initializer.end().is_some());
                walk.locals.extend(declared.map(|capture| capture.name));
                walk.locals.extend(lambda.head.iter().flat_map(|head| head.parameters).map(|parameter| parameter.name));
                walk.function(lambda.function, visit);
            }
            Statements(all) => walk.statements(all, visit),
        });
    }

    fn name(&mut self, name: &'a Name<'a>, visit: &mut Visitor<'_, 'a>) {
        visit(Node::Name(name), self);
        self.template_arguments(name, visit);
    }

    fn template_arguments(&mut self, name: &'a Name<'a>, visit: &mut Visitor<'_, 'a>) {
        self.scoped(false, |walk| {
            if let Root::Decltype(operand) = name.root {
                walk.expr(operand, visit);
            }
            let lists = name.qualifiers.iter().map(|segment| segment.arguments).chain([name.arguments]);
            lists.flatten().flatten().for_each(|argument| walk.argument(argument, visit));
        });
    }

    fn argument(&mut self, argument: &'a Argument<'a>, visit: &mut Visitor<'_, 'a>) {
        match argument.kind {
            ArgumentKind::Name(name) => self.name(name, visit),
            ArgumentKind::Type(ty) => self.ty(ty, visit),
            ArgumentKind::Expr(expr) => self.expr(expr, visit),
        }
    }

    fn ty(&mut self, ty: &'a Type<'a>, visit: &mut Visitor<'_, 'a>) {
        use Type::*;
        visit(Node::Type(ty), self);
        self.scoped(false, |walk| match *ty {
            None | Fundamental(_) | Class(_) | Enum(_) | Auto | DecltypeAuto => {}
            Named(name) | Elaborated(name) => walk.name(name, visit),
            Decltype(operand) => walk.expr(operand, visit),
            Typeof(operand) => walk.argument(operand, visit),
            Transform(_, a) | Qualified(_, a) | Pointer(a) | LvalueReference(a) | RvalueReference(a) => {
                walk.ty(a, visit)
            }
            Vector(a, _) | Complex(a) => walk.ty(a, visit),
            MemberPointer(a, b) => [a, b].into_iter().for_each(|part| walk.ty(part, visit)),
            Array(element, bound) => {
                walk.ty(element, visit);
                walk.exprs(bound, visit);
            }
            Function(prototype) => walk.prototype(prototype, visit),
        });
    }
}
