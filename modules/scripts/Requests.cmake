# Included by ctest, to add the tests that a plain ctest should not see. Labels can only narrow a run, so this
# reads ctest's own command line. Under a test preset, the environment variables TANDEM_BENCH and
# TANDEM_OPT_IN ask for the tests. The driver learns two things from the environment that this leaves:
#   TANDEM_CTEST_WORDS   that command line, a word to a line
#   TANDEM_CTEST_RUN     a name that no other run of ctest has

get_property(_tandem_has_run GLOBAL PROPERTY _TANDEM_REQUESTS_READ)
if(_tandem_has_run)
  return()
endif()
set_property(GLOBAL PROPERTY _TANDEM_REQUESTS_READ TRUE)

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# Sets <out> to this ctest's command line. CMake has no word for that, so the system is asked.
function(_tandem_read_command_line out)
  if(EXISTS /proc/self/cmdline)
    file(STRINGS /proc/self/cmdline words ENCODING UTF-8)
  elseif(CMAKE_HOST_WIN32)
    set(process "Get-CimInstance Win32_Process -Filter")
    set(query "(${process} ('ProcessId=' + (${process} ProcessId=$PID).ParentProcessId)).CommandLine")
    execute_process(COMMAND powershell -NoProfile -NonInteractive -Command "${query}"
                    OUTPUT_VARIABLE line OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    separate_arguments(words WINDOWS_COMMAND "${line}")
    # A backslash at the end of a folder would join its word to the next.
    string(REPLACE "\\;" "/;" words "${words}")
  else()
    execute_process(COMMAND sh -c [[ps -ww -o args= -p "$PPID"]] OUTPUT_VARIABLE line ERROR_QUIET)
    string(REGEX MATCHALL "[^ \n]+" words "${line}")
  endif()
  if("${words}" STREQUAL "" AND NOT DEFINED ENV{TANDEM_BENCH})
    message(NOTICE "Tandem cannot read ctest's command line; set TANDEM_BENCH=1 to run every benchmark")
  endif()
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# Sets <out> to the label and name patterns that this ctest selects tests by.
function(_tandem_read_selection out)
  _tandem_read_command_line(words)
  list(JOIN words "\n" lines)
  set(ENV{TANDEM_CTEST_WORDS} "${lines}")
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
string(RANDOM LENGTH 16 ALPHABET 0123456789abcdef _tandem_run)
set(ENV{TANDEM_CTEST_RUN} ${_tandem_run})
cmake_policy(POP)
