#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "text/fields.hpp"
#include "variant/build.hpp"

namespace tandem {

/// What modules/scripts/Describe.cmake wrote about one build.
class Targets {
 public:
  /// A single-configuration project may overrule the build type, so if only one is described, that one is
  /// taken. Absent if the folder has no complete description.
  static std::optional<Targets> read(const fs::path& build_dir, const std::string& config);

  /// The target that an alias stands for; any other name as it is.
  std::string real_name(const std::string& name) const;

  /// Absent if this build has no such target.
  std::optional<BuiltTarget> find(const std::string& name) const;

  /// The target whose file this is, or has this bare name; empty if there is none.
  std::string maker_of(const fs::path& file) const;

  /// The files of the targets of these CMake types that a target depends on, directly or not.
  std::vector<fs::path> files_needed_by(const std::string& name, const std::set<std::string>& types) const;

  /// Of the targets of one CMake type, or of any.
  std::set<fs::path> all_files(const std::string& type = "") const;

  std::string config() const { return field("CONFIG"); }
  std::map<std::string, Compiler> compilers() const;

 private:
  explicit Targets(Fields fields) : fields_(std::move(fields)) {}
  std::string field(const std::string& key) const;
  std::vector<std::string> list(const std::string& key) const;

  Fields fields_;
};

/// The user's own build. Throws UsageError if it is not completely configured.
Targets user_targets(const Project& project);

}  // namespace tandem
