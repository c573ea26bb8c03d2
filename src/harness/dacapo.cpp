#include <fmt/core.h>

#include "harness/frameworks.hpp"
#include "harness/java_log.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Reads banners such as "===== DaCapo 9.12 fop PASSED in 800 msec =====".
class DacapoLog {
 public:
  explicit DacapoLog(const Source& source) : lines_(source.path, source.label), cases_(lines_.label()) {}

  Observation read() {
    read_java_log(lines_, cases_, "dacapo", "a '===== DaCapo' banner", [&](auto line) { take(line); });
    if (!running_.empty() && cases_.named(running_).status != CaseStatus::failed) {
      fail_truncated(lines_, fmt::format("{}, which started on line {}", running_, started_on_));
    }
    return cases_.finish();
  }

 private:
  void take(std::string_view line) {
    if (const auto banner = text_after(line, "===== DaCapo ")) {
      const auto end = banner->find(" =====");
      if (end == std::string_view::npos && !lines_.line_complete()) {
        fail_truncated(lines_, "a banner");
      }
      if (contains(*banner, "tail latency")) {
        take_latencies(banner->substr(0, end));
      } else {
        take_iteration(line, split_blanks(banner->substr(0, end)));
      }
    } else if (const auto invalid = text_after(line, "Validation FAILED for ")) {
      fail_case(cases_.named(invalid->substr(0, invalid->find(' '))), quote_line(lines_, line));
    } else if (!running_.empty() && contains(line, "Benchmark failed to converge")) {
      fail_case(cases_.named(running_), quote_line(lines_, line));
    }
  }

  /// The words are the version, the benchmark, and what happened to it.
  void take_iteration(std::string_view line, const std::vector<std::string_view>& words) {
    const auto word = [&](std::size_t index) { return index < words.size() ? words[index] : ""; };
    const auto name = word(1);
    if (word(2) == "starting" || word(2) == "completed") {
      start(name);
      if (word(2) == "completed" && word(4) == "1") {
        first_run_ = parse_number(word(6), Comma::thousands);
      }
    } else if (word(2) == "FAILED") {
      fail_case(cases_.named(name), quote_line(lines_, line));
    } else if (word(2) == "PASSED") {
      const auto whole = parse_number(word(4), Comma::thousands);
      record_score(lines_, cases_, name, time_metric(), whole ? fmt::format("{}", *whole) : word(4), 1e6);
      if (first_run_ && name == running_) {
        cases_.record(cases_.named(name), {"first-run-time", "ns"}, *first_run_ * 1e6);
      }
      running_.clear();
      passed_ = name;
    }
  }

  void start(std::string_view name) {
    passed_.clear();
    if (name == running_) {
      return;
    }
    if (!running_.empty()) {
      fail_case(cases_.named(running_), fmt::format("it started on line {} and never finished", started_on_));
    }
    cases_.named(name);
    running_ = name;
    started_on_ = lines_.line_number();
    first_run_.reset();
  }

  /// "simple tail latency: 50% 70 usec, ..." or "tail latency, simple: ...". Every iteration prints them,
  /// with no benchmark name; only those of the timed one count.
  void take_latencies(std::string_view banner) {
    const auto figures = text_after(banner, ": ");
    if (passed_.empty() || !figures) {
      return;
    }
    std::string kind;
    for (const auto word : split_blanks(banner.substr(0, banner.find(": ")))) {
      kind += word == "tail" || word.starts_with("latency") ? "" : fmt::format("{}-", word);
    }
    const auto words = split_blanks(*figures);
    for (std::size_t i = 0; i + 2 < words.size(); i += 3) {
      const auto value = parse_number(words[i + 1], Comma::thousands);
      const auto percentile = parse_number(words[i].substr(0, words[i].size() - 1));
      if (value && words[i + 2].starts_with("usec")) {
        const auto rank = percentile ? fmt::format("p{}", *percentile) : std::string(words[i]);
        cases_.record(cases_.named(passed_), {valid_utf8(fmt::format("{}latency-{}", kind, rank)), "ns"},
                      *value * 1e3);
      }
    }
  }

  LineReader lines_;
  CaseList cases_;
  std::string running_;
  std::size_t started_on_ = 0;
  std::optional<double> first_run_;
  std::string passed_;
};

class Dacapo : public Harness {
 public:
  Traits traits() const override {
    return {.printed_time_unit = "ms", .timeout = Seconds(1800), .budget = Seconds(3600)};
  }
  Observation parse(const Source& source) const override { return DacapoLog(source).read(); }
};

}  // namespace

std::unique_ptr<Harness> make_dacapo(const HarnessSettings& /*settings*/) {
  return std::make_unique<Dacapo>();
}

}  // namespace tandem
