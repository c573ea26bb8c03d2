set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_library(tandem_settings INTERFACE)
target_include_directories(tandem_settings INTERFACE "${PROJECT_SOURCE_DIR}/src")
if(MSVC)
  target_compile_options(tandem_settings INTERFACE /W3 /bigobj /utf-8)
  target_compile_definitions(tandem_settings INTERFACE _CRT_SECURE_NO_WARNINGS)
else()
  target_compile_options(tandem_settings INTERFACE -Wall -Wextra -Wpedantic -Wshadow
                                                   -Wno-missing-field-initializers)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  message(FATAL_ERROR "On Windows, Tandem needs GCC 14 or newer; GCC 12 garbles paths that are not ASCII")
elseif(MINGW)
  target_compile_options(tandem_settings INTERFACE -Wa,-mbig-obj)
  # Windows has none of this compiler's libraries.
  target_link_options(tandem_settings INTERFACE -static)
elseif(APPLE)
  # The standard leaves out what Boost.Process and the C library's own headers need here.
  target_compile_definitions(tandem_settings INTERFACE _DARWIN_C_SOURCE)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # When it optimises, GCC 12 wrongly sees an overlap in "literal" + std::string.
  target_compile_options(tandem_settings INTERFACE $<$<NOT:$<CONFIG:Debug>>:-Wno-restrict>)
endif()
target_compile_definitions(tandem_settings INTERFACE BOOST_ALL_NO_LIB)
target_link_libraries(tandem_settings INTERFACE Boost::headers fmt::fmt pugixml::pugixml Threads::Threads)

# Parsing the standard headers is most of the cost of a small file.
option(TANDEM_UNITY "Compile each folder as one translation unit" ON)

# Adds a folder's sources for this back end to a target. In a unity build they are one translation unit,
# except that a source which wraps a heavy library says "// Compiled alone: <why>" and is.
function(_tandem_add_folder target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH below "${folder}" "${source}")
    if("/${below}" MATCHES "${tandem_left_out}")
      list(REMOVE_ITEM sources "${source}")
    endif()
    file(STRINGS "${source}" alone LIMIT_COUNT 1 REGEX "^// Compiled alone")
    if(NOT alone)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
    endif()
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TANDEM_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Sets <out> to the folders directly inside <parent>.
function(_tandem_list_folders out parent)
  file(GLOB sources CONFIGURE_DEPENDS "${parent}/*/*.cpp")
  list(TRANSFORM sources REPLACE "/[^/]*$" "")
  list(REMOVE_DUPLICATES sources)
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()
