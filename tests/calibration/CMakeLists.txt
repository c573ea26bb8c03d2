# The full calibration takes minutes, so it is optimised in any build and only built on request.
file(GLOB method "${PROJECT_SOURCE_DIR}/src/sampling/*.cpp" "${PROJECT_SOURCE_DIR}/src/stats/*.cpp"
     "${PROJECT_SOURCE_DIR}/src/schedule/*.cpp")
add_executable(calibrate EXCLUDE_FROM_ALL calibrate.cpp ${method})
target_link_libraries(calibrate PRIVATE tandem_core)
target_include_directories(calibrate PRIVATE ..)
target_compile_options(calibrate PRIVATE -O2)
set_target_properties(calibrate PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_custom_target(calibration COMMAND calibrate "${PROJECT_SOURCE_DIR}/tests/data/traces" USES_TERMINAL)
