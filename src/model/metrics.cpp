#include "model/metrics.hpp"

#include <algorithm>
#include <stdexcept>

namespace tandem {
namespace {

using Family = MetricFamily;

constexpr MetricDescriptor metric_descriptors[] = {
    {.name = "time", .unit = "ns", .is_speed = true},
    {.name = "cpu-time",
     .unit = "ns",
     .family = Family::usage,
     .is_speed = true,
     .shown = Shown::if_unlike_time},
    {.name = "max-rss", .unit = "bytes", .family = Family::usage},
    {.name = "page-faults", .unit = "count", .family = Family::usage},
    {.name = "context-switches", .unit = "count", .family = Family::usage},
    {.name = "cpu-migrations", .unit = "count", .family = Family::usage},
    {.name = "instructions", .unit = "count", .family = Family::core_counter, .simulated = {"Ir"}},
    {.name = "cycles", .unit = "count", .family = Family::core_counter, .is_speed = true},
    {.name = "branch-misses",
     .unit = "count",
     .family = Family::core_counter,
     .simulated = {.event = "Bcm", .second_event = "Bim", .branches = true}},
    {.name = "l1i-misses",
     .unit = "count",
     .family = Family::cache_counter,
     .simulated = {.event = "I1mr", .caches = true}},
    // Valgrind models two levels, so every load that misses the first reaches the last.
    {.name = "llc-loads",
     .unit = "count",
     .family = Family::cache_counter,
     .simulated = {.event = "D1mr", .caches = true}},
    {.name = "llc-misses",
     .unit = "count",
     .family = Family::cache_counter,
     .simulated = {.event = "DLmr", .caches = true}},
    {.name = "file-size", .unit = "bytes", .family = Family::size, .shown = Shown::always},
    {.name = "code-size", .unit = "bytes", .family = Family::size},
    {.name = "gc-count", .unit = "count", .family = Family::gc, .shown = Shown::always},
    {.name = "gc-time", .unit = "ns", .family = Family::gc, .shown = Shown::always},
};

}  // namespace

const MetricDescriptor& descriptor_of(std::string_view metric) {
  static constexpr MetricDescriptor foreign;
  const auto* found = std::ranges::find(metric_descriptors, metric, &MetricDescriptor::name);
  return found == std::end(metric_descriptors) ? foreign : *found;
}

std::vector<std::string> metric_names() {
  std::vector<std::string> names;
  for (const MetricDescriptor& metric : metric_descriptors) {
    names.emplace_back(metric.name);
  }
  return names;
}

std::vector<std::string> metric_names(MetricFamily family) {
  auto names = metric_names();
  std::erase_if(names, [&](const std::string& name) { return descriptor_of(name).family != family; });
  return names;
}

Metric metric_named(std::string_view name) {
  const MetricDescriptor& metric = descriptor_of(name);
  if (metric.name.empty()) {
    throw std::logic_error("no metric is called " + std::string(name));
  }
  return {std::string(name), std::string(metric.unit)};
}

}  // namespace tandem
