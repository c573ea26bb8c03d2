#include <fmt/core.h>

#include "cli/options.hpp"
#include "project/jobs.hpp"
#include "report/numbers.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

std::string describe_benchmark(const Plan& plan, const Benchmark& benchmark) {
  std::string text = declared_job(plan, benchmark).harness.name;
  text += benchmark.opt_in ? "  opt-in" : "";
  text += benchmark.job.device.empty() ? "" : "  on " + benchmark.job.device;
  if (const auto why = benchmark.why_unrunnable()) {
    text += "  skipped: " + *why;
  }
  return text;
}

ExitStatus list_command(const Arguments& arguments) {
  const Plan plan = open_plan(arguments);
  const auto selected = select_benchmarks(plan, selection_of(arguments));
  const std::size_t width = widest_id(selected);
  for (const auto* benchmark : selected) {
    const std::string id = printable_line(benchmark->id());
    if (arguments.has("--quiet")) {
      fmt::print("{}\n", id);
    } else {
      fmt::print("{:<{}}  {}\n", id, width, printable_line(describe_benchmark(plan, *benchmark)));
    }
  }
  const std::size_t left_out = plan.benchmarks.size() - selected.size();
  if (arguments.operands.empty() && left_out > 0 && !arguments.has("--quiet")) {
    std::fflush(stdout);
    fmt::print(stderr, "{} left out; add --opt-in to see all\n", count_of(left_out, "opt-in benchmark"));
  }
  return ExitStatus::passed;
}

const Registration list_registration([] {
  auto options = selection_options();
  options.push_back({"--quiet", "", "Print only the names", "-q"});
  return Subcommand{"list", selection_operands, "List a project's declared benchmarks", options,
                    list_command};
});

}  // namespace
}  // namespace tandem
