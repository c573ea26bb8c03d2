// The part of the survey that runs a whole suite in one launch.
#include <algorithm>
#include <utility>

#include "measure/survey.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// A breakpoint costs about 10 microseconds in each case that reaches it. More could pass for a sample.
constexpr std::size_t most_watched_functions = 32;

/// The end if the program stopped after its last case.
std::vector<std::string>::iterator first_unfinished(std::vector<std::string>& selectors, Outcome& outcome) {
  const auto finished = outcome.sightings();
  const auto last = finished.empty()
                        ? selectors.end()
                        : std::ranges::find(selectors, finished.back().observation.selector, valid_utf8);
  return last == selectors.end() ? selectors.begin() : last + 1;
}

}  // namespace

void Survey::watch(std::size_t side, std::span<const ChangedFunction> functions) {
  if (functions.size() <= most_watched_functions && stage_.traits.writes_result_file &&
      launcher_.has_agent()) {
    watching_[side].functions = functions;
  }
}

/// Takes the slow ones out of the selectors, and surveys the others. Returns false if a launch failed.
bool Survey::scout(Selectors& selectors) {
  std::vector<Outcome> outcomes(listed_.size());
  std::vector<std::optional<std::size_t>> covered(listed_.size());
  // A side that ran with other selectors than those that are left runs again, with more patience.
  for (Seconds limit = patience(); std::ranges::count(covered, selectors.size()) < std::ssize(covered);
       limit *= 2) {
    for (std::size_t side = listed_.size(); side-- > 0;) {
      if (covered[side] == selectors.size()) {
        continue;
      }
      const Scouting::End end = scout_side(side, selectors, limit, outcomes[side]);
      if (end == Scouting::End::failed) {
        return false;
      }
      covered[side] = end == Scouting::End::finished ? std::optional(selectors.size()) : std::nullopt;
    }
  }
  add_cases(selectors, outcomes);
  return true;
}

Scouting::End Survey::scout_side(std::size_t side, Selectors& selectors, Seconds limit, Outcome& outcome) {
  Scouting::End end = Scouting::End::finished;
  outcome = {};
  turn_to(side);
  for (Batch rest = batch_for(side, selectors); !rest.selectors.empty();) {
    Scouting scouting;
    try {
      scouting = scout_once(side, rest, limit);
    } catch (const OutOfTime&) {
      scouting.end = Scouting::End::failed;
    }
    if (scouting.end == Scouting::End::finished) {
      outcome = std::move(scouting.outcome);
      return end;
    }
    end = scouting.end;
    const auto slow = first_unfinished(rest.selectors, scouting.outcome);
    if (scouting.crash && side > 0) {
      crash_ = {side, slow == rest.selectors.end() ? rest.selectors.back() : *slow, *scouting.crash};
    }
    if (end == Scouting::End::failed || slow == rest.selectors.end()) {
      return Scouting::End::failed;
    }
    deferred_.emplace(places_.at(*slow), *slow);
    std::erase(selectors, *slow);
    rest.selectors.erase(rest.selectors.begin(), slow + 1);
  }
  return end;
}

/// A program may not bear breakpoints, so what only they bring about is not held against it.
Scouting Survey::scout_once(std::size_t side, const Batch& batch, Seconds limit) {
  Watching& watching = watching_[side];
  Scouting scouting = launcher_.scout(side, batch, limit, watching.functions);
  if (scouting.traced) {
    const bool was_slowed = scouting.traced->slows_calls;
    watching.launches.insert(watching.launches.begin(), std::move(*scouting.traced));
    return was_slowed ? launcher_.scout(side, batch, limit) : scouting;
  }
  if (watching.functions.empty() || (!scouting.crash && scouting.end != Scouting::End::finished)) {
    return scouting;
  }
  const auto functions = std::exchange(watching.functions, {});
  if (scouting.crash && !scouting.was_trapped) {
    Scouting again = launcher_.scout(side, batch, limit, functions);
    const bool went_further = again.outcome.sightings().size() > scouting.outcome.sightings().size();
    if (again.end == Scouting::End::finished || (went_further && !again.crash)) {
      return scouting;
    }
  }
  scouting = launcher_.scout(side, batch, limit);
  watching.has_failed = scouting.end != Scouting::End::failed;
  return scouting;
}

/// A crash that did not repeat in smaller launches belongs to the case that was running, unless it was
/// the first side's.
void Survey::keep_crash() {
  const auto crash = std::exchange(crash_, std::nullopt);
  for (Case& subject : crash ? std::span(cases_) : std::span<Case>()) {
    if (SideState& state = subject.sides[crash->side];
        subject.selector == crash->selector && state.presence == Presence::present) {
      state.presence = Presence::failed;
      state.why = crash->failure;
    }
  }
}

/// Many programs build shared data when a case first needs it, which no listing shows. A few cheap cases that
/// run alone do.
void Survey::find_hidden_startup() {
  constexpr std::size_t tries = 5;
  std::vector<const Case*> cheap;
  for (const Case& subject : cases_) {
    if (!subject.live_sides().empty() && subject.first_cost() < Seconds(0.05)) {
      cheap.push_back(&subject);
    }
  }
  if (cheap.size() < 4 * tries) {
    return;
  }
  std::vector<Seconds> extras;
  for (std::size_t i = 0; i < tries; ++i) {
    const Case& subject = *cheap[(2 * i + 1) * cheap.size() / (2 * tries)];
    Outcome outcome = run_side(0, {subject.selector});
    const Sighting* alone = outcome.find(subject.name);
    extras.push_back(alone != nullptr ? alone->cost - subject.first_cost() : Seconds(0));
  }
  std::ranges::sort(extras);
  hidden_startup_ = startup() + extras[tries / 2];
  launcher_.set_startup(startup());
}

}  // namespace tandem
