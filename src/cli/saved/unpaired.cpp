#include "cli/saved/unpaired.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "stats/welch.hpp"
#include "text/choices.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr double interval_level = 0.05;

/// A case, or null on a side that lacks it.
struct CasePair {
  std::string name;
  const CaseObservation* old_case = nullptr;
  const CaseObservation* new_case = nullptr;
};

std::vector<CasePair> pair_cases(const Observation& old_cases, const Observation& new_cases) {
  std::vector<CasePair> pairs;
  std::map<std::string_view, std::size_t> places;
  for (const auto& observed : new_cases) {
    places[observed.name] = pairs.size();
    pairs.push_back({observed.name, nullptr, &observed});
  }
  for (const auto& observed : old_cases) {
    if (const auto place = places.find(observed.name); place != places.end()) {
      pairs[place->second].old_case = &observed;
    } else {
      pairs.push_back({observed.name, &observed, nullptr});
    }
  }
  return pairs;
}

const Sample* sample_of(const CaseObservation* observed, std::string_view metric) {
  if (observed == nullptr) {
    return nullptr;
  }
  const auto found = std::find_if(observed->samples.begin(), observed->samples.end(),
                                  [&](const Sample& sample) { return sample.metric.name == metric; });
  return found == observed->samples.end() ? nullptr : &*found;
}

Summary summary_of(const CaseObservation& observed, const Sample& sample) {
  // A summary row shows only extremes and a median as its times, but its mean stands for every sample.
  const Sample* mean = sample.metric.name == "time" ? sample_of(&observed, "mean-time") : nullptr;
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

/// Whether the new mean lies beyond `1 + change` times the old, on the side away from no change.
bool is_shown_beyond(const Summary& before, const Summary& after, double change, bool upward, double level) {
  const double factor = 1 + (before.mean < 0 ? -change : change);
  const MeanDifference excess = welch_interval(before.times(factor), after, level);
  return upward ? excess.low > 0 : excess.high < 0;
}

Verdict unpaired_verdict(const Comparison& row, const Summary& before, const Summary& after,
                         double alarm_rate) {
  const double difference = after.mean - before.mean;
  const double limit = row.threshold * std::abs(before.mean);
  const bool upward = difference > 0;
  const bool worse = upward == (row.metric.better == Better::lower);
  // A false alarm can only be raised in one direction, so the whole rate goes to that tail.
  const double level = worse && row.gated ? std::min(2 * alarm_rate, interval_level) : interval_level;
  if (std::abs(difference) > limit &&
      is_shown_beyond(before, after, (upward ? row.threshold : -row.threshold) / 2, upward, level)) {
    return worse ? Verdict::regressed : Verdict::improved;
  }
  const MeanDifference bounds = welch_interval(before, after, interval_level);
  return bounds.low >= -limit && bounds.high <= limit ? Verdict::unchanged : Verdict::inconclusive;
}

void judge_unpaired(Comparison& row, const Summary& before, const Summary& after, double alarm_rate) {
  row.old_value = before.mean;
  row.new_value = after.mean;
  if (before.mean > 0 || before.mean == after.mean) {
    row.change = before.mean == after.mean ? 0 : after.mean / before.mean - 1;
  }
  if (before.count < 2 || after.count < 2) {
    row.notes.emplace_back(
        "one value shows nothing of the noise; save several repetitions or runs in each file");
    return;
  }
  if (const MeanDifference bounds = welch_interval(before, after, interval_level);
      before.mean > 0 && std::isfinite(bounds.high - bounds.low)) {
    // What is never negative cannot fall by more than all of it.
    const double low = after.mean < 0 ? bounds.low : std::max(bounds.low, -before.mean);
    row.interval = {low / before.mean, bounds.high / before.mean};
  }
  row.verdict = unpaired_verdict(row, before, after, alarm_rate);
}

class UnpairedComparer {
 public:
  UnpairedComparer(const BenchmarkRun& run, std::size_t shared_cases)
      : run_(run),
        alarm_rate_(run.policy.false_alarm_rate /
                    static_cast<double>(std::max<std::size_t>(shared_cases, 1) *
                                        std::max<std::size_t>(gates().size(), 1))) {}

  void compare(const CasePair& pair) {
    if (settle_without_values(pair)) {
      return;
    }
    const auto& main = pair.new_case->samples.front().metric;
    for (const auto& sample : pair.new_case->samples) {
      if (sample.metric.name != "mean-time" || gate_on(sample.metric.name) != nullptr) {
        compare_metric(pair, sample, sample.metric.name == main.name);
      }
    }
    for (const auto& gate : gates()) {
      if (const Sample* lost = sample_of(pair.old_case, gate.metric);
          lost != nullptr && sample_of(pair.new_case, gate.metric) == nullptr) {
        add_error(start_row(pair, lost->metric, false), 1, fmt::format("it has no {}", gate.metric));
      }
    }
  }

  std::vector<Comparison> rows;

 private:
  const std::vector<Gate>& gates() const { return run_.policy.gates; }

  const Gate* gate_on(std::string_view metric) const {
    const auto gate =
        std::find_if(gates().rbegin(), gates().rend(), [&](auto& g) { return g.metric == metric; });
    return gate == gates().rend() ? nullptr : &*gate;
  }

  Comparison start_row(const CasePair& pair, const Metric& metric, bool is_main) const {
    const Gate* gate = gate_on(metric.name);
    return {.benchmark = run_.name,
            .case_name = pair.name,
            .old_variant = run_.variants[0].name,
            .new_variant = run_.variants[1].name,
            .metric = metric,
            .gated = gates().empty() ? is_main : gate != nullptr,
            .threshold =
                gate != nullptr ? gate->threshold.value_or(run_.policy.threshold) : run_.policy.threshold};
  }

  void add(Comparison row, bool only_old_side_broken = false) {
    decide_failure(row, run_.policy, only_old_side_broken);
    rows.push_back(std::move(row));
  }

  void add_error(Comparison row, std::size_t side, std::string_view message) {
    row.verdict = Verdict::error;
    row.failure = Failure{fmt::format("{}: {}", run_.variants[side].command, message)};
    add(std::move(row), side == 0);
  }

  /// Returns false if both sides have values.
  bool settle_without_values(const CasePair& pair) {
    const auto is = [](const CaseObservation* observed, CaseStatus status) {
      return observed != nullptr && observed->status == status;
    };
    const bool old_measured = is(pair.old_case, CaseStatus::measured);
    const bool new_measured = is(pair.new_case, CaseStatus::measured);
    if (old_measured && new_measured) {
      return false;
    }
    const CaseObservation* measured = new_measured ? pair.new_case : old_measured ? pair.old_case : nullptr;
    Comparison row =
        start_row(pair, measured != nullptr ? measured->samples[0].metric : Metric{"time", "ns"}, true);
    row.gated = true;
    if (measured != nullptr) {
      (new_measured ? row.new_value : row.old_value) = summary_of(*measured, measured->samples[0]).mean;
    }
    if (is(pair.new_case, CaseStatus::failed)) {
      add_error(row, 1, pair.new_case->message);
    } else if (is(pair.old_case, CaseStatus::failed)) {
      add_error(row, 0, pair.old_case->message);
    } else if (is(pair.new_case, CaseStatus::skipped) || is(pair.old_case, CaseStatus::skipped)) {
      row.verdict = Verdict::skipped;
      row.notes.push_back((is(pair.new_case, CaseStatus::skipped) ? pair.new_case : pair.old_case)->message);
      add(row);
    } else {
      row.verdict = new_measured ? Verdict::added : Verdict::removed;
      add(row);
    }
    return true;
  }

  void compare_metric(const CasePair& pair, const Sample& after, bool is_main) {
    Comparison row = start_row(pair, after.metric, is_main);
    const Sample* before = sample_of(pair.old_case, after.metric.name);
    const auto factor = before != nullptr ? conversion(before->metric.unit, after.metric.unit) : std::nullopt;
    if (factor) {
      judge_unpaired(row, summary_of(*pair.old_case, *before).times(*factor),
                     summary_of(*pair.new_case, after), alarm_rate_);
      add(row);
    } else if (row.gated) {
      add_error(row, 0, fmt::format("it has no {} in {}", after.metric.name, after.metric.unit));
    }
  }

  const BenchmarkRun& run_;
  double alarm_rate_;
};

void require_known_gates(const Policy& policy, const Observation& cases) {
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

std::vector<Comparison> compare_unpaired(const BenchmarkRun& run, const Observation& old_cases,
                                         const Observation& new_cases) {
  require_known_gates(run.policy, new_cases);
  const auto pairs = pair_cases(old_cases, new_cases);
  UnpairedComparer comparer(run, old_cases.size() + new_cases.size() - pairs.size());
  for (const auto& pair : pairs) {
    comparer.compare(pair);
  }
  return std::move(comparer.rows);
}

}  // namespace tandem
