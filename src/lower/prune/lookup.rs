//! What a name may find, told from its spelling and its place ([basic.lookup]).
//!
//! Invariant: it may say too much, and never too little. No scope hides another, a class's bases may be any classes, and
//! an inline or unnamed namespace is one with the namespace around it.

use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::calls::{Call, Deduction};
use super::facts::Fact;
use super::items::{ItemId, Items, is_lost};
use crate::cuda::Index;
use crate::lex::{Kind, Token};
use crate::outline::{Decl, DeclKind, Meaning, NameKind, ScopeId, ScopeKind, Tokens};
use crate::source::{Id, Symbol, sym};

/// How far a qualifier is followed before the worst is assumed, in tokens.
const HORIZON: usize = 256;

pub type Scopes = SmallVec<[ScopeId; 6]>;

/// Where an item's unqualified names are looked up.
#[derive(Clone, Default)]
pub struct Context {
    pub namespaces: Scopes,
    classes: Scopes,
    has_bases: bool,
    /// Its last token, by which the using-directives that apply have been seen.
    end: u32,
}

struct Directive {
    nominated: ScopeId,
    applies: Tokens,
}

pub struct Lookup<'a> {
    index: &'a Index<'a>,
    /// By symbol: whether anything is declared by that name, and whether a namespace is.
    is_declared: Vec<bool>,
    is_namespace: Vec<bool>,
    /// Names of namespaces that also stand for something else, which may be a type.
    shared_names: HashSet<Symbol>,
    namespaces: HashMap<(ScopeId, Symbol), Scopes>,
    all_namespaces: Scopes,
    /// By the namespace that they stand in, if only within a function.
    directives: HashMap<ScopeId, Vec<Directive>>,
    /// For each class, the scope that it is a member of, and whether it or a specialization has bases.
    classes: HashMap<ScopeId, (ScopeId, bool)>,
    suffixes: Vec<Symbol>,
}

impl<'a> Lookup<'a> {
    pub fn new(index: &'a Index<'a>, items: &Items) -> Self {
        let (tree, count) = (index.tree, index.unit.sources.names.len());
        let mut lookup = Self {
            index,
            is_declared: vec![false; count],
            is_namespace: vec![false; count],
            shared_names: HashSet::new(),
            namespaces: HashMap::new(),
            all_namespaces: smallvec![ScopeId::default()],
            directives: HashMap::new(),
            classes: HashMap::new(),
            suffixes: Vec::new(),
        };
        for &(id, _) in &tree.namespaces {
            let (scope, merged) = (tree.scopes[id], lookup.merged(id));
            lookup.add_namespace(lookup.merged(scope.parent.unwrap_or_default()), scope.name, &[merged]);
            lookup.all_namespaces.push(merged);
        }
        lookup.all_namespaces.sort();
        lookup.all_namespaces.dedup();
        for decl in tree.decls.iter().filter(|decl| !matches!(decl.kind, DeclKind::Namespace)) {
            lookup.is_declared[decl.name.sym.index()] |= decl.name.kind == NameKind::Identifier;
            if let DeclKind::Class(class) = &decl.kind
                && let Some((scope, _)) = class.body
            {
                lookup.classes.entry(scope).or_insert((decl.scope, false)).1 |=
                    is_lost(decl) || !class.bases.is_empty();
            }
            let suffix = lookup.suffix(decl).filter(|suffix| !lookup.suffixes.contains(suffix));
            lookup.suffixes.extend(suffix);
        }
        items.outermost().for_each(|id| lookup.read_namespace_declarations(items, id));
        lookup
    }

    /// A class as it is, and a namespace as the one that it is merged with.
    pub fn merged(&self, scope: ScopeId) -> ScopeId {
        let scopes = &self.index.tree.scopes;
        if scopes[scope].kind == ScopeKind::Class { scope } else { scopes.namespace(scope) }
    }

    pub fn has_bases(&self, class: ScopeId) -> bool {
        self.classes.get(&class).is_some_and(|own| own.1)
    }

    /// `scope`, and the classes and namespaces that it is a member of.
    pub fn around(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        let scopes = &self.index.tree.scopes;
        let outer = |scope: &ScopeId| self.classes.get(scope).map(|class| class.0).or(scopes[*scope].parent);
        let chain = std::iter::successors(Some(scope), outer).take(4 * HORIZON);
        chain.filter(|&scope| scopes[scope].kind != ScopeKind::TemplateParameters).map(|scope| self.merged(scope))
    }

    /// The token that holds the suffix of a literal operator.
    pub fn suffix(&self, decl: &Decl) -> Option<Symbol> {
        let is_literal = (decl.name.kind, decl.name.sym) == (NameKind::Operator, sym::OPERATOR);
        is_literal.then(|| self.suffix_after(&self.index.unit.tokens, decl.name.at as usize))
    }

    fn suffix_after(&self, tokens: &[Token], operator: usize) -> Symbol {
        let string = symbol(tokens, operator + 1);
        if self.spelled_suffix(string).is_empty() { symbol(tokens, operator + 2) } else { string }
    }

    fn spelled_suffix(&self, token: Symbol) -> &[u8] {
        let text = self.index.unit.sources.names.get(token);
        text.strip_prefix(b"\"\"").unwrap_or(text)
    }

    /// Tells the suffixes that the text of a literal may have.
    fn literal(&self, text: &[u8], tell: &mut impl FnMut(Fact)) {
        let is_hexadecimal = matches!(text, [b'0', b'x' | b'X', rest @ ..] if rest.iter().all(u8::is_ascii_hexdigit));
        let suffixes = self.suffixes.iter().filter(|&&own| !is_hexadecimal && text.ends_with(self.spelled_suffix(own)));
        suffixes.copied().map(Fact::Suffix).for_each(tell);
    }

    fn add_namespace(&mut self, home: ScopeId, name: Symbol, meant: &[ScopeId]) {
        self.is_namespace[name.index()] |= name != sym::EMPTY;
        let known = self.namespaces.entry((home, name)).or_default();
        meant.iter().for_each(|&scope| add(known, scope));
    }

    /// Notes the item's using-directives and namespace aliases, and its other uses of namespaces' names.
    fn read_namespace_declarations(&mut self, items: &Items, id: ItemId) {
        let (item, tokens) = (&items[id], &self.index.unit.tokens[..]);
        let (mut at, end) = (item.tokens.start as usize, item.tokens.end as usize);
        while at < end {
            let name = tokens[at].sym;
            if name == sym::NAMESPACE {
                let stop = (at..end).find(|&at| matches!(tokens[at].sym, sym::SEMI | sym::L_BRACE)).unwrap_or(end - 1);
                let context = self.context(items, id);
                let (home, meant) = (context.namespaces[0], self.qualifier(tokens, stop - 1, &context).0);
                if at > 0 && tokens[at - 1].sym == sym::USING {
                    let is_local = !matches!(item.decls[0].kind, DeclKind::Using | DeclKind::Opaque);
                    let applies = item.tokens.start..if is_local { item.tokens.end } else { u32::MAX };
                    let meant = if meant.is_empty() { self.all_namespaces.clone() } else { meant };
                    let directives = meant.iter().map(|&nominated| Directive { nominated, applies: applies.clone() });
                    self.directives.entry(home).or_default().extend(directives);
                } else {
                    self.add_namespace(home, symbol(tokens, at + 1), &meant);
                }
                at = stop;
            } else if self.is_namespace[name.index()]
                && !matches!(symbol(tokens, at + 1), sym::SCOPE | sym::L_PAREN | sym::L_BRACKET | sym::DOT | sym::ARROW)
                && !matches!(symbol(tokens, at.wrapping_sub(1)), sym::DOT | sym::ARROW)
            {
                self.shared_names.insert(name);
            }
            at += 1;
        }
    }

    pub fn context(&self, items: &Items, id: ItemId) -> Context {
        let (item, root) = (&items[id], &items[items.root(id)]);
        let mut context = Context { end: root.tokens.end - 1, ..Context::default() };
        for decl in item.decls {
            // A using-declaration or a friend names a scope, and is no part of it.
            self.enter(&mut context, decl.scope);
            self.enter(&mut context, self.index.tree.scopes.enclosing(decl.context));
            if let DeclKind::Class(class) = &decl.kind
                && let Some((scope, _)) = class.body
            {
                self.enter(&mut context, scope);
            }
        }
        let may_be_anywhere = |decl: &&Decl| matches!(decl.kind, DeclKind::Opaque) || is_lost(decl);
        if items.chain(id).any(|outer| items[outer].decls.iter().any(may_be_anywhere)) {
            // A definition stands in a namespace around its own.
            let (scopes, outer) =
                (&self.index.tree.scopes, self.merged(self.index.tree.scopes.namespace(root.decls[0].context)));
            let inner = self.all_namespaces.iter().filter(|&&own| scopes.chain(own).any(|scope| scope == outer));
            context.namespaces.extend(inner.copied());
            context.has_bases = true;
        }
        self.nominate(&mut context.namespaces, context.end);
        context
    }

    /// For code that defines a class, which may have bases.
    pub fn with_local_class(context: &Context) -> Context {
        Context { has_bases: true, ..context.clone() }
    }

    pub fn global_context() -> Context {
        Context { namespaces: smallvec![ScopeId::default()], ..Context::default() }
    }

    /// For text whose place is not known.
    pub fn any_context(&self) -> Context {
        Context { namespaces: self.all_namespaces.clone(), has_bases: true, ..Context::default() }
    }

    fn enter(&self, context: &mut Context, scope: ScopeId) {
        for scope in self.around(scope) {
            let class = self.classes.get(&scope);
            context.has_bases |= class.is_some_and(|class| class.1);
            add(if class.is_some() { &mut context.classes } else { &mut context.namespaces }, scope);
        }
    }

    /// Adds the namespaces that using-directives lead to.
    fn nominate(&self, namespaces: &mut Scopes, at: u32) {
        let mut done = 0;
        while let Some(&namespace) = namespaces.get(done) {
            let directives = self.directives.get(&namespace).into_iter().flatten();
            directives.filter(|own| own.applies.contains(&at)).for_each(|own| add(namespaces, own.nominated));
            done += 1;
        }
    }

    /// The namespaces that the possibly qualified name ending at `last` may be, and whether it may be a class.
    fn qualifier(&self, tokens: &[Token], last: usize, context: &Context) -> (Scopes, bool) {
        let is_namespace = |at: usize| self.is_namespace[symbol(tokens, at).index()];
        let may_end_class = |at: usize| {
            let is_name = |token: &Token| token.kind == Kind::Identifier && !token.sym.is_keyword();
            matches!(symbol(tokens, at), sym::GREATER | sym::SHR | sym::R_PAREN) || tokens.get(at).is_some_and(is_name)
        };
        if !is_namespace(last) {
            return (Scopes::new(), may_end_class(last));
        }
        let mut first = last;
        while symbol(tokens, first.wrapping_sub(1)) == sym::SCOPE && is_namespace(first.wrapping_sub(2)) {
            first -= 2;
            if last - first > HORIZON {
                return (self.all_namespaces.clone(), true);
            }
        }
        let is_global = symbol(tokens, first.wrapping_sub(1)) == sym::SCOPE;
        let mut found: Scopes = if is_global { smallvec![ScopeId::default()] } else { context.namespaces.clone() };
        let mut may_be_class =
            self.shared_names.contains(&tokens[first].sym) && (!is_global || may_end_class(first.wrapping_sub(2)));
        for name in (first..=last).step_by(2).map(|at| tokens[at].sym) {
            self.nominate(&mut found, context.end);
            for outer in std::mem::take(&mut found) {
                may_be_class |=
                    self.index.tree.scopes.member(outer, name).is_some_and(|own| own.0.contains(Meaning::TYPE));
                self.namespaces.get(&(outer, name)).into_iter().flatten().for_each(|&inner| add(&mut found, inner));
            }
        }
        may_be_class |= found.is_empty();
        (found, may_be_class)
    }

    /// The namespaces in which the name at `at` is looked up, and whether it may be looked up in a class that its
    /// qualifier names.
    pub fn searched(&self, tokens: &[Token], at: usize, context: &Context) -> (Scopes, bool) {
        let Some(colons) = at.checked_sub(1).filter(|&before| tokens[before].sym == sym::SCOPE) else {
            return (context.namespaces.clone(), false);
        };
        let (mut found, may_be_class) = self.qualifier(tokens, colons.wrapping_sub(1), context);
        // What precedes the `::` may be no qualifier, as in `(int) ::f()`.
        found.extend(found.is_empty().then_some(ScopeId::default()));
        self.nominate(&mut found, context.end);
        (found, may_be_class)
    }

    /// Tells what the token at `at` does.
    #[inline]
    pub fn mention(&self, tokens: &[Token], at: usize, context: &Context, tell: &mut impl FnMut(Fact)) {
        let token = &tokens[at];
        match token.kind {
            Kind::Identifier if self.is_declared[token.sym.index()] => self.name(tokens, at, at, context, tell),
            Kind::Identifier if token.sym == sym::OPERATOR => match tokens.get(at + 1) {
                Some(next) if next.kind == Kind::String => {
                    self.literal(self.spelled_suffix(self.suffix_after(tokens, at)), tell)
                }
                Some(next) if next.kind == Kind::Punctuator || next.primary() != next.sym => {
                    self.name(tokens, at, at + 1, context, tell)
                }
                _ => {}
            },
            Kind::Identifier if token.sym == sym::THIS => {
                context.classes.iter().for_each(|&class| tell(Fact::In(class, sym::THIS)))
            }
            Kind::Identifier => {
                // The compiler takes a built-in function's symbol and target from the plain one's declaration.
                let names = &self.index.unit.sources.names;
                let plain = names.get(token.sym).strip_prefix(b"__builtin_").and_then(|plain| names.find(plain));
                plain.map(Fact::Declared).into_iter().for_each(tell);
            }
            Kind::Number | Kind::String | Kind::Character => {
                self.literal(self.index.unit.sources.names.get(token.sym), tell)
            }
            _ => {}
        }
    }

    /// For an operator's name, `last` is the token after `first`.
    fn name(&self, tokens: &[Token], first: usize, last: usize, context: &Context, tell: &mut impl FnMut(Fact)) {
        let (name, next) = (tokens[last].primary(), symbol(tokens, last + 1));
        let prefix = symbol(tokens, first.wrapping_sub(1));
        let start = first - usize::from(matches!(prefix, sym::TEMPLATE | sym::TILDE));
        let before = symbol(tokens, start.wrapping_sub(1));
        let is_access = matches!(before, sym::DOT | sym::ARROW);
        if !(matches!(next, sym::SEMI | sym::COMMA) && is_using_declaration(tokens, start)) {
            let call = Call::after(&tokens[last + 1..]);
            match call.as_ref().and_then(|call| call.arity.clone()) {
                Some(counts) => counts.for_each(|count| tell(Fact::Arity(name, count))),
                None => tell(Fact::AnyArity(name)),
            }
            match call.map_or(Deduction::None, |call| call.deduction) {
                _ if is_access => {}
                Deduction::Full => {}
                Deduction::FirstGiven => tell(Fact::FirstGiven(name)),
                Deduction::ManyGiven => tell(Fact::ManyGiven(name)),
                Deduction::None => tell(Fact::Undeduced(name)),
            }
        }
        if is_access {
            // It may name a base, a destructor's class, or a trailing return type.
            let is_type = self.index.tree.scopes.anywhere(name).intersects(Meaning::TYPE | Meaning::CONCEPT);
            if !is_type || before == sym::DOT && prefix != sym::TILDE && !matches!(next, sym::LESS | sym::SCOPE) {
                return tell(Fact::Member(name));
            }
        }
        let (namespaces, may_be_class) = self.searched(tokens, start, context);
        let is_qualified = before == sym::SCOPE;
        if is_access || may_be_class || before == sym::OPERATOR || !is_qualified && context.has_bases {
            tell(Fact::Member(name));
        }
        let classes = context.classes.iter().filter(|_| !is_qualified || prefix == sym::TILDE);
        let outer = context.namespaces.iter().filter(|_| is_qualified && prefix == sym::TILDE);
        namespaces.iter().chain(classes).chain(outer).for_each(|&scope| tell(Fact::In(scope, name)));
        let has_arguments = next == sym::LESS || next == sym::L_PAREN && symbol(tokens, last + 2) != sym::R_PAREN;
        if has_arguments && !is_qualified && !is_access {
            tell(Fact::Called(name));
        }
    }
}

fn symbol(tokens: &[Token], at: usize) -> Symbol {
    tokens.get(at).map_or(sym::EMPTY, |token| token.sym)
}

fn add(scopes: &mut Scopes, scope: ScopeId) {
    if !scopes.contains(&scope) {
        scopes.push(scope);
    }
}

/// Whether `using` and a qualifier precede the token.
fn is_using_declaration(tokens: &[Token], at: usize) -> bool {
    let mut before = tokens[..at].iter().rev().take(HORIZON);
    let is_qualifier = |token: &&Token| token.sym == sym::SCOPE || token.kind == Kind::Identifier;
    before.find(|token| token.sym == sym::USING || !is_qualifier(token)).is_some_and(|token| token.sym == sym::USING)
}
