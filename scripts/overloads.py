#!/usr/bin/env python3
"""Compares hdpp's overload resolution with clang's on random overload sets, on both sides.

A case is a namespace with a few overloads and one call. Each of them has a line to itself, so an answer is a line.
Nothing else uses the overloads, so the one that clang's tree marks as referenced is the one that it chose. A case
is left out if clang reports an error that does not come from resolution, such as a narrowing conversion.
"""
import argparse
import bisect
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

SIDES = ("host", "device")
STANDARD = "-std=c++20"
BATCH = 100
FLAGS: list[list[str]] = [[], ["-fgpu-exclude-wrong-side-overloads"], [], ["-fno-cuda-host-device-constexpr"]]
ILL_FORMED, BUILTIN = "ill-formed", "builtin"

PRELUDE = """\
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
namespace std {
template <class T> class initializer_list { const T *first; decltype(sizeof 0) length; };
}
template <bool> struct enable_if {};
template <> struct enable_if<true> { using type = int; };
template <class T> concept Small = sizeof(T) <= 4;
template <class T> concept Tiny = Small<T> && sizeof(T) <= 2;
template <class T> concept Indirect = requires(T t) { *t; };
enum Plain { plain };
enum Narrow : short { narrow };
enum class Scoped { one };
struct Base {};
struct Middle : Base {};
struct Derived : Middle {};
struct Pair { int first, second; };
struct FromInt { __host__ __device__ FromInt(int); };
struct HostFromInt { __host__ HostFromInt(int); };
struct DeviceFromInt { __device__ DeviceFromInt(int); };
struct FromBase { __host__ __device__ FromBase(const Base &); };
struct ToInt { __host__ __device__ operator int() const; };
struct ToEither { __host__ operator int() const; __device__ operator double() const; };
struct ToPointer { __host__ __device__ operator Derived *() const; };
""".splitlines()


@dataclass(frozen=True)
class Family:
    """Arguments, and parameter types that most of them convert to. `@` is a variable of the type before the colon."""

    arguments: list[str]
    parameters: list[str]


def family(arguments: str, parameters: str) -> Family:
    return Family(re.split(r"\s*\|\s*", arguments.strip()), re.split(r"\s*\|\s*", parameters.strip()))


NUMBERS = "int | long | unsigned | short | char | bool | float | double | const int & | const long & | int && | double &&"
FAMILIES = [
    family(
        "1 | 0 | 1u | 1L | 'c' | true | 1.0 | 1.0f | short:@ | long:@ | float:@ | unsigned char:@",
        f"{NUMBERS} | long long | FromInt | const FromInt & | HostFromInt | DeviceFromInt",
    ),
    family(
        "int:@ | const int:@ | volatile int &:@ | int:static_cast<int &&>(@) | const int:static_cast<const int &&>(@)",
        "int | int & | const int & | int && | const int && | const volatile int & | long | const long & | FromInt",
    ),
    family("plain | narrow | Plain:@ | Narrow:@", f"{NUMBERS} | Plain | Narrow | const Plain &"),
    family("Scoped::one | Scoped:@", "Scoped | const Scoped & | Scoped && | Scoped & | int"),
    family(
        "int *:@ | const int *:@ | int:&@ | nullptr | 0 | int (&)[2]:@",
        "int * | const int * | const volatile int * | void * | const void * | bool | int *const & | decltype(nullptr)",
    ),
    family(
        "Derived *:@ | const Derived *:@ | Middle *:@ | Derived:&@ | ToPointer:@",
        "Derived * | Middle * | Base * | const Derived * | const Middle * | const Base * | void * | const void * | bool",
    ),
    family(
        "Derived:@ | const Derived:@ | Middle:@ | Derived() | Derived:static_cast<Derived &&>(@)",
        """Derived | Middle | Base | Derived & | Base & | const Derived & | const Middle & | const Base & | Middle && | Base &&
        | FromBase""",
    ),
    family("ToInt:@ | ToInt() | ToEither:@", f"{NUMBERS} | ToInt | const ToInt & | const ToEither &"),
    family(
        "{} | {1} | {1, 2} | {'a', 'b'}",
        """std::initializer_list<int> | std::initializer_list<long> | std::initializer_list<FromInt> | Pair | const Pair & | int | long
        | FromInt | const int (&)[2] | const long (&)[3]""",
    ),
]
DEDUCED = ["T", "T", "T &", "T &&", "const T &", "T *", "const T *", "std::initializer_list<T>"]
HEADS = ["class T"] * 5 + ["Small T", "Tiny T", "Indirect T"]
HEADS += [f"class T, typename enable_if<{test}>::type = 0" for test in ("(sizeof(T) > 4)", "__is_class(T)", "!__is_class(T)")]
HD = "__host__ __device__"
OBJECTS = ["S &:@", "S &:@", "const S &:@", "S &:static_cast<S &&>(@)", "const S &:static_cast<const S &&>(@)"]


@dataclass(frozen=True)
class Signature:
    """What tells overloads apart. `text` is the declaration, with `@` where a default argument may stand."""

    head: str
    text: str


@dataclass
class Case:
    form: str
    lines: list[str] = field(default_factory=list)
    # Indices into `lines`.
    overloads: list[int] = field(default_factory=list)
    call: int = 0
    # By side: the index of the chosen overload's line, ILL_FORMED or BUILTIN.
    expected: dict[str, int | str] = field(default_factory=dict)


class Generator:
    """Writes one case."""

    def __init__(self, random: Random) -> None:
        self.random = random
        forms = [self.free, self.free, self.free, self.qualified, self.member, self.member]
        forms += [self.operator, self.operator, self.constructor, self.constructor, self.conversion]
        self.form = random.choice(forms)
        self.case = Case(self.form.__name__)
        self.variables: list[str] = []
        self.families = random.choices(FAMILIES, k=random.choice([1, 1, 1, 2]))
        self.has_ref_qualifiers = self.chance(0.3)

    def generate(self) -> Case:
        self.form()
        return self.case

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def free(self) -> None:
        self.overloads(lambda: self.function("void f"))
        self.caller(f"f({self.arguments()});")

    def qualified(self) -> None:
        self.case.lines.append("namespace inner {")
        self.overloads(lambda: self.function("void f"))
        self.case.lines.append("}")
        self.caller(f"inner::f({self.arguments()});")

    def member(self) -> None:
        name, access = self.random.choice([("f", ".f"), ("f", ".f"), ("operator()", "")])
        self.case.lines.append("struct S {")
        self.overloads(lambda: self.function(f"void {name}", self.qualifiers()))
        self.case.lines.append("};")
        self.caller(f"{self.expression(self.random.choice(OBJECTS))}{access}({self.arguments()});")

    def operator(self) -> None:
        symbol = self.random.choice(["+", "*", "<", "==", "<<"])
        operand = self.random.choice(FAMILIES[:-1])

        def signature(first: str, qualifiers: str) -> Signature:
            head, parameter = self.parameter(operand, self.chance(0.25))
            return Signature(head, f"bool operator{symbol}({first}{parameter}){qualifiers}")

        count = self.count()
        members = self.random.randint(0, count)
        # With a conversion, the built-in operators compete.
        self.case.lines.append("struct S {" + (f" {HD} operator int() const;" if self.chance(0.4) else ""))
        self.overloads(lambda: signature("", self.qualifiers()), members)
        self.case.lines.append("};")
        self.overloads(lambda: signature(self.random.choice(["const S &, ", "const S &, ", "S &, ", "S &&, "]), ""), count - members)
        left, right = (self.expression(self.random.choice(choices)) for choices in (OBJECTS, operand.arguments))
        self.caller(f"{left} {symbol} {right};")

    def constructor(self) -> None:
        self.case.lines.append("struct S {")
        self.overloads(lambda: self.function("S"), may_be_explicit=True)
        self.case.lines.append("};")
        arguments = self.arguments()
        copied = f"S s = {arguments};" if len(self.families) == 1 else f"S s = {{{arguments}}};"
        self.caller(self.random.choice([f"S s({arguments});", f"S s({arguments});", f"S s{{{arguments}}};", copied]), is_literal=False)

    def conversion(self) -> None:
        types = self.random.choice(
            [
                ["int", "long", "short", "double", "float", "bool", "Plain"],
                ["int", "int &", "const int &", "int &&", "long"],
                ["Derived *", "Middle *", "Base *", "const Base *", "void *", "bool"],
                ["Derived &", "Middle &", "const Base &", "Base &", "Base", "Derived"],
            ]
        )

        def signature() -> Signature:
            head, results = ("class T", ["T", "T", "T *", "T &"]) if self.chance(0.2) else ("", types)
            return Signature(head, f"operator {self.random.choice(results)}(){self.qualifiers()}")

        self.case.lines.append("struct S {")
        self.overloads(signature, may_be_explicit=True)
        self.case.lines.append("};")
        source, target = self.expression(self.random.choice(OBJECTS)), self.random.choice(types)
        self.caller(self.random.choice([f"{target} x = {source};", f"{target} x({source});"]))

    def count(self) -> int:
        return self.random.choice([1, 2, 2, 3, 3, 3, 4, 4, 5])

    def qualifiers(self) -> str:
        if self.has_ref_qualifiers:
            return self.random.choice([" &", " const &", " const &", " &&", " const &&"])
        return self.random.choice(["", " const", " const"])

    def parameter(self, wanted: Family, is_deduced: bool) -> tuple[str, str]:
        """A template head, which may be empty, and a type."""
        if is_deduced:
            return self.random.choice(HEADS), self.random.choice(DEDUCED)
        return "", self.random.choice((wanted if self.chance(0.95) else self.random.choice(FAMILIES)).parameters)

    def function(self, name: str, qualifiers: str = "") -> Signature:
        deduced = self.random.randrange(len(self.families)) if self.chance(0.3) else None
        heads, parameters = map(list, zip(*(self.parameter(wanted, index == deduced) for index, wanted in enumerate(self.families))))
        if self.chance(0.06):
            parameters[-1:] = ["..."] if deduced is None else [parameters[-1], "..."]
        elif self.chance(0.08) and deduced is None:
            heads, parameters[-1] = ["class... Ts"], self.random.choice(["Ts...", "Ts &&...", "const Ts &..."])
        elif self.chance(0.1):
            parameters.append("int@")
        return Signature("".join(heads), f"{name}({', '.join(parameters)}){qualifiers}")

    def overloads(self, make: Callable[[], Signature], count: int | None = None, may_be_explicit: bool = False) -> None:
        """Declares up to `count` functions. Only a host function and its device twin share a signature."""
        left = self.count() if count is None else count
        seen = set()
        for _ in range(4 * left):
            signature = make()
            if left == 0 or (key := (signature.head, signature.text.replace("@", ""))) in seen:
                continue
            seen.add(key)
            if left >= 2 and self.chance(0.25):
                targets = self.random.sample(["__host__", "__device__"], 2)
            else:
                targets = [self.random.choice(["", "__host__", "__device__", "__device__", HD, HD, "constexpr"])]
            for target in targets:
                specifiers = [f"template <{signature.head}>" if signature.head else "", target]
                specifiers.append("explicit" if may_be_explicit and self.chance(0.12) else "")
                text = " ".join([*filter(None, specifiers), signature.text.replace("@", " = 0")])
                text += " = delete;" if self.chance(0.05) else ";"
                self.case.overloads.append(self.add([f"  {text}"], in_region=len(targets) == 1 and self.chance(0.12)))
            left -= len(targets)

    def add(self, lines: list[str], in_region: bool) -> int:
        """Gives the index of the first of the lines."""
        if in_region:
            self.pragma("begin")
        first = len(self.case.lines)
        self.case.lines += lines
        if in_region:
            self.pragma("end")
        return first

    def pragma(self, argument: str) -> None:
        # clang reads past `= delete;` before it declares a free function, so a pragma there would act on it.
        if self.case.lines and self.case.lines[-1].endswith("= delete;"):
            self.case.lines.append("  ;")
        self.case.lines.append(f"#pragma clang force_cuda_host_device {argument}")

    def expression(self, argument: str) -> str:
        """Declares the argument's variable, if it has one, as a parameter of the caller."""
        if "@" not in argument:
            return argument
        declared, expression = argument.split(":", 1)
        name = "abc"[len(self.variables)]
        self.variables.append(declared.replace("(&)", f"(&{name})") if "(&)" in declared else f"{declared} {name}")
        return expression.replace("@", name)

    def arguments(self) -> str:
        return ", ".join(self.expression(self.random.choice(wanted.arguments)) for wanted in self.families)

    def caller(self, statement: str, is_literal: bool = True) -> None:
        target = self.random.choice(["", "__device__", HD, HD, "region", "constexpr" if is_literal else "region", "__global__"])
        specifiers = {"region": "inline", "constexpr": target, "__global__": target}.get(target, f"{target} inline".strip())
        lines = [f"{specifiers} void caller({', '.join(self.variables)}) {{", f"  {statement}", "}"]
        self.case.call = self.add(lines, in_region=target == "region") + 1


class Batch:
    """A file of cases."""

    def __init__(self, cases: list[Case], flags: list[str]) -> None:
        self.cases, self.flags = cases, flags
        self.lines = [f"// flags: {' '.join([STANDARD, *flags])}", *PRELUDE]
        # The number of each case's first line.
        self.starts = []
        for number, case in enumerate(cases):
            self.lines += ["", f"namespace case{number} {{"]
            self.starts.append(len(self.lines) + 1)
            self.lines += [*case.lines, "}"]
            if case.expected:
                self.lines[self.starts[-1] + case.call - 1] += "  //" + "".join(f" {side}: {self.expected(number, side)}" for side in SIDES)

    def expected(self, number: int, side: str) -> str:
        answer = self.cases[number].expected[side]
        return answer if isinstance(answer, str) else str(self.starts[number] + answer)

    def write(self, path: Path) -> None:
        path.write_text("\n".join(self.lines) + "\n")


FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"}
DIAGNOSTIC = re.compile(r"^.+?:(\d+):\d+: (error|note): (.*)", re.M)
WRONG_SIDE = re.compile(r"reference to __\w+__ function")
UNRESOLVED = re.compile(
    r"no matching|no viable|invalid operands|deleted|(call to|use of overloaded operator) .* is ambiguous|too (many|few) arguments"
)
# Elsewhere these can be about an argument of the function that was chosen.
UNCONVERTED = re.compile(r"is ambiguous|cannot bind|could not bind|cannot initialize")


def referenced_offsets(node: dict[str, Any]) -> Iterator[int]:
    is_referenced = node.get("isUsed") or node.get("isReferenced")
    if is_referenced and node["kind"] in FUNCTIONS and "offset" in node["loc"]:
        yield node["loc"]["offset"]
    for child in node.get("inner", []):
        yield from referenced_offsets(child)


def ask_clang(clang: str, batch: Batch, path: Path, side: str) -> None:
    """Fills in the cases' answers for one side, where they are clear."""
    command = [clang, "-x", "cuda", "-nocudainc", "-nocudalib", f"--cuda-{side}-only", STANDARD, "-fsyntax-only", "-w"]
    command += ["-Wno-invalid-constexpr", "-ferror-limit=0", "-fno-caret-diagnostics", str(path)]
    # Given to the driver, -fgpu-exclude-wrong-side-overloads would also defer the errors of resolution.
    command += [word for flag in [*batch.flags, "-ast-dump=json"] for word in ("-Xclang", flag)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode not in (0, 1) or not result.stdout:
        sys.exit(f"{clang} failed:\n{result.stderr[-2000:]}")
    ends = list(itertools.accumulate(len(line) + 1 for line in batch.lines))
    chosen = {bisect.bisect_right(ends, offset) + 1 for offset in referenced_offsets(json.loads(result.stdout))}
    calls = {start + case.call for case, start in zip(batch.cases, batch.starts)}
    errors: dict[int, list[str]] = {line: [] for line in calls}
    last = ""
    for line, severity, message in DIAGNOSTIC.findall(result.stderr):
        if severity == "error":
            if int(line) not in calls:
                sys.exit(f"a generated declaration is invalid: {message}\n{batch.lines[int(line) - 1]}")
            errors[int(line)].append(last := message)
        elif WRONG_SIDE.match(last) and message.endswith("declared here"):
            chosen.add(int(line))
    for case, start in zip(batch.cases, batch.starts):
        reported = errors[start + case.call]
        failures = [message for message in reported if not WRONG_SIDE.match(message)]
        winners = [index for index in case.overloads if start + index in chosen]
        if failures:
            if UNRESOLVED.search(failures[0]) or (case.form == "conversion" and not winners and UNCONVERTED.search(failures[0])):
                case.expected[side] = ILL_FORMED
        elif reported and len(case.overloads) == 1:
            continue  # clang stops at a lone function of the wrong side, and never looks at the arguments.
        elif len(winners) == 1:
            case.expected[side] = winners[0]
        elif not winners and not reported and case.form == "operator":
            case.expected[side] = BUILTIN


def ask_hdpp(hdpp: str, batch: Batch, path: Path, side: str) -> list[str]:
    command = [hdpp, "calls", "-nocudainc", STANDARD, *batch.flags, str(path), "--side", side, "--format", "json"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode not in (0, 1) or not result.stdout:
        sys.exit(f"{hdpp} failed:\n{result.stderr[-2000:]}")
    entries = [json.loads(line) for line in result.stdout.splitlines()]
    answers = []
    for case, start in zip(batch.cases, batch.starts):
        own = [entry for entry in entries if entry["line"] == start + case.call]
        failures = sorted({entry["verdict"] for entry in own} - {"resolved"})
        callees = {entry["callee"]["line"] for entry in own if entry["callee"]} & {start + index for index in case.overloads}
        answers.append(failures[-1] if failures else " and ".join(map(str, sorted(callees))) or BUILTIN)
    return answers


def batches(clang: str, count: int, seed: int, scratch: Path) -> Iterator[Batch]:
    """Files of `count` cases in all, each with clang's answers."""
    random = Random(seed)
    for flags, done in zip(itertools.cycle(FLAGS), range(0, count, BATCH)):
        wanted = min(BATCH, count - done)
        cases: list[Case] = []
        while len(cases) < wanted:
            trial = Batch([Generator(random).generate() for _ in range(2 * wanted)], flags)
            trial.write(scratch)
            for side in SIDES:
                ask_clang(clang, trial, scratch, side)
            clear = (case for case in trial.cases if len(case.expected) == len(SIDES))
            # Calls that fail on both sides come easily and show little.
            cases += (case for case in clear if set(case.expected.values()) != {ILL_FORMED} or random.random() < 0.4)
        yield Batch(cases[:wanted], flags)


def disagreements(hdpp: str, batch: Batch, path: Path) -> int:
    """Prints the cases on which hdpp differs from clang, and counts them."""
    batch.write(path)
    answers = {side: ask_hdpp(hdpp, batch, path, side) for side in SIDES}
    count = 0
    for number, (case, start) in enumerate(zip(batch.cases, batch.starts)):
        if wrong := [side for side in SIDES if answers[side][number] != batch.expected(number, side)]:
            count += 1
            for side in wrong:
                print(" ".join([f"{side} side", *batch.flags]) + f": clang {batch.expected(number, side)}, hdpp {answers[side][number]}")
            print("".join(f"{line:5}  {batch.lines[line - 1]}\n" for line in range(start, start + len(case.lines))))
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--clang", default="clang++-22")
    parser.add_argument("--hdpp", default="target/release/hdpp")
    parser.add_argument("--record", type=Path, metavar="DIR", help="write the cases and clang's answers there, and compare nothing")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    wrong = 0
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory) / "cases.cu"
        for number, batch in enumerate(batches(options.clang, options.cases, options.seed, scratch), 1):
            tally.update(answer if isinstance(answer, str) else "resolved" for case in batch.cases for answer in case.expected.values())
            if options.record:
                options.record.mkdir(parents=True, exist_ok=True)
                batch.write(options.record / f"random_{number}.cu")
            else:
                wrong += disagreements(options.hdpp, batch, scratch)
    answers = ", ".join(f"{count} {answer}" for answer, count in tally.most_common())
    print(f"{options.cases} cases on two sides ({answers})" + ("" if options.record else f": hdpp differs on {wrong}"))
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
