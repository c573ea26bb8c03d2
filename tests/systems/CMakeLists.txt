# The tests of this folder need no shell and no feature of one system.
add_executable(subject subject.cpp)
target_link_libraries(subject PRIVATE Threads::Threads)
set_target_properties(subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
if(MINGW)
  target_sources(subject PRIVATE "${PROJECT_SOURCE_DIR}/src/process/windows/tandem.rc")
  target_link_options(subject PRIVATE -static)
endif()
