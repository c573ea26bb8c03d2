#include "harness/frameworks.hpp"
#include "harness/java_log.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// 2013 and 2015: "RUN RESULT: hbIR (max attempted) = 900, ..., max-jOPS = 800, critical-jOPS = 300".
void take_run_result(const LineReader& lines, CaseList& cases, std::string_view result) {
  for (const std::string name : {"max", "critical"}) {
    const auto rest = trimmed(text_after(result, name + "-jOPS =").value_or(""));
    if (rest.empty()) {
      fail_truncated(lines, "the RUN RESULT line");
    }
    auto score = rest.substr(0, rest.find_first_of(" \t"));
    score.remove_suffix(score.ends_with(',') ? 1 : 0);
    record_score(lines, cases, name, {"score", "jOPS", Better::higher}, score);
  }
}

/// 2005: "Valid run, Score is  51000".
void take_2005_score(const LineReader& lines, CaseList& cases, std::string_view line) {
  const auto words = split_blanks(text_after(line, "Score is").value_or(""));
  const std::string verdict = lower_case(line);
  if (contains(verdict, "invalid run")) {
    fail_case(cases.named("score"), quote_line(lines, line));
  } else if (contains(verdict, "valid run")) {
    if (words.empty()) {
      fail_truncated(lines, "the score");
    }
    record_score(lines, cases, "score", {"score", "bops", Better::higher}, words.front());
  }
}

class Specjbb : public Harness {
 public:
  // A compliant run of the 2015 kit takes about two hours.
  Traits traits() const override { return {.timeout = Seconds(4 * 3600), .budget = Seconds(24 * 3600)}; }

  Observation parse(const Source& source) const override {
    LineReader lines(source.path, source.label);
    CaseList cases(lines.label());
    read_java_log(lines, cases, "specjbb", "a 'RUN RESULT' or 'Score is' line", [&](std::string_view line) {
      if (const auto result = text_after(line, "RUN RESULT:")) {
        take_run_result(lines, cases, *result);
      } else if (contains(line, "Score is")) {
        take_2005_score(lines, cases, line);
      } else if (contains(line, "VALIDATION ERROR")) {
        fail_case(cases.named("score"), quote_line(lines, line));
      }
    });
    return cases.finish();
  }
};

}  // namespace

std::unique_ptr<Harness> make_specjbb(const HarnessSettings& /*settings*/) {
  return std::make_unique<Specjbb>();
}

}  // namespace tandem
