#include "harness/catch2_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "harness/log_prefix.hpp"
#include "model/error.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr int max_section_depth = 64;

/// One run's XML, from its root element to that element's end.
class CatchRun {
 public:
  CatchRun(const LineReader& lines, CaseList& cases) : lines_(lines), cases_(cases) {}

  void read(const std::string& text, std::size_t first_line) {
    pugi::xml_document document;
    const auto parsed =
        document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) {
      const auto before = std::string_view(text).substr(0, static_cast<std::size_t>(parsed.offset));
      throw Error(
          fmt::format("{}:{}: invalid XML ({})", lines_.label(),
                      first_line + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n')),
                      lower_case(parsed.description())));
    }
    cases_.start_run();
    const auto root = document.document_element();
    const auto group = root.child("Group");
    for (const auto& test : (group.empty() ? root : group).children("TestCase")) {
      read_test(test);
    }
  }

 private:
  void read_test(const pugi::xml_node& test) {
    test_ = test.attribute("name").value();
    benchmarks_.clear();
    problem_.clear();
    read_section(test, test_, 0);
    if (test.child("OverallResult").attribute("success").as_bool(true)) {
      return;
    }
    if (benchmarks_.empty()) {
      benchmarks_.push_back(&cases_.named(test_, test_));
    }
    for (auto* observed : benchmarks_) {
      fail_case(*observed, fmt::format("the test case failed{}{}", problem_.empty() ? "" : ": ", problem_));
    }
  }

  void read_section(const pugi::xml_node& section, const std::string& path, int depth) {
    if (depth > max_section_depth) {
      lines_.fail(fmt::format("sections are nested deeper than the limit of {} levels", max_section_depth));
    }
    for (const auto& child : section.children()) {
      const std::string_view kind = child.name();
      const auto child_path = [&] { return fmt::format("{}/{}", path, child.attribute("name").value()); };
      if (kind == "Section") {
        read_section(child, child_path(), depth + 1);
      } else if (kind == "BenchmarkResults") {
        read_benchmark(child, child_path());
      } else if (problem_.empty() && kind == "Expression" && !child.attribute("success").as_bool()) {
        problem_ = excerpt(child.child_value("Original"));
      } else if (problem_.empty() &&
                 (kind == "Exception" || kind == "Failure" || kind == "FatalErrorCondition")) {
        problem_ = excerpt(child.child_value());
      }
    }
  }

  void read_benchmark(const pugi::xml_node& benchmark, const std::string& name) {
    auto& observed = cases_.another(name, test_);
    benchmarks_.push_back(&observed);
    const auto figure = [&](const char* element) {
      return parse_number(benchmark.child(element).attribute("value").value());
    };
    const auto mean = figure("mean");
    if (const auto failed = benchmark.child("failed"); !failed.empty() || !mean) {
      fail_case(observed, failed.attribute("message").as_string("its mean is missing or not a number"));
      return;
    }
    // Without the analysis, the deviation is a zero that means nothing.
    const double deviation = figure("standardDeviation").value_or(0);
    const auto count = parse_count(benchmark.attribute("samples").value()).value_or(0);
    cases_.record_mean(observed, time_metric(), *mean, {deviation, deviation > 0 ? count : 0});
  }

  const LineReader& lines_;
  CaseList& cases_;
  std::string test_;
  std::vector<CaseObservation*> benchmarks_;
  std::string problem_;
};

std::size_t find_catch_root(std::string_view line) {
  const auto at = line.find("<Catch");
  const auto rest = at == std::string_view::npos ? "" : line.substr(at + 6);
  const bool is_root = rest.starts_with(' ') || rest.starts_with('>') || rest.starts_with("2TestRun");
  return is_root ? at : std::string_view::npos;
}

/// The text from the root element, which starts in `line`, to its end.
std::string read_catch_root(LineReader& lines, std::string_view line, const LogPrefix& prefix) {
  const std::string closing = line.starts_with("<Catch2") ? "</Catch2TestRun>" : "</Catch>";
  const std::string what = fmt::format("the XML that starts on line {}", lines.line_number());
  std::string text;
  while (!contains(line, closing)) {
    text.append(line).push_back('\n');
    if (text.size() > max_document_bytes) {
      lines.fail(fmt::format("{} is larger than the limit of {} MiB", what, max_document_bytes >> 20));
    }
    const auto next = lines.next();
    if (!next) {
      fail_truncated(lines, what);
    }
    line = prefix.strip(*next);
  }
  return text.append(line.substr(0, line.find(closing) + closing.size()));
}

}  // namespace

Observation read_catch2(const Source& source) {
  LineReader lines(source.path, source.label);
  CaseList cases(lines.label());
  bool has_run = false;
  while (const auto line = lines.next()) {
    if (const auto root = find_catch_root(*line); root != std::string_view::npos) {
      const auto first_line = lines.line_number();
      const LogPrefix prefix(line->substr(0, std::min(root, line->find("<?xml"))));
      CatchRun(lines, cases).read(read_catch_root(lines, line->substr(root), prefix), first_line);
      has_run = true;
    }
  }
  if (!has_run) {
    fail_without_results(lines, "catch2", "the XML that '-r xml' writes");
  }
  return cases.finish();
}

}  // namespace tandem
