#include "schedule/scheduler.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "schedule/survey_look.hpp"

namespace tandem {
namespace {

/// A case that looks worse gets this many times the time of one that does not.
constexpr double weight_of_worse = 8;

/// For this many sweeps no launch holds all the cases, which shows those that depend on others.
constexpr int mixed_sweeps = 4;

/// A sweep is filled for no more kinds of launch than this, so that cheap cases still come first.
constexpr int most_kinds = 16;

/// If this many cases are refused lockstep before any has had a round in it, the cause is the program's.
constexpr int refusals_of_whole_program = 8;

/// Probes that run a case's predecessors wait until the suite could have taken this many times as long.
constexpr double time_for_others_than_probes = 30;

bool probes_predecessors(const Wish& wish) {
  return wish.is_probe && wish.pace.company == Company::predecessors;
}

}  // namespace

Scheduler::Scheduler(Circumstances given, const Gating& gating)
    : given_(std::move(given)), gating_(gating), random_(given_.policy.seed) {}

void Scheduler::add(std::vector<Case> cases) {
  const std::size_t first_new = units_.size();
  std::unordered_map<std::string, std::size_t> by_selector;
  std::vector<Track*> added;
  for (Case& subject : cases) {
    const auto [entry, is_new] = by_selector.try_emplace(subject.selector, units_.size());
    if (is_new) {
      units_.push_back({.selector = subject.selector, .place = subject.place});
    }
    survey_cost_ += is_new && !subject.deferred ? subject.first_cost() : Seconds(0);
    units_[entry->second].tracks.push_back(tracks_.size());
    added.push_back(&tracks_.emplace_back(std::move(subject), given_, gating_));
  }
  use_survey_as_look(added);
  for (std::size_t unit = first_new; unit < units_.size(); ++unit) {
    enqueue(unit);
  }
}

/// Works out the unit's rank afresh, and makes it ready if it needs a round and has none under way.
void Scheduler::enqueue(std::size_t index) {
  Unit& unit = units_[index];
  ready_.erase({unit.rank, index});
  open_ -= std::exchange(unit.open, 0);
  time_left_ -= std::exchange(unit.time_left, {});
  Seconds cost{};
  bool worse = false;
  bool probes = false;
  for (const std::size_t i : unit.tracks) {
    const Track& track = tracks_[i];
    failed_fast_ |= given_.policy.fail_fast && track.fails_the_run();
    has_new_move_ |= track.has_moved_as_built();
    if (const auto wish = track.wish()) {
      ++unit.open;
      // Cases that need their predecessors wait for each other, and then share those launches.
      const bool needs_all = wish->pace.company == Company::predecessors && !wish->pace.stretch;
      const auto launched = static_cast<double>(wish->pace.stretch ? 2 + wish->pace.stretch->size() : 1);
      cost = std::max(cost, needs_all ? survey_cost_ : launched * track.quick_cost());
      unit.time_left = std::max(unit.time_left, track.time_left());
      worse |= track.looks_worse();
      probes |= probes_predecessors(*wish);
    } else if (const auto verdict = track.standing().value_or(Standing()).verdict;
               verdict && is_move(*verdict)) {
      moved_.emplace(verdict != Verdict::regressed, i);
    }
  }
  open_ += unit.open;
  time_left_ += unit.time_left;
  unit.rank = std::max(unit.spent + cost, least_rounds * cost) / (worse ? weight_of_worse : 1);
  if (probes) {  // cases that never settle would otherwise use up the budget first
    unit.rank = std::min(unit.rank, time_for_others_than_probes * (probe_time_ + cost) / given_.selectors);
  }
  if (unit.open > 0 && unit.under_way == 0) {
    ready_.emplace(unit.rank, index);
  }
}

std::vector<Bid> Scheduler::bids_of(std::size_t index) const {
  const Unit& unit = units_[index];
  std::vector<Bid> bids;
  for (const std::size_t i : unit.tracks) {
    const auto wish = tracks_[i].wish();
    if (!wish) {
      continue;
    }
    const Order sides = tracks_[i].subject().live_sides();
    auto bid = std::ranges::find_if(bids, [&](Bid& known) { return known.take_in(i, *wish, sides); });
    if (bid == bids.end()) {
      bid = bids.insert(bid, {index, unit.selector.size(), {{i, *wish}}, *wish, sides, {}, unit.rank});
    }
    bid->cost = std::max(bid->cost, tracks_[i].cost());
  }
  return bids;
}

/// Cases can share a launch only in the same layout, so those that are ahead wait for the others.
void Scheduler::hold_back_later_layouts(std::vector<Bid>& bids) {
  const auto layout_of = [](const Bid& bid) { return bid.wish.pace.layout; };
  const int earliest = bids.empty() ? 0 : layout_of(std::ranges::min(bids, {}, layout_of));
  std::erase_if(bids, [&](const Bid& bid) {
    const bool waits = layout_of(bid) > earliest && bid.wish.pace.company == Company::any;
    if (waits) {
      release(bid);
    }
    return waits;
  });
}

void Scheduler::sweep(Seconds highest_rank) {
  if (ready_.empty()) {
    return;
  }
  // Dearer cases come along only until there is enough work to be worth a start-up for each kind of launch.
  const Seconds near = 2 * ready_.begin()->first;
  const Seconds slack = 20 * given_.startup;
  Seconds work{};
  std::vector<Bid> bids;
  while (!ready_.empty() &&
         ready_.begin()->first <= std::min(work < kinds_ * slack ? near + slack : near, highest_rank)) {
    const std::size_t unit = ready_.extract(ready_.begin()).value().second;
    for (Bid& bid : bids_of(unit)) {
      ++units_[unit].under_way;
      work += bid.cost;
      bids.push_back(std::move(bid));
    }
  }
  hold_back_later_layouts(bids);
  const bool mix = ++sweeps_ <= mixed_sweeps;
  std::vector<Bundle> bundles = bundle(std::move(bids), given_, mix, random_);
  const auto is_shared = [](const Bundle& each) { return each.front().wish.pace.company == Company::any; };
  kinds_ = std::clamp(static_cast<int>(std::ranges::count_if(bundles, is_shared)), 1, most_kinds);
  std::ranges::move(bundles, std::back_inserter(waiting_));
}

/// A lane that has nothing else to do takes the next round of what another is running.
void Scheduler::repeat_running() {
  const auto is_repeatable = [&](const auto& entry) {
    return std::ranges::all_of(entry.second.bids, [&](const Bid& bid) {
      return std::ranges::all_of(bid.wishes, [&](const auto& wished) {
        const Track& track = tracks_[wished.first];
        return track.still_wants(wished.second) &&
               track.wants_more_than(units_[bid.unit].under_way, wished.second);
      });
    });
  };
  if (const auto found = std::ranges::find_if(running_, is_repeatable); found != running_.end()) {
    for (const Bid& bid : waiting_.emplace_back(found->second.bids)) {
      ++units_[bid.unit].under_way;
    }
  }
}

void Scheduler::start_what_fits(Sampler& sampler, Seconds highest_rank) {
  const auto is_parallel = [](const Bundle& bids) { return bids.front().wish.pace.parallel; };
  while (running_.size() < given_.lanes && (running_.empty() || is_parallel(running_.begin()->second.bids))) {
    if (waiting_.empty()) {
      sweep(highest_rank);
    }
    if (waiting_.empty()) {
      repeat_running();
    }
    if (waiting_.empty() || (!running_.empty() && !is_parallel(waiting_.front()))) {
      return;
    }
    Running next{std::move(waiting_.front())};
    waiting_.pop_front();
    drop_stale(next.bids);
    if (next.bids.empty()) {
      continue;
    }
    next.batch = to_batch(next.bids);
    std::size_t lane = 0;
    while (running_.contains(lane)) {
      ++lane;
    }
    sampler.start(lane, running_.emplace(lane, std::move(next)).first->second.batch);
  }
}

/// While a bid waited, its cases may have been decided or changed their pace.
void Scheduler::drop_stale(Bundle& bids) {
  std::erase_if(bids, [&](const Bid& bid) {
    const bool is_stale = std::ranges::none_of(
        bid.wishes, [&](const auto& wished) { return tracks_[wished.first].still_wants(wished.second); });
    if (is_stale) {
      release(bid);
    }
    return is_stale;
  });
}

void Scheduler::release(const Bid& bid) {
  --units_[bid.unit].under_way;
  enqueue(bid.unit);
}

Batch Scheduler::to_batch(Bundle& bids) {
  // The order follows the rounds of one case, and so of all that have kept pace with it.
  const Bid& leader = bids.front();
  const int round = tracks_[leader.wishes.front().first].rounds_like_wish() +
                    static_cast<int>(std::ranges::count_if(running_, [&](const auto& other) {
                      return std::ranges::count(other.second.bids, leader.unit, &Bid::unit) > 0;
                    }));
  const std::uint64_t seed = leader.wish.kind == RoundKind::quick ? given_.policy.seed : ~given_.policy.seed;
  Batch batch{
      .sides = order_of_round(leader.sides, seed, round), .pace = leader.wish.pace, .seed = random_()};
  std::ranges::sort(bids, {}, [&](const Bid& bid) { return units_[bid.unit].place; });
  Seconds cost{};
  for (const Bid& bid : bids) {
    batch.selectors.push_back(units_[bid.unit].selector);
    cost += bid.cost;
    batch.pace.sample_time = std::max(batch.pace.sample_time, bid.wish.pace.sample_time);
  }
  if (batch.pace.company == Company::predecessors) {
    add_predecessors(bids, batch, cost);
  }
  batch.expected = given_.startup + cost / std::ssize(batch.sides);
  return batch;
}

/// These are the cases that the survey ran before the bids, or as many of them as the pace asks for.
void Scheduler::add_predecessors(const Bundle& bids, Batch& batch, Seconds& cost) const {
  std::map<std::size_t, const std::string*> by_place;
  for (const Bid& bid : bids) {
    by_place.emplace(units_[bid.unit].place, &units_[bid.unit].selector);
  }
  const Stretch stretch = batch.pace.stretch.value_or(Stretch{1, SIZE_MAX});
  const auto meets_no_change = [&](std::size_t track) { return tracks_[track].subject().meets_no_change(); };
  std::vector<const Unit*> added;
  for (const Unit& unit : units_) {
    const Case& subject = tracks_[unit.tracks.front()].subject();
    const bool works = std::ranges::count(subject.sides, Presence::failed, &SideState::presence) == 0;
    const auto served = by_place.lower_bound(unit.place + stretch.nearest);
    const bool is_wanted =
        unit.place == 0 || (served != by_place.end() && served->first - unit.place <= stretch.farthest);
    const bool is_left_out = batch.pace.only_untouched && !std::ranges::all_of(unit.tracks, meets_no_change);
    if (works && !subject.deferred && is_wanted && !is_left_out && !by_place.contains(unit.place)) {
      added.push_back(&unit);
    }
  }
  // Every predecessor runs as long as the case itself, so a long sample is kept within reason.
  batch.pace.sample_time = std::min(batch.pace.sample_time,
                                    {std::max(Seconds(0.0015), Seconds(2) / (added.size() + bids.size()))});
  const Seconds sample =
      1.7 * static_cast<double>(batch.sides.size()) * batch.pace.sample_time.value_or(Seconds(0));
  for (const Unit* unit : added) {
    by_place.emplace(unit->place, &unit->selector);
    cost += std::max(tracks_[unit->tracks.front()].subject().first_cost(), sample);
  }
  batch.selectors.clear();
  for (const auto& [place, selector] : by_place) {
    batch.selectors.push_back(*selector);
  }
}

void Scheduler::run(Sampler& sampler, Extent extent, const std::function<void()>& on_round) {
  while (!failed_fast_) {
    if (extent.time > Seconds(0)) {
      start_what_fits(sampler, extent.rank);
    }
    if (running_.empty()) {
      return;
    }
    auto [lane, taken] = sampler.await();
    extent.time -= taken.spent;
    spent_ += taken.spent;
    absorb(std::move(running_.extract(lane).mapped()), std::move(taken));
    if (has_new_move_ && !std::exchange(given_.has_moves, true)) {
      std::ranges::for_each(tracks_, &Track::reconsider);
      for (std::size_t unit = 0; unit < units_.size(); ++unit) {
        enqueue(unit);
      }
    }
    if (on_round) {
      on_round();
    }
  }
}

void Scheduler::absorb(Running done, Taken taken) {
  Bundle& bids = done.bids;
  if (!taken.why_no_layout.empty()) {
    give_up_layouts(bids, taken.why_no_layout);
    return;
  }
  const bool is_inseparable = bids.size() == 1 || done.batch.pace.company == Company::predecessors;
  if (taken.trouble && !taken.culprit && !is_inseparable) {
    if (taken.trouble == Trouble::fails && done.batch.pace.layout == 0) {
      explain_failure(bids);
      unexplained_.emplace_back(bids, std::move(taken));
    }
    const auto middle = bids.begin() + std::ssize(bids) / 2;
    waiting_.emplace_front(std::make_move_iterator(middle), std::make_move_iterator(bids.end()));
    waiting_.emplace_front(std::make_move_iterator(bids.begin()), std::make_move_iterator(middle));
    return;
  }
  const std::size_t sound = !taken.trouble ? bids.size() : is_inseparable ? 0 : taken.culprit.value_or(0);
  const std::size_t reached = is_inseparable ? bids.size() : std::min(sound + 1, bids.size());
  if (taken.trouble == Trouble::fails && done.batch.pace.layout == 0) {
    explain_failure(bids);
  }
  Seconds cost(1e-9);
  for (const Bid& bid : std::span(bids).first(reached)) {
    cost += bid.cost;
  }
  for (std::size_t place = 0; place < reached; ++place) {
    const Bid& bid = bids[place];
    const Seconds spent = taken.spent * ((bid.cost + Seconds(1e-9) / reached) / cost);
    (probes_predecessors(bid.wish) ? probe_time_ : units_[bid.unit].spent) += spent;
    for (const auto& [index, wish] : bid.wishes) {
      Track& track = tracks_[index];
      track.charge(spent / std::ssize(bid.wishes));
      if (!track.still_wants(wish)) {
        continue;
      }
      if (taken.out_of_time) {
        track.run_out_of_time(taken);
      } else if (place < sound) {
        track.take(wish, taken, done.batch);
      } else {
        track.suffer(*taken.trouble, taken);
      }
    }
    release(bid);
  }
  if (reached < bids.size()) {
    waiting_.emplace_front(std::make_move_iterator(bids.begin() + static_cast<std::ptrdiff_t>(reached)),
                           std::make_move_iterator(bids.end()));
  }
  if (done.batch.pace.schedule == Schedule::lockstep && done.batch.pace.pinned && !taken.out_of_time) {
    weigh_lockstep(sound > 0, taken.trouble);
  }
}

void Scheduler::give_up_layouts(const Bundle& bids, const std::string& reason) {
  given_.why_no_layouts = reason;
  for (const Bid& bid : bids) {
    for (const auto& [index, wish] : bid.wishes) {
      tracks_[index].give_up_layouts(reason);
    }
    release(bid);
  }
}

/// These bids have failed again in a launch of their own, which explains a larger one.
void Scheduler::explain_failure(const Bundle& bids) {
  std::erase_if(unexplained_, [&](const auto& entry) {
    return std::ranges::count(entry.first, bids.front().unit, &Bid::unit) > 0;
  });
}

void Scheduler::weigh_lockstep(bool worked, std::optional<Trouble> trouble) {
  lockstep_works_ |= worked;
  const bool is_refusal = trouble == Trouble::collides || trouble == Trouble::no_agent ||
                          trouble == Trouble::threads || trouble == Trouble::deaf;
  if (lockstep_works_ || !is_refusal || ++lockstep_refusals_ != refusals_of_whole_program) {
    return;
  }
  given_.why_no_lockstep = describe_trouble(*trouble);
  for (Track& track : tracks_) {
    track.take_turns(given_.why_no_lockstep);
  }
}

Workload Scheduler::workload() const {
  return {tracks_.size(), tracks_.size() - open_, spent_, std::max(time_left_, {})};
}

std::vector<Standing> Scheduler::standings() const {
  std::vector<Standing> shown;
  const auto show = [&](const Track& track) {
    if (auto standing = track.standing()) {
      shown.push_back(std::move(*standing));
    }
  };
  if (tracks_.size() <= most_standings) {
    std::ranges::for_each(tracks_, show);
    return shown;
  }
  for (auto move = moved_.begin(); move != moved_.end() && shown.size() < most_standings; ++move) {
    show(tracks_[move->second]);
  }
  return shown;
}

std::pair<std::vector<Case>, Findings> Scheduler::finish() {
  for (auto& [bids, taken] : unexplained_) {
    for (const Bid& bid : bids) {
      for (const auto& [index, wish] : bid.wishes) {
        tracks_[index].blame(taken);
      }
    }
  }
  std::vector<Case> cases;
  Findings findings;
  for (; !tracks_.empty(); tracks_.pop_front()) {
    auto [subject, found] = tracks_.front().finish();
    findings.cases[subject.name] = std::move(found);
    cases.push_back(std::move(subject));
  }
  return {std::move(cases), std::move(findings)};
}

}  // namespace tandem
