//! The examples that end each `--help`.

use clap::Command;

const ROOT: &str = "\
Build through nvcc:
  hdpp [OPTIONS] nvcc ARGS...           `nvcc` may be a path, as from CMAKE_CUDA_COMPILER_LAUNCHER
  hdpp [OPTIONS] ccache nvcc ARGS...    the same with a cache; also sccache
  nvcc ARGS...                          through a link to hdpp that is named `nvcc`

Examples:
  hdpp doctor
  hdpp nvcc -arch=sm_90 kernel.cu -o kernel
  hdpp --infer ccache nvcc -c kernel.cu
  hdpp -include-pch common.pch nvcc -arch=sm_90 -c kernel.cu
  hdpp check kernel.cu
  hdpp explain kernel.cu:42

Environment:
  HDPP_FLAGS        more options, read before those on the command line
  HDPP_NVCC         the real nvcc, if it is not on PATH
  HDPP_CACHE        the cache folder, or `off`
  HDPP_CACHE_SIZE   its limit in MiB";

/// What follows `hdpp`. A command shows the lines that start with its name.
const EXAMPLES: &[&str] = &[
    "pp -std=c++20 -Iinclude main.cpp",
    "pp --side device kernel.cu -o kernel.ii",
    "rewrite kernel.cu -o lowered.cu",
    "rewrite --force 'vendor/*.h' --show-edits kernel.cu -o lowered.cu",
    "check -Iinclude kernel.cu",
    "check -p build",
    "annotate -Iinclude kernel.cu",
    "annotate -p build --macro MYLIB_HD --write",
    "lsp",
    "lsp -p build --infer",
    "rules",
    "rules wrong-side-call",
    "explain kernel.cu:42",
    "explain vector.h:17:9 --in kernel.cu --side device",
    "calls kernel.cu --divergent",
    "calls kernel.cu --side host --format json",
    "targets kernel.cu --all",
    "graph kernel.cu",
    "graph kernel.cu --why malloc",
    "validate",
    "validate kernel.cu --arg u32:7 --arg out:8",
    "pch create common.cuh -arch=sm_90 -o common.pch",
    "pch show common.pch",
    "pch verify kernel.cu --at 12",
    "cache stats --format json",
    "cache clear",
    "doctor",
    "doctor -ccbin clang++ -arch=sm_90",
    "cmake > cmake/hdpp.cmake",
    "completions bash > ~/.local/share/bash-completion/completions/hdpp",
    "completions fish > ~/.config/fish/completions/hdpp.fish",
];

pub fn with_examples(root: Command) -> Command {
    root.after_help(ROOT).mut_subcommands(|command| add(command, ""))
}

fn add(command: Command, parents: &str) -> Command {
    let path = format!("{parents}{} ", command.get_name());
    let own = EXAMPLES.iter().filter(|line| format!("{line} ").starts_with(&path));
    let lines: String = own.map(|line| format!("\n  hdpp {line}")).collect();
    let command = command.mut_subcommands(|inner| add(inner, &path));
    if lines.is_empty() { command } else { command.after_help(format!("Examples:{lines}")) }
}
