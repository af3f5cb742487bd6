# Source this in the repository's root. If no nvcc is on PATH, it fetches NVIDIA's wheels into target/ and puts theirs there.
if ! command -v nvcc >/dev/null; then
  wheels=$PWD/target/nvcc
  # The extra `cuda` of hdpp's wheel, and cuRAND for the tests.
  packages=$(python3 -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["cuda"], "nvidia-curand==10.4.0.*", sep="\n")')
  if ! cmp -s - "$wheels/complete" <<<"$packages"; then
    echo "== fetching nvcc into $wheels"
    python3 -m pip install --quiet --disable-pip-version-check --upgrade --target "$wheels" -r <(echo "$packages")
    echo "$packages" > "$wheels/complete"
  fi
  # nvlink looks here for the library behind -dlto, which the wheels put elsewhere.
  mkdir -p "$wheels/nvidia/cu13/nvvm/lib64"
  ln -sf ../../lib/libnvvm.so.4 "$wheels/nvidia/cu13/nvvm/lib64/libnvvm.so"
  # The software GPU needs `-cudart shared`, and the linker this name.
  ln -sf libcudart.so.13 "$wheels/nvidia/cu13/lib/libcudart.so"
  export PATH=$wheels/nvidia/cu13/bin:$PATH
  # For the tests that link with plain nvcc.
  export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS-} -L\"$wheels/nvidia/cu13/lib\""
fi
