#pragma once

#include <deque>
#include <set>

#include "schedule/batching.hpp"

namespace tandem {

/// How far to go for now.
struct Extent {
  Seconds rank = Seconds::max();  ///< The highest that gets a round.
  Seconds time = Seconds::max();  ///< No round starts once the lanes together have taken this long.
};

/// The times are those of all lanes together.
struct Workload {
  std::size_t cases = 0;
  std::size_t decided = 0;
  Seconds done{};
  Seconds left{};  ///< A guess.
};

/// Decides what to run next, until every case has a verdict or no round fits in the budget. It starts no
/// program and reads no clock: all that it knows comes from the sampler.
///
/// Each selector has a rank, which is the time that it will have had after its next round, or after the
/// fewest that a verdict needs. A sweep gives one round to all whose rank is near the least. So cheap cases
/// never wait for slow ones, and one that cannot be decided takes no more than its share.
class Scheduler {
 public:
  /// The gating must outlive the scheduler.
  Scheduler(Circumstances given, const Gating& gating);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// All cases of a selector must come in one call.
  void add(std::vector<Case> cases);

  void set_budget(Seconds budget) { given_.budget = budget; }

  /// `on_round` is called after each launch.
  void run(Sampler& sampler, Extent extent = {}, const std::function<void()>& on_round = {});

  /// Whether it has stopped at a regression, as Policy::fail_fast asks.
  bool has_failed_fast() const { return failed_fast_; }

  Workload workload() const;

  /// As in Progress.
  std::vector<Standing> standings() const;

  /// Judges what there is, also after `run` has thrown, and returns the cases as they now stand.
  std::pair<std::vector<Case>, Findings> finish();

 private:
  /// The cases of one selector.
  struct Unit {
    std::string selector;
    std::size_t place = 0;
    std::vector<std::size_t> tracks;
    Seconds spent{};
    Seconds rank{};
    Seconds time_left{};
    std::size_t open = 0;  ///< Tracks that need more rounds.
    int under_way = 0;     ///< Bids that are waiting or running.
  };

  struct Running {
    Bundle bids;
    Batch batch;
  };

  void enqueue(std::size_t index);
  std::vector<Bid> bids_of(std::size_t index) const;
  void hold_back_later_layouts(std::vector<Bid>& bids);
  void sweep(Seconds highest_rank);
  void repeat_running();
  void start_what_fits(Sampler& sampler, Seconds highest_rank);
  void drop_stale(Bundle& bids);
  void release(const Bid& bid);
  Batch to_batch(Bundle& bids);
  void add_predecessors(const Bundle& bids, Batch& batch, Seconds& cost) const;
  void absorb(Running done, Taken taken);
  void give_up_layouts(const Bundle& bids, const std::string& reason);
  void explain_failure(const Bundle& bids);
  void weigh_lockstep(bool worked, std::optional<Trouble> trouble);

  Circumstances given_;
  const Gating& gating_;
  std::deque<Track> tracks_;
  std::vector<Unit> units_;
  std::set<std::pair<Seconds, std::size_t>> ready_;  ///< Units by rank.
  std::set<std::pair<bool, std::size_t>> moved_;     ///< Tracks, by whether that is a gain.
  std::deque<Bundle> waiting_;
  std::map<std::size_t, Running> running_;             ///< By lane.
  std::vector<std::pair<Bundle, Taken>> unexplained_;  ///< Launches that failed, while their parts have not.
  std::mt19937_64 random_;
  std::size_t open_ = 0;
  Seconds spent_{};
  Seconds time_left_{};
  Seconds survey_cost_{};
  Seconds probe_time_{};  ///< Of the probes that ran predecessors, which is no unit's own.
  int sweeps_ = 0;
  int kinds_ = 1;  ///< Roughly, of the launches that cases shared in the last sweep.
  int lockstep_refusals_ = 0;
  bool lockstep_works_ = false;
  bool has_new_move_ = false;  ///< Circumstances::has_moves is due.
  bool failed_fast_ = false;
};

}  // namespace tandem
