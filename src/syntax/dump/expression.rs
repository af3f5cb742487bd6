//! Expressions and statements as text.

use super::{Debugged, Fault, Flag, Labelled, Lines, Print, Printer, Token, labelled, node};
use crate::syntax::ast::{
    At, Capture, Expr, ExprKind, Handler, Initializer, Lambda, New, Requirement, Statement, StatementKind, Test,
};

impl<'a> Print<'a> for Expr<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        use ExprKind as Kind;
        match self.kind {
            Kind::Number | Kind::Character | Kind::Nullptr | Kind::This => Token(self.at).print(out),
            Kind::String => self.span.print(out),
            Kind::Bool(value) => Debugged(value).print(out),
            Kind::Name(name) => name.print(out),
            Kind::Paren(inner) => node!(out, "paren", inner),
            Kind::List(elements) => node!(out, "list", elements),
            Kind::Designated(name, value) => node!(out, "designated", name, value),
            Kind::Expansion(pattern, packs) => node!(out, "...", pattern, packs),
            Kind::Fold { operator, left, right, pack_is_left, packs } => {
                let side = if pack_is_left { "left" } else { "right" };
                node!(out, "fold", operator.spelling(), left, "...", right, side, packs);
            }
            Kind::Prefix(operator, operand) => node!(out, operator.spelling(), operand),
            Kind::Postfix(operator, operand) => node!(out, "postfix", operator.spelling(), operand),
            Kind::Binary(operator, left, right) => node!(out, operator.spelling(), left, right),
            Kind::Conditional(condition, then, otherwise) => node!(out, "?", condition, then, otherwise),
            Kind::Call(callee, arguments) => node!(out, "call", callee, arguments),
            Kind::Launch { callee, configuration, arguments } => node!(out, "launch", callee, configuration, arguments),
            Kind::Member { object, arrow, name } => node!(out, if arrow { "->" } else { "." }, object, name),
            Kind::Construct(ty, initializer) => node!(out, "construct", ty, initializer),
            Kind::Cast(cast, ty, operand) => node!(out, "cast", Debugged(cast), ty, operand),
            Kind::Sizeof(operand) => node!(out, "sizeof", operand),
            Kind::Alignof(operand) => node!(out, "alignof", operand),
            Kind::Typeid(operand) => node!(out, "typeid", operand),
            Kind::SizeofPack(pack) => node!(out, "sizeof...", pack),
            Kind::Noexcept(operand) => node!(out, "noexcept", operand),
            Kind::New(&New { global, placement, ty, initializer }) => {
                node!(out, "new", Flag(global, "global"), labelled("placement", placement), ty, initializer);
            }
            Kind::Delete { global, array, operand } => {
                node!(out, "delete", Flag(global, "global"), Flag(array, "array"), operand);
            }
            Kind::Throw(operand) => node!(out, "throw", operand),
            Kind::Lambda(&Lambda { default, captures, head, function }) => {
                node!(out, "lambda", default.map(Debugged), captures, head, function);
            }
            Kind::Requires(parameters, requirements) => node!(out, "requires", parameters, requirements),
            Kind::Builtin(arguments) => node!(out, "builtin", Token(self.at), arguments),
            Kind::Statements(statements) => node!(out, "statements", Lines(statements)),
            Kind::ComplexPart(operand) | Kind::Suspend(operand) => node!(out, Token(self.at), operand),
            Kind::LabelAddress => out.word("label-address"),
        }
    }
}

impl<'a> Print<'a> for Initializer<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::None => {}
            Self::Copy(value) => node!(out, "=", value),
            Self::Parens(arguments) => node!(out, "parens", arguments),
            Self::Braces(list) => list.print(out),
        }
    }
}

impl<'a> Print<'a> for Capture<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        node!(out, Debugged(self.by), self.name, self.initializer, Labelled("...", self.packs));
    }
}

impl<'a> Print<'a> for Requirement<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::Expr { expr, noexcept, concept } => node!(out, "expr", expr, Flag(noexcept, "noexcept"), concept),
            Self::Type(ty) => node!(out, "type", ty),
            Self::Nested(constraint) => node!(out, "nested", constraint),
        }
    }
}

impl<'a> Print<'a> for Statement<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        use StatementKind as Kind;
        match self.kind {
            Kind::Empty => out.word("empty"),
            Kind::Expr(expr) => expr.print(out),
            Kind::Declarations(declarations) => declarations.print(out),
            Kind::Block(statements) => node!(out, "block", Lines(statements)),
            Kind::If { is_constexpr, init, condition, then, otherwise } => {
                node!(out, "if", Flag(is_constexpr, "constexpr"), Labelled("init", init), condition, then, otherwise);
            }
            Kind::Switch { init, condition, body } => node!(out, "switch", Labelled("init", init), condition, body),
            Kind::Case(first, last) => node!(out, "case", first, last),
            Kind::Default => out.word("default"),
            Kind::Label => out.word("label"),
            Kind::For { init, condition, step, body } => {
                node!(out, "for", Labelled("init", init), condition, Labelled("step", step), body);
            }
            Kind::Do(body, condition) => node!(out, "do", body, condition),
            Kind::RangeFor { init, variable, colon, range, body } => {
                node!(out, "for", Labelled("init", init), variable, Token(colon), range, body);
            }
            Kind::KernelLoop(own) => {
                let operands: Vec<_> =
                    own.clauses.into_iter().flatten().flat_map(|own| own.operands).copied().collect();
                node!(out, "kernel-for", &operands[..], own.nest);
            }
            Kind::Break => out.word("break"),
            Kind::Continue => out.word("continue"),
            Kind::Goto => out.word("goto"),
            Kind::Return(value) => node!(out, "return", value),
            Kind::CoReturn(value) => node!(out, "co_return", value),
            Kind::Try(body, handlers) => node!(out, "try", body, handlers),
            Kind::Asm(operands) => node!(out, "asm", operands),
            Kind::Unknown(at) => Fault(at).print(out),
        }
    }
}

impl<'a> Print<'a> for Test<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        match *self {
            Self::Expr(expr) => expr.print(out),
            Self::Variable(declaration) => declaration.print(out),
        }
    }
}

impl<'a> Print<'a> for Handler<'a> {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        node!(out, "catch", self.parameter, self.body);
    }
}

/// An operand of `asm`.
impl<'a> Print<'a> for (At, Option<&'a Expr<'a>>) {
    fn print(&self, out: &mut Printer<'_, 'a>) {
        node!(out, Token(self.0), self.1);
    }
}
