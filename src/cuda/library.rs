//! Builtins and C library functions that nvcc takes for host functions, and what stands for each on the device:
//! a function of `include/hdpp`, or one that CUDA has under another name.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Prefixes that a name may have.
type Prefixes = &'static [&'static str];
const BUILTIN: Prefixes = &["__builtin_"];
const LIBRARY: Prefixes = &["", "__builtin_"];

/// What comes before the name in the replacement, the prefixes of the replaced name, and the names.
const SUPPLIED: &[(&str, Prefixes, &str)] = &[
    ("::", BUILTIN, "free printf"),
    ("::__hdpp::", BUILTIN, "trap expect_with_probability prefetch ia32_pause"),
    ("::__hdpp::", LIBRARY, "abort"),
    ("::__hdpp::arithmetic::", BUILTIN, "add_overflow sub_overflow mul_overflow"),
    ("::__hdpp::arithmetic::", BUILTIN, "ia32_addcarryx_u32 ia32_addcarryx_u64 ia32_sbb_u32 ia32_sbb_u64"),
    ("::__hdpp::atomics::", &["__atomic_"], "load load_n store store_n exchange exchange_n test_and_set clear"),
    ("::__hdpp::atomics::", &["__atomic_"], "compare_exchange compare_exchange_n thread_fence signal_fence"),
    ("::__hdpp::atomics::", &["__sync_"], "val_compare_and_swap bool_compare_and_swap"),
    ("::__hdpp::atomics::", &["__sync_"], "lock_test_and_set lock_release synchronize"),
    ("::__hdpp::bits::", BUILTIN, "clzl ctz ctzl ctzll popcountl parity parityl parityll ffsl clrsb clrsbl clrsbll"),
    ("::__hdpp::bits::", BUILTIN, "bswap16 bswap32 bswap64 bswap128 clzg ctzg clrsbg ffsg parityg popcountg"),
    ("::__hdpp::bytes::", LIBRARY, "memmove mempcpy bzero memcmp bcmp memchr memrchr strlen"),
    ("::__hdpp::ctype::", LIBRARY, "isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct"),
    ("::__hdpp::ctype::", LIBRARY, "isspace isupper isxdigit tolower toupper"),
    ("::__hdpp::floating::", BUILTIN, "isgreater isgreaterequal isless islessequal islessgreater isunordered"),
    ("::__hdpp::floating::", BUILTIN, "isnormal isinf_sign fpclassify isnanf isnanl isinff isinfl signbitf signbitl"),
    ("::__hdpp::floating::", BUILTIN, "finite finitef finitel nexttoward cabs cabsf carg cargf"),
    ("::__hdpp::floating::", LIBRARY, "nexttowardf modfl"),
    ("::__hdpp::heap::", LIBRARY, "calloc"),
    ("::__hdpp::numbers::", LIBRARY, "atoi atol atoll strtol strtoll strtoul strtoull"),
    ("::__hdpp::strings::", LIBRARY, "strnlen strcmp strncmp strcasecmp strncasecmp strcpy strncpy stpcpy stpncpy"),
    ("::__hdpp::strings::", LIBRARY, "strcat strncat memccpy strdup strndup strchr strrchr strspn strcspn strpbrk"),
    ("::__hdpp::strings::", LIBRARY, "strstr memmem strtok_r"),
    ("::__hdpp::wide::", LIBRARY, "wmemmove wmemcpy wmemset wmemcmp wmemchr wcslen wcsnlen wcscmp wcsncmp wcscpy"),
    ("::__hdpp::wide::", LIBRARY, "wcschr"),
];

/// Functions whose `long double` form, with an `l`, becomes the `double` one, as the type itself does on the device.
const GIVES_REAL: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ldexp lgamma log log10 log1p log2 logb nearbyint pow powi \
    remainder remquo rint round scalbln scalbn sin sinh sqrt tan tanh tgamma trunc";
const GIVES_INTEGER: &str = "ilogb llrint llround lrint lround";

/// The builtins that nvcc 12.6 to 13.2 compile for the device, after `__builtin_`. Those of `NATIVE_REAL` may end in `f`.
const NATIVE: &str = "FILE FILE_NAME FUNCTION LINE COLUMN source_location abs labs llabs addressof alloca assume \
    assume_aligned classify_type clz clzll complex expect ffs ffsll huge_vall infl nanl nansl is_constant_evaluated \
    isfinite isinf isnan launder malloc memcpy memset operator_new operator_delete popcount popcountll signbit \
    unreachable va_start va_end va_copy";
const NATIVE_REAL: &str = "huge_val inf j0 j1 jn y0 y1 yn modf nan nans nextafter sincos";

/// Whether it is the name of a builtin of the compilers, as opposed to one of the toolkit's.
pub fn is_builtin(name: &str) -> bool {
    ["__builtin_", "__atomic_", "__sync_"].iter().any(|prefix| name.starts_with(prefix))
}

/// Whether nvcc itself compiles the builtin for the device. It drops the calls of all others.
pub fn is_native(name: &str) -> bool {
    let has = |names: &str, name: &str| names.split_whitespace().any(|known| known == name);
    let is_real = |name: &str| [NATIVE_REAL, GIVES_REAL, GIVES_INTEGER].iter().any(|names| has(names, name));
    name.strip_prefix("__builtin_")
        .is_some_and(|name| has(NATIVE, name) || is_real(name) || name.strip_suffix('f').is_some_and(is_real))
}

/// What stands on the device for a variable of the C library. libstdc++ asks this one before it counts without atomics.
pub fn supplied_value(name: &[u8]) -> Option<&'static str> {
    (name == b"__libc_single_threaded").then_some("false")
}

/// The value that `double` has for one of the compiler's macros about `long double`.
pub fn limit_of_double(name: &[u8]) -> Option<&'static str> {
    Some(match name.strip_prefix(b"__LDBL_")? {
        b"MAX__" | b"NORM_MAX__" => "1.79769313486231570815e+308L",
        b"MIN__" => "2.22507385850720138309e-308L",
        b"DENORM_MIN__" => "4.94065645841246544177e-324L",
        b"EPSILON__" => "2.22044604925031308085e-16L",
        b"MANT_DIG__" => "53",
        b"DIG__" => "15",
        b"DECIMAL_DIG__" => "17",
        b"MAX_EXP__" => "1024",
        b"MIN_EXP__" => "1021",
        b"MAX_10_EXP__" => "308",
        b"MIN_10_EXP__" => "307",
        _ => return None,
    })
}

#[derive(Debug)]
pub struct Replacement {
    pub function: String,
    /// Gives the result the type that the replaced function's has.
    pub cast: Option<&'static str>,
}

static REPLACEMENTS: LazyLock<HashMap<String, Replacement>> = LazyLock::new(|| {
    let mut table = HashMap::new();
    let mut add = |prefixes: Prefixes, name: &str, function: String, cast| {
        for prefix in prefixes {
            table.insert(format!("{prefix}{name}"), Replacement { function: function.clone(), cast });
        }
    };
    for &(place, prefixes, names) in SUPPLIED {
        names.split(' ').for_each(|name| add(prefixes, name, format!("{place}{name}"), None));
    }
    for (name, suffix) in "cexp clog csqrt csin ccos".split(' ').flat_map(|name| [(name, ""), (name, "f")]) {
        add(BUILTIN, &format!("{name}{suffix}"), format!("::__hdpp::complex::{name}"), None);
    }
    // Unlike the library's overloads, the builtin searches drop `const`.
    add(BUILTIN, "memchr", "::__hdpp::bytes::memchr".into(), Some("const_cast<void *>"));
    for name in ["strchr", "strrchr", "strpbrk", "strstr"] {
        add(BUILTIN, name, format!("::__hdpp::strings::{name}"), Some("const_cast<char *>"));
    }
    for (names, cast) in [(GIVES_REAL, Some("static_cast<long double>")), (GIVES_INTEGER, None)] {
        names.split(' ').for_each(|name| add(LIBRARY, &format!("{name}l"), format!("__builtin_{name}"), cast));
    }
    for operation in ["add", "sub", "mul"] {
        for (sign, width) in ["s", "u"].into_iter().flat_map(|sign| ["", "l", "ll"].map(|width| (sign, width))) {
            let function = format!("::__hdpp::arithmetic::{operation}_as_result");
            add(BUILTIN, &format!("{sign}{operation}{width}_overflow"), function, None);
        }
    }
    for operation in ["add", "sub", "and", "or", "xor", "nand"] {
        for (first, second) in [("fetch", operation), (operation, "fetch")] {
            let function = format!("::__hdpp::atomics::{first}_{second}");
            add(&["__atomic_"], &format!("{first}_{second}"), function.clone(), None);
            add(&["__sync_"], &format!("{first}_and_{second}"), function, None);
        }
    }
    table
});

pub fn replacement(name: &str) -> Option<&'static Replacement> {
    REPLACEMENTS.get(name)
}
