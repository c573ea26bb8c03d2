#include "workflow/scoring.hpp"

#include <algorithm>

#include "launch/runner.hpp"
#include "stats/estimate.hpp"

namespace tandem {
namespace {

/// One case over the runs of its selector.
struct Tally {
  ScoredCase result;
  std::vector<Sample> samples;
  int runs = 0;

  void add(const CaseObservation& seen, const Trial& trial) {
    ++runs;
    if (result.status == CaseStatus::failed) {
      return;
    }
    if (seen.status == CaseStatus::failed || (seen.status == CaseStatus::measured && seen.samples.empty())) {
      fail(trial.failing(seen.message.empty() ? "gave no score" : seen.message));
    } else if (runs > 1 && seen.status != result.status) {
      fail(trial.failing("was skipped in some runs and measured in others"));
    } else if (seen.status == CaseStatus::skipped) {
      result.status = CaseStatus::skipped;
      result.why = {seen.message};
    } else {
      std::ranges::for_each(seen.samples, [&](const Sample& sample) { pool(sample); });
    }
  }

  void pool(const Sample& sample) {
    const auto same =
        std::ranges::find(samples, sample.metric.name, [](auto& one) { return one.metric.name; });
    if (same == samples.end()) {
      samples.push_back(sample);
    } else {
      same->values.insert(same->values.end(), sample.values.begin(), sample.values.end());
    }
  }

  void fail(Failure why) {
    result.status = CaseStatus::failed;
    result.why = std::move(why);
    samples.clear();
  }

  ScoredCase finish() && {
    for (const auto& sample : samples) {
      result.scores.push_back({sample.metric, median(sample.values)});
    }
    return std::move(result);
  }
};

void score_selector(Runner& runner, const std::string& selector, int repeat, std::vector<ScoredCase>& cases) {
  std::vector<Tally> tallies;
  for (int run = 1; run <= repeat; ++run) {
    const Trial trial = runner.run(runner.prepare({.selectors = {selector}}));
    if (trial.matched_nothing) {
      return;  // a line that the program printed among its list of cases
    }
    if (trial.failure || trial.observation.empty()) {
      cases.push_back(
          {selector, CaseStatus::failed, {}, trial.failure.value_or(trial.failing("gave no score"))});
      return;
    }
    for (const auto& seen : trial.observation) {
      const auto known = std::ranges::find(tallies, seen.name, [](auto& one) { return one.result.name; });
      (known != tallies.end() ? *known : tallies.emplace_back(Tally{{seen.name}})).add(seen, trial);
    }
    for (auto& tally : tallies) {
      if (tally.runs < run && tally.result.status != CaseStatus::failed) {
        tally.fail(trial.failing("gave a score in only some of the runs"));
      }
    }
  }
  for (auto& tally : tallies) {
    cases.push_back(std::move(tally).finish());
  }
}

void score_side(Workshop& workshop, const Job& job, int repeat, Scoring& scoring) {
  const auto executor = workshop.executor_for(job);
  Runner runner(job, job.sides.front(), *executor);
  const auto listing = runner.list();
  if (const auto* failure = std::get_if<Failure>(&listing)) {
    scoring.cases.push_back({.status = CaseStatus::failed, .why = *failure});
    return;
  }
  for (const auto& selector : std::get<0>(listing)) {
    score_selector(runner, selector, repeat, scoring.cases);
  }
  if (scoring.cases.empty()) {
    throw Error("no case ran; check HARNESS and the filter");
  }
  std::ranges::copy(executor->notes(), std::back_inserter(scoring.notes));
}

}  // namespace

Scoring score_job(Workshop& workshop, const Job& job, int repeat) {
  Scoring scoring{.notes = job.notes};
  try {
    score_side(workshop, job, repeat, scoring);
  } catch (const Interrupted&) {
    scoring.interrupted = true;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    scoring.cases.push_back({.status = CaseStatus::failed, .why = {error.what()}});
  }
  return scoring;
}

}  // namespace tandem
