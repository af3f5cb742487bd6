//! Enumerations ([dcl.enum]). Each enumerator is evaluated when it is first used.

use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// An enumerator may need all before it. So every one this far apart is evaluated first, and the queries stay shallow.
const STRIDE: usize = 128;

impl<'a> Sema<'a> {
    pub(in crate::sema) fn enumeration(&self, syntax: &'a ast::Enum<'a>, home: Home<'a>, env: Env<'a>) -> &'a Enum<'a> {
        let make = || {
            let values = self.arena.alloc_slice_fill_default(syntax.enumerators.map_or(0, <[_]>::len));
            self.alloc(Enum { syntax, home, env, values, open: Default::default(), underlying: Memo::default() })
        };
        match self.placed(syntax.name.at, env, || Entity::Enum(make())) {
            Entity::Enum(enumeration) => enumeration,
            _ => make(),
        }
    }

    /// The enumeration that `sites` declare, by its definition if there is one.
    pub(super) fn declare_enum(&self, home: Home<'a>, key: Key, sites: &[Site<'a>]) -> Answer<&'a Enum<'a>> {
        let syntax = |site: &Site<'a>| {
            if let ast::DeclarationKind::Enum(syntax) = site.declaration.kind { Some((syntax, site.env)) } else { None }
        };
        let defined =
            |sites: &[Site<'a>]| sites.iter().filter_map(syntax).find(|(syntax, _)| syntax.enumerators.is_some());
        let chosen = defined(sites).or_else(|| defined(self.out_of_line(home, key))).or(syntax(&sites[0]));
        let (syntax, env) = chosen.or_undecided(sites[0].declaration.span.start, "this is no enumeration")?;
        Ok(self.enumeration(syntax, home, env))
    }

    pub(in crate::sema) fn enumeration_named(&self, name: &'a ast::Name<'a>, env: Env<'a>) -> Answer<&'a Enum<'a>> {
        let ty = self.entity_named(name, env, Only::Types)?.map_or(Ok(None), |entity| self.entity_type(entity))?;
        ty.and_then(Ty::enumeration).or_ill_formed(name.at, "this is no enumeration")
    }

    pub(in crate::sema) fn enumerator_named(&self, enumeration: &'a Enum<'a>, key: Key) -> Option<Declared<'a>> {
        let (enumerators, Key::Identifier(name)) = (enumeration.syntax.enumerators?, key) else { return None };
        let by_name = self.tables.enumerators.get_or(enumeration.syntax.name.at, || {
            let mut all: Vec<_> = enumerators.iter().map(|syntax| syntax.name).zip(0..).collect();
            all.sort_unstable();
            self.slice(&all)
        });
        let (_, index) = by_name[by_name.binary_search_by_key(&name, |&(name, _)| name).ok()?];
        let syntax = enumerators[index];
        Some(Declared {
            at: syntax.value.map_or(syntax.at, |value| value.span.end),
            ..Entity::Enumerator(enumeration, index).into()
        })
    }

    /// The value of an enumerator, and its type as things stand: before the closing brace, that is another.
    pub(in crate::sema) fn enumerator(&self, enumeration: &'a Enum<'a>, index: usize) -> Answer<(i128, Ty<'a>)> {
        let (value, early) = self.enumerator_value(enumeration, index)?;
        let is_open = enumeration.open.get() > 0;
        Ok((value, if is_open { early } else { self.intern(Type::Enum(enumeration)) }))
    }

    fn enumerator_value(&self, enumeration: &'a Enum<'a>, index: usize) -> Answer<(i128, Ty<'a>)> {
        let is_unasked = |&earlier: &usize| enumeration.values[earlier].is_unasked();
        let rungs: Vec<_> = (1..=index / STRIDE).map(|rung| rung * STRIDE - 1).rev().take_while(is_unasked).collect();
        // Whoever needs one of these is told if it fails.
        rungs.into_iter().rev().for_each(|earlier| _ = self.evaluated_enumerator(enumeration, earlier));
        self.evaluated_enumerator(enumeration, index)
    }

    fn evaluated_enumerator(&self, enumeration: &'a Enum<'a>, index: usize) -> Answer<(i128, Ty<'a>)> {
        let enumerators = enumeration.syntax.enumerators.unwrap_or_default();
        enumeration.open.update(|count| count + 1);
        let value = self.memo(&enumeration.values[index], enumerators[index].at, || {
            let Some(written) = enumerators[index].value else {
                let is_anchor =
                    |&at: &usize| enumerators[at].value.is_some() || enumeration.values[at].known().is_some();
                let anchor = (0..index).rfind(is_anchor);
                let (base, ty) = match anchor {
                    Some(anchor) => self.enumerator_value(enumeration, anchor)?,
                    None => (0, self.fixed_type(enumeration)?.unwrap_or(self.int())),
                };
                let value = base.wrapping_add((index - anchor.unwrap_or(0)) as i128);
                let fits = ty.fundamental().is_some_and(|ty| ty.wrap(value) == value);
                return Ok((value, if fits { ty } else { self.fitting_type(value, value) }));
            };
            let env = self.scope(enumeration.env, ScopeKind::Enum(enumeration));
            self.apart(Caller::None, env, || {
                let value = self.integral_operand(self.expr(written, env)?)?;
                let ty = match (self.fixed_type(enumeration)?, value.ty.enumeration()) {
                    (Some(fixed), _) => fixed,
                    (None, Some(_)) => self.promoted(value.ty)?,
                    (None, None) => value.ty,
                };
                let value = self.evaluate_integer(value)?;
                Ok((ty.fundamental().map_or(value, |ty| ty.wrap(value)), ty))
            })
        });
        enumeration.open.update(|count| count - 1);
        value
    }

    pub(in crate::sema) fn fixed_type(&self, enumeration: &'a Enum<'a>) -> Answer<Option<Ty<'a>>> {
        let is_fixed = enumeration.syntax.underlying.is_some() || enumeration.syntax.is_scoped;
        is_fixed.then(|| self.underlying_type(enumeration)).transpose()
    }

    pub(in crate::sema) fn underlying_type(&self, enumeration: &'a Enum<'a>) -> Answer<Ty<'a>> {
        self.memo(&enumeration.underlying, enumeration.syntax.name.at, || match enumeration.syntax.underlying {
            Some(written) => {
                self.apart(Caller::None, enumeration.env, || Ok(self.type_of(written, enumeration.env)?.unqualified()))
            }
            None if enumeration.syntax.is_scoped => Ok(self.int()),
            None => {
                let (least, most) = self.enum_range(enumeration)?;
                Ok(match self.fitting_type(least, most).fundamental() {
                    Some(Fundamental::Int) if least >= 0 => self.ty(Fundamental::UnsignedInt),
                    Some(Fundamental::Long) if least >= 0 => self.ty(Fundamental::UnsignedLong),
                    _ => self.fitting_type(least, most),
                })
            }
        })
    }

    pub(in crate::sema) fn enum_range(&self, enumeration: &'a Enum<'a>) -> Answer<(i128, i128)> {
        (0..enumeration.values.len()).try_fold((0, 0), |(least, most), index| {
            let (value, _) = self.enumerator_value(enumeration, index)?;
            Ok((value.min(least), value.max(most)))
        })
    }

    /// The first type from `int` upwards that holds both values.
    pub(in crate::sema) fn fitting_type(&self, least: i128, most: i128) -> Ty<'a> {
        use Fundamental::*;
        let fits = |ty: &Fundamental| ty.wrap(least) == least && ty.wrap(most) == most;
        self.ty([Int, UnsignedInt, Long, UnsignedLong].into_iter().find(fits).unwrap_or(Int128))
    }
}
