#!/bin/bash
# Installs what the tests need, builds Tandem and runs them. Arguments go to ctest; PRESET=sanitize or portable is another build.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools
. .ci/tools
preset=${PRESET:-dev}

.ci/install .ci/packages/*.apt
if command -v micromamba >/dev/null; then
  mapfile -t packages < <(sort -u .ci/packages/*.conda)
  install_from_conda_forge "$TANDEM_TEST_TOOLS" "${packages[@]}"
  # The oldest CMake that Tandem supports, and one that it does not.
  for version in 3.22 3.19; do
    install_from_conda_forge "$TANDEM_TEST_TOOLS-cmake-$version" "cmake=$version"
  done
else
  echo "Without micromamba, the tests of Dart, Catch2 v3 and newer CMake and Google Benchmark are skipped." >&2
fi
if [ "$(id -u)" -eq 0 ]; then
  .ci/packages/devices.sh
else
  echo "Without root, the tests that need an ssh, adb or Slurm server may be skipped." >&2
fi

# One test builds the driver again from a git URL, which ccache then makes quick.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
cmake --preset "$preset" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "-DCMAKE_CXX_FLAGS=-fmacro-prefix-map=$PWD=."
cmake --build --preset "$preset" --parallel "$(nproc)"
ctest --preset "$preset" --parallel "$(($(nproc) + 1))" "$@"
