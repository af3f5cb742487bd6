#!/usr/bin/env python3
"""Compares kernel loops with handwritten kernels: their hot loops, their registers and the time to build them.

With --gpu it times the kernels instead. It needs nvcc on PATH, and otherwise also cuobjdump and nvdisasm;
HDPP names the hdpp to measure.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "tests/bench/loops.cu"
KERNELS = ("saxpy", "stencil", "dot")
ROUNDS = 9


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def hot_loop(code: list[tuple[int, str]]) -> int:
    """The number of instructions in the shortest loop that loads from global memory."""
    jumps = ((at, re.search(r"\bBRA\b.* 0x([0-9a-f]+)", text)) for at, text in code)
    loops = ([text for at, text in code if int(jump[1], 16) <= at <= end] for end, jump in jumps if jump)
    return min(len(loop) for loop in loops if any(re.search(r"\bLDG?\.E", text) for text in loop))


def kind(code: list[tuple[int, str]]) -> str:
    """Which of the three it is. The name of a loop's kernel does not say."""
    text = " ".join(instruction for _, instruction in code)
    return "dot" if "SHFL" in text else "stencil" if "0.25" in text else "saxpy"


def measure(binary: Path) -> dict[str, tuple[int, int]]:
    """The hot loop and the registers of each kernel."""
    registers = dict(re.findall(r"Function (\S+):\s+REG:(\d+)", output("cuobjdump", "-res-usage", binary)))
    found = {}
    for listing in output("cuobjdump", "-sass", binary).split("Function : ")[1:]:
        code = [(int(at, 16), text) for at, text in re.findall(r"/\*([0-9a-f]{4})\*/\s+(.*?);", listing)]
        found[kind(code)] = (hot_loop(code), int(registers[listing.split()[0]]))
    return found


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    output(*command)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--gpu", action="store_true")
    options = parser.parse_args()
    flags = [f"-arch={options.arch}", str(SOURCE)]
    commands = [[os.environ.get("HDPP", "hdpp"), "nvcc", *flags], ["nvcc", "-DHANDWRITTEN", *flags]]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("loops", "handwritten")]
        builds = list(zip(commands, files, strict=True))
        if options.gpu:
            for command, file in builds:
                output(*command, "-o", file)
            for name, ours, theirs in zip(KERNELS, *(map(float, output(file).split()) for file in files), strict=True):
                print(f"{name}: {ours:.3f} ms against {theirs:.3f} ms, {ours / theirs:.2f}x")
            return
        rounds = [[seconds(*command, "-c", "-o", file) for command, file in builds] for _ in range(ROUNDS)]
        ratio = statistics.median(ours / theirs for ours, theirs in rounds)
        print(f"build: {ratio:.2f}x of {statistics.median(theirs for _, theirs in rounds):.2f} s")
        loops, handwritten = map(measure, files)
        for name in KERNELS:
            (size, registers), (other, others) = loops[name], handwritten[name]
            print(f"{name}: {size} instructions against {other}, {size / other:.2f}x; {registers} registers against {others}")


if __name__ == "__main__":
    main()
