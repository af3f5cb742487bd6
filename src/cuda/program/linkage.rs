//! What no other unit can name ([basic.link]).

use super::Builder;
use crate::cuda::Analysis;
use crate::sema::model::{Class, Env, Function, Home, Variable};
use crate::source::sym;
use crate::syntax::ast::Specifier;

impl<'a> Analysis<'_, 'a> {
    fn is_in_unnamed_namespace(&self, env: Env<'a>) -> bool {
        let syntax = &self.sema.syntax;
        let mut around = syntax.enclosing(env.namespace()).map(|id| syntax.namespace(id));
        around.any(|own| own.parent.is_some() && own.name == sym::EMPTY)
    }

    /// By `static`, or by the namespace that it stands in.
    pub(in crate::cuda) fn is_declared_internal(&self, function: &Function<'a>) -> bool {
        function.class().is_none() && function.has(Specifier::STATIC) || self.is_in_unnamed_namespace(function.env)
    }

    pub(super) fn is_internal_variable(&self, variable: &Variable<'a>) -> bool {
        variable.home.class().is_none() && variable.has(Specifier::STATIC)
            || self.is_in_unnamed_namespace(variable.env.get())
    }
}

impl<'a> Builder<'_, 'a> {
    /// By its declaration, or by a class in its name.
    pub(super) fn is_internal(&self, function: &'a Function<'a>) -> bool {
        let is_unnameable = |class: &'a Class<'a>| {
            class.home == Home::Block || class.name == sym::EMPTY || self.analysis.is_in_unnamed_namespace(class.env)
        };
        self.analysis.is_declared_internal(function) || self.classes_naming(function).into_iter().any(is_unnameable)
    }
}
