//! One side of a unit, ready for questions.

use bumpalo::Bump;

use super::{Language, Rules, Side};
use crate::outline::Tree;
use crate::pp::Unit;
use crate::sema::Sema;
use crate::syntax::Syntax;

pub struct Analysis<'s, 'a> {
    pub unit: &'a Unit,
    pub tree: &'a Tree,
    pub sema: &'s Sema<'a>,
    pub rules: &'a Rules<'a>,
}

impl Analysis<'_, '_> {
    /// Whatever `work` finds lives only as long as it runs. `cplusplus` is the value of `__cplusplus`.
    pub fn run<T>(
        unit: &Unit,
        tree: &Tree,
        cplusplus: u32,
        side: Side,
        language: Language,
        work: impl FnOnce(&Analysis) -> T,
    ) -> T {
        let (arena, rules) = (Bump::new(), Rules::new(unit, side, language));
        let syntax = Syntax::new(unit, tree, &arena);
        work(&Analysis { unit, tree, sema: &Sema::new(syntax, &arena, &rules, cplusplus), rules: &rules })
    }
}
