// How tandem_add_pgo reaches the driver: as a variant, as build targets, and as the compiler's launcher.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/ctest/project.hpp"
#include "cli/pgo/pipeline.hpp"
#include "cli/pgo/summary.hpp"
#include "pgo/compile.hpp"
#include "process/run.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

Build build_pgo_variant(const Plan& plan, const Declaration& declaration, const Recipe& recipe,
                        const std::vector<std::string>& targets) {
  try {
    if (auto build = run_pgo(plan, declaration, recipe, targets, PgoPhase::optimize)) {
      return *std::move(build);
    }
    throw Error("no optimised build was made");
  } catch (const UsageError&) {
    throw;
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& fault) {
    // Like a compile error, it is this side's own fault.
    throw BuildError(fault.what());
  }
}

void report_pgo_variant(const Plan& /*plan*/, const Build& build, Results& results) {
  results.pgo.push_back(saved_pgo_summary(build));
}

const VariantKind pgo_kind("pgo", build_pgo_variant, report_pgo_variant);

PgoPhase parse_pgo_phase(const std::string& name) {
  const std::vector<std::string> names{"instrument", "train", "collect", "merge", "optimize", "install"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw UsageError(unknown_choice("phase", name, names));
  }
  return static_cast<PgoPhase>(found - names.begin());
}

/// What the tests that compare the variant will ask for.
std::vector<std::string> targets_compared_with(const Plan& plan, const std::string& variant) {
  std::vector<std::string> targets;
  for (const auto* benchmark : plan.of_kind("benchmark")) {
    if (std::ranges::count(compared_variants(*benchmark), variant) > 0) {
      std::ranges::copy(needed_targets(*benchmark), std::back_inserter(targets));
    }
  }
  return targets;
}

void install_optimized(const Plan& plan, const Declaration& declaration, const Build& build) {
  Command command{{plan.project.value("CMAKE_COMMAND").value_or("cmake"), "--install",
                   build.build_dir.string(), "--prefix", declaration.value("INSTALL_PREFIX").value_or("")}};
  if (plan.project.has("CMAKE_CONFIGURATION_TYPES")) {
    command.argv.insert(command.argv.end(), {"--config", build.info.build_type});
  }
  const auto installed = run_tool(command);
  std::cout << installed.out;
  if (!installed.succeeded()) {
    throw Error(fmt::format("cmake --install {} {}:\n{}", build.build_dir.string(),
                            describe_ending(installed), installed.err));
  }
}

ExitStatus run_pgo_phases(const Arguments& arguments) {
  const Plan plan = open_plan(arguments);
  const auto last = parse_pgo_phase(arguments.value("--until").value_or("optimize"));
  const auto* declaration =
      arguments.operands.size() == 1 ? plan.find("pgo", arguments.operands[0]) : nullptr;
  if (declaration == nullptr) {
    throw UsageError("give the name of one call of tandem_add_pgo");
  }
  auto targets = targets_compared_with(plan, declaration->name);
  if (last == PgoPhase::install) {
    targets.emplace_back("all");
  }
  const auto build = run_pgo(plan, *declaration, variant_recipe(plan, declaration->name), targets, last);
  if (!build) {
    return ExitStatus::passed;
  }
  std::cout << declaration->name << ": " << saved_pgo_text(*build);
  for (const auto& [name, target] : build->targets) {
    if (!target.file.empty()) {
      std::cout << declaration->name << ": optimised " << target.file.string() << '\n';
    }
  }
  if (last == PgoPhase::install) {
    install_optimized(plan, *declaration, *build);
  }
  return ExitStatus::passed;
}

const Registration pgo_registration([] {
  auto options = plan_options();
  options.push_back({"--until", "PHASE", "instrument, train, collect, merge, optimize (default) or install"});
  return Subcommand{.name = "pgo",
                    .operands = "NAME",
                    .summary = "Run the phases of a tandem_add_pgo that are out of date",
                    .options = options,
                    .run = run_pgo_phases,
                    .internal = true};
});

ExitStatus run_pgo_compile(const Arguments& arguments) {
  const ProfiledBuild build{arguments.required("--compiler-id"), arguments.required("--profile"),
                            arguments.required("--tree"), arguments.has("--keep-dumps")};
  return compile_with_profile(build, arguments.operands, std::cerr) ? ExitStatus::passed : ExitStatus::failed;
}

const Registration pgo_compile_registration([] {
  return Subcommand{.name = "pgo-compile",
                    .operands = "-- COMPILER ARGUMENT...",
                    .summary = "Compile one object with a profile, and keep the evidence of its use",
                    .options = {{"--compiler-id", "ID", "GNU or Clang"},
                                {"--profile", "PATH", "The merged profile"},
                                {"--tree", "DIR", "The top of the build tree"},
                                {"--keep-dumps", "", "Leave the dump for hot-blocks beside the object"}},
                    .run = run_pgo_compile,
                    .internal = true};
});

}  // namespace
}  // namespace tandem
