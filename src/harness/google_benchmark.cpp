#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <set>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "harness/google_benchmark_output.hpp"
#include "model/host.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The library reads each flag's default from one of these. Other BENCHMARK_* variables are the program's
/// own.
constexpr std::array flag_variables{"BENCHMARK_COLOR",
                                    "BENCHMARK_CONTEXT",
                                    "BENCHMARK_COUNTERS_TABULAR",
                                    "BENCHMARK_DISPLAY_AGGREGATES_ONLY",
                                    "BENCHMARK_DRY_RUN",
                                    "BENCHMARK_ENABLE_RANDOM_INTERLEAVING",
                                    "BENCHMARK_FILTER",
                                    "BENCHMARK_FORMAT",
                                    "BENCHMARK_LIST_TESTS",
                                    "BENCHMARK_MIN_TIME",
                                    "BENCHMARK_MIN_WARMUP_TIME",
                                    "BENCHMARK_OUT",
                                    "BENCHMARK_OUT_FORMAT",
                                    "BENCHMARK_PERF_COUNTERS",
                                    "BENCHMARK_REPETITIONS",
                                    "BENCHMARK_REPORT_AGGREGATES_ONLY",
                                    "BENCHMARK_TIME_UNIT"};

std::string exact_filter(const std::vector<std::string>& names) {
  std::string choices;
  for (const auto& name : names) {
    choices += (choices.empty() ? "" : "|") + escape_regex(name);
  }
  return fmt::format("^({})$", choices);
}

constexpr std::size_t most_companions = 16;

std::string family_of(std::string_view name) { return std::string(name.substr(0, name.find('/'))); }

class GoogleBenchmark : public Harness {
 public:
  explicit GoogleBenchmark(const HarnessSettings& settings)
      : filter_(settings.filter), repetitions_(settings.samples) {}

  Traits traits() const override {
    return {.writes_result_file = true,
            .selects = true,
            .short_samples = true,
            .fixed_iterations = suffixes_,
            .repeats = true,
            .prints_on_request = true,
            .selects_by_name = true,
            .marks_timed_loop = true,
            .clocking = Clocking::cpu_clock,
            .closing = "\n  ]\n}\n"};
  }

  std::optional<Command> version_command(const Command& program) const override {
    Command help = without_reporting(program);
    help.argv.emplace_back("--help");
    return help;
  }

  void learn(const Source& help) override {
    constexpr std::size_t most_greeting_lines = 1000;
    LineReader lines(help.path, help.label);
    std::set<std::string, std::less<>> before_usage;
    while (const auto line = lines.next()) {
      if (contains(*line, "[--benchmark_list_tests")) {
        greeting_ = before_usage;
      } else if (before_usage.size() < most_greeting_lines) {
        before_usage.emplace(*line);
      }
      suffixes_ = suffixes_ || contains(*line, "<integer>x");
    }
  }

  std::optional<Command> list_command(const Command& program) const override {
    Command list = without_reporting(program);
    remove_flags(list, {"--benchmark_min_time"});
    // A program that brings a file reporter of its own refuses to start without a file.
    list.argv.insert(list.argv.end(),
                     {"--benchmark_list_tests=true", "--benchmark_out=" + conventions().null_device});
    return list;
  }

  std::vector<std::string> parse_list(const Source& listing) override {
    LineReader lines(listing.path, listing.label);
    std::vector<std::string> names;
    std::set<std::string, std::less<>> seen = greeting_;
    families_.clear();
    while (const auto line = lines.next()) {
      if (line->empty() || seen.contains(*line)) {
        continue;
      }
      if (auto& family = families_[family_of(*line)]; family.size() < most_companions) {
        family.emplace_back(*line);
      }
      if (filter_.search(*line)) {
        seen.emplace(*line);
        names.emplace_back(*line);
      }
      if (names.size() > max_cases) {
        lines.fail(fmt::format("more than the limit of {} cases are listed; set a filter", max_cases));
      }
    }
    return names;
  }

  /// The library crashes if every instance that it runs of a family with Complexity() skips.
  std::vector<std::string> companions(const std::string& selector) const override {
    const auto family = families_.find(family_of(selector));
    auto names = family == families_.end() ? std::vector<std::string>() : family->second;
    if (std::ranges::count(names, selector) == 0) {
      names.push_back(selector);
    }
    return names;
  }

  std::optional<Seconds> own_sample_time(const Command& program) const override {
    std::optional<Seconds> time;
    for (const std::string& word : program.argv) {
      if (const auto value = text_after(word, "--benchmark_min_time=")) {
        const auto seconds = parse_number(value->substr(0, value->find('s')));
        time = seconds > 0 ? std::optional<Seconds>(*seconds) : std::nullopt;
      }
    }
    return time;
  }

  Command command(const Command& program, const Request& request) const override {
    Command run = without_reporting(program);
    if (!request.selectors.empty()) {
      remove_flags(run, {"--benchmark_filter"});
      run.argv.push_back("--benchmark_filter=" + exact_filter(request.selectors));
    }
    const auto length = sample_length(request);
    if (length || repetitions_) {
      remove_flags(run, {"--benchmark_repetitions"});
    }
    if (length) {
      remove_flags(run, {"--benchmark_min_time"});
      run.argv.push_back("--benchmark_min_time=" + *length);
    }
    if (repetitions_ || request.repetitions > 1) {
      run.argv.push_back(
          fmt::format("--benchmark_repetitions={}", repetitions_.value_or(request.repetitions)));
    }
    if (request.print_results) {
      run.argv.emplace_back("--benchmark_format=json");
      return run;
    }
    // On stdout, the JSON would mix with whatever the program prints.
    run.argv.push_back("--benchmark_out=" + request.result_file.generic_string());
    run.argv.emplace_back("--benchmark_out_format=json");
    return run;
  }

  Observation parse(const Source& source) const override { return read_google_benchmark(source); }

  std::optional<std::string_view> result_in(std::string_view line) const override {
    const auto name = text_after(line, R"("run_name": ")");
    return name ? std::optional(name->substr(0, name->rfind('"'))) : std::nullopt;
  }

 private:
  /// Even a listing would truncate the user's --benchmark_out file.
  static Command without_reporting(Command program) {
    remove_flags(program,
                 {"--benchmark_out", "--benchmark_out_format", "--benchmark_format", "--benchmark_list_tests",
                  "--benchmark_report_aggregates_only", "--benchmark_dry_run"});
    for (const char* variable : flag_variables) {
      const bool declared = program.environment.contains(variable);
      if ((declared || std::getenv(variable) != nullptr) && !(declared && selects_work(variable))) {
        program.environment[variable] = std::nullopt;
      }
    }
    return program;
  }

  /// Set by the benchmark's own declaration, these count like the flags that a run keeps.
  static bool selects_work(std::string_view variable) {
    return variable == "BENCHMARK_FILTER" || variable == "BENCHMARK_MIN_WARMUP_TIME" ||
           variable == "BENCHMARK_PERF_COUNTERS";
  }

  /// Before 1.8 only a bare number of seconds parses; later versions warn about one.
  std::optional<std::string> sample_length(const Request& request) const {
    if (request.iterations && suffixes_) {
      return fmt::format("{}x", *request.iterations);
    }
    if (request.sample_time) {
      return fmt::format("{:g}{}", request.sample_time->count(), suffixes_ ? "s" : "");
    }
    return std::nullopt;
  }

  Regex filter_;
  std::optional<int> repetitions_;
  bool suffixes_ = false;
  std::map<std::string, std::vector<std::string>> families_;  ///< The first cases of each.
  std::set<std::string, std::less<>> greeting_;  ///< Lines that the program prints whatever it is asked.
};

}  // namespace

std::unique_ptr<Harness> make_google_benchmark(const HarnessSettings& settings) {
  return std::make_unique<GoogleBenchmark>(settings);
}

}  // namespace tandem
