cmake_minimum_required(VERSION 3.24)
project(Tandem VERSION 1.0.0 DESCRIPTION "A performance gate for CMake projects" LANGUAGES NONE)

enable_language(CXX)
include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)
add_subdirectory(src)

option(BUILD_TESTING "Build Tandem's own tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
