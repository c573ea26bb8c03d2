#include "pgo/gcda.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>
#include <span>

#include "model/error.hpp"

namespace tandem {
namespace {

constexpr std::uint32_t gcda_magic = 0x67636461;
constexpr std::uint32_t summary_tag = 0xA1000000;
constexpr std::uint32_t function_tag = 0x01000000;
constexpr std::uint32_t first_counter_tag = 0x01A10000;
constexpr int counter_tag_shift = 17;
constexpr std::size_t most_tracked_values = 32;
constexpr std::size_t most_counters = std::size_t{1} << 25;

/// In the order of GCC's gcov-counter.def.
enum class CounterKind {
  arcs,
  interval,
  pow2,
  top_values,
  call_targets,
  average,
  bits,
  first_run,
  conditions,
  paths
};

CounterKind kind_of_tag(std::uint32_t tag) {
  return static_cast<CounterKind>((tag - first_counter_tag) >> counter_tag_shift);
}

/// The version is four characters: "B22*" is 12.2.
int gcc_major(std::uint32_t version) {
  return (static_cast<int>(version >> 24) - 'A') * 10 + static_cast<int>(version >> 16 & 0xFF) - '0';
}

/// GCC 12 added a checksum to the header, and began to give lengths in bytes instead of words.
bool has_gcc12_layout(std::uint32_t version) { return gcc_major(version) >= 12; }

class GcdaWords {
 public:
  explicit GcdaWords(std::string_view bytes) : rest_(bytes), big_endian_(bytes.starts_with("gcda")) {}

  std::uint32_t word() {
    if (rest_.size() < 4) {
      throw Error("is truncated");
    }
    std::uint32_t value = 0;
    for (int i = 0; i < 4; ++i) {
      value = value << 8 | static_cast<unsigned char>(rest_[big_endian_ ? i : 3 - i]);
    }
    rest_.remove_prefix(4);
    return value;
  }

  /// A negative length stands for that many words of zeros.
  std::vector<std::int64_t> counters(std::int64_t words) {
    const auto count = static_cast<std::size_t>(std::abs(words) / 2);
    counters_read_ += count;
    if (counters_read_ > most_counters) {
      throw Error(fmt::format("is damaged, or has more than the limit of {} counters", most_counters));
    }
    std::vector<std::int64_t> values(words < 0 ? count : 0);
    while (values.size() < count) {
      const std::uint64_t low = word();
      values.push_back(static_cast<std::int64_t>(std::uint64_t{word()} << 32 | low));
    }
    return values;
  }

 private:
  std::string_view rest_;
  bool big_endian_;
  std::size_t counters_read_ = 0;
};

void read_gcda_record(GcdaWords& in, std::uint32_t tag, Gcda& profile) {
  const std::int64_t words =
      static_cast<std::int32_t>(in.word()) / (has_gcc12_layout(profile.version) ? 4 : 1);
  const bool counters = tag >= first_counter_tag && kind_of_tag(tag) <= CounterKind::paths;
  if (tag == summary_tag && words == 2) {
    profile.runs = in.word();
    profile.sum_max = in.word();
  } else if (tag == function_tag && (words == 0 || words == 3)) {
    auto& identity = profile.functions.emplace_back().identity;
    std::generate_n(std::back_inserter(identity), words, [&] { return in.word(); });
  } else if (counters && words % 2 == 0 && !profile.functions.empty()) {
    profile.functions.back().counters.push_back({tag, in.counters(words)});
  } else {
    throw Error(fmt::format("is damaged (record {:#x})", tag));
  }
}

/// Saturates instead of overflowing.
template <class Count>
Count add_weighted(Count total, Count part, std::uint32_t weight) {
  const bool overflow =
      __builtin_mul_overflow(part, weight, &part) || __builtin_add_overflow(total, part, &total);
  return overflow ? std::numeric_limits<Count>::max() : total;
}

/// The commonest values seen at one place. On disk: the total, negated once a value has been dropped, the
/// number of values, then each value and its count.
class ValueHistogram {
 public:
  /// Consumes one histogram from the front of the counters.
  void take(std::span<const std::int64_t>& counters, std::uint32_t weight) {
    if (counters.size() < 2 || static_cast<std::uint64_t>(counters[1]) > (counters.size() - 2) / 2) {
      throw Error("is damaged (value profile)");
    }
    incomplete_ = incomplete_ || counters[0] < 0;
    const auto total = std::max(counters[0], -std::numeric_limits<std::int64_t>::max());
    total_ = add_weighted(total_, std::abs(total), weight);
    const auto length = static_cast<std::size_t>(2 + 2 * counters[1]);
    for (std::size_t i = 2; i < length; i += 2) {
      counts_[counters[i]] = add_weighted(counts_[counters[i]], counters[i + 1], weight);
    }
    counters = counters.subspan(length);
  }

  void append_to(std::vector<std::int64_t>& counters) const {
    std::vector<std::pair<std::int64_t, std::int64_t>> top(counts_.begin(), counts_.end());
    std::stable_sort(top.begin(), top.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    top.resize(std::min(top.size(), most_tracked_values));
    counters.push_back(incomplete_ || top.size() < counts_.size() ? -total_ : total_);
    counters.push_back(static_cast<std::int64_t>(top.size()));
    for (const auto& [value, count] : top) {
      counters.insert(counters.end(), {value, count});
    }
  }

 private:
  std::int64_t total_ = 0;
  bool incomplete_ = false;
  std::map<std::int64_t, std::int64_t> counts_;
};

std::vector<std::int64_t> merge_histograms(std::span<const std::int64_t> total,
                                           std::span<const std::int64_t> part, std::uint32_t weight) {
  std::vector<std::int64_t> merged;
  while (!part.empty()) {
    ValueHistogram histogram;
    if (!total.empty()) {
      histogram.take(total, 1);
    }
    histogram.take(part, weight);
    histogram.append_to(merged);
  }
  return merged;
}

void require_same_code(bool same) {
  if (!same) {
    throw Error("comes from other code than another trainer's profile of that file");
  }
}

void accumulate_counters(Gcda::Counters& total, const Gcda::Counters& part, std::uint32_t weight) {
  require_same_code(total.tag == 0 || total.tag == part.tag);
  total.tag = part.tag;
  const auto kind = kind_of_tag(part.tag);
  if (kind == CounterKind::top_values || kind == CounterKind::call_targets) {
    total.values = merge_histograms(total.values, part.values, weight);
    return;
  }
  require_same_code(total.values.empty() || total.values.size() == part.values.size());
  total.values.resize(part.values.size());
  for (std::size_t i = 0; i < part.values.size(); ++i) {
    auto& sum = total.values[i];
    const auto value = part.values[i];
    if (kind == CounterKind::first_run) {
      sum = sum == 0 || (value != 0 && value < sum) ? value : sum;
    } else if (kind >= CounterKind::bits) {
      sum |= value;
    } else {
      sum = add_weighted(sum, value, weight);
    }
  }
}

}  // namespace

std::string Gcda::gcc_version() const {
  return fmt::format("{}.{}", gcc_major(version), static_cast<int>(version >> 8 & 0xFF) - '0');
}

int Gcda::functions_run() const {
  return static_cast<int>(std::ranges::count_if(functions, [](const Function& function) {
    return !function.counters.empty() &&
           std::ranges::any_of(function.counters[0].values, [](auto count) { return count != 0; });
  }));
}

Gcda parse_gcda(std::string_view bytes) {
  if (bytes.empty()) {
    throw Error("is empty");
  }
  GcdaWords in(bytes);
  if (in.word() != gcda_magic) {
    throw Error("is not a GCC profile");
  }
  Gcda profile{.version = in.word()};
  if (gcc_major(profile.version) < 11) {
    throw Error("is from a version of GCC older than 11");
  }
  profile.stamp = in.word();
  profile.checksum = has_gcc12_layout(profile.version) ? in.word() : 0;
  // GCC ends the file with a zero tag, so even a cut between two records is noticed.
  for (auto tag = in.word(); tag != 0; tag = in.word()) {
    read_gcda_record(in, tag, profile);
  }
  return profile;
}

std::string serialize_gcda(const Gcda& profile) {
  std::string bytes;
  const auto put = [&](std::uint64_t word) {
    for (int shift = 0; shift < 32; shift += 8) {
      bytes += static_cast<char>(word >> shift & 0xFF);
    }
  };
  const auto start_record = [&](std::uint32_t tag, std::size_t words) {
    put(tag);
    put(words * (has_gcc12_layout(profile.version) ? 4 : 1));
  };
  put(gcda_magic);
  put(profile.version);
  put(profile.stamp);
  if (has_gcc12_layout(profile.version)) {
    put(profile.checksum);
  }
  start_record(summary_tag, 2);
  put(profile.runs);
  put(profile.sum_max);
  for (const auto& function : profile.functions) {
    start_record(function_tag, function.identity.size());
    std::ranges::for_each(function.identity, put);
    for (const auto& counters : function.counters) {
      start_record(counters.tag, 2 * counters.values.size());
      for (const auto value : counters.values) {
        put(value);
        put(static_cast<std::uint64_t>(value) >> 32);
      }
    }
  }
  put(0);
  return bytes;
}

void accumulate_gcda(Gcda& total, const Gcda& part, std::uint32_t weight) {
  if (total.version == 0) {
    // GCC stamps each compilation with the time and ignores the stamp in a profile. Without it, the same
    // counts make the same file.
    total = {.version = part.version, .checksum = part.checksum};
    total.functions.resize(part.functions.size());
  }
  require_same_code(total.version == part.version && total.functions.size() == part.functions.size());
  total.runs = add_weighted(total.runs, part.runs, weight);
  total.sum_max = add_weighted(total.sum_max, part.sum_max, weight);
  for (std::size_t i = 0; i < part.functions.size(); ++i) {
    auto& sum = total.functions[i];
    const auto& function = part.functions[i];
    if (function.identity.empty()) {
      continue;
    }
    if (sum.identity.empty()) {
      sum = {function.identity, std::vector<Gcda::Counters>(function.counters.size())};
    }
    require_same_code(sum.identity == function.identity && sum.counters.size() == function.counters.size());
    for (std::size_t k = 0; k < function.counters.size(); ++k) {
      accumulate_counters(sum.counters[k], function.counters[k], weight);
    }
  }
}

}  // namespace tandem
