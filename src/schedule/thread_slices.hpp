#pragma once

#include "schedule/pacing.hpp"

namespace tandem {

/// The pace of a case whose declared threads take their slices together.
class ThreadSlices {
 public:
  /// The circumstances must outlive it.
  ThreadSlices(const Circumstances& given, const CaseObservation& first);

  Seconds quick_slice() const;

  /// Changes a pace that is meant for turns. The case has had so many quick rounds.
  void slice(Pace& pace, RoundKind kind, int quick_rounds) const;

  /// Takes a quick round in which the harness chose the iterations for a sample of this length.
  void learn(Sightings sides, Seconds sample);

 private:
  std::int64_t iterations_for(Seconds sample) const;

  const Circumstances& given_;
  double crowding_;
  bool runs_by_real_time_;
  double iterations_per_second_ = 0;  ///< Of each thread on the slowest side.
};

}  // namespace tandem
