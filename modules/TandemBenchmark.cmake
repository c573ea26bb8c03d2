# tandem_add_benchmark: a program to measure, and the CTest tests that compare its variants.
# docs/reference.md describes the keywords.

# Sets benchmark_options, benchmark_one and benchmark_many to the keywords, besides ARGS, which takes the
# rest.
macro(_tandem_benchmark_keywords)
  _tandem_job_keywords()
  set(benchmark_options ${job_options} OPT_IN)
  set(benchmark_one ${job_one} GROUP INPUT SHARDS SKIP TARGET WORKING_DIRECTORY)
  set(benchmark_many ${job_many} COMMAND COMPARE CONFIGS DEPENDS ENVIRONMENT LABELS LAUNCHER
                     SETUP PREPARE CLEANUP)
endmacro()

# Declares a benchmark, with one test for each of its CONFIGS.
function(tandem_add_benchmark)
  _tandem_benchmark_keywords()
  _tandem_parse_arguments(tandem_add_benchmark OPTIONS ${benchmark_options} ONE ${benchmark_one}
                          MANY ${benchmark_many} REST ARGS)
  _tandem_resolve_program()
  _tandem_check_benchmark()
  _tandem_declare(benchmark)

  if(NOT DEFINED arg_CONFIGS)
    _tandem_add_benchmark_tests("bench.${arg_ID}")
  endif()
  foreach(config IN LISTS arg_CONFIGS)
    _tandem_add_benchmark_tests("bench.${arg_ID}.${config}" --build-type "${config}")
  endforeach()
endfunction()

# Finds at configure time the mistakes that can be found then. The driver checks the values that it
# interprets.
function(_tandem_check_benchmark)
  # CTest keeps names and labels in lists, and expands generator expressions in them.
  if("${arg_NAME}${arg_GROUP}" MATCHES "[][;\\\n]|[$]<" OR arg_GROUP MATCHES ":")
    _tandem_fail("a name or GROUP cannot hold ; [ ] \\ $< or a line break, and a GROUP cannot hold a "
                 "colon; choose another")
  endif()
  _tandem_check_job_keywords()
  _tandem_check_values(CONFIGS "^[A-Za-z0-9_]+$" "build types such as Release")
  _tandem_check_values(SHARDS "^[1-9][0-9]?[0-9]?$" "a number from 1 to 999")
  if(arg_COMPARE_COUNT EQUAL 1)
    _tandem_fail("COMPARE needs two variants or more, such as: COMPARE current ${arg_COMPARE}")
  endif()
  foreach(keyword IN ITEMS COMPARE CONFIGS)
    set(distinct "${arg_${keyword}}")
    list(REMOVE_DUPLICATES distinct)
    if(NOT distinct STREQUAL "${arg_${keyword}}")
      _tandem_fail("${keyword} names the same one twice; name each once")
    endif()
  endforeach()
  foreach(variant IN LISTS arg_COMPARE)
    _tandem_require(COMPARE variant "${variant}")
  endforeach()
endfunction()

# Adds the parsed benchmark's test, or one for each of its SHARDS. Further arguments go to the driver.
function(_tandem_add_benchmark_tests name)
  if(NOT DEFINED arg_SHARDS)
    _tandem_add_benchmark_test("${name}" ${ARGN})
    return()
  endif()
  foreach(part RANGE 1 ${arg_SHARDS} 1)
    _tandem_add_benchmark_test("${name}.${part}of${arg_SHARDS}" --part ${part}/${arg_SHARDS} ${ARGN})
  endforeach()
endfunction()

# Adds one of those tests.
function(_tandem_add_benchmark_test name)
  set(kind ALWAYS)
  set(visibility "")
  set(label bench)
  if(arg_OPT_IN)
    set(kind OPT_IN)
    set(visibility OPT_IN)
    set(label opt-in)
  elseif(TANDEM_ON_REQUEST)
    set(kind ON_REQUEST)
    set(visibility ON_REQUEST)
  endif()
  set_property(GLOBAL APPEND PROPERTY _TANDEM_TEST_KINDS ${kind})

  set(isolation RUN_SERIAL TRUE)
  if(DEFINED arg_DEVICE)
    _tandem_device_test_properties(isolation "${arg_DEVICE}")
  endif()
  _tandem_add_test("${name}" ${visibility} DRIVER ctest-benchmark "--benchmark=${arg_ID}" ${ARGN}
                   LABELS ${label} ${arg_GROUP} ${arg_LABELS}
                   PROPERTIES FIXTURES_REQUIRED tandem ${isolation})
endfunction()
