#include "cli/job_options.hpp"
#include "cli/session.hpp"

namespace tandem {
namespace {

ExitStatus run_compare(const Arguments& arguments) {
  const Job job = job_from_command_lines(arguments);
  check_outputs(arguments);
  return publish(run_job(job, arguments), arguments);
}

const Registration compare_registration([] {
  auto options = job_options();
  for (auto& option : output_options()) {
    options.push_back(std::move(option));
  }
  return Subcommand{"compare", "'OLD' 'NEW' ['MORE'...]", "Compare command lines, each with the first",
                    options, run_compare};
});

}  // namespace
}  // namespace tandem
