#include "report/ladder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/numbers.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

constexpr std::array<std::string_view, 3> step_names{"plain", "PGO", "PGO + BOLT"};

std::string describe_gain(const std::optional<Gain>& gain) {
  static constexpr std::array<const char*, 3> signs{"gain", "no gain shown", "loss"};
  if (!gain) {
    return "";
  }
  return fmt::format("{} {} {}", format_change(gain->change),
                     gain->interval ? format_interval(*gain->interval) : "[unbounded]",
                     signs.at(static_cast<std::size_t>(gain->sign)));
}

std::string advise_on_ladder(const Ladder& ladder) {
  const LadderStep& best = ladder.steps[ladder.worth_shipping];
  const auto size_of = [](const std::optional<Gain>& gain) {
    return fmt::format("{:.1f}%", 100 * std::abs(gain.value_or(Gain()).change));
  };
  const bool has_bolt = ladder.steps.size() > 2;
  if (ladder.worth_shipping == 0) {
    return fmt::format("Ship the plain build: no gain was shown for PGO{}.",
                       has_bolt ? ", with or without BOLT" : "");
  }
  auto advice = fmt::format("Ship {}: it gains {} over plain", step_names.at(ladder.worth_shipping),
                            size_of(best.over_plain));
  if (best.over_previous && best.over_previous->sign == Gain::Sign::better) {
    advice += fmt::format(", and {} over PGO alone", size_of(best.over_previous));
  } else if (has_bolt && ladder.worth_shipping == 1) {
    advice += ", and no further gain was shown for BOLT";
  }
  const std::size_t regressed = best.over_plain.value_or(Gain()).regressed;
  return advice + (regressed > 0 ? fmt::format(". But {} regressed.", count_of(regressed, "case")) : ".");
}

}  // namespace

LadderTable tabulate(const Ladder& ladder) {
  const bool has_bolt = ladder.steps.size() > 2;
  const Lines scope{ladder.cases > 1 ? fmt::format("geometric mean of {} cases", ladder.cases) : "",
                    ladder.left_out > 0 ? fmt::format("{} left out", ladder.left_out) : "",
                    printable_line(ladder.where)};
  LadderTable table{
      .title = join_parts({"ladder of " + describe_metric(ladder.metric), join_parts(scope, ", ")}, ", "),
      .advice = advise_on_ladder(ladder)};
  const auto cells = [&](Lines all) {
    all.erase(all.begin() + 3, all.begin() + (has_bolt ? 3 : 4));
    return all;
  };
  table.headings = cells({"Step", "Variant", "Against plain", "Against PGO", "Code size"});
  for (const LadderStep& step : ladder.steps) {
    table.rows.push_back(cells({std::string(step_names.at(table.rows.size())), printable_line(step.variant),
                                describe_gain(step.over_plain), describe_gain(step.over_previous),
                                step.code_size ? format_value(*step.code_size, "bytes") : ""}));
  }
  return table;
}

Lines draw_in_text(const LadderTable& table) {
  std::vector<Lines> rows = table.rows;
  rows.insert(rows.begin(), table.headings);
  std::vector<std::size_t> widths(table.headings.size());
  for (const Lines& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  Lines lines{table.title + ":"};
  for (const Lines& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += fmt::format("  {:<{}}", row[column], widths[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  lines.push_back("  " + table.advice);
  return lines;
}

}  // namespace tandem
