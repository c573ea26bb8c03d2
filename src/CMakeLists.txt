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
  if(NOT folder MATCHES "/cli$")
    _tandem_add_folder(tandem_core "${folder}")
  endif()
endforeach()

_tandem_list_folders(command_folders "${CMAKE_CURRENT_SOURCE_DIR}/cli")
foreach(folder IN LISTS command_folders ITEMS "${CMAKE_CURRENT_SOURCE_DIR}/cli")
  _tandem_add_folder(tandem "${folder}")
endforeach()

# A text file under src/ that is not C++ reaches the driver as a string literal: #include "<its path>.inc".
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/assets/*")
foreach(asset IN LISTS assets)
  file(READ "${asset}" content)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${asset}")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/asset.inc.in" "generated/${asset}.inc" @ONLY)
endforeach()
