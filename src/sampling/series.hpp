#pragma once

#include <vector>

#include "sampling/judge.hpp"

namespace tandem {

/// No case gets more rounds even with budget left, which bounds memory and the size of results.
inline constexpr int most_rounds = 10000;

/// Quick rounds (short samples, or both sides on one core) are precise for their cost, but can miss or invent
/// a change. Thorough rounds (long samples, or turns) measure what users see, and check the quick verdict.
/// Layouts are blocks of thorough rounds, each on programs that were linked another way.
enum class Depth { quick, thorough, layouts };

/// What a round is for. All but the first are thorough.
enum class RoundKind {
  quick,
  check,         ///< Is there more to the case than quick rounds see?
  confirmation,  ///< Does it still move when it runs alone, and by how much?
  dispute,       ///< It moved in quick rounds and not in the check, so it runs alone and at full length.
};

/// The rounds of one metric, for one side against the first.
struct Series {
  Metric metric;
  std::size_t side = 1;
  bool gated = false;
  Rule rule;
  std::optional<Round> warm_up;  ///< From the survey.
  std::vector<Round> quick;
  std::vector<Round> thorough;
  std::vector<Round> layouts;  ///< One for each block.
  /// Blocks of quick rounds that showed a move. They count only if no thorough ones can be had.
  std::vector<Round> unconfirmed_layouts;

  int relinked_rounds = 0;  ///< Quick ones in other layouts, which helped to look for slow runs.

  Judgement judgement;
  std::optional<AsBuilt> as_built;  ///< What it was before the layouts were judged.
  Depth basis = Depth::quick;       ///< The rounds that the judgement's figures come from.
  bool overruled = false;           ///< Thorough rounds reached a verdict that quick ones did not.
  bool too_close = false;           ///< See Terms::gives_up.
  std::optional<RoundKind> awaits;  ///< Quick rounds have a verdict that needs more of these to stand.

  const std::vector<Round>& rounds() const {
    return basis == Depth::quick ? quick : basis == Depth::thorough ? thorough : layouts;
  }
};

/// What it takes for the verdict of a case's quick rounds to stand.
struct Terms {
  int checks = 0;              ///< Thorough rounds, for any verdict.
  int confirmations = 0;       ///< Thorough rounds, if the case moved.
  int most_confirmations = 0;  ///< They go on up to this many while the size of a slowdown is unsure.
  double dilution = 1;         ///< See Rule.
  int calm_rounds = rounds_to_see_slow_runs;  ///< See Rule.
  bool gives_up = false;  ///< A change that is known closely and lies at the threshold is left undecided.
};

/// All the rounds of one case.
struct CaseRounds {
  std::vector<Series> series;
  int quick = 0;
  int thorough = 0;
};

/// Judges the series by both kinds of rounds.
void assess(Series& series, const CaseRounds& owner, const Terms& terms, Look look);

/// Judges the gates, and says which kind of round the case needs next; absent if it needs none. With `fixed`
/// it gets exactly that many quick rounds.
std::optional<RoundKind> next_round(CaseRounds& rounds, const Terms& terms, std::optional<int> fixed);

/// Whether the case has grown enough to be judged again. Judging sorts the rounds, so a long series is judged
/// at every few percent of growth.
bool is_worth_judging(const CaseRounds& rounds);

/// Whether the change so far is within so many thresholds, however unsure it is.
bool looks_unchanged(const Series& series, double thresholds = 1);

/// Whether it is `unchanged`, without an interval that says so, if its case meets no change.
bool passes_brief_look(const Series& series);

/// Whether thorough rounds show a loss well beyond that of quick ones, as a rare cost does.
bool shows_more_when_thorough(const Series& series);

/// Whether a gate's quick rounds take far longer in total than most of them suggest.
bool shows_slow_runs(const Series& series);

/// Judges every series for the last time. A verdict that stopped its case keeps the look that gave it.
void conclude(CaseRounds& rounds, const Terms& terms, bool stopped_by_verdict, bool fixed);

}  // namespace tandem
