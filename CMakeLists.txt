cmake_minimum_required(VERSION 3.22)
# After changing the version or the home, build the target `regenerate`, which copies them to the examples.
project(Tandem VERSION 1.0.0 HOMEPAGE_URL "https://github.invalid/OWNER/tandem"
        DESCRIPTION "A performance gate for CMake projects" LANGUAGES NONE)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  include(modules/Tandem.cmake)
  return()
endif()

enable_language(CXX)
if(WIN32)
  enable_language(RC)
endif()
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT multi_config AND NOT CMAKE_BUILD_TYPE)
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
endif()

include(cmake/Backend.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)
add_subdirectory(src)
include(cmake/Install.cmake)

option(BUILD_TESTING "Build Tandem's own tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Packaging.cmake OPTIONAL)
