#include <cstdlib>

#include "agent/agent.hpp"

namespace tandem::agent {

void stir_heap(int blocks) {
  static std::array<void* volatile, 8> held{};
  static std::uint64_t state = 0;
  state = state == 0 ? board->orders.heap_seed : state;
  // Replacing a held block leaves a hole, so that later blocks also move against each other.
  for (; blocks > 0; --blocks) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    void* volatile& slot = held[state >> 61];
    void* const fresh = std::malloc(16 + (state >> 33) % 4096);
    std::free(slot);
    slot = fresh;
  }
}

}  // namespace tandem::agent
