#pragma once

#include "sampling/activity.hpp"
#include "sampling/sampler.hpp"

namespace tandem {

/// Finds out whether a case needs the cases before it. The survey ran it after them. If it later fails or
/// reads very differently, it runs alone and after them in turn, to tell that from chance. Then it looks for
/// a few of them that do as well as all: the first and the nearest, or else what is left after halving them.
///
/// A case that meets no change is spared that if the predecessors that meet none explain its reading.
class Dependence {
 public:
  /// `place` and `deferred` are as in Case. It takes this many odd readings to ask for a probe.
  Dependence(Sightings first, std::size_t place, bool deferred, int odd_readings);

  /// The company in which it has to run before it can go on; absent if it can go on.
  std::optional<Company> probe() const;

  /// How long the probe's sample has to be, if longer than the survey's.
  std::optional<Seconds> sample_time() const;

  /// As in Pace, for the probe.
  bool only_untouched() const { return state_ == State::to_run_after_untouched; }

  bool is_found() const { return state_ == State::dependent; }

  /// As in Pace, for the probe or for the rounds after it.
  std::optional<Stretch> stretch() const { return untried_.empty() ? enough_ : untried_.back(); }

  /// Takes an ordinary round.
  void watch(Sightings sides);

  /// The case failed in an ordinary round. Returns whether that may be for want of its predecessors.
  bool may_explain_failure();

  /// Takes the run that `probe` asked for; no sightings if that failed.
  void learn(Sightings sides, bool meets_no_change);

 private:
  enum class State {
    watched,
    to_run_alone,
    to_run_longer,
    to_run_after_untouched,
    to_run_after,
    to_run_after_few,
    independent,
    dependent
  };

  bool differs(const std::vector<double>& readings, double ratio) const;
  bool is_odd(const std::vector<double>& readings) const { return differs(readings, ratio_); }
  void halve(Stretch stretch);
  void learn_from_longer(const std::vector<double>& readings, bool meets_no_change);

  State state_ = State::watched;
  double ratio_;                   ///< By which a reading must differ to be odd.
  std::vector<double> reference_;  ///< The last reading that others are held against; empty if it failed.
  std::size_t place_;
  std::optional<Stretch> enough_;  ///< The shortest that has done as well as all.
  std::vector<Stretch> untried_;   ///< The next is the last.
  int odd_readings_left_;
  int comparisons_left_ = 3;  ///< Noise with two modes can pass for dependence once or twice.
  bool sleeps_;               ///< Every sample then looks as if it was interrupted.
  int retakes_ = 0;           ///< Of the present probe.
  bool failed_ = false;
  std::optional<std::vector<double>> first_alone_;
};

}  // namespace tandem
