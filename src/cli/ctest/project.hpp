#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/subcommand.hpp"
#include "model/job.hpp"
#include "model/plan.hpp"
#include "process/files.hpp"
#include "variant/build.hpp"

namespace tandem {

/// --build-dir (-B) and --config (-C).
std::vector<Option> plan_options();

/// The plan of the build folder that those options name; by default the current folder's.
Plan open_plan(const Arguments& arguments);

/// A benchmark named as GROUP:NAME, or as NAME if only one has it. Throws UsageError listing the choices.
const Declaration& find_benchmark(const Plan& plan, const std::string& name);

/// The variants that it compares: COMPARE, or baseline and current.
std::vector<std::string> compared_variants(const Declaration& benchmark);

/// Its TARGET and DEPENDS.
std::vector<std::string> needed_targets(const Declaration& benchmark);

/// The recipe of `current`, `baseline` or a declared variant. Throws UsageError listing the choices.
Recipe variant_recipe(const Plan& plan, const std::string& variant);

/// Builds a recipe whose name is that of a variant, through its VariantKind if it has one. The caller may
/// have changed the rest of the recipe, such as its commit.
Build build_declared(const Plan& plan, const Recipe& recipe, const std::vector<std::string>& targets);

/// As variant_recipe, with the build type of one of a benchmark's CONFIGS, unless that is empty.
Recipe recipe_in_config(const Plan& plan, const std::string& variant, const std::string& config);

/// As much of the variant as the benchmark's program needs, which for an outside program is nothing.
Build build_for(const Plan& plan, const Declaration& benchmark, const Recipe& recipe);

/// Lets the variant's VariantKind add to the results of a comparison.
void report_variant(const Plan& plan, const std::string& variant, const Build& build, Results& results);

/// NAME, or GROUP:NAME if another group has the name too; then ".<config>" if there is one.
std::string job_name(const Plan& plan, const Declaration& benchmark, const std::string& config);

/// A benchmark's job with no sides, and nothing built: enough to list it, or to report that it cannot run.
/// `config` is one of its CONFIGS, or empty.
Job declared_job(const Plan& plan, const Declaration& benchmark, const std::string& config = "");

/// The job with one side for each build. It serves any declaration whose function called
/// _tandem_resolve_program. Throws Error if a side after the first, or the only side, lacks the program.
Job job_on_builds(const Plan& plan, const Declaration& benchmark, const std::vector<Build>& builds,
                  const std::string& config = "");

/// Builds the variants (one is fine) and returns the job on them. A benchmark with SKIP is for the caller to
/// leave out. Throws BuildError and UsageError.
Job prepare_job(const Plan& plan, const Declaration& benchmark, const std::vector<std::string>& variants,
                const std::string& config = "");

/// Hold the result while timing, and never while building: it waits for every other driver's timing and
/// building on this machine. Absent for a job on a device. TANDEM_LOCK names the file.
std::optional<FileLock> lock_machine(const Job& job);

/// A constant of this type lets declarations of another kind be used as variants. They may have any keyword
/// of tandem_add_variant, and `tandem_add_variant(<name> FROM <theirs> ...)` derives further ones.
struct VariantKind {
  /// `recipe` has all those keywords applied, and the build type of CONFIGS; `recipe.name` is the variant
  /// that was asked for, which for a derived one is not `declaration.name`.
  using Builder = Build (*)(const Plan& plan, const Declaration& declaration, const Recipe& recipe,
                            const std::vector<std::string>& targets);
  /// Adds to the results of a test that compared the variant.
  using Reporter = void (*)(const Plan& plan, const Build& build, Results& results);

  VariantKind(const char* kind, Builder build, Reporter report = nullptr) noexcept;
};

}  // namespace tandem
