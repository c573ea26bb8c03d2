#pragma once

#include <set>

#include "launch/launcher.hpp"
#include "measure/trace_plan.hpp"

namespace tandem {

/// Finds out which of one side's cases run a changed function.
///
/// A case is untouched if it has finished in a launch in which no changed function had yet been entered, by
/// it, by start-up or by an earlier case. So a first pass shows which cases enter one themselves, and the
/// others run again without those. The survey may have made the first pass.
class Reach {
 public:
  /// All these must outlive it.
  Reach(Launcher& launcher, const Circumstances& given, std::size_t side, const Change& change)
      : launcher_(launcher), given_(given), side_(side), change_(change) {}

  /// Fills in `SideState::changes`, and `SideState::untouched` if that is wanted. Returns why cases that may
  /// be untouched are not known to be, if there is such a reason. `surveyed` holds those of the survey's
  /// launches that were traced.
  std::string trace(std::span<Case> cases, std::span<const Traced> surveyed, bool wants_untouched);

 private:
  /// The cases of one selector, which can only run together.
  using Unit = std::vector<Case*>;

  /// Of the samples of a pass: as in the survey, or enough for a proof, by iterations or by time.
  enum class Length { brief, counted, timed };

  Seconds longest_proof() const;
  Seconds time_to_prove(const Unit& unit) const;
  Watch watch_for(const Unit& unit, Length length) const;

  // Each pass returns the units that have entered no changed function, and are not yet known to be untouched.
  std::vector<Unit> first_pass(std::vector<Unit> units, std::span<const Traced> surveyed);
  std::vector<Unit> counted_pass(const std::vector<Unit>& units);
  std::vector<Unit> run_pass(std::vector<Unit> units, Length length);

  bool can_share_machine(const Unit& unit) const;
  void sort_out(std::span<const Unit> units, const Traced& traced, const Pace& pace,
                std::vector<Unit>& doubtful);

  Launcher& launcher_;
  const Circumstances& given_;
  std::size_t side_;
  const Change& change_;
  std::set<fs::path> loaded_;
  std::vector<Case*> untouched_;
  std::map<std::string, Seconds> warm_iterations_;  ///< By case, as the last counted pass saw them.
  bool can_count_ = true;
  bool makes_code_ = false;
};

}  // namespace tandem
