//! C++20 semantics, on demand: lookup, types, conversions, templates, overload resolution and constants.
//!
//! Every query starts from one function or variable and reads only the declarations that it needs. A template
//! is never rewritten: its syntax is read again in a scope that binds its parameters, and lookup keeps the two
//! phases apart by comparing token positions. Knows nothing of CUDA, which comes in through [`Policy`].
//!
//! Invariant: a query succeeds, is ill-formed, or is undecided with a reason. Only ill-formedness is ever
//! recovered from, so a gap in this module cannot change which overload wins.

mod build;
mod class;
mod constant;
mod conversion;
mod declare;
mod expr;
mod init;
mod lookup;
pub mod model;
pub mod overload;
mod print;
pub mod roots;
mod statement;
mod template;
pub mod uses;

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use bumpalo::Bump;
use hashbrown::HashMap;
use model::*;
pub use overload::Policy;

use crate::source::Symbol;
use crate::syntax::ast::{self, At, Key};
use crate::syntax::{NamespaceId, Syntax};

/// What most modules here need.
mod prelude {
    pub(super) use smallvec::{SmallVec, smallvec};

    pub(super) use super::model::*;
    pub(super) use super::{Context, List, Sema};
    pub(super) use crate::source::{Symbol, sym};
    pub(super) use crate::syntax::NamespaceId;
    pub(super) use crate::syntax::ast::{self, Access, At, Key, Operator, Specifier};
}

/// How deep queries may nest. A level of a recursive template takes up to four.
const MAX_DEPTH: u32 = 8192;
const DEEP: u32 = 256;
/// How many instantiations may lead to another.
const MAX_INSTANTIATION_DEPTH: u32 = 1024;
/// How many queries one unit may make.
const MAX_STEPS: u64 = 5_000_000;

type List<T> = smallvec::SmallVec<[T; 4]>;

pub struct Sema<'a> {
    pub syntax: Syntax<'a>,
    arena: &'a Bump,
    policy: &'a dyn Policy,
    /// The value of `__cplusplus`.
    pub standard: u32,
    pub checks_assertions: Cell<bool>,
    context: Cell<Context<'a>>,
    depth: Cell<u32>,
    /// How many specializations there were when the queries now running began to nest deeply.
    specializations_before: Cell<usize>,
    steps: Cell<u64>,
    fundamentals: Vec<Ty<'a>>,
    tables: Tables<'a>,
    constants: constant::Store<'a>,
    journal: overload::Journal<'a>,
    attributed_fields: RefCell<Vec<&'a Field<'a>>>,
    loop_faults: RefCell<Vec<model::LoopFault>>,
    deduced_arguments: RefCell<Vec<(ast::Span, Ty<'a>)>>,
}

/// Where the code being checked stands.
#[derive(Clone, Copy)]
struct Context<'a> {
    caller: Caller<'a>,
    /// Whose access to members counts.
    scope: Env<'a>,
    /// An error here is a substitution failure. Only then is access checked: elsewhere it changes no answer.
    is_tentative: bool,
}

/// Results by their queries.
struct Table<K, V>(RefCell<HashMap<K, V>>);

#[derive(Default)]
struct Tables<'a> {
    types: Table<Type<'a>, &'a TypeNode<'a>>,
    namespaces: Table<NamespaceId, Env<'a>>,
    /// What using-directives bring into a namespace, and from which token on.
    nominated: Table<NamespaceId, &'a [(NamespaceId, At)]>,
    /// A class's member declarations, by the start of its body. All its instantiations share them.
    member_index: Table<At, &'a [(Key, &'a ast::Declaration<'a>)]>,
    entities: Table<(Home<'a>, Key), &'a [Declared<'a>]>,
    peers: Table<(Home<'a>, Key, &'a [Ty<'a>]), &'a [Declared<'a>]>,
    members: Table<(&'a Class<'a>, Key), &'a [Declared<'a>]>,
    friends: Table<(&'a Class<'a>, Key), &'a [&'a Function<'a>]>,
    out_of_line: Table<(Home<'a>, Key), &'a [Site<'a>]>,
    /// Unnamed classes and enumerations, by their token and the class or function around them.
    unnamed: Table<(At, Option<Env<'a>>), Entity<'a>>,
    /// The names and indices of an enumeration's enumerators, sorted, by its token.
    enumerators: Table<At, &'a [(Symbol, usize)]>,
    /// The scope that a structured binding outside a block would leave in one, by its token.
    bindings: Table<At, (&'a Variable<'a>, Env<'a>)>,
    /// Classes that only an elaborated type specifier declares.
    elaborated: Table<Symbol, &'a Class<'a>>,
    specializations: Table<(&'a Template<'a>, Args<'a>), Answer<Entity<'a>>>,
    /// Template-ids by the arguments that are written, before defaults are added.
    template_ids: Table<(&'a Template<'a>, Args<'a>), Answer<Entity<'a>>>,
    substitutions: Table<(&'a Function<'a>, Args<'a>), Answer<&'a Function<'a>>>,
    inherited: Table<(&'a Class<'a>, &'a Function<'a>), &'a Function<'a>>,
    /// The members whose access has made a substitution fail, by the token of their name.
    denied: Table<At, ()>,
    /// Templates that have passed the limit of depth, by the token of their name.
    runaways: Table<At, ()>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Copy> Table<K, V> {
    fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).copied()
    }

    fn len(&self) -> usize {
        self.0.borrow().len()
    }

    fn insert(&self, key: K, value: V) -> V {
        self.0.borrow_mut().insert(key, value);
        value
    }

    /// If `make` itself fills the entry, that value stays.
    fn get_or(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = make();
            *self.0.borrow_mut().entry(key).or_insert(value)
        })
    }

    fn get_or_try(&self, key: K, make: impl FnOnce() -> Answer<V>) -> Answer<V> {
        self.get(&key).map_or_else(|| make().map(|value| *self.0.borrow_mut().entry(key).or_insert(value)), Ok)
    }
}

impl<'a> Sema<'a> {
    pub fn new(syntax: Syntax<'a>, arena: &'a Bump, policy: &'a dyn Policy, standard: u32) -> Self {
        let global = Scope::new(None, ScopeKind::Namespace(NamespaceId::default()), arena);
        let mut sema = Self {
            syntax,
            arena,
            policy,
            standard,
            checks_assertions: Cell::new(false),
            context: Cell::new(Context { caller: Caller::None, scope: global, is_tentative: false }),
            depth: Cell::new(0),
            specializations_before: Cell::new(0),
            steps: Cell::new(0),
            fundamentals: Vec::new(),
            tables: Tables::default(),
            constants: constant::Store::default(),
            journal: overload::Journal::default(),
            attributed_fields: RefCell::default(),
            loop_faults: RefCell::default(),
            deduced_arguments: RefCell::default(),
        };
        sema.tables.namespaces.insert(NamespaceId::default(), global);
        sema.fundamentals =
            build::FUNDAMENTALS.iter().map(|&fundamental| sema.intern(Type::Fundamental(fundamental))).collect();
        sema
    }

    /// Runs one level of a recursion, within the limits.
    fn nested<T>(&self, at: At, work: impl FnOnce() -> Answer<T>) -> Answer<T> {
        self.syntax.unit.unwind_if_stale();
        let specializations = || self.tables.specializations.len() + self.tables.substitutions.len();
        match self.depth.get() {
            DEEP => self.specializations_before.set(specializations()),
            MAX_DEPTH if specializations() - self.specializations_before.get() > MAX_INSTANTIATION_DEPTH as usize => {
                return runaway(at, "templates nest past the limit");
            }
            MAX_DEPTH => return undecided(at, "templates or expressions nest past the limit"),
            _ => {}
        }
        if self.steps.replace(self.steps.get() + 1) >= MAX_STEPS {
            return undecided(at, "the unit has passed the limit of steps");
        }
        self.depth.set(self.depth.get() + 1);
        let answer = crate::with_stack(work);
        self.depth.set(self.depth.get() - 1);
        answer
    }

    /// The value of `memo`. The first call works it out.
    fn memo<T: Copy>(&self, memo: &Memo<T>, at: At, work: impl FnOnce() -> Answer<T>) -> Answer<T> {
        match memo.0.get() {
            Progress::Done(answer) => answer,
            Progress::Running => Err(Fail { kind: FailKind::Circular, why: "its meaning depends on itself", at }),
            Progress::Unasked => {
                memo.0.set(Progress::Running);
                let answer = self.nested(at, work);
                let is_circular = matches!(answer, Err(Fail { kind: FailKind::Circular, .. }));
                memo.0.set(if is_circular { Progress::Unasked } else { Progress::Done(answer) });
                answer
            }
        }
    }

    fn within<T>(&self, context: Context<'a>, work: impl FnOnce() -> T) -> T {
        let outer = self.context.replace(context);
        let result = work();
        self.context.set(outer);
        result
    }

    /// Reads a declaration in its own context, which is not the immediate one of any substitution.
    fn apart<T>(&self, caller: Caller<'a>, scope: Env<'a>, work: impl FnOnce() -> Answer<T>) -> Answer<T> {
        self.within(Context { caller, scope, is_tentative: false }, work).hard()
    }

    /// Substitutes. The caller decides what it means if that is ill-formed.
    fn tentatively<T>(&self, caller: Caller<'a>, scope: Env<'a>, work: impl FnOnce() -> Answer<T>) -> Answer<T> {
        self.within(Context { caller, scope, is_tentative: true }, work)
    }

    fn caller(&self) -> Caller<'a> {
        self.context.get().caller
    }

    fn is_cxx20(&self) -> bool {
        self.standard > 201703
    }

    /// The spelling of the token at `at`.
    pub fn spelling(&self, at: At) -> &'a [u8] {
        let unit = self.syntax.unit;
        unit.tokens.get(at as usize).map_or(b"", |token| unit.sources.names.get(token.sym))
    }

    /// The spelling of a name. An invented one has none.
    pub fn text(&self, name: Symbol) -> &'a [u8] {
        if ast::is_invented(name) { b"" } else { self.syntax.unit.sources.names.get(name) }
    }

    /// The symbol with this spelling, if the unit has it.
    fn symbol(&self, text: &str) -> Option<Symbol> {
        self.syntax.unit.sources.names.find(text.as_bytes())
    }
}
