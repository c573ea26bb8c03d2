#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/frameworks.hpp"
#include "model/error.hpp"
#include "text/choices.hpp"
#include "text/regex.hpp"

namespace tandem {
namespace {

/// Any program at all: the process is what is measured.
class WholeCommand : public Harness {
 public:
  Traits traits() const override { return {.measures_process = true}; }
  Observation parse(const Source& /*source*/) const override { return {}; }
};

std::unique_ptr<Harness> make_command(const HarnessSettings& /*settings*/) {
  return std::make_unique<WholeCommand>();
}

struct Framework {
  std::string_view name;
  std::unique_ptr<Harness> (*make)(const HarnessSettings&);
};

constexpr std::array frameworks{
    Framework{"command", make_command}, Framework{"google-benchmark", make_google_benchmark},
    Framework{"catch2", make_catch2},   Framework{"nanobench", make_nanobench},
    Framework{"swift", make_swift},     Framework{"jmh", make_jmh},
    Framework{"dacapo", make_dacapo},   Framework{"specjvm2008", make_specjvm2008},
    Framework{"specjbb", make_specjbb}, Framework{"regex", make_regex},
};

}  // namespace

std::unique_ptr<Harness> make_harness(const HarnessSettings& settings) {
  const auto* framework = std::find_if(frameworks.begin(), frameworks.end(),
                                       [&](const Framework& known) { return known.name == settings.name; });
  if (framework == frameworks.end()) {
    throw UsageError(unknown_choice("harness", settings.name, harness_names()));
  }
  const bool has_patterns =
      !settings.scores.empty() || !settings.success_patterns.empty() || !settings.failure_patterns.empty();
  if (has_patterns && settings.name != "regex") {
    throw UsageError(fmt::format(
        "score, success and failure patterns belong to the harness 'regex', but the harness is '{}'",
        settings.name));
  }
  // A bad filter is refused before anything runs, whoever applies it.
  const Regex filter(settings.filter, "the filter");
  return framework->make(settings);
}

std::vector<std::string> harness_names() {
  std::vector<std::string> names;
  names.reserve(frameworks.size());
  for (const auto& framework : frameworks) {
    names.emplace_back(framework.name);
  }
  return names;
}

}  // namespace tandem
