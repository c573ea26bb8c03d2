#include "measure/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sampling/activity.hpp"
#include "text/choices.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

std::span<const Sample> samples_of(const SideState& side) {
  return side.first ? std::span(side.first->observation.samples) : std::span<const Sample>();
}

/// The metric as the side's first run reported it, or null.
const Metric* reported_metric(const SideState& side, const std::string& name) {
  const Sample* sample = side.first ? sample_of(side.first->observation, name) : nullptr;
  return sample == nullptr ? nullptr : &sample->metric;
}

/// "a" for "a #2".
std::string_view shared_name(std::string_view name) {
  const auto stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem.size() < name.size() && stem.ends_with(" #") ? stem.substr(0, stem.size() - 2) : name;
}

/// Before version 1.8, Google Benchmark could skip a case only by an error, and many projects still do so for
/// instructions that the processor lacks.
bool is_beyond_machine(const SideState& before, const SideState& after) {
  static const Regex lacking(
      R"((?i)^reported: (?=.*\b(cpu|processor|hardware|machine)\b).*(n't support|not support|unsupported))");
  return before.presence == Presence::failed && after.presence == Presence::failed &&
         before.why.message == after.why.message && lacking.search(after.why.message);
}

class RowMaker {
 public:
  RowMaker(const Measured& measured, const Stoppage& stoppage) : measured_(measured), stoppage_(stoppage) {
    for (const auto& subject : measured.cases) {
      for (const auto& series : found(subject).series) {
        measured_metrics_.insert(series.metric.name);
        known_metrics_.insert(series.metric.name);
      }
      auto& counts = namesakes_.try_emplace(shared_name(subject.name), subject.sides.size()).first->second;
      for (std::size_t side = 0; side < counts.size(); ++side) {
        counts[side] += subject.sides[side].presence == Presence::absent ? 0 : 1;
        for (const auto& sample : samples_of(subject.sides[side])) {
          known_metrics_.insert(sample.metric.name);
        }
      }
    }
    const auto has_case = [&](std::string_view name) {
      return measured.findings.cases.contains(std::string(name));
    };
    std::erase_if(namesakes_, [&](const auto& entry) {
      return std::ranges::max(entry.second) < 2 || !has_case(entry.first);
    });
  }

  std::vector<Comparison> make() {
    for (const auto& subject : measured_.cases) {
      for (std::size_t side = 1; side < measured_.job.sides.size(); ++side) {
        add_pair(subject, side);
      }
    }
    return std::move(rows_);
  }

 private:
  const CaseFindings& found(const Case& subject) const {
    static const CaseFindings nothing;
    const auto entry = measured_.findings.cases.find(subject.name);
    return entry == measured_.findings.cases.end() ? nothing : entry->second;
  }

  Comparison start(const Case& subject, std::size_t side, const Metric& metric) const {
    Comparison row = blank_row(measured_.job, subject.name, side);
    row.metric = metric;
    row.threshold = measured_.gating.threshold(subject, metric.name);
    row.schedule = found(subject).schedule;
    row.schedule_reason = found(subject).schedule_reason;
    row.after_predecessors = found(subject).after_predecessors;
    row.spent = found(subject).spent;
    return row;
  }

  void add(Comparison row, Verdict verdict, bool uncompared = false) {
    const Policy& policy = measured_.job.policy;
    row.verdict = verdict;
    row.accepted = (uncompared ? policy.fail_uncompared : verdict == Verdict::regressed && row.gated) &&
                   measured_.gating.accepts(row.benchmark, row.case_name);
    decide_failure(row, policy, uncompared);
    rows_.push_back(std::move(row));
  }

  void add_error(Comparison row, Failure failure) {
    row.failure = std::move(failure);
    add(std::move(row), Verdict::error);
  }

  Failure failure_on(const Case& subject, std::size_t side) const {
    Failure failure = subject.sides[side].why;
    failure.message = fmt::format("{} {}", measured_.job.sides[side].info.name, failure.message);
    return failure;
  }

  static std::optional<double> first_value(const SideState& state, const Metric& metric) {
    return state.first ? value_of(state.first->observation, metric.name) : std::nullopt;
  }

  void add_pair(const Case& subject, std::size_t side) {
    const SideState& before = subject.sides[0];
    const SideState& after = subject.sides[side];
    Comparison row = start(subject, side, subject.main_metric());
    row.old_value = first_value(before, row.metric);
    row.new_value = first_value(after, row.metric);
    if (is_beyond_machine(before, after)) {
      row.notes = {"both sides " + after.why.message};
      add(std::move(row), Verdict::skipped);
    } else if (after.presence == Presence::failed) {
      add_error(std::move(row), failure_on(subject, side));
    } else if (after.presence == Presence::absent) {
      if (before.presence != Presence::absent) {
        add(std::move(row), Verdict::removed, true);
      }
    } else if (after.presence == Presence::skipped || before.presence == Presence::skipped) {
      const std::size_t skipper = after.presence == Presence::skipped ? side : 0;
      row.notes = {fmt::format("{} skipped it: {}", measured_.job.sides[skipper].info.name,
                               subject.sides[skipper].why.message)};
      add(std::move(row), Verdict::skipped, before.presence == Presence::present);
    } else if (before.presence == Presence::failed) {
      add_broken_old_side(subject, side, std::move(row));
    } else if (before.presence == Presence::absent) {
      add(std::move(row), Verdict::added);
    } else if (after.identical && held_no_surprise(subject, side)) {
      add_identical(subject, side);
    } else {
      add_measured(subject, side);
    }
  }

  bool held_no_surprise(const Case& subject, std::size_t side) const {
    return std::ranges::all_of(found(subject).series, [&](const Series& series) {
      return series.side != side || !series.gated || looks_unchanged(series);
    });
  }

  bool has_moved_on(const Case& subject, std::size_t side) const {
    return std::ranges::any_of(found(subject).series, [&](const Series& series) {
      return series.side == side && series.gated && is_move(series.judgement.verdict);
    });
  }

  void add_broken_old_side(const Case& subject, std::size_t side, Comparison row) {
    const Failure failure = failure_on(subject, 0);
    if (has_moved_on(subject, side)) {
      const std::size_t first = rows_.size();
      add_measured(subject, side);
      rows_[first].notes.push_back("the rounds ended early: " + failure.message);
      return;
    }
    // A change that repairs a benchmark must be able to land. A mistyped path repairs nothing, and a run that
    // the budget ended or a step prevented was not broken.
    const bool repaired = measured_.old_side_started && failure.limit != Failure::Limit::budget &&
                          !failure.in_step && measured_.job.sides.front().versus.empty();
    if (repaired && !measured_.job.policy.fail_uncompared) {
      row.notes = {
          "only the old side is broken, which fails the run only with FAIL_UNCOMPARED (--fail-uncompared)"};
    }
    row.failure = failure;
    add(std::move(row), Verdict::error, repaired);
  }

  /// A brief look gives values, but too few rounds for an interval that says anything.
  void add_identical(const Case& subject, std::size_t side) {
    const auto& all = found(subject).series;
    for (const auto& gate : measured_.gating.gates(subject)) {
      const auto series =
          std::ranges::find_if(all, [&](const Series& s) { return s.side == side && s.metric.name == gate; });
      Comparison row = start(subject, side, series != all.end() ? series->metric : Metric{gate});
      if (series != all.end()) {
        row.change = series->judgement.change;
        row.old_value = series->judgement.old_value;
        row.new_value = series->judgement.new_value;
        row.rounds = series->rounds();
      }
      row.notes = {"identical code and data on both sides, so it got only a brief look"};
      add(std::move(row), Verdict::unchanged);
    }
  }

  void add_measured(const Case& subject, std::size_t side) {
    std::vector<const Series*> all;
    for (const auto& series : found(subject).series) {
      if (series.side == side) {
        all.push_back(&series);
      }
    }
    const std::size_t rows_before = rows_.size();
    for (const auto& gate : measured_.gating.gates(subject)) {
      const auto series =
          std::find_if(all.begin(), all.end(), [&](const Series* s) { return s->metric.name == gate; });
      if (const auto why = found(subject).unmeasurable.find(gate); why != found(subject).unmeasurable.end()) {
        add_error(start(subject, side, {gate}), why->second);
      } else if (series != all.end()) {
        add_series(subject, **series);
      } else {
        add_gate_without_rounds(subject, side, gate);
      }
    }
    if (rows_.size() == rows_before) {
      Comparison row = start(subject, side, {measured_.gating.gates(subject).front()});
      row.notes = {"this case reports no gated metric"};
      add(std::move(row), Verdict::skipped);
    }
    auto& notes = rows_[rows_before].notes;
    notes.insert(notes.end(), found(subject).notes.begin(), found(subject).notes.end());
    note_once(notes, remark_on_namesakes(subject, side));
    for (const Series* series : all) {
      if (!series->gated) {
        add_series(subject, *series);
      }
    }
  }

  std::string remark_on_namesakes(const Case& subject, std::size_t side) const {
    const auto group = namesakes_.find(shared_name(subject.name));
    if (group == namesakes_.end()) {
      return "";
    }
    const auto& counts = group->second;
    return counts[0] == counts[side]
               ? "cases that share a name are paired by position; give each a name of its own"
               : fmt::format(
                     "the sides have {} and {} cases of this name, which are paired by position, so this may "
                     "compare different ones; give each a name of its own",
                     counts[0], counts[side]);
  }

  /// Adds nothing for a harness's counter that only other cases report.
  void add_gate_without_rounds(const Case& subject, std::size_t side, const std::string& gate) {
    const Metric* before = reported_metric(subject.sides[0], gate);
    const Metric* after = reported_metric(subject.sides[side], gate);
    const Metric* reported = after != nullptr ? after : before;
    Comparison row = start(subject, side, reported != nullptr ? *reported : Metric{gate});
    row.old_value = first_value(subject.sides[0], row.metric);
    row.new_value = first_value(subject.sides[side], row.metric);
    const bool timed =
        std::any_of(found(subject).series.begin(), found(subject).series.end(), [&](const Series& series) {
          return series.side == side && reported_metric(subject.sides[side], series.metric.name) != nullptr;
        });
    if (before == nullptr && after != nullptr) {
      add(std::move(row), Verdict::added);
    } else if (reported != nullptr && (after == nullptr || timed)) {
      add_error(std::move(row),
                {fmt::format(
                    "{} stopped reporting a number for {}; restore it, or take it out of METRICS (--metric)",
                    measured_.job.sides[side].info.name, gate)});
    } else if (!timed) {
      add_unsampled(std::move(row));
    } else if (!known_metrics_.contains(gate) && measured_.job.policy.shard.count == 1) {
      add_error(std::move(row),
                {unknown_choice("metric", gate, {known_metrics_.begin(), known_metrics_.end()})});
    }
  }

  /// A gate that got no round in any case has measured nothing, which is never a pass.
  void add_unsampled(Comparison row) {
    if (measured_metrics_.contains(row.metric.name) || stoppage_.interrupted || stoppage_.fault ||
        measured_.failed_fast || measured_.job.policy.report_only) {
      add_undecided(std::move(row), " after the warm-up");
    } else {
      add_error(std::move(row),
                {"the budget ran out after the warm-up, so nothing was measured; raise BUDGET (--budget)"});
    }
  }

  void add_undecided(Comparison row, const std::string& reached) {
    if (stoppage_.fault) {
      add_error(std::move(row), *stoppage_.fault);
      return;
    }
    const bool fixed = measured_.job.policy.rounds && std::ssize(row.rounds) >= *measured_.job.policy.rounds;
    const bool capped = std::ssize(row.rounds) >= most_rounds / 2;
    const char* cause = stoppage_.interrupted   ? "interrupted"
                        : measured_.failed_fast ? "measuring stopped at another case's regression"
                        : fixed || capped       ? "the rounds ended"
                                                : "the budget ran out";
    row.notes.push_back(cause + reached);
    row.cause = row.cause.empty() ? row.notes.back() : row.cause;
    add(std::move(row), Verdict::inconclusive);
  }

  const char* thorough_rounds() const { return measured_.measures_process ? "solo runs" : "long samples"; }
  const char* quick_rounds() const { return measured_.measures_process ? "a shared core" : "short samples"; }

  /// Why the series is undecided, if that is more than a want of rounds.
  std::string doubt_about(const Series& series) const {
    if (series.as_built && !series.too_close) {
      return "its time varies too much from one layout to the next";
    }
    if (series.awaits && !series.overruled) {
      return fmt::format("{} did not confirm what {} showed", thorough_rounds(), quick_rounds());
    }
    return series.too_close ? "the change is too close to the threshold to call" : "";
  }

  std::vector<std::string> notes_on(const Case& subject, const Series& series) const {
    const auto given = found(subject).metric_notes.find(series.metric.name);
    auto notes = given != found(subject).metric_notes.end() ? given->second : std::vector<std::string>();
    if (!series.gated || !measured_.in_rounds) {
      return notes;
    }
    if (series.judgement.slow_runs) {
      notes.emplace_back("a minority of runs were far slower than the rest");
    }
    if (series.overruled) {
      notes.push_back(
          fmt::format("judged on {}, which showed more than {} did", thorough_rounds(), quick_rounds()));
    }
    if (const auto& interval = series.judgement.interval;
        series.judgement.verdict == Verdict::improved && !series.unconfirmed_layouts.empty() && interval &&
        worst_end(*interval, series.rule.better) > -series.rule.threshold / 2) {
      notes.emplace_back(
          "the interval is that of its last layouts alone, and earlier ones had shown the gain too");
    }
    if (const auto& interval = series.judgement.interval;
        series.judgement.verdict == Verdict::inconclusive && series.basis == Depth::quick &&
        !series.thorough.empty() && interval && excludes_zero(*interval)) {
      notes.push_back(fmt::format("its figures are from {}, which can understate a change", quick_rounds()));
    }
    if (series.judgement.verdict == Verdict::unchanged && !series.rule.exact &&
        series.basis == Depth::quick &&
        std::ssize(series.quick) + series.relinked_rounds < rounds_to_see_slow_runs) {
      notes.push_back(
          fmt::format("fewer than {} rounds can miss an occasional slow run", rounds_to_see_slow_runs));
    }
    return notes;
  }

  void add_series(const Case& subject, const Series& series) {
    const Judgement& judgement = series.judgement;
    Comparison row = start(subject, series.side, series.metric);
    if (series.metric.name == "code-size" && !measured_.measures_process) {
      row.case_name = whole_program;
      row.spent = {};
    }
    row.gated = series.gated;
    row.change = judgement.change;
    row.interval = judgement.interval;
    row.old_value = judgement.old_value;
    row.new_value = judgement.new_value;
    row.rounds = series.rounds();
    row.as_built = series.as_built;
    row.notes = notes_on(subject, series);
    if (series.overruled && row.schedule == Schedule::shared) {
      row.schedule = Schedule::turns;
      row.schedule_reason = "sharing a core did not show what running alone did";
    }
    if (series.gated && !series.rule.exact && row.interval && measured_.in_rounds) {
      row.narrowing = narrowing(row.rounds, series.rule);
      row.narrowing.push_back({static_cast<int>(row.rounds.size()), *row.interval});
    }
    const SideState& state = subject.sides[series.side];
    if (state.untouched && passes_brief_look(series)) {
      if (judgement.verdict == Verdict::inconclusive) {
        row.interval.reset();
        row.narrowing.clear();
      }
      row.notes = {"it runs no changed code and reads no changed data"};
      row.notes.back() += series.as_built ? "" : ", so it got only a brief look";
      add(std::move(row), Verdict::unchanged);
      return;
    }
    if (series.gated && !state.changes.empty()) {
      row.reach = {measured_.changes.at(series.side), state.changes};
    }
    if (judgement.verdict != Verdict::inconclusive || !series.gated || !measured_.in_rounds) {
      add(std::move(row), judgement.verdict);
      return;
    }
    row.cause = stoppage_.interrupted ? "" : doubt_about(series);
    note_once(row.notes, row.cause);
    if (!row.cause.empty() && (series.as_built || series.too_close)) {
      add(std::move(row), Verdict::inconclusive);
    } else if (std::ssize(row.rounds) >= least_rounds) {
      add_undecided(std::move(row), " before a verdict");
    } else {
      add_undecided(std::move(row), fmt::format(" before the {} rounds that a verdict needs", least_rounds));
    }
  }

  const Measured& measured_;
  const Stoppage& stoppage_;
  std::set<std::string> measured_metrics_;
  std::set<std::string> known_metrics_;                     ///< Also those that only a first run reported.
  std::map<std::string_view, std::vector<int>> namesakes_;  ///< How many cases of a name each side has.
  std::vector<Comparison> rows_;
};

}  // namespace

std::vector<Comparison> to_rows(const Measured& measured, const Stoppage& stoppage) {
  return RowMaker(measured, stoppage).make();
}

void add_uncompared_row(const Measured& measured, Results& results) {
  const Job& job = measured.job;
  const auto& parts = results.benchmarks.front().uncompared;
  const auto is_told = [](const Comparison& row) { return row.fails || row.accepted; };
  // Another shard may have cases that both sides know.
  const bool nothing = !has_compared(results) && (job.policy.shard.count == 1 || job.sides[0].absent) &&
                       std::ranges::none_of(results.comparisons, is_told);
  if (!job.policy.fail_uncompared || (!nothing && parts.empty())) {
    return;
  }
  Comparison& row = results.comparisons.emplace_back(blank_row(job, "not compared", 1));
  row.verdict = Verdict::error;
  row.failure = {
      fmt::format("FAIL_UNCOMPARED (--fail-uncompared) is set, and {}; to let it pass, accept '{}'",
                  nothing ? "no case was measured on both sides" : parts.front(), job.name)};
  row.accepted = measured.gating.accepts(row.benchmark, row.case_name);
  decide_failure(row, job.policy, true);
}

BenchmarkRun describe_run(const Job& job) {
  BenchmarkRun run{.name = job.name,
                   .group = job.group,
                   .config = job.config,
                   .harness = job.harness.name,
                   .device = job.device,
                   .policy = job.policy,
                   .view = job.view,
                   .notes = job.notes,
                   .uncompared = job.uncompared};
  for (const auto& side : job.sides) {
    VariantInfo& info = run.variants.emplace_back(side.info);
    info.command = info.command.empty() ? to_shell(side.full_command()) : info.command;
  }
  return run;
}

Comparison blank_row(const Job& job, const std::string& case_name, std::size_t side) {
  return {.benchmark = job.name,
          .case_name = case_name,
          .old_variant = job.sides.empty() ? "" : job.sides[0].info.name,
          .new_variant = side < job.sides.size() ? job.sides[side].info.name : "",
          .metric = {"time", "ns"},
          .threshold = job.policy.threshold};
}

}  // namespace tandem
