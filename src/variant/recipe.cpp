#include "variant/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// People write FLAGS "-O2 -g" as they would for CMAKE_CXX_FLAGS, and also FLAGS "-DNAME=a b".
void append_flags(const std::vector<std::string>& given, std::vector<std::string>& flags) {
  for (const auto& flag : given) {
    const auto words = contains(flag, " -") ? split_words(flag) : std::vector{flag};
    std::copy_if(words.begin(), words.end(), std::back_inserter(flags),
                 [](const std::string& word) { return !word.empty(); });
  }
}

}  // namespace

bool Recipe::needs_own_build(const Plan& plan) const {
  const bool other_type = !build_type.empty() && lower_case(build_type) != lower_case(plan.config);
  return is_commit() || !source_dir.empty() || other_type || !c_compiler.empty() || !cxx_compiler.empty() ||
         !flags.empty() || !link_flags.empty() || !cache.empty() || !includes.empty() || !build_dir.empty() ||
         !build_environment.empty();
}

void apply_variant_keywords(const Declaration& declaration, Recipe& recipe) {
  const auto folder = [&](const char* keyword) {
    const auto given = declaration.value(keyword);
    return given ? fs::weakly_canonical(declaration.source_dir / *given) : fs::path();
  };
  if (declaration.has("AT_BASELINE") || declaration.has("GIT_REF") || declaration.has("SOURCE_DIR") ||
      declaration.has("BUILD_DIR")) {
    recipe.at_baseline = declaration.has("AT_BASELINE");
    recipe.git_ref = declaration.value("GIT_REF").value_or("");
    recipe.source_dir = folder("SOURCE_DIR");
    recipe.prebuilt_dir = folder("BUILD_DIR");
  }
  recipe.build_type = declaration.value("BUILD_TYPE").value_or(recipe.build_type);
  recipe.c_compiler = declaration.value("C_COMPILER").value_or(recipe.c_compiler);
  recipe.cxx_compiler = declaration.value("CXX_COMPILER").value_or(recipe.cxx_compiler);
  append_flags(declaration.values("FLAGS"), recipe.flags);
  append_flags(declaration.values("LINK_FLAGS"), recipe.link_flags);
  std::ranges::copy(declaration.values("CACHE"), std::back_inserter(recipe.cache));
  std::ranges::copy(declaration.values("LAUNCHER"), std::back_inserter(recipe.launcher));
  add_to_environment(declaration.values("ENVIRONMENT"), recipe.environment);
}

std::optional<std::string> project_setting(const Plan& plan, const char* name) {
  const auto exported = environment_variable(name);
  return exported ? exported : plan.project.value(name);
}

void add_to_environment(const std::vector<std::string>& assignments, Environment& environment) {
  for (const auto& assignment : assignments) {
    const auto equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError(fmt::format("ENVIRONMENT takes <name>=<value>, not '{}'", assignment));
    }
    environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
}

}  // namespace tandem
