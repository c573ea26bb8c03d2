# Save as .github/workflows/benchmarks.yml, and set the repository variable TANDEM_URL to Tandem's .tar.gz.
name: Benchmarks

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  TANDEM_URL: ${{ vars.TANDEM_URL }}

jobs:
  measure:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      TANDEM_SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      # A pull request is checked out as a merge whose first parent is the target branch.
      TANDEM_BASELINE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # The baseline, and the Tandem-Accept trailers since then.
      - name: Install the project's dependencies
        run: sudo apt-get update && sudo apt-get install -y ninja-build libbenchmark-dev valgrind
      - name: Install Tandem
        run: |
          mkdir -p "$RUNNER_TEMP/tandem"
          curl -fsSL "$TANDEM_URL" | tar -xz --strip-components=1 -C "$RUNNER_TEMP/tandem"
      - name: Find the baseline's commit
        id: baseline
        run: echo "commit=$(git rev-parse "$TANDEM_BASELINE")" >>"$GITHUB_OUTPUT"
      # Restored and saved separately, so that a run that finds a regression still saves.
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: build/tandem/variants
          key: tandem-${{ runner.os }}-${{ runner.arch }}-${{ steps.baseline.outputs.commit }}
      - name: Build
        run: |
          cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$RUNNER_TEMP/tandem"
          cmake --build build
      - name: Measure
        run: ctest --test-dir build -L bench --no-tests=error --output-on-failure
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && matrix.shard == 1 && steps.cache.outputs.cache-hit != 'true' }}
        with:
          path: build/tandem/variants
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: build/tandem/results.json
          overwrite: true

  report:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - name: Install Tandem
        run: |
          mkdir -p "$RUNNER_TEMP/tandem"
          curl -fsSL "$TANDEM_URL" | tar -xz --strip-components=1 -C "$RUNNER_TEMP/tandem"
          echo "$RUNNER_TEMP/tandem/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Write the reports
        run: |
          tandem report shards/*/results.json --exit-zero --output report/results.json
          tandem report report/results.json --exit-zero --output report/junit.xml
          tandem report report/results.json --exit-zero --output report/report.html
          tandem report report/results.json --exit-zero --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: benchmark-report
          path: report
          overwrite: true
      - uses: mikepenz/action-junit-report@v5
        with:
          report_paths: report/junit.xml
          annotate_only: true
      - name: Give the verdict
        run: tandem report report/results.json
