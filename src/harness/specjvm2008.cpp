#include <fmt/core.h>

#include "harness/frameworks.hpp"
#include "harness/java_log.hpp"
#include "harness/log_prefix.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Reads the console's "Score on derby: 310.5 ops/m" lines, or the table at the top of the text report.
class SpecjvmLog {
 public:
  explicit SpecjvmLog(const Source& source) : lines_(source.path, source.label), cases_(lines_.label()) {}

  Observation read() {
    read_java_log(lines_, cases_, "specjvm2008", "a 'Score on' line or a report",
                  [&](auto line) { take(line); });
    if (report_ == Report::table) {
      fail_truncated(lines_, "the report's table");
    }
    if (unscored_since_ != 0) {
      fail_truncated(lines_, fmt::format("the benchmark that is running on line {}", unscored_since_));
    }
    return cases_.finish();
  }

 private:
  enum class Report { outside, heading, table };

  void take(std::string_view line) {
    if (const auto scored = text_after(line, "Score on "); scored && contains(*scored, ":")) {
      take_score(trimmed(scored->substr(0, scored->find(':'))), scored->substr(scored->find(':') + 1));
    } else if (const auto composite = text_after(line, "omposite result:")) {
      take_composite(*composite);
    } else if (const auto broken = text_after(line, "Errors in benchmark: ")) {
      fail_case(cases_.named(trimmed(*broken)), quote_line(lines_, line));
      any_invalid_ = true;
      unscored_since_ = 0;
    } else if (contains(line, ") begins:") || contains(line, ") result:")) {
      // The kit's own check is the one step that gets no score.
      unscored_since_ = contains(line, "PASSED") ? 0 : lines_.line_number();
    } else if (contains(line, "Tested by:")) {
      report_ = Report::heading;
      prefix_ = LogPrefix(line.substr(0, line.find("Tested by:")));
    } else if (report_ != Report::outside) {
      take_report_line(trimmed(prefix_.strip(line)));
    }
  }

  void take_score(std::string_view name, std::string_view text) {
    const auto unit = text.find("ops/m");
    if (unit == std::string_view::npos && !lines_.line_complete() &&
        !contains(lower_case(text), "not valid")) {
      fail_truncated(lines_, "a score");
    }
    add(name, text.substr(0, std::min(unit, text.find("SPECjvm2008"))));
  }

  void take_composite(std::string_view text) {
    report_ = Report::outside;
    if (any_invalid_) {
      fail_case(cases_.named("composite"), "it includes a benchmark that is not valid");
    }
    take_score("composite", text);
    any_invalid_ = false;
  }

  void take_report_line(std::string_view line) {
    if (line.starts_with("====")) {
      report_ = report_ == Report::heading ? Report::table : Report::outside;
    } else if (report_ == Report::table && !line.empty()) {
      const auto gap = std::min(line.find_first_of(" \t"), line.size());
      add(line.substr(0, gap), line.substr(gap));
    }
  }

  void add(std::string_view name, std::string_view score) {
    record_score(lines_, cases_, name, {"score", "ops/m", Better::higher}, score);
    any_invalid_ = any_invalid_ || cases_.named(name).status == CaseStatus::failed;
    unscored_since_ = 0;
  }

  LineReader lines_;
  CaseList cases_;
  Report report_ = Report::outside;
  LogPrefix prefix_;
  std::size_t unscored_since_ = 0;
  bool any_invalid_ = false;
};

class Specjvm2008 : public Harness {
 public:
  // With the kit's own times, one benchmark takes six minutes and all of them over two hours.
  Traits traits() const override { return {.timeout = Seconds(4 * 3600), .budget = Seconds(2 * 3600)}; }
  Observation parse(const Source& source) const override { return SpecjvmLog(source).read(); }
};

}  // namespace

std::unique_ptr<Harness> make_specjvm2008(const HarnessSettings& /*settings*/) {
  return std::make_unique<Specjvm2008>();
}

}  // namespace tandem
