#include "sampling/unpaired.hpp"

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

constexpr double unpaired_level = 0.05;

/// Whether the new mean lies beyond `1 + change` times the old, on the side away from no change.
bool is_shown_beyond(const Summary& before, const Summary& after, double change, bool upward, double level) {
  const double factor = 1 + (before.mean < 0 ? -change : change);
  const MeanDifference excess = welch_interval(before.times(factor), after, level);
  return upward ? excess.low > 0 : excess.high < 0;
}

}  // namespace

Judgement judge_unpaired(const Summary& before, const Summary& after, const Rule& rule, bool gated) {
  Judgement found{.old_value = before.mean, .new_value = after.mean};
  if (before.mean != 0 || after.mean == 0) {
    found.change = before.mean == after.mean ? 0 : (after.mean - before.mean) / std::abs(before.mean);
  }
  if (before.count < 2 || after.count < 2) {
    return found;
  }
  const MeanDifference bounds = welch_interval(before, after, unpaired_level);
  if (before.mean > 0 && std::isfinite(bounds.high - bounds.low)) {
    // What is never negative cannot fall by more than all of it.
    const double low = after.mean < 0 ? bounds.low : std::max(bounds.low, -before.mean);
    found.interval = {low / before.mean, bounds.high / before.mean};
  }
  const double difference = after.mean - before.mean;
  const double limit = rule.threshold * std::abs(before.mean);
  const bool upward = difference > 0;
  const bool worse = upward == (rule.better == Better::lower);
  // A false alarm can only be raised in one direction, so the whole rate goes to that tail.
  const double level = worse && gated ? std::min(2 * rule.false_alarm_rate, unpaired_level) : unpaired_level;
  if (std::abs(difference) > limit &&
      is_shown_beyond(before, after, (upward ? rule.threshold : -rule.threshold) / 2, upward, level)) {
    found.verdict = worse ? Verdict::regressed : Verdict::improved;
  } else if (bounds.low >= -limit && bounds.high <= limit) {
    found.verdict = Verdict::unchanged;
  }
  return found;
}

}  // namespace tandem
