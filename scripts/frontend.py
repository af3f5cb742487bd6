#!/usr/bin/env python3
"""Times hdpp's front end on the Thrust unit, as a ratio to `clang -fsyntax-only` for both sides in the same round."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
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


class Editor:
    """Holds the unit open in `hdpp lsp`."""

    def __init__(self, command: list[str], cache: str) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, env={**os.environ, "HDPP_CACHE": cache})
        self.version = 0
        self.send("initialize", {"capabilities": {}}, id=0)
        self.receive()
        self.send("initialized", {})
        document = {"uri": UNIT.as_uri(), "languageId": "cuda", "version": 0, "text": UNIT.read_text()}
        self.send("textDocument/didOpen", {"textDocument": document})
        self.receive()

    def send(self, method: str, params: dict, **more: int) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split()[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def edit(self, ending: str) -> tuple[float, float]:
        """Adds a faulty kernel. Gives the seconds until that fault is reported, and the peak memory in MiB."""
        self.version += 1
        text = f"{UNIT.read_text()}__global__ void k{self.version}() {{ std::rand(); }}\n{ending}"
        start = time.perf_counter()
        document = {"uri": UNIT.as_uri(), "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        published = self.receive()["params"]
        seconds = time.perf_counter() - start
        if published["version"] != self.version or "wrong-side-call" not in json.dumps(published):
            sys.exit(f"the server has missed the fault: {published}")
        return seconds, self.memory("VmHWM")

    def memory(self, field: str) -> float:
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def rest_after(self, edits: int) -> float:
        """Makes the edits and then pauses. Gives the resident memory in MiB."""
        for _ in range(edits):
            self.edit("")
        time.sleep(2)
        return self.memory("VmRSS")


def line_with(path: Path, text: str) -> str:
    lines = path.read_text().splitlines()
    return f"{path}:{next(number for number, line in enumerate(lines, 1) if text in line)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--clang", default="clang++")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--edits", type=int, default=0, help="then make so many more edits, and show the server's memory")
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
    edits = {"lsp, an edit": "", "lsp, an edit that leaves a bracket open": "void half() { squares(\n",
             "lsp, an edit that leaves a statement unfinished": "void half() {\n  int x\n  squares(1);\n}\n"}
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in [*jobs, *edits]}
    seconds, flags = [], ["-arch=sm_90", "--extended-lambda"]
    with tempfile.TemporaryDirectory() as cache:
        editor = Editor([options.hdpp, "lsp", *flags], cache)
        for _ in range(options.rounds):
            seconds.append(measure(peer, "off")[0])
            figures = {name: measure([options.hdpp, *arguments, *flags], "off") for name, arguments in jobs.items()}
            for name, (own, memory) in (figures | {name: editor.edit(ending) for name, ending in edits.items()}).items():
                results[name].append((own / seconds[-1], memory))
        if options.edits:
            resident = ", ".join(f"{editor.rest_after(options.edits // 10):.0f}" for _ in range(10))
            print(f"lsp, at rest after each tenth of the edits: {resident} MiB; peak: {editor.memory('VmHWM'):.0f} MiB")
        editor.server.communicate()
    print(f"clang: {statistics.median(seconds):.2f} s")
    for name, rounds in results.items():
        ratios, memories = zip(*rounds, strict=True)
        print(f"{name}: {statistics.median(ratios):.3f}x, {max(memories):.0f} MiB")


if __name__ == "__main__":
    main()
