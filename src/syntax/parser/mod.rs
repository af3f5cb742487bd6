//! Recursive descent over one declaration, class body or function body.
//!
//! Where the grammar is ambiguous, `lookup` says what a name is, and failing that one reading is tried and
//! rewound. Template arguments and the operands of `decltype` are remembered, so nested trials stay linear.
//!
//! Invariant: after an error the state is unspecified until `tentatively` or `or_skip` restores it. Depth
//! and work are both limited, so every token sequence gives a tree.

mod attribute;
mod class;
mod declaration;
mod declarator;
mod expression;
mod kernel_loop;
mod lambda;
mod lookup;
mod name;
mod primary;
mod specifier;
mod statement;
mod template;

use hashbrown::HashMap;
pub use lookup::Context;
pub use name::{literal_suffix, operator_id};
use smallvec::SmallVec;

use super::Syntax;
use super::ast::{Argument, At, Declaration, Expr, Packs, Span, TemplateParameter};
use crate::outline::{Cursor, Parsed, ScopeId, Unknown};
use crate::source::{Symbol, sym};

/// How deep anything may nest. Chains of operators and of `else if` are loops, and do not count.
const MAX_DEPTH: usize = 1024;
/// How many nested constructs may be tried for each token.
const FUEL_PER_TOKEN: usize = 256;

pub struct Parser<'s, 'a> {
    syntax: &'s Syntax<'a>,
    cursor: Cursor<'a>,
    context: Context<'a>,
    angles: Angles,
    /// The packs that have been named and not yet expanded.
    unexpanded: Vec<Symbol>,
    /// How often something that depends on a template parameter has been named.
    dependencies: usize,
    /// The template parameters that `auto` has invented, until their function takes them.
    invented: Vec<TemplateParameter<'a>>,
    /// The declarations that have ended, until their list takes them.
    declared: Vec<Declaration<'a>>,
    argument_lists: Memo<'a, &'a [Argument<'a>]>,
    decltype_operands: Memo<'a, &'a Expr<'a>>,
    /// Where the reading that got furthest failed.
    furthest: At,
    depth: usize,
    fuel: usize,
}

/// What has been parsed, by its first token.
type Memo<'a, T> = HashMap<At, Parsed<Remembered<'a, T>>>;

/// A node, with the effects that parsing it had.
#[derive(Clone, Copy)]
struct Remembered<'a, T> {
    node: T,
    end: Cursor<'a>,
    unexpanded: Packs<'a>,
    is_dependent: bool,
}

/// The innermost brackets, if a `>` can close them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Angles {
    None,
    Template,
    Launch,
}

#[derive(Clone, Copy)]
struct Checkpoint<'a> {
    cursor: Cursor<'a>,
    context: Context<'a>,
    angles: Angles,
    unexpanded: usize,
    invented: usize,
    declared: usize,
}

impl<'s, 'a> Parser<'s, 'a> {
    pub fn new(syntax: &'s Syntax<'a>, context: Context<'a>, span: Span) -> Self {
        Self {
            syntax,
            cursor: Cursor::new(&syntax.unit.tokens, syntax.tree, ScopeId::default(), span.start),
            context,
            angles: Angles::None,
            unexpanded: Vec::new(),
            dependencies: 0,
            invented: Vec::new(),
            declared: Vec::new(),
            argument_lists: HashMap::new(),
            decltype_operands: HashMap::new(),
            furthest: span.start,
            depth: 0,
            fuel: (span.end.saturating_sub(span.start) as usize + 1) * FUEL_PER_TOKEN,
        }
    }

    fn at(&self) -> At {
        self.cursor.at()
    }

    fn peek(&self) -> Symbol {
        self.cursor.peek()
    }

    fn ahead(&self, distance: u32) -> Symbol {
        self.cursor.sym_at(self.at() + distance)
    }

    /// The token after the brackets that open at `at`.
    fn after_group(&self, at: At) -> Symbol {
        self.cursor.sym_at(self.cursor.partner(at) + 1)
    }

    fn at_identifier(&self) -> bool {
        self.cursor.is_identifier(self.at())
    }

    /// Crosses one token and gives its index.
    fn bump(&mut self) -> At {
        let at = self.at();
        self.cursor.bump();
        at
    }

    fn seek(&mut self, at: At) {
        self.cursor = self.cursor.to(at);
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        self.cursor.eat(symbol)
    }

    fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        self.cursor.expect(symbol)
    }

    fn identifier(&mut self) -> Parsed<(Symbol, At)> {
        if self.at_identifier() { Ok((self.peek(), self.bump())) } else { Err(Unknown) }
    }

    fn spelling(&self, at: At) -> &'a [u8] {
        self.syntax.unit.sources.names.get(self.cursor.sym_at(at))
    }

    fn since(&self, start: At) -> Span {
        Span { start, end: self.cursor.end() }
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.syntax.arena.alloc(node)
    }

    fn slice<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        self.syntax.arena.alloc_slice_copy(nodes)
    }

    fn checkpoint(&self) -> Checkpoint<'a> {
        Checkpoint {
            cursor: self.cursor,
            context: self.context,
            angles: self.angles,
            unexpanded: self.unexpanded.len(),
            invented: self.invented.len(),
            declared: self.declared.len(),
        }
    }

    fn rewind(&mut self, to: Checkpoint<'a>) {
        self.furthest = self.furthest.max(self.at());
        (self.cursor, self.context, self.angles) = (to.cursor, to.context, to.angles);
        self.unexpanded.truncate(to.unexpanded);
        self.invented.truncate(to.invented);
        self.declared.truncate(to.declared);
    }

    /// Rewinds if `parse` fails.
    fn tentatively<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let checkpoint = self.checkpoint();
        parse(self).inspect_err(|_| self.rewind(checkpoint)).ok()
    }

    /// Rewinds whatever comes of `parse`.
    fn look_ahead<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.checkpoint();
        let result = parse(self);
        self.rewind(checkpoint);
        result
    }

    /// Runs `parse` the first time that this token is reached, and replays its outcome after that.
    fn once<T: Copy>(
        &mut self,
        memo: fn(&mut Self) -> &mut Memo<'a, T>,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let (at, mark, dependencies) = (self.at(), self.unexpanded.len(), self.dependencies);
        let Remembered { node, end, unexpanded, is_dependent } = memo(self).get(&at).copied().unwrap_or_else(|| {
            let outcome = parse(self).map(|node| {
                let is_dependent = self.dependencies != dependencies;
                Remembered { node, end: self.cursor, unexpanded: self.expand(mark), is_dependent }
            });
            memo(self).insert(at, outcome);
            outcome
        })?;
        self.cursor = end;
        self.unexpanded.extend(unexpanded);
        self.dependencies += usize::from(is_dependent);
        Ok(node)
    }

    /// Parses one item of a list that stops at `end`. If that fails, crosses it and gives the place of the fault.
    fn or_skip<T>(&mut self, end: At, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Result<T, At> {
        self.furthest = self.at();
        let item = self.tentatively(|this| parse(this).and_then(|item| ensure(this.at() <= end).map(|()| item)));
        item.ok_or_else(|| {
            self.cursor.recover(end);
            self.furthest.min(end.saturating_sub(1))
        })
    }

    /// Runs `parse` one level deeper. Every recursion goes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        // Past the limit, trying other readings would only go as deep again.
        if self.depth == MAX_DEPTH {
            self.fuel = 0;
        }
        ensure(self.fuel > 0)?;
        self.fuel -= 1;
        self.depth += 1;
        let result = crate::with_stack(|| parse(self));
        self.depth -= 1;
        result
    }

    /// Forgets the names that `parse` declares.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context;
        let result = parse(self);
        self.context = outer;
        result
    }

    fn within<T>(&mut self, angles: Angles, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.angles, angles);
        let result = self.nested(parse);
        self.angles = outer;
        result
    }

    /// Parses all that stands between the bracket `open` and its partner.
    fn enclosed<T>(&mut self, open: Symbol, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let brackets = self.cursor.group(open)?;
        self.seek(brackets.start + 1);
        let inner = self.within(Angles::None, parse)?;
        ensure(self.bump() + 1 == brackets.end)?;
        Ok(inner)
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.enclosed(sym::L_PAREN, parse)
    }

    /// Parses something if `symbol` introduces it.
    fn after<T>(&mut self, symbol: Symbol, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(symbol).then(|| parse(self)).transpose()
    }

    /// One or more items with commas between them.
    fn separated<T: Copy>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let mut items = SmallVec::<[T; 4]>::new();
        loop {
            items.push(item(self)?);
            if !self.eat(sym::COMMA) || self.peek() == sym::R_BRACE {
                return Ok(self.slice(&items));
            }
        }
    }

    /// Any number of items in the brackets that `open` starts.
    fn list<T: Copy>(&mut self, open: Symbol, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let close = self.cursor.partner(self.at());
        self.enclosed(open, |this| if this.at() == close { Ok(&[][..]) } else { this.separated(item) })
    }

    /// Takes the packs that have been named since `unexpanded` had the length `mark`.
    fn expand(&mut self, mark: usize) -> Packs<'a> {
        let mut packs = SmallVec::<[Symbol; 4]>::new();
        for pack in self.unexpanded.drain(mark..) {
            if !packs.contains(&pack) {
                packs.push(pack);
            }
        }
        self.slice(&packs)
    }

    /// Parses a pattern, and the `...` that may follow it ([temp.variadic]).
    fn pattern<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, Option<Packs<'a>>)> {
        let mark = self.unexpanded.len();
        let pattern = parse(self)?;
        Ok((pattern, self.eat(sym::ELLIPSIS).then(|| self.expand(mark))))
    }
}

fn ensure(condition: bool) -> Parsed<()> {
    condition.then_some(()).ok_or(Unknown)
}
