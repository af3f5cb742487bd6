//! A position in the tokens, and crossing names and expressions without building anything.
//!
//! Brackets are crossed in one step through their partners. Only `<` needs thought: it opens template
//! arguments after a name that means a template ([temp.names]). Nothing here backtracks.

use super::scope::{Meaning, ScopeId};
use super::tree::{Name, NameKind, Qualifier, Tokens, Tree};
use super::{MAX_DEPTH, Parsed, Unknown};
use crate::lex::{Flags, Kind, Token};
use crate::source::{Symbol, sym};

/// Pairs up the brackets. A closing one closes the innermost of its kind, so a stray one harms little.
pub(super) fn partners(tokens: &[Token]) -> Vec<u32> {
    let mut partners = vec![tokens.len() as u32; tokens.len()];
    let mut open: [Vec<u32>; 3] = Default::default();
    for (token, at) in tokens.iter().zip(0..) {
        let kind = match token.sym {
            sym::L_PAREN | sym::R_PAREN => 0,
            sym::L_BRACKET | sym::R_BRACKET => 1,
            sym::L_BRACE | sym::R_BRACE => 2,
            _ => continue,
        };
        if matches!(token.sym, sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE) {
            open[kind].push(at);
        } else if let Some(start) = open[kind].pop() {
            (partners[start as usize], partners[at as usize]) = (at, start);
            for inner in &mut open[..kind] {
                while inner.pop_if(|inner| *inner > start).is_some() {}
            }
        }
    }
    partners
}

/// The first bracket that has no partner.
pub(super) fn first_stray(tokens: &[Token], partners: &[u32]) -> Option<u32> {
    let is_stray = |(token, &partner): (&Token, &u32)| {
        let brackets = [sym::L_PAREN, sym::R_PAREN, sym::L_BRACKET, sym::R_BRACKET, sym::L_BRACE, sym::R_BRACE];
        partner as usize == tokens.len() && brackets.contains(&token.sym)
    };
    tokens.iter().zip(partners).position(is_stray).map(|at| at as u32)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub at: u32,
    /// The first `>` of a `>>` has been read.
    half: bool,
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    tokens: &'a [Token],
    tree: &'a Tree,
    context: ScopeId,
    pub(super) position: Position,
    depth: usize,
}

/// Where a name is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameUse {
    /// A type or a declarator: `<` can only open template arguments.
    Declaration,
    Expression,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token], tree: &'a Tree, context: ScopeId, at: u32) -> Self {
        Self { tokens, tree, context, position: Position { at, half: false }, depth: 0 }
    }

    pub fn at(&self) -> u32 {
        self.position.at
    }

    /// The index after the last token that has been read, if only by half.
    pub fn end(&self) -> u32 {
        self.at() + u32::from(self.position.half)
    }

    /// The same cursor at another token.
    pub fn to(&self, at: u32) -> Self {
        Self { position: Position { at, half: false }, ..*self }
    }

    /// The token at any index; empty outside the unit.
    #[inline]
    pub fn sym_at(&self, at: u32) -> Symbol {
        self.tokens.get(at as usize).map_or(sym::EMPTY, Token::primary)
    }

    pub fn kind_at(&self, at: u32) -> Kind {
        self.tokens.get(at as usize).map_or(Kind::End, |token| token.kind)
    }

    #[inline]
    pub fn peek(&self) -> Symbol {
        if self.position.half { sym::GREATER } else { self.sym_at(self.at()) }
    }

    pub fn is_identifier(&self, at: u32) -> bool {
        self.tokens.get(at as usize).is_some_and(|token| {
            token.kind == Kind::Identifier && !token.sym.is_keyword() && token.primary() == token.sym
        })
    }

    /// The index of the bracket that pairs with the one at `at`.
    pub fn partner(&self, at: u32) -> u32 {
        self.tree.partners.get(at as usize).copied().unwrap_or(at)
    }

    /// The innermost open brace before `at`.
    pub fn enclosing_brace(&self, at: u32) -> Option<u32> {
        let before =
            |&at: &u32| if self.sym_at(at) == sym::R_BRACE { self.partner(at).min(at) } else { at }.checked_sub(1);
        std::iter::successors(at.checked_sub(1), before).find(|&at| self.sym_at(at) == sym::L_BRACE)
    }

    pub fn bump(&mut self) {
        self.position = Position { at: self.at() + 1, half: false };
    }

    pub fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.peek() == symbol;
        if found {
            self.bump();
        }
        found
    }

    pub fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        self.eat(symbol).then_some(()).ok_or(Unknown)
    }

    /// Crosses the brackets that `open` starts, and gives their range.
    pub fn group(&mut self, open: Symbol) -> Parsed<Tokens> {
        let (start, close) = (self.at(), self.partner(self.at()));
        if self.peek() != open || close as usize == self.tokens.len() {
            return Err(Unknown);
        }
        self.position.at = close + 1;
        Ok(start..close + 1)
    }

    /// Crosses each `#pragma` that a macro has left among the tokens. nvcc takes it up to the end of its line.
    pub fn skip_directives(&mut self) {
        while self.eat(sym::HASH) {
            while self.tokens.get(self.at() as usize).is_some_and(|token| !token.has(Flags::LINE_START)) {
                self.bump();
            }
        }
    }

    /// Crosses what was not understood: up to the next `;` or closing brace, but not past the token `end`.
    pub fn recover(&mut self, end: u32) {
        while self.at() < end && !self.eat(sym::SEMI) {
            let symbol = self.peek();
            if !matches!(symbol, sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE) || self.group(symbol).is_err() {
                self.bump();
                if symbol == sym::R_BRACE {
                    break;
                }
            } else if symbol == sym::L_BRACE && !matches!(self.peek(), sym::SEMI | sym::COMMA | sym::L_BRACE) {
                break;
            }
        }
        *self = self.to(self.at().min(end));
    }

    /// Reads one `>`, which may be half of a `>>`.
    pub fn close_angle(&mut self) -> Parsed<()> {
        if self.peek() == sym::SHR {
            self.position.half = true;
            return Ok(());
        }
        self.expect(sym::GREATER)
    }

    pub fn template_arguments(&mut self) -> Parsed<()> {
        if self.depth == MAX_DEPTH {
            return Err(Unknown);
        }
        self.expect(sym::LESS)?;
        self.depth += 1;
        crate::with_stack(|| {
            self.expression(true)?;
            while self.eat(sym::COMMA) {
                self.expression(true)?;
            }
            Ok(())
        })?;
        self.depth -= 1;
        self.close_angle()
    }

    /// Crosses an assignment-expression or a type-id. Inside template arguments, `>` ends it.
    pub fn expression(&mut self, in_angles: bool) -> Parsed<()> {
        let mut conditionals = 0usize;
        loop {
            match self.peek() {
                sym::COMMA | sym::COLON if conditionals == 0 => return Ok(()),
                sym::SEMI | sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE | sym::EMPTY => return Ok(()),
                sym::GREATER | sym::SHR if in_angles => return Ok(()),
                sym::QUESTION => conditionals += 1,
                sym::COLON => conditionals -= 1,
                _ => {
                    self.operand()?;
                    continue;
                }
            }
            self.bump();
        }
    }

    /// Crosses a name, a pair of brackets, a cast's head or else one token.
    pub fn operand(&mut self) -> Parsed<()> {
        match self.peek() {
            open @ (sym::L_PAREN | sym::L_BRACE) => _ = self.group(open)?,
            sym::L_BRACKET => {
                let subscript = self.ends_operand(self.at().wrapping_sub(1));
                self.group(sym::L_BRACKET)?;
                if !subscript && self.peek() == sym::LESS {
                    self.template_arguments()?;
                }
            }
            sym::STATIC_CAST | sym::CONST_CAST | sym::DYNAMIC_CAST | sym::REINTERPRET_CAST => {
                self.bump();
                self.template_arguments()?;
            }
            sym::DOT | sym::ARROW => {
                self.bump();
                if self.starts_name() || self.peek() == sym::TEMPLATE {
                    self.name_after(Qualifier::Unknown, NameUse::Expression)?;
                }
            }
            sym::TYPENAME => {
                self.bump();
                if self.starts_name() {
                    self.name(NameUse::Declaration)?;
                }
            }
            _ if self.starts_name() => _ = self.name(NameUse::Expression)?,
            _ => self.bump(),
        }
        Ok(())
    }

    /// Whether an operand can end with the token at `at`.
    pub fn ends_operand(&self, at: u32) -> bool {
        matches!(self.sym_at(at), sym::R_PAREN | sym::R_BRACKET | sym::THIS)
            || self.is_identifier(at)
            || self.kind_at(at) == Kind::String
    }

    pub fn starts_name(&self) -> bool {
        !self.position.half
            && match self.peek() {
                sym::SCOPE => !matches!(self.sym_at(self.at() + 1), sym::STAR | sym::NEW | sym::DELETE),
                sym::OPERATOR => true,
                sym::DECLTYPE | sym::GNU_DECLTYPE => self.sym_at(self.partner(self.at() + 1) + 1) == sym::SCOPE,
                _ => self.is_identifier(self.at()),
            }
    }

    /// Reads a possibly qualified name. It stops before the `::*` of a pointer to member, and before the
    /// type of a conversion function.
    pub fn name(&mut self, usage: NameUse) -> Parsed<Name> {
        let mut qualifier = Qualifier::None;
        if self.eat(sym::SCOPE) {
            qualifier = Qualifier::Scope(ScopeId::default());
        } else if self.eat(sym::DECLTYPE) || self.eat(sym::GNU_DECLTYPE) {
            self.group(sym::L_PAREN)?;
            if self.sym_at(self.at() + 1) == sym::STAR {
                return Ok(Name::default());
            }
            self.expect(sym::SCOPE)?;
            qualifier = Qualifier::Dependent;
        }
        self.name_after(qualifier, usage)
    }

    fn name_after(&mut self, mut qualifier: Qualifier, usage: NameUse) -> Parsed<Name> {
        let mut previous = sym::EMPTY;
        loop {
            let says_template = self.eat(sym::TEMPLATE);
            let mut name = self.unqualified_name(qualifier)?;
            let meaning = || self.tree.scopes.meaning(self.context, qualifier, name.sym);
            if self.peek() == sym::LESS
                && (says_template
                    || usage == NameUse::Declaration
                    || name.kind != NameKind::Identifier
                    || meaning().contains(Meaning::TEMPLATE))
            {
                self.template_arguments()?;
            }
            if name.kind != NameKind::Identifier || self.peek() != sym::SCOPE || self.sym_at(self.at() + 1) == sym::STAR
            {
                if name.kind == NameKind::Identifier && name.sym == previous {
                    name.kind = NameKind::Constructor;
                }
                return Ok(name);
            }
            self.bump();
            qualifier = self.tree.scopes.qualify(self.context, qualifier, name.sym);
            previous = name.sym;
        }
    }

    fn unqualified_name(&mut self, qualifier: Qualifier) -> Parsed<Name> {
        let kind = if self.eat(sym::TILDE) { NameKind::Destructor } else { NameKind::Identifier };
        let name = Name { kind, sym: self.peek(), at: self.at(), qualifier };
        if self.is_identifier(self.at()) {
            self.bump();
            return Ok(name);
        }
        self.expect(sym::OPERATOR)?;
        let operator = Name { kind: NameKind::Operator, sym: self.peek(), ..name };
        match (self.kind_at(self.at()), self.peek()) {
            (_, open @ (sym::L_PAREN | sym::L_BRACKET)) => _ = self.group(open)?,
            (_, sym::NEW | sym::DELETE) => {
                self.bump();
                if self.peek() == sym::L_BRACKET && self.sym_at(self.at() + 1) == sym::R_BRACKET {
                    self.group(sym::L_BRACKET)?;
                }
            }
            (Kind::String, _) => {
                self.bump();
                if self.is_identifier(self.at()) {
                    self.bump();
                }
                return Ok(Name { sym: sym::OPERATOR, ..operator });
            }
            (Kind::Punctuator, symbol) if symbol != sym::SCOPE => self.bump(),
            (Kind::Identifier, symbol) if symbol == sym::CO_AWAIT || symbol != self.tokens[self.at() as usize].sym => {
                self.bump();
            }
            _ => return Ok(Name { kind: NameKind::Conversion, ..name }),
        }
        Ok(operator)
    }

    /// Crosses what follows `requires`: primary expressions joined by `&&` and `||` ([temp.pre]).
    pub fn constraint(&mut self) -> Parsed<()> {
        loop {
            if self.eat(sym::REQUIRES) {
                _ = self.group(sym::L_PAREN);
                self.group(sym::L_BRACE)?;
            } else if self.starts_name() {
                let name = self.name(NameUse::Declaration)?;
                // A builtin trait such as `__is_enum(T)` is a primary expression too.
                if self.tree.scopes.meaning(self.context, name.qualifier, name.sym).is_empty() {
                    _ = self.group(sym::L_PAREN);
                }
            } else if !self.eat(sym::TRUE) && !self.eat(sym::FALSE) {
                self.group(sym::L_PAREN)?;
            }
            if !self.eat(sym::AMP_AMP) && !self.eat(sym::PIPE_PIPE) {
                return Ok(());
            }
        }
    }
}
