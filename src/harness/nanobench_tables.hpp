#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/log_prefix.hpp"
#include "model/observation.hpp"
#include "text/lines.hpp"

namespace tandem {

/// One benchmark, with its figures for one unit of work.
struct NanobenchResult {
  enum class Form { markdown, csv, json };  ///< From the least precise.

  std::string title;
  std::string name;
  Form form = Form::json;
  std::size_t table = 0;  ///< The same for results printed together.
  std::string error;
  std::vector<std::pair<Metric, double>> values;

  /// Runs that differ only in their complexityN get it as a suffix.
  void set_complexity(double n);
};

struct NanobenchCounter {
  std::string_view metric;
  std::string_view json_key;
  std::string_view column;  ///< In the Markdown table, before the unit.
};

inline constexpr std::array nanobench_counters{
    NanobenchCounter{"instructions-per-op", "median(instructions)", "ins/"},
    NanobenchCounter{"cycles-per-op", "median(cpucycles)", "cyc/"},
    NanobenchCounter{"branches-per-op", "median(branchinstructions)", "bra/"},
};

/// Reads the Markdown table that nanobench prints by default, and its CSV template.
class NanobenchTables {
 public:
  explicit NanobenchTables(const LineReader& lines) : lines_(lines) {}

  /// Takes the reader's latest line. Throws Error for a row that is cut short.
  std::optional<NanobenchResult> take(std::string_view line);

 private:
  bool take_markdown_header(std::string_view line);
  bool take_header(std::string_view line);
  std::optional<NanobenchResult> markdown_row(std::string_view line) const;
  std::optional<NanobenchResult> csv_row(std::string_view line) const;

  const LineReader& lines_;
  LogPrefix prefix_;
  std::vector<std::string> columns_;
  std::size_t timing_column_ = 0;  ///< The time for a unit, or failing that the units in a second.
  char separator_ = 0;
  std::string title_;
  std::size_t header_line_ = 0;
};

}  // namespace tandem
