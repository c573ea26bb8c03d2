#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "schedule/scheduler.hpp"

/// A suite whose cases take no time to run, for driving the real scheduler.
namespace tandem::fake {

/// One side of one case, in one launch.
struct Run {
  std::size_t index = 0;
  std::size_t side = 0;
  bool is_second = false;
  std::span<const std::string> earlier;  ///< The cases that ran before it in this launch.
  Pace pace;

  bool follows(const std::string& other) const { return std::ranges::count(earlier, other) > 0; }
};

/// The nanoseconds that an iteration takes. A negative time fails the case.
using Times = std::function<double(const Run&)>;

/// Stands for a Google Benchmark program whose cases are called "0", "1" and so on, and records each batch.
class Suite : public Sampler {
 public:
  Circumstances given{.traits = {.selects = true, .short_samples = true, .clocking = Clocking::cpu_clock},
                      .startup = Seconds(0.002),
                      .budget = Seconds(1e6),
                      .memory_bytes = 1 << 30,
                      .shared_cache_bytes = 1 << 20};
  int rounds_left = 1'000'000;  ///< The budget, in rounds of one case.
  std::function<std::optional<Trouble>(std::size_t index, const Pace&)> trouble;
  std::function<void(std::size_t index, Sighting&)> amend;
  bool names_culprits = true;
  bool is_watched = false;
  std::set<std::size_t> untouched;  ///< The cases that meet no change.

  std::vector<Batch> batches;
  std::vector<std::size_t> running_at_start;  ///< For each batch, how many others were under way.
  std::vector<Case> cases;                    ///< As the scheduler left them.
  std::vector<Progress> progress;             ///< After each batch, if it is watched.

  Suite(std::size_t count, Times times) : count_(count), times_(std::move(times)) { given.selectors = count; }

  Findings run() {
    Gating gating(given.policy);
    gating.share_false_alarms(given.policy.false_alarm_rate, count_);
    Scheduler scheduler(given, gating);
    scheduler.add(survey());
    scheduler.run(*this, {}, [&] {
      if (is_watched) {
        const Workload work = scheduler.workload();
        progress.push_back({work.cases, work.decided, work.done, work.left, scheduler.standings()});
      }
    });
    auto [finished, findings] = scheduler.finish();
    cases = std::move(finished);
    return std::move(findings);
  }

  void start(std::size_t lane, const Batch& batch) override {
    batches.push_back(batch);
    running_at_start.push_back(under_way_.size());
    under_way_.emplace_back(lane, take(batch));
  }

  std::pair<std::size_t, Taken> await() override {
    auto first = std::move(under_way_.front());
    under_way_.pop_front();
    return first;
  }

 private:
  std::vector<Case> survey() {
    std::vector<Case> found;
    std::vector<std::string> earlier;
    for (std::size_t index = 0; index < count_; ++index) {
      const std::string name = std::to_string(index);
      Case& subject = found.emplace_back(Case{name, given.traits.selects ? name : "", index});
      for (const std::size_t side : {0, 1}) {
        const Run first{index, side, side == 1, earlier, {.sample_time = given.survey_sample_time}};
        subject.sides.push_back({.presence = Presence::present,
                                 .untouched = side == 1 && untouched.contains(index),
                                 .first = sight(first, false)});
      }
      earlier.push_back(name);
    }
    return found;
  }

  Sighting sight(const Run& run, bool alone) const {
    const double time = times_(run);
    const double asked = run.pace.sample_time.value_or(Seconds(0)).count() * 1.4e9;
    const auto iterations = static_cast<std::int64_t>(asked / std::abs(time)) + 1;
    const Seconds cost(std::abs(time) * 1e-9 * static_cast<double>(iterations));
    Sighting sighting{.observation = {.name = std::to_string(run.index),
                                      .status = time < 0 ? CaseStatus::failed : CaseStatus::measured,
                                      .samples = {{{"time", "ns"}, {time}}},
                                      .iterations = iterations},
                      .usage = {cost, cost, cost, Seconds(0), 1 << 20, 0, 1, 0},
                      .cost = cost,
                      .alone = alone};
    if (amend) {
      amend(run.index, sighting);
    }
    return sighting;
  }

  Taken take(const Batch& batch) {
    Taken taken{.outcomes = std::vector<Outcome>(2), .out_of_time = rounds_left <= 0};
    const std::size_t count = taken.out_of_time ? 0 : given.traits.selects ? batch.selectors.size() : count_;
    for (std::size_t place = 0; place < count; ++place) {
      const std::size_t index = given.traits.selects ? std::stoul(batch.selectors[place]) : place;
      taken.trouble =
          trouble && batch.pace.schedule != Schedule::turns ? trouble(index, batch.pace) : std::nullopt;
      if (taken.trouble) {
        taken.culprit = names_culprits ? std::optional(place) : std::nullopt;
        if (taken.trouble == Trouble::fails) {
          taken.outcomes[1].failures[names_culprits ? batch.selectors[place] : ""].message = "crashed";
        }
        break;
      }
      --rounds_left;
      const auto earlier = std::span(batch.selectors).first(given.traits.selects ? place : 0);
      for (const std::size_t side : batch.sides) {
        Sighting sighting = sight({index, side, side != batch.sides[0], earlier, batch.pace}, count == 1);
        taken.spent += sighting.cost;
        taken.outcomes[side].add(std::move(sighting));
      }
    }
    return taken;
  }

  std::size_t count_;
  Times times_;
  std::deque<std::pair<std::size_t, Taken>> under_way_;
};

}  // namespace tandem::fake
