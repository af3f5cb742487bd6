//! `-include-pch` gives what `-include` gives, and `pch verify` finds no difference.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::common::{Project, hdpp, nvcc, run};

const HEADER: &str = r#"#pragma once
#include "guarded.h"
#define N 1
#pragma push_macro("N")
#undef N
#define N 2
#define OPEN _Pragma("clang force_cuda_host_device begin")
#pragma GCC poison banned
#warning from the header
int first = __COUNTER__;
#pragma clang force_cuda_host_device begin
OPEN
#pragma clang force_cuda_host_device end
"#;

const MAIN: &str = r#"#include "header.h"
#include "guarded.h"
inline int forced(int x) { return x * 7777 + N + __COUNTER__; }
#pragma pop_macro("N")
#pragma clang force_cuda_host_device end
__global__ void kernel(int *p) { *p = forced(*p) + N; }
"#;

fn project() -> Project {
    Project::new(&[
        ("header.h", HEADER),
        ("guarded.h", "#ifndef G\n#define G\nint guarded;\n#endif\n"),
        ("main.cu", MAIN),
    ])
}

#[track_caller]
fn assert_same(project: &Project, command: &str, snapshot: &str, headers: &str) {
    let (loaded, included) =
        (project.hdpp(&format!("{command} -include-pch {snapshot}")), project.hdpp(&format!("{command} {headers}")));
    assert_eq!((loaded.status, &loaded.err), (included.status, &included.err), "{command}");
    assert!(loaded.out == included.out && !(loaded.out.is_empty() && loaded.err.is_empty()), "{command}");
}

#[test]
fn tokens_macros_dependencies_and_diagnostics_are_the_same() {
    let project = project();
    project.write("plain.cpp", MAIN);
    project.write("wrong.cu", format!("{MAIN}#pragma clang force_cuda_host_device end\n#define OPEN\nbanned\n"));
    project.hdpp("pch create -nocudainc header.h -o h.pch").ok();
    for command in ["main.cu", "main.cu --side device", "main.cu -dM", "main.cu -M", "plain.cpp", "wrong.cu"] {
        assert_same(&project, &format!("pp -nocudainc {command}"), "h.pch", "-include header.h");
    }
    assert_same(&project, "rewrite -nocudainc main.cu", "h.pch", "-include header.h");
    project
        .hdpp("pp -nocudainc -include-pch h.pch wrong.cu")
        .fails_with("wrong.cu:7:2: error: `force_cuda_host_device end` has no matching");
}

#[test]
fn nvcc_gives_the_same_ptx_for_each_architecture() {
    nvcc();
    let project = project();
    let both = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";
    project.write("include/.keep", "");
    project.write("system/.keep", "");
    let flags = "-std=c++17 -O2 -Iinclude -isystem system -DFLAG=1";
    project.hdpp(&format!("pch create header.h {both} {flags} -o h.pch")).ok();
    project.hdpp(&format!("-include-pch h.pch nvcc {both} {flags} -c main.cu")).ok();
    for architecture in ["sm_80", "sm_90"] {
        let build = format!("nvcc -arch={architecture} {flags} -lineinfo -ptx main.cu -MD -MT t");
        let loaded = project.hdpp(&format!("-include-pch h.pch {build} -MF loaded.d -o loaded.ptx")).ok();
        let included = project.hdpp(&format!("{build} -include header.h -MF included.d -o included.ptx")).ok();
        assert_eq!(loaded.err, included.err);
        assert_eq!(project.read("loaded.d"), project.read("included.d"));
        assert_eq!(project.read("loaded.ptx"), project.read("included.ptx"));
        assert!(project.read("loaded.ptx").contains("7777"));
    }
    project.hdpp(&format!("-include-pch h.pch nvcc -arch=sm_86 {flags} -ptx main.cu")).fails_with("is now `860`");
}

#[test]
fn snapshots_chain() {
    let project = project();
    project.write("second.h", "#include \"header.h\"\nint second = __COUNTER__ + N;\nOPEN\n");
    project.write("third.h", "third N\n");
    project.hdpp("pch create -nocudainc header.h -o h.pch").ok();
    project.hdpp("pch create -nocudainc -include-pch h.pch second.h -o second.pch").ok();
    std::fs::remove_file(project.path().join("h.pch")).unwrap();
    assert_same(
        &project,
        "pp -nocudainc main.cu",
        "second.pch -include third.h",
        "-include header.h -include second.h -include third.h",
    );
    let shown: serde_json::Value =
        serde_json::from_str(&project.hdpp("pch show second.pch --format json").ok().out).unwrap();
    assert_eq!(shown["passes"][0]["headers"], serde_json::json!(["header.h", "second.h"]));
    let regions = serde_json::json!([{"file": "./header.h", "line": 11, "column": 2}, {"file": "./second.h", "line": 3, "column": 1}]);
    assert_eq!(shown["passes"][0]["open_regions"], regions);
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let made = [(); 2].map(|()| {
        let project = project();
        project.hdpp("pch create -nocudainc header.h -o h.pch").ok();
        std::fs::read(project.path().join("h.pch")).unwrap()
    });
    assert!(made[0] == made[1]);
}

#[test]
fn a_header_with_errors_leaves_the_old_snapshot() {
    let project = Project::new(&[("bad.h", "#pragma clang force_cuda_host_device end\n"), ("h.pch", "old")]);
    project.hdpp("pch create -nocudainc bad.h -o h.pch").fails_with("bad.h:1:2: error");
    assert_eq!(project.read("h.pch"), "old");
}

#[test]
fn verify_passes_on_the_pragma_cases_and_on_thrust() {
    nvcc();
    let cases = std::fs::read_dir("tests/cases/pragma").unwrap().map(|entry| entry.unwrap().path());
    for case in cases.chain(["tests/cases/dropin/thrust.cu".into()]) {
        let at = if case.ends_with("thrust.cu") { &["--at", "7"][..] } else { &[] };
        let out = run(hdpp(Path::new(".")).args(["pch", "verify", "-arch=sm_90", "-Itests/cases"]).args(at).arg(&case))
            .ok()
            .out;
        assert_eq!(out.matches("no difference at").count(), 2, "{out}");
        assert!(!out.contains(" 0 cuts"), "{out}");
    }
}

const LINES: &[&str] = &[
    "#define A __COUNTER__ B",
    "#define B(x) x A",
    "#undef A",
    "#define E",
    "#pragma push_macro(\"A\")",
    "#pragma pop_macro(\"A\")",
    "#pragma clang force_cuda_host_device begin",
    "#pragma clang force_cuda_host_device begin\nint f();\n#pragma clang force_cuda_host_device end",
    "#pragma clang force_cuda_host_device what",
    "#pragma unroll",
    "#include \"once.h\"",
    "#include \"guarded.h\"",
    "#include \"again.h\"",
    "#undef G",
    "#if __has_include(\"absent.h\") || defined E\nA\n#define C\n#else\n#undef E\n#endif",
    "#line 70 \"other.h\"",
    "# 9 \"system.h\" 3",
    "#warning careful",
    "B(\n#undef E\nA) E",
    "  A __LINE__ /* c\n */ B",
    "(1) R\"(\n#raw)\"",
];

fn program() -> impl Strategy<Value = String> {
    prop::collection::vec(select(LINES), 0..12).prop_map(|lines| lines.join("\n") + "\n")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_programs_survive_any_cut(header in program(), main in program(), line in any::<prop::sample::Index>()) {
        let project = Project::new(&[
            ("header.h", &header),
            ("main.cu", &main),
            ("whole.cu", &format!("{header}{main}")),
            ("once.h", "#pragma once\nonce __COUNTER__\n"),
            ("guarded.h", "#ifndef G\n#define G\nguarded\n#endif\n"),
            ("again.h", "again A\n"),
        ]);
        project.hdpp("pch verify -nocudainc whole.cu").ok();
        project.hdpp(&format!("pch verify -nocudainc main.cu --at {}", line.index(main.lines().count()) + 1)).ok();
        project.hdpp("pch create -nocudainc header.h -o h.pch").ok();
        assert_same(&project, "pp -nocudainc main.cu", "h.pch", "-include header.h");
    }
}
