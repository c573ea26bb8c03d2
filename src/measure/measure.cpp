#include "measure/measure.hpp"

#include <algorithm>

#include "measure/discovery.hpp"
#include "measure/rounds.hpp"
#include "measure/rows.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

constexpr Seconds longest_default_budget{1800};
constexpr Seconds unlimited{1e8};
constexpr double rounds_in_default_budget = 60;

BenchmarkRun describe_run(const Job& job) {
  BenchmarkRun run{.name = job.name,
                   .group = job.group,
                   .config = job.config,
                   .harness = job.harness.name,
                   .device = job.device,
                   .policy = job.policy,
                   .notes = job.notes};
  for (const auto& side : job.sides) {
    VariantInfo& info = run.variants.emplace_back(side.info);
    info.command = info.command.empty() ? to_shell(side.full_command()) : info.command;
  }
  return run;
}

/// Without a budget from the user, large or slow suites get enough for a verdict, within reason.
void fit_default_budget(Bench& bench, Seconds first_round) {
  const Seconds wanted = std::max(bench.traits.budget, rounds_in_default_budget * first_round);
  bench.budget.set_total(std::min(bench.budget.elapsed() + wanted, bench.budget.total()));
}

void run_passes(Bench& bench, const std::vector<std::unique_ptr<Instrument>>& instruments) {
  discover(bench);
  if (!bench.job.policy.budget && !bench.job.policy.rounds) {
    fit_default_budget(bench, bench.budget.elapsed());
  }
  std::vector<Instrument*> riders;
  for (const auto& instrument : instruments) {
    try {
      instrument->run_own_pass(bench);
    } catch (const OutOfTime&) {
      bench.notes.emplace_back("the budget ran out before every metric was measured");
    }
    if (instrument->rides_along()) {
      riders.push_back(instrument.get());
    }
  }
  sample_timed(bench, riders);
}

}  // namespace

Results measure(const Job& job, Executor& executor, const OnProgress& on_progress) {
  if (job.sides.size() < 2) {
    throw UsageError("a comparison needs an old side and at least one new side");
  }
  const Traits traits = make_harness(job.harness)->traits();
  const Seconds most = job.policy.rounds ? unlimited : std::max(traits.budget, longest_default_budget);
  Bench bench{.job = job,
              .executor = executor,
              .on_progress = on_progress,
              .budget = Budget(job.policy.budget.value_or(most)),
              .gating = Gating(job.policy),
              .traits = traits};
  const auto instruments = make_instruments(job);
  Stoppage stoppage;
  try {
    run_passes(bench, instruments);
  } catch (const Interrupted&) {
    stoppage.interrupted = true;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    stoppage.fault = {error.what()};
  }
  for (const auto& instrument : instruments) {
    instrument->conclude(bench);
  }

  Results results{.benchmarks = {describe_run(job)}, .comparisons = to_rows(bench, stoppage)};
  const bool fault_shown =
      std::any_of(results.comparisons.begin(), results.comparisons.end(), [&](const auto& row) {
        return stoppage.fault && row.failure && row.failure->message == stoppage.fault->message;
      });
  const bool nothing = bench.subjects.empty() && job.policy.shard.count == 1 && !stoppage.interrupted;
  if ((stoppage.fault && !fault_shown) || nothing) {
    const auto why =
        stoppage.fault.value_or(Failure{"no case ran; check HARNESS (--harness) and the filter"});
    const auto rows = unmeasured(job, Verdict::error, why).comparisons;
    results.comparisons.insert(results.comparisons.end(), rows.begin(), rows.end());
  }
  BenchmarkRun& run = results.benchmarks[0];
  run.spent = bench.budget.elapsed();
  run.interrupted = stoppage.interrupted;
  for (const auto& notes : {bench.notes, executor.notes()}) {
    run.notes.insert(run.notes.end(), notes.begin(), notes.end());
  }
  return results;
}

Results unmeasured(const Job& job, Verdict verdict, const Failure& why) {
  Results results{.benchmarks = {describe_run(job)}};
  for (std::size_t side = 1; side < std::max<std::size_t>(job.sides.size(), 2); ++side) {
    Comparison& row = results.comparisons.emplace_back(blank_row(job, job.name, side));
    row.verdict = verdict;
    if (verdict == Verdict::error) {
      row.failure = why;
    } else {
      row.notes = {why.message};
    }
    decide_failure(row, job.policy);
  }
  return results;
}

}  // namespace tandem
