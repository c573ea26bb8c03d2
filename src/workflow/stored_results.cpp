#include "workflow/stored_results.hpp"

#include <algorithm>
#include <set>

#include "text/choices.hpp"
#include "workflow/ctest_run.hpp"

namespace tandem {
namespace {

Comparison nothing_measured_in(const std::string& file) {
  Comparison row;
  row.benchmark = file;
  row.case_name = "no results";
  row.verdict = Verdict::error;
  row.fails = true;
  row.failure = Failure{"nothing was measured in this file's run; repeat that run, or leave the file out"};
  return row;
}

}  // namespace

fs::path results_file(const fs::path& place) {
  std::error_code ignored;
  const auto found = fs::is_directory(place / "tandem", ignored) ? place / "tandem" : place;
  return fs::is_directory(found, ignored) ? found / "results.json" : found;
}

Results merge_stored_results(const std::vector<std::string>& places, ExpectedShards expected) {
  std::vector<Results> parts;
  std::vector<Comparison> empty_runs;
  for (const auto& place : places) {
    try {
      parts.push_back(read_latest_results(results_file(place)));
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
    if (parts.back().comparisons.empty() && !is_empty_shard(parts.back())) {
      empty_runs.push_back(nothing_measured_in(place));
    }
  }
  auto merged = merge_results(std::move(parts), expected);
  // Other runs' results must not hide one that measured nothing. If it was a shard, it already shows as
  // missing.
  auto& rows = merged.comparisons;
  if (expected == ExpectedShards::all && !rows.empty() &&
      std::none_of(rows.begin(), rows.end(), is_shard_problem)) {
    rows.insert(rows.end(), empty_runs.begin(), empty_runs.end());
  }
  return merged;
}

void refuse_to_replace_results(const std::vector<std::string>& places, const fs::path& output) {
  for (const auto& place : places) {
    if (std::error_code ignored; fs::equivalent(results_file(place), output, ignored)) {
      throw UsageError("the report would replace the results in " + output.generic_string() +
                       "; give --output another name");
    }
  }
}

void keep_metrics(Results& results, const std::vector<std::string>& wanted) {
  std::set<std::string> known;
  for (const auto& row : results.comparisons) {
    known.insert(row.metric.name);
  }
  known.erase("");
  for (const auto& name : wanted) {
    if (!known.empty() && !known.contains(name)) {
      throw UsageError(unknown_choice("metric", name, {known.begin(), known.end()}));
    }
  }
  std::erase_if(results.comparisons, [&](const Comparison& row) {
    return !wanted.empty() && !row.fails &&
           std::find(wanted.begin(), wanted.end(), row.metric.name) == wanted.end();
  });
}

}  // namespace tandem
