# Defines Tandem::tandem under FetchContent or add_subdirectory. The driver is a tool for the build machine,
# so it is built as a project of its own: a target here would inherit the user's toolchain, flags and
# sanitizers.

set(TANDEM_DRIVER "" CACHE FILEPATH "A tandem executable to use instead of building one")
set(TANDEM_DRIVER_CMAKE_ARGS "" CACHE STRING "More arguments for configuring the driver, as a list")

if(TARGET Tandem::tandem)
  return()
endif()
add_executable(Tandem::tandem IMPORTED GLOBAL)

if(TANDEM_DRIVER OR TANDEM_VARIANT_BUILD)
  if(NOT TANDEM_VARIANT_BUILD AND NOT (IS_ABSOLUTE "${TANDEM_DRIVER}" AND EXISTS "${TANDEM_DRIVER}"))
    message(FATAL_ERROR "TANDEM_DRIVER is '${TANDEM_DRIVER}', which is not the full path of a file; "
                        "correct it, or leave it empty to have the driver built")
  endif()
  set_target_properties(Tandem::tandem PROPERTIES IMPORTED_LOCATION "${TANDEM_DRIVER}")
  return()
endif()

set(driver_dir "${PROJECT_BINARY_DIR}/driver")
set(driver "${driver_dir}/bin/tandem")
if(CMAKE_HOST_WIN32)
  string(APPEND driver .exe)
endif()
set(settings "")
if(NOT CMAKE_CROSSCOMPILING)
  # Where to find a compiler and the libraries, but nothing about how to compile.
  foreach(variable IN ITEMS CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_PREFIX_PATH)
    if(${variable})
      string(APPEND settings "set(${variable} [==[${${variable}}]==] CACHE STRING \"\")\n")
    endif()
  endforeach()
endif()
configure_file(cmake/BuildDriver.cmake.in BuildDriver.cmake @ONLY)
file(WRITE "${PROJECT_BINARY_DIR}/DriverSettings.cmake" "${settings}")

file(GLOB_RECURSE driver_sources "${PROJECT_SOURCE_DIR}/src/*" "${PROJECT_SOURCE_DIR}/cmake/*")
add_custom_command(
  OUTPUT "${driver}"
  COMMAND "${CMAKE_COMMAND}" -P "${PROJECT_BINARY_DIR}/BuildDriver.cmake"
  DEPENDS ${driver_sources} "${PROJECT_BINARY_DIR}/BuildDriver.cmake"
  COMMENT "Building the Tandem driver"
  USES_TERMINAL VERBATIM)
add_custom_target(tandem-driver DEPENDS "${driver}")
set_target_properties(Tandem::tandem PROPERTIES IMPORTED_LOCATION "${driver}")
add_dependencies(Tandem::tandem tandem-driver)
