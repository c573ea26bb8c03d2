#include "schedule/track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace tandem {
namespace {

/// Beyond this, a first run is too dear to throw away as a warm-up, and too long to need one.
constexpr Seconds longest_warm_up{5};

/// A case that meets no change gets this many rounds, or one if that is dear, or in lockstep and calm.
constexpr int brief_rounds = 3;
constexpr Seconds dear_round{1};

/// The first side is only the yardstick, so it gets another try after this many failures in a row.
constexpr int most_forgiven_failures = 2;

bool has_failed(const SideState& side) { return side.presence == Presence::failed; }

}  // namespace

Track::Track(Case subject, const Circumstances& given, const Gating& gating)
    : subject_(std::move(subject)), given_(given), gating_(gating), quick_cost_(subject_.first_cost()) {
  const auto first = first_sightings();
  if (first.empty()) {
    return;
  }
  if (given.traits.selects && given.traits.short_samples && given.traits.clocking != Clocking::unknown &&
      subject_.place > 0) {
    dependence_.emplace(first, subject_.place, subject_.deferred && subject_.follows_change,
                        given.starts_cheaply() ? 1 : 2);
  }
  found_.after_predecessors = given.policy.together;
  must_be_vetted_ = given.traits.selects && given.why_no_lockstep.empty() && !first[0]->alone &&
                    may_hide_waits(given, first);
  start(given.traits.measures_process ? "" : obstacle_to_lockstep(given, first), false);
  const bool is_long =
      std::ranges::any_of(first, [](const Sighting* s) { return s->cost > longest_warm_up; });
  if (is_long && !given.solo && pacing_->pace(RoundKind::quick).schedule == Schedule::turns) {
    record(rounds_, first, subject_.live_sides(), Depth::quick);
    for (Series& series : rounds_.series) {
      series.warm_up.reset();
    }
  }
  plan_next_round();
}

std::vector<Sighting*> Track::first_sightings() {
  std::vector<Sighting*> first;
  for (const std::size_t side : subject_.live_sides()) {
    if (!subject_.sides[side].first) {
      return {};
    }
    first.push_back(&*subject_.sides[side].first);
  }
  return first;
}

void Track::start(const std::string& obstacle, bool bare) {
  const auto first = first_sightings();
  in_lockstep_ = !given_.traits.measures_process && obstacle.empty();
  if (given_.traits.measures_process) {
    pacing_ = pace_process(given_, first);
  } else if (in_lockstep_) {
    // Steering stops at the first case that cannot be steered, which here may be any of the others.
    pacing_ = pace_in_lockstep(given_, first, !found_.after_predecessors);
  } else {
    pacing_ = pace_in_turns(given_, first, obstacle, bare);
  }
  follow({Decision::Action::restart});
}

std::optional<Wish> Track::wish() const {
  if (!pacing_ || out_of_time_ || subject_.live_sides().empty()) {
    return std::nullopt;
  }
  const auto probe = dependence_ && !layouts_ ? dependence_->probe() : std::nullopt;
  const auto stretch = dependence_ ? dependence_->stretch() : std::nullopt;
  if (const auto company = must_be_vetted_ ? Company::none : probe) {
    const auto longer = dependence_ ? dependence_->sample_time() : std::nullopt;
    return Wish{.is_probe = true,
                .pace = {.company = *company,
                         .stretch = stretch,
                         .only_untouched = dependence_ && dependence_->only_untouched(),
                         .sample_time = longer.value_or(given_.survey_sample_time)},
                .epoch = epoch_};
  }
  if (!next_) {
    return std::nullopt;
  }
  Wish wish{.kind = *next_, .pace = pacing_->pace(*next_), .epoch = epoch_};
  wish.pace.layout = is_trying_layouts() ? layouts_->layout() : 0;
  if (!given_.traits.selects) {
    wish.pace.company = Company::any;
  } else if (found_.after_predecessors) {
    wish.pace.company = Company::predecessors;
    wish.pace.stretch = stretch;
    wish.pace.iterations.reset();  // the others would have to run as many
  }
  return wish;
}

int Track::rounds_like_wish() const {
  return layouts_ ? layouts_->rounds_taken() : next_ == RoundKind::quick ? rounds_.quick : rounds_.thorough;
}

Seconds Track::cost() const {
  const auto wished = wish();
  return wished ? cost_at(wished->pace) : quick_cost_;
}

Seconds Track::cost_at(const Pace& pace) const {
  const auto sides = static_cast<double>(subject_.live_sides().size());
  return std::max(quick_cost_, 1.7 * sides * pace.sample_time.value_or(Seconds(0)));
}

bool Track::fails_the_run() const {
  return !wish() && std::ranges::any_of(rounds_.series, [&](const Series& series) {
    return gating_.fails(given_.benchmark, subject_, series);
  });
}

/// The case's measurements on the sides that are still live after this round.
std::vector<Sighting*> Track::sight(Taken& taken, std::vector<SideState>& states) const {
  std::vector<Sighting*> sightings;
  for (const std::size_t side : subject_.live_sides()) {
    if (Sighting* sighting = check_presence(subject_, states[side], taken.outcomes[side])) {
      sightings.push_back(sighting);
    }
  }
  return sightings;
}

void Track::adopt_failures(const std::vector<SideState>& states) {
  for (const std::size_t side : subject_.live_sides()) {
    if (side >= states.size() || !has_failed(states[side])) {
      continue;
    }
    if (side == 0 && ++failures_in_a_row_ <= most_forgiven_failures) {
      note_once(found_.notes, "a round was taken again, because the old side " + states[side].why.message);
    } else {
      SideState& state = subject_.sides[side];
      state.presence = Presence::failed;
      state.why = states[side].why;
      state.why.message =
          fmt::format("in round {} {}", rounds_.quick + rounds_.thorough + 1, state.why.message);
      std::erase_if(rounds_.series, [&](const Series& series) { return series.side == side; });
    }
  }
}

/// The sides as this round would leave them; empty if none failed. Of an unfinished round, only what a side
/// itself did wrong counts: it may have stopped for another's sake.
std::vector<SideState> Track::failures_in(Taken& taken) const {
  std::vector<SideState> states = subject_.sides;
  bool failed = false;
  for (const std::size_t side : subject_.live_sides()) {
    Outcome& outcome = taken.outcomes[side];
    if (outcome.failure_of(subject_.selector) != nullptr || outcome.find(subject_.name) != nullptr ||
        (!taken.trouble && !taken.out_of_time)) {
      failed |= check_presence(subject_, states[side], outcome) == nullptr;
    }
  }
  return failed ? states : std::vector<SideState>();
}

/// Returns whether the case failed on any side.
bool Track::keep_failures(Taken& taken) {
  std::vector<SideState> states = failures_in(taken);
  const bool failed = !states.empty();
  const bool took_long = taken.out_of_time || std::ranges::any_of(taken.outcomes, &Outcome::timed_out);
  if (failed && !took_long && dependence_ && dependence_->may_explain_failure()) {
    doubted_ = std::move(states);
    ++epoch_;
  } else {
    adopt_failures(states);
  }
  return failed;
}

void Track::take(const Wish& wished, Taken& taken, const Batch& batch) {
  if (wished.is_probe) {
    take_probe(taken);
    return;
  }
  if (is_trying_layouts()) {
    take_layout_round(wished, taken, batch);
    return;
  }
  std::vector<SideState> states(subject_.sides.size());
  const auto sightings = sight(taken, states);
  if (sightings.size() < subject_.live_sides().size()) {
    keep_failures(taken);
    return;
  }
  const Depth depth = wished.kind == RoundKind::quick ? Depth::quick : Depth::thorough;
  if (depth == Depth::quick) {
    quick_cost_ = {};
    for (const Sighting* side : sightings) {
      quick_cost_ += side->cost;
    }
  }
  is_erratic_ |= struck_in_ == epoch_;
  if (wished.pace.schedule == Schedule::lockstep) {
    is_trusted_ = true;
    if (!first_failure_.empty()) {  // so it was not lockstep that broke it
      adopt_failures(std::exchange(first_failure_, {}));
      return;
    }
  }
  const Decision decision = pacing_->observe(sightings, wished.kind, wished.pace);
  // What the same cases leave behind on both sides can hide no change.
  if (dependence_ && subject_.follows_change) {
    dependence_->watch(sightings);
  }
  if (decision.action == Decision::Action::count || decision.action == Decision::Action::shift) {
    record(rounds_, sightings, batch.sides, depth);
    failures_in_a_row_ = 0;
  }
  follow(decision);
}

void Track::take_probe(Taken& taken) {
  std::vector<SideState> states = subject_.sides;
  const auto sightings = sight(taken, states);
  const bool is_whole = sightings.size() == subject_.live_sides().size();
  ++epoch_;
  if (std::exchange(must_be_vetted_, false)) {
    if (is_whole) {
      start_from(sightings);
    } else {
      keep_failures(taken);
    }
    return;
  }
  dependence_->learn(is_whole ? Sightings(sightings) : Sightings(), subject_.meets_no_change());
  if (dependence_->is_found()) {
    doubted_.clear();
    found_.after_predecessors = true;
    subject_.count_as_touched();
    note_once(found_.notes, "it depends on earlier cases, so it was measured after them");
    start_from(sightings);
  } else if (!dependence_->probe()) {
    adopt_failures(doubted_.empty() ? states : std::exchange(doubted_, {}));
    reconsider();
  }
}

/// Starts again, with these runs in place of the survey's.
void Track::start_from(Sightings sightings) {
  const Order live = subject_.live_sides();
  for (std::size_t place = 0; place < live.size(); ++place) {
    subject_.sides[live[place]].first = *sightings[place];
  }
  start(obstacle_to_lockstep(given_, sightings), false);
}

void Track::suffer(Trouble trouble, Taken& taken) {
  if (is_trying_layouts()) {
    lose_layout_round();
    return;
  }
  if (trouble == Trouble::waits || trouble == Trouble::strays) {
    is_erratic_ |= is_trusted_;
    struck_in_ = epoch_;
  }
  if (trouble == Trouble::fails && is_trusted_ && keep_failures(taken)) {
    return;
  }
  if (trouble == Trouble::fails && !is_trusted_ && first_failure_.empty()) {
    first_failure_ = failures_in(taken);  // a second try tells chance from a case that lockstep breaks
    if (!first_failure_.empty()) {
      return;
    }
  }
  first_failure_.clear();
  if (trouble == Trouble::fails && in_lockstep_) {
    take_turns(describe_trouble(trouble), true);  // a failure of its own will show again there
  } else {
    follow(pacing_->suffer(trouble));
  }
}

void Track::blame(Taken& taken) {
  const std::vector<SideState> states = failures_in(taken);
  if (!states.empty()) {
    abandon_layouts();
  }
  adopt_failures(states);
}

void Track::run_out_of_time(Taken& taken) {
  give_up_layouts("the budget ran out");
  if (const auto wished = wish(); wished && !wished->is_probe) {
    keep_failures(taken);
  }
  out_of_time_ = wish().has_value();
}

void Track::take_turns(const std::string& reason, bool bare) {
  if (in_lockstep_ && wish() && !layouts_) {
    start(reason, bare);
  }
}

void Track::follow(const Decision& decision) {
  if (decision.action == Decision::Action::take_turns) {
    take_turns(decision.reason);
  } else if (decision.action == Decision::Action::restart) {
    note_once(found_.notes, decision.reason);
    rounds_ = {};
    ++epoch_;
    next_ = RoundKind::quick;
  } else if (decision.action == Decision::Action::shift) {
    for (Series& series : rounds_.series) {
      is_erratic_ |= shows_slow_runs(series);
      series.quick.clear();
    }
    rounds_.quick = 0;
    ++epoch_;
    next_ = RoundKind::quick;
  } else if (given_.policy.rounds || is_worth_judging(rounds_)) {
    plan_next_round();
  }
}

void Track::record(CaseRounds& into, Sightings sightings, const Order& order, Depth depth) const {
  const Order sides = subject_.live_sides();
  const CaseObservation& first = sightings[0]->observation;
  for (const auto& sample : first.samples) {
    const auto old_value = value_of(first, sample.metric.name);
    for (std::size_t place = 1; old_value && place < sides.size(); ++place) {
      if (const auto new_value = value_of(sightings[place]->observation, sample.metric.name)) {
        gating_.record(subject_, into, sample.metric, sides[place],
                       {*old_value, *new_value, runs_before(order, 0, sides[place])}, depth);
      }
    }
  }
  ++(depth == Depth::quick ? into.quick : into.thorough);
}

/// The rounds that see an occasional slow run are taken as far as the case's even share of the budget goes.
Terms Track::terms() const {
  Terms terms = pacing_->terms();
  const Seconds share = given_.budget / static_cast<double>(given_.selectors);
  const double affordable = share / std::max(quick_cost_, Seconds(1e-6));
  // A round that lockstep lost may have been the slow one, and so may one that a new pace has replaced.
  const int wanted = rounds_to_see_slow_runs * (is_erratic_ ? 2 : 1);
  terms.calm_rounds = static_cast<int>(std::clamp<double>(affordable, least_rounds, wanted));
  terms.gives_up = !given_.policy.budget && !given_.policy.fail_inconclusive;
  return terms;
}

/// A case that meets no change needs no more rounds while those so far hold no surprise.
bool Track::has_had_brief_look() const {
  const auto is_within = [&](double thresholds) {
    return std::ranges::all_of(rounds_.series, [&](const Series& series) {
      return !series.gated || series.quick.empty() || (!series.awaits && looks_unchanged(series, thresholds));
    });
  };
  const bool is_enough = rounds_.quick >= brief_rounds || (rounds_.quick > 0 && quick_cost_ >= dear_round) ||
                         (rounds_.quick > 0 && in_lockstep_ && is_within(rounds_.quick > 1 ? 1 : 0.5));
  return subject_.meets_no_change() && !given_.policy.rounds && is_enough && is_within(1);
}

/// Such a case gets quick rounds alone at first. If they surprise, the likeliest cause is that its code has
/// moved, so a glance at other layouts comes before any thorough round. Returns false once that is over.
bool Track::plan_first_look() {
  if (!subject_.meets_no_change() || given_.policy.rounds || has_surprised_) {
    return false;
  }
  for (Series& series : rounds_.series) {
    if (!series.quick.empty()) {
      assess(series, rounds_, {}, Look::last);
    }
  }
  rounds_left_ = 1;
  next_ = has_had_brief_look() ? std::nullopt : std::optional(RoundKind::quick);
  has_surprised_ = next_ && rounds_.quick >= least_rounds;
  if (has_surprised_ && !subject_.is_identical() && given_.layouts > 0 &&
      LayoutTrial::has_timed_gate(rounds_)) {
    begin_layouts(LayoutTrial::Purpose::glance);
    return true;
  }
  if (has_surprised_) {
    subject_.count_as_touched();
  }
  return !has_surprised_;
}

void Track::plan_next_round() {
  if (plan_first_look()) {
    return;
  }
  const Terms now = terms();
  if (leave_calm_rounds_to_layouts(now)) {
    return;
  }
  next_ = next_round(rounds_, now, given_.policy.rounds);
  next_ = has_had_brief_look() ? std::nullopt : next_;
  looks_worse_ = false;
  double needed = given_.policy.rounds.value_or(now.calm_rounds);
  for (const Series& series : rounds_.series) {
    if (series.gated && !given_.policy.rounds && !series.quick.empty()) {
      Rule rule = series.rule;
      rule.dilution = now.dilution;
      rule.calm_rounds = now.calm_rounds;
      needed = std::max(needed, std::min<double>(rounds_needed(series.quick, rule), most_rounds));
      looks_worse_ |= worsening(series.quick, rule) > 0.5 || series.awaits == RoundKind::check;
    }
  }
  rounds_left_ = std::max(needed - rounds_.quick, 1.0);
  consider_layouts(now);
}

std::pair<Case, CaseFindings> Track::finish() {
  if (!pacing_) {
    return {std::move(subject_), std::move(found_)};
  }
  adopt_failures(doubted_);
  adopt_failures(first_failure_);
  if (rounds_.quick == 0 && !subject_.live_sides().empty() &&
      std::ranges::none_of(first_sightings(), &Sighting::may_show_breakpoints)) {
    // With no time for a round, the survey's own run can still show a plain slowdown.
    rounds_ = {};
    record(rounds_, first_sightings(), subject_.live_sides(), Depth::quick);
    std::erase_if(rounds_.series, [](const Series& series) {
      return !series.gated || !judge(series.quick, series.rule, Look::last).plain;
    });
    for (Series& series : rounds_.series) {
      series.warm_up.reset();
    }
  }
  std::erase_if(rounds_.series, [](const Series& series) { return series.quick.empty(); });
  abandon_layouts();
  if (!layouts_) {
    conclude(rounds_, terms(), !next_, given_.policy.rounds.has_value());
    const bool missed_layouts = given_.layouts > 0 && !stays_as_built_ && LayoutTrial::has_move(rounds_);
    note_once(found_.notes, missed_layouts ? "it was judged as built, because measuring ended first" : "");
  }
  for (Series& series : rounds_.series) {
    // Reports show what a run takes alone.
    if (series.basis == Depth::quick && series.metric.unit == "ns") {
      series.judgement.old_value /= pacing_->inflation();
      series.judgement.new_value /= pacing_->inflation();
    }
  }
  found_.series = std::move(rounds_.series);
  found_.schedule = pacing_->pace(RoundKind::quick).schedule;
  found_.schedule_reason = pacing_->reason();
  if (const Schedule asked = given_.policy.schedule;
      asked != Schedule::automatic && asked != found_.schedule && found_.schedule == Schedule::turns) {
    note_once(found_.notes,
              fmt::format("took turns although {} was asked for: {}",
                          asked == Schedule::shared ? "a shared core" : "lockstep", found_.schedule_reason));
  }
  return {std::move(subject_), std::move(found_)};
}

}  // namespace tandem
