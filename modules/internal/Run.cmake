# What surrounds the benchmarks of a CTest run: the fixtures, the table at the end, and the bench target.

# Runs at the end of the top-level CMakeLists.txt.
function(_tandem_finish_tests)
  get_property(kinds GLOBAL PROPERTY _TANDEM_TEST_KINDS)
  if(TARGET tandem-driver)
    _tandem_add_driver_test("${kinds}")
  endif()
  if(NOT kinds)
    return()
  endif()
  if(NOT CMAKE_TESTING_ENABLED)
    message(WARNING "Tandem: ctest will find no benchmarks in ${CMAKE_BINARY_DIR}, and will pass; call "
                    "enable_testing() in the top-level CMakeLists.txt, before any add_subdirectory")
  endif()

  if("ALWAYS" IN_LIST kinds)
    set(visibility LABELS bench)
  elseif("ON_REQUEST" IN_LIST kinds)
    set(visibility ON_REQUEST LABELS bench)
  else()
    set(visibility OPT_IN LABELS opt-in)
  endif()
  _tandem_add_test(bench-setup ${visibility} DRIVER ctest-setup
                   PROPERTIES FIXTURES_SETUP tandem RUN_SERIAL TRUE)
  _tandem_add_test(bench-report ${visibility} DRIVER ctest-report PROPERTIES FIXTURES_CLEANUP tandem)
  _tandem_add_summary()
  _tandem_add_bench_target()
endfunction()

# A driver that comes from source is no part of the ordinary build, so the first test that needs it builds it.
function(_tandem_add_driver_test kinds)
  get_property(any_plain GLOBAL PROPERTY _TANDEM_ANY_PLAIN_TEST)
  set(visibility OPT_IN)
  if(any_plain)
    set(visibility "")
  elseif("ON_REQUEST" IN_LIST kinds)
    set(visibility ON_REQUEST)
  endif()
  set(label stress)
  if(kinds)
    set(label bench)
  endif()
  _tandem_add_test(bench-driver ${visibility} BUILDS_DRIVER LABELS ${label}
                   PROPERTIES FIXTURES_SETUP tandem-driver RUN_SERIAL TRUE)
endfunction()

# CTest shows nothing of a test that passes, so a command after the tests prints the table. It also ends a
# run that --stop-on-failure cut short. Only the top-level CTestCustom file can name such a command.
function(_tandem_add_summary)
  _tandem_driver(driver)
  _tandem_quote(driver "${driver}")
  _tandem_quote(build "${CMAKE_BINARY_DIR}")
  # The driver may be gone by then, or have been built only during the tests.
  set(if_there "${CMAKE_BINARY_DIR}/tandem/Summarise.cmake")
  file(WRITE "${if_there}"
       "if(EXISTS ${driver})\n"
       "  execute_process(COMMAND ${driver} ctest-summary --build-dir ${build} \${OPTIONS})\n"
       "endif()\n")
  _tandem_quote(quiet "\"${CMAKE_COMMAND}\" -DOPTIONS=--quiet -P \"${if_there}\"")
  _tandem_quote(command "\"${CMAKE_COMMAND}\" -P \"${if_there}\"")
  set(wanted TRUE)
  if(DEFINED TANDEM_SUMMARY AND NOT TANDEM_SUMMARY)
    set(wanted FALSE)
  endif()
  set(script "${CMAKE_BINARY_DIR}/tandem/Summary.cmake")
  file(WRITE "${script}"
       "if(DEFINED _tandem_summary)\n"
       "  return()\n"
       "endif()\n"
       "set(_tandem_summary ${wanted})\n"
       "if(_tandem_summary OR DEFINED ENV{TANDEM_SUMMARY})\n"
       "  list(APPEND CTEST_CUSTOM_POST_TEST ${command})\n"
       "else()\n"
       "  list(APPEND CTEST_CUSTOM_POST_TEST ${quiet})\n"
       "endif()\n")

  # Without this file CTest would search the whole build folder for CTestCustom.ctest, variants and all.
  set(custom "${CMAKE_BINARY_DIR}/CTestCustom.cmake")
  if(NOT EXISTS "${custom}")
    _tandem_quote(older "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
    file(WRITE "${custom}" "include(${older} OPTIONAL)\n")
  endif()
  file(READ "${custom}" text)
  if(NOT text MATCHES "/tandem/Summary[.]cmake")
    _tandem_quote(script "${script}")
    file(APPEND "${custom}" "\ninclude(${script} OPTIONAL)\n")
  endif()
endfunction()

# `tandem-bench` always exists; `bench` is its short name, unless the project has taken that.
function(_tandem_add_bench_target)
  add_custom_target(
    tandem-bench
    COMMAND "${CMAKE_COMMAND}" -E env TANDEM_SUMMARY=1 TANDEM_BENCH=1 "${CMAKE_CTEST_COMMAND}" -L "^bench$"
            -C "$<IF:$<CONFIG:>,Release,$<CONFIG>>" --no-tests=error
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    COMMENT "Comparing the benchmarks"
    USES_TERMINAL VERBATIM)
  add_dependencies(tandem-bench Tandem::tandem)

  get_directory_property(targets BUILDSYSTEM_TARGETS)
  get_property(used GLOBAL PROPERTY _TANDEM_TARGETS)
  foreach(target IN LISTS targets used)
    if(TARGET "${target}")
      get_property(file_name TARGET "${target}" PROPERTY OUTPUT_NAME)
      if(file_name STREQUAL "bench")
        return()
      endif()
    endif()
  endforeach()
  if(NOT TARGET bench)
    add_custom_target(bench)
    add_dependencies(bench tandem-bench)
  endif()
endfunction()
