#include "pgo/fdata.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ostream>

#include "model/error.hpp"
#include "process/files.hpp"
#include "text/lines.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Takes the last word off the line. Absent unless it is a count.
std::optional<std::uint64_t> take_last_count(std::string_view& line) {
  const std::size_t blank = line.rfind(' ');
  const std::string_view word = line.substr(blank + 1);
  std::uint64_t count = 0;
  const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), count);
  line = line.substr(0, blank);
  return fault == std::errc() && end == word.data() + word.size() ? std::optional(count) : std::nullopt;
}

/// BOLT reads signed numbers, and adds several up.
void add_capped(std::uint64_t& total, std::uint64_t count, std::uint32_t weight) {
  constexpr std::uint64_t most = std::uint64_t{1} << 56;
  total = std::min(total + std::min(count, most / weight) * weight, most);
}

}  // namespace

void Fdata::add(const fs::path& file, std::uint32_t weight) {
  constexpr std::size_t words_in_branch = 6;
  LineReader reader(file);
  while (const auto line = reader.next()) {
    std::string_view branch = trimmed(*line);
    if (branch.empty()) {
      continue;
    }
    const auto taken = take_last_count(branch);
    const auto missed = take_last_count(branch);
    if (!taken || !missed || split_blanks(branch).size() < words_in_branch) {
      throw Error(fmt::format("the BOLT profile {} is damaged: {} is no branch", file.generic_string(),
                              excerpt(*line)));
    }
    if (*taken > 0) {
      auto& [all_missed, all_taken] = counts_[std::string(branch)];
      add_capped(all_missed, *missed, weight);
      add_capped(all_taken, *taken, weight);
    }
  }
}

void Fdata::save(const fs::path& file) const {
  write_atomically(file, [&](std::ostream& out) {
    for (const auto& [branch, counts] : counts_) {
      out << branch << ' ' << counts.first << ' ' << counts.second << '\n';
    }
  });
}

}  // namespace tandem
