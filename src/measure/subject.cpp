#include "measure/subject.hpp"

#include <algorithm>

namespace tandem {

Metric Subject::main_metric() const {
  for (auto side = sides.rbegin(); side != sides.rend(); ++side) {
    if (side->first && !side->first->observation.samples.empty()) {
      return side->first->observation.samples[0].metric;
    }
  }
  return {"time", "ns"};
}

void Subject::note(const std::string& text) {
  if (std::find(notes.begin(), notes.end(), text) == notes.end()) {
    notes.push_back(text);
  }
}

}  // namespace tandem
