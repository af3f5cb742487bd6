//! Giving the device its own copy of constants.
//!
//! One at namespace scope gains `__device__` in the device pass, unless code has to run to fill it. A static
//! member or a variable template cannot, so a use that nvcc objects to gets a copy of its own.

use super::Lowering;
use super::attributes::DEVICE;
use crate::cuda::{Program, Reach, Target};
use crate::lex::{self, Kind};
use crate::parse::{
    BaseType, Body, Chunk, Cursor, Decl, DeclId, DeclKind, NameUse, Qualifier, ScopeKind, Specifier, Templated, Tokens,
    Variable,
};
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
        let is_plain_object = owner != Owner::Implementation && (typed.has(Specifier::CONSTEXPR) || !is_constructed);
        (is_table || is_plain_object && !self.is_scalar(variable, MAX_CHAIN))
            && self.options.lessons.excluded.range(decl.tokens.clone()).next().is_none()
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
        let program = self.program;
        let tokens = |range: &Tokens| &program.unit.tokens[range.start as usize..range.end as usize];
        let spell = |range: &Tokens| {
            String::from_utf8_lossy(&lex::spell(tokens(range), &program.unit.sources.names)).into_owned()
        };
        for &(at, end) in &self.options.lessons.constant_uses {
            let name = program.cursor_in_function(at).name(NameUse::Expression).map_or(sym::EMPTY, |name| name.sym);
            let variables = program.named(name).iter().filter_map(|&id| program.tree.decls[id].variable());
            let initializers: Vec<&Tokens> =
                variables.clone().filter_map(|variable| variable.initializer.as_ref()).collect();
            let scopes: hashbrown::HashSet<_> =
                program.named(name).iter().map(|&id| program.tree.decls[id].scope).collect();
            let is_literal = |range: &Tokens| {
                matches!(tokens(range)[0].sym, sym::EQUAL | sym::L_BRACE)
                    && tokens(range).iter().all(|token| token.kind != Kind::Identifier)
            };
            let ty = format!("decltype({})", spell(&(at..end)));
            // Whatever its type is called, a static member that is initialized in its class is a constant expression.
            let is_member_constant = |&id: &DeclId| {
                let decl = &program.tree.decls[id];
                let in_class =
                    program.tree.scopes[decl.scope].kind == ScopeKind::Class && decl.name.qualifier == Qualifier::None;
                in_class
                    && decl
                        .variable()
                        .is_some_and(|variable| variable.initializer.is_some() && variable.typed.has(Specifier::STATIC))
            };
            let is_readable =
                |variable: &Variable| variable.typed.has(Specifier::CONSTEXPR) || self.is_scalar(variable, MAX_CHAIN);
            if variables.clone().any(is_readable) || program.named(name).iter().any(is_member_constant) {
                self.plan.edits.wrap(at..end, &format!("::__hdpp::copy<{ty},"), ">()");
            } else if let [only] = initializers[..]
                && is_literal(only)
                && scopes.len() == 1
            {
                // The compiler cannot read a table that is only `const`, but literals mean the same anywhere.
                self.plan.edits.replace(
                    at..end,
                    &format!("([]() -> {ty} & {{ static {ty} __copy {}; return __copy; }}())", spell(only)),
                );
            } else {
                self.plan.edits.replace(at..end, &format!("::__hdpp::empty_object<{ty}>()"));
            }
            self.plan.edits.explain(at, "this use of a constant gets a copy on the device");
        }
    }
}

/// The uses of the constant `name`, each with its qualifier, that nvcc may mean by an error at the token `at`.
/// If the name means nothing but constants, these are its uses in all reached functions: nvcc reports few at a time.
pub fn constant_uses(program: &Program, reach: &Reach, at: u32, name: &[u8]) -> Vec<(u32, u32)> {
    let Some(name) = program.unit.sources.names.find(name) else { return Vec::new() };
    let is_constant =
        |&id: &DeclId| program.tree.decls[id].variable().is_some_and(|variable| variable.typed.is_const());
    if !program.named(name).iter().any(is_constant) {
        return Vec::new();
    }
    let cursor = program.cursor_in_function(at);
    let ends_statement = |at: &u32| matches!(cursor.sym_at(*at), sym::SEMI | sym::EMPTY);
    let start =
        (0..at).rev().find(|at| ends_statement(at) || cursor.sym_at(*at) == sym::L_BRACE).map_or(0, |end| end + 1);
    let mut uses = uses_in(program, cursor, start..(at..).find(ends_statement).unwrap_or(at), name);
    let functions = reach.functions.iter().filter(|_| matches!(program.named(name), [only] if is_constant(only)));
    for (decl, function) in functions.flat_map(|&id| program.declarations(&program.entities[id])) {
        let Body::Defined { whole, .. } = &function.body else { continue };
        let may_declare = |at: u32| {
            let before = cursor.sym_at(at - 1);
            cursor.is_identifier(at - 1)
                || before.is_fundamental_type()
                || matches!(before, sym::AMP | sym::STAR | sym::GREATER)
        };
        if !decl.tokens.clone().any(|at| cursor.sym_at(at) == name && may_declare(at)) {
            uses.extend(uses_in(program, program.cursor(decl.context, at), whole.clone(), name));
        }
    }
    uses
}

/// The evaluated uses of `name` that stand in no template arguments and follow no `.` or `->`.
fn uses_in(program: &Program, cursor: Cursor, tokens: Tokens, name: Symbol) -> Vec<(u32, u32)> {
    let (mut cursor, mut uses) = (cursor.to(tokens.start), Vec::new());
    while cursor.at() < tokens.end {
        let start = cursor.at();
        match cursor.starts_name().then(|| cursor.name(NameUse::Expression)) {
            Some(Ok(found)) if found.sym == name && !program.is_member_access(start) => uses.push((start, cursor.at())),
            Some(Ok(_)) => {}
            _ if matches!(cursor.peek(), sym::DECLTYPE | sym::SIZEOF | sym::STATIC_ASSERT)
                && cursor.sym_at(start + 1) == sym::L_PAREN =>
            {
                cursor = cursor.to(cursor.partner(start + 1));
            }
            _ => cursor = cursor.to(start + 1),
        }
    }
    uses
}
