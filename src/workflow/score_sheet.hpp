#pragma once

#include <iosfwd>
#include <map>
#include <string>

#include "workflow/scoring.hpp"

namespace tandem {

/// Scores as Graal's dashboards read them: by group, then by benchmark, as text in the harness's own unit.
class ScoreSheet {
 public:
  /// Adds a measured case's main score, and its first-run time under "<group>-1stRun". No score replaces
  /// another.
  void add(const Benchmark& benchmark, const Job& job, const ScoredCase& scored);

  /// {group: {benchmark: score}}.
  void write_json(std::ostream& out) const;

  /// A "group;" line, then its sorted "name; score;" lines.
  void write_csv(std::ostream& out) const;

 private:
  void put(const std::string& group, const std::string& name, double score);

  std::map<std::string, std::map<std::string, std::string>> groups_;
};

/// Whether a case is all there is to its benchmark, so that naming the benchmark names the case.
bool is_whole_benchmark(const Benchmark& benchmark, const Job& job, const std::string& case_name);

}  // namespace tandem
