// One workload as a whole program; with no argument, lists those that can be one.
#include <cstdio>

#include "workloads.hpp"

int main(int argc, char** argv) {
  for (const auto& workload : race::workloads()) {
    if (argc == 1 && workload.steps_per_program > 0) {
      std::puts(workload.name.c_str());
    } else if (argc > 1 && workload.name == argv[1]) {
      const auto sum = workload.set_up()(race::planted(workload.name, workload.steps_per_program));
      std::puts(std::to_string(sum).c_str());
    }
  }
}
