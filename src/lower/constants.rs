//! Constants at namespace scope gain `__device__` in the device pass, unless code has to run to fill them.

use super::Lowering;
use super::attributes::DEVICE;
use crate::cuda::{Reach, Target};
use crate::outline::{BaseType, Chunk, Decl, DeclKind, Specifier, Templated, Variable};
use crate::source::{Owner, sym};

/// How far `is_constant_initialized` follows constants that are defined by other constants.
pub(super) const MAX_CHAIN: usize = 8;

impl Lowering<'_> {
    pub(super) fn share_constants(&mut self, reach: &Reach) {
        let program = self.program;
        for &id in &reach.variables {
            let decl = &program.tree.decls[id];
            let Some(variable) = decl.variable().filter(|variable| self.needs_sharing(decl, variable)) else {
                continue;
            };
            // nvcc's host code registers each `__device__` variable by name.
            let name = program.tree.qualified_name(decl, &program.unit.sources.names);
            if !self.options.host_variables.contains(&name) {
                continue;
            }
            let is_redeclaration = |other: &&Decl| {
                program.tree.scopes.namespace(other.scope) == program.tree.scopes.namespace(decl.scope)
                    && other
                        .variable()
                        .is_some_and(|other| other.typed.has(Specifier::EXTERN) && other.initializer.is_none())
            };
            let earlier =
                program.named(decl.name.sym).iter().map(|&id| &program.tree.decls[id]).filter(is_redeclaration);
            for variable in earlier.filter_map(Decl::variable).chain([variable]) {
                self.plan.edits.insert_after(variable.typed.declarator.end - 1, DEVICE);
            }
            self.plan.edits.explain(decl.name.at, format!("`{name}` becomes `__device__`: it is a reached constant"));
        }
    }

    fn needs_sharing(&self, decl: &Decl, variable: &Variable) -> bool {
        let typed = &variable.typed;
        // A scalar's value is known to the device anyway, and the implementation's other constants are
        // mostly empty tags; both get a copy where nvcc asks for one.
        let is_table = matches!(typed.declarator.chunks.first(), Some(Chunk::Array));
        let owner = self.program.owner(decl);
        let is_constructed = variable
            .initializer
            .as_ref()
            .is_some_and(|tokens| self.program.unit.tokens[tokens.start as usize].sym == sym::L_PAREN);
        let is_known = self.code.is_some_and(|code| code.constants.contains(&decl.name.at));
        let is_plain_object =
            owner != Owner::Implementation && (is_known || typed.has(Specifier::CONSTEXPR) || !is_constructed);
        (is_table || is_plain_object && !self.is_scalar(variable, MAX_CHAIN))
            && self.options.lessons.excluded.range(decl.tokens.clone()).next().is_none()
            && !(self.options.spare_implementation && owner == Owner::Implementation)
            && !matches!(typed.declarator.chunks.first(), Some(Chunk::Reference))
            && decl.template == Templated::No
            && Target::written(typed, self.program.unit).is_empty()
            && !typed.has(Specifier::THREAD_LOCAL | Specifier::VOLATILE)
            && (is_known || self.is_constant_initialized(decl, variable, MAX_CHAIN))
    }

    pub(super) fn is_scalar(&self, variable: &Variable, fuel: usize) -> bool {
        let mut typed = &variable.typed;
        for _ in 0..fuel {
            let BaseType::Named(name) = &typed.specifiers.base else {
                return typed.declarator.chunks.is_empty()
                    && matches!(typed.specifiers.base, BaseType::Arithmetic | BaseType::Enum);
            };
            match self.program.named(name.sym).first().map(|&id| &self.program.tree.decls[id].kind) {
                Some(DeclKind::Alias(target)) if typed.declarator.chunks.is_empty() => typed = target,
                kind => return typed.declarator.chunks.is_empty() && matches!(kind, Some(DeclKind::Enum)),
            }
        }
        false
    }

    fn is_constant_initialized(&self, decl: &Decl, variable: &Variable, fuel: usize) -> bool {
        let program = self.program;
        let Some(initializer) = variable.initializer.clone().filter(|_| variable.typed.is_const()) else {
            return false;
        };
        if variable.typed.has(Specifier::CONSTEXPR | Specifier::CONSTINIT) {
            return true;
        }
        let cursor = program.cursor(decl.context, decl.tokens.start);
        let is_run_time_value = |at: u32| {
            let mut meanings = program.named(cursor.sym_at(at)).iter().map(|&id| &program.tree.decls[id]).peekable();
            let varies =
                |other: &Decl| other.variable().is_some_and(|v| !self.is_constant_initialized(other, v, fuel - 1));
            cursor.is_identifier(at)
                && !program.is_member_access(at)
                && meanings.peek().is_some()
                && meanings.all(varies)
        };
        fuel > 0
            && !self.runs_code(cursor, variable.typed.specifiers.tokens.clone())
            && !self.runs_code(cursor, initializer.clone())
            && !initializer.into_iter().any(is_run_time_value)
    }
}
