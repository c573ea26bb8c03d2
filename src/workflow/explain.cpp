#include "workflow/explain.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "project/selection.hpp"
#include "project/variants.hpp"
#include "text/regex.hpp"
#include "workflow/apart.hpp"

namespace tandem {
namespace {

constexpr std::size_t most_cases_explained = 5;

/// Time is measured only to say whether instructions account for it, which needs no great precision.
constexpr Seconds explain_budget(10);

/// The first row of each case and variant that was measured on both sides; those that moved most come first.
std::vector<Comparison> rows_to_explain(const Results& results) {
  std::vector<Comparison> rows;
  std::set<std::pair<std::string, std::string>> seen;
  for (const Comparison& row : results.comparisons) {
    if (row.old_value && row.new_value && is_explainable(row.metric) &&
        seen.emplace(row.case_name, row.new_variant).second) {
      rows.push_back(row);
    }
  }
  std::ranges::stable_sort(rows, std::greater{}, [](const Comparison& row) {
    return std::tuple(row.verdict == Verdict::regressed, has_moved(row), std::abs(row.change.value_or(0)));
  });
  return rows;
}

/// Puts the explanation into the results, beside the row that it is about.
void record_explanation(Results& results, const Comparison& explained, Explanation explanation) {
  const auto row = std::ranges::find_if(results.comparisons, [&](const Comparison& other) {
    return other.case_name == explained.case_name && other.new_variant == explained.new_variant &&
           other.metric.name == explained.metric.name;
  });
  row->functions = std::exchange(explanation.instructions.functions, {});
  row->functions_per_iteration = std::exchange(explanation.instructions.functions_per_iteration, {});
  row->notes.insert(row->notes.end(), explanation.notes.begin(), explanation.notes.end());
  const bool counted = std::ranges::any_of(results.comparisons, [&](const Comparison& other) {
    return other.case_name == explained.case_name && other.new_variant == explained.new_variant &&
           other.metric.name == "instructions";
  });
  if (!counted) {
    results.comparisons.insert(row + 1, std::move(explanation.instructions));
  }
}

Job only_to_explain(Job job) {
  job.policy.budget = job.policy.budget.value_or(explain_budget);
  job.policy.report_only = true;
  job.policy.all_cases = true;
  job.policy.fail_inconclusive = false;
  if (std::ranges::none_of(job.policy.gates,
                           [](const Gate& gate) { return is_explainable({gate.metric}); })) {
    job.policy.gates.clear();
  }
  return job;
}

}  // namespace

BuiltJob build_subject(Workshop& workshop, const Plan& plan, const DeclaredSubject& subject) {
  subject.settings.check();
  const Benchmark& benchmark = find_benchmark(plan, subject.benchmark);
  const std::string config = subject.config.value_or(benchmark.first_config());
  std::vector<Recipe> recipes;
  recipes.reserve(benchmark.variants.size());
  for (const auto& variant : benchmark.variants) {
    recipes.push_back(variant_recipe(plan, variant, config));
  }
  BuiltJob built = build_job(workshop, plan, benchmark, recipes, config);
  allow_survey(benchmark.program, built.builds, built.job);
  built.job.policy.budget.reset();
  subject.settings.apply_to(built.job);
  if (subject.case_name) {
    built.job.harness.filter = "^" + escape_regex(*subject.case_name) + "$";
  }
  return built;
}

ExplainOutcome run_explain(Workshop& workshop, const ExplainRequest& request) {
  const Job job = only_to_explain(request.subject.job);
  if (const auto why = why_not_explained(job)) {
    throw Error(*why);
  }
  const auto alone = workshop.lock_machine(job, FileLock::Mode::exclusive);
  ExplainOutcome outcome{.results = workshop.measure(job)};
  const std::vector<Comparison> rows = rows_to_explain(outcome.results);
  if (rows.empty()) {
    return outcome;
  }
  const auto moved = static_cast<std::size_t>(std::ranges::count_if(rows, has_moved));
  const std::size_t count = std::min(moved > 0 ? moved : rows.size(), most_cases_explained);
  outcome.left_out = rows.size() - count;
  try {
    const auto executor = workshop.executor_for(job);
    Explainer explainer(job, *executor, request.most_functions);
    for (const Comparison& row : std::span(rows).first(count)) {
      Explanation explanation = explainer.explain(row);
      request.on_explained(row, explanation);
      record_explanation(outcome.results, row, std::move(explanation));
      ++outcome.explained;
    }
  } catch (const RunFailure& error) {
    outcome.failure = {job.sides[error.side].info.name, error.failure};
  }
  return outcome;
}

}  // namespace tandem
