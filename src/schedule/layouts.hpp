#pragma once

#include "sampling/activity.hpp"
#include "sampling/series.hpp"

namespace tandem {

/// Finds out whether a move between two commits survives when both are linked in other ways. The rounds of
/// one layout are a block, and the block is the unit of the interval. It works on the series of one case,
/// which have been judged as built.
class LayoutTrial {
 public:
  /// Whether a gate has moved in a way that the place of the code could explain.
  static bool is_needed(const CaseRounds& rounds);

  LayoutTrial(const CaseRounds& rounds, int most_layouts);

  bool is_open() const { return open_; }

  /// Of the next round: its layout, its kind, and how many have gone before it.
  int layout() const { return layout_ + (block_rounds_ == 0 ? 1 : 0); }
  RoundKind kind() const { return kind_; }
  int rounds_taken() const { return rounds_taken_; }

  /// Roughly how many more rounds it needs.
  int rounds_left() const;

  /// Takes a round of the `live` sides, in the layout that it asked for or a later one. Once it is no longer
  /// open, the series have their last verdicts.
  void take(CaseRounds& rounds, int layout, Sightings sightings, const Order& live, const Order& order);

  /// Ends it early. With enough layouts they are judged, and otherwise the verdicts as built stand.
  /// Returns whether they stand.
  bool close(CaseRounds& rounds);

 private:
  void end_block(CaseRounds& rounds);

  int most_layouts_;
  int block_size_;
  RoundKind kind_;
  int finished_ = 0;
  int layout_ = 0;  ///< Of the last round.
  int block_rounds_ = 0;
  int rounds_taken_ = 0;
  std::vector<std::vector<Round>> block_;  ///< By series.
  bool open_ = true;
};

}  // namespace tandem
