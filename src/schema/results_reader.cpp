#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

#include "model/version.hpp"
#include "schema/fields.hpp"
#include "schema/results_json.hpp"
#include "text/json.hpp"
#include "text/lines.hpp"
#include "text/quantities.hpp"

namespace tandem {
namespace {

constexpr std::size_t max_results_bytes = std::size_t{512} << 20;
constexpr int max_shard_count = 100000;
constexpr int max_unrecorded_rounds = 100000;
constexpr double unrecorded = std::numeric_limits<double>::quiet_NaN();

// One overload of `load` for each type. Those that the templates cannot find by argument come first.

void load(const Json& json, std::string& text) { text = json.string(); }
void load(const Json& json, bool& truth) { truth = json.boolean(); }

void load(const Json& json, double& number) {
  number = json.number();
  if (!std::isfinite(number)) {
    json.fail("must be a finite number");
  }
}

void load(const Json& json, int& count) {
  if (json.integer() < 0 || json.integer() > std::numeric_limits<int>::max()) {
    json.fail("must be a whole number from 0 to 2147483647");
  }
  count = static_cast<int>(json.integer());
}

void load(const Json& json, std::uint64_t& count) {
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  if (json.is_string()) {
    try {
      count = parse_whole(json.string(), "", 0, most);
    } catch (const UsageError&) {
      json.fail("must be a whole number");
    }
  } else if (json.number() >= 0x1p63) {
    count = json.number() >= 0x1p64 ? most : static_cast<std::uint64_t>(json.number());
  } else if (json.integer() < 0) {
    json.fail("must not be negative");
  } else {
    count = static_cast<std::uint64_t>(json.integer());
  }
}

void load(const Json& json, Seconds& duration) {
  if (!std::isfinite(json.number()) || json.number() < 0) {
    json.fail("must be a number of seconds");
  }
  duration = Seconds(json.number());
}

template <typename Enum>
void load_named(const Json& json, Enum& value, Enum last) {
  std::string names;
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    value = static_cast<Enum>(index);
    if (json.string() == to_string(value)) {
      return;
    }
    names.append(index == 0 ? "" : ", ").append(to_string(value));
  }
  json.fail("must be one of " + names);
}

void load(const Json& json, Verdict& verdict) { load_named(json, verdict, Verdict::error); }
void load(const Json& json, Schedule& schedule) { load_named(json, schedule, Schedule::lockstep); }
void load(const Json& json, View& view) { load_named(json, view, View::history); }

void load(const Json& json, Better& better) {
  if (json.string() != "lower" && json.string() != "higher") {
    json.fail("must be lower or higher");
  }
  better = json.string() == "lower" ? Better::lower : Better::higher;
}

void load(const Json& json, Interval& interval) {
  const auto bounds = json.items();
  if (bounds.size() != 2 || bounds[0].number() > bounds[1].number()) {
    json.fail("must be [low, high]");
  }
  load(bounds[0], interval.low);
  load(bounds[1], interval.high);
}

void load(const Json& json, std::map<std::string, std::string>& texts) {
  for (const auto& [name, text] : json.members()) {
    texts.emplace(name, text.string());
  }
}

std::vector<Round> load_rounds(const Json& comparison) {
  const auto raw = comparison.find("raw_rounds");
  if (!raw) {
    int count = 0;
    if (const auto given = comparison.find("rounds")) {
      load(*given, count);
    }
    if (count > max_unrecorded_rounds) {
      comparison.at("rounds").fail(fmt::format("must be at most {}", max_unrecorded_rounds));
    }
    return {static_cast<std::size_t>(count), Round{unrecorded, unrecorded}};
  }
  const auto old_values = raw->at("old").items();
  const auto new_values = raw->at("new").items();
  const auto orders = raw->at("old_first").items();
  if (new_values.size() != old_values.size() || orders.size() != old_values.size()) {
    raw->fail("must hold lists of one length");
  }
  const auto value = [](const Json& json) { return json.is_null() ? unrecorded : json.number(); };
  std::vector<Round> rounds;
  rounds.reserve(orders.size());
  for (std::size_t index = 0; index < orders.size(); ++index) {
    rounds.push_back({value(old_values[index]), value(new_values[index]), orders[index].boolean()});
  }
  return rounds;
}

// One overload of `complete` for each type that needs more than its fields. `at` refuses a missing one.

void complete(const Json& json, Shard& shard) {
  if (shard.index < 1 || shard.index > shard.count || shard.count > max_shard_count) {
    json.fail(fmt::format("must have 1 <= index <= count <= {}", max_shard_count));
  }
}

void complete(const Json& json, BenchmarkRun& run) { load(json.at("name"), run.name); }
void complete(const Json& json, IntervalStep& step) { load(json.at("interval"), step.interval); }

void complete(const Json& json, Comparison& row) {
  load(json.at("benchmark"), row.benchmark);
  load(json.at("case"), row.case_name);
  load(json.at("verdict"), row.verdict);
  // A file that leaves these out was judged by the default policy.
  if (!json.find("threshold")) {
    row.threshold = Policy().threshold;
  }
  if (!json.find("fails")) {
    decide_failure(row, Policy());
  }
  row.rounds = load_rounds(json);
}

/// Reads the fields of an object. One that is missing or null keeps its default.
class ResultFields {
 public:
  explicit ResultFields(const Json& object) : object_(object) {}

  template <typename Value>
  void operator()(std::string_view key, Value& value, AsText /*either form is read*/ = {}) const {
    if (const auto field = object_.find(key)) {
      fill(*field, value);
    }
  }

 private:
  template <typename Value>
  static void fill(const Json& json, std::optional<Value>& value) {
    fill(json, value.emplace());
  }

  template <typename Value>
  static void fill(const Json& json, std::vector<Value>& values) {
    for (const auto& item : json.items()) {
      fill(item, values.emplace_back());
    }
  }

  template <typename Value>
  static void fill(const Json& json, Value& value) {
    if constexpr (requires { load(json, value); }) {
      load(json, value);
    } else {
      list_fields(value, ResultFields(json));
      if constexpr (requires { complete(json, value); }) {
        complete(json, value);
      }
    }
  }

  const Json& object_;
};

void check_results_header(const Json& root) {
  const auto format = root.is_object() ? root.find("format") : std::nullopt;
  if (!format || !format->is_string() || format->string() != results_format) {
    root.fail(fmt::format(
        "is not in the format \"{}\"; give a file that --json or ctest wrote, or use tandem diff for a "
        "harness's own output",
        results_format));
  }
  const auto version = root.at("version");
  if (version.integer() > results_version) {
    version.fail(fmt::format("{} is newer than version {}, which tandem {} reads; upgrade Tandem",
                             version.integer(), results_version, driver_version));
  }
  if (version.integer() < 1) {
    version.fail("must be at least 1");
  }
}

/// Results that lack `functions_per_iteration` tell it in a note on one of the case's rows.
void infer_scope_of_counts(std::vector<Comparison>& rows) {
  const auto case_of = [](const Comparison& row) {
    return std::tie(row.benchmark, row.case_name, row.new_variant);
  };
  std::set<std::tuple<std::string, std::string, std::string>> counted_whole;
  for (const Comparison& row : rows) {
    if (std::ranges::any_of(row.notes,
                            [](const auto& note) { return note.ends_with("for the whole program"); })) {
      counted_whole.insert(case_of(row));
    }
  }
  for (Comparison& row : rows) {
    if (!row.functions_per_iteration && std::ranges::any_of(row.functions, &FunctionChange::is_counted)) {
      row.functions_per_iteration = !counted_whole.contains(case_of(row));
    }
  }
}

Results load_results(const Json& root) {
  check_results_header(root);
  if (!root.at("comparisons").is_array()) {
    root.at("comparisons").fail("must be a list");
  }
  Results results;
  list_fields(results, ResultFields(root));
  infer_scope_of_counts(results.comparisons);
  return results;
}

}  // namespace

Results read_results(const fs::path& path) {
  const auto root = Json::parse(read_text(path, {}, max_results_bytes), path.generic_string());
  return load_results(root);
}

}  // namespace tandem
