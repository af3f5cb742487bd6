//! The declaration parser: C++20 with GNU and CUDA extensions, by recursive descent ([dcl], [class], [temp]).
//!
//! Invariant: every token at namespace or class scope belongs to a declaration. One that the parser does
//! not understand becomes `Opaque` and ends at the next `;` or closing brace, so it costs nothing else.
//! There are no errors here: nvcc is the judge of the text. Knows nothing of CUDA's targets.

mod class;
mod cursor;
mod declaration;
mod declarator;
mod dump;
mod scope;
mod specifier;
mod template;
mod tree;

use cursor::Position;
pub use cursor::{Cursor, NameUse};
pub use dump::dump;
pub use scope::{Meaning, ScopeId, ScopeKind, Scopes};
pub use specifier::flag;
pub use tree::*;

use crate::lex::Token;
use crate::source::Symbol;

/// How deep declarations, declarators and template arguments may nest before they are left opaque.
const MAX_DEPTH: usize = 256;

/// The tokens do not have the expected form.
#[derive(Clone, Copy, Debug)]
pub struct Unknown;

pub type Parsed<T> = Result<T, Unknown>;

pub fn parse(tokens: &[Token]) -> Tree {
    let tree = Tree { partners: cursor::partners(tokens), ..Tree::default() };
    let mut parser = Parser { tokens, tree, position: Position::default(), context: ScopeId::default(), depth: 0 };
    parser.declarations(tokens.len() as u32);
    parser.tree
}

/// Whether each bracket has a partner.
pub fn is_balanced(tokens: &[Token]) -> bool {
    cursor::first_stray(tokens, &cursor::partners(tokens)).is_none()
}

struct Parser<'a> {
    tokens: &'a [Token],
    tree: Tree,
    position: Position,
    /// The innermost scope, which may be one of template parameters.
    context: ScopeId,
    depth: usize,
}

/// What precedes a declaration's specifiers.
#[derive(Clone, Copy)]
struct Head {
    start: u32,
    template: Templated,
}

impl Parser<'_> {
    #[inline]
    fn cursor(&self) -> Cursor<'_> {
        let mut cursor = Cursor::new(self.tokens, &self.tree, self.context, 0);
        cursor.position = self.position;
        cursor
    }

    /// Moves on by a cursor's method.
    #[inline]
    fn read<T>(&mut self, method: impl FnOnce(&mut Cursor) -> T) -> T {
        let mut cursor = self.cursor();
        let result = method(&mut cursor);
        self.position = cursor.position;
        result
    }

    fn at(&self) -> u32 {
        self.position.at
    }

    fn peek(&self) -> Symbol {
        self.cursor().peek()
    }

    fn ahead(&self, distance: u32) -> Symbol {
        self.cursor().sym_at(self.at() + distance)
    }

    fn at_identifier(&self) -> bool {
        self.cursor().is_identifier(self.at())
    }

    fn bump(&mut self) {
        self.read(|cursor| cursor.bump());
    }

    fn seek(&mut self, at: u32) {
        self.read(|cursor| *cursor = cursor.to(at));
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        self.read(|cursor| cursor.eat(symbol))
    }

    fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        self.read(|cursor| cursor.expect(symbol))
    }

    fn group(&mut self, open: Symbol) -> Parsed<Tokens> {
        self.read(|cursor| cursor.group(open))
    }

    fn name(&mut self) -> Parsed<Name> {
        self.read(|cursor| cursor.name(NameUse::Declaration))
    }

    /// Rewinds if `parse` fails.
    fn tentatively<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (position, decls) = (self.position, self.tree.decls.next_id());
        parse(self).inspect_err(|_| {
            self.position = position;
            self.tree.decls.truncate(decls);
        })
    }

    /// Runs `parse` one level deeper, in `context`.
    fn nested<T>(&mut self, context: ScopeId, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Unknown);
        }
        let outer = std::mem::replace(&mut self.context, context);
        self.depth += 1;
        let result = crate::with_stack(|| parse(self));
        self.depth -= 1;
        self.context = outer;
        result
    }

    /// The namespace or class being parsed.
    fn scope(&self) -> ScopeId {
        self.tree.scopes.enclosing(self.context)
    }

    fn in_class(&self) -> bool {
        self.tree.scopes[self.scope()].kind == ScopeKind::Class
    }

    fn meaning(&self, name: &Name) -> Meaning {
        self.tree.scopes.meaning(self.context, name.qualifier, name.sym)
    }

    /// The scope that a declaration of `name` here is a member of.
    fn home(&self, name: &Name) -> ScopeId {
        if let Qualifier::Scope(scope) = name.qualifier { scope } else { self.scope() }
    }

    fn declare(&mut self, head: Head, name: &Name, mut meaning: Meaning) {
        if name.kind == NameKind::Identifier && name.qualifier == Qualifier::None {
            if head.template == Templated::Template {
                meaning |= Meaning::TEMPLATE;
            }
            self.tree.scopes.declare(self.scope(), name.sym, meaning, name.at);
        }
    }

    /// Records a declaration that ends here.
    fn add(&mut self, head: Head, name: Name, kind: DeclKind) {
        let (scope, tokens) = (self.home(&name), head.start..self.at());
        self.tree.decls.push(Decl { kind, name, scope, context: self.context, tokens, template: head.template });
    }
}
