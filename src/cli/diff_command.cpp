#include "cli/options.hpp"
#include "cli/output.hpp"
#include "workflow/saved_output.hpp"

namespace tandem {
namespace {

ExitStatus diff_command(const Arguments& arguments) {
  arguments.required("--harness");
  const auto& files = arguments.operands;
  if (files.size() != 2) {
    throw UsageError("two files are needed: tandem diff --harness NAME OLD_FILE NEW_FILE");
  }
  check_outputs(arguments);
  return publish(diff_saved_outputs(arguments.settings, files[0], files[1]), arguments);
}

const Registration diff_registration([] {
  const Options judging = job_flags(
      {"--name", "--threshold", "--metric", "--report-only", "--fail-inconclusive", "--fail-uncompared"});
  return Subcommand{"diff", "OLD_FILE NEW_FILE", "Compare two saved harness outputs, as unpaired samples",
                    harness_flags() + judging + output_options(), diff_command};
});

}  // namespace
}  // namespace tandem
