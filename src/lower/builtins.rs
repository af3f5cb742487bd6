//! Calls that nvcc would take for host calls and drop: builtins, C library functions, `[[noreturn]]` ones.

use super::{Lowering, Site};
use crate::cuda::Origin;
use crate::parse::Parsed;
use crate::source::{Owner, sym};

/// Builtins that `include/hdpp/device.h` supplies under the same name, less `__builtin_`.
const SUPPLIED: &str = "clzl ctz ctzl ctzll popcountl parity parityl parityll ffsl clrsb clrsbl clrsbll bswap16 \
    bswap32 bswap64 expect_with_probability prefetch trap abort isgreater isgreaterequal isless islessequal \
    islessgreater isunordered isnormal isinf_sign";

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
    /// Looks at the identifier under the cursor, in case it starts such a call.
    pub(super) fn call(&mut self, site: Site) -> Parsed<()> {
        let (program, at) = (self.program, site.cursor.at());
        let mut cursor = site.cursor.to(at + 1);
        if cursor.peek() != sym::L_PAREN || program.is_member_access(at) {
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
        let is_the_librarys =
            candidates.clone().all(|entity| entity.owner == Owner::Implementation && entity.written.is_empty());
        if let Some(replacement) = supplied(&name).filter(|_| is_the_librarys) {
            self.plan.needs_support = true;
            self.plan.edits.replace(start..at + 1, &format!("::__hdpp::{replacement}"));
            self.plan.edits.explain(at, format!("`{name}` is supplied for the device"));
        } else if name == "__builtin_constant_p" {
            self.plan.edits.replace(start..cursor.at(), "0");
            self.plan.edits.explain(at, "`__builtin_constant_p` becomes 0");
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
