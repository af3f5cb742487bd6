//! Interned spellings.
//!
//! Invariant: ids 0 to 255 are the one-byte spellings and the names in [`sym`] follow, so the lexer
//! hashes no single character, and later stages match keywords and punctuators as constants.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::hash::{BuildHasher, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{Id, define_id};

define_id!(
    /// A spelling: of a name, a literal, a punctuator or a path.
    Symbol
);

impl Symbol {
    pub const fn byte(byte: u8) -> Self {
        Self(byte as u32)
    }

    /// Whether this is a keyword of C++20 or of the GNU dialect.
    pub fn is_keyword(self) -> bool {
        (sym::ALIGNAS..=sym::WHILE).contains(&self)
    }

    /// Whether this keyword names a fundamental type or is part of such a name.
    pub fn is_fundamental_type(self) -> bool {
        (sym::AUTO..=sym::WCHAR_T).contains(&self)
    }
}

#[derive(Clone)]
pub struct Interner {
    bytes: Vec<u8>,
    /// Symbol `n` is `bytes[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Symbol>,
}

impl Default for Interner {
    fn default() -> Self {
        let mut interner =
            Self { bytes: (0..=255).collect(), bounds: (0..=256).collect(), table: HashTable::with_capacity(1 << 14) };
        for text in sym::SPELLINGS {
            interner.intern(text.as_bytes());
        }
        interner
    }
}

#[inline]
fn hash(text: &[u8]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(text);
    hasher.finish()
}

/// Most spellings are so short that calling `memcmp` costs more than comparing them.
#[inline]
fn equal(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => ends::<2>(a, b),
            4..8 => ends::<4>(a, b),
            8..=16 => ends::<8>(a, b),
            _ => a == b,
        }
}

#[inline]
fn slice<'a>(bytes: &'a [u8], bounds: &[u32], symbol: Symbol) -> &'a [u8] {
    &bytes[bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize]
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        self.find(text).unwrap_or_else(|| self.insert(text))
    }

    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        match *text {
            [byte] => Some(Symbol::byte(byte)),
            _ => self.table.find(hash(text), |&symbol| equal(self.get(symbol), text)).copied(),
        }
    }

    fn insert(&mut self, text: &[u8]) -> Symbol {
        let symbol = Symbol::from_index(self.len());
        let Self { bytes, bounds, table } = self;
        bytes.extend_from_slice(text);
        bounds.push(u32::try_from(bytes.len()).expect("the size limits keep spellings below 4 GiB"));
        table.insert_unique(hash(text), symbol, |&symbol| hash(slice(bytes, bounds, symbol)));
        symbol
    }

    pub fn intern_path(&mut self, path: &Path) -> Symbol {
        self.intern(path.as_os_str().as_bytes())
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> &[u8] {
        slice(&self.bytes, &self.bounds, symbol)
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.get(symbol))
    }

    pub fn path(&self, symbol: Symbol) -> &Path {
        Path::new(OsStr::from_bytes(self.get(symbol)))
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// All spellings end to end, and the bounds between them.
    pub fn parts(&self) -> (&[u8], &[u32]) {
        (&self.bytes, &self.bounds)
    }

    /// The total length of all spellings.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

/// Spellings that the front end knows by name.
#[allow(dead_code, reason = "every keyword is listed so that `is_keyword` is right, whether or not code names it")]
pub mod sym {
    use super::Symbol;

    macro_rules! bytes {
        ($($name:ident $byte:literal)*) => { $(pub const $name: Symbol = Symbol::byte($byte);)* };
    }
    macro_rules! words {
        ($($name:ident $text:literal)*) => {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Order { $($name),* }
            $(pub const $name: Symbol = Symbol(256 + Order::$name as u32);)*
            pub(super) const SPELLINGS: &[&str] = &[$($text),*];
        };
    }

    bytes! {
        L_PAREN b'(' R_PAREN b')' L_BRACKET b'[' R_BRACKET b']' L_BRACE b'{' R_BRACE b'}' LESS b'<' GREATER b'>'
        COMMA b',' SEMI b';' COLON b':' QUESTION b'?' DOT b'.' HASH b'#' EQUAL b'=' PLUS b'+' MINUS b'-' STAR b'*'
        SLASH b'/' PERCENT b'%' AMP b'&' PIPE b'|' CARET b'^' TILDE b'~' BANG b'!' ZERO b'0' ONE b'1'
    }

    words! {
        EMPTY ""
        HASH_HASH "##" SCOPE "::" ELLIPSIS "..." ARROW "->" ARROW_STAR "->*" DOT_STAR ".*" INCREMENT "++"
        DECREMENT "--" SHL "<<" SHR ">>" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL_EQUAL "==" NOT_EQUAL "!="
        SPACESHIP "<=>" AMP_AMP "&&" PIPE_PIPE "||" AMP_EQUAL "&=" PIPE_EQUAL "|=" CARET_EQUAL "^="

        // Keywords, from ALIGNAS to WHILE. Fundamental types, from AUTO to WCHAR_T.
        ALIGNAS "alignas" ALIGNOF "alignof" GNU_ALIGNOF "__alignof__" ASM "asm" GNU_ASM "__asm__" GNU_ASM_SHORT "__asm"
        ATTRIBUTE "__attribute__" ATTRIBUTE_SHORT "__attribute" DECLSPEC "__declspec"
        AUTO "auto" BOOL "bool" CHAR "char" CHAR8_T "char8_t" CHAR16_T "char16_t" CHAR32_T "char32_t"
        COMPLEX "_Complex" GNU_COMPLEX "__complex__" DOUBLE "double" FLOAT "float" INT "int" INT128 "__int128"
        LONG "long" SHORT "short" SIGNED "signed" GNU_SIGNED "__signed__" GNU_SIGNED_SHORT "__signed"
        UNSIGNED "unsigned" VOID "void" WCHAR_T "wchar_t"
        BREAK "break" CASE "case" CATCH "catch" CLASS "class" CONST "const" GNU_CONST "__const__"
        GNU_CONST_SHORT "__const" CONSTEVAL "consteval" CONSTEXPR "constexpr" CONSTINIT "constinit"
        GNU_CONSTINIT "__constinit" CONST_CAST "const_cast" CONTINUE "continue" CO_AWAIT "co_await"
        CO_RETURN "co_return" CO_YIELD "co_yield" DECLTYPE "decltype" GNU_DECLTYPE "__decltype" DEFAULT "default"
        DELETE "delete" DO "do" DYNAMIC_CAST "dynamic_cast" ELSE "else" ENUM "enum" EXPLICIT "explicit"
        EXPORT "export" EXTENSION "__extension__" EXTERN "extern" FALSE "false" FOR "for" FRIEND "friend" GOTO "goto"
        IF "if" INLINE "inline" GNU_INLINE "__inline__" GNU_INLINE_SHORT "__inline" MUTABLE "mutable"
        NAMESPACE "namespace" NEW "new" NOEXCEPT "noexcept" NULLPTR "nullptr" OPERATOR "operator" PRIVATE "private"
        PROTECTED "protected" PUBLIC "public" REGISTER "register" REINTERPRET_CAST "reinterpret_cast"
        RESTRICT "__restrict__" RESTRICT_SHORT "__restrict" RETURN "return" SIZEOF "sizeof" STATIC "static"
        STATIC_ASSERT "static_assert" C_STATIC_ASSERT "_Static_assert" STATIC_CAST "static_cast" STRUCT "struct"
        SWITCH "switch" TEMPLATE "template" THIS "this" THREAD_LOCAL "thread_local" GNU_THREAD "__thread"
        THROW "throw" TRUE "true" TRY "try" TYPEDEF "typedef" TYPEID "typeid" TYPENAME "typename"
        GNU_TYPEOF "__typeof__" GNU_TYPEOF_SHORT "__typeof" UNDERLYING_TYPE "__underlying_type" UNION "union"
        USING "using" VIRTUAL "virtual" VOLATILE "volatile" GNU_VOLATILE "__volatile__"
        GNU_VOLATILE_SHORT "__volatile" WHILE "while"

        // Special only in some places or dialects.
        CONCEPT "concept" REQUIRES "requires" FINAL "final" GNU_FINAL "__final" OVERRIDE "override" TYPEOF "typeof"
        NORETURN "_Noreturn" NOINLINE "__noinline__" MAIN "main" BEGIN "begin" END "end" GET "get" STD "std"
        AND "and" AND_EQ "and_eq" BITAND "bitand" BITOR "bitor" COMPL "compl" NOT "not" NOT_EQ "not_eq" OR "or"
        OR_EQ "or_eq" XOR "xor" XOR_EQ "xor_eq"
        HOST "host" DEVICE "device" GLOBAL "global" SHARED "shared" CONSTANT "constant" MANAGED "managed"
        CUDA_HOST "__host__" CUDA_DEVICE "__device__" CUDA_GLOBAL "__global__" CUDA_SHARED "__shared__"
        CUDA_CONSTANT "__constant__" CUDA_MANAGED "__managed__"

        // The preprocessor's.
        DEFINE "define" UNDEF "undef" INCLUDE "include" INCLUDE_NEXT "include_next" IMPORT "import" IFDEF "ifdef"
        IFNDEF "ifndef" ELIF "elif" ELIFDEF "elifdef" ELIFNDEF "elifndef" ENDIF "endif" LINE "line" ERROR "error"
        WARNING "warning" PRAGMA "pragma" IDENT "ident" SCCS "sccs" ASSERT "assert" UNASSERT "unassert"
        DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__"
    }
}
