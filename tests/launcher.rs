//! `hdpp nvcc` in each of nvcc's call forms, with the real nvcc.

mod common;

use common::{Project, hdpp, nvcc, run};

const MAIN: &str = r#"#pragma clang force_cuda_host_device begin
#include "lib.h"
#pragma clang force_cuda_host_device end
__global__ void kernel(int *p) { *p = scale(*p); }
int main() { return scale(0); }
"#;

fn project() -> Project {
    nvcc();
    Project::new(&[("main.cu", MAIN), ("lib.h", "inline int scale(int x) { return x * 7777; }\n")])
}

#[track_caller]
fn assert_lowered(project: &Project, ptx: &str) {
    assert!(project.read(ptx).contains("7777"), "the kernel is empty");
}

/// Adds a host compiler that logs its calls.
fn logging_compiler(project: &Project, name: &str) {
    project.write_program(
        name,
        format!("#!/bin/sh\necho \"$@\" >> '{}/log'\nexec g++ \"$@\"\n", project.path().display()),
    );
}

#[test]
fn several_architectures_in_threads_link_and_run() {
    let project = project();
    let flags =
        "-t2 -gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90a,code=sm_90a --keep -Xcompiler -Wall,-Werror";
    assert_eq!(project.hdpp(&format!("nvcc {flags} main.cu -o main")).ok().err, "");
    assert_lowered(&project, "main.compute_80.ptx");
    assert_lowered(&project, "main.compute_90a.ptx");
    project.run(project.path().join("main"), "").ok();
}

#[test]
fn separate_compilation_and_plain_sources_link() {
    let project = project();
    project.write("other.cpp", "#include <string>\nstd::string other() { return \"x\"; }\n");
    project.write("plain.c", "int class;\n");
    project.hdpp("nvcc -dc -G main.cu").ok();
    project.hdpp(&format!("'{}' -rdc=true main.o other.cpp plain.c -o main", nvcc().display())).ok();
    project.run(project.path().join("main"), "").ok();
}

#[test]
fn dependencies_and_line_information_equal_nvccs() {
    let project = project();
    project.write("plain.cu", "#include <cassert>\n#include \"lib.h\"\n#define ADD(a, b) a + b\n__global__ void k(int *p) {\n\t*p = ADD(p[1],\n  p[2]); assert(*p);\n}\n");
    for (program, name) in [(env!("CARGO_BIN_EXE_hdpp"), "nvcc"), ("nvcc", "")] {
        project.run(program, &format!("{name} -lineinfo -MD -MF deps{name} -MT t -ptx plain.cu -o out{name}")).ok();
    }
    // A new hdpp makes the object stale.
    let own = std::fs::canonicalize(env!("CARGO_BIN_EXE_hdpp")).unwrap();
    let expected = format!("{} \\\n    {}", project.read("deps").trim_end(), own.display());
    assert_eq!(project.read("depsnvcc").trim_end(), expected);
    assert_eq!(project.read("outnvcc"), project.read("out"));
}

#[test]
fn dependencies_name_only_real_files_after_edits() {
    let project = project();
    project.write("lib.h", "inline int scale(int x) { return __builtin_bswap32(x); }\n");
    project.hdpp("nvcc -MMD -c main.cu").ok();
    let rule = project.read("main.d");
    assert!(rule.contains("lib.h") && !rule.contains('<'), "{rule}");
}

#[test]
fn the_users_host_compiler_is_used_however_it_is_named() {
    let forms = [
        ("-ccbin 'my tools/cxx'", ""),
        ("--compiler-bindir=./folder", ""),
        ("-optf outer", ""),
        ("", "NVCC_CCBIN"),
        ("-ccbin /no/g++", "NVCC_APPEND_FLAGS"),
    ];
    for (flags, variable) in forms {
        let project = project();
        logging_compiler(&project, "my tools/cxx");
        logging_compiler(&project, "folder/gcc");
        project.write("outer", "-O2 --options-file inner");
        project.write("inner", "-ccbin \"my tools/cxx\"");
        let mut command = hdpp(project.path());
        command.args(shlex::split(&format!("nvcc {flags} -ptx main.cu")).unwrap());
        match variable {
            "NVCC_CCBIN" => command.env(variable, "my tools/cxx"),
            "NVCC_APPEND_FLAGS" => command.env(variable, "-ccbin=folder"),
            _ => &mut command,
        };
        assert_eq!(run(&mut command).ok().err, "", "{flags} {variable}");
        assert!(project.read("log").contains("-dD"), "{flags} {variable}");
        assert_lowered(&project, "main.ptx");
    }
}

#[test]
fn the_host_compiler_can_preprocess() {
    for arguments in ["--preprocessor=host nvcc", "nvcc -Xcompiler -fms-extensions"] {
        let project = project();
        assert_eq!(project.hdpp(&format!("{arguments} -ptx main.cu")).ok().err, "");
        assert_lowered(&project, "main.ptx");
    }
}

#[test]
fn preprocessing_alone_shows_the_edits() {
    let out = project().hdpp("nvcc -E main.cu").ok().out;
    assert!(out.contains("__attribute__((device)) inline") && !out.contains("force_cuda_host_device"));
}

#[test]
fn nvccs_own_errors_and_status_come_through() {
    let project = project();
    project.write("lib.h", "inline int scale(int x) { return undeclared; }\n");
    let run = project.hdpp("nvcc -c main.cu");
    assert!(run.status != 0 && run.err.contains("lib.h(1): error: identifier \"undeclared\" is undefined"), "{run:?}");
    assert!(project.hdpp("nvcc --version").ok().out.contains("Cuda compilation tools"));
}

#[test]
fn a_dropped_call_is_an_error_and_leaves_no_output() {
    let project = project();
    project.write("lib.h", "inline int scale(int x) { return lookup(x); }\n");
    project.write("main.cu", format!("int lookup(int x) {{ return x; }}\n{MAIN}"));
    insta::assert_snapshot!(project.hdpp("nvcc -c main.cu").fails_with("").err);
    assert!(!project.path().join("main.o").exists());
    project.hdpp("--audit=off nvcc -c main.cu").fails_with("lib.h:1:34: error: device code calls");
}

#[test]
fn settled_warnings_do_not_fail_a_strict_build() {
    let project = project();
    project.write("lib.h", "struct A { int f() { return rand(); } };\nstruct B { int f() { return 7777; } };\ninline int scale(int x) { return B().f() * x; }\n");
    assert_eq!(project.hdpp("nvcc -Werror all-warnings -ptx main.cu").ok().err, "");
    assert_lowered(&project, "main.ptx");
}

#[test]
fn link_time_optimisation_reports_a_throw_when_it_compiles() {
    let project = project();
    project.write("lib.h", "inline int scale(int x) { if (x) throw x; return 0; }\n");
    project.hdpp("nvcc -dc -dlto main.cu").fails_with("lib.h:1:34: error: device code cannot throw");
}

#[test]
fn a_rewritten_library_builds_with_plain_nvcc() {
    let project = project();
    project.write("out/.keep", "");
    project.hdpp("rewrite main.cu -o out/lowered.cu").ok();
    assert_eq!(project.run(nvcc(), "--expt-relaxed-constexpr -ptx out/lowered.cu").ok().err, "");
    assert_lowered(&project, "lowered.ptx");
}

#[test]
fn an_interrupt_stops_the_build_and_leaves_no_folder() {
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    let (project, temporary) = (project(), tempfile::tempdir().unwrap());
    let mut command = hdpp(project.path());
    let mut build = command.env("TMPDIR", temporary.path()).args(["nvcc", "main.cu"]).process_group(0).spawn().unwrap();
    let folders =
        || std::fs::read_dir(temporary.path()).unwrap().flatten().filter(|entry| entry.path().is_dir()).count();
    while folders() == 0 && build.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    project.run("sh", &format!("-c 'kill -INT -{}'", build.id())).ok();
    assert_eq!((build.wait().unwrap().signal(), folders()), (Some(2), 0));
}

#[test]
fn each_file_and_architecture_is_lowered_by_itself() {
    let project = project();
    let library = "struct Limits { static constexpr int top = 7777; };\ninline int same(const int &x) { return x; }\n";
    project.write("lib.h", format!("{library}inline int scale(int x) {{ return x * same(Limits::top); }}\n"));
    project.write("other.cu", MAIN.replace("kernel", "second").replace("main", "unused"));
    let flags = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 --keep";
    assert_eq!(project.hdpp(&format!("nvcc {flags} -c main.cu other.cu")).ok().err, "");
    for ptx in ["main.compute_80.ptx", "main.compute_90.ptx", "other.compute_80.ptx", "other.compute_90.ptx"] {
        assert_lowered(&project, ptx);
    }
}

#[test]
fn a_forced_function_links_to_a_kernel_of_another_file() {
    let project = project();
    let forced = |text: &str| {
        format!("#pragma clang force_cuda_host_device begin\n{text}\n#pragma clang force_cuda_host_device end\n")
    };
    project.write(
        "api.h",
        forced("int scale(int);\nstruct Sum { int add(int); int total; };\nint logs(int);\nint throws(int);"),
    );
    let definitions = "int scale(int x) { return x * 7777; }\nint Sum::add(int x) { return total += scale(x); }\n\
        int logs(int x) { return std::puts(\"host\") + x; }\nint throws(int x) { if (x) throw x; return 0; }";
    project.write("api.cu", format!("#include <cstdio>\n#include \"api.h\"\n{}", forced(definitions)));
    assert_eq!(project.hdpp("nvcc -dc api.cu").ok().err, "");
    let link = |call: &str| {
        let main = "int main() { return scale(0) + throws(0); }";
        project.write(
            "main.cu",
            format!("#include \"api.h\"\n__global__ void k(int *p) {{ *p = {call}(*p); }}\n{main}\n"),
        );
        project.hdpp("nvcc -rdc=true main.cu api.o -o main")
    };
    assert_eq!(link("Sum{1}.add").ok().err, "");
    project.run(project.path().join("main"), "").ok();
    for function in ["logs", "throws"] {
        let result = link(function);
        assert!(
            result.status != 0 && result.err.contains(function) && result.err.contains("can run on the device"),
            "{result:?}"
        );
    }
}

#[test]
fn the_guides_examples_run() {
    let (project, root) = (project(), env!("CARGO_MANIFEST_DIR"));
    for (options, name, printed) in [
        ("--infer", "words", "4 distinct words\n"),
        ("", "statistics", "device 3, host 3\n"),
        ("", "heat", "heat 100.0, hottest 3.22\n"),
    ] {
        let source = format!("'{root}/examples/{name}/main.cu'");
        let built = project.hdpp(&format!("{options} nvcc -std=c++17 -arch=sm_90 -cudart shared {source} -o {name}"));
        assert_eq!(built.ok().err, "");
        assert_eq!(project.run(format!("{root}/scripts/softgpu/run"), &format!("./{name}")).ok().out, printed);
        assert_eq!(project.hdpp(&format!("check {options} -std=c++17 {source}")).ok().out, "");
    }
}

#[test]
fn rewritten_kernel_loops_build_with_plain_nvcc() {
    let (project, root) = (project(), env!("CARGO_MANIFEST_DIR"));
    for name in ["anywhere", "nests_and_bounds", "ranges", "transfer_forms"] {
        let (source, flags) =
            (format!("'{root}/tests/cases/loops/{name}.cu'"), format!("-std=c++20 '-I{root}/tests/cases'"));
        project.hdpp(&format!("--transfer rewrite {flags} {source} -o lowered.cu")).ok();
        project
            .run("nvcc", &format!("{flags} --expt-relaxed-constexpr -arch=sm_90 -cudart shared lowered.cu -o lowered"))
            .ok();
        project.run(format!("{root}/scripts/softgpu/run"), "./lowered").ok();
    }
}

#[test]
fn nvcc_runs_once_to_build_and_once_to_verify() {
    let table = "struct Limits { static constexpr int top[] = {7777, 1}; };\n";
    let units = [
        ("__host__ __device__ inline int scale(int x) { return x; }".to_owned(), 1, 0),
        (
            format!(
                "{table}inline int scale(int x) {{ try {{ return Limits::top[x]; }} catch (...) {{ return 0; }} }}"
            ),
            2,
            0,
        ),
        ("inline int scale(int x) { if (x) throw x; return rand() + system(\"\"); }".to_owned(), 2, 1),
    ];
    for (library, runs, status) in units {
        let project = project();
        project.write("lib.h", &library);
        let log = project.path().join("log");
        let script = format!("#!/bin/sh\necho >> '{}'\nexec '{}' \"$@\"\n", log.display(), nvcc().display());
        project.write_program("counting-nvcc", script);
        let mut command = hdpp(project.path());
        command.env("HDPP_NVCC", project.path().join("counting-nvcc")).args(["nvcc", "-std=c++17", "-c", "main.cu"]);
        assert_eq!((run(&mut command).status, project.read("log").lines().count()), (status, runs), "{library}");
    }
}

#[test]
fn no_form_of_output_comes_before_the_verdict() {
    for flags in ["-c -odir out", "-ptx -odir out", "-ltoir -dlto -arch=sm_90 -o out/main.ltoir", "-run -o out/main"] {
        let project = project();
        project.write("lib.h", "inline int scale(int x) { return x ? rand() : printf(\"it ran\"); }\n");
        project.write("main.cu", format!("#include <cstdio>\n{MAIN}"));
        std::fs::create_dir(project.path().join("out")).unwrap();
        let result = project.hdpp(&format!("nvcc {flags} main.cu")).fails_with("device code calls `rand`");
        let outputs = std::fs::read_dir(project.path().join("out")).unwrap().count();
        assert_eq!((outputs, &*result.out), (0, ""), "{flags}");
    }
}

#[test]
fn an_edited_unit_that_cannot_be_verified_is_an_error() {
    let project = project();
    let script = format!("#!/bin/sh\ncase \"$*\" in *probe.cup*) exit 1;; esac\nexec '{}' \"$@\"\n", nvcc().display());
    project.write_program("blind-nvcc", script);
    let build = |options: &[&str]| {
        let mut command = hdpp(project.path());
        run(command.env("HDPP_NVCC", project.path().join("blind-nvcc")).args(options).args(["nvcc", "-c", "main.cu"]))
    };
    assert!(build(&[]).fails_with("could not be verified").err.contains("`--audit=off`"));
    assert!(!project.path().join("main.o").exists());
    build(&["--audit=off"]).ok();
}

#[test]
fn a_link_error_names_the_call_that_no_file_serves() {
    let project = project();
    project.write("lib.h", "int ask_the_disk();\ninline int scale(int x) { return ask_the_disk() * x; }\n");
    project.hdpp("nvcc -dc main.cu").ok();
    let result = project.hdpp("nvcc -dlink main.o -o linked.o");
    assert!(
        result.status != 0 && result.err.contains("lib.h:2:34: error: device code calls `ask_the_disk`"),
        "{result:?}"
    );
}
