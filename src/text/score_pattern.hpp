#pragma once

#include <string>
#include <string_view>

#include "model/job.hpp"

namespace tandem {

/// NAME[:UNIT[:lower|higher]]=REGEX. Without a direction, a rate such as "ops/s" is better higher and
/// anything else lower. Throws UsageError, also for a REGEX that is invalid or has no group.
ScorePattern parse_score_pattern(std::string_view text);

/// What `parse_score_pattern` reads back as the same pattern.
std::string to_string(const ScorePattern& score);

}  // namespace tandem
