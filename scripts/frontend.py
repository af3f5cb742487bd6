#!/usr/bin/env python3
"""Times hdpp's front end on the Thrust unit, as a ratio to `clang -fsyntax-only` for both sides in the same round."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

UNIT = Path(__file__).resolve().parent.parent / "tests/cases/dropin/thrust.cu"


def measure(command: list[str], cache: str) -> tuple[float, float]:
    """The wall time in seconds and the peak memory in MiB."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(command, stdout=quiet, stderr=quiet, env={**os.environ, "HDPP_CACHE": cache})
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def line_with(path: Path, text: str) -> str:
    lines = path.read_text().splitlines()
    return f"{path}:{next(number for number, line in enumerate(lines, 1) if text in line)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--clang", default="clang++")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    root = Path(shutil.which("nvcc") or sys.exit("nvcc is not on PATH")).resolve().parent.parent
    toolkit = next(root.glob("targets/*"), root)
    cccl = toolkit / "include/cccl"
    peer = [options.clang, "-fsyntax-only", "-w", "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}"]
    peer += ["-isystem", str(cccl), str(UNIT)]
    in_template = line_with(cccl / "thrust/detail/sort.inl", "return thrust::sort(select_system(system), first, last)")
    jobs = {
        "explain, a line of the file": ["explain", line_with(UNIT, "thrust::sort(")],
        "explain, a line of a template": ["explain", in_template, "--in", str(UNIT)],
        "check": ["check", "--rules", "build", str(UNIT)],
    }
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in jobs}
    seconds = []
    for _ in range(options.rounds):
        seconds.append(measure(peer, "off")[0])
        for name, arguments in jobs.items():
            own, memory = measure([options.hdpp, *arguments, "-arch=sm_90", "--extended-lambda"], "off")
            results[name].append((own / seconds[-1], memory))
    print(f"clang: {statistics.median(seconds):.2f} s")
    for name, rounds in results.items():
        ratios, memories = zip(*rounds, strict=True)
        print(f"{name}: {statistics.median(ratios):.2f}x, {max(memories):.0f} MiB")


if __name__ == "__main__":
    main()
