//! The plugin interface, through the example and through `probe_plugin.c`.

use crate::common::{Project, c_compiler, hdpp, nvcc, run, tokens};

fn build(project: &Project, source: &str, library: &str, flags: &[&str]) {
    run(c_compiler()
        .args(["-std=c99", "-Iinclude", "-shared", source])
        .args(flags)
        .arg("-o")
        .arg(project.path().join(library)))
    .ok();
}

fn words(text: &str) -> String {
    tokens(text).into_iter().map(|token| token.0).collect::<Vec<_>>().join(" ")
}

fn with_lists() -> Project {
    let project = Project::new(&[
        (
            "types.h",
            "#define WIDE long long\n#pragma list add TYPES float\n#pragma list add OTHER x\n_Pragma(\"list add TYPES WIDE\")\n",
        ),
        (
            "main.cu",
            "#pragma list add TYPES char\ntemplate <class T> __global__ void fill(T *p) { *p = TYPES_COUNT; }\n#define MAKE(T) template __global__ void fill(T *);\n#pragma list each TYPES MAKE\n",
        ),
    ]);
    build(&project, "examples/lists/lists.c", "lists.so", &[]);
    project
}

#[test]
fn the_examples_state_crosses_a_snapshot() {
    let project = with_lists();
    project.hdpp("--plugin lists.so pch create -nocudainc types.h -o types.pch").ok();
    let out = run(hdpp(project.path()).env("HDPP_FLAGS", "--plugin lists.so").args([
        "pp",
        "-nocudainc",
        "-include-pch",
        "types.pch",
        "main.cu",
    ]))
    .ok()
    .out;
    let instances =
        ["float", "long long", "char"].map(|name| format!("template __global__ void fill ( {name} * ) ;")).join(" ");
    assert!(words(&out).ends_with(&format!("{{ * p = 3 ; }} {instances}")), "{out}");
    assert_eq!(out, project.hdpp("pp -nocudainc --plugin lists.so -include types.h main.cu").ok().out);
    project.hdpp("pch verify --plugin lists.so -nocudainc -include types.h main.cu").ok();
    project.hdpp("pp -nocudainc -include-pch types.pch main.cu").fails_with("the list of plugins was `lists= (");
    project.hdpp("rewrite -nocudainc --plugin lists.so main.cu").fails_with("build with `hdpp nvcc`");
}

#[test]
fn the_example_instantiates_kernels_under_nvcc() {
    nvcc();
    let project = with_lists();
    project.hdpp("--plugin lists.so nvcc -include types.h -ptx main.cu").ok();
    assert_eq!(project.read("main.ptx").matches(".entry").count(), 3);
}

#[test]
fn handlers_see_operands_and_the_force_state() {
    let project = Project::new(&[(
        "a.cu",
        "#define N 5\n#pragma probe open\n#pragma probe show N\n#pragma probe close\n#pragma probe close\n",
    )]);
    build(&project, "tests/pch/probe_plugin.c", "probe.so", &[]);
    insta::assert_snapshot!(project.hdpp("pp -nocudainc --plugin probe.so a.cu").fails_with("nothing to close").err);
    project.write("b.cu", "_Pragma(\"probe next\") _Pragma(\"probe next\")\n#pragma probe show 1\n#pragma probe open\nint f() { return 1; }\n");
    assert_eq!(
        words(&project.hdpp("pp -nocudainc --plugin probe.so=7 b.cu").ok().out),
        "7 8 # pragma probe show 1 int f ( ) { return 1 ; }"
    );
    project.write("c.cu", "#pragma probe open\nint f() { return 1; }\n__global__ void k() { f(); }\n");
    assert!(
        project
            .hdpp("rewrite -nocudainc --plugin probe.so c.cu")
            .ok()
            .out
            .contains("HDPP_DEVICE(__host__ __device__) int f")
    );
}

#[test]
fn verify_catches_a_plugin_that_forgets_its_state() {
    let project = Project::new(&[("a.cpp", "#define A\n#pragma probe next\n#pragma probe next\n")]);
    build(&project, "tests/pch/probe_plugin.c", "probe.so", &[]);
    project.hdpp("pch verify --plugin probe.so a.cpp --at 2").ok();
    insta::assert_snapshot!(
        project.hdpp("pch verify --plugin probe.so a.cpp").fails_with("a.cpp:3:1: error: after a snapshot").err
    );
}

#[test]
fn the_cache_does_not_trust_a_plugin_to_remember() {
    let project = Project::new(&[("a.cpp", "#include \"a.h\"\n#pragma probe next\n"), ("a.h", "#pragma probe next\n")]);
    build(&project, "tests/pch/probe_plugin.c", "probe.so", &[]);
    for _ in 0..2 {
        let out =
            run(hdpp(project.path()).env("HDPP_CACHE", "cache").args(["pp", "--plugin", "probe.so", "a.cpp"])).ok().out;
        assert_eq!(words(&out), "0 1");
    }
}

#[test]
fn a_library_that_is_no_plugin_is_a_clear_error() {
    let project = Project::new(&[("a.cpp", "")]);
    build(&project, "tests/pch/probe_plugin.c", "future.so", &["-DABI=2"]);
    build(&project, "tests/pch/probe_plugin.c", "nameless.so", &["-Dhdpp_plugin_entry=other"]);
    build(&project, "examples/lists/lists.c", "lists.so", &[]);
    for (request, cause) in [
        ("absent.so", "`absent.so`: no such file"),
        ("a.cpp", "cannot load the plugin `a.cpp`"),
        ("nameless.so", "no function `hdpp_plugin_entry`"),
        ("future.so", "built for ABI version 2, and hdpp has version 1"),
        ("lists.so=x", "it takes no argument"),
    ] {
        assert_eq!(project.hdpp(&format!("pp --plugin {request} a.cpp")).fails_with(cause).err.lines().count(), 1);
    }
}

#[test]
fn a_plugin_checks_functions() {
    let source = "#define KERNEL __attribute__((global)) void
struct Sample { int id; float weights[2]; };
struct Marked { [[autodiff::no_diff]] float weight; };
template <class T> [[autodiff::differentiable]] KERNEL step(T value) {}
[[autodiff::differentiable]] KERNEL fine([[autodiff::no_diff]] float rate, float *data, Marked, int) {}
KERNEL plain(float rate) {}
template KERNEL step(Sample);
";
    let project = Project::new(&[("a.cu", source)]);
    build(&project, "examples/differentiable/differentiable.c", "differentiable.so", &[]);
    let err = project
        .hdpp("check -nocudainc --plugin differentiable.so a.cu")
        .fails_with("a.cu:4:63: error: a differentiable kernel")
        .err;
    assert!(err.contains("a.cu:2:31: note: this member") && err.matches(": error: ").count() == 1, "{err}");
    let example = std::fs::read_to_string("examples/differentiable/differentiable.c").unwrap();
    project.write("lenient.c", example.replace("HDPP_ERROR", "HDPP_WARNING"));
    build(&project, project.path().join("lenient.c").to_str().unwrap(), "lenient.so", &[]);
    let err = project.hdpp("check -nocudainc --plugin lenient.so a.cu").ok().err;
    assert!(err.contains("a.cu:4:63: warning: ") && err.matches("[plugin-warning]").count() == 1, "{err}");
    build(&project, "tests/pch/probe_plugin.c", "older.so", &[]);
    project.hdpp("check -nocudainc --plugin older.so a.cu").ok();
}
