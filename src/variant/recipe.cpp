#include "variant/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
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

bool Recipe::needs_own_build(const Project& project) const {
  const bool other_type = !build_type.empty() && lower_case(build_type) != lower_case(project.config);
  return is_commit() || !source_dir.empty() || other_type || !c_compiler.empty() || !cxx_compiler.empty() ||
         !flags.empty() || !link_flags.empty() || !cache.empty() || !includes.empty() || !build_dir.empty() ||
         !build_environment.empty() || !apart.empty();
}

void Recipe::extend(const Recipe& more) {
  if (more.is_commit() || !more.source_dir.empty() || !more.prebuilt_dir.empty()) {
    at_baseline = more.at_baseline;
    git_ref = more.git_ref;
    source_dir = more.source_dir;
    prebuilt_dir = more.prebuilt_dir;
  }
  for (const auto choice : {&Recipe::build_type, &Recipe::c_compiler, &Recipe::cxx_compiler}) {
    this->*choice = (more.*choice).empty() ? this->*choice : more.*choice;
  }
  append_flags(more.flags, flags);
  append_flags(more.link_flags, link_flags);
  std::ranges::copy(more.cache, std::back_inserter(cache));
  std::ranges::copy(more.launcher, std::back_inserter(launcher));
  for (const auto& [variable, value] : more.environment) {
    environment[variable] = value;
  }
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
