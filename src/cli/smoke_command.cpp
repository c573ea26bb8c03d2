#include <fmt/core.h>
#include <array>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "workflow/smoke.hpp"

namespace tandem {
namespace {

constexpr std::array<std::string_view, 3> swift_levels{"O", "Osize", "Onone"};

std::vector<std::string> chosen_levels(const Arguments& arguments) {
  std::vector<std::string> levels;
  for (const auto level : swift_levels) {
    if (arguments.has(fmt::format("--{}", level))) {
      levels.emplace_back(level);
    }
  }
  return levels.empty() ? std::vector<std::string>(swift_levels.begin(), swift_levels.end()) : levels;
}

ExitStatus smoke_command(const Arguments& arguments) {
  const auto& folders = arguments.operands;
  if (folders.size() != 2) {
    throw UsageError("two build directories are needed: tandem smoke OLD_DIR NEW_DIR");
  }
  const auto samples = arguments.whole("--num-samples", 1, 10'000).value_or(SmokeRequest().samples);
  check_outputs(arguments);
  const SmokeRequest request{folders[0], folders[1], chosen_levels(arguments), static_cast<int>(samples),
                             sharded_settings(arguments)};
  return publish(run_smoke(*open_workshop(arguments), request), arguments);
}

Options smoke_options() {
  Options own;
  for (const auto level : swift_levels) {
    own.push_back({fmt::format("--{}", level), "",
                   fmt::format("Compare bin/Benchmark_{} (default: all three)", level)});
  }
  own.push_back({"--num-samples", "N", "Samples of each test in each launch (default 3)"});
  return own +
         job_flags({"--filter", "--threshold", "--case-threshold", "--accept", "--report-only",
                    "--fail-inconclusive", "--budget", "--timeout", "--rounds", "--schedule", "--core",
                    "--seed"}) +
         output_options();
}

const Registration smoke_registration([] {
  return Subcommand{.name = "smoke",
                    .operands = "OLD_DIR NEW_DIR",
                    .summary = "Compare two Swift benchmark build directories at each optimisation level",
                    .options = smoke_options(),
                    .run = smoke_command,
                    .single_dash = true};
});

}  // namespace
}  // namespace tandem
