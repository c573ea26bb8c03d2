#include "measure/rounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "measure/activity.hpp"
#include "measure/batch.hpp"
#include "measure/discovery.hpp"
#include "measure/pacing.hpp"
#include "sampling/loop.hpp"

namespace tandem {
namespace {

/// Beyond this, a first run is too dear to throw away as a warm-up, and too long to need one.
constexpr Seconds longest_warm_up{5};

/// Cases that go into one launch.
struct Group {
  std::vector<std::size_t> cases;
  std::vector<std::size_t> sides;
  Pace pace;
  std::vector<std::string> selectors;
  Seconds cost{};
};

/// Joins the harness and the executor into the loop's Sampler.
class RoundSampler : public Sampler {
 public:
  RoundSampler(Bench& bench, std::span<Instrument* const> instruments)
      : bench_(bench),
        instruments_(instruments),
        cases_(bench.subjects.size()),
        pacings_(cases_.size()),
        random_(bench.job.policy.seed) {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      start_case(i);
    }
  }

  void run() {
    LoopSettings settings{bench_.job.sides.size(), bench_.job.policy.seed, bench_.job.policy.rounds};
    settings.on_sweep = [&](std::size_t undecided, int sweep) {
      progress_ = {cases_.size(), cases_.size() - undecided, sweep};
    };
    try {
      sample_until_decided(*this, cases_, settings);
    } catch (...) {
      hand_over();
      throw;
    }
    hand_over();
  }

  bool take(std::span<const std::size_t> cases, const Order& order, Depth depth) override {
    for (const auto& group : form_groups(cases, depth)) {
      const Seconds started = bench_.budget.elapsed();
      bool out_of_time = false;
      try {
        take_round(group, order, depth);
      } catch (const OutOfTime&) {
        out_of_time = true;  // quicker cases may still fit in what is left
      }
      progress_.elapsed = bench_.budget.elapsed();
      for (const std::size_t i : group.cases) {
        cases_[i].out_of_time = out_of_time;
        cases_[i].spent += (progress_.elapsed - started) / static_cast<double>(group.cases.size());
      }
      if (bench_.on_progress) {
        bench_.on_progress(progress_);
      }
    }
    return bench_.budget.remaining() > Seconds(0);
  }

 private:
  void start_case(std::size_t i) {
    Subject& subject = bench_.subjects[i];
    const Order sides = bench_.live_sides(subject);
    cases_[i].closed = sides.empty();
    if (sides.empty()) {
      return;
    }
    std::vector<Sighting*> first;
    for (const std::size_t side : sides) {
      first.push_back(&*subject.sides[side].first);
    }
    const bool solo =
        std::any_of(instruments_.begin(), instruments_.end(), std::mem_fn(&Instrument::needs_solo_launches));
    pacings_[i] = (bench_.traits.measures_process ? pace_process : pace_harness)(bench_, subject, cases_[i],
                                                                                 solo, first);
    if (subject.cost > longest_warm_up && !solo && subject.schedule == Schedule::turns) {
      record(i, first, sides, Depth::quick);
    }
  }

  std::vector<Group> form_groups(std::span<const std::size_t> cases, Depth depth) const {
    // A check may run longer than it needs, so checks of any length can share a launch.
    using Kind = std::tuple<std::vector<std::size_t>, bool, bool, bool, int, std::optional<Seconds>>;
    std::map<Kind, std::vector<std::size_t>> kinds;
    for (const std::size_t i : cases) {
      const Pace pace = pacings_[i]->pace(depth);
      kinds[{bench_.live_sides(bench_.subjects[i]), pace.shared, pace.pinned, pace.alone, pace.repetitions,
             depth == Depth::quick ? pace.sample_time : std::nullopt}]
          .push_back(i);
    }
    std::vector<Group> groups;
    for (const auto& [kind, members] : kinds) {
      const std::size_t first_of_kind = groups.size();
      for (const std::size_t i : members) {
        const Subject& subject = bench_.subjects[i];
        const Pace pace = pacings_[i]->pace(depth);
        Group* group = groups.size() > first_of_kind ? &groups.back() : nullptr;
        if (group == nullptr || group->selectors.back() != subject.selector) {
          if (group == nullptr || pace.alone || !has_room(bench_, group->selectors, group->cost)) {
            group = &groups.emplace_back(Group{.sides = std::get<0>(kind), .pace = pace});
          }
          group->selectors.push_back(subject.selector);
          group->cost += std::max(subject.cost, 1.7 * pace.sample_time.value_or(Seconds(0)));
        }
        group->cases.push_back(i);
        group->pace.sample_time = std::max(group->pace.sample_time, pace.sample_time);
      }
    }
    return groups;
  }

  /// One outcome for each of the job's sides; none if the sides turn out unable to share a core.
  std::vector<Outcome> launch(const Group& group, const Order& order) {
    constexpr std::size_t page = 4096;
    const Pace& pace = group.pace;
    const Batch batch{.selectors = group.selectors,
                      .sample_time = pace.sample_time,
                      .repetitions = pace.repetitions,
                      .core = pace.shared || pace.pinned ? bench_.executor.quiet_core() : std::nullopt,
                      .expected = (bench_.startup + group.cost) * (pace.shared ? std::ssize(group.sides) : 1),
                      .padding = random_() % page,
                      .instruments = instruments_};
    Order sides = order;
    std::erase_if(sides, [&](std::size_t side) {
      return std::count(group.sides.begin(), group.sides.end(), side) == 0;
    });
    std::vector<Outcome> outcomes(order.size());
    if (!pace.shared) {
      for (const std::size_t side : sides) {
        outcomes[side] = run_batch(bench_, side, batch);
      }
      return outcomes;
    }
    auto together = run_batch_together(bench_, sides, batch, bench_.job.policy.schedule != Schedule::shared);
    for (std::size_t place = 0; place < together.size(); ++place) {
      outcomes[sides[place]] = std::move(together[place]);
    }
    return together.empty() ? std::vector<Outcome>() : outcomes;
  }

  void take_round(const Group& group, const Order& order, Depth depth) {
    auto outcomes = launch(group, order);
    Seconds slowest{};
    for (const auto& outcome : outcomes) {
      slowest = std::max(slowest, outcome.busy);
    }
    for (const std::size_t i : group.cases) {
      if (outcomes.empty()) {
        pacings_[i]->forbid_sharing(
            "it writes files or other output, opens sockets or starts threads, so two copies could collide");
        continue;
      }
      if (depth == Depth::quick) {
        bench_.subjects[i].cost =
            std::max(slowest - bench_.startup, Seconds(0)) / std::ssize(group.selectors);
      }
      const auto sightings = sight(i, group.sides, outcomes);
      if (!cases_[i].closed && pacings_[i]->observe(sightings, depth, group.selectors.size() == 1)) {
        record(i, sightings, order, depth);
      }
    }
  }

  /// The case's measurements on the sides that are still live after this round.
  std::vector<Sighting*> sight(std::size_t i, std::span<const std::size_t> sides,
                               std::vector<Outcome>& outcomes) {
    Subject& subject = bench_.subjects[i];
    Case& progress = cases_[i];
    std::vector<Sighting*> sightings;
    for (const std::size_t side : sides) {
      if (Sighting* sighting = check_presence(subject, side, outcomes[side])) {
        sightings.push_back(sighting);
        continue;
      }
      std::string& message = subject.sides[side].why.message;
      message = fmt::format("in round {} {}", progress.quick_rounds + progress.thorough_rounds + 1, message);
      std::erase_if(progress.series, [&](const Series& series) { return series.side == side; });
    }
    progress.closed = bench_.live_sides(subject).empty();
    return sightings;
  }

  void record(std::size_t i, Sightings sightings, const Order& order, Depth depth) {
    const Subject& subject = bench_.subjects[i];
    const auto sides = bench_.live_sides(subject);
    const CaseObservation& first = sightings[0]->observation;
    for (const auto& sample : first.samples) {
      const auto old_value = value_of(first, sample.metric.name);
      for (std::size_t place = 1; old_value && place < sides.size(); ++place) {
        if (const auto new_value = value_of(sightings[place]->observation, sample.metric.name)) {
          bench_.gating.record(subject, cases_[i], sample.metric, sides[place],
                               {*old_value, *new_value, runs_before(order, 0, sides[place])}, depth);
        }
      }
    }
    ++(depth == Depth::quick ? cases_[i].quick_rounds : cases_[i].thorough_rounds);
  }

  void hand_over() {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      Subject& subject = bench_.subjects[i];
      auto& judged = cases_[i].series;
      for (auto& series : judged) {
        // Reports show what a run takes alone.
        if (series.basis == Depth::quick && series.metric.unit == "ns") {
          series.judgement.old_value /= pacings_[i]->inflation();
          series.judgement.new_value /= pacings_[i]->inflation();
        }
      }
      subject.series.insert(subject.series.begin(), std::make_move_iterator(judged.begin()),
                            std::make_move_iterator(judged.end()));
      subject.spent += cases_[i].spent;
    }
  }

  Bench& bench_;
  std::span<Instrument* const> instruments_;
  std::vector<Case> cases_;
  std::vector<std::unique_ptr<Pacing>> pacings_;  ///< Null for a case that is closed from the start.
  std::mt19937_64 random_;
  Progress progress_;
};

}  // namespace

void sample_timed(Bench& bench, std::span<Instrument* const> riders) { RoundSampler(bench, riders).run(); }

}  // namespace tandem
