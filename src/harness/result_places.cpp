#include "harness/result_places.hpp"

#include <algorithm>
#include <unordered_map>

namespace tandem {

std::vector<std::size_t> result_places(const Harness& harness, std::string_view output,
                                       const Observation& cases) {
  std::unordered_map<std::string_view, std::size_t> last_named;
  std::vector<std::size_t> unnamed;
  for (std::size_t start = 0; start < output.size();) {
    const std::string_view line = output.substr(start, output.find('\n', start) - start);
    if (const auto name = harness.result_in(line); name && name->empty()) {
      unnamed.push_back(start);
    } else if (name) {
      last_named[*name] = start;
    }
    start += line.size() + 1;
  }
  const bool counts_agree =
      std::ranges::count(cases, CaseStatus::measured, &CaseObservation::status) == std::ssize(unnamed);
  std::vector<std::size_t> places;
  auto next = unnamed.begin();
  for (const CaseObservation& seen : cases) {
    const auto named = last_named.find(seen.name);
    const bool is_counted = counts_agree && seen.status == CaseStatus::measured;
    places.push_back(is_counted ? *next++ : named != last_named.end() ? named->second : unknown_place);
  }
  return places;
}

}  // namespace tandem
