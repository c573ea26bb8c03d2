#include "measure/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "measure/batch.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr Seconds shortest_sample{0.001};
constexpr Seconds longest_quick_sample{0.1};

/// FNV-1a: shards on different machines must agree, which std::hash does not promise.
std::size_t stable_hash(const std::string& text) {
  std::uint32_t hash = 2166136261U;
  for (const char c : text) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  }
  return hash;
}

/// Results are read as UTF-8, but a case is selected by the very bytes that the program listed.
std::string as_listed(const std::string& reported, const std::vector<std::string>& listed) {
  const auto found = std::find_if(listed.begin(), listed.end(), [&](const std::string& selector) {
    return valid_utf8(selector) == reported;
  });
  return found == listed.end() ? reported : *found;
}

class Discovery {
 public:
  explicit Discovery(Bench& bench) : bench_(bench), listed_(side_count()), broken_(side_count()) {}

  void run() {
    stage_sides();
    bench_.budget = Budget(bench_.budget.total());  // waiting for a device is not measuring
    for (std::size_t side = side_count(); side-- > 0;) {
      list_side(side);
    }
    const std::size_t total = selectors_.size();
    keep_own_shard();
    // Samples grow with start-up time, since next to it they cost nothing.
    bench_.sample_time = std::clamp(bench_.startup / static_cast<double>(4 * selectors_.size() + 1),
                                    shortest_sample, longest_quick_sample);
    run_each_once();
    if (!chatter_.empty()) {
      bench_.notes.push_back(
          fmt::format("ignored listed lines that select no case ({}, the first is '{}'); a case whose name "
                      "holds a line break or an escape code is not measured until it is renamed",
                      chatter_.size(), excerpt(chatter_.front())));
    }
    std::size_t pairs = 0;
    for (const auto& subject : bench_.subjects) {
      pairs += std::max<std::size_t>(bench_.live_sides(subject).size(), 1) - 1;
    }
    const double shard_share =
        static_cast<double>(selectors_.size()) / static_cast<double>(std::max<std::size_t>(total, 1));
    bench_.gating.share_false_alarms(bench_.job.policy.false_alarm_rate * shard_share, pairs);
  }

 private:
  std::size_t side_count() const { return bench_.job.sides.size(); }

  void stage_sides() {
    const auto& sides = bench_.job.sides;
    const bool all_identical = std::all_of(sides.begin() + 1, sides.end(), std::mem_fn(&Side::identical));
    for (const auto& side : sides) {
      const bool idle = side.absent || (all_identical && &side == sides.data());
      bench_.runners.push_back(idle ? nullptr : std::make_unique<Runner>(bench_.job, side, bench_.executor));
    }
  }

  void list_side(std::size_t side) {
    Runner* runner = bench_.runners[side].get();
    if (runner == nullptr) {
      return;
    }
    auto listing = runner->list(std::max(bench_.budget.remaining(), Seconds(0.001)));
    bench_.startup = std::max(bench_.startup, runner->startup() + bench_.traits.startup);
    if (const auto* failure = std::get_if<Failure>(&listing)) {
      // An old side with none of these cases is just older than they are.
      broken_[side] = side == 0 && runner->listed_nothing() ? std::nullopt : std::optional(*failure);
      return;
    }
    for (auto& selector : std::get<0>(listing)) {
      if (!is_listed_anywhere(selector)) {
        selectors_.push_back(selector);
      }
      listed_[side].insert(std::move(selector));
    }
  }

  bool is_listed_anywhere(const std::string& selector) const {
    return std::any_of(listed_.begin(), listed_.end(),
                       [&](const auto& all) { return all.contains(selector); });
  }

  /// Deals the sorted selectors round the shards, starting at a place that differs between benchmarks.
  void keep_own_shard() {
    const Shard shard = bench_.job.policy.shard;
    std::vector<std::string> sorted = selectors_;
    std::sort(sorted.begin(), sorted.end());
    const std::size_t start = stable_hash(bench_.job.name);
    std::erase_if(selectors_, [&](const std::string& selector) {
      const auto place =
          static_cast<std::size_t>(std::lower_bound(sorted.begin(), sorted.end(), selector) - sorted.begin());
      return static_cast<int>((start + place) % static_cast<std::size_t>(shard.count)) + 1 != shard.index;
    });
    if (selectors_.empty() && !sorted.empty()) {
      bench_.notes.push_back(fmt::format("no case falls to shard {}/{}", shard.index, shard.count));
    }
  }

  void run_each_once() {
    const bool new_side_broken =
        std::any_of(broken_.begin() + 1, broken_.end(), [](const auto& b) { return b.has_value(); });
    if (new_side_broken && (side_count() == 2 || selectors_.empty())) {
      add_subject(bench_.job.name, "");
      return;
    }
    // A harness's time-out is the only hint at how long its cases run.
    const Seconds guess =
        bench_.traits.short_samples ? 1.7 * bench_.sample_time : bench_.traits.timeout / 600;
    for (std::size_t next = 0; next < selectors_.size();) {
      std::vector<std::string> batch;
      while (next < selectors_.size() && has_room(bench_, batch, guess * static_cast<double>(batch.size()))) {
        batch.push_back(selectors_[next++]);
      }
      run_once(batch);
      if (bench_.on_progress) {
        bench_.on_progress({.cases = selectors_.size(), .elapsed = bench_.budget.elapsed()});
      }
    }
  }

  Outcome run_side(std::size_t side, const std::vector<std::string>& selectors) {
    Batch batch{.sample_time =
                    bench_.traits.short_samples ? std::optional(bench_.sample_time) : std::nullopt};
    std::copy_if(selectors.begin(), selectors.end(), std::back_inserter(batch.selectors),
                 [&](const std::string& selector) { return listed_[side].contains(selector); });
    try {
      return batch.selectors.empty() ? Outcome() : run_batch(bench_, side, batch);
    } catch (const OutOfTime&) {
      Outcome outcome;
      for (const auto& selector : batch.selectors) {
        outcome.failures[selector].message = fmt::format(
            "did not finish a first run within the budget of {:g} s; unless it hangs, raise BUDGET "
            "(--budget)",
            bench_.budget.total().count());
      }
      return outcome;
    }
  }

  void run_once(const std::vector<std::string>& selectors) {
    std::vector<Outcome> outcomes;
    Seconds slowest{};
    for (std::size_t side = 0; side < side_count(); ++side) {
      slowest = std::max(slowest, outcomes.emplace_back(run_side(side, selectors)).busy);
    }
    const std::size_t first_new = bench_.subjects.size();
    add_subjects(selectors, outcomes);
    const auto found = std::span(bench_.subjects).subspan(first_new);
    std::set<std::string> ran;
    for (const auto& subject : found) {
      ran.insert(subject.selector);
    }
    for (auto& subject : found) {
      subject.cost = std::max(slowest - bench_.startup, Seconds(0)) / std::ssize(ran);
      for (std::size_t side = 0; side < side_count(); ++side) {
        Outcome& outcome = outcomes[side];
        const bool owed = outcome.failures.contains(subject.selector) || outcome.failures.contains("") ||
                          (bench_.traits.short_samples && subject.name == subject.selector &&
                           listed_[side].contains(subject.name));
        if (owed || outcome.find(subject.name) != nullptr) {
          if (Sighting* sighting = check_presence(subject, side, outcome)) {
            subject.sides[side].first = *sighting;
          }
        }
      }
    }
  }

  /// One for each case seen, and one for each selector that should have given a case and did not.
  void add_subjects(const std::vector<std::string>& selectors, const std::vector<Outcome>& outcomes) {
    std::set<std::string> answered;
    for (std::size_t side = outcomes.size(); side-- > 0;) {
      for (const auto& [seen, usage] : outcomes[side].sightings) {
        const std::string selector = as_listed(seen.selector, selectors);
        answered.insert({"", selector});
        if (names_.insert(seen.name).second) {
          add_subject(seen.name, bench_.traits.selects ? selector : "");
        }
      }
    }
    for (const auto& selector : selectors) {
      const bool failed = std::any_of(outcomes.begin(), outcomes.end(), [&](const Outcome& outcome) {
        return outcome.failures.contains(selector);
      });
      if (!answered.contains(selector) &&
          (failed || (bench_.traits.short_samples && !is_chatter(selector)))) {
        add_subject(selector.empty() ? bench_.job.name : selector, selector);
      }
    }
  }

  /// A line that the program printed among its list of cases, and that its harness does not know as one.
  bool is_chatter(const std::string& selector) {
    for (std::size_t side = 0; side < side_count(); ++side) {
      if (listed_[side].contains(selector) && !run_side(side, {selector}).matched_nothing) {
        return false;
      }
    }
    chatter_.push_back(selector);
    return true;
  }

  void add_subject(const std::string& name, const std::string& selector) {
    Subject& subject = bench_.subjects.emplace_back(Subject{.name = name, .selector = selector});
    for (const auto& failure : broken_) {
      subject.sides.push_back(failure ? SideState{Presence::failed, *failure} : SideState());
    }
  }

  Bench& bench_;
  std::vector<std::set<std::string>> listed_;
  std::vector<std::optional<Failure>> broken_;
  std::vector<std::string> selectors_;
  std::vector<std::string> chatter_;
  std::set<std::string> names_;
};

}  // namespace

void discover(Bench& bench) { Discovery(bench).run(); }

Sighting* check_presence(Subject& subject, std::size_t side, Outcome& outcome) {
  SideState& state = subject.sides[side];
  Sighting* sighting = outcome.find(subject.name);
  const auto failure = outcome.failures.find(outcome.failures.contains("") ? "" : subject.selector);
  const CaseStatus status = sighting != nullptr ? sighting->observation.status : CaseStatus::failed;
  if (failure == outcome.failures.end() && status == CaseStatus::measured &&
      !sighting->observation.samples.empty()) {
    state.presence = Presence::present;
    return sighting;
  }
  // Skipping after it has been measured would otherwise turn a flaky case green.
  const bool skipped = failure == outcome.failures.end() && status == CaseStatus::skipped && !state.first;
  state.presence = skipped ? Presence::skipped : Presence::failed;
  state.why = failure != outcome.failures.end() ? failure->second : outcome.last_launch;
  if (state.why.message.empty()) {
    const std::string said = sighting != nullptr ? sighting->observation.message : "";
    state.why.message = skipped ? said : said.empty() ? "gave no result for this case" : "reported: " + said;
  }
  return nullptr;
}

}  // namespace tandem
