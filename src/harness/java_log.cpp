#include "harness/java_log.hpp"

#include <fmt/core.h>

#include "harness/frameworks.hpp"
#include "model/error.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {

void read_java_log(LineReader& lines, CaseList& cases, std::string_view harness, std::string_view expected,
                   const std::function<void(std::string_view line)>& take) {
  std::string crash;
  while (const auto line = lines.next()) {
    if (crash.empty() && (contains(*line, "Exception occurred in scope: ") ||
                          contains(*line, "A fatal error has been detected by the Java"))) {
      crash = "the VM failed: " + quote_line(lines, *line);
      cases.fail_all(crash);
    }
    take(*line);
  }
  if (cases.empty() && !crash.empty()) {
    throw Error(fmt::format("{}: {}", lines.label(), crash));
  }
  if (cases.empty()) {
    fail_without_results(lines, harness, expected);
  }
}

void record_score(const LineReader& lines, CaseList& cases, std::string_view name, const Metric& metric,
                  std::string_view text, double scale) {
  auto& observed = cases.named(name);
  observed.timing = Timing::threads;
  if (const auto value = parse_number(text); value && *value >= 0) {
    cases.record(observed, metric, *value * scale);
  } else {
    fail_case(observed, fmt::format("its score on line {} is '{}'", lines.line_number(), excerpt(text)));
  }
}

std::string quote_line(const LineReader& lines, std::string_view line) {
  return fmt::format("line {} says '{}'", lines.line_number(), excerpt(line));
}

}  // namespace tandem
