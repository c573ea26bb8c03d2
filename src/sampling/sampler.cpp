#include "sampling/sampler.hpp"

namespace tandem {

void Outcome::add(Sighting sighting) {
  places_.try_emplace(sighting.observation.name, sightings_.size());
  sightings_.push_back(std::move(sighting));
}

Sighting* Outcome::find(const std::string& name) {
  const auto found = places_.find(name);
  return found == places_.end() ? nullptr : &sightings_[found->second];
}

const Failure* Outcome::failure_of(const std::string& selector) const {
  const auto found = failures.find(failures.contains("") ? "" : selector);
  return found == failures.end() ? nullptr : &found->second;
}

Sighting* check_presence(const Case& subject, SideState& state, Outcome& outcome) {
  Sighting* sighting = outcome.find(subject.name);
  const Failure* failure = outcome.failure_of(subject.selector);
  const CaseStatus status = sighting != nullptr ? sighting->observation.status : CaseStatus::failed;
  if (failure == nullptr && status == CaseStatus::measured && !sighting->observation.samples.empty()) {
    state.presence = Presence::present;
    return sighting;
  }
  // Skipping after it has been measured would otherwise turn a flaky case green.
  const bool skipped = failure == nullptr && status == CaseStatus::skipped && !state.first;
  state.presence = skipped ? Presence::skipped : Presence::failed;
  state.why = failure != nullptr ? *failure : outcome.last_launch;
  if (state.why.message.empty()) {
    const std::string said = sighting != nullptr ? sighting->observation.message : "";
    state.why.message = skipped ? said : said.empty() ? "gave no result for this case" : "reported: " + said;
  }
  return nullptr;
}

}  // namespace tandem
