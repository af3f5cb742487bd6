//! What is pruned when, and what follows a pruned build that fails. `scripts/dropin.py` compares the outputs with nvcc's.

use crate::common::{Project, Run, hdpp, nvcc, run};

const LIBRARY: &str = "#pragma nv_exec_check_disable\ntemplate <class T> T unwanted(T x) { return x + 4242; }\n\
    struct Pair { int idle() { return 4343; } int used() { return 0; } };\n\
    inline __device__ int on_device(int x) { return x * 5151 + 1; }\ninline int on_host(int x) { return x * 6161 + 1; }\n";
const MAIN: &str = "#include <library.h>\ninline int unwanted_too() { return 7171; }\n\
    __global__ void kernel(int *p) { *p = on_device(*p); }\nint main() { return on_host(Pair().used()) - 1; }\n";
const BUILD: &str = "./nvcc -isystem system main.cu";

/// Its nvcc counts its runs.
fn project() -> Project {
    let project = Project::new(&[("system/library.h", LIBRARY), ("main.cu", MAIN)]);
    let log = project.path().join("runs");
    project
        .write_program("nvcc", format!("#!/bin/sh\necho >> '{}'\nexec '{}' \"$@\"\n", log.display(), nvcc().display()));
    project.write("runs", "");
    project
}

#[track_caller]
fn build(project: &Project, arguments: &str) -> Run {
    run(hdpp(project.path()).env("HDPP_CACHE", project.path().join("cache")).args(arguments.split_whitespace()))
}

/// nvcc's messages.
#[track_caller]
fn rejected(result: Run) -> String {
    assert!(result.status != 0 && result.err.contains("undeclared"), "{result:?}");
    result.err
}

/// Since it was last asked.
fn runs(project: &Project) -> usize {
    let count = project.read("runs").len();
    project.write("runs", "");
    count
}

/// The numbers that the host pass holds, and those that the device pass does.
fn kept(project: &Project, options: &str, flags: &str) -> [String; 2] {
    assert_eq!(build(project, &format!("{options} {BUILD} --keep {flags} -c")).ok().err, "");
    ["main.cpp4.ii", "main.cpp1.ii"].map(|name| project.read(name)).map(|text| {
        let is_kept = |number: &&str| [";", " + 1;"].iter().any(|end| text.contains(&format!(" {number}{end}")));
        ["4242", "4343", "5151", "6161", "7171"].into_iter().filter(is_kept).collect::<Vec<_>>().join(" ")
    })
}

#[test]
fn options_and_debug_flags_decide_what_goes() {
    let (project, all) = (project(), "4242 4343 5151 6161 7171");
    assert_eq!(kept(&project, "", "-MD -MF deps"), ["6161 7171", "5151 7171"]);
    assert!(project.read("deps").contains("stdlib.h"), "a header that is left out is still a dependency");
    assert_eq!(kept(&project, "--prune", ""), ["6161", "5151"]);
    assert_eq!(kept(&project, "--prune --no-prune", ""), [all, all]);
    assert_eq!(kept(&project, "", "-rdc=true"), ["5151 6161 7171", "5151 6161 7171"]);
    assert_eq!(kept(&project, "", "-g"), [all, "5151 7171"]);
    assert_eq!(kept(&project, "", "-G")[1], all);
    assert_eq!(kept(&project, "", "-Xcompiler -fkeep-inline-functions")[0], all);
}

#[test]
fn an_error_costs_two_builds_only_once() {
    let project = project();
    project.write("main.cu", format!("{MAIN}inline int broken() {{ return undeclared; }}\n"));
    for expected in [2, 1] {
        let said = rejected(build(&project, &format!("{BUILD} -c --keep")));
        assert_eq!((runs(&project), said.matches("error:").count()), (expected, 1), "{said}");
    }
    project.write("main.cu", MAIN);
    for is_whole in [true, false] {
        build(&project, &format!("{BUILD} -c --keep")).ok();
        assert_eq!((runs(&project), project.read("main.cpp4.ii").contains("4242")), (1, is_whole));
    }
}

#[test]
fn a_unit_that_cannot_be_pruned_is_remembered() {
    let project = project();
    let check = "for word; do case $word in *.cudafe1.cpp) grep -q 4242 \"$word\" || exit 1;; esac; done";
    project.write_program("cc", format!("#!/bin/sh\n{check}\nexec g++ \"$@\"\n"));
    for expected in [2, 1, 1] {
        assert_eq!(build(&project, &format!("{BUILD} -ccbin ./cc -c")).ok().err, "");
        assert_eq!(runs(&project), expected);
    }
    let said = build(&project, &format!("--show-edits {BUILD} -ccbin ./cc -c")).ok().err;
    assert!(said.contains("so this unit is built whole"), "{said}");
}

#[test]
fn neither_a_failed_link_nor_a_failed_run_is_done_again() {
    let project = project();
    project.write("main.cu", "#include <cstdio>\nint main() { std::puts(\"ran\"); return 3; }\n");
    let result = build(&project, &format!("{BUILD} -run"));
    assert_eq!((result.status, &*result.out, runs(&project)), (3, "ran\n", 1));
    project.write("main.cu", "int missing();\nint main() { return missing(); }\n");
    build(&project, BUILD).fails_with("missing");
    assert_eq!(runs(&project), 1);
}

#[test]
fn a_piped_source_is_read_once() {
    let project = project();
    project.write("main.cu", "int broken() { return undeclared; }\n");
    let script = format!("#!/bin/sh\ncat main.cu | '{}' ./nvcc -x cu - -c -o main.o\n", env!("CARGO_BIN_EXE_hdpp"));
    project.write_program("build", script);
    rejected(project.run(project.path().join("build"), ""));
    assert_eq!(runs(&project), 1);
}
