#pragma once

#include <set>

#include "launch/launcher.hpp"
#include "schedule/circumstances.hpp"

namespace tandem {

/// Finds out which of one side's cases run a changed function.
///
/// A case is untouched if it has finished in a launch in which no changed function had yet been entered, by
/// it, by start-up or by an earlier case. So a first launch shows which cases enter one themselves, and the
/// others run again without those.
class Reach {
 public:
  /// All these must outlive it.
  Reach(Launcher& launcher, const Circumstances& given, std::size_t side, const Change& change)
      : launcher_(launcher), given_(given), side_(side), change_(change) {}

  /// Fills in `SideState::changes`, and `SideState::untouched` if that is wanted. Returns why cases that may
  /// be untouched are not known to be, if there is such a reason.
  std::string trace(std::span<Case> cases, bool wants_untouched);

 private:
  /// The cases of one selector, which can only run together.
  using Unit = std::vector<Case*>;

  Seconds time_to_prove(const Unit& unit) const;
  std::vector<Unit> run_pass(std::vector<Unit> units, bool is_first);
  bool can_share_machine(const Unit& unit) const;
  void sort_out(std::span<Unit> units, const Traced& traced, Seconds sample_time,
                std::vector<Unit>& doubtful);

  Launcher& launcher_;
  const Circumstances& given_;
  std::size_t side_;
  const Change& change_;
  std::set<fs::path> loaded_;
  std::vector<Case*> untouched_;
  bool makes_code_ = false;
};

}  // namespace tandem
