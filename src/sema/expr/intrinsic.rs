//! The builtins of one processor, such as x86's vector instructions and the tensor cores'.
//!
//! There are thousands, and no header declares them. But the code around such a call mostly says what type it has to
//! give: it is cast, returned, assigned or discarded. Anywhere else the call is undecided.

use super::builtin::is_listed;
use super::name::Meaning;
use crate::sema::prelude::*;

const PREFIXES: [&str; 11] = [
    "__builtin_ia32_",
    "__builtin_aarch64_",
    "__nvvm_",
    "__nv_",
    "__hmma_",
    "__imma_",
    "__bmma_",
    "__dmma_",
    "__mma_",
    "__match32_",
    "__match64_",
];

impl<'a> Sema<'a> {
    /// Checks an expression that is about to be converted to `ty`.
    pub(in crate::sema) fn expr_for(
        &self,
        ty: Ty<'a>,
        syntax: &'a ast::Expr<'a>,
        env: Env<'a>,
    ) -> Answer<&'a Expr<'a>> {
        let call = syntax.without_parentheses();
        let ast::ExprKind::Call(&ast::Expr { kind: ast::ExprKind::Name(name), .. }, arguments) = call.kind else {
            return self.expr(syntax, env);
        };
        let is_intrinsic = |name: &Symbol| {
            let spelling = String::from_utf8_lossy(self.text(*name));
            PREFIXES.iter().any(|prefix| spelling.starts_with(prefix)) && !is_listed(&spelling)
        };
        match name.identifier().filter(is_intrinsic) {
            Some(identifier)
                if (ty.is_scalar() || ty.is_vector() || ty.is_void())
                    && matches!(self.meaning(name, env)?, Meaning::Undeclared) =>
            {
                let operand =
                    |argument| self.nested(name.at, || self.rvalue(self.expr_for(self.int(), argument, env)?));
                let operands = self.slice(&arguments.iter().map(operand).collect::<Answer<List<_>>>()?);
                Ok(self
                    .written_as(self.prvalue(ExprKind::Builtin(identifier, operands), ty.unqualified(), name.at), call))
            }
            _ => self.expr(syntax, env),
        }
    }
}
