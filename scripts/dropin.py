#!/usr/bin/env python3
"""Builds ordinary CUDA files with plain nvcc and with `hdpp nvcc`, and compares what comes out, or the time that it takes.

The PTX, the object's global symbols, the number of its initializers and the warnings must be the same, and pruning must not
have needed a second build.
"""
import argparse
import contextlib
import ctypes
import os
import re
import resource
import shlex
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import accept
import codebases

HOST_ONLY = "-DPROBE_HOST_ONLY"
PR_SET_CHILD_SUBREAPER = 36
BUILT_WHOLE = "so this unit is built whole"
KERNEL_BODY = re.compile(r"(?:__global__ [^{]*|\] __host__ __device__[^{]*)\{")


class Product(NamedTuple):
    ptx: str
    symbols: set[str]
    warnings: set[str]


class Times(NamedTuple):
    wall: float
    cpu: float


def build(launcher: list[str], case: accept.Case, *flags: str | Path) -> str:
    result = accept.run([*launcher, "nvcc", "-arch=sm_90", *case.flags, case.path, "-c", *flags])
    if result.returncode:
        raise accept.Failed(f"{'hdpp' if launcher else 'plain'} nvcc failed: {accept.first_line(result.stderr, 'error')}")
    if BUILT_WHOLE in result.stderr:
        raise accept.Failed("the pruned build failed: " + accept.first_line(result.stderr, "error"))
    return result.stderr


def product(launcher: list[str], case: accept.Case, out: Path) -> Product:
    """Builds into `out`, unless that has been done."""
    said, target = out / "stderr", out / "unit.o"
    if not said.exists():
        out.mkdir(parents=True, exist_ok=True)
        said.write_text(build(launcher, case, "--keep", "--keep-dir", out, "-o", target))
    symbols = {" ".join(line.split()[-2:]) for line in accept.run(["nm", "--extern-only", target]).stdout.splitlines()}
    arrays = {" ".join(line.split()[:2]) for line in accept.run(["size", "-A", target]).stdout.splitlines() if "_array" in line}
    warnings = {line for line in said.read_text().splitlines() if re.search(r": warning\b", line)}
    return Product((out / f"{case.path.stem}.ptx").read_text(), symbols | arrays, warnings)


def compare(case: accept.Case, options: argparse.Namespace, out: Path) -> None:
    plain = product([], case, (options.plain or out) / case.path.stem)
    ours = product([options.hdpp, "--show-edits"], case, out / "hdpp")
    if plain.ptx != ours.ptx:
        raise accept.Failed("the PTX differs")
    if different := plain.symbols ^ ours.symbols:
        raise accept.Failed(f"the objects differ in {len(different)} ways, such as {min(different)[:160]}")
    if new := ours.warnings - plain.warnings:
        raise accept.Failed("new warning: " + min(new))
    # hdpp's own verdict takes the place of nvcc's warnings about targets, and `--prune` leaves the user's code unchecked.
    lost = {line for line in plain.warnings - ours.warnings if line.startswith(str(case.path)) and "#200" not in line}
    if lost and "--prune" not in os.environ.get("HDPP_FLAGS", "").split():
        raise accept.Failed("lost warning: " + min(lost))


def timed(launcher: list[str], case: accept.Case, *flags: str | Path) -> Times:
    def now() -> Times:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Times(time.perf_counter(), used.ru_utime + used.ru_stime)

    start = now()
    build(launcher, case, *flags)
    with contextlib.suppress(ChildProcessError):  # That is how the last one ends.
        while True:
            os.wait()
    end = now()
    return Times(end.wall - start.wall, end.cpu - start.cpu)


def ratios(rounds: list[tuple[Times, Times]]) -> Times:
    return Times(*(median(ours[kind] / plain[kind] for plain, ours in rounds) for kind in range(2)))


def bench(case: accept.Case, options: argparse.Namespace, out: Path) -> None:
    """Times edits and rebuilds. Each round compiles a copy with a new text, so no whole-file cache can answer."""
    def both(text: str) -> tuple[Times, Times]:
        (out / case.path.name).write_text(text)
        edited = accept.Case(out / case.path.name)
        flags = ("-I", case.path.parent, "-o", out / "unit.o")
        return timed([], edited, *flags), timed([options.hdpp], edited, *flags)

    os.environ["HDPP_CACHE"] = str(out / "cache")
    text, turns = case.path.read_text(), range(options.rounds)
    first = [both(text)]
    last_line = [both(f"{text}\nint edit_{turn};\n") for turn in turns]
    kernel = [both(KERNEL_BODY.sub(rf'\g<0> asm volatile("/* edit {turn} */");', text, count=1)) for turn in turns]
    figures = ("{} {:.2f}x (CPU {:.2f}x)".format(name, *ratios(rounds))
               for name, rounds in (("last line", last_line), ("kernel", kernel), ("first build", first)))
    print(f"{case.path.name}: plain {median(plain.wall for plain, _ in last_line):.2f} s;", "; ".join(figures), flush=True)


def bench_infer(cases: list[accept.Case], options: argparse.Namespace) -> None:
    """Times `--infer` on each case against plain nvcc on the same file with no device code."""
    each = []
    with tempfile.TemporaryDirectory() as out:
        flags = ("-o", Path(out) / "unit.o")
        for case in cases:
            launcher = [options.hdpp, *case.words("hdpp")]
            timed(launcher, case, *flags)  # It fills the cache.
            each.append(ratios([(timed([], case, HOST_ONLY, *flags), timed(launcher, case, *flags))]))
    wall, cpu = (geometric_mean(own) for own in zip(*each))
    print(f"--infer on {len(each)} cases: {wall:.2f}x (CPU {cpu:.2f}x)")


def corpus(store: Path) -> list[accept.Case]:
    """The units of large code bases, and those of Debian's libraries with no device code. All libraries are system headers."""
    libraries = [accept.Case(path) for path in sorted((accept.CASES / "libraries").glob("*.cu"))]
    for case in libraries:
        case.flags.append(HOST_ONLY)
    large = [accept.Case(path) for path in sorted((accept.CASES / "codebases").glob("*.cu"))]
    for case in large:
        case.flags += ["--expt-relaxed-constexpr", *(f"-isystem={folder}" for folder in codebases.fetch_libraries(store.resolve()))]
    return [case for case in large + libraries if case.header.get("plain") != "fails"]


def failure(case: accept.Case, options: argparse.Namespace) -> str:
    case.flags += shlex.split(options.nvcc_flags)
    with tempfile.TemporaryDirectory() as out:
        try:
            (bench if options.bench else compare)(case, options, Path(out))
        except accept.Failed as error:
            print(f"FAIL {case.path.name}: {error}", flush=True)
            return str(error)
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: those in tests/cases/dropin")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--nvcc-flags", default="", help="for example --nvcc-flags=-rdc=true")
    parser.add_argument("--corpus", action="store_true", help="take the units of real libraries, which must be installed")
    parser.add_argument("--store", type=Path, default=Path("target/codebases"), help="where --corpus fetches the large ones to")
    parser.add_argument("--plain", type=Path, help="a folder that keeps plain nvcc's output for later runs")
    parser.add_argument("--bench", action="store_true", help="time edits and first builds")
    parser.add_argument("--bench-infer", action="store_true", help="time the cases of tests/cases/infer")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if options.bench or options.bench_infer:
        # Verification outlives its parent. As a child of this process, it counts towards the CPU time.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    paths = options.files or sorted((accept.CASES / ("infer" if options.bench_infer else "dropin")).glob("*.cu"))
    cases = corpus(options.store) if options.corpus else [accept.Case(path.resolve()) for path in paths]
    if options.bench_infer:
        bench_infer([case for case in cases if case.expect != "rejected"], options)
        return 0
    with ThreadPoolExecutor(1 if options.bench else accept.JOBS) as pool:
        failed = sum(map(bool, pool.map(partial(failure, options=options), cases)))
    print(f"{len(cases) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
