//! The unit as pruning sees it, and the questions about its declarations that several steps ask.

use bumpalo::Bump;

use super::facts::Fact;
use super::items::{ItemId, Items, is_definition, is_placeholder, parameters};
use super::lookup::Lookup;
use crate::cuda::Index;
use crate::outline::{Decl, DeclKind, Function, NameKind, Qualifier, ScopeId, ScopeKind, Specifier, Typed};
use crate::source::sym;

pub struct Cut<'a> {
    pub index: &'a Index<'a>,
    pub items: Items<'a>,
    pub lookup: Lookup<'a>,
}

impl<'a> Cut<'a> {
    pub fn new(index: &'a Index<'a>, arena: &'a Bump) -> Self {
        let items = Items::new(index, arena);
        Self { index, lookup: Lookup::new(index, &items), items }
    }

    /// A block counts as one, and so do the braces of a scoped enumeration.
    pub fn is_namespace(&self, scope: ScopeId) -> bool {
        self.index.tree.scopes[scope].kind != ScopeKind::Class
    }

    pub fn naming(&self, decl: &Decl) -> Fact {
        Fact::In(self.lookup.merged(decl.scope), decl.name.sym)
    }

    /// Whether the token is a name that the item declares, its own or a parameter's, and so no use of that name.
    pub fn is_declarator(&self, id: ItemId, at: u32) -> bool {
        let is_own = |decl: &Decl| {
            decl.name.at == at
                && !matches!(decl.name.kind, NameKind::Anonymous | NameKind::Conversion)
                && matches!(decl.name.qualifier, Qualifier::None | Qualifier::Scope(_))
                && !matches!(decl.kind, DeclKind::Using)
                && !self.is_friend_name(id, at)
        };
        let is_parameter = |decl: &Decl| {
            // In `Enrolled it(T name)`, the outline may have taken an expression for a parameter.
            is_definition(decl)
                && parameters(decl).iter().any(|own| {
                    (own.typed.declarator.name.at, own.typed.declarator.name.kind) == (at, NameKind::Identifier)
                })
        };
        !self.items[id].is_body && self.items[id].decls.iter().any(|decl| is_own(decl) || is_parameter(decl))
    }

    pub fn is_friend_name(&self, id: ItemId, at: u32) -> bool {
        self.items[id].function().is_some_and(|(decl, own)| decl.name.at == at && own.typed.has(Specifier::FRIEND))
    }

    /// Whether `static` or an unnamed namespace gives it internal linkage.
    pub fn is_internal(&self, decl: &Decl, typed: &Typed) -> bool {
        let scopes = &self.index.tree.scopes;
        let is_unnamed = |scope| scopes[scope].transparent && scopes[scope].name == sym::EMPTY;
        self.is_namespace(decl.scope) && typed.has(Specifier::STATIC) || scopes.chain(decl.context).any(is_unnamed)
    }

    /// Whether a declaration's meaning may depend on the function's body: it is a constant, or it gives a type.
    pub fn exposes_body(&self, function: &Function) -> bool {
        let typed = &function.typed;
        let returned = typed.signature().and_then(|own| own.trailing_return.as_deref()).unwrap_or(typed);
        typed.has(Specifier::CONSTEXPR | Specifier::CONSTEVAL)
            || is_placeholder(self.index, returned)
            || typed.declarator.name.kind == NameKind::Conversion
    }

    /// Whether its own tokens may hold a generic lambda or a local class, whose members a template that gets one may use.
    pub fn has_callable_types(&self, id: ItemId) -> bool {
        let (item, cursor) = (&self.items[id], self.index.cursor(ScopeId::default(), 0));
        // The token before each open bracket, if that is a parenthesis.
        let mut open = Vec::new();
        self.items.own_tokens(id).flatten().any(|at| {
            let (symbol, next) = (cursor.sym_at(at), cursor.sym_at(at + 1));
            match symbol {
                sym::L_PAREN | sym::L_BRACE => {
                    open.push((symbol == sym::L_PAREN).then(|| cursor.sym_at(at.wrapping_sub(1))))
                }
                sym::R_PAREN | sym::R_BRACE => _ = open.pop(),
                sym::STRUCT | sym::CLASS | sym::UNION => return item.is_body,
                sym::R_BRACKET if next == sym::LESS => {
                    let first = cursor.sym_at(at + 2);
                    return matches!(first, sym::CLASS | sym::TYPENAME | sym::TEMPLATE)
                        || first.is_fundamental_type()
                        || cursor.is_identifier(at + 2)
                            && (cursor.is_identifier(at + 3)
                                || matches!(cursor.sym_at(at + 3), sym::SCOPE | sym::ELLIPSIS | sym::LESS));
                }
                sym::AUTO => return matches!(open.last(), Some(Some(sym::R_BRACKET | sym::R_PAREN | sym::GREATER))),
                _ => {}
            }
            false
        })
    }
}
