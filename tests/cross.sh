#!/bin/bash
# On Debian: builds the driver for Windows and tests it under Wine, and compiles and links it for macOS.
# An argument, windows or macos, chooses one of them.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools
. .ci/tools
.ci/install .ci/packages/build.apt .ci/packages/tests.apt .ci/packages/cross/wine.apt

# Boost's headers serve every system, but those beside them in /usr/include do not.
mkdir -p build/boost
ln -sfn /usr/include/boost build/boost/boost

build() {
  use_cross_compiler "$1"
  cmake --preset "$1-cross" "-DFETCHCONTENT_SOURCE_DIR_BOOST=$PWD/build/boost"
  cmake --build --preset "$1-cross" --parallel "$(nproc)"
}

if [ "${1:-windows}" = windows ]; then
  build windows
  export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d' LC_ALL=C.UTF-8
  unset DISPLAY
  mkdir -p "$WINEPREFIX"
  trap 'wineserver -k' EXIT
  # With a server that stays, a program starts in milliseconds instead of seconds.
  wineserver -p
  wine wineboot -i >build/wine.log 2>&1
  ctest --preset windows-cross --parallel "$(nproc)"
fi

if [ "${1:-macos}" = macos ]; then
  build macos
fi
