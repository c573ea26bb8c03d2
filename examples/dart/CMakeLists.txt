# Three snapshots of one Dart program, compared under one runtime: ctest -L bench --verbose
cmake_minimum_required(VERSION 3.22)
project(DartSnapshots LANGUAGES NONE)

find_package(Tandem REQUIRED)
find_program(DART dart REQUIRED)
find_program(DART_RUNTIME dartaotruntime REQUIRED)
enable_testing()

set(STYLE buffer CACHE STRING "How rows are put together: buffer, concat or padded")
add_custom_command(
  OUTPUT table.aot
  COMMAND "${DART}" --suppress-analytics compile aot-snapshot "-Dstyle=${STYLE}" -o table.aot
          "${CMAKE_CURRENT_SOURCE_DIR}/table.dart"
  DEPENDS table.dart
  COMMENT "Compiling table.aot"
  VERBATIM)
add_custom_target(snapshot ALL DEPENDS table.aot COMMENT "Building the snapshot")

tandem_add_variant(concat CACHE STYLE=concat)
tandem_add_variant(padded CACHE STYLE=padded)
tandem_add_benchmark(
  table
  LAUNCHER "${DART_RUNTIME}"
  COMMAND "${CMAKE_CURRENT_BINARY_DIR}/table.aot"
  DEPENDS snapshot
  COMPARE current concat padded
  FILE_SIZE table.csv
  GC_LOG dart
  REPORT_ONLY
  ARGS table.csv 2000)
