#!/usr/bin/env python3
"""Builds a PyTorch extension through a link to hdpp that is named `nvcc`, and imports it.

Needs torch with CUDA support in this Python, ninja, and nvcc and cuobjdump on PATH. Needs no GPU.
"""
import os
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

SOURCE = r"""
#include <torch/extension.h>
#include <algorithm>

template <class T> T middle(T a, T b, T c) { T all[] = {a, b, c}; std::sort(all, all + 3); return all[1] * 7777; }
template <class F> __global__ void each(int64_t count, F f) {
  if (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count) f(i);
}
torch::Tensor smooth(torch::Tensor in) {
  auto out = torch::zeros_like(in);
  AT_DISPATCH_INTEGRAL_TYPES(in.scalar_type(), "smooth", [&] {
    const scalar_t *from = in.data_ptr<scalar_t>();
    scalar_t *to = out.data_ptr<scalar_t>();
    auto step = [=](int64_t i) { to[i + 1] = middle(from[i], from[i + 1], from[i + 2]); };
    if (in.is_cuda()) each<<<(in.numel() + 255) / 256, 256>>>(in.numel() - 2, step);
    else for (int64_t i = 0; i < in.numel() - 2; i++) step(i);
  });
  return out;
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("smooth", smooth); }
"""


def main() -> None:
    hdpp = Path(os.environ.get("HDPP", "target/release/hdpp")).resolve()
    nvcc = Path(shutil.which("nvcc") or sys.exit("nvcc is not on PATH"))
    with tempfile.TemporaryDirectory() as folder:
        link, source = Path(folder, "nvcc"), Path(folder, "smoothing.cu")
        link.symlink_to(hdpp)
        source.write_text(SOURCE)
        os.environ.update(PYTORCH_NVCC=str(link), HDPP_FLAGS="--infer", CUDA_HOME=str(nvcc.parent.parent), TORCH_CUDA_ARCH_LIST="9.0+PTX")
        torch, builder = import_module("torch"), import_module("torch.utils.cpp_extension")
        extension = builder.load("smoothing", [str(source)], build_directory=folder)
        values = extension.smooth(torch.tensor([5, 1, 3, 9])).tolist()
        ptx = subprocess.run(["cuobjdump", "-ptx", extension.__file__], capture_output=True, text=True, check=True).stdout
    if values != [0, 3 * 7777, 3 * 7777, 0] or "7777" not in ptx:
        sys.exit(f"wrong: the host gives {values}, and the kernels have the call {ptx.count('7777')} times")
    print(f"built and imported with torch {torch.__version__}")


if __name__ == "__main__":
    main()
