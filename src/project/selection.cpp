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

/// By its id, or else by the name of its results.
const Benchmark* benchmark_called(const Plan& plan, const std::string& name) {
  auto found = std::ranges::find(plan.benchmarks, name, &Benchmark::id);
  if (found == plan.benchmarks.end()) {
    found =
        std::ranges::find(plan.benchmarks, name, [&](const Benchmark& one) { return job_name(plan, one); });
  }
  return found == plan.benchmarks.end() ? nullptr : &*found;
}

}  // namespace

const Benchmark& find_benchmark(const Plan& plan, const std::string& name) {
  if (const Benchmark* found = benchmark_called(plan, name)) {
    return *found;
  }
  throw UsageError(unknown_choice("benchmark", name, names_of(plan.benchmarks, &Benchmark::id)));
}

std::pair<const Benchmark*, std::string> find_subject(const Plan& plan, const std::string& name,
                                                      const std::string& case_name) {
  if (name.empty() && plan.benchmarks.size() != 1) {
    throw UsageError("name one benchmark, and optionally one of its cases; tandem list shows the benchmarks");
  }
  if (name.empty()) {
    return {&plan.benchmarks.front(), case_name};
  }
  if (!case_name.empty() || benchmark_called(plan, name) != nullptr) {
    return {&find_benchmark(plan, name), case_name};
  }
  const std::string first_part = name.substr(0, name.find('/'));
  if (plan.benchmarks.size() == 1 && benchmark_called(plan, first_part) == nullptr) {
    return {&plan.benchmarks.front(), name};
  }
  const Benchmark& named = find_benchmark(plan, first_part);
  return {&named, name.substr(first_part.size() + 1)};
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
