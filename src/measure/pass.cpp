#include "measure/pass.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "measure/activity.hpp"
#include "measure/metric_catalogue.hpp"
#include "sampling/loop.hpp"

namespace tandem {
namespace {

/// Enough to show that a reading repeats.
constexpr int rounds_to_settle = 2;

/// A pass without a gate stops here, since nothing depends on its verdict.
constexpr int most_rounds_without_gate = 20;

void add_once(std::vector<std::string>& notes, const std::string& note) {
  if (!note.empty() && std::ranges::find(notes, note) == notes.end()) {
    notes.push_back(note);
  }
}

void record_unmeasured(Bench& bench, Subject& subject, std::span<const std::string> metrics,
                       const Failure& why) {
  std::string ungated;
  for (const std::string& metric : metrics) {
    if (gates_on(bench.job, metric)) {
      Failure failure = why;
      failure.message = fmt::format("cannot measure {}: {}", metric, why.message);
      subject.unmeasurable.try_emplace(metric, std::move(failure));
    } else {
      ungated += (ungated.empty() ? "" : ", ") + metric;
    }
  }
  if (!ungated.empty()) {
    add_once(bench.notes, fmt::format("{} not measured: {}", ungated, why.message));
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

class PassSampler : public Sampler {
 public:
  PassSampler(Bench& bench, CaseRunner& runner, const Pass& pass)
      : bench_(bench),
        runner_(runner),
        pass_(pass),
        has_gate_(gates_in(pass, bench.job) > 0),
        budget_(bench.budget.remaining() * budget_share(bench.job, pass)),
        cases_(bench.subjects.size()),
        states_(bench.subjects.size()) {
    std::map<std::string, std::size_t> first_of_launch;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const Subject& subject = bench.subjects[i];
      const bool live = !bench.live_sides(subject).empty();
      states_[i].measured_as =
          live && pass.per_launch ? first_of_launch.try_emplace(subject.selector, i).first->second : i;
      cases_[i].closed = !live || states_[i].measured_as != i;
    }
  }

  void run() {
    try {
      sample_until_decided(*this, cases_,
                           {bench_.job.sides.size(), bench_.job.policy.seed, bench_.job.policy.rounds});
    } catch (...) {
      hand_over();
      throw;
    }
    hand_over();
    report_gaps();
    // The default budget is sized for the timed rounds.
    if (!bench_.job.policy.budget) {
      bench_.budget.set_total(bench_.budget.total() + budget_.elapsed());
    }
  }

  bool take(std::span<const std::size_t> cases, const Order& order, Depth /*depth*/) override {
    for (const std::size_t i : cases) {
      const Seconds started = budget_.elapsed();
      const bool must_finish = !bench_.job.policy.budget && cases_[i].quick_rounds < rounds_to_settle;
      runner_.stop_after(must_finish ? std::nullopt : std::optional(budget_.remaining()));
      try {
        take_round(i, order);
      } catch (const OutOfTime&) {
        return false;
      } catch (const RunFailure& error) {
        Failure failure = error.failure;
        failure.message = bench_.job.sides[error.side].info.name + " " + failure.message;
        abandon(i, std::move(failure));
      } catch (const DeviceError&) {
        throw;
      } catch (const Error& error) {
        abandon(i, {error.what()});
      }
      cases_[i].spent += budget_.elapsed() - started;
      if (bench_.on_progress) {
        bench_.on_progress({cases_.size(), 0, cases_[i].quick_rounds, bench_.budget.elapsed()});
      }
    }
    return true;
  }

 private:
  struct CaseState {
    std::size_t measured_as = 0;  ///< The first case of its launch.
    std::optional<Failure> failure;
    std::map<std::string, double> resolutions;
    std::set<std::string> scaled;
  };

  void abandon(std::size_t i, Failure why) {
    states_[i].failure = std::move(why);
    cases_[i].series.clear();
    cases_[i].closed = true;
  }

  void take_round(std::size_t i, const Order& order) {
    Subject& subject = bench_.subjects[i];
    const std::vector<std::size_t> live = bench_.live_sides(subject);
    std::map<std::size_t, std::vector<Reading>> readings;
    for (const std::size_t side : order) {
      if (std::ranges::count(live, side) > 0) {
        readings[side] = pass_.take(side, {subject.name, subject.selector});
      }
    }
    for (const std::size_t side : std::span(live).subspan(1)) {
      for (const Reading& before : readings[0]) {
        const auto after = std::ranges::find(readings[side], before.metric, &Reading::metric);
        if (after != readings[side].end()) {
          keep_remarks(i, before);
          keep_remarks(i, *after);
          const bool negligible =
              std::max(before.value, after->value) <= states_[i].resolutions[before.metric];
          bench_.gating.record(
              subject, cases_[i], metric_named(before.metric), side,
              {negligible ? 0 : before.value, negligible ? 0 : after->value, runs_before(order, 0, side)});
        }
      }
    }
    ++cases_[i].quick_rounds;
    for (Series& series : cases_[i].series) {
      // The loop waits only for gates, so in a pass without one every metric poses as a gate until the end.
      series.gated = (series.gated || !has_gate_) && !states_[i].scaled.contains(series.metric.name);
      series.metric.exact = series.rule.exact =
          is_settled(series, states_[i].resolutions[series.metric.name]);
    }
    const bool enough =
        !has_gate_ && !bench_.job.policy.rounds && cases_[i].quick_rounds >= most_rounds_without_gate;
    cases_[i].closed = enough || is_finished(cases_[i]);
  }

  void keep_remarks(std::size_t i, const Reading& reading) {
    double& resolution = states_[i].resolutions[reading.metric];
    resolution = std::max(resolution, reading.resolution);
    if (reading.scaled) {
      states_[i].scaled.insert(reading.metric);
    }
    note_metric(bench_.subjects[i], reading.metric, reading.note);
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
  static bool is_finished(const Case& progress) {
    const bool has_gates = std::ranges::any_of(progress.series, &Series::gated);
    return std::ranges::all_of(progress.series, [&](const Series& series) {
      return series.rule.exact || (has_gates && !series.gated);
    });
  }

  void hand_over() {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      Subject& subject = bench_.subjects[i];
      for (Series& series : cases_[i].series) {
        conclude_series(i, series);
        subject.series.push_back(series);
      }
      subject.spent += cases_[i].spent;
    }
  }

  void conclude_series(std::size_t i, Series& series) {
    Subject& subject = bench_.subjects[i];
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
      note_metric(subject, metric,
                  fmt::format("a difference under {:.2g} is too small to count", resolution));
    }
    if (pass_.repeats_within && !series.rule.exact && series.quick.size() >= rounds_to_settle) {
      note_metric(subject, metric, "it varies from run to run, so it was sampled like time");
    }
  }

  void report_gaps() {
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      Subject& subject = bench_.subjects[i];
      const std::size_t measured = states_[i].measured_as;
      if (bench_.live_sides(subject).empty()) {
        continue;
      }
      if (const auto& failure = states_[measured].failure) {
        record_unmeasured(bench_, subject, pass_.metrics, *failure);
      } else if (cases_[measured].quick_rounds == 0) {
        record_unmeasured(bench_, subject, pass_.metrics,
                          {"the budget ran out first; raise BUDGET (--budget)"});
      } else if (measured != i) {
        for (const std::string& metric : pass_.metrics) {
          note_metric(bench_.subjects[measured], metric, "it covers the other cases of the same launch too");
        }
      }
      for (const std::string& metric : states_[i].scaled) {
        note_metric(subject, metric, scaled_count_note);
        subject.unmeasurable.try_emplace(
            metric,
            Failure{fmt::format("cannot gate on {}: the kernel scaled the count; stop other profilers, run "
                                "`sysctl kernel.nmi_watchdog=0`, or set TANDEM_SIMULATE=1",
                                metric)});
      }
    }
  }

  Bench& bench_;
  CaseRunner& runner_;
  const Pass& pass_;
  bool has_gate_;
  Budget budget_;
  std::vector<Case> cases_;
  std::vector<CaseState> states_;
};

}  // namespace

void run_pass(Bench& bench, CaseRunner& runner, const Pass& pass) {
  if (!pass.metrics.empty()) {
    PassSampler(bench, runner, pass).run();
  }
}

std::vector<std::string> not_from_harness(const Bench& bench, std::vector<std::string> metrics) {
  for (const Subject& subject : bench.subjects) {
    for (const SideState& side : subject.sides) {
      std::erase_if(metrics, [&](const std::string& metric) {
        return side.first && value_of(side.first->observation, metric);
      });
    }
  }
  return metrics;
}

void give_up_on(Bench& bench, std::span<const std::string> metrics, const std::string& why) {
  for (Subject& subject : bench.subjects) {
    if (!bench.live_sides(subject).empty()) {
      record_unmeasured(bench, subject, metrics, {why});
    }
  }
}

void note_metric(Subject& subject, const std::string& metric, const std::string& note) {
  add_once(subject.metric_notes[metric], note);
}

}  // namespace tandem
