#include "schedule/layouts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/estimate.hpp"

namespace tandem {
namespace {

/// Fewer do not show how far layouts differ.
constexpr int layouts_to_clear = 8;

/// Layouts often fall into two kinds. Among fewer than this many, the rarer kind is no outlier.
constexpr int layouts_to_outvote = 16;

/// A move that is far beyond any layout's doing needs only this many.
constexpr int layouts_for_plain_move = 3;

/// Luck that cancels a slowdown as built seldom does so in this many more layouts.
constexpr int layouts_to_peek = 2;

/// A noisy case gets so many rounds in each block that this many blocks would overcome its noise. One
/// that is slow only now and then gets the most.
constexpr int layouts_against_noise = 16;
constexpr int largest_block = 8;

/// A gain that quick rounds have shown gets no more at first, which keeps two lanes busy.
constexpr int block_for_seen_gain = 2;

/// A block is sized for a threshold this many times smaller, so that noise neither turns every peek into a
/// screen, nor uses up the layouts of a long trial.
constexpr double strictness_of_peek = 1.5;
constexpr double strictness_of_long_trial = 2.5;

/// In thresholds. A smaller shift is too common to be worth the links.
constexpr double least_shift = 0.2;

/// In thresholds. A loss of this size is followed up even if it may be noise.
constexpr double suspect_loss = 0.3;

/// In thresholds. Quick rounds cannot be trusted to clear a loss of this size.
constexpr double serious_loss = 0.75;

/// In thresholds. Layouts alone seldom fake a gain of this size.
constexpr double likely_gain = 0.65;

/// In thresholds. The interval of a gain that is left undecided is no wider.
constexpr double widest_gain = 1.5;

/// Values that never vary were not timed.
bool is_timed_gate(const Series& series) {
  const auto repeats = [&](const Round& round) {
    return round.old_value == series.quick.front().old_value &&
           round.new_value == series.quick.front().new_value;
  };
  const bool is_constant = series.quick.size() > 1 && std::ranges::all_of(series.quick, repeats);
  return series.gated && !is_constant;
}

bool is_moved_gate(const Series& series) {
  return is_timed_gate(series) && is_move(series.judgement.verdict);
}

bool is_open_gate(const Series& series) {
  return series.gated && !series.quick.empty() && series.judgement.verdict == Verdict::inconclusive;
}

bool has_surely_shifted(const Series& series) {
  const Judgement& built = series.judgement;
  return built.interval && excludes_zero(*built.interval) &&
         std::abs(built.change.value_or(0)) >= least_shift * series.rule.threshold;
}

bool is_seriously_worse(const Series& series) {
  return has_surely_shifted(series) && worsening(series.quick, series.rule) >= serious_loss;
}

bool is_calm(const Series& series, const Judgement& over_layouts) {
  return std::ssize(series.layouts) >= least_layouts &&
         std::abs(over_layouts.change.value_or(0)) < series.rule.threshold / 2;
}

/// It is surely better, so it can fail nothing, and telling `improved` from `unchanged` would take long.
bool is_gain_near_threshold(const Series& series, const Judgement& over_layouts) {
  const auto taken = static_cast<double>(series.layouts.size());
  return taken >= layouts_to_clear && over_layouts.interval &&
         is_gain(*over_layouts.interval, series.rule.better) &&
         over_layouts.interval->high - over_layouts.interval->low <= widest_gain * series.rule.threshold &&
         rounds_needed(series.layouts, series.rule) > std::max(1.5 * taken, 1.0 * rounds_to_see_slow_runs);
}

/// It looks better, as built and over layouts. Twice the layouts that it may have would not tell `improved`
/// from `unchanged`, so it is enough to rule out a regression.
bool is_gain_beyond_reach(const Series& series, const Rule& rule) {
  return std::ssize(series.layouts) >= layouts_to_clear && worsening(series.quick, rule) <= -1 &&
         worsening(series.layouts, rule) < -likely_gain &&
         rounds_needed(series.layouts, rule) > 2 * default_layouts;
}

/// Whether a screen has shown it to be better.
bool has_seen_gain(const Series& series) {
  return !series.unconfirmed_layouts.empty() && worsening(series.unconfirmed_layouts, series.rule) < 0;
}

int block_size_for(std::span<const Round> noisy, double threshold) {
  int size = 1;
  while (std::ssize(noisy) >= least_rounds && size < largest_block &&
         threshold_within_reach(noisy, size * layouts_against_noise) > threshold) {
    ++size;
  }
  return size;
}

Round block_of(std::span<const Round> rounds) {
  const auto typical = [&](double Round::*side) {
    std::vector<double> values;
    values.reserve(rounds.size());
    for (const Round& round : rounds) {
      values.push_back(round.*side);
    }
    return mean_estimate(values).centre;
  };
  return {typical(&Round::old_value), typical(&Round::new_value), rounds.front().old_first};
}

}  // namespace

bool LayoutTrial::has_move(const CaseRounds& rounds) {
  return std::ranges::any_of(rounds.series, is_moved_gate);
}

bool LayoutTrial::may_have_regressed(const CaseRounds& rounds) {
  return std::ranges::any_of(rounds.series, [](const Series& series) {
    const Verdict verdict = series.judgement.verdict;
    return is_timed_gate(series) &&
           (verdict == Verdict::regressed || (is_move(verdict) && series.overruled) ||
            (is_open_gate(series) && is_seriously_worse(series)));
  });
}

bool LayoutTrial::may_hide_move(const CaseRounds& rounds, bool others_moved) {
  return std::ranges::any_of(rounds.series, [&](const Series& series) {
    return is_timed_gate(series) && !series.quick.empty() &&
           (others_moved || has_surely_shifted(series) ||
            worsening(series.quick, series.rule) >= suspect_loss);
  });
}

bool LayoutTrial::is_due(const CaseRounds& rounds, const Terms& terms, bool others_moved) {
  const auto is_ready = [&](const Series& series) {
    if (!is_timed_gate(series) || series.awaits == RoundKind::check || series.awaits == RoundKind::dispute) {
      return false;
    }
    // The rounds of a layout are too short to see a rare cost, and too few to see an occasional slow run.
    if (series.judgement.slow_runs || shows_more_when_thorough(series)) {
      return false;
    }
    const bool is_checked =
        series.thorough.empty() || supports(series.thorough, series.rule, Verdict::unchanged);
    return series.awaits == RoundKind::confirmation ||
           (rounds.quick >= terms.calm_rounds &&
            (is_seriously_worse(series) || (is_checked && (others_moved || has_surely_shifted(series)))));
  };
  return rounds.thorough >= terms.checks && std::ranges::any_of(rounds.series, is_open_gate) &&
         std::ranges::all_of(rounds.series,
                             [&](const Series& series) { return !is_open_gate(series) || is_ready(series); });
}

bool LayoutTrial::has_timed_gate(const CaseRounds& rounds) {
  return std::ranges::any_of(rounds.series, is_timed_gate);
}

LayoutTrial::LayoutTrial(const CaseRounds& rounds, Purpose purpose, int limit, const Terms& terms, int owed)
    : purpose_(purpose),
      dilution_(terms.dilution),
      gives_up_(terms.gives_up && limit <= default_layouts),
      most_layouts_(limit),
      owed_(owed),
      kind_(RoundKind::quick),
      block_starts_(rounds.series.size()),
      all_rounds_(rounds.series.size()) {
  const bool only_moves = purpose == Purpose::confirm && has_move(rounds);
  for (const Series& series : rounds.series) {
    in_question_.push_back(is_timed_gate(series) &&
                           (!only_moves || series.judgement.verdict != Verdict::unchanged ||
                            !series.unconfirmed_layouts.empty()));
  }
  // A move that only long samples showed needs long samples here too.
  if (std::ranges::any_of(rounds.series, [](const Series& s) { return s.gated && s.overruled; })) {
    kind_ = only_moves ? RoundKind::dispute : RoundKind::confirmation;
  } else if (purpose == Purpose::confirm) {
    kind_ = RoundKind::confirmation;
  }
  size_next_block(rounds);
}

/// The quick rounds as built tell the noise at first. The trial's own are often longer, and so calmer.
void LayoutTrial::size_next_block(const CaseRounds& rounds) {
  blocks_left_ = blocks_left(rounds);
  block_size_ = purpose_ == Purpose::peek ? std::max((owed_ + 1) / layouts_to_peek, 1) : 1;
  for (std::size_t index = 0; index < all_rounds_.size(); ++index) {
    const Series& series = rounds.series[index];
    if (!is_timed_gate(series) || series.quick.empty()) {
      continue;
    }
    const double strictness = finished_ >= layouts_against_noise ? strictness_of_long_trial
                              : purpose_ == Purpose::peek        ? strictness_of_peek
                                                                 : 1;
    const double threshold = series.rule.threshold / strictness;
    const double own_dilution = kind_ == RoundKind::quick ? dilution_ : 1;
    // A large move stands out from more noise, and may be settled before the trial knows its own.
    const double slack = std::max(std::abs(worsening(series.quick, series.rule)) / 2, 1.0);
    const int size = std::ssize(all_rounds_[index]) < largest_block
                         ? block_size_for(series.quick, slack * threshold / dilution_)
                         : std::min(block_size_for(series.quick, threshold / dilution_),
                                    block_size_for(all_rounds_[index], threshold / own_dilution));
    const int most = has_seen_gain(series) && finished_ < least_layouts ? block_for_seen_gain : largest_block;
    block_size_ =
        std::max(block_size_,
                 is_moved_gate(series) && series.judgement.slow_runs ? largest_block : std::min(size, most));
  }
}

Rule LayoutTrial::rule_for(const Series& series) const {
  Rule rule = series.rule;
  rule.calm_rounds = layouts_to_clear;
  rule.dilution = kind_ == RoundKind::quick ? dilution_ : 1;
  return rule;
}

/// A gate that is unchanged as built is screened only for a slowdown that its layout hid.
bool LayoutTrial::hides_no_slowdown(const Series& series) const {
  Rule rule = rule_for(series);
  rule.allows_gain = true;
  return purpose_ == Purpose::screen && series.judgement.verdict == Verdict::unchanged &&
         judge(series.layouts, rule, Look::interim).verdict == Verdict::unchanged;
}

Judgement LayoutTrial::judge_layouts(const Series& series, Look look) const {
  Rule rule = rule_for(series);
  Judgement judged = judge(series.layouts, rule, look);
  const auto dissents = [&](const Round& block) {
    return (block.new_value - block.old_value) * judged.change.value_or(0) < 0;
  };
  if (is_move(judged.verdict) && look == Look::last && std::ssize(series.layouts) < layouts_to_outvote &&
      std::ranges::any_of(series.layouts, dissents)) {
    judged.verdict = Verdict::inconclusive;
    judged.interval.reset();
    return judged;
  }
  if (judged.verdict != Verdict::inconclusive || std::ssize(series.layouts) < layouts_for_plain_move) {
    return judged;
  }
  // An independent test has already shown such a gain, which pays for the repeated looks.
  Judgement second = judge(series.layouts, rule, Look::only);
  if (has_seen_gain(series) && second.interval && is_gain(*second.interval, rule.better) &&
      std::abs(second.change.value_or(0)) >= rule.threshold) {
    second.verdict = Verdict::improved;
    return second;
  }
  // Only a slowdown is ever called plain, so a gain is looked at from the other side.
  if (series.judgement.verdict == Verdict::improved) {
    rule.better = rule.better == Better::lower ? Better::higher : Better::lower;
  }
  // So plain a move ends at this count whatever its spread, so the count is as good as fixed.
  const bool is_shown = second.interval && excludes_zero(*second.interval);
  if (is_move(series.judgement.verdict) && (is_shown || series.judgement.verdict == Verdict::regressed) &&
      judge(series.layouts, rule, Look::last).plain) {
    judged.verdict = series.judgement.verdict;
    judged.interval = second.interval;
  }
  return judged;
}

bool LayoutTrial::is_decided(const Series& series) const {
  const Judgement judged = judge_layouts(series, Look::interim);
  if (judged.verdict != Verdict::inconclusive || hides_no_slowdown(series)) {
    return true;
  }
  if (purpose_ == Purpose::glance) {
    return is_calm(series, judged);
  }
  const Rule rule = rule_for(series);
  const bool is_no_regression =
      judged.interval && rules_out_regression(*judged.interval, rule.better, rule.threshold / rule.dilution);
  return gives_up_ &&
         (is_gain_near_threshold(series, judged) || (is_no_regression && is_gain_beyond_reach(series, rule)));
}

bool LayoutTrial::looks_worse(const Series& series) const {
  return is_timed_gate(series) && !series.layouts.empty() &&
         worsening({&series.layouts.back(), 1}, series.rule) >= 0.5 / dilution_;
}

bool LayoutTrial::has_cleared(const CaseRounds& rounds) const {
  return !is_void_ && std::ranges::all_of(rounds.series, [](const Series& series) {
    return !series.as_built || series.judgement.verdict == Verdict::unchanged ||
           is_calm(series, series.judgement);
  });
}

int LayoutTrial::blocks_left(const CaseRounds& rounds) const {
  double needed = purpose_ == Purpose::peek ? layouts_to_peek : 2 * layouts_to_clear;
  for (const Series& series : rounds.series) {
    if (series.gated && std::ssize(series.layouts) >= layouts_to_clear) {
      Rule rule = rule_for(series);
      rule.allows_gain = gives_up_ && is_gain_beyond_reach(series, rule);
      needed = std::max({needed, rounds_needed(series.layouts, rule), 1.25 * finished_});
    }
  }
  return std::max(static_cast<int>(std::min<double>(needed, most_layouts_)) - finished_, 1);
}

void LayoutTrial::take(CaseRounds& rounds, int layout, Sightings sightings, const Order& live,
                       const Order& order) {
  // A round that another lane took may come after its block has ended.
  if (layout < this->layout()) {
    return;
  }
  if (std::exchange(layout_, layout) != layout && block_rounds_ > 0) {
    end_block(rounds);
  }
  if (!open_) {
    return;
  }
  ++rounds_taken_;
  for (std::size_t index = 0; index < all_rounds_.size(); ++index) {
    const Series& series = rounds.series[index];
    const auto place = static_cast<std::size_t>(std::ranges::find(live, series.side) - live.begin());
    const auto before = value_of(sightings[0]->observation, series.metric.name);
    const auto after = value_of(sightings[place]->observation, series.metric.name);
    if (before && after) {
      all_rounds_[index].push_back({*before, *after, runs_before(order, 0, series.side)});
    }
  }
  if (rounds_taken_ == owed_) {
    settle_debt(rounds);
  }
  if (open_ && ++block_rounds_ == block_size_) {
    end_block(rounds);
  }
}

/// A slow run stands out from what layouts do, so it is looked for among all the rounds together.
void LayoutTrial::settle_debt(CaseRounds& rounds) {
  for (std::size_t index = 0; index < all_rounds_.size(); ++index) {
    Series joined = rounds.series[index];
    std::ranges::copy(all_rounds_[index], std::back_inserter(joined.quick));
    if (shows_slow_runs(joined)) {
      withdraw(rounds);
      return;
    }
  }
  for (Series& series : rounds.series) {
    series.relinked_rounds = owed_;
  }
  owed_ = 0;
}

void LayoutTrial::withdraw(CaseRounds& rounds) {
  std::ranges::for_each(rounds.series, [](Series& series) { series.layouts.clear(); });
  open_ = false;
  is_void_ = true;
  is_withdrawn_ = true;
}

void LayoutTrial::end_block(CaseRounds& rounds) {
  block_rounds_ = 0;
  bool is_over = true;
  for (std::size_t index = 0; index < all_rounds_.size(); ++index) {
    Series& series = rounds.series[index];
    const std::span all(all_rounds_[index]);
    if (const auto block = all.subspan(std::exchange(block_starts_[index], all.size())); !block.empty()) {
      series.layouts.push_back(block_of(block));
      is_over &= !in_question_[index] || is_decided(series);
    }
  }
  if (purpose_ == Purpose::peek &&
      std::ranges::any_of(rounds.series, [&](const Series& series) { return looks_worse(series); })) {
    purpose_ = Purpose::screen;
  }
  if (++finished_ == layouts_to_peek && purpose_ == Purpose::peek) {
    close(rounds);
  } else if (finished_ == most_layouts_ || is_over) {
    most_layouts_ = finished_;
    close(rounds);
  } else {
    size_next_block(rounds);
  }
}

void LayoutTrial::close(CaseRounds& rounds) {
  open_ = false;
  is_void_ = finished_ < std::min(least_layouts, most_layouts_);
  std::vector<std::pair<Series*, Judgement>> verdicts;
  for (std::size_t index = 0; index < in_question_.size(); ++index) {
    Series& series = rounds.series[index];
    if (is_void_ && !series.unconfirmed_layouts.empty()) {
      series.layouts = std::exchange(series.unconfirmed_layouts, {});
      Judgement judged = judge_layouts(series, Look::last);
      judged.verdict = judged.plain ? Verdict::regressed : Verdict::inconclusive;
      verdicts.emplace_back(&series, judged);
    } else if (!is_void_ && !series.layouts.empty() &&
               (in_question_[index] || is_move(series.judgement.verdict))) {
      const Judgement judged = judge_layouts(series, Look::interim);
      if (judged.verdict == Verdict::inconclusive && hides_no_slowdown(series)) {
        series.layouts.clear();
        continue;
      }
      verdicts.emplace_back(
          &series, judged.verdict == Verdict::inconclusive ? judge_layouts(series, Look::last) : judged);
      const Verdict verdict = verdicts.back().second.verdict;
      has_seen_move_ |= purpose_ != Purpose::confirm && series.gated && is_move(verdict);
      if (purpose_ == Purpose::screen && series.gated && is_move(verdict)) {
        series.unconfirmed_layouts = series.layouts;
      }
    }
  }
  is_void_ = has_seen_move_ || (is_void_ && verdicts.empty());
  if (is_void_) {
    std::ranges::for_each(rounds.series, [](Series& series) { series.layouts.clear(); });
    return;
  }
  for (const auto& [series, judged] : verdicts) {
    series->as_built = {series->judgement.verdict, series->judgement.change, series->judgement.interval};
    series->judgement = judged;
    series->basis = Depth::layouts;
    series->overruled = false;
    series->too_close = gives_up_ && is_gain_near_threshold(*series, judged);
    series->awaits.reset();
  }
}

}  // namespace tandem
