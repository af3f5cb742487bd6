//! Answers for people and programs: plain data that outlives the analysis, and its text forms.
//!
//! Invariant: a report only asks the resolver and the CUDA rules. It decides nothing itself, and prints nothing.

pub mod atlas;
pub mod calls;
pub mod check;
pub mod explain;
pub mod graph;
mod layout;
mod origin;
pub mod pass;
pub mod point;
pub mod prediction;
pub mod slot;
pub mod targets;

use std::fmt;

pub use layout::count;
pub use origin::Origin;
use serde::Serialize;

use crate::cuda::{Analysis, CallGraph, FunctionTarget, Judged};
use crate::outline::Decl;
use crate::sema::model::{Caller, Function, FunctionOrigin};
use crate::sema::uses::Used;
use crate::source::{Loc, Sources};
use crate::syntax::ast::At;

/// A place in a source file. Within the body of a macro, it is where the macro is used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// As the preprocessor found it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

impl Place {
    fn of(sources: &Sources, loc: Loc) -> Self {
        let presumed = sources.presumed(sources.written(loc));
        Self { file: sources.names.text(presumed.name).into_owned(), line: presumed.line, column: presumed.column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A function or another caller, with its target and the reason for that.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Described {
    /// Qualified, with template arguments and parameters.
    pub signature: String,
    /// Where its definition, or else its first declaration, names it. None for a builtin.
    pub file: Option<String>,
    /// The line in `file`.
    pub line: Option<u32>,
    /// None for a built-in operator, and where hdpp cannot tell.
    pub target: Option<FunctionTarget>,
    /// Why it has that target.
    pub origin: Option<Origin>,
}

impl Described {
    fn place_text(&self) -> String {
        self.file.as_ref().zip(self.line).map_or("built in".into(), |(file, line)| layout::short_place(file, line))
    }

    /// As in "host-device (pragma at line 3)".
    fn target_text(&self) -> String {
        match (self.target, &self.origin) {
            (Some(target), Some(origin)) => format!("{target} ({})", origin.seen_from(self.file.as_deref())),
            _ if self.file.is_some() => "undecided".into(),
            _ => "-".into(),
        }
    }
}

impl CallGraph<'_> {
    /// Whether some code is undecided or ill-formed, so that the graph may lack what it uses.
    fn has_gaps(&self) -> bool {
        let mut uses = self.nodes.iter().flat_map(|node| node.uses.iter());
        !self.failures.is_empty() || uses.any(|used| matches!(used.what, Used::Failed(..)))
    }
}

impl<'a> Analysis<'_, 'a> {
    fn place(&self, at: At) -> Place {
        let tokens = &self.unit.tokens;
        self.place_of(tokens.get(at as usize).or(tokens.last()).map(|token| token.loc).unwrap_or_default())
    }

    fn place_of(&self, loc: Loc) -> Place {
        Place::of(&self.unit.sources, loc)
    }

    fn is_in_main_file(&self, decl: &Decl) -> bool {
        let first = self.unit.tokens.get(decl.tokens.start as usize);
        first.is_some_and(|token| self.unit.sources.site(token.loc) >= Sources::MAIN)
    }

    /// The function's name in its definition, or else in its first declaration. A builtin has none.
    fn function_place(&self, function: &'a Function<'a>) -> Option<Place> {
        let definition = self.sema.function_definition(function).ok().flatten();
        let at = definition.and_then(|site| site.name()).map_or(function.at, |name| name.at);
        match function.origin {
            FunctionOrigin::Builtin => None,
            FunctionOrigin::Inherited(base) => self.function_place(base),
            _ => Some(self.place(at)),
        }
    }

    fn describe(&self, signature: String, place: Option<Place>, judged: Option<Judged>) -> Described {
        let (file, line) = place.map(|place| (place.file, place.line)).unzip();
        let (target, origin) = judged.map(|judged| self.target_and_origin(judged)).unzip();
        // A template's parameters are spelled as written, where a line may break after the parenthesis.
        Described { signature: signature.replace("( ", "("), file, line, target, origin }
    }

    fn described(&self, function: &'a Function<'a>) -> Described {
        self.described_caller(Caller::Function(function))
    }

    fn described_caller(&self, caller: Caller<'a>) -> Described {
        let (signature, place) = match caller {
            Caller::Function(function) => (self.sema.show_function(function), self.function_place(function)),
            Caller::Initializer(variable) => {
                (format!("the initializer of {}", self.sema.variable_name(variable)), Some(self.place(variable.at)))
            }
            Caller::None => ("a declaration outside functions".into(), None),
        };
        self.describe(signature, place, self.rules.caller_target(self.sema, caller).ok())
    }
}
