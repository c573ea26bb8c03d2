// One workload as a whole program: NAME. With no argument, lists those that can be one.
// "KIB CHASES HASHES" chases pointers through that much memory, and then hashes.
#include <cstdio>

#include "workloads.hpp"

int main(int argc, char** argv) {
  std::uint64_t sum = 0;
  if (argc == 4) {
    sum = race::chasing(std::stoul(argv[1]) << 10)(std::stol(argv[2])) + race::hashing()(std::stol(argv[3]));
  }
  for (const auto& workload : race::workloads()) {
    if (argc == 1 && workload.steps_per_program > 0) {
      std::puts(workload.name.c_str());
    } else if (argc == 2 && workload.name == argv[1]) {
      sum = workload.set_up()(race::planted(workload.name, workload.steps_per_program));
    }
  }
  std::fprintf(stderr, "checksum %s\n", std::to_string(sum).c_str());
}
