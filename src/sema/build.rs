//! Making types, scopes, entities and expressions in the arena.

use std::cell::Cell;

use super::prelude::*;

/// In the order of their discriminants.
pub(super) const FUNDAMENTALS: [Fundamental; 25] = {
    use Fundamental::*;
    [
        Bool,
        Char,
        SignedChar,
        UnsignedChar,
        Char8,
        Short,
        UnsignedShort,
        Char16,
        WideChar,
        Char32,
        Int,
        UnsignedInt,
        Long,
        UnsignedLong,
        LongLong,
        UnsignedLongLong,
        Int128,
        UnsignedInt128,
        Float16,
        Float,
        Double,
        LongDouble,
        Float128,
        Void,
        NullPointer,
    ]
};

impl<'a> Sema<'a> {
    pub(super) fn alloc<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    pub(super) fn slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(values)
    }

    pub(super) fn intern(&self, kind: Type<'a>) -> Ty<'a> {
        let node = self.tables.types.get_or(kind, || self.alloc(TypeNode { kind, is_dependent: kind.is_dependent() }));
        Ty { node, cv: Cv::empty() }
    }

    pub(super) fn ty(&self, fundamental: Fundamental) -> Ty<'a> {
        self.fundamentals[fundamental as usize]
    }

    pub(super) fn void(&self) -> Ty<'a> {
        self.ty(Fundamental::Void)
    }

    pub(super) fn bool(&self) -> Ty<'a> {
        self.ty(Fundamental::Bool)
    }

    pub(super) fn int(&self) -> Ty<'a> {
        self.ty(Fundamental::Int)
    }

    pub(super) fn size_t(&self) -> Ty<'a> {
        self.ty(Fundamental::UnsignedLong)
    }

    pub(super) fn ptrdiff_t(&self) -> Ty<'a> {
        self.ty(Fundamental::Long)
    }

    pub(super) fn untyped(&self) -> Ty<'a> {
        self.intern(Type::Untyped)
    }

    pub fn class_type(&self, class: &'a Class<'a>) -> Ty<'a> {
        self.intern(Type::Class(class))
    }

    pub(super) fn pointer(&self, pointee: Ty<'a>) -> Ty<'a> {
        self.intern(Type::Pointer(pointee))
    }

    /// References collapse ([dcl.ref]).
    pub(super) fn lvalue_reference(&self, referent: Ty<'a>) -> Ty<'a> {
        self.intern(Type::LvalueReference(referent.non_reference()))
    }

    pub(super) fn rvalue_reference(&self, referent: Ty<'a>) -> Ty<'a> {
        if referent.is_reference() { referent } else { self.intern(Type::RvalueReference(referent)) }
    }

    pub(super) fn array(&self, element: Ty<'a>, bound: Bound<'a>) -> Ty<'a> {
        self.intern(Type::Array(element.unqualified(), bound)).with(element.cv)
    }

    /// An array or function as a pointer; any other type as it is.
    pub(super) fn adjusted(&self, ty: Ty<'a>) -> Ty<'a> {
        match ty.element() {
            Some(element) => self.pointer(element),
            None if ty.is_function() => self.pointer(ty),
            None => ty,
        }
    }

    /// As when it is passed by value.
    pub(super) fn decayed(&self, ty: Ty<'a>) -> Ty<'a> {
        self.adjusted(ty.non_reference()).unqualified()
    }

    pub(super) fn signature(&self, result: Ty<'a>, parameters: &[Ty<'a>]) -> Signature<'a> {
        let parameters = self.slice(parameters);
        Signature {
            result,
            parameters,
            variadic: false,
            cv: Cv::empty(),
            ref_qualifier: RefQualifier::None,
            noexcept: Noexcept::No,
        }
    }

    pub(super) fn scope(&self, parent: Env<'a>, kind: ScopeKind<'a>) -> Env<'a> {
        Scope::new(Some(parent), kind, self.arena)
    }

    pub(super) fn with_local(&self, parent: Env<'a>, name: Symbol, entity: Entity<'a>) -> Env<'a> {
        if name == sym::EMPTY {
            parent
        } else {
            self.scope(parent, ScopeKind::Local(Key::Identifier(name), entity.into()))
        }
    }

    pub(super) fn namespace_env(&self, id: NamespaceId) -> Env<'a> {
        self.tables.namespaces.get_or(id, || {
            let parent = self.syntax.namespace(id).parent.unwrap_or_default();
            self.scope(self.namespace_env(parent), ScopeKind::Namespace(id))
        })
    }

    pub(super) fn new_class(
        &self,
        name: Symbol,
        at: At,
        home: Home<'a>,
        env: Env<'a>,
        origin: ClassOrigin<'a>,
    ) -> &'a Class<'a> {
        let has_dependent_arguments =
            matches!(origin, ClassOrigin::Specialization(_, arguments) if Arg::Pack(arguments).is_dependent());
        self.alloc(Class {
            name,
            at,
            home,
            env,
            origin,
            is_dependent: has_dependent_arguments || home.class().is_some_and(|class| class.is_dependent),
            definition: Memo::default(),
            fields: Memo::default(),
            constructors: Memo::default(),
            conversions: Memo::default(),
            associated: Memo::default(),
            is_polymorphic: Memo::default(),
            layout: Memo::default(),
        })
    }

    pub(super) fn new_function(
        &self,
        key: Key,
        at: At,
        home: Home<'a>,
        origin: FunctionOrigin<'a>,
        site: Option<Site<'a>>,
        env: Env<'a>,
    ) -> &'a Function<'a> {
        let depth = if let Caller::Function(caller) = self.caller() { caller.depth + 1 } else { 0 };
        self.alloc(Function {
            key,
            at,
            home,
            origin,
            site,
            env,
            depth,
            first: Memo::default(),
            sites: Memo::default(),
            prototype: Memo::default(),
            deduced: Cell::new(None),
            noexcept: Memo::default(),
            is_deleted: Memo::default(),
            is_trivial: Memo::default(),
            definition: Memo::default(),
            body: Memo::default(),
        })
    }

    /// A function that no source declares.
    pub(super) fn invent_function(
        &self,
        key: Key,
        at: At,
        home: Home<'a>,
        origin: FunctionOrigin<'a>,
        env: Env<'a>,
        signature: Signature<'a>,
    ) -> &'a Function<'a> {
        let function = self.new_function(key, at, home, origin, None, env);
        let parameters: List<_> = signature
            .parameters
            .iter()
            .map(|&ty| self.invent_variable(sym::EMPTY, at, Storage::Parameter, env, ty, None))
            .collect();
        let positions: List<_> = (0..parameters.len()).collect();
        function.prototype.set(self.alloc(Prototype {
            signature,
            parameters: self.slice(&parameters),
            positions: self.slice(&positions),
            env,
        }));
        function
    }

    pub(super) fn new_variable(
        &self,
        syntax: &'a ast::Variable<'a>,
        home: Home<'a>,
        storage: Storage,
        env: Env<'a>,
        arguments: Option<Args<'a>>,
    ) -> &'a Variable<'a> {
        let (name, at) = (syntax.name.identifier().unwrap_or(sym::EMPTY), syntax.name.at);
        self.alloc(Variable {
            name,
            at,
            home,
            storage,
            syntax: Some(syntax),
            written: Cell::new(Some(syntax.ty)),
            env: Cell::new(env),
            arguments,
            ty: Memo::default(),
            initializer: Memo::default(),
        })
    }

    /// A local variable whose type and initializer are known.
    pub(super) fn invent_variable(
        &self,
        name: Symbol,
        at: At,
        storage: Storage,
        env: Env<'a>,
        ty: Ty<'a>,
        initializer: Option<&'a Expr<'a>>,
    ) -> &'a Variable<'a> {
        let variable = self.alloc(Variable {
            name,
            at,
            home: Home::Block,
            storage,
            syntax: None,
            written: Cell::new(None),
            env: Cell::new(env),
            arguments: None,
            ty: Memo::default(),
            initializer: Memo::default(),
        });
        variable.ty.set(ty);
        variable.initializer.set(initializer);
        variable
    }

    pub(super) fn node(&self, kind: ExprKind<'a>, ty: Ty<'a>, category: Category, at: At) -> &'a Expr<'a> {
        self.alloc(Expr { kind, ty, category, at, start: at, syntax: None })
    }

    /// Only a class or an array keeps its qualifiers as a prvalue ([expr.type]).
    pub(super) fn prvalue(&self, kind: ExprKind<'a>, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        self.node(kind, if ty.is_class() || ty.is_array() { ty } else { ty.unqualified() }, Category::Prvalue, at)
    }

    pub(super) fn lvalue(&self, kind: ExprKind<'a>, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        self.node(kind, ty.non_reference(), Category::Lvalue, at)
    }

    /// An expression like the call of a function that returns `ty`.
    pub(super) fn result(&self, kind: ExprKind<'a>, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        match *ty.kind() {
            Type::RvalueReference(referent) if !referent.is_function() => {
                self.node(kind, referent, Category::Xvalue, at)
            }
            Type::LvalueReference(_) | Type::RvalueReference(_) => self.lvalue(kind, ty, at),
            _ => self.prvalue(kind, ty, at),
        }
    }

    /// Some expression for which `decltype((…))` is `ty`.
    pub(super) fn stand_in(&self, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        self.result(ExprKind::Runtime(&[]), ty, at)
    }

    pub(super) fn integer(&self, value: i128, ty: Ty<'a>, at: At) -> &'a Expr<'a> {
        self.prvalue(ExprKind::Constant(Constant::Integer(value)), ty, at)
    }

    pub(super) fn truth(&self, value: bool, at: At) -> &'a Expr<'a> {
        self.integer(value.into(), self.bool(), at)
    }

    pub(super) fn integer_argument(&self, value: i128, ty: Ty<'a>) -> Arg<'a> {
        Arg::Value(self.alloc(Constant::Integer(value)), ty)
    }
}
