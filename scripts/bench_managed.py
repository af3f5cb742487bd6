#!/usr/bin/env python3
"""Measures `--managed`: its allocator against glibc's, and a launch with ten times the objects in the heap."""
import argparse
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BENCH = ROOT / "tests" / "bench"
SOFTGPU = ROOT / "scripts" / "softgpu" / "run"


def numbers(*command: str | Path) -> list[float]:
    return [float(word) for word in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()]


def ratios(rounds: int, one: list[str | Path], other: list[str | Path]) -> list[float]:
    """For each number that the commands print, the median of the first's over the second's."""
    pairs = [[a / b for a, b in zip(numbers(*one), numbers(*other), strict=True)] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*pairs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "hdpp"))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    flags = ["-std=c++17", "-O2", "-arch=sm_90", "-cudart", "shared"]
    with tempfile.TemporaryDirectory() as folder:
        ours, glibc, launches = (Path(folder, name) for name in ("ours", "glibc", "launches"))
        numbers(options.hdpp, "--managed", "nvcc", *flags, BENCH / "heap.cu", "-o", ours)
        numbers("nvcc", *flags, BENCH / "heap.cu", "-o", glibc)
        numbers(options.hdpp, "--managed", "nvcc", *flags, BENCH / "launches.cu", "-o", launches)
        for kind in ("managed", "mapped"):
            runner: list[str | Path] = ["env", f"HDPP_MEMORY={kind}", f"SOFTGPU_CACHE={folder}", SOFTGPU]
            for threads in ("1", "4"):
                time, memory = ratios(options.rounds, [*runner, ours, threads], [*runner, glibc, threads])
                print(f"{kind}, threads: {threads}: {time:.2f}x glibc's time, {memory:.2f}x its peak memory")
            [time] = ratios(options.rounds, [*runner, launches, "1000000"], [*runner, launches, "100000"])
            print(f"{kind}: a launch with 1,000,000 objects takes {time:.2f}x the time of one with 100,000")


if __name__ == "__main__":
    main()
