//! Signals, and faults in hdpp itself.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::time::{Duration, Instant};

use super::common::run;
use super::*;

fn leftovers(project: &Project) -> Vec<PathBuf> {
    fs::read_dir(project.path().join("tmp")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn hdpp(project: &Project, arguments: &str) -> Command {
    fs::create_dir_all(project.path().join("tmp")).unwrap();
    let mut command = command(project, HDPP, arguments);
    command.env("TMPDIR", project.path().join("tmp"));
    command
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(300), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Sends each signal while an nvcc whose arguments match `pattern` hangs, with a child and a temporary file.
fn assert_signals_end(arguments: &str, pattern: &str) {
    for (signal, to_group) in [(libc::SIGINT, true), (libc::SIGTERM, false)] {
        let project = project();
        let wait = "sh -c 'echo $$ > started; mv started pid; exec sleep 1000'";
        let hang = format!("touch \"$TMPDIR/scratch\"; cd '{}'; {wait}; exit 1", project.path().display());
        let script =
            format!("#!/bin/sh\ncase \"$*\" in {pattern}) {hang};; esac\nexec '{}' \"$@\"\n", nvcc().display());
        project.write_program("slow-nvcc", script);
        let mut command = hdpp(&project, arguments);
        let mut child = command.env("HDPP_NVCC", project.path().join("slow-nvcc")).process_group(0).spawn().unwrap();
        let exists = |name| project.path().join(name).exists();
        wait_until("nvcc hangs", || exists("pid"));
        let id = child.id() as i32;
        // SAFETY: `kill` takes no pointers.
        unsafe { libc::kill(if to_group { -id } else { id }, signal) };
        wait_until("hdpp ends", || child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        let state = format!("/proc/{}/stat", project.read("pid").trim());
        wait_until("nvcc's child ends", || !fs::read_to_string(&state).is_ok_and(|state| state.contains("(sleep) S")));
        assert_eq!((leftovers(&project), exists("main.o")), (vec![], false));
    }
}

#[test]
fn a_signal_ends_the_build() {
    assert_signals_end("nvcc -c main.cu", "*main.cu*");
}

#[test]
fn a_signal_ends_verification_and_leaves_no_object() {
    assert_signals_end("--audit=on nvcc -c main.cu", "*probe.cup*");
}

#[test]
fn a_signal_ends_validate() {
    assert_signals_end("validate main.cu --arg out:4 --emit plan", "*-ptx*-o*");
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_is_an_error_with_a_reproducer() {
    for place in ["shim", "verification"] {
        let project = project();
        let result = run(hdpp(&project, "nvcc --keep -c main.cu").env("HDPP_FAULT", place));
        assert_eq!((result.status, result.err.matches("hdpp itself has failed").count()), (101, 1), "{result:?}");
        let [folder] = &leftovers(&project)[..] else { panic!("expected one reproducer") };
        assert!(result.err.contains(folder.to_str().unwrap()) && result.err.contains("`--audit=off`"), "{result:?}");
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        assert!(read("input.ii").contains("force_cuda_host_device begin") && read("input.ii").contains("7777"));
        assert!(read("command.txt").contains("nvcc --keep -c main.cu"));
        assert!(!project.path().join("main.o").exists());
        assert_eq!(project.path().join("main.cpp1.ii").exists(), place == "verification");
    }
}
