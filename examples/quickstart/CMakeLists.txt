cmake_minimum_required(VERSION 3.22)
project(textindex CXX)

add_library(textindex src/index.cpp)
target_include_directories(textindex PUBLIC src)
target_compile_features(textindex PUBLIC cxx_std_17)

find_package(benchmark REQUIRED)
add_executable(index_bench bench/index_bench.cpp)
target_link_libraries(index_bench PRIVATE textindex benchmark::benchmark_main)

find_package(Tandem REQUIRED)
enable_testing()
tandem_add_benchmark(index TARGET index_bench HARNESS google-benchmark)
