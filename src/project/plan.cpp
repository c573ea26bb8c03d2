#include "project/plan.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <limits>

#include "harness/harness.hpp"
#include "process/system.hpp"
#include "project/plan_file.hpp"
#include "text/choices.hpp"
#include "text/quantities.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/settings.hpp"

namespace tandem {
namespace {

std::string choose_config(const std::vector<std::string>& configs, const std::string& wanted) {
  const std::string name = wanted.empty() ? "Release" : wanted;
  for (const auto& config : configs) {
    if (lower_case(config) == lower_case(name)) {
      return config;
    }
  }
  if (!wanted.empty()) {
    throw UsageError(unknown_choice("configuration", wanted, configs));
  }
  return configs.front();
}

Project read_project(PlanFile& file, const std::string& wanted_config) {
  const auto setting = [&](const char* name) { return environment_variable(name).value_or(file.text(name)); };
  const auto configs = file.many("CMAKE_CONFIGURATION_TYPES");
  Project project{
      .source_dir = file.source_dir,
      .build_dir = file.build_dir,
      .config = configs.empty() ? file.text("CMAKE_BUILD_TYPE") : choose_config(configs, wanted_config),
      .multi_config = !configs.empty(),
      .cross_compiling = file.text("CMAKE_CROSSCOMPILING") != "FALSE",
      .cmake = file.one("CMAKE_COMMAND").value_or(Project().cmake),
      .cmake_version = file.text("CMAKE_VERSION"),
      .generator = file.text("CMAKE_GENERATOR"),
      .modules_dir = file.text("MODULES_DIR"),
      .fetched_content = file.many("FETCHED_CONTENT"),
      .not_forwarded = file.many("TANDEM_NOT_FORWARDED"),
      .baseline = setting("TANDEM_BASELINE"),
      .cache_dir = setting("TANDEM_CACHE_DIR"),
      .explain = setting("TANDEM_EXPLAIN")};
  for (const std::string language : {"C", "CXX"}) {
    const auto variable = fmt::format("CMAKE_{}_COMPILER", language);
    project.compilers[language] = {file.text(variable), file.text(variable + "_ID"),
                                   file.text(variable + "_VERSION")};
  }
  return project;
}

/// The keyword's path, from the folder; empty if it was not given.
fs::path read_path(PlanFile& file, const char* keyword, const fs::path& folder) {
  const std::string given = file.text(keyword);
  return given.empty() ? fs::path() : (folder / given).lexically_normal();
}

Program read_program(PlanFile& file) {
  Program program{.source_dir = file.source_dir,
                  .target = file.text("TARGET"),
                  .command = file.many("COMMAND"),
                  .depends = file.many("DEPENDS"),
                  .launcher = file.many("LAUNCHER"),
                  .args = file.many("ARGS"),
                  .environment = file.many("ENVIRONMENT"),
                  .directory = read_path(file, "WORKING_DIRECTORY", file.build_dir),
                  .steps = {file.many("SETUP"), file.many("PREPARE"), file.many("CLEANUP")},
                  .input = read_path(file, "INPUT", file.source_dir)};
  if (program.directory.empty() && (!program.target.empty() || !program.command.empty())) {
    program.directory = file.build_dir;
  }
  return program;
}

JobSettings read_settings(PlanFile& file) {
  JobSettings settings;
  for (const JobOption& option : job_options()) {
    if (auto values = file.many(option.keyword); !values.empty()) {
      settings.add(option, {std::move(values), option.keyword, file.source_dir});
    }
  }
  return settings;
}

Benchmark read_benchmark(PlanFile& file) {
  Benchmark benchmark{.name = file.name,
                      .group = file.text("GROUP"),
                      .program = read_program(file),
                      .job = new_job(),
                      .configs = file.many("CONFIGS"),
                      .opt_in = file.has("OPT_IN"),
                      .skip = file.one("SKIP")};
  if (auto compared = file.many("COMPARE"); !compared.empty()) {
    benchmark.variants = std::move(compared);
  }
  HarnessSettings& harness = benchmark.job.harness;
  harness.name.clear();
  try {
    read_settings(file).apply_to(benchmark.job);
  } catch (const UsageError& error) {
    benchmark.fault = error.what();
  }
  harness.name = harness.name.empty() ? implied_harness(harness) : harness.name;
  file.ignore({"LABELS", "SHARDS"});
  return benchmark;
}

/// A member that is on comes straight after its benchmark.
void read_member(PlanFile& file, Plan& plan) {
  const Benchmark named{.name = file.name, .group = file.text("GROUP"), .skip = file.one("OFF")};
  if (named.skip) {
    plan.members_off.push_back(named);
  } else if (!plan.benchmarks.empty() && plan.benchmarks.back().id() == named.id()) {
    plan.benchmarks.back().member = {.vm_options = file.many("VM_OPTIONS"),
                                     .program_is_vm = file.has("PROGRAM_IS_VM"),
                                     .score_only = file.has("SCORE_ONLY"),
                                     .result_group = file.one("RESULT_GROUP"),
                                     .result_suffix = file.text("RESULT_SUFFIX"),
                                     .key_by_case = file.has("KEY_BY_CASE")};
  }
}

Variant read_variant(PlanFile& file) {
  const auto folder = [&](const char* keyword) {
    const auto given = file.one(keyword);
    return given ? fs::weakly_canonical(file.source_dir / *given) : fs::path();
  };
  Variant variant{.changes = {.name = file.name,
                              .at_baseline = file.has("AT_BASELINE"),
                              .git_ref = file.text("GIT_REF"),
                              .source_dir = folder("SOURCE_DIR"),
                              .prebuilt_dir = folder("BUILD_DIR"),
                              .build_type = file.text("BUILD_TYPE"),
                              .c_compiler = file.text("C_COMPILER"),
                              .cxx_compiler = file.text("CXX_COMPILER"),
                              .flags = file.many("FLAGS"),
                              .link_flags = file.many("LINK_FLAGS"),
                              .cache = file.many("CACHE"),
                              .launcher = file.many("LAUNCHER")},
                  .from = file.one("FROM").value_or(Variant().from)};
  add_to_environment(file.many("ENVIRONMENT"), variant.changes.environment);
  return variant;
}

Trainer read_trainer(const std::string& word) {
  constexpr std::uint64_t heaviest = 1'000'000;
  const auto weight = text_after(word, "=").value_or("1");
  return {word.substr(0, word.find('=')),
          static_cast<std::uint32_t>(parse_whole(weight, "a weight in TRAIN", 1, heaviest))};
}

Pgo read_pgo(PlanFile& file) {
  Pgo pgo{.name = file.name,
          .targets = file.many("TARGETS"),
          .device = file.text("DEVICE"),
          .profile = read_path(file, "PROFILE", file.source_dir),
          .max_stale = parse_percent(file.one("MAX_STALE").value_or("0"), "MAX_STALE"),
          .output_dir = read_path(file, "OUTPUT_DIR", file.build_dir),
          .install_prefix = file.text("INSTALL_PREFIX"),
          .bolt = file.has("BOLT")};
  std::ranges::transform(file.many("TRAIN"), std::back_inserter(pgo.trainers), read_trainer);
  if (const auto cutoff = file.one("HOT_BLOCKS")) {
    pgo.hot_blocks = parse_whole(*cutoff, "HOT_BLOCKS", 0, std::numeric_limits<std::uint64_t>::max());
  }
  return pgo;
}

UsedProfile read_used_profile(PlanFile& file) {
  UsedProfile used{.name = file.name,
                   .targets = file.many("TARGETS"),
                   .profile = file.text("PROFILE"),
                   .why_none = file.text("IDLE") + file.text("UNFIT"),
                   .is_broken = file.text("DAMAGED") == "TRUE",
                   .max_stale = file.text("MAX_STALE")};
  if (file.text("ACTIVE") != "1") {
    used.profile.clear();
    used.why_none = used.why_none.empty() ? "it is not meant for this configuration" : used.why_none;
  }
  return used;
}

StressRun read_stress(PlanFile& file) {
  StressRun stress{
      .name = file.name,
      .benchmark = file.text("BENCHMARK"),
      .program = read_program(file),
      .variant = file.one("VARIANT").value_or(StressRun().variant),
      .repeat = parse_whole(file.one("REPEAT").value_or("1"), "REPEAT", 1, most_stress_iterations),
      .vm_options = file.many("VM_OPTIONS"),
      .success_patterns = file.many("SUCCESS_PATTERNS"),
      .failure_patterns = file.many("FAILURE_PATTERNS")};
  // Last, because here the patterns are the stress run's and not the harness's.
  stress.settings = read_settings(file);
  file.ignore({"LABELS", "LONG", "OPT_IN", "PRESET"});
  return stress;
}

/// Reads a declaration into one that has only its name. A bad value becomes its fault.
template <class Declared, class Read>
Declared read_or_fault(PlanFile& file, Declared named, Read read) {
  try {
    named = read(file);
  } catch (const std::runtime_error& error) {
    named.fault = error.what();
    return named;
  }
  file.finish();
  return named;
}

Variant read_pgo_variant(PlanFile& file) {
  Variant variant = read_variant(file);
  variant.pgo = read_pgo(file);
  return variant;
}

void read_declaration(PlanFile file, Plan& plan) {
  if (file.kind == "variant" || file.kind == "pgo") {
    plan.variants.push_back(read_or_fault(file, Variant{.changes = {.name = file.name}},
                                          file.kind == "pgo" ? read_pgo_variant : read_variant));
    return;
  }
  if (file.kind == "stress") {
    plan.stress_runs.push_back(read_or_fault(file, StressRun{.name = file.name}, read_stress));
    return;
  }
  if (file.kind == "benchmark") {
    plan.benchmarks.push_back(read_benchmark(file));
  } else if (file.kind == "suite-member") {
    read_member(file, plan);
  } else if (file.kind == "profile") {
    plan.used_profiles.push_back(read_used_profile(file));
  } else if (file.kind == "device") {
    plan.devices.push_back(
        {file.name, file.many("URL"), file.many("COMPILER"), file.text("ALLOTMENT_VARIABLE")});
  }
  file.finish();
}

}  // namespace

Plan load_plan(const fs::path& build_dir, const std::string& config) {
  const auto folder = build_dir / "tandem" / "plan";
  if (std::error_code unreadable; !fs::exists(folder / "project", unreadable)) {
    if (read_cmake_cache(build_dir).contains("TANDEM_BASELINE")) {
      throw UsageError(fmt::format("{} is missing, or holds no declaration; run cmake again: cmake {}",
                                   folder.generic_string(), quote_word(build_dir.generic_string())));
    }
    throw UsageError(
        fmt::format("{} is not the build folder of a project that uses Tandem; configure one "
                    "with cmake, and name its top level with -B",
                    build_dir.generic_string()));
  }
  PlanFile file(folder / "project");
  Plan plan{.project = read_project(file, config)};
  for (const auto& number : file.many("DECLARATIONS")) {
    read_declaration(PlanFile(folder / (number + "-" + plan.project.config)), plan);
  }
  file.ignore({"CMAKE_SYSTEM_PROCESSOR"});  // in the plans of release 1
  file.finish();
  return plan;
}

}  // namespace tandem
