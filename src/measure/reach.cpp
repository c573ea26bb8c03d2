#include "measure/reach.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/result_places.hpp"
#include "schedule/pacing.hpp"

namespace tandem {
namespace {

/// Shared data that is built on first use moves to another case in each pass, so the passes must end.
constexpr int most_passes = 4;

constexpr Seconds longest_traced_launch{10};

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

std::string Reach::trace(std::span<Case> cases, bool wants_untouched) {
  std::vector<Unit> units;
  std::map<std::string_view, std::size_t> by_selector;
  for (Case& subject : cases) {
    if (std::ranges::count(subject.live_sides(), side_) > 0 && subject.sides[side_].first) {
      const auto [entry, is_new] = by_selector.try_emplace(
          given_.policy.together ? "" : std::string_view(subject.selector), units.size());
      (is_new ? units.emplace_back() : units[entry->second]).push_back(&subject);
    }
  }
  std::ranges::stable_sort(units, {}, [](const Unit& unit) { return unit.front()->place; });
  try {
    for (int pass = 0; pass < (wants_untouched ? most_passes : 1) && !units.empty(); ++pass) {
      units = run_pass(std::move(units), pass == 0);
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

/// A rare path shows only in a long sample, so a case is watched for as long as its check would run. A large
/// suite gets less for each.
Seconds Reach::time_to_prove(const Unit& unit) const {
  Seconds time{};
  for (const Case* subject : given_.traits.short_samples ? std::span(unit) : std::span<Case* const>()) {
    const Sighting& first = *subject->sides[side_].first;
    const Seconds check =
        std::min(check_time_for(given_, iteration_time(first)), check_time_for(given_, Seconds(1)));
    const bool obeys = first.observation.timing != Timing::own_length && iteration_time(first) < check;
    time = std::max(time, obeys ? check : Seconds(0));
  }
  return time;
}

/// Returns the units that have entered no changed function, and are not yet known to be untouched.
std::vector<Reach::Unit> Reach::run_pass(std::vector<Unit> units, bool is_first) {
  std::vector<Unit> doubtful;
  if (change_.functions.empty()) {
    for (const Unit& unit : units) {
      std::ranges::copy(unit, std::back_inserter(untouched_));
    }
    return doubtful;
  }
  const auto time_for = [&](const Unit& unit) {
    return std::max(is_first && units.size() > 1 ? Seconds(0) : time_to_prove(unit),
                    given_.survey_sample_time);
  };
  // Cases whose times are alike share a launch, and all do if a start-up is dear.
  const auto class_of = [&](const Unit& unit) {
    return given_.starts_cheaply() ? std::ilogb(time_for(unit).count()) : 0;
  };
  std::ranges::stable_sort(units, {}, class_of);
  const auto cost_of = [&](const Unit& unit) {
    return std::max(unit.front()->sides[side_].first->cost, 2 * time_for(unit));
  };
  Seconds whole{};
  for (const Unit& unit : units) {
    whole += cost_of(unit);
  }
  // A few launches for each lane let them end together.
  const bool parallel = launcher_.can_trace_on_lanes() &&
                        std::ranges::all_of(units, [&](const Unit& unit) { return can_share_machine(unit); });
  const Seconds room =
      std::min(longest_traced_launch,
               parallel ? std::max(whole / (3 * given_.lanes), 10 * given_.startup) : longest_traced_launch);
  std::vector<Batch> batches;
  std::vector<std::span<Unit>> parts;
  for (std::size_t first = 0, end = 0; first < units.size(); first = end) {
    Batch& batch = batches.emplace_back(Batch{.sides = {side_}, .pace = {.parallel = parallel}});
    Seconds cost{};
    std::size_t bytes = 0;
    for (; end < units.size() && class_of(units[end]) == class_of(units[first]) && cost < room &&
           bytes < conventions().most_selector_bytes / 2;
         ++end) {
      batch.pace.sample_time = std::max(batch.pace.sample_time, {time_for(units[end])});
      batch.selectors.push_back(given_.policy.together ? "" : units[end].front()->selector);
      cost += std::max(cost_of(units[end]), 2 * batch.pace.sample_time.value_or(Seconds(0)));
      bytes += units[end].front()->selector.size() + 1;
    }
    batch.expected = given_.startup + cost;
    parts.push_back(std::span(units).subspan(first, end - first));
  }
  launcher_.trace(batches, change_.functions, [&](std::size_t index, const Traced& traced) {
    sort_out(parts[index], traced, batches[index].pace.sample_time.value_or(Seconds(0)), doubtful);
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

void Reach::sort_out(std::span<Unit> units, const Traced& traced, Seconds sample_time,
                     std::vector<Unit>& doubtful) {
  loaded_.insert(traced.loaded.begin(), traced.loaded.end());
  makes_code_ |= traced.makes_code;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t index = 0; index < traced.cases.size(); ++index) {
    if (traced.cases[index].status == CaseStatus::measured) {
      places.emplace(traced.cases[index].name, traced.places[index]);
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
      (is_clean && time_to_prove({subject}) <= sample_time ? untouched_ : rest).push_back(subject);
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
