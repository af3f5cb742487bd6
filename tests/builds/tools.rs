//! The commands that help to set hdpp up, and clang as the host compiler.

use super::common::run;
use super::*;

#[test]
fn doctor_shows_the_toolchain_and_builds() {
    let project = project();
    let out = run(&mut command(&project, HDPP, "doctor")).ok().out;
    for part in [nvcc().to_str().unwrap(), "Cuda compilation tools", "gcc", "builds-cache", "GPU", "works"] {
        assert!(out.contains(part), "{part}: {out}");
    }
    let broken = project.hdpp("doctor -ccbin /no/g++").fails_with("cannot find the host compiler");
    assert!(broken.out.ends_with("fails\n"), "{broken:?}");
}

#[test]
fn completions_offer_the_public_commands() {
    let project = Project::new(&[]);
    for shell in ["zsh", "fish", "bash"] {
        let script = project.hdpp(&format!("completions {shell}")).ok().out;
        assert!(["doctor", "nvcc", "on-throw"].iter().all(|word| script.contains(word)) && !script.contains("debug-"));
        project.write(shell, script);
    }
    let complete = "-c '. ./bash; COMP_WORDS=(hdpp doc); COMP_CWORD=1; _hdpp hdpp doc hdpp; echo $COMPREPLY'";
    assert_eq!(project.run("bash", complete).ok().out, "doctor\n");
}

#[test]
fn each_command_has_examples() {
    let project = Project::new(&[]);
    let mut paths = vec![String::new()];
    while let Some(path) = paths.pop() {
        let help = project.hdpp(&format!("{path} --help")).ok().out;
        assert!(help.split_once("Examples:").is_some_and(|(_, rest)| rest.contains(&format!("hdpp{path}"))), "{help}");
        let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help");
        paths.extend(names.map(|name| format!("{path} {name}")));
    }
}

#[test]
#[ignore = "needs clang++"]
fn clang_can_be_the_host_compiler() {
    let project = project();
    let build = |file: &str| {
        let flags = format!("-ccbin '{}' -allow-unsupported-compiler", tool("clang++").display());
        run(&mut command(&project, HDPP, &format!("nvcc {flags} --keep {file} -o main")))
    };
    assert_eq!(build("main.cu").ok().err, "");
    assert!(project.read("main.ptx").contains("7777"));
    project.run(project.path().join("main"), "").ok();
    project.write("lib.h", DROPPED_CALL);
    build("bare.cu").fails_with("lookup");
}
