//! The language's rules, as claims in `tests/resolver`. g++ checks the claims, and hdpp has to resolve each one.

mod common;

use std::path::Path;

use common::{Project, command, hdpp, locate, run};
use serde_json::Value;

fn calls(folder: &Path, file: &str) -> Vec<Value> {
    let listed =
        run(hdpp(folder).args(["calls", "-nocudainc", "-std=c++20", "--side=host", "--format=json", file])).ok();
    listed.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn claims_hold(file: &str) {
    let path = Path::new("tests/resolver").join(file);
    let (folder, name) = locate(&path);
    run(command("g++", folder).args(["-std=c++20", "-w", "-fsyntax-only", name])).ok();
    let calls = calls(folder, name);
    let unresolved: Vec<_> = calls.iter().filter(|call| call["verdict"] != "resolved").collect();
    assert!(unresolved.is_empty(), "{unresolved:#?}");
    let source = std::fs::read_to_string(&path).unwrap();
    let claims: usize = ["HOLDS(", "PICKS(", "HAS_TYPE("].map(|claim| source.matches(claim).count()).iter().sum();
    assert_eq!(calls.iter().filter(|call| call["callee"]["name"] == "holds").count(), claims);
}

#[test]
fn lookup() {
    claims_hold("lookup.cpp");
}

#[test]
fn conversions() {
    claims_hold("conversions.cpp");
}

#[test]
fn templates() {
    claims_hold("templates.cpp");
}

#[test]
fn classes() {
    claims_hold("classes.cpp");
}

#[test]
fn constants() {
    claims_hold("constants.cpp");
}

#[test]
fn a_false_claim_is_ill_formed() {
    let project = Project::new(&[
        ("holds.h", include_str!("resolver/holds.h")),
        ("a.cpp", "#include \"holds.h\"\nvoid f() { HOLDS(1 > 2); }"),
    ]);
    assert_eq!(calls(project.path(), "a.cpp")[0]["verdict"], "ill-formed");
}

#[test]
fn runaway_templates_are_undecided() {
    let runaways = [
        "template <int N> struct A : A<N + 1> {}; int f() { return A<0>::x; }",
        "template <class T> struct A { using type = typename A<A<T> *>::type; }; void f() { A<int>::type x; }",
        "template <int N> void g() { g<N + 1>(); } void f() { g<0>(); }",
        "template <class...> struct P {}; template <class T> void g() { g<P<T>>(); g<P<T, T>>(); } void f() { g<int>(); }",
        "template <class T> auto g(T t) { return g(&t); } void f() { g(1); }",
        "constexpr int g() { for (;;); } template <int> void h(); void f() { h<g()>(); }",
        "template <class T> struct A { A<T *> operator->(); }; void f(A<int> a) { a->x; }",
    ];
    for source in runaways {
        let project = Project::new(&[("a.cpp", source)]);
        let calls = calls(project.path(), "a.cpp");
        let passes_limit = |call: &Value| {
            call["verdict"] == "undecided" && call["reason"]["message"].as_str().unwrap().contains("limit")
        };
        assert!(calls.iter().any(passes_limit), "{source}");
    }
}

#[test]
fn the_standard_library_is_resolved_throughout() {
    let calls = calls(Path::new("tests/resolver"), "standard_library.cpp");
    let unresolved: Vec<_> = calls.iter().filter(|call| call["verdict"] != "resolved").take(5).collect();
    assert!(unresolved.is_empty() && calls.len() > 5000, "{} calls; {unresolved:#?}", calls.len());
}
