//! `hdpp annotate`: a snapshot for each case, which plain nvcc then has to build, and what it does to files.

#[path = "../common/mod.rs"]
mod common;

use std::os::unix::fs::{PermissionsExt, symlink};

use common::{Project, flags, nvcc, run};

const HEADER: &str = "inline int used() { return 1; }\ninline int unused() { return 2; }\n";
const MAIN: &str = "#include \"lib.h\"\n__global__ void k(int *out) { *out = used(); }\n";

fn marked(text: &str, attributes: &str) -> String {
    text.replace("inline int used", &format!("{attributes} inline int used"))
}

#[test]
fn each_case_builds_with_plain_nvcc_unless_a_warning_says_why_not() {
    for path in glob::glob("tests/annotate/cases/*.cu").unwrap().map(Result::unwrap) {
        let (name, source) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let (project, arguments) = (Project::new(&[(name, &source)]), format!("{} {name}", flags(&source).join(" ")));
        let diff = project.hdpp(&format!("annotate {arguments}")).ok();
        assert_eq!((project.read(name), project.hdpp(&format!("annotate --check {arguments}")).status), (source, 1));
        let written = project.hdpp(&format!("annotate --write {arguments}")).ok();
        let again = project.hdpp(&format!("annotate --check {arguments}"));
        assert_eq!((&*written.out, &*again.out), ("", ""), "{name}");
        let warnings: Vec<_> =
            diff.err.lines().filter(|line| line.starts_with(name) || line.starts_with("hdpp:")).collect();
        insta::assert_snapshot!(name, format!("{}{}", diff.out, warnings.join("\n")));
        assert_eq!(again.status == 0, name != "obstacles.cu", "{name}: {}", again.err);
        if again.status == 0 {
            let built = project.run(nvcc(), &format!("-c -Werror cross-execution-space-call {arguments}")).ok();
            assert!(!built.err.contains("calling a"), "{name}: {}", built.err);
        }
    }
}

#[test]
fn every_other_byte_stays_and_the_diff_gives_the_same() {
    let old = [
        &b"\xef\xbb\xbfinline int used() { return 1; } // caf\xe9 \r\n\tinline \\\r\nint more()\r\n"[..],
        b"{ return 2; }",
    ]
    .concat();
    let main = MAIN.replace("lib.h", "a b/lib.h").replace("used()", "used() + more()");
    let project = Project::new(&[("main.cu", &main)]);
    let (header, both) = (project.path().join("a b/lib.h"), b"__host__ __device__ ");
    let tab = old.iter().position(|&byte| byte == b'\t').unwrap() + 1;
    let new = [&old[..3], both, &old[3..tab], both, &old[tab..]].concat();
    project.write("a b/lib.h", &old);
    project.hdpp("annotate main.cu -o out.diff").ok();
    project.run("patch", "--binary -p1 -i out.diff").ok();
    assert_eq!(std::fs::read(&header).unwrap(), new);
    project.write("a b/lib.h", &old);
    std::fs::set_permissions(&header, PermissionsExt::from_mode(0o640)).unwrap();
    project.hdpp("annotate main.cu --write").ok();
    assert_eq!(
        (std::fs::read(&header).unwrap(), header.metadata().unwrap().permissions().mode() & 0o777),
        (new, 0o640)
    );
    assert_eq!(project.hdpp("annotate main.cu -o main.cu").status, 2);
}

#[test]
fn a_macro_stands_for_both_targets() {
    let project = Project::new(&[("main.cu", MAIN)]);
    for (start, is_defined) in [("#define LIB_HD __host__ __device__\n", true), ("", false)] {
        project.write("lib.h", format!("{start}{HEADER}"));
        for _ in 0..2 {
            let said = project.hdpp("annotate --macro LIB_HD --write main.cu").ok().err;
            assert_eq!(
                (project.read("lib.h"), said.contains("`LIB_HD` is not defined")),
                (marked(&format!("{start}{HEADER}"), "LIB_HD"), !is_defined)
            );
        }
    }
    project.write("lib.h", HEADER);
    project.hdpp("annotate --macro LIB_HD -DLIB_HD= --write main.cu").fails_with("`LIB_HD` does not stand for");
    assert_eq!((project.read("lib.h"), project.hdpp("annotate --macro 'a b' main.cu").status), (HEADER.into(), 2));
}

#[test]
fn a_build_joins_its_units_and_architectures() {
    let header = format!("{HEADER}inline int other() {{ return 3; }}\ninline int newer() {{ return 4; }}\n");
    let second = MAIN.replace("used()", "\n#if __CUDA_ARCH__ >= 900\nnewer() +\n#endif\nother()");
    let project = Project::new(&[("lib.h", &header), ("one.cu", MAIN), ("two.cu", &second)]);
    let entry = |file: &str| {
        let command =
            format!("nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c ../{file}");
        serde_json::json!({ "directory": project.path().join("build"), "file": format!("../{file}"), "command": command })
    };
    project.write("build/compile_commands.json", serde_json::json!([entry("one.cu"), entry("two.cu")]).to_string());
    project.hdpp("annotate -p build --write").ok();
    assert_eq!(
        project.read("lib.h"),
        header
            .replace("inline", "__host__ __device__ inline")
            .replace("__host__ __device__ inline int unused", "inline int unused")
    );
}

#[test]
fn nothing_outside_the_project_is_written() {
    let files = ["outside/lib.h", "own/system/lib.h", "own/module/lib.h"].map(|name| (name, HEADER));
    let project =
        Project::new(&[&files[..], &[("own/src/main.cu", MAIN), ("own/.git", ""), ("own/module/.git", "")]].concat());
    symlink("../outside", project.path().join("own/link")).unwrap();
    for (flags, why) in [
        ("-Ioutside", "outside the project"),
        ("-Iown/link", "outside the project"),
        ("-Iown/module", "outside the project"),
        ("-isystem own/system", "in a system header"),
    ] {
        let said = project.hdpp(&format!("annotate --write {flags} own/src/main.cu")).ok().err;
        assert!(said.starts_with("own/src/main.cu:2:38: warning: ") && said.contains(why), "{said}");
        assert!(files.iter().all(|(name, _)| project.read(name) == HEADER));
    }
    project.hdpp("annotate --write --project outside -Ioutside own/src/main.cu").ok();
    assert_eq!(project.read("outside/lib.h"), marked(HEADER, "__host__ __device__"));
}

#[test]
fn a_file_that_cannot_be_written_or_read_leaves_all_as_they_were() {
    let main = format!("{MAIN}int own() {{ return 1; }}\n__global__ void other() {{ own(); }}\n");
    let project = Project::new(&[("lib.h", HEADER), ("a.cu", &main), ("broken.cu", "#include \"missing.h\"\n")]);
    project.hdpp("annotate --write a.cu broken.cu").fails_with("broken.cu:1:10: error: cannot find `missing.h`");
    std::fs::set_permissions(project.path().join("lib.h"), PermissionsExt::from_mode(0o444)).unwrap();
    run(common::hdpp(project.path()).args(["annotate", "--write", "a.cu"])).fails_with("lib.h` is read-only");
    assert_eq!((project.read("a.cu"), project.read("lib.h")), (main, HEADER.into()));
}
