//! Arrays of classes, which nvcc 13 gets wrong in two ways.
//!
//! It drops the calls of their elements' destructor if that is implicit and device code uses it nowhere else. So
//! the class gains a use; for one that cannot, a use follows each local array.
//!
//! After a plain `new[]` it stores the length in front of the elements even if it has left no room there, which is
//! when they need no destruction. After a placement form it does not.

use super::{Lowering, Site};
use crate::outline::{Meaning, NameUse, Parsed, Qualifier, Specifier};
use crate::source::{Owner, sym};

impl Lowering<'_> {
    pub(super) fn mend_arrays(&mut self) {
        let (Some(code), program, edits) = (self.code, self.program, &mut self.plan.edits) else { return };
        let unit = program.unit;
        let may_edit = |at: u32| {
            !self.options.spare_implementation
                || unit.sources.owner(unit.tokens[at as usize].loc) != Owner::Implementation
        };
        for (&brace, &name) in code.element_classes.iter().filter(|(brace, _)| may_edit(**brace)) {
            let class = unit.spell(name..name + 1);
            edits.insert_after(brace, &format!("typedef ::__hdpp::Used<&::__hdpp::destroy<{class}> > __hdpp_used;"));
            edits.explain(name, "the destructor is used once more, or nvcc might drop its calls for an array");
        }
        for &at in &code.uncounted_arrays {
            // A placement form is no constant expression.
            let function = program.function_at(at).and_then(|id| program.tree.decls[id].function());
            let is_constexpr = function.is_some_and(|function| function.typed.has(Specifier::CONSTEXPR));
            if may_edit(at) && !is_constexpr && !edits.is_removed(at) {
                edits.insert_after(at, "(::__hdpp::arrays::Plain{})");
                edits.explain(at, "this becomes a placement form, or nvcc might write in front of the array");
            }
        }
    }

    /// Looks at the name under the cursor, which `[` follows, in case it is declared here.
    pub(super) fn local_array(&mut self, site: Site) -> Parsed<()> {
        let (program, at) = (self.program, site.cursor.at());
        let mut cursor = site.cursor;
        if !cursor.is_identifier(at - 1) && !matches!(cursor.sym_at(at - 1), sym::GREATER | sym::SHR) {
            return Ok(());
        }
        let ends_statement = |at: &u32| matches!(cursor.sym_at(*at), sym::SEMI | sym::L_BRACE | sym::R_BRACE);
        cursor = cursor.to((0..at).rev().find(ends_statement).map_or(0, |end| end + 1));
        while cursor.eat(sym::CONST) || cursor.eat(sym::TYPENAME) {}
        let element = cursor.name(NameUse::Declaration)?;
        let meaning = program.tree.scopes.meaning(cursor.context(), element.qualifier, element.sym);
        let may_be_class = program.may_name_class(element.sym)
            || meaning.contains(Meaning::PARAMETER | Meaning::TYPE)
            || element.qualifier == Qualifier::Dependent;
        if cursor.at() != at || !may_be_class || program.is_member_declaration(at) {
            return Ok(());
        }
        cursor.expression(false)?;
        while cursor.eat(sym::COMMA) {
            cursor.expression(false)?;
        }
        cursor.expect(sym::SEMI)?;
        let name = program.unit.sources.names.text(cursor.sym_at(at));
        self.plan.edits.insert_after(cursor.at() - 1, &format!("::__hdpp::use_destructor({name});"));
        self.plan.edits.explain(at, "the elements' destructor is used once more, or nvcc might drop its calls");
        Ok(())
    }
}
