//! Answers for people and programs: plain data that outlives the analysis, and its text forms.

pub mod calls;

use serde::Serialize;

use crate::cuda::Analysis;
use crate::sema::model::{Function, FunctionOrigin};
use crate::syntax::ast::At;

/// A place in a source file. Within a macro, it is where the macro is used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl<'a> Analysis<'_, 'a> {
    pub(crate) fn place(&self, at: At) -> Place {
        let (sources, tokens) = (&self.unit.sources, &self.unit.tokens);
        let loc = tokens.get(at as usize).or(tokens.last()).map(|token| token.loc).unwrap_or_default();
        let presumed = sources.presumed(sources.written(loc));
        Place { file: sources.names.text(presumed.name).into_owned(), line: presumed.line, column: presumed.column }
    }

    /// The function's name in its definition, or else in its first declaration. A builtin has none.
    pub(crate) fn function_place(&self, function: &'a Function<'a>) -> Option<Place> {
        let definition = self.sema.function_definition(function).ok().flatten();
        let at = definition.and_then(|site| site.name()).map_or(function.at, |name| name.at);
        match function.origin {
            FunctionOrigin::Builtin => None,
            FunctionOrigin::Inherited(base) => self.function_place(base),
            _ => Some(self.place(at)),
        }
    }
}
