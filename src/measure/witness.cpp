#include "measure/witness.hpp"

#include <algorithm>

namespace tandem {

void Witness::turn_to(std::optional<std::size_t> side) {
  FileWatch::Seen seen = watch_.take();
  if (side_) {
    sides_[*side_].read.merge(seen.opened);
    written_.merge(seen.written);
    complete_ &= seen.complete;
  }
  side_ = side;
}

Inspection Witness::report(std::span<const Case> cases) {
  turn_to(std::nullopt);
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    std::erase_if(sides_[side].read, [&](const fs::path& file) { return written_.contains(file); });
    const auto failed = std::ranges::find_if(cases, [&](const Case& subject) {
      const SideState& state = subject.sides[side];
      return state.presence == Presence::failed && state.why.limit == Failure::Limit::none &&
             std::ranges::count(subject.sides, Presence::present, &SideState::presence) > 0;
    });
    sides_[side].failure = failed == cases.end() ? "" : failed->sides[side].why.message;
  }
  return inspector_.inspect(sides_, complete_);
}

}  // namespace tandem
