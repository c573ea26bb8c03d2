#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/project.hpp"
#include "model/results.hpp"
#include "variant/recipe.hpp"

namespace tandem {

class FileLock;

/// A variant could not be checked out, configured or compiled. The message ends with the log's tail and path.
class BuildError : public Error {
 public:
  using Error::Error;
};

struct BuiltTarget {
  fs::path file;                    ///< Empty for a custom target.
  std::vector<fs::path> libraries;  ///< The project's shared libraries and modules that it depends on.
  std::vector<std::string> emulator;
  /// CMAKE_CXX_FLAGS and the configuration's flags as its folder sees them, then its own -O options.
  std::optional<std::string> flags;
};

/// Tells the user of a long wait, in one line.
using Announce = std::function<void(const std::string&)>;

/// A variant that is ready to run.
struct Build {
  Recipe recipe;
  VariantInfo info;     ///< Without the command.
  fs::path source_dir;  ///< Empty if the project did not exist yet at that commit, which then has no targets.
  fs::path build_dir;
  fs::path log;  ///< What CMake and the compilers printed this time.
  /// Those asked for. One that this version of the project does not have is left out.
  std::map<std::string, BuiltTarget> targets;
  std::map<std::string, Compiler> compilers;    ///< By language: "C", "CXX".
  std::map<std::string, std::string> settings;  ///< Its cache entries, to tell how two builds differ.
  std::vector<std::string> notes;
  /// Where the whole tree that holds the sources is, for the user and for this variant.
  fs::path user_root;
  fs::path source_root;
  fs::path sources_folder;  ///< In the store, and holds `source_root`. Empty if it has no sources of its own.
  fs::path copied_from;     ///< What `source_root` is a copy of, if it is no checkout.
  std::set<std::string> changed;        ///< The files below `user_root` that may differ from its commit's.
  std::vector<std::string> uncompared;  ///< As in Job.
  bool is_cached = false;               ///< An earlier run configured it.
  bool has_borrowed = false;            ///< It may hold objects of other builds.
  bool in_own_folder = false;        ///< Its programs run in its own counterpart of their working directory.
  std::shared_ptr<FileLock> in_use;  ///< Keeps a cached build from being pruned.
};

/// Checks out, configures and builds whatever is out of date, and only these targets. With no targets it
/// stops after configuring. Safe beside other drivers. Never changes the user's sources or git state.
/// Throws BuildError, and UsageError for a ref or folder that does not exist.
Build build_variant(const Project& project, const Recipe& recipe, const std::vector<std::string>& targets,
                    const Announce& announce = {});

/// As build_variant, but stops once the sources are there.
Build check_out_variant(const Project& project, const Recipe& recipe);

/// For a program from outside the project: only the variant's launcher and environment apply to it.
Build unbuilt_variant(const Project& project, const Recipe& recipe);

/// Runs CMake again if the build folder has lost Tandem's files. Throws BuildError.
void restore_plan(const fs::path& build_dir);

/// Has CMake run again in the user's build folder if the project has changed. Load the plan again afterwards.
void refresh_plan(const Project& project);

}  // namespace tandem
