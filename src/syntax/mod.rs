//! The full parser, run on demand: C++20 with GNU and CUDA extensions, down to every expression.
//!
//! The outline says where each declaration stands. One at namespace scope is parsed when its name
//! is asked for, and a class's members or a function's body when they are.
//!
//! Invariant: nothing is parsed twice, so the address of a class, function or variable identifies it, and
//! what is parsed does not depend on the order of the questions. Knows nothing of types or of overloads.

pub mod ast;
mod builtin;
mod dump;
mod index;
mod oracle;
mod parser;
pub mod shortcut;
pub mod walk;

use std::cell::OnceCell;
use std::fmt;

use ast::{Body, Declaration, DeclarationKind, Key, Span};
use builtin::Builtin;
use bumpalo::Bump;
pub use dump::dump;
use hashbrown::HashMap;
use index::{Entry, Index, Listing};
use oracle::Oracle;
use parser::{Context, Parser};

use crate::outline::{self, Tree};
use crate::pp::Unit;
use crate::source::{Symbol, Table, define_id};

define_id!(
    /// The default value is the global namespace.
    NamespaceId
);

pub struct Namespace<'a> {
    /// Empty if it has none.
    pub name: Symbol,
    pub parent: Option<NamespaceId>,
    pub is_inline: bool,
    /// Its inline and unnamed child namespaces.
    pub transparent: Vec<NamespaceId>,
    /// Its using-directives, in order.
    pub directives: Vec<&'a ast::Name<'a>>,
}

/// Tokens that are parsed when they are first asked for.
pub struct Lazy<'a, T> {
    pub span: Span,
    context: Context<'a>,
    parsed: OnceCell<T>,
}

impl<T> fmt::Debug for Lazy<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Lazy").field(&self.span).finish()
    }
}

pub struct Syntax<'a> {
    pub unit: &'a Unit,
    tree: &'a Tree,
    arena: &'a Bump,
    oracle: Oracle<'a>,
    builtins: HashMap<Symbol, Builtin>,
    index: Index<'a>,
    /// The classes that define a friend, by the first token of its name.
    defined_friends: OnceCell<HashMap<Symbol, Vec<Entry>>>,
    namespaces: Table<NamespaceId, Namespace<'a>>,
}

impl<'a> Syntax<'a> {
    /// Builds the index, and parses only the using-directives.
    pub fn new(unit: &'a Unit, tree: &'a Tree, arena: &'a Bump) -> Self {
        let (index, namespaces) = Index::new(unit, tree);
        let oracle = Oracle::new(&unit.tokens, tree);
        let builtins = builtin::mentioned(&unit.sources.names);
        let mut syntax =
            Self { unit, tree, arena, oracle, builtins, index, defined_friends: OnceCell::new(), namespaces };
        for &entry in &syntax.index.directives {
            if let Some(&Declaration { kind: DeclarationKind::UsingNamespace(name), namespace, .. }) =
                syntax.declaration(entry)
            {
                syntax.namespaces[namespace].directives.push(name);
            }
        }
        syntax
    }

    pub fn namespace(&self, id: NamespaceId) -> &Namespace<'a> {
        &self.namespaces[id]
    }

    /// The namespace and those around it, innermost first.
    pub fn enclosing(&self, id: NamespaceId) -> impl Iterator<Item = NamespaceId> {
        std::iter::successors(Some(id), |&inner| self.namespace(inner).parent)
    }

    /// The declarations with an unqualified name that stand directly in `namespace`, in source order. An
    /// unscoped enumeration is also found by its enumerators.
    pub fn declared(&self, namespace: NamespaceId, key: Key) -> &'a [Declaration<'a>] {
        self.listed(self.index.unqualified.get(&(namespace, key)))
    }

    /// The declarations in any namespace whose name is qualified and ends in `key`, in source order.
    pub fn qualified(&self, key: Key) -> &'a [Declaration<'a>] {
        self.listed(self.index.qualified.get(&key))
    }

    /// The declarations at namespace scope, namespaces aside, whose outline passes `filter`, in source order.
    pub fn select(&self, filter: impl Fn(&outline::Decl) -> bool) -> Vec<&'a Declaration<'a>> {
        self.declarations(self.index.outlines.iter().filter(|(decl, _)| filter(decl)).map(|&(_, entry)| entry))
    }

    /// The declaration at namespace scope that holds the token.
    pub fn holder(&self, at: ast::At) -> Option<&'a Declaration<'a>> {
        self.declaration(self.outline_of(at)?.1)
    }

    fn outline_of(&self, at: ast::At) -> Option<(&'a outline::Decl, Entry)> {
        let outlines = &self.index.outlines;
        let later = &outlines[outlines.partition_point(|(decl, _)| decl.tokens.end <= at)..];
        later.iter().find(|(decl, _)| decl.tokens.contains(&at)).copied()
    }

    /// The classes at namespace scope in which a friend whose name starts with this token is defined.
    pub fn classes_defining_friend(&self, name: Symbol) -> Vec<&'a Declaration<'a>> {
        let is_friend = |function: &outline::Function| {
            function.typed.has(ast::Specifier::FRIEND) && function.body != outline::Body::None
        };
        let classes = self.defined_friends.get_or_init(|| {
            let mut classes: HashMap<_, Vec<_>> = HashMap::new();
            for friend in self.tree.decls.iter().filter(|decl| decl.function().is_some_and(is_friend)) {
                let holder =
                    self.outline_of(friend.name.at).filter(|(decl, _)| decl.template == outline::Templated::No);
                classes.entry(self.unit.tokens[friend.name.at as usize].sym).or_default().extend(holder.map(|it| it.1));
            }
            classes
        });
        self.declarations(classes.get(&name).into_iter().flatten().copied())
    }

    /// The enumerators of all enumerations that are called `name`.
    pub fn enumerators_of(&self, name: Symbol) -> &'a [Symbol] {
        self.tree.enumerators.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn has_c_linkage(&self, at: ast::At) -> bool {
        self.tree.has_c_linkage(at, &self.unit.sources.names)
    }

    pub fn members(&self, lazy: &'a Lazy<'a, &'a [Declaration<'a>]>) -> &'a [Declaration<'a>] {
        lazy.parsed.get_or_init(|| Parser::new(self, lazy.context, lazy.span).members(lazy.span))
    }

    pub fn body(&self, lazy: &'a Lazy<'a, &'a Body<'a>>) -> &'a Body<'a> {
        lazy.parsed.get_or_init(|| Parser::new(self, lazy.context, lazy.span).body(lazy.span))
    }

    pub fn allocate<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    /// The identifier at `at`, as a name.
    pub fn plain_name(&self, name: Symbol, at: ast::At) -> &'a ast::Name<'a> {
        let (root, id) = (ast::Root::None, ast::Unqualified::Identifier(name));
        self.allocate(ast::Name {
            root,
            qualifiers: &[],
            id,
            at,
            arguments: None,
            says_typename: false,
            span: Span::token(at),
        })
    }

    /// The lambda `[&] { statement }`, as if it began at `at`.
    pub fn lambda_around(&self, statement: &'a ast::Statement<'a>, at: ast::At) -> &'a ast::Lambda<'a> {
        let body = Lazy {
            span: statement.span,
            context: Context::new(NamespaceId::default(), Default::default()),
            parsed: self.allocate(Body { initializers: &[], statement }).into(),
        };
        let prototype = ast::Prototype {
            result: &ast::Type::Auto,
            is_trailing: false,
            parameters: &[],
            variadic: false,
            cv: ast::Cv::CONST,
            ref_qualifier: ast::RefQualifier::None,
            noexcept: ast::Condition::Absent,
        };
        let id = ast::Unqualified::Operator(ast::Operator::Call);
        let function = self.allocate(ast::Function {
            name: self.allocate(ast::Name { id, ..*self.plain_name(Symbol::default(), at) }),
            prototype: self.allocate(prototype),
            specifiers: ast::Specifier::empty(),
            is_final: false,
            explicit: ast::Condition::Absent,
            attributes: &[],
            requires: None,
            declarator_end: statement.span.start,
            body: ast::FunctionBody::Defined(self.allocate(body)),
        });
        self.allocate(ast::Lambda { default: Some(ast::CaptureBy::Reference), captures: &[], head: None, function })
    }

    /// What the literal operators for `suffix` are filed under, if the unit can have any.
    pub fn literal_key(&self, suffix: &[u8]) -> Option<Key> {
        parser::literal_suffix(&self.unit.sources.names, suffix).map(Key::Literal)
    }

    fn listed(&self, listing: Option<&Listing<'a>>) -> &'a [Declaration<'a>] {
        let Some(Listing { entries, parsed }) = listing else { return &[] };
        parsed.get_or_init(|| {
            self.arena.alloc_slice_fill_iter(self.declarations(entries.iter().copied()).into_iter().copied())
        })
    }

    fn declarations(&self, entries: impl Iterator<Item = Entry>) -> Vec<&'a Declaration<'a>> {
        let mut declarations: Vec<_> = entries.filter_map(|entry| self.declaration(entry)).collect();
        declarations.dedup_by(|a, b| std::ptr::eq(*a, *b));
        declarations
    }

    /// Parses the entry's group, and picks the declaration that ends where the outline's does.
    fn declaration(&self, entry: Entry) -> Option<&'a Declaration<'a>> {
        let group = &self.index.groups[entry.group];
        let declarations = *group.parsed.get_or_init(|| match group.opens {
            Some(child) => {
                let declaration = Declaration::plain(DeclarationKind::Namespace(child), group.namespace, group.span);
                self.arena.alloc_slice_copy(&[declaration])
            }
            None => Parser::new(self, Context::new(group.namespace, group.scope), group.span).group(group.span),
        });
        let before = declarations.partition_point(|declaration| declaration.span.end < entry.end);
        declarations.get(before).or(declarations.last())
    }
}
