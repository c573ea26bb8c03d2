# Builds for macOS on Apple's processors with zig, which needs no SDK. The programs cannot be run here.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
find_program(TANDEM_ZIG zig REQUIRED)
set(CMAKE_CXX_COMPILER "${TANDEM_ZIG}" c++ -target aarch64-macos)
# CMake insists on knowing this program, although nothing here needs it.
set(CMAKE_INSTALL_NAME_TOOL install_name_tool CACHE FILEPATH "Edits the search paths of programs")
# The archiver that CMake would find writes Linux's format.
set(CMAKE_CXX_ARCHIVE_CREATE "\"${TANDEM_ZIG}\" ar --format=darwin qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
