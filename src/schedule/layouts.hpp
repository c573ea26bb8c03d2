#pragma once

#include "sampling/activity.hpp"
#include "sampling/series.hpp"

namespace tandem {

/// Finds out whether what two commits showed as built survives when both are linked in other ways. The rounds
/// of one layout are a block, and the block is the unit of the interval. It works on the series of one case,
/// which have been judged as built.
class LayoutTrial {
 public:
  enum class Purpose {
    confirm,  ///< A gate has moved. The rounds are thorough, and have the last word.
    screen,  ///< A layout may hide a move, or fake a gain. The rounds are quick, and can only clear the case.
    glance,  ///< Likewise, but the case meets no change, so under half the threshold is enough.
    peek,    ///< Nothing has shifted, which may itself be luck. It becomes a screen if a layout looks worse.
  };

  /// Whether a gate has moved in a way that the place of the code could explain.
  static bool has_move(const CaseRounds& rounds);

  /// Whether a gate is or may well be worse, which quick rounds cannot dismiss. A gain that is only luck
  /// fails nothing, so they may dismiss that.
  static bool may_have_regressed(const CaseRounds& rounds);

  /// Whether luck may be hiding a move. `others_moved` says that some other case has moved.
  static bool may_hide_move(const CaseRounds& rounds, bool others_moved);

  /// Whether a case that is still open is sure to need layouts, and has had the rounds that they cannot
  /// replace.
  static bool is_due(const CaseRounds& rounds, const Terms& terms, bool others_moved);

  /// Whether any gate was timed, and so could depend on the layout.
  static bool has_timed_gate(const CaseRounds& rounds);

  /// So many of the rounds that see an occasional slow run can be left to a peek or a screen.
  static constexpr int most_owed = 8;

  /// `owed` is how many the case has left to it.
  LayoutTrial(const CaseRounds& rounds, Purpose purpose, int limit, const Terms& terms, int owed);

  Purpose purpose() const { return purpose_; }

  /// Whether it has ended without the last word, and left the series as they were.
  bool is_void() const { return is_void_; }

  /// Whether it is void because its quick rounds showed a move.
  bool has_seen_move() const { return has_seen_move_; }

  /// Whether it has yet to take the rounds owed, and find no slow run in them.
  bool is_in_debt() const { return owed_ > 0 && !has_seen_move_; }

  /// Ends it as void, because a round that was owed went wrong or was slow.
  void withdraw(CaseRounds& rounds);
  bool is_withdrawn() const { return is_withdrawn_; }

  /// Whether it has ended as a glance should, with every gate unchanged or near enough.
  bool has_cleared(const CaseRounds& rounds) const;

  bool is_open() const { return open_; }

  /// Of the next round: its layout, its kind, and how many have gone before it.
  int layout() const { return layout_ + (block_rounds_ == 0 ? 1 : 0); }
  RoundKind kind() const { return kind_; }
  int rounds_taken() const { return rounds_taken_; }

  int rounds_left_in_block() const { return block_size_ - block_rounds_; }

  /// Roughly how many more rounds it needs.
  int rounds_left() const { return block_size_ * blocks_left_ - block_rounds_; }

  /// Takes a round of the `live` sides, in the layout that it asked for or a later one. Once it is no longer
  /// open, the series have their last verdicts.
  void take(CaseRounds& rounds, int layout, Sightings sightings, const Order& live, const Order& order);

  /// Ends it early. With enough layouts they are judged, and otherwise it is void.
  void close(CaseRounds& rounds);

 private:
  void size_next_block(const CaseRounds& rounds);
  int blocks_left(const CaseRounds& rounds) const;
  bool looks_worse(const Series& series) const;
  void settle_debt(CaseRounds& rounds);
  void end_block(CaseRounds& rounds);
  Rule rule_for(const Series& series) const;
  bool hides_no_slowdown(const Series& series) const;
  Judgement judge_layouts(const Series& series, Look look) const;
  bool is_decided(const Series& series) const;

  Purpose purpose_;
  double dilution_;                ///< Of quick rounds.
  bool gives_up_;                  ///< On a gain that lies near the threshold.
  std::vector<bool> in_question_;  ///< By series.
  int most_layouts_;
  int owed_;  ///< 0 once they have been taken, and held no slow run.
  int block_size_ = 1;
  int blocks_left_ = 1;  ///< A guess, which counts the open one.
  RoundKind kind_;
  int finished_ = 0;
  int layout_ = 0;  ///< Of the last round.
  int block_rounds_ = 0;
  int rounds_taken_ = 0;
  std::vector<std::size_t> block_starts_;  ///< By series: where the open block begins among all its rounds.
  std::vector<std::vector<Round>> all_rounds_;  ///< By series.
  bool open_ = true;
  bool is_void_ = false;
  bool is_withdrawn_ = false;
  bool has_seen_move_ = false;
};

}  // namespace tandem
