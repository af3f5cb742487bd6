//! When a declaration is needed, by its kind and its name. In doubt, that is always.

use smallvec::{SmallVec, smallvec};

use super::Cut;
use super::facts::{Clause, Fact};
use super::items::{Item, ItemId, is_definition, is_lost, is_type, parameters};
use crate::cuda::{Side, Target, attribute_name};
use crate::lex::Kind;
use crate::outline::{BaseType, Body, Decl, DeclKind, Function, Meaning, NameKind, Qualifier, Specifier};
use crate::outline::{Templated, Variable};
use crate::source::{Owner, sym};

pub const INLINE: Specifier = Specifier::INLINE.union(Specifier::CONSTEXPR).union(Specifier::CONSTEVAL);

/// Both clauses have to hold. An empty one does.
#[derive(Default)]
pub struct Condition(pub [Clause; 2]);

impl Condition {
    fn any(clause: Clause) -> Option<Self> {
        Some(Self([clause, Clause::new()]))
    }
}

impl Cut<'_> {
    /// None if it is needed whenever what holds it is.
    pub fn condition(&self, id: ItemId, side: Side) -> Option<Condition> {
        let item = &self.items[id];
        let of =
            |decl| if item.parent.is_some() { self.of_member(item, decl) } else { self.of_outer(item, decl, side) };
        match item.decls[..] {
            [decl] => of(decl),
            _ if item.parent.is_some() => None,
            _ => {
                let named = item.decls.iter().filter(|decl| !self.is_unnamed_type(decl));
                let first = |decl| Some(of(decl)?.0.into_iter().next()?).filter(|clause: &Clause| !clause.is_empty());
                Condition::any(named.copied().map(first).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
            }
        }
    }

    fn is_unnamed_type(&self, decl: &Decl) -> bool {
        decl.name.kind == NameKind::Anonymous && is_type(decl)
    }

    /// `friend class X;` matters only once `X` is declared.
    fn of_friend_class(&self, decl: &Decl) -> Option<Condition> {
        let [.., friend, key, name, _] = self.index.unit.tokens[decl.tokens.start as usize..decl.tokens.end as usize]
        else {
            return None;
        };
        let is_member_type = |other: &Decl| {
            !self.is_namespace(other.scope) && matches!(other.kind, DeclKind::Class(_) | DeclKind::Alias(_))
        };
        let is_friend = friend.sym == sym::FRIEND && matches!(key.sym, sym::CLASS | sym::STRUCT);
        let is_outer = is_friend && !self.index.declarations_named(name.sym).any(is_member_type);
        Condition::any(smallvec![Fact::Declared(name.sym)]).filter(|_| is_outer)
    }

    /// An object's operators need the object, which an unused constant does not give.
    fn of_operator(&self, item: &Item, decl: &Decl) -> Option<Condition> {
        let &[class] = self.items[item.parent?].decls else { return None };
        let is_plain = decl.function().is_some_and(|own| !own.typed.has(Specifier::VIRTUAL | Specifier::OVERRIDE))
            && !matches!(decl.name.sym, sym::EQUAL | sym::NEW | sym::DELETE | sym::AMP)
            && matches!(&class.kind, DeclKind::Class(own) if own.bases.is_empty());
        Condition::any(smallvec![self.naming(class), Fact::In(decl.scope, sym::THIS), self.naming(decl)])
            .filter(|_| is_plain)
    }

    /// Whether it defines a constant with no operator, as `constexpr tag_t tag{};` does.
    pub fn is_plain_constant(&self, item: &Item) -> bool {
        let &[decl] = item.decls else { return false };
        let Some(Variable { typed, initializer }) = decl.variable() else { return false };
        let tokens = initializer.clone().unwrap_or_default().map(|at| &self.index.unit.tokens[at as usize]);
        let punctuators =
            tokens.filter(|token| token.kind == Kind::Punctuator && !matches!(token.sym, sym::SCOPE | sym::EQUAL));
        let brackets: SmallVec<[_; 4]> = punctuators.map(|token| token.sym).take(3).collect();
        // No operator is called on the way.
        let is_empty = initializer.as_ref().is_none_or(|own| {
            let before_last = &self.index.unit.tokens[own.end as usize - 2];
            matches!(before_last.sym, sym::L_BRACE | sym::L_PAREN) || before_last.kind == Kind::Number
        });
        item.parent.is_none()
            && !item.is_templated
            && typed.has(Specifier::CONSTEXPR)
            && decl.name.qualifier == Qualifier::None
            && brackets.len() <= 2
            && is_empty
            && !typed
                .specifiers
                .tokens
                .clone()
                .any(|at| matches!(self.index.unit.tokens[at as usize].sym, sym::LESS | sym::DECLTYPE))
    }

    fn of_member(&self, item: &Item, decl: &Decl) -> Option<Condition> {
        let name = decl.name.sym;
        let only_gated = || (decl.template == Templated::Template).then(Condition::default);
        match decl.name.kind {
            _ if decl.name.qualifier != Qualifier::None => return None,
            NameKind::Anonymous if matches!(decl.kind, DeclKind::Other) => return self.of_friend_class(decl),
            NameKind::Operator => return self.of_operator(item, decl).or_else(only_gated),
            NameKind::Constructor => return only_gated(),
            NameKind::Identifier => {}
            _ => return None,
        }
        let is_idle = match &decl.kind {
            DeclKind::Function(function) if function.typed.has(Specifier::FRIEND) => {
                let namespace = self.lookup.around(decl.scope).find(|&scope| self.is_namespace(scope))?;
                let clause = smallvec![Fact::In(namespace, name), Fact::Called(name), Fact::Declared(name)];
                return Condition::any(clause).filter(|_| !self.is_emitted_kernel(item, function));
            }
            // One that overrides without saying so is named by the function that it overrides.
            DeclKind::Function(function) => !function.typed.has(Specifier::VIRTUAL | Specifier::OVERRIDE),
            DeclKind::Variable(variable) => variable.typed.has(Specifier::STATIC) && !is_member_definition(variable),
            DeclKind::Alias(_) | DeclKind::Class(_) => true,
            _ => false,
        };
        Condition::any(smallvec![Fact::In(decl.scope, name), Fact::Member(name)]).filter(|_| is_idle)
    }

    fn of_outer(&self, item: &Item, decl: &Decl, side: Side) -> Option<Condition> {
        let (home, name) = (self.lookup.merged(decl.scope), decl.name.sym);
        let is_lazy = item.is_templated || decl.template == Templated::Instantiation;
        let is_idle = match &decl.kind {
            _ if is_lost(decl) => false,
            _ if self.is_instantiation_definition(decl) => false,
            // The outline has taken another class for its own.
            DeclKind::Function(_)
                if is_definition(decl) && !self.is_namespace(home) && !self.is_declared_in_class(decl) =>
            {
                false
            }
            DeclKind::Class(_) | DeclKind::Variable(_) if self.is_of_another_namespace(decl) => false,
            DeclKind::Function(function) => is_lazy || !self.is_emitted(item, decl, function),
            DeclKind::Variable(variable) => is_lazy || !self.is_stored(decl, variable, side),
            DeclKind::Using => {
                let second = self.index.unit.tokens[decl.tokens.start as usize + 1].sym;
                !matches!(second, sym::NAMESPACE | sym::ENUM)
            }
            DeclKind::Namespace | DeclKind::NamespaceAlias | DeclKind::Other | DeclKind::Opaque => false,
            _ => decl.name.kind != NameKind::Anonymous,
        };
        let (named, entered) = (Fact::In(home, name), Fact::Entered(home));
        let has_c_linkage = || self.index.tree.has_c_linkage(decl.name.at, &self.index.unit.sources.names);
        match (decl.name.kind, &decl.kind) {
            _ if !is_idle => None,
            (NameKind::Identifier, _) if !self.is_namespace(home) => {
                Some(Condition([smallvec![entered], smallvec![named, Fact::Member(name)]]))
            }
            (NameKind::Operator, _) if !self.is_namespace(home) => {
                Some(Condition([smallvec![entered], smallvec![named]]))
            }
            _ if !self.is_namespace(home) => Condition::any(smallvec![entered]),
            (NameKind::Operator, _) if name == sym::OPERATOR => {
                Condition::any(smallvec![Fact::Suffix(self.lookup.suffix(decl)?)])
            }
            (NameKind::Operator, _) if matches!(name, sym::NEW | sym::DELETE) => None,
            (NameKind::Operator, _) => Condition::any(smallvec![named, entered]),
            // It is one entity in all namespaces.
            (_, DeclKind::Function(_) | DeclKind::Variable(_)) if has_c_linkage() => {
                Condition::any(smallvec![named, Fact::Called(name), Fact::Declared(name)])
            }
            (_, DeclKind::Function(_) | DeclKind::Using) => {
                let shelved = Fact::Shelved(home, name);
                Some(Condition([smallvec![named, shelved, Fact::Called(name)], smallvec![named, shelved, entered]]))
            }
            _ => Condition::any(smallvec![named, Fact::Shelved(home, name)]),
        }
    }

    /// Whether it specializes or defines something that only a using-declaration or a using-directive has brought here.
    fn is_of_another_namespace(&self, decl: &Decl) -> bool {
        let refers_back = |own: &Decl| {
            own.name.qualifier != Qualifier::None
                || self.index.unit.tokens.get(own.name.at as usize + 1).is_some_and(|next| next.sym == sym::LESS)
        };
        let is_primary = |own: &Decl| self.naming(own) == self.naming(decl) && !refers_back(own);
        self.is_namespace(decl.scope)
            && refers_back(decl)
            && !self.index.declarations_named(decl.name.sym).any(is_primary)
    }

    /// An explicit instantiation that is not `extern`.
    pub fn is_instantiation_definition(&self, decl: &Decl) -> bool {
        let head = (decl.tokens.start..decl.name.at).map(|at| self.index.unit.tokens[at as usize].sym);
        decl.template == Templated::Instantiation
            && !head.take_while(|&word| word != sym::TEMPLATE).any(|word| word == sym::EXTERN)
    }

    fn is_emitted_kernel(&self, item: &Item, function: &Function) -> bool {
        let is_kernel = Target::written(&function.typed, self.index.unit).contains(Target::GLOBAL);
        is_kernel && !item.is_templated && function.body != Body::None
    }

    /// Whether a function that is no template gets into the object though nothing calls it.
    fn is_emitted(&self, item: &Item, decl: &Decl, function: &Function) -> bool {
        let typed = &function.typed;
        match function.body {
            Body::None => self.may_be_variable(decl, function),
            Body::Deleted => false,
            _ => {
                let is_gnu = typed.attributes().any(|at| attribute_name(self.index.unit, at) == b"gnu_inline");
                !typed.has(INLINE) && !self.is_declared_inline(decl)
                    || self.may_be_key_function(decl)
                    || is_gnu && !typed.has(Specifier::EXTERN | Specifier::STATIC)
                    || self.is_emitted_kernel(item, function)
            }
        }
    }

    /// The declarations in its class that this definition of a member may go with.
    fn declarations_in_class(&self, decl: &Decl) -> impl Iterator<Item = &Function> {
        let members = self.index.members(decl.scope).iter().map(|&id| &self.index.tree.decls[id]);
        let name = (decl.name.kind, decl.name.sym, Qualifier::None);
        let namesakes = members.filter(move |own| (own.name.kind, own.name.sym, own.name.qualifier) == name);
        namesakes.filter_map(Decl::function).filter(|own| own.body == Body::None)
    }

    fn is_declared_in_class(&self, decl: &Decl) -> bool {
        decl.template == Templated::Specialization || self.declarations_in_class(decl).next().is_some()
    }

    fn is_declared_inline(&self, decl: &Decl) -> bool {
        let mut declarations = self.declarations_in_class(decl).peekable();
        decl.template == Templated::No && declarations.peek().is_some() && declarations.all(|own| own.typed.has(INLINE))
    }

    /// The unit that defines a class's first virtual function that is not inline there gets its virtual table.
    fn may_be_key_function(&self, decl: &Decl) -> bool {
        let is_virtual = |function: &Function| function.typed.has(Specifier::VIRTUAL | Specifier::OVERRIDE);
        let may_override = || {
            self.lookup.has_bases(decl.scope)
                && (decl.name.kind != NameKind::Identifier && decl.name.kind != NameKind::Constructor
                    || self.index.declarations_named(decl.name.sym).filter_map(Decl::function).any(is_virtual))
        };
        self.declarations_in_class(decl).any(|own| !own.typed.has(INLINE) && (is_virtual(own) || may_override()))
    }

    /// `Registrar first(name);` defines a variable, if `name` is no type.
    fn may_be_variable(&self, decl: &Decl, function: &Function) -> bool {
        let may_be_value = |parameter: &Variable| match &parameter.typed.specifiers.base {
            BaseType::Named(name) if !parameter.typed.has(Specifier::CONST) => {
                let meaning = self.index.tree.scopes.anywhere(name.sym);
                meaning.contains(Meaning::VALUE) || !meaning.contains(Meaning::TYPE)
            }
            _ => false,
        };
        let parameters = parameters(decl);
        !is_definition(decl)
            && decl.name.kind == NameKind::Identifier
            && !matches!(function.typed.specifiers.base, BaseType::Void)
            && !parameters.is_empty()
            && parameters.iter().all(may_be_value)
    }

    /// Whether a variable that is no template may get into the object or the PTX though nothing names it.
    fn is_stored(&self, decl: &Decl, variable: &Variable, side: Side) -> bool {
        let typed = &variable.typed;
        if typed.has(Specifier::EXTERN) || !typed.declarator.bindings.is_empty() {
            return variable.initializer.is_some();
        }
        let is_number = matches!(typed.specifiers.base, BaseType::Arithmetic) && typed.declarator.chunks.is_empty();
        // A library may make a constant `__device__` in the device pass alone. nvcc's host code then names it.
        let may_be_registered = side == Side::Host && self.index.owner(decl) != Owner::Implementation;
        !(typed.has(Specifier::CONSTEXPR) && (is_number || typed.has(Specifier::INLINE) || side == Side::Device))
            || may_be_registered
            || decl.name.qualifier != Qualifier::None
            || Target::written(typed, self.index.unit).runs_on_device()
    }
}

/// Whether a static data member's declaration defines it, with an initializer that may have to run.
pub fn is_member_definition(variable: &Variable) -> bool {
    variable.typed.has(Specifier::INLINE) && !variable.typed.has(Specifier::CONSTEXPR)
}
