//! CMake, in a folder with a space in its name.

use super::common::{Run, run};
use super::*;

const START: &str = "cmake_minimum_required(VERSION 3.18)\nproject(sample LANGUAGES CUDA)\n";

fn configure(project: &Project, arguments: &str) {
    run(&mut command(project, tool("cmake"), &format!("-S . -B build -DCMAKE_CUDA_ARCHITECTURES=80 {arguments}"))).ok();
}

fn try_build(project: &Project) -> Run {
    run(command(project, "cmake", "--build build").env("CCACHE_DIR", project.path().join("store")))
}

/// The sources that a build compiles.
#[track_caller]
fn build(project: &Project) -> Vec<String> {
    let Run { status, out, err } = try_build(project);
    assert!(status == 0 && !(out.clone() + &err).contains("warning"), "{out}{err}");
    let lines = out.lines().filter(|line| line.contains("Building CUDA object"));
    let mut names: Vec<String> = lines.map(|line| line.rsplit('/').next().unwrap().replace(".cu.o", "")).collect();
    names.sort();
    names
}

/// The module, as an installed hdpp gives it.
fn with_module(project: &Project, text: &str) {
    project.write("hdpp.cmake", project.hdpp("cmake").ok().out);
    project.write("CMakeLists.txt", format!("{START}include(hdpp.cmake)\n{text}"));
}

fn rebuilds_what_has_changed(generator: &str) {
    let project = project();
    fs::remove_file(project.path().join("lib.h")).unwrap();
    project.write("my headers/lib.h", LIBRARY);
    project.write("other.cu", "__global__ void other() {}\n");
    let targets = "add_executable(bare bare.cu)\ntarget_include_directories(bare PRIVATE \"my headers\")\n\
        hdpp_enable(bare OPTIONS --force \"*/my headers/*.h\" ${MORE})\n\
        add_library(other OBJECT other.cu)\nhdpp_enable(other)\n";
    with_module(&project, targets);
    project.run("install", &format!("'{HDPP}' hdpp")).ok();
    configure(&project, &format!("-G '{generator}' '-DHDPP_EXECUTABLE={}/hdpp'", project.path().display()));
    assert_eq!(build(&project), ["bare", "other"]);
    project.run(project.path().join("build/bare"), "").ok();
    assert_eq!(build(&project), [""; 0]);

    project.write("my headers/lib.h", LIBRARY.replace("7777", "8888"));
    assert_eq!(build(&project), ["bare"]);
    configure(&project, "-DMORE=--on-throw=trap");
    assert_eq!(build(&project), ["bare"]);
    install_changed_hdpp(&project, "hdpp");
    assert_eq!(build(&project), ["bare", "other"]);

    // A refused object must not look up to date.
    project.write("my headers/lib.h", "int lookup(int);\ninline int scale(int x) { return lookup(x); }\n");
    for _ in 0..2 {
        let Run { status, out, err } = try_build(&project);
        assert!(status != 0 && (out + &err).contains("lib.h:2:34: error: "), "{err}");
    }
}

#[test]
#[ignore = "needs cmake and ninja"]
fn ninja_rebuilds_what_has_changed() {
    rebuilds_what_has_changed("Ninja");
}

#[test]
#[ignore = "needs cmake and make"]
fn make_rebuilds_what_has_changed() {
    rebuilds_what_has_changed("Unix Makefiles");
}

#[test]
#[ignore = "needs cmake and ninja"]
fn the_launcher_variable_serves_each_kind_of_target() {
    let project = project();
    project.write("lib.h", forced("int scale(int);"));
    project.write("lib.cu", forced("int scale(int x) { return x * 7777; }"));
    let targets = "add_executable(debug main.cu lib.cu)\ntarget_compile_options(debug PRIVATE -G)\n\
        set_target_properties(debug PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES \"80-real;90\")\n\
        add_executable(lto main.cu lib.cu)\n\
        set_target_properties(lto PROPERTIES CUDA_SEPARABLE_COMPILATION ON INTERPROCEDURAL_OPTIMIZATION ON)\n";
    project.write("CMakeLists.txt", format!("{START}{targets}"));
    configure(&project, &format!("-G Ninja '-DCMAKE_CUDA_COMPILER_LAUNCHER={HDPP}'"));
    assert!(project.read("build/build.ninja").contains("-dlto"));
    // The device link fails unless `scale` is lowered in its own file.
    assert_eq!(build(&project), ["lib", "lib", "main", "main"]);
    for program in ["build/debug", "build/lto"] {
        project.run(project.path().join(program), "").ok();
    }
}

#[test]
#[ignore = "needs cmake, make and ninja"]
fn a_failed_device_link_names_the_line_and_the_cause() {
    for generator in ["Ninja", "Unix Makefiles"] {
        let project = project();
        project.write("lib.h", "int scale(int);\n");
        project.write("lib.cu", "#include <cstdio>\nint scale(int x) { return x + std::remove(\"x\"); }\n");
        let targets = "add_executable(bare bare.cu lib.cu)\nhdpp_enable(bare OPTIONS --infer)\n\
            set_target_properties(bare PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\n";
        with_module(&project, targets);
        configure(&project, &format!("-G '{generator}' '-DHDPP_EXECUTABLE={HDPP}'"));
        let Run { status, out, err } = try_build(&project);
        let said = out + &err;
        assert!(status != 0 && said.contains("lib.cu:2:") && said.contains("`remove`"), "{said}");
    }
}

#[test]
#[ignore = "needs cmake, make and ccache"]
fn the_module_keeps_a_cache_behind_hdpp() {
    let project = project();
    with_module(&project, "add_library(bare OBJECT bare.cu)\nhdpp_enable(bare OPTIONS --infer)\n");
    configure(&project, &format!("'-DHDPP_EXECUTABLE={HDPP}' -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache"));
    build(&project);
    project.write("lib.h", LIBRARY);
    assert_eq!(build(&project), ["bare"]);
    let statistics = run(command(&project, "ccache", "--print-stats").env("CCACHE_DIR", project.path().join("store")));
    assert!(statistics.out.contains("_cache_hit\t1\n"), "{statistics:?}");
}

#[test]
#[ignore = "needs cmake and ninja"]
fn a_link_can_be_the_compiler() {
    let project = project();
    project.write("CMakeLists.txt", format!("{START}add_executable(main main.cu)\n"));
    configure(&project, &format!("-G Ninja '-DCMAKE_CUDA_COMPILER={}'", link::link(&project).display()));
    assert_eq!(build(&project), ["main"]);
}

#[test]
#[ignore = "needs cmake and make"]
fn the_module_keeps_a_launchers_options_and_takes_any_character() {
    let project = project();
    fs::remove_file(project.path().join("lib.h")).unwrap();
    project.write("odd/lib.h", LIBRARY);
    let targets = "add_library(bare OBJECT bare.cu)\ntarget_include_directories(bare PRIVATE odd)\n\
        hdpp_enable(bare OPTIONS --force \"*/o[;d]d/*.h\")\n";
    with_module(&project, targets);
    configure(&project, &format!("'-DHDPP_EXECUTABLE={HDPP}' '-DCMAKE_CUDA_COMPILER_LAUNCHER={HDPP};--show-edits'"));
    let Run { out, err, .. } = try_build(&project).ok();
    assert!((out + &err).contains("`scale` becomes"), "{err}");
}
