#pragma once

#include "model/change.hpp"
#include "model/job.hpp"
#include "sampling/findings.hpp"
#include "sampling/gating.hpp"

namespace tandem {

/// All that measuring a job has found.
struct Measured {
  const Job& job;
  const Gating& gating;
  std::vector<Case> cases;
  Findings findings;
  std::vector<std::string> uncompared;                           ///< Beside those of the job.
  std::vector<std::string> unwanted;                             ///< Cases that its narrowing left out.
  std::map<std::size_t, std::shared_ptr<const Change>> changes;  ///< By side, where they were looked for.
  Seconds spent{};
  bool measures_process = false;
  bool old_side_started = false;  ///< Its program could be started at all.
  bool failed_fast = false;
  bool in_rounds = true;  ///< False for saved outputs, whose series have a judgement and no rounds.
};

/// Why measuring ended before its time.
struct Stoppage {
  bool interrupted = false;
  std::optional<Failure> fault;  ///< Of the device or the driver's machine; undecided gates become errors.
};

/// The comparisons for every case and side, gates first.
std::vector<Comparison> to_rows(const Measured& measured, const Stoppage& stoppage);

/// Under Policy::fail_uncompared, adds an error if nothing, or not all of the change, was compared.
void add_uncompared_row(const Measured& measured, Results& results);

/// The job as results describe it.
BenchmarkRun describe_run(const Job& job);

/// A row that names this case and side, and says nothing about them yet.
Comparison blank_row(const Job& job, const std::string& case_name, std::size_t side);

}  // namespace tandem
