#pragma once

#include <set>
#include <utility>

#include "launch/launcher.hpp"
#include "measure/share.hpp"
#include "measure/witness.hpp"
#include "model/progress.hpp"
#include "sampling/findings.hpp"

namespace tandem {

/// What the survey has seen of one side's changed functions.
struct Watching {
  std::span<const ChangedFunction> functions;  ///< Empty once it has stopped.
  std::vector<Traced> launches;                ///< The latest first, since it has left out the fewest cases.
  bool has_failed = false;  ///< The program failed with breakpoints, and then ran without them.
};

/// Lists the sides' cases, keeps this shard's, and runs each once on each side that has it. Those runs warm
/// up, show what is added, removed, skipped or broken, and tell how to schedule the rest.
///
/// Where it can, it runs all cases in one launch, as the program itself would, and leaves those that take
/// long for later, so that the others need not wait for them.
class Survey {
 public:
  /// All these must outlive the survey.
  Survey(const Stage& stage, Launcher& launcher, const Budget& budget, const OnProgress& on_progress,
         Witness* witness);

  void list();

  /// Whether that side and the first have both listed some.
  bool has_cases_on(std::size_t side) const { return !listed_[0].empty() && !listed_[side].empty(); }

  /// This shard's part of all the selectors.
  double shard_share() const;

  /// What a launch costs beside its cases.
  Seconds startup() const;

  /// What each run is asked to last, and what quick rounds should first ask for.
  Seconds survey_sample_time() const { return survey_sample_time_; }
  Seconds sample_time() const;

  /// A case that goes on for this long is left for `run_deferred`.
  Seconds patience() const;

  /// Asks it to see which cases of a side enter these functions, if it can do so at no cost to its own work.
  /// They must outlive `run_quick`.
  void watch(std::size_t side, std::span<const ChangedFunction> functions);

  void run_quick();
  void run_deferred();
  std::size_t deferred_count() const { return deferred_.size(); }

  /// The cases found since the last call, also if a run has thrown.
  std::vector<Case> take_cases();

  /// What `watch` has shown since the last call.
  Watching take_watching(std::size_t side) { return std::exchange(watching_[side], {}); }

  /// The deferred cases that were never run.
  std::vector<Case> take_unsurveyed();

  /// The cases that the job's narrowing has left out.
  const std::vector<std::string>& unwanted() const { return unwanted_; }

  std::vector<std::string> notes() const;

 private:
  using Selectors = std::vector<std::string>;

  struct Crash {
    std::size_t side = 0;
    std::string selector;
    Failure failure;
  };

  void turn_to(std::size_t side) const;
  void list_side(std::size_t side);
  bool can_scout() const;
  bool scout(Selectors& selectors);
  Scouting::End scout_side(std::size_t side, Selectors& selectors, Seconds limit, Outcome& outcome);
  Scouting scout_once(std::size_t side, const Batch& batch, Seconds limit);
  void keep_crash();
  void find_hidden_startup();
  void run_in_batches(const Selectors& selectors);
  Batch batch_for(std::size_t side, const Selectors& selectors) const;
  Outcome try_side(std::size_t side, const Selectors& selectors);
  Outcome run_side(std::size_t side, const Selectors& selectors);
  void run_once(const Selectors& selectors);
  void add_cases(const Selectors& selectors, std::vector<Outcome>& outcomes);
  void name_cases(const Selectors& selectors, std::vector<Outcome>& outcomes);
  bool is_chatter(const std::string& selector);
  Case& add_case(const std::string& name, const std::string& selector);

  const Stage& stage_;
  Launcher& launcher_;
  const Budget& budget_;
  const OnProgress& on_progress_;
  Witness* witness_;  ///< May be null.
  Share share_;
  std::vector<std::string> unwanted_;
  std::vector<std::set<std::string>> listed_;
  std::vector<std::optional<Failure>> broken_;
  Selectors selectors_;
  std::size_t unsharded_count_ = 0;
  std::map<std::string, std::size_t> places_;
  std::map<std::size_t, std::string> deferred_;  ///< By place.
  Seconds survey_sample_time_{};
  Seconds hidden_startup_{};
  std::optional<Crash> crash_;                ///< Of the last scouting launch.
  std::map<std::size_t, Watching> watching_;  ///< By side.
  Selectors chatter_;
  std::set<std::string> names_;
  std::vector<Case> cases_;
};

}  // namespace tandem
