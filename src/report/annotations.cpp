// Compiled alone: Boost.JSON's headers are slow to compile.
#include "report/annotations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/value.hpp>
#include <ostream>

#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"
#include "text/json.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

struct Annotation {
  LineRange lines;  ///< Without a file if they are not known.
  const Comparison* worst = nullptr;
  const FunctionChange* guilty = nullptr;
  std::size_t other_rows = 0;

  std::string message(const Outline& outline) const {
    const std::string name = worst->case_name == worst->benchmark ? "" : worst->case_name;
    return join_parts(
               {printable_line(join_parts({worst->benchmark, name}, "/")), describe_row(outline, *worst),
                guilty == nullptr ? "" : "in " + printable_line(guilty->function)},
               " ") +
           (guilty != nullptr && guilty->lines_guessed ? ", perhaps through these lines" : "") +
           (other_rows > 0 ? ", and " + count_of(other_rows, "more regression") : "");
  }
};

/// The lines of a row's first function that has any are the guilty ones.
std::vector<Annotation> annotations_of(const Outline& outline) {
  std::vector<Annotation> all;
  for (const Comparison* row : outline.by_importance()) {
    if (!row->fails || row->verdict != Verdict::regressed) {
      continue;
    }
    const auto guilty = std::ranges::find_if(
        row->functions, [](const FunctionChange& each) { return !each.changed_lines.empty(); });
    const bool is_known = guilty != row->functions.end();
    for (const LineRange& lines : is_known ? guilty->changed_lines : std::vector<LineRange>(1)) {
      const auto known = std::ranges::find_if(all, [&](const Annotation& other) {
        return other.lines == lines && (is_known || other.worst->benchmark == row->benchmark);
      });
      if (known == all.end()) {
        all.push_back({lines, row, is_known ? &*guilty : nullptr});
      } else {
        ++known->other_rows;
      }
    }
  }
  return all;
}

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char letter : text) {
    encoded += contains(special, {&letter, 1}) ? fmt::format("%{:02X}", letter) : std::string(1, letter);
  }
  return encoded;
}

}  // namespace

void write_github_annotations(std::ostream& out, const Results& results) {
  const Outline outline(results);
  for (const Annotation& annotation : annotations_of(outline)) {
    const LineRange& lines = annotation.lines;
    const std::string place =
        fmt::format("file={},line={},endLine={},", percent_encoded(printable_line(lines.file), "%:,"),
                    lines.first, lines.last);
    out << fmt::format("::error {}title=Performance regression::{}\n", lines.file.empty() ? "" : place,
                       percent_encoded(annotation.message(outline), "%\r\n"));
  }
}

void write_code_quality(std::ostream& out, const Results& results) {
  const Outline outline(results);
  boost::json::array entries;
  for (const Annotation& annotation : annotations_of(outline)) {
    const auto& [file, first, last] = annotation.lines;
    if (file.empty()) {
      continue;
    }
    // GitLab shows one entry for each fingerprint.
    const std::size_t fingerprint = std::hash<std::string>()(fmt::format("{}:{}:{}", file, first, last));
    entries.push_back(boost::json::object{
        {"description", annotation.message(outline)},
        {"check_name", "tandem-regression"},
        {"fingerprint", fmt::format("{:016x}", fingerprint)},
        {"severity", "major"},
        {"location", boost::json::object{{"path", valid_utf8(file)},
                                         {"lines", boost::json::object{{"begin", first}, {"end", last}}}}}});
  }
  write_json(out, std::move(entries));
}

}  // namespace tandem
