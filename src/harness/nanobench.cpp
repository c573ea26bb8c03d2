#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "harness/json_finder.hpp"
#include "harness/nanobench_tables.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// nanobench escapes nothing, so a quote or backslash in a name breaks its JSON. Each string has its own
/// line.
std::string repair_nanobench_line(std::string_view line) {
  const auto text = trimmed(line);
  const bool is_string = text.starts_with(R"("name": ")") || text.starts_with(R"("title": ")") ||
                         text.starts_with(R"("unit": ")");
  const auto start = is_string ? text.find(": \"") + 3 : 0;
  if (!is_string || !text.ends_with("\",") || text.size() < start + 2 ||
      contains(text.substr(start), "\": ")) {
    return repair_localised_number(line);
  }
  const auto content = text.substr(start, text.size() - start - 2);
  std::string escaped(text.substr(0, start));
  for (std::size_t i = 0; i < content.size(); ++i) {
    // What another tool has escaped already stays as it is.
    const auto rest = content.substr(i);
    if (rest.starts_with("\\\"") || rest.starts_with("\\\\") || rest.starts_with("\\u0") ||
        rest.starts_with("\\u2")) {
      escaped += content[i++];
    } else if (content[i] == '"' || content[i] == '\\') {
      escaped += '\\';
    }
    escaped += content[i];
  }
  return escaped + "\",";
}

NanobenchResult result_from_json(const Json& entry) {
  const auto number = [](const Json& place, std::string_view key, double otherwise) {
    const auto value = place.find(key);
    return value ? value->number() : otherwise;
  };
  const auto title = entry.find("title");
  NanobenchResult result{.title = title ? title->string() : "", .name = entry.at("name").string()};
  result.set_complexity(number(entry, "complexityN", -1));
  // Every figure is for one iteration, which handles a batch of units.
  const double batch = number(entry, "batch", 1);
  const auto measurements = entry.find("measurements");
  for (const auto& epoch : measurements ? measurements->items() : std::vector<Json>()) {
    result.values.emplace_back(time_metric(), epoch.at("elapsed").number() * 1e9 / batch);
  }
  if (result.values.empty()) {
    result.values.emplace_back(time_metric(), entry.at("median(elapsed)").number() * 1e9 / batch);
  }
  for (const auto& counter : nanobench_counters) {
    // They read zero where the kernel offers no counters.
    if (const double count = number(entry, counter.json_key, 0); count > 0) {
      result.values.emplace_back(Metric{std::string(counter.metric), "count"}, count / batch);
    }
  }
  return result;
}

/// A program may print a table and then render the same results in a more precise form.
void drop_repeated(std::vector<NanobenchResult>& results) {
  std::map<std::pair<std::string, std::string>, NanobenchResult::Form> best;
  for (const auto& result : results) {
    auto& form = best[{result.title, result.name}];
    form = std::max(form, result.form);
  }
  std::erase_if(results, [&](const auto& result) {
    return result.form != best[{result.title, result.name}];
  });
}

Observation nanobench_cases(const std::string& label, std::vector<NanobenchResult> results) {
  drop_repeated(results);
  std::map<std::string, std::set<std::string>> titles;
  for (const auto& result : results) {
    titles[result.name].insert(result.title);
  }
  CaseList cases(label);
  std::size_t table = 0;
  for (const auto& result : results) {
    if (result.table != std::exchange(table, result.table)) {
      cases.start_run();
    }
    auto& observed =
        cases.another(titles[result.name].size() > 1 ? result.title + "/" + result.name : result.name);
    if (!result.error.empty()) {
      fail_case(observed, result.error);
    }
    for (const auto& [metric, value] : result.values) {
      cases.record(observed, metric, value);
    }
  }
  return cases.finish();
}

/// A library with no command line: each launch runs everything, and results are whatever it prints.
class Nanobench : public Harness {
 public:
  Traits traits() const override {
    return {.timeout = Seconds(300), .clocking = Clocking::wall_clock, .fixed_sample = Seconds(0.012)};
  }

  Command command(const Command& program, const Request& /*request*/) const override {
    Command run = program;
    run.environment["NANOBENCH_ENDLESS"] = std::nullopt;
    return run;
  }

  Observation parse(const Source& source) const override {
    LineReader lines(source.path, source.label);
    std::vector<NanobenchResult> results;
    JsonFinder json(lines, {'{', "\"median(elapsed)\"", repair_nanobench_line}, [&](const Json& document) {
      for (const auto& entry : document.at("results").items()) {
        results.push_back(result_from_json(entry));
        results.back().table = lines.line_number();
      }
    });
    NanobenchTables tables(lines);
    while (const auto line = lines.next()) {
      json.take(*line);
      if (auto row = tables.take(*line)) {
        results.push_back(std::move(*row));
      }
      if (results.size() > max_cases) {
        lines.fail(fmt::format("there are more than the limit of {} results", max_cases));
      }
    }
    json.finish();
    if (results.empty()) {
      fail_without_results(lines, "nanobench", "its table, or its JSON or CSV template");
    }
    return nanobench_cases(lines.label(), std::move(results));
  }

  /// A row of the table ends with the name in backticks, and perhaps a warning.
  std::optional<std::string_view> result_in(std::string_view line) const override {
    const auto rest = line.starts_with('|') ? text_after(line, "`") : std::nullopt;
    const auto name = rest ? rest->substr(0, rest->find('`')) : "";
    return name.empty() ? std::nullopt : std::optional(name);
  }
};

}  // namespace

std::unique_ptr<Harness> make_nanobench(const HarnessSettings& /*settings*/) {
  return std::make_unique<Nanobench>();
}

}  // namespace tandem
