#include <fmt/core.h>

#include <algorithm>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "model/error.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// One of the user's score patterns, and the meaning of its groups.
class ScoreMatcher {
 public:
  explicit ScoreMatcher(const ScorePattern& score)
      : score_(score),
        regex_(score.pattern, fmt::format("the pattern of the score '{}':", score.name)),
        name_group_(regex_.group_named("name")),
        unit_group_(regex_.group_named("unit")) {
    while (value_group_ == name_group_ || value_group_ == unit_group_) {
      ++value_group_;
    }
    for (const auto& [group, comma] :
         {std::pair("value", Comma::unknown), std::pair("decimal", Comma::decimal),
          std::pair("thousands", Comma::thousands)}) {
      if (const auto index = regex_.group_named(group)) {
        value_group_ = *index;
        comma_ = comma;
      }
    }
    if (value_group_ > regex_.group_count()) {
      throw UsageError(fmt::format(
          "the pattern of the score '{}' has no group for the number; put ( ) around it", score.name));
    }
  }

  const ScorePattern& score() const { return score_; }

  /// Returns whether the line matched.
  bool take(const LineReader& lines, std::string_view line, CaseList& cases) const {
    const auto matches = regex_.all_captures(line);
    for (const auto& groups : matches) {
      // A group that takes no part in a match is how a pattern makes its score optional.
      if (groups[value_group_].data() != nullptr) {
        record(lines, groups, cases);
      }
    }
    return !matches.empty();
  }

 private:
  void record(const LineReader& lines, const Regex::Captures& groups, CaseList& cases) const {
    auto& observed = cases.named(
        name_group_ ? fmt::format("{}/{}", score_.name, trimmed(groups[*name_group_])) : score_.name);
    const auto text = groups[value_group_];
    const auto value = parse_number(text, comma_);
    if (!value) {
      const char* problem = parse_number(text) ? "has a comma that could mean two things; name its group "
                                                 "(?<decimal>...) or (?<thousands>...) to say which"
                                               : "is not a number";
      fail_case(observed,
                fmt::format("the score '{}' on line {} {}", excerpt(text), lines.line_number(), problem));
      return;
    }
    const std::string unit = unit_group_ ? valid_utf8(trimmed(groups[*unit_group_])) : score_.unit;
    if (const auto scale = nanoseconds_in(unit)) {
      cases.record(observed, {score_.better == Better::lower ? "time" : "score", "ns", score_.better},
                   *value * *scale);
    } else {
      cases.record(observed, {"score", unit, score_.better}, *value);
    }
  }

  ScorePattern score_;
  Regex regex_;
  std::optional<std::size_t> name_group_;
  std::optional<std::size_t> unit_group_;
  std::size_t value_group_ = 1;
  Comma comma_ = Comma::unknown;
};

class UserPatterns : public Harness {
 public:
  explicit UserPatterns(const HarnessSettings& settings) {
    if (settings.scores.empty()) {
      throw UsageError("the harness 'regex' needs a score, such as --score 'load:ms=loaded in ([0-9.]+) ms'");
    }
    for (const auto& score : settings.scores) {
      scores_.emplace_back(score);
    }
    for (const auto& pattern : settings.success_patterns) {
      successes_.emplace_back(pattern, "the success pattern");
    }
    for (const auto& pattern : settings.failure_patterns) {
      failures_.emplace_back(pattern, "the failure pattern");
    }
  }

  Traits traits() const override { return {.fixed_work = true, .timeout = Seconds(600)}; }

  Observation parse(const Source& source) const override {
    LineReader lines(source.path, source.label);
    CaseList cases(lines.label());
    std::vector<bool> matched(scores_.size());
    bool succeeded = successes_.empty();
    bool failed = false;
    while (const auto line = lines.next()) {
      const auto finds = [&](const Regex& pattern) { return pattern.search(*line); };
      succeeded = succeeded || std::any_of(successes_.begin(), successes_.end(), finds);
      if (!failed && std::any_of(failures_.begin(), failures_.end(), finds)) {
        failed = true;
        cases.fail_all(
            fmt::format("line {} matches a failure pattern: '{}'", lines.line_number(), excerpt(*line)));
      }
      for (std::size_t i = 0; i < scores_.size(); ++i) {
        matched[i] = scores_[i].take(lines, *line, cases) || matched[i];
      }
    }
    if (cases.empty() && !failed) {
      fail_without_results(lines, "regex", fmt::format("a match for '{}'", scores_.front().score().pattern));
    }
    if (!succeeded) {
      cases.fail_all(fmt::format("no line matches the success pattern '{}'", successes_.front().pattern()));
    }
    fail_unmatched(cases, matched);
    return cases.finish();
  }

 private:
  /// Patterns that share a name are alternatives.
  void fail_unmatched(CaseList& cases, const std::vector<bool>& matched) const {
    for (const auto& matcher : scores_) {
      const auto& score = matcher.score();
      bool found = false;
      for (std::size_t i = 0; i < scores_.size(); ++i) {
        found = found || (matched[i] && scores_[i].score().name == score.name);
      }
      if (!found) {
        fail_case(cases.named(score.name), fmt::format("no line matches its pattern '{}'", score.pattern));
      }
    }
  }

  std::vector<ScoreMatcher> scores_;
  std::vector<Regex> successes_;
  std::vector<Regex> failures_;
};

}  // namespace

std::unique_ptr<Harness> make_regex(const HarnessSettings& settings) {
  return std::make_unique<UserPatterns>(settings);
}

}  // namespace tandem
