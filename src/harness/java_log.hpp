#pragma once

#include <functional>
#include <string_view>

#include "harness/case_list.hpp"
#include "text/lines.hpp"

namespace tandem {

/// Hands each line of a Java suite's log to `take`. A crash of the VM or its compiler fails every case, or
/// throws Error if there is none; so does a log that lacks what is `expected`.
void read_java_log(LineReader& lines, CaseList& cases, std::string_view harness, std::string_view expected,
                   const std::function<void(std::string_view line)>& take);

/// Records a score as the log spells it. One that is not a number, such as "N/A", fails the case.
void record_score(const LineReader& lines, CaseList& cases, std::string_view name, const Metric& metric,
                  std::string_view text, double scale = 1);

/// "line 12 says '...'", about the line last read.
std::string quote_line(const LineReader& lines, std::string_view line);

}  // namespace tandem
