#!/usr/bin/env python3
"""Compares `hdpp pp` with `g++ -E`: every token, its presumed file and its system-header flag."""
import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pplib import Failed, Result, context, first_difference, lex, program, run

SECONDS = 120
BOOST, EIGEN = Path("/usr/include/boost/preprocessor.hpp"), Path("/usr/include/eigen3")
BENCH = ("cuda_runtime/host", "thrust/host", "boost/preprocessor")
C_HEADERS = """assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h setjmp.h signal.h
    stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdio.h stdlib.h string.h tgmath.h threads.h time.h uchar.h wchar.h"""
POSIX_HEADERS = "dirent.h dlfcn.h fcntl.h netinet/in.h poll.h pthread.h sys/ioctl.h sys/mman.h sys/stat.h sys/wait.h unistd.h"
C_BODY = """
int f(int c, double x, atomic_int *p) {
  assert(c != '"' && "a \\"quoted\\"\\n"   [0] &&
         errno == EINVAL);
  printf("%" PRIu64 " %s:%d\\n", UINT64_C(1), __FILE__, __LINE__);
  return isalpha(c) + isnan(x) + pow(x, 2) + atomic_load(p) + offsetof(struct tm, tm_sec) + INT_MAX + DBL_EPSILON;
}
"""
CUDA_HEADERS = {
    "cuda_runtime": "",
    "thrust": "thrust/device_vector.h thrust/sort.h thrust/scan.h thrust/transform_reduce.h",
    "cub": "cub/cub.cuh",
    "cuda_std": "cuda/std/atomic cuda/std/chrono cuda/std/complex cuda/std/mdspan cuda/std/tuple cuda/std/variant cuda/barrier",
    "cooperative_groups": "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/memcpy_async.h",
    "cuda_fp16": "cuda_fp16.h cuda_bf16.h cuda_fp8.h mma.h",
}
KERNEL = """
__global__ void __launch_bounds__(128) fill(int *p) {
  __shared__ int s[4];
#pragma unroll 4
  for (int i = 0; i < 4; ++i) p[i] = s[i];
}
void launch(int *p) { fill<<<1, 128>>>(p); }
"""
BOOST_PP = """
#if !defined(BOOST_PP_IS_ITERATING)
#include <boost/preprocessor.hpp>
#define SPECIALIZE(r, types) template <> struct table<BOOST_PP_SEQ_ENUM(types)> { \\
  const char *name = BOOST_PP_STRINGIZE(BOOST_PP_SEQ_CAT(types)); };
#define TYPES (char)(short)(int)(long)(float)(double)
BOOST_PP_SEQ_FOR_EACH_PRODUCT(SPECIALIZE, (TYPES)(TYPES)(TYPES)((bool)(void)))
#define MORE(d, state) BOOST_PP_TUPLE_ELEM(2, 0, state)
#define STEP(d, state) (BOOST_PP_DEC(MORE(d, state)), BOOST_PP_ADD_D(d, BOOST_PP_TUPLE_ELEM(2, 1, state), 3))
#define ROW(z, n, unused) BOOST_PP_WHILE(MORE, STEP, (n, 0)), BOOST_PP_MOD(BOOST_PP_MUL(n, 5), 7),
int sums[] = { BOOST_PP_REPEAT(30, ROW, ~) };
#define FIELD(r, type, i, name) type BOOST_PP_CAT(name, i);
struct fields { BOOST_PP_SEQ_FOR_EACH_I(FIELD, int, BOOST_PP_SEQ_REVERSE(BOOST_PP_VARIADIC_TO_SEQ(a, b, c, d, e, f))) };
#define BOOST_PP_LOCAL_MACRO(n) int BOOST_PP_CAT(local, n) = __COUNTER__;
#define BOOST_PP_LOCAL_LIMITS (0, 200)
#include BOOST_PP_LOCAL_ITERATE()
#define BOOST_PP_ITERATION_PARAMS_1 (3, (1, 30, "unit.cpp"))
#include BOOST_PP_ITERATE()
#elif BOOST_PP_ITERATION_DEPTH() == 1
#define BOOST_PP_VALUE BOOST_PP_ITERATION() * 1000 + 7
#include BOOST_PP_ASSIGN_SLOT(1)
int BOOST_PP_CAT(slot, BOOST_PP_SLOT(1));
#define BOOST_PP_ITERATION_PARAMS_2 (3, (0, 9, "unit.cpp"))
#include BOOST_PP_ITERATE()
#else
template <BOOST_PP_ENUM_PARAMS(BOOST_PP_FRAME_ITERATION(1), class T)>
void BOOST_PP_CAT(call, BOOST_PP_ITERATION())(BOOST_PP_ENUM_BINARY_PARAMS(BOOST_PP_FRAME_ITERATION(1), T, a));
#endif
"""


class Unit(NamedTuple):
    name: str
    path: str
    flags: list[str]


def includes(headers: str) -> str:
    return "".join(f"#include <{header}>\n" for header in headers.split())


def nvcc_passes(*flags: str) -> dict[str, str]:
    """The flags that nvcc gives the host preprocessor, by side."""
    plan = run([program("nvcc"), "--dryrun", "-arch=sm_90", *flags, "-c", "unit.cu"], SECONDS).succeeded().stderr
    commands = [shlex.split(line)[2:] for line in plan.splitlines() if " -E " in line]
    return {"device" if "-D__CUDA_ARCH__=900" in words else "host":
            shlex.join(word for word in words[:words.index("-o")] if word not in ("-E", "unit.cu")) for words in commands}


def sources() -> Iterator[tuple[str, str, str]]:
    """The name, text and flags of each built-in translation unit."""
    everything = includes("bits/stdc++.h")
    for std in ("c++14", "c++17", "c++20"):
        yield f"stdc++/{std}", everything, f"-std={std}"
    yield "stdc++/no-markers", everything, "-P"
    yield "stdc++/release", everything, "-O2 -DNDEBUG -D_FORTIFY_SOURCE=2 -fPIC -pthread -fopenmp"
    yield "stdc++/no-exceptions", everything, "-std=gnu++20 -fno-exceptions -fno-rtti -D_GLIBCXX_DEBUG"
    c = includes(f"{C_HEADERS} {POSIX_HEADERS}") + C_BODY
    yield "c/default", c, "-x c"
    yield "c/c11", c, "-x c -std=c11 -U__linux__"
    yield "c/release", c, "-x c -O2 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2"
    yield "immintrin/default", includes("immintrin.h"), ""
    yield "immintrin/avx2", includes("immintrin.h"), "-O2 -march=x86-64-v3"
    passes = nvcc_passes()
    for name, headers in CUDA_HEADERS.items():
        for side, flags in passes.items():
            yield f"{name}/{side}", includes(headers) + KERNEL, flags
    for side, flags in nvcc_passes("-std=c++20", "-O3", "--extended-lambda", "--expt-relaxed-constexpr").items():
        yield f"thrust/c++20-{side}", includes(CUDA_HEADERS["thrust"]) + KERNEL, flags
    if BOOST.exists():
        mpl = includes("boost/mpl/vector.hpp boost/mpl/map.hpp boost/mpl/sort.hpp boost/mpl/lambda.hpp boost/mpl/string.hpp")
        yield "boost/preprocessor", BOOST_PP, "-I{folder}"
        yield "boost/mpl", mpl, "-DBOOST_MPL_CFG_NO_PREPROCESSED_HEADERS"
        yield "boost/spirit", includes("boost/spirit/include/qi.hpp boost/phoenix.hpp"), ""
    if EIGEN.exists():
        yield "eigen/avx2", includes("Eigen/Dense Eigen/Sparse"), f"-I{EIGEN} -O2 -mavx2 -mfma"
        yield "eigen/device", includes("Eigen/Dense"), f"{passes['device']} -isystem {EIGEN}"
    if not (BOOST.exists() and EIGEN.exists()):
        print("note: Boost or Eigen is left out; --install adds them")


def suite(scratch: Path) -> Iterator[Unit]:
    for name, text, flags in sources():
        path = scratch / name / ("unit.cu" if "-D__CUDACC__" in flags else "unit.cpp")
        path.parent.mkdir(parents=True)
        path.write_text(text)
        yield Unit(name, str(path), [flag.replace("{folder}", str(path.parent)) for flag in shlex.split(flags)])


def preprocess(command: list[str], unit: Unit, out: Path, **variables: str) -> Result:
    out.unlink(missing_ok=True)
    clang = ["-D__NV_NO_HOST_COMPILER_CHECK"] if "clang" in Path(command[0]).name else []
    return run([*command, *clang, *unit.flags, unit.path, "-o", str(out)], SECONDS, None, **variables)


def compare(subject: list[str], unit: Unit, out: Path, options: argparse.Namespace) -> None:
    reference = preprocess([program("g++"), "-E"], unit, out)
    if reference.status:
        if options.suite or (status := preprocess(subject, unit, out).status) != 1:
            raise Failed(f"g++ rejects it{'' if options.suite else f', the subject exits {status}'}: {reference.message()}")
        print(f"note {unit.name}: both reject it: {reference.message()}")
        return
    want = lex(out.read_bytes())
    preprocess(subject, unit, out).succeeded()
    if not out.exists():
        raise Failed("no output file")
    got = lex(out.read_bytes())
    for what, wanted, found in (("token", want.tokens, got.tokens), ("file", want.files, got.files),
                                ("system-header flag", want.system, got.system), ("line", want.lines, got.lines)):
        if (i := first_difference(wanted, found)) is None or (what == "line" and "-P" in unit.flags):
            continue
        if what == "line" and not options.lines:
            moved = sum(a != b for a, b in zip(wanted, found))
            print(f"note {unit.name}: {moved} of {len(wanted)} tokens are on another line, first at {want.files[i]}:{wanted[i]}")
            return
        report = f"the {what} differs at token {i} of {len(wanted)}"
        for label, stream in (("g++", want), ("subject", got)):
            place = f"{stream.files[i]}:{stream.lines[i]}{' (system)' * stream.system[i]}" if i < len(stream.tokens) else "end"
            report += f"\n  {label:8}{place}\n          {context(stream.tokens, i)}"
        raise Failed(report)


def bench(subject: list[str], unit: Unit, out: Path, options: argparse.Namespace) -> None:
    cold = {"HDPP_CACHE": "off"}
    entries = {"g++": ([program("g++"), "-E"], cold), "subject": (subject, cold)}
    if options.clang:
        entries["clang"] = ([program(options.clang), "-E"], cold)
    if not options.subject:
        entries["cached"] = (subject, {})
    results: dict[str, list[Result]] = {label: [] for label in entries}
    for turn in range(options.rounds + 1):
        for label, (command, variables) in entries.items():
            result = preprocess(command, unit, out, **variables).succeeded()
            if turn:  # The first round only warms the caches.
                results[label].append(result)
    print(f"{unit.name} (load average {os.getloadavg()[0]:.1f})")
    peers = [peer for peer in ("g++", "clang") if peer in results]
    for label, runs in results.items():
        times = [1000 * result.seconds for result in runs]
        ratios = [f"{median(a.seconds / b.seconds for a, b in zip(runs, results[peer])):5.2f}x {peer}" for peer in peers]
        print(f"  {label:8}{median(times):6.0f} ms  {'  '.join(ratios)}  {max(result.peak for result in runs) >> 20:4} MiB"
              f"  (range {min(times):.0f}-{max(times):.0f} ms)", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Flags after -- go to both preprocessors.")
    parser.add_argument("files", nargs="*")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--suite", action="store_true", help="compare on the built-in translation units")
    mode.add_argument("--bench", action="store_true", help="time the files, or three built-in units, against g++")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--subject", help="a command to test instead of `hdpp pp`, such as 'clang++-22 -E'")
    parser.add_argument("--clang", help="a clang++ for --bench to time as well")
    parser.add_argument("--lines", action="store_true", help="a token on another line is a failure, not a note")
    parser.add_argument("--only", default="", help="only the units whose name contains this")
    parser.add_argument("--rounds", type=int, default=9, help="timed rounds of --bench")
    parser.add_argument("--install", action="store_true", help="first install Boost and Eigen")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1:]
    if options.suite == bool(options.files) and (options.suite or not options.bench):
        parser.error("give files, --suite or --bench")
    subject = shlex.split(options.subject) if options.subject else [options.hdpp, "pp"]
    subject[0] = program(subject[0])
    if options.install:
        subprocess.run(["apt-get", "-o", "DPkg::Lock::Timeout=300", "install", "-y", "-qq", "libboost-dev", "libeigen3-dev"],
                       check=True, stdout=subprocess.DEVNULL)
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        units = [Unit(file, file, []) for file in options.files]
        units = units or [unit for unit in suite(Path(scratch)) if options.suite or unit.name in BENCH]
        units = [unit._replace(flags=unit.flags + flags) for unit in units if options.only in unit.name]
        if not units:
            parser.error("no units found")
        for unit in units:
            try:
                (bench if options.bench else compare)(subject, unit, Path(scratch, "out.ii"), options)
            except Failed as failure:
                failed += 1
                print(f"FAIL {unit.name}: {failure}", flush=True)
    print(f"{len(units) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
