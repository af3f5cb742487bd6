//! gcc's vector types, which nvcc refuses in device code. If that has one, each of the program's aliases for such a type
//! comes to mean a class. The implementation's stay, since its intrinsics need them.

use super::Builder;
use crate::cuda::attribute_name;
use crate::cuda::site::Kind;
use crate::lex;
use crate::source::sym;
use crate::syntax::ast::{At, Span};

impl Builder<'_, '_> {
    pub(super) fn add_vector_aliases(&mut self) {
        let (unit, regions) = (self.analysis.unit, &self.analysis.rules.regions);
        let symbol = |at: At| unit.tokens.get(at as usize).map_or(sym::EMPTY, |token| token.sym);
        let is_attribute = |&at: &At| {
            symbol(at + 1) == sym::L_PAREN && attribute_name(unit, at) == b"vector_size" && regions.is_in_program(at)
        };
        for attribute in (0..unit.tokens.len() as At).filter(is_attribute).collect::<Vec<_>>() {
            let is_boundary = |&at: &At| matches!(symbol(at), sym::SEMI | sym::L_BRACE | sym::R_BRACE);
            let start = (0..attribute).rfind(is_boundary).map_or(0, |at| at + 1);
            let Some(semicolon) = (attribute..unit.tokens.len() as At).find(is_boundary) else { continue };
            // What stands in brackets belongs to an attribute or a type.
            let (mut cursor, mut names) = (self.index.cursor(Default::default(), start), Vec::new());
            while cursor.at() < semicolon {
                let at = cursor.at();
                names.extend(
                    (unit.tokens[at as usize].kind == lex::Kind::Identifier && !symbol(at).is_keyword()).then_some(at),
                );
                cursor = cursor.to(if matches!(symbol(at), sym::L_PAREN | sym::L_BRACKET) {
                    cursor.partner(at)
                } else {
                    at
                } + 1);
            }
            let keyword = (start..attribute).find(|&at| matches!(symbol(at), sym::TYPEDEF | sym::USING));
            let Some(name) =
                keyword.and_then(|at| if symbol(at) == sym::USING { Some(at + 1) } else { names.last().copied() })
            else {
                continue;
            };
            let attribute = Span { start: attribute, end: cursor.partner(attribute + 1) + 1 };
            if (start..name).all(|at| symbol(at) != sym::TEMPLATE) {
                self.add(self.site(Kind::VectorAlias { attribute }, name, start..semicolon + 1));
            }
        }
    }
}
