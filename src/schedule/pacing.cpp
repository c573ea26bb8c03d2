#include "schedule/pacing.hpp"

#include <algorithm>

#include "stats/estimate.hpp"

namespace tandem {

std::string describe_trouble(Trouble trouble) {
  switch (trouble) {
    case Trouble::collides:
      return "it writes files or other output, opens sockets or starts threads, so two copies could collide";
    case Trouble::no_agent:
      return "the lockstep agent does not load into it, as with a static or sanitized program";
    case Trouble::threads:
      return "it uses threads or other processes, so it is compared on wall time with all its cores";
    case Trouble::deaf:
      return "it blocks or uses the signal that lockstep needs";
    case Trouble::waits:
      return "it waits, so it is compared on wall time";
    case Trouble::strays:
      return "its sides do not read their clocks alike, so they cannot keep in step";
    case Trouble::fails:
      break;
  }
  return "it failed in lockstep";
}

std::string obstacle_in_memory(const Circumstances& given, Sightings sides) {
  const std::int64_t each = given.memory_bytes / (2 * std::ssize(sides));
  return every_side(sides, [&](const Usage& usage) { return usage.max_rss_bytes.value_or(each) < each; })
             ? ""
             : "its copies would not fit in memory together";
}

Seconds check_time_for(const Circumstances& given, Seconds iteration) {
  constexpr Seconds longest_check{0.1};
  if (given.traits.fixed_sample) {
    return *given.traits.fixed_sample;
  }
  if (given.traits.hurries) {  // left to itself, Catch2 takes a hundred samples
    return std::clamp(100 * iteration, Seconds(0.006), Seconds(0.02));
  }
  // Harnesses overshoot the time asked for by about 40%, so a check runs over 6,000 iterations.
  if (const Seconds wanted = 4500 * iteration; wanted <= longest_check) {
    return std::max(wanted, Seconds(0.003));
  }
  // Where no check could get that far, a large suite keeps its checks shorter.
  return std::clamp(Seconds(1.5) / static_cast<double>(given.selectors), Seconds(0.01), longest_check);
}

void Inflation::add(Sightings sides, Depth depth) {
  constexpr std::size_t times_kept = 16;
  if (sides_.size() != sides.size()) {  // the first round, or a side has failed
    sides_.assign(sides.size(), {});
  }
  for (std::size_t place = 0; place < sides.size(); ++place) {
    auto& times = depth == Depth::quick ? sides_[place].quick : sides_[place].thorough;
    const double time = iteration_time(*sides[place]).count();
    if (times.size() < times_kept) {
      times.push_back(time);
    } else if (depth == Depth::quick) {  // a spell of noise may have spoilt all that are kept
      double& fastest = *std::ranges::min_element(times);
      fastest = std::min(fastest, time);
    }
  }
}

void Inflation::forget_quick_rounds() {
  for (Times& side : sides_) {
    side.quick.clear();
  }
}

double Inflation::of(std::size_t place) const {
  if (place >= sides_.size() || sides_[place].quick.empty() || sides_[place].thorough.empty()) {
    return 1;
  }
  const double alone = median(sides_[place].thorough);
  return alone > 0 ? std::max(median(sides_[place].quick) / alone, 1.0) : 1;
}

double Inflation::certain() const {
  double worst = 1;
  for (const Times& side : sides_) {
    if (side.quick.size() >= 3 && !side.thorough.empty() && median(side.thorough) > 0) {
      worst = std::max(worst, std::ranges::min(side.quick) / median(side.thorough));
    }
  }
  return worst;
}

bool Inflation::is_deflated() const {
  return std::ranges::any_of(sides_, [](const Times& side) {
    return side.quick.size() >= 2 && !side.thorough.empty() &&
           2 * std::ranges::max(side.quick) < median(side.thorough);
  });
}

double Inflation::worst() const {
  double worst = 1;
  for (std::size_t place = 0; place < sides_.size(); ++place) {
    worst = std::max(worst, of(place));
  }
  return worst;
}

}  // namespace tandem
