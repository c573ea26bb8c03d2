#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sampling/series.hpp"

namespace tandem {

/// What one launch said about one case.
struct Sighting {
  CaseObservation observation;
  Usage usage;  ///< Of the whole launch, which may have run other cases too.
};

enum class Presence { absent, present, skipped, failed };

struct SideState {
  Presence presence = Presence::absent;
  Failure why;                    ///< It was skipped or failed.
  std::optional<Sighting> first;  ///< From the solo run that found the case.
};

/// A case as measuring knows it, from the first solo runs to its rows in the results.
struct Subject {
  std::string name;
  std::string selector;
  std::vector<SideState> sides;
  Seconds cost{};  ///< Of one launch, without start-up.

  /// Judged series from every pass, the timed one first.
  std::vector<Series> series;
  Seconds spent{};
  Schedule schedule = Schedule::turns;
  std::string schedule_reason;
  std::vector<std::string> notes;
  std::map<std::string, std::vector<std::string>> metric_notes;
  /// Why a metric has no trustworthy value here, and what to do. If it is a gate, that is an error.
  std::map<std::string, Failure> unmeasurable;

  /// The case's first metric, which is the default gate; "time" if it never ran.
  Metric main_metric() const;

  /// Adds a note once.
  void note(const std::string& text);
};

}  // namespace tandem
