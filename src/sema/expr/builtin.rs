//! Calls of the functions that gcc, clang and nvcc know without a declaration.
//!
//! A signature is the result and then the parameters, in the Itanium ABI's codes for types (`i` is `int`, `m` is
//! `size_t`, `PKc` is `const char *`, `Cd` is `_Complex double`, `z` is `...`), and with four more:
//!
//! - `T` is the floating type that the name's suffix chooses,
//! - `1` is the first argument's type, and `*` what that points to,
//! - `&` is an operand that is left as it stands.
//!
//! Invariant: a name with a reserved prefix that is not listed here is undecided, never undeclared.

use crate::sema::prelude::*;

/// Each signature, and the names that have it.
type Signatures = &'static [(&'static str, &'static str)];

/// After `__builtin_`.
const GENERAL: Signatures = &[
    ("v", "abort trap debugtrap unreachable cpu_init ia32_pause ia32_lfence ia32_mfence ia32_sfence"),
    ("b", "is_constant_evaluated"),
    ("i", "LINE COLUMN flt_rounds va_arg_pack va_arg_pack_len"),
    ("y", "ia32_rdtsc readcyclecounter"),
    ("PKc", "FILE FILE_NAME FUNCTION"),
    ("PKv", "source_location"),
    ("vb", "assume"),
    ("vi", "exit _exit _Exit"),
    ("vPKvz", "prefetch"),
    ("lll", "expect"),
    ("llld", "expect_with_probability"),
    ("i&", "classify_type"),
    ("iz", "constant_p isnan isinf isinf_sign isfinite isnormal issignaling issubnormal iszero signbit fpclassify"),
    ("iz", "isgreater isgreaterequal isless islessequal islessgreater isunordered"),
    ("iz", "clzg ctzg clrsbg ffsg parityg popcountg"),
    ("bz", "add_overflow sub_overflow mul_overflow add_overflow_p sub_overflow_p mul_overflow_p isfpclass is_aligned"),
    ("biiPi", "sadd_overflow ssub_overflow smul_overflow"),
    ("bllPl", "saddl_overflow ssubl_overflow smull_overflow"),
    ("bxxPx", "saddll_overflow ssubll_overflow smulll_overflow"),
    ("bjjPj", "uadd_overflow usub_overflow umul_overflow"),
    ("bmmPm", "uaddl_overflow usubl_overflow umull_overflow"),
    ("byyPy", "uaddll_overflow usubll_overflow umulll_overflow"),
    ("hhjjPj", "ia32_addcarryx_u32 ia32_sbb_u32"),
    ("hhyyPy", "ia32_addcarryx_u64 ia32_sbb_u64"),
    ("jjjjPj", "addc subc"),
    ("mmmmPm", "addcl subcl"),
    ("yyyyPy", "addcll subcll"),
    ("1z", "launder assoc_barrier speculation_safe_value unpredictable align_up align_down"),
    ("*z", "nontemporal_load"),
    ("vz", "nontemporal_store clear_padding"),
    ("PvPKvmz", "assume_aligned"),
    ("mPKvi", "object_size dynamic_object_size"),
    ("Pvj", "return_address frame_address"),
    ("PvPv", "extract_return_addr"),
    ("iPKc", "cpu_is cpu_supports puts"),
    ("v&", "va_end"),
    ("v&&", "va_start va_copy"),
    ("it", "clzs ctzs"),
    ("ij", "clz ctz popcount parity"),
    ("im", "clzl ctzl popcountl parityl"),
    ("iy", "clzll ctzll popcountll parityll"),
    ("ii", "abs ffs clrsb putchar tolower toupper isalnum isalpha isdigit islower isspace isupper isxdigit"),
    ("il", "ffsl clrsbl"),
    ("ix", "ffsll clrsbll"),
    ("ll", "labs imaxabs"),
    ("xx", "llabs"),
    ("hh", "bitreverse8"),
    ("tt", "bswap16 bitreverse16"),
    ("jj", "bswap32 bitreverse32"),
    ("mm", "bswap64 bitreverse64"),
    ("oo", "bswap128"),
    ("jjj", "rotateleft32 rotateright32"),
    ("mmm", "rotateleft64 rotateright64"),
    ("Pvm", "alloca malloc"),
    ("Pvmm", "calloc aligned_alloc alloca_with_align"),
    ("PvPvm", "realloc"),
    ("vPv", "free"),
    ("vPvm", "bzero"),
    ("PvPvPKvm", "memcpy memmove mempcpy"),
    ("PvPvPKvmm", "__memcpy_chk __memmove_chk __mempcpy_chk"),
    ("PvPvim", "memset"),
    ("PvPvimm", "__memset_chk"),
    ("PvPKvim", "memchr"),
    ("PcPKcim", "char_memchr"),
    ("iPKvPKvm", "memcmp bcmp"),
    ("mPKc", "strlen"),
    ("mPKcm", "strnlen"),
    ("mPKcPKc", "strspn strcspn"),
    ("iPKcPKc", "strcmp strcasecmp"),
    ("iPKcPKcm", "strncmp strncasecmp"),
    ("PcPKc", "strdup"),
    ("PcPKci", "strchr strrchr index rindex"),
    ("PcPKcPKc", "strstr strpbrk"),
    ("PcPcPKc", "strcpy stpcpy strcat"),
    ("PcPcPKcm", "strncpy stpncpy strncat __strcpy_chk __stpcpy_chk __strcat_chk"),
    ("PcPcPKcmm", "__strncpy_chk __stpncpy_chk __strncat_chk"),
    ("mPKw", "wcslen"),
    ("iPKwPKw", "wcscmp"),
    ("iPKwPKwm", "wcsncmp wmemcmp"),
    ("PwPKww", "wcschr"),
    ("PwPKwwm", "wmemchr"),
    ("PwPwPKwm", "wmemcpy wmemmove"),
    ("iPKcz", "printf vprintf"),
    ("iPcPKcz", "sprintf vsprintf"),
    ("iPcmPKcz", "snprintf vsnprintf"),
    ("iPcz", "__sprintf_chk __vsprintf_chk __snprintf_chk __vsnprintf_chk"),
];

/// After `__builtin_`, and before a suffix of [`PRECISIONS`].
const MATHEMATICAL: Signatures = &[
    ("T", "huge_val inf"),
    ("TPKc", "nan nans"),
    ("TT", "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor j0 j1 lgamma"),
    ("TT", "log log10 log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh tgamma trunc y0 y1"),
    ("TTT", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("TTTT", "fma"),
    ("TTe", "nexttoward"),
    ("TTi", "ldexp scalbn powi"),
    ("TTl", "scalbln"),
    ("TiT", "jn yn"),
    ("TTPi", "frexp"),
    ("TTPT", "modf"),
    ("TTTPi", "remquo"),
    ("vTPTPT", "sincos"),
    ("iT", "ilogb finite isinf isnan signbit iceil ifloor irint iround"),
    ("lT", "lrint lround lceil lfloor"),
    ("xT", "llrint llround llceil llfloor"),
    ("TCT", "cabs carg cimag creal"),
    (
        "CTCT",
        "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog clog10 conj cproj csin csinh csqrt ctan ctanh",
    ),
    ("CTCTCT", "cpow"),
];

const PRECISIONS: [(&str, Fundamental); 10] = {
    use Fundamental::*;
    [
        ("", Double),
        ("f", Float),
        ("l", LongDouble),
        ("q", Float128),
        ("f16", Float16),
        ("f32", Float),
        ("f64", Double),
        ("f128", Float128),
        ("f32x", Double),
        ("f64x", LongDouble),
    ]
};

/// After `__atomic_` or `__nv_atomic_`, and perhaps before a size.
const ATOMIC: Signatures = &[
    ("*z", "load_n add_fetch sub_fetch and_fetch or_fetch xor_fetch nand_fetch"),
    ("*z", "fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_nand fetch_min fetch_max min_fetch max_fetch"),
    ("*1*z", "exchange_n"),
    ("v1*z", "store_n"),
    ("bz", "compare_exchange compare_exchange_n test_and_set"),
    ("vz", "load store exchange clear thread_fence signal_fence add sub and or xor min max"),
    ("bmPVKv", "always_lock_free is_lock_free"),
];

/// After `__sync_`, and perhaps before a size.
const SYNC: Signatures = &[
    ("*z", "fetch_and_add fetch_and_sub fetch_and_or fetch_and_and fetch_and_xor fetch_and_nand"),
    ("*z", "add_and_fetch sub_and_fetch or_and_fetch and_and_fetch xor_and_fetch nand_and_fetch"),
    ("*z", "val_compare_and_swap lock_test_and_set swap"),
    ("bz", "bool_compare_and_swap"),
    ("vz", "lock_release synchronize"),
];

const RESERVED: [&str; 7] =
    ["__builtin_", "__atomic_", "__sync_", "__nv_", "__nvvm_", "__c11_atomic_", "__scoped_atomic_"];

pub(super) fn is_listed(name: &str) -> bool {
    signature_of(name).is_some()
}

/// The signature of a builtin, and what `T` is in it.
fn signature_of(name: &str) -> Option<(&'static str, Fundamental)> {
    let find = |table: Signatures, name: &str| {
        table.iter().find(|(_, names)| names.split(' ').any(|listed| listed == name)).map(|&(codes, _)| codes)
    };
    if let Some(name) = name.strip_prefix("__builtin_") {
        let mathematical =
            |&(suffix, precision): &(&str, _)| Some((find(MATHEMATICAL, name.strip_suffix(suffix)?)?, precision));
        return find(GENERAL, name)
            .map(|codes| (codes, Fundamental::Double))
            .or_else(|| PRECISIONS.iter().find_map(mathematical));
    }
    let (table, name) = [(ATOMIC, "__atomic_"), (ATOMIC, "__nv_atomic_"), (SYNC, "__sync_")]
        .into_iter()
        .find_map(|(table, prefix)| Some((table, name.strip_prefix(prefix)?)))?;
    let codes = match name.rsplit_once('_') {
        Some((bare, "1" | "2" | "4" | "8" | "16")) => find(table, &format!("{bare}_n")).or_else(|| find(table, bare)),
        _ => find(table, name),
    };
    Some((codes?, Fundamental::Double))
}

impl<'a> Sema<'a> {
    /// The call of a name that nothing declares. None if that is no builtin.
    pub(in crate::sema) fn builtin_call(
        &self,
        name: Symbol,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<Option<&'a Expr<'a>>> {
        let spelling = str::from_utf8(self.text(name)).unwrap_or_default();
        if !RESERVED.iter().any(|prefix| spelling.starts_with(prefix)) {
            return Ok(None);
        }
        if arguments.iter().any(|argument| argument.ty.is_dependent()) {
            return dependent(at);
        }
        let (result, operands) = match (spelling, arguments) {
            ("__builtin_addressof", &[operand]) if operand.is_lvalue() && !operand.ty.is_untyped() => {
                (self.pointer(operand.ty), smallvec![operand])
            }
            ("__builtin_complex", &[real, imaginary]) => (
                self.intern(Type::Complex(real.ty.unqualified())),
                smallvec![self.rvalue(real)?, self.rvalue(imaginary)?],
            ),
            _ if let Some((codes, precision)) = signature_of(spelling) => {
                let first = arguments.first().map(|first| self.decayed(first.ty));
                Decoder { sema: self, codes: codes.as_bytes(), precision, first, at }.apply(arguments)?
            }
            _ => {
                let library =
                    spelling.strip_prefix("__builtin_").and_then(|name| self.global_function(name.as_bytes()));
                let signature = self.prototype(library.or_undecided(at, "this builtin is not known")?)?.signature;
                let parameters: List<_> = signature.parameters.iter().copied().map(Some).collect();
                (signature.result, self.builtin_operands(&parameters, signature.variadic, arguments, at)?)
            }
        };
        Ok(Some(self.result(ExprKind::Builtin(name, self.slice(&operands)), result, at)))
    }

    /// Converts the arguments. One whose parameter has no type is left as it stands.
    fn builtin_operands(
        &self,
        parameters: &[Option<Ty<'a>>],
        variadic: bool,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<List<&'a Expr<'a>>> {
        if arguments.len() < parameters.len() || arguments.len() > parameters.len() && !variadic {
            return ill_formed(at, "this builtin takes another number of arguments");
        }
        let convert = |(index, &argument): (usize, &&'a Expr<'a>)| match parameters.get(index) {
            Some(&Some(ty)) => self.copy_initialize(ty, argument),
            _ if argument.ty.is_untyped() => undecided(argument.at, "this argument of a builtin has no type"),
            Some(None) => Ok(argument),
            None => self.rvalue(argument),
        };
        arguments.iter().enumerate().map(convert).collect()
    }
}

/// Reads a signature for one call.
struct Decoder<'s, 'a> {
    sema: &'s Sema<'a>,
    codes: &'static [u8],
    precision: Fundamental,
    first: Option<Ty<'a>>,
    at: At,
}

impl<'a> Decoder<'_, 'a> {
    /// The result's type, and the converted arguments.
    fn apply(mut self, arguments: &[&'a Expr<'a>]) -> Answer<(Ty<'a>, List<&'a Expr<'a>>)> {
        let (result, mut parameters) = (self.next_type()?, List::new());
        while !matches!(self.codes, b"" | b"z") {
            parameters.push(match self.codes.strip_prefix(b"&") {
                Some(rest) => {
                    self.codes = rest;
                    None
                }
                None => Some(self.next_type()?),
            });
        }
        Ok((result, self.sema.builtin_operands(&parameters, self.codes == b"z", arguments, self.at)?))
    }

    fn next_type(&mut self) -> Answer<Ty<'a>> {
        use Fundamental::*;
        let (sema, at) = (self.sema, self.at);
        let fundamental = match self.codes.split_off_first() {
            Some(b'P') => return Ok(sema.pointer(self.next_type()?)),
            Some(b'K') => return Ok(self.next_type()?.with(Cv::CONST)),
            Some(b'V') => return Ok(self.next_type()?.with(Cv::VOLATILE)),
            Some(b'C') => return Ok(sema.intern(Type::Complex(self.next_type()?))),
            Some(b'1') => return self.first.or_ill_formed(at, "this builtin needs an argument"),
            Some(b'*') => {
                return self
                    .first
                    .and_then(Ty::pointee)
                    .map(Ty::unqualified)
                    .or_ill_formed(at, "this builtin needs a pointer");
            }
            Some(b'T') => self.precision,
            Some(b'v') => Void,
            Some(b'b') => Bool,
            Some(b'c') => Char,
            Some(b'w') => WideChar,
            Some(b'h') => UnsignedChar,
            Some(b't') => UnsignedShort,
            Some(b'i') => Int,
            Some(b'j') => UnsignedInt,
            Some(b'l') => Long,
            Some(b'm') => UnsignedLong,
            Some(b'x') => LongLong,
            Some(b'y') => UnsignedLongLong,
            Some(b'o') => UnsignedInt128,
            Some(b'd') => Double,
            Some(b'e') => LongDouble,
            _ => return undecided(at, "this builtin's signature is not understood"),
        };
        Ok(sema.ty(fundamental))
    }
}
