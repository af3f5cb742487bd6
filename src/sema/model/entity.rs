//! Entities ([basic.pre]). Each is its syntax and the scope to read that in; the rest is worked out on demand.

use std::cell::Cell;

use super::{Arg, Args, Body, Env, Expr, Memo, Signature, Ty};
use crate::source::Symbol;
use crate::syntax::NamespaceId;
use crate::syntax::ast::{self, Access, At, Key, Specifier};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entity<'a> {
    Namespace(NamespaceId),
    Class(&'a Class<'a>),
    /// A class's name as its own member, which can also mean its template ([temp.local]).
    Injected(&'a Class<'a>),
    Enum(&'a Enum<'a>),
    Enumerator(&'a Enum<'a>, usize),
    Alias(&'a Alias<'a>),
    /// Any template but that of a function.
    Template(&'a Template<'a>),
    Function(&'a Function<'a>),
    Variable(&'a Variable<'a>),
    /// A pack of function parameters or init-captures. One that is not expanded yet has an `Expansion` type.
    Variables(&'a [&'a Variable<'a>]),
    Field(&'a Field<'a>),
    /// What a template parameter stands for.
    Argument(Arg<'a>),
    /// Lookup replaces this with what it names.
    Using(&'a Using<'a>),
}

/// An entity as a member of a scope.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub entity: Entity<'a>,
    /// It is visible from this token on.
    pub at: At,
    pub access: Access,
    /// The class that declares it, if only by a using-declaration.
    pub class: Option<&'a Class<'a>>,
}

impl<'a> From<Entity<'a>> for Declared<'a> {
    fn from(entity: Entity<'a>) -> Self {
        Self { entity, at: 0, access: Access::Public, class: None }
    }
}

/// What an entity is a member of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home<'a> {
    Namespace(NamespaceId),
    Class(&'a Class<'a>),
    Block,
}

/// One declaration, ready to be read.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub declaration: &'a ast::Declaration<'a>,
    /// It binds the parameters of all template heads but `head`.
    pub env: Env<'a>,
    /// The entity's own template head; empty for an explicit specialization.
    pub head: Option<&'a ast::TemplateHead<'a>>,
}

impl<'a> Site<'a> {
    pub fn function(&self) -> Option<&'a ast::Function<'a>> {
        if let ast::DeclarationKind::Function(function) | ast::DeclarationKind::Guide(function) = self.declaration.kind
        {
            Some(function)
        } else {
            None
        }
    }

    pub fn variable(&self) -> Option<&'a ast::Variable<'a>> {
        if let ast::DeclarationKind::Variable(variable) = self.declaration.kind { Some(variable) } else { None }
    }

    pub fn class(&self) -> Option<&'a ast::Class<'a>> {
        if let ast::DeclarationKind::Class(class) = self.declaration.kind { Some(class) } else { None }
    }

    pub fn name(&self) -> Option<&'a ast::Name<'a>> {
        match self.declaration.kind {
            ast::DeclarationKind::Class(class) => Some(class.name),
            ast::DeclarationKind::Enum(enumeration) => Some(enumeration.name),
            ast::DeclarationKind::Variable(variable) => Some(variable.name),
            _ => Some(self.function()?.name),
        }
    }

    pub fn parameters(&self) -> &'a [ast::TemplateParameter<'a>] {
        self.head.map_or(&[], |head| head.parameters)
    }

    /// Whether it specializes or instantiates a template that is declared elsewhere.
    pub fn is_specialization(&self) -> bool {
        self.declaration.instantiation != ast::Instantiation::No
            || self.head.is_some_and(|head| head.parameters.is_empty())
            || self.name().is_some_and(|name| name.arguments.is_some())
    }
}

pub struct Class<'a> {
    /// Empty if it has none.
    pub name: Symbol,
    pub at: At,
    pub home: Home<'a>,
    /// The scope around it.
    pub env: Env<'a>,
    pub origin: ClassOrigin<'a>,
    pub is_dependent: bool,
    /// None if it is never defined.
    pub(in crate::sema) definition: Memo<Option<&'a ClassDefinition<'a>>>,
    pub(in crate::sema) fields: Memo<&'a [&'a Field<'a>]>,
    pub(in crate::sema) constructors: Memo<&'a [Declared<'a>]>,
    pub(in crate::sema) conversions: Memo<&'a [Declared<'a>]>,
    pub(in crate::sema) associated: Memo<&'a [Home<'a>]>,
    pub(in crate::sema) is_polymorphic: Memo<bool>,
    pub(in crate::sema) layout: Memo<&'a Layout<'a>>,
}

#[derive(Clone, Copy)]
pub enum ClassOrigin<'a> {
    Declared(&'a [Site<'a>]),
    /// With one argument for each parameter.
    Specialization(&'a Template<'a>, Args<'a>),
    Closure(&'a Closure<'a>),
}

pub struct Closure<'a> {
    pub syntax: &'a ast::Lambda<'a>,
    /// The lambda's call operator, as if a class declared it.
    pub(in crate::sema) call: &'a ast::Declaration<'a>,
    /// One for each field of the closure type, in order.
    pub captures: &'a [Capture<'a>],
    /// The loop whose body it is.
    pub kernel_loop: Option<&'a super::KernelLoop<'a>>,
}

#[derive(Clone, Copy)]
pub struct Capture<'a> {
    /// None for `this` and `*this`.
    pub variable: Option<&'a Variable<'a>>,
    /// A reference for a capture by reference, but a pointer for `this`.
    pub ty: Ty<'a>,
    pub initializer: &'a Expr<'a>,
}

pub struct ClassDefinition<'a> {
    /// None for a closure type.
    pub syntax: Option<&'a ast::Class<'a>>,
    /// The class's own scope.
    pub env: Env<'a>,
    /// The direct ones.
    pub bases: &'a [Base<'a>],
    pub members: &'a [ast::Declaration<'a>],
    /// The arguments of the template or partial specialization that it is instantiated from.
    pub(in crate::sema) bindings: Option<Args<'a>>,
}

#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub class: &'a Class<'a>,
    pub access: Access,
    pub is_virtual: bool,
    /// Unqualified lookup does not look into it ([temp.dep]).
    pub(in crate::sema) is_dependent: bool,
}

/// Sizes are in bytes.
pub struct Layout<'a> {
    pub size: u64,
    pub alignment: u64,
    /// What it takes as a base: without its virtual bases and, unless it is a POD, its tail padding.
    pub base_size: u64,
    /// The same, without the empty subobjects at its end.
    pub data_size: u64,
    /// How many bases and fields have moved, lest two subobjects of one type share an address.
    pub displaced: usize,
    /// Of each direct base and then each field, in bits.
    pub offsets: &'a [u64],
}

pub struct Field<'a> {
    /// Empty for an anonymous union, an unnamed bit-field and a capture.
    pub name: Symbol,
    pub at: At,
    pub class: &'a Class<'a>,
    /// Among the fields of its class.
    pub index: usize,
    pub access: Access,
    /// None for an anonymous union and a capture.
    pub syntax: Option<&'a ast::Variable<'a>>,
    pub(in crate::sema) ty: Memo<Ty<'a>>,
}

pub struct Enum<'a> {
    pub syntax: &'a ast::Enum<'a>,
    pub home: Home<'a>,
    pub env: Env<'a>,
    /// Each enumerator's value, and its type before the closing brace.
    pub(in crate::sema) values: &'a [Memo<(i128, Ty<'a>)>],
    /// How many of those are being worked out.
    pub(in crate::sema) open: Cell<u32>,
    pub(in crate::sema) underlying: Memo<Ty<'a>>,
}

pub struct Alias<'a> {
    pub at: At,
    pub(in crate::sema) syntax: &'a ast::Type<'a>,
    pub(in crate::sema) attributes: ast::Attributes<'a>,
    pub(in crate::sema) env: Env<'a>,
    pub(in crate::sema) ty: Memo<Ty<'a>>,
}

pub struct Using<'a> {
    pub(in crate::sema) site: Site<'a>,
    /// The name that it brings in. `using enum` has one entity for each.
    pub(in crate::sema) key: Key,
    pub(in crate::sema) targets: Memo<&'a [Declared<'a>]>,
}

pub struct Template<'a> {
    pub name: Symbol,
    pub at: At,
    pub kind: TemplateKind,
    pub home: Home<'a>,
    /// The declarations of the primary template in its own scope. Never empty.
    pub(in crate::sema) sites: &'a [Site<'a>],
    pub(in crate::sema) specializations: Memo<&'a [Specialization<'a>]>,
    pub(in crate::sema) guides: Memo<&'a [&'a Function<'a>]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateKind {
    Class,
    Alias,
    Variable,
    Concept,
}

/// A partial or explicit specialization of a class or variable template.
pub struct Specialization<'a> {
    pub(in crate::sema) site: Site<'a>,
    pub(in crate::sema) pattern: Memo<Args<'a>>,
}

pub struct Function<'a> {
    pub key: Key,
    /// Its name in its first declaration; for an implicit member, its class's.
    pub at: At,
    pub home: Home<'a>,
    pub origin: FunctionOrigin<'a>,
    /// Its first declaration. None if that is implicit.
    pub site: Option<Site<'a>>,
    /// Where to read that: for a specialization, with its template's parameters bound.
    pub env: Env<'a>,
    /// How many instantiations led to it.
    pub(in crate::sema) depth: u32,
    pub(in crate::sema) first: Memo<&'a Function<'a>>,
    pub(in crate::sema) sites: Memo<&'a [Site<'a>]>,
    pub(in crate::sema) prototype: Memo<&'a Prototype<'a>>,
    /// The result, once a `return` has shown it.
    pub(in crate::sema) deduced: Cell<Option<Ty<'a>>>,
    pub(in crate::sema) noexcept: Memo<bool>,
    pub(in crate::sema) is_deleted: Memo<bool>,
    pub(in crate::sema) is_trivial: Memo<bool>,
    pub(in crate::sema) definition: Memo<Option<Site<'a>>>,
    pub(in crate::sema) body: Memo<Option<&'a Body<'a>>>,
}

#[derive(Clone, Copy)]
pub enum FunctionOrigin<'a> {
    /// A function or function template.
    Declared,
    /// Of the function template, with one argument for each parameter.
    Specialization(&'a Function<'a>, Args<'a>),
    Implicit(Special),
    /// The constructor of a base, as the derived class has it ([class.inhctor.init]).
    Inherited(&'a Function<'a>),
    /// A closure type's conversion to a pointer to this function, which is its call operator.
    LambdaConversion(&'a Function<'a>),
    /// Declared by the compiler, as the global `operator new` is.
    Builtin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    DefaultConstructor,
    CopyConstructor,
    MoveConstructor,
    CopyAssignment,
    MoveAssignment,
    Destructor,
}

/// A function's type, and how its parameters came about.
pub struct Prototype<'a> {
    /// The result is `Untyped` if it is deduced; `noexcept` is left out.
    pub signature: Signature<'a>,
    /// One for each parameter of the signature, with its top-level qualifiers.
    pub parameters: &'a [&'a Variable<'a>],
    /// For each of those, the index of its declaration. The elements of a pack share one.
    pub(in crate::sema) positions: &'a [usize],
    /// The scope of the parameters.
    pub(in crate::sema) env: Env<'a>,
}

pub struct Variable<'a> {
    pub name: Symbol,
    pub at: At,
    pub home: Home<'a>,
    pub storage: Storage,
    /// None for a parameter and for what the compiler declares.
    pub syntax: Option<&'a ast::Variable<'a>>,
    /// Its type as it is written.
    pub written: Cell<Option<&'a ast::Type<'a>>>,
    pub env: Cell<Env<'a>>,
    /// For the specialization of a variable template.
    pub arguments: Option<Args<'a>>,
    pub(in crate::sema) ty: Memo<Ty<'a>>,
    pub(in crate::sema) initializer: Memo<Option<&'a Expr<'a>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Static,
    Automatic,
    Parameter,
    /// No object: a structured binding, or a member of an anonymous union. It means its initializer.
    Binding,
}

impl<'a> Home<'a> {
    pub fn class(self) -> Option<&'a Class<'a>> {
        if let Self::Class(class) = self { Some(class) } else { None }
    }
}

impl<'a> Class<'a> {
    pub fn specializes(&self) -> Option<(&'a Template<'a>, Args<'a>)> {
        if let ClassOrigin::Specialization(template, arguments) = self.origin {
            Some((template, arguments))
        } else {
            None
        }
    }

    pub fn closure(&self) -> Option<&'a Closure<'a>> {
        if let ClassOrigin::Closure(closure) = self.origin { Some(closure) } else { None }
    }

    pub fn kernel_loop(&self) -> Option<&'a super::KernelLoop<'a>> {
        self.closure()?.kernel_loop
    }

    fn first_syntax(&self) -> Option<&'a ast::Class<'a>> {
        match self.origin {
            ClassOrigin::Declared(sites) => sites.first()?.class(),
            ClassOrigin::Specialization(template, _) => template.sites[0].class(),
            ClassOrigin::Closure(_) => None,
        }
    }

    pub fn is_union(&self) -> bool {
        self.first_syntax().is_some_and(|syntax| syntax.key == ast::ClassKey::Union)
    }

    pub fn is_anonymous(&self) -> bool {
        self.first_syntax().is_some_and(|syntax| syntax.is_anonymous)
    }
}

impl Field<'_> {
    pub fn is_padding(&self) -> bool {
        self.name == crate::source::sym::EMPTY && self.syntax.is_some()
    }

    pub fn is_bit_field(&self) -> bool {
        self.syntax.is_some_and(|syntax| syntax.bit_width.is_some())
    }

    pub fn is_mutable(&self) -> bool {
        self.syntax.is_some_and(|syntax| syntax.specifiers.contains(Specifier::MUTABLE))
    }

    /// False until its type has been asked for.
    pub fn is_reference(&self) -> bool {
        self.ty.known().is_some_and(Ty::is_reference)
    }

    pub fn has_initializer(&self) -> bool {
        self.syntax.is_some_and(|syntax| !matches!(syntax.initializer, ast::Initializer::None))
    }
}

impl<'a> Function<'a> {
    pub fn syntax(&self) -> Option<&'a ast::Function<'a>> {
        self.site?.function()
    }

    pub fn class(&self) -> Option<&'a Class<'a>> {
        self.home.class()
    }

    /// Whether its first declaration has any of the specifiers.
    pub fn has(&self, any: Specifier) -> bool {
        self.syntax().is_some_and(|syntax| syntax.specifiers.intersects(any))
    }

    pub fn is_template(&self) -> bool {
        self.specializes().is_none() && self.site.is_some_and(|site| !site.parameters().is_empty())
    }

    pub fn specializes(&self) -> Option<(&'a Function<'a>, Args<'a>)> {
        if let FunctionOrigin::Specialization(template, arguments) = self.origin {
            Some((template, arguments))
        } else {
            None
        }
    }

    /// Its template, or itself if it is no specialization.
    pub fn pattern(&'a self) -> &'a Self {
        self.specializes().map_or(self, |(template, _)| template)
    }

    /// Itself and, for a lambda, the lambdas and the function that it stands in, innermost first.
    pub fn nest(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |inner| inner.class().filter(|_| inner.is_lambda())?.env.function())
    }

    /// Whether a call needs an object. A constructor's does not.
    pub fn takes_object(&self) -> bool {
        use ast::Operator::{Delete, DeleteArray, New, NewArray};
        self.class().is_some()
            && !self.has(Specifier::STATIC)
            && !matches!(
                self.key,
                Key::Constructor | Key::Guide(_) | Key::Operator(New | NewArray | Delete | DeleteArray)
            )
    }

    pub fn is_pure(&self) -> bool {
        self.syntax().is_some_and(|syntax| matches!(syntax.body, ast::FunctionBody::Pure))
    }

    /// Whether the compiler writes its body: it is implicit, or defaulted where it is first declared.
    pub fn is_defaulted(&self) -> bool {
        matches!(self.origin, FunctionOrigin::Implicit(_))
            || self.syntax().is_some_and(|syntax| matches!(syntax.body, ast::FunctionBody::Defaulted))
    }

    /// The loop whose body it is.
    pub fn kernel_loop(&self) -> Option<&'a super::KernelLoop<'a>> {
        self.class().filter(|_| self.is_lambda())?.kernel_loop()
    }

    pub fn is_lambda(&self) -> bool {
        self.key == Key::Operator(ast::Operator::Call) && self.class().is_some_and(|class| class.closure().is_some())
    }
}

impl Variable<'_> {
    pub fn has(&self, any: Specifier) -> bool {
        self.syntax.is_some_and(|syntax| syntax.specifiers.intersects(any))
    }
}
