#include "cli/saved/saved_output.hpp"

#include <fmt/core.h>

#include "cli/job_options.hpp"
#include "harness/harness.hpp"
#include "text/regex.hpp"

namespace tandem {

HarnessSettings saved_harness_settings(const Arguments& arguments) {
  HarnessSettings settings{.name = arguments.required("--harness")};
  apply_harness_options(arguments, settings);
  if (make_harness(settings)->traits().measures_process) {
    throw UsageError(
        fmt::format("the harness '{}' times a process and has no output to read; for a log of your own use "
                    "--harness regex",
                    settings.name));
  }
  return settings;
}

Observation read_saved_output(const HarnessSettings& settings, const std::string& file) {
  const Source source = file == "-" ? Source{"/dev/stdin", "standard input"} : Source{file, file};
  std::error_code unknown;
  if (const auto type = fs::status(source.path, unknown).type();
      type == fs::file_type::not_found || type == fs::file_type::directory) {
    throw UsageError(fmt::format("{} {}; name a file of {} output", file,
                                 type == fs::file_type::directory ? "is a folder" : "does not exist",
                                 settings.name));
  }
  Observation observation = make_harness(settings)->parse(source);
  if (observation.empty()) {
    throw Error(fmt::format("{} holds no {} results; check that the run selected a benchmark and finished",
                            source.label, settings.name));
  }
  const Regex filter(settings.filter);
  std::erase_if(observation, [&](const CaseObservation& observed) { return !filter.search(observed.name); });
  return observation;
}

void fail_filtered_out(const HarnessSettings& settings, const std::string& files) {
  throw Error(fmt::format("no case in {} matches the filter '{}'; correct --filter", files, settings.filter));
}

}  // namespace tandem
