//! Bases and virtual functions ([class.derived]).

use crate::sema::prelude::*;

/// The index of a direct base at each step.
type Path = List<usize>;
/// What tells subobjects apart: the last virtual base on the way to one, and the steps from there.
type Identity<'a> = (Option<&'a Class<'a>>, Path);

impl<'a> Sema<'a> {
    /// `class` and all its bases, each once, derived ones first.
    pub fn hierarchy(&self, class: &'a Class<'a>) -> Answer<List<&'a Class<'a>>> {
        let (mut classes, mut next): (List<_>, _) = (smallvec![class], 0);
        while let Some(&current) = classes.get(next) {
            if classes.len() > crate::sema::MAX_DEPTH as usize {
                return undecided(class.at, "this class has more bases than the limit");
            }
            for base in self.definition(current).hard()?.bases {
                classes.extend((!classes.contains(&base.class)).then_some(base.class));
            }
            next += 1;
        }
        Ok(classes)
    }

    /// Whether `base` is a proper base of `class`.
    pub fn derives(&self, class: &'a Class<'a>, base: &'a Class<'a>) -> Answer<bool> {
        Ok(class != base && self.is_complete(class)? && self.hierarchy(class)?.contains(&base))
    }

    /// Whether both are classes, and `base` is `derived` or one of its bases.
    pub(in crate::sema) fn is_or_derives(&self, derived: Ty<'a>, base: Ty<'a>) -> Answer<bool> {
        match (derived.class(), base.class()) {
            (Some(derived), Some(base)) => Ok(derived == base || self.derives(derived, base)?),
            _ => Ok(false),
        }
    }

    /// The way to the one subobject of type `base`, and whether a step of it is virtual.
    pub(in crate::sema) fn base_path(
        &self,
        class: &'a Class<'a>,
        base: &'a Class<'a>,
        checks_access: bool,
        at: At,
    ) -> Answer<(Path, bool)> {
        let mut found: Option<(Path, Identity, bool)> = None;
        let mut open = vec![(class, Path::new(), (None, Path::new()), true)];
        while let Some((current, path, identity, is_accessible)) = open.pop() {
            if current == base {
                match &mut found {
                    Some((_, known, _)) if *known != identity => return ill_formed(at, "this base is ambiguous"),
                    Some((_, _, any_accessible)) => *any_accessible |= is_accessible,
                    None => found = Some((path, identity, is_accessible)),
                }
                continue;
            }
            for (index, next) in self.definition(current)?.bases.iter().enumerate() {
                if next.class == base || self.derives(next.class, base)? {
                    let longer = |path: &Path| path.iter().copied().chain([index]).collect();
                    let identity = if next.is_virtual {
                        (Some(next.class), Path::new())
                    } else {
                        (identity.0, longer(&identity.1))
                    };
                    let is_open = next.access == Access::Public
                        || !checks_access
                        || !self.context.get().is_tentative
                        || self.is_trusted_by(current, next.access == Access::Protected)?;
                    open.push((next.class, longer(&path), identity, is_accessible && is_open));
                }
            }
        }
        match found {
            Some((path, (shared, _), true)) => Ok((path, shared.is_some())),
            Some(_) => ill_formed(at, "this base is not accessible"),
            None => ill_formed(at, "this is no base of the class"),
        }
    }

    /// A glvalue or pointer, converted to `base`.
    pub(in crate::sema) fn to_base(
        &self,
        mut operand: &'a Expr<'a>,
        base: &'a Class<'a>,
        checks_access: bool,
    ) -> Answer<&'a Expr<'a>> {
        let object = operand.ty.non_pointer();
        let mut class = object.class().or_ill_formed(operand.at, "this is no object of a class")?;
        if class == base {
            return Ok(operand);
        }
        for index in self.base_path(class, base, checks_access, operand.at)?.0 {
            class = self.definition(class)?.bases[index].class;
            let ty = self.class_type(class).with(object.cv);
            let ty = if operand.ty.is_pointer() { self.pointer(ty) } else { ty };
            operand = self.alloc(Expr { kind: ExprKind::Base(operand, index), ty, ..*operand });
        }
        Ok(operand)
    }

    /// In the order in which they are initialized.
    pub fn virtual_bases(&self, class: &'a Class<'a>) -> Answer<Vec<&'a Class<'a>>> {
        let mut all = Vec::new();
        for base in self.definition(class)?.bases {
            for shared in self
                .nested(class.at, || self.virtual_bases(base.class))?
                .into_iter()
                .chain(base.is_virtual.then_some(base.class))
            {
                all.extend((!all.contains(&shared)).then_some(shared));
            }
        }
        Ok(all)
    }

    fn virtual_declarations(
        &self,
        class: &'a Class<'a>,
    ) -> Answer<impl Iterator<Item = &'a ast::Function<'a>> + use<'a>> {
        let functions =
            self.definition(class)?.members.iter().filter_map(|member| Site::new(member, class.env).function());
        Ok(functions.filter(|syntax| syntax.specifiers.intersects(Specifier::VIRTUAL | Specifier::OVERRIDE)))
    }

    pub fn is_polymorphic(&self, class: &'a Class<'a>) -> Answer<bool> {
        let definition = self.definition(class)?;
        self.memo(&class.is_polymorphic, class.at, || {
            let mut holds = self.virtual_declarations(class)?.next().is_some();
            for base in definition.bases {
                holds = holds || self.is_polymorphic(base.class).hard()?;
            }
            Ok(holds)
        })
    }

    /// The function of `class` itself that has the name and parameters of `function`.
    fn counterpart(&self, class: &'a Class<'a>, function: &'a Function<'a>) -> Answer<Option<&'a Function<'a>>> {
        if !self.may_declare(class, function.key)? {
            return Ok(None);
        }
        for own in self.entities(Home::Class(class), function.key)?.iter().filter_map(Declared::function) {
            let is_distinct = own.key != Key::Destructor
                && own.syntax().zip(function.syntax()).is_some_and(|(a, b)| self.policy.hides(a, b));
            let converts_alike = own.key != Key::Conversion
                || self.prototype(own)?.signature.result == self.prototype(function)?.signature.result;
            if !own.is_template() && !is_distinct && converts_alike && self.has_same_parameters(own, function)? {
                return Ok(Some(own));
            }
        }
        Ok(None)
    }

    pub fn is_virtual(&self, function: &'a Function<'a>) -> Answer<bool> {
        let Some(class) = function.class().filter(|_| function.takes_object() && function.specializes().is_none())
        else {
            return Ok(false);
        };
        if !self.is_polymorphic(class)? {
            return Ok(false);
        }
        for base in self.hierarchy(class)? {
            if self
                .counterpart(base, function)?
                .is_some_and(|other| other.has(Specifier::VIRTUAL | Specifier::OVERRIDE))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The functions of its class's bases that have its name and parameters, whatever the policy makes of them.
    pub fn base_counterparts(&self, function: &'a Function<'a>) -> Answer<Vec<&'a Function<'a>>> {
        let mut found = Vec::new();
        for base in function.class().map_or(Ok(List::new()), |class| self.hierarchy(class))?.into_iter().skip(1) {
            for other in self.entities(Home::Class(base), function.key)?.iter().filter_map(Declared::function) {
                found.extend(self.has_same_parameters(other, function)?.then_some(other));
            }
        }
        Ok(found)
    }

    /// What a virtual call of `function` runs for an object of type `class`.
    pub(in crate::sema) fn final_overrider(
        &self,
        class: &'a Class<'a>,
        function: &'a Function<'a>,
    ) -> Answer<&'a Function<'a>> {
        let mut best = function;
        for candidate in self.hierarchy(class)? {
            if let Some(declaring) = best.class()
                && self.derives(candidate, declaring)?
                && let Some(overrider) = self.counterpart(candidate, function)?
            {
                best = overrider;
            }
        }
        Ok(best)
    }

    /// The final overriders of all virtual functions: what the class's vtable holds.
    pub fn virtual_functions(&self, class: &'a Class<'a>) -> Answer<Vec<&'a Function<'a>>> {
        let mut overriders = Vec::new();
        if !self.is_polymorphic(class)? {
            return Ok(overriders);
        }
        for base in self.hierarchy(class)? {
            for syntax in self.virtual_declarations(base)? {
                let declared = self
                    .entities(Home::Class(base), syntax.name.key())?
                    .iter()
                    .filter_map(Declared::function)
                    .find(|function| function.at == syntax.name.at);
                let overrider = declared.map(|function| self.final_overrider(class, function)).transpose()?;
                overriders.extend(overrider.filter(|overrider| !overriders.contains(overrider)));
            }
        }
        Ok(overriders)
    }

    pub fn is_abstract(&self, class: &'a Class<'a>) -> Answer<bool> {
        Ok(self.virtual_functions(class)?.iter().any(|function| function.is_pure()))
    }
}
