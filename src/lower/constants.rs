//! Giving the device its own copy of constants.
//!
//! One at namespace scope gains `__device__` in the device pass, unless code has to run to fill it. A static
//! member or a variable template cannot, so a use that nvcc objects to gets a copy of its own.

use super::Lowering;
use crate::cuda::{Program, Reach, Target};
use crate::lex;
use crate::parse::{BaseType, Chunk, Decl, DeclKind, NameUse, Specifier, Templated, Variable};
use crate::source::{Owner, Symbol, sym};

/// How far `is_constant_initialized` follows constants that are defined by other constants.
const MAX_CHAIN: usize = 8;

impl Lowering<'_> {
    pub(super) fn share_constants(&mut self, reach: &Reach) {
        let program = self.program;
        for &id in &reach.variables {
            let decl = &program.tree.decls[id];
            let Some(variable) = decl.variable().filter(|variable| self.needs_sharing(decl, variable)) else {
                continue;
            };
            let is_redeclaration = |other: &&Decl| {
                other.variable().is_some()
                    && program.tree.scopes.namespace(other.scope) == program.tree.scopes.namespace(decl.scope)
                    && other
                        .variable()
                        .is_some_and(|other| other.typed.has(Specifier::EXTERN) && other.initializer.is_none())
            };
            let earlier =
                program.named(decl.name.sym).iter().map(|&id| &program.tree.decls[id]).filter(is_redeclaration);
            for variable in earlier.filter_map(Decl::variable).chain([variable]) {
                self.plan.edits.insert_after(variable.typed.declarator.end - 1, "__attribute__((device))");
            }
            let name = program.tree.qualified_name(decl, &program.unit.sources.names);
            self.plan.edits.explain(decl.name.at, format!("`{name}` becomes `__device__`: it is a reached constant"));
        }
    }

    fn needs_sharing(&self, decl: &Decl, variable: &Variable) -> bool {
        let typed = &variable.typed;
        // A scalar's value is known to the device anyway, and the implementation's other constants are
        // mostly empty tags; both get a copy where nvcc asks for one.
        let is_table = matches!(typed.declarator.chunks.first(), Some(Chunk::Array));
        let owner = self.program.owner(decl);
        let worth_it = is_table || owner != Owner::Implementation && !self.is_scalar(variable, MAX_CHAIN);
        worth_it
            && !(self.options.spare_implementation && owner == Owner::Implementation)
            && decl.template == Templated::No
            && Target::written(typed, self.program.unit).is_empty()
            && !typed.has(Specifier::THREAD_LOCAL | Specifier::VOLATILE)
            && self.is_constant_initialized(decl, variable, MAX_CHAIN)
    }

    fn is_scalar(&self, variable: &Variable, fuel: usize) -> bool {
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

    pub(super) fn copy_constants(&mut self) {
        let (tokens, names) = (&self.program.unit.tokens, &self.program.unit.sources.names);
        for &(at, end) in &self.options.lessons.constant_uses {
            let name = at..end;
            self.plan.needs_support = true;
            let text = lex::spell(&tokens[name.start as usize..name.end as usize], names);
            self.plan.edits.wrap(name, &format!("::__hdpp::copy<decltype({}),", String::from_utf8_lossy(&text)), ">()");
            self.plan.edits.explain(at, "this use of a constant gets a copy on the device");
        }
    }
}

/// The uses of the constant `name` from the token `at` to the end of its statement, each with its qualifier.
pub fn constant_uses(program: &Program, at: u32, name: &[u8]) -> Vec<(u32, u32)> {
    let is_constant = |name: &Symbol| {
        let mut variables = program.named(*name).iter().filter_map(|&id| program.tree.decls[id].variable());
        variables.any(|variable| variable.typed.is_const() && variable.initializer.is_some())
    };
    let Some(wanted) = program.unit.sources.names.find(name).filter(is_constant) else { return Vec::new() };
    let mut cursor = program.cursor_in_function(at);
    let mut uses = Vec::new();
    while !matches!(cursor.peek(), sym::SEMI | sym::EMPTY) {
        let start = cursor.at();
        match cursor.starts_name().then(|| cursor.name(NameUse::Expression)) {
            Some(Ok(name)) if name.sym == wanted && !program.is_member_access(start) => uses.push((start, cursor.at())),
            Some(Ok(_)) => {}
            _ => cursor = cursor.to(start + 1),
        }
    }
    uses
}
