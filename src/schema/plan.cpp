#include "schema/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <fstream>

#include "model/error.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

constexpr char plan_separator = '\x1e';
constexpr const char* plan_version = "1";

/// A file is keyword, value, keyword, value..., each ended by the separator, between a version and an end
/// mark.
Declaration read_declaration(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  Declaration declaration;
  std::string keyword;
  std::string value;
  while (std::getline(in, keyword, plan_separator) && std::getline(in, value, plan_separator)) {
    declaration.fields[keyword].push_back(value);
  }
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
  take("end");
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
    if (std::ranges::equal(config, name, [](unsigned char a, unsigned char b) {
          return std::tolower(a) == std::tolower(b);
        })) {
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
