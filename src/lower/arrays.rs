//! Local arrays of classes. nvcc 13 drops the calls of their elements' destructor if that is implicit and
//! device code uses it nowhere else, so each such array is followed by a use.

use super::{Lowering, Site};
use crate::parse::{Meaning, NameUse, Parsed, Qualifier};
use crate::source::sym;

impl Lowering<'_> {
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
