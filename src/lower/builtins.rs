//! Calls that nvcc would take for host calls and drop: those that `supplied` replaces, and `[[noreturn]]` ones.

use super::{Lowering, Site};
use crate::cuda::{Entity, HostCall, Origin};
use crate::parse::{DeclId, Parsed, ScopeKind};
use crate::source::{Owner, sym};

impl Lowering<'_> {
    /// On the device, the address of a host function is null, and no audit can tell it from any other null.
    pub(super) fn function_address(&mut self, site: Site) -> Parsed<()> {
        let (cursor, at) = (site.cursor, site.cursor.at());
        let program = self.program;
        let start = |at: u32| {
            let start = program.qualified_start(at);
            start - u32::from(cursor.sym_at(start - 1) == sym::AMP)
        };
        let is_operand = |at: u32| {
            matches!(
                cursor.sym_at(start(at) - 1),
                sym::L_PAREN | sym::COMMA | sym::EQUAL | sym::QUESTION | sym::COLON | sym::RETURN
            ) && matches!(cursor.sym_at(at + 1), sym::R_PAREN | sym::COMMA | sym::SEMI | sym::COLON | sym::R_BRACE)
        };
        if is_operand(at) && (self.host_call(at).is_some() || self.names_host_function(site, is_operand)) {
            let stop = self.stop(at, "device code takes the address of a function that runs only on the host", false);
            self.plan.edits.wrap(start(at)..at + 1, &format!("({stop},"), ")");
        }
        Ok(())
    }

    /// What the resolver has found, if the name at `at` means a host function.
    fn host_call(&self, at: u32) -> Option<&HostCall> {
        let symbol = |at: u32| self.program.unit.tokens[at as usize].sym;
        self.code?.host_calls.get(&at).filter(|call| symbol(call.declared_at) == symbol(at))
    }

    /// Whether, in a region, the name under the cursor can only mean the user's host functions. A parameter or
    /// a local variable of that name would show in some position that `is_use` does not accept.
    fn names_host_function(&self, site: Site, is_use: impl Fn(u32) -> bool) -> bool {
        let (program, cursor, at) = (self.program, site.cursor, site.cursor.at());
        let is_host_function = |&id: &DeclId| {
            let on_host = |entity: &Entity| {
                entity.owner == Owner::User && entity.origin == Origin::None && entity.written.is_empty()
            };
            program.tree.scopes[program.tree.decls[id].scope].kind == ScopeKind::Namespace
                && program.entity(id).is_some_and(on_host)
        };
        let meanings = program.named(cursor.peek());
        let function = || program.function_at(at).map_or(0..0, |id| program.tree.decls[id].tokens.clone());
        !meanings.is_empty()
            && meanings.iter().all(is_host_function)
            && program.regions.cover(at, site.owner)
            && !matches!(cursor.sym_at(at - 2), sym::DECLTYPE | sym::SIZEOF | sym::NOEXCEPT)
            && function().filter(|&at| cursor.sym_at(at) == cursor.peek()).all(is_use)
    }

    /// Looks at the called name under the cursor, in case it is one of these.
    pub(super) fn call(&mut self, site: Site) -> Parsed<()> {
        let (program, at) = (self.program, site.cursor.at());
        let mut cursor = site.cursor.to(at + 1);
        if program.is_member_access(at) {
            return Ok(());
        }
        cursor.group(sym::L_PAREN)?;
        let start = program.qualified_start(at);
        // After a type, this declares the name; after template arguments, it is a member's.
        if cursor.is_identifier(start - 1)
            || cursor.sym_at(start - 1).is_fundamental_type()
            || cursor.sym_at(start) == sym::SCOPE && cursor.sym_at(start - 1) == sym::GREATER
        {
            return Ok(());
        }
        let candidates = program.functions_named(cursor.sym_at(at));
        let never_returns = |entity: &Entity| {
            entity.is_noreturn
                && !entity.written.runs_on_device()
                && (entity.origin == Origin::None || !entity.is_defined)
        };
        if self.supply_call(site, start, cursor.at()) {
            return Ok(());
        } else if self.options.unaudited && self.names_host_function(site, |at| cursor.sym_at(at + 1) == sym::L_PAREN) {
            let stop = self.stop(at, "device code calls a function that runs only on the host", false);
            self.plan.edits.wrap(start..cursor.at(), &format!("({stop},"), ")");
        } else if site.owner.is_system()
            && (self.host_call(at).is_some_and(|call| call.never_returns)
                || candidates.clone().next().is_some() && candidates.into_iter().all(never_returns))
        {
            // Were the call dropped, the optimiser would delete the check before it too.
            let text = self.stop(at, "this host function does not return", true);
            self.plan.edits.replace(start..cursor.at(), &text);
        }
        Ok(())
    }
}
