#include "variant/git.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "model/error.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

ToolOutput run_git(const fs::path& folder, const std::vector<std::string>& arguments) {
  Command command{{"git", "-C", folder.generic_string(), "-c", "core.hooksPath=" + conventions().null_device,
                   "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c",
                   "log.showSignature=false", "-c", "core.longpaths=true"},
                  without_git_variables()};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  command.environment["GIT_OPTIONAL_LOCKS"] = "0";
  command.environment["GIT_TERMINAL_PROMPT"] = "0";
  auto output = run_tool(command);
  if (output.out.ends_with('\n')) {
    output.out.pop_back();
  }
  return output;
}

}  // namespace

Environment without_git_variables() {
  Environment environment;
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_DEFAULT_REF_FORMAT"}) {
    environment[name] = std::nullopt;
  }
  return environment;
}

Git Git::containing(const fs::path& folder) {
  constexpr const char* alternatives =
      "set TANDEM_BASELINE to the full path of the old sources, or COMPARE a variant that has SOURCE_DIR or "
      "BUILD_DIR";
  if (!find_program("git")) {
    throw UsageError(fmt::format("git is needed to check out an old version; install it, {}", alternatives));
  }
  const auto top = run_git(folder, {"rev-parse", "--show-toplevel"});
  if (!top.succeeded()) {
    throw UsageError(
        fmt::format("{} is not a git checkout that can be read, so it has no old version; {}\n{}",
                    folder.generic_string(), alternatives, trimmed(top.err)));
  }
  if (run_git(folder, {"check-ignore", "-q", "CMakeLists.txt"}).succeeded()) {
    throw UsageError(fmt::format("the git checkout {} ignores {}, so it has no old version; {}", top.out,
                                 folder.generic_string(), alternatives));
  }
  return Git(top.out);
}

std::optional<Git> Git::try_containing(const fs::path& folder) {
  try {
    return containing(folder);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::string Git::run(const std::vector<std::string>& arguments) const {
  const auto output = run_git(folder_, arguments);
  if (!output.succeeded()) {
    throw Error(fmt::format("git {} {} in {}:\n{}", join_words(arguments), describe_ending(output),
                            folder_.generic_string(), trimmed(output.err)));
  }
  return output.out;
}

std::optional<std::string> Git::ask(const std::vector<std::string>& arguments) const {
  const auto output = run_git(folder_, arguments);
  return output.succeeded() ? std::optional(output.out) : std::nullopt;
}

std::vector<std::string> Git::list(const std::vector<std::string>& arguments, char terminator) const {
  std::istringstream text(run(arguments));
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, terminator);) {
    items.push_back(item);
  }
  return items;
}

std::optional<std::string> Git::commit(const std::string& ref) const {
  return ask({"rev-parse", "--quiet", "--verify", "--end-of-options", ref + "^{commit}"});
}

std::vector<std::string> Git::parents(const std::string& commit) const {
  std::vector<std::string> hashes;
  for (const auto& line : list({"cat-file", "commit", commit})) {
    if (line.empty()) {
      break;
    }
    if (line.starts_with("parent ")) {
      hashes.push_back(line.substr(line.find(' ') + 1));
    }
  }
  return hashes;
}

fs::path Git::git_path(const std::string& name) const {
  return fs::weakly_canonical(folder_ / run({"rev-parse", "--git-path", name}));
}

bool Git::shallow() const { return run({"rev-parse", "--is-shallow-repository"}) == "true"; }

std::set<std::string> Git::modified() const {
  std::set<std::string> paths;
  for (const auto& entry : list({"-c", "core.fileMode=false", "status", "--porcelain", "-z", "--no-renames",
                                 "--untracked-files=no", "--ignore-submodules=untracked"},
                                '\0')) {
    paths.insert(entry.substr(std::string_view("XY ").size()));
  }
  return paths;
}

std::set<std::string> Git::stale_submodules(const std::set<std::string>& paths) const {
  std::set<std::string> stale;
  for (const std::string& path : paths) {
    const Git module(folder_ / path);
    const auto present = fs::exists(module.folder() / ".git") ? module.commit("HEAD") : std::nullopt;
    const auto recorded = present ? ask({"rev-parse", "HEAD:" + path}) : std::nullopt;
    if (recorded && recorded != present && recorded == ask({"rev-parse", ":" + path}) &&
        module.modified().empty() &&
        !run({"log", "-1", "--format=%H", "--find-object=" + *present, "HEAD", "--", path}).empty()) {
      stale.insert(path);
    }
  }
  return stale;
}

std::set<std::string> Git::changed_since(const std::string& commit) const {
  // `git diff` would refresh the user's index.
  auto paths = modified();
  std::ranges::move(list({"diff-tree", "-r", "-z", "--name-only", commit, "HEAD", "--"}, '\0'),
                    std::inserter(paths, paths.end()));
  return paths;
}

std::optional<std::string> Git::remote() const {
  const auto remotes = list({"remote"});
  if (remotes.empty()) {
    return std::nullopt;
  }
  return std::ranges::count(remotes, "origin") > 0 ? "origin" : remotes.front();
}

}  // namespace tandem
