// Compiled alone: Boost.JSON's headers are slow to compile.
#include "workflow/score_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/value_from.hpp>
#include <ostream>

#include "harness/harness.hpp"
#include "text/escape.hpp"
#include "text/json.hpp"
#include "text/numbers.hpp"

namespace tandem {
namespace {

/// Harnesses turn times into nanoseconds, but a dashboard holds the numbers that the kit printed.
double in_printed_unit(const HarnessSettings& harness, const std::string& case_name, const Score& score) {
  if (score.metric.unit != "ns") {
    return score.value;
  }
  std::string unit(traits_of(harness).printed_time_unit);
  for (const auto& pattern : harness.scores) {
    unit = case_name == pattern.name || case_name.starts_with(pattern.name + "/") ? pattern.unit : unit;
  }
  return score.value / nanoseconds_in(unit).value_or(1);
}

/// Plain names stay plain, since the format's readers know no quotes. Others cannot add a field or a formula.
std::string sheet_cell(std::string_view name) {
  const std::string text = printable_line(name);
  const auto first = text.find_first_not_of(' ');
  const bool formula = first != std::string::npos && text.find_first_of("=+-@") == first;
  std::string cell = formula ? "'" : "";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return text.find_first_of(";\"") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace

bool is_whole_benchmark(const Benchmark& benchmark, const Job& job, const std::string& case_name) {
  const auto& patterns = job.harness.scores;
  const bool only_score = !patterns.empty() &&
                          std::ranges::all_of(patterns, [&](auto& score) { return score.name == case_name; });
  return only_score || case_name.empty() || case_name == benchmark.name || case_name == job.name;
}

void ScoreSheet::add(const Benchmark& benchmark, const Job& job, const ScoredCase& scored) {
  const SuiteMember member = benchmark.member.value_or(SuiteMember());
  const std::string group =
      member.result_group.value_or(benchmark.group.empty() ? benchmark.name : benchmark.group) +
      member.result_suffix;

  std::string name = !benchmark.group.empty() ? benchmark.name + "/" + scored.name : scored.name;
  if (member.key_by_case) {
    name = scored.name;
  } else if (is_whole_benchmark(benchmark, job, scored.name)) {
    name = benchmark.name;
  }
  put(group, name, in_printed_unit(job.harness, scored.name, scored.scores.front()));
  for (const auto& score : scored.scores) {
    if (score.metric.name == "first-run-time") {
      put(group + "-1stRun", name, in_printed_unit(job.harness, scored.name, score));
    }
  }
}

void ScoreSheet::put(const std::string& group, const std::string& name, double score) {
  // Fifteen digits hide the rounding of a change of unit.
  const std::string text = fmt::format("{:.15g}", score);
  std::string key = name;
  for (int copy = 2; !groups_[group].emplace(key, text).second; ++copy) {
    key = fmt::format("{} #{}", name, copy);
  }
}

void ScoreSheet::write_json(std::ostream& out) const {
  tandem::write_json(out, boost::json::value_from(groups_));
}

void ScoreSheet::write_csv(std::ostream& out) const {
  for (const auto& [group, scores] : groups_) {
    out << sheet_cell(group) << ";\n";
    for (const auto& [name, score] : scores) {
      out << sheet_cell(name) << "; " << score << ";\n";
    }
  }
}

}  // namespace tandem
