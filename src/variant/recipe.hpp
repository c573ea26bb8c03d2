#pragma once

#include <string>
#include <vector>

#include "model/project.hpp"

namespace tandem {

/// How a variant differs from the working tree as the user's build folder builds it. Empty means no
/// difference.
struct Recipe {
  std::string name;

  // Where the code comes from; at most one is set.
  bool at_baseline = false;
  std::string git_ref;
  fs::path source_dir;
  fs::path prebuilt_dir;

  std::string build_type;
  std::string c_compiler;
  std::string cxx_compiler;
  std::vector<std::string> flags;  ///< For C and C++, when compiling and linking; one word each.
  std::vector<std::string> link_flags;
  std::vector<std::string> cache;  ///< NAME=value or NAME:TYPE=value.
  /// CMake files to include before the first project() call. A change to one makes CMake run again.
  std::vector<fs::path> includes;
  /// Build here instead of in the cache. When the rest of the recipe changes the folder is configured afresh,
  /// and the build tool decides what to recompile.
  fs::path build_dir;
  bool in_place = false;          ///< Compile the working tree itself, not a copy.
  bool without_bolt = false;      ///< Of a BOLT variant, the build that stops after PGO.
  Environment build_environment;  ///< For CMake and the compilers.

  // These follow from what the programs were seen to do; see variant/separation.hpp.
  std::vector<std::string> also;  ///< More targets to build, as far as they exist.
  bool whole = false;             ///< Build the target `all` too.
  bool own_paths = false;         ///< __FILE__ names the variant's own files, not the user's.
  std::string apart;    ///< If set, why the working tree is built as a copy although nothing else differs.
  bool afresh = false;  ///< Do not trust an earlier build.

  std::vector<std::string> launcher;
  Environment environment;

  bool is_commit() const { return at_baseline || !git_ref.empty(); }

  /// To a reader, "current" is the working tree, so a commit that stands in for it cannot go by that name.
  bool is_nameless_commit() const { return is_commit() && name == "current"; }

  /// Whether the user's own build folder cannot serve.
  bool needs_own_build(const Project& project) const;

  /// Applies what a declared variant says: its choices replace these, and its lists are appended.
  void extend(const Recipe& more);
};

/// Adds NAME=value words. Throws UsageError for any other.
void add_to_environment(const std::vector<std::string>& assignments, Environment& environment);

}  // namespace tandem
