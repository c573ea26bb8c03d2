#include <fmt/core.h>
#include <iostream>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "schema/samples_json.hpp"
#include "text/escape.hpp"
#include "workflow/saved_output.hpp"

namespace tandem {
namespace {

ExitStatus read_command(const Arguments& arguments) {
  arguments.required("--harness");
  if (arguments.operands.size() != 1) {
    throw UsageError("one file is needed: tandem read --harness NAME FILE");
  }
  const std::string& file = arguments.operands[0];
  const Observation observation = read_saved_output(arguments.settings.alone().harness, file);
  write_samples_json(std::cout, observation);
  flush_output();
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
  return Subcommand{"read", "FILE", "Print a saved harness output as normalised JSON", harness_flags(),
                    read_command};
});

}  // namespace
}  // namespace tandem
