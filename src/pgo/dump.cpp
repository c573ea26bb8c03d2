#include "pgo/dump.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

namespace tandem {

bool DumpScan::admit(std::uint64_t count, std::uint64_t cutoff) {
  ++measured;
  hottest = std::max(hottest, count);
  return count >= cutoff;
}

LineReader open_dump(const fs::path& path) {
  return LineReader(path, {}, std::numeric_limits<std::int64_t>::max());
}

std::optional<std::uint64_t> leading_count(std::string_view text, const LineReader& reader) {
  std::uint64_t count = 0;
  const auto problem = std::from_chars(text.data(), text.data() + text.size(), count).ec;
  if (problem == std::errc::result_out_of_range) {
    reader.fail("the count does not fit in 64 bits; the dump is damaged, so compile its source again");
  }
  return problem == std::errc() ? std::optional(count) : std::nullopt;
}

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::max(number, 0);
}

}  // namespace tandem
