#pragma once

#include <memory>

#include "sampling/activity.hpp"
#include "sampling/sampler.hpp"
#include "sampling/series.hpp"
#include "schedule/circumstances.hpp"

namespace tandem {

/// A branch predictor takes this long to learn a repeated input, and the other side's slice makes it forget.
inline constexpr Seconds thorough_slice{0.025};

/// What to do with a round, and with the case.
struct Decision {
  enum class Action {
    count,
    discard,
    shift,       ///< It counts, but quick rounds to come are not comparable with those so far.
    restart,     ///< Rounds to come are not comparable with those so far.
    take_turns,  ///< Lockstep does not suit the case.
  };
  Action action = Action::count;
  std::string reason;  ///< For taking turns, or a note on a restart.
};

/// Chooses one case's schedule and sample lengths from its survey, and revises them as rounds come in.
class Pacing {
 public:
  virtual ~Pacing() = default;

  virtual Pace pace(RoundKind kind) const = 0;

  /// Reduces each sighting to the values that count, all read by the same clock, and learns from them.
  virtual Decision observe(Sightings sides, RoundKind kind, const Pace& used) = 0;

  /// The case's sides could not run at the same time.
  virtual Decision suffer(Trouble trouble) = 0;

  virtual Terms terms() const = 0;

  /// Why quick rounds have their schedule.
  virtual std::string reason() const = 0;

  /// How many times longer the first side takes in quick rounds than it does alone.
  virtual double inflation() const { return 1; }
};

// Each takes the survey's runs of the case's live sides. The circumstances must outlive the pacing.

std::unique_ptr<Pacing> pace_process(const Circumstances& given, Sightings first);
std::unique_ptr<Pacing> pace_in_turns(const Circumstances& given, Sightings first, std::string reason,
                                      bool bare);
std::unique_ptr<Pacing> pace_in_lockstep(const Circumstances& given, Sightings first, bool steered);

/// Whether these launches waited, in a harness whose clock lockstep stops. A wait for a deadline on that
/// clock would end at once, unseen.
bool may_hide_waits(const Circumstances& given, Sightings first);

/// Why the case cannot run in lockstep; empty if it may.
std::string obstacle_to_lockstep(const Circumstances& given, Sightings first);

/// Why a case with this trouble takes turns.
std::string describe_trouble(Trouble trouble);

/// Why these sides cannot be in memory at once; empty if they can.
std::string obstacle_in_memory(const Circumstances& given, Sightings sides);

/// How long a sample must be asked to last to see a cost that is paid every few thousand iterations.
Seconds check_time_for(const Circumstances& given, Seconds iteration);

/// Compares a case's times in quick rounds with its times when nothing shares its caches.
class Inflation {
 public:
  void add(Sightings sides, Depth depth);
  void forget_quick_rounds();

  /// Of the side at this place among the live ones, or of the side that is inflated most. At least 1.
  double of(std::size_t place) const;
  double worst() const;

  /// As `worst`, for the fastest of three or more quick rounds. A machine's changing speed seldom fakes this.
  double certain() const;

  /// Whether quick rounds take under half as long, which no cache explains.
  bool is_deflated() const;

 private:
  struct Times {
    std::vector<double> quick;
    std::vector<double> thorough;
  };

  std::vector<Times> sides_;
};

}  // namespace tandem
