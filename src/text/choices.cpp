#include "text/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tandem {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_choice(std::string_view kind, std::string_view given, std::vector<std::string> known) {
  constexpr std::size_t most_listed = 60;
  if (known.empty()) {
    return fmt::format("unknown {} '{}'; there are none to choose from", kind, given);
  }
  std::vector<std::pair<std::size_t, std::string>> ranked;
  ranked.reserve(known.size());
  for (auto& name : known) {
    const std::size_t distance = edit_distance(given.substr(0, 200), name);
    ranked.emplace_back(distance, std::move(name));
  }
  std::sort(ranked.begin(), ranked.end());
  std::string message = fmt::format("unknown {} '{}'; choose from: ", kind, given);
  for (std::size_t i = 0; i < std::min(ranked.size(), most_listed); ++i) {
    message += (i == 0 ? "" : ", ") + ranked[i].second;
  }
  return ranked.size() > most_listed ? fmt::format("{} and {} more", message, ranked.size() - most_listed)
                                     : message;
}

}  // namespace tandem
