#include "variant/cmake.hpp"

#include <fmt/core.h>

#include <deque>

#include "process/run.hpp"
#include "process/system.hpp"
#include "text/lines.hpp"
#include "text/strings.hpp"
#include "variant/git.hpp"
#include "variant/paths.hpp"
#include "variant/settings.hpp"

namespace tandem {
namespace {

bool reports_an_error(std::string_view line) {
  return contains(line, "error:") || contains(line, "CMake Error") || contains(line, "undefined reference") ||
         contains(line, "multiple definition") || contains(line, "error C") || contains(line, "error LNK");
}

/// The last lines, after the first error if that came earlier: a parallel build goes on for a while.
std::string log_excerpt(const Build& build) {
  // With the first error and the log's path, this must fit in the last 20 lines, which the briefest reports
  // show.
  constexpr std::size_t shown_lines = 16;
  constexpr std::size_t shown_width = 400;
  LineReader reader(build.log);
  std::deque<std::string> tail;
  std::string first_error;
  while (const auto line = reader.next()) {
    // The user should edit the original, not the copy.
    tail.push_back((build.copied_from.empty() ? std::string(*line)
                                              : move_mentions(*line, build.source_root, build.copied_from))
                       .substr(0, shown_width));
    if (tail.size() > shown_lines) {
      if (first_error.empty() && reports_an_error(tail.front())) {
        first_error = fmt::format("  {}\n  ...\n", tail.front());
      }
      tail.pop_front();
    }
  }
  std::string text = first_error;
  for (const auto& line : tail) {
    text += fmt::format("  {}\n", line);
  }
  return text;
}

std::string build_advice(const Project& project, const Build& build) {
  if (build.recipe.at_baseline) {
    return "set TANDEM_BASELINE to a commit that builds with this configuration, or, if this change repairs "
           "it, add the trailer 'Tandem-Accept: <benchmark>'";
  }
  if (build.build_dir == project.build_dir) {
    return "fix the build and try again";
  }
  if (build.recipe.is_commit()) {
    return "name a commit that builds with this configuration";
  }
  return fmt::format("fix the code or the variant's declaration, or delete {} to start afresh",
                     build.build_dir.generic_string());
}

}  // namespace

std::string variant_label(const Build& build) {
  const auto& recipe = build.recipe;
  const bool old_commit = recipe.is_commit() && !build.info.commit.empty();
  if (!old_commit) {
    return recipe.name;
  }
  const std::string commit = short_hash(build.info.commit);
  return recipe.is_nameless_commit() ? "commit " + commit : fmt::format("{} ({})", recipe.name, commit);
}

void run_cmake(const Project& project, const Build& build, const std::string& step,
               std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), project.cmake);
  Command command{std::move(arguments), without_git_variables()};
  // An outer make's job server is out of reach, and the cache alone says which toolchain the user chose.
  for (const char* name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CMAKE_TOOLCHAIN_FILE"}) {
    command.environment[name] = std::nullopt;
  }
  // A driver that the build starts must not wait for the lock that this one holds.
  command.environment["TANDEM_LOCK"] = (build.log.parent_path() / "nested.lock").generic_string();
  for (const auto& [name, value] : build.recipe.build_environment) {
    command.environment[name] = value;
  }
  if (!run_tool_logged(command, build.log).succeeded()) {
    throw BuildError(fmt::format("cannot {} {}; {}\n{}the whole log is {}", step, variant_label(build),
                                 build_advice(project, build), log_excerpt(build),
                                 build.log.generic_string()));
  }
}

void compile_targets(const Project& project, const Build& build, const std::vector<std::string>& targets) {
  if (targets.empty()) {
    return;
  }
  std::vector<std::string> arguments = {"--build", build.build_dir.generic_string()};
  if (project.multi_config) {
    arguments.insert(arguments.end(), {"--config", build.info.build_type});
  }
  if (!environment_variable("CMAKE_BUILD_PARALLEL_LEVEL")) {
    arguments.insert(arguments.end(), {"--parallel", std::to_string(allowed_cores().size())});
  }
  arguments.emplace_back("--target");
  const bool is_ide = project.generator.starts_with("Visual Studio") || project.generator == "Xcode";
  for (const std::string& target : targets) {
    arguments.push_back(target == "all" && is_ide ? "ALL_BUILD" : target);
  }
  run_cmake(project, build, "build", arguments);
}

void compile_if_possible(const Project& project, const Build& build,
                         const std::vector<std::string>& targets) {
  for (const auto& target : targets) {
    try {
      compile_targets(project, build, {target});
    } catch (const BuildError&) {
      continue;
    }
  }
}

std::vector<std::string> describe_build(const Project& project, const Targets& described,
                                        const std::vector<std::string>& wanted, Build& build) {
  build.compilers = described.compilers();
  if (!build.compilers.empty()) {
    const auto& compiler = build.compilers.rbegin()->second;  // C++ if there is one.
    build.info.compiler = compiler.id + " " + compiler.version;
  }
  build.info.build_type = described.config();
  build.settings = visible_settings(read_cmake_cache(build.build_dir));
  build.targets.clear();
  const auto user = user_targets(project);
  std::vector<std::string> names;
  for (const auto& name : wanted) {
    const auto real_name = user.real_name(name);
    if (const auto target = name == "all" ? BuiltTarget() : described.find(real_name)) {
      build.targets[name] = *target;
      names.push_back(real_name);
    }
  }
  return names;
}

}  // namespace tandem
