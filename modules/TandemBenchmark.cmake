# tandem_add_benchmark: a program to measure, and the CTest tests that compare its variants. docs/gate.md
# describes the keywords.

# Sets benchmark_options, benchmark_one and benchmark_many to the keywords, besides ARGS, which takes the rest.
macro(_tandem_benchmark_keywords)
  set(benchmark_options CACHE_COUNTERS FAIL_INCONCLUSIVE OPT_IN REPORT_ONLY)
  set(benchmark_one BUDGET CORE DEVICE FILE_SIZE FILTER GC_LOG GROUP HARNESS ROUNDS SAMPLES SCHEDULE SEED SKIP
                    TARGET THRESHOLD TIMEOUT WORKING_DIRECTORY)
  set(benchmark_many CASE_THRESHOLDS COMMAND COMPARE CONFIGS DATA DEPENDS ENVIRONMENT FAILURE_PATTERNS LABELS
                     LAUNCHER METRICS SCORES SUCCESS_PATTERNS)
endmacro()

# Declares a benchmark, with one test for each of its CONFIGS.
function(tandem_add_benchmark)
  _tandem_benchmark_keywords()
  _tandem_parse_arguments(tandem_add_benchmark OPTIONS ${benchmark_options} ONE ${benchmark_one}
                          MANY ${benchmark_many} REST ARGS)
  _tandem_resolve_program()
  _tandem_declare(benchmark)
endfunction()
