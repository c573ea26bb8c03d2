#include "harness/google_benchmark_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "harness/json_finder.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// One repetition of a case, or a statistic over its repetitions.
struct GoogleRow {
  std::string name;
  std::optional<std::string> statistic;  ///< Empty for a repetition; absent if the format does not say.
  std::string instance;                  ///< Tells apart cases of one name, from 1.5.5.
  bool first_repetition = false;
  CaseStatus status = CaseStatus::measured;
  std::string message;
  std::optional<std::int64_t> iterations;
  int threads = 1;
  std::vector<std::pair<Metric, double>> values;
};

/// The JSON gives no counter a unit or a direction, so its name has to.
Metric counter_metric(std::string_view key) {
  static constexpr std::array<std::string_view, 9> rates{
      "per_sec", "persec", "/s", "throughput", "bandwidth", "flops", "qps", "iops", "fps"};
  std::string name(key == "time" || key == "cpu-time" ? fmt::format("{} #2", key) : key);
  const std::string lower = lower_case(key);
  const bool bytes = contains(lower, "bytes");
  const bool named_rate = lower == "rate" || key.ends_with("Rate") || lower.ends_with("_rate");
  const bool bad = contains(lower, "miss") || contains(lower, "err") || contains(lower, "inv");
  if ((named_rate && !bad) ||
      std::any_of(rates.begin(), rates.end(), [&](auto rate) { return contains(lower, rate); })) {
    return {name, bytes ? "bytes/s" : key == "items_per_second" ? "items/s" : "1/s", Better::higher};
  }
  return {name, bytes || key == "net_heap_growth" ? "bytes" : "count"};
}

bool is_bookkeeping(std::string_view key) {
  static constexpr std::array<std::string_view, 8> keys{
      "real_time",   "cpu_time",         "iterations",   "threads",
      "repetitions", "repetition_index", "family_index", "per_family_instance_index"};
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

void read_row_values(const Json& entry, GoogleRow& row) {
  const auto unit = entry.find("time_unit");
  const auto scale = nanoseconds_in(unit ? unit->string() : "ns");
  if (!scale) {
    entry.at("time_unit").fail("must be ns, us, ms or s");
  }
  row.values.emplace_back(time_metric(), entry.at("real_time").number() * *scale);
  if (const auto cpu = entry.find("cpu_time")) {
    row.values.emplace_back(Metric{"cpu-time", "ns"}, cpu->number() * *scale);
  }
  for (const auto& [key, value] : entry.members()) {
    if (value.is_number() && !is_bookkeeping(key)) {
      row.values.emplace_back(counter_metric(key), value.number());
    }
  }
}

/// Absent for the rows of a complexity fit, which hold no times.
std::optional<GoogleRow> row_from_json(const Json& entry) {
  const auto text = [&](std::string_view key) {
    const auto value = entry.find(key);
    return value && value->is_string() ? value->string() : std::string();
  };
  const auto whole = [&](std::string_view key) {
    const auto value = entry.find(key);
    return value ? std::optional(value->integer()) : std::nullopt;
  };
  if (!entry.find("real_time") && (entry.find("big_o") || entry.find("rms"))) {
    return std::nullopt;
  }
  GoogleRow row{entry.find("run_name").value_or(entry.at("name")).string()};
  if (entry.find("run_type")) {
    row.statistic = text("aggregate_name");
  }
  if (const auto family = whole("family_index")) {
    row.instance = fmt::format("{}.{}", *family, whole("per_family_instance_index").value_or(0));
  }
  row.first_repetition = whole("repetition_index") == 0;
  // A locale can make 28045 read as 28.045, and nothing depends on knowing it.
  if (const auto count = entry.find("iterations"); count && count->number() == std::floor(count->number())) {
    row.iterations = count->integer();
  }
  row.threads = static_cast<int>(std::clamp<std::int64_t>(whole("threads").value_or(1), 1, INT_MAX));
  const auto flag = [&](std::string_view key) {
    const auto value = entry.find(key);
    return value && !value->is_number() && value->boolean();
  };
  if (flag("error_occurred") || !text("error_message").empty()) {
    row.status = CaseStatus::failed;
    row.message = text("error_message");
  } else if (flag("skipped")) {
    row.status = CaseStatus::skipped;
    row.message = text("skip_message");
  } else {
    read_row_values(entry, row);
  }
  return row;
}

std::optional<double> table_time(std::string_view number, std::string_view unit) {
  const auto scale = nanoseconds_in(unit);
  const auto value = scale ? parse_number(number) : std::nullopt;
  return scale && value ? std::optional(*value * *scale) : std::nullopt;
}

/// "BM_Sort/64   1250 ns   1240 ns   5000", where the name may hold spaces.
std::optional<GoogleRow> row_from_table(std::string_view line) {
  for (const auto& [marker, status] :
       {std::pair(" ERROR OCCURRED: ", CaseStatus::failed), std::pair(" SKIPPED: ", CaseStatus::skipped)}) {
    if (const auto message = text_after(line, marker)) {
      return GoogleRow{.name = std::string(trimmed(line.substr(0, line.find(marker)))),
                       .status = status,
                       .message = std::string(*message)};
    }
  }
  const auto words = split_blanks(line);
  for (std::size_t i = 1; i + 4 < words.size(); ++i) {
    const auto time = table_time(words[i], words[i + 1]);
    const auto cpu = time ? table_time(words[i + 2], words[i + 3]) : std::nullopt;
    if (time && cpu && parse_count(words[i + 4])) {
      return GoogleRow{.name = std::string(trimmed({line.data(), words[i].data()})),
                       .iterations = parse_count(words[i + 4]),
                       .values = {{time_metric(), *time}, {{"cpu-time", "ns"}, *cpu}}};
    }
  }
  return std::nullopt;
}

/// Where only a suffix marks a statistic, a deviation of the same name shows that it is one.
void recognise_statistics(std::vector<GoogleRow>& rows) {
  if (rows.empty() || rows.front().statistic) {
    return;
  }
  std::set<std::string> names;
  for (const auto& row : rows) {
    names.insert(row.name);
  }
  for (auto& row : rows) {
    const auto base = row.name.substr(0, row.name.rfind('_'));
    if (base != row.name && names.contains(base + "_stddev") && names.contains(base + "_mean")) {
      row.statistic = row.name.substr(base.size() + 1);
      row.name = base;
    }
  }
}

Timing timing_of(const GoogleRow& row) {
  const auto has = [&](std::string_view part) { return contains(row.name, part); };
  if (has("/manual_time")) {
    return Timing::manual;
  }
  if (row.threads > 1 || (has("/threads:") && !row.name.ends_with("/threads:1"))) {
    return Timing::threads;
  }
  if (has("/real_time")) {
    return Timing::real_time;
  }
  const bool fixed = has("/iterations:") || has("/min_time:") || has("/min_warmup_time:") || has("/repeats:");
  return fixed ? Timing::own_length : Timing::usual;
}

void record_deviations(CaseObservation& observed, const GoogleRow& row) {
  for (const auto& [metric, deviation] : row.values) {
    for (auto& sample : observed.samples) {
      if (sample.metric.name == metric.name && deviation >= 0 && std::isfinite(deviation) &&
          row.iterations > 1) {
        sample.spread = {deviation, row.iterations.value_or(0)};
      }
    }
  }
}

void add_run(CaseList& cases, std::vector<GoogleRow> rows) {
  struct Instance {
    CaseObservation* observed = nullptr;
    bool has_repetitions = false;
  };
  recognise_statistics(rows);
  cases.start_run();
  std::map<std::pair<std::string, std::string>, Instance> instances;
  for (const auto& row : rows) {
    auto& instance = instances[{row.name, row.instance}];
    if (instance.observed == nullptr || (row.instance.empty() && row.first_repetition)) {
      instance = {&cases.another(row.name, row.name)};
    }
    auto& observed = *instance.observed;
    const auto statistic = row.statistic.value_or("");
    observed.timing = timing_of(row);
    observed.threads = row.threads;
    observed.runs_by_real_time = contains(row.name, "/real_time");
    if (row.status == CaseStatus::failed) {
      fail_case(observed, row.message.empty() ? "the benchmark reported an error" : row.message);
    } else if (row.status == CaseStatus::skipped) {
      skip_case(observed, row.message);
    } else if (statistic.empty() || (statistic == "mean" && !instance.has_repetitions)) {
      for (const auto& [metric, value] : row.values) {
        cases.record(observed, metric, value);
      }
    } else if (statistic == "stddev" && !instance.has_repetitions) {
      record_deviations(observed, row);
    }
    if (statistic.empty()) {
      instance.has_repetitions = true;
      observed.iterations = row.iterations;
    } else if (const auto fixed = text_after(row.name, "/iterations:"); fixed && !instance.has_repetitions) {
      observed.iterations = parse_count(fixed->substr(0, fixed->find('/')));
    }
  }
}

/// The console reporter's table, which has three digits and no usable counters.
class GoogleTable {
 public:
  explicit GoogleTable(const LineReader& lines) : lines_(lines), cases_(lines.label()) {}

  void take(std::string_view line) {
    if (contains(line, " Iterations") && contains(line, " CPU ") && contains(line, "Benchmark ")) {
      add_run(cases_, std::exchange(rows_, {}));
      prefix_ = LogPrefix(line.substr(0, line.rfind("Benchmark ")));
    } else if (auto row = prefix_ ? row_from_table(prefix_->strip(line)) : std::nullopt) {
      rows_.push_back(std::move(*row));
    } else if (prefix_ && !lines_.line_complete() && contains(line, "   ") && !contains(line, " %")) {
      fail_truncated(lines_, "a row");
    }
    if (rows_.size() > max_cases) {
      lines_.fail(fmt::format("the table has more than the limit of {} rows", max_cases));
    }
  }

  Observation finish() {
    add_run(cases_, std::move(rows_));
    return cases_.finish();
  }

 private:
  const LineReader& lines_;
  CaseList cases_;
  std::optional<LogPrefix> prefix_;
  std::vector<GoogleRow> rows_;
};

}  // namespace

Observation read_google_benchmark(const Source& source) {
  LineReader lines(source.path, source.label);
  CaseList cases(lines.label());
  bool has_json = false;
  JsonFinder json(lines, {'{', "\"benchmarks\"", repair_localised_number}, [&](const Json& document) {
    std::vector<GoogleRow> rows;
    for (const auto& entry : document.at("benchmarks").items()) {
      if (auto row = row_from_json(entry)) {
        rows.push_back(std::move(*row));
      }
    }
    add_run(cases, std::move(rows));
    has_json = true;
  });
  GoogleTable table(lines);
  while (const auto line = lines.next()) {
    if (!json.take(*line)) {
      table.take(*line);
    }
  }
  json.finish();
  if (has_json || lines.line_number() == 0) {
    return cases.finish();
  }
  auto observation = table.finish();
  if (observation.empty()) {
    fail_without_results(lines, "google-benchmark", "JSON with \"benchmarks\" or a table of times");
  }
  return observation;
}

}  // namespace tandem
