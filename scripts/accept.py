#!/usr/bin/env python3
"""Builds the cases of tests/cases with hdpp and the real nvcc, and runs them.

A value case's kernel runs in the PTX interpreter, and a whole program on the software GPU. With --gpu, both run on a real one.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import ptxrun

CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"
SOFTGPU = Path(__file__).resolve().parent / "softgpu" / "run"
NOT_MODELLED = 99  # The software GPU's status for an instruction that it lacks.
JOBS = len(os.sched_getaffinity(0))
SECONDS = 900  # Only a hang takes this long.
GPU_SECONDS = 120
PLATFORMS = ("separate", "exclusive", "hmm", "ats")
SEEDS = (1, 7, 0x9E3779B9)
TRAPS = ("CUDA_ERROR_LAUNCH_FAILED", "CUDA_ERROR_ILLEGAL_INSTRUCTION")
ONLY_ASKS = re.compile(r"(^| )(-E|-M|--?dryrun|--version|-V|--help|--list-gpu-\w+)( |$)")
DIAGNOSTIC = re.compile(r"^(.+?)(?::(\d+):\d+|\((\d+)\)): (?:fatal )?(error|warning)\b", re.M)


class Failed(Exception):
    """A case did not do what it expects."""


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = path.read_text(errors="replace").splitlines()
        found = (re.match(r"// (\w+): (.*)", line) for line in self.lines[:12])
        self.header = {m[1]: m[2].strip() for m in found if m}
        self.expect = self.header.get("expect", "")
        self.sources = [(path.parent / name).resolve() for name in self.words("sources")]
        self.flags = [f"-I{CASES}", *self.words("flags")]
        if not any(flag.startswith("-std=") for flag in self.flags):
            self.flags.append("-std=c++17")

    def words(self, key: str) -> list[str]:
        return shlex.split(self.header.get(key, ""))

    def marked(self, severity: str, *sides: str) -> set[int]:
        marks = (f"// {severity}", *(f"// {severity}({side})" for side in sides))
        return {number for number, line in enumerate(self.lines, 1) if line.rstrip().endswith(marks)}

    def reported(self, severity: str, stderr: str) -> set[int]:
        """Lines of this file with such a diagnostic; 0 stands for any other file."""
        return {
            int(m[2] or m[3]) if Path(m[1]).name == self.path.name else 0
            for m in DIAGNOSTIC.finditer(stderr)
            if m[4] == severity
        }


def run(command: list, seconds: float = SECONDS) -> subprocess.CompletedProcess:
    try:
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=seconds)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failed(str(error)) from error


def first_line(stderr: str, word: str) -> str:
    return next((line for line in stderr.splitlines() if word in line), stderr.strip())[:240]


def launcher(case: Case, options: argparse.Namespace, out: Path) -> list:
    """hdpp in front of nvcc, or plain nvcc. For --compiles, that nvcc logs its calls."""
    if options.compiler != "hdpp":
        return ["nvcc", "--expt-relaxed-constexpr"]
    if not options.compiles:
        return [options.hdpp, *case.words("hdpp"), "nvcc"]
    log, nvcc = shlex.quote(str(out / "calls")), shlex.quote(shutil.which("nvcc") or "nvcc")
    (out / "nvcc").write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec {nvcc} "$@"\n')
    (out / "nvcc").chmod(0o755)
    return [options.hdpp, *case.words("hdpp"), out / "nvcc"]


def build(case: Case, command: list, options: argparse.Namespace, out: Path) -> subprocess.CompletedProcess:
    (out / "calls").write_text("")
    result = run(command)
    if options.compiles:
        calls = [line for line in (out / "calls").read_text().splitlines() if not ONLY_ASKS.search(line)]
        if len(calls) > options.compiles + bool(result.returncode) + len(case.sources):
            raise Failed(f"nvcc compiled {len(calls)} times")
    return result


def build_cleanly(case: Case, command: list, options: argparse.Namespace, out: Path) -> None:
    result = build(case, command, options, out)
    if result.returncode:
        raise Failed("build failed: " + first_line(result.stderr, "error"))
    if options.compiler in ("hdpp", "rewrite") and case.reported("warning", result.stderr):
        raise Failed("build warned: " + first_line(result.stderr, "warning"))


def build_commands(case: Case, options: argparse.Namespace, out: Path) -> list[list]:
    """Commands that leave the host program in out/host, and the kernel in out/k.ptx for the interpreter."""
    if options.compiler.startswith("clang"):
        # clang has no --infer, so such a case stands in a region instead.
        region = ["-include", CASES / "region.h"] if "--infer" in case.words("hdpp") else []
        cuda = Path(os.environ["CUDA_PATH"])
        base = [options.compiler, "-x", "cuda", f"--cuda-path={cuda}", f"-isystem{cuda}/include/cccl",
                f"--cuda-gpu-arch={options.arch}", "-O2", "-ffp-contract=off", *region, *case.flags, case.path]
        return [[*base, "--cuda-device-only", "-S", "-o", out / "k.ptx"],
                [*base, f"-L{cuda}/lib", f"-L{cuda}/lib64", "-lcudart_static", "-o", out / "host"]]
    flags = [f"-arch={options.arch}", *case.flags]
    steps, source = [], case.path
    if options.compiler == "rewrite":
        source = out / "rewritten.cu"
        steps.append([options.hdpp, "rewrite", *case.words("hdpp"), *flags, case.path, "-o", source])
    base = [*launcher(case, options, out), *flags, "--fmad=false", *shlex.split(options.nvcc_flags), source]
    if not options.gpu:
        steps.append([*base, "-ptx", "-o", out / "k.ptx"])
    return [*steps, [*base, *case.sources, "-o", out / "host"]]


def annotate(case: Case, options: argparse.Namespace, out: Path) -> str:
    """Points the case at a copy of itself and of its packages' headers, and annotates that. Gives the first obstacle, if any."""
    copy = out / "copy"
    shutil.copytree(case.path.parent, copy / "case", ignore=lambda _, names: [name for name in names if name.endswith(".cu")])
    case.path = Path(shutil.copy(case.path, copy / "case"))
    for package in case.words("needs"):
        for file in map(Path, run(["dpkg", "-L", package]).stdout.splitlines()):
            if file.is_relative_to("/usr/include") and file.is_file():
                target = copy / file.relative_to("/usr")
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, target)
    case.flags = [f"-I{copy}/include", *(flag.replace("/usr/include", f"{copy}/include") for flag in case.flags), "--extended-lambda"]
    command = [options.hdpp, "annotate", "--project", copy, "--expt-relaxed-constexpr", f"-arch={options.arch}", *case.flags, case.path]
    written, again = run([*command, "--write"]), run(command)
    if written.returncode or again.stdout:
        raise Failed("annotate failed: " + (first_line(written.stderr, "error") if written.returncode else "a second run changes more"))
    return first_line(written.stderr, "warning:") if "warning:" in written.stderr else ""


def check_annotated(case: Case, options: argparse.Namespace, out: Path) -> None:
    obstacle = annotate(case, options, out)
    try:
        check_values(case, options, out)
    except Failed as failure:
        raise Failed(f"as annotate says: {obstacle}" if obstacle else f"though annotate lists nothing: {failure}") from failure
    if obstacle:
        raise Failed(f"the values are right, but annotate says: {obstacle}")


def run_kernel(ptx: Path, seed: int) -> int | str:
    try:
        return ptxrun.run_probe(ptx.read_text(), seed)
    except ptxrun.PtxError as error:
        if str(error).startswith("trap"):
            return "trap"
        raise Failed(f"kernel: {error}") from error


def run_on_gpu(case: Case, options: argparse.Namespace, plan: Path) -> list[int | str]:
    """The kernel's values from `hdpp validate`, which also checks that only predicted functions run."""
    validate = [options.hdpp, "validate", *case.words("hdpp")]
    flags = [f"-arch={options.arch}", *case.flags, "--fmad=false", *shlex.split(options.nvcc_flags)]
    if (result := run([*validate, *flags, case.path, "--kernel", "probe", "--emit", plan])).returncode:
        raise Failed("build failed: " + first_line(result.stderr, "error"))
    values: list[int | str] = []
    for seed in SEEDS:
        result = run([*validate, "--from", plan, "--timeout", GPU_SECONDS, "--arg", f"u32:{seed}", "--arg", "out:8", "--format", "json"])
        if any(name in result.stderr for name in TRAPS):
            values.append("trap")
        elif result.returncode:
            raise Failed("kernel: " + (first_line(result.stderr, "error") or "a function ran unpredicted"))
        else:
            values.append(json.loads(result.stdout)["buffers"][0]["values"][0])
    return values


def check_values(case: Case, options: argparse.Namespace, out: Path) -> None:
    for command in build_commands(case, options, out):
        build_cleanly(case, command, options, out)
    result = run([out / "host"])
    host = [int(word) for word in result.stdout.split()[-len(SEEDS):] if word.isdigit()]
    if result.returncode or len(host) != len(SEEDS):
        raise Failed(f"host program exited {result.returncode}")
    stated = {side: [value if value == "trap" else int(value) for value in values.split(",")]
              for side, values in re.findall(r"(host|device)=([\w,]+)", case.expect)}
    device = run_on_gpu(case, options, out / "plan") if options.gpu else [run_kernel(out / "k.ptx", seed) for seed in SEEDS]
    if host != stated.get("host", host) or device != stated.get("device", host):
        raise Failed(f"host {host}, device {device}")


def program_command(case: Case, options: argparse.Namespace, out: Path) -> list:
    files = [case.path, *case.sources, "-o", out / "program"]
    if options.compiler == "host":
        flags = [flag for flag in case.flags if flag not in ("-rdc=true", "-x", "cu")]
        return ["g++", "-w", "-ffp-contract=off", *flags, "-x", "c++", *files]
    if options.compiler not in ("hdpp", "nvcc"):
        raise Failed("a whole program needs --compiler hdpp, nvcc or host")
    # The software GPU takes the place of the shared runtime.
    runtime = [] if options.gpu else ["-cudart", "shared"]
    flags = [f"-arch={options.arch}", *runtime, "--fmad=false", *case.flags, *shlex.split(options.nvcc_flags)]
    return [*launcher(case, options, out), *flags, *files]


def check_ending(case: Case, result: subprocess.CompletedProcess) -> None:
    printed = result.stdout + result.stderr
    if bool(result.returncode) != (case.expect == "stops") or result.returncode == NOT_MODELLED:
        raise Failed(f"the program exited {result.returncode}: " + first_line(printed, "softgpu"))
    if missing := [text for text in case.words("prints") if text not in printed]:
        raise Failed(f"the program did not print {missing}")


def check_program(case: Case, options: argparse.Namespace, out: Path) -> None:
    build_cleanly(case, program_command(case, options, out), options, out)
    if options.gpu or options.compiler == "host":
        return check_ending(case, run([out / "program"], GPU_SECONDS))
    log = out / "launches"
    log.write_text("")
    platforms = PLATFORMS if "--managed" in case.words("hdpp") else ("separate", "separate")
    for order, platform in enumerate(platforms, 1):
        settings = [f"SOFTGPU_SEED={order}", f"SOFTGPU_PLATFORM={platform}", f"SOFTGPU_LOG={log}", f"SOFTGPU_CACHE={out}"]
        check_ending(case, run(["env", *settings, SOFTGPU, out / "program"]))
    for key, least in (("threads", 1), ("stack", 0)):
        if max(map(int, re.findall(rf" {key} (\d+)", log.read_text())), default=0) < int(case.header.get(key, least)):
            raise Failed(f"no launch had enough {key}")


def check_error_lines(case: Case, stderr: str) -> None:
    expected, errors = case.marked("error", "host", "device"), case.reported("error", stderr)
    if missing := expected - errors:
        raise Failed(f"no error on lines {sorted(missing)}: " + first_line(stderr, "error"))
    if extra := errors - expected:
        raise Failed(f"false errors on lines {sorted(extra)}" + " (0 is another file)" * (0 in extra))


def check_rejected(case: Case, options: argparse.Namespace, out: Path) -> None:
    for command in build_commands(case, options, out):
        result = build(case, command, options, out)
        if result.returncode:
            if options.compiler == "hdpp" and (unsaid := [text for text in case.words("says") if text not in result.stderr]):
                raise Failed(f"the messages do not say {unsaid}: " + first_line(result.stderr, "error"))
            return check_error_lines(case, result.stderr)
    raise Failed("the build succeeded")


def check_agrees(case: Case, options: argparse.Namespace, _: Path) -> None:
    result = run([options.hdpp, "check", "--rules", "build", *case.words("hdpp"), f"-arch={options.arch}", *case.flags, case.path])
    if result.returncode != (case.expect == "rejected"):
        raise Failed(f"check exits {result.returncode}, unlike the build: " + first_line(result.stderr, "error"))
    check_error_lines(case, result.stderr)


def check_diagnostics(case: Case, options: argparse.Namespace, _: Path) -> None:
    for side in ("host", "device"):
        result = run([options.hdpp, "check", "--side", side, *case.words("hdpp"), f"-arch={options.arch}", *case.flags, case.path])
        expected, errors = case.marked("error", side), case.reported("error", result.stderr)
        if errors != expected:
            raise Failed(f"{side}: missed lines {sorted(expected - errors)}, false errors on {sorted(errors - expected)}")
        if result.returncode != bool(expected):
            raise Failed(f"{side}: exit status {result.returncode}")
        if missing := case.marked("warning", side) - case.reported("warning", result.stderr):
            raise Failed(f"{side}: no warning on lines {sorted(missing)}")


def judge(job: tuple[Path, argparse.Namespace]) -> str | None:
    """Why the case fails, or None."""
    case, options = Case(job[0]), job[1]
    checks = {"same": check_values, "runs": check_program, "stops": check_program, "rejected": check_rejected,
              "diagnostics": check_diagnostics}
    kind = "same" if case.expect.startswith(("host=", "device=")) else case.expect
    if kind not in checks:
        return "its `expect:` line is missing or unknown"
    check = check_agrees if options.agrees else check_annotated if options.compiler == "annotate" else checks[kind]
    with tempfile.TemporaryDirectory() as out:
        try:
            check(case, options, Path(out))
        except Failed as failure:
            return str(failure)
    return None


def chosen(options: argparse.Namespace) -> list[Case]:
    cases = [Case(file.resolve()) for path in options.paths for file in (sorted(path.rglob("*.cu")) if path.is_dir() else [path])]
    parts = {source for case in cases for source in case.sources}
    cases = [case for case in cases if case.path not in parts]
    if options.compiler == "annotate":
        return [case for case in cases if case.expect.startswith(("same", "host="))]
    if options.compiler == "host":
        return [case for case in cases if case.expect == "runs"]
    return [case for case in cases if not (options.agrees and case.expect == "diagnostics")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="cases, or folders of them")
    parser.add_argument("--compiler", default="hdpp",
                        help="hdpp; nvcc; rewrite, for `hdpp rewrite` and then nvcc; annotate, for the same with a copy of each "
                             "value case; a clang++, which needs CUDA_PATH; or host, for g++ alone on the cases that expect `runs`")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--compiles", type=int, default=0, metavar="N",
                        help="a build may have nvcc compile N times, once more if it fails, and once more for each further source")
    parser.add_argument("--agrees", action="store_true", help="build nothing: `check --rules build` must foretell each build")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--nvcc-flags", default="", help="for example --nvcc-flags=-G")
    parser.add_argument("--gpu", action="store_true", help="run on the GPU: whole programs as they are, kernels through `hdpp validate`")
    parser.add_argument("--install", action="store_true", help="first install the Debian packages that the cases need")
    parser.add_argument("-j", "--jobs", type=int, default=JOBS)
    options = parser.parse_args()
    if options.compiles and options.compiler != "hdpp":
        parser.error("--compiles counts the compiles of `hdpp nvcc`")
    cases = chosen(options)
    paths = [case.path for case in cases]
    if not paths:
        parser.error("no cases found")
    packages = sorted({name for case in cases for name in case.words("needs")})
    if options.install and packages:
        subprocess.run(["apt-get", "install", "-y", "-qq", *packages], check=True, stdout=subprocess.DEVNULL)
    failed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for path, why in zip(paths, pool.map(judge, [(path, options) for path in paths])):
            if why:
                failed += 1
                print(f"FAIL {path.parent.name}/{path.name}: {why}", flush=True)
    print(f"{len(paths) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
