//! Where the declarations at namespace scope stand, by name. Built from the outline; nothing is parsed.
//!
//! Invariant: outline declarations that share tokens (sibling declarators, a class in their specifiers, an
//! enumeration's enumerators) are in one group, and a group is parsed as a whole.

use std::cell::OnceCell;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::ast::{At, Declaration, Key, Span};
use super::{Namespace, NamespaceId, parser};
use crate::outline::{BaseType, Cursor, Decl, DeclKind, NameKind, Qualifier, ScopeId, Tree};
use crate::pp::Unit;
use crate::source::{Symbol, Table, define_id, sym};

define_id!(GroupId);

/// One declaration as the grammar counts them.
pub struct Group<'a> {
    pub span: Span,
    pub namespace: NamespaceId,
    pub scope: ScopeId,
    /// Set if it is the first head of a namespace.
    pub opens: Option<NamespaceId>,
    pub parsed: OnceCell<&'a [Declaration<'a>]>,
}

/// The first declaration of a group that reaches up to `end`.
#[derive(Clone, Copy)]
pub struct Entry {
    pub group: GroupId,
    pub end: At,
}

#[derive(Default)]
pub struct Listing<'a> {
    /// In source order.
    pub entries: SmallVec<[Entry; 2]>,
    pub parsed: OnceCell<&'a [Declaration<'a>]>,
}

#[derive(Default)]
pub struct Index<'a> {
    pub groups: Table<GroupId, Group<'a>>,
    pub outlines: Vec<(&'a Decl, Entry)>,
    pub unqualified: HashMap<(NamespaceId, Key), Listing<'a>>,
    pub qualified: HashMap<Key, Listing<'a>>,
    pub directives: Vec<Entry>,
}

impl<'a> Index<'a> {
    pub fn new(unit: &'a Unit, tree: &'a Tree) -> (Self, Table<NamespaceId, Namespace<'a>>) {
        let mut index = Self::default();
        let (namespaces, ids) = index.add_namespaces(tree);
        index.add_groups(tree, &ids);
        index.file_names(unit, tree);
        (index, namespaces)
    }

    fn add_namespaces(&mut self, tree: &Tree) -> (Table<NamespaceId, Namespace<'a>>, HashMap<ScopeId, NamespaceId>) {
        let empty =
            |name, parent, is_inline| Namespace { name, parent, is_inline, transparent: vec![], directives: vec![] };
        let mut namespaces = Table::default();
        let mut ids = HashMap::from([(ScopeId::default(), namespaces.push(empty(sym::EMPTY, None, false)))]);
        for (id, tokens) in &tree.namespaces {
            let scope = &tree.scopes[*id];
            let outer = scope.parent.unwrap_or_default();
            let Some(&parent) = ids.get(&outer).filter(|_| !ids.contains_key(id)) else { continue };
            let child = namespaces.push(empty(scope.name, Some(parent), scope.transparent && scope.name != sym::EMPTY));
            ids.insert(*id, child);
            namespaces[parent].transparent.extend(scope.transparent.then_some(child));
            let span = Span { start: tokens.start, end: tokens.end };
            let group = Group { span, namespace: parent, scope: outer, opens: Some(child), parsed: OnceCell::new() };
            let entry = Entry { group: self.groups.push(group), end: span.end };
            if scope.name != sym::EMPTY {
                self.unqualified.entry((parent, Key::Identifier(scope.name))).or_default().add(entry);
            }
        }
        (namespaces, ids)
    }

    /// Goes backwards, since the outline lists a declaration after those within it.
    fn add_groups(&mut self, tree: &'a Tree, ids: &HashMap<ScopeId, NamespaceId>) {
        let mut current: Option<GroupId> = None;
        for decl in tree.decls.iter().rev().filter(|decl| !matches!(decl.kind, DeclKind::Namespace)) {
            let scope = tree.scopes.enclosing(decl.context);
            let Some(&namespace) = ids.get(&scope) else { continue };
            let span = Span { start: decl.tokens.start, end: decl.tokens.end };
            let group = current.filter(|&group| self.groups[group].span.start <= span.start).unwrap_or_else(|| {
                self.groups.push(Group { span, namespace, scope, opens: None, parsed: OnceCell::new() })
            });
            current = Some(group);
            self.outlines.push((decl, Entry { group, end: span.end }));
        }
        self.outlines.reverse();
    }

    fn file_names(&mut self, unit: &Unit, tree: &Tree) {
        let cursor = Cursor::new(&unit.tokens, tree, ScopeId::default(), 0);
        let mut in_scoped_enum = false;
        self.unqualified.reserve(self.outlines.len() / 2);
        for &(decl, entry) in &self.outlines {
            let before = decl.tokens.start.wrapping_sub(1);
            let namespace = self.groups[entry.group].namespace;
            let mut file = |key| self.unqualified.entry((namespace, key)).or_default().add(entry);
            match decl.kind {
                DeclKind::Using if using_keyword(decl, cursor) == sym::NAMESPACE => {
                    self.directives.push(entry);
                    continue;
                }
                DeclKind::Using if using_keyword(decl, cursor) == sym::ENUM => {
                    let names = tree.enumerators.get(&decl.name.sym).into_iter().flatten();
                    names.for_each(|&name| file(Key::Identifier(name)));
                    continue;
                }
                DeclKind::Variable(ref variable) => {
                    let names = variable.typed.declarator.bindings.clone().step_by(2);
                    names.for_each(|at| file(Key::Identifier(cursor.sym_at(at))))
                }
                DeclKind::Enumerator if cursor.sym_at(before) == sym::L_BRACE => {
                    let key = (self.groups[entry.group].span.start..before).rfind(|&at| cursor.sym_at(at) == sym::ENUM);
                    in_scoped_enum = key.is_some_and(|at| matches!(cursor.sym_at(at + 1), sym::CLASS | sym::STRUCT));
                }
                _ => {}
            }
            if matches!(decl.kind, DeclKind::Enumerator) && in_scoped_enum {
                continue;
            }
            let Some(key) = key(decl, cursor, unit) else { continue };
            match decl.name.qualifier {
                Qualifier::None => file(key),
                _ => self.qualified.entry(key).or_default().add(entry),
            }
        }
    }
}

impl Listing<'_> {
    fn add(&mut self, entry: Entry) {
        self.entries.insert(self.entries.partition_point(|other| other.end <= entry.end), entry);
    }
}

/// The token after the `using` of `decl`.
pub fn using_keyword(decl: &Decl, cursor: Cursor) -> Symbol {
    let using = decl.tokens.clone().find(|&at| cursor.sym_at(at) == sym::USING);
    using.map_or(sym::EMPTY, |at| cursor.sym_at(at + 1))
}

fn key(decl: &Decl, cursor: Cursor, unit: &Unit) -> Option<Key> {
    let is_untyped =
        || decl.function().is_some_and(|function| matches!(function.typed.specifiers.base, BaseType::None));
    Some(match decl.name.kind {
        NameKind::Anonymous => return None,
        _ if matches!(decl.kind, DeclKind::DeductionGuide) => Key::Guide(decl.name.sym),
        NameKind::Constructor if is_untyped() => Key::Constructor,
        NameKind::Identifier | NameKind::Constructor => Key::Identifier(decl.name.sym),
        NameKind::Destructor => Key::Destructor,
        NameKind::Conversion => Key::Conversion,
        NameKind::Operator => parser::operator_id(&mut cursor.to(decl.name.at + 1), &unit.sources.names)?.key(),
    })
}
