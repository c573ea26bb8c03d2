#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// The variables through which a git hook would point every git command at its own repository, all removed.
Environment without_git_variables();

/// Runs git in one folder, without hooks and without the index refresh that `git status` would write.
class Git {
 public:
  explicit Git(fs::path folder) : folder_(std::move(folder)) {}

  /// The work tree that holds the folder. Throws UsageError, with the alternatives to git, if there is none.
  static Git containing(const fs::path& folder);

  /// The same, but absent if there is none.
  static std::optional<Git> try_containing(const fs::path& folder);

  const fs::path& folder() const { return folder_; }

  /// What it printed, without the last newline. Throws Error with git's own message.
  std::string run(const std::vector<std::string>& arguments) const;

  /// As `run`, but absent if git fails.
  std::optional<std::string> ask(const std::vector<std::string>& arguments) const;

  /// The output of `run`, cut at each terminator.
  std::vector<std::string> list(const std::vector<std::string>& arguments, char terminator = '\n') const;

  /// The full hash of a commit that this repository has.
  std::optional<std::string> commit(const std::string& ref) const;

  /// As the commit records them, even where a shallow clone has cut them off.
  std::vector<std::string> parents(const std::string& commit) const;

  /// A file or folder of the repository's own, such as "objects".
  fs::path git_path(const std::string& name) const;

  bool shallow() const;

  /// The tracked files and submodules whose content differs from HEAD's.
  std::set<std::string> modified() const;

  /// Of these paths, the submodules that are as an earlier commit recorded them, as they are after a pull.
  std::set<std::string> stale_submodules(const std::set<std::string>& paths) const;

  /// The files that may differ between the commit and the working tree.
  std::set<std::string> changed_since(const std::string& commit) const;

  /// "origin", or else the first remote.
  std::optional<std::string> remote() const;

 private:
  fs::path folder_;
};

/// As long as people quote them.
inline std::string short_hash(const std::string& hash) { return hash.substr(0, 12); }

}  // namespace tandem
