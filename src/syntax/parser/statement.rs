//! Function bodies and statements ([stmt]).
//!
//! What can be a declaration is one ([stmt.ambig]). Invariant: a statement that is not understood costs
//! nothing but itself, since every block recovers.

use super::declaration::Head;
use super::declarator::Doubt;
use super::lookup::Sort;
use super::name::Usage;
use super::{Parser, ensure};
use crate::lex::Kind;
use crate::outline::{Parsed, Unknown};
use crate::source::sym;
use crate::syntax::ast::{
    At, Body, Declaration, DeclarationKind, Expr, Handler, Initializer, MemberInitializer, Span, Statement,
    StatementKind, Test, Type, Unqualified,
};

/// An `if` without its `else`.
struct Branch<'a> {
    start: At,
    is_constexpr: bool,
    /// `if !consteval`
    is_swapped: bool,
    init: Option<&'a Statement<'a>>,
    condition: Option<Test<'a>>,
    then: &'a Statement<'a>,
}

impl<'a> Parser<'_, 'a> {
    /// Parses the function body at `span`.
    pub fn body(&mut self, span: Span) -> &'a Body<'a> {
        (self.context.is_local, self.context.class) = (true, None);
        let body = self.tentatively(|this| {
            let tries = this.eat(sym::TRY);
            let initializers = this.after(sym::COLON, |this| this.separated(Self::member_initializer))?;
            let mut statement = this.block()?;
            if tries {
                let kind = StatementKind::Try(statement, this.handlers()?);
                statement = this.statement_since(span.start, kind);
            }
            Ok(Body { initializers: initializers.unwrap_or_default(), statement })
        });
        self.alloc(body.unwrap_or_else(|| {
            let unknown = Statement { kind: StatementKind::Unknown(self.furthest.min(span.end - 1)), span };
            let block = Statement { kind: StatementKind::Block(self.slice(&[unknown])), span };
            Body { initializers: &[], statement: self.alloc(block) }
        }))
    }

    fn member_initializer(&mut self) -> Parsed<MemberInitializer<'a>> {
        let start = self.at();
        let ((target, initializer), packs) =
            self.pattern(|this| Ok((this.initializer_target()?, this.direct_initializer()?)))?;
        Ok(MemberInitializer { target, initializer, packs, span: self.since(start) })
    }

    /// A member may have the name of a function parameter pack, and does not then stand for it.
    fn initializer_target(&mut self) -> Parsed<&'a Type<'a>> {
        let is_bare = self.at_identifier() && matches!(self.ahead(1), sym::L_PAREN | sym::L_BRACE);
        if is_bare && self.leading() == Sort::Value {
            let (name, at) = self.identifier()?;
            return Ok(self.alloc(Type::Named(self.simple_name(Unqualified::Identifier(name), at))));
        }
        self.class_or_decltype()
    }

    fn statement_since(&self, start: At, kind: StatementKind<'a>) -> &'a Statement<'a> {
        self.alloc(Statement { kind, span: self.since(start) })
    }

    fn block(&mut self) -> Parsed<&'a Statement<'a>> {
        let (start, statements) = (self.at(), self.statements()?);
        Ok(self.statement_since(start, StatementKind::Block(statements)))
    }

    /// The braces of GNU's `({ … })`.
    pub(super) fn statement_expression(&mut self) -> Parsed<&'a [Statement<'a>]> {
        self.scoped(|this| {
            (this.context.is_local, this.context.class) = (true, None);
            this.statements()
        })
    }

    fn statements(&mut self) -> Parsed<&'a [Statement<'a>]> {
        let (end, mut statements) = (self.cursor.partner(self.at()), Vec::new());
        self.scoped(|this| {
            this.enclosed(sym::L_BRACE, |this| {
                this.cursor.skip_directives();
                while this.at() < end {
                    let start = this.at();
                    let kind = this.or_skip(end, Self::statement).unwrap_or_else(StatementKind::Unknown);
                    statements.push(Statement { kind, span: this.since(start) });
                    this.cursor.skip_directives();
                }
                Ok(this.slice(&statements))
            })
        })
    }

    /// The statement that an `if`, a `switch` or a loop controls. With labels before it, it becomes a block.
    pub(super) fn substatement(&mut self) -> Parsed<&'a Statement<'a>> {
        self.cursor.skip_directives();
        let (first, mut statements) = (self.at(), Vec::new());
        loop {
            self.cursor.skip_directives();
            let start = self.at();
            let kind = self.scoped(|this| this.nested(Self::statement))?;
            let is_label = matches!(kind, StatementKind::Case(..) | StatementKind::Default | StatementKind::Label);
            if !is_label && statements.is_empty() {
                return Ok(self.statement_since(start, kind));
            }
            statements.push(Statement { kind, span: self.since(start) });
            if !is_label {
                return Ok(self.statement_since(first, StatementKind::Block(self.slice(&statements))));
            }
        }
    }

    fn statement(&mut self) -> Parsed<StatementKind<'a>> {
        if let Some(kind) = self.kernel_loop()? {
            return Ok(kind);
        }
        let before = self.checkpoint();
        while self.eat(sym::EXTENSION) {}
        self.skip_attributes()?;
        let keyword = self.peek();
        match keyword {
            sym::L_BRACE => return self.statements().map(StatementKind::Block),
            sym::IF => return self.scoped(Self::if_chain),
            sym::ASM | sym::GNU_ASM | sym::GNU_ASM_SHORT => return self.asm().map(StatementKind::Asm),
            _ if self.at_identifier() && self.ahead(1) == sym::COLON => {
                self.seek(self.at() + 2);
                return Ok(StatementKind::Label);
            }
            _ => self.bump(),
        };
        let (kind, terminator) = match keyword {
            sym::SEMI => return Ok(StatementKind::Empty),
            sym::FOR => return self.scoped(Self::for_loop),
            sym::TRY => return Ok(StatementKind::Try(self.block()?, self.handlers()?)),
            sym::WHILE | sym::SWITCH => {
                return self.scoped(|this| {
                    let ((init, condition), body) = (this.parenthesized(Self::init_and_test)?, this.substatement()?);
                    Ok(match keyword {
                        sym::WHILE => StatementKind::For { init, condition: Some(condition), step: None, body },
                        _ => StatementKind::Switch { init, condition, body },
                    })
                });
            }
            sym::DO => {
                let body = self.substatement()?;
                self.expect(sym::WHILE)?;
                (StatementKind::Do(body, self.parenthesized(Self::expression)?), sym::SEMI)
            }
            sym::CASE => {
                (StatementKind::Case(self.assignment()?, self.after(sym::ELLIPSIS, Self::assignment)?), sym::COLON)
            }
            sym::DEFAULT => (StatementKind::Default, sym::COLON),
            sym::BREAK => (StatementKind::Break, sym::SEMI),
            sym::CONTINUE => (StatementKind::Continue, sym::SEMI),
            sym::GOTO => (self.expression().map(|_| StatementKind::Goto)?, sym::SEMI),
            sym::RETURN => (StatementKind::Return(self.expression_unless(sym::SEMI)?), sym::SEMI),
            sym::CO_RETURN => (StatementKind::CoReturn(self.expression_unless(sym::SEMI)?), sym::SEMI),
            _ => {
                self.rewind(before);
                return self.simple_statement();
            }
        };
        self.expect(terminator)?;
        Ok(kind)
    }

    /// A declaration or an expression, with its `;`.
    fn simple_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let (head, mark) = (Head::at(self.at()), self.declared.len());
        while self.eat(sym::EXTENSION) {}
        if self.eat(sym::SEMI) {
            return Ok(StatementKind::Empty);
        }
        let has_keyword =
            matches!(self.peek(), sym::USING | sym::NAMESPACE | sym::STATIC_ASSERT | sym::C_STATIC_ASSERT);
        if (has_keyword || self.may_declare()) && self.tentatively(|this| this.declaration(head)).is_some() {
            return Ok(StatementKind::Declarations(self.take_declared(mark)));
        }
        self.skip_attributes()?;
        let expr = self.expression()?;
        self.declared.truncate(mark);
        self.expect(sym::SEMI)?;
        Ok(StatementKind::Expr(expr))
    }

    /// If `a` is unknown, `a * b` is tried as a declaration, but `a(b)` is not.
    fn may_declare(&mut self) -> bool {
        match self.leading() {
            Sort::Type => true,
            Sort::Value | Sort::Dependent => false,
            Sort::Unsure => self.look_ahead(|this| this.name(Usage::Expression).is_ok() && this.peek() != sym::L_PAREN),
        }
    }

    /// An `if` and the `else if`s after it, in a loop.
    fn if_chain(&mut self) -> Parsed<StatementKind<'a>> {
        let mut branches = vec![self.branch()?];
        while (self.peek(), self.ahead(1)) == (sym::ELSE, sym::IF) {
            self.bump();
            branches.push(self.branch()?);
        }
        let last = self.after(sym::ELSE, Self::substatement)?;
        let whole = branches.into_iter().rfold(last, |mut otherwise, branch| {
            let Branch { start, is_constexpr, is_swapped, init, condition, mut then } = branch;
            if is_swapped {
                let empty = || self.statement_since(self.at(), StatementKind::Empty);
                (then, otherwise) = (otherwise.unwrap_or_else(empty), Some(then));
            }
            Some(self.statement_since(start, StatementKind::If { is_constexpr, init, condition, then, otherwise }))
        });
        whole.map(|statement| statement.kind).ok_or(Unknown)
    }

    fn branch(&mut self) -> Parsed<Branch<'a>> {
        let start = self.bump();
        let (is_constexpr, is_swapped) = (self.eat(sym::CONSTEXPR), self.eat(sym::BANG));
        let (init, condition) = match self.eat(sym::CONSTEVAL) {
            true => (None, None),
            false => self.parenthesized(Self::init_and_test).map(|(init, test)| (init, Some(test)))?,
        };
        Ok(Branch { start, is_constexpr, is_swapped, init, condition, then: self.substatement()? })
    }

    /// How many `;` stand between here and the closing parenthesis, outside other brackets.
    fn semicolons(&self) -> usize {
        let (mut cursor, mut count) = (self.cursor, 0);
        loop {
            match cursor.peek() {
                sym::R_PAREN | sym::R_BRACE | sym::EMPTY => return count,
                open @ (sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE) if cursor.group(open).is_ok() => continue,
                symbol => count += usize::from(symbol == sym::SEMI),
            }
            cursor.bump();
        }
    }

    fn init_statement(&mut self, is_present: bool) -> Parsed<Option<&'a Statement<'a>>> {
        let start = self.at();
        let kind = is_present.then(|| self.simple_statement()).transpose()?;
        Ok(kind.filter(|kind| !matches!(kind, StatementKind::Empty)).map(|kind| self.statement_since(start, kind)))
    }

    fn init_and_test(&mut self) -> Parsed<(Option<&'a Statement<'a>>, Test<'a>)> {
        Ok((self.init_statement(self.semicolons() > 0)?, self.test()?))
    }

    fn test(&mut self) -> Parsed<Test<'a>> {
        let variable = |this: &mut Self| {
            let declaration = this.sole_declaration()?;
            let (DeclarationKind::Variable(variable) | DeclarationKind::Bindings(variable, _)) = declaration.kind
            else {
                return Err(Unknown);
            };
            ensure(matches!(variable.initializer, Initializer::Copy(_) | Initializer::Braces(_))).map(|()| declaration)
        };
        if self.may_declare()
            && let Some(declaration) = self.tentatively(variable)
        {
            return Ok(Test::Variable(declaration));
        }
        self.expression().map(Test::Expr)
    }

    /// Specifiers and one declarator, with no `;`.
    fn sole_declaration(&mut self) -> Parsed<&'a Declaration<'a>> {
        let (start, specifiers) = (self.at(), self.type_specifiers()?);
        let kind = self.init_declarator(specifiers)?;
        Ok(self.alloc(Declaration::plain(kind, self.context.namespace, self.since(start))))
    }

    /// What follows `for`.
    fn for_loop(&mut self) -> Parsed<StatementKind<'a>> {
        let is_range = self.look_ahead(|this| this.eat(sym::L_PAREN) && this.semicolons() < 2);
        if is_range {
            let (init, variable, colon, range) = self.parenthesized(|this| {
                let init = this.init_statement(this.semicolons() > 0)?;
                let outer = this.context;
                let (variable, colon) = (this.sole_declaration()?, this.at());
                this.expect(sym::COLON)?;
                // The range does not see the variable.
                let inner = std::mem::replace(&mut this.context, outer);
                let range = this.expression_or_list()?;
                this.context = inner;
                Ok((init, variable, colon, range))
            })?;
            return Ok(StatementKind::RangeFor { init, variable, colon, range, body: self.substatement()? });
        }
        let (init, condition, step) = self.parenthesized(|this| {
            let init = this.init_statement(true)?;
            let condition = (this.peek() != sym::SEMI).then(|| this.test()).transpose()?;
            this.expect(sym::SEMI)?;
            Ok((init, condition, this.expression_unless(sym::R_PAREN)?))
        })?;
        Ok(StatementKind::For { init, condition, step, body: self.substatement()? })
    }

    fn handlers(&mut self) -> Parsed<&'a [Handler<'a>]> {
        let mut handlers = Vec::new();
        while self.eat(sym::CATCH) {
            handlers.push(self.scoped(|this| {
                let (parameters, _) = this.parameters(Doubt::None)?;
                Ok(Handler { parameter: parameters.first(), body: this.block()? })
            })?);
        }
        Ok(self.slice(&handlers))
    }

    /// GNU's extended `asm`, with its `;`. An operand is a string and an expression in parentheses, a clobber only a string.
    pub(super) fn asm(&mut self) -> Parsed<&'a [(At, Option<&'a Expr<'a>>)]> {
        self.bump();
        while self.peek().is_keyword() {
            self.bump();
        }
        let (end, mut operands) = (self.cursor.partner(self.at()), Vec::new());
        self.parenthesized(|this| {
            while this.at() < end {
                let at = this.bump();
                let is_string = |at| this.cursor.kind_at(at) == Kind::String;
                if is_string(at) && this.peek() == sym::L_PAREN {
                    operands.push((at, Some(this.parenthesized(Self::expression)?)));
                } else if is_string(at)
                    && !is_string(at + 1)
                    && matches!(this.cursor.sym_at(at - 1), sym::COLON | sym::SCOPE | sym::COMMA)
                {
                    operands.push((at, None));
                }
            }
            Ok(())
        })?;
        self.expect(sym::SEMI)?;
        Ok(self.slice(&operands))
    }
}
