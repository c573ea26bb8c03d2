#include "launch/lockstep.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "sampling/activity.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

std::int64_t in_nanoseconds(Seconds time) { return std::llround(time.count() * 1e9); }

/// Goes through one side's cases in order, and finds each of their values among the agent's samples.
class SeatAudit {
 public:
  SeatAudit(const agent::Board& board, std::size_t seat, Outcome& outcome)
      : left_(
            std::span(board.samples[seat]).first(static_cast<std::size_t>(board.seats[seat].sample_count))) {
    for (Sighting& sighting : outcome.sightings()) {
      by_selector_[sighting.observation.selector].push_back(&sighting);
    }
  }

  /// Empty if the harness reported nothing for it.
  const std::vector<Sighting*>& sightings(const std::string& selector) {
    return by_selector_[valid_utf8(selector)];
  }

  /// The positions of the selector's samples, or the trouble with them.
  std::variant<std::vector<std::uint32_t>, Trouble> match(const std::string& selector) {
    std::vector<std::uint32_t> positions;
    const std::int64_t cpu_before = cpu_so_far_;
    for (Sighting* sighting : sightings(selector)) {
      const CaseObservation& seen = sighting->observation;
      const auto cpu =
          std::ranges::find(seen.samples, "cpu-time", [](const Sample& s) { return s.metric.name; });
      if (cpu == seen.samples.end()) {
        return Trouble::strays;
      }
      for (const double value : cpu->values) {
        const agent::Sample* sample = find(value * static_cast<double>(seen.iterations.value_or(0)));
        if (sample == nullptr || sample->waited) {
          return sample == nullptr ? Trouble::strays : Trouble::waits;
        }
        positions.push_back(sample->position);
        sighting->resident_bytes = sample->resident_bytes;
        cpu_so_far_ = sample->cpu_so_far;
      }
    }
    for (Sighting* sighting : sightings(selector)) {
      // The set-up of a launch's first case comes before the agent's count begins.
      const Seconds cost(static_cast<double>(cpu_so_far_ - cpu_before) * 1e-9);
      sighting->cost = sighting->alone ? sighting->cost : cost;
    }
    return positions;
  }

 private:
  const agent::Sample* find(double length) {
    // Some versions print a time with seven digits.
    const auto found = std::ranges::find_if(left_, [&](const agent::Sample& sample) {
      return std::abs(static_cast<double>(sample.length) - length) <= 2 + 1e-6 * length;
    });
    if (found == left_.end()) {
      return nullptr;
    }
    left_ = {found + 1, left_.end()};
    return &*found;
  }

  std::span<const agent::Sample> left_;
  std::unordered_map<std::string, std::vector<Sighting*>> by_selector_;
  std::int64_t cpu_so_far_ = 0;
};

class Audit {
 public:
  Audit(const agent::Board& board, const Batch& batch, std::span<const SeatReport> reports, Taken& taken)
      : board_(board), batch_(batch), reports_(reports), taken_(taken) {
    for (std::size_t seat = 0; seat < reports.size(); ++seat) {
      seats_.emplace_back(board, seat, taken.outcomes[batch.sides[seat]]);
    }
  }

  void run(const Traits& traits) {
    const auto stop = why_stopped();
    const bool names_cases = !traits.closing.empty() && !batch_.selectors.front().empty();
    taken_.trouble = trouble_of_launch(stop.has_value());
    if (!taken_.trouble && names_cases) {
      find_culprit(stop);
    }
    if (!taken_.trouble) {
      taken_.trouble = stop;
    }
    if (!taken_.trouble && !batch_.pace.steered && any_seat(&agent::Seat::strayed)) {
      taken_.trouble = Trouble::strays;
    }
    if (taken_.trouble == Trouble::fails) {
      blame_failures();
    }
    if (!batch_.pace.steered) {
      share_resident_size();
    }
  }

 private:
  bool any_seat(const std::atomic<bool> agent::Seat::*flag) const {
    return std::ranges::any_of(std::span(board_.seats).first(reports_.size()),
                               [&](const agent::Seat& seat) { return (seat.*flag).load(); });
  }

  std::optional<Trouble> why_stopped() const {
    if (reports_.front().ending == Ending::guard) {
      return Trouble::collides;
    }
    if (std::ranges::any_of(reports_, [](const SeatReport& report) { return report.failure.has_value(); })) {
      return Trouble::fails;
    }
    return std::nullopt;
  }

  /// What spoils all the cases of the launch, without saying which of them did it.
  std::optional<Trouble> trouble_of_launch(bool stopped) const {
    const bool tripped = reports_.front().ending == Ending::guard;
    for (std::size_t seat = 0; seat < reports_.size() && !tripped; ++seat) {
      if (!board_.seats[seat].loaded || (!stopped && board_.seats[seat].owner == 0)) {
        return Trouble::no_agent;
      }
      if (const Usage& usage = reports_[seat].usage;
          !stopped && batch_.pace.pinned && usage.main_thread_cpu && !is_single_threaded(usage)) {
        return Trouble::threads;
      }
    }
    if (any_seat(&agent::Seat::crowded)) {
      return Trouble::threads;
    }
    if (any_seat(&agent::Seat::deaf)) {
      return Trouble::deaf;
    }
    if (batch_.pace.stops_astray()) {
      return std::nullopt;
    }
    if (any_seat(&agent::Seat::waited) && batch_.pace.pinned && !stopped) {
      return Trouble::waits;
    }
    return any_seat(&agent::Seat::strayed) && !stopped ? std::optional(Trouble::strays) : std::nullopt;
  }

  void find_culprit(std::optional<Trouble> stop) {
    for (std::size_t place = 0; place < batch_.selectors.size(); ++place) {
      if (const auto trouble = trouble_with(batch_.selectors[place], stop)) {
        // The stop spoilt the agent's account of earlier cases, unless it keeps one for each.
        const bool is_exact =
            batch_.pace.steered || !batch_.pace.pinned || !(any_seat(&agent::Seat::waited) && place > 0);
        taken_.trouble = trouble;
        taken_.culprit = is_exact || trouble == Trouble::fails ? std::optional(place) : std::nullopt;
        return;
      }
    }
  }

  std::optional<Trouble> trouble_with(const std::string& selector, std::optional<Trouble> stop) {
    const auto has_error = [](const Sighting* s) { return s->observation.status != CaseStatus::measured; };
    if (batch_.pace.company == Company::predecessors && !stop) {
      return std::nullopt;  // a predecessor need not work, nor be on every side
    }
    if (std::ranges::any_of(
            seats_, [&](SeatAudit& s) { return std::ranges::any_of(s.sightings(selector), has_error); })) {
      return Trouble::fails;
    }
    if (std::ranges::any_of(seats_, [&](SeatAudit& s) { return s.sightings(selector).empty(); })) {
      return stop.value_or(Trouble::strays);
    }
    std::vector<std::uint32_t> first;
    for (SeatAudit& seat : batch_.pace.steered ? std::span(seats_) : std::span<SeatAudit>()) {
      auto matched = seat.match(selector);
      if (const auto* trouble = std::get_if<Trouble>(&matched)) {
        return *trouble;
      }
      if (&seat == seats_.data()) {
        first = std::move(std::get<0>(matched));
      } else if (first != std::get<0>(matched)) {
        return Trouble::strays;
      }
    }
    return std::nullopt;
  }

  void blame_failures() {
    const auto& all = batch_.selectors;
    for (std::size_t seat = 0; seat < reports_.size(); ++seat) {
      if (const auto& failure = reports_[seat].failure) {
        Outcome& outcome = taken_.outcomes[batch_.sides[seat]];
        outcome.failures[taken_.culprit ? all[*taken_.culprit] : ""] = *failure;
      }
    }
  }

  void share_resident_size() {
    for (std::size_t seat = 0; seat < reports_.size(); ++seat) {
      std::int64_t most = 0;
      for (int i = 0; i < board_.seats[seat].sample_count; ++i) {
        most = std::max(most, board_.samples[seat][static_cast<std::size_t>(i)].resident_bytes);
      }
      for (Sighting& sighting : taken_.outcomes[batch_.sides[seat]].sightings()) {
        sighting.resident_bytes = most;
      }
    }
  }

  const agent::Board& board_;
  const Batch& batch_;
  std::span<const SeatReport> reports_;
  Taken& taken_;
  std::vector<SeatAudit> seats_;
};

}  // namespace

Clockwork clockwork_for(const Pace& pace, const Traits& traits) {
  if (!pace.fast_clock || !pace.sample_time) {
    return {};
  }
  // Catch2 spends three samples' time on choosing their iterations, so a short one is cut in two.
  if (traits.hurries) {
    return *pace.sample_time <= 2 * Clockwork().hurried_sample ? Clockwork{8, Seconds(0.0008)}
                                                               : Clockwork{.rate = 4};
  }
  constexpr double fastest_clock = 6;
  const double rate = traits.fixed_sample.value_or(Seconds(0)) / *pace.sample_time;
  return {.rate = static_cast<int>(std::clamp(rate, 1.0, fastest_clock))};
}

std::int64_t hurry_for(const Pace& pace, const Traits& traits) {
  // Catch2 runs a sample for a thousand times its clock's resolution.
  const Clockwork clockwork = clockwork_for(pace, traits);
  return traits.hurries ? in_nanoseconds(clockwork.rate * clockwork.hurried_sample / 1000) : 0;
}

agent::Orders lockstep_orders(const Batch& batch, const Traits& traits, Seconds timeout) {
  const Pace& pace = batch.pace;
  // Google Benchmark lets threads that mostly wait run for up to fifty times the length of a sample.
  const int slack = pace.pinned ? 10 : 60;
  const Seconds patience = std::min(Seconds(1) + slack * batch.expected.value_or(Seconds(0)), timeout / 2);
  return {.seats = static_cast<std::int32_t>(batch.sides.size()),
          .spans = pace.steered ? agent::Spans::cpu_clock : agent::Spans::reports,
          .slice = in_nanoseconds(pace.slice),
          .least_sample =
              pace.steered && !pace.iterations ? in_nanoseconds(pace.sample_time.value_or(Seconds(0))) : 0,
          .patience = in_nanoseconds(patience),
          .heap_seed = batch.seed,
          .report_descriptor = traits.writes_result_file ? agent::result_descriptor : 1,
          .stops_wall_clock = traits.clocking == Clocking::wall_clock,
          .clock_rate = clockwork_for(pace, traits).rate,
          .has_threads = !pace.pinned,
          .crowding = pace.crowding,
          .hurry = hurry_for(pace, traits)};
}

void audit_lockstep(const agent::Board& board, const Batch& batch, const Traits& traits,
                    std::span<const SeatReport> reports, Taken& taken) {
  Audit(board, batch, reports, taken).run(traits);
}

}  // namespace tandem
