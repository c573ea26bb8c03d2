# Any compiler replays the seeds and findings as an ordinary test.
add_executable(fuzz_replay replay_test.cpp targets.cpp)
target_link_libraries(fuzz_replay PRIVATE tandem_test_main)
add_test(NAME unit.fuzz_replay COMMAND fuzz_replay WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests")
set_tests_properties(unit.fuzz_replay PROPERTIES LABELS unit TIMEOUT 600)

# The fuzzer needs Clang, and instruments a copy of just the parsers. run.sh builds it.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(parsers
      binary/code
      binary/elf
      binary/executable
      binary/mach_o
      binary/pe
      executor/archive
      executor/url
      model/results
      pgo/dump
      pgo/function_names
      pgo/gcc_dump
      pgo/gcda
      pgo/llvm_dump
      pgo/llvm_remarks
      profile/costs
      profile/gc_log
      project/job_option
      project/job_options
      project/plan
      project/plan_file
      schema/results_reader
      variant/recipe)
  add_executable(tandem_fuzz EXCLUDE_FROM_ALL fuzz_main.cpp targets.cpp)
  foreach(parser IN LISTS parsers)
    cmake_path(GET parser PARENT_PATH folder)
    target_sources(tandem_fuzz PRIVATE "${PROJECT_SOURCE_DIR}/src/${parser}.cpp")
    set_source_files_properties("${PROJECT_SOURCE_DIR}/src/${parser}.cpp" PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  _tandem_add_folder(tandem_fuzz "${PROJECT_SOURCE_DIR}/src/text")
  _tandem_add_folder(tandem_fuzz "${PROJECT_SOURCE_DIR}/src/harness")
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(tandem_fuzz PRIVATE ${sanitizers} -gline-tables-only)
  target_link_options(tandem_fuzz PRIVATE ${sanitizers})
  target_link_libraries(tandem_fuzz PRIVATE tandem_core)
endif()
