// How a case goes from its rounds as built to a trial over layouts, and back.
#include "schedule/track.hpp"

namespace tandem {
namespace {

constexpr int most_lost_layout_rounds = 4;

}  // namespace

/// Even if it has not moved.
bool Track::may_need_layouts() const {
  const bool can_link = !given_.policy.rounds && given_.why_no_layouts.empty();
  return can_link && !subject_.meets_no_change() && !given_.has_same_code;
}

/// A case that is `unchanged` but for the rounds that see a slow run takes the last of them in other layouts,
/// which it needs anyway. Returns whether it has begun those.
bool Track::leave_calm_rounds_to_layouts(const Terms& now) {
  const int owed = now.calm_rounds - rounds_.quick;
  if (!in_lockstep_ || !may_need_layouts() || given_.layouts < LayoutTrial::most_owed || stays_as_built_ ||
      has_owed_ || now.calm_rounds != rounds_to_see_slow_runs || owed <= 0 || owed > LayoutTrial::most_owed ||
      (dependence_ && dependence_->probe()) || !LayoutTrial::has_timed_gate(rounds_)) {
    return false;
  }
  Terms sooner = now;
  sooner.calm_rounds = rounds_.quick;
  const auto is_open = [](const Series& series) {
    return series.gated && (series.judgement.verdict != Verdict::unchanged || series.basis != Depth::quick);
  };
  if (next_round(rounds_, sooner, std::nullopt) || std::ranges::any_of(rounds_.series, is_open)) {
    return false;
  }
  has_owed_ = true;
  owed_rounds_ = owed;
  next_.reset();
  consider_layouts(sooner);
  return true;
}

/// Goes on to other layouts if the case needs them. Once that is sure, more rounds as built are of no use.
void Track::consider_layouts(const Terms& now) {
  const bool may_hide_move = may_need_layouts();
  if (given_.layouts == 0 || stays_as_built_ ||
      (next_ && !(may_hide_move && LayoutTrial::is_due(rounds_, now, given_.has_moves)))) {
    return;
  }
  left_early_ = next_.has_value();
  conclude(rounds_, now, true, given_.policy.rounds.has_value());
  if (LayoutTrial::may_have_regressed(rounds_)) {
    begin_layouts(LayoutTrial::Purpose::confirm);
  } else if (left_early_ || LayoutTrial::has_move(rounds_) ||
             (may_hide_move && LayoutTrial::may_hide_move(rounds_, given_.has_moves))) {
    begin_layouts(LayoutTrial::Purpose::screen);
  } else if (may_hide_move && LayoutTrial::has_timed_gate(rounds_) &&
             !(dependence_ && dependence_->probe())) {
    begin_layouts(LayoutTrial::Purpose::peek);
  }
}

void Track::reconsider() {
  if (layouts_ && layouts_->purpose() == LayoutTrial::Purpose::peek && may_need_layouts()) {
    layouts_->close(rounds_);
    layouts_.reset();
    next_.reset();
    ++epoch_;
  }
  if (pacing_ && !next_ && !layouts_ && !out_of_time_ && !subject_.live_sides().empty()) {
    consider_layouts(terms());
  }
}

void Track::begin_layouts(LayoutTrial::Purpose purpose) {
  layouts_.emplace(rounds_, purpose, given_.layouts, terms(),
                   purpose == LayoutTrial::Purpose::confirm ? 0 : owed_rounds_);
  next_ = layouts_->kind();
  rounds_left_ = layouts_->rounds_left();
  ++epoch_;
  if (!given_.why_no_layouts.empty()) {
    give_up_layouts(given_.why_no_layouts);
  }
}

void Track::end_layouts() {
  next_.reset();
  const bool is_glance = layouts_->purpose() == LayoutTrial::Purpose::glance;
  if (is_glance && !layouts_->has_cleared(rounds_)) {
    subject_.count_as_touched();
  }
  if (layouts_->has_seen_move() && !is_glance) {
    begin_layouts(LayoutTrial::Purpose::confirm);
  } else if (layouts_->is_void() && (is_glance || left_early_ || layouts_->is_in_debt())) {
    stays_as_built_ = left_early_ && !is_glance;
    owed_rounds_ = 0;
    is_erratic_ |= layouts_->is_withdrawn();
    for (Series& series : rounds_.series) {
      series.judgement = {};  // those that are no gates would keep it
    }
    layouts_.reset();
    ++epoch_;
    plan_next_round();
  }
}

void Track::take_layout_round(const Wish& wished, Taken& taken, const Batch& batch) {
  std::vector<SideState> states(subject_.sides.size());
  const auto sightings = sight(taken, states);
  if (sightings.size() < subject_.live_sides().size() && layouts_->is_in_debt()) {
    lose_layout_round();
    return;
  }
  if (sightings.size() < subject_.live_sides().size()) {
    give_up_layouts("it failed once it was linked again");
    return;
  }
  if (pacing_->observe(sightings, wished.kind, wished.pace).action != Decision::Action::discard) {
    lost_layout_rounds_ = 0;
    layouts_->take(rounds_, batch.pace.layout, sightings, subject_.live_sides(), batch.sides);
  }
  rounds_left_ = layouts_->rounds_left();
  if (!layouts_->is_open()) {
    end_layouts();
  }
}

void Track::give_up_layouts(const std::string& reason) {
  if (!is_trying_layouts()) {
    return;
  }
  layouts_->close(rounds_);
  // A glance that comes to nothing is followed by the usual rounds, which speak for themselves.
  if (!layouts_->is_void()) {
    note_once(found_.notes, "it got no more layouts, because " + reason);
  } else if (layouts_->purpose() != LayoutTrial::Purpose::glance && !layouts_->has_seen_move()) {
    note_once(found_.notes, "it was judged as built, because " + reason);
  }
  end_layouts();
}

/// A crash or a wait may be the case's own, which only rounds as built can tell.
void Track::lose_layout_round() {
  if (layouts_->is_in_debt()) {
    layouts_->withdraw(rounds_);
    end_layouts();
  } else if (++lost_layout_rounds_ > most_lost_layout_rounds) {
    give_up_layouts("its rounds failed once it was linked again");
  }
}

/// The end of one trial may begin another.
void Track::abandon_layouts() {
  while (is_trying_layouts()) {
    give_up_layouts("measuring ended first");
  }
}

}  // namespace tandem
