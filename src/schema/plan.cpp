#include "schema/plan.hpp"

#include <fmt/core.h>

#include "model/error.hpp"
#include "text/choices.hpp"
#include "text/fields.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr const char* plan_version = "1";

Declaration read_declaration(const fs::path& path) {
  Declaration declaration{.fields = read_fields(path).value_or(Fields())};
  const auto take = [&](const char* name) {
    const auto found = declaration.value(name);
    if (!found) {
      throw UsageError(fmt::format("{} is missing or incomplete; run cmake again", path.string()));
    }
    declaration.fields.erase(name);
    return *found;
  };
  if (const auto version = take("tandem-plan"); version != plan_version) {
    throw UsageError(
        fmt::format("{} has plan version {}, but this driver reads version {}; use the driver "
                    "that came with the project's Tandem modules",
                    path.string(), version, plan_version));
  }
  declaration.kind = take("kind");
  declaration.name = take("name");
  declaration.source_dir = take("source-dir");
  declaration.build_dir = take("build-dir");
  return declaration;
}

std::string choose_plan_config(const Declaration& project, const std::string& wanted) {
  const auto configs = project.values("CMAKE_CONFIGURATION_TYPES");
  if (configs.empty()) {
    return project.value("CMAKE_BUILD_TYPE").value_or("");
  }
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

}  // namespace

Plan load_plan(const fs::path& build_dir, const std::string& config) {
  const auto folder = build_dir / "tandem" / "plan";
  if (std::error_code unreadable; !fs::exists(folder / "project", unreadable)) {
    throw UsageError(
        fmt::format("{} is not the build folder of a project that uses Tandem; configure one "
                    "with cmake, and name its top level with -B",
                    build_dir.string()));
  }
  Plan plan;
  plan.project = read_declaration(folder / "project");
  plan.config = choose_plan_config(plan.project, config);
  for (const auto& number : plan.project.values("DECLARATIONS")) {
    plan.declarations.push_back(read_declaration(folder / (number + "-" + plan.config)));
  }
  return plan;
}

}  // namespace tandem
