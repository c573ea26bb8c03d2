# As github-actions.yml, with the cases split over two jobs.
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
  measure:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - run: sudo apt-get update && sudo apt-get install -y libbenchmark-dev valgrind
      - uses: OWNER/tandem@v1.0.0
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
  report:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/tandem@v1.0.0
        with:
          shard: merge
