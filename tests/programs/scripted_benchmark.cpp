// A real Google Benchmark program whose cases are given as arguments: NAME BEHAVIOUR NUMBER, repeated.
// Most cases report a time of their own choosing, so that a verdict never depends on the machine's noise.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <functional>
#include <map>
#include <vector>

#include "script.hpp"

namespace {

using State = benchmark::State;

/// Which launch of this program this is, counted in the file that COUNTER names.
std::uintmax_t launch() {
  static const auto number = count_in(std::getenv("COUNTER"));
  return number;
}

void report(State& state, const std::function<double(std::int64_t)>& nanoseconds) {
  static std::int64_t iteration = 0;
  for ([[maybe_unused]] auto unused : state) {
    state.SetIterationTime(nanoseconds(++iteration) * 1e-9);
  }
}

void steady(State& state, double nanoseconds) {
  report(state, [=](std::int64_t) { return nanoseconds; });
}

using Behaviour = void (*)(State&, double);

const std::map<std::string, Behaviour> behaviours{
    {"ns", steady},
    {"ms", steady},
    {"noisy", [](State& s, double n) { steady(s, launch() % 2 == 0 ? n * 1.1 : n / 1.1); }},
    {"fifth", [](State& s, double n) { steady(s, launch() % 5 == 0 ? 3 * n : n); }},
    {"rare",
     [](State& s, double n) { report(s, [=](std::int64_t i) { return i % 5000 == 0 ? 2500 * n : n; }); }},
    {"lazy", [](State& s, double n) { report(s, [=](std::int64_t i) { return i == 1 ? 3e6 : n; }); }},
    {"untimed", [](State& s, double n) { report(s, [=](std::int64_t) { return n + ::usleep(2000); }); }},
    {"nan",
     [](State& s, double n) {
       steady(s, n);
       s.counters["odd"] = NAN;
     }},
    {"counts",
     [](State& s, double n) {
       steady(s, n);
       s.counters["odd"] = n;
     }},
    {"error", [](State& s, double) { s.SkipWithError("the fixture is missing"); }},
    {"crash",
     [](State& s, double n) { static_cast<double>(launch()) == n ? std::abort() : steady(s, 1000); }},
    {"abort", [](State&, double) { std::abort(); }},
    {"hang", [](State&, double) { ::pause(); }},
    {"spin",
     [](State& s, double n) {
       while (s.KeepRunning()) {
         spin(std::llround(n));
       }
     }},
    {"nap",
     [](State& s, double n) {
       while (s.KeepRunning()) {
         spin(std::llround(n));
         ::usleep(1000);
       }
     }},
};

}  // namespace

int main(int argc, char** argv) {
  if (const char* file = std::getenv("SLOW_START")) {
    count_in(file);
    ::usleep(100000);
  }
  benchmark::Initialize(&argc, argv);
  const std::vector<std::string> words(argv + 1, argv + argc);
  for (std::size_t i = 0; i + 2 < words.size(); i += 3) {
    const std::string& kind = words[i + 1];
    auto* added =
        benchmark::RegisterBenchmark(words[i].c_str(), behaviours.at(kind), std::stod(words[i + 2]));
    added->Unit(kind == "ms" ? benchmark::kMillisecond : benchmark::kNanosecond);
    if (kind != "spin" && kind != "nap") {
      added->UseManualTime();
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
