#pragma once

#include "model/progress.hpp"
#include "sampling/findings.hpp"
#include "sampling/gating.hpp"
#include "schedule/dependence.hpp"
#include "schedule/layouts.hpp"
#include "schedule/pacing.hpp"

namespace tandem {

/// The round that a case asks for.
struct Wish {
  RoundKind kind = RoundKind::quick;
  bool is_probe = false;  ///< It tells how to measure the case, and is no sample.
  Pace pace;
  int epoch = 0;  ///< A round that was asked for before the case last started again is of no use.
};

/// One case on its way to a verdict: its rounds, its pace, and what it has cost.
class Track {
 public:
  /// The circumstances and the gating must outlive the track.
  Track(Case subject, const Circumstances& given, const Gating& gating);

  const Case& subject() const { return subject_; }

  /// Absent once the case needs no more rounds.
  std::optional<Wish> wish() const;

  bool still_wants(const Wish& wished) const { return wished.epoch == epoch_ && wish(); }

  /// Whether it is likely to need more rounds like this one than so many.
  bool wants_more_than(int rounds, const Wish& like) const {
    if (layouts_) {
      return like.pace.layout == layouts_->layout() && layouts_->rounds_left_in_block() > rounds;
    }
    return like.kind == RoundKind::quick && next_ == RoundKind::quick && rounds_left_ > rounds;
  }

  /// How many rounds like the one it wishes for it has had.
  int rounds_like_wish() const;

  /// What one such round is likely to cost, for all sides and without start-up.
  Seconds cost() const;

  Seconds quick_cost() const { return quick_cost_; }
  Seconds time_left() const;
  bool looks_worse() const { return looks_worse_; }
  bool fails_the_run() const;

  /// By the gate that stands out most. Absent if it has ended and only its rows can tell its verdict.
  std::optional<Standing> standing() const;

  /// In thresholds, by the gate that shifted most. Absent unless the survey could serve as its brief look.
  std::optional<double> shift_in_survey();
  void take_survey_as_look();

  /// Takes a round that was made as wished, in this batch.
  void take(const Wish& wished, Taken& taken, const Batch& batch);

  /// The case made this trouble. The outcomes are those of its launch.
  void suffer(Trouble trouble, Taken& taken);

  /// A launch of the programs as built failed, and no one case of it could be found to blame.
  void blame(Taken& taken);

  /// Another round does not fit in the budget, but a failure in the last attempt counts.
  void run_out_of_time(Taken& taken);

  void take_turns(const std::string& reason, bool bare = false);
  /// Ends its trial over layouts, if one is under way. The reason completes "it was judged as built,
  /// because".
  void give_up_layouts(const std::string& reason);

  /// Whether it has gone on to other layouts because it moved.
  bool has_moved_as_built() const { return layouts_ && layouts_->purpose() == LayoutTrial::Purpose::confirm; }

  /// Asks again whether it needs layouts, if it was decided without.
  void reconsider();

  void charge(Seconds time) {
    found_.spent += time;
    recent_cost_ = (recent_cost_ + time) / 2;
  }

  /// Judges what there is. The track is of no further use.
  std::pair<Case, CaseFindings> finish();

 private:
  void start(const std::string& obstacle, bool bare);
  std::vector<Sighting*> first_sightings();
  std::vector<Sighting*> sight(Taken& taken, std::vector<SideState>& states) const;
  void start_from(Sightings sightings);
  std::vector<SideState> failures_in(Taken& taken) const;
  bool keep_failures(Taken& taken);
  void adopt_failures(const std::vector<SideState>& states);
  void take_probe(Taken& taken);
  void record(CaseRounds& into, Sightings sightings, const Order& order, Depth depth) const;
  CaseRounds rounds_of_survey();
  void follow(const Decision& decision);
  bool is_trying_layouts() const { return layouts_ && layouts_->is_open(); }
  void take_layout_round(const Wish& wished, Taken& taken, const Batch& batch);
  bool may_need_layouts() const;
  bool leave_calm_rounds_to_layouts(const Terms& now);
  void consider_layouts(const Terms& now);
  void begin_layouts(LayoutTrial::Purpose purpose);
  void end_layouts();
  void lose_layout_round();
  void abandon_layouts();
  Seconds cost_at(const Pace& pace) const;
  const Series* main_gate() const;
  bool has_had_brief_look() const;
  bool plan_first_look();
  void plan_next_round();
  Terms terms() const;

  Case subject_;
  const Circumstances& given_;
  const Gating& gating_;
  std::unique_ptr<Pacing> pacing_;  ///< Null if there never was anything to measure.
  std::optional<Dependence> dependence_;
  std::optional<LayoutTrial> layouts_;
  int lost_layout_rounds_ = 0;            ///< In a row.
  std::vector<SideState> doubted_;        ///< The sides after a failure that the dependence may yet explain.
  std::vector<SideState> first_failure_;  ///< The same, after one in lockstep before any round there.
  CaseRounds rounds_;
  CaseFindings found_;
  std::optional<RoundKind> next_;
  Seconds quick_cost_{};
  Seconds recent_cost_{};  ///< Of a round. Noise makes rounds longer as they go on.
  double rounds_left_ = rounds_to_see_slow_runs;
  int owed_rounds_ = 0;  ///< Left to its layouts.
  int epoch_ = 0;
  int failures_in_a_row_ = 0;  ///< Of the first side.
  int struck_in_ = -1;         ///< The epoch in which it last waited or strayed.
  bool is_erratic_ = false;    ///< It did so in only some rounds, or had odd ones at another pace or layout.
  bool must_be_vetted_ = false;  ///< Its survey waited, and only a run alone tells whether this case did.
  bool in_lockstep_ = false;
  bool is_trusted_ = false;      ///< It has had a round in lockstep, so the agent is not what breaks it.
  bool has_surprised_ = false;   ///< It meets no change, and its first rounds did not bear that out.
  bool left_early_ = false;      ///< It went on to other layouts before it had a verdict as built.
  bool stays_as_built_ = false;  ///< It did so, and they came to nothing.
  bool has_owed_ = false;        ///< It leaves rounds to its layouts only once.
  bool looks_worse_ = false;
  bool out_of_time_ = false;
};

}  // namespace tandem
