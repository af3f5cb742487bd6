//! Calls that nvcc would take for host calls and drop: those that `supplied` replaces, and `[[noreturn]]` ones.

use super::{Lowering, Site};
use crate::cuda::{Entity, HostCall, Origin};
use crate::outline::{DeclId, NameUse, Parsed, ScopeKind};
use crate::source::{Owner, sym};

impl Lowering<'_> {
    /// On the device, the address of a host function is null, and no audit can tell it from any other null.
    pub(super) fn function_address(&mut self, site: Site) -> Parsed<()> {
        let (cursor, at) = (site.cursor, site.cursor.at());
        let is_operand = |at: u32| {
            matches!(
                cursor.sym_at(self.address_start(at) - 1),
                sym::L_PAREN | sym::COMMA | sym::EQUAL | sym::QUESTION | sym::COLON | sym::RETURN
            ) && matches!(cursor.sym_at(at + 1), sym::R_PAREN | sym::COMMA | sym::SEMI | sym::COLON | sym::R_BRACE)
        };
        if is_operand(at) && (self.host_call(at).is_some() || self.names_host_function(site, is_operand)) {
            self.forbid_address(at, at + 1);
        }
        Ok(())
    }

    /// The addresses that only the resolver can tell, as in a cast or a default member initializer.
    pub(super) fn remaining_addresses(&mut self) {
        let (program, unit) = (self.program, self.program.unit);
        for &at in self.code.into_iter().flat_map(|code| &code.host_addresses) {
            let mut cursor = program.cursor_in_function(at).to(program.qualified_start(at));
            let is_whole = !program.is_member_access(cursor.at()) && cursor.sym_at(cursor.at() - 1) != sym::GREATER;
            let owner = unit.sources.owner(unit.tokens[at as usize].loc);
            if (unit.forcing.infers || program.regions.cover(at, owner))
                && !self.plan.edits.by_token.contains_key(&at)
                && is_whole
                && cursor.name(NameUse::Expression).is_ok()
            {
                self.forbid_address(at, cursor.at());
            }
        }
    }

    /// Where the name at `at` starts, with its qualifier and `&`.
    fn address_start(&self, at: u32) -> u32 {
        let start = self.program.qualified_start(at);
        start - u32::from(self.program.unit.tokens[start as usize - 1].sym == sym::AMP)
    }

    fn forbid_address(&mut self, at: u32, end: u32) {
        let start = self.address_start(at);
        let stop = self.stop(at, "device code takes the address of a function that runs only on the host", false);
        if self.program.unit.tokens[start as usize].sym == sym::AMP {
            // nvcc refuses a pointer to a host member wherever it is evaluated.
            self.plan.edits.wrap(start..end, &format!("({stop}, ::__hdpp::unreachable<decltype("), ")>())");
        } else {
            self.plan.edits.wrap(start..end, &format!("({stop},"), ")");
        }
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
        let stops = candidates.clone().next().is_some() && candidates.clone().all(|entity| entity.is_noreturn);
        if stops && site.owner.is_system() {
            self.doom(site, start);
        }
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
