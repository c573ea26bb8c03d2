#include "measure/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "schedule/batching.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr Seconds shortest_sample{0.001};
constexpr Seconds longest_quick_sample{0.1};
constexpr Seconds hurried_startup{0.05};

std::vector<std::vector<std::string>> in_parts(const std::vector<std::string>& selectors, std::size_t most,
                                               std::size_t most_bytes) {
  std::vector<std::vector<std::string>> parts;
  std::size_t bytes = 0;
  for (const std::string& selector : selectors) {
    bytes += selector.size() + 1;
    if (parts.empty() || parts.back().size() >= most || bytes > most_bytes) {
      parts.emplace_back();
      bytes = selector.size() + 1;
    }
    parts.back().push_back(selector);
  }
  return parts;
}

/// A failure of the first side does not fail the run, so it must not be a matter of chance.
bool deserves_retry(std::size_t side, const Failure& failure) {
  return side == 0 && failure.limit == Failure::Limit::none && !failure.in_step;
}

}  // namespace

Survey::Survey(const Stage& stage, Launcher& launcher, const Budget& budget, const OnProgress& on_progress,
               Witness* witness)
    : stage_(stage),
      launcher_(launcher),
      budget_(budget),
      on_progress_(on_progress),
      witness_(witness),
      share_(stage.job),
      listed_(stage.runners.size()),
      broken_(stage.runners.size()) {}

void Survey::list() {
  for (std::size_t side = listed_.size(); side-- > 0;) {
    list_side(side);
  }
  unwanted_ = share_.narrow(selectors_);
  unsharded_count_ = selectors_.size();
  share_.keep_own_shard(selectors_, listed_.back());
  for (const std::string& selector : selectors_) {
    places_.emplace(selector, places_.size());
  }
}

void Survey::turn_to(std::size_t side) const {
  if (witness_ != nullptr) {
    witness_->turn_to(side);
  }
}

void Survey::list_side(std::size_t side) {
  Runner* runner = stage_.runners[side].get();
  if (runner == nullptr) {
    return;
  }
  turn_to(side);
  const auto list = [&] { return runner->list(std::max(budget_.remaining(), Seconds(0.001))); };
  auto listing = list();
  if (const auto* failure = std::get_if<Failure>(&listing);
      failure != nullptr && !runner->listed_nothing() && deserves_retry(side, *failure)) {
    listing = list();
  }
  if (const auto* failure = std::get_if<Failure>(&listing)) {
    // An old side with none of these cases is just older than they are.
    broken_[side] = side == 0 && runner->listed_nothing() ? std::nullopt : std::optional(*failure);
    return;
  }
  for (auto& selector : std::get<0>(listing)) {
    if (std::ranges::none_of(listed_, [&](const auto& all) { return all.contains(selector); })) {
      selectors_.push_back(selector);
    }
    listed_[side].insert(std::move(selector));
  }
}

double Survey::shard_share() const {
  return static_cast<double>(selectors_.size()) /
         static_cast<double>(std::max<std::size_t>(unsharded_count_, 1));
}

Seconds Survey::startup() const {
  Seconds most{};
  for (const auto& runner : stage_.runners) {
    most = std::max(most, runner ? runner->startup() : Seconds(0));
  }
  return std::max(most, hidden_startup_) +
         (stage_.traits.hurries && launcher_.has_agent() ? hurried_startup : stage_.traits.startup);
}

Seconds Survey::sample_time() const {
  // Samples grow with start-up time, since next to it they cost nothing.
  const std::size_t cases = std::max(selectors_.size(), names_.size());
  return std::clamp(startup() / static_cast<double>(4 * cases + 1), shortest_sample, longest_quick_sample);
}

Seconds Survey::patience() const { return std::max(Seconds(1), 4 * startup()); }

bool Survey::can_scout() const {
  return stage_.traits.selects && !stage_.traits.closing.empty() && stage_.executor.is_native() &&
         selectors_.size() > 1;
}

void Survey::run_quick() {
  launcher_.set_startup(startup());
  survey_sample_time_ = stage_.traits.hurries ? shortest_sample : sample_time();
  for (const auto& runner : stage_.runners) {
    // A user who asks for less knows that the cases do untimed work.
    const auto own = runner ? runner->own_sample_time() : std::nullopt;
    survey_sample_time_ = std::min(survey_sample_time_, own.value_or(Seconds::max()));
  }
  const bool new_side_broken =
      std::any_of(broken_.begin() + 1, broken_.end(), [](const auto& b) { return b.has_value(); });
  if (new_side_broken && (broken_.size() == 2 || selectors_.empty())) {
    add_case(stage_.job.name, "");
  } else if (stage_.job.policy.together && !selectors_.empty()) {
    run_once(selectors_);
  } else if (can_scout()) {
    for (Selectors& part : in_parts(selectors_, selectors_.size(), conventions().most_selector_bytes)) {
      if (!scout(part)) {
        run_in_batches(part);
        keep_crash();
      }
    }
    find_hidden_startup();
  } else {
    run_in_batches(selectors_);
  }
}

void Survey::run_deferred() {
  while (!deferred_.empty()) {
    const std::size_t before = cases_.size();
    run_once({deferred_.begin()->second});
    deferred_.erase(deferred_.begin());
    for (Case& found : std::span(cases_).subspan(before)) {
      found.deferred = true;
    }
  }
}

void Survey::run_in_batches(const Selectors& selectors) {
  // A harness's time-out is the only hint at how long its cases run.
  const Seconds guess = stage_.traits.short_samples ? 1.7 * sample_time() : stage_.traits.timeout / 600;
  const auto most = std::min(static_cast<std::size_t>(4 * startup() / guess) + 1, most_selectors_in_batch);
  for (const Selectors& part : in_parts(selectors, most, most_bytes_in_batch())) {
    run_once(part);
  }
}

Batch Survey::batch_for(std::size_t side, const Selectors& selectors) const {
  Batch batch{.sides = {side}, .pace = {.sample_time = survey_sample_time()}};
  std::ranges::copy_if(selectors, std::back_inserter(batch.selectors),
                       [&](const std::string& selector) { return listed_[side].contains(selector); });
  if (stage_.job.policy.together && !batch.selectors.empty()) {
    batch.selectors = {""};
  }
  return batch;
}

Outcome Survey::run_side(std::size_t side, const Selectors& selectors) {
  Outcome outcome = try_side(side, selectors);
  const bool retries = std::ranges::any_of(
      outcome.failures, [&](const auto& entry) { return deserves_retry(side, entry.second); });
  return retries && !outcome.timed_out ? try_side(side, selectors) : std::move(outcome);
}

Outcome Survey::try_side(std::size_t side, const Selectors& selectors) {
  turn_to(side);
  const Batch batch = batch_for(side, selectors);
  Outcome outcome;
  try {
    if (!batch.selectors.empty()) {
      launcher_.run_side(side, batch, outcome);
    }
  } catch (const OutOfTime&) {
    outcome = {};
    for (const auto& selector : batch.selectors) {
      outcome.failures[selector] = {.message = fmt::format("did not finish a first run within the budget of "
                                                           "{:g} s; unless it hangs, raise BUDGET (--budget)",
                                                           budget_.total().count()),
                                    .limit = Failure::Limit::budget};
    }
  }
  return outcome;
}

void Survey::run_once(const Selectors& selectors) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(listed_.size());
  for (std::size_t side = 0; side < listed_.size(); ++side) {
    outcomes.push_back(run_side(side, selectors));
  }
  add_cases(selectors, outcomes);
}

void Survey::add_cases(const Selectors& selectors, std::vector<Outcome>& outcomes) {
  const std::size_t before = cases_.size();
  name_cases(selectors, outcomes);
  for (Case& subject : std::span(cases_).subspan(before)) {
    for (std::size_t side = 0; side < outcomes.size(); ++side) {
      Outcome& outcome = outcomes[side];
      const bool owed = outcome.failure_of(subject.selector) != nullptr ||
                        (stage_.traits.selects_by_name && listed_[side].contains(subject.name));
      if (owed || outcome.find(subject.name) != nullptr) {
        if (Sighting* sighting = check_presence(subject, subject.sides[side], outcome)) {
          subject.sides[side].first = std::move(*sighting);
        }
      }
    }
  }
  if (on_progress_) {
    on_progress_({.cases = std::max(selectors_.size(), names_.size()), .elapsed = budget_.elapsed()});
  }
}

/// One for each case seen, and one for each selector that should have given a case and did not.
void Survey::name_cases(const Selectors& selectors, std::vector<Outcome>& outcomes) {
  // Results are read as UTF-8, but a case is selected by the very bytes that the program listed.
  std::map<std::string, std::string> as_listed;
  for (const std::string& selector : selectors) {
    as_listed.emplace(valid_utf8(selector), selector);
  }
  std::set<std::string> answered;
  for (std::size_t side = outcomes.size(); side-- > 0;) {
    for (const Sighting& sighting : outcomes[side].sightings()) {
      const CaseObservation& seen = sighting.observation;
      const auto listed = as_listed.find(seen.selector);
      if (listed == as_listed.end() && stage_.job.policy.together && !as_listed.contains("")) {
        continue;  // it ran only for the sake of the others
      }
      const std::string& selector = listed == as_listed.end() ? seen.selector : listed->second;
      answered.insert({"", selector});
      if (!names_.insert(seen.name).second) {
        continue;
      }
      if (share_.wants(seen.name)) {
        add_case(seen.name, selector);
      } else {
        unwanted_.push_back(seen.name);
      }
    }
  }
  for (const auto& selector : selectors) {
    const bool failed = std::ranges::any_of(
        outcomes, [&](const Outcome& outcome) { return outcome.failure_of(selector) != nullptr; });
    if (!answered.contains(selector) &&
        (failed || (stage_.traits.selects_by_name && !is_chatter(selector)))) {
      add_case(selector.empty() ? stage_.job.name : selector, selector);
    }
  }
}

/// A line that the program printed among its list of cases, and that its harness does not know as one.
bool Survey::is_chatter(const std::string& selector) {
  for (std::size_t side = 0; side < listed_.size() && stage_.traits.selects; ++side) {
    if (listed_[side].contains(selector) && !run_side(side, {selector}).matched_nothing) {
      return false;
    }
  }
  chatter_.push_back(selector);
  return true;
}

Case& Survey::add_case(const std::string& name, const std::string& selector) {
  // A harness that cannot list tells its selectors as it runs them.
  const std::size_t place = places_.try_emplace(selector, places_.size() - places_.count("")).first->second;
  Case& subject = cases_.emplace_back(
      Case{.name = name, .selector = stage_.traits.selects ? selector : "", .place = place});
  for (std::size_t side = 0; side < broken_.size(); ++side) {
    subject.sides.push_back(
        {.presence = broken_[side] ? Presence::failed : Presence::absent,
         .identical = side > 0 && stage_.job.sides[side].identical && !stage_.job.policy.all_cases,
         .why = broken_[side].value_or(Failure())});
  }
  return subject;
}

std::vector<Case> Survey::take_cases() { return std::exchange(cases_, {}); }

std::vector<Case> Survey::take_unsurveyed() {
  for (const auto& [place, selector] : std::exchange(deferred_, {})) {
    Case& subject = add_case(selector, selector);
    for (std::size_t side = 0; side < listed_.size(); ++side) {
      Presence& presence = subject.sides[side].presence;
      presence = listed_[side].contains(selector) ? Presence::present : presence;
    }
  }
  return take_cases();
}

std::vector<std::string> Survey::notes() const {
  std::vector<std::string> notes;
  if (selectors_.empty() && unsharded_count_ > 0) {
    notes.push_back(describe_empty_shard(stage_.job));
  }
  if (!chatter_.empty()) {
    notes.push_back(
        fmt::format("ignored listed lines that select no case ({}, the first is '{}'); a case whose name "
                    "holds a line break or an escape code is not measured until it is renamed",
                    chatter_.size(), excerpt(chatter_.front())));
  }
  return notes;
}

}  // namespace tandem
