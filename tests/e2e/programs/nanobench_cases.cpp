// Stands in for nanobench, which no package provides: it sizes eleven epochs by the steady clock and prints
// their median as a row of its table. One case does SCALE times the work, and one sleeps if NAP is set.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace {

void spin(long steps) {
  unsigned state = 1;
  for (long i = 0; i < steps; ++i) {
    state = state * state + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

template <class Work>
void run(const char* name, Work work) {
  const auto nanoseconds_for = [&](long iterations) {
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < iterations; ++i) {
      work();
    }
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  };
  long iterations = 1;
  while (nanoseconds_for(iterations) < 1e6) {
    iterations *= 2;
  }
  std::array<double, 11> epochs{};
  std::generate(epochs.begin(), epochs.end(),
                [&] { return nanoseconds_for(iterations) / static_cast<double>(iterations); });
  std::sort(epochs.begin(), epochs.end());
  std::cout << "| " << std::fixed << epochs[5] << " | 1 | 0.1% | 0.01 | `" << name << '`' << std::endl;
}

}  // namespace

int main() {
  const char* text = std::getenv("SCALE");
  const long scale = text == nullptr ? 1 : std::strtol(text, nullptr, 10);
  const int nap = std::getenv("NAP") == nullptr ? 0 : 3;
  std::cout << "| ns/op | op/s | err% | total | benchmark\n";
  run("scaled", [&] { spin(2000 * scale); });
  run("nap", [&] {
    spin(2000);
    std::this_thread::sleep_for(std::chrono::milliseconds(nap));
  });
  run("plain", [] { spin(2000); });
}
