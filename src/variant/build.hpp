#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/plan.hpp"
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
};

struct Compiler {
  fs::path path;
  std::string id;  ///< CMake's: "GNU", "Clang", ...
  std::string version;
};

/// A variant that is ready to run.
struct Build {
  Recipe recipe;
  VariantInfo info;  ///< Without the command.
  fs::path source_dir;
  fs::path build_dir;
  fs::path log;  ///< What CMake and the compilers printed this time.
  /// Those asked for. One that this version of the project does not have is left out.
  std::map<std::string, BuiltTarget> targets;
  std::map<std::string, Compiler> compilers;    ///< By language: "C", "CXX".
  std::map<std::string, std::string> settings;  ///< Its cache entries, to tell how two builds differ.
  std::vector<std::string> notes;
  std::shared_ptr<FileLock> in_use;  ///< Keeps a cached build from being pruned.
};

/// Checks out, configures and builds whatever is out of date, and only these targets. With no targets it
/// stops after configuring. Safe beside other drivers. Never changes the user's sources or git state.
/// Throws BuildError, and UsageError for a ref or folder that does not exist.
Build build_variant(const Plan& plan, const Recipe& recipe, const std::vector<std::string>& targets);

/// As build_variant, but stops once the sources are there: nothing is configured.
Build check_out_variant(const Plan& plan, const Recipe& recipe);

}  // namespace tandem
