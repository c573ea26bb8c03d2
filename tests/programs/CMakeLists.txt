find_package(benchmark CONFIG REQUIRED)

foreach(name IN ITEMS scripted_benchmark scripted_program working_benchmark)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  # These stand in for users' programs, whose threads and memory a sanitizer would change.
  target_compile_options(${name} PRIVATE -Wall -Wextra -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endforeach()
target_link_libraries(scripted_benchmark PRIVATE benchmark::benchmark)
target_link_libraries(working_benchmark PRIVATE benchmark::benchmark)
target_compile_options(working_benchmark PRIVATE -O1)
