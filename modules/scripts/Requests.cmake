# Included by ctest, to add the tests that a plain ctest should not see. Labels can only narrow a run, so this
# reads ctest's own command line. Where the system does not show it, or under a test preset, the environment
# variables TANDEM_BENCH and TANDEM_OPT_IN ask for the tests.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# Sets <out> to the label and name patterns that this ctest selects tests by.
function(_tandem_read_selection out)
  set(words "")
  if(EXISTS /proc/self/cmdline)
    file(STRINGS /proc/self/cmdline words ENCODING UTF-8)
  endif()
  set(patterns "")
  set(previous "")
  set(options "(-L|-R|--label-regex|--tests-regex|--tests-from-file)")
  foreach(word IN LISTS words)
    if(previous MATCHES "^${options}$" OR word STREQUAL "--print-labels")
      list(APPEND patterns "${word}")
    elseif(NOT word MATCHES "^-LE" AND word MATCHES "^${options}=?(.+)$")
      list(APPEND patterns "${CMAKE_MATCH_2}")
    endif()
    set(previous "${word}")
  endforeach()

  # --rerun-failed goes by test numbers, so it needs the same tests as the run before.
  set(memory "${_TANDEM_BUILD_DIR}/tandem/selection")
  if("--rerun-failed" IN_LIST words AND EXISTS "${memory}")
    file(READ "${memory}" patterns)
  elseif(NOT ";${words};" MATCHES ";(-N|--show-only[^;]*|--print-labels);")
    file(WRITE "${memory}" "${patterns}")
  endif()
  set(${out} "${patterns}" PARENT_SCOPE)
endfunction()

# Adds the test if this ctest asks for such tests; its own selection still applies. "bench" is the everyday
# selection, so it does not ask for an opt-in test, even one in a group such as "microbench".
function(_tandem_add_requested_test opt_in name command labels properties)
  set(patterns "${_TANDEM_SELECTION}")
  set(forced "$ENV{TANDEM_BENCH}")
  if(opt_in)
    list(FILTER patterns EXCLUDE REGEX "^\\^?bench[$]?$")
    set(forced "$ENV{TANDEM_OPT_IN}")
    if(forced AND "opt-in" IN_LIST labels)
      list(APPEND labels bench)
    endif()
  endif()
  if(forced OR NOT "${patterns}" STREQUAL "")
    add_test("${name}" ${command} --config "${CTEST_CONFIGURATION_TYPE}")
    set_tests_properties("${name}" PROPERTIES LABELS "${labels}" ${properties})
  endif()
endfunction()

_tandem_read_selection(_TANDEM_SELECTION)
cmake_policy(POP)
