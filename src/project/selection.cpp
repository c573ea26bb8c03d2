#include "project/selection.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <set>

#include "project/jobs.hpp"
#include "text/choices.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

using Selected = std::vector<const Benchmark*>;

bool is_or_starts(const std::string& wanted, const std::string& name) {
  return name == wanted || name.starts_with(wanted + ".");
}

/// A group or a full id hides namesakes inside other groups.
Selected named_by(const std::string& wanted, const std::vector<Benchmark>& candidates) {
  Selected exact;
  Selected inside_groups;
  for (const Benchmark& candidate : candidates) {
    if ((!wanted.empty() && candidate.group == wanted) || is_or_starts(wanted, candidate.id())) {
      exact.push_back(&candidate);
    } else if (is_or_starts(wanted, candidate.name)) {
      inside_groups.push_back(&candidate);
    }
  }
  return exact.empty() ? inside_groups : exact;
}

/// Names are offered the way the wanted one was written: with their group, or without.
std::vector<std::string> choices_like(const std::string& wanted, const std::vector<Benchmark>& benchmarks) {
  std::set<std::string> choices{"all"};
  for (const Benchmark& benchmark : benchmarks) {
    const std::string& group = benchmark.group;
    const std::string& name = benchmark.name;
    const std::string qualifier = !group.empty() && contains(wanted, ":") ? group + ":" : "";
    choices.insert({group.empty() ? name : group, qualifier + name});
    for (auto dot = name.find('.', 1); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      choices.insert(qualifier + name.substr(0, dot));
    }
  }
  return {choices.begin(), choices.end()};
}

Selected select_by(const std::string& wanted, const Plan& plan, bool with_opt_in) {
  if (wanted == "all") {
    Selected all;
    for (const Benchmark& benchmark : plan.benchmarks) {
      all.insert(all.end(), with_opt_in || !benchmark.opt_in ? 1 : 0, &benchmark);
    }
    return all;
  }
  if (auto named = named_by(wanted, plan.benchmarks); !named.empty()) {
    return named;
  }
  if (const auto off = named_by(wanted, plan.members_off); !off.empty()) {
    throw UsageError(
        fmt::format("{} is off in tandem_add_suite: {}", off[0]->id(), off[0]->skip.value_or("")));
  }
  throw UsageError(unknown_choice("benchmark or group", wanted, choices_like(wanted, plan.benchmarks)));
}

}  // namespace

const Benchmark& find_benchmark(const Plan& plan, const std::string& name) {
  auto found = std::ranges::find(plan.benchmarks, name, &Benchmark::id);
  if (found == plan.benchmarks.end()) {
    found =
        std::ranges::find(plan.benchmarks, name, [&](const Benchmark& one) { return job_name(plan, one); });
  }
  if (found == plan.benchmarks.end()) {
    throw UsageError(unknown_choice("benchmark", name, names_of(plan.benchmarks, &Benchmark::id)));
  }
  return *found;
}

std::pair<const Benchmark*, std::string> find_subject(const Plan& plan, const std::string& name,
                                                      const std::string& case_name) {
  if (name.empty() && plan.benchmarks.size() != 1) {
    throw UsageError("name one benchmark, and optionally one of its cases; tandem list shows the benchmarks");
  }
  if (name.empty()) {
    return {&plan.benchmarks.front(), case_name};
  }
  const auto slash = name.find('/');
  if (plan.benchmarks.size() == 1 && case_name.empty()) {
    const Benchmark& only = plan.benchmarks.front();
    const auto is_named = [&](const std::string& own) { return name == own || name.starts_with(own + '/'); };
    if (!is_named(only.id()) && !is_named(job_name(plan, only))) {
      return {&only, name};
    }
  }
  if (case_name.empty() && slash != std::string::npos &&
      std::ranges::count(plan.benchmarks, name, &Benchmark::id) == 0) {
    return {&find_benchmark(plan, name.substr(0, slash)), name.substr(slash + 1)};
  }
  return {&find_benchmark(plan, name), case_name};
}

const StressRun& find_stress_run(const Plan& plan, const std::string& name) {
  const auto found = std::ranges::find(plan.stress_runs, name, &StressRun::name);
  if (found == plan.stress_runs.end()) {
    throw UsageError(unknown_choice("stress run", name, names_of(plan.stress_runs, &StressRun::name)));
  }
  if (found->fault) {
    throw UsageError(*found->fault);
  }
  return *found;
}

Selected select_benchmarks(const Plan& plan, const Selection& selection) {
  Selected selected;
  for (const auto& name : selection.names.empty() ? std::vector<std::string>{"all"} : selection.names) {
    for (const Benchmark* benchmark : select_by(name, plan, selection.with_opt_in)) {
      if (std::ranges::count(selected, benchmark) == 0) {
        selected.push_back(benchmark);
      }
    }
  }
  return selected;
}

}  // namespace tandem
