//! The built-in candidates of an operator ([over.built]).
//!
//! Of the endless set, only those are made whose parameters an operand converts to most directly. Any
//! other is worse for that operand and no better for the other.

use super::Candidates;
use crate::sema::prelude::*;

/// What an operand is, or what its conversion functions give.
#[derive(Default)]
struct Yield<'a> {
    /// Promoted.
    numbers: List<Ty<'a>>,
    pointers: List<Ty<'a>>,
    /// Enumerations, pointers to members and `nullptr_t`.
    comparable: List<Ty<'a>>,
    /// References to modifiable scalars.
    places: List<Ty<'a>>,
}

impl<'a> Sema<'a> {
    /// A floating type converts to all integers equally well, which two of them are enough to show.
    fn integers(&self, numbers: &[Ty<'a>]) -> List<Ty<'a>> {
        numbers.iter().flat_map(|&ty| if ty.is_integral() { [ty; 2] } else { [self.int(), self.ptrdiff_t()] }).collect()
    }

    fn yields(&self, operand: &'a Expr<'a>) -> Answer<Yield<'a>> {
        let mut types = List::new();
        match operand.ty.class() {
            None if operand.is_lvalue() => types.push(self.lvalue_reference(operand.ty)),
            None => types.push(operand.ty),
            Some(class) => {
                for function in self.conversion_functions(class)?.iter().filter_map(Declared::function) {
                    if function.is_template() {
                        types.extend([self.int(), self.ty(Fundamental::Double)]);
                    } else if !self.is_explicit(function)? {
                        types.push(self.result_type(function)?);
                    }
                }
            }
        }
        let mut yields = Yield::default();
        for written in types {
            let ty = self.decayed(written);
            yields.numbers.extend(ty.is_numeric().then(|| self.promoted(ty)).transpose()?);
            yields.pointers.extend(ty.is_pointer().then_some(ty));
            yields.comparable.extend((ty.is_scalar() && !ty.is_arithmetic() && !ty.is_pointer()).then_some(ty));
            let is_place = written.is_lvalue_reference()
                && !written.non_reference().is_const()
                && written.non_reference().is_like(ty);
            yields.places.extend((is_place && (ty.is_arithmetic() || ty.is_pointer())).then_some(written));
        }
        Ok(yields)
    }
}

impl Candidates<'_, '_> {
    pub(super) fn add_builtins(&mut self, operator: Operator) -> Answer<()> {
        use Operator::*;
        let sema = self.sema;
        let left = sema.yields(self.arguments[0])?;
        let (offset, truth) = ([sema.ptrdiff_t()], [sema.bool()]);
        let Some(&second) = self.arguments.get(1) else {
            let types = match operator {
                Plus => [left.numbers, left.pointers].concat(),
                Minus => left.numbers.to_vec(),
                Tilde => sema.integers(&left.numbers).to_vec(),
                Star => left.pointers.to_vec(),
                Not => truth.to_vec(),
                Increment | Decrement => left.places.to_vec(),
                _ => Vec::new(),
            };
            return types.into_iter().try_for_each(|ty| self.add_builtin(&[ty]));
        };
        let mut right = sema.yields(second)?;
        let (mut numbers, applied) = (left.numbers.clone(), operator.compounded().unwrap_or(operator));
        if matches!(applied, Percent | Amp | Pipe | Caret | Shl | Shr) {
            (numbers, right.numbers) = (sema.integers(&numbers), sema.integers(&right.numbers));
        }
        let mut pairs = Vec::new();
        let mut product = |xs: &[_], ys: &[_]| pairs.extend(xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y])));
        let is_comparison = operator.is_relational() || operator.is_equality() || operator == Spaceship;
        match operator {
            And | Or => product(&truth, &truth),
            Increment | Decrement => product(&left.places, &[sema.int()]),
            Subscript | Comma | Assign | ArrowStar => {}
            _ if operator != applied => {
                let (pointers, places): (List<Ty>, List<Ty>) =
                    left.places.iter().copied().partition(|ty| ty.non_reference().is_pointer());
                product(&places, &right.numbers);
                product(if matches!(applied, Plus | Minus) { &pointers } else { &[] }, &offset);
            }
            _ => product(&numbers, &right.numbers),
        }
        if matches!(operator, Plus | Minus | Subscript) {
            product(&left.pointers, &offset);
            product(&offset, if operator == Minus { &[] } else { &right.pointers });
        }
        if is_comparison || operator == Minus {
            let comparable = left.comparable.iter().chain(&right.comparable).filter(|_| is_comparison);
            pairs.extend(left.pointers.iter().chain(&right.pointers).chain(comparable).map(|&ty| [ty, ty]));
        }
        pairs.iter().try_for_each(|pair| self.add_builtin(pair))
    }
}
