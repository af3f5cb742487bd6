#!/usr/bin/env python3
"""Builds ordinary CUDA files with plain nvcc and with `hdpp nvcc`: the same PTX and no new warning, or the time ratio."""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import accept


def build(launcher: list[str], case: accept.Case, *output: str | Path) -> subprocess.CompletedProcess:
    result = accept.run([*launcher, "nvcc", "-arch=sm_90", *case.flags, case.path, *output])
    if result.returncode:
        raise accept.Failed(f"{'hdpp' if launcher else 'plain'} nvcc failed: {accept.first_line(result.stderr, 'error')}")
    return result


def compare(case: accept.Case, options: argparse.Namespace, out: Path) -> None:
    plain = build([], case, "-ptx", "-o", out / "plain.ptx")
    ours = build([options.hdpp], case, "-ptx", "-o", out / "ours.ptx")
    if (out / "plain.ptx").read_bytes() != (out / "ours.ptx").read_bytes():
        raise accept.Failed("the PTX differs")
    if ours.stderr.count("warning") > plain.stderr.count("warning"):
        raise accept.Failed("new warning: " + accept.first_line(ours.stderr, "warning"))
    build([options.hdpp], case, "-c", "-o", out / "ours.o")


def bench(case: accept.Case, options: argparse.Namespace, out: Path) -> None:
    """Times an edit and a rebuild: each round compiles a copy with a new last line, so no whole-file cache can answer."""
    def seconds(launcher: list[str]) -> float:
        start = time.perf_counter()
        build(launcher, edited, "-I", case.path.parent, "-c", "-o", out / "k.o")
        return time.perf_counter() - start

    os.environ["HDPP_CACHE"] = str(out / "cache")
    rounds = []
    for turn in range(options.rounds + 1):
        (out / case.path.name).write_text(f"{case.path.read_text()}\nint edit_{turn};\n")
        edited = accept.Case(out / case.path.name)
        rounds.append((seconds([]), seconds([options.hdpp])))
    ratio = median(ours / plain for plain, ours in rounds[1:])
    print(f"{case.path.name}: {ratio:.2f}x plain nvcc ({median(plain for plain, _ in rounds[1:]):.2f} s);"
          f" first build {rounds[0][1] / rounds[0][0]:.2f}x", flush=True)
    if ratio > options.at_most:
        raise accept.Failed(f"over {options.at_most}x")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: those in tests/cases/dropin")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--bench", action="store_true")
    parser.add_argument("--at-most", type=float, default=float("inf"), help="the ratio that --bench allows")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    paths, failed = options.files or sorted((accept.CASES / "dropin").glob("*.cu")), 0
    for path in paths:
        with tempfile.TemporaryDirectory() as out:
            try:
                (bench if options.bench else compare)(accept.Case(path.resolve()), options, Path(out))
            except accept.Failed as failure:
                failed += 1
                print(f"FAIL {path.name}: {failure}", flush=True)
    print(f"{len(paths) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
