#include "explain/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "model/host.hpp"
#include "model/metrics.hpp"
#include "profile/charging.hpp"
#include "profile/function_changes.hpp"
#include "sampling/judge.hpp"

namespace tandem {
namespace {

constexpr std::size_t functions_in_a_failure = 5;

/// Simulated counts repeat far more closely than this, so a larger change is real.
constexpr double least_instruction_change = 0.005;

/// Instructions explain a change in time if they moved the same way by at least this share of it.
constexpr double least_explained_share = 0.2;

std::size_t side_named(const Job& job, const std::string& variant) {
  for (std::size_t side = 1; side < job.sides.size(); ++side) {
    if (job.sides[side].info.name == variant) {
      return side;
    }
  }
  throw Unmeasurable(fmt::format("the benchmark has no variant '{}'", variant));
}

bool measures_speed(const Metric& metric) {
  return descriptor_of(metric.name).is_speed || metric.name == "score" || metric.unit.ends_with("/s");
}

std::optional<std::string> likely_cause(const Comparison& row, double instruction_change) {
  if (!has_moved(row) || !row.change || !measures_speed(row.metric)) {
    return std::nullopt;
  }
  const double slower = std::log1p(*row.change) * (row.metric.better == Better::lower ? 1 : -1);
  if (std::log1p(instruction_change) / slower >= least_explained_share) {
    return std::nullopt;
  }
  return fmt::format(
      "{} moved by {:+.1f}% and instructions {} ({:+.1f}%), so memory behaviour, waiting or code layout is "
      "the "
      "likely cause",
      row.metric.name, *row.change * 100,
      std::abs(instruction_change) < least_instruction_change ? "did not" : "did not follow",
      instruction_change * 100);
}

Comparison instruction_row(const Comparison& row, const Profile& before, const Profile& after) {
  const std::vector<Round> rounds{{before.costs.instructions(), after.costs.instructions()}};
  const Judgement judgement =
      judge(rounds, {.threshold = least_instruction_change, .exact = true}, Look::only);
  Metric counted = metric_named("instructions");
  counted.exact = true;
  return {.benchmark = row.benchmark,
          .case_name = row.case_name,
          .old_variant = row.old_variant,
          .new_variant = row.new_variant,
          .metric = counted,
          .gated = false,
          .threshold = least_instruction_change,
          .verdict = judgement.verdict,
          .change = judgement.change,
          .interval = judgement.interval,
          .old_value = rounds[0].old_value,
          .new_value = rounds[0].new_value,
          .rounds = rounds,
          .notes = {after.describe()},
          .functions_per_iteration = after.per_iteration};
}

/// A name that ends like "sort #2" is either the case's own, or marks the second case called "sort".
Profile first_profile(Profiler& profiler, const CaseId& id) {
  try {
    return profiler.profile(0, id);
  } catch (const RunFailure&) {
    const auto mark = id.name.rfind(" #");
    if (mark == std::string::npos) {
      throw;
    }
    return profiler.profile(0, {id.name, id.name.substr(0, mark)});
  }
}

/// Valgrind would spend the whole limit on a virtual machine's start-up, and sees no names in JIT code.
bool runs_on_a_jvm(const Job& job) {
  const std::vector<std::string> words = job.sides.front().full_command().argv;
  return job.gc_log == "jvm" ||
         std::ranges::any_of(words, [](const fs::path& word) { return word.filename() == "java"; });
}

/// One for each case and variant, the worst first.
std::vector<Comparison*> failures_to_explain(Results& results) {
  std::vector<Comparison*> rows;
  std::set<std::pair<std::string, std::string>> seen;
  for (Comparison& row : results.comparisons) {
    if (row.fails && row.verdict == Verdict::regressed && is_explainable(row.metric) &&
        seen.emplace(row.case_name, row.new_variant).second) {
      rows.push_back(&row);
    }
  }
  std::ranges::stable_sort(rows, std::greater{},
                           [](const Comparison* row) { return std::abs(row->change.value_or(0)); });
  return rows;
}

void add_explanation(Comparison& row, Explanation explanation) {
  Comparison& counted = explanation.instructions;
  row.functions = std::move(counted.functions);
  row.functions_per_iteration = counted.functions_per_iteration;
  if (row.metric.name != "instructions") {
    row.notes.push_back(
        fmt::format("instructions {:+.1f}%, {}", counted.change.value_or(0) * 100, counted.notes.front()));
  }
  row.notes.insert(row.notes.end(), explanation.notes.begin(), explanation.notes.end());
}

}  // namespace

bool is_explainable(const Metric& metric) { return measures_speed(metric) || can_simulate(metric.name); }

std::optional<std::string> why_not_explained(const Job& job) {
  if (runs_on_a_jvm(job)) {
    return "valgrind cannot name the functions of a JVM; use a Java profiler, or compare GC logs";
  }
  const Traits traits = traits_of(job.harness);
  if (!traits.fixed_work && !traits.fixed_iterations && !traits.marks_timed_loop) {
    return job.harness.name +
           " chooses its own number of iterations, so instructions cannot be compared; profile a command "
           "that does fixed work";
  }
  return why_not_simulated(job);
}

std::vector<FunctionChange> Explainer::changed_functions(const Comparison& row) {
  return blame_.rank(row, side_named(job_, row.new_variant), {}, most_functions_);
}

Explanation Explainer::explain(const Comparison& row) {
  if (const auto why = why_not_explained(job_)) {
    throw Unmeasurable(*why);
  }
  const std::size_t side = side_named(job_, row.new_variant);
  const CaseId id{row.case_name, row.case_name};
  Profile before = first_profile(profiler_, id);
  const Profile after = profiler_.profile(side, id);
  if (before.scope != after.scope) {
    before = profiler_.profile(0, id);
  }
  Explanation explanation{instruction_row(row, before, after)};
  const Costs old_costs = charge_to_callers(before.costs);
  const Costs new_costs = charge_to_callers(after.costs);
  explanation.instructions.functions =
      blame_.rank(row, side, function_changes(old_costs, new_costs), most_functions_, old_costs, new_costs);
  if (const auto cause = likely_cause(row, explanation.instructions.change.value_or(0))) {
    explanation.notes.push_back(*cause);
  }
  if (!profiler_.isolates_cases(side)) {
    explanation.notes.emplace_back(
        "the counts cover every case, and compare only if the program does fixed work");
  }
  const auto& functions = explanation.instructions.functions;
  const auto named = std::ranges::find_if(
      functions, [](const FunctionChange& change) { return !change.function.starts_with(unnamed_function); });
  if (profiler_.lost_debug_information()) {
    explanation.notes.emplace_back(
        "to see files and lines, compile with -gdwarf-4 or install valgrind 3.20 or later");
  } else if (!functions.empty() && (named == functions.end() || named->file.empty())) {
    explanation.notes.emplace_back("compile with -g, and do not strip, to be sure of files and lines");
  }
  return explanation;
}

void explain_failures(const Job& job, Results& results, Seconds limit) {
  std::unique_ptr<Executor> executor;
  std::optional<Explainer> explainer;
  bool can_profile = limit > Seconds(0) && abilities().elf_tools;
  for (Comparison* row : failures_to_explain(results)) {
    try {
      if (!explainer) {
        executor = make_executor(job);
        explainer.emplace(job, *executor, functions_in_a_failure).stop_after(limit);
      }
      row->functions = explainer->changed_functions(*row);
      if (can_profile) {
        add_explanation(*row, explainer->explain(*row));
      }
    } catch (const OutOfTime&) {
      row->notes.push_back(
          fmt::format("not profiled within {:g} s; `tandem explain` has no limit", limit.count()));
    } catch (const Unmeasurable& error) {
      row->notes.push_back(fmt::format("not profiled: {}", error.what()));
      can_profile = false;
    } catch (const Error& error) {
      row->notes.push_back(fmt::format("not profiled: {}", error.what()));
    }
  }
}

}  // namespace tandem
