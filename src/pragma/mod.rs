//! The pragma engine: one registry for `#pragma` and `_Pragma`.
//!
//! A pragma's leading names walk down nested namespaces to a [`Handler`], which sees the rest as
//! operands and acts through a [`Context`]. A pragma with no handler passes through untouched.
//! Built-in handlers keep nothing themselves: whatever outlives a pragma is plain data in [`State`].
//! A plugin keeps its own state, and writes it out for a snapshot.

mod abi;
mod force;
mod plugin;
mod standard;
pub mod visit;

use std::rc::Rc;

pub use force::ForceState;
use hashbrown::HashMap;
pub use plugin::Plugin;
use serde::{Deserialize, Serialize};

use crate::diag::Diagnostic;
use crate::lex::{Kind, Token};
use crate::source::{Interner, Loc, Symbol};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether `loc`, which a plugin has handed back, is a place in the source.
    fn is_valid(&self, loc: Loc) -> bool;
    /// Puts the tokens of `text` where the pragma stands, to be macro-expanded.
    fn emit(&mut self, text: &[u8]);
    /// Carries out `#define` with the rest of its line. False after an error.
    fn define(&mut self, definition: &[u8]) -> bool;
    fn undefine(&mut self, name: Symbol);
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
            registry.add("clang attribute", Rc::new(force::attribute), names);
            // The finished unit reads it back from its mark.
            registry.add("hdpp kernel for", Rc::new(|_: &mut dyn Context| Outcome::PassedExpanded), names);
            // `hdpp check` reads these back from their marks.
            for name in ["hdpp diagnostic", "hdpp host_only"] {
                registry.add(name, Rc::new(|_: &mut dyn Context| Outcome::Applied), names);
            }
        }
        registry
    }

    /// The namespace whose names, separated by spaces, are `path`.
    fn node(&mut self, path: &str, names: &mut Interner) -> &mut Self {
        path.split_whitespace().fold(self, |node, name| node.children.entry(names.intern(name.as_bytes())).or_default())
    }

    fn is_free(&mut self, path: &str, names: &mut Interner) -> bool {
        self.node(path, names).handler.is_none()
    }

    fn add(&mut self, path: &str, handler: Rc<dyn Handler>, names: &mut Interner) {
        self.node(path, names).handler = Some(handler);
    }

    /// The handler with the longest name that starts `tokens`, and that name's length.
    pub fn find(&self, tokens: &[Token]) -> Option<(Rc<dyn Handler>, usize)> {
        let child =
            tokens.first().filter(|token| token.kind == Kind::Identifier).and_then(|name| self.children.get(&name.sym));
        let deeper = child.and_then(|child| child.find(&tokens[1..])).map(|(handler, length)| (handler, length + 1));
        deeper.or_else(|| Some((self.handler.clone()?, 0)))
    }
}
