// How tandem_add_pgo and tandem_use_profile reach the driver: as build targets, launchers and a test.
#include <iostream>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "pgo/compile.hpp"
#include "workflow/pgo/linked_file.hpp"
#include "workflow/pgo/pipeline.hpp"
#include "workflow/pgo/profile_check.hpp"

namespace tandem {
namespace {

ExitStatus pgo_command(const Arguments& arguments) {
  if (arguments.operands.size() != 1) {
    throw UsageError("give the name of one call of tandem_add_pgo");
  }
  run_pgo(*open_workshop(arguments), open_plan(arguments),
          {arguments.operands[0], parse_pgo_phase(arguments.value("--until").value_or("bolt"))});
  return ExitStatus::passed;
}

const Registration pgo_registration([] {
  auto options = plan_options();
  options.push_back(
      {"--until", "PHASE", "instrument, train, collect, merge, optimize, bolt (default) or install"});
  return Subcommand{.name = "pgo",
                    .operands = "NAME",
                    .summary = "Run the phases of a tandem_add_pgo that are out of date",
                    .options = options,
                    .run = pgo_command,
                    .internal = true};
});

ExitStatus pgo_compile_command(const Arguments& arguments) {
  const ProfiledBuild build{arguments.required("--compiler-id"), arguments.value("--profile").value_or(""),
                            arguments.required("--tree"), arguments.has("--keep-dumps")};
  return compile_with_profile(build, arguments.operands, std::cerr) ? ExitStatus::passed : ExitStatus::failed;
}

const Registration pgo_compile_registration([] {
  return Subcommand{.name = "pgo-compile",
                    .operands = "-- COMPILER ARGUMENT...",
                    .summary = "Compile one object with a profile, and keep the evidence of its use",
                    .options = {{"--compiler-id", "ID", "GNU or Clang"},
                                {"--profile", "PATH", "The merged profile, unless the command has one"},
                                {"--tree", "DIR", "The top of the build tree"},
                                {"--keep-dumps", "", "Leave the dump for hot-blocks beside the object"}},
                    .run = pgo_compile_command,
                    .internal = true};
});

ExitStatus pgo_link_command(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw UsageError("give the command that links");
  }
  return link_for_bolt(arguments.required("--tree"), arguments.operands, std::cerr) ? ExitStatus::passed
                                                                                    : ExitStatus::failed;
}

const Registration pgo_link_registration([] {
  return Subcommand{.name = "pgo-link",
                    .operands = "-- COMPILER ARGUMENT...",
                    .summary = "Link a program with the symbols that BOLT needs",
                    .options = {{"--tree", "DIR", "The top of the build tree"}},
                    .run = pgo_link_command,
                    .internal = true};
});

ExitStatus ctest_profile_command(const Arguments& arguments) {
  if (arguments.operands.size() != 1) {
    throw UsageError("give the first target of one call of tandem_use_profile");
  }
  return check_used_profile(*open_workshop(arguments), open_fresh_plan(arguments), arguments.operands[0]);
}

const Registration ctest_profile_registration([] {
  return Subcommand{.name = "ctest-profile",
                    .operands = "TARGET",
                    .summary = "Say how much of the profile of a tandem_use_profile is stale",
                    .options = plan_options(),
                    .run = ctest_profile_command,
                    .internal = true};
});

}  // namespace
}  // namespace tandem
