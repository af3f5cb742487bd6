//! The classes that the name of a type or a function holds, and those that an object does.

use hashbrown::HashSet;

use super::Builder;
use crate::sema::model::{Arg, Class, ClassOrigin, Env, Function, Ty, flatten};
use crate::syntax::ast::Access;

pub type Classes<'a> = HashSet<&'a Class<'a>>;

pub fn add_arguments<'a>(arguments: &'a [Arg<'a>], classes: &mut Classes<'a>) {
    flatten(arguments).filter_map(Arg::ty).for_each(|ty| add_type(ty, classes));
}

/// Adds the classes that are part of the type's name.
pub fn add_type<'a>(ty: Ty<'a>, classes: &mut Classes<'a>) {
    let inner = std::iter::successors(Some(ty), |ty| ty.pointee().or(ty.referent()).or(ty.element())).last();
    let signature = inner.and_then(Ty::signature).into_iter();
    signature.flat_map(|own| own.parameters.iter().chain([&own.result])).for_each(|&part| add_type(part, classes));
    for class in std::iter::successors(inner.and_then(Ty::class), |class| class.home.class()) {
        if let Some((_, arguments)) = classes.insert(class).then(|| class.specializes()).flatten() {
            crate::with_stack(|| add_arguments(arguments, classes));
        }
    }
}

/// Those in the arguments of the templates around a scope.
pub fn classes_around(env: Env<'_>) -> Classes<'_> {
    let mut classes = Classes::new();
    env.template_arguments().for_each(|arguments| add_arguments(arguments, &mut classes));
    classes
}

/// The functions and lambdas whose bodies hold the class, innermost first.
pub fn parents<'a>(class: &'a Class<'a>) -> impl Iterator<Item = &'a Function<'a>> {
    class.env.function().into_iter().flat_map(Function::nest)
}

/// Whether it is a member that is not public.
pub fn is_closed(class: &Class) -> bool {
    matches!(class.origin, ClassOrigin::Declared([first, ..]) if first.declaration.access != Access::Public)
}

impl<'a> Builder<'_, 'a> {
    /// Those that are part of the function's name.
    pub(super) fn classes_naming(&self, function: &'a Function<'a>) -> Classes<'a> {
        let mut classes = Classes::new();
        function.specializes().into_iter().for_each(|(_, arguments)| add_arguments(arguments, &mut classes));
        function.class().into_iter().for_each(|class| add_type(self.analysis.sema.class_type(class), &mut classes));
        classes
    }

    /// The class of an object of this type, if any, and those of all its subobjects.
    pub(super) fn classes_in(&self, ty: Ty<'a>) -> Vec<&'a Class<'a>> {
        let (mut all, mut next) = (Vec::from_iter(ty.innermost().class()), 0);
        while let Some(&class) = all.get(next) {
            let inner = self.analysis.sema.subobjects(class).unwrap_or_default().into_iter();
            for class in inner.filter_map(|(_, ty)| ty.innermost().class()) {
                all.extend((!all.contains(&class)).then_some(class));
            }
            next += 1;
        }
        all
    }

    pub(super) fn has_mutable_member(&self, ty: Ty<'a>) -> bool {
        let fields = |class| self.analysis.sema.fields(class).unwrap_or_default();
        self.classes_in(ty).into_iter().flat_map(fields).any(|field| field.is_mutable())
    }

    /// Whether it is known to be a class with no data.
    pub(super) fn is_stateless(&self, ty: Ty<'a>) -> bool {
        self.analysis.sema.is_empty_type(ty) == Ok(true)
    }
}
