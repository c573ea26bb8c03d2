#include "measure/rounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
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
  Batch batch;
  Seconds cost{};
};

/// Joins the harness and the executor into the loop's Sampler.
class RoundSampler : public Sampler {
 public:
  RoundSampler(Bench& bench, std::span<Instrument* const> instruments, bool timed)
      : bench_(bench),
        instruments_(instruments),
        timed_(timed),
        cases_(bench.subjects.size()),
        random_(bench.job.policy.seed) {
    solo_ = !timed || std::any_of(instruments.begin(), instruments.end(),
                                  std::mem_fn(&Instrument::needs_solo_launches));
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      cases_[i].closed = bench.live_sides(bench.subjects[i]).empty();
      if (timed) {
        pacings_.emplace_back(bench, bench.subjects[i], cases_[i], solo_);
        count_long_first_run(i);
      }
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
    bool in_budget = true;
    for (auto& group : form_groups(cases, depth)) {
      const Seconds started = bench_.budget.elapsed();
      try {
        take_round(group, order, depth);
      } catch (const OutOfTime&) {
        // Quicker cases may still fit in what is left.
        for (const std::size_t i : group.cases) {
          cases_[i].out_of_time = true;
        }
        in_budget = bench_.budget.remaining() > Seconds(0);
      }
      progress_.elapsed = bench_.budget.elapsed();
      for (const std::size_t i : group.cases) {
        cases_[i].spent += (progress_.elapsed - started) / static_cast<double>(group.cases.size());
      }
      if (bench_.on_progress) {
        bench_.on_progress(progress_);
      }
    }
    return in_budget;
  }

 private:
  bool shares_core(std::size_t i, Depth depth) const { return timed_ && pacings_[i].shares_core(depth); }
  bool pinned(std::size_t i) const { return timed_ && pacings_[i].pinned(); }
  Seconds sample_time(std::size_t i, Depth depth) const {
    return timed_ ? pacings_[i].sample_time(depth) : bench_.sample_time;
  }

  std::vector<Group> form_groups(std::span<const std::size_t> cases, Depth depth) const {
    using Kind = std::tuple<std::vector<std::size_t>, bool, bool, Seconds>;
    std::map<Kind, std::vector<std::size_t>> kinds;
    for (const std::size_t i : cases) {
      const bool alone = solo_ || shares_core(i, depth) || pacings_[i].suspect();
      const Seconds length = depth == Depth::quick ? sample_time(i, depth) : Seconds(0);
      kinds[{bench_.live_sides(bench_.subjects[i]), alone, pinned(i), length}].push_back(i);
    }
    std::vector<Group> groups;
    for (const auto& [kind, members] : kinds) {
      const std::size_t first_of_kind = groups.size();
      for (const std::size_t i : members) {
        const Subject& subject = bench_.subjects[i];
        Group* group = groups.size() > first_of_kind ? &groups.back() : nullptr;
        if (group == nullptr || group->batch.selectors.back() != subject.selector) {
          if (group == nullptr || std::get<1>(kind) ||
              !has_room(bench_, group->batch.selectors, group->cost)) {
            group = &groups.emplace_back(Group{.sides = std::get<0>(kind)});
          }
          group->batch.selectors.push_back(subject.selector);
          group->cost += subject.cost + (depth == Depth::thorough ? 1.7 * sample_time(i, depth) : Seconds(0));
        }
        group->cases.push_back(i);
        if (bench_.traits.short_samples) {
          group->batch.sample_time =
              std::max(group->batch.sample_time.value_or(Seconds(0)), sample_time(i, depth));
        }
      }
    }
    return groups;
  }

  /// One outcome for each of the job's sides; none if the sides turn out unable to share a core.
  std::vector<Outcome> launch(Group& group, const Order& order, bool shared) {
    constexpr std::size_t page = 4096;
    Batch& batch = group.batch;
    batch.instruments = instruments_;
    batch.padding = random_() % page;
    batch.core = shared || pinned(group.cases[0]) ? bench_.executor.quiet_core() : std::nullopt;
    batch.expected = (bench_.startup + group.cost) * (shared ? static_cast<double>(group.sides.size()) : 1);
    Order sides = order;
    std::erase_if(sides, [&](std::size_t side) {
      return std::count(group.sides.begin(), group.sides.end(), side) == 0;
    });
    std::vector<Outcome> outcomes(order.size());
    if (!shared) {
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

  void take_round(Group& group, const Order& order, Depth depth) {
    const bool shared = shares_core(group.cases[0], depth);
    auto outcomes = launch(group, order, shared);
    if (outcomes.empty()) {
      pacings_[group.cases[0]].take_turns(
          "it writes files, opens sockets or starts threads, so two copies could collide");
      return;
    }
    Seconds slowest{};
    for (const auto& outcome : outcomes) {
      slowest = std::max(slowest, outcome.busy);
    }
    for (const std::size_t i : group.cases) {
      if (timed_ && depth == Depth::quick) {
        bench_.subjects[i].cost = std::max(slowest - bench_.startup, Seconds(0)) /
                                  static_cast<double>(group.batch.selectors.size());
      }
      const auto sightings = sight(i, group.sides, outcomes);
      if (cases_[i].closed) {
        continue;
      }
      if (timed_) {
        choose_clock(sightings, shared, depth);
        if (!pacings_[i].observe(sightings, depth, group.batch.selectors.size() == 1)) {
          continue;
        }
      }
      record(i, sightings, order, depth);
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

  void choose_clock(std::span<Sighting* const> sightings, bool shared, Depth depth) const {
    if (bench_.traits.measures_process) {
      choose_process_clock(sightings, depth == Depth::quick);
    } else {
      choose_harness_clock(sightings, shared);
    }
  }

  void record(std::size_t i, std::span<Sighting* const> sightings, const Order& order, Depth depth) {
    const Subject& subject = bench_.subjects[i];
    const auto sides = bench_.live_sides(subject);
    const CaseObservation& first = sightings[0]->observation;
    for (const auto& sample : first.samples) {
      const std::string& metric = sample.metric.name;
      if (!timed_ && value_of(subject.sides[0].first->observation, metric)) {
        continue;  // the harness's own metrics belong to the timed rounds
      }
      for (std::size_t place = 1; place < sides.size(); ++place) {
        const auto old_value = value_of(first, metric);
        const auto new_value = value_of(sightings[place]->observation, metric);
        if (old_value && new_value) {
          bench_.gating.record(subject, cases_[i], sample.metric, sides[place],
                               {*old_value, *new_value, runs_before(order, 0, sides[place])}, depth);
        }
      }
    }
    ++(depth == Depth::quick ? cases_[i].quick_rounds : cases_[i].thorough_rounds);
  }

  void count_long_first_run(std::size_t i) {
    Subject& subject = bench_.subjects[i];
    const Order sides = bench_.live_sides(subject);
    if (sides.empty() || subject.cost < longest_warm_up || solo_ || subject.schedule == Schedule::shared) {
      return;
    }
    std::vector<Sighting*> sightings;
    for (const std::size_t side : sides) {
      sightings.push_back(&*subject.sides[side].first);
    }
    choose_clock(sightings, false, Depth::quick);
    record(i, sightings, sides, Depth::quick);
  }

  void hand_over() {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      Subject& subject = bench_.subjects[i];
      auto& judged = cases_[i].series;
      for (auto& series : judged) {
        // Reports show what a run takes alone.
        if (timed_ && series.basis == Depth::quick && series.metric.unit == "ns") {
          series.judgement.old_value /= pacings_[i].inflation();
          series.judgement.new_value /= pacings_[i].inflation();
        }
      }
      subject.series.insert(timed_ ? subject.series.begin() : subject.series.end(),
                            std::make_move_iterator(judged.begin()), std::make_move_iterator(judged.end()));
      subject.spent += cases_[i].spent;
    }
  }

  Bench& bench_;
  std::span<Instrument* const> instruments_;
  bool timed_;
  bool solo_ = false;
  std::vector<Case> cases_;
  std::deque<Pacing> pacings_;  ///< Only for timed rounds.
  std::mt19937_64 random_;
  Progress progress_;
};

}  // namespace

void sample_timed(Bench& bench, std::span<Instrument* const> riders) {
  RoundSampler(bench, riders, true).run();
}

void sample_pass(Bench& bench, Instrument& instrument, double share) {
  const Seconds total = bench.budget.total();
  bench.budget.set_total(bench.budget.elapsed() + share * bench.budget.remaining());
  Instrument* const only = &instrument;
  RoundSampler(bench, {&only, 1}, false).run();
  bench.budget.set_total(total);
}

}  // namespace tandem
