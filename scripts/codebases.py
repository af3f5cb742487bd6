#!/usr/bin/env python3
"""Tries hdpp on the units of tests/cases/codebases, which instantiate the main templates of large libraries.

Each unit must build, `check --rules build` must find no error in it, and its calls must resolve as clang resolves them.
CUTLASS and PyTorch come from PyPI and Kokkos from Debian, into the store. Eigen and Boost must be installed.
"""
import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import callsdiff
from accept import CASES, JOBS, Case, first_line, run

# The release of each wheel, and the headers in it.
WHEELS = {"nvidia-cutlass==4.2.0.0": "cutlass_library/source/include", "torch==2.16.0": "torch/include"}
# Debian builds Kokkos for the host alone. These lines turn on the CUDA back end that its headers hold.
KOKKOS_SWITCHES = ("ENABLE_CUDA", "ENABLE_CUDA_LAMBDA", "ENABLE_CXX17", "ARCH_AMPERE", "ARCH_AMPERE80")
KOKKOS = {
    "KokkosCore_config.h": "#undef KOKKOS_ENABLE_CXX14\n" + "".join(f"#define KOKKOS_{name}\n" for name in KOKKOS_SWITCHES),
    "KokkosCore_Config_DeclareBackend.hpp": "#include <decl/Kokkos_Declare_CUDA.hpp>\n",
    "KokkosCore_Config_FwdBackend.hpp": "#include <fwd/Kokkos_Fwd_CUDA.hpp>\n",
    "KokkosCore_Config_SetupBackend.hpp": "#include <setup/Kokkos_Setup_Cuda.hpp>\n",
}
# What nvcc's macros would switch on for hdpp alone is switched on for both, so that they read the same text.
SAME_TEXT = ["-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_RELAXED_CONSTEXPR__=1",
             "-DKOKKOS_IMPL_NEED_FUNCTOR_WRAPPER="]
NVCC_ONLY = ("--expt-relaxed-constexpr", "--extended-lambda")
VERDICTS = ("same", "undecided", "missing", "wrong")


def fetch_wheel(release: str, headers: str, work: Path) -> Path:
    subprocess.run([sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", work, release], check=True)
    with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
        wheel.extractall(work, [name for name in wheel.namelist() if name.startswith(headers)])
    return work / headers


def fetch_kokkos(work: Path) -> Path:
    subprocess.run(["apt-get", "download", "-qq", "libtrilinos-kokkos-dev"], cwd=work, check=True)
    subprocess.run(["dpkg", "-x", next(work.glob("*.deb")), work], check=True)
    headers = work / "usr/include/trilinos"
    for name, lines in KOKKOS.items():
        (headers / name).write_text((headers / name).read_text() + "\n" + lines)
    (headers / "Cuda/Kokkos_Cuda_Half.hpp").write_text("")  # No nvcc since 11.1 compiles this version of it.
    return headers


def fetch_libraries(store: Path) -> list[Path]:
    store.mkdir(parents=True, exist_ok=True)
    names = [*WHEELS, "kokkos"]
    for name in names:
        if not (store / name).exists():
            with tempfile.TemporaryDirectory(dir=store) as work:
                headers = fetch_wheel(name, WHEELS[name], Path(work)) if name in WHEELS else fetch_kokkos(Path(work))
                headers.rename(store / name)
    return [store / name for name in names]


def fetch(store: Path, toolkit: Path) -> list[str]:
    """The flags that find all headers. Those of the toolkit's libraries are copied, so that their calls are compared too."""
    libraries, copy = fetch_libraries(store), store / "toolkit"
    shutil.rmtree(copy, ignore_errors=True)  # There is none the first time.
    copy.mkdir()
    for path in (toolkit / "include").iterdir():
        if re.match(r"cccl|cooperative_groups|cuda_(fp|bf)\d|mma\.h", path.name):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, copy / path.name)
    for path in copy.rglob("cmath"):  # It has other functions for clang than for nvcc.
        path.write_text(path.read_text().replace("_CCCL_CUDA_COMPILER(CLANG)", "1"))
    return [f"-I{folder}" for folder in (*libraries, copy, copy / "cccl")]


def judge(case: Case, options: argparse.Namespace, includes: list[str], toolkit: Path) -> tuple[Counter, list[str]]:
    flags = [*includes, *case.flags, str(case.path)]
    counts: Counter = Counter()
    details = []
    for name, command in (("check", ["check", "--rules", "build"]), ("build", ["nvcc", "-c", "-o", os.devnull])):
        if name not in options.skip and (result := run([options.hdpp, *command, "-arch=sm_90", *flags])).returncode:
            counts["failed"] += 1
            details.append(f"  {name} failed: {first_line(result.stderr, 'error')}")
    flags = [*SAME_TEXT, *(flag for flag in flags if flag not in NVCC_ONLY)]
    clang = [options.clang, "-x", "cuda", f"--cuda-path={toolkit}", "--cuda-gpu-arch=sm_90", *flags]
    calls = [options.hdpp, "calls", "-arch=sm_90", "-ccbin", options.clang, "-D__NV_NO_HOST_COMPILER_CHECK=1", *flags]
    for side in ("device", "host"):
        try:
            verdicts = callsdiff.compare(clang, calls, side, toolkit) if side not in options.skip else []
        except callsdiff.Rejected as error:
            details.append(f"  {side} side not compared, as clang rejects it: {error}")
            continue
        for verdict, site, callee in verdicts:
            counts[verdict] += 1
            if verdict != "same":
                details.append(f"  {side}, {verdict}: {site[0]}:{site[1]} calls {callee[0]}:{callee[1]}")
    return counts, details


def summary(counts: Counter) -> str:
    calls = sum(counts[verdict] for verdict in VERDICTS)
    return f"{100 * counts['same'] / max(calls, 1):.1f}% of {calls} calls the same; " + ", ".join(
        f"{counts[verdict]} {verdict}" for verdict in VERDICTS[1:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", nargs="*", help="the names of some units; by default all")
    parser.add_argument("--hdpp", default=os.environ.get("HDPP", "target/release/hdpp"))
    parser.add_argument("--clang", default="clang++")
    parser.add_argument("--store", type=Path, default=Path("target/codebases"))
    parser.add_argument("--skip", action="append", default=[], choices=("build", "check", "device", "host"))
    options = parser.parse_args()
    root = Path(shutil.which("nvcc") or sys.exit("nvcc is not on PATH")).resolve().parent.parent
    toolkit = next(root.glob("targets/*"), root)
    includes = fetch(options.store.resolve(), toolkit)
    folder = CASES / "codebases"
    cases = [Case(path) for path in [folder / f"{name}.cu" for name in options.units] or sorted(folder.glob("*.cu"))]
    total: Counter = Counter()
    with ThreadPoolExecutor(JOBS) as pool:
        for case, (counts, details) in zip(cases, pool.map(lambda case: judge(case, options, includes, toolkit), cases)):
            print(f"{case.path.stem}: {summary(counts)}", *details, sep="\n", flush=True)
            total += counts
    print(summary(total))
    return int(bool(total["failed"] or total["wrong"]) or total["same"] < 0.995 * total.total())


if __name__ == "__main__":
    sys.exit(main())
