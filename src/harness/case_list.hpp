#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/observation.hpp"

namespace tandem {

inline constexpr std::size_t max_cases = 100'000;
inline constexpr std::size_t max_metrics = 1'000;  ///< Of one case.
inline constexpr std::size_t max_values = 10'000'000;

/// The main metric of a case that is timed, in nanoseconds.
Metric time_metric();

/// Gathers what a harness reads into an Observation. References stay valid as it grows.
/// Throws Error past the limits above.
class CaseList {
 public:
  explicit CaseList(std::string label) : label_(std::move(label)) {}

  /// The first case of this name, added if it is new.
  CaseObservation& named(std::string_view name, std::string_view selector = {});

  /// The next case of this name in the current run: "a", then "a #2".
  CaseObservation& another(std::string_view name, std::string_view selector = {});

  /// The output holds several runs, and what follows adds values to the cases of the earlier ones.
  void start_run();

  /// A value that is not finite fails the case if the metric is its main one, and is left out otherwise.
  /// So does a negative time.
  void record(CaseObservation& observed, const Metric& metric, double value);

  /// As `record`, for the mean of values that the harness does not print. An invalid spread is dropped.
  void record_mean(CaseObservation& observed, const Metric& metric, double mean, Spread spread);

  bool empty() const { return cases_.empty(); }

  /// Fails every case, including those still to come.
  void fail_all(std::string_view message);

  /// Failed cases lose their values, and a case with no values and no excuse has failed.
  Observation finish();

 private:
  struct Namesakes {
    std::vector<CaseObservation*> cases;
    std::size_t run = 0;
    std::size_t seen_in_run = 0;
  };

  CaseObservation& add(Namesakes& namesakes, std::string_view name, std::string_view selector);
  void require_within(std::size_t count, std::size_t limit, std::string_view what) const;

  std::string label_;
  std::deque<CaseObservation> cases_;
  std::unordered_map<std::string, Namesakes> by_name_;
  std::unordered_set<std::string> unique_names_;
  std::string failure_;
  std::size_t run_ = 0;
  std::size_t values_ = 0;
};

/// The first failure's message is the one kept.
void fail_case(CaseObservation& observed, std::string_view message);
void skip_case(CaseObservation& observed, std::string_view message);

}  // namespace tandem
