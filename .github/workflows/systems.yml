# Runs the unit tests and tests/systems on real macOS and Windows machines.
name: Systems

on:
  push:
    branches: [main]
  pull_request:

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: macos-15, compiler: g++-14, c: clang}
          - {system: windows-2025, compiler: g++, c: gcc}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - run: pip install pytest ninja
      - name: Build
        run: |
          cmake --preset dev -DTANDEM_SYSTEM_LIBRARIES=OFF -DCMAKE_COMPILE_WARNING_AS_ERROR=OFF
          cmake --build --preset dev
        env:
          CXX: ${{ matrix.compiler }}
      - run: ctest --preset dev --parallel 3
        env:
          CC: ${{ matrix.c }}
