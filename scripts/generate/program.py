"""Chooses functions, and writes a program of them.

The program's arguments are the numbers of the functions to run. For each, it prints both sides' values.
"""
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from constructs import CONSTRUCTS
from patterns import Code, filled
from positions import LAUNCHED, POSITIONS, placed

SEEDS = (0, 1, 2, 3, 7, 12, 100, 255, 4096, 65535, 1234567, 0x7FFFFFFF, 0x80000000, 0x9E3779B9, 0xDEADBEEE, 0xFFFFFFFF)
HARNESS = Path(__file__).with_name("harness.h")
HELPERS = """inline u64 mix(u64 hash, u64 value) { return (hash ^ value) * 1099511628211ull + (hash >> 29) + 7; }
__attribute__((noinline)) inline unsigned through(const unsigned &value) { return value; }
inline const unsigned &larger(const unsigned &a, const unsigned &b) { return a < b ? b : a; }
inline u64 sum(const unsigned (&table)[4]) { return mix(mix(table[0], table[1]), mix(table[2], table[3])); }
inline int sign(int x) { return (x > 0) - (x < 0); }
// Inlined, this can send nvcc 13.0's optimiser into an endless loop.
__attribute__((noinline)) inline long offset(const void *at, const void *start) {
  return at ? (const char *)at - (const char *)start : -1;
}"""


class Function(NamedTuple):
    number: int
    construct: str
    position: str
    before: str
    shared: str
    after: str

    def __str__(self) -> str:
        return f"f{self.number} ({self.construct},{self.position})"


def functions(seed: int, constructs: list[str], positions: list[str]) -> Iterator[Function]:
    """Every construct comes once before any comes twice, and so does every pair with a position.

    A function's text depends only on the seed, its pair and how often that has come. So a run with fewer pairs repeats it.
    """
    order = Random(seed)
    constructs, positions = order.sample(constructs, len(constructs)), order.sample(positions, len(positions))
    for number in count():
        turn, at = divmod(number, len(constructs))
        construct, position = constructs[at], positions[(at + turn) % len(positions)]
        yield function(number, construct, position, Random(f"{seed} {construct} {position} {turn // len(positions)}"))


def function(number: int, construct: str, position: str, chance: Random) -> Function:
    pattern, suffix = CONSTRUCTS[construct], f"_f{number}"
    code = Code(*(filled(text, chance, suffix) for text in (pattern if isinstance(pattern, Code) else pattern(chance))))
    shared, after = (placed(filled(text, chance, suffix), code, chance) for text in POSITIONS[position])
    return Function(number, construct, position, code.host, f"{code.shared}\n{shared}", after)


class Program:
    def __init__(self, members: list[Function], in_region: bool) -> None:
        self.lines: list[str] = []
        self.owners: dict[int, Function] = {}  # By line number.
        begin, end = (f"#pragma clang force_cuda_host_device {word}" * in_region for word in ("begin", "end"))
        # A region does not cover the standard library.
        inferred = "#define IF_INFERRED(code) " + ("(void)by" if in_region else "code")
        self.add(HARNESS.read_text(), inferred, begin, HELPERS, end)
        for member in members:
            self.lines.append("")
            self.add(f"// {member}", member.before, begin, member.shared, end, member.after, owner=member)
        called = [member for member in members if member.position != LAUNCHED]
        self.add(begin, "u64 run(int function, unsigned seed) {\n  switch (function) {")
        for member in called:
            self.add(f"    case {member.number}: return run_f{member.number}(seed);", owner=member)
        self.add("  }\n  return 0;\n}", end, f"""KERNEL void run_all(int function, Values *values) {{
  for (int i = 0; i < SEEDS; i++) values->device[i] = run(function, values->seeds[i]);
}}
int main(int argc, char **argv) {{
  for (int argument = 1; argument < argc; argument++) {{
    const int function = atoi(argv[argument]);
    Values values = {{{{{", ".join(f"{seed}u" for seed in SEEDS)}}}}};
    switch (function) {{""")
        for member in members:
            if member.position == LAUNCHED:
                self.add(f"      case {member.number}: launch_f{member.number}(values); break;", owner=member)
        self.add("""      default:
        for (int i = 0; i < SEEDS; i++) values.host[i] = run(function, values.seeds[i]);
        on_device(values, [&](Values *copy) { LAUNCH(run_all, function, copy); });
    }
    report(function, values);
  }
}""")

    def add(self, *texts: str, owner: Function | None = None) -> None:
        for line in (line for text in texts for line in text.strip("\n").splitlines()):
            self.lines.append(line.rstrip())
            if owner:
                self.owners[len(self.lines)] = owner

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"
