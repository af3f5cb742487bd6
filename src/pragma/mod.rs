//! The pragma engine: one registry for `#pragma` and `_Pragma`.
//!
//! A pragma's leading names walk down nested namespaces to a [`Handler`], which sees the rest as
//! operands and acts through a [`Context`]. A pragma with no handler passes through untouched.
//! Handlers keep nothing themselves: whatever outlives a pragma is plain data in [`State`].

mod force;
mod standard;

use std::rc::Rc;

pub use force::ForceState;
use hashbrown::HashMap;

use crate::diag::Diagnostic;
use crate::lex::{Kind, Token};
use crate::source::{Interner, Loc, Symbol};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub force: ForceState,
}

/// What becomes of a pragma after its handler has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It has done its work and leaves no trace.
    Consumed,
    /// hdpp applies it: `hdpp pp` shows it, as g++ would, but nvcc does not get it.
    Applied,
    /// It goes to the compiler as written.
    Passed,
    /// It goes to the compiler with its operands macro-expanded.
    PassedExpanded,
}

/// A handler's view of the pragma at hand and of the preprocessor.
pub trait Context {
    /// Where the pragma starts.
    fn loc(&self) -> Loc;
    fn operands(&self) -> &[Token];
    fn expanded_operands(&mut self) -> Vec<Token>;
    fn names(&mut self) -> &mut Interner;
    fn state(&mut self) -> &mut State;
    fn report(&mut self, diagnostic: Diagnostic);
    fn push_macro(&mut self, name: Symbol);
    fn pop_macro(&mut self, name: Symbol);
    fn poison(&mut self, name: Symbol);
    /// Never include the current file again.
    fn include_once(&mut self);
    /// Treat the rest of the current file as a system header.
    fn enter_system_header(&mut self);
}

pub trait Handler {
    fn handle(&self, pragma: &mut dyn Context) -> Outcome;
}

impl<F: Fn(&mut dyn Context) -> Outcome> Handler for F {
    fn handle(&self, pragma: &mut dyn Context) -> Outcome {
        self(pragma)
    }
}

/// A namespace of pragmas. Its own handler, if any, takes the names that it does not list.
#[derive(Default)]
pub struct Registry {
    handler: Option<Rc<dyn Handler>>,
    children: HashMap<Symbol, Registry>,
}

/// Which of the optional built-in pragmas are in effect.
#[derive(Clone, Copy, Debug, Default)]
pub struct Modes {
    pub cuda: bool,
    pub clang: bool,
    pub openmp: bool,
    pub openacc: bool,
}

impl Registry {
    pub fn with_builtins(modes: Modes, names: &mut Interner) -> Self {
        let mut registry = Self::default();
        standard::register(&mut registry, modes, names);
        if modes.cuda {
            registry.add("clang force_cuda_host_device", Rc::new(force::handle), names);
        }
        registry
    }

    /// Registers a handler under names separated by spaces. False if they already have one.
    pub fn add(&mut self, path: &str, handler: Rc<dyn Handler>, names: &mut Interner) -> bool {
        let path = path.split_whitespace().map(|name| names.intern(name.as_bytes()));
        let node = path.fold(self, |node, name| node.children.entry(name).or_default());
        let free = node.handler.is_none();
        node.handler.get_or_insert(handler);
        free
    }

    /// The handler with the longest name that starts `tokens`, and that name's length.
    pub fn find(&self, tokens: &[Token]) -> Option<(Rc<dyn Handler>, usize)> {
        let child =
            tokens.first().filter(|token| token.kind == Kind::Identifier).and_then(|name| self.children.get(&name.sym));
        let deeper = child.and_then(|child| child.find(&tokens[1..])).map(|(handler, length)| (handler, length + 1));
        deeper.or_else(|| Some((self.handler.clone()?, 0)))
    }
}
