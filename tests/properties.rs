//! Seeded random programs: macros must expand as in g++, and no token soup may crash the front end.

mod common;

use common::{Project, tokens};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |text| text.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

/// Balanced text made of `words` and calls of the function-like macros.
fn text(words: &'static [&'static str]) -> impl Strategy<Value = String> {
    let run = |item: BoxedStrategy<String>| prop::collection::vec(item, 0..4).prop_map(|items| items.concat());
    run(select(words)
        .prop_map(String::from)
        .boxed()
        .prop_recursive(3, 12, 3, move |inner| {
            let call = (select(&[" F", " V", "+S", " X", " "][..]), run(inner.clone()), run(inner));
            call.prop_map(|(name, first, second)| format!("{name}({first},{second})"))
        })
        .boxed())
}

const USES: &[&str] = &[" A", " B", " F", " V", " x", " 1", "+", " -", " E", " \"s\"", " __COUNTER__"];
const TWO: &[&str] = &[" A", " B", " F", " V", " x", "+", " E", " a", " b", "+a", " #a", " a##b", " x##b"];
const VARIADIC: &[&str] = &[
    " A",
    " F",
    " a",
    "-a",
    " E",
    " __VA_ARGS__",
    " __VA_OPT__(+ a)",
    " __VA_OPT__(__VA_ARGS__)",
    " #__VA_ARGS__",
    " (0, ##__VA_ARGS__)",
];

fn condition() -> impl Strategy<Value = String> {
    let leaf =
        select(&["0", "1", "2u", "63", "-1", "0x7fffffffffffffff", "'a'", "x", "defined x"][..]).prop_map(String::from);
    leaf.prop_recursive(4, 16, 3, |inner| {
        let operator = select("+ - * / % << >> < >= == & ^ | && ||".split(' ').collect::<Vec<_>>());
        prop_oneof![
            (inner.clone(), operator, inner.clone()).prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
            (select(&["", "-", "~", "!"][..]), inner.clone()).prop_map(|(operator, a)| format!("{operator}({a})")),
            (inner.clone(), inner.clone(), inner).prop_map(|(a, b, c)| format!("{a} ? {b} : {c}")),
        ]
    })
}

fn assert_equals_gcc(source: &str) {
    let project = Project::new(&[("main.cpp", source)]);
    let (ours, theirs) =
        (project.hdpp("pp -P -std=gnu++20 main.cpp"), project.run("g++", "-E -P -std=gnu++20 main.cpp"));
    assert_eq!(ours.status, theirs.status, "{source}\n{}{}", ours.err, theirs.err);
    if ours.status == 0 {
        assert_eq!(tokens(&ours.out), tokens(&theirs.out), "{source}");
    }
}

const SOUP: &str = "template < > >> class struct enum namespace using operator ( ) [ ] { } ; , : :: = * & ... -> ? ~ a b T int \
    const constexpr static virtual friend requires typename decltype throw try catch asm typeid dynamic_cast \"s\" 1 \
    __attribute__((global)) __attribute__((device)) a() a(){ };";

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn macros_expand_as_in_gcc(a in text(USES), b in text(USES), f in text(TWO), v in text(VARIADIC), main in text(USES)) {
        assert_equals_gcc(&format!(
            "#define E\n#define S(...) #__VA_ARGS__\n#define X(...) S(__VA_ARGS__)\n#define A {a}\n#define B {b}\n\
             #define F(a, b) {f}\n#define V(a, ...) {v}\n{main} ; F(x, B) ; V(A) ;\n"
        ));
    }

    #[test]
    fn conditions_evaluate_as_in_gcc(condition in condition()) {
        assert_equals_gcc(&format!("#if ({condition}) & 1\nodd\n#endif\n#if ({condition}) < 0\nnegative\n#endif\n"));
    }

    #[test]
    fn token_soup_is_lowered_without_a_crash(words in prop::collection::vec(select(SOUP.split_whitespace().collect::<Vec<_>>()), 0..300)) {
        let soup = words.join(" ");
        let source = format!("#pragma clang force_cuda_host_device begin\n__global__ void k() {{ f(); a(); }}\nint f() {{ {soup} }}\n{soup}\n");
        let project = Project::new(&[("main.cu", &source)]);
        project.hdpp("rewrite -nocudainc main.cu").ok();
        project.hdpp("debug-syntax -nocudainc main.cu").ok();
    }
}
