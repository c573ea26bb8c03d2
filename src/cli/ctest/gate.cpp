#include "cli/ctest/gate.hpp"

#include <algorithm>

#include "cli/ctest/project.hpp"
#include "cli/session.hpp"
#include "explain/explain.hpp"
#include "measure/measure.hpp"
#include "process/system.hpp"
#include "text/quantities.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "variant/baseline.hpp"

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

std::vector<std::string> accepted_patterns(const Plan& plan, const Build& first) {
  std::vector<std::string> written;
  if (first.recipe.is_commit() && !first.info.commit.empty()) {
    written = accept_trailers(Git(plan.project.source_dir), first.info.commit);
  }
  const auto exported = environment_variable("TANDEM_ACCEPT").value_or("");
  for (const auto line : split_fields(exported, '\n')) {
    if (!line.empty()) {
      written.emplace_back(line);
    }
  }
  std::ranges::transform(written, written.begin(), accept_pattern);
  return written;
}

/// This test's part of the benchmark's SHARDS, within this CI job's TANDEM_SHARD.
Shard own_shard(const Arguments& arguments) {
  const auto job = parse_shard(environment_variable("TANDEM_SHARD").value_or("1/1"), "TANDEM_SHARD");
  const auto part = parse_shard(arguments.value("--part").value_or("1/1"), "--part");
  // Neighbouring shards go to different jobs, so that a few cases are spread over the machines first.
  return {(part.index - 1) * job.count + job.index, job.count * part.count};
}

/// TANDEM_EXPLAIN is a switch or a number of seconds. Absent if it is off.
std::optional<Seconds> explain_limit(const Plan& plan) {
  const auto setting = lower_case(project_setting(plan, "TANDEM_EXPLAIN").value_or("on"));
  if (setting == "off" || setting == "0" || setting == "false" || setting == "no") {
    return std::nullopt;
  }
  const bool on = setting == "on" || setting == "1" || setting == "true" || setting == "yes";
  return on ? Seconds(30) : parse_seconds(setting, "TANDEM_EXPLAIN, unless it is ON or OFF,");
}

void explain_if_wanted(const Job& job, std::optional<Seconds> limit, Results& results) {
  try {
    if (limit) {
      explain_failures(job, results, *limit);
    }
  } catch (const Interrupted&) {
    // The verdicts are finished, and must still be saved.
    results.benchmarks.front().notes.emplace_back("interrupted while looking for the functions that moved");
  }
}

class GateTest {
 public:
  GateTest(const Plan& plan, const Declaration& benchmark, const std::string& config)
      : plan_(plan), benchmark_(benchmark), config_(config), variants_(compared_variants(benchmark)) {
    job_.name = job_name(plan, benchmark, config);
    job_.group = benchmark.value("GROUP").value_or("");
  }

  GateOutcome run(const Arguments& arguments) {
    try {
      job_ = declared_job(plan_, benchmark_, config_);
      job_.policy.shard = own_shard(arguments);
      if (const auto reason = benchmark_.value("SKIP")) {
        outcome_.results = without_measuring(variants_, Verdict::skipped, *reason);
        // Like every other row, it belongs to one shard.
        if (job_.policy.shard.index != 1) {
          outcome_.results.comparisons.clear();
        }
        return outcome_;
      }
      build_all();
      outcome_.results = builds_.size() > 1 ? compare(arguments) : Results{.benchmarks = unbuilt_.benchmarks};
      std::ranges::move(unbuilt_.comparisons, std::back_inserter(outcome_.results.comparisons));
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      outcome_.results = failed(variants_, error);
    }
    return outcome_;
  }

 private:
  void build_all() {
    for (const auto& variant : variants_) {
      try {
        builds_.push_back(build_for(plan_, benchmark_, recipe_in_config(plan_, variant, config_)));
      } catch (const Error& error) {
        if (builds_.empty()) {
          blame_working_tree_first(error);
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
      build_for(plan_, benchmark_, recipe_in_config(plan_, "current", config_));
    }
  }

  Results compare(const Arguments& arguments) {
    auto job = job_on_builds(plan_, benchmark_, builds_, config_);
    job.policy.shard = job_.policy.shard;
    job.policy.accepted = accepted_patterns(plan_, builds_.front());
    const auto explaining = explain_limit(plan_);
    Results results;
    {
      const auto alone = lock_machine(job);
      results = run_job(job, arguments);
      explain_if_wanted(job, explaining, results);
    }
    for (const auto& build : builds_) {
      report_variant(plan_, build.info.name, build, results);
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
      const auto built =
          std::ranges::find(builds_, variant, [](const Build& build) { return build.info.name; });
      job.sides.push_back({.info = built == builds_.end() ? VariantInfo{.name = variant} : built->info});
    }
    const auto end = std::min(text.find('\n'), text.size());
    auto results =
        unmeasured(job, verdict,
                   {.message = text.substr(0, end), .output = text.substr(std::min(end + 1, text.size()))});
    results.started = timestamp_now();
    results.machine = describe_machine();
    return results;
  }

  const Plan& plan_;
  const Declaration& benchmark_;
  const std::string& config_;
  std::vector<std::string> variants_;
  Job job_;
  std::vector<Build> builds_;
  Results unbuilt_;
  GateOutcome outcome_;
};

}  // namespace

GateOutcome run_gate(const Plan& plan, const Declaration& benchmark, const std::string& config,
                     const Arguments& arguments) {
  return GateTest(plan, benchmark, config).run(arguments);
}

}  // namespace tandem
