//! Builtins and C library functions that nvcc takes for host functions, and what stands for each on the device:
//! a function of `include/hdpp`, or one that CUDA has under another name.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::outline::NameKind;

/// Prefixes that a name may have.
type Prefixes = &'static [&'static str];
const BUILTIN: Prefixes = &["__builtin_"];
const LIBRARY: Prefixes = &["", "__builtin_"];

/// What comes before the name in the replacement, the prefixes of the replaced name, and the names.
const SUPPLIED: &[(&str, Prefixes, &str)] = &[
    ("::", BUILTIN, "free printf"),
    ("::__hdpp::", BUILTIN, "trap expect_with_probability prefetch ia32_pause"),
    ("::__hdpp::failure::", LIBRARY, "abort"),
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
    ("::__hdpp::heap::", LIBRARY, "calloc strdup strndup"),
    ("::__hdpp::numbers::", LIBRARY, "atoi atol atoll strtol strtoll strtoul strtoull"),
    ("::__hdpp::strings::", LIBRARY, "strnlen strcmp strncmp strcasecmp strncasecmp strcpy strncpy stpcpy stpncpy"),
    ("::__hdpp::strings::", LIBRARY, "strcat strncat memccpy strchr strrchr strspn strcspn strpbrk"),
    ("::__hdpp::strings::", LIBRARY, "strstr memmem strtok_r"),
    ("::__hdpp::wide::", LIBRARY, "wmemmove wmemcpy wmemset wmemcmp wmemchr wcslen wcsnlen wcscmp wcsncmp wcscpy"),
    ("::__hdpp::wide::", LIBRARY, "wcschr"),
];

/// The same for what only `--infer` and `--force` bring.
const OF_RUNTIME: &[(&str, Prefixes, &str)] = &[
    ("::__hdpp::reallocation::", LIBRARY, "realloc aligned_alloc memalign posix_memalign"),
    ("::__hdpp::formatting::", LIBRARY, "snprintf sprintf vsnprintf vsprintf"),
    ("::__hdpp::hashing::", &[""], "_Hash_bytes"),
    (
        "::__hdpp::locks::",
        &[""],
        "pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_mutex_destroy pthread_once",
    ),
    ("::__hdpp::output::", LIBRARY, "vprintf puts putchar"),
    ("::__hdpp::random::", &[""], "rand srand random srandom"),
    ("::__hdpp::numbers::", &[""], "rand_r"),
    ("::__hdpp::reals::", &[""], "strtod strtof strtold atof"),
    ("::__hdpp::scanning::", LIBRARY, "sscanf vsscanf"),
    ("::__hdpp::sorting::", &[""], "qsort bsearch"),
    ("::__hdpp::threads::", &[""], "__errno_location"),
    (
        "::__hdpp::trees::",
        &[""],
        "_Rb_tree_increment _Rb_tree_decrement _Rb_tree_insert_and_rebalance _Rb_tree_rebalance_for_erase",
    ),
];

/// Those whose replacement has another name, or needs a type that is declared later than it is.
const RENAMED: &[(&str, &str)] = &[
    ("div", "::__hdpp::numbers::divide< ::div_t, int>"),
    ("ldiv", "::__hdpp::numbers::divide< ::ldiv_t, long>"),
    ("lldiv", "::__hdpp::numbers::divide< ::lldiv_t, long long>"),
    ("localeconv", "::__hdpp::formatting::conventions< ::lconv>"),
    ("__once_proxy", "::__hdpp::threads::once_proxy"),
    ("__gthread_once", "::__hdpp::locks::pthread_once"),
    ("__gthread_mutex_lock", "::__hdpp::locks::pthread_mutex_lock"),
    ("__gthread_mutex_trylock", "::__hdpp::locks::pthread_mutex_trylock"),
    ("__gthread_mutex_unlock", "::__hdpp::locks::pthread_mutex_unlock"),
];

/// Those that write to a `FILE`, each with the position of that argument. It has to be `stdout` or `stderr`.
const WRITERS: &[(&str, usize)] =
    &[("fprintf", 0), ("vfprintf", 0), ("fflush", 0), ("fputs", 1), ("fputc", 1), ("putc", 1), ("fwrite", 3)];

/// Members and templates of libstdc++ that are compiled into its library, or that lead to a locale: the class, the name, and
/// the body that the device gets. `$0` and so on are the parameters.
const PROVIDED: &[(&str, &str, &str)] = &[
    ("_List_node_base", "_M_hook", "::__hdpp::lists::_M_hook(this, $0);"),
    ("_List_node_base", "_M_unhook", "::__hdpp::lists::_M_unhook(this);"),
    ("_List_node_base", "_M_transfer", "::__hdpp::lists::_M_transfer(this, $0, $1);"),
    ("_List_node_base", "_M_reverse", "::__hdpp::lists::_M_reverse(this);"),
    ("_List_node_base", "swap", "::__hdpp::lists::swap($0, $1);"),
    ("_Prime_rehash_policy", "_M_next_bkt", "return ::__hdpp::hashing::_M_next_bkt(this, $0);"),
    (
        "_Prime_rehash_policy",
        "_M_need_rehash",
        "auto own = ::__hdpp::hashing::growth(this, $0, $1, $2); return {own.is_needed, own.buckets};",
    ),
    ("", "__ostream_insert", "return ::__hdpp::streams::insert_text($0, (const char *)$1, $2);"),
    ("basic_ostream", "_M_insert", "return ::__hdpp::streams::insert(*this, $0);"),
    ("basic_ostream", "put", "return ::__hdpp::streams::write(*this, (const char *)&$0, 1);"),
    ("basic_ostream", "write", "return ::__hdpp::streams::write(*this, (const char *)$0, $1);"),
    ("basic_ostream", "flush", "return *this;"),
    ("basic_ios", "widen", "return $0;"),
    ("basic_ios", "clear", "_M_streambuf_state = $0;"),
];

/// What the device gets for a function of libstdc++'s.
#[derive(Clone, Copy)]
pub enum Provided {
    Statements(&'static str),
    /// All that follows the declarator. Such members call one another, so they get theirs together.
    OfException(&'static str),
}

/// The class is empty for a function that is no member.
pub fn provided(class: &[u8], kind: NameKind, name: &[u8]) -> Option<Provided> {
    let listed = PROVIDED.iter().find(|own| (own.0.as_bytes(), own.1.as_bytes()) == (class, name));
    listed
        .map(|own| Provided::Statements(own.2))
        .or_else(|| exception_member(class, kind, name).map(Provided::OfException))
}

/// `$0` is its parameter.
fn exception_member(class: &[u8], kind: NameKind, name: &[u8]) -> Option<&'static str> {
    macro_rules! keeps {
        ($rest:literal) => {
            concat!("{ ::__hdpp::exceptions::keep(_M_msg._M_p, ::__hdpp::exceptions::text($0)); ", $rest, "}")
        };
    }
    let has_message = matches!(class, b"logic_error" | b"runtime_error");
    let derived = match class {
        b"domain_error" | b"invalid_argument" | b"length_error" | b"out_of_range" => Some(": logic_error($0) {}"),
        b"range_error" | b"overflow_error" | b"underflow_error" => Some(": runtime_error($0) {}"),
        _ => None,
    };
    match (class, kind) {
        (b"exception", NameKind::Constructor | NameKind::Destructor) => Some("{}"),
        (b"exception", _) if name == b"what" => Some("{ return \"std::exception\"; }"),
        (b"__cow_string", NameKind::Constructor) => Some("{ _M_p = nullptr; }"),
        (b"__cow_string", NameKind::Destructor) => Some("{ ::__hdpp::exceptions::release(_M_p); }"),
        (_, NameKind::Destructor) if has_message || derived.is_some() => Some("{}"),
        (_, NameKind::Constructor) if has_message => Some(keeps!("")),
        (_, NameKind::Operator) if has_message => Some(keeps!("return *this; ")),
        (_, _) if has_message && name == b"what" => Some("{ return _M_msg._M_p; }"),
        (_, NameKind::Constructor) => derived,
        _ => None,
    }
}

/// The position of the `FILE` among its arguments, and what stands for it on the device.
pub fn writer(name: &str) -> Option<(usize, &'static Replacement)> {
    let (_, position) = WRITERS.iter().find(|own| own.0 == name)?;
    Some((*position, REPLACEMENTS.get(&format!("output::{name}"))?))
}

/// What stands for `printf` where the device's own would not do.
pub fn whole_printf() -> &'static Replacement {
    &REPLACEMENTS["output::printf"]
}

/// Whether the device's `printf` takes each conversion of the format as C does.
pub fn is_native_format(format: &[u8]) -> bool {
    let mut rest = format;
    while let Some(at) = rest.iter().position(|&byte| byte == b'%') {
        let after = &rest[at + 1..];
        let after = &after[after.iter().take_while(|byte| b"-+ #.0123456789".contains(byte)).count()..];
        rest = match after {
            [b'l', b'l', b'd' | b'i' | b'o' | b'u' | b'x' | b'X', rest @ ..]
            | [b'l' | b'h', b'd' | b'i' | b'o' | b'u' | b'x' | b'X', rest @ ..] => rest,
            [conversion, rest @ ..] if b"cdiouxXpeEfgGaAs%".contains(conversion) => rest,
            _ => return false,
        };
    }
    true
}

/// The job of the runtime's header that this text starts by naming. That of `device.h` is none.
pub fn job(code: &str) -> Option<&str> {
    let rest = code.trim_start_matches('(').strip_prefix("::__hdpp::")?;
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    rest[end..].starts_with("::").then(|| &rest[..end])
}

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

/// What stands on the device for a variable of the C or C++ library. `has_runtime` says that `--infer` or `--force` is given.
pub fn supplied_value(name: &[u8], has_runtime: bool) -> Option<&'static str> {
    macro_rules! stream {
        ($name:literal) => {
            concat!(
                "::__hdpp::streams::standard< ::std::ostream>(&::__hdpp::mirrors::of< ::std::ostream, ::std::",
                $name,
                ">())"
            )
        };
    }
    Some(match name {
        // libstdc++ asks this one before it counts without atomics.
        b"__libc_single_threaded" => "false",
        _ if !has_runtime => return None,
        b"__once_callable" => "::__hdpp::threads::frame()->once_callable",
        b"__once_call" => "::__hdpp::threads::frame()->once_call",
        b"cout" => stream!("cout"),
        b"cerr" => stream!("cerr"),
        b"clog" => stream!("clog"),
        _ => return None,
    })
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
    /// Only `--infer` and `--force` bring it.
    pub is_of_runtime: bool,
}

static REPLACEMENTS: LazyLock<HashMap<String, Replacement>> = LazyLock::new(|| {
    let mut table = HashMap::new();
    let mut add = |prefixes: Prefixes, name: &str, function: String, cast| {
        for prefix in prefixes {
            table.insert(
                format!("{prefix}{name}"),
                Replacement { function: function.clone(), cast, is_of_runtime: false },
            );
        }
    };
    for &(place, prefixes, names) in SUPPLIED {
        names.split(' ').for_each(|name| add(prefixes, name, format!("{place}{name}"), None));
    }
    for (name, suffix) in "cexp clog csqrt csin ccos ctan csinh ccosh ctanh casin cacos catan casinh cacosh catanh cpow"
        .split(' ')
        .flat_map(|name| [(name, ""), (name, "f")])
    {
        add(BUILTIN, &format!("{name}{suffix}"), format!("::__hdpp::complex::{name}"), None);
    }
    add(BUILTIN, "shuffle", "::__hdpp::vectors::shuffle".into(), None);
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
    let listed = OF_RUNTIME.iter().flat_map(|&(place, prefixes, names)| {
        names.split(' ').flat_map(move |name| {
            prefixes.iter().map(move |prefix| (format!("{prefix}{name}"), format!("{place}{name}")))
        })
    });
    let renamed = RENAMED.iter().map(|&(name, function)| (name.into(), function.into()));
    // No call has such a name, since these depend on their arguments.
    let chosen = WRITERS
        .iter()
        .map(|own| own.0)
        .chain(["printf"])
        .map(|name| (format!("output::{name}"), format!("::__hdpp::output::{name}")));
    let of_runtime = listed.chain(renamed).chain(chosen);
    table.extend(of_runtime.map(|(name, function)| (name, Replacement { function, cast: None, is_of_runtime: true })));
    table
});

pub fn replacement(name: &str, has_runtime: bool) -> Option<&'static Replacement> {
    REPLACEMENTS.get(name).filter(|own| has_runtime || !own.is_of_runtime)
}
