# Save as .github/workflows/benchmarks.yml.
name: Benchmarks
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write
jobs:
  benchmarks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - run: sudo apt-get update && sudo apt-get install -y libbenchmark-dev valgrind
      - uses: OWNER/tandem@v1.0.0
