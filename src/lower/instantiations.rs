//! `extern template` promises that a library holds the instantiation, but no library holds it for the device.

use hashbrown::HashSet;

use super::Lowering;
use crate::cuda::Reach;
use crate::outline::{ScopeKind, Templated};
use crate::source::sym;

impl Lowering<'_> {
    /// Drops that promise for each reached function template, and each class with a reached member.
    pub(super) fn instantiate_here(&mut self, reach: &Reach) {
        let (program, scopes) = (self.program, &self.program.tree.scopes);
        let mut names = HashSet::new();
        for decl in reach.functions.iter().map(|&id| &program.tree.decls[program.entities[id].decls[0]]) {
            let classes =
                scopes.chain(decl.scope).map(|scope| &scopes[scope]).filter(|scope| scope.kind == ScopeKind::Class);
            names.extend(
                classes.map(|class| class.name).chain((decl.template == Templated::Template).then_some(decl.name.sym)),
            );
        }
        for decl in program.tree.decls.iter().filter(|decl| decl.template == Templated::Instantiation) {
            let cursor = program.cursor(decl.context, decl.tokens.start);
            let is_spared =
                self.options.spare_implementation && program.owner(decl) == crate::source::Owner::Implementation;
            if cursor.peek() == sym::EXTERN
                && (names.contains(&decl.name.sym) || names.contains(&scopes[decl.scope].name))
                && !is_spared
            {
                self.plan.edits.remove(decl.tokens.clone());
                self.plan
                    .edits
                    .explain(decl.name.at, "this `extern template` goes: the device needs its own instantiation");
            }
        }
    }
}
