#include "report/cdash.hpp"

#include <fmt/core.h>

#include <ostream>

#include "report/wording.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

/// CDash keeps a measurement's name in a column of 255 characters.
constexpr std::size_t cdash_title_bytes = 200;

}  // namespace

void write_cdash_measurements(std::ostream& out, const Results& results) {
  const Outline outline(results);
  UniqueNames names;
  for (const auto& row : results.comparisons) {
    // Every row that can appear in one run appears in all, so that CDash can chart it.
    if ((!outline.is_main(row) && !row.metric.exact) || !outline.is_measured(row)) {
      continue;
    }
    const auto title = names.claim(keep_start(outline.title(row), cdash_title_bytes));
    const auto measure = [&](std::string_view what, std::string_view unit,
                             const std::optional<double>& value) {
      if (value) {
        const auto name =
            fmt::format("{} {}", title, what) + (unit.empty() ? "" : " (" + printable_line(unit) + ")");
        out << fmt::format(
            "<CTestMeasurement type=\"numeric/double\" name=\"{}\">{:.10g}</CTestMeasurement>\n",
            escape_attribute(name), *value);
      }
    };
    measure("old", row.metric.unit, row.old_value);
    measure("new", row.metric.unit, row.new_value);
    measure("change", "%", row.change ? std::optional(*row.change * 100) : std::nullopt);
  }
  out << "<CTestDetails>" << describe_outcome(outline) << "</CTestDetails>\n";
}

void write_cdash_attachment(std::ostream& out, const fs::path& file) {
  out << fmt::format("<CTestMeasurementFile type=\"file\" name=\"{}\">{}</CTestMeasurementFile>\n",
                     escape_attribute(file.filename().generic_string()),
                     escape_markup(fs::absolute(file).generic_string()));
}

}  // namespace tandem
