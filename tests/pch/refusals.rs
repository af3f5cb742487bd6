//! A snapshot that no longer fits is refused, with the cause.

use std::fs;

use crate::common::Project;

const FLAGS: &str = "-x c++ -Ifirst -Isecond -Ilater";

fn project() -> Project {
    let header = "#include <found.h>\n#if __has_include(<sub/optional.h>)\n#endif\n#if __has_builtin(abs)\n#endif\n\
        #if X || __OPTIMIZE__\n#endif\n";
    let project = Project::new(&[
        ("header.h", header),
        ("first/.keep", ""),
        ("second/found.h", "int a;\n"),
        ("main.cpp", "text\n"),
    ]);
    project.hdpp(&format!("pch create {FLAGS} header.h -o h.pch")).ok();
    project
}

#[track_caller]
fn assert_refused(project: &Project, flags: &str, cause: &str) {
    let run = project.hdpp(&format!("pp {FLAGS} {flags} -include-pch h.pch main.cpp")).fails_with(cause);
    assert!(
        run.err.starts_with("hdpp: error: cannot use the snapshot `h.pch`: ") && run.err.lines().count() == 1,
        "{run:?}"
    );
}

#[test]
fn a_change_of_the_same_size_and_time() {
    let project = project();
    let path = project.path().join("second/found.h");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    project.write("second/found.h", "int b;\n");
    fs::File::open(&path).unwrap().set_modified(modified).unwrap();
    assert_refused(&project, "", "`second/found.h` has changed");
    project.write("second/found.h", "int a;\n");
    project.hdpp(&format!("pp {FLAGS} -Wall -g -include-pch h.pch main.cpp")).ok();
}

#[test]
fn a_missing_input() {
    let project = project();
    fs::remove_file(project.path().join("header.h")).unwrap();
    assert_refused(&project, "", "cannot read `./header.h`");
}

#[test]
fn a_new_header_that_would_be_found() {
    for (name, cause) in [
        ("first/found.h", "`first/found.h` is new"),
        ("second/sub/optional.h", "`second/sub/optional.h` is new"),
        ("later/sub/optional.h", "`later/sub/optional.h` is new"),
    ] {
        let project = project();
        project.write("second/sub/unrelated.h", "");
        project.hdpp(&format!("pp {FLAGS} -include-pch h.pch main.cpp")).ok();
        project.write(name, "");
        assert_refused(&project, "", cause);
    }
}

#[test]
fn other_flags() {
    let project = project();
    assert_refused(&project, "-DX=2", "the macro `X` was undefined and is now `2`");
    assert_refused(&project, "-std=c++11", "`__cplusplus` was `20");
    assert_refused(&project, "-O2", "the compiler's macro `__");
    assert_refused(&project, "-isystem second", "the include path");
    assert_refused(&project, "-fno-builtin", "the compiler's `__has_builtin(abs)` was `1` and is now `0`");
    project.hdpp(&format!("pch create {FLAGS} -include main.cpp header.h -o h.pch")).ok();
    assert_refused(&project, "", "it was made with `-include main.cpp`");
    project.hdpp(&format!("pch create {FLAGS} -w header.h -o h.pch")).ok();
    assert_refused(&project, "", "its warnings depend on flags");
}

#[test]
fn a_macro_that_nothing_has_asked_about_may_differ() {
    let project = project();
    project.write("main.cpp", "UNUSED GONE __PIE__\n");
    project.hdpp(&format!("pch create {FLAGS} -DGONE=1 header.h -o h.pch")).ok();
    let out = project.hdpp(&format!("pp -P {FLAGS} -DUNUSED=7 -fno-pie -include-pch h.pch main.cpp")).ok().out;
    assert!(out.trim_end().ends_with("7 GONE __PIE__"), "{out}");
}

#[test]
fn the_include_path_may_change_where_no_search_would_notice() {
    let project = project();
    project.write("main.cpp", "#include <own.h>\n");
    project.write("more/own.h", "int own;\n");
    let with = |folders: &str| project.hdpp(&format!("pp -P -x c++ {folders} -include-pch h.pch main.cpp"));
    assert!(with("-Imore -Isecond").ok().out.contains("int own;"));
    with("-Imore -Ifirst").fails_with("the include path");
    with("-Isecond -Ifirst").fails_with("the include path");
    project.write("more/found.h", "");
    with("-Imore -Isecond").fails_with("`more/found.h` is new");
}

#[test]
fn another_compiler() {
    let project = project();
    project.write_program("newer++", "#!/bin/sh\ng++ \"$@\" | sed 's/__VERSION__ .*/__VERSION__ \"99\"/'\n");
    assert_refused(&project, "-ccbin ./newer++", "and is now `\"99\"`");
}

#[test]
fn damage_at_any_offset() {
    let project = project();
    let whole = fs::read(project.path().join("h.pch")).unwrap();
    let offsets = (0..40).chain((40..whole.len()).step_by(whole.len() / 80)).chain(whole.len() - 9..whole.len());
    for offset in offsets {
        let mut flipped = whole.clone();
        flipped[offset] ^= 1 << (offset % 8);
        for damaged in [&flipped, &whole[..offset]] {
            project.write("h.pch", damaged);
            let cause = if offset < 8 { "not an hdpp snapshot" } else { "damaged or incomplete" };
            project.hdpp("pch show h.pch").fails_with(cause);
            if offset % 5 == 0 {
                assert_refused(&project, "", cause);
            }
        }
    }
}

#[test]
fn a_foreign_file_or_a_later_version() {
    let project = project();
    let mut later = fs::read(project.path().join("h.pch")).unwrap();
    later.truncate(later.len() - 8);
    later[8] = 200;
    later.extend(xxhash_rust::xxh3::xxh3_64(&later).to_le_bytes());
    project.write("h.pch", later);
    assert_refused(&project, "", "format version 200");
    project.write("h.pch", "gpch+014 from another compiler");
    assert_refused(&project, "", "not an hdpp snapshot");
    project.hdpp("pch show first").fails_with("not a file");
}
