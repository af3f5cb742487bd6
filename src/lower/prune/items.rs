//! Cutting a unit into items, and telling when each is needed. In doubt, that is always.

use smallvec::{SmallVec, smallvec};

use crate::cuda::{Index, Target, attribute_name};
use crate::outline::{
    BaseType, Body, Decl, DeclKind, Function, Meaning, NameKind, NameUse, Qualifier, ScopeKind, Specifier, Templated,
    Tokens, Typed,
};
use crate::source::{Owner, Symbol, sym};

type Names = SmallVec<[Symbol; 2]>;

/// A whole declaration at namespace scope, or a member that is used only by name.
pub struct Item {
    pub tokens: Tokens,
    pub condition: Condition,
    /// Indices of items, in the order of their tokens.
    pub members: Vec<usize>,
    /// The operator that it names in a using-declaration.
    pub operator: Option<Symbol>,
}

pub enum Condition {
    Always,
    Member(Symbol),
    /// One of `any` is named, and each of `all`.
    Names {
        any: Names,
        all: Names,
    },
    /// A literal has this suffix.
    Literal(Symbol),
}

impl Condition {
    fn named(name: Symbol) -> Self {
        Self::Names { any: smallvec![name], all: Names::new() }
    }

    /// For a declaration that declares several things.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Names { any, .. }, Self::Names { any: more, .. }) => {
                Self::Names { any: any.into_iter().chain(more).collect(), all: Names::new() }
            }
            _ => Self::Always,
        }
    }
}

struct Cutter<'a> {
    outline: &'a Index<'a>,
    /// Checking a function may instantiate one of these kernels, which both passes have to know of.
    has_kernel_templates: bool,
    /// Classes that an explicit instantiation defines with all their members.
    instantiated: Vec<Symbol>,
}

/// All items, and the indices of those at namespace scope.
pub fn cut(outline: &Index) -> (Vec<Item>, Vec<usize>) {
    let decls = outline.tree.decls.iter().filter(|decl| !matches!(decl.kind, DeclKind::Namespace));
    let mut decls: Vec<&Decl> = decls.collect();
    decls.sort_by_key(|decl| (decl.tokens.start, std::cmp::Reverse(decl.tokens.end)));
    let is_kernel = |decl: &&Decl| {
        decl.function().is_some_and(|function| Target::written(&function.typed, outline.unit).contains(Target::GLOBAL))
    };
    let instantiations =
        decls.iter().filter(|decl| decl.template == Templated::Instantiation && !is_extern(outline, decl));
    let cutter = Cutter {
        outline,
        has_kernel_templates: decls.iter().filter(|decl| decl.template == Templated::Template).any(is_kernel),
        instantiated: instantiations.filter(|decl| decl.function().is_none()).map(|decl| decl.name.sym).collect(),
    };
    let (mut items, mut outermost, mut rest) = (Vec::new(), Vec::new(), &decls[..]);
    while let [first, ..] = rest {
        let tokens = first.tokens.start..cutter.end_of_statement(first);
        let (inside, later) = rest.split_at(rest.partition_point(|decl| decl.tokens.start < tokens.end).max(1));
        let members = cutter.members(inside, &mut items);
        let operator =
            (matches!(first.kind, DeclKind::Using) && first.name.kind == NameKind::Operator).then_some(first.name.sym);
        outermost.push(items.len());
        items.push(Item { condition: cutter.statement(inside), tokens, members, operator });
        rest = later;
    }
    (items, outermost)
}

fn is_extern(outline: &Index, decl: &Decl) -> bool {
    outline.unit.tokens[decl.tokens.start as usize].sym == sym::EXTERN
}

impl Cutter<'_> {
    /// A class's or a declarator's own tokens end before the semicolon.
    fn end_of_statement(&self, decl: &Decl) -> u32 {
        let mut cursor = self.outline.cursor(decl.context, decl.tokens.end);
        let has_block = decl.function().is_some_and(|function| matches!(function.body, Body::Defined { .. }));
        if has_block || matches!(decl.kind, DeclKind::Opaque) || cursor.sym_at(decl.tokens.end - 1) == sym::SEMI {
            return decl.tokens.end;
        }
        while !matches!(cursor.peek(), sym::SEMI | sym::R_BRACE | sym::EMPTY) && cursor.operand().is_ok() {}
        cursor.at() + u32::from(cursor.peek() == sym::SEMI)
    }

    /// Adds the items for such members among a statement's declarations.
    fn members(&self, inside: &[&Decl], items: &mut Vec<Item>) -> Vec<usize> {
        let (mut members, mut done) = (Vec::new(), 0);
        if inside.iter().any(|decl| self.instantiated.contains(&decl.name.sym)) {
            return members;
        }
        for (index, decl) in inside.iter().enumerate() {
            if decl.tokens.start < done || matches!(decl.kind, DeclKind::Class(_)) {
                continue;
            }
            done = self.end_of_statement(decl);
            let is_alone = inside.get(index + 1).is_none_or(|next| {
                next.tokens.start >= done || decl.function().is_some_and(|function| !function.shares_specifiers)
            }) && index > 0
                && inside[index - 1].tokens.start < decl.tokens.start;
            let is_idle = match &decl.kind {
                DeclKind::Function(function) => {
                    !function.typed.has(Specifier::VIRTUAL | Specifier::OVERRIDE) && !self.is_pinned(decl, function)
                }
                DeclKind::Variable(variable) => {
                    variable.typed.has(Specifier::STATIC)
                        && variable.typed.has(Specifier::CONSTEXPR)
                        && self.is_the_librarys(decl)
                }
                DeclKind::Alias(_) => self.is_the_librarys(decl),
                _ => false,
            };
            let is_member =
                self.outline.tree.scopes[decl.scope].kind == ScopeKind::Class && decl.name.qualifier == Qualifier::None;
            if is_alone && is_idle && is_member && decl.name.kind == NameKind::Identifier {
                members.push(items.len());
                let condition = Condition::Member(decl.name.sym);
                items.push(Item { tokens: decl.tokens.start..done, condition, members: Vec::new(), operator: None });
            }
        }
        members
    }

    /// From the declarations that are not inside one of its classes or functions.
    fn statement(&self, inside: &[&Decl]) -> Condition {
        let scopes = &self.outline.tree.scopes;
        let is_outer = |decl: &&&Decl| {
            scopes[scopes.enclosing(decl.context)].kind == ScopeKind::Namespace
                || decl.tokens.start == inside[0].tokens.start
        };
        inside
            .iter()
            .filter(is_outer)
            .map(|decl| self.condition(decl))
            .reduce(Condition::or)
            .unwrap_or(Condition::Always)
    }

    fn is_the_librarys(&self, decl: &Decl) -> bool {
        self.outline.owner(decl) == Owner::Implementation || self.outline.regions.is_in_toolkit(decl.tokens.start)
    }

    /// Whether it has an effect though nothing names it.
    fn is_pinned(&self, decl: &Decl, function: &Function) -> bool {
        let unit = self.outline.unit;
        let is_template = self
            .outline
            .tree
            .scopes
            .chain(decl.context)
            .any(|scope| self.outline.tree.scopes[scope].kind == ScopeKind::TemplateParameters)
            && decl.template != Templated::Specialization;
        self.is_marked(&function.typed)
            || !is_template
                && function.body != Body::None
                && (Target::written(&function.typed, unit).contains(Target::GLOBAL)
                    || self.has_kernel_templates && !self.is_the_librarys(decl))
    }

    fn is_marked(&self, typed: &Typed) -> bool {
        let name = |at| attribute_name(self.outline.unit, at);
        typed.attributes().any(|at| {
            matches!(name(at), b"used" | b"retain" | b"constructor" | b"destructor" | b"alias" | b"section" | b"ifunc")
        })
    }

    fn condition(&self, decl: &Decl) -> Condition {
        let outline = self.outline;
        let cursor = outline.cursor(decl.context, decl.tokens.start);
        if decl.template == Templated::Instantiation && !is_extern(outline, decl) {
            return Condition::Always;
        }
        let is_template = matches!(decl.template, Templated::Template | Templated::Instantiation);
        match &decl.kind {
            DeclKind::Function(function) => {
                let is_inline = function
                    .typed
                    .has(Specifier::INLINE | Specifier::STATIC | Specifier::CONSTEXPR | Specifier::CONSTEVAL);
                let is_emitted = !is_template && !is_inline && !matches!(function.body, Body::None | Body::Deleted);
                if is_emitted || self.is_pinned(decl, function) {
                    Condition::Always
                } else {
                    self.function(decl, function)
                }
            }
            DeclKind::Variable(variable) => {
                let typed = &variable.typed;
                let is_declared = typed.has(Specifier::EXTERN) && variable.initializer.is_none();
                let is_constant = typed.has(Specifier::CONSTEXPR)
                    && !typed.has(Specifier::EXTERN)
                    && decl.name.qualifier == Qualifier::None;
                let is_idle = is_declared || is_template || is_constant && self.is_the_librarys(decl);
                if is_idle && !self.is_marked(typed) { self.by_name(decl) } else { Condition::Always }
            }
            DeclKind::Alias(typed) => match &typed.specifiers.base {
                // `typedef struct tag name;` declares the tag too.
                BaseType::Named(tag)
                    if tag.kind == NameKind::Identifier
                        && matches!(cursor.sym_at(tag.at - 1), sym::STRUCT | sym::UNION | sym::CLASS) =>
                {
                    Condition::named(decl.name.sym).or(Condition::named(tag.sym))
                }
                _ => Condition::named(decl.name.sym),
            },
            DeclKind::Class(_) | DeclKind::Enum if decl.name.kind == NameKind::Anonymous => {
                // An anonymous union declares its members.
                if cursor.sym_at(decl.name.at - 1) == sym::UNION && cursor.sym_at(decl.tokens.end) == sym::SEMI {
                    return Condition::Always;
                }
                Condition::Names { any: Names::new(), all: Names::new() }
            }
            DeclKind::Class(_)
            | DeclKind::Enum
            | DeclKind::Enumerator
            | DeclKind::Concept
            | DeclKind::DeductionGuide => self.by_name(decl),
            DeclKind::Using
                if decl.name.kind == NameKind::Identifier
                    && !matches!(cursor.sym_at(decl.tokens.start + 1), sym::NAMESPACE | sym::ENUM) =>
            {
                Condition::named(decl.name.sym)
            }
            DeclKind::Other if cursor.peek() == sym::STATIC_ASSERT && self.is_the_librarys(decl) => {
                Condition::Names { any: Names::new(), all: Names::new() }
            }
            _ => Condition::Always,
        }
    }

    /// A member needs its class, and a specialization the classes that are its arguments.
    fn by_name(&self, decl: &Decl) -> Condition {
        let scope = &self.outline.tree.scopes[decl.scope];
        let mut all = self.argument_classes(decl);
        match decl.name.qualifier {
            Qualifier::Dependent | Qualifier::Unknown => Condition::Always,
            Qualifier::Scope(_) if scope.kind == ScopeKind::Class => {
                all.extend((decl.name.kind == NameKind::Identifier).then_some(decl.name.sym));
                Condition::Names { any: smallvec![scope.name], all }
            }
            _ if decl.name.kind == NameKind::Identifier => Condition::Names { any: smallvec![decl.name.sym], all },
            _ => Condition::Always,
        }
    }

    fn is_class(&self, name: Symbol) -> bool {
        let decls = self.outline.named(name);
        !decls.is_empty()
            && decls.iter().all(|&id| {
                matches!(
                    self.outline.tree.decls[id].kind,
                    DeclKind::Class(_) | DeclKind::Enum | DeclKind::DeductionGuide
                )
            })
    }

    /// In `X<A, B<T> &>`, these are `A` and `B`.
    fn argument_classes(&self, decl: &Decl) -> Names {
        let (mut cursor, mut found) = (self.outline.cursor(decl.context, decl.name.at + 1), Names::new());
        let mut has_more =
            decl.name.kind == NameKind::Identifier && self.is_the_librarys(decl) && cursor.eat(sym::LESS);
        while has_more {
            cursor.eat(sym::CONST);
            let Some(Ok(name)) = cursor.starts_name().then(|| cursor.name(NameUse::Declaration)) else { break };
            let is_parameter =
                self.outline.tree.scopes.meaning(decl.context, name.qualifier, name.sym).contains(Meaning::PARAMETER);
            let is_whole = matches!(cursor.peek(), sym::COMMA | sym::GREATER)
                && matches!(name.qualifier, Qualifier::None | Qualifier::Scope(_));
            found.extend((is_whole && !is_parameter && self.is_class(name.sym)).then_some(name.sym));
            has_more = cursor.eat(sym::COMMA);
        }
        found
    }

    /// An operator of the library is needed only with a class of its parameters.
    fn function(&self, decl: &Decl, function: &Function) -> Condition {
        let (outline, name) = (self.outline, &decl.name);
        if name.kind != NameKind::Operator || name.qualifier != Qualifier::None {
            return self.by_name(decl);
        }
        if !self.is_the_librarys(decl) || matches!(name.sym, sym::NEW | sym::DELETE) {
            return Condition::Always;
        }
        if name.sym == sym::OPERATOR {
            let cursor = outline.cursor(decl.context, name.at);
            let joined =
                outline.unit.sources.names.get(cursor.sym_at(name.at + 1)).get(2..).filter(|suffix| !suffix.is_empty());
            let suffix =
                joined.map_or(Some(cursor.sym_at(name.at + 2)), |suffix| outline.unit.sources.names.find(suffix));
            return suffix.map_or(Condition::Always, Condition::Literal);
        }
        let mut any: Names = smallvec![name.sym];
        for parameter in function.typed.signature().iter().flat_map(|signature| &signature.parameters) {
            let BaseType::Named(ty) = &parameter.typed.specifiers.base else { continue };
            let is_parameter =
                outline.tree.scopes.meaning(decl.context, ty.qualifier, ty.sym).contains(Meaning::PARAMETER);
            match (is_parameter, self.is_class(ty.sym)) {
                (false, true) => any.push(ty.sym),
                // An alias, which may stand for any class.
                (false, false) if self.outline.may_name_class(ty.sym) => return Condition::Always,
                _ => {}
            }
        }
        if any.len() > 1 { Condition::Names { any, all: Names::new() } } else { Condition::Always }
    }
}
