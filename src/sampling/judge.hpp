#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/results.hpp"

namespace tandem {

/// No verdict on a noisy metric rests on fewer, unless a slowdown is plain and no more can be had.
inline constexpr int least_rounds = 5;

/// Stopping early on `unchanged` needs this many, which see a slow run in five 97 times in 100.
inline constexpr int rounds_to_see_slow_runs = 16;

struct Rule {
  double threshold = 0.05;
  Better better = Better::lower;
  bool exact = false;
  double false_alarm_rate = 0.01;  ///< For this one comparison.
  /// How many times smaller a real change may look in these rounds. `unchanged` is tightened by it.
  double dilution = 1;
  int calm_rounds = rounds_to_see_slow_runs;  ///< No fewer stop early on `unchanged` or `improved`.
  /// For `unchanged`, only the estimate need be short of a gain, not the interval.
  bool allows_gain = false;
  /// If set, neither stops early until the interval's half-width is this small, or small beside the change.
  std::optional<double> resolution;
};

enum class Look {
  interim,  ///< More rounds can be had, so stopping needs the extra evidence that guards against odd noise.
  last,     ///< The budget is spent.
  only,     ///< The number of rounds was fixed beforehand and nobody looked before.
};

struct Judgement {
  Verdict verdict = Verdict::inconclusive;  ///< Or regressed, improved or unchanged.
  std::optional<double> change;
  std::optional<Interval> interval;
  double old_value = 0;
  double new_value = 0;
  /// A minority of far slower runs made the verdict, or stood in the way of a better one.
  bool slow_runs = false;
  bool plain = false;  ///< Every round is so much worse that noise could not have done it.
};

/// The interval and the stop rule, together because each is only valid with the other. Needs a round.
/// `warm_up` is too rough for the estimate, and counts only towards a plain slowdown.
Judgement judge(std::span<const Round> rounds, const Rule& rule, Look look,
                std::optional<Round> warm_up = std::nullopt);

/// Whether their total time is worse than their median by half the threshold. Needs a round.
bool has_slow_runs(std::span<const Round> rounds, const Rule& rule);

/// Whether the rounds give the size of their change to within a tenth of it, or to within 1%.
bool is_measured_closely(std::span<const Round> rounds);

/// Whether the change is known to within a fifth of the threshold, and could still be on either side of it.
bool is_too_close_to_call(std::span<const Round> rounds, const Rule& rule);

/// By how many thresholds the median round is worse. Needs a round.
double worsening(std::span<const Round> rounds, const Rule& rule);

/// Whether a few rounds of another kind point the same way as a verdict.
bool supports(std::span<const Round> rounds, const Rule& rule, Verdict verdict);

/// Roughly how many rounds like these a verdict takes in all. If the rule allows a gain, it is enough to rule
/// out a loss.
double rounds_needed(std::span<const Round> rounds, const Rule& rule);

/// Roughly the least threshold at which this many rounds like these show an unchanged case to be unchanged.
double threshold_within_reach(std::span<const Round> rounds, int count);

/// The interval after a geometric series of round counts.
std::vector<IntervalStep> narrowing(std::span<const Round> rounds, const Rule& rule);

}  // namespace tandem
