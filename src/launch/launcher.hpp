#pragma once

#include <deque>

#include "launch/agent.hpp"
#include "launch/attempt.hpp"
#include "launch/tracer.hpp"
#include "model/host.hpp"
#include "process/spawner.hpp"

namespace tandem {

inline constexpr const char* no_breakpoints =
    "the program does not run with breakpoints, as when it is static or handles SIGTRAP";

/// What a launch with the tracer showed.
struct Traced {
  Observation cases;
  std::vector<std::size_t> places;  ///< Of their results in the report; see `result_places`.
  std::vector<trace::Hit> hits;
  std::vector<fs::path> loaded;  ///< The files in which the functions were watched.
  bool makes_code = false;
  bool slows_calls = false;  ///< See trace::Log.
};

struct Scouting {
  enum class End { finished, slow, failed };
  End end = End::failed;
  Outcome outcome;               ///< Of the cases that were finished.
  std::optional<Failure> crash;  ///< A failure other than running out of time.
  std::optional<Traced> traced;  ///< If it finished, and its breakpoints all worked.
  bool was_trapped = false;      ///< A breakpoint may be what killed it.
};

/// Takes rounds by starting the sides' programs, in whichever schedule a batch asks for.
/// Destroying it ends whatever is still running.
class Launcher : public Sampler {
 public:
  /// There is a lane for each of the cores, or one that runs wherever the executor likes if there are none.
  /// The stage and the budget must outlive the launcher.
  Launcher(const Stage& stage, Budget& budget, std::vector<int> cores);

  std::size_t lanes() const { return std::max<std::size_t>(cores_.size(), 1); }

  /// Tries the agent on each side, once they have been listed. Returns why it cannot be used, if it cannot.
  std::string load_agent();

  /// Whether the agent is known to load, so that launches in turns have it too.
  bool has_agent() const { return agent_loads_; }

  void set_riders(std::vector<Rider*> riders) { attempts_.set_riders(std::move(riders)); }
  void set_startup(Seconds startup) { attempts_.set_startup(startup); }

  /// Runs the batch on one side by itself, and adds to the outcome. Throws OutOfTime.
  void run_side(std::size_t side, const Batch& batch, Outcome& outcome);

  /// As `run_side`, in one launch that ends if a case goes on for this long. Needs `Traits::closing`.
  /// It is traced if there are functions to watch.
  Scouting scout(std::size_t side, const Batch& batch, Seconds limit,
                 std::span<const ChangedFunction> functions = {});

  /// Runs each batch on its one side, and sees when it enters these functions. Throws OutOfTime, and Error if
  /// that cannot be told.
  void trace(std::span<const Batch> batches, std::span<const ChangedFunction> functions,
             const std::function<void(std::size_t batch, const Traced&)>& on_traced);

  /// Whether the batches for `trace` may have parallel paces. If all do, it runs several at a time.
  bool can_trace_on_lanes() const;

  void start(std::size_t lane, const Batch& batch) override;
  std::pair<std::size_t, Taken> await() override;

 private:
  /// Launches that run at the same time on one core.
  struct Flight {
    Batch batch;
    std::vector<Attempt> attempts;
    Seconds started{};
  };

  std::string link_layout(const Batch& batch);
  Attempt prepare_solo(std::size_t side, const Batch& batch, std::span<const std::string> selectors);
  bool try_with_companions(std::size_t side, const Batch& batch, const std::string& selector, Trial& trial);
  Traced trace_alone(const Batch& batch, std::span<const ChangedFunction> functions);
  std::vector<std::optional<Traced>> trace_on_lanes(std::span<const Batch> batches,
                                                    std::span<const ChangedFunction> functions);
  std::optional<Traced> read_trace(std::size_t side, const Trial& trial, const Tracer& tracer,
                                   const fs::path& report) const;
  std::vector<Launch> prepare_flight(std::size_t lane, Flight& flight);
  Taken land(std::size_t lane, Flight flight, std::vector<Output> outputs);
  void land_shared(Flight& flight, std::vector<Output>& outputs, Taken& taken);
  void land_lockstep(std::size_t lane, Flight& flight, std::vector<Output>& outputs, Taken& taken);
  Request request_for(const Batch& batch, std::span<const std::string> selectors, bool with_agent) const;
  bool is_parallel(const Batch& batch) const { return batch.pace.parallel && cores_.size() > 1; }

  const Stage& stage_;
  Budget& budget_;
  Attempts attempts_;
  std::vector<int> cores_;
  std::optional<int> turns_core_;  ///< Of the round that is being taken in turns.
  std::optional<Agent> agent_;
  bool agent_loads_ = false;
  bool traces_alone_ = false;  ///< A traced launch has failed under the guard.
  std::deque<std::pair<std::size_t, Taken>> landed_;
  std::map<std::size_t, Flight> flights_;  ///< By lane.
  Spawners spawners_;                      ///< Last, so that programs end before their files go.
};

}  // namespace tandem
