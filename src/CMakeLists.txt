# Everything but the command line, which the unit tests link too.
add_library(tandem_core STATIC)
target_link_libraries(tandem_core PUBLIC tandem_settings PRIVATE Capstone::Capstone)
target_include_directories(tandem_core PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
configure_file(model/version.hpp.in generated/model/version.hpp @ONLY)

add_executable(tandem)
target_link_libraries(tandem PRIVATE tandem_core CLI11::CLI11)
option(TANDEM_STATIC "Link the driver statically, as the release's archive for Linux has it" OFF)
if(TANDEM_BACKEND STREQUAL "linux")
  # Capstone's tables hold many addresses. Relocating them would add to the memory of the process that starts
  # each benchmark, and so to the least peak that can be measured.
  target_link_options(tandem PRIVATE -no-pie)
endif()
if(TANDEM_STATIC)
  # Before glibc 2.34, the C++ library names the functions of threads too weakly to get them from an archive.
  target_link_options(tandem PRIVATE -static -Wl,--whole-archive -lpthread -Wl,--no-whole-archive)
endif()
# The manifest makes UTF-8 the encoding of arguments, variables and paths, in every program of ours.
if(WIN32)
  set(manifest "${CMAKE_CURRENT_SOURCE_DIR}/process/windows/tandem.$<IF:$<BOOL:${MSVC}>,manifest,rc>")
  target_sources(tandem_core INTERFACE "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${manifest}>")
endif()
set_target_properties(tandem PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")

_tandem_list_folders(folders "${CMAKE_CURRENT_SOURCE_DIR}")
foreach(folder IN LISTS folders)
  if(NOT folder MATCHES "/(agent|cli)$")
    _tandem_add_folder(tandem_core "${folder}")
  endif()
endforeach()

# Simulations in the tests spend minutes in these if they are not optimised.
set_source_files_properties(sampling/judge.cpp stats/confidence.cpp stats/estimate.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-O1>)

# The agent and the tracer run inside users' programs, so they are the same in every kind of build and need
# only the C library. The driver carries them as data, and so stays one file. Only Linux has them.
function(_tandem_embed_library name folder)
  set(target tandem_${name})
  set(bytes generated/launch/${name}_bytes.inc)
  if(NOT TANDEM_BACKEND STREQUAL "linux")
    file(GENERATE OUTPUT ${bytes} CONTENT "0")
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} MODULE ${sources})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:tandem_settings,INTERFACE_COMPILE_OPTIONS>)
  target_compile_options(${target} PRIVATE -O2 -g0 -fno-exceptions -fno-rtti -fno-sanitize=all
                                           -fno-threadsafe-statics -fvisibility=hidden -U_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE -fno-sanitize=all "LINKER:--as-needed,-z,now")
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} rt)
  add_custom_command(
    OUTPUT ${bytes}
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=$<TARGET_FILE:${target}>" -DOUTPUT=${bytes}
            -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS ${target} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    COMMENT "Embedding the ${name}" VERBATIM)
  target_sources(tandem_core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${bytes}")
endfunction()

_tandem_embed_library(agent agent)
_tandem_embed_library(tracer agent/tracer)

_tandem_add_folder(tandem "${CMAKE_CURRENT_SOURCE_DIR}/cli")

# A text file under src/ that is not C++ reaches the driver as a string literal: #include "<its path>.inc".
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/assets/*")
foreach(asset IN LISTS assets)
  file(READ "${asset}" content)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${asset}")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/asset.inc.in" "generated/${asset}.inc" @ONLY)
endforeach()
