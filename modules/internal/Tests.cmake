# Registers CTest tests that call the driver.

# Sets <out> to the driver's path, for a custom command. Such a command should also depend on Tandem::tandem.
function(_tandem_driver out)
  get_target_property(path Tandem::tandem IMPORTED_LOCATION)
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

#   _tandem_add_test(<name> [ON_REQUEST] DRIVER <subcommand> <word>... [LABELS <label>...] [PROPERTIES <k> <v>...])
#
# Adds a test that runs the driver on this build folder and configuration. Exit status 77 is a skip. With
# ON_REQUEST the test exists only for a ctest that selects tests by label or name.
function(_tandem_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "ON_REQUEST" "" "DRIVER;LABELS;PROPERTIES")
  _tandem_driver(driver)
  add_test(NAME "${name}" COMMAND "${driver}" ${test_DRIVER} --build-dir "${CMAKE_BINARY_DIR}" --config "$<CONFIG>")
  set_tests_properties("${name}" PROPERTIES LABELS "${test_LABELS}" SKIP_RETURN_CODE 77 ${test_PROPERTIES})
endfunction()
