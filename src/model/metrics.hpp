#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/observation.hpp"

namespace tandem {

/// Which instrument measures a metric. Three counters at a time fit on every common processor, even beside
/// the NMI watchdog, so there are two groups of them.
enum class MetricFamily { clock, usage, core_counter, cache_counter, size, gc };

/// Whether a report shows the metric when it is no gate.
enum class Shown { if_moved, if_unlike_time, always };

/// The one or two Cachegrind events whose sum stands in for a counter, and the models that they need.
struct SimulatedEvents {
  std::string_view event;
  std::string_view second_event;
  bool branches = false;
  bool caches = false;
};

/// A metric that Tandem measures itself, whatever a harness adds. All are better lower.
struct MetricDescriptor {
  std::string_view name;
  std::string_view unit;
  MetricFamily family = MetricFamily::clock;
  bool is_speed = false;  ///< It follows how long the work takes, so instructions may explain a change.
  Shown shown = Shown::if_moved;
  SimulatedEvents simulated;
};

/// For a harness's own metric, a descriptor with no name and every default.
const MetricDescriptor& descriptor_of(std::string_view metric);

std::vector<std::string> metric_names();
std::vector<std::string> metric_names(MetricFamily family);

/// One of those, with its unit.
Metric metric_named(std::string_view name);

}  // namespace tandem
