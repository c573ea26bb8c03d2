# A tag such as v1.0.0 publishes the archives, with their hashes.
name: Release

on:
  push:
    tags: ['v*.*.*']

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install -y ninja-build qemu-user libbenchmark-dev lld llvm
      - run: .ci/archive x86_64
      - run: .ci/archive aarch64
      - run: .ci/archive macos
      - run: .ci/archive windows
      - name: Try the archive that the tag names
        run: |
          mkdir build/unpacked
          tar -xf "build/packages/tandem-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz" --strip-components=1 -C build/unpacked
          examples/quickstart/demo.sh build/unpacked
      - run: .ci/pin build/packages
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes build/packages/tandem-* build/packages/GetTandem.cmake
        env:
          GH_TOKEN: ${{ github.token }}
