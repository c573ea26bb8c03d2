# Merge into .gitlab-ci.yml.
benchmarks:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    TANDEM_URL: https://github.invalid/OWNER/tandem/releases/download/v1.0.0/tandem-1.0.0-linux-x86_64.tar.gz
    GIT_DEPTH: "0"  # The baseline, and the Tandem-Accept trailers since then.
    GIT_SUBMODULE_STRATEGY: recursive
  # Merge requests cannot read a protected branch's cache, so they share one of their own under this key.
  cache:
    key: tandem
    paths: [build/tandem/variants]
    when: always
  script:
    - apt-get update && apt-get install -y ca-certificates curl cmake g++ git ninja-build libbenchmark-dev valgrind
    - mkdir -p .tandem && curl -fsSL "$TANDEM_URL" | tar -xz --strip-components=1 -C .tandem
    - export PATH="$PWD/.tandem/bin:$PATH"
    # The target branch's tip in a merged-results pipeline, else the merge base, else the previous push.
    - export TANDEM_BASELINE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}}"
    - cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DTANDEM_REQUIRED=ON
    - ctest --test-dir build -L bench --no-tests=error --output-on-failure
  after_script:
    - .tandem/bin/tandem report build --exit-zero --format gitlab-code-quality --output build/tandem/code-quality.json
  artifacts:
    when: always
    expose_as: Benchmark report
    paths: [build/tandem/report.html]
    reports:
      junit: build/tandem/junit.xml
      codequality: build/tandem/code-quality.json
