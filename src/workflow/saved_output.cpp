#include "workflow/saved_output.hpp"

#include <fmt/core.h>

#include "harness/harness.hpp"
#include "measure/saved_runs.hpp"
#include "process/system.hpp"
#include "text/regex.hpp"

namespace tandem {
namespace {

/// May be empty, but only because of the filter.
Observation filtered_cases(const HarnessSettings& settings, const std::string& file) {
  if (traits_of(settings).measures_process) {
    throw UsageError(
        fmt::format("the harness '{}' times a process and has no output to read; for a log of your own use "
                    "--harness regex",
                    settings.name));
  }
  const Source source = file == "-" ? Source{standard_input, "standard input"} : Source{file, file};
  std::error_code unknown;
  if (const auto type = fs::status(source.path, unknown).type();
      file != "-" && (type == fs::file_type::not_found || type == fs::file_type::directory)) {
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

[[noreturn]] void fail_filtered_out(const HarnessSettings& settings, const std::string& files) {
  throw Error(fmt::format("no case in {} matches the filter '{}'; correct --filter", files, settings.filter));
}

}  // namespace

Observation read_saved_output(const HarnessSettings& settings, const std::string& file) {
  Observation cases = filtered_cases(settings, file);
  if (cases.empty()) {
    fail_filtered_out(settings, file);
  }
  return cases;
}

Results diff_saved_outputs(const JobSettings& settings, const std::string& old_file,
                           const std::string& new_file) {
  Job job{.sides = {{.info = {"old", old_file}}, {.info = {"new", new_file}}}};
  settings.apply_to(job);
  if (job.name.empty()) {
    job.name = new_file == "-" ? job.harness.name : fs::path(new_file).stem().generic_string();
  }
  const Observation old_cases = filtered_cases(job.harness, old_file);
  const Observation new_cases = filtered_cases(job.harness, new_file);
  if (old_cases.empty() && new_cases.empty()) {
    fail_filtered_out(job.harness, old_file + " or " + new_file);
  }
  Results results = compare_saved_runs(job, old_cases, new_cases);
  results.run = results.started = timestamp_now();
  return results;
}

}  // namespace tandem
