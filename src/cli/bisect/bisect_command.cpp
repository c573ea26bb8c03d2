#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/bisect/commit_comparer.hpp"
#include "cli/ctest/project.hpp"
#include "cli/job_options.hpp"
#include "cli/session.hpp"
#include "text/choices.hpp"
#include "variant/baseline.hpp"
#include "variant/bisection.hpp"

namespace tandem {
namespace {

struct Range {
  std::string good;
  std::string bad;
};

Range choose_range(const Plan& plan, const Git& git, const Arguments& arguments) {
  const auto bad = named_revision(git, arguments.value("--bad").value_or("HEAD"), "--bad").commit;
  const auto ref = arguments.value("--good");
  const auto good = ref ? named_revision(git, *ref, "--good") : choose_baseline(plan, git);
  const auto base = good.commit.empty() ? std::nullopt : git.ask({"merge-base", good.commit, bad});
  if (!base && git.shallow()) {
    throw UsageError("this shallow clone lacks the commits in between; run: git fetch --unshallow");
  }
  if (!base || base == bad) {
    throw UsageError(
        fmt::format("no commit lies between the baseline ({}) and {}; name an older one with --good",
                    good.reason, short_hash(bad)));
  }
  return {*base, bad};
}

/// The benchmark, and its case if the operands name one: BENCHMARK CASE, or BENCHMARK/CASE as reports print
/// it.
std::pair<const Declaration*, std::string> choose_subject(const Plan& plan,
                                                          const std::vector<std::string>& operands) {
  if (operands.size() > 2 || (operands.empty() && plan.of_kind("benchmark").size() != 1)) {
    throw UsageError("name one benchmark, and optionally one of its cases; tandem list shows the benchmarks");
  }
  if (operands.empty()) {
    return {plan.of_kind("benchmark").front(), ""};
  }
  const auto slash = operands[0].find('/');
  if (operands.size() == 1 && slash != std::string::npos && plan.find("benchmark", operands[0]) == nullptr) {
    return {&find_benchmark(plan, operands[0].substr(0, slash)), operands[0].substr(slash + 1)};
  }
  return {&find_benchmark(plan, operands[0]), operands.size() > 1 ? operands[1] : ""};
}

/// The worst regression among the gates, or among those of one case. Null if there is none.
const Comparison* worst_regression(const Results& results, const std::string& case_name) {
  const Comparison* worst = nullptr;
  std::vector<std::string> cases;
  for (const auto& row : results.comparisons) {
    cases.push_back(row.case_name);
    if (row.gated && row.verdict == Verdict::regressed && (case_name.empty() || row.case_name == case_name) &&
        (worst == nullptr || worsening(row) > worsening(*worst))) {
      worst = &row;
    }
  }
  if (!case_name.empty() && std::ranges::count(cases, case_name) == 0 &&
      exit_status(results.comparisons) != ExitStatus::failed) {
    cases.erase(std::unique(cases.begin(), cases.end()), cases.end());
    throw UsageError(unknown_choice("case", case_name, cases));
  }
  return worst;
}

ExitStatus run_bisect(const Arguments& arguments) {
  check_outputs(arguments);
  const auto plan = open_plan(arguments);
  const auto [benchmark, case_name] = choose_subject(plan, arguments.operands);
  const auto git = Git::containing(plan.project.source_dir);
  const auto range = choose_range(plan, git, arguments);
  const auto history = read_history(git, range.good, range.bad);
  const auto title = [&](const std::string& commit) {
    return short_hash(commit) + " " + git.run({"log", "-1", "--format=%s", commit, "--"});
  };

  std::cout << fmt::format("Bisecting {} commit{} after {}", history.size(), history.size() == 1 ? "" : "s",
                           title(range.good))
            << std::endl;
  CommitComparer comparer(plan, *benchmark, arguments);
  const auto whole = comparer.compare(range.good, range.bad);
  const auto* regression = worst_regression(whole, case_name);
  if (regression == nullptr) {
    publish(whole, arguments);
    throw Error(
        fmt::format("no regression was found between {} and {}, so there is nothing to bisect; name an older "
                    "commit with --good{}",
                    short_hash(range.good), short_hash(range.bad),
                    git.modified() ? ", or look at the changes that are not committed" : ""));
  }
  comparer.focus_on(*regression);
  const auto show = [&](const std::string& commit, const Step& step) {
    std::cout << fmt::format("{}  {}", step.summary, title(commit))
              << (step.reason.empty() ? "" : "\n    " + step.reason) << std::endl;
    return step.finding;
  };
  std::cout << fmt::format("Following {} of {}\n", regression->metric.name, regression->case_name);
  show(range.bad, comparer.judge(whole));
  const auto suspects = bisect(history, range.good, range.bad, [&](const std::string& commit) {
    return show(commit, comparer.test(range.good, commit));
  });

  const auto& culprit = suspects.commits.back();
  std::cout << fmt::format("\nConfirming {} against {}", short_hash(culprit), short_hash(suspects.last_good))
            << std::endl;
  const bool measured = suspects.last_good == range.good && culprit == range.bad;
  const auto confirmation = measured ? whole : comparer.compare(suspects.last_good, culprit);
  publish(confirmation, arguments);
  if (!comparer.regressed(confirmation)) {
    throw Error(
        fmt::format("{} is where the total passes the limit, but it is no regression against {}; the loss "
                    "may be spread over several commits, so try a lower --threshold",
                    title(culprit), short_hash(suspects.last_good)));
  }
  if (suspects.commits.size() > 1) {
    std::cout << "\nThe regression is in one of these, and only the last could be measured:\n";
    for (const auto& commit : suspects.commits) {
      std::cout << "  " << title(commit) << '\n';
    }
    return ExitStatus::failed;
  }
  std::cout << fmt::format("\nThe first bad commit, confirmed against its parent:\n{}\n",
                           git.run({"log", "-1", "--format=%H %s%n%an, %as", culprit, "--"}));
  return ExitStatus::passed;
}

const Registration bisect_registration([] {
  auto options = plan_options();
  options.insert(options.end(), {{"--good", "REF", "A commit without the regression (default: the baseline)"},
                                 {"--bad", "REF", "A commit with it (default: HEAD)"},
                                 {"--variant", "NAME", "Build each commit as this variant is built"},
                                 {"--build-type", "CONFIG", "Build each commit in this configuration"}});
  for (const auto& more : {job_options(), output_options()}) {
    std::ranges::copy_if(more, std::back_inserter(options),
                         [](const Option& option) { return option.name != "--shard"; });
  }
  return Subcommand{.name = "bisect",
                    .operands = "[BENCHMARK [CASE]]",
                    .summary = "Find the commit that made a declared benchmark regress",
                    .options = options,
                    .run = run_bisect};
});

}  // namespace
}  // namespace tandem
