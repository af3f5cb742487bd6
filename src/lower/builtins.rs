//! Calls that nvcc would take for host calls and drop: builtins, C library functions, `[[noreturn]]` ones.

use super::{Lowering, Site};
use crate::cuda::{Entity, Origin};
use crate::parse::{DeclId, Parsed, ScopeKind};
use crate::source::{Owner, sym};

/// Builtins that `include/hdpp/device.h` supplies under the same name, less `__builtin_`.
const SUPPLIED: &str = "clzl ctz ctzl ctzll popcountl parity parityl parityll ffsl clrsb clrsbl clrsbll bswap16 \
    bswap32 bswap64 expect_with_probability prefetch trap abort isgreater isgreaterequal isless islessequal \
    islessgreater isunordered isnormal isinf_sign fpclassify ia32_addcarryx_u32 ia32_addcarryx_u64 ia32_sbb_u32 ia32_sbb_u64";

/// C library functions that it supplies, with or without `__builtin_`.
const LIBRARY: &str = "memmove memcmp memchr strlen strcmp strncmp";

/// The name in `device.h` for a function that the device lacks.
fn supplied(name: &str) -> Option<&str> {
    let bare = name.strip_prefix("__builtin_");
    // The typed forms, such as `uaddl_overflow`, first convert their operands to the result's type.
    let overflow = bare.and_then(|bare| bare.strip_suffix("_overflow")).and_then(|stem| {
        let forms =
            [("add_overflow", "add_as_result"), ("sub_overflow", "sub_as_result"), ("mul_overflow", "mul_as_result")];
        let (generic, typed) = forms.into_iter().find(|form| stem.contains(&form.0[..3]))?;
        Some(if stem.len() == 3 { generic } else { typed })
    });
    let listed = |list: &'static str, name: &str| list.split(' ').find(|&entry| entry == name);
    overflow.or_else(|| listed(SUPPLIED, bare?)).or_else(|| listed(LIBRARY, bare.unwrap_or(name)))
}

impl Lowering<'_> {
    /// On the device, the address of a host function is null, and no audit can tell it from any other null.
    pub(super) fn function_address(&mut self, site: Site) -> Parsed<()> {
        let (cursor, at) = (site.cursor, site.cursor.at());
        let start = |at: u32| at - u32::from(cursor.sym_at(at - 1) == sym::AMP);
        let is_operand = |at: u32| {
            matches!(
                cursor.sym_at(start(at) - 1),
                sym::L_PAREN | sym::COMMA | sym::EQUAL | sym::QUESTION | sym::COLON | sym::RETURN
            ) && matches!(cursor.sym_at(at + 1), sym::R_PAREN | sym::COMMA | sym::SEMI | sym::COLON | sym::R_BRACE)
        };
        if is_operand(at) && self.names_host_function(site, is_operand) {
            let stop = self.stop(at, "device code takes the address of a function that runs only on the host", false);
            self.plan.edits.wrap(start(at)..at + 1, &format!("({stop},"), ")");
        }
        Ok(())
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
        let mut start = at;
        while cursor.sym_at(start - 1) == sym::SCOPE {
            start -= 1 + u32::from(cursor.is_identifier(start - 2));
        }
        // After a type, this declares the name; after template arguments, it is a member's.
        if cursor.is_identifier(start - 1)
            || cursor.sym_at(start - 1).is_fundamental_type()
            || cursor.sym_at(start) == sym::SCOPE && cursor.sym_at(start - 1) == sym::GREATER
        {
            return Ok(());
        }
        let name = program.unit.sources.names.text(cursor.sym_at(at));
        let candidates = program.functions_named(cursor.sym_at(at));
        let is_the_librarys = start + 1 == at
            || start + 2 == at && cursor.sym_at(start) == sym::STD
            || candidates.clone().all(|entity| entity.owner == Owner::Implementation && entity.written.is_empty());
        if let Some(replacement) = supplied(&name).filter(|_| is_the_librarys) {
            self.plan.needs_support = true;
            self.plan.edits.replace(start..at + 1, &format!("::__hdpp::{replacement}"));
            self.plan.edits.explain(at, format!("`{name}` is supplied for the device"));
        } else if name == "__builtin_constant_p" {
            self.plan.edits.replace(start..cursor.at(), "0");
            self.plan.edits.explain(at, "`__builtin_constant_p` becomes 0");
        } else if self.options.unaudited && self.names_host_function(site, |at| cursor.sym_at(at + 1) == sym::L_PAREN) {
            let stop = self.stop(at, "device code calls a function that runs only on the host", false);
            self.plan.edits.wrap(start..cursor.at(), &format!("({stop},"), ")");
        } else if site.owner.is_system()
            && candidates.clone().next().is_some()
            && candidates.into_iter().all(|entity| {
                entity.is_noreturn
                    && !entity.written.runs_on_device()
                    && (entity.origin == Origin::None || !entity.is_defined)
            })
        {
            // Were the call dropped, the optimiser would delete the check before it too.
            let text = self.stop(at, "this host function does not return", true);
            self.plan.edits.replace(start..cursor.at(), &text);
        }
        Ok(())
    }
}
