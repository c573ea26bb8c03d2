#include "measure/saved_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "measure/rows.hpp"
#include "sampling/activity.hpp"
#include "sampling/unpaired.hpp"
#include "text/choices.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr const char* weaker_evidence =
    "saved outputs are unpaired samples, compared with Welch's t. That is weaker evidence than "
    "`tandem compare` gives: the runs were not interleaved, so any drift of the machine between them reads "
    "as a change, and values from one process understate the noise between processes";

/// A summary row shows only extremes and a median as its times, but this stands for every sample.
constexpr const char* mean_time = "mean-time";

Summary summary_of(const CaseObservation& observed, const Sample& sample) {
  const Sample* mean = sample.metric.name == "time" ? sample_of(observed, mean_time) : nullptr;
  const Sample& best = mean != nullptr ? *mean : sample;
  return best.spread ? Summary{best.values.front(), best.spread->deviation, best.spread->count}
                     : summarise(best.values);
}

/// What turns a value in one unit into the other, as from "ops/ms" to "ops/s".
std::optional<double> conversion(std::string_view from, std::string_view to) {
  if (from == to) {
    return 1;
  }
  const auto per = [](std::string_view unit) { return nanoseconds_in(text_after(unit, "/").value_or("")); };
  const auto from_time = per(from);
  const auto to_time = per(to);
  const bool same_work = from.substr(0, from.find('/')) == to.substr(0, to.find('/'));
  return from_time && to_time && same_work ? std::optional(*to_time / *from_time) : std::nullopt;
}

/// Each metric of a measured case becomes its mean and spread.
SideState saved_side(CaseObservation observed, const std::string& file) {
  if (observed.status == CaseStatus::skipped) {
    return {.presence = Presence::skipped, .why = {observed.message}};
  }
  if (observed.status == CaseStatus::failed) {
    return {.presence = Presence::failed, .why = {fmt::format("failed in {}: {}", file, observed.message)}};
  }
  for (Sample& sample : observed.samples) {
    const Summary summary = summary_of(observed, sample);
    sample = {sample.metric, {summary.mean}, Spread{summary.deviation, summary.count}};
  }
  return {.presence = Presence::present, .first = Sighting{std::move(observed)}};
}

/// In the order of the new side, and then those that only the old side has.
std::vector<Case> pair_cases(const Job& job, const Observation& old_cases, const Observation& new_cases) {
  std::vector<Case> cases;
  std::map<std::string_view, std::size_t> places;
  for (const std::size_t side : {1, 0}) {
    for (const auto& observed : side == 0 ? old_cases : new_cases) {
      const auto [place, is_new] = places.try_emplace(observed.name, cases.size());
      if (is_new) {
        cases.push_back({.name = observed.name, .sides = {{}, {}}});
      }
      cases[place->second].sides[side] = saved_side(observed, job.sides[side].info.command);
    }
  }
  return cases;
}

/// An old metric whose unit cannot be converted is taken out of the case: it is another metric.
CaseFindings judge_saved(Case& subject, const Gating& gating) {
  CaseFindings found;
  auto& old_side = subject.sides[0].first;
  const auto& new_side = subject.sides[1].first;
  if (!old_side || !new_side) {
    return found;
  }
  for (const Sample& sample : new_side->observation.samples) {
    const std::string& name = sample.metric.name;
    const Sample* earlier = sample_of(old_side->observation, name);
    if (earlier == nullptr || (name == mean_time && !gating.is_gated(subject, name))) {
      continue;
    }
    const auto factor = conversion(earlier->metric.unit, sample.metric.unit);
    if (!factor) {
      found.notes.push_back(fmt::format("the unit of {} changed from {} to {}", name, earlier->metric.unit,
                                        sample.metric.unit));
      std::erase_if(old_side->observation.samples,
                    [&](const Sample& old) { return old.metric.name == name; });
      continue;
    }
    const Summary before = summary_of(old_side->observation, *earlier).times(*factor);
    const Summary after = summary_of(new_side->observation, sample);
    Series& series = found.series.emplace_back(gating.start_series(subject, sample.metric, 1));
    series.judgement = judge_unpaired(before, after, series.rule, series.gated);
    if (std::min(before.count, after.count) < 2) {
      found.metric_notes[name] = {
          "one value shows nothing of the noise; save several repetitions or runs in each file"};
    }
  }
  return found;
}

void require_saved_gates(const Policy& policy, const Observation& cases) {
  std::set<std::string> metrics;
  for (const auto& observed : cases) {
    for (const auto& sample : observed.samples) {
      metrics.insert(sample.metric.name);
    }
  }
  for (const auto& gate : policy.gates) {
    if (!metrics.empty() && !metrics.contains(gate.metric)) {
      throw UsageError(unknown_choice("metric", gate.metric, {metrics.begin(), metrics.end()}));
    }
  }
}

}  // namespace

Results compare_saved_runs(const Job& job, const Observation& old_cases, const Observation& new_cases) {
  require_saved_gates(job.policy, new_cases);
  Gating gating(job.policy);
  Measured measured{.job = job,
                    .gating = gating,
                    .cases = pair_cases(job, old_cases, new_cases),
                    .old_side_started = true,
                    .in_rounds = false};
  gating.share_false_alarms(job.policy.false_alarm_rate,
                            old_cases.size() + new_cases.size() - measured.cases.size());
  for (Case& subject : measured.cases) {
    measured.findings.cases[subject.name] = judge_saved(subject, gating);
  }
  Results results{.benchmarks = {describe_run(job)}, .comparisons = to_rows(measured, {})};
  add_uncompared_row(measured, results);
  results.benchmarks.front().notes.emplace_back(weaker_evidence);
  return results;
}

}  // namespace tandem
