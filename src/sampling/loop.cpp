#include "sampling/loop.hpp"

#include <algorithm>

namespace tandem {
namespace {

using Need = std::optional<Depth>;

/// A metric that stopped arriving, such as a counter that turned NaN, must not hold its case open.
bool is_awaited(const Series& series, const Case& owner) {
  return series.gated && 2 * std::ssize(series.quick) + rounds_to_see_slow_runs >= owner.quick_rounds;
}

Need fixed_need(Case& c, int rounds) {
  if (c.quick_rounds < rounds) {
    return Depth::quick;
  }
  for (auto& series : c.series) {
    Series trial = series;
    trial.thorough.resize(std::min<std::size_t>(trial.thorough.size(), least_rounds - 1));
    assess(trial, c, Look::only);
    // A check that still disagrees after a few rounds is replaced by a full series of its own.
    if (trial.unconfirmed && c.thorough_rounds < rounds) {
      return Depth::thorough;
    }
  }
  return std::nullopt;
}

Need adaptive_need(Case& c) {
  bool open = false;
  bool gated = false;
  bool unconfirmed = false;
  for (auto& series : c.series) {
    if (is_awaited(series, c)) {
      assess(series, c, Look::interim);
      gated = true;
      open |= series.judgement.verdict == Verdict::inconclusive;
      unconfirmed |= series.unconfirmed;
    }
  }
  if (gated ? !open : c.quick_rounds >= least_rounds) {
    return std::nullopt;
  }
  // Diluted rounds may never decide, and a quick verdict may be a passing fluke: neither kind is left behind.
  const bool diluted =
      c.checks > 0 && c.dilution > 1.2 && c.quick_rounds > rounds_to_see_slow_runs + 2 * c.thorough_rounds;
  const bool quick_due =
      c.thorough_rounds > c.checks && c.quick_rounds < std::min(least_rounds + 2 * c.thorough_rounds, 40);
  return (unconfirmed || diluted) && !quick_due ? Depth::thorough : Depth::quick;
}

/// Judging sorts the rounds, so a long series is judged at every few percent of growth.
bool is_worth_judging(const Case& c) {
  const int rounds = c.quick_rounds + c.thorough_rounds;
  return rounds % (1 + rounds / 64) == 0;
}

class Loop {
 public:
  Loop(Sampler& sampler, std::span<Case> cases, const LoopSettings& settings)
      : sampler_(sampler), cases_(cases), settings_(settings), needs_(cases.size(), Depth::quick) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      update_need(i);
    }
  }

  void run() {
    Orders quick_orders(settings_.sides, settings_.seed);
    Orders thorough_orders(settings_.sides, ~settings_.seed);
    for (int sweep = 1;; ++sweep) {
      const auto undecided =
          needs_.size() - static_cast<std::size_t>(std::count(needs_.begin(), needs_.end(), std::nullopt));
      if (settings_.on_sweep) {
        settings_.on_sweep(undecided, sweep);
      }
      if (undecided == 0 || !take(Depth::quick, quick_orders) || !take(Depth::thorough, thorough_orders)) {
        return;
      }
    }
  }

  /// A verdict that stopped its case keeps the stricter look that gave it.
  void conclude() {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      for (auto& series : cases_[i].series) {
        if (settings_.rounds || needs_[i] || series.judgement.verdict == Verdict::inconclusive) {
          assess(series, cases_[i], settings_.rounds ? Look::only : Look::last);
        }
      }
    }
  }

 private:
  void update_need(std::size_t i) {
    Case& c = cases_[i];
    const bool capped = !settings_.rounds && c.quick_rounds + c.thorough_rounds >= most_rounds;
    if (c.closed || c.out_of_time || capped) {
      needs_[i] = std::nullopt;
    } else if (settings_.rounds) {
      needs_[i] = fixed_need(c, *settings_.rounds);

    } else if (is_worth_judging(c)) {
      needs_[i] = adaptive_need(c);
    }
  }

  /// Once each case has its first rounds, time is shared evenly, so that a slow case that cannot be decided
  /// does not use up the budget of quick ones that can.
  std::vector<std::size_t> due(Depth depth) const {
    Seconds least_spent = Seconds::max();
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      least_spent = needs_[i] ? std::min(least_spent, cases_[i].spent) : least_spent;
    }
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (needs_[i] == depth && (settings_.rounds || cases_[i].quick_rounds < rounds_to_see_slow_runs ||
                                 cases_[i].spent <= 4 * least_spent)) {
        chosen.push_back(i);
      }
    }
    return chosen;
  }

  bool take(Depth depth, Orders& orders) {
    const auto chosen = due(depth);
    if (chosen.empty()) {
      return true;
    }
    const bool in_budget = sampler_.take(chosen, orders.next(), depth);
    for (const std::size_t i : chosen) {
      update_need(i);
    }
    return in_budget;
  }

  Sampler& sampler_;
  std::span<Case> cases_;
  const LoopSettings& settings_;
  std::vector<Need> needs_;
};

}  // namespace

void sample_until_decided(Sampler& sampler, std::span<Case> cases, const LoopSettings& settings) {
  Loop loop(sampler, cases, settings);
  try {
    loop.run();
  } catch (...) {
    loop.conclude();
    throw;
  }
  loop.conclude();
}

}  // namespace tandem
