//! The sites that a function's syntax shows.
//!
//! nvcc refuses these even in a discarded statement, or in a lambda that nothing instantiates. So they are taken from
//! all of the text, and the uses only say which of them run.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Builder;
use crate::cuda::site::{Arm, AsmOperand, Kind, Reach, Site, Switch};
use crate::cuda::{Analysis, attribute_name, library};
use crate::lex::{self, literal};
use crate::outline::DeclKind;
use crate::source::{Owner, sym};
use crate::syntax::ast::{self, At, Cast, DeclarationKind, Expr, ExprKind, Span, Statement, StatementKind, Test};
use crate::syntax::walk::{Node, Walk};

#[derive(Default)]
pub struct Text<'a> {
    /// Each with whether it is *conjectural*: it counts only where the resolver is undecided.
    pub sites: Vec<(Site, bool)>,
    /// The arguments of `cleanup` attributes, which the resolver does not read.
    pub named: Vec<Span>,
    /// By the name of a local variable: its declaration, if that is part of a block.
    pub declarations: HashMap<At, Span>,
    /// By the operator of a `throw` or a call that is a whole statement: that, and those before it in its block.
    statements: HashMap<At, (Span, Option<&'a [Statement<'a>]>)>,
    /// Each `if` and `?:` with its condition, outer ones first.
    branches: Vec<(Span, &'a Expr<'a>)>,
}

struct Reader<'r, 'b, 'a> {
    builder: &'r Builder<'b, 'a>,
    is_lowered: bool,
    text: Text<'a>,
    /// The `throw`s that are arms of a conditional expression.
    arms: Vec<At>,
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn text(&mut self, function: &'a ast::Function<'a>, is_lowered: bool) -> Rc<Text<'a>> {
        self.read(function.name.at, is_lowered, |walk, visit| walk.function(function, visit))
    }

    pub(super) fn text_of_default(&mut self, value: &'a Expr<'a>, is_lowered: bool) -> Rc<Text<'a>> {
        // No function's name is the token before it.
        self.read(value.span.start - 1, is_lowered, |walk, visit| walk.expr(value, visit))
    }

    /// The limit of `double`, if the token is one of the compiler's limits of `long double`.
    pub(super) fn limit_at(&self, at: At) -> Option<&'static str> {
        let (unit, token) = (self.analysis.unit, self.analysis.unit.tokens[at as usize]);
        let innermost = (token.kind == lex::Kind::Number).then(|| unit.sources.backtrace(token.loc).next())??;
        library::limit_of_double(unit.sources.names.get(innermost.name))
    }

    /// Device code may get a limit from any constant, so once it has a `long double` all the real ones are edited.
    pub(super) fn add_limits(&mut self) {
        if self.sites.values().any(|site| matches!(site.kind, Kind::LongDouble) && site.owner != Owner::Implementation)
        {
            for at in 0..self.analysis.unit.tokens.len() as At {
                if let Some(value) = self.limit_at(at).filter(|value| value.contains('.')) {
                    let site = self.site(Kind::Limit { value, is_negative: false }, at, Span::token(at));
                    self.add(Site { reach: Reach::Compiled, ..site });
                }
            }
        }
    }

    fn read(
        &mut self,
        at: At,
        is_lowered: bool,
        start: impl FnOnce(&mut Walk<'_, 'a>, &mut crate::syntax::walk::Visitor<'_, 'a>),
    ) -> Rc<Text<'a>> {
        if let Some(known) = self.texts.get(&at) {
            return known.clone();
        }
        let mut reader = Reader { builder: self, is_lowered, text: Text::default(), arms: Vec::new() };
        if is_lowered || self.analysis.rules.regions.is_in_program(at) {
            start(&mut Walk::new(&self.analysis.sema.syntax), &mut |node, walk| match node {
                Node::Expr(expr) => reader.expr(expr, walk),
                Node::Statement(statement) => reader.statement(statement),
                Node::Type(ast::Type::Fundamental(ast::Fundamental::LongDouble)) if is_lowered => {
                    reader.add(Kind::LongDouble, at, Span::token(at))
                }
                Node::Type(_) | Node::Name(_) => {}
            });
        }
        let text = Rc::new(reader.text);
        self.texts.insert(at, text.clone());
        text
    }
}

impl<'a> Text<'a> {
    /// Whether the call with its operator at this token is a whole statement.
    pub fn is_statement(&self, at: At) -> bool {
        self.statements.contains_key(&at)
    }

    /// The comparisons for order in the innermost condition that the token depends on.
    pub fn guards(&self, at: At, analysis: &Analysis<'_, 'a>) -> Vec<&'a Expr<'a>> {
        use ast::Operator::{Greater, GreaterEqual, Less, LessEqual};
        let mut all = Vec::new();
        if let Some(&(_, condition)) = self.branches.iter().rfind(|(span, _)| span.contains(at)) {
            Walk::new(&analysis.sema.syntax).expr(condition, &mut |node, _| {
                if let Node::Expr(expr) = node
                    && matches!(expr.kind, ExprKind::Binary(Less | LessEqual | Greater | GreaterEqual, ..))
                {
                    all.push(expr);
                }
            });
        }
        all
    }

    /// The statements from which every path leads to the expression with its operator at `at`, and whether they are
    /// part of a block. They hold no jump, no label and no `printf`, so a kernel that traps before them stops in the
    /// same cases.
    pub fn dead_end(&self, at: At, analysis: &Analysis<'_, 'a>) -> Option<(Span, bool)> {
        let &(last, earlier) = self.statements.get(&at)?;
        let is_straight = |statement: &&'a Statement<'a>| {
            use StatementKind::*;
            let mut holds = true;
            Walk::new(&analysis.sema.syntax).statement(statement, &mut |node, _| match node {
                Node::Statement(inner) => {
                    holds &= !matches!(
                        inner.kind,
                        Return(_) | Break | Continue | Goto | Case(..) | Default | Label | Unknown(_)
                    )
                }
                Node::Name(name) => holds &= analysis.sema.spelling(name.at) != b"printf",
                _ => {}
            });
            holds
        };
        let first = earlier.unwrap_or_default().iter().rev().take_while(is_straight).last();
        Some((Span { start: first.map_or(last.start, |first| first.span.start), end: last.end }, earlier.is_some()))
    }
}

fn is_throw<'a>(expr: &'a Expr<'a>) -> bool {
    matches!(expr.without_parentheses().kind, ExprKind::Throw(_))
}

impl<'a> Reader<'_, '_, 'a> {
    fn add(&mut self, kind: Kind, at: At, span: Span) {
        self.text.sites.push((self.builder.site(kind, at, span), false));
    }

    fn add_conjecture(&mut self, kind: Kind, at: At, span: Span) {
        self.text.sites.push((self.builder.site(kind, at, span), true));
    }

    fn has_runtime(&self) -> bool {
        self.builder.analysis.unit.forcing.supplies()
    }

    fn symbol(&self, at: At) -> crate::source::Symbol {
        self.builder.analysis.unit.tokens[at as usize].sym
    }

    fn expr(&mut self, expr: &'a Expr<'a>, walk: &Walk) {
        let Expr { at, span, .. } = *expr;
        if let (ExprKind::Conditional(condition, ..), true) = (expr.kind, self.is_lowered) {
            self.text.branches.push((span, condition));
        }
        match expr.kind {
            ExprKind::Number => {
                if self.is_lowered
                    && self.builder.analysis.sema.spelling(at).ends_with(b"L")
                    && self.builder.analysis.sema.spelling(at).contains(&b'.')
                {
                    self.add(Kind::LongDouble, at, span);
                }
                self.builder
                    .limit_at(at)
                    .into_iter()
                    .for_each(|value| self.add(Kind::Limit { value, is_negative: false }, at, span));
            }
            ExprKind::Call(callee, arguments) if let ExprKind::Name(name) = callee.without_parentheses().kind => {
                self.call(expr, name, arguments, walk)
            }
            ExprKind::Statements(all) => self.block(all),
            _ if !self.is_lowered => {}
            ExprKind::Conditional(_, Some(then), otherwise) if is_throw(then) != is_throw(otherwise) => {
                let arm = Arm { question: at, colon: then.span.end, is_first: is_throw(then) };
                let throw = if arm.is_first { then } else { otherwise }.without_parentheses().at;
                self.arms.push(throw);
                self.add(Kind::Throw(Some(arm)), throw, span);
            }
            ExprKind::Throw(_) if !self.arms.contains(&at) => self.add(Kind::Throw(None), at, span),
            ExprKind::Typeid(_) if self.has_runtime() => {
                self.add(Kind::TypeInformation { has_object: false }, at, span)
            }
            ExprKind::Cast(Cast::Dynamic, ..) if self.has_runtime() => self.add(Kind::CheckedCast, at, span),
            ExprKind::Typeid(_) => self.add(Kind::Typeid, at, span),
            ExprKind::Cast(Cast::Dynamic, ..) => self.add(Kind::DynamicCast, at, span),
            _ => {}
        }
    }

    fn call(&mut self, call: &'a Expr<'a>, name: &'a ast::Name<'a>, arguments: &'a [Expr<'a>], walk: &Walk) {
        let Some(identifier) = name.identifier().filter(|_| walk.is_evaluated()) else { return };
        let (index, spelling) =
            (self.builder.index, String::from_utf8_lossy(self.builder.analysis.sema.spelling(name.at)));
        let replacement = library::replacement(&spelling, self.has_runtime());
        if library::is_builtin(&spelling) && index.named(identifier).is_empty() {
            let kind = match (&*spelling, replacement, arguments) {
                ("__builtin_malloc", ..) => {
                    return self.add(Kind::HeapFunction("::__hdpp::reallocation::malloc"), name.at, name.span);
                }
                _ if library::is_native(&spelling) => return,
                ("__builtin_constant_p", ..) => Kind::ConstantTest,
                ("__builtin_object_size" | "__builtin_dynamic_object_size", _, [_, kind]) => {
                    Kind::ObjectSize { rest: kind.span.start }
                }
                (_, Some(replacement), _) => Kind::Supplied { replacement, name: name.span },
                _ => Kind::HostBuiltin,
            };
            return self.add(kind, name.at, call.span);
        }
        // With no answer from the resolver, a name is the library's only if nothing else in the unit has it.
        let is_the_librarys = |decl: &crate::outline::Decl| {
            matches!(decl.kind, DeclKind::Function(_)) && index.owner(decl) == Owner::Implementation
        };
        let mut meanings =
            index.declarations_named(identifier).filter(|decl| !name.is_qualified() || !index.is_member(decl));
        if let Some(replacement) = replacement.filter(|_| self.is_lowered && !walk.declares(identifier))
            && meanings.all(|decl| {
                is_the_librarys(decl)
                    && (!index.is_member(decl) || !name.is_qualified() && index.regions.is_in_program(name.at))
            })
            && !(replacement.function.contains("::ctype::") && arguments.len() > 1)
        {
            self.add_conjecture(Kind::Supplied { replacement, name: name.span }, name.at, call.span);
        }
    }

    fn block(&mut self, all: &'a [Statement<'a>]) {
        for (position, statement) in all.iter().enumerate() {
            match statement.kind {
                StatementKind::Expr(expr) => self.note_statement(expr, statement, Some(&all[..position])),
                StatementKind::Declarations(declarations) => {
                    let names = declarations.iter().filter_map(variable).map(|variable| variable.name.at);
                    self.text.declarations.extend(names.map(|at| (at, statement.span)));
                }
                _ => {}
            }
        }
    }

    fn note_statement(&mut self, expr: &'a Expr<'a>, statement: &Statement, earlier: Option<&'a [Statement<'a>]>) {
        let expr = expr.without_parentheses();
        if self.is_lowered && matches!(expr.kind, ExprKind::Throw(_) | ExprKind::Call(..)) {
            self.text.statements.entry(expr.at).or_insert((statement.span, earlier));
        }
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        let span = statement.span;
        let keyword = |wanted| span.tokens().find(|&at| self.symbol(at) == wanted).unwrap_or(span.start);
        match statement.kind {
            StatementKind::Block(all) => self.block(all),
            StatementKind::Expr(expr) => self.note_statement(expr, statement, None),
            StatementKind::Declarations(all) => {
                all.iter().filter_map(variable).for_each(|variable| self.cleanup(variable))
            }
            StatementKind::Switch { condition, body, .. } => self.switch(keyword(sym::SWITCH), span, condition, body),
            StatementKind::RangeFor { variable: declaration, .. } => {
                variable(declaration).into_iter().for_each(|own| self.cleanup(own))
            }
            StatementKind::If { condition: Some(Test::Expr(condition)), .. } if self.is_lowered => {
                self.text.branches.push((span, condition))
            }
            StatementKind::Unknown(_) => self.unparsed(span),
            StatementKind::Try(block, _) if self.is_lowered => {
                let handlers = Span { start: block.span.end, end: span.end };
                self.add(Kind::Try { handlers, may_catch_trap: false }, keyword(sym::TRY), span)
            }
            StatementKind::Asm(operands) if self.is_lowered => self.asm(span, operands),
            _ => {}
        }
    }

    fn is_cleanup(&self, at: At) -> bool {
        attribute_name(self.builder.analysis.unit, at) == b"cleanup" && self.symbol(at + 1) == sym::L_PAREN
    }

    /// nvcc ignores the attribute.
    fn cleanup(&mut self, variable: &'a ast::Variable<'a>) {
        let Some(name) = variable.attributes.iter().map(|attribute| attribute.at).find(|&at| self.is_cleanup(at))
        else {
            return;
        };
        let attribute =
            Span { start: name, end: self.builder.index.cursor(Default::default(), name).partner(name + 1) + 1 };
        let statement = self.text.declarations.get(&variable.name.at).copied();
        self.text.named.push(attribute);
        self.add(Kind::Cleanup { attribute, statement }, variable.name.at, statement.unwrap_or(attribute));
    }

    /// nvcc reads `case A ... B` as `case A`.
    fn switch(&mut self, at: At, span: Span, test: Test<'a>, body: &'a Statement<'a>) {
        let (mut labels, mut inner) = (Vec::new(), Span::default());
        Walk::new(&self.builder.analysis.sema.syntax).statement(body, &mut |node, _| match node {
            Node::Statement(statement) if inner.contains(statement.span.start) => {}
            Node::Statement(&Statement { kind: StatementKind::Switch { .. }, span }) => inner = span,
            Node::Statement(&Statement { kind: StatementKind::Case(first, last), .. }) => {
                labels.push((first.span, last.map(|last| last.span)))
            }
            _ => {}
        });
        if labels.iter().any(|(_, last)| last.is_some()) {
            let condition = match test {
                Test::Expr(expr) => (expr.span, None),
                Test::Variable(declaration) => {
                    (declaration.span, variable(declaration).map(|variable| variable.name.at))
                }
            };
            self.add(Kind::CaseRanges(Switch { condition, labels }), at, span);
        }
    }

    /// What nvcc would get wrong without a word must not hide in tokens that cannot be edited.
    fn unparsed(&mut self, span: Span) {
        let is_range = |at: At| {
            let mut label = (at..span.end).map(|at| self.symbol(at)).take_while(|&symbol| symbol != sym::COLON);
            self.symbol(at) == sym::CASE && label.any(|symbol| symbol == sym::ELLIPSIS)
        };
        let is_attribute = |at: At| self.is_cleanup(at) && matches!(self.symbol(at - 2), sym::L_PAREN | sym::L_BRACKET);
        if let Some(at) = span.tokens().find(|&at| is_range(at) || is_attribute(at)) {
            self.add(Kind::UnparsedExtension, at, Span::token(at));
        }
    }

    fn asm(&mut self, span: Span, operands: &'a [(At, Option<&'a Expr<'a>>)]) {
        let Analysis { unit, sema, .. } = self.builder.analysis;
        let is_string = |at: &At| unit.tokens[*at as usize].kind == lex::Kind::String;
        let pieces = span.tokens().skip_while(|at| !is_string(at)).take_while(is_string);
        let template: Vec<u8> = pieces.flat_map(|at| literal::string(sema.spelling(at))).collect();
        let constraints: Vec<_> = operands.iter().map(|&(at, _)| literal::string(sema.spelling(at))).collect();
        let statement = Span { end: span.end - 1, ..span };
        if !template.trim_ascii().is_empty() {
            if !is_ptx(&template) || !constraints.iter().all(|constraint| is_ptx_constraint(constraint)) {
                self.add(Kind::HostAsm, span.start, statement);
            }
        } else if constraints.iter().any(|constraint| constraint != b"memory") {
            let operand = |(&(_, value), constraint): (&(At, Option<&Expr>), &Vec<u8>)| {
                let tie = str::from_utf8(constraint).ok().and_then(|text| text.parse::<usize>().ok());
                let output = tie.and_then(|position| Some(operands.get(position)?.1?.span));
                Some(AsmOperand { value: value?.span, output })
            };
            self.add(
                Kind::EmptyAsm(operands.iter().zip(&constraints).filter_map(operand).collect()),
                span.start,
                statement,
            );
        }
    }
}

fn variable<'a>(declaration: &ast::Declaration<'a>) -> Option<&'a ast::Variable<'a>> {
    if let DeclarationKind::Variable(variable) = declaration.kind { Some(variable) } else { None }
}

/// PTX statements end in `;`, and nearly all of its mnemonics have a dotted suffix.
fn is_ptx(template: &[u8]) -> bool {
    let dotted = template.windows(2).any(|pair| pair[0] == b'.' && pair[1].is_ascii_alphabetic());
    let text = template.trim_ascii();
    let bare = [&b"trap"[..], b"exit", b"brkpt", b"//", b"/*", b"{", b"}"].iter().any(|start| text.starts_with(start));
    bare || dotted && text.contains(&b';') && !text.starts_with(b".byte")
}

fn is_ptx_constraint(constraint: &[u8]) -> bool {
    constraint == b"memory" || constraint.iter().all(|letter| b"=+hrlqfdnC".contains(letter) || letter.is_ascii_digit())
}
