#pragma once

#include <string>
#include <vector>

#include "project/plan.hpp"

namespace tandem {

/// A benchmark named as GROUP:NAME, or as NAME if only one has it. Throws UsageError listing the choices.
const Benchmark& find_benchmark(const Plan& plan, const std::string& name);

/// The benchmark and its case. Reports print them as BENCHMARK/CASE, so that is understood too. The only
/// benchmark of a project needs no name. Throws likewise.
std::pair<const Benchmark*, std::string> find_subject(const Plan& plan, const std::string& name,
                                                      const std::string& case_name);

/// Throws likewise, and for its `fault`.
const StressRun& find_stress_run(const Plan& plan, const std::string& name);

/// Names of benchmarks or groups, beginnings of names up to a dot, or `all`.
struct Selection {
  std::vector<std::string> names;  ///< None means `all`.
  bool with_opt_in = false;        ///< Whether `all` includes the opt-in benchmarks.
};

/// Each benchmark once, in the order of the names and then of declaration. Throws UsageError for a name that
/// selects nothing, with the nearest choices first.
std::vector<const Benchmark*> select_benchmarks(const Plan& plan, const Selection& selection);

}  // namespace tandem
