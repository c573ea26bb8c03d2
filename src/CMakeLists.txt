# Everything but the command line, which the unit tests link too.
add_library(tandem_core STATIC)
target_link_libraries(tandem_core PUBLIC tandem_settings)
target_include_directories(tandem_core PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
configure_file(model/version.hpp.in generated/model/version.hpp @ONLY)

add_executable(tandem)
target_link_libraries(tandem PRIVATE tandem_core CLI11::CLI11)
set_target_properties(tandem PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")

_tandem_list_folders(folders "${CMAKE_CURRENT_SOURCE_DIR}")
foreach(folder IN LISTS folders)
  if(NOT folder MATCHES "/(agent|cli)$")
    _tandem_add_folder(tandem_core "${folder}")
  endif()
endforeach()

# The agent runs inside users' programs, so it is the same in every kind of build and needs only the C
# library. The driver carries it as data, and so stays one file.
file(GLOB agent_sources CONFIGURE_DEPENDS agent/*.cpp)
add_library(tandem_agent MODULE ${agent_sources})
target_include_directories(tandem_agent PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(tandem_agent PRIVATE $<TARGET_PROPERTY:tandem_settings,INTERFACE_COMPILE_OPTIONS>)
target_compile_options(tandem_agent PRIVATE -O2 -g0 -fno-exceptions -fno-rtti -fno-sanitize=all
                                            -fvisibility=hidden)
target_link_options(tandem_agent PRIVATE -fno-sanitize=all "LINKER:--as-needed,-z,now")
target_link_libraries(tandem_agent PRIVATE ${CMAKE_DL_LIBS} rt)
add_custom_command(
  OUTPUT generated/launch/agent_bytes.inc
  COMMAND "${CMAKE_COMMAND}" "-DINPUT=$<TARGET_FILE:tandem_agent>" -DOUTPUT=generated/launch/agent_bytes.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS tandem_agent "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  COMMENT "Embedding the agent" VERBATIM)
target_sources(tandem_core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated/launch/agent_bytes.inc")

_tandem_add_folder(tandem "${CMAKE_CURRENT_SOURCE_DIR}/cli")

# A text file under src/ that is not C++ reaches the driver as a string literal: #include "<its path>.inc".
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/assets/*")
foreach(asset IN LISTS assets)
  file(READ "${asset}" content)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${asset}")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/asset.inc.in" "generated/${asset}.inc" @ONLY)
endforeach()
