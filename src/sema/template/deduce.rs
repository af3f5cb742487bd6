//! Deducing template arguments from types ([temp.deduct.type]) and from a call's arguments ([temp.deduct.call]).
//!
//! Invariant: only the pattern's parameters are solved for. Whatever is dependent on the other side, as in
//! partial ordering, is a constant that equals just itself.

use crate::sema::prelude::*;

pub(super) type Deduced<'a> = List<Option<Arg<'a>>>;

pub(super) struct Deduction<'s, 'a> {
    sema: &'s Sema<'a>,
    parameters: &'a [ast::TemplateParameter<'a>],
    deduced: Deduced<'a>,
    /// An rvalue reference to a parameter from this index on is a forwarding reference.
    pub first_forwarding: u32,
}

bitflags::bitflags! {
    /// How the deduced type may differ from the argument's.
    #[derive(Clone, Copy)]
    pub(super) struct Slack: u8 {
        /// It may have more qualifiers at this level.
        const CV = 1;
        /// And so may what it points to.
        const POINTEE_CV = 1 << 1;
        /// It may be a base of the class, or of the class pointed to.
        const BASE = 1 << 2;
        const NOEXCEPT = 1 << 3;
    }
}

/// A value whose parameter's type is dependent keeps the type that it was written with.
pub(super) fn is_same_argument<'a>(a: Arg<'a>, b: Arg<'a>) -> bool {
    match (a, b) {
        (Arg::Value(a, _), Arg::Value(b, _)) => a == b,
        (Arg::Pack(a), Arg::Pack(b)) => a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| is_same_argument(a, b)),
        _ => a == b,
    }
}

/// Visits the parts of a pattern, outermost first, for as long as `visit` asks to go deeper.
fn each_part<'a>(ty: Ty<'a>, visit: &mut impl FnMut(Ty<'a>) -> bool) {
    if !ty.is_dependent() || !visit(ty) {
        return;
    }
    let mut each = |inner| crate::with_stack(|| each_part(inner, visit));
    match *ty.kind() {
        Type::Pointer(inner)
        | Type::LvalueReference(inner)
        | Type::RvalueReference(inner)
        | Type::Vector(inner, _)
        | Type::Complex(inner)
        | Type::Expansion(inner) => each(inner),
        Type::MemberPointer(a, b) | Type::Array(a, Bound::Dependent(b)) => [a, b].into_iter().for_each(each),
        Type::Array(element, _) => each(element),
        Type::Function(signature) => signature.parameters.iter().copied().chain([signature.result]).for_each(each),
        Type::Class(class) => {
            flatten(class.specializes().map_or(&[], |(_, arguments)| arguments)).filter_map(Arg::ty).for_each(each)
        }
        Type::Applied(head, arguments) => flatten(arguments).chain([head]).filter_map(Arg::ty).for_each(each),
        _ => {}
    }
}

pub(super) fn has_part(ty: Ty, is_wanted: fn(&Type) -> bool) -> bool {
    let mut found = false;
    each_part(ty, &mut |part| {
        found |= is_wanted(part.kind());
        !found
    });
    found
}

impl<'s, 'a> Deduction<'s, 'a> {
    pub fn new(sema: &'s Sema<'a>, parameters: &'a [ast::TemplateParameter<'a>]) -> Self {
        Self { sema, parameters, deduced: smallvec![None; parameters.len()], first_forwarding: 0 }
    }

    pub fn finish(self) -> Deduced<'a> {
        self.deduced
    }

    fn set(&mut self, index: u32, argument: Arg<'a>) -> bool {
        match self.deduced.get_mut(index as usize) {
            Some(slot @ None) => slot.replace(argument).is_none(),
            Some(Some(known)) => is_same_argument(*known, argument),
            None => false,
        }
    }

    /// Keeps what `attempt` deduces only if it succeeds.
    fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> Answer<bool>) -> Answer<Option<Deduced<'a>>> {
        let before = self.deduced.clone();
        let succeeded = attempt(self)?;
        Ok(Some(std::mem::replace(&mut self.deduced, before)).filter(|_| succeeded))
    }

    pub fn ty(&mut self, pattern: Ty<'a>, ty: Ty<'a>, slack: Slack) -> Answer<bool> {
        let has_cv = if slack.contains(Slack::CV) { pattern.cv.contains(ty.cv) } else { pattern.cv == ty.cv };
        match *pattern.kind() {
            Type::Parameter(index) => {
                let is_possible = ty.pattern().is_none() && (slack.contains(Slack::CV) || ty.cv.contains(pattern.cv));
                return Ok(is_possible && self.set(index, Arg::Type(ty.without(pattern.cv))));
            }
            Type::Opaque(_) => return Ok(true),
            _ if !pattern.is_dependent() => return Ok(has_cv && pattern.is_like(ty)),
            Type::Array(..) => {}
            _ if !has_cv => return Ok(false),
            _ => {}
        }
        let exact = Slack::empty();
        let below =
            if slack.contains(Slack::POINTEE_CV) { Slack::CV | Slack::POINTEE_CV | Slack::NOEXCEPT } else { exact };
        crate::with_stack(|| match (*pattern.kind(), *ty.kind()) {
            (Type::Pointer(p), Type::Pointer(a)) => {
                self.ty(p, a, if a.is_class() { below | slack & Slack::BASE } else { below })
            }
            (Type::LvalueReference(p), Type::LvalueReference(a))
            | (Type::RvalueReference(p), Type::RvalueReference(a))
            | (Type::Complex(p), Type::Complex(a)) => self.ty(p, a, exact),
            (Type::Vector(p, n), Type::Vector(a, m)) => Ok(n == m && self.ty(p, a, exact)?),
            (Type::MemberPointer(class, member), Type::MemberPointer(a, b)) => {
                Ok(self.ty(member, b, below)? && self.ty(class, a, exact)?)
            }
            (Type::Array(p, wanted), Type::Array(a, bound)) => {
                Ok(self.bound(wanted, bound)? && self.ty(p.with(pattern.cv), a.with(ty.cv), slack & Slack::CV)?)
            }
            (Type::Function(p), Type::Function(a)) => {
                Ok(self.ty(p.result, a.result, exact)? && self.signature(&p, &a, slack)?)
            }
            (Type::Class(class), _) if class.specializes().is_none() => Ok(true),
            (Type::Class(_) | Type::Applied(..), Type::Class(class)) if slack.contains(Slack::BASE) => {
                self.class_or_base(pattern, class)
            }
            (Type::Class(_) | Type::Applied(..), _) => self.template_id(pattern, ty, false),
            _ => Ok(false),
        })
    }

    fn bound(&mut self, pattern: Bound<'a>, bound: Bound<'a>) -> Answer<bool> {
        match (pattern, bound) {
            (Bound::Dependent(pattern), Bound::Known(length)) => {
                self.argument(Arg::Type(pattern), self.sema.integer_argument(length.into(), self.sema.untyped()))
            }
            (Bound::Dependent(pattern), Bound::Dependent(other)) => self.ty(pattern, other, Slack::empty()),
            _ => Ok(pattern == bound),
        }
    }

    /// All of a function type but its result.
    pub fn signature(&mut self, pattern: &Signature<'a>, other: &Signature<'a>, slack: Slack) -> Answer<bool> {
        let noexcept = match (pattern.noexcept, other.noexcept) {
            (Noexcept::Parameter(index), Noexcept::Parameter(other)) => {
                self.set(index, Arg::Type(self.sema.intern(Type::Parameter(other))))
            }
            (Noexcept::Parameter(index), known) => {
                self.set(index, self.sema.integer_argument((known == Noexcept::Yes).into(), self.sema.bool()))
            }
            (wanted, known) => wanted == known || slack.contains(Slack::NOEXCEPT) && wanted == Noexcept::No,
        };
        let [patterns, types] =
            [pattern, other].map(|signature| signature.parameters.iter().copied().map(Arg::Type).collect::<List<_>>());
        Ok(noexcept
            && (pattern.variadic, pattern.cv, pattern.ref_qualifier) == (other.variadic, other.cv, other.ref_qualifier)
            && self.list(&patterns, &types)?)
    }

    fn class_or_base(&mut self, pattern: Ty<'a>, class: &'a Class<'a>) -> Answer<bool> {
        let sema = self.sema;
        let mut chosen = self
            .attempt(|this| this.template_id(pattern, sema.class_type(class), true))?
            .map(|deduced| (class, deduced));
        if chosen.is_none() && sema.is_complete(class)? {
            let mut matching = Vec::new();
            for &base in &sema.hierarchy(class)?[1..] {
                matching.extend(
                    self.attempt(|this| this.template_id(pattern, sema.class_type(base), true))?
                        .map(|deduced| (base, deduced)),
                );
            }
            // Of a class and its base that both match, the class counts.
            for (base, deduced) in &matching {
                let is_covered = matching
                    .iter()
                    .try_fold(false, |is_covered, (other, _)| Ok(is_covered || sema.derives(other, base)?))?;
                if !is_covered && chosen.replace((base, deduced.clone())).is_some() {
                    return Ok(false);
                }
            }
        }
        Ok(chosen.map(|(_, deduced)| self.deduced = deduced).is_some())
    }

    /// With `may_omit`, `TT<T>` matches a specialization whose other arguments may be defaults.
    fn template_id(&mut self, pattern: Ty<'a>, ty: Ty<'a>, may_omit: bool) -> Answer<bool> {
        let split = |ty: Ty<'a>| match *ty.kind() {
            Type::Class(class) => class.specializes().map(|(template, arguments)| (Arg::Template(template), arguments)),
            Type::Applied(head, arguments) => Some((head, arguments)),
            _ => None,
        };
        let (Some((head, patterns)), Some((other, mut arguments))) = (split(pattern), split(ty)) else {
            return Ok(false);
        };
        if let (true, Arg::Type(_), Arg::Template(template)) = (may_omit, head, other) {
            let has_default = template
                .sites
                .iter()
                .any(|site| site.parameters().get(patterns.len()).is_some_and(|parameter| parameter.default.is_some()));
            if has_default && patterns.iter().all(|pattern| pattern.pattern().is_none()) {
                arguments = &arguments[..patterns.len()];
            }
        }
        Ok(self.argument(head, other)? && self.arguments(patterns, arguments)?)
    }

    pub fn arguments(&mut self, patterns: Args<'a>, arguments: Args<'a>) -> Answer<bool> {
        self.list(&flatten(patterns).collect::<List<_>>(), &flatten(arguments).collect::<List<_>>())
    }

    fn list(&mut self, patterns: &[Arg<'a>], arguments: &[Arg<'a>]) -> Answer<bool> {
        for (index, &pattern) in patterns.iter().enumerate() {
            match (pattern.pattern(), arguments.get(index)) {
                (Some(_), _) if index + 1 < patterns.len() => return Ok(true),
                (Some(pattern), _) => {
                    let rest = &arguments[index..];
                    let is_open = |element: usize| rest[element].pattern().is_some();
                    return self.pack(pattern, rest.len(), &is_open, &mut |this, element| {
                        this.argument(Arg::Type(pattern), rest[element].pattern().map_or(rest[element], Arg::Type))
                    });
                }
                (None, Some(&argument)) if self.argument(pattern, argument)? => {}
                (None, _) => return Ok(false),
            }
        }
        Ok(patterns.len() == arguments.len())
    }

    fn argument(&mut self, pattern: Arg<'a>, argument: Arg<'a>) -> Answer<bool> {
        match (pattern, argument) {
            (Arg::Type(pattern), Arg::Type(ty)) => self.ty(pattern, ty, Slack::empty()),
            (Arg::Type(pattern), _) => Ok(match *pattern.kind() {
                Type::Parameter(index) => self.set(index, argument) && self.type_of_value(index, argument),
                kind => matches!(kind, Type::Opaque(_)),
            }),
            _ => Ok(is_same_argument(pattern, argument)),
        }
    }

    /// In `template <class T, T v>`, the value gives the type.
    fn type_of_value(&mut self, index: u32, argument: Arg<'a>) -> bool {
        if let (ast::TemplateParameterKind::Value(ast::Type::Named(name), _), Arg::Value(_, ty)) =
            (self.parameters[index as usize].kind, argument)
            && let Some(position) = self
                .parameters
                .iter()
                .position(|parameter| !name.is_qualified() && Some(parameter.name) == name.identifier())
            && !self.parameters[position].is_pack
        {
            self.deduced[position].get_or_insert(Arg::Type(if ty.is_untyped() { self.sema.size_t() } else { ty }));
        }
        true
    }

    /// Matches `pattern` against `length` elements, each of which adds to the packs in it.
    pub fn pack(
        &mut self,
        pattern: Ty<'a>,
        length: usize,
        is_open: &dyn Fn(usize) -> bool,
        element: &mut dyn FnMut(&mut Self, usize) -> Answer<bool>,
    ) -> Answer<bool> {
        let mut packs = List::<(usize, Option<Arg>, Option<Vec<Arg>>)>::new();
        each_part(pattern, &mut |part| {
            if let Type::Parameter(index) = *part.kind()
                && self.parameters.get(index as usize).is_some_and(|parameter| parameter.is_pack)
                && packs.iter().all(|pack| pack.0 != index as usize)
            {
                packs.push((index as usize, self.deduced[index as usize].take(), Some(Vec::new())));
            }
            part.pattern().is_none()
        });
        for index in 0..length {
            if !element(self, index)? {
                return Ok(false);
            }
            for (slot, _, elements) in &mut packs {
                match (self.deduced[*slot].take(), elements.as_mut()) {
                    (Some(Arg::Type(ty)), Some(elements)) if is_open(index) => {
                        elements.push(Arg::Type(self.sema.intern(Type::Expansion(ty))))
                    }
                    (Some(argument), Some(elements)) => elements.push(argument),
                    _ => *elements = None,
                }
            }
        }
        Ok(packs.into_iter().all(|(slot, earlier, elements)| {
            self.deduced[slot] = earlier;
            elements.is_none_or(|elements| self.set(slot as u32, Arg::Pack(self.sema.slice(&elements))))
        }))
    }

    /// From the parameters of a function template and the arguments of a call.
    pub fn call(&mut self, parameters: &[Ty<'a>], mut arguments: &[&'a Expr<'a>]) -> Answer<bool> {
        for (index, &parameter) in parameters.iter().enumerate() {
            match (parameter.pattern(), arguments.split_first()) {
                (Some(_), _) if index + 1 < parameters.len() => {}
                (Some(pattern), _) => {
                    return self.pack(pattern, arguments.len(), &|_| false, &mut |this, element| {
                        this.call_argument(pattern, arguments[element])
                    });
                }
                (None, Some((argument, rest))) if self.call_argument(parameter, argument)? => arguments = rest,
                (None, next) => return Ok(next.is_none()),
            }
        }
        Ok(true)
    }

    pub fn call_argument(&mut self, parameter: Ty<'a>, argument: &'a Expr<'a>) -> Answer<bool> {
        let (sema, pattern) = (self.sema, parameter.non_reference());
        if !has_part(pattern, |part| {
            matches!(part, Type::Parameter(_) | Type::Function(Signature { noexcept: Noexcept::Parameter(_), .. }))
        }) {
            return Ok(true);
        }
        if let Some(elements) = argument.list() {
            let Some(element) = sema.list_element(pattern).or(pattern.element()).filter(|_| !elements.is_empty())
            else {
                return Ok(true);
            };
            let fits = if let Type::Array(_, bound @ Bound::Dependent(_)) = *pattern.kind() {
                self.bound(bound, Bound::Known(elements.len() as u64))?
            } else {
                true
            };
            return elements.iter().try_fold(fits, |fits, next| Ok(fits && self.call_argument(element, next)?));
        }
        if let Some(overloads) = argument.overloads() {
            let mut successes = Vec::new();
            for member in sema.plain_members(overloads, argument.at)?.unwrap_or_default() {
                successes.extend(self.attempt(|this| this.call_argument(parameter, member))?);
            }
            if let [only] = &mut successes[..] {
                self.deduced = std::mem::take(only);
            }
            return Ok(true);
        }
        let slack = Slack::POINTEE_CV | Slack::BASE | Slack::NOEXCEPT;
        match *pattern.kind() {
            Type::Parameter(index)
                if parameter.is_rvalue_reference()
                    && pattern.cv.is_empty()
                    && argument.is_lvalue()
                    && index >= self.first_forwarding =>
            {
                Ok(self.set(index, Arg::Type(sema.lvalue_reference(argument.ty))))
            }
            _ if parameter.is_reference() => self.ty(pattern, argument.ty, slack | Slack::CV),
            _ => self.ty(pattern.unqualified(), sema.decayed(argument.ty), slack),
        }
    }
}

impl<'a> Sema<'a> {
    /// The type for the one parameter of `pattern`, as for `auto`.
    pub(in crate::sema) fn deduce_one(&self, pattern: Ty<'a>, argument: &'a Expr<'a>) -> Answer<Ty<'a>> {
        let parameter = ast::TemplateParameter {
            name: sym::EMPTY,
            kind: ast::TemplateParameterKind::Type(None),
            is_pack: false,
            default: None,
        };
        let mut deduction = Deduction::new(self, self.slice(&[parameter]));
        let argument = if matches!(pattern.non_reference().kind(), Type::Parameter(_)) {
            self.settled(argument)?
        } else {
            argument
        };
        let succeeded = deduction.call_argument(pattern, argument)?;
        deduction.finish()[0]
            .filter(|_| succeeded)
            .and_then(Arg::ty)
            .or_ill_formed(argument.at, "`auto` cannot be deduced from this")
    }
}
