//! A unit cut into *items*, the pieces that stay or go whole: declarations, their members, and functions' bodies.
//!
//! Invariant: items nest, and are numbered in the order of their first tokens.

use std::cmp::Reverse;
use std::ops::Range;

use bumpalo::Bump;
use smallvec::SmallVec;

use crate::cuda::Index;
use crate::outline::{BaseType, Body, Decl, DeclKind, Function, Qualifier, Templated, Tokens, Typed, Variable};
use crate::source::{Id, Owner, Table, define_id, sym};

define_id!(ItemId);

pub struct Item<'a> {
    pub tokens: Tokens,
    /// What it declares, but for members and local classes. For a body, the function.
    pub decls: &'a [&'a Decl],
    /// It is what stands between a function's braces.
    pub is_body: bool,
    /// It is a template, or stands in one.
    pub is_templated: bool,
    pub owner: Owner,
    pub parent: Option<ItemId>,
    /// The first item after those within it.
    next: ItemId,
}

impl<'a> Item<'a> {
    /// If it declares one function and nothing else.
    pub fn function(&self) -> Option<(&'a Decl, &'a Function)> {
        let &[decl] = self.decls else { return None };
        Some((decl, decl.function()?))
    }

    pub fn is_opaque(&self) -> bool {
        self.decls.iter().any(|decl| matches!(decl.kind, DeclKind::Opaque))
    }
}

pub struct Items<'a> {
    pub all: Table<ItemId, Item<'a>>,
}

impl<'a> std::ops::Index<ItemId> for Items<'a> {
    type Output = Item<'a>;
    fn index(&self, id: ItemId) -> &Item<'a> {
        &self.all[id]
    }
}

impl<'a> Items<'a> {
    pub fn new(index: &Index<'a>, arena: &'a Bump) -> Self {
        let mut decls: Vec<_> =
            index.tree.decls.iter().filter(|decl| !matches!(decl.kind, DeclKind::Namespace)).collect();
        decls.sort_by_key(|decl| (decl.tokens.start, Reverse(decl.tokens.end)));
        let mut items = Self { all: Vec::with_capacity(2 * decls.len()).into() };
        items.cut(index, arena, &decls, None);
        items
    }

    fn cut(&mut self, index: &Index, arena: &'a Bump, mut decls: &[&'a Decl], parent: Option<ItemId>) {
        let scopes = &index.tree.scopes;
        while let [first, ..] = decls {
            let (mut end, mut count) = (end_of_statement(index, first), 1);
            while let Some(inner) = decls.get(count).filter(|inner| inner.tokens.start < end) {
                (end, count) = (end.max(inner.tokens.end), count + 1);
            }
            let inside = decls.split_off(..count).expect("they have been counted");
            let home = scopes.enclosing(first.context);
            let own: SmallVec<[_; 4]> =
                inside.iter().copied().filter(|it| scopes.enclosing(it.context) == home).collect();
            let own = &*arena.alloc_slice_copy(&own);
            let is_templated = parent.is_some_and(|outer| self[outer].is_templated)
                || first.template == Templated::Template
                || is_abbreviated(index, first);
            let (tokens, owner) = (first.tokens.start..end, index.regions.owner(first.tokens.start));
            let id =
                self.add(Item { tokens, decls: own, is_body: false, is_templated, owner, parent, next: ItemId(0) });
            match self[id].decls.iter().find_map(|decl| braces(decl)).filter(|_| !self[id].is_opaque()) {
                Some(block) if self[id].function().is_some() => {
                    let (tokens, decls) = (block.start + 1..block.end - 1, own);
                    self.add(Item { tokens, decls, is_body: true, is_templated, owner, parent: Some(id), next: id });
                }
                Some(_) if self[id].decls.iter().any(|decl| is_definition(decl)) => {}
                Some(body) => {
                    let before = |end| inside.partition_point(|decl| decl.tokens.start < end);
                    let members = &inside[before(body.start + 1)..before(body.end)];
                    crate::with_stack(|| self.cut(index, arena, members, Some(id)));
                }
                None => {}
            }
            self.all[id].next = self.all.next_id();
        }
    }

    fn add(&mut self, item: Item<'a>) -> ItemId {
        self.all.push(Item { next: ItemId::from_index(self.all.len() + 1), ..item })
    }

    /// Those at namespace scope.
    pub fn outermost(&self) -> impl Iterator<Item = ItemId> {
        self.siblings(ItemId(0)..self.all.next_id())
    }

    pub fn children(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        self.siblings(ItemId(id.0 + 1)..self[id].next)
    }

    /// It and all the items within it.
    pub fn within(&self, id: ItemId) -> impl Iterator<Item = &Item<'a>> {
        (*self.all)[id.index()..self[id].next.index()].iter()
    }

    fn siblings(&self, range: Range<ItemId>) -> impl Iterator<Item = ItemId> {
        let within = move |id: ItemId| (id < range.end).then_some(id);
        std::iter::successors(within(range.start), move |&id| within(self[id].next))
    }

    /// `id` and the items around it, innermost first.
    pub fn chain(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn root(&self, id: ItemId) -> ItemId {
        self.chain(id).last().unwrap_or(id)
    }

    /// The innermost item that holds the token.
    pub fn at(&self, at: u32) -> Option<ItemId> {
        let last = self.all.partition_point(|item| item.tokens.start <= at).checked_sub(1)?;
        self.chain(ItemId::from_index(last)).find(|&id| self[id].tokens.contains(&at))
    }

    /// Its tokens, less those of the items within it.
    pub fn own_tokens(&self, id: ItemId) -> impl Iterator<Item = Tokens> {
        let Range { mut start, end } = self[id].tokens;
        let holes = self.children(id).map(|child| self[child].tokens.clone()).chain(std::iter::once(end..end));
        holes.map(move |hole| std::mem::replace(&mut start, hole.end)..hole.start).filter(|run| !run.is_empty())
    }
}

pub fn is_definition(decl: &Decl) -> bool {
    decl.function().is_some_and(|function| matches!(function.body, Body::Defined { .. }))
}

pub fn is_type(decl: &Decl) -> bool {
    matches!(decl.kind, DeclKind::Class(_) | DeclKind::Enum)
}

/// Whether the outline cannot tell the scope that its qualifier names.
pub fn is_lost(decl: &Decl) -> bool {
    matches!(decl.name.qualifier, Qualifier::Dependent | Qualifier::Unknown)
}

/// The specifiers and the declarator of a function or a variable.
pub fn typed(decl: &Decl) -> Option<&Typed> {
    decl.function().map(|own| &own.typed).or(decl.variable().map(|own| &own.typed))
}

/// None unless it is a function.
pub fn parameters(decl: &Decl) -> &[Variable] {
    decl.function().and_then(|own| own.typed.signature()).map_or(&[], |own| &own.parameters)
}

/// Whether it is a function with a parameter of type `auto`.
fn is_abbreviated(index: &Index, decl: &Decl) -> bool {
    parameters(decl).iter().any(|parameter| is_placeholder(index, &parameter.typed))
}

/// Whether the type is `auto` or `decltype(auto)`, with any declarator.
pub fn is_placeholder(index: &Index, typed: &Typed) -> bool {
    !matches!(typed.specifiers.base, BaseType::Arithmetic | BaseType::Void)
        && typed.specifiers.tokens.clone().any(|at| index.unit.tokens[at as usize].sym == sym::AUTO)
}

/// The body of a function or a class.
fn braces(decl: &Decl) -> Option<Tokens> {
    match &decl.kind {
        DeclKind::Function(function) if let Body::Defined { block, .. } = &function.body => Some(block.clone()),
        DeclKind::Class(class) => Some(class.body.as_ref()?.1.clone()),
        _ => None,
    }
}

/// A class's or a declarator's own tokens end before the semicolon.
fn end_of_statement(index: &Index, decl: &Decl) -> u32 {
    let mut cursor = index.cursor(decl.context, decl.tokens.end);
    if is_definition(decl)
        || matches!(decl.kind, DeclKind::Opaque | DeclKind::Other)
        || cursor.sym_at(decl.tokens.end - 1) == sym::SEMI
    {
        return decl.tokens.end;
    }
    while !matches!(cursor.peek(), sym::SEMI | sym::R_BRACE | sym::EMPTY) && cursor.operand().is_ok() {}
    cursor.at() + u32::from(cursor.peek() == sym::SEMI)
}
