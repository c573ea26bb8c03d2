#include <fmt/core.h>

#include <algorithm>

#include "cli/ctest/project.hpp"
#include "cli/suites/member.hpp"
#include "cli/suites/selection.hpp"
#include "report/numbers.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

std::string describe_benchmark(const Plan& plan, const Declaration& benchmark) {
  std::string text = declared_job(plan, benchmark).harness.name;
  text += benchmark.has("OPT_IN") ? "  opt-in" : "";
  if (const auto device = benchmark.value("DEVICE")) {
    text += "  on " + *device;
  }
  if (const auto why = reason_to_skip(plan, benchmark)) {
    text += "  skipped: " + *why;
  }
  return text;
}

ExitStatus run_list(const Arguments& arguments) {
  const Plan plan = open_plan(arguments);
  const auto selected = select_benchmarks(plan, arguments);
  std::size_t width = 0;
  for (const auto* benchmark : selected) {
    width = std::max(width, benchmark->id().size());
  }
  for (const auto* benchmark : selected) {
    const std::string id = printable_line(benchmark->id());
    if (arguments.has("--quiet")) {
      fmt::print("{}\n", id);
    } else {
      fmt::print("{:<{}}  {}\n", id, width, printable_line(describe_benchmark(plan, *benchmark)));
    }
  }
  const std::size_t left_out = plan.of_kind("benchmark").size() - selected.size();
  if (arguments.operands.empty() && left_out > 0 && !arguments.has("--quiet")) {
    std::fflush(stdout);
    fmt::print(stderr, "{} left out; add --opt-in to see all\n", count_of(left_out, "opt-in benchmark"));
  }
  return ExitStatus::passed;
}

const Registration list_registration([] {
  auto options = selection_options();
  options.push_back({"--quiet", "", "Print only the names", "-q"});
  return Subcommand{"list", selection_operands, "List a project's declared benchmarks", options, run_list};
});

}  // namespace
}  // namespace tandem
