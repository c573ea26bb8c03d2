#include "sampling/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tandem {

void Findings::add(Findings&& more) {
  for (auto& [name, found] : more.cases) {
    CaseFindings& into = cases[name];
    std::ranges::move(found.series, std::back_inserter(into.series));
    into.spent += found.spent;
    for (auto& [metric, texts] : found.metric_notes) {
      std::ranges::move(texts, std::back_inserter(into.metric_notes[metric]));
    }
    into.unmeasurable.merge(found.unmeasurable);
  }
  for (const std::string& note : more.notes) {
    note_once(notes, note);
  }
}

std::string describe_progress(const Progress& progress) {
  if (progress.cases == 0) {
    return "";
  }
  return fmt::format("{:.0f} s  {} of {} decided", progress.elapsed.count(), progress.decided,
                     progress.cases) +
         (progress.change ? fmt::format("  {:+.1f}% so far", 100 * *progress.change) : "") +
         (progress.left ? fmt::format("  about {:.0f} s left", std::ceil(progress.left->count())) : "");
}

}  // namespace tandem
