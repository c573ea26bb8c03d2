# One executable for each folder of unit tests, so that a change relinks and reruns little.
add_library(tandem_test_main OBJECT support/unit_main.cpp)
target_link_libraries(tandem_test_main PUBLIC tandem_core)
target_include_directories(tandem_test_main PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
if(TANDEM_SYSTEM_LIBRARIES)
  find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)
  target_link_libraries(tandem_test_main PUBLIC Boost::unit_test_framework)
  target_compile_definitions(tandem_test_main PUBLIC BOOST_TEST_DYN_LINK)
endif()

_tandem_list_folders(folders "${CMAKE_CURRENT_SOURCE_DIR}/unit")
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  add_executable(unit_${name})
  _tandem_add_folder(unit_${name} "${folder}")
  target_link_libraries(unit_${name} PRIVATE tandem_test_main)
  add_test(NAME unit.${name} COMMAND unit_${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/data")
  set_tests_properties(unit.${name} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()

# The other back ends run what needs nothing that only Linux has. Wine has no CMake for the gate's tests.
set(wanted .)
set(unwanted ^systems/test_.*_without_linux)
if(NOT TANDEM_BACKEND STREQUAL "linux")
  set(wanted ^systems/)
  set(unwanted ^$)
  if(CMAKE_CROSSCOMPILING)
    set(unwanted ^systems/test_gate)
  elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    string(APPEND wanted "|^programs/|^contract/(CMake|test_local)|^modules/test_(gate|variants)")
  endif()
endif()

# A folder of tests/ with its own CMakeLists.txt builds programs that the tests run.
file(GLOB build_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/CMakeLists.txt")
list(FILTER build_files INCLUDE REGEX "${wanted}")
foreach(list_file IN LISTS build_files)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()

# End-to-end tests drive the built driver and an installed copy of it, one CTest test for each file.
find_program(TANDEM_PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "test_*.py")
list(FILTER scripts INCLUDE REGEX "${wanted}")
list(FILTER scripts EXCLUDE REGEX "${unwanted}")
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "test_(.*)\\.py$" "\\1" name "${script}")
  string(REPLACE "/" "." name "${name}")
  add_test(NAME ${name} COMMAND "${TANDEM_PYTEST}" -q "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  set(variables "TANDEM_TEST_BUILD=${PROJECT_BINARY_DIR}" "TANDEM_TEST_BACKEND=${TANDEM_BACKEND}"
                "TANDEM_TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}")
  set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 1500 ENVIRONMENT "${variables}")
endforeach()

find_program(TANDEM_PYTHON NAMES python3 python REQUIRED)
add_custom_target(
  regenerate
  COMMAND "${CMAKE_COMMAND}" -E env "TANDEM_TEST_BUILD=${PROJECT_BINARY_DIR}" "${TANDEM_PYTHON}" -B
          "${CMAKE_CURRENT_SOURCE_DIR}/support/regenerate.py"
  DEPENDS tandem
  COMMENT "Rewriting the reference and the CMake keywords" VERBATIM)
