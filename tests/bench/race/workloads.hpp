#pragma once

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <unordered_map>
#include <vector>

namespace race {

/// Does this many equal steps of work and returns a checksum. A change is planted by asking for more steps,
/// so its size is known and both sides run the same machine code.
using Steps = std::function<std::uint64_t(std::int64_t)>;

struct Workload {
  std::string name;
  std::function<Steps()> set_up;
  std::int64_t steps_per_iteration;  ///< As a microbenchmark.
  std::int64_t steps_per_program;    ///< As a whole program; zero if it is not raced as one.
};

inline std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  return (x ^ (x >> 27)) * 0x94d049bb133111ebU + 1;
}

/// Repeats `step(i)` for ever new values of i.
template <class Step>
Steps repeating(Step step) {
  return [step = std::move(step), next = std::uint64_t{0}](std::int64_t steps) mutable {
    std::uint64_t sum = 0;
    for (; steps > 0; --steps) {
      sum += step(++next);
    }
    return sum;
  };
}

inline Steps hashing() {
  return repeating([state = std::uint64_t{1}](std::uint64_t i) mutable { return state = mix(state + i); });
}

inline Steps trigonometry() {
  return repeating([](std::uint64_t i) {
    return static_cast<std::uint64_t>(1000 + 1000 * std::sin(static_cast<double>(i % 1024) * 0.01));
  });
}

inline Steps formatting() {
  return repeating([](std::uint64_t i) { return std::stoull(std::to_string(mix(i) >> 8)); });
}

inline Steps sorting() {
  return repeating([values = std::vector<std::uint64_t>(8)](std::uint64_t i) mutable {
    std::generate(values.begin(), values.end(), [&] { return i = mix(i); });
    std::sort(values.begin(), values.end());
    return values[3];
  });
}

inline Steps allocating() {
  return repeating([held = std::vector<std::string>(64)](std::uint64_t i) mutable {
    std::string fresh(32 + mix(i) % 200, 'x');
    held[i % held.size()].swap(fresh);
    return fresh.size();
  });
}

inline Steps searching() {
  std::vector<std::uint32_t> sorted(4096);
  std::iota(sorted.begin(), sorted.end(), 0);
  return repeating(
      [sorted](std::uint64_t i) { return *std::lower_bound(sorted.begin(), sorted.end(), mix(i) % 4096); });
}

/// Inserts and erases at random in a container that stays half full.
template <class Map>
Steps churning(std::uint64_t keys) {
  Map map;
  for (std::uint64_t key = 0; key < keys; key += 2) {
    map.emplace(key, key);
  }
  return repeating([map, keys](std::uint64_t i) mutable {
    if (const auto [at, added] = map.emplace(mix(i) % keys, i); !added) {
      map.erase(at);
    }
    return map.size();
  });
}

/// Follows one cycle through every cache line of the buffer, in an order that defeats prefetching.
inline Steps chasing(std::size_t bytes) {
  constexpr std::size_t per_line = 16;
  const std::size_t lines = bytes / 64;
  std::vector<std::uint32_t> next(lines * per_line);
  for (std::size_t line = 0; line < lines; ++line) {
    next[line * per_line] = static_cast<std::uint32_t>(line * per_line);
  }
  for (std::size_t line = lines - 1; line > 0; --line) {
    std::swap(next[line * per_line], next[mix(line) % line * per_line]);
  }
  return repeating(
      [next = std::move(next), at = std::uint32_t{0}](std::uint64_t) mutable { return at = next[at]; });
}

inline Steps streaming(std::size_t bytes) {
  constexpr std::size_t block = 64;
  return repeating([data = std::vector<std::uint64_t>(bytes / 8, 3)](std::uint64_t i) {
    const auto* from = data.data() + i * block % data.size();
    return std::accumulate(from, from + block, std::uint64_t{0});
  });
}

/// From compute-bound to cache-bound.
inline std::vector<Workload> workloads() {
  using Tree = std::map<std::uint64_t, std::uint64_t>;
  using Table = std::unordered_map<std::uint64_t, std::uint64_t>;
  return {{"hash", hashing, 100, 12'000'000},
          {"hash_long", hashing, 20'000, 0},
          {"sine", trigonometry, 100, 3'500'000},
          {"format", formatting, 50, 0},
          {"sort", sorting, 50, 500'000},
          {"allocate", allocating, 100, 0},
          {"search", searching, 50, 0},
          {"table", [] { return churning<Table>(2048); }, 50, 0},
          {"tree", [] { return churning<Tree>(4096); }, 50, 400'000},
          {"stream_1M", [] { return streaming(1 << 20); }, 100, 1'200'000},
          {"chase_256K", [] { return chasing(256 << 10); }, 500, 0},
          {"chase_4M", [] { return chasing(4 << 20); }, 500, 600'000}};
}

/// The steps after the planted change. In a copy of the program whose name ends in "new", RACE_SLOWER names
/// the slower workloads and RACE_PERCENT says by how much.
inline std::int64_t planted(const std::string& name, std::int64_t steps) {
  const char* slower = std::getenv("RACE_SLOWER");
  const char* percent = std::getenv("RACE_PERCENT");
  if (slower == nullptr || percent == nullptr || !std::string(program_invocation_name).ends_with("new") ||
      ("," + std::string(slower) + ",").find("," + name + ",") == std::string::npos) {
    return steps;
  }
  return steps + steps * std::atoi(percent) / 100;
}

}  // namespace race
