"""Compares the callees that `hdpp calls` resolves with the calls in clang's unoptimized IR of the same unit.

A call is the line of its site and the line of the callee's definition. clang's wrappers of the toolkit and the standard
library are left out, as the two compilers read different text there.
"""
import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

Place = tuple[str, int]
Calls = dict[Place, set[Place]]
WRAPPER = re.compile(r"/lib/clang/")
STANDARD_LIBRARY = re.compile(r"/include/([\w-]+/)?c\+\+/")
DEFINITION = re.compile(r"^define [^\n]*? @([\w.$]+)\([^\n]* !dbg !(\d+)[^\n]*\n(.*?)^}$", re.M | re.S)
CALL = re.compile(r"\b(?:call|invoke) [^@\n]*@([\w.$]+)\(.*(?:\n +to label.*)?!dbg !(\d+)")
DESTRUCTOR = re.compile(r"D[012](B\w+)?Ev$")


class Rejected(Exception):
    """clang does not compile this side of the unit."""


def output(command: list[str], failure: type[Exception] = RuntimeError) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise failure(next((line for line in result.stderr.splitlines() if "error" in line), result.stderr))
    return result.stdout


def emitted(clang: list[str], side: str) -> Calls:
    ir = output([*clang, f"--cuda-{side}-only", "-w", "-S", "-emit-llvm", "-O0", "-gline-tables-only",
                 "-Xclang", "-disable-llvm-passes", "-o", "-"], Rejected)
    nodes = dict(re.findall(r"^!(\d+) = (?:distinct )?(!DI.*)$", ir, re.M))

    def field(node: str, name: str) -> str:
        match = re.search(rf'\b{name}: [!"]?([^",)]*)', nodes[node])
        return match[1] if match else ""

    def place(node: str) -> Place:
        file = field(node, "file") or field(field(node, "scope"), "file")
        return os.path.realpath(Path(field(file, "directory"), field(file, "filename"))), int(field(node, "line") or 0)

    written = {name: (place(node), body) for name, node, body in DEFINITION.findall(ir)
               if "Artificial" not in nodes[node] and "__device_stub__" not in name}
    calls = defaultdict(set)
    for caller, (_, body) in written.items():
        for callee, node in CALL.findall(body):
            # Neither a destructor's call nor the step from a complete to a base constructor stands in the source.
            forwards = callee != caller and callee.replace("C2", "C1") == caller.replace("C2", "C1")
            if callee in written and not DESTRUCTOR.search(callee) and not forwards:
                calls[place(node)].add(written[callee][0])
    return calls


def compare(clang: list[str], calls: list[str], side: str, toolkit: Path) -> list[tuple[str, Place, Place]]:
    """The verdict on each call that clang emits, with its site and callee. Those of the toolkit under `toolkit` are left out."""
    def is_comparable(place: Place) -> bool:
        return not WRAPPER.search(place[0]) and toolkit not in Path(place[0]).parents

    resolved: Calls = defaultdict(set)
    undecided = set()
    for call in map(json.loads, output([*calls, "--side", side, "--format", "json"]).splitlines()):
        site, callee = (os.path.realpath(call["file"]), call["line"]), call["callee"]
        if not callee:
            undecided.add(site)
        elif callee["file"]:
            resolved[site].add((os.path.realpath(callee["file"]), callee["line"]))
    verdicts = []
    for site, callees in sorted(emitted(clang, side).items()):
        if is_comparable(site) and not STANDARD_LIBRARY.search(site[0]):
            others = any(map(is_comparable, resolved[site] - callees))
            failure = "undecided" if site in undecided else "wrong" if others else "missing"
            verdicts += [("same" if callee in resolved[site] else failure, site, callee)
                         for callee in sorted(callees) if is_comparable(callee)]
    return verdicts
