#include "metrics/pass.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/metrics.hpp"
#include "sampling/activity.hpp"

namespace tandem {
namespace {

/// Enough to show that a reading repeats.
constexpr int rounds_to_settle = 2;

/// A pass without a gate stops here, since nothing depends on its verdict.
constexpr int most_rounds_without_gate = 20;

void record_unmeasured(const Job& job, Findings& into, const Case& subject,
                       std::span<const std::string> metrics, const Failure& why) {
  std::string ungated;
  for (const std::string& metric : metrics) {
    if (gates_on(job, metric)) {
      Failure failure = why;
      failure.message = fmt::format("cannot measure {}: {}", metric, why.message);
      into.cases[subject.name].unmeasurable.try_emplace(metric, std::move(failure));
    } else {
      ungated += (ungated.empty() ? "" : ", ") + metric;
    }
  }
  if (!ungated.empty()) {
    note_once(into.notes, fmt::format("{} not measured: {}", ungated, why.message));
  }
}

std::ptrdiff_t gates_in(const Pass& pass, const Job& job) {
  return std::ranges::count_if(
      job.policy.gates, [&](const Gate& gate) { return std::ranges::count(pass.metrics, gate.metric) > 0; });
}

/// Of what is left. The timed rounds come last, and need little if no gate is theirs.
double budget_share(const Job& job, const Pass& pass) {
  const auto own = gates_in(pass, job);
  return own == 0 ? 0.25 : own == std::ssize(job.policy.gates) ? 0.9 : 0.5;
}

class PassRounds {
 public:
  PassRounds(const Surveyed& surveyed, Findings& into, CaseRunner& runner, const Pass& pass)
      : surveyed_(surveyed),
        job_(surveyed.job),
        found_(into),
        runner_(runner),
        pass_(pass),
        has_gate_(gates_in(pass, job_) > 0),
        budget_(surveyed.budget.remaining() * budget_share(job_, pass)),
        states_(surveyed.cases.size()) {
    std::map<std::string, std::size_t> first_of_launch;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const Case& subject = surveyed.cases[i];
      const bool live = !subject.live_sides().empty();
      states_[i].measured_as =
          live && pass.per_launch ? first_of_launch.try_emplace(subject.selector, i).first->second : i;
      states_[i].open = live && states_[i].measured_as == i;
    }
  }

  void run() {
    try {
      while (sweep()) {
      }
    } catch (...) {
      hand_over();
      throw;
    }
    hand_over();
    report_gaps();
  }

 private:
  struct CaseState {
    std::size_t measured_as = 0;  ///< The first case of its launch.
    bool open = false;
    CaseRounds rounds;
    Seconds spent{};
    std::optional<Failure> failure;
    std::map<std::string, double> resolutions;
    std::set<std::string> scaled;
  };

  /// Gives a round to each open case that has not had far more time than another. Returns whether to go on.
  bool sweep() {
    Seconds least_spent = Seconds::max();
    std::size_t open = 0;
    for (const CaseState& state : states_) {
      least_spent = state.open ? std::min(least_spent, state.spent) : least_spent;
      open += state.open ? 1 : 0;
    }
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const CaseState& state = states_[i];
      const bool is_due = job_.policy.rounds || state.rounds.quick < rounds_to_see_slow_runs ||
                          state.spent <= 4 * least_spent;
      if (state.open && is_due) {
        if (!try_round(i)) {
          return false;
        }
        if (surveyed_.on_progress) {
          surveyed_.on_progress({states_.size(), states_.size() - open, surveyed_.budget.elapsed()});
        }
      }
    }
    return open > 0;
  }

  /// Returns false if the budget is spent.
  bool try_round(std::size_t i) {
    const Seconds started = budget_.elapsed();
    const bool must_finish = !job_.policy.budget && states_[i].rounds.quick < rounds_to_settle;
    runner_.stop_after(must_finish ? std::nullopt : std::optional(budget_.remaining()));
    try {
      take_round(i);
    } catch (const OutOfTime&) {
      return false;
    } catch (const RunFailure& error) {
      Failure failure = error.failure;
      failure.message = job_.sides[error.side].info.name + " " + failure.message;
      abandon(i, std::move(failure));
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      abandon(i, {error.what()});
    }
    states_[i].spent += budget_.elapsed() - started;
    return true;
  }

  void abandon(std::size_t i, Failure why) {
    states_[i].failure = std::move(why);
    states_[i].rounds.series.clear();
    states_[i].open = false;
  }

  void take_round(std::size_t i) {
    const Case& subject = surveyed_.cases[i];
    CaseState& state = states_[i];
    const Order live = subject.live_sides();
    const Order order = order_of_round(live, job_.policy.seed, state.rounds.quick);
    std::map<std::size_t, std::vector<Reading>> readings;
    for (const std::size_t side : order) {
      readings[side] = pass_.take(side, {subject.name, subject.selector});
    }
    for (const std::size_t side : std::span(live).subspan(1)) {
      for (const Reading& before : readings[0]) {
        const auto after = std::ranges::find(readings[side], before.metric, &Reading::metric);
        if (after != readings[side].end()) {
          keep_remarks(i, before);
          keep_remarks(i, *after);
          const bool negligible = std::max(before.value, after->value) <= state.resolutions[before.metric];
          surveyed_.gating.record(
              subject, state.rounds, metric_named(before.metric), side,
              {negligible ? 0 : before.value, negligible ? 0 : after->value, runs_before(order, 0, side)});
        }
      }
    }
    ++state.rounds.quick;
    plan_next_round(state);
  }

  void plan_next_round(CaseState& state) const {
    for (Series& series : state.rounds.series) {
      // Only gates are waited for, so in a pass without one every metric poses as a gate until the end.
      series.gated = (series.gated || !has_gate_) && !state.scaled.contains(series.metric.name);
      series.metric.exact = series.rule.exact = is_settled(series, state.resolutions[series.metric.name]);
    }
    const bool enough = !has_gate_ && !job_.policy.rounds && state.rounds.quick >= most_rounds_without_gate;
    const bool is_time_to_judge = job_.policy.rounds || is_worth_judging(state.rounds);
    state.open = !enough && !is_finished(state.rounds) &&
                 (!is_time_to_judge || next_round(state.rounds, {}, job_.policy.rounds));
  }

  void keep_remarks(std::size_t i, const Reading& reading) {
    double& resolution = states_[i].resolutions[reading.metric];
    resolution = std::max(resolution, reading.resolution);
    if (reading.scaled) {
      states_[i].scaled.insert(reading.metric);
    }
    note_metric(found_, surveyed_.cases[i], reading.metric, reading.note);
  }

  bool is_settled(const Series& series, double resolution) const {
    if (!pass_.repeats_within) {
      return false;
    }
    const double tolerance = std::min(*pass_.repeats_within, series.rule.threshold / 10);
    const auto close = [&](double a, double b) {
      return std::abs(a - b) <= std::max(resolution, tolerance * a);
    };
    const Round& first = series.quick.front();
    if (series.quick.size() == 1) {
      return close(first.old_value, first.new_value);
    }
    return std::ranges::all_of(series.quick, [&](const Round& round) {
      return close(first.old_value, round.old_value) && close(first.new_value, round.new_value);
    });
  }

  /// Costly rounds are not repeated for a metric that is no gate, once the gates are exact.
  static bool is_finished(const CaseRounds& progress) {
    const bool has_gates = std::ranges::any_of(progress.series, &Series::gated);
    return std::ranges::all_of(progress.series, [&](const Series& series) {
      return series.rule.exact || (has_gates && !series.gated);
    });
  }

  void hand_over() {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      CaseState& state = states_[i];
      CaseFindings& found = found_.cases[surveyed_.cases[i].name];
      conclude(state.rounds, {}, !state.open, job_.policy.rounds.has_value());
      for (Series& series : state.rounds.series) {
        conclude_series(i, series);
        found.series.push_back(std::move(series));
      }
      found.spent += state.spent;
    }
  }

  void conclude_series(std::size_t i, Series& series) {
    const Case& subject = surveyed_.cases[i];
    const std::string& metric = series.metric.name;
    series.gated = series.gated && has_gate_;
    if (series.rule.exact) {
      series.judgement = judge(series.quick, series.rule, Look::only);
    }
    Judgement& judgement = series.judgement;
    const double resolution = states_[i].resolutions[metric];
    const bool moved = judgement.verdict == Verdict::regressed || judgement.verdict == Verdict::improved;
    if (moved && std::abs(judgement.new_value - judgement.old_value) <= resolution) {
      judgement.verdict = Verdict::unchanged;
      note_metric(found_, subject, metric,
                  fmt::format("a difference under {:.2g} is too small to count", resolution));
    }
    if (pass_.repeats_within && !series.rule.exact && series.quick.size() >= rounds_to_settle) {
      note_metric(found_, subject, metric, "it varies from run to run, so it was sampled like time");
    }
  }

  void report_gaps() {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const Case& subject = surveyed_.cases[i];
      const std::size_t measured = states_[i].measured_as;
      if (subject.live_sides().empty()) {
        continue;
      }
      if (const auto& failure = states_[measured].failure) {
        record_unmeasured(job_, found_, subject, pass_.metrics, *failure);
      } else if (states_[measured].rounds.quick == 0) {
        record_unmeasured(job_, found_, subject, pass_.metrics,
                          {"the budget ran out first; raise BUDGET (--budget)"});
      } else if (measured != i) {
        for (const std::string& metric : pass_.metrics) {
          note_metric(found_, surveyed_.cases[measured], metric,
                      "it covers the other cases of the same launch too");
        }
      }
      for (const std::string& metric : states_[i].scaled) {
        note_metric(found_, subject, metric, scaled_count_note);
        found_.cases[subject.name].unmeasurable.try_emplace(
            metric,
            Failure{fmt::format("cannot gate on {}: the kernel scaled the count; stop other profilers, run "
                                "`sysctl kernel.nmi_watchdog=0`, or set TANDEM_SIMULATE=1",
                                metric)});
      }
    }
  }

  const Surveyed& surveyed_;
  const Job& job_;
  Findings& found_;
  CaseRunner& runner_;
  const Pass& pass_;
  bool has_gate_;
  Budget budget_;
  std::vector<CaseState> states_;
};

}  // namespace

void run_pass(const Surveyed& surveyed, Findings& into, CaseRunner& runner, const Pass& pass) {
  if (!pass.metrics.empty()) {
    PassRounds(surveyed, into, runner, pass).run();
  }
}

std::vector<std::string> not_from_harness(const Surveyed& surveyed, std::vector<std::string> metrics) {
  for (const Case& subject : surveyed.cases) {
    for (const SideState& side : subject.sides) {
      std::erase_if(metrics, [&](const std::string& metric) {
        return side.first && value_of(side.first->observation, metric);
      });
    }
  }
  return metrics;
}

void give_up_on(const Surveyed& surveyed, Findings& into, std::span<const std::string> metrics,
                const std::string& why) {
  for (const Case& subject : surveyed.cases) {
    if (!subject.live_sides().empty()) {
      record_unmeasured(surveyed.job, into, subject, metrics, {why});
    }
  }
}

void note_metric(Findings& into, const Case& subject, const std::string& metric, const std::string& note) {
  note_once(into.cases[subject.name].metric_notes[metric], note);
}

}  // namespace tandem
