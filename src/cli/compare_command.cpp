#include "cli/options.hpp"
#include "cli/output.hpp"
#include "project/command_lines.hpp"

namespace tandem {
namespace {

ExitStatus compare_command(const Arguments& arguments) {
  const Job job = job_from_command_lines(arguments.operands, sharded_settings(arguments));
  check_outputs(arguments);
  const auto workshop = open_workshop(arguments);
  const auto alone = workshop->lock_machine(job, FileLock::Mode::exclusive);
  return publish(workshop->measure(job), arguments);
}

const Registration compare_registration([] {
  return Subcommand{"compare", "'OLD' 'NEW' ['MORE'...]", "Compare command lines, each with the first",
                    job_flags() + output_options(), compare_command};
});

}  // namespace
}  // namespace tandem
