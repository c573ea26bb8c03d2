#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/project.hpp"
#include "project/job_option.hpp"
#include "variant/recipe.hpp"

namespace tandem {

/// What only a suite knows about one of its benchmarks.
struct SuiteMember {
  std::vector<std::string> vm_options;
  bool program_is_vm = false;
  bool score_only = false;  ///< CTest skips it for having nothing to compare, but it can be scored.
  std::optional<std::string> result_group;
  std::string result_suffix;
  bool key_by_case = false;
};

/// A call of tandem_add_benchmark.
struct Benchmark {
  std::string name;
  std::string group;
  Program program;
  Job job;  ///< With its options applied, and no name or sides. `device` may be a declared name.
  /// What is wrong with the value of an option. It fails this benchmark's test, and no other.
  std::optional<std::string> fault;
  std::vector<std::string> variants{"baseline", "current"};
  std::vector<std::string> configs;
  bool opt_in = false;
  std::optional<std::string> skip;  ///< The reason.
  std::optional<SuiteMember> member;
  JobSettings overrides;  ///< From a command line. `job` has them already, and its sides get them when made.

  void override_with(const JobSettings& settings) {
    settings.apply_to(job);
    overrides = settings;
  }

  /// GROUP:NAME, or NAME outside any group.
  std::string id() const { return group.empty() ? name : group + ":" + name; }

  std::string first_config() const { return configs.empty() ? "" : configs.front(); }

  /// Why it cannot run at all, even to be scored.
  std::optional<std::string> why_unrunnable() const {
    return member && member->score_only ? std::nullopt : skip;
  }
};

struct Trainer {
  std::string benchmark;
  std::uint32_t weight = 1;
};

/// What tandem_add_pgo says besides the keywords of a variant.
struct Pgo {
  std::string name;
  std::vector<Trainer> trainers;
  std::vector<std::string> targets;
  std::string device;
  fs::path profile;                         ///< If set, nothing is trained.
  std::optional<std::uint64_t> hot_blocks;  ///< The least count to list.
  double max_stale = 0;                     ///< A fraction.
  fs::path output_dir;                      ///< Empty for the default.
  std::string install_prefix;
  bool bolt = false;
};

/// A call of tandem_use_profile.
struct UsedProfile {
  std::string name;  ///< Its first target.
  std::vector<std::string> targets;
  fs::path profile;        ///< Empty if this configuration uses none.
  std::string why_none;    ///< The reason then.
  bool is_broken = false;  ///< No compiler could use it.
  std::string max_stale;   ///< As written; empty for no limit.
};

/// A call of tandem_add_variant or tandem_add_pgo.
struct Variant {
  Recipe changes;  ///< Its `name` is the variant's.
  std::string from = "current";
  std::optional<Pgo> pgo;
  std::optional<std::string> fault;  ///< What is wrong with a value. It fails only what uses the variant.
};

/// A call of tandem_add_device.
struct Device {
  std::string name;
  std::vector<std::string> urls;  ///< Several for a pool.
  std::vector<std::string> compiler;
  std::string allotment_variable;  ///< In which CTest names the pool's member for a test.
};

/// A call of tandem_add_stress.
struct StressRun {
  std::string name;
  std::string benchmark;  ///< If set, `program` and `settings` only change or add to that one's.
  Program program;        ///< Its `directory` is empty if that of `benchmark` stands.
  JobSettings settings;
  std::string variant = "current";
  std::uint64_t repeat = 1;
  std::vector<std::string> vm_options;
  std::vector<std::string> success_patterns;
  std::vector<std::string> failure_patterns;
  std::optional<std::string> fault;  ///< What is wrong with a value. It fails only this run.
};

inline constexpr std::uint64_t most_stress_iterations = 1'000'000'000;

/// What CMake declared in one build folder, for one configuration, in the order of declaration.
struct Plan {
  Project project;
  std::vector<Benchmark> benchmarks;
  std::vector<Benchmark> members_off;  ///< Members that their suite leaves out: a name, a group and a `skip`.
  std::vector<Variant> variants;
  std::vector<Device> devices;
  std::vector<StressRun> stress_runs;
  std::vector<UsedProfile> used_profiles;
};

/// Reads what the CMake modules wrote under <build_dir>/tandem/plan. `config` matters only to a
/// multi-configuration build, where it defaults to Release. Throws UsageError, saying what to do, if the
/// folder has no plan or one from another version.
Plan load_plan(const fs::path& build_dir, const std::string& config = "");

}  // namespace tandem
