//! The names that gcc and clang declare themselves, where the grammar has to know them.

use hashbrown::HashMap;

use crate::source::{Interner, Symbol};

const OPERATORS: &str = "\
    __array_extent __array_rank __builtin_bit_cast __builtin_convertvector __builtin_is_virtual_base_of \
    __builtin_offsetof __builtin_types_compatible_p __builtin_va_arg __has_nothrow_assign __has_nothrow_constructor \
    __has_nothrow_copy __has_nothrow_move_assign __has_trivial_assign __has_trivial_constructor __has_trivial_copy \
    __has_trivial_destructor __has_trivial_move_assign __has_trivial_move_constructor \
    __has_unique_object_representations __has_virtual_destructor __is_abstract __is_aggregate __is_arithmetic \
    __is_array __is_assignable __is_base_of __is_bounded_array __is_class __is_complete_type __is_compound \
    __is_const __is_constructible __is_convertible __is_convertible_to __is_destructible __is_empty __is_enum \
    __is_final __is_floating_point __is_function __is_fundamental __is_implicit_lifetime __is_integral \
    __is_invocable __is_layout_compatible __is_literal __is_literal_type __is_lvalue_reference \
    __is_member_function_pointer __is_member_object_pointer __is_member_pointer __is_nothrow_assignable \
    __is_nothrow_constructible __is_nothrow_convertible __is_nothrow_destructible __is_nothrow_invocable \
    __is_nullptr __is_object __is_pod __is_pointer __is_pointer_interconvertible_base_of __is_polymorphic \
    __is_reference __is_referenceable __is_rvalue_reference __is_same __is_same_as __is_scalar __is_scoped_enum \
    __is_signed __is_standard_layout __is_trivial __is_trivially_assignable __is_trivially_constructible \
    __is_trivially_copyable __is_trivially_destructible __is_trivially_equality_comparable \
    __is_trivially_relocatable __is_unbounded_array __is_union __is_unsigned __is_void __is_volatile \
    __reference_binds_to_temporary __reference_constructs_from_temporary __reference_converts_from_temporary \
    __nv_is_extended_device_lambda_closure_type __nv_is_extended_device_lambda_with_preserved_return_type \
    __nv_is_extended_host_device_lambda_closure_type";

const TRANSFORMS: &str = "\
    __add_lvalue_reference __add_pointer __add_rvalue_reference __decay __make_signed __make_unsigned \
    __remove_all_extents __remove_const __remove_cv __remove_cvref __remove_extent __remove_pointer \
    __remove_reference __remove_reference_t __remove_restrict __remove_volatile __underlying_type";

const TYPES: &str = "\
    _Decimal128 _Decimal32 _Decimal64 _Float128 _Float128x _Float16 _Float32 _Float32x _Float64 _Float64x __bf16 \
    __builtin_ms_va_list __builtin_sysv_va_list __builtin_va_list __float128 __float80 __fp16 __ibm128 __int128_t \
    __uint128_t";

const TEMPLATES: &str = "__make_integer_seq __type_pack_element";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    /// An expression with types among its operands.
    Operator,
    /// A type made from another.
    Transform,
    Type,
    Template,
    /// Its call may look like a function type.
    Function,
}

/// The builtins that the unit mentions.
pub fn mentioned(names: &Interner) -> HashMap<Symbol, Builtin> {
    let lists = [
        (OPERATORS, Builtin::Operator),
        (TRANSFORMS, Builtin::Transform),
        (TYPES, Builtin::Type),
        (TEMPLATES, Builtin::Template),
        ("__integer_pack", Builtin::Function),
    ];
    let all = lists.into_iter().flat_map(|(list, builtin)| list.split(' ').map(move |name| (name, builtin)));
    all.filter_map(|(name, builtin)| Some((names.find(name.as_bytes())?, builtin))).collect()
}
