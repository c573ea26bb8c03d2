#include "measure/reach.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/result_places.hpp"
#include "schedule/pacing.hpp"

namespace tandem {
namespace {

/// Shared data that is built on first use moves to another case in each pass, so the passes must end.
constexpr int most_passes = 5;

/// A case that ends too soon for the first of these gets another, by the speed that it showed there.
constexpr int counted_passes = 2;

/// A harness overshoots the time that it is asked for by about this much, and so does a check.
constexpr double harness_overshoot = 1.4;

/// An iteration may take longer the more there are, so a harness multiplies their number by no more at a
/// time.
constexpr double longest_leap = 14;

/// A case is often a little faster in a long run than it was in the survey.
constexpr double warm_speed = 1.07;

Seconds cpu_time_of_iteration(const CaseObservation& seen) {
  return Seconds(value_of(seen, "cpu-time").value_or(0) * 1e-9);
}

/// The least that the survey saw, if that tells how long any number of iterations take.
std::optional<Seconds> steady_iteration(const Case& subject) {
  std::optional<Seconds> least;
  for (const std::size_t side : subject.live_sides()) {
    const auto& first = subject.sides[side].first;
    if (!first || first->observation.timing != Timing::usual) {
      return std::nullopt;
    }
    const Seconds cpu = cpu_time_of_iteration(first->observation);
    if (cpu > Seconds(1e-10) && 2 * cpu > iteration_time(*first)) {
      least = std::min(least.value_or(cpu), cpu);
    }
  }
  return least;
}

void add_changes(std::vector<std::uint32_t>& changes, std::span<const trace::Hit> hits) {
  std::ranges::transform(hits, std::back_inserter(changes), &trace::Hit::trap);
  std::ranges::sort(changes);
  changes.erase(std::unique(changes.begin(), changes.end()), changes.end());
}

/// The hits of a launch, sorted to its cases by when they came.
class Timeline {
 public:
  explicit Timeline(const Traced& traced) : hits_(traced.hits), ends_(traced.places) {
    std::ranges::stable_sort(hits_, {}, &trace::Hit::reported);
    std::ranges::sort(ends_);
  }

  /// Those before the result at this place was written.
  std::span<const trace::Hit> before(std::size_t place) const {
    return {hits_.begin(), std::ranges::upper_bound(hits_, place, {}, &trace::Hit::reported)};
  }

  /// Those of them that came after the result before it.
  std::span<const trace::Hit> during(std::size_t place) const {
    const auto own = std::ranges::lower_bound(ends_, place);
    const bool is_first = own == ends_.begin() || place == unknown_place;
    return before(place).subspan(is_first ? 0 : before(*std::prev(own)).size());
  }

 private:
  std::vector<trace::Hit> hits_;
  std::vector<std::size_t> ends_;
};

}  // namespace

std::string Reach::trace(std::span<Case> cases, std::span<const Traced> surveyed, bool wants_untouched) {
  std::vector<Unit> units;
  std::map<std::string_view, std::size_t> by_selector;
  for (Case& subject : cases) {
    if (std::ranges::count(subject.live_sides(), side_) > 0 && subject.sides[side_].first) {
      const auto [entry, is_new] = by_selector.try_emplace(
          given_.policy.together ? "" : std::string_view(subject.selector), units.size());
      (is_new ? units.emplace_back() : units[entry->second]).push_back(&subject);
    }
  }
  try {
    units = first_pass(std::move(units), surveyed);
    for (int pass = 1; wants_untouched && pass < most_passes && !units.empty(); ++pass) {
      units = pass <= counted_passes ? counted_pass(units) : run_pass(units, Length::timed);
    }
  } catch (const OutOfTime&) {
    return "the budget had no room to see what each case runs";
  } catch (const Error& error) {
    return error.what();
  }
  const auto unseen = std::ranges::find_if(
      change_.functions, [&](const ChangedFunction& function) { return !loaded_.contains(function.file); });
  if (!untouched_.empty() && unseen != change_.functions.end()) {
    return fmt::format(
        "{} has changed and was not seen to be loaded, as happens to a static program or a copy",
        unseen->file.filename().generic_string());
  }
  if (!untouched_.empty() && makes_code_) {
    return "the program makes code while it runs, as a JIT compiler does";
  }
  for (Case* subject : untouched_) {
    subject->sides[side_].untouched = wants_untouched;
    subject->sides[side_].changes.clear();
  }
  return "";
}

/// A large suite gets less for each case.
Seconds Reach::longest_proof() const { return check_time_for(given_, Seconds(1)); }

/// A rare path shows only in a long sample, so a case is watched for as long as its check would run.
Seconds Reach::time_to_prove(const Unit& unit) const {
  Seconds time{};
  for (const Case* subject : given_.traits.short_samples ? std::span(unit) : std::span<Case* const>()) {
    const Sighting& first = *subject->sides[side_].first;
    const Seconds check = std::min(check_time_for(given_, iteration_time(first)), longest_proof());
    const bool obeys = first.observation.timing != Timing::own_length && iteration_time(first) < check;
    time = std::max(time, obeys ? check : Seconds(0));
  }
  return time;
}

/// The harness would overshoot, and get there in several tries. So where it can be, it is told the
/// iterations.
Watch Reach::watch_for(const Unit& unit, Length length) const {
  const Case& subject = *unit.front();
  const Seconds proof = length == Length::brief ? Seconds(0) : time_to_prove(unit);
  Watch watch{.selector = given_.policy.together ? "" : subject.selector,
              .time = std::max(proof, given_.survey_sample_time),
              .cost = subject.sides[side_].first->cost};
  // That takes many launches, which steps before and after each would make dear.
  const bool can_count = can_count_ && given_.traits.fixed_iterations && given_.starts_cheaply() &&
                         given_.why_no_sharing.empty() && unit.size() == 1 && !given_.policy.together &&
                         proof > Seconds(0);
  if (const auto iteration = steady_iteration(subject); iteration && can_count && length == Length::counted) {
    const Seconds aim = std::min(harness_overshoot * proof, warm_speed * longest_proof());
    // One that seems far faster now may have lacked an earlier case, which the next launch may hold.
    const auto warm = warm_iterations_.find(subject.name);
    watch.iteration = warm == warm_iterations_.end()
                          ? *iteration
                          : std::clamp(warm->second / warm_speed, *iteration / 2, *iteration);
    const auto surveyed = static_cast<double>(subject.sides[side_].first->observation.iterations.value_or(1));
    const bool is_foreseeable = aim / *iteration <= longest_leap * surveyed;
    watch.iterations = is_foreseeable ? static_cast<std::int64_t>(std::ceil(aim / watch.iteration)) : 0;
  }
  return watch;
}

/// The survey's own launches serve for the units that they ran.
std::vector<Reach::Unit> Reach::first_pass(std::vector<Unit> units, std::span<const Traced> surveyed) {
  std::vector<Unit> doubtful;
  if (change_.functions.empty()) {
    for (const Unit& unit : units) {
      std::ranges::copy(unit, std::back_inserter(untouched_));
    }
    return doubtful;
  }
  for (const Traced& traced : surveyed) {
    std::set<std::string_view> names;
    for (const CaseObservation& seen : traced.cases) {
      names.insert(seen.name);
    }
    const auto ran = std::ranges::stable_partition(
        units, [&](const Unit& unit) { return !names.contains(unit.front()->name); });
    sort_out(std::span(ran), traced, {.sample_time = given_.survey_sample_time}, doubtful);
    units.erase(ran.begin(), ran.end());
  }
  std::ranges::move(run_pass(units, units.size() > 1 ? Length::brief : Length::timed),
                    std::back_inserter(doubtful));
  return doubtful;
}

/// Its launches hold few cases, so one that needs an earlier one may fail there.
std::vector<Reach::Unit> Reach::counted_pass(const std::vector<Unit>& units) {
  const std::size_t known = untouched_.size();
  try {
    return run_pass(units, Length::counted);
  } catch (const Error&) {
    untouched_.resize(known);
    can_count_ = false;
    return run_pass(units, Length::timed);
  }
}

std::vector<Reach::Unit> Reach::run_pass(std::vector<Unit> units, Length length) {
  std::ranges::stable_sort(units, {}, [](const Unit& unit) { return unit.front()->place; });
  std::vector<Watch> watches;
  watches.reserve(units.size());
  for (const Unit& unit : units) {
    watches.push_back(watch_for(unit, length));
  }
  // A case may run a change only after an earlier case, so the first pass keeps them together.
  const bool parallel = length != Length::brief && launcher_.can_trace_on_lanes() &&
                        std::ranges::all_of(units, [&](const Unit& unit) { return can_share_machine(unit); });
  const TracePlan plan = plan_traces(watches, given_, side_, parallel);
  std::vector<Unit> doubtful;
  launcher_.trace(plan.batches, change_.functions, [&](std::size_t index, const Traced& traced) {
    std::vector<Unit> part;
    for (const std::size_t member : plan.members[index]) {
      part.push_back(units[member]);
    }
    sort_out(part, traced, plan.batches[index].pace, doubtful);
  });
  return doubtful;
}

/// Nothing is timed, so this is only about threads, memory and the user's wishes.
bool Reach::can_share_machine(const Unit& unit) const {
  return std::ranges::all_of(unit, [&](Case* subject) {
    const std::array first{&*subject->sides[side_].first};
    return obstacle_to_lockstep(given_, first).empty();
  });
}

void Reach::sort_out(std::span<const Unit> units, const Traced& traced, const Pace& pace,
                     std::vector<Unit>& doubtful) {
  loaded_.insert(traced.loaded.begin(), traced.loaded.end());
  makes_code_ |= traced.makes_code;
  std::map<std::string_view, std::size_t> places;
  std::map<std::string_view, Seconds> watched;
  for (std::size_t index = 0; index < traced.cases.size(); ++index) {
    if (const CaseObservation& seen = traced.cases[index]; seen.status == CaseStatus::measured) {
      places.emplace(seen.name, traced.places[index]);
      if (pace.iterations) {
        warm_iterations_[seen.name] = cpu_time_of_iteration(seen);
      }
      watched.emplace(seen.name, pace.iterations ? *pace.iterations * cpu_time_of_iteration(seen)
                                                 : pace.sample_time.value_or(Seconds(0)));
    }
  }
  const Timeline timeline(traced);
  for (const Unit& unit : units) {
    Unit rest;
    bool is_touched = false;
    for (Case* subject : unit) {
      const auto place = places.find(subject->name);
      if (place == places.end()) {
        is_touched = true;
        continue;
      }
      // What came before any output is the program's start-up, which no case can do without.
      const auto own = timeline.during(place->second);
      const auto hits = own.empty() ? timeline.before(0) : own;
      add_changes(subject->sides[side_].changes, hits);
      is_touched |= !hits.empty();
      const bool is_clean = timeline.before(place->second).empty();
      (is_clean && time_to_prove({subject}) <= watched.at(subject->name) ? untouched_ : rest)
          .push_back(subject);
    }
    // A case that comes after a change in its own unit cannot be run without it.
    std::erase_if(rest, [&](Case* subject) {
      const auto earlier = timeline.before(places.at(subject->name));
      auto& changes = subject->sides[side_].changes;
      add_changes(changes, is_touched && changes.empty() ? earlier : earlier.first(0));
      return is_touched && !earlier.empty();
    });
    if (!rest.empty()) {
      doubtful.push_back(std::move(rest));
    }
  }
}

}  // namespace tandem
