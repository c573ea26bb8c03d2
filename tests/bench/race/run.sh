#!/bin/bash
# Sets up the peers, builds Tandem and races them. Needs micromamba. Arguments go to race.py; try --help.
set -euo pipefail
cd "$(dirname "$0")/../../.."
# shellcheck source=.ci/tools
. .ci/tools
peers=$PWD/build/race

.ci/install .ci/packages/build.apt <(printf '%s\n' hyperfine time)
# Debian's SciPy conflicts with Boost 1.81, so compare.py is unpacked, not installed, and runs on conda-forge's.
install_from_conda_forge "$peers/python" scipy
if [ ! -d "$peers/tools" ]; then
  (cd "$peers" && apt-get download -qq libbenchmark-tools && dpkg -x libbenchmark-tools_*.deb tools)
fi
cmake --preset release >/dev/null
cmake --build --preset release --parallel "$(nproc)" >&2

RACE_TANDEM=$PWD/build/release/bin/tandem RACE_COMPARE_PY=$(find "$peers/tools" -name compare.py -print -quit) \
  "$peers/python/bin/python" tests/bench/race/race.py "$@"
