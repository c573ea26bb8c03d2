#include "measure/subject.hpp"

#include <algorithm>

namespace tandem {

Metric Subject::main_metric() const {
  for (std::size_t side = sides.size(); side-- > 0;) {
    if (const auto& first = sides[side].first; first && !first->observation.samples.empty()) {
      return first->observation.samples[0].metric;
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
