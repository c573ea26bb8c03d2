#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "harness/json_finder.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// JMH writes what is not finite as a string: "NaN", "+INF".
double jmh_number(const Json& number) {
  return number.is_string() ? parse_number(number.string()).value_or(NAN) : number.number();
}

/// Every measured iteration of every fork, or just the score where the file lacks them.
std::vector<double> jmh_values(const Json& metric) {
  std::vector<double> values;
  const auto forks = metric.find("rawData");
  for (const auto& fork : forks ? forks->items() : std::vector<Json>()) {
    for (const auto& iteration : fork.items()) {
      values.push_back(jmh_number(iteration));
    }
  }
  const double score = jmh_number(metric.at("score"));
  return values.empty() || !std::isfinite(score) ? std::vector{score} : values;
}

/// An empty name stands for the primary metric.
void record_jmh_metric(CaseList& cases, CaseObservation& observed, std::string_view name,
                       const Json& metric) {
  std::string unit = metric.at("scoreUnit").string();
  const auto scale = nanoseconds_in(unit.ends_with("/op") ? unit.substr(0, unit.size() - 3) : unit);
  const Better better = unit.starts_with("ops/") ? Better::higher : Better::lower;
  if (scale) {
    unit = "ns";
  } else if (unit == "B/op" || unit == "counts" || unit == "#") {
    unit = unit == "B/op" ? "bytes" : "count";
  }
  const std::string_view main_name = scale ? "time" : "score";
  for (const double value : jmh_values(metric)) {
    cases.record(observed, {std::string(name.empty() ? main_name : name), unit, better},
                 value * scale.value_or(1));
  }
}

std::string jmh_case_name(const Json& entry) {
  // Sorted, so that reordering a class's fields does not rename its cases.
  std::map<std::string_view, std::string> sorted;
  if (const auto given = entry.find("params")) {
    for (const auto& [key, value] : given->members()) {
      sorted[key] = value.string();
    }
  }
  std::string parameters;
  for (const auto& [key, value] : sorted) {
    parameters += fmt::format("{}{}={}", parameters.empty() ? ":" : ",", key, value);
  }
  return entry.at("benchmark").string() + parameters;
}

void add_jmh_run(CaseList& cases, const std::vector<Json>& entries) {
  std::map<std::string, int> uses;
  for (const auto& entry : entries) {
    ++uses[jmh_case_name(entry)];
  }
  cases.start_run();
  for (const auto& entry : entries) {
    std::string name = jmh_case_name(entry);
    if (uses[name] > 1) {
      name += fmt::format(" ({})", entry.at("mode").string());
    }
    auto& observed = cases.another(name, entry.at("benchmark").string());
    observed.timing = Timing::threads;
    record_jmh_metric(cases, observed, "", entry.at("primaryMetric"));
    if (const auto secondary = entry.find("secondaryMetrics")) {
      for (const auto& [key, metric] : secondary->members()) {
        // Up to 1.36, a profiler's metrics begin with a middle dot.
        const auto plain = key.substr(key.starts_with("\u00B7") ? 2 : 0);
        const bool taken = plain.empty() || plain == "time" || plain == "score";
        record_jmh_metric(cases, observed, fmt::format("{}{}", plain, taken ? " #2" : ""), metric);
      }
    }
  }
}

class Jmh : public Harness {
 public:
  explicit Jmh(const HarnessSettings& settings) : filter_(settings.filter), iterations_(settings.samples) {}

  // With JMH's own times, one fork of one benchmark takes 100 s for each set of parameters.
  Traits traits() const override {
    return {.writes_result_file = true,
            .selects = true,
            .fixed_time = true,
            .timeout = Seconds(3600),
            .budget = Seconds(1800)};
  }

  std::optional<Command> list_command(const Command& program) const override {
    Command list = program;
    // These would send the listing elsewhere.
    remove_options(list, {"-o", "-v"});
    static const Regex joined("^-(v(?i:silent|normal|extra)$|o(?!pi).)");
    std::erase_if(list.argv, [](const std::string& word) { return joined.search(word); });
    list.argv.emplace_back("-l");
    return list;
  }

  std::vector<std::string> parse_list(const Source& listing) override {
    LineReader lines(listing.path, listing.label);
    std::vector<std::string> names;
    bool after_heading = false;
    while (const auto line = lines.next()) {
      const auto name = trimmed(*line);
      // A benchmark is listed once for each of its modes.
      const bool repeated = !names.empty() && names.back() == name;
      if (after_heading && !repeated && contains(name, ".") && !contains(name, " ") && filter_.search(name)) {
        names.emplace_back(name);
      }
      after_heading = after_heading || name == "Benchmarks:";
    }
    if (!after_heading) {
      fail_without_results(lines, "jmh", "the heading 'Benchmarks:'");
    }
    return names;
  }

  Command command(const Command& program, const Request& request) const override {
    Command run = program;
    remove_options(run, {"-rf", "-rff"});
    const auto add_default = [&](const std::string& option, const std::string& value) {
      // A value may follow a one-letter option at once, as in -f1.
      const auto is_joined = [&](const std::string& word) {
        return option.size() == 2 && word.size() > 2 && word.starts_with(option) && is_digit(word[2]);
      };
      if (!has_flag(run, option) && std::ranges::none_of(run.argv, is_joined)) {
        run.argv.insert(run.argv.end(), {option, value});
      }
    };
    if (!request.selectors.empty()) {
      // A pattern to include would widen the user's own patterns, so everything else is excluded.
      std::string names;
      for (const auto& name : request.selectors) {
        names += (names.empty() ? "" : "|") + escape_regex(name);
      }
      run.argv.insert(run.argv.end(), {"-e", fmt::format("^(?!({})$)", names)});
    }
    add_default("-f", "1");       // Each round is a fork already.
    add_default("-foe", "true");  // Otherwise a benchmark that throws is merely missing.
    add_default("-tu", "s");      // So that both sides use one unit, whatever their annotations say.
    if (iterations_) {
      add_default("-i", std::to_string(*iterations_));
    }
    run.argv.insert(run.argv.end(), {"-rf", "json", "-rff", request.result_file.generic_string()});
    return run;
  }

  Observation parse(const Source& source) const override {
    LineReader lines(source.path, source.label);
    CaseList cases(lines.label());
    JsonFinder json(lines, {'[', "\"benchmark\""}, [&](const Json& run) { add_jmh_run(cases, run.items()); });
    while (const auto line = lines.next()) {
      json.take(*line);
    }
    json.finish();
    if (cases.empty()) {
      fail_without_results(lines, "jmh", "a benchmark in the JSON that '-rf json' writes");
    }
    return cases.finish();
  }

 private:
  Regex filter_;
  std::optional<int> iterations_;
};

}  // namespace

std::unique_ptr<Harness> make_jmh(const HarnessSettings& settings) { return std::make_unique<Jmh>(settings); }

}  // namespace tandem
