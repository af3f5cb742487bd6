"""Libraries whose unused declarations matter, each with the code of a user.

An *actor* does something once it is instantiated. *Routes* put other templates in front of it, and a *root* that nothing names
instantiates the first of them. A *question* is an expression whose value changes, with no error, if a declaration is missing.
In each text, `@` stands for a number of its own, `$` for a statement that goes on, and `%` for the library's namespace.
"""
import random

# The library's text, and a statement for a type `T`.
ACTORS = [
    ("template <class T> struct Enrolled@ { static inline int token = ++count; };", "(void)&Enrolled@<T>::token;"),
    ("template <class T> struct Listed@ { static int token; }; template <class T> int Listed@<T>::token = ++count;",
     "(void)Listed@<T>::token;"),
    ("template <class T> int ticket@ = ++count;", "(void)&ticket@<T>;"),
    ("template <int *> struct Use@ {}; template <class T> struct Self@ { static inline int token = ++count; using force = Use@<&token>; };",
     "(void)sizeof(Self@<T>);"),
    ("template <int *> struct Ref@ {}; template <class T> struct Far@ { static inline int token = ++count; };"
     "template <class T> struct Near@ { using type = int; using force = Ref@<&Far@<T>::token>; };"
     "template <class T> struct Next@ { using unnamed = typename Near@<T>::type; };", "(void)sizeof(Next@<T>);"),
    ("template <class T> __global__ void fill@(T *to) { *to = @; }", "fill@<T><<<1, 1>>>(nullptr);"),
    ("template <class T> __global__ void mark@() {}", "sink = (void *)mark@<T>;"),
    ("template <class T> __device__ T cell@ = @;", "cudaGetSymbolAddress(&sink, cell@<T>);"),
    ("template <class T> struct Kept@ { __attribute__((used)) static int kept() { return @; } };", "(void)sizeof(Kept@<T>);"),
    ("template <class T> __host__ __device__ T look@(int at) { static const T table[] = {1, 2}; return table[at]; }", "look@<T>(0);"),
    ("int elsewhere@(); template <class T> static int local@(T) { return elsewhere@(); }", "local@(T());"),
]
ROUTES = [
    ("template <class T> void call@() { $ }", "call@<T>();"),
    ("template <class T> struct Box@ { void idle() {} void run() { $ } };", "Box@<T>().run();"),
    ("template <class T> struct Late@ { void run(int = 0); }; template <class T> void Late@<T>::run(int) { $ }", "Late@<T>().run();"),
    ("struct Plain@ { template <class T> static void run() { $ } };", "Plain@::run<T>();"),
    ("template <class T> struct Made@ { Made@() { $ } }; template <class T> using Alias@ = Made@<T>;", "Alias@<T>();"),
    ("template <class T> struct Base@ { void run() { $ } }; template <class T> struct Heir@ : Base@<T> {};", "Heir@<T>().run();"),
    ("namespace far@ { struct Key {}; template <class K, class T> void found@(K, T) { $ } }", "found@(far@::Key(), T());"),
    ("template <class T> struct Sum@ {}; template <class T> void operator+(Sum@<T>, int) { $ }", "Sum@<T>() + 1;"),
    ("namespace any@ { struct Key { using own@ = int; };"
     " template <class K, class T, class = typename K::own@> void operator-(K, T *) { $ } }", "any@::Key() - (T *)nullptr;"),
    ("template <class T> struct Pick@ { static void run() {} }; template <class T> struct Pick@<T *> { static void run() { $ } };",
     "Pick@<T *>::run();"),
    ("template <class T> struct Pair@ { T a, b; }; inline void take@() {} template <class T> void take@(Pair@<T>) { $ }",
     "take@<T>({T(), T()});"),
    ("template <class F> void apply@(F f) { int kept = 1; f(kept); }", "apply@([](auto) { $ });"),
    ("template <class T> struct Job@ { template <class U> void operator()(U) { $ } };"
     " template <class F> void start@(F f) { int kept = 1; f(kept); }",
     "start@(Job@<T>());"),
]
ROOTS = [
    "inline void dead@() { using T = short; $ }",
    "struct Dead@ { void member() { using T = char; $ } };",
    "struct Outer@ { struct Inner { Inner() { using T = long; $ } }; };",
    "template <class> struct Special@; template <> struct Special@<int> { static void run() { using T = int; $ } };",
    "struct Apart@ { void member(); }; inline void Apart@::member() { using T = unsigned; $ }",
    "template <class T> struct Whole@ { struct Inner { void run() { $ } }; }; template struct Whole@<float>;",
]
# The library's text, and an expression of the user's.
QUESTIONS = [
    ("struct Any@ { template <class T> Any@(T); }; bool operator==(Any@, Any@); struct Key@ {};", "compares<%::Key@>(0)"),
    ("enum class Flag@ {}; bool operator==(Flag@, Flag@); struct Wild@ { template <class T> operator T(); };", "compares<%::Wild@>(0)"),
    ("struct Key@ { friend bool operator==(Key@, Key@); };", "compares<%::Key@>(0)"),
    ("struct Base@ { bool operator==(Base@); }; struct Key@ : Base@ { void operator==(int); };", "compares<%::Key@>(0)"),
    ("struct Base@ { int size(); }; struct Key@ : Base@ { int size(int, int); };", "has_size<%::Key@>(0)"),
    ("struct Base@ { int size(); }; class Key@ : public Base@ { using size = int; };", "has_size<%::Key@>(0)"),
    ("struct Key@ { int size(int, int); int size(int = 0); };", "has_size<%::Key@>(0)"),
    ("template <class, class = void> struct Has@ { enum { value = 1 }; }; struct Key@ { using inner = int; };"
     "template <class T> struct Has@<T, decltype(void(typename T::inner()))> { enum { value = 2 }; };", "%::Has@<%::Key@>::value"),
    ("struct Key@ {}; using Other@ = Key@; template <class> constexpr int rank@ = 1; template <> constexpr int rank@<Key@ *> = 2;",
     "%::rank@<%::Other@ *>"),
    ("char pick@(...); template <class T> struct Wrap@ { Wrap@(T); }; template <class T> char pick@(T, T);"
     " template <class T> long pick@(Wrap@<T>);",
     "sizeof(%::pick@<int>(1))"),
    ("template <class T> char both@(T, ...); template <class T> struct Two@ { T a, b; }; template <class T> long both@(T, Two@<T>);"
     "char both@(long, long);", "sizeof(%::both@(1, {2}))"),
    ("template <class T> struct Two@ { T a, b; }; struct Key@ { Key@(); template <class T = int> Key@(Two@<T>, int); };"
     "template <class T> auto ask@(int) -> decltype(T({1, 2}, 3), 1L); template <class T> char ask@(...);", "sizeof(%::ask@<%::Key@>(0))"),
    ("template <class T> struct Two@; struct Key@ { template <class T> Key@(Two@<T>); };", "__is_aggregate(%::Key@)"),
    ("namespace at@ { template <class> struct Is@ { enum { value = 1 }; }; } namespace by@ { using at@::Is@; }"
     "template <> struct by@::Is@<int> { enum { value = 2 }; };", "%::at@::Is@<int>::value"),
    ("char more@(...); long more@(int, int); long more@(int, int = 0);", "sizeof(%::more@(1))"),
    ("char many@(...); long many@(int, int); template <class... T> auto pass@(T... all) -> decltype(many@(all...));",
     "sizeof(%::pass@(1, 2))"),
    ("template <int, int> struct Size@ {}; char one@(...); long one@(Size@<1, 2>);", "sizeof(%::one@(%::Size@<1, 2>()))"),
    ("char near@(long); namespace in@ { long near@(int); } template <class T> auto ask@(T t) { using namespace in@; return near@(t); }",
     "sizeof(%::ask@(1))"),
    ("namespace deep@ { long via@(int); } namespace mid@ { using namespace deep@; } namespace top@ = mid@; char via@(long);"
     "using top@::via@;", "sizeof(%::via@(1))"),
    ("char adl@(...); template <class T> auto ask@(T t) -> decltype(adl@(t)); namespace own@ { struct Key {}; long adl@(Key); }",
     "sizeof(%::ask@(%::own@::Key()))"),
    ("char name@; struct Base@ { static long name@; static long other(); using type@ = long; }; using type@ = char;"
     "template <class T> auto ask@(T) { struct Local : Base@ { type@ value; }; return Local().value; }", "sizeof(%::ask@(1))"),
    ("char hid@(long); long hid@(int); template <class T> auto ask@(T t) { { int hid@ = 0; (void)hid@; } return hid@(t); }",
     "sizeof(%::ask@(1))"),
    ("char operator\"\"_u@(const char *); long operator\"\"_u@(unsigned long long); using Literal@ = decltype(1_u@);",
     "sizeof(%::Literal@)"),
    ("struct Tag@ { friend auto told@(Tag@); }; template <class T> struct Tell@ { friend auto told@(Tag@) { return T(); } };"
     "inline void dead@() { (void)sizeof(Tell@<long>); } char ask@(...); template <class T> auto ask@(T t) -> decltype(told@(t));",
     "sizeof(%::ask@(%::Tag@()))"),
    ("struct Step@ { int n = 0; constexpr Step@(int) { ++*this; } constexpr void operator++() { n = 2; } }; constexpr Step@ step@{1};",
     "1"),
]
# The library's text, and a definition of the user's whose symbols or PTX depend on it.
DEFINITIONS = [
    ("struct Base@ { virtual int run(int); }; struct Heir@ : Base@ { int idle(); int run(); int run(int) { return @; } };",
     "%::Base@ *make@() { return new %::Heir@; }"),
    ("struct Keyed@ { virtual int run(); }; inline int Keyed@::run() { return @; }", ""),
    ("void first@(struct Tag@ *); namespace in@ { void second@(struct Tag@ *); }", "void use@() { %::in@::second@(nullptr); }"),
    ('extern "C" int named@() asm("label@"); namespace in@ { extern "C" int named@(); }', "int use@() { return %::in@::named@(); }"),
    ("struct Enrol@ { Enrol@(int); }; struct word@; namespace in@ { const int word@ = 1; } namespace at@ { using in@::word@;"
     " Enrol@ it(word@); }", ""),
    ("template <class T> int big@(T) { return @; } extern template int big@(int);", "int use@() { return %::big@(1); }"),
    ("template <class T> struct Big@ { int run(); }; template <class T> int Big@<T>::run() { return @; } extern template struct Big@<int>;",
     "int use@() { return %::Big@<int>().run(); }"),
    ("class Fault@ { friend int raise@(int) { return @; } }; inline int raise@(int);", "int use@() { return %::raise@(1); }"),
    ("struct Key@ {}; class Apart@ { template <class T> friend int operator-(Key@, T) { return @; } };"
     "template <class T> int operator-(Key@, T);", "int use@() { return %::Key@() - 1; }"),
    ("struct Twin@ {}; namespace out@ { namespace in@ { struct Twin@ { int run(); }; } using namespace in@;"
     "inline int Twin@::run() { return @; } }", "int use@() { return %::out@::in@::Twin@().run(); }"),
    ("struct Boot@ { __attribute__((constructor)) static void run() { ++count; } };", ""),
    ("struct Png@ { static inline int token = ++count; };", ""),
    ("struct Split@ { __device__ int run(int); }; inline int Split@::run(int x) { return x * @ + 1; }",
     "__global__ void use@(int *p) { *p = %::Split@().run(*p); }"),
    ("template <class F> __global__ void each@(F f) { f(); }"
     " template <class T> void launch@(T *p) { each@<<<1, 1>>>([=] __device__ { *p = @; }); }",
     "void use@(int *p) { %::launch@(p); }"),
    ("template <class F> void visit@(F f) { int kept = 1; f(kept); }",
     "template <class T> __global__ void own@(T) {} void use@() { %::visit@([](auto x) { own@<<<1, 1>>>(x); }); }"),
    ("template <class F> void drive@(F f) { int kept = 1; f.run(kept); }",
     "template <class T> __global__ void own@(T) {} struct Job@ { template <class T> void run(T x) { own@<<<1, 1>>>(x); } };"
     "void use@() { %::drive@(Job@()); }"),
    ("template <class F> void drive@(F f) { int kept = 1; f(kept); }",
     "void use@() { struct Local { void operator()(int) {} }; %::drive@(Local()); }"),
    ("struct Tag@ {}; constexpr Tag@ make@() { return {}; } constexpr Tag@ made@ = make@();", ""),
    ("struct Tag@ {};\n#ifdef __CUDA_ARCH__\n__device__\n#endif\nconstexpr Tag@ tag@{};", ""),
    ("struct Span@ {}; int *begin(Span@); int *end(Span@);", "int use@() { for (int x : %::Span@()) return x; return 0; }"),
    ("struct Hook@ { void run(); }; inline void hooked@() { ::callback(); }", ""),
]
# How the library's namespace opens, and how the user spells it.
NAMESPACES = [
    ("namespace lib@ {", "}", "lib@"),
    ("namespace lib@ { inline namespace v1 {", "}}", "::lib@"),
    ("namespace lib@::detail {", "} namespace brief@ = lib@::detail;", "brief@"),
    ("namespace inner@ {", "} namespace lib@ { using namespace inner@; }", "lib@"),
]
LIBRARY_START = "#pragma GCC system_header\nextern int count;\nextern void *sink;\n"
# Without an external definition, nvcc puts its process id into the names of internal variables.
USER_START = """void anchor() {}
static void callback() {}
inline void also() { callback(); }
#include "library.h"
template <class T> constexpr auto compares(int) -> decltype(bool(T() == T()), 0) { return 2; }
template <class T> constexpr int compares(...) { return 1; }
template <class T> constexpr auto has_size(int) -> decltype(T().size(), 0) { return 2; }
template <class T> constexpr int has_size(...) { return 1; }
template <int Number, long Value> int answer;
"""


def effect(chance: random.Random, number: int) -> str:
    declarations, statement = (part.replace("@", f"{number}00") for part in chance.choice(ACTORS))
    for step in range(1, chance.randint(1, 4)):
        route, call = (part.replace("@", f"{number}0{step}") for part in chance.choice(ROUTES))
        declarations += "\n" + route.replace("$", statement)
        statement = call.replace("$", statement)
    return declarations + "\n" + chance.choice(ROOTS).replace("$", statement)


def program(seed: int, numbers: range) -> tuple[str, str]:
    """The text of `library.h`, and that of the file that includes it. Each question and definition comes in its turn."""
    library, user = LIBRARY_START, USER_START
    fixed = [(text, f"template int answer<@, {value}>; __device__ long value@ = {value};") for text, value in QUESTIONS] + DEFINITIONS
    for number in numbers:
        chance = random.Random(f"{seed}/{number}")
        text, own = fixed[(seed + number // 2) % len(fixed)] if number % 2 else (effect(chance, number), "")
        opening, closing, name = chance.choice(NAMESPACES)
        library += f"{opening}\n{text}\n{closing}\n".replace("@", str(number))
        user += own.replace("%", name).replace("@", str(number)) + "\n"
    return library, user
