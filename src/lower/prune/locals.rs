//! The parameters and local variables of a function, which hide other declarations of their names.
//!
//! Invariant: it may miss a local, and never takes another name for one.

use smallvec::SmallVec;

use super::items::{Item, parameters};
use crate::cuda::Index;
use crate::outline::{Cursor, NameKind};
use crate::source::{Symbol, sym};

/// More than these at a time are not noted, so that a long function costs no more for each token.
const MOST: usize = 32;

pub struct Locals<'a> {
    /// None outside a function's body.
    cursor: Option<Cursor<'a>>,
    /// Each with the number of brackets around its declaration.
    names: SmallVec<[(Symbol, usize); MOST]>,
    brackets: SmallVec<[Symbol; 16]>,
}

impl<'a> Locals<'a> {
    pub fn new(index: &Index<'a>, item: &Item) -> Self {
        let function = item.function().filter(|_| item.is_body);
        let parameters = function.into_iter().flat_map(|own| parameters(own.0));
        let names = parameters.map(|own| &own.typed.declarator.name).filter(|name| name.kind == NameKind::Identifier);
        Self {
            cursor: function.map(|own| index.cursor(own.0.context, 0)),
            names: names.take(MOST).map(|name| (name.sym, 0)).collect(),
            brackets: SmallVec::new(),
        }
    }

    /// Takes each token in turn, and says whether it names a local.
    #[inline]
    pub fn read(&mut self, at: u32) -> bool {
        let Some(cursor) = &self.cursor else { return false };
        let (name, before, after) = (cursor.sym_at(at), cursor.sym_at(at - 1), cursor.sym_at(at + 1));
        match name {
            sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => self.brackets.push(name),
            sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => {
                self.names.retain(|own| own.1 < self.brackets.len());
                self.brackets.pop();
            }
            // It may declare the name anew, or look past a variable.
            sym::USING | sym::STRUCT | sym::CLASS | sym::UNION | sym::ENUM | sym::EXTERN => self.names.clear(),
            _ if !cursor.is_identifier(at) || after == sym::SCOPE => {}
            _ if matches!(before, sym::SCOPE | sym::DOT | sym::ARROW | sym::TEMPLATE | sym::TILDE) => {}
            _ if self.names.iter().any(|own| own.0 == name) => return true,
            _ if matches!(after, sym::EQUAL | sym::SEMI) && self.follows_type(cursor, at) => {
                self.names.extend((self.names.len() < MOST).then_some((name, self.brackets.len())));
                return true;
            }
            _ => {}
        }
        false
    }

    /// Whether a statement of a block starts with a type of one word, and the token is next.
    fn follows_type(&self, cursor: &Cursor, at: u32) -> bool {
        let start = at - 1 - u32::from(cursor.sym_at(at - 2) == sym::CONST);
        (cursor.sym_at(at - 1).is_fundamental_type() || cursor.is_identifier(at - 1))
            && matches!(cursor.sym_at(start - 1), sym::SEMI | sym::L_BRACE | sym::R_BRACE)
            && self.brackets.last().is_none_or(|&open| open == sym::L_BRACE)
    }
}
