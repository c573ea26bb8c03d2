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
  Traits traits() const override { return {.measures_process = true, .fixed_work = true}; }
  Observation parse(const Source& /*source*/) const override { return {}; }
};

std::unique_ptr<Harness> make_command(const HarnessSettings& /*settings*/) {
  return std::make_unique<WholeCommand>();
}

constexpr std::string_view pattern_harness = "regex";

struct Framework {
  std::string_view name;
  std::unique_ptr<Harness> (*make)(const HarnessSettings&);
};

constexpr std::array frameworks{
    Framework{"command", make_command}, Framework{"google-benchmark", make_google_benchmark},
    Framework{"catch2", make_catch2},   Framework{"nanobench", make_nanobench},
    Framework{"swift", make_swift},     Framework{"jmh", make_jmh},
    Framework{"dacapo", make_dacapo},   Framework{"specjvm2008", make_specjvm2008},
    Framework{"specjbb", make_specjbb}, Framework{pattern_harness, make_regex},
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
  if (has_patterns && !takes_patterns(settings)) {
    throw UsageError(fmt::format(
        "score, success and failure patterns belong to the harness 'regex', but the harness is '{}'",
        settings.name));
  }
  // A bad filter is refused before anything runs, whoever applies it.
  const Regex filter(settings.filter, "the filter");
  return framework->make(settings);
}

Traits traits_of(const HarnessSettings& settings) { return make_harness(settings)->traits(); }

bool takes_patterns(const HarnessSettings& settings) { return settings.name == pattern_harness; }

std::string implied_harness(const HarnessSettings& settings) {
  return settings.scores.empty() ? HarnessSettings().name : std::string(pattern_harness);
}

std::vector<std::string> harness_names() { return names_of(frameworks, &Framework::name); }

}  // namespace tandem
