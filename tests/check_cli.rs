//! `hdpp check` and `hdpp rules`: options, formats, whole builds and `--verify`. The rules have tests of their own.

mod common;

use common::{Project, Run};
use serde_json::{Value, json};

const FAULT: &str = "void host();\n__host__ __device__ void both() { host(); }\n__global__ void kernel() { both(); }\n";

fn errors(run: &Run) -> Vec<&str> {
    run.err.lines().filter(|line| line.contains(": error: ")).collect()
}

/// The `FILE:LINE` of each error, without the file's folder.
fn places(run: &Run) -> Vec<String> {
    let place = |line: &str| {
        let parts: Vec<_> = line.split(':').collect();
        format!("{}:{}", parts[0].rsplit('/').next().unwrap(), parts[1])
    };
    errors(run).into_iter().map(place).collect()
}

#[test]
fn a_sound_file_prints_nothing() {
    let run = Project::new(&[("a.cu", "__global__ void kernel() {}\n")]).hdpp("check a.cu").ok();
    assert_eq!(run.err + &run.out, "");
}

#[test]
fn a_finding_names_its_rule_its_side_and_a_fix() {
    let project = Project::new(&[("a.cu", FAULT)]);
    let run = project.hdpp("check a.cu").fails_with("[wrong-side-call]\n");
    assert_eq!(places(&run), ["a.cu:2"]);
    assert!(run.err.contains("= note: found on the device side only\n      = help: "), "{}", run.err);
    assert!(run.err.ends_with("hdpp: 1 error, 0 warnings, 0 undecided places\n"), "{}", run.err);
    project.hdpp("check a.cu --side host").ok();
    assert!(!project.hdpp("check --side=device a.cu").fails_with("a.cu:2:").err.contains("side only"));
}

#[test]
fn what_sides_or_files_share_is_printed_once() {
    let project = Project::new(&[
        ("h.h", &format!("{FAULT}#warning shared\n")),
        ("a.cu", "#include \"h.h\"\n"),
        ("sub/b.cu", "#include \"../h.h\"\n"),
    ]);
    let run = project.hdpp("check a.cu absent.cu sub/b.cu").fails_with("cannot read `absent.cu`");
    assert!(run.err.contains("2 errors, 1 warning,"), "{}", run.err);
    assert_eq!(run.err.matches("side only").count(), 1);
}

#[test]
fn only_a_fatal_error_of_the_preprocessor_ends_the_check() {
    let project =
        Project::new(&[("a.cu", &format!("{FAULT}#error stop\n")), ("b.cu", &format!("{FAULT}#include <absent.h>\n"))]);
    assert_eq!(places(&project.hdpp("check a.cu b.cu")), ["a.cu:4", "a.cu:2", "b.cu:4"]);
}

#[test]
fn kernel_parameters_are_compared_between_the_sides() {
    let source = "struct S {\n#ifdef __CUDA_ARCH__\nint extra;\n#endif\nint n; };\n__global__ void kernel(S s) {}\n";
    let project = Project::new(&[("a.cu", source)]);
    assert_eq!(places(&project.hdpp("check a.cu").fails_with("[kernel-layout]")), ["a.cu:6"]);
    project.hdpp("check a.cu --side device").ok();
}

#[test]
fn undecided_places_are_counted_and_listed() {
    let project = Project::new(&[("a.cu", "__global__ void kernel() { __builtin_unheard_of(1); }\n")]);
    assert!(project.hdpp("check a.cu").ok().err.ends_with("1 undecided place (see --show-undecided)\n"));
    assert!(project.hdpp("check a.cu --show-undecided").ok().err.contains(": note: undecided: "));
}

#[test]
fn flags_set_the_level_of_a_rule() {
    let project = Project::new(&[("a.cu", FAULT)]);
    assert_eq!(project.hdpp("check a.cu -Wall -Wno-wrong-side-call").ok().err, "");
    project.hdpp("check a.cu -Wno-wrong-side-call -Wwrong-side-call").fails_with("1 error");
    project.hdpp("check a.cu -Wno-wrong-side-call -Werror=wrong-side-call").fails_with("1 error");
    assert!(project.hdpp("check a.cu -Wno-error=wrong-side-call -Werror").ok().err.contains("1 warning"));
    assert_eq!(project.hdpp("check a.cu -Wno-error=wrong-side-call -w").ok().err, "");
}

#[test]
fn a_pragma_ignores_a_rule_also_from_a_snapshot() {
    let header =
        "void host();\n#pragma hdpp diagnostic push\n_Pragma(\"hdpp diagnostic ignored \\\"no-viable-target\\\"\")\n";
    let main = "__global__ void quiet() { host(); }\n#pragma hdpp diagnostic pop\n__global__ void loud() { host(); }\n";
    let project = Project::new(&[("h.cuh", header), ("a.cu", main)]);
    project.hdpp("pch create h.cuh -o h.pch").ok();
    for start in ["-include h.cuh", "-include-pch h.pch"] {
        assert_eq!(places(&project.hdpp(&format!("check a.cu {start}"))), ["a.cu:3"]);
    }
}

#[test]
fn a_misused_pragma_warns_in_check_and_never_reaches_nvcc() {
    let source = "#pragma hdpp diagnostic pop\n#pragma hdpp diagnostic ignored \"nothing\"\n#pragma hdpp diagnostic\n";
    let project = Project::new(&[("a.cu", source)]);
    assert!(project.hdpp("check a.cu").ok().err.contains("3 warnings"));
    assert_eq!(project.hdpp("nvcc -c a.cu -Xcompiler -Wall,-Werror").ok().err, "");
}

#[test]
fn json_and_sarif_go_to_the_standard_output() {
    let project = Project::new(&[("a b.cu", FAULT)]);
    let report = |format: &str| {
        let run = project.hdpp(&format!("check 'a b.cu' --format {format}"));
        assert_eq!((run.status, &*run.err), (1, ""));
        serde_json::from_str::<Value>(&run.out).unwrap()
    };
    let plain = report("json");
    assert_eq!(plain["summary"], json!({ "errors": 1, "warnings": 0, "undecided": 0 }));
    let fields = ["severity", "rule", "file", "line", "sides"].map(|name| &plain["diagnostics"][0][name]);
    assert_eq!(json!(fields), json!(["error", "wrong-side-call", "a b.cu", 2, ["device"]]));
    let sarif = report("sarif");
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        json!([sarif["version"], result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]]),
        json!(["2.1.0", "wrong-side-call", "a%20b.cu", 2])
    );
}

#[test]
fn sarif_doubles_braces_and_gives_each_result_a_place() {
    let project = Project::new(&[("a.cu", "#error {0}\n")]);
    let run = |flags: &str| {
        let out = project.hdpp(&format!("check a.cu --format sarif {flags}")).out;
        serde_json::from_str::<Value>(&out).unwrap()["runs"][0].take()
    };
    assert_eq!(run("")["results"][0]["message"]["text"], "#error {{0}}");
    let missing = run("-include absent.h");
    assert!(missing["columnKind"].is_string());
    assert!(missing["results"].as_array().unwrap().iter().all(|result| result["locations"][0].is_object()));
}

#[test]
fn a_database_may_name_the_compiler_in_many_ways() {
    let project = Project::new(&[("a.cpp", FAULT)]);
    for command in [
        "bin/nvcc_wrapper -arch=sm_90 -c a.cpp",
        "hdpp ccache /opt/cuda/bin/nvcc --x=cu -Xcompiler -mbmi2 -c a.cpp",
        "clang++-22 -xcuda --offload-arch=sm_90 -c a.cpp",
    ] {
        let database = json!([{ "directory": project.path(), "file": "a.cpp", "command": command }]);
        project.write("compile_commands.json", database.to_string());
        assert_eq!(places(&project.hdpp("check -p .")), ["a.cpp:2"], "{command}");
    }
}

#[test]
fn the_host_compiler_is_the_one_that_nvcc_would_take() {
    let project = Project::new(&[("a.cu", "")]);
    common::run(common::hdpp(project.path()).env("NVCC_CCBIN", "/no/g++").args(["check", "a.cu"]))
        .fails_with("/no/g++");
}

#[test]
fn rules_are_described_and_misuse_is_refused() {
    let project = Project::new(&[("a.cu", "")]);
    let one = project.hdpp("rules wrong-side-call").ok().out;
    assert!(one.starts_with("wrong-side-call (error)\n") && project.hdpp("rules").ok().out.contains(&one));
    for arguments in ["rules nothing", "check", "check -Iinclude", "check a.cu --format json -o a.cu"] {
        assert_eq!(project.hdpp(arguments).status, 2, "{arguments}");
    }
}

#[test]
fn a_build_is_checked_from_its_database() {
    let guarded =
        |condition: &str| format!("#include <h.h>\n#if {condition}\n__global__ void k() {{ host(); }}\n#endif\n");
    let project = Project::new(&[
        ("include/h.h", FAULT),
        ("src/a.cu", &guarded("A == 1 && __CUDA_ARCH__ == 860")),
        ("src/b.cpp", &guarded("B == 2 && __CUDA_ARCH__ == 900")),
        ("src/plain.cpp", "#error not CUDA\n"),
        ("vendor/c.cu", "#error excluded\n"),
        ("build/nvcc.rsp", "-I\"../include\" -DA=1"),
        ("build/clang.rsp", "-isystem ../absent -I ../include"),
    ]);
    let directory = project.path().join("build");
    let nvcc = "ccache nvcc -forward-unknown-to-host-compiler --options-file nvcc.rsp -Werror all-warnings -res-usage \
        '--generate-code=arch=compute_86,code=[sm_86]' -MD -MF a.d -x cu -c ../src/a.cu -o a.o";
    let clang = "clang++ @clang.rsp -DB=2 -fcolor-diagnostics --cuda-gpu-arch=sm_90 -x cuda -c ../src/b.cpp";
    let database = json!([
        { "directory": directory, "file": "../src/a.cu", "command": nvcc },
        { "directory": directory, "file": "../src/b.cpp", "arguments": clang.split(' ').collect::<Vec<_>>() },
        { "directory": directory, "file": "../src/plain.cpp", "command": "g++ -c ../src/plain.cpp" },
        { "directory": directory, "file": "../vendor/c.cu", "command": "nvcc -c ../vendor/c.cu" },
    ]);
    project.write("build/compile_commands.json", database.to_string());
    let mut found = places(&project.hdpp("check -p build --exclude 'vendor/*'"));
    found.sort();
    assert_eq!(found, ["a.cu:3", "b.cpp:3", "h.h:2"]);
    assert_eq!(places(&project.hdpp("check vendor/c.cu -p build")), ["c.cu:1"]);
    project.hdpp("check -p build src/plain.cpp").fails_with("no CUDA command for `src/plain.cpp`");
    project.hdpp("check -p src").fails_with("cannot read");
    project.hdpp("check -p src/a.cu").fails_with("is no compilation database");
    project.write("build/nvcc.rsp", "-optf nvcc.rsp");
    project.hdpp("check -p build").fails_with("too many options files");
}

#[test]
fn verify_accepts_what_is_expected() {
    let source = r#"#include "h.h"
#warning one
// expected-warning@-1 {{one}} expected-warning@+1 1+ {{{two}}}
#warning two
/* expected-error@h.h:2 {{[wrong-side-call]}}
   expected-note@*:* 0+ {{}} */
#if 0
// expected-error {{skipped}}
#endif
const char *text = "// expected-error {{quoted}}";  // unexpected-error {{prose}}
#ifdef __CUDA_ARCH__
#warning three
// expected-warning@12 {{three}}
#endif
"#;
    let project = Project::new(&[("a.cu", source), ("h.h", FAULT)]);
    assert_eq!(project.hdpp("check --verify a.cu").ok().err, "");
    let run = project.hdpp("check --verify a.cu --side host").fails_with("error expected but not seen");
    assert_eq!(places(&run), ["a.cu:5"]);
}

#[test]
fn verify_reports_each_difference() {
    let project = Project::new(&[]);
    for (source, complaint) in [
        ("", "expects nothing"),
        ("// expected-no-diagnostics\n#warning w", "a.cu:2:2: error: warning seen but not expected"),
        ("// expected-warning@+1 2 {{w}}\n#warning w", "expected 2 times but seen 1"),
        ("// expected-error@-9 {{w}}", "expected a line"),
        ("// expected-error many {{w}}", "expected a count"),
        ("// expected-error {{w", "no closing"),
        ("// expected-error-re {{w}}", "not supported"),
    ] {
        project.write("a.cu", source);
        project.hdpp("check a.cu --verify").fails_with(complaint);
    }
}

#[test]
fn verify_reads_the_headers_of_a_snapshot() {
    let header = FAULT.to_owned() + "// dev-error@2 {{host}}\n#if 0\n// dev-error {{skipped}}\n#endif\n";
    let project = Project::new(&[("h.cuh", &header), ("a.cu", "")]);
    project.hdpp("pch create h.cuh -o h.pch").ok();
    project.hdpp("check a.cu -include-pch h.pch --verify=expected,dev --verify-ignore-unexpected=note").ok();
}

#[test]
fn relocatable_code_may_launch_from_the_device() {
    let project =
        Project::new(&[("a.cu", "__global__ void child();\n__global__ void parent() { child<<<1, 1>>>(); }\n")]);
    project.hdpp("check a.cu").fails_with("[kernel-launch]");
    project.hdpp("check -rdc=true a.cu").ok();
    project.hdpp("check -fgpu-rdc a.cu").ok();
}

#[test]
fn nesting_past_any_limit_ends_cleanly() {
    let nested = |open: &str, inner: &str, close: &str| [&open.repeat(200_000), inner, &close.repeat(200_000)].concat();
    for text in [
        format!("void f() {}", nested("{", "", "}")),
        format!("int a = {};", nested("(", "1", ")")),
        format!("template <class> struct A;\n{} *a;", nested("A<", "int", ">")),
        "struct Whole { Whole part; };\nWhole whole;".into(),
        format!("int f(int a) {{ return {}; }}", nested("", "a", " + a")),
    ] {
        let result = Project::new(&[("deep.cu", &text)]).hdpp("check -nocudainc deep.cu");
        assert!(result.status == 0 || result.status == 1 && result.err.contains("deep.cu:"), "{}", result.status);
    }
}
