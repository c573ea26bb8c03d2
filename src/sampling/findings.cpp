#include "sampling/findings.hpp"

#include <algorithm>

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

}  // namespace tandem
