//! The compilers' builtins that take types: the traits behind `<type_traits>`, and a few others.

use crate::sema::declare::is_abominable;
use crate::sema::init::Source;
use crate::sema::prelude::*;
use crate::sema::uses::{Used, Uses};

impl<'a> Sema<'a> {
    pub(super) fn builtin_with_types(
        &self,
        operands: &'a [ast::Argument<'a>],
        env: Env<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let name = self.spelling(at);
        let ty = |index: usize| {
            self.type_or_expr_type(operands.get(index).or_ill_formed(at, "an operand is missing")?, env)?
                .or(ill_formed(at, "this operand must be a type"))
        };
        let value = |index: usize| {
            self.type_or_expr_type(operands.get(index).or_ill_formed(at, "an operand is missing")?, env)?
                .err()
                .or_ill_formed(at, "this operand must be a value")
        };
        match name {
            b"__builtin_va_arg" | b"__builtin_convertvector" => {
                return Ok(self.result(ExprKind::Runtime(self.slice(&[value(0)?])), ty(1)?, at));
            }
            b"__builtin_bit_cast" => {
                return Ok(self.prvalue(
                    ExprKind::Builtin(self.syntax.unit.tokens[at as usize].sym, self.slice(&[self.glvalue(value(1)?)])),
                    ty(0)?,
                    at,
                ));
            }
            b"__builtin_offsetof" => return self.offset_of(ty(0)?, operands.get(1), at),
            b"__array_rank" => {
                return Ok(self.integer(
                    std::iter::successors(ty(0)?.element(), |ty| ty.element()).count() as i128,
                    self.size_t(),
                    at,
                ));
            }
            b"__array_extent" => {
                let dimension = std::iter::successors(Some(ty(0)?), |ty| ty.element())
                    .nth(self.evaluate_integer(self.rvalue(value(1)?)?)? as usize);
                return Ok(self.integer(dimension.and_then(Ty::length).unwrap_or(0).into(), self.size_t(), at));
            }
            _ => {}
        }
        let as_type = |written| match written {
            Written::Ready(Arg::Type(ty)) | Written::Injected(ty, _) => {
                if ty.is_dependent() {
                    dependent(at)
                } else {
                    Ok(ty)
                }
            }
            _ => ill_formed(at, "this operand must be a type"),
        };
        let types = self.written_arguments(operands, env)?.into_iter().map(as_type).collect::<Answer<List<_>>>()?;
        // A trait is answered as if from a context that is unrelated to its types.
        let outside = self.namespace_env(NamespaceId::default());
        let holds = self.unrecorded(|| {
            self.tentatively(self.caller(), outside, || {
                self.type_trait(name.strip_prefix(b"__").unwrap_or(name), &types, at)
            })
        });
        Ok(self.truth(holds.hard()?, at))
    }

    fn offset_of(&self, ty: Ty<'a>, member: Option<&'a ast::Argument<'a>>, at: At) -> Answer<&'a Expr<'a>> {
        if let (Some(class), Some(ast::ArgumentKind::Name(name))) = (ty.class(), member.map(|member| member.kind))
            && let Some(Entity::Field(field)) = self.member(class, name.key())?.first().map(|member| member.entity)
            && field.class == class
        {
            let bits = self.layout(class)?.offsets[self.definition(class)?.bases.len() + field.index];
            return Ok(self.integer((bits / 8).into(), self.size_t(), at));
        }
        Ok(self.stand_in(self.size_t(), at))
    }

    fn type_trait(&self, name: &[u8], types: &[Ty<'a>], at: At) -> Answer<bool> {
        let (&first, rest) = types.split_first().or_ill_formed(at, "a trait needs a type")?;
        let (strictness, operation) = match name {
            _ if let Some(operation) = name.strip_prefix(b"is_trivially_") => (Strictness::Trivial, operation),
            _ if let Some(operation) = name.strip_prefix(b"is_nothrow_") => (Strictness::Nothrow, operation),
            _ => (Strictness::None, name.strip_prefix(b"is_").unwrap_or(name)),
        };
        let value = |ty: Ty<'a>| self.stand_in(if ty.is_void() { ty } else { self.rvalue_reference(ty) }, at);
        let expression = match (operation, rest) {
            (b"constructible", _) if first.is_void() || matches!(first.kind(), Type::Array(_, Bound::Unknown)) => {
                return Ok(false);
            }
            (b"constructible", _) => self
                .initialize(first, &Source::Parens(rest.iter().copied().map(value).collect()), at)
                .and_then(|object| self.destroyed(object, first)),
            (b"assignable", &[source]) => {
                self.binary(Operator::Assign, value(first), value(source), self.context.get().scope, at)
            }
            (b"convertible" | b"convertible_to", &[to])
                if to.is_void() || !to.is_reference() && (to.is_array() || to.is_function()) =>
            {
                return Ok(to.is_void() && first.is_void());
            }
            (b"convertible" | b"convertible_to", &[to]) => self.copy_initialize(to, value(first)),
            (b"destructible", _) if !first.is_object() || matches!(first.kind(), Type::Array(_, Bound::Unknown)) => {
                return Ok(first.is_reference());
            }
            (b"destructible", _) => self.destroyed(self.stand_in(first, at), first),
            (_, &[second]) => return self.binary_trait(name, first, second, at),
            _ => return self.unary_trait(name, first, at),
        };
        let Some(expression) = expression.if_valid()? else { return Ok(false) };
        match strictness {
            Strictness::None => Ok(true),
            Strictness::Nothrow => Ok(!self.may_throw(expression)?),
            Strictness::Trivial => Uses::of_expr(self, expression).iter().try_fold(true, |all, used| match used.what {
                Used::Function(function, _) => Ok(all && self.is_trivial(function)?),
                _ => Ok(all),
            }),
        }
    }

    /// `object` as a temporary, which needs a destructor.
    fn destroyed(&self, object: &'a Expr<'a>, ty: Ty<'a>) -> Answer<&'a Expr<'a>> {
        ty.innermost()
            .class()
            .map_or(Ok(object), |class| self.usable_destructor(class, object.at).map(|_| self.glvalue(object)))
    }

    fn binary_trait(&self, name: &[u8], a: Ty<'a>, b: Ty<'a>, at: At) -> Answer<bool> {
        let binds_temporary = |source: &'a Expr<'a>| {
            let bound =
                self.initialize(a, &Source::Parens(smallvec![source]), at).if_valid()?.filter(|_| a.is_reference());
            let inner = |expr: &&'a Expr<'a>| {
                if let ExprKind::Adjust(inner) | ExprKind::Base(inner, _) = expr.kind { Some(inner) } else { None }
            };
            Ok(std::iter::successors(bound, inner).any(|expr| matches!(expr.kind, ExprKind::Materialize(_))))
        };
        match name {
            b"is_same" | b"is_same_as" => Ok(a == b),
            b"builtin_types_compatible_p" => Ok(a.is_like(b)),
            b"is_base_of" => Ok(a.class().is_some_and(|class| !class.is_union()) && self.is_or_derives(b, a)?),
            b"reference_binds_to_temporary"
            | b"reference_constructs_from_temporary"
            | b"reference_converts_from_temporary" => binds_temporary(self.stand_in(b, at)),
            _ => undecided(at, "this trait is not implemented"),
        }
    }

    fn unary_trait(&self, name: &[u8], ty: Ty<'a>, at: At) -> Answer<bool> {
        let of_class = |test: &dyn Fn(&'a Class<'a>) -> Answer<bool>| ty.class().map_or(Ok(false), test);
        let of_elements = |test: &dyn Fn(&'a Class<'a>) -> Answer<bool>| {
            ty.innermost().class().map_or(Ok(!ty.is_void() && !ty.is_function()), test)
        };
        let special = |special, test: &dyn Fn(&'a Function<'a>) -> Answer<bool>| {
            of_elements(&|class| {
                self.special_member(class, special, Cv::empty(), self.class_type(class).with(Cv::CONST), at)
                    .if_valid()?
                    .map_or(Ok(false), test)
            })
        };
        let is_assignable = !ty.is_const() && !ty.is_reference();
        Ok(match name {
            b"is_class" => ty.class().is_some_and(|class| !class.is_union()),
            b"is_union" => ty.class().is_some_and(Class::is_union),
            b"is_enum" => ty.enumeration().is_some(),
            b"is_scoped_enum" => ty.enumeration().is_some() && !ty.is_unscoped_enum(),
            b"is_void" => ty.is_void(),
            b"is_nullptr" => ty.is(Fundamental::NullPointer),
            b"is_integral" => ty.is_integral(),
            b"is_floating_point" => ty.is_floating(),
            b"is_arithmetic" => ty.is_arithmetic(),
            b"is_signed" => ty.is_floating() || ty.fundamental().is_some_and(Fundamental::is_signed),
            b"is_unsigned" => ty.is_integral() && !ty.fundamental().is_some_and(Fundamental::is_signed),
            b"is_fundamental" => ty.fundamental().is_some(),
            b"is_compound" => ty.fundamental().is_none(),
            b"is_scalar" => ty.is_scalar(),
            b"is_object" => ty.is_object(),
            b"is_array" => ty.is_array(),
            b"is_bounded_array" => ty.length().is_some(),
            b"is_unbounded_array" => ty.is_array() && ty.length().is_none(),
            b"is_pointer" => ty.is_pointer(),
            b"is_function" => ty.is_function(),
            b"is_reference" => ty.is_reference(),
            b"is_lvalue_reference" => ty.is_lvalue_reference(),
            b"is_rvalue_reference" => ty.is_rvalue_reference(),
            b"is_referenceable" => is_referenceable(ty),
            b"is_const" => ty.is_const(),
            b"is_volatile" => ty.cv.contains(Cv::VOLATILE),
            b"is_member_pointer" => ty.is_member_pointer(),
            b"is_member_function_pointer" => {
                matches!(ty.kind(), Type::MemberPointer(_, member) if member.is_function())
            }
            b"is_member_object_pointer" => matches!(ty.kind(), Type::MemberPointer(_, member) if !member.is_function()),
            b"is_empty" => of_class(&|class| self.is_empty_class(class))?,
            b"is_polymorphic" => of_class(&|class| self.is_polymorphic(class))?,
            b"is_abstract" => of_class(&|class| self.is_abstract(class))?,
            b"is_final" => of_class(&|class| Ok(self.definition(class)?.syntax.is_some_and(|syntax| syntax.is_final)))?,
            b"has_virtual_destructor" => of_class(&|class| self.is_virtual(self.destructor(class)?))?,
            b"is_aggregate" => self.is_aggregate(ty)?,
            b"is_pod" => self.is_pod(ty)?,
            b"is_trivial" => self.is_trivial_type(ty)?,
            b"is_trivially_copyable" | b"is_trivially_relocatable" => self.is_trivially_copyable(ty)?,
            b"is_standard_layout" => self.is_standard_layout(ty)?,
            b"is_literal_type" | b"is_literal" => self.is_literal(ty)?,
            b"has_unique_object_representations" => self.has_unique_representation(ty, at)?,
            b"has_trivial_destructor" => of_elements(&|class| self.is_trivial(self.destructor(class)?))?,
            b"has_trivial_constructor" => {
                !ty.is_reference() && special(Special::DefaultConstructor, &|function| self.is_trivial(function))?
            }
            b"has_trivial_copy" => of_elements(&|class| {
                self.are_trivial(class, Key::Constructor, |special| special == Special::CopyConstructor)
            })?,
            b"has_trivial_assign" => {
                is_assignable
                    && of_elements(&|class| {
                        self.are_trivial(class, Key::Operator(Operator::Assign), |special| {
                            special == Special::CopyAssignment
                        })
                    })?
            }
            b"has_nothrow_constructor" => {
                !ty.is_reference() && special(Special::DefaultConstructor, &|function| self.is_noexcept(function))?
            }
            b"has_nothrow_copy" => special(Special::CopyConstructor, &|function| self.is_noexcept(function))?,
            b"has_nothrow_assign" => {
                is_assignable && special(Special::CopyAssignment, &|function| self.is_noexcept(function))?
            }
            _ => self.policy.type_trait(name, ty).or_undecided(at, "this trait is not implemented")?,
        })
    }

    /// A builtin that gives a type.
    pub(in crate::sema) fn transform(&self, at: At, ty: Ty<'a>) -> Answer<Ty<'a>> {
        let name = self.spelling(at);
        let with_sign = |is_signed: bool| {
            let size = self.size_of(ty, at)?;
            let own = ty
                .fundamental()
                .filter(|own| *own >= Fundamental::LongLong)
                .unwrap_or(Fundamental::SignedChar)
                .min(Fundamental::LongLong);
            let fits = |other: &&Fundamental| **other >= own && other.size() == size && other.is_signed() == is_signed;
            Ok(self
                .ty(*crate::sema::build::FUNDAMENTALS.iter().find(fits).or_ill_formed(at, "this type has no sign")?)
                .with(ty.cv))
        };
        Ok(match name {
            _ if ty.is_dependent() => self.opaque((name, ty)),
            b"__underlying_type" => {
                self.underlying_type(ty.enumeration().or_ill_formed(at, "this is no enumeration")?)?
            }
            b"__remove_cv" => ty.unqualified(),
            b"__remove_const" => ty.without(Cv::CONST),
            b"__remove_volatile" => ty.without(Cv::VOLATILE),
            b"__remove_reference" | b"__remove_reference_t" => ty.non_reference(),
            b"__remove_cvref" => ty.non_reference().unqualified(),
            b"__remove_pointer" => ty.non_pointer(),
            b"__remove_extent" => ty.element().unwrap_or(ty),
            b"__remove_all_extents" => ty.innermost(),
            b"__decay" if !is_abominable(ty) => self.decayed(ty),
            b"__add_pointer" if !is_abominable(ty) => self.pointer(ty.non_reference()),
            b"__add_lvalue_reference" if is_referenceable(ty) => self.lvalue_reference(ty),
            b"__add_rvalue_reference" if is_referenceable(ty) => self.rvalue_reference(ty),
            b"__decay"
            | b"__add_pointer"
            | b"__add_lvalue_reference"
            | b"__add_rvalue_reference"
            | b"__remove_restrict" => ty,
            b"__make_signed" => with_sign(true)?,
            b"__make_unsigned" => with_sign(false)?,
            _ => return undecided(at, "this trait is not implemented"),
        })
    }
}

/// What a trait asks of an operation, beyond its being well-formed.
enum Strictness {
    None,
    Trivial,
    Nothrow,
}

fn is_referenceable(ty: Ty) -> bool {
    !ty.is_void() && !is_abominable(ty)
}
