# Registers CTest tests that call the driver.

# Sets <out> to the driver's path, for a custom command. Such a command should also depend on Tandem::tandem.
function(_tandem_driver out)
  get_target_property(path Tandem::tandem IMPORTED_LOCATION)
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

#   _tandem_add_test(<name> [ON_REQUEST | OPT_IN] DRIVER <subcommand> <word>... | BUILDS_DRIVER
#                    [LABELS <label>...] [PROPERTIES <property> <value>...])
#
# Adds a test that runs the driver on this build folder and configuration. Exit status 77 is a skip. With
# ON_REQUEST or OPT_IN a plain ctest does not see the test; scripts/Requests.cmake says which ctest does.
function(_tandem_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "BUILDS_DRIVER;ON_REQUEST;OPT_IN" "" "DRIVER;LABELS;PROPERTIES")
  _tandem_driver(driver)
  set(command "${driver}" ${test_DRIVER} --build-dir "${CMAKE_BINARY_DIR}")
  # The driver limits each run itself; CTest's default limit could end a long first build of a variant.
  set(properties SKIP_RETURN_CODE 77 TIMEOUT 604800 ${test_PROPERTIES})
  if(test_BUILDS_DRIVER)
    set(command "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --target tandem-driver)
  elseif(TARGET tandem-driver AND NOT "FIXTURES_REQUIRED" IN_LIST properties)
    list(APPEND properties FIXTURES_REQUIRED tandem-driver)
  endif()
  set(script "${CMAKE_CURRENT_BINARY_DIR}/TandemTests.cmake")
  get_directory_property(included TEST_INCLUDE_FILES)
  if(NOT script IN_LIST included)
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
    _tandem_quote(build "${CMAKE_BINARY_DIR}")
    _tandem_quote(requests "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../scripts/Requests.cmake")
    file(WRITE "${script}" "set(_TANDEM_BUILD_DIR ${build})\ninclude(${requests})\n")
  endif()
  if(NOT test_ON_REQUEST AND NOT test_OPT_IN)
    set_property(GLOBAL PROPERTY _TANDEM_ANY_PLAIN_TEST TRUE)
    add_test(NAME "${name}" COMMAND ${command} --config "$<CONFIG>")
    set_tests_properties("${name}" PROPERTIES LABELS "${test_LABELS}" ${properties})
    return()
  endif()

  set(code "_tandem_add_requested_test(${test_OPT_IN}")
  foreach(variable IN ITEMS name command test_LABELS properties)
    _tandem_quote(quoted "${${variable}}")
    string(APPEND code " ${quoted}")
  endforeach()
  file(APPEND "${script}" "${code})\n")
endfunction()
