"""Generates C++17 programs that cross constructs with positions, builds them with hdpp, and runs them on the software GPU.

Each function must give the same values in a kernel as on the host, or be refused for a true reason. It counts once in each mode.
With --loops it generates kernel loops, which must give their serial results.
With --unused it generates libraries whose unused declarations matter, which must build to what plain nvcc makes of them.
The same --seed with --only CONSTRUCT,POSITION gives a function again. HDPP names the binary.
"""
import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import loops
import unused
from constructs import CONSTRUCTS
from positions import POSITIONS
from program import SEEDS, Function, Program, functions

SOFTGPU = Path(__file__).resolve().parent.parent / "softgpu" / "run"
DROPIN = Path(__file__).resolve().parent.parent / "dropin.py"
MODES = {"region": [], "infer": ["--infer"]}
SANITIZED = ["g++", "-std=c++17", "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-x", "c++"]
PER_FILE = 75
LOOPS_PER_FILE = 20
# Few, since one declaration that stays can keep another that pruning would wrongly take.
UNUSED_PER_FILE = 4
BUILD_MEMORY = 4 << 30
ERROR = re.compile(r"\b(?:error|fatal)\b(?: #[\w-]+)? *:", re.I)
MESSAGE = re.compile(r"(?im)^(?=\S.*\b(?:error|fatal|warning)\b(?: #[\w-]+)? *:)")
# The refusals that are true, by the construct and the words of the error.
REFUSALS = {
    "cleanup-for": "nvcc ignores `cleanup` on the device",
    "range-empty": "the second constant in a case range must be larger",  # From nvcc's host pass.
}

Failures = dict[Function, str]
Values = dict[Function, list[tuple[str, str]]]


def run(command: list, size: int, *limits: str) -> subprocess.CompletedProcess:
    """A wrong edit can make a compiler or a kernel spin, so each process gets several times the CPU time that it needs."""
    limited = ["prlimit", "--core=0", f"--cpu={20 + 2 * size}", *limits, *map(str, command)]
    return subprocess.run(limited, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")


def summary(said: str) -> str:
    lines = said.strip().splitlines() or [""]
    return next((line for line in lines if ERROR.search(line)), lines[0])[:300]


def culprits(program: Program, source: Path, said: str) -> Failures:
    """For each error, the first function that it or its notes name, by a line or a suffix."""
    by_number = {owner.number: owner for owner in program.owners.values()}
    found: Failures = {}
    for message in MESSAGE.split(said):
        if ERROR.search(message.partition("\n")[0]):
            marks = re.findall(rf"{re.escape(source.name)}[:(](\d+)|_f(\d+)\b", message)
            owners = (program.owners.get(int(line)) if line else by_number.get(int(number)) for line, number in marks)
            if owner := next(filter(None, owners), None):
                found.setdefault(owner, "build failed: " + summary(message).replace(f"{source.parent}/", ""))
    return found


class Batch:
    """The functions of one file, under one compiler. Those that fail are set aside, so that the rest still run."""

    def __init__(self, stem: Path, compiler: list, runner: list, in_region: bool) -> None:
        self.stem, self.compiler, self.runner, self.in_region = stem, compiler, runner, in_region
        self.builds = 0
        self.failures: Failures = {}
        self.values: Values = {}

    def build(self, members: list[Function]) -> tuple[Program, Path, str | None]:
        """The program, its source file, and what the compiler said if it failed."""
        self.builds += 1
        binary = Path(f"{self.stem}-{self.builds}")
        program, source = Program(members, self.in_region), binary.with_suffix(".cu")
        source.write_text(program.text())
        command = [*self.compiler, source, "-o", binary]
        result = run(command, len(members), f"--data={BUILD_MEMORY}")
        said = result.stderr + result.stdout
        binary.with_suffix(".log").write_text(f"{shlex.join(map(str, command))}\n{said}")
        return program, source, said if result.returncode else None

    def test(self, members: list[Function]) -> None:
        if not members:
            return
        program, source, said = self.build(members)
        if said is None:
            self.execute(members, source.with_suffix(""))
        elif found := culprits(program, source, said):
            self.failures |= found
            self.test([member for member in members if member not in found])
        elif len(members) == 1 or self.builds == 1 and self.build([])[2] is not None:
            # Halving is of no use if a program with no function fails too.
            self.failures |= dict.fromkeys(members, f"build of {source.name} failed: {summary(said)}")
        else:
            self.test(members[: len(members) // 2])
            self.test(members[len(members) // 2 :])

    def execute(self, members: list[Function], binary: Path) -> None:
        """A fault ends the program, which then starts again after that function."""
        while members:
            result = run([*self.runner, binary, *(member.number for member in members)], len(members))
            rows = [line.split()[1:] for line in result.stdout.splitlines()]
            for member, row in zip(members, rows):
                self.values[member] = pairs = list(zip(row[::2], row[1::2], strict=True))
                for seed, (host, device) in zip(SEEDS, pairs, strict=True):
                    if host != device:
                        self.failures.setdefault(member, f"{binary.name}.cu, seed {seed}: host {host}, device {device}")
            if result.returncode or len(rows) < len(members):
                # A failure at exit, such as a leak, has no one function to blame.
                for member in members[len(rows) : len(rows) + 1] or members:
                    self.failures[member] = f"{binary.name}.cu exited {result.returncode}: {summary(result.stderr)}"
            members = members[len(rows) + 1 :]


def through_hdpp(members: list[Function], mode: str, stem: Path, options: argparse.Namespace) -> Failures:
    flags = shlex.split(options.nvcc_flags)
    standard = [] if any(flag.startswith(("-std", "--std")) for flag in flags) else ["-std=c++17"]
    compiler = [options.hdpp, *MODES[mode], "nvcc", "-arch=sm_90", "-cudart", "shared", *standard, *flags]
    batch = Batch(stem, compiler, [SOFTGPU], mode == "region")
    batch.test(members)
    return batch.failures


def sanitized(members: list[Function], _: str, stem: Path, options: argparse.Namespace) -> Failures:
    standard = [flag for flag in shlex.split(options.nvcc_flags) if flag.startswith("-std=")]
    plain, optimised = (Batch(Path(f"{stem}{level}"), [*SANITIZED, *standard, level], [], False) for level in ("-O0", "-O2"))
    plain.test(members)
    optimised.test(members)
    differing = {member: "-O0 and -O2 disagree" for member in members if plain.values.get(member) != optimised.values.get(member)}
    return differing | optimised.failures | plain.failures


def failed_loops(numbers: range, folder: Path, options: argparse.Namespace) -> list[str]:
    binary = folder / f"loops-{numbers[0]}"
    source = binary.with_suffix(".cu")
    source.write_text(loops.program(options.seed, numbers))
    flags = ["-arch=sm_90", "-cudart", "shared", "-std=c++17", *shlex.split(options.nvcc_flags)]
    result = run([options.hdpp, "nvcc", *flags, source, "-o", binary], len(numbers))
    result = result if result.returncode else run([SOFTGPU, binary], len(numbers))
    why = summary(result.stderr) if result.returncode else "its result is not the serial one"
    return [f"FAIL {source.name}, kernel{number}: {why}" for number in numbers if str(number) not in result.stdout.split()]


def test_loops(options: argparse.Namespace, folder: Path, pool: ThreadPoolExecutor) -> int:
    files = [range(first, min(first + LOOPS_PER_FILE, options.loops)) for first in range(0, options.loops, LOOPS_PER_FILE)]
    failures = [line for lines in pool.map(lambda numbers: failed_loops(numbers, folder, options), files) for line in lines]
    print(*failures, f"{options.loops - len(failures)} passed, {len(failures)} failed", sep="\n")
    return int(bool(failures))


def test_unused(options: argparse.Namespace, folder: Path) -> int:
    sources = []
    for first in range(1, options.unused + 1, UNUSED_PER_FILE):
        library, user = unused.program(options.seed, range(first, min(first + UNUSED_PER_FILE, options.unused + 1)))
        (folder / f"unused{first}.h").write_text(library)
        sources.append(folder / f"unused{first}.cu")
        sources[-1].write_text(user.replace("library.h", f"unused{first}.h"))
    flags = f"--nvcc-flags=--extended-lambda {options.nvcc_flags}"
    command: list = [sys.executable, DROPIN, "--hdpp", options.hdpp, "--plain", folder / "plain", flags, *sources]
    return max(subprocess.run(command, env=os.environ | {"HDPP_FLAGS": own}).returncode for own in ("", "--prune"))


def selection(only: str) -> tuple[list[str], list[str]]:
    construct, _, position = only.partition(",")
    family = [name for name in CONSTRUCTS if not construct or name.startswith(construct + "-")]
    return [construct] if construct in CONSTRUCTS else family, [name for name in POSITIONS if position in ("", name)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/generate", description=__doc__,
                                     epilog=f"Constructs: {', '.join(CONSTRUCTS)}. Positions: {', '.join(POSITIONS)}.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--functions", type=int, metavar="N", help="default: one for each pair that --only leaves, or else 150")
    parser.add_argument("--only", default="", metavar="CONSTRUCT[,POSITION]", help="a construct, a family such as range, or nothing")
    parser.add_argument("--loops", type=int, metavar="N", help="generate so many kernel loops, and nothing else")
    parser.add_argument("--unused", type=int, metavar="N", help="generate so many unused declarations, and nothing else")
    parser.add_argument("--mode", choices=MODES, help="default: both")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the programs and the compilers' messages here")
    parser.add_argument("--nvcc-flags", default="", help="for example --nvcc-flags=-std=c++20")
    parser.add_argument("--sanitize", action="store_true", help="test the programs themselves: g++'s sanitizers, at -O0 and -O2")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    constructs, positions = selection(options.only)
    if not constructs or not positions:
        parser.error(f"no such construct or position: {options.only}")
    if options.functions is None:
        options.functions = len(constructs) * len(positions) if options.only else 2 * PER_FILE
    if options.functions < 1:
        parser.error("--functions must be at least 1")
    chosen = list(islice(functions(options.seed, constructs, positions), options.functions))
    files = -(-len(chosen) // PER_FILE)
    modes = ["host"] if options.sanitize else [options.mode] if options.mode else list(MODES)
    test, failed, refused = sanitized if options.sanitize else through_hdpp, 0, 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if options.unused:
            return test_unused(options, folder)
        if options.loops:
            return test_loops(options, folder, pool)
        jobs = [(mode, pool.submit(test, chosen[i::files], mode, folder / f"{mode}-{i}", options)) for i in range(files) for mode in modes]
        for mode, job in jobs:
            for member, why in sorted(job.result().items()):
                if member.construct in REFUSALS and REFUSALS[member.construct] in why:
                    refused += 1
                else:
                    failed += 1
                    print(f"FAIL {mode} {member}: {why}", flush=True)
    print(f"{len(chosen) * len(modes) - failed - refused} passed, {refused} refused for a true reason, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
