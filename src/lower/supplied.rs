//! Replacing the names of `cuda::library`'s table.
//!
//! Invariant: a library's name is replaced only where it can mean nothing else. In doubt the call stays, and the
//! audit reports it if it is a host call.

use super::{Lowering, Site};
use crate::cuda::library::{Replacement, replacement};
use crate::outline::{Cursor, Decl, DeclId, ScopeId, ScopeKind};
use crate::source::{Owner, sym};

impl Lowering<'_> {
    /// Replaces the called name under the cursor, if it is supplied. With its qualifier and arguments it is `start..end`.
    pub(super) fn supply_call(&mut self, site: Site, start: u32, end: u32) -> bool {
        let at = site.cursor.at();
        let name = self.program.unit.sources.names.text(site.cursor.peek());
        let second_argument = || {
            let mut cursor = site.cursor.to(at + 2);
            (cursor.expression(false).is_ok() && cursor.eat(sym::COMMA)).then(|| cursor.at())
        };
        match (&*name, replacement(&name)) {
            // Neither of these evaluates its first argument.
            ("__builtin_constant_p", _) => self.plan.edits.replace(start..end, "0"),
            ("__builtin_object_size" | "__builtin_dynamic_object_size", _) => {
                let Some(kind) = second_argument() else { return false };
                self.plan.edits.replace(start..kind, "::__hdpp::unknown_object_size(");
            }
            // A library's last words before it exits or aborts.
            ("fprintf", _) if site.owner.is_system() && self.program.unit.spell(at + 2..at + 3) == "stderr" => {
                let Some(format) = second_argument() else { return false };
                self.plan.edits.replace(start..format, "::printf(");
            }
            // With a second argument, it is the function of <locale>.
            (_, Some(found)) if found.function.contains("::ctype::") && second_argument().is_some() => return false,
            (_, Some(Replacement { function, cast }))
                if name.starts_with("__") || self.means_the_library(site, start) =>
            {
                if let Some(cast) = cast {
                    self.plan.edits.wrap(start..end, &format!("{cast}("), ")");
                }
                self.plan.edits.replace(start..at + 1, function);
            }
            _ => return false,
        }
        self.plan.edits.explain(at, format!("`{name}` is supplied for the device"));
        true
    }

    /// Replaces the name under the cursor, which is not called, if it is a supplied object or function.
    pub(super) fn supply_name(&mut self, site: Site) -> bool {
        let (cursor, at) = (site.cursor, site.cursor.at());
        let name = self.program.unit.sources.names.text(cursor.peek());
        let start = self.program.qualified_start(at);
        // A name that no header has declared is something else.
        let is_passed = || is_argument(cursor, start, at) && !self.program.named(cursor.peek()).is_empty();
        let text = match (&*name, replacement(&name)) {
            // libstdc++ asks this before it counts references without atomics.
            ("__libc_single_threaded", _) => "false",
            ("nothrow", _) if is_passed() && !self.user_defines_nothrow_operator() => {
                "::__hdpp::nothrow::tag< ::std::nothrow_t>()"
            }
            (_, Some(found)) if found.function.starts_with("::__hdpp") && is_passed() => &found.function,
            _ => return false,
        };
        let is_supplied = self.means_the_library(site, start);
        if is_supplied {
            self.plan.edits.replace(start..at + 1, text);
            self.plan.edits.explain(at, format!("`{name}` is supplied for the device"));
        }
        is_supplied
    }

    /// Whether the name under the cursor, with the qualifier from `start`, can only be the implementation's.
    fn means_the_library(&self, site: Site, start: u32) -> bool {
        let (program, cursor, at) = (self.program, site.cursor, site.cursor.at());
        let (decls, scopes) = (&program.tree.decls, &program.tree.scopes);
        let in_namespace = |scope| scopes[scope].kind == ScopeKind::Namespace;
        let in_std = cursor.sym_at(at - 1) == sym::SCOPE && cursor.sym_at(at - 2) == sym::STD && at - start <= 3;
        let Some(function) = program.function_at(at).map(|id| &decls[id]) else { return false };
        let in_free_function = in_namespace(function.scope) && in_namespace(scopes.enclosing(function.context));
        let is_rival = |&id: &DeclId| {
            let decl = &decls[id];
            let is_foreign = program.owner(decl) != Owner::Implementation
                && program.entity(id).is_none_or(|entity| {
                    entity.owner != Owner::Implementation || entity.is_defined || !entity.written.is_empty()
                });
            if in_std || start + 1 == at {
                is_foreign && scopes.namespace(decl.scope) == ScopeId::default() && in_namespace(decl.scope)
            } else if in_namespace(decl.scope) {
                is_foreign
            } else {
                (is_foreign || site.owner == Owner::Implementation) && !(start == at && in_free_function)
            }
        };
        !program.named(cursor.peek()).iter().any(is_rival) && (start < at || !self.may_be_local(cursor, function))
    }

    /// Whether the name under `cursor` may be a parameter or a local variable of `function` or of what is around it.
    fn may_be_local(&self, cursor: Cursor, function: &Decl) -> bool {
        let (program, scopes) = (self.program, &self.program.tree.scopes);
        let around = |kind| scopes.chain(function.context).filter(move |&scope| scopes[scope].kind == kind);
        let holders = program.tree.decls.iter().filter(|decl| decl.tokens.contains(&cursor.at()));
        let outermost = around(ScopeKind::Block).next().and_then(|_| holders.min_by_key(|decl| decl.tokens.start));
        // Its declaration would show as a place where the name is neither called nor passed.
        let is_use = |at: u32| {
            let follows_type = cursor.is_identifier(at - 1) || cursor.sym_at(at - 1).is_fundamental_type();
            cursor.sym_at(at + 1) == sym::L_PAREN && !follows_type
                || cursor.sym_at(at - 1) == sym::SCOPE
                || program.is_member_access(at)
                || is_argument(cursor, at, at)
        };
        let tokens = outermost.unwrap_or(function).tokens.clone();
        around(ScopeKind::TemplateParameters).any(|scope| scopes.member(scope, cursor.peek()).is_some())
            || !tokens.filter(|&at| cursor.sym_at(at) == cursor.peek()).all(is_use)
    }

    fn user_defines_nothrow_operator(&self) -> bool {
        let (program, unit) = (self.program, self.program.unit);
        let spelled = |at: u32| unit.tokens[at as usize].spelling(&unit.sources.names);
        let is_nothrow_operator = |decl: &Decl| {
            let head = || decl.tokens.clone().take_while(|&at| spelled(at) != b"{");
            head().any(|at| spelled(at) == b"operator" && matches!(spelled(at + 1), b"new" | b"delete"))
                && head().any(|at| spelled(at) == b"nothrow_t")
        };
        program.tree.decls.iter().any(|decl| {
            decl.function().is_some()
                && decl.scope == ScopeId::default()
                && program.owner(decl) != Owner::Implementation
                && is_nothrow_operator(decl)
        })
    }
}

/// Whether the name `start..=at`, or its address, is a whole argument.
fn is_argument(cursor: Cursor, start: u32, at: u32) -> bool {
    let start = start - u32::from(cursor.sym_at(start - 1) == sym::AMP);
    matches!(cursor.sym_at(start - 1), sym::L_PAREN | sym::COMMA)
        && matches!(cursor.sym_at(at + 1), sym::R_PAREN | sym::COMMA)
}
