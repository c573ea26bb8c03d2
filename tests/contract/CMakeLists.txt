# What every executor must do. test_executors.py starts the servers and runs it once for each.
add_executable(executor_contract contract.cpp)
target_link_libraries(executor_contract PRIVATE tandem_test_main)
