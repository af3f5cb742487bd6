//! Mutations of the project's own cases: no stage may panic, hang or run away with memory.
//!
//! Each test makes a few seeded runs. With `HDPP_FUZZ_SECONDS`, it goes on until hdpp has used that much processor
//! time, from the seed `HDPP_FUZZ_SEED`. Inputs that fail are kept under `target/tmp`.

mod common;

use std::path::{Path, PathBuf};
use std::{env, fs};

use common::{Project, command};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

const QUICK_RUNS: u64 = 60;
const LIMITS: [&str; 2] = ["--cpu=30", "--as=4294967296"];

const BYTES: &[&[u8]] = &[
    b"\\\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    b"R\"x(",
    b")x\"",
    b"/*",
    b"*/",
    b"//",
    b"\"",
    b"'",
    b"\\u00e9",
    b"\\U",
    b"??/",
    b"%:",
    b"<:",
    b"1'e+",
    b"u8",
    b"\n#",
];
const DIRECTIVES: &str = "\n#if \n#elif \n#else\n \n#endif\n \n#define \n#undef \n#line \n#include __FILE__ ## # ( ) , ... \
    __VA_ARGS__ __VA_OPT__ defined _Pragma __has_include __COUNTER__ \n#pragma push_macro 0 -1 / <<";
const WORDS: &str = "template typename class struct < > >> ( ) { } [ ] :: ... , ; auto decltype operator requires using \
    virtual const constexpr static friend this new sizeof = & && * 0 __device__ __host__ __global__ throw try return";

fn number(variable: &str) -> Option<u64> {
    env::var(variable).ok().map(|text| text.parse().unwrap())
}

fn cases(folders: &str) -> Vec<Vec<u8>> {
    let entries = folders.split(' ').flat_map(|folder| fs::read_dir(Path::new("tests").join(folder)).unwrap());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cu" || extension == "cpp"));
    paths.sort();
    // The standard headers would take nearly all of the time.
    let without_includes = |text: Vec<u8>| {
        text.split_inclusive(|&byte| byte == b'\n')
            .filter(|line| !line.starts_with(b"#include <"))
            .flatten()
            .copied()
            .collect()
    };
    paths.iter().map(|path| without_includes(fs::read(path).unwrap())).collect()
}

fn words(text: &[u8]) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.chunk_by(|a, b| is_word(a) && is_word(b) || b == &b' ').collect()
}

/// Deletes, repeats, replaces and inserts pieces.
fn mutated<'a>(rng: &mut TestRng, mut pieces: Vec<&'a [u8]>, extras: &[&'a [u8]]) -> Vec<u8> {
    for _ in 0..rng.random_range(1..8) {
        let [at, from] = [(); 2].map(|()| rng.random_range(0..pieces.len()));
        let run = |start: usize, rng: &mut TestRng| start..(start + rng.random_range(1..12)).min(pieces.len());
        let (target, source) = (run(at, rng), run(from, rng));
        match rng.random_range(0..5) {
            0 if target.len() < pieces.len() => _ = pieces.drain(target),
            1 => _ = pieces.splice(at..at, pieces[source].to_vec()),
            2 | 3 => pieces[at] = pieces[from],
            _ => _ = pieces.splice(at..at, [b" ", extras[rng.random_range(0..extras.len())]]),
        }
    }
    pieces.concat()
}

fn mutated_words(rng: &mut TestRng, cases: &[Vec<u8>], extras: &str) -> Vec<u8> {
    let extras: Vec<_> = extras.split(' ').map(str::as_bytes).collect();
    let case = &cases[rng.random_range(0..cases.len())];
    mutated(rng, words(case), &extras)
}

/// The processor time of the children that have ended.
fn seconds_of_children() -> u64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let fields = stat.rsplit(')').next().unwrap().split_whitespace();
    fields.skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>() / 100
}

/// Writes each of `make`'s inputs to `file`, and runs one of the commands.
fn fuzz(project: &Project, file: &str, commands: &[&str], mut make: impl FnMut(&mut TestRng) -> Vec<u8>) {
    let (seconds, first) = (number("HDPP_FUZZ_SECONDS"), number("HDPP_FUZZ_SEED").unwrap_or(0));
    let (start, mut runs, mut failures) = (seconds_of_children(), 0, Vec::new());
    while seconds.map_or(runs < QUICK_RUNS, |seconds| seconds_of_children() - start < seconds) {
        let seed = first + runs;
        let input = make(&mut TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)));
        let arguments = commands[seed as usize % commands.len()];
        project.write(file, &input);
        let mut limited = command("prlimit", project.path());
        limited.env("HDPP_CACHE", project.path().join("cache")).args(LIMITS).arg(env!("CARGO_BIN_EXE_hdpp"));
        let output = limited.args(arguments.split(' ')).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        if !matches!(output.status.code(), Some(0 | 1)) || said.contains("panicked") || said.contains("internal error")
        {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{seed}-{file}"));
            fs::write(&kept, input).unwrap();
            let reason =
                said.lines().skip_while(|line| !line.contains("panicked")).take(2).collect::<Vec<_>>().join(" ");
            failures.push(format!("{}: `{arguments}` ended with {}: {reason}", kept.display(), output.status));
        }
        runs += 1;
    }
    println!("{runs} runs");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn with_headers() -> Project {
    let project = Project::new(&[]);
    for path in ["tests/resolver/holds.h", "tests/explain/cases/spaces.h", "tests/cases/probe.h"] {
        project
            .write(path.rsplit('/').next().unwrap(), fs::read_to_string(path).unwrap().replace("#include <", "// <"));
    }
    project
}

#[test]
fn lexer() {
    let cases = cases("pp/cases diagnostics/cases parser/cases");
    fuzz(&Project::new(&[]), "bytes.cpp", &["pp bytes.cpp", "pp -std=c++11 bytes.cpp", "pp -x c bytes.cpp"], |rng| {
        let case = &cases[rng.random_range(0..cases.len())];
        mutated(rng, case.chunks(1).collect(), BYTES)
    });
}

#[test]
fn preprocessor() {
    let cases = cases("pp/cases diagnostics/cases cases/pragma");
    let commands = ["pp -std=c++20 macros.cu -nocudainc", "pp -dM -x c++ macros.cu"];
    fuzz(&with_headers(), "macros.cu", &commands, |rng| mutated_words(rng, &cases, DIRECTIVES));
}

#[test]
fn parser() {
    let cases = cases("parser/cases resolver cases/pragma cases/lowering");
    let commands = ["debug-syntax -std=c++20 -x c++ syntax.cu", "debug-declarations -x c++ syntax.cu"];
    fuzz(&with_headers(), "syntax.cu", &commands, |rng| mutated_words(rng, &cases, WORDS));
}

#[test]
fn resolver() {
    let cases = cases("resolver rules explain/cases cases/rules cases/pragma cases/lowering");
    let commands = ["check", "calls --infer", "rewrite --infer", "rewrite"];
    let commands = commands.map(|command| format!("{command} -nocudainc -std=c++20 -include spaces.h calls.cu"));
    fuzz(&with_headers(), "calls.cu", &commands.each_ref().map(String::as_str), |rng| {
        mutated_words(rng, &cases, WORDS)
    });
}

/// The checksum is made right again, or it would refuse every input.
#[test]
fn snapshot_reader() {
    let header = "#pragma once\n#define PAIR(a, ...) a + __VA_ARGS__\n#define NAME(x) #x\n#pragma push_macro(\"NAME\")\n\
        #pragma clang force_cuda_host_device begin\n#pragma unroll\ninline int f(int x) { return PAIR(x, 1); }\n#line 40 \"other.h\"\n";
    let main = "#include \"stored.cuh\"\n#pragma pop_macro(\"NAME\")\n__attribute__((global)) void k() { f(PAIR(1, sizeof NAME(k))); }\n";
    let project = Project::new(&[("stored.cuh", header), ("main.cu", main)]);
    project.hdpp("pch create -nocudainc stored.cuh -o good.pch").ok();
    let good = fs::read(project.path().join("good.pch")).unwrap();
    let commands = [
        "pp -nocudainc -include-pch bad.pch main.cu",
        "check -nocudainc -include-pch bad.pch main.cu",
        "pch show bad.pch",
    ];
    fuzz(&project, "bad.pch", &commands, |rng| {
        let mut bytes = good[..good.len() - 8].to_vec();
        // Most of the file is the compiler's own macros, so the section is chosen first.
        let length = |at: usize| u64::from_le_bytes(good[at..at + 8].try_into().unwrap()) as usize;
        let starts = std::iter::successors(Some(16), |&at| {
            Some(at + 8 + length(at).next_multiple_of(8)).filter(|&next| next < bytes.len())
        });
        let starts: Vec<usize> = starts.collect();
        for _ in 0..rng.random_range(1..4) {
            let start = starts[rng.random_range(0..starts.len())];
            let at = start + rng.random_range(0..8 + length(start));
            let byte = bytes[at];
            bytes[at] = [byte.wrapping_add(1), byte.wrapping_sub(1), 0, 0xff, rng.random()][rng.random_range(0..5)];
        }
        [&bytes[..], &xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes()].concat()
    });
}
