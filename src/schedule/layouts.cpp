#include "schedule/layouts.hpp"

#include <algorithm>
#include <utility>

#include "stats/estimate.hpp"

namespace tandem {
namespace {

/// Fewer do not show how far layouts differ.
constexpr int layouts_to_clear = 8;

/// A move that is far beyond any layout's doing needs only this many.
constexpr int layouts_for_plain_move = 3;

/// A noisy case gets one more round in each block for every so many that it needed as built.
constexpr int rounds_for_larger_block = 24;
constexpr int largest_block = 8;

/// Values that never vary were not timed.
bool is_in_question(const Series& series) {
  const auto repeats = [&](const Round& round) {
    return round.old_value == series.quick.front().old_value &&
           round.new_value == series.quick.front().new_value;
  };
  const bool is_constant = series.quick.size() > 1 && std::ranges::all_of(series.quick, repeats);
  return series.gated && is_move(series.judgement.verdict) && !is_constant;
}

Round block_of(const std::vector<Round>& rounds) {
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

Judgement judge_layouts(const Series& series, Look look) {
  Rule rule = series.rule;
  rule.calm_rounds = layouts_to_clear;
  Judgement judged = judge(series.layouts, rule, look);
  if (judged.verdict != Verdict::inconclusive || std::ssize(series.layouts) < layouts_for_plain_move) {
    return judged;
  }
  // Only a slowdown is ever called plain, so a gain is looked at from the other side.
  if (series.judgement.verdict == Verdict::improved) {
    rule.better = rule.better == Better::lower ? Better::higher : Better::lower;
  }
  if (is_move(series.judgement.verdict) && judge(series.layouts, rule, Look::last).plain) {
    judged.verdict = series.judgement.verdict;
  }
  return judged;
}

}  // namespace

bool LayoutTrial::is_needed(const CaseRounds& rounds) {
  return std::ranges::any_of(rounds.series, is_in_question);
}

LayoutTrial::LayoutTrial(const CaseRounds& rounds, int most_layouts)
    : most_layouts_(most_layouts),
      block_size_(std::min(1 + rounds.quick / rounds_for_larger_block, largest_block)),
      // A move that only long samples showed needs long samples here too.
      kind_(std::ranges::any_of(rounds.series, [](const Series& s) { return s.gated && s.overruled; })
                ? RoundKind::dispute
                : RoundKind::confirmation),
      block_(rounds.series.size()) {}

int LayoutTrial::rounds_left() const { return block_size_ * std::max(2 * layouts_to_clear - finished_, 1); }

void LayoutTrial::take(CaseRounds& rounds, int layout, Sightings sightings, const Order& live,
                       const Order& order) {
  if (std::exchange(layout_, layout) != layout && block_rounds_ > 0) {
    end_block(rounds);
  }
  if (!open_) {
    return;
  }
  ++rounds_taken_;
  for (std::size_t index = 0; index < block_.size(); ++index) {
    const Series& series = rounds.series[index];
    const auto place = static_cast<std::size_t>(std::ranges::find(live, series.side) - live.begin());
    const auto before = value_of(sightings[0]->observation, series.metric.name);
    const auto after = value_of(sightings[place]->observation, series.metric.name);
    if (before && after) {
      block_[index].push_back({*before, *after, runs_before(order, 0, series.side)});
    }
  }
  if (++block_rounds_ == block_size_) {
    end_block(rounds);
  }
}

void LayoutTrial::end_block(CaseRounds& rounds) {
  block_rounds_ = 0;
  bool is_decided = true;
  for (std::size_t index = 0; index < block_.size(); ++index) {
    Series& series = rounds.series[index];
    if (!block_[index].empty()) {
      series.layouts.push_back(block_of(std::exchange(block_[index], {})));
      is_decided &=
          !is_in_question(series) || judge_layouts(series, Look::interim).verdict != Verdict::inconclusive;
    }
  }
  if (++finished_ == most_layouts_ || is_decided) {
    most_layouts_ = finished_;
    close(rounds);
  }
}

bool LayoutTrial::close(CaseRounds& rounds) {
  open_ = false;
  if (finished_ < std::min(least_layouts, most_layouts_)) {
    return true;
  }
  for (Series& series : rounds.series) {
    if (series.layouts.empty() || !is_move(series.judgement.verdict)) {
      continue;
    }
    Judgement judged = judge_layouts(series, Look::interim);
    judged = judged.verdict == Verdict::inconclusive ? judge_layouts(series, Look::last) : judged;
    series.as_built = {series.judgement.verdict, series.judgement.change, series.judgement.interval};
    series.judgement = judged;
    series.basis = Depth::layouts;
    series.overruled = false;
    series.awaits.reset();
  }
  return false;
}

}  // namespace tandem
