#include "sampling/series.hpp"

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

/// The check comes early, because the pace of quick rounds is chosen by what it shows.
constexpr int quick_rounds_before_check = 2;

/// In thresholds. A check that shows this much more than quick rounds is followed up at once.
constexpr double far_more = 4;

/// Quick rounds can understate a move, so its size is taken from the rounds that confirmed it.
/// Failing that, its interval reaches as far as dilution could have hidden.
void take_figures_from_confirmation(Series& series, const Rule& rule, double dilution) {
  if (auto& interval = series.judgement.interval) {
    double& far_end = series.judgement.change > 0 ? interval->high : interval->low;
    far_end = std::expm1(std::log1p(far_end) * dilution);
  }
  if (std::ssize(series.thorough) < least_rounds) {
    return;
  }
  Judgement alone = judge(series.thorough, rule, Look::only);
  const double direction = series.judgement.change.value_or(0);
  if (alone.interval && excludes_zero(*alone.interval) && alone.interval->low * direction > 0 &&
      std::abs(alone.change.value_or(0)) >= rule.threshold) {
    alone.verdict = series.judgement.verdict;
    series.judgement = alone;
    series.basis = Depth::thorough;
  }
}

/// Lets the verdict of quick rounds stand only if thorough ones bear it out.
void confirm(Series& series, const Rule& rule, const Terms& terms, Look look) {
  const Verdict claim = series.judgement.verdict;
  const auto taken = std::ssize(series.thorough);
  const bool agreed = taken == 0 || supports(series.thorough, rule, claim);
  bool stands = agreed && taken >= terms.checks;
  if (!is_move(claim)) {
    series.awaits = stands ? std::nullopt : std::optional(RoundKind::check);
  } else {
    const bool unsure =
        taken < terms.confirmations || (claim == Verdict::regressed && taken < terms.most_confirmations &&
                                        !is_measured_closely(series.thorough));
    if (!stands || unsure) {
      series.awaits = agreed && taken > 0 ? RoundKind::confirmation : RoundKind::dispute;
    }
    // Running out of time must not hide a slowdown that nothing speaks against.
    stands =
        look == Look::interim ? !series.awaits : agreed && (taken > 0 || stands || series.judgement.plain);
  }
  if (!stands) {
    series.judgement.verdict = Verdict::inconclusive;
  } else if (is_move(claim)) {
    take_figures_from_confirmation(series, rule, terms.dilution);
  }
}

/// A metric that stopped arriving, such as a counter that turned NaN, must not hold its case open.
bool is_awaited(const Series& series, const CaseRounds& owner) {
  return series.gated && !series.quick.empty() &&
         2 * std::ssize(series.quick) + rounds_to_see_slow_runs >= owner.quick;
}

/// Quick rounds that show a change below the threshold may never decide, since they could be understating it.
/// Thorough rounds then take turns with them, at full length while they show far more.
std::optional<RoundKind> kind_against_dilution(const Series& series, const Terms& terms) {
  const auto beyond_floor = std::ssize(series.quick) - terms.calm_rounds;
  const auto taken = std::ssize(series.thorough);
  if (terms.checks == 0 || terms.dilution < 1.05 || beyond_floor <= 0 || taken == 0) {
    return std::nullopt;
  }
  const double quick = worsening(series.quick, series.rule);
  const bool is_due = quick < 1.1 && (quick > 0.5 ? beyond_floor > taken / 4
                                                  : terms.dilution > 1.5 && beyond_floor > 4 * taken);
  const RoundKind kind = shows_more_when_thorough(series) ? RoundKind::dispute : RoundKind::confirmation;
  return is_due ? std::optional(kind) : std::nullopt;
}

bool is_too_close(const Series& series, const Terms& terms) {
  const bool is_diluted = terms.checks > 0 && terms.dilution >= 1.05;
  return terms.gives_up && !series.awaits &&
         is_too_close_to_call(is_diluted ? series.thorough : series.quick, series.rule);
}

std::optional<RoundKind> next_fixed_round(const CaseRounds& rounds, const Terms& terms, int fixed) {
  if (rounds.quick < fixed) {
    return RoundKind::quick;
  }
  if (rounds.thorough == 0 && terms.checks > 0) {
    return RoundKind::check;
  }
  for (Series trial : rounds.series) {
    if (trial.quick.empty()) {
      continue;
    }
    trial.thorough.resize(std::min<std::size_t>(trial.thorough.size(), least_rounds - 1));
    const int few = std::min(terms.confirmations, least_rounds - 1);
    assess(trial, rounds, {terms.checks, few, few, terms.dilution}, Look::only);
    // A check that still disagrees after a few rounds is replaced by a full series of its own.
    if (trial.awaits && rounds.thorough < fixed) {
      return trial.awaits;
    }
  }
  return std::nullopt;
}

}  // namespace

void assess(Series& series, const CaseRounds& owner, const Terms& terms, Look look) {
  series.basis = Depth::quick;
  series.overruled = false;
  series.awaits.reset();
  const bool has_thorough = owner.thorough == 0 || !series.thorough.empty();
  const bool checked =
      series.gated && !series.rule.exact && terms.checks + terms.confirmations > 0 && has_thorough;
  Rule rule = series.rule;
  rule.calm_rounds = terms.calm_rounds;
  // Either kind of round can raise the alarm, so each gets half of the risk.
  rule.false_alarm_rate /= checked ? 2 : 1;
  Rule diluted = rule;
  diluted.dilution = series.gated ? terms.dilution : 1;
  series.judgement = judge(series.quick, diluted, look, series.warm_up);
  if (!checked) {
    return;
  }
  if (!series.thorough.empty()) {
    if (const Judgement own = judge(series.thorough, rule, look); own.verdict != Verdict::inconclusive) {
      series.overruled = own.verdict != series.judgement.verdict;
      series.judgement = own;
      series.basis = Depth::thorough;
      return;
    }
  }
  if (series.judgement.verdict != Verdict::inconclusive) {
    confirm(series, rule, terms, look);
  } else if (!series.thorough.empty() &&
             worsening(series.thorough, rule) > std::max(worsening(series.quick, rule), 0.0) + far_more) {
    series.awaits = RoundKind::check;
  }
}

std::optional<RoundKind> next_round(CaseRounds& rounds, const Terms& terms, std::optional<int> fixed) {
  if (fixed) {
    return next_fixed_round(rounds, terms, *fixed);
  }
  bool open = false;
  bool gated = false;
  std::optional<RoundKind> awaited;
  for (auto& series : rounds.series) {
    if (is_awaited(series, rounds)) {
      assess(series, rounds, terms, Look::interim);
      gated = true;
      const bool is_undecided = series.judgement.verdict == Verdict::inconclusive;
      series.too_close = is_undecided && is_too_close(series, terms);
      if (is_undecided && !series.too_close) {
        open = true;
        awaited = std::max(awaited, series.awaits ? series.awaits : kind_against_dilution(series, terms));
      }
    }
  }
  if ((gated ? !open : rounds.quick >= least_rounds) || rounds.quick + rounds.thorough >= most_rounds) {
    return std::nullopt;
  }
  if (gated && rounds.thorough == 0 && terms.checks > 0 && rounds.quick >= quick_rounds_before_check) {
    return RoundKind::check;
  }
  // A quick verdict may be a passing fluke, so quick rounds are not left far behind.
  const int extra = rounds.thorough - std::max(terms.checks, terms.most_confirmations);
  if (extra > 0 && rounds.quick < std::min(least_rounds + 2 * extra, 40)) {
    return RoundKind::quick;
  }
  return awaited.value_or(RoundKind::quick);
}

bool looks_unchanged(const Series& series, double thresholds) {
  const Judgement& so_far = series.judgement;
  return so_far.old_value == so_far.new_value ||
         (so_far.change && std::abs(*so_far.change) < thresholds * series.rule.threshold);
}

bool passes_brief_look(const Series& series) {
  return !series.rule.exact && !is_move(series.judgement.verdict) && looks_unchanged(series);
}

bool shows_more_when_thorough(const Series& series) {
  return !series.thorough.empty() &&
         worsening(series.thorough, series.rule) > worsening(series.quick, series.rule) + 1.5;
}

bool shows_slow_runs(const Series& series) {
  return series.gated && series.quick.size() > 2 && has_slow_runs(series.quick, series.rule);
}

bool is_worth_judging(const CaseRounds& rounds) {
  const int all = rounds.quick + rounds.thorough;
  return all % (1 + all / 64) == 0;
}

void conclude(CaseRounds& rounds, const Terms& terms, bool stopped_by_verdict, bool fixed) {
  for (auto& series : rounds.series) {
    if (fixed || !stopped_by_verdict || series.judgement.verdict == Verdict::inconclusive) {
      assess(series, rounds, terms, fixed ? Look::only : Look::last);
    }
  }
}

}  // namespace tandem
