//! What an overload or a specialization cannot be chosen without: a call of its arity, and the classes that it is for.
//!
//! `swap(vector<T> &, vector<T> &)` needs an argument that is a `vector`, and `hash<path>` needs `path`. If nothing
//! names such a class, no call or template-id can come to that declaration, and none can tell that it is gone.

use std::cell::LazyCell;

use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::Cut;
use super::facts::{Clause, Fact};
use super::items::{ItemId, is_type, parameters};
use super::lookup::Context;
use crate::outline::{
    BaseType, Chunk, Cursor, Decl, DeclKind, Function, Meaning, Name, NameKind, NameUse, Qualifier, ScopeId, ScopeKind,
    Specifier, Templated, Tokens, Typed, Variable,
};
use crate::source::{Symbol, sym};

/// How many aliases are followed to a class.
const MAX_ALIASES: usize = 8;

pub struct Gates<'a> {
    cut: &'a Cut<'a>,
    /// What the using-declarations at namespace scope declare.
    brought_in: HashSet<(ScopeId, Symbol)>,
    /// The first function of each name in each namespace or class definition, and the first template.
    first: HashSet<ItemId>,
}

impl<'a> Gates<'a> {
    pub fn new(cut: &'a Cut<'a>) -> Self {
        let (mut brought_in, mut first) = (HashSet::new(), HashMap::with_capacity(cut.items.all.len() / 4));
        for (id, item) in cut.items.all.enumerate().filter(|(_, item)| !item.is_body) {
            for decl in item.decls {
                let (home, name) = (cut.lookup.merged(decl.scope), decl.name.sym);
                match &decl.kind {
                    DeclKind::Using if item.parent.is_none() => _ = brought_in.insert((home, name)),
                    DeclKind::Function(function) if !function.typed.has(Specifier::FRIEND) => {
                        let is_template =
                            decl.template == Templated::Template && decl.name.kind == NameKind::Identifier;
                        first.entry((item.parent, home, name, is_template, decl.name.kind)).or_insert(id);
                    }
                    _ => {}
                }
            }
        }
        Self { cut, brought_in, first: first.into_values().collect() }
    }

    /// A template that is never instantiated may still need some declaration of a name. For a function template at
    /// namespace scope, one that is never viable can stand in.
    pub fn has_stand_in(&self, id: ItemId) -> bool {
        let item = &self.cut.items[id];
        let is_plain = |decl: &Decl| {
            (decl.template, decl.name.kind, decl.name.qualifier)
                == (Templated::Template, NameKind::Identifier, Qualifier::None)
        };
        item.parent.is_none() && item.function().is_some_and(|(decl, _)| is_plain(decl)) && self.first.contains(&id)
    }

    /// All that a call or a template-id needs to come to the item, beside its name.
    pub fn of(&self, id: ItemId) -> Vec<Clause> {
        let item = &self.cut.items[id];
        let mut clauses: Vec<_> =
            self.arity(id).into_iter().chain(self.by_classes(id)).chain(self.of_member(id)).collect();
        if self.first.contains(&id) && !self.has_stand_in(id) {
            let (home, name) = (self.cut.lookup.merged(item.decls[0].scope), item.decls[0].name.sym);
            clauses.retain(|_| self.cut.is_namespace(home));
            clauses.iter_mut().for_each(|clause| clause.push(Fact::In(home, name)));
        }
        clauses
    }

    fn arity(&self, id: ItemId) -> Option<Clause> {
        let (decl, function) = self.cut.items[id].function().filter(|own| own.0.name.kind == NameKind::Identifier)?;
        let most = self.cut.parameter_count(decl, function)?;
        let parameters = function.typed.signature()?.parameters.iter().take(most.into());
        let least = parameters.take_while(|parameter| parameter.initializer.is_none()).count() as u8;
        // A lone parameter may be `void` by a typedef.
        let is_bare = |own: &Variable| {
            own.typed.declarator.chunks.is_empty() && own.typed.declarator.name.kind == NameKind::Anonymous
        };
        let least =
            if matches!(&function.typed.signature()?.parameters[..], [only] if is_bare(only)) { 0 } else { least };
        Some(
            (least..=most)
                .map(|count| Fact::Arity(decl.name.sym, count))
                .chain([Fact::AnyArity(decl.name.sym)])
                .collect(),
        )
    }

    /// For an item at namespace scope. Each clause starts with its class.
    pub fn by_classes(&self, id: ItemId) -> Vec<Clause> {
        let &[decl] = self.cut.items[id].decls else { return Vec::new() };
        if !self.is_at_namespace_scope(decl) || self.cut.items[id].parent.is_some() {
            return Vec::new();
        }
        let context = LazyCell::new(|| self.cut.lookup.context(&self.cut.items, id));
        match &decl.kind {
            DeclKind::Function(_) => self.of_function(decl, &context),
            DeclKind::Class(_) | DeclKind::Variable(_) if decl.name.kind == NameKind::Identifier => {
                let arguments = self.arguments(decl, &decl.name);
                let is_whole = |argument: &&(Name, Symbol)| ends_argument(argument.1);
                let classes = arguments.iter().filter(is_whole).filter_map(|own| self.classes(decl, &own.0, &context));
                classes.map(|classes| self.clause(&classes)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn of_function(&self, decl: &Decl, context: &Context) -> Vec<Clause> {
        let name = decl.name.sym;
        let is_exact = matches!(decl.template, Templated::Specialization | Templated::Instantiation);
        let gate = |parameter: &Variable| {
            let ty = self.required_type(decl, parameter)?;
            let classes = self.classes(decl, ty, context)?;
            let mut clause = self.clause(&classes);
            if is_exact {
                return Some(clause);
            }
            let is_deduced = |own: &(Name, Symbol)| {
                self.is_parameter(decl, &own.0) && (ends_argument(own.1) || own.1 == sym::ELLIPSIS)
            };
            let deduced: Vec<_> = self.arguments(decl, ty).into_iter().filter(is_deduced).map(|own| own.0).collect();
            let is_pointer = parameter.typed.declarator.chunks.iter().any(|own| !matches!(own, Chunk::Reference));
            if deduced.is_empty() || classes.iter().any(|class| class.name.sym != ty.sym) {
                if is_pointer || classes.iter().any(|class| self.has_converting_constructor(class)) {
                    return None;
                }
                clause.push(Fact::Converts);
            } else {
                let is_first = deduced.iter().all(|own| self.is_first_parameter(decl, own.sym));
                clause.extend([Fact::ManyGiven(name)].into_iter().chain(is_first.then_some(Fact::FirstGiven(name))));
            }
            clause.push(Fact::Undeduced(name));
            Some(clause)
        };
        parameters(decl).iter().filter_map(gate).collect()
    }

    /// A constructor or an operator gets no template arguments, so a parameter that alone can give one needs its class.
    fn of_member(&self, id: ItemId) -> Vec<Clause> {
        let Cut { index, items, lookup } = self.cut;
        let Some((decl, _)) = items[id].function() else { return Vec::new() };
        if !index.is_member(decl)
            || decl.template != Templated::Template
            || !matches!(decl.name.kind, NameKind::Constructor | NameKind::Operator)
        {
            return Vec::new();
        }
        let (cursor, context) = (index.cursor(decl.context, 0), lookup.context(items, id));
        let parameters = parameters(decl);
        let count = |name, tokens: Tokens| tokens.filter(|&at| cursor.sym_at(at) == name).count();
        let gate = |parameter: &Variable| {
            let ty = self.required_type(decl, parameter)?;
            let spelled = |own: &Variable| own.typed.specifiers.tokens.start..own.typed.declarator.end;
            let is_deduced_here = |(argument, next): &(Name, Symbol)| {
                let declared = (decl.tokens.start..decl.name.at).find(|&at| cursor.sym_at(at) == argument.sym);
                ends_argument(*next)
                    && argument.qualifier == Qualifier::None
                    && index.tree.scopes.member(decl.context, argument.sym).is_some()
                    && declared.is_some_and(|at| cursor.sym_at(at + 1) != sym::EQUAL)
                    && parameters.iter().filter(|own| count(argument.sym, spelled(own)) > 0).count() == 1
            };
            let may_be_member = ty.qualifier == Qualifier::None
                && lookup.around(decl.scope).any(|scope| {
                    !self.cut.is_namespace(scope)
                        && (lookup.has_bases(scope) || index.tree.scopes.member(scope, ty.sym).is_some())
                });
            let classes = (!may_be_member && self.arguments(decl, ty).iter().any(is_deduced_here))
                .then(|| self.classes(decl, ty, &context))??;
            classes.iter().all(|class| class.name.sym == ty.sym).then(|| self.clause(&classes))
        };
        parameters.iter().filter_map(gate).collect()
    }

    /// The name in the type of a parameter that every call has to give an argument.
    fn required_type<'p>(&self, decl: &Decl, parameter: &'p Variable) -> Option<&'p Name> {
        let is_required =
            parameter.initializer.is_none() && !is_pack(&self.cut.index.cursor(decl.context, 0), parameter);
        plain_name(&parameter.typed).filter(|_| is_required)
    }

    /// Unlike `Cut::is_namespace`, this leaves out what a block declares.
    fn is_at_namespace_scope(&self, decl: &Decl) -> bool {
        self.cut.index.tree.scopes[decl.scope].kind == ScopeKind::Namespace
    }

    fn clause(&self, classes: &[&Decl]) -> Clause {
        let mut clause: Clause = classes.iter().map(|class| self.cut.naming(class)).collect();
        clause.dedup();
        clause
    }

    /// The declarations that `name` may mean where `decl` spells it, if all are of classes or enumerations.
    fn classes(&self, decl: &Decl, name: &Name, context: &Context) -> Option<SmallVec<[&'a Decl; 4]>> {
        let Cut { index, lookup, items } = self.cut;
        let (mut decl, mut name, mut context) = (decl, name.clone(), context.clone());
        for _ in 0..MAX_ALIASES {
            let (searched, may_be_class) = lookup.searched(&index.unit.tokens, name.at as usize, &context);
            if may_be_class || name.kind != NameKind::Identifier || self.is_parameter(decl, &name) {
                return None;
            }
            let is_anywhere = searched.iter().any(|&scope| self.brought_in.contains(&(scope, name.sym)));
            let is_found = |other: &&Decl| {
                self.is_at_namespace_scope(other)
                    && (is_anywhere || searched.contains(&lookup.merged(other.scope)))
                    && !matches!(other.kind, DeclKind::DeductionGuide)
                    && !self.repeats_tag(other)
            };
            let found: SmallVec<[_; 4]> = index.declarations_named(name.sym).filter(is_found).collect();
            match found[..] {
                [] => return None,
                [alias @ Decl { kind: DeclKind::Alias(typed), template: Templated::No, .. }] => {
                    (decl, name) = (alias, plain_name(typed).filter(|_| typed.declarator.chunks.is_empty())?.clone());
                    context = lookup.context(items, items.at(alias.name.at)?);
                }
                _ => return found.iter().all(|own| is_type(own)).then_some(found),
            }
        }
        None
    }

    /// Whether it is a conversion function template whose type is neither a pointer nor a class that it names.
    pub fn converts_to_any(&self, decl: &Decl) -> bool {
        let (index, mut cursor) = (self.cut.index, self.cut.index.cursor(decl.context, decl.name.at + 1));
        if (decl.name.kind, decl.template) != (NameKind::Conversion, Templated::Template) {
            return false;
        }
        while cursor.eat(sym::CONST) || cursor.eat(sym::VOLATILE) {}
        if cursor.peek().is_fundamental_type() || cursor.peek() == sym::TYPENAME {
            return false;
        }
        let Ok(name) = cursor.name(NameUse::Declaration) else { return true };
        let is_alias_template =
            |own: &Decl| matches!(own.kind, DeclKind::Alias(_)) && own.template == Templated::Template;
        !matches!(cursor.peek(), sym::STAR | sym::SCOPE)
            && (index.tree.scopes.member(decl.context, name.sym).is_some()
                || index.declarations_named(name.sym).any(is_alias_template))
    }

    /// `typedef struct X X;`
    fn repeats_tag(&self, decl: &Decl) -> bool {
        let DeclKind::Alias(typed) = &decl.kind else { return false };
        let is_tag = |name: &Name| {
            name.sym == decl.name.sym && self.cut.index.unit.tokens[name.at as usize - 1].sym == sym::STRUCT
        };
        typed.declarator.chunks.is_empty() && plain_name(typed).is_some_and(is_tag)
    }

    fn is_parameter(&self, decl: &Decl, name: &Name) -> bool {
        let meaning = self.cut.index.tree.scopes.meaning(decl.context, name.qualifier, name.sym);
        name.qualifier == Qualifier::None && meaning.contains(Meaning::PARAMETER)
    }

    /// Whether no other template parameter of `decl` is spelled before this one.
    fn is_first_parameter(&self, decl: &Decl, parameter: Symbol) -> bool {
        let (index, scopes) = (self.cut.index, &self.cut.index.tree.scopes);
        let mut symbols = decl.tokens.clone().map(|at| index.unit.tokens[at as usize].sym);
        symbols.find(|&name| scopes.member(decl.context, name).is_some()).is_none_or(|first| first == parameter)
    }

    /// The template arguments after `name` that start with a name, each with the token after that and any `const`, `*`
    /// or `&`.
    fn arguments(&self, decl: &Decl, name: &Name) -> SmallVec<[(Name, Symbol); 4]> {
        let (mut cursor, mut found) = (self.cut.index.cursor(decl.context, name.at + 1), smallvec![]);
        let mut has_more = cursor.eat(sym::LESS);
        while has_more {
            let mut ahead: Cursor = cursor.to(cursor.at());
            while ahead.eat(sym::CONST) || ahead.eat(sym::VOLATILE) {}
            if ahead.starts_name()
                && let Ok(argument) = ahead.name(NameUse::Declaration)
            {
                while [sym::CONST, sym::STAR, sym::AMP, sym::AMP_AMP].into_iter().any(|symbol| ahead.eat(symbol)) {}
                found.push((argument, ahead.peek()));
            }
            has_more = cursor.expression(true).is_ok() && cursor.eat(sym::COMMA);
        }
        found
    }

    fn has_converting_constructor(&self, class: &Decl) -> bool {
        let index = self.cut.index;
        let DeclKind::Class(crate::outline::Class { body: Some((scope, _)), .. }) = class.kind else { return false };
        index.members(scope).iter().map(|&id| &index.tree.decls[id]).any(|member| match &member.kind {
            DeclKind::Function(function) if member.name.kind == NameKind::Constructor => {
                let (typed, cursor) = (&function.typed, index.cursor(member.context, 0));
                let is_conditional = |at| (cursor.sym_at(at), cursor.sym_at(at + 1)) == (sym::EXPLICIT, sym::L_PAREN);
                let is_explicit =
                    typed.has(Specifier::EXPLICIT) && !(member.tokens.start..member.name.at).any(is_conditional);
                let is_copy = |own: &Variable| {
                    plain_name(&own.typed)
                        .is_some_and(|ty| ty.sym == class.name.sym && cursor.sym_at(ty.at + 1) != sym::LESS)
                        && matches!(own.typed.declarator.chunks[..], [Chunk::Reference])
                };
                let converts = |own: &crate::outline::Signature| {
                    own.parameters.first().map_or(own.variadic, |first| !is_copy(first))
                };
                !is_explicit && typed.signature().is_none_or(converts)
            }
            kind => matches!(kind, DeclKind::Using | DeclKind::Opaque),
        })
    }
}

impl Cut<'_> {
    /// None if it takes any number of arguments.
    pub fn parameter_count(&self, decl: &Decl, function: &Function) -> Option<u8> {
        let (signature, cursor) = (function.typed.signature()?, self.index.cursor(decl.context, 0));
        let is_void = |own: &Variable| {
            own.typed.declarator.chunks.is_empty() && matches!(own.typed.specifiers.base, BaseType::Void)
        };
        let count = signature.parameters.iter().filter(|parameter| !is_void(parameter)).count();
        u8::try_from(count)
            .ok()
            .filter(|_| !signature.variadic && !signature.parameters.iter().any(|own| is_pack(&cursor, own)))
    }
}

/// Whether the token ends a template argument.
fn ends_argument(token: Symbol) -> bool {
    matches!(token, sym::COMMA | sym::GREATER | sym::SHR)
}

fn is_pack(cursor: &Cursor, parameter: &Variable) -> bool {
    (parameter.typed.specifiers.tokens.end..=parameter.typed.declarator.end)
        .any(|at| cursor.sym_at(at) == sym::ELLIPSIS)
}

/// The name in a type that is no more than a name, or a pointer or reference to one.
fn plain_name(typed: &Typed) -> Option<&Name> {
    let is_plain = typed.declarator.chunks.iter().all(|own| matches!(own, Chunk::Reference | Chunk::Pointer { .. }));
    if let BaseType::Named(name) = &typed.specifiers.base { is_plain.then_some(name) } else { None }
}
