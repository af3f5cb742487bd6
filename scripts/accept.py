#!/usr/bin/env python3
"""Builds the cases of tests/cases with hdpp and the real nvcc, and runs their kernels in the PTX interpreter."""
import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import ptxrun

CASES = Path(__file__).resolve().parent.parent / "tests" / "cases"
SEEDS = (1, 7, 0x9E3779B9)
TRAPS = ("CUDA_ERROR_LAUNCH_FAILED", "CUDA_ERROR_ILLEGAL_INSTRUCTION")
DIAGNOSTIC = re.compile(r"^(.+?)(?::(\d+):\d+|\((\d+)\)): (?:fatal )?(error|warning)\b", re.M)


class Failed(Exception):
    """A case did not do what it expects."""


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = path.read_text(errors="replace").splitlines()
        found = (re.match(r"// (\w+): (.*)", line) for line in self.lines[:12])
        self.header = {m[1]: m[2].strip() for m in found if m}
        self.flags = [f"-I{CASES}", *self.words("flags")]
        if not any(flag.startswith("-std=") for flag in self.flags):
            self.flags.append("-std=c++17")

    def words(self, key: str) -> list[str]:
        return shlex.split(self.header.get(key, ""))

    def marked(self, severity: str = "error", side: str = "") -> set[int]:
        marks = (f"// {severity}", f"// {severity}({side})")
        return {number for number, line in enumerate(self.lines, 1) if line.rstrip().endswith(marks)}

    def reported(self, severity: str, stderr: str) -> set[int]:
        """Lines of this file with such a diagnostic; 0 stands for any other file."""
        return {
            int(m[2] or m[3]) if Path(m[1]).name == self.path.name else 0
            for m in DIAGNOSTIC.finditer(stderr)
            if m[4] == severity
        }


def run(command: list) -> subprocess.CompletedProcess:
    try:
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=300)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failed(str(error)) from error


def first_line(stderr: str, word: str) -> str:
    return next((line for line in stderr.splitlines() if word in line), stderr.strip())[:240]


def build_commands(case: Case, options: argparse.Namespace, out: Path) -> list[list]:
    """Commands that leave the kernel in out/k.ptx and the host program in out/host."""
    if options.compiler.startswith("clang"):
        # clang has no --infer, so such a case stands in a region instead.
        region = ["-include", CASES / "region.h"] if "--infer" in case.words("hdpp") else []
        cuda = Path(os.environ["CUDA_PATH"])
        base = [options.compiler, "-x", "cuda", f"--cuda-path={cuda}", f"-isystem{cuda}/include/cccl", "--cuda-gpu-arch=sm_90",
                "-O2", "-ffp-contract=off", *region, *case.flags, case.path]
        return [[*base, "--cuda-device-only", "-S", "-o", out / "k.ptx"],
                [*base, f"-L{cuda}/lib", f"-L{cuda}/lib64", "-lcudart_static", "-o", out / "host"]]
    flags = ["-arch=sm_90", *case.flags]
    hdpp = [options.hdpp, *case.words("hdpp")]
    steps, source = [], case.path
    nvcc = [*hdpp, "nvcc"] if options.compiler == "hdpp" else ["nvcc", "--expt-relaxed-constexpr"]
    if options.compiler == "rewrite":
        source = out / "rewritten.cu"
        steps.append([options.hdpp, "rewrite", *case.words("hdpp"), *flags, case.path, "-o", source])
    base = [*nvcc, *flags, "--fmad=false", *shlex.split(options.nvcc_flags), source]
    return [*steps, [*base, "-ptx", "-o", out / "k.ptx"], [*base, "-o", out / "host"]]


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
    flags = [*case.flags, "--fmad=false", *shlex.split(options.nvcc_flags)]
    if (result := run([*validate, *flags, case.path, "--kernel", "probe", "--emit", plan])).returncode:
        raise Failed("build failed: " + first_line(result.stderr, "error"))
    values: list[int | str] = []
    for seed in SEEDS:
        result = run([*validate, "--from", plan, "--arg", f"u32:{seed}", "--arg", "out:8", "--format", "json"])
        if any(name in result.stderr for name in TRAPS):
            values.append("trap")
        elif result.returncode:
            raise Failed("kernel: " + (first_line(result.stderr, "error") or "a function ran unpredicted"))
        else:
            values.append(json.loads(result.stdout)["buffers"][0]["values"][0])
    return values


def check_values(case: Case, options: argparse.Namespace, out: Path) -> None:
    for command in build_commands(case, options, out):
        result = run(command)
        if result.returncode:
            raise Failed("build failed: " + first_line(result.stderr, "error"))
        if options.compiler in ("hdpp", "rewrite") and case.reported("warning", result.stderr):
            raise Failed("build warned: " + first_line(result.stderr, "warning"))
    result = run([out / "host"])
    host = [int(word) for word in result.stdout.split()[-len(SEEDS):] if word.isdigit()]
    if result.returncode or len(host) != len(SEEDS):
        raise Failed(f"host program exited {result.returncode}")
    stated = {side: [value if value == "trap" else int(value) for value in values.split(",")]
              for side, values in re.findall(r"(host|device)=([\w,]+)", case.header["expect"])}
    device = run_on_gpu(case, options, out / "plan") if options.gpu else [run_kernel(out / "k.ptx", seed) for seed in SEEDS]
    if host != stated.get("host", host) or device != stated.get("device", host):
        raise Failed(f"host {host}, device {device}")


def check_rejected(case: Case, options: argparse.Namespace, out: Path) -> None:
    for command in build_commands(case, options, out):
        result = run(command)
        if result.returncode:
            missing = case.marked() - case.reported("error", result.stderr)
            if missing:
                raise Failed(f"no error on lines {sorted(missing)}: " + first_line(result.stderr, "error"))
            return
    raise Failed("the build succeeded")


def check_diagnostics(case: Case, options: argparse.Namespace, _: Path) -> None:
    for side in ("host", "device"):
        result = run([options.hdpp, "check", "--side", side, *case.words("hdpp"), "-arch=sm_90", *case.flags, case.path])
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
    check = {"rejected": check_rejected, "diagnostics": check_diagnostics}.get(case.header["expect"], check_values)
    with tempfile.TemporaryDirectory() as out:
        try:
            check(case, options, Path(out))
        except Failed as failure:
            return str(failure)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="cases, or folders of them")
    parser.add_argument("--compiler", default="hdpp",
                        help="hdpp; nvcc; rewrite, for `hdpp rewrite` and then nvcc; or a clang++, which needs CUDA_PATH")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--nvcc-flags", default="", help="for example --nvcc-flags=-G")
    parser.add_argument("--gpu", action="store_true", help="run the kernels on the GPU, through `hdpp validate`")
    parser.add_argument("--install", action="store_true", help="first install the Debian packages that the cases need")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    paths = [case.resolve() for path in options.paths for case in (sorted(path.rglob("*.cu")) if path.is_dir() else [path])]
    if not paths:
        parser.error("no cases found")
    packages = sorted({name for path in paths for name in Case(path).words("needs")})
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
