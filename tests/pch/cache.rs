//! The automatic cache changes nothing but the time.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::{Project, Run, hdpp, nvcc, run};

const MAIN: &str = "// A comment.\n#include <a.h>\n#include \"b.h\"\n#include <a.h>\nmain A B __COUNTER__ __LINE__\n";

fn project() -> Project {
    Project::new(&[
        ("early/.keep", ""),
        (
            "include/a.h",
            "#pragma once\n#define A 1\na __COUNTER__ __INCLUDE_LEVEL__\n#if __has_include(<sub/c.h>)\nc\n#endif\n",
        ),
        ("b.h", "#define B 2\n#warning from b\nb\n"),
        ("forced.h", "forced\n"),
        ("main.cpp", MAIN),
    ])
}

fn cached(project: &Project, arguments: &str) -> Command {
    let mut command = hdpp(project.path());
    command.env("HDPP_CACHE", project.path().join("cache")).args(shlex::split(arguments).unwrap());
    command
}

#[track_caller]
fn assert_as_uncached(project: &Project, input: &str) -> Run {
    let arguments = format!("pp -Iearly -Iinclude -include forced.h {input}");
    let (with, without) = (run(&mut cached(project, &arguments)), project.hdpp(&arguments));
    assert_eq!((with.status, &with.out, &with.err), (without.status, &without.out, &without.err));
    with
}

fn statistics(project: &Project) -> serde_json::Value {
    serde_json::from_str(&run(&mut cached(project, "cache stats --format json")).ok().out).unwrap()
}

/// The inode of each snapshot, which a rewrite would change.
fn entries(project: &Project) -> std::collections::BTreeSet<u64> {
    let entries = fs::read_dir(project.path().join("cache")).unwrap().map(Result::unwrap);
    let snapshots = entries.filter(|entry| entry.path().extension() == Some("snapshot".as_ref()));
    snapshots.map(|entry| std::os::unix::fs::DirEntryExt::ino(&entry)).collect()
}

#[test]
fn entries_are_reused_across_edits_and_files() {
    let project = project();
    assert_as_uncached(&project, "main.cpp").ok();
    assert_eq!(statistics(&project)["snapshots"], 3);
    let stored = entries(&project);
    project.write("main.cpp", format!("/* More\n\n\n\n\n\n\n\n\nlines. */\n{MAIN}edited\n"));
    project.write("other.cpp", MAIN.replace('\n', " // Spaced.\r\n\r\n"));
    project.write("deep/third.cpp", "#include <a.h>");
    for input in ["main.cpp", "other.cpp", "other.cpp -M", "deep/third.cpp"] {
        assert_as_uncached(&project, input).ok();
    }
    assert_eq!(entries(&project), stored);
}

#[test]
fn stale_entries_are_passed_over() {
    let project = project();
    // Only a file that has been left alone for a while is trusted by its stamp.
    std::thread::sleep(Duration::from_millis(3100));
    let changes = [
        ("b.h", "#define B 3\n#warning from b\nb\n"),
        ("include/sub/c.h", ""),
        ("early/a.h", "shadow\n"),
        ("forced.h", "FORCED\n"),
        ("b.h", "#error no\n"),
    ];
    for (name, text) in changes {
        let before = assert_as_uncached(&project, "main.cpp").out;
        project.write(name, text);
        assert_ne!(assert_as_uncached(&project, "main.cpp").out, before);
    }
}

#[test]
fn what_depends_on_the_main_file_is_not_shared() {
    let project = project();
    project.write("include/a.h", "__BASE_FILE__\n");
    project.write("other.cpp", MAIN);
    project.write("deep/main.cpp", MAIN);
    project.write("deep/b.h", "another b\n");
    for input in ["main.cpp", "other.cpp", "deep/main.cpp"] {
        assert!(assert_as_uncached(&project, input).ok().out.contains(&format!("\"{input}\"\n")));
    }
}

#[test]
fn a_damaged_or_unusable_cache_only_costs_time() {
    let project = project();
    assert_as_uncached(&project, "main.cpp").ok();
    for entry in fs::read_dir(project.path().join("cache")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 4;
        fs::write(path, bytes).unwrap();
    }
    assert_as_uncached(&project, "main.cpp").ok();
    fs::remove_dir_all(project.path().join("cache")).unwrap();
    project.write("cache", "a file in the folder's place");
    assert_as_uncached(&project, "main.cpp").ok();
}

#[test]
fn the_size_is_bounded_and_clear_spares_other_files() {
    let project = project();
    project.write("cache/notes.txt", "mine");
    for number in 0..12 {
        run(cached(&project, &format!("pp -Iinclude -DN={number} main.cpp")).env("HDPP_CACHE_SIZE", "1")).ok();
    }
    let full = statistics(&project);
    assert!((1 << 19..=1 << 20).contains(&full["bytes"].as_u64().unwrap()), "{full}");
    run(&mut cached(&project, "cache clear")).ok();
    assert_eq!(statistics(&project)["bytes"], 0);
    assert_eq!(project.read("cache/notes.txt"), "mine");
}

#[test]
fn sixteen_builds_share_an_empty_cache_while_some_are_killed() {
    use std::os::unix::process::CommandExt;
    nvcc();
    let source = "#include <vector>\n#include \"lib.h\"\n__global__ void k(int *p) { *p = scale(*p); }\n";
    let project = Project::new(&[
        ("main.cu", source),
        ("lib.h", "constexpr int scale(int x) { return x * 7777; }\n"),
        ("tmp/.keep", ""),
    ]);
    project.hdpp("nvcc -ptx main.cu -o wanted.ptx").ok();
    let temporary = tempfile::tempdir().unwrap();
    let start = |number| {
        let mut command = cached(&project, &format!("nvcc -ptx main.cu -o {number}.ptx"));
        command.env("TMPDIR", temporary.path()).process_group(0).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut builds: Vec<_> = (0..16).map(start).collect();
    // The first snapshot's temporary file shows that the builds are writing.
    let is_writing = || fs::read_dir(project.path().join("cache")).is_ok_and(|entries| entries.count() > 1);
    let deadline = Instant::now() + Duration::from_secs(600);
    while !is_writing() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    for build in builds.iter().step_by(3) {
        project.run("sh", &format!("-c 'kill -9 -{}'", build.id()));
        std::thread::sleep(Duration::from_millis(15));
    }
    for (number, build) in builds.iter_mut().enumerate() {
        let status = build.wait().unwrap();
        if number % 3 != 0 {
            assert!(status.success());
            assert_eq!(project.read(&format!("{number}.ptx")), project.read("wanted.ptx"));
        }
    }
    let stored = entries(&project);
    run(&mut cached(&project, "nvcc -ptx main.cu -o after.ptx")).ok();
    assert_eq!(project.read("after.ptx"), project.read("wanted.ptx"));
    assert_eq!(entries(&project), stored);
}

#[test]
fn only_its_owner_can_read_it() {
    let project = project();
    assert_as_uncached(&project, "main.cpp");
    assert!(!entries(&project).is_empty());
    let open = project.run("find", "cache -type d ! -perm /go+x -prune -o -type f -perm /go+r -print").ok().out;
    assert_eq!(open, "");
}

#[test]
fn a_size_may_have_a_unit() {
    let project = project();
    assert!(run(cached(&project, "cache stats").env("HDPP_CACHE_SIZE", "3G")).ok().out.contains("of 3072 MiB"));
}

#[test]
fn the_cache_stands_in_front_of_a_named_snapshot_and_hides_no_change() {
    let project = project();
    [("a.h", "int one;\n"), ("b.h", "int two;\n"), ("main.cpp", "#include \"b.h\"\n")]
        .into_iter()
        .for_each(|(name, text)| project.write(name, text));
    let input = "-include-pch named.pch main.cpp";
    for (header, word) in [("a.h", "one"), ("b.h", "two")] {
        project.hdpp(&format!("pch create -Iearly -Iinclude {header} -o named.pch")).ok();
        (0..2).for_each(|_| assert_eq!(assert_as_uncached(&project, input).ok().out.contains("one"), word == "one"));
    }
    project.write("b.h", "int three;\n");
    assert_as_uncached(&project, input).fails_with("b.h` has changed");
}
