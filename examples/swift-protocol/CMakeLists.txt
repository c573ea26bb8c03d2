# A C++ program that speaks the protocol of Swift's benchmark driver, laid out as `tandem smoke` expects:
# bin/Benchmark_O, bin/Benchmark_Osize and bin/Benchmark_Onone.
cmake_minimum_required(VERSION 3.22)
project(SwiftProtocol LANGUAGES CXX)

option(SLOW_SEARCH "Search from the front instead of by halves, to have a regression to find" OFF)

add_executable(Benchmark_O driver.cpp)
add_executable(Benchmark_Osize driver.cpp)
add_executable(Benchmark_Onone driver.cpp)
target_compile_options(Benchmark_O PRIVATE -O2)
target_compile_options(Benchmark_Osize PRIVATE -Os)
target_compile_options(Benchmark_Onone PRIVATE -O0)

foreach(level IN ITEMS O Osize Onone)
  target_compile_features(Benchmark_${level} PRIVATE cxx_std_20)
  target_compile_definitions(Benchmark_${level} PRIVATE $<$<BOOL:${SLOW_SEARCH}>:SLOW_SEARCH>)
  set_target_properties(Benchmark_${level} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
endforeach()
