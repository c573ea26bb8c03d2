# Generated from src/project/job_options.cpp by the build target `regenerate`.

# Sets job_options, job_one and job_many to the keywords with no value, with one and with many.
macro(_tandem_job_keywords)
  set(job_options
      REPORT_ONLY
      FAIL_INCONCLUSIVE
      FAIL_UNCOMPARED
      FAIL_FAST
      ALL_CASES
      TOGETHER
      CACHE_COUNTERS)
  set(job_one
      HARNESS
      FILTER
      THRESHOLD
      BUDGET
      TIMEOUT
      ROUNDS
      SAMPLES
      SCHEDULE
      JOBS
      LAYOUTS
      CORE
      SEED
      FILE_SIZE
      GC_LOG
      DEVICE)
  set(job_many
      SCORES
      SUCCESS_PATTERNS
      FAILURE_PATTERNS
      CASE_THRESHOLDS
      METRICS
      EXIT_STATUS
      DATA)
endmacro()

# Refuses the values that can be seen to be wrong at configure time.
function(_tandem_check_job_keywords)
  _tandem_check_values(THRESHOLD [=[^[0-9.,]+ *%?$]=]
                       "a percentage such as 5%")
  _tandem_check_values(CASE_THRESHOLDS [=[.=[0-9.,]+ *%?$]=]
                       "<regex>=<percent>")
  _tandem_check_values(SCHEDULE [=[^(auto|turns|shared|lockstep)$]=]
                       "one of auto, turns, shared, lockstep")
  _tandem_check_values(LAYOUTS [=[^([0-9]+|OFF|off)$]=]
                       "a number or OFF")
  _tandem_check_values(EXIT_STATUS [=[^[0-9]+$]=]
                       "numbers from 0 to 255")
  _tandem_check_values(GC_LOG [=[^(auto|dart|jvm)$]=]
                       "auto, dart or jvm")
endfunction()
