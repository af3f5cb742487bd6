//! Pack expansion ([temp.variadic]), and what stands for things that depend on a template parameter.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

use crate::sema::lookup::Only;
use crate::sema::prelude::*;

/// The longest pack that a builtin makes.
const MAX_LENGTH: i128 = 1 << 16;

impl<'a> Sema<'a> {
    /// Arguments that stand for the parameters themselves.
    pub(in crate::sema) fn placeholders(&self, parameters: &[ast::TemplateParameter]) -> Args<'a> {
        let placeholder = |(index, parameter): (usize, &ast::TemplateParameter)| {
            if parameter.is_pack {
                Arg::Pack(self.slice(&[self.open_pack(index)]))
            } else {
                Arg::Type(self.intern(Type::Parameter(index as u32)))
            }
        };
        self.arena.alloc_slice_fill_iter(parameters.iter().enumerate().map(placeholder))
    }

    /// The elements of the pack with this index that are yet to be deduced.
    pub(super) fn open_pack(&self, index: usize) -> Arg<'a> {
        Arg::Type(self.intern(Type::Expansion(self.intern(Type::Parameter(index as u32)))))
    }

    /// For each element of the pack, whether it is itself a pack expansion.
    pub(in crate::sema) fn pack_shape(&self, name: Symbol, at: At, env: Env<'a>) -> Answer<SmallVec<[bool; 16]>> {
        match self.search(Key::Identifier(name), at, env, Only::Any)?.0.first().map(|declared| declared.entity) {
            Some(Entity::Argument(Arg::Pack(elements))) => {
                Ok(elements.iter().map(|element| element.pattern().is_some()).collect())
            }
            Some(Entity::Variables(variables)) => {
                variables.iter().map(|variable| Ok(self.variable_type(variable)?.pattern().is_some())).collect()
            }
            _ => undecided(at, "this expansion names something that is no pack"),
        }
    }

    /// A scope for each element of the expansion, and whether that element is still an expansion.
    pub(super) fn expand(&self, packs: ast::Packs<'a>, at: At, env: Env<'a>) -> Answer<List<(Env<'a>, bool)>> {
        let shapes = packs.iter().map(|&name| self.pack_shape(name, at, env)).collect::<Answer<List<_>>>()?;
        let shape = shapes.first().or_undecided(at, "this expansion names no pack")?;
        if shapes.iter().any(|other| other != shape) {
            return if shapes.iter().flatten().any(|&is_open| is_open) {
                dependent(at)
            } else {
                ill_formed(at, "the packs have different lengths")
            };
        }
        Ok(shape
            .iter()
            .enumerate()
            .map(|(index, &is_open)| (self.scope(env, ScopeKind::Element(packs, index)), is_open))
            .collect())
    }

    /// The scopes in which to read something that may be a pack expansion.
    pub(in crate::sema) fn elements(
        &self,
        packs: Option<ast::Packs<'a>>,
        at: At,
        env: Env<'a>,
    ) -> Answer<List<Env<'a>>> {
        let Some(packs) = packs else { return Ok(smallvec![env]) };
        self.expand(packs, at, env)?
            .into_iter()
            .map(|(env, is_open)| if is_open { dependent(at) } else { Ok(env) })
            .collect()
    }

    pub(in crate::sema) fn expand_types(
        &self,
        packs: ast::Packs<'a>,
        at: At,
        env: Env<'a>,
        read: impl Fn(Env<'a>) -> Answer<Ty<'a>>,
    ) -> Answer<List<Ty<'a>>> {
        let open = |pattern| self.intern(Type::Expansion(pattern));
        match self.expand(packs, at, env) {
            Err(Fail { kind: FailKind::Dependent, .. }) => Ok(smallvec![open(self.opaque(packs.len()))]),
            elements => elements?
                .into_iter()
                .map(|(env, is_open)| read(env).map(|ty| if is_open { open(ty) } else { ty }))
                .collect(),
        }
    }

    /// `0` up to `length`.
    pub(super) fn integer_pack(&self, length: i128, ty: Ty<'a>, at: At) -> Answer<impl Iterator<Item = Arg<'a>>> {
        match length {
            ..0 => ill_formed(at, "a pack's length cannot be negative"),
            0..=MAX_LENGTH => Ok((0..length).map(move |value| self.integer_argument(value, ty))),
            _ => undecided(at, "this pack is longer than the limit"),
        }
    }

    pub(in crate::sema) fn opaque(&self, identity: impl Hash) -> Ty<'a> {
        self.intern(Type::Opaque(FixedState::default().hash_one(identity)))
    }

    pub(in crate::sema) fn or_opaque(&self, ty: Answer<Ty<'a>>, span: ast::Span, env: Env<'a>) -> Answer<Ty<'a>> {
        ty.or_else(|fail| if fail.kind == FailKind::Dependent { Ok(self.opaque_tokens(span, env)) } else { Err(fail) })
    }

    /// Tokens are equivalent if they differ only in the names of parameters, in aliases and in namespaces.
    pub(in crate::sema) fn opaque_tokens(&self, span: ast::Span, env: Env<'a>) -> Ty<'a> {
        let mut hasher = FixedState::default().build_hasher();
        let mut names = self.leading_names(span).peekable();
        for at in span.start..span.end {
            let word = self.syntax.unit.tokens[at as usize].primary();
            let found = names
                .next_if(|&(_, next)| next == at)
                .and_then(|_| self.unqualified(Key::Identifier(word), at, env, Only::Any).ok());
            match found.and_then(|found| Some(found.first()?.entity)) {
                Some(Entity::Argument(argument)) => argument.hash(&mut hasher),
                Some(Entity::Alias(alias))
                    if alias.env.is_templated()
                        && let Ok(Some(ty)) = self.entity_type(Entity::Alias(alias)) =>
                {
                    Arg::Type(ty).hash(&mut hasher)
                }
                Some(Entity::Variable(variable)) if variable.storage == Storage::Parameter => {
                    variable.ty.known().hash(&mut hasher)
                }
                Some(Entity::Variables(variables)) => {
                    variables.iter().for_each(|variable| variable.ty.known().hash(&mut hasher))
                }
                Some(Entity::Namespace(_)) => {}
                // How many `>` a span ends with depends on whether they were written as `>>`.
                _ if matches!(word, sym::SCOPE | sym::TYPENAME | sym::TEMPLATE | sym::GREATER | sym::SHR) => {}
                _ => word.hash(&mut hasher),
            }
        }
        self.intern(Type::Opaque(hasher.finish()))
    }
}
