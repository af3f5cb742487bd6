//! Names ([expr.prim.id]), and whether a `<` after one opens template arguments ([temp.names]).
//!
//! Invariant: each component is looked up as it is read, and one that lookup cannot find is never an error.

use smallvec::SmallVec;

use super::lookup::{Answer, Basis, Sort};
use super::{Angles, Parser, ensure};
use crate::lex::Kind;
use crate::outline::{Cursor, Meaning, Parsed, Qualifier, ScopeId};
use crate::source::{Interner, Symbol, sym};
use crate::syntax::ast::{
    Argument, ArgumentKind, At, Expr, ExprKind, Name, Operator, Root, Segment, Span, Type, Unqualified,
};

/// Where a name is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Expression,
    /// After `.` or `->`.
    Member,
    /// A `<` can only open template arguments.
    Type,
    /// Like a type, and what follows is looked up in its qualifiers.
    Declarator,
}

#[derive(Clone, Copy)]
pub(super) struct Resolved<'a> {
    pub name: Name<'a>,
    pub answer: Answer,
}

impl<'a> Parser<'_, 'a> {
    /// Reads a name, with the `typename` before it. It stops before the `::*` of a pointer to member.
    pub(super) fn name(&mut self, usage: Usage) -> Parsed<Resolved<'a>> {
        let start = self.at();
        let says_typename = self.eat(sym::TYPENAME);
        let usage = if says_typename { Usage::Type } else { usage };
        let dependencies = self.dependencies;
        let (root, mut qualifier) = self.root()?;
        let mut qualifiers = SmallVec::<[Segment; 4]>::new();
        loop {
            let says_template = self.eat(sym::TEMPLATE);
            let at = self.at();
            let id = self.unqualified_id()?;
            let mut answer = Answer::guess(Meaning::VALUE | Meaning::TEMPLATE);
            let is_member = usage == Usage::Member && qualifier == Qualifier::None && self.peek() != sym::SCOPE;
            if let Unqualified::Identifier(name) = id {
                answer = if is_member { self.member(name) } else { self.lookup(qualifier, name) };
                if qualifier != Qualifier::None && answer.basis == Basis::Guess && self.dependencies != dependencies {
                    answer = Answer::DEPENDENT;
                }
                let is_declared = usage == Usage::Declarator && !matches!(self.peek(), sym::SCOPE | sym::LESS);
                if qualifier == Qualifier::None && !is_member && !is_declared {
                    self.mention(name);
                }
            }
            let arguments = match usage {
                _ if self.peek() != sym::LESS => None,
                Usage::Expression | Usage::Member if !says_template => self.arguments_if_template(answer, is_member),
                _ => Some(self.template_arguments()?),
            };
            match id {
                Unqualified::Identifier(name) if self.peek() == sym::SCOPE && self.ahead(1) != sym::STAR => {
                    self.bump();
                    qualifiers.push(Segment { name, at, arguments });
                    qualifier = answer.qualifier;
                    if usage == Usage::Declarator {
                        self.enter(qualifier);
                    }
                }
                _ => {
                    let (qualifiers, span) = (self.slice(&qualifiers), self.since(start));
                    let name = Name { root, qualifiers, id, at, arguments, says_typename, span };
                    return Ok(Resolved { name, answer });
                }
            }
        }
    }

    pub(super) fn type_name(&mut self) -> Parsed<&'a Name<'a>> {
        let Resolved { name, .. } = self.name(Usage::Type)?;
        ensure(name.identifier().is_some())?;
        Ok(self.alloc(name))
    }

    /// A name that is not read from the tokens as it stands.
    pub(super) fn simple_name(&self, id: Unqualified<'a>, at: At) -> &'a Name<'a> {
        let is_empty = matches!(id, Unqualified::Identifier(sym::EMPTY));
        let span = Span { start: at, end: at + u32::from(!is_empty) };
        self.alloc(Name { root: Root::None, qualifiers: &[], id, at, arguments: None, says_typename: false, span })
    }

    fn root(&mut self) -> Parsed<(Root<'a>, Qualifier)> {
        if self.eat(sym::SCOPE) {
            return Ok((Root::Global, Qualifier::Scope(ScopeId::default())));
        }
        if !self.eat(sym::DECLTYPE) && !self.eat(sym::GNU_DECLTYPE) {
            return Ok((Root::None, Qualifier::None));
        }
        let operand = self.decltype_operand()?;
        self.expect(sym::SCOPE)?;
        Ok((Root::Decltype(operand), Qualifier::Unknown))
    }

    fn unqualified_id(&mut self) -> Parsed<Unqualified<'a>> {
        if self.eat(sym::TILDE) {
            return self.nested(Self::destroyed_type).map(Unqualified::Destructor);
        }
        if !self.eat(sym::OPERATOR) {
            return Ok(Unqualified::Identifier(self.identifier()?.0));
        }
        match operator_id(&mut self.cursor, &self.syntax.unit.sources.names) {
            Some(id) => Ok(id),
            None => self.nested(Self::conversion_type).map(Unqualified::Conversion),
        }
    }

    fn destroyed_type(&mut self) -> Parsed<&'a Type<'a>> {
        if self.at_identifier() {
            self.type_name().map(|name| self.alloc(Type::Named(name)))
        } else {
            self.simple_type()
        }
    }

    /// The class of an object is not known here, so all classes are asked.
    fn member(&self, name: Symbol) -> Answer {
        let is_template = self.syntax.oracle.is_member_template(name);
        Answer::guess(if is_template { Meaning::VALUE | Meaning::TEMPLATE } else { Meaning::VALUE })
    }

    /// In an expression: the template arguments that the next `<` opens, unless it compares.
    fn arguments_if_template(&mut self, answer: Answer, is_member: bool) -> Option<&'a [Argument<'a>]> {
        let is_template = answer.meaning.intersects(Meaning::TEMPLATE | Meaning::CONCEPT);
        let is_value = answer.meaning.contains(Meaning::VALUE);
        let is_sure = match answer.basis {
            Basis::Dependent => return None,
            Basis::Binding | Basis::Scope if is_template => answer.sort() != Sort::Unsure,
            // A function's name may stand for templates that only its arguments' namespaces have.
            Basis::Scope if is_value && self.is_template_somewhere(self.at() - 1) => false,
            Basis::Binding | Basis::Guess | Basis::Scope if is_value && !is_template => return None,
            Basis::Binding | Basis::Guess | Basis::Scope => !is_value,
        };
        let must_be_called = is_member || !is_template;
        self.tentatively(|this| {
            let arguments = this.template_arguments()?;
            let is_plausible = match this.peek() {
                sym::L_PAREN => true,
                sym::SHL if this.ahead(1) == sym::LESS => true,
                sym::SCOPE | sym::L_BRACE => answer.meaning.contains(Meaning::TYPE) || this.angles != Angles::Template,
                _ if must_be_called => false,
                _ if this.at_identifier() => answer.meaning.contains(Meaning::TYPE),
                _ => this.angles != Angles::Template && !this.starts_operand(),
            };
            ensure(is_sure || is_plausible && !arguments.iter().any(is_logical))?;
            Ok(arguments)
        })
    }

    fn is_template_somewhere(&self, at: At) -> bool {
        self.cursor.sym_at(at.wrapping_sub(1)) != sym::SCOPE
            && self.syntax.tree.scopes.anywhere(self.cursor.sym_at(at)).contains(Meaning::TEMPLATE)
    }
}

/// Whether it looks like the middle of `a < b && c > (d)`.
fn is_logical(argument: &Argument) -> bool {
    matches!(argument.kind, ArgumentKind::Expr(Expr { kind: ExprKind::Binary(Operator::And | Operator::Or, ..), .. }))
}

/// Reads what follows `operator`, unless that is a conversion function's type.
pub fn operator_id<'a>(cursor: &mut Cursor, names: &Interner) -> Option<Unqualified<'a>> {
    let (at, spelling) = (cursor.at(), names.get(cursor.peek()));
    let (id, length) = match (cursor.peek(), cursor.sym_at(at + 1), cursor.sym_at(at + 2)) {
        (sym::L_PAREN, sym::R_PAREN, _) => (Unqualified::Operator(Operator::Call), 2),
        (sym::L_BRACKET, sym::R_BRACKET, _) => (Unqualified::Operator(Operator::Subscript), 2),
        (sym::NEW, sym::L_BRACKET, sym::R_BRACKET) => (Unqualified::Operator(Operator::NewArray), 3),
        (sym::DELETE, sym::L_BRACKET, sym::R_BRACKET) => (Unqualified::Operator(Operator::DeleteArray), 3),
        (_, suffix, _) if cursor.kind_at(at) == Kind::String => match spelling.strip_prefix(b"\"\"")? {
            b"" => (Unqualified::Literal(suffix), 2),
            suffix => (Unqualified::Literal(literal_suffix(names, suffix)?), 1),
        },
        _ => (Unqualified::Operator(Operator::from_spelling(spelling)?), 1),
    };
    *cursor = cursor.to(at + length);
    Some(id)
}

/// The symbol of a suffix. One that is never a token of its own goes by that of `""suffix`.
pub fn literal_suffix(names: &Interner, suffix: &[u8]) -> Option<Symbol> {
    names.find(suffix).or_else(|| names.find(&[b"\"\"", suffix].concat()))
}
