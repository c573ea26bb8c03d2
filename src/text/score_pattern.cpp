#include "text/score_pattern.hpp"

#include <fmt/core.h>

#include "model/error.hpp"
#include "text/choices.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

Better usual_direction(std::string_view unit) {
  const auto per = text_after(unit, "/");
  const bool rate = per && (nanoseconds_in(*per) || *per == "m" || *per == "second");
  return rate ? Better::higher : Better::lower;
}

}  // namespace

ScorePattern parse_score_pattern(std::string_view text) {
  const auto equals = text.find('=');
  const auto head = split_fields(text.substr(0, equals), ':');
  if (equals == std::string_view::npos || head[0].empty() || head.size() > 3) {
    throw UsageError(fmt::format(
        "the score '{}' must be NAME[:UNIT[:lower|higher]]=REGEX, such as 'load:ms=loaded in ([0-9.]+) ms'",
        text));
  }
  ScorePattern score{std::string(head[0]), std::string(text.substr(equals + 1)),
                     std::string(head.size() > 1 ? head[1] : "")};
  if (head.size() < 3) {
    score.better = usual_direction(score.unit);
  } else if (head[2] == "higher" || head[2] == "lower") {
    score.better = head[2] == "higher" ? Better::higher : Better::lower;
  } else {
    throw UsageError(fmt::format("the score '{}' has an {}", score.name,
                                 unknown_choice("direction", head[2], {"lower", "higher"})));
  }
  if (head.size() == 2 && (score.unit == "higher" || score.unit == "lower")) {
    throw UsageError(
        fmt::format("the score '{0}' has '{1}' in place of its unit; for no unit write '{0}::{1}'",
                    score.name, score.unit));
  }
  if (Regex(score.pattern, fmt::format("the pattern of the score '{}':", score.name)).group_count() == 0) {
    throw UsageError(
        fmt::format("the pattern of the score '{}' has no group; put ( ) around the number in '{}'",
                    score.name, score.pattern));
  }
  return score;
}

std::string to_string(const ScorePattern& score) {
  return fmt::format("{}:{}:{}={}", score.name, score.unit,
                     score.better == Better::higher ? "higher" : "lower", score.pattern);
}

}  // namespace tandem
