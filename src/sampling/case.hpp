#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "sampling/order.hpp"

namespace tandem {

/// What one launch said about one case.
struct Sighting {
  CaseObservation observation;
  Usage usage;         ///< Of the whole launch, which may have run other cases too.
  Seconds cost{};      ///< Its selector's part of the launch, with set-up and without the program's start-up.
  bool alone = false;  ///< The launch ran no other selector.
  std::optional<std::int64_t> resident_bytes;  ///< While it was being timed, where that is known.
  bool may_show_breakpoints = false;           ///< In its time, which then is no evidence of a slowdown.
};

enum class Presence { absent, present, skipped, failed };

struct SideState {
  Presence presence = Presence::absent;
  bool identical = false;  ///< To the first side, in its code and in the files that it reads.
  bool untouched = false;  ///< It is not identical, but the case runs and reads nothing that differs.
  std::vector<std::uint32_t> changes;  ///< The changed functions that the case runs, by their indices.
  Failure why;                         ///< It was skipped or failed.
  std::optional<Sighting> first;       ///< From the survey. Absent if measuring ended before that got to it.
};

/// One thing to compare, as the survey found it.
struct Case {
  std::string name;
  std::string selector;
  std::size_t place = 0;  ///< Of its selector, in the order that the program runs them.
  /// The survey left it until later, because it is slow, and so never ran it after its predecessors.
  bool deferred = false;
  bool follows_change = true;  ///< It or an earlier case may meet a change.
  std::vector<SideState> sides;

  /// The case's first metric, which is the default gate; "time" if it never ran.
  Metric main_metric() const;

  /// The sides that a round runs: the first, and those still to be compared with it. Or none.
  Order live_sides() const;

  /// Whether all those sides are identical to the first.
  bool is_identical() const;

  /// Whether each is either that or untouched.
  bool meets_no_change() const;

  /// A measurement has cast doubt on what the survey found.
  void count_as_touched();

  /// What the survey's run cost on all those sides.
  Seconds first_cost() const;
};

}  // namespace tandem
