#include "metrics/metric_catalogue.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace tandem {
namespace {

struct CatalogueEntry {
  std::string_view name;
  std::string_view unit;
};

constexpr std::array<CatalogueEntry, 16> metric_catalogue{{
    {"time", "ns"},
    {"cpu-time", "ns"},
    {"max-rss", "bytes"},
    {"page-faults", "count"},
    {"context-switches", "count"},
    {"cpu-migrations", "count"},
    {"instructions", "count"},
    {"cycles", "count"},
    {"branch-misses", "count"},
    {"l1i-misses", "count"},
    {"llc-loads", "count"},
    {"llc-misses", "count"},
    {"file-size", "bytes"},
    {"code-size", "bytes"},
    {"gc-time", "ns"},
    {"gc-count", "count"},
}};

}  // namespace

std::vector<std::string> metric_names() {
  std::vector<std::string> names;
  names.reserve(metric_catalogue.size());
  for (const CatalogueEntry& entry : metric_catalogue) {
    names.emplace_back(entry.name);
  }
  return names;
}

Metric metric_named(std::string_view name) {
  const auto* entry = std::ranges::find(metric_catalogue, name, &CatalogueEntry::name);
  if (entry == metric_catalogue.end()) {
    throw std::logic_error("the catalogue has no metric " + std::string(name));
  }
  return {std::string(name), std::string(entry->unit)};
}

bool gates_on(const Job& job, std::string_view metric) {
  return std::ranges::find(job.policy.gates, metric, &Gate::metric) != job.policy.gates.end();
}

}  // namespace tandem
