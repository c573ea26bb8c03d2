cmake_minimum_required(VERSION 3.22)
project(tiny CXX)
find_package(Tandem REQUIRED)
enable_testing()

add_library(interpreter STATIC parser.cpp interpreter.cpp)
target_compile_features(interpreter PUBLIC cxx_std_17)
add_executable(tiny main.cpp)
target_link_libraries(tiny PRIVATE interpreter)
install(TARGETS tiny)

# Train on two scripts, and measure on two that the profile has never seen.
set(scripts "${CMAKE_CURRENT_SOURCE_DIR}/scripts")
tandem_add_benchmark(primes TARGET tiny OPT_IN ARGS "${scripts}/primes.tiny")
tandem_add_benchmark(sorting TARGET tiny OPT_IN ARGS "${scripts}/sorting.tiny")
tandem_add_pgo(fast TRAIN primes sorting=3 HOT_BLOCKS 100000)

tandem_add_benchmark(collatz TARGET tiny COMPARE current fast ARGS "${scripts}/collatz.tiny")
tandem_add_benchmark(knapsack TARGET tiny COMPARE current fast ARGS "${scripts}/knapsack.tiny")
