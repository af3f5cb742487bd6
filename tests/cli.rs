//! The command line, with no toolkit.

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use common::{Project, hdpp, run, tokens};

#[test]
fn a_missing_file_or_program_is_one_line() {
    let project = Project::new(&[("a.cpp", "")]);
    for (arguments, message) in [
        ("pp absent.cpp", "cannot read `absent.cpp`: no such file or directory"),
        ("pp -ccbin /no/g++ a.cpp", "cannot find the host compiler `/no/g++`"),
        ("pp -include absent.h a.cpp", "cannot find `absent.h`"),
        ("pp a.cpp -o /dev/full", "cannot write `/dev/full`: no space left on device"),
        ("/no/nvcc a.cu", "cannot find `/no/nvcc`"),
    ] {
        let run = project.hdpp(arguments);
        assert_eq!((run.status, run.err), (1, format!("hdpp: error: {message}\n")));
    }
}

#[test]
fn usage_errors_exit_with_2() {
    let project = Project::new(&[("a.cu", "")]);
    for arguments in [
        "",
        "frobnicate",
        "pp",
        "pp a.cu a.cu",
        "pp a.cu -I",
        "--audit=maybe nvcc",
        "rewrite -nocudainc a.cu -o ./a.cu",
    ] {
        assert_eq!(project.hdpp(arguments).status, 2, "{arguments}");
    }
}

#[test]
fn nvcc_spellings_work_in_any_order() {
    let project = Project::new(&[
        ("cuda/empty.h", ""),
        ("a.cu", "#include <empty.h>\n#include <h.h>\nA B __cplusplus __CUDA_ARCH__"),
        ("my dir/h.h", "found"),
    ]);
    let run = project
        .hdpp("pp -x cu a.cu -I cuda -isystem='my dir' --define-macro A=1,B=2 -nocudainc -std c++14 -arch sm_86 -Xcompiler -P -dc -Xptxas -v")
        .ok();
    assert_eq!(run.out.split_whitespace().collect::<Vec<_>>(), ["found", "1", "2", "201402L", "860"]);
}

#[test]
fn a_failed_run_leaves_the_old_output() {
    let project = Project::new(&[("a.cpp", "text\n#error no"), ("a.ii", "old")]);
    project.hdpp("pp a.cpp -o a.ii").fails_with("#error no");
    assert_eq!(project.read("a.ii"), "old");
}

#[test]
fn md_writes_a_rule_beside_the_output() {
    let project = Project::new(&[("a.cpp", "#include \"b $c.h\""), ("b $c.h", "b")]);
    project.hdpp("pp -MMD a.cpp -o out.ii").ok();
    assert_eq!(project.read("out.d"), "a.o: a.cpp b\\ $$c.h\n");
    assert_eq!(tokens(&project.read("out.ii")), [("b".into(), "b $c.h".into())]);
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let project = Project::new(&[("a.cpp", "#error no")]);
    assert!(!project.hdpp("pp a.cpp").err.contains('\x1b'));
    assert!(
        run(hdpp(project.path()).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").args(["pp", "a.cpp"]))
            .err
            .contains("\x1b[31m")
    );
}

const LIBRARY: &[(&str, &str)] = &[
    (
        "src/main.cu",
        "// The user's comment.\r\n#include \"plain.h\"\r\n#pragma clang force_cuda_host_device begin\r\n#include \"lib/twice.h\"\r\n#include \"again.h\"\r\n#pragma clang force_cuda_host_device end\r\n__global__ void k(int *p) { *p = twice(*p) + thrice(PLAIN); }\r\n",
    ),
    ("src/plain.h", "#define PLAIN 1\n"),
    ("src/again.h", "#include \"lib/twice.h\"\n"),
    (
        "src/lib/twice.h",
        "#pragma once\n#define API inline\n#define MAKE(name, n) int unused_##name(); inline int name(int x) { return n * x; }\nAPI int twice(int x) { return 2 * x; } // Kept.\nMAKE(thrice, 3)\nMAKE(never, 4)\n",
    ),
];

#[test]
fn rewrite_needs_no_toolkit_and_touches_only_what_it_edits() {
    let project = Project::new(LIBRARY);
    let tools = Project::new(&[]);
    std::os::unix::fs::symlink(which::which("g++").unwrap(), tools.path().join("g++")).unwrap();
    run(hdpp(project.path()).env("PATH", tools.path()).args(["rewrite", "src/main.cu", "-o", "out.cu"])).ok();
    let folder = project.path().canonicalize().unwrap();
    let text = project.read("out.cu").replace(folder.to_str().unwrap(), "PROJECT").replace('\r', "");
    let hash_of_path = &text.split_once("HDPP_ONCE_").unwrap().1[..16];
    insta::assert_snapshot!(text.replace(hash_of_path, "HASH"));
}

/// What g++ reads in the rewritten `src/a.cu`, from another folder.
fn rewritten(files: &[(&str, &str)]) -> String {
    let project = Project::new(files);
    project.hdpp("rewrite -nocudainc -D__global__=__attribute__((global)) src/a.cu -o a.cu").ok();
    let text = project.run("g++", "-x c++ -E -P a.cu").ok().out;
    tokens(&text).into_iter().map(|token| token.0).collect()
}

const BEGIN: &str = "#pragma clang force_cuda_host_device begin\n";

#[test]
fn rewrite_keeps_what_has_include_answers() {
    let source = "#if __has_include(\"beside.h\")\nint found;\n#else\nint lost;\n#endif\n";
    assert_eq!(rewritten(&[("src/a.cu", source), ("src/beside.h", "")]), "intfound;");
}

#[test]
fn rewrite_keeps_the_counter_past_an_expanded_macro() {
    let source = format!(
        "{BEGIN}#define TWO int unused(); int used() {{ return __COUNTER__; }}\nTWO\nint next = __COUNTER__;\n\
         #pragma clang force_cuda_host_device end\n__global__ void k() {{ used(); }}\n"
    );
    assert!(rewritten(&[("src/a.cu", &source)]).contains("intused(){return0;}intnext=1;"));
}

#[test]
fn an_output_is_no_input_and_keeps_its_mode() {
    let project = Project::new(&[("a.cu", "#include \"h.h\"\n"), ("h.h", "int kept;\n"), ("a.ii", "")]);
    assert_ne!(project.hdpp("rewrite -nocudainc a.cu -o h.h").status, 0);
    assert_eq!(project.read("h.h"), "int kept;\n");
    let path = project.path().join("a.ii");
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    project.hdpp("pp -nocudainc a.cu -o a.ii").ok();
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_unknown_flag_goes_to_the_host_compiler() {
    let project = Project::new(&[("a.cpp", "__CHAR_UNSIGNED__ __SIZEOF_WCHAR_T__")]);
    let out = project.hdpp("pp -P -funsigned-char -fshort-wchar -fno-tree-dse a.cpp").ok().out;
    assert_eq!(out.trim(), "1 2");
}

#[test]
fn options_may_stand_in_a_file() {
    let project = Project::new(LIBRARY);
    project.write("options", "--force\na;b[c] d\n--show-edits\n");
    assert!(project.hdpp("@options rewrite -nocudainc src/main.cu").ok().err.contains("`twice` becomes"));
}

#[test]
fn rewrite_points_to_the_launcher_for_a_header_that_it_cannot_edit() {
    let header = "#pragma clang force_cuda_host_device begin\ninline int f() { return 1; }\n";
    let project = Project::new(&[("a.cu", "__global__ void k() { f(); }"), ("forced.h", header)]);
    project.hdpp("rewrite -nocudainc -include forced.h a.cu").fails_with("build with `hdpp nvcc`");
}

#[test]
fn show_edits_gives_each_place_and_reason() {
    let project = Project::new(LIBRARY);
    let run =
        run(hdpp(project.path()).env("HDPP_FLAGS", "--show-edits").args(["rewrite", "-nocudainc", "src/main.cu"])).ok();
    insta::assert_snapshot!(run.err);
}
