// Takes the flags, and prints the table, of Swift's benchmark driver from 2018 to 2022.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "workloads.hpp"

namespace {

struct Options {
  bool list = false;
  long samples = 1;
  long iterations = 0;  // Zero: as many as fill the sample time.
  double sample_seconds = 1;
  std::vector<std::string> tests;
};

Options parse_options(const std::vector<std::string>& words) {
  Options options;
  for (const auto& word : words) {
    const double value = std::strtod(word.c_str() + word.find('=') + 1, nullptr);
    if (word == "--list") {
      options.list = true;
    } else if (word.starts_with("--num-samples=") && value >= 1) {
      options.samples = std::lround(value);
    } else if (word.starts_with("--num-iters=") && value >= 1) {
      options.iterations = std::lround(value);
    } else if (word.starts_with("--sample-time=") && value > 0) {
      options.sample_seconds = value;
    } else if (!word.starts_with("-")) {
      options.tests.push_back(word);
    } else {
      std::fprintf(stderr, "error: unsupported argument '%s'\n", word.c_str());
      std::exit(1);
    }
  }
  return options;
}

bool is_selected(const Options& options, int number, const Workload& workload) {
  return options.tests.empty() ||
         std::any_of(options.tests.begin(), options.tests.end(), [&](const auto& test) {
           return test == workload.name || test == std::to_string(number);
         });
}

double microseconds_each(const Workload& workload, long iterations) {
  [[maybe_unused]] static volatile std::size_t kept = 0;
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < iterations; ++i) {
    kept = workload.run();
  }
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(iterations);
}

void measure(const Options& options, int number, const Workload& workload) {
  const long fitting =
      std::lround(options.sample_seconds * 1e6 / std::max(microseconds_each(workload, 1), 1.0));
  const long iterations = options.iterations > 0 ? options.iterations : std::max(fitting, 1L);
  std::vector<double> times(options.samples);
  std::generate(times.begin(), times.end(), [&] { return microseconds_each(workload, iterations); });
  std::sort(times.begin(), times.end());
  const auto count = static_cast<double>(times.size());
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
  const double squares = std::accumulate(times.begin(), times.end(), 0.0, [&](double sum, double time) {
    return sum + std::pow(time - mean, 2);
  });
  std::printf("%d,%s,%zu,%.0f,%.0f,%.0f,%.0f,%.0f\n", number, workload.name, times.size(), times.front(),
              times.back(), mean, std::sqrt(squares / std::max(count - 1, 1.0)), times[times.size() / 2]);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  const Options options = parse_options({argv + 1, argv + argc});
  std::puts(options.list ? "#,Test,[Tags]" : "#,TEST,SAMPLES,MIN(μs),MAX(μs),MEAN(μs),SD(μs),MEDIAN(μs)");
  int number = 0;
  int executed = 0;
  for (const auto& workload : workloads) {
    if (!is_selected(options, ++number, workload)) {
      continue;
    }
    if (options.list) {
      std::printf("%d,%s,[%s]\n", number, workload.name, workload.tag);
    } else {
      measure(options, number, workload);
      ++executed;
    }
  }
  if (!options.list) {
    std::printf("\nTotal performance tests executed: %d\n", executed);
  }
}
