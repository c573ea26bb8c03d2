# Tandem's entry point: defines every tandem_add_* function. Before it is included, the imported executable
# Tandem::tandem must exist.

get_property(_tandem_loaded GLOBAL PROPERTY _TANDEM_LOADED)
if(_tandem_loaded)
  return()
endif()
set_property(GLOBAL PROPERTY _TANDEM_LOADED TRUE)

if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "Tandem needs CMake 3.22 or newer, and this is ${CMAKE_VERSION}")
endif()

# Functions keep the policies that they were defined under, whatever the caller's are.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)
set(TANDEM_BASELINE "" CACHE STRING "The git ref to compare with; empty chooses one")
file(GLOB _tandem_modules "${CMAKE_CURRENT_LIST_DIR}/internal/*.cmake"
     "${CMAKE_CURRENT_LIST_DIR}/Tandem?*.cmake")
# An installation keeps the package's own files in the same folder.
list(FILTER _tandem_modules EXCLUDE REGEX "/TandemConfig[^/]*$")
foreach(module IN LISTS _tandem_modules)
  include("${module}")
endforeach()
# A variant's build has the newest copy of this one already, whichever Tandem its own sources name.
if(NOT TANDEM_VARIANT_BUILD)
  include("${CMAKE_CURRENT_LIST_DIR}/scripts/Describe.cmake")
endif()
cmake_policy(POP)
unset(_tandem_modules)
unset(_tandem_loaded)
