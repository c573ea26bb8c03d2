#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/job_options.hpp"
#include "cli/saved/saved_output.hpp"
#include "text/escape.hpp"
#include "text/json_writer.hpp"

namespace tandem {
namespace {

void write_sample(JsonWriter& json, const CaseObservation& observed, const Sample& sample) {
  json.object([&] {
    json.field("case", observed.name);
    json.field("metric", sample.metric.name);
    json.field("unit", sample.metric.unit);
    json.field("better", sample.metric.better == Better::lower ? "lower" : "higher");
    json.field("values", sample.values);
    if (sample.spread) {
      json.field("deviation", sample.spread->deviation);
      json.field("count", sample.spread->count);
    }
  });
}

void write_cases_without_values(JsonWriter& json, const Observation& observation, CaseStatus status) {
  json.array(observation, [&](const CaseObservation& observed) {
    if (observed.status == status) {
      json.object([&] {
        json.field("case", observed.name);
        json.field("message", observed.message);
      });
    }
  });
}

void write_samples_json(std::ostream& out, const Observation& observation) {
  JsonWriter json(out);
  json.object([&] {
    json.field("format", "tandem-samples");
    json.field("version", 1);
    json.key("samples").array(observation, [&](const CaseObservation& observed) {
      for (const auto& sample : observed.samples) {
        write_sample(json, observed, sample);
      }
    });
    write_cases_without_values(json.key("errors"), observation, CaseStatus::failed);
    write_cases_without_values(json.key("skipped"), observation, CaseStatus::skipped);
  });
}

ExitStatus run_read(const Arguments& arguments) {
  const HarnessSettings settings = saved_harness_settings(arguments);
  if (arguments.operands.size() != 1) {
    throw UsageError("one file is needed: tandem read --harness NAME FILE");
  }
  const std::string& file = arguments.operands[0];
  const Observation observation = read_saved_output(settings, file);
  if (observation.empty()) {
    fail_filtered_out(settings, file);
  }
  write_samples_json(std::cout, observation);
  if (!std::cout.flush()) {
    throw Error("cannot write to standard output");
  }
  ExitStatus status = ExitStatus::skipped;
  for (const auto& observed : observation) {
    if (observed.status == CaseStatus::failed) {
      fmt::print(stderr, "tandem: error: {}\n",
                 printable_line(fmt::format("{}: {} failed: {}", file, observed.name, observed.message)));
      status = ExitStatus::failed;
    } else if (observed.status == CaseStatus::measured && status == ExitStatus::skipped) {
      status = ExitStatus::passed;
    }
  }
  return status;
}

const Registration read_registration([] {
  return Subcommand{"read", "FILE", "Print a saved harness output as normalised JSON", harness_options(),
                    run_read};
});

}  // namespace
}  // namespace tandem
