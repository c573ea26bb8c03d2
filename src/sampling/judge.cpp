#include "sampling/judge.hpp"

#include <algorithm>
#include <cmath>

#include "stats/confidence.hpp"
#include "stats/estimate.hpp"

namespace tandem {
namespace {

constexpr double interval_level = 0.05;
// Of the false-alarm rate, for the test on the untrimmed mean and for that of a plain slowdown.
constexpr double slow_run_share = 0.1;
constexpr double plain_share = 0.15;
constexpr std::size_t rounds_for_untrimmed_mean = 20;
constexpr double rounding_slack = 1e-12;

/// log(new/old). Where a value is zero or negative, the symmetric relative difference, which is close to it.
double log_ratio(const Round& round) {
  if (round.old_value > 0 && round.new_value > 0) {
    return std::log(round.new_value / round.old_value);
  }
  const double size = std::abs(round.old_value) + std::abs(round.new_value);
  return size == 0 ? 0 : 2 * (round.new_value - round.old_value) / size;
}

/// Everything below works on losses: log ratios signed so that positive is worse.
class LossScale {
 public:
  explicit LossScale(const Rule& rule) : sign_(rule.better == Better::lower ? 1 : -1) {}

  std::vector<double> losses(std::span<const Round> rounds) const {
    std::vector<double> all;
    all.reserve(rounds.size());
    for (const auto& round : rounds) {
      all.push_back(sign_ * log_ratio(round));
    }
    return all;
  }

  /// The loss of being worse by this fraction; a negative fraction is better.
  double loss(double worse_by) const { return sign_ * std::log(std::max(1 + sign_ * worse_by, 1e-9)); }

  double change(double loss) const { return std::expm1(std::min(sign_ * loss, 700.0)) + 0.0; }

 private:
  double sign_;
};

double half_width(const Estimate& estimate, double level, Look look) {
  const double multiplier =
      (look == Look::only ? fixed_multiplier : sequence_multiplier)(estimate.count, level);
  return std::isinf(multiplier) ? multiplier : multiplier * estimate.standard_error;
}

/// Trimming ignores slow runs that users would still wait for. This is the loss in total time instead, after
/// forgiving the worst round or two of a long series, which no more rounds could ever average away.
double total_loss(std::vector<double> losses) {
  constexpr double rounds_to_forgive_one = 28;
  const double forgiven =
      std::floor(std::log2(2 * static_cast<double>(losses.size()) / rounds_to_forgive_one));
  std::sort(losses.begin(), losses.end());
  losses.resize(losses.size() - static_cast<std::size_t>(std::max(forgiven, 0.0)));
  double old_total = 0;
  double new_total = 0;
  for (const double loss : losses) {
    old_total += std::exp(std::max(-loss, 0.0));
    new_total += std::exp(std::max(loss, 0.0));
  }
  return std::log(new_total / old_total);
}

/// Under a coarse timer the rare steps carry the signal and trimming would remove them, so heavily tied
/// losses are only held within `reach` of their median, or as far out as trimming would keep them.
Estimate robust_estimate(std::vector<double> losses, double reach) {
  std::sort(losses.begin(), losses.end());
  std::size_t ties = 0;
  for (std::size_t i = 1; i < losses.size(); ++i) {
    ties += losses[i] == losses[i - 1] ? 1 : 0;
  }
  if (2 * ties < losses.size()) {
    return trimmed_estimate(std::move(losses));
  }
  const double middle = median(losses);
  const double low = std::min(middle - reach, losses[losses.size() / 5]);
  const double high = std::max(middle + reach, losses[losses.size() - 1 - losses.size() / 5]);
  int untouched = 0;
  for (double& loss : losses) {
    untouched += loss >= low && loss <= high ? 1 : 0;
    loss = std::clamp(loss, low, high);
  }
  Estimate estimate = mean_estimate(losses);
  estimate.standard_error *= static_cast<double>(estimate.count) / untouched;  // as for trimmed values
  return estimate;
}

bool is_past(double loss, double limit) { return loss > 0 && loss >= limit - rounding_slack; }

/// Whether the estimate is past `limit` and noise around `half` is ruled out, at a one-sided error rate.
bool is_clearly_past(const Estimate& estimate, double limit, double half, double rate, Look look) {
  return is_past(estimate.centre, limit) && estimate.centre - half_width(estimate, 2 * rate, look) > half;
}

/// The t sequence trusts a small spread, which ties and two-mode noise can fake; the betting test does not.
bool has_moved(std::span<const double> losses, const Estimate& estimate, double limit, double half,
               double rate, Look look) {
  return is_clearly_past(estimate, limit, half, rate, look) &&
         (look != Look::interim || evidence_above(losses, half, half) >= 1 / rate);
}

bool repeats_closely(std::span<const Round> rounds) {
  return rounds.size() > 1 && std::all_of(rounds.begin(), rounds.end(), [&](const Round& round) {
           return std::abs(log_ratio({rounds[0].old_value, round.old_value})) < 0.001 &&
                  std::abs(log_ratio({rounds[0].new_value, round.new_value})) < 0.001;
         });
}

/// A few rounds cannot tell their own spread, so this takes noise to be worse than any that was recorded: it
/// adds over 35% to one round in eight, and triples one in forty. The slowdown is plain if such noise would
/// seldom lift all the rounds, or all but one, as far.
bool is_plain(std::vector<Round> rounds, const Rule& rule) {
  const LossScale scale(rule);
  const double width = repeats_closely(rounds) ? 0.06 : 0.3;
  std::vector<double> losses = scale.losses(rounds);
  std::sort(losses.begin(), losses.end());
  const auto chance_of_all_from = [&](std::size_t first) {
    if (first >= losses.size() || !is_past(losses[first], scale.loss(rule.threshold))) {
      return 1.0;
    }
    const double excess = losses[first] - scale.loss(rule.threshold / 2);
    const double each = 0.5 * std::pow(1 + excess / width, -2) * std::exp(-std::max(excess - 1, 0.0));
    return std::pow(each, static_cast<double>(losses.size() - first));
  };
  // Each of the two ways gets half of the risk, and any round may be the one that is left out.
  const double chance =
      2 * std::min(chance_of_all_from(0), static_cast<double>(losses.size()) * chance_of_all_from(1));
  return chance <= rule.false_alarm_rate * (std::ssize(losses) <= least_rounds ? 0.5 : plain_share);
}

/// Sets the verdict, and returns the estimate that it rests on.
Estimate decide(std::vector<double> losses, const Rule& rule, Look look, Judgement& result) {
  const LossScale scale(rule);
  const double worse = scale.loss(rule.threshold);
  const double half_worse = scale.loss(rule.threshold / 2);
  const double better = -scale.loss(-rule.threshold);
  const Estimate robust = robust_estimate(losses, 2 * worse);
  if (rule.exact) {
    result.verdict = is_past(robust.centre, worse)     ? Verdict::regressed
                     : is_past(-robust.centre, better) ? Verdict::improved
                                                       : Verdict::unchanged;
    return robust;
  }
  if (losses.size() < least_rounds) {
    return robust;
  }
  const double rate = rule.false_alarm_rate * (1 - slow_run_share - plain_share);
  if (has_moved(losses, robust, worse, half_worse, rate, look)) {
    result.verdict = Verdict::regressed;
    return robust;
  }
  if (const Estimate mean = mean_estimate(losses);
      losses.size() >= rounds_for_untrimmed_mean &&
      is_clearly_past(mean, worse, half_worse, rule.false_alarm_rate * slow_run_share, look)) {
    result.verdict = Verdict::regressed;
    result.slow_runs = median(losses) < half_worse;
    return mean;
  }
  const double total = total_loss(losses);
  if (total > std::min(std::max(robust.centre, 0.0) + half_worse, worse) + rounding_slack) {
    result.slow_runs = robust.centre < half_worse;
    return robust;
  }
  const double width = half_width(robust, interval_level, look);
  const bool is_resolved =
      !rule.resolution || width <= std::max(*rule.resolution, std::abs(robust.centre) / 4);
  const bool seen_enough = look != Look::interim || (std::ssize(losses) >= rule.calm_rounds && is_resolved);
  std::transform(losses.begin(), losses.end(), losses.begin(), std::negate<>());
  const Estimate gain{-robust.centre, robust.standard_error, robust.count};
  if (seen_enough && has_moved(losses, gain, better, -scale.loss(-rule.threshold / 2), rate, look)) {
    result.verdict = Verdict::improved;
  } else if (seen_enough && robust.centre + width <= worse / rule.dilution &&
             gain.centre + (rule.allows_gain ? 0 : width) <= better) {
    result.verdict = Verdict::unchanged;
  }
  return robust;
}

double typical(std::span<const Round> rounds, double Round::*side, bool untrimmed) {
  std::vector<double> values;
  values.reserve(rounds.size());
  for (const auto& round : rounds) {
    values.push_back(round.*side);
  }
  return (untrimmed ? mean_estimate(values) : trimmed_estimate(values)).centre;
}

}  // namespace

Judgement judge(std::span<const Round> rounds, const Rule& rule, Look look, std::optional<Round> warm_up) {
  const LossScale scale(rule);
  Judgement result;
  const Estimate estimate = decide(scale.losses(rounds), rule, look, result);
  if (look != Look::interim && !rule.exact && is_past(estimate.centre, scale.loss(rule.threshold))) {
    std::vector<Round> all(rounds.begin(), rounds.end());
    if (warm_up) {
      all.push_back(*warm_up);
    }
    result.plain = is_plain(std::move(all), rule);
    result.verdict = result.plain ? Verdict::regressed : result.verdict;
  }
  const bool untrimmed = result.slow_runs && result.verdict == Verdict::regressed;
  result.old_value = typical(rounds, &Round::old_value, untrimmed);
  result.new_value = typical(rounds, &Round::new_value, untrimmed);
  const bool positive = result.old_value > 0 && result.new_value > 0;
  if (!positive && (result.old_value != 0 || result.new_value != 0)) {
    // Log ratios say nothing about the size of a change to, from or below zero.
    if (result.old_value != 0) {
      result.change = (result.new_value - result.old_value) / std::abs(result.old_value);
    }
    return result;
  }
  result.change = scale.change(estimate.centre);
  if (const double width = rule.exact ? 0 : half_width(estimate, interval_level, look);
      std::isfinite(width)) {
    const double a = scale.change(estimate.centre - width);
    const double b = scale.change(estimate.centre + width);
    result.interval = {std::min(a, b), std::max(a, b)};
  }
  // Pairing cancels drift that two separate averages would show as a change.
  if (const double paired = result.old_value * (1 + *result.change);
      std::abs(paired - result.new_value) > 1e-9 * paired) {
    result.new_value = paired;
  }
  return result;
}

bool supports(std::span<const Round> rounds, const Rule& rule, Verdict verdict) {
  const LossScale scale(rule);
  const double loss = median(scale.losses(rounds));
  if (verdict == Verdict::regressed) {
    return loss > scale.loss(rule.threshold / 2);
  }
  return loss <= (verdict == Verdict::improved ? 0 : scale.loss(rule.threshold * 0.75));
}

bool has_slow_runs(std::span<const Round> rounds, const Rule& rule) {
  const LossScale scale(rule);
  const std::vector<double> losses = scale.losses(rounds);
  return total_loss(losses) > std::max(median(losses), 0.0) + scale.loss(rule.threshold / 2) + rounding_slack;
}

bool is_measured_closely(std::span<const Round> rounds) {
  const Estimate estimate = trimmed_estimate(LossScale({}).losses(rounds));
  return half_width(estimate, interval_level, Look::only) <= std::max(0.1 * std::abs(estimate.centre), 0.01);
}

bool is_too_close_to_call(std::span<const Round> rounds, const Rule& rule) {
  if (std::ssize(rounds) < 2 * rounds_to_see_slow_runs) {
    return false;
  }
  const LossScale scale(rule);
  const Estimate estimate = robust_estimate(scale.losses(rounds), 2 * scale.loss(rule.threshold));
  const double limit = std::abs(scale.loss(estimate.centre > 0 ? rule.threshold : -rule.threshold));
  const double width = half_width(estimate, interval_level, Look::interim);
  return width < limit / 5 && std::abs(estimate.centre) < limit && std::abs(estimate.centre) + width > limit;
}

double worsening(std::span<const Round> rounds, const Rule& rule) {
  const LossScale scale(rule);
  return median(scale.losses(rounds)) / std::max(scale.loss(rule.threshold), rounding_slack);
}

double rounds_needed(std::span<const Round> rounds, const Rule& rule) {
  const LossScale scale(rule);
  const Estimate estimate = trimmed_estimate(scale.losses(rounds));
  const double limit = scale.loss(rule.threshold);
  // A noisy estimate can lie anywhere, so it is believed only as far as it exceeds its own error.
  const double size = std::max(std::abs(estimate.centre) - estimate.standard_error, 0.0);
  // That a gain may be none does not matter where it only has to rule out a loss.
  const double lead = rule.allows_gain && estimate.centre < 0 ? -estimate.centre : -size;
  const double margin = std::max({0.8 * limit / rule.dilution + lead, 0.7 * (size - limit / 2), limit / 4});
  const double shortfall =
      sequence_multiplier(50, interval_level) * estimate.standard_error / std::max(margin, rounding_slack);
  return std::max<double>(static_cast<double>(rounds.size()) * shortfall * shortfall, rule.calm_rounds);
}

double threshold_within_reach(std::span<const Round> rounds, int count) {
  // The estimate itself strays from zero by up to this many standard errors, nineteen times in twenty.
  constexpr double straying = 2;
  const double error = trimmed_estimate(LossScale({}).losses(rounds)).standard_error *
                       std::sqrt(static_cast<double>(rounds.size()) / count);
  return std::expm1((sequence_multiplier(count, interval_level) + straying) * error);
}

std::vector<IntervalStep> narrowing(std::span<const Round> rounds, const Rule& rule) {
  const double growth = std::pow(static_cast<double>(rounds.size()) / least_rounds, 1.0 / 16);
  std::vector<IntervalStep> steps;
  for (std::size_t count = least_rounds; count < rounds.size();
       count = std::max(count + 1, static_cast<std::size_t>(static_cast<double>(count) * growth))) {
    if (const auto interval = judge(rounds.first(count), rule, Look::last).interval) {
      steps.push_back({static_cast<int>(count), *interval});
    }
  }
  return steps;
}

}  // namespace tandem
