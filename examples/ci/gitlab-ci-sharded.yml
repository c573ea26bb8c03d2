# As gitlab-ci.yml, with the cases split over two jobs.
.tandem:
  image: debian:12
  stage: test
  variables:
    TANDEM_URL: https://github.invalid/OWNER/tandem/releases/download/v1.0.0/tandem-1.0.0-linux-x86_64.tar.gz
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends ca-certificates curl $PACKAGES
    - mkdir -p .tandem
    - curl -fsSL "$TANDEM_URL" | tar -xz --strip-components=1 -C .tandem
    - export PATH="$PWD/.tandem/bin:$PATH"

measure:
  extends: .tandem
  parallel: 2
  variables:
    GIT_DEPTH: "0"  # The baseline, and the Tandem-Accept trailers since then.
    GIT_SUBMODULE_STRATEGY: recursive
    PACKAGES: cmake g++ git ninja-build libbenchmark-dev valgrind
  # Merge requests cannot read a protected branch's cache, so they share one of their own under this key.
  cache:
    key: tandem
    paths: [build/tandem/variants]
    when: always
  script:
    - export TANDEM_SHARD="${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
    # The target branch's tip in a merged-results pipeline, else the merge base, else the previous push.
    - export TANDEM_BASELINE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}}"
    - cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DTANDEM_REQUIRED=ON
    - ctest --test-dir build -L bench --no-tests=error --output-on-failure
  after_script:
    - mkdir -p shards && cp build/tandem/results.json "shards/${CI_NODE_INDEX:-1}.json"
  artifacts:
    when: always
    paths: [shards]

report:
  extends: .tandem
  needs: [measure]
  when: always
  script:
    - tandem report shards/*.json --exit-zero --output report/results.json
    - tandem report report/results.json --exit-zero --output report/junit.xml
    - tandem report report/results.json --exit-zero --output report/report.html
    - tandem report report/results.json --exit-zero --output report/summary.md
    - tandem report report/results.json --exit-zero --format gitlab-code-quality --output report/code-quality.json
    - tandem report report/results.json
  artifacts:
    when: always
    expose_as: Benchmark report
    paths: [report/]
    reports:
      junit: report/junit.xml
      codequality: report/code-quality.json
