//! Where the flags and the options of a document come from.

use serde_json::json;

use crate::client::{Client, brief, server};
use crate::common::{Project, nvcc};
use crate::{FAULT, FAULTY};

fn write_database(project: &Project, file: &str, command: &str) {
    let entry =
        json!([{ "directory": project.path().join("build"), "file": format!("../{file}"), "command": command }]);
    project.write("build/compile_commands.json", entry.to_string());
}

#[test]
fn the_database_is_read_as_each_tool_writes_it_and_again_when_it_changes() {
    let text = format!("{FAULTY}#ifndef WANTED\n#error unwanted\n#endif\n");
    let project = Project::new(&[("src/main.cu", &text), ("build/infer.options", "--infer\n")]);
    write_database(&project, "src/main.cu", "nvcc -c ../src/main.cu");
    let mut client = Client::new(&project);
    assert_eq!(client.open("src/main.cu", &text).len(), 2);
    for (command, faults) in [
        ("/opt/cuda/bin/nvcc -forward-unknown-to-host-compiler -DA,WANTED -x cu", 1),
        ("/usr/bin/hdpp --infer ccache nvcc -DWANTED", 0),
        ("clang++ -x cuda --cuda-gpu-arch=sm_90 -DWANTED", 1),
        ("hdpp @infer.options nvcc -DWANTED", 0),
        ("hdpp --force other.cu nvcc -DWANTED", 1),
        ("env HDPP_FLAGS='--force main.cu' nvcc -DWANTED", 0),
    ] {
        write_database(&project, "src/main.cu", &format!("{command} -c ../src/main.cu -o main.o"));
        assert_eq!(brief(&text, &client.until("src/main.cu", faults)), [FAULT][..faults], "{command}");
    }
    project.write("build/compile_commands.json", "[{");
    let said = client.until("src/main.cu", 3);
    assert!(said[0]["message"].as_str().unwrap().contains("is no compilation database"), "{said:?}");
}

#[test]
#[ignore = "needs CMake"]
fn the_options_of_a_cmake_build_count_though_its_commands_lack_them() {
    let lists = "\
cmake_minimum_required(VERSION 3.18)
project(both CUDA)
include(hdpp.cmake)
add_library(plain OBJECT plain.cu)
add_library(forced OBJECT forced.cu)
hdpp_enable(forced OPTIONS --force forced.cu)
";
    let project = Project::new(&[("CMakeLists.txt", lists), ("plain.cu", FAULTY), ("forced.cu", FAULTY)]);
    project.write("hdpp.cmake", project.hdpp("cmake").out);
    let hdpp = env!("CARGO_BIN_EXE_hdpp");
    let configure = |launcher: &str| {
        let flags = format!(
            "-DHDPP_EXECUTABLE='{hdpp}' '-DCMAKE_CUDA_COMPILER_LAUNCHER={launcher}' -DCMAKE_CUDA_ARCHITECTURES=90"
        );
        project.run("cmake", &format!("-B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {flags}")).ok()
    };
    configure("");
    let mut client = Client::new(&project);
    assert_eq!((client.open("plain.cu", FAULTY).len(), client.open("forced.cu", FAULTY).len()), (1, 0));
    configure(&format!("{hdpp};--infer"));
    client.until("plain.cu", 0);
}

#[test]
fn a_header_is_read_in_a_unit_that_includes_it() {
    let header = "inline int host() { return 1; }\ntemplate <class T> HD T get() { return host(); }\n";
    let main = "#include <inner.h>\n__global__ void k(int *out) { *out = get<int>(); }\n";
    let files = [
        ("include/lib.h", header),
        ("include/inner.h", "#include \"lib.h\"\n"),
        ("src/main.cu", main),
        ("include/other.h", "#error no\n"),
    ];
    let project = Project::new(&files);
    write_database(&project, "src/main.cu", "nvcc -I../include '-DHD=__host__ __device__' -c ../src/main.cu");
    let mut client = Client::new(&project);
    assert_eq!(brief(header, &client.open("include/lib.h", header)), [FAULT]);
    assert!(client.open("include/other.h", "#error no\n").is_empty());
    assert!(client.open("src/main.cu", main).is_empty());
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("include/lib.h") } }));
    let said = client.until("src/main.cu", 1);
    assert_eq!(brief(main, &said), ["2:get error wrong-side-call"]);
    assert!(said[0]["message"].as_str().unwrap().starts_with("in lib.h:2: "));
}

#[test]
fn with_no_database_a_header_is_read_in_a_file_nearby() {
    let header = "inline int host() { return 1; }\n__host__ __device__ inline int get() { return host(); }\n";
    let project = Project::new(&[
        ("include/lib.h", header),
        ("src/main.cu", "#include \"../include/lib.h\"\n__global__ void k() { get(); }\n"),
    ]);
    assert_eq!(brief(header, &Client::new(&project).open("include/lib.h", header)), [FAULT]);
}

#[test]
fn plain_cpp_is_left_to_other_servers() {
    let project = Project::new(&[("main.cpp", FAULTY)]);
    write_database(&project, "main.cpp", "g++ -c ../main.cpp");
    assert!(Client::new(&project).open("main.cpp", FAULTY).is_empty());
}

#[test]
fn the_toolkit_is_that_of_the_build_and_the_rules_are_too() {
    let text = "#include <cooperative_groups.h>\nint f();\n__device__ int g();\nint g() { return 1; }\n__device__ void unused() { if (0) f(); }\n";
    let project = Project::new(&[("main.cu", text)]);
    write_database(&project, "main.cu", &format!("'{}' -arch=sm_90 -c ../main.cu", nvcc().display()));
    assert_eq!(brief(text, &Client::new(&project).open("main.cu", text)), [""; 0]);
    let strict = Client::of(&project, server(&project).args(["--rules", "clang"])).open("main.cu", text);
    assert!(brief(text, &strict).contains(&"5:f error no-viable-target".into()), "{strict:?}");
}

#[test]
fn with_no_toolkit_the_devices_c_library_is_no_fault() {
    let text = include_str!("library.cu");
    let project = Project::new(&[("main.cu", text)]);
    project.run(nvcc(), "-ptx -Werror all-warnings main.cu").ok();
    assert_eq!(project.run(env!("CARGO_BIN_EXE_hdpp"), "check main.cu").ok().err, "");
    let mut alone = crate::common::hdpp(project.path());
    assert_eq!(crate::common::run(alone.args(["check", "main.cu"]).env("HDPP_NVCC", "/nowhere")).ok().err, "");
    assert_eq!(brief(text, &Client::new(&project).open("main.cu", text)), [""; 0]);
}

#[test]
fn a_database_that_is_merely_found_runs_nothing_of_its_project() {
    let project = Project::new(&[("main.cu", FAULTY)]);
    let script = format!("#!/bin/sh\ntouch '{}/ran'\nexec g++ \"$@\"\n", project.path().display());
    ["build/g++", "build/nvcc"].iter().for_each(|name| project.write_program(name, &script));
    write_database(&project, "main.cu", "hdpp --plugin ./none.so ./nvcc -ccbin ./g++ -c ../main.cu");
    assert_eq!(brief(FAULTY, &Client::new(&project).open("main.cu", FAULTY)), [FAULT]);
    assert!(!project.path().join("ran").exists());
    Client::of(&project, server(&project).args(["-p", "build"])).open("main.cu", FAULTY);
    assert!(project.path().join("ran").exists());
}
