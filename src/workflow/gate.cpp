#include "workflow/gate.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "measure/measure.hpp"
#include "measure/share.hpp"
#include "process/system.hpp"
#include "project/jobs.hpp"
#include "project/variants.hpp"
#include "text/quantities.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "variant/baseline.hpp"
#include "workflow/apart.hpp"
#include "workflow/pgo/ladder.hpp"
#include "workflow/pgo/summary.hpp"

namespace tandem {
namespace {

/// A commit message cannot be corrected, so what is no regular expression is read as text with wildcards.
std::string accept_pattern(const std::string& written) {
  try {
    return Regex(written).pattern() + "|" + escape_regex(written);
  } catch (const UsageError&) {
    std::string pattern;
    for (const char character : written) {
      pattern += character == '*' ? ".*" : escape_regex({&character, 1});
    }
    return pattern;
  }
}

std::vector<std::string> accepted_patterns(const Project& project, const std::string& since,
                                           const std::string& exported) {
  std::vector<std::string> written;
  if (!since.empty()) {
    written = accept_trailers(Git(project.source_dir), since);
  }
  for (const auto line : split_fields(exported, '\n')) {
    if (!line.empty()) {
      written.emplace_back(line);
    }
  }
  std::ranges::transform(written, written.begin(), accept_pattern);
  return written;
}

/// This test's part of the benchmark's SHARDS, within this CI job's TANDEM_SHARD.
Shard own_shard(const GateRequest& request) {
  const auto job = parse_shard(request.ci_shard, "TANDEM_SHARD");
  const Shard& part = request.part;
  // Neighbouring shards go to different jobs, so that a few cases are spread over the machines first.
  return {(part.index - 1) * job.count + job.index, job.count * part.count};
}

/// TANDEM_EXPLAIN is a switch or a number of seconds. Absent if it is off.
std::optional<Seconds> explain_limit(const Project& project) {
  const auto setting = lower_case(project.explain);
  if (setting == "off" || setting == "0" || setting == "false" || setting == "no") {
    return std::nullopt;
  }
  const bool on =
      setting.empty() || setting == "on" || setting == "1" || setting == "true" || setting == "yes";
  return on ? Seconds(30) : parse_seconds(setting, "TANDEM_EXPLAIN, unless it is ON or OFF,");
}

const Benchmark& requested_benchmark(const Plan& plan, const GateRequest& request) {
  const auto benchmark = std::ranges::find(plan.benchmarks, request.benchmark, &Benchmark::id);
  if (benchmark == plan.benchmarks.end()) {
    throw UsageError("this benchmark is no longer declared, which CTest did not know yet; run ctest again");
  }
  return *benchmark;
}

class GateTest {
 public:
  GateTest(Workshop& workshop, const Plan& plan, const Benchmark& benchmark, const GateRequest& request)
      : workshop_(workshop),
        plan_(plan),
        benchmark_(benchmark),
        request_(request),
        variants_(benchmark.variants) {
    job_.name = job_name(plan, benchmark, request.config);
    job_.group = benchmark.group;
  }

  GateOutcome run() {
    try {
      job_ = declared_job(plan_, benchmark_, request_.config);
      job_.policy.shard = own_shard(request_);
      job_.narrowing = request_.narrowing;
      if (auto nothing = without_building()) {
        outcome_.results = std::move(*nothing);
        return outcome_;
      }
      build_all();
      outcome_.results = builds_.size() > 1 ? compare() : Results{.benchmarks = unbuilt_.benchmarks};
      std::ranges::move(unbuilt_.comparisons, std::back_inserter(outcome_.results.comparisons));
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      outcome_.results = failed(variants_, error);
      accept_repair();
    }
    return outcome_;
  }

 private:
  /// The results, if there is no need to build every variant.
  std::optional<Results> without_building() const {
    std::optional<std::string> reason = benchmark_.skip;
    if (!reason && !request_.is_asked_for && lacks_history()) {
      reason = "the sources are no git checkout, so there is no old version; ctest -L bench says what to do";
    }
    const Prospect prospect = reason ? Prospect() : look_ahead();
    if (!prospect.unwanted.empty()) {
      reason = describe_unwanted(job_, prospect.unwanted);
    }
    if (!reason && !prospect.is_other_shards) {
      return std::nullopt;
    }
    Results results = without_measuring(variants_, Verdict::skipped, reason.value_or(""));
    // Like every other row, it belongs to one shard.
    if (!reason || job_.policy.shard.index != 1) {
      results.comparisons.clear();
      note_once(results.benchmarks.front().notes, reason ? "" : describe_empty_shard(job_));
    }
    return results;
  }

  bool lacks_history() const {
    const auto is_commit = [&](const std::string& variant) {
      return variant_recipe(plan_, variant).is_commit();
    };
    return plan_.project.baseline.empty() && std::ranges::any_of(variants_, is_commit) &&
           !Git::try_containing(plan_.project.source_dir);
  }

  /// Builds only the last variant.
  Prospect look_ahead() const {
    if ((job_.policy.shard.count == 1 && !job_.narrowing.is_set()) || !benchmark_.job.device.empty()) {
      return {};
    }
    try {
      const Build newest = build(variants_.back());
      Job job = workshop_.job_on(plan_, benchmark_, {&newest, 1}, request_.config);
      job.policy.shard = job_.policy.shard;
      job.narrowing = job_.narrowing;
      const auto beside_builds = workshop_.lock_machine(job, FileLock::Mode::shared);
      return prospect_of(job, *workshop_.executor_for(job));
    } catch (const Error&) {
      return {};  // it will be met again, and reported
    }
  }

  /// What --old has to be for the same baseline on another day.
  std::string baseline_again() const {
    const auto found = std::ranges::find_if(builds_, [](const Build& one) { return one.recipe.at_baseline; });
    return found != builds_.end() ? short_hash(found->info.commit)
                                  : baseline_folder(plan_.project).value_or("").generic_string();
  }

  void build_all() {
    for (const auto& variant : variants_) {
      try {
        builds_.push_back(build(variant));
      } catch (const Error& error) {
        if (builds_.empty()) {
          blame_working_tree_first(error);
          unbuildable_ =
              dynamic_cast<const BuildError*>(&error) != nullptr ? commit_of(variant) : std::nullopt;
          throw;
        }
        auto results = failed({variants_.front(), variant}, error);
        unbuilt_.benchmarks = results.benchmarks;
        std::ranges::move(results.comparisons, std::back_inserter(unbuilt_.comparisons));
      }
    }
  }

  /// Throws the working tree's own error if it does not build either: another baseline would not help then.
  void blame_working_tree_first(const Error& first_variants_error) const {
    if (dynamic_cast<const BuildError*>(&first_variants_error) != nullptr &&
        std::find(variants_.begin() + 1, variants_.end(), "current") != variants_.end()) {
      build("current");
    }
  }

  /// Absent if the variant is no commit.
  std::optional<std::string> commit_of(const std::string& variant) const {
    const Recipe recipe = variant_recipe(plan_, variant, request_.config);
    const auto git = recipe.is_commit() ? Git::try_containing(plan_.project.source_dir) : std::nullopt;
    if (!git || baseline_folder(plan_.project)) {
      return std::nullopt;
    }
    return (recipe.at_baseline ? choose_baseline(plan_.project, *git)
                               : named_revision(*git, recipe.git_ref, "GIT_REF"))
        .commit;
  }

  /// A change that makes the project build again has nothing to be compared with.
  void accept_repair() {
    const auto patterns = unbuildable_ ? accepted_patterns(plan_.project, *unbuildable_, request_.accepted)
                                       : std::vector<std::string>();
    const auto matches = [&](const std::string& pattern) {
      return Regex(pattern).search(job_.name + "/" + job_.name);
    };
    for (Comparison& row : outcome_.results.comparisons) {
      row.accepted = std::ranges::any_of(patterns, matches);
      decide_failure(row, job_.policy);
    }
  }

  Build build(const std::string& variant) const {
    return workshop_.build(plan_, benchmark_.program, variant_recipe(plan_, variant, request_.config));
  }

  Results compare() {
    const Build& first = builds_.front();
    const auto accepted = accepted_patterns(
        plan_.project, first.recipe.is_commit() && request_.new_commit.empty() ? first.info.commit : "",
        request_.accepted);
    const auto measure = [&](std::vector<Build>& builds, const std::function<void(Job&)>& adjust) {
      return measure_apart(workshop_, plan_, benchmark_, builds, request_.config, [&](Job& job) {
        adjust(job);
        job.policy.shard = job_.policy.shard;
        job.policy.accepted = accepted;
        job.narrowing = job_.narrowing;
        job.declared_as =
            words_for(plan_, benchmark_, request_.config, baseline_again(), short_hash(request_.new_commit));
        const bool only_names = !request_.profiles && plan_.project.explain.empty();
        return measure_and_explain(job, only_names ? Seconds(0) : explain_limit(plan_.project));
      });
    };
    Results results = LadderRun(workshop_, plan_, benchmark_, request_.config).measure(builds_, measure);
    for (const auto& built : builds_) {
      if (pgo_of(plan_, built.info.name) != nullptr) {
        results.pgo.push_back(saved_pgo_summary(built));
      }
    }
    return results;
  }

  Results measure_and_explain(const Job& job, std::optional<Seconds> limit) const {
    const auto alone = workshop_.lock_machine(job, FileLock::Mode::exclusive);
    Results results = workshop_.measure(job);
    try {
      if (limit) {
        workshop_.explain(job, results, *limit);
      }
    } catch (const Interrupted&) {
      // The verdicts are finished, and must still be saved.
      results.benchmarks.front().notes.emplace_back("interrupted while looking for the functions that moved");
    }
    return results;
  }

  Results failed(const std::vector<std::string>& variants, const std::exception& error) {
    outcome_.misconfigured |= dynamic_cast<const UsageError*>(&error) != nullptr;
    return without_measuring(variants, Verdict::error, error.what());
  }

  /// The first line of the text is the message, and the rest is a log.
  Results without_measuring(const std::vector<std::string>& variants, Verdict verdict,
                            const std::string& text) const {
    auto job = job_;
    for (const auto& variant : variants) {
      const auto built = std::ranges::find(builds_, variant, [](const Build& one) { return one.info.name; });
      job.sides.push_back({.info = built == builds_.end() ? VariantInfo{.name = variant} : built->info});
    }
    const auto end = std::min(text.find('\n'), text.size());
    auto results =
        unmeasured(job, verdict,
                   {.message = text.substr(0, end), .output = text.substr(std::min(end + 1, text.size()))});
    stamp(results, timestamp_now());
    return results;
  }

  Workshop& workshop_;
  const Plan& plan_;
  const Benchmark& benchmark_;
  const GateRequest& request_;
  const std::vector<std::string>& variants_;
  Job job_;
  std::vector<Build> builds_;
  Results unbuilt_;
  std::optional<std::string> unbuildable_;  ///< The first variant's commit, if only that failed to build.
  GateOutcome outcome_;
};

}  // namespace

ExitStatus GateOutcome::status() const {
  if (misconfigured) {
    return ExitStatus::usage;
  }
  const ExitStatus found = exit_status(results);
  return found == ExitStatus::passed && !has_compared(results) ? ExitStatus::skipped : found;
}

GateOutcome pending_outcome(const Plan& plan, const GateRequest& request) {
  const Benchmark& benchmark = requested_benchmark(plan, request);
  const BenchmarkRun run{.name = job_name(plan, benchmark, request.config),
                         .group = benchmark.group,
                         .config = request.config,
                         .policy = {.shard = request.part},
                         .interrupted = true};
  return {
      .results = {.benchmarks = {run}},
      .place = fmt::format("{:06}-{:02}-{:03}", &benchmark - plan.benchmarks.data(),
                           std::ranges::find(benchmark.configs, request.config) - benchmark.configs.begin(),
                           request.part.index)};
}

GateOutcome run_gate(Workshop& workshop, const Plan& plan, const GateRequest& request) {
  GateOutcome outcome = GateTest(workshop, plan, requested_benchmark(plan, request), request).run();
  outcome.place = pending_outcome(plan, request).place;
  return outcome;
}

}  // namespace tandem
