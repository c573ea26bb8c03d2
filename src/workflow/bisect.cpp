#include "workflow/bisect.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "project/selection.hpp"
#include "text/choices.hpp"
#include "variant/baseline.hpp"

namespace tandem {
namespace {

struct Range {
  std::string good;
  std::string bad;
};

Range choose_range(const Project& project, const Git& git, const BisectRequest& request) {
  const auto bad = named_revision(git, request.bad, "--bad").commit;
  const auto& ref = request.good;
  const auto good = ref ? named_revision(git, *ref, "--good") : choose_baseline(project, git);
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
      exit_status(results) != ExitStatus::failed) {
    cases.erase(std::unique(cases.begin(), cases.end()), cases.end());
    throw UsageError(unknown_choice("case", case_name, cases));
  }
  return worst;
}

}  // namespace

BisectOutcome run_bisect(Workshop& workshop, const Plan& plan, const BisectRequest& request) {
  request.settings.job.check();
  const auto [benchmark, case_name] = find_subject(plan, request.benchmark, request.case_name);
  const auto git = Git::containing(plan.project.source_dir);
  const auto range = choose_range(plan.project, git, request);
  const auto history = read_history(git, range.good, range.bad);
  const auto title = [&](const std::string& commit) {
    return short_hash(commit) + " " + git.run({"log", "-1", "--format=%s", commit, "--"});
  };

  workshop.say(fmt::format("Bisecting {} commit{} after {}", history.size(), history.size() == 1 ? "" : "s",
                           title(range.good)));
  CommitComparer comparer(workshop, plan, *benchmark, request.settings);
  const auto whole = comparer.compare(range.good, range.bad);
  const auto* regression = worst_regression(whole, case_name);
  if (regression == nullptr) {
    return {
        whole,
        fmt::format("no regression was found between {} and {}, so there is nothing to bisect; name an older "
                    "commit with --good{}",
                    short_hash(range.good), short_hash(range.bad),
                    !git.modified().empty() ? ", or look at the changes that are not committed" : "")};
  }
  comparer.focus_on(*regression);
  const auto show = [&](const std::string& commit, const Step& step) {
    workshop.say(fmt::format("{}  {}{}", step.summary, title(commit),
                             step.reason.empty() ? "" : "\n    " + step.reason));
    return step.finding;
  };
  workshop.say(fmt::format("Following {} of {}", regression->metric.name, regression->case_name));
  show(range.bad, comparer.judge(whole));
  const auto suspects = bisect(history, range.good, range.bad, [&](const std::string& commit) {
    return show(commit, comparer.test(range.good, commit));
  });

  const auto& last = suspects.commits.back();
  workshop.say(fmt::format("\nConfirming {} against {}", short_hash(last), short_hash(suspects.last_good)));
  const bool measured = suspects.last_good == range.good && last == range.bad;
  BisectOutcome outcome{.results = measured ? whole : comparer.compare(suspects.last_good, last),
                        .suspects = names_of(suspects.commits, title)};
  if (!comparer.regressed(outcome.results)) {
    outcome.problem = fmt::format(
        "{} is where the total passes the limit, but it is no regression against {}; the loss "
        "may be spread over several commits, so try a lower --threshold",
        title(last), short_hash(suspects.last_good));
  } else if (suspects.commits.size() == 1) {
    outcome.culprit = git.run({"log", "-1", "--format=%H %s%n%an, %as", last, "--"});
  }
  return outcome;
}

}  // namespace tandem
