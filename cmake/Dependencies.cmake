# Each library is the system's if it has one, and is otherwise downloaded at a pinned version.
include(FetchContent)
option(TANDEM_SYSTEM_LIBRARIES "Prefer installed libraries to downloads" ON)
find_package(Threads REQUIRED)

if(TANDEM_SYSTEM_LIBRARIES)
  find_package(Boost 1.81 CONFIG QUIET)
  find_package(CLI11 2.1 CONFIG QUIET)
  find_package(fmt 9 CONFIG QUIET)
  find_package(pugixml CONFIG QUIET)
  # Not every package of Capstone has CMake files. Its archive is preferred, to keep the driver portable.
  find_path(TANDEM_CAPSTONE_INCLUDE_DIR capstone/capstone.h)
  find_library(TANDEM_CAPSTONE_LIBRARY NAMES libcapstone.a capstone)
endif()

if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Sets <name>_dir to the downloaded sources, without running their CMake files. Further arguments say where
# they come from.
function(_tandem_fetch name)
  message(STATUS "Tandem: using its own copy of ${name}")
  FetchContent_Declare(${name} ${ARGN} SOURCE_SUBDIR not-used)
  FetchContent_MakeAvailable(${name})
  set(${name}_dir "${${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

# Defines a target that only has headers, and keeps their licence for the archive.
function(_tandem_add_headers target folder licence)
  add_library(${target} INTERFACE IMPORTED)
  set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folder}")
  string(REGEX REPLACE "::.*" "" name ${target})
  install(FILES "${licence}" DESTINATION share/doc/tandem/licences RENAME ${name}.txt OPTIONAL)
endfunction()

# Boost's JSON, Process, Math and Regex are used header-only, so the driver links no Boost library.
if(NOT TARGET Boost::headers)
  _tandem_fetch(boost URL https://archives.boost.io/release/1.81.0/source/boost_1_81_0.tar.bz2
                URL_HASH SHA256=71feeed900fbccca04a3b4f2f84a7c217186f28a940ed8b7ed4725986baf99fa)
  _tandem_add_headers(Boost::headers "${boost_dir}" "${boost_dir}/LICENSE_1_0.txt")
endif()

if(NOT TARGET CLI11::CLI11)
  _tandem_fetch(cli11 GIT_REPOSITORY https://github.com/CLIUtils/CLI11
                GIT_TAG 6c7b07a878ad834957b98d0f9ce1dbe0cb204fc9)  # 2.4.2
  _tandem_add_headers(CLI11::CLI11 "${cli11_dir}/include" "${cli11_dir}/LICENSE")
endif()

if(NOT TARGET fmt::fmt)
  _tandem_fetch(fmt GIT_REPOSITORY https://github.com/fmtlib/fmt
                GIT_TAG a33701196adfad74917046096bf5a2aa0ab0bb50)  # 9.1.0
  _tandem_add_headers(fmt::fmt "${fmt_dir}/include" "${fmt_dir}/LICENSE.rst")
  add_library(tandem_fmt STATIC "${fmt_dir}/src/format.cc")
  target_include_directories(tandem_fmt SYSTEM PRIVATE "${fmt_dir}/include")
  target_link_libraries(fmt::fmt INTERFACE tandem_fmt)
endif()

if(NOT TARGET pugixml::pugixml)
  _tandem_fetch(pugixml GIT_REPOSITORY https://github.com/zeux/pugixml
                GIT_TAG db78afc2b7d8f043b4bc6b185635d949ea2ed2a8)  # 1.14
  _tandem_add_headers(pugixml::pugixml "${pugixml_dir}/src" "${pugixml_dir}/LICENSE.md")
  add_library(tandem_pugixml STATIC "${pugixml_dir}/src/pugixml.cpp")
  target_link_libraries(pugixml::pugixml INTERFACE tandem_pugixml)
endif()

# Only the survey of a change needs Capstone.
if(NOT TANDEM_BACKEND STREQUAL "linux")
  add_library(Capstone::Capstone INTERFACE IMPORTED)
elseif(TANDEM_CAPSTONE_INCLUDE_DIR AND TANDEM_CAPSTONE_LIBRARY)
  add_library(Capstone::Capstone UNKNOWN IMPORTED)
  set_target_properties(Capstone::Capstone PROPERTIES IMPORTED_LOCATION "${TANDEM_CAPSTONE_LIBRARY}"
                        INTERFACE_INCLUDE_DIRECTORIES "${TANDEM_CAPSTONE_INCLUDE_DIR}")
else()
  _tandem_fetch(capstone GIT_REPOSITORY https://github.com/capstone-engine/capstone
                GIT_TAG 5cca00533dadfe53181f1de3525f859769f69b65)  # 5.0.3
  _tandem_add_headers(Capstone::Capstone "${capstone_dir}/include" "${capstone_dir}/LICENSE.TXT")
  option(CAPSTONE_ARCHITECTURE_DEFAULT "Build Capstone for every processor" OFF)
  option(CAPSTONE_ARM64_SUPPORT "Build Capstone for AArch64" ON)
  option(CAPSTONE_X86_SUPPORT "Build Capstone for x86" ON)
  add_subdirectory("${capstone_dir}" capstone EXCLUDE_FROM_ALL)
  target_link_libraries(Capstone::Capstone INTERFACE capstone)
endif()
