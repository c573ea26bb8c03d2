#!/bin/bash
# Installs missing packages, builds Tandem into build/install, and shows it catching a slowdown.
set -euo pipefail
cd "$(dirname "$0")/.."

.ci/install .ci/packages/build.apt
cmake --preset release
cmake --build --preset release --parallel "$(nproc)"
cmake --install build/release --prefix build/install >/dev/null
examples/quickstart/demo.sh build/install
