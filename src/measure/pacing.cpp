#include "measure/pacing.hpp"

#include <algorithm>

#include "measure/activity.hpp"
#include "process/system.hpp"
#include "stats/estimate.hpp"

namespace tandem {

Pacing::Pacing(const Bench& bench, Subject& subject, Case& progress, bool solo)
    : bench_(bench), subject_(subject), progress_(progress), solo_(solo) {
  if (bench.job.policy.schedule == Schedule::turns) {
    forbid_sharing("turns were asked for");
  } else if (!bench.executor.can_share_core()) {
    forbid_sharing("this device cannot share a core");
  } else if (solo) {
    forbid_sharing("a metric needs each side to run alone");
  } else if (!sharing_asked() && !bench.executor.can_guard()) {
    forbid_sharing("this system cannot rule out that two copies collide");
  }
}

void Pacing::forbid_sharing(const std::string& reason) {
  if (!may_share()) {
    return;
  }
  obstacle_ = reason;
  set_schedule(Schedule::turns, reason);
  if (sharing_asked()) {
    subject_.note("took turns although a shared core was asked for: " + reason);
  }
}

void Pacing::set_schedule(Schedule schedule, const std::string& reason) {
  if (schedule != subject_.schedule) {
    progress_.restart();
  }
  subject_.schedule = schedule;
  subject_.schedule_reason = reason;
}

void Pacing::check_fit_to_share(Sightings sides) {
  if (sharing_asked() || !may_share()) {
    return;
  }
  static const std::int64_t memory = available_memory_bytes().value_or(0);
  const std::int64_t each = memory / (2 * std::ssize(sides));
  if (!every_side(sides, is_single_threaded)) {
    forbid_sharing("it uses threads or other processes, so it is compared on wall time with all its cores");
  } else if (!every_side(sides,
                         [](const Usage& u) { return is_cpu_bound(u) || *u.cpu > 0.9 * busy_time(u); })) {
    forbid_sharing("it waits, so it is compared on wall time");
  } else if (!every_side(sides, [&](const Usage& u) { return u.max_rss_bytes.value_or(each) < each; })) {
    forbid_sharing("its copies would not fit in memory together");
  }
}

void Pacing::track_inflation(Sightings sides, bool shared) {
  constexpr std::size_t times_kept = 16;
  if (times_.size() != sides.size()) {  // the first round, or a side has failed
    times_.assign(sides.size(), {});
  }
  progress_.dilution = 1;
  for (std::size_t place = 0; place < sides.size(); ++place) {
    if (auto& times = shared ? times_[place].shared : times_[place].alone; times.size() < times_kept) {
      times.push_back(value_of(sides[place]->observation, "time").value_or(0));
    }
    progress_.dilution = std::max(progress_.dilution, inflation_of(place));
  }
}

std::optional<double> Pacing::typical_time(std::size_t place, bool shared) const {
  if (place >= times_.size()) {
    return std::nullopt;
  }
  const auto& times = shared ? times_[place].shared : times_[place].alone;
  return times.empty() ? std::nullopt : std::optional(median(times));
}

double Pacing::inflation_of(std::size_t place) const {
  const double alone = typical_time(place, false).value_or(0);
  return shares() && alone > 0 ? std::max(typical_time(place, true).value_or(0) / alone, 1.0) : 1;
}

}  // namespace tandem
