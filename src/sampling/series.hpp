#pragma once

#include <vector>

#include "sampling/judge.hpp"

namespace tandem {

/// Quick rounds (short samples, or both sides on one core) are precise for their cost, but can miss or invent
/// a change. Thorough rounds (long samples, or turns) measure what users see, and check the quick verdict.
enum class Depth { quick, thorough };

/// The rounds of one metric, for one side against the first.
struct Series {
  Metric metric;
  std::size_t side = 1;
  bool gated = false;
  Rule rule;
  std::vector<Round> quick;
  std::vector<Round> thorough;

  Judgement judgement;
  Depth basis = Depth::quick;  ///< The rounds that the judgement rests on.
  bool unconfirmed = false;    ///< Quick rounds have a verdict that thorough ones do not yet support.

  const std::vector<Round>& rounds() const { return basis == Depth::quick ? quick : thorough; }
};

/// What the loop knows about one case. A sampler fills it in.
struct Case {
  std::vector<Series> series;
  int quick_rounds = 0;
  int thorough_rounds = 0;
  int checks = 0;       ///< Thorough rounds needed before a quick verdict stands.
  double dilution = 1;  ///< Of quick rounds; see Rule::dilution.
  Seconds spent{};
  bool closed = false;       ///< Nothing is left to measure, as after a crash.
  bool out_of_time = false;  ///< Another round of it does not fit in the budget.

  /// Forgets all rounds, because those to come are not comparable with them.
  void restart();
};

/// Judges the series by both kinds of rounds.
void assess(Series& series, const Case& owner, Look look);

}  // namespace tandem
