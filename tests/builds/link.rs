//! hdpp through a link named `nvcc`.

use super::common::run;
use super::*;

pub fn link(project: &Project) -> PathBuf {
    let link = project.path().join("links/nvcc");
    fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(HDPP, &link).unwrap();
    link
}

fn with_links_first(project: &Project, program: &str, arguments: &str) -> Command {
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths([project.path().join("links")].into_iter().chain(env::split_paths(&path)));
    let mut command = command(project, program, arguments);
    command.env("PATH", path.unwrap());
    command
}

#[test]
fn the_link_is_the_launcher_and_every_command_steps_over_it() {
    let project = project();
    link(&project);
    assert_eq!(run(&mut with_links_first(&project, "nvcc", "--version")).out, project.run(nvcc(), "--version").out);
    run(with_links_first(&project, "nvcc", "-ptx bare.cu").env("HDPP_FLAGS", "--force lib.h")).ok();
    assert!(project.read("bare.ptx").contains("7777"));
    for arguments in [
        "nvcc -ptx main.cu",
        "links/nvcc -ptx main.cu",
        "check main.cu",
        "rewrite main.cu -o lowered.cu",
        "validate main.cu --arg out:4 --emit plan",
    ] {
        assert_eq!(run(&mut with_links_first(&project, HDPP, arguments)).ok().err, "", "{arguments}");
    }
}

#[test]
fn a_variable_names_an_nvcc_that_is_not_on_the_path() {
    let project = project();
    let link = link(&project);
    let only_links = || {
        let mut command = command(&project, &link, &format!("-ccbin '{}' --version", tool("g++").display()));
        command.env("PATH", link.parent().unwrap());
        command
    };
    run(&mut only_links()).fails_with("is not the real nvcc; set HDPP_NVCC");
    run(only_links().env("HDPP_NVCC", nvcc())).ok();
}

#[test]
fn a_script_that_leads_back_to_hdpp_is_an_error() {
    let project = project();
    project.write_program("links/nvcc", format!("#!/bin/sh\nexec '{HDPP}' nvcc \"$@\"\n"));
    run(&mut with_links_first(&project, "nvcc", "-c main.cu")).fails_with("leads back to hdpp");
    run(with_links_first(&project, "nvcc", "--version").env("HDPP_NVCC", nvcc())).ok();
}

#[test]
#[ignore = "needs meson and ninja"]
fn meson_builds_through_the_link() {
    let project = project();
    let link = link(&project);
    project.write("meson.build", "project('sample', 'cuda')\nexecutable('main', 'main.cu')\n");
    project.write("hdpp.ini", format!("[binaries]\ncuda = '{}'\n", link.display()));
    for (program, arguments) in [("meson", "setup --native-file hdpp.ini build"), ("ninja", "-C build")] {
        let result = run(&mut command(&project, tool(program), arguments));
        assert_eq!(result.status, 0, "{}{}", result.out, result.err);
    }
    project.run(project.path().join("build/main"), "").ok();
}
