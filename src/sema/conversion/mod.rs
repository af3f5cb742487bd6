//! Implicit conversion sequences ([over.best.ics]).
//!
//! Invariant: this module only finds and ranks sequences. Nothing here builds an expression or marks a
//! function as used; `init` does that for the candidate that wins.

mod list;
mod rank;
mod standard;
mod user;

pub(super) use user::Goal;

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Promotion,
    Conversion,
}

/// The middle one of a standard conversion sequence's three conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Identity,
    Promotion,
    Arithmetic,
    Boolean,
    NullPointer,
    VoidPointer,
    /// Of a class or a pointer to one, or the other way for a pointer to member.
    DerivedToBase,
}

#[derive(Clone, Copy)]
pub struct Standard<'a> {
    pub step: Step,
    /// It ends with a qualification or function pointer conversion.
    pub adjusts: bool,
    pub from: Ty<'a>,
    /// For a reference, what it refers to.
    pub to: Ty<'a>,
    pub binding: Option<Binding>,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub is_lvalue_reference: bool,
    pub to_rvalue: bool,
    /// The implicit object parameter of a function with no ref-qualifier.
    pub is_unqualified_object: bool,
}

#[derive(Clone, Copy)]
pub enum Conversion<'a> {
    Standard(Standard<'a>),
    /// No function stands for aggregate initialization.
    User(Option<&'a Function<'a>>, Standard<'a>),
    Ambiguous,
    Ellipsis,
    /// The object of a static member function, which is neither better nor worse than anything.
    Neutral,
}

#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    /// For a list, that of its worst element.
    pub conversion: Conversion<'a>,
    /// The array or `std::initializer_list` that a list initializes.
    pub container: Option<Ty<'a>>,
}

impl<'a> From<Conversion<'a>> for Sequence<'a> {
    fn from(conversion: Conversion<'a>) -> Self {
        Self { conversion, container: None }
    }
}

impl<'a> Standard<'a> {
    pub(super) fn identity(ty: Ty<'a>) -> Self {
        Self { step: Step::Identity, adjusts: false, from: ty, to: ty, binding: None }
    }

    pub fn rank(&self) -> Rank {
        match self.step {
            Step::Identity => Rank::Exact,
            Step::Promotion => Rank::Promotion,
            _ => Rank::Conversion,
        }
    }
}

impl<'a> Sequence<'a> {
    fn bound(mut self, reference: Ty<'a>) -> Self {
        if let Conversion::Standard(last) | Conversion::User(_, last) = &mut self.conversion {
            last.binding = Some(Binding {
                is_lvalue_reference: reference.is_lvalue_reference(),
                to_rvalue: true,
                is_unqualified_object: false,
            });
            last.to = reference.non_reference();
        }
        self
    }
}

/// Which user-defined conversions a sequence may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Users {
    None,
    Implicit,
    /// Explicit conversion functions too, if a reference binds to their result ([over.match.copy]).
    Explicit,
}

/// Whether a reference may bind to an rvalue.
pub(super) fn takes_rvalue(reference: Ty) -> bool {
    reference.is_rvalue_reference() || reference.non_reference().cv == Cv::CONST
}

impl<'a> Sema<'a> {
    /// How `from` converts to a parameter of type `to`, if it does.
    pub(super) fn conversion(&self, from: &'a Expr<'a>, to: Ty<'a>, users: Users) -> Answer<Option<Sequence<'a>>> {
        if to.is_dependent() {
            return dependent(from.at);
        }
        if let Some(elements) = from.list() {
            return self.nested(from.at, || self.list_conversion(from, elements, to, users));
        }
        if from.overloads().is_some()
            && let Some(function) = self.unrecorded(|| self.address_for(from, to)).if_valid()?.flatten()
        {
            return self.conversion(function, to, users);
        }
        if to.is_reference() {
            return self.reference_conversion(from, to, users);
        }
        if let Some(standard) = self.standard_conversion(from, to)? {
            return Ok(Some(Conversion::Standard(standard).into()));
        }
        if users != Users::None && (from.ty.is_class() || to.is_class()) {
            self.user_conversion(from, Goal::Object(to), false)
        } else {
            Ok(None)
        }
    }

    pub(super) fn is_reference_related(&self, referent: Ty<'a>, from: Ty<'a>) -> Answer<bool> {
        Ok(self.are_similar(referent, from) || self.is_or_derives(from, referent)?)
    }

    /// The binding of `reference` straight to something of this type and category ([dcl.init.ref]).
    pub(super) fn direct_binding(
        &self,
        reference: Ty<'a>,
        from: Ty<'a>,
        category: Category,
    ) -> Answer<Option<Standard<'a>>> {
        let to = reference.non_reference();
        let to_rvalue = category != Category::Lvalue;
        let suits =
            to.is_function() || if to_rvalue { takes_rvalue(reference) } else { reference.is_lvalue_reference() };
        if !suits || !to.cv.contains(from.cv) {
            return Ok(None);
        }
        let (step, adjusts) = match () {
            _ if to.is_like(from) => (Step::Identity, false),
            _ if to.is_class() && self.is_or_derives(from, to)? => (Step::DerivedToBase, false),
            _ if !to.is_class() && self.adjusts_to(self.pointer(from), self.pointer(to)) => {
                (Step::Identity, !to.is_function() && !to.is_array())
            }
            _ => return Ok(None),
        };
        let binding =
            Binding { is_lvalue_reference: reference.is_lvalue_reference(), to_rvalue, is_unqualified_object: false };
        Ok(Some(Standard { step, adjusts, from, to, binding: Some(binding) }))
    }

    /// [over.ics.ref]
    fn reference_conversion(
        &self,
        from: &'a Expr<'a>,
        reference: Ty<'a>,
        users: Users,
    ) -> Answer<Option<Sequence<'a>>> {
        let referent = reference.non_reference();
        if let Some(direct) = self.direct_binding(reference, from.ty, from.category)? {
            return Ok(Some(Conversion::Standard(direct).into()));
        }
        if self.is_reference_related(referent, from.ty)? {
            let is_lost = !referent.cv.contains(from.ty.cv) || reference.is_rvalue_reference() && from.is_lvalue();
            if is_lost || referent.is_class() {
                return Ok(None);
            }
        } else if users != Users::None
            && from.ty.is_class()
            && let Some(found) = self.binding_conversion(from, reference, users == Users::Explicit)?
        {
            return Ok(Some(found));
        }
        if !takes_rvalue(reference) {
            return Ok(None);
        }
        let sequence = self.conversion(from, referent.unqualified(), users)?;
        // An rvalue reference does not bind to a copy of the lvalue that a conversion function gives.
        if let Some(Sequence { conversion: Conversion::User(Some(function), _), .. }) = sequence
            && reference.is_rvalue_reference()
            && self.result_type(function)?.is_lvalue_reference()
        {
            return Ok(None);
        }
        Ok(sequence.map(|sequence| sequence.bound(reference)))
    }

    /// For the implicit object parameter of `function`, as a member of `class` ([over.match.funcs]).
    pub(super) fn object_conversion(
        &self,
        object: &'a Expr<'a>,
        function: &'a Function<'a>,
        class: &'a Class<'a>,
    ) -> Answer<Option<Sequence<'a>>> {
        let (cv, ref_qualifier) = match function.syntax() {
            Some(syntax) => (syntax.prototype.cv, syntax.prototype.ref_qualifier),
            None => self.prototype(function).map(|own| (own.signature.cv, own.signature.ref_qualifier))?,
        };
        let ty = self.class_type(class).with(cv);
        let is_rvalue =
            ref_qualifier == RefQualifier::Rvalue || ref_qualifier == RefQualifier::None && !object.is_lvalue();
        let mut direct = self.direct_binding(
            if is_rvalue { self.rvalue_reference(ty) } else { self.lvalue_reference(ty) },
            object.ty,
            object.category,
        )?;
        if let Some(binding) = direct.as_mut().and_then(|direct| direct.binding.as_mut()) {
            binding.is_unqualified_object = ref_qualifier == RefQualifier::None;
        }
        Ok(direct.map(|direct| Conversion::Standard(direct).into()))
    }
}
